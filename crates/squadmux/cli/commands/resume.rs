use protocol::agent::Action;

use super::control;
use crate::cli::Outcome;
use crate::cli::output::Output;

/// Make a paused agent's worktree again, and start it in its last conversation
#[derive(clap::Args)]
#[command(after_help = "Example:
  squadmux resume backend")]
pub(in crate::cli) struct Args {
    /// The agent's name, with or without the project's
    agent: String,
}

pub(super) fn run(Args { agent }: Args, out: Output) -> Outcome {
    control::run(Some(agent), Action::Start { fresh: false }, out)
}
