//! What is asked of the supervisor, and where each answer goes.

use protocol::agent::{Action as Steering, Agent, State};
use protocol::cost::Grouping;
use protocol::message::Message;
use protocol::{Error, Request};
use serde_json::Value;

use super::deed::Deed;
use super::draft::Draft;
use super::feed::read;
use super::{Action, Board, Dashboard, Notice, Page, Reading};

/// What a request was for. It comes back with the answer, so several can be under way.
#[derive(Debug)]
pub(crate) struct Errand(Purpose);

#[derive(Debug)]
pub(super) enum Purpose {
    /// The message that is being read.
    Read,
    Do(Box<Draft>),
    /// These two have the number of the key that asked.
    Open(u64),
    Diff(u64),
    Review,
    Approvals,
    Task,
    Search,
    Cost(Grouping),
    Stats,
}

impl Purpose {
    pub(super) fn ask(self, request: impl Into<Request>) -> Action {
        Action::Ask(request.into(), Errand(self))
    }
}

impl Dashboard {
    /// The agents or the messages have changed.
    pub(crate) fn stir(&mut self) {
        self.queue.outdate();
    }

    /// What the page in sight lacks. Call it after each picture, so that nothing else is fetched.
    pub(crate) fn wants(&mut self, board: &Board) -> Vec<Action> {
        match self.page {
            _ if self.pager.is_some() || self.reading.is_some() => Vec::new(),
            Page::Review => self.queue.wants(board),
            page => Vec::from_iter(self.records.wants(page)),
        }
    }

    pub(crate) fn answered(&mut self, errand: Errand, answer: Result<Value, Error>) {
        match errand.0 {
            Purpose::Read => match (read::<Message>(answer), &mut self.reading) {
                (Ok(whole), Some(reading)) if whole.id == reading.message.id => {
                    reading.message = whole;
                }
                (Ok(_), _) => {}
                (Err(why), _) => self.complain(format!("A long text may be cut short here: {why}")),
            },
            Purpose::Do(draft) => {
                self.stir();
                match draft.deed.job() {
                    Some(who) => self.end_job(who, &draft.deed, answer),
                    None => self.done(*draft, answer),
                }
            }
            Purpose::Open(asked) if asked != self.inputs => {}
            Purpose::Open(_) => match read::<Message>(answer) {
                Ok(message) => {
                    let fetched = Some(message.updated_at);
                    self.reading = Some(Reading {
                        fetched,
                        ..Reading::new(message)
                    });
                }
                Err(why) => self.complain(format!("Cannot open its task: {why}")),
            },
            Purpose::Diff(asked) => self.take_diff(asked, answer),
            Purpose::Review => self.queue.take(answer),
            Purpose::Approvals => self.queue.approvals.take(answer),
            Purpose::Task => self.queue.task.take(answer),
            Purpose::Search => {
                self.records.hits.take(answer);
                self.records.step(isize::MIN);
            }
            Purpose::Cost(by) => {
                self.records.bill.take(answer);
                self.records.billed_by = by;
            }
            Purpose::Stats => self.records.statistics.take(answer),
        }
    }

    fn done(&mut self, draft: Draft, answer: Result<Value, Error>) {
        match answer.map(|value| stillborn(&draft.deed, value)) {
            Ok(Some(Agent {
                short_name, reason, ..
            })) => self.complain(format!("{short_name} did not start: {reason}")),
            // A failure stays in sight until a key has been pressed.
            Ok(None) if matches!(self.notice, Some(Notice::Bad(_))) => {}
            Ok(None) => self.notice = Some(Notice::Good(draft.deed.done())),
            // The prompt stays closed: it would take keys that are meant as commands.
            Err(error) => {
                let what = draft.deed.failure(&error);
                let hint = self.keep(draft).unwrap_or_default();
                self.complain(format!("{what}. {hint}"));
            }
        }
    }
}

/// The agent that `deed` was to start, if the answer says that it is not running.
fn stillborn(deed: &Deed, answer: Value) -> Option<Agent> {
    let (Deed::Steer(_, Steering::Start { .. } | Steering::Restart { .. }) | Deed::Resume(_)) =
        deed
    else {
        return None;
    };
    let agents: Vec<Agent> = serde_json::from_value(answer).ok()?;
    (agents.into_iter()).find(|it| matches!(it.status, State::Dead | State::Restarting))
}
