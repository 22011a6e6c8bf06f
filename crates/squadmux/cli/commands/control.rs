//! What `stop`, `start`, `restart`, `interrupt`, `freeze` and `unfreeze` have in common.

use std::process::ExitCode;

use protocol::agent::{Action, Agent, Control, State};
use protocol::squad::Status;
use serde_json::json;

use crate::cli::output::{self, Output};
use crate::cli::squad::Squad;
use crate::cli::{Outcome, compat};

/// With no `agent`, it is for all. It fails if one that was to start is not running.
pub(super) fn run(agent: Option<String>, action: Action, out: Output) -> Outcome {
    let is_one = agent.is_some();
    let mut squad = Squad::find()?;
    // Squad Station's JSON counts the agents that this changes.
    let tally = match action {
        Action::Freeze if !is_one => Some(("frozen", count(&mut squad, false)?)),
        Action::Unfreeze if !is_one => Some(("unfrozen", count(&mut squad, true)?)),
        _ => None,
    };
    // A start may have a worktree to set up.
    let agents = squad.call_within(None, Control { agent, action })?;
    let starts = matches!(action, Action::Start { .. } | Action::Restart { .. });
    let is_failure =
        |agent: &&Agent| starts && matches!(agent.status, State::Dead | State::Restarting);
    let (failed, fine): (Vec<_>, Vec<_>) = agents.iter().partition(is_failure);

    let text = match (tally.filter(|_| compat::is_parsed()), action) {
        (Some((_, count)), Action::Freeze) => format!("Frozen {count} agent(s)"),
        (Some((_, count)), _) => format!("Unfrozen {count} agent(s)"),
        (None, _) => Vec::from_iter(fine.into_iter().map(standing)).join("\n"),
    };
    match (agents.as_slice(), tally) {
        ([agent], _) if is_one => out.show(agent, text)?,
        (all, Some((key, count))) => {
            out.show(
                &json!({ key: count, "total": all.len(), "agents": all }),
                text,
            )?;
        }
        (all, None) => out.show(&all, text)?,
    }
    failed
        .iter()
        .for_each(|agent| output::error(standing(agent)));
    Ok(ExitCode::from(u8::from(!failed.is_empty())))
}

fn count(squad: &mut Squad, frozen: bool) -> Result<usize, protocol::Error> {
    let agents = squad.call(Status {})?.agents;
    Ok(agents.iter().filter(|it| it.frozen == frozen).count())
}

pub(super) fn standing(agent: &Agent) -> String {
    let held = match agent.frozen && agent.status != State::Frozen {
        true => " (its queue is held)",
        false => "",
    };
    format!("{} is {}{held}: {}", agent.name, agent.status, agent.reason)
}
