//! The starter files that `init` writes on request: into `.squad/`, or as Markdown squads.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result};
use config::BuiltIn;
use serde::Serialize;
use workforce::{Planted, Starter, Workforce};

use super::session_hooks;

/// For each CLI, a method that serves it.
const EXAMPLES: [(&str, BuiltIn); 3] = [
    ("claude-code", BuiltIn::Gsd),
    ("gemini-cli", BuiltIn::Superpowers),
    ("codex", BuiltIn::Bmad),
];

#[derive(Default, Serialize)]
pub(super) struct Scaffolded {
    written: Vec<PathBuf>,
    /// There already, and left as they are.
    kept: Vec<PathBuf>,
}

pub(super) fn write(root: &Path) -> Result<Scaffolded> {
    let mut done = Scaffolded::default();
    for (name, content) in files() {
        let path = root.join(name);
        // A link that leads nowhere is the user's too.
        if path.symlink_metadata().is_ok() {
            done.kept.push(path);
        } else {
            (path.parent().map_or(Ok(()), fs::create_dir_all))
                .and_then(|()| fs::write(&path, content))
                .with_context(|| format!("cannot write {}", path.display()))?;
            done.written.push(path);
        }
    }
    Ok(done)
}

impl Scaffolded {
    pub(super) fn add_squads(&mut self, root: &Path, starters: &[Starter]) -> Result<()> {
        let Planted { written, kept } = Workforce::plant(root, starters)?;
        self.written.extend(written);
        self.kept.extend(kept);
        Ok(())
    }

    pub(super) fn add_hooks(&mut self, root: &Path, sync: bool) -> Result<()> {
        let list = match session_hooks::install(root, sync)? {
            true => &mut self.written,
            false => &mut self.kept,
        };
        list.push(session_hooks::FILE.into());
        Ok(())
    }
}

fn files() -> Vec<(PathBuf, String)> {
    let mut files = vec![(".squad/models.md".into(), models())];
    for (provider, method) in EXAMPLES {
        let name = format!(".squad/examples/{provider}.yml");
        files.push((name.into(), example(provider, method)));
    }
    for method in BuiltIn::ALL {
        let texts = provider::methods::texts(method);
        files.push((method.playbook_path(), texts.playbook.into()));
        files.push((method.git_rules_path(), texts.git_rules.into()));
    }
    files.sort();
    files
}

fn example(provider: &str, method: BuiltIn) -> String {
    let (name, playbook) = (method.name(), method.playbook_path());
    let playbook = playbook.display();
    format!(
        "\
# Copy this to squad.yml in the project's root. Any agent may have a `model` from .squad/models.md.
project: my-app

# Install the method for the workers' CLI. `squadmux doctor` says how.
sdd:
  - name: {name}
    playbook: {playbook}

orchestrator:
  provider: {provider}
  description: Follows the method, and delegates each of its steps

agents:
  - name: planner
    provider: {provider}
    description: Plans and designs the work, and reviews it

  - name: builder
    provider: {provider}
    description: Writes code and tests, and fixes bugs
"
    )
}

fn models() -> String {
    let mut text = format!(
        "# Models\n\nThe values of `model` that squadmux {} knows. Any other gets a warning, and \
         is passed to the CLI all the same.\n",
        env!("CARGO_PKG_VERSION")
    );
    for entry in provider::catalog()
        .iter()
        .filter(|it| !it.models.is_empty())
    {
        text += &format!("\n## {}\n\n", entry.name);
        text.extend(entry.models.iter().map(|model| format!("- `{model}`\n")));
    }
    text
}

impl fmt::Display for Scaffolded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for path in &self.written {
            writeln!(f, "Wrote {}", path.display())?;
        }
        for path in &self.kept {
            writeln!(f, "Kept {}, which was there", path.display())?;
        }
        Ok(())
    }
}
