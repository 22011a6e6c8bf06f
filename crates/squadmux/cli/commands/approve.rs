use protocol::approval::Settle;

use crate::cli::output::Output;
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome, words};

/// Let a request from `approvals` go ahead
///
/// No agent can run this.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux approve 3f2a91c0
  squadmux approve 3f2a --always")]
pub(in crate::cli) struct Args {
    /// The request's id, or its first characters
    id: String,
    /// Also add the narrowest rule that allows it to this project's rules, and show that
    #[arg(long)]
    always: bool,
    /// Why, for the history
    #[arg(long)]
    reason: Option<String>,
}

pub(super) fn run(Args { id, always, reason }: Args, out: Output) -> Outcome {
    let mut squad = Squad::find()?;
    let approval = squad.call(Settle {
        id,
        approve: true,
        note: reason,
        always,
    })?;
    let mut text = format!("Approved {}", words::request(&approval));
    let mut json = serde_json::to_value(&approval)?;
    if let Some(rule) = approval.act.suggestion.filter(|_| always) {
        let [_, file] = squad.place().rules()?;
        text += &format!("\nAdded to {}:\n\n{rule}", file.display());
        json["added_to"] = file.to_string_lossy().into();
    }
    out.show(&json, text)?;
    DONE
}
