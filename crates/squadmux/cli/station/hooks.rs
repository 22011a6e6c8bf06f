//! The hooks and the playbook commands that Squad Station has written into a project.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::cst::CstArray;
use serde::Serialize;

use crate::cli::compat::hooks::NEEDS_INPUT;
use crate::cli::settings::{Settings, command, edit, read};

const SETTINGS: [&str; 4] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
];
const PLAYBOOKS: [&str; 3] = [
    ".claude/commands/squad-orchestrator.md",
    ".codex/commands/squad-orchestrator.md",
    ".gemini/commands/squad-orchestrator.toml",
];

const PROGRAM: &str = "squad-station";
const HOOK_COMMANDS: [&str; 3] = ["signal", "notify-telegram", "context"];
/// What else its hooks run.
const GLUE: [&str; 6] = ["cd", "echo", "exit", "printf", "tmux", "true"];
/// What its Telegram hook ran before that was a command.
const TELEGRAM_SCRIPT: &str = ".squad/hooks/notify-telegram.sh";

#[derive(Default)]
pub(in crate::cli) struct Leftovers {
    pub(in crate::cli) files: Vec<Leftover>,
    /// Files that may hold some too, and why they cannot be read.
    pub(in crate::cli) unreadable: Vec<(PathBuf, String)>,
}

#[derive(Serialize)]
pub(in crate::cli) struct Leftover {
    /// Within the project.
    pub(in crate::cli) path: PathBuf,
    /// 0 for a playbook, which is Squad Station's as a whole.
    pub(in crate::cli) hooks: usize,
    #[serde(skip)]
    root: PathBuf,
}

pub(in crate::cli) fn find(root: &Path) -> Leftovers {
    let mut found = Leftovers::default();
    for name in SETTINGS.into_iter().chain(PLAYBOOKS) {
        let file = root.join(name);
        if !file.is_file() {
            continue;
        }
        let hooks = read(&file).and_then(|text| match PLAYBOOKS.contains(&name) {
            // The user may have a command of their own by this name.
            true => Ok(text.contains(&format!("{PROGRAM} send")).then_some(0)),
            false => Ok(Some(without_hooks(&text)?.1).filter(|&count| count > 0)),
        });
        match hooks {
            Ok(hooks) => found.files.extend(hooks.map(|hooks| Leftover {
                path: name.into(),
                hooks,
                root: root.into(),
            })),
            Err(error) => found.unreadable.push((name.into(), error.to_string())),
        }
    }
    found
}

impl Leftover {
    /// Deletes a playbook. Of a settings file, all but the hooks stays as it is written. The file
    /// as it was is kept under `attic`.
    pub(in crate::cli) fn remove(&self, attic: &Path) -> Result<()> {
        let (path, copy) = (self.root.join(&self.path), attic.join(&self.path));
        (copy.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::copy(&path, &copy))
            .with_context(|| format!("cannot keep a copy of {}", path.display()))?;
        let removed = match self.hooks {
            0 => fs::remove_file(path).map_err(Into::into),
            // Read anew, since a CLI may have written to it while the user was asked.
            _ => edit(&path, |text| Ok(without_hooks(text)?.0)).map(drop),
        };
        removed.with_context(|| format!("cannot remove {self}"))
    }
}

impl fmt::Display for Leftover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display();
        match self.hooks {
            0 => write!(f, "the playbook {path}"),
            1 => write!(f, "1 hook in {path}"),
            hooks => write!(f, "{hooks} hooks in {path}"),
        }
    }
}

/// The settings without Squad Station's hooks, and how many those were. What they leave empty
/// goes with them.
fn without_hooks(text: &str) -> Result<(String, usize)> {
    let settings = Settings::parse(text)?;
    let hooks = settings.json.object_value().and_then(|it| it.get("hooks"));
    let mut count = 0;
    if let Some(hooks) = hooks
        && let Some(events) = hooks.object_value()
    {
        for event in events.properties() {
            let Some(groups) = event.array_value() else {
                continue;
            };
            let removed = remove_from(&groups);
            if removed > 0 && groups.elements().is_empty() {
                event.remove();
            }
            count += removed;
        }
        if count > 0 && events.properties().is_empty() {
            hooks.remove();
        }
    }
    Ok((settings.to_string(), count))
}

/// `entries` are hooks, or groups of them. A user's hook may share a group with Squad Station's.
fn remove_from(entries: &CstArray) -> usize {
    let mut count = 0;
    for entry in entries.elements() {
        let (removed, is_spent) = match entry.as_object().and_then(|it| it.array_value("hooks")) {
            Some(group) => (remove_from(&group), group.elements().is_empty()),
            None => (
                command(&entry).is_some_and(|it| is_theirs(&it)).into(),
                true,
            ),
        };
        if removed > 0 && is_spent {
            entry.remove();
        }
        count += removed;
    }
    count
}

/// Only if it does nothing else. The name alone proves nothing: a user's hook may `send`, or work
/// in a folder of that name.
fn is_theirs(command: &str) -> bool {
    let parts = || command.split(|c| ";&|(`\n".contains(c));
    parts().any(calls_it) && parts().all(|part| calls_it(part) || is_glue(part))
}

fn calls_it(part: &str) -> bool {
    let calls = |&[program, verb]: &[&str; 2]| {
        let is_hook = match verb {
            "notify" => !part.contains("--body") || part.contains(NEEDS_INPUT),
            _ => HOOK_COMMANDS.contains(&verb),
        };
        Path::new(program).ends_with(PROGRAM) && is_hook
    };
    Vec::from_iter(words(part)).array_windows().any(calls) || part.contains(TELEGRAM_SCRIPT)
}

fn is_glue(part: &str) -> bool {
    let is_program = |word: &&str| !word.contains(['=', '>']) && word.contains(char::is_alphabetic);
    let program = words(part).find(is_program);
    program.is_none_or(|program| GLUE.contains(&program))
}

fn words(part: &str) -> impl Iterator<Item = &str> {
    let words = part.split(|c: char| c.is_whitespace() || r#""')"#.contains(c));
    words.filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_own_calls_are_taken_for_its_hooks() {
        for command in [
            r#"/opt/bin/squad-station signal "$(tmux display-message -p '#S')" 2>/dev/null"#,
            r#""/my tools/squad-station" context --inject"#,
            "N=$(tmux display-message -p '#S');squad-station notify --agent $N; printf '{}'",
            "cd /app && squad-station notify-telegram",
            r#"ROOT="/app" "/app/.squad/hooks/notify-telegram.sh"; true"#,
        ] {
            assert!(is_theirs(command), "{command}");
        }
        for command in [
            "squad-station send app-qa --body 'Review it'",
            "/src/squad-station/scripts/lint.sh notify",
            "my-squad-station signal",
            "cargo fmt && ./backup.sh; squad-station signal x",
            "squad-station notify --body 'lint failed'",
            "",
        ] {
            assert!(!is_theirs(command), "{command}");
        }
    }

    #[test]
    fn settings_of_any_other_shape_are_left_as_they_are() {
        for text in [
            "",
            "[]",
            r#"{"hooks": null}"#,
            r#"{"hooks": {}}"#,
            r#"{"hooks": {"Stop": [], "enabled": true, "X": [1, {"hooks": []}, {"command": 2}]}}"#,
            r#"{"permissions": {"allow": ["Bash(squad-station signal:*)"]}}"#,
        ] {
            assert_eq!(without_hooks(text).unwrap(), (text.into(), 0));
        }
        assert!(without_hooks(&"[".repeat(100_000)).is_err());
    }
}
