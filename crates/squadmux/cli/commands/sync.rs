use protocol::checkout::Direction;

use super::merge::{self, Subject};
use crate::cli::Outcome;
use crate::cli::output::Output;

/// Merge what is new in an agent's base into its branch
///
/// Its open work is committed first. A conflict leaves nothing half merged, and exits 1.
#[derive(clap::Args)]
#[command(after_help = "Example:
  squadmux sync backend --send-back")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    subject: Subject,
}

pub(super) fn run(Args { subject }: Args, out: Output) -> Outcome {
    merge::merge(subject, Direction::FromBase, None, out)
}
