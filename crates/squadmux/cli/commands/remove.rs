use protocol::agent::Origin;
use protocol::roster::{Remove, Removed};
use serde_json::json;

use crate::cli::output::{self, Output};
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome, words};

/// End an agent, and take it out of the squad
///
/// It is refused while the agent has open or waiting messages. Those that have ended stay in
/// `list`. An agent that the config file names comes back with the next `up`. The work in its
/// worktree is committed, and a branch that is not merged stays.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux remove reviewer
  squadmux remove reviewer --force")]
pub(in crate::cli) struct Args {
    /// The agent's name, with or without the project's
    agent: String,
    /// Cancel its open and waiting messages
    #[arg(long)]
    force: bool,
}

pub(super) fn run(Args { agent, force }: Args, out: Output) -> Outcome {
    let Removed {
        agent,
        origin,
        cancelled,
        kept,
    } = Squad::find()?.call_within(None, Remove { agent, force })?;
    let cost = match cancelled {
        0 => String::new(),
        count => format!(", and cancelled {count} of `squadmux list --agent {agent}`"),
    };
    out.show(
        &json!({"removed": true, "agent": agent, "origin": origin, "cancelled": cancelled, "kept": kept}),
        format_args!("Removed {agent}{cost}\n{}", words::kept(&kept)),
    )?;
    if origin == Origin::Config {
        output::warn(format_args!(
            "as long as the config file names {agent}, the next `up` brings it back"
        ));
    }
    DONE
}
