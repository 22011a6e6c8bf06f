use protocol::approval::Settle;

use crate::cli::output::Output;
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome, words};

/// Refuse a request from `approvals`
///
/// The agent's turn goes on.
#[derive(clap::Args)]
#[command(after_help = "Example:
  squadmux deny 3f2a91c0 --reason 'Open a pull request instead'")]
pub(in crate::cli) struct Args {
    /// The request's id, or its first characters
    id: String,
    /// What the agent is told [default: to carry on without it]
    #[arg(long)]
    reason: Option<String>,
}

pub(super) fn run(Args { id, reason }: Args, out: Output) -> Outcome {
    let settle = Settle {
        id,
        approve: false,
        note: reason,
        always: false,
    };
    let approval = Squad::find()?.call(settle)?;
    out.show(
        &approval,
        format_args!("Denied {}", words::request(&approval)),
    )?;
    DONE
}
