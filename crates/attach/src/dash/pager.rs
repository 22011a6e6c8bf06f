//! A text about one agent that covers the page: its diff, or how a job has ended.

use protocol::checkout::{Changes, Diff, Direction};
use protocol::{AgentId, Error};
use serde_json::Value;

use super::errand::Purpose;
use super::view::Sheet;
use super::{Action, Board, Dashboard, feed};

pub(super) struct Pager {
    pub(super) title: String,
    pub(super) aside: String,
    pub(super) sheet: Sheet,
    /// What keys act on meanwhile.
    pub(super) agent: AgentId,
    pub(super) item: Option<String>,
    pub(super) topic: Topic,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    /// With the number of the key that asked for it, by which its answer is known.
    Diff(u64),
    /// Of a merge or a sync. The agent does not know of it yet.
    Setback(Direction),
    Outcome,
}

impl Dashboard {
    pub(super) fn open_diff(&mut self, board: &Board) -> Option<Action> {
        let subject = self.subject(board);
        let Some(agent) = subject.agent else {
            self.complain("No agent is selected.".into());
            return None;
        };
        let request = Diff {
            agent: agent.name.to_string(),
            patch: true,
        };
        self.pager = Some(Pager {
            title: format!("Diff of {}", agent.short_name),
            aside: String::new(),
            sheet: Sheet::saying("Comparing…"),
            agent: agent.id,
            item: subject.item.map(|item| item.id.clone()),
            topic: Topic::Diff(self.inputs),
        });
        Some(Purpose::Diff(self.inputs).ask(request))
    }

    pub(super) fn take_diff(&mut self, asked: u64, answer: Result<Value, Error>) {
        let Some(pager) = (self.pager.as_mut()).filter(|it| it.topic == Topic::Diff(asked)) else {
            return;
        };
        pager.sheet = match feed::read::<Changes>(answer) {
            Ok(changes) => {
                if let Some((branch, base)) = changes.branch.as_ref().zip(changes.base.as_ref()) {
                    pager.aside = format!("{branch} against {base}");
                }
                Sheet::of_changes(&changes)
            }
            Err(why) => Sheet::saying(&format!("Cannot compare: {why}")),
        };
    }
}
