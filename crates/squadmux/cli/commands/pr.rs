use protocol::checkout::Propose;
use serde_json::json;

use crate::cli::output::Output;
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome};

/// Push an agent's branch, and open a pull request with `gh`
///
/// Its open work is committed first. If one is open already, this prints its address.
#[derive(clap::Args)]
#[command(after_help = "Example:
  squadmux pr backend --draft --title 'Add the health check'")]
pub(in crate::cli) struct Args {
    /// The agent's name, with or without the project's
    agent: String,
    /// Its title [default: from the commits]
    #[arg(long)]
    title: Option<String>,
    /// Its description [default: from the commits]
    #[arg(long)]
    body: Option<String>,
    /// Open it as a draft
    #[arg(long)]
    draft: bool,
}

pub(super) fn run(
    Args {
        agent,
        title,
        body,
        draft,
    }: Args,
    out: Output,
) -> Outcome {
    let url = Squad::find()?.call_within(
        None,
        Propose {
            agent,
            title,
            body,
            draft,
        },
    )?;
    out.show(&json!({ "url": url }), &url)?;
    DONE
}
