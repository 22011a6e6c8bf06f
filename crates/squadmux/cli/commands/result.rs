use protocol::message::{Get, Status};

use crate::cli::output::{self, Output};
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome, words};

/// Print a task's result, or say where the task stands
///
/// It does not wait, and exits 0 whatever has become of the task. It works while the squad is down.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux result 3f2a91c0
  squadmux result 3f2a --json | jq -r .status")]
pub(in crate::cli) struct Args {
    /// The message's id, or its first characters
    id: String,
}

pub(super) fn run(Args { id }: Args, out: Output) -> Outcome {
    let message = Squad::find()?.call(Get { id })?;
    out.show(&message, message.result.as_deref().unwrap_or_default())?;
    if !out.json && (message.status != Status::Completed || message.result.is_none()) {
        output::note(words::standing(&message));
    }
    if let Some(commit) = message.commit.filter(|_| !out.json) {
        let branch = message.branch.as_deref().unwrap_or("no branch");
        output::note(format_args!("On {branch}, at {commit:.12}."));
    }
    DONE
}
