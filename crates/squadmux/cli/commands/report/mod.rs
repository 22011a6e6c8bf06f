mod layout;
mod sections;

use jiff::Timestamp;
use protocol::report::Report;

use crate::cli::output::Output;
use crate::cli::page::Screen;
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome, period};

/// Sum up the last hours: who needs you, and what was done, has failed or waits
///
/// It takes one screen, however much has happened, and works while the squad is down.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux report
  squadmux report --since 22:30
  squadmux report --since 3days --json | jq .causes")]
pub(in crate::cli) struct Args {
    /// How far back: an age such as 8h, a time of day such as 22:30, or a date
    #[arg(long, value_name = "WHEN", default_value = "8h", value_parser = period::moment)]
    since: Timestamp,
}

pub(super) fn run(Args { since }: Args, out: Output) -> Outcome {
    let summary = Squad::find()?.call(Report { since })?;
    out.show_styled(&summary, sections::page(&summary, Screen::or_usual()))?;
    DONE
}
