use protocol::checkout::{Kept, Pause};

use super::control::standing;
use crate::cli::output::Output;
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome};

/// Stop an agent, commit its work and remove its worktree
///
/// Its branch and its queue are kept, and its open task is retried after `resume`. Files that git
/// ignores go with the worktree. If anything else would be lost, the worktree stays.
#[derive(clap::Args)]
#[command(after_help = "Example:
  squadmux pause backend")]
pub(in crate::cli) struct Args {
    /// The agent's name, with or without the project's
    agent: String,
}

pub(super) fn run(Args { agent }: Args, out: Output) -> Outcome {
    let paused = Squad::find()?.call_within(None, Pause { agent })?;
    let kept = paused.kept.as_ref().and_then(Kept::summary);
    out.show(
        &paused,
        format_args!("{}\n{}", standing(&paused.agent), kept.unwrap_or_default()),
    )?;
    DONE
}
