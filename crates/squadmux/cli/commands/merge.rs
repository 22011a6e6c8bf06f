use std::process::ExitCode;

use protocol::checkout::{self, Direction, Merge};

use crate::cli::output::{self, Output};
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome};

/// Merge an agent's branch into its base, if the project's check passes
///
/// Its open work is committed first. The merge is tried apart, with `check` from `worktrees`, so a
/// conflict or a failure leaves your checkout as it is, and exits 1. Merges go one at a time. It
/// works while the squad is down.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux merge backend
  squadmux merge backend --send-back -m 'Add the health check'")]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Make a merge commit with this message, even where a fast-forward would do
    #[arg(long, short)]
    message: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Subject {
    /// The agent's name, with or without the project's
    agent: String,
    /// Give the agent a conflict or a failed check as a task
    #[arg(long)]
    send_back: bool,
}

pub(super) fn run(Args { subject, message }: Args, out: Output) -> Outcome {
    merge(subject, Direction::IntoBase, message, out)
}

pub(super) fn merge(
    subject: Subject,
    direction: Direction,
    message: Option<String>,
    out: Output,
) -> Outcome {
    let Subject { agent, send_back } = subject;
    let again = format!("`squadmux {direction} {agent} --send-back` gives it to the agent");
    let merged = Squad::find()?.call_within(
        None,
        Merge {
            agent,
            direction,
            message,
            send_back,
        },
    )?;
    let summary = merged.summary(direction);
    let detail = match &merged.outcome {
        checkout::Outcome::Merged { .. } | checkout::Outcome::UpToDate => {
            out.show(&merged, format_args!("{}: {summary}", merged.agent))?;
            return DONE;
        }
        checkout::Outcome::Conflict { files } => files
            .iter()
            .map(|it| format!("{}\n", it.escape_debug()))
            .collect(),
        checkout::Outcome::CheckFailed { output } => output.clone(),
    };
    out.show(&merged, detail)?;
    let next = (merged.task).map_or(again, |id| {
        format!("{} has it as task {}", merged.agent, id.short())
    });
    output::error(format_args!("{summary}; {next}"));
    Ok(ExitCode::FAILURE)
}
