//! The file that `squadmux init` writes.

use crate::{names, yaml};

struct Cli {
    provider: &'static str,
    agent: &'static str,
    description: &'static str,
}

/// The first of these that is installed also runs the orchestrator.
const CLIS: [Cli; 3] = [
    Cli {
        provider: "claude-code",
        agent: "claude",
        description: "Writes code and fixes bugs",
    },
    Cli {
        provider: "gemini-cli",
        agent: "gemini",
        description: "Reads the codebase and answers questions about it",
    },
    Cli {
        provider: "codex",
        agent: "codex",
        description: "Reviews changes and writes tests",
    },
];

const NO_ORCHESTRATOR: &str = "\
# None of Claude Code, Gemini CLI and Codex was found. Once you have one, it can lead the squad:
# orchestrator:
#   provider: claude-code   # or gemini-cli, codex
";

const SHELL_AGENT: &str = "  \
  # A bash whose tasks are commands. Try: squadmux send shell --body 'ls' --wait
  - name: shell
    provider: shell
    description: Runs one shell command and reports its output

  # An agent with more of its keys. Only `provider` is required.
  # - name: backend
  #   provider: claude-code     # or gemini-cli, codex, shell, custom
  #   model: sonnet
  #   cwd: services/api         # relative to this folder
  #   args: [--verbose]         # appended to the provider's command
  #   env: {RUST_LOG: debug}
  #   approvals: rules          # or native (the CLI's own dialogs), bypass (nothing is asked)
  #   worktree: true            # its own branch and checkout; see `squadmux diff` and `merge`
  #   budget: {usd_per_day: 20, tasks_per_hour: 30}
";

/// A commented `squad.yml` for a project in a folder named `project`, with an agent for each
/// provider in `installed`.
pub fn template(project: &str, installed: &[&str]) -> String {
    let clis = || CLIS.iter().filter(|cli| installed.contains(&cli.provider));
    let project = project_name(project);
    let orchestrator = clis().next().map_or(NO_ORCHESTRATOR.into(), orchestrator);
    let workers: String = clis().map(worker).collect();
    format!(
        "\
# Start this squad with `squadmux up`, and end it with `squadmux down`.

# Begins every agent's full name.
project: {project}

{orchestrator}
# The orchestrator chooses among these by their descriptions.
agents:
{workers}{SHELL_AGENT}"
    )
}

fn orchestrator(Cli { provider, .. }: &Cli) -> String {
    format!(
        "\
# Hands out tasks and hears their results. Talk to it with `squadmux attach orchestrator`.
orchestrator:
  provider: {provider}
  description: Plans the work and delegates it
  # Ordinary work runs unasked and harmful commands are denied. The rest waits for `squadmux approve`.
  approvals: rules
"
    )
}

fn worker(cli: &Cli) -> String {
    format!(
        "  - name: {}\n    provider: {}\n    description: {}\n    approvals: rules\n\n",
        cli.agent, cli.provider, cli.description
    )
}

/// A name that needs no quotes, in YAML or in a shell.
fn project_name(folder: &str) -> String {
    let words = folder.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").chars().take(names::MAX_CHARS).collect();
    if name.is_empty() || yaml::spells_null(&name) {
        return "squad".to_owned();
    }
    name
}
