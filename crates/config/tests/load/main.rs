//! Files in, squads and diagnostics out.

mod errors;
mod methods;
mod notifications;
mod oversight;
mod squads;
mod templates;
mod tiers;
mod warnings;

use squadmux_config::{Agent, FILE_NAME, KnownProvider, Loaded, Squad};

const fn provider(name: &'static str) -> KnownProvider {
    KnownProvider {
        name,
        aliases: &[],
        models: &[],
    }
}

const PROVIDERS: &[KnownProvider] = &[
    KnownProvider {
        models: &["opus", "sonnet"],
        ..provider("claude-code")
    },
    KnownProvider {
        aliases: &["gemini"],
        ..provider("gemini-cli")
    },
    provider("codex"),
    provider("shell"),
    provider("custom"),
];

/// The squad with its warnings, or the error, as if the file were in the current folder.
fn load(content: impl AsRef<[u8]>) -> Result<(Squad, Vec<String>), String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE_NAME);
    std::fs::write(&path, content).unwrap();
    let relative = |text: String| text.replacen(path.to_str().unwrap(), FILE_NAME, 1);
    match squadmux_config::load(&path, PROVIDERS) {
        Ok(Loaded { squad, warnings }) => {
            let warnings = warnings.iter().map(|it| relative(it.to_string()));
            Ok((squad, warnings.collect()))
        }
        Err(error) => Err(relative(error.to_string())),
    }
}

#[track_caller]
fn squad(content: &str) -> Squad {
    let (squad, warnings) = load(content).unwrap_or_else(|error| panic!("{error}\n\n{content}"));
    assert!(warnings.is_empty(), "{}", warnings.join("\n"));
    squad
}

/// A file whose only agent has these `keys`, the first of them on line 3.
fn with_agent(keys: &str) -> String {
    format!(
        "project: app\nagents:\n  - {}\n",
        keys.replace('\n', "\n    ")
    )
}

#[track_caller]
fn agent(keys: &str) -> Agent {
    squad(&with_agent(keys)).agents.remove(0)
}

fn names(squad: &Squad) -> Vec<&str> {
    squad.agents.iter().map(|it| it.name.as_str()).collect()
}
