use jiff::Timestamp;
use protocol::approval::{Approval, Approvals};

use crate::cli::output::{BOLD, DIM, Output, PLAIN, WAITING, paint};
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome, words};

/// List the requests that wait for `approve` or `deny`, oldest first
///
/// Agents with `approvals: rules` make them, for whatever the policy neither allows nor denies.
#[derive(clap::Args)]
#[command(after_help = "Example:
  squadmux approvals")]
pub(in crate::cli) struct Args {}

pub(super) fn run(_: Args, out: Output) -> Outcome {
    let approvals = Squad::find()?.call(Approvals {})?;
    let text = match approvals.is_empty() {
        true => "Nothing waits for approval.".into(),
        false => Vec::from_iter(approvals.iter().map(describe)).join("\n"),
    };
    out.show_styled(&approvals, text)?;
    DONE
}

/// The whole command, since a person is to answer for all of it.
fn describe(
    Approval {
        id,
        agent,
        act,
        deadline,
        ..
    }: &Approval,
) -> String {
    let left = Timestamp::now().duration_until(*deadline);
    let mut text = format!(
        "{}  {}  {}\n{}",
        paint(BOLD, id.short()),
        paint(PLAIN, format_args!("{agent}  {}", act.tool)),
        paint(DIM, format_args!("expires in {}", words::span(left))),
        paint(WAITING, words::quoted(&act.detail)),
    );
    text += &paint(
        DIM,
        format_args!("  in {}\n", words::visible(&act.cwd.to_string_lossy())),
    );
    if let Some(ruling) = &act.ruling {
        text += &paint(PLAIN, format_args!("  {}\n", words::ruling(ruling)));
    }
    text
}
