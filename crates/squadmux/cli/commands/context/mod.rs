mod cascade;

use std::fs;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use protocol::squad::{Brief, Playbook};
use protocol::{Code, Place};
use provider::Dossier;
use serde_json::{Value, json};

use crate::cli::output::{self, Output};
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome};

/// Where Squad Station keeps its playbook. Each takes `/squad-orchestrator` from ours.
const STALE: [&str; 2] = [
    ".claude/commands/squad-orchestrator.md",
    ".gemini/commands/squad-orchestrator.toml",
];

/// A hook's payload comes at once, and is short. Any other input may never end.
const PAYLOAD_PATIENCE: Duration = Duration::from_secs(1);
const PAYLOAD: u64 = 1 << 20;

/// Write the orchestrator's playbook, or print a Markdown agent's prompt
///
/// With no argument it prints the playbook's path. Claude Code, Gemini CLI and Codex are given the
/// playbook without this.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux context                                  where to read what the orchestrator is told
  my-agent --system \"$(squadmux context --inject)\"   in a custom orchestrator's command
  squadmux context engineering/backend --explain    what that agent of .agents/ is told, by layer")]
pub(in crate::cli) struct Args {
    /// Print the prompt of this agent of .agents/
    #[arg(value_name = "SQUAD/AGENT", conflicts_with = "inject")]
    agent: Option<String>,
    /// Show each layer's size and what was cut, instead of the prompt
    #[arg(long, requires = "agent")]
    explain: bool,
    /// [default: the agent's `max_context_tokens`, or its role's]
    #[arg(long, value_name = "TOKENS", requires = "agent")]
    budget: Option<u32>,
    /// Print the playbook itself if the orchestrator runs this, and otherwise nothing
    #[arg(long)]
    inject: bool,
}

pub(super) fn run(args: Args, out: Output) -> Outcome {
    if let Some(agent) = args.agent {
        return cascade::run(&agent, args.budget, args.explain, out);
    }
    if args.inject {
        return inject(out);
    }
    let mut squad = Squad::find()?;
    let playbook = squad.call(Brief {})?;
    let text = format!("Generated {}", playbook.path.display());
    out.show(&summary(&playbook)?, text)?;
    let is_there = |name: &&str| squad.place().root().join(name).is_file();
    for name in STALE.into_iter().filter(is_there) {
        output::warn(format_args!(
            "{name} is an older playbook, whose command clashes with /squad-orchestrator; delete it"
        ));
    }
    DONE
}

fn inject(out: Output) -> Outcome {
    let Some(mut squad) = Place::from_env().map(Squad::at) else {
        return DONE;
    };
    // A hook that Squad Station has left would tell the model what it has been told already.
    if Dossier::from_env().is_some_and(|it| it.is_delivered()) && is_start_hook() {
        return DONE;
    }
    let playbook = match squad.call(Brief {}) {
        Ok(playbook) if squad.caller().is_some_and(|it| it.agent == playbook.agent) => playbook,
        Err(error) if !matches!(error.code, Code::NotFound | Code::Invalid) => {
            return Err(error.into());
        }
        _ => return DONE,
    };
    let text = read(&playbook.path)?;
    match playbook.provider.as_str() {
        "gemini-cli" if !out.json => {
            output::json(&json!({"hookSpecificOutput": {"additionalContext": text}}))?
        }
        _ => out.show(&summary(&playbook)?, text)?,
    }
    DONE
}

fn summary(playbook: &Playbook) -> Result<Value> {
    let Playbook { agent, path, .. } = playbook;
    Ok(json!({"agent": agent, "path": path, "playbook": read(path)?}))
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn is_start_hook() -> bool {
    if io::stdin().is_terminal() {
        return false;
    }
    let (sender, payload) = mpsc::channel();
    thread::spawn(move || {
        let input = serde_json::Deserializer::from_reader(io::stdin().take(PAYLOAD));
        sender.send(input.into_iter::<Value>().next())
    });
    let payload = payload.recv_timeout(PAYLOAD_PATIENCE);
    matches!(payload, Ok(Some(Ok(payload))) if payload["hook_event_name"] == "SessionStart")
}
