use serde_json::json;
use workforce::Squad;

use crate::cli::output::Output;
use crate::cli::table::{Table, cell};
use crate::cli::workforce::{NO_SQUADS, Tree, or_dash};
use crate::cli::{DONE, Outcome};

/// List the Markdown squads in .agents/, and their agents
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux squads
  squadmux squads --json | jq '.[].agents[] | select(.role == \"verifier\")'")]
pub(in crate::cli) struct Args {
    /// Sum up their missions, open goals and priorities for a model to read
    #[arg(long)]
    brief: bool,
}

pub(super) fn run(Args { brief }: Args, out: Output) -> Outcome {
    let mut tree = Tree::find()?;
    if brief {
        let text = tree.files.overview(&mut tree.problems);
        out.show(&json!({ "brief": text }), &text)?;
        return DONE;
    }
    let squads = tree.squads(None)?;
    let row = |squad: &Squad| {
        let agents: Vec<_> = squad.agents.iter().map(|it| &*it.name).collect();
        [
            cell(&squad.name),
            or_dash(squad.lead.as_ref()),
            or_dash(Some(squad.depends_on.join(", ")).filter(|it| !it.is_empty())),
            or_dash(squad.schedule.as_ref()),
            cell(agents.join(", ")),
        ]
    };
    let table = Table::new(
        ["SQUAD", "LEAD", "DEPENDS ON", "SCHEDULE", "AGENTS"],
        squads.iter().map(row),
    );
    match squads.is_empty() {
        true => out.show(&squads, NO_SQUADS)?,
        false => out.show_styled(&squads, table.shedding(&["SCHEDULE", "DEPENDS ON"]))?,
    }
    DONE
}
