//! What the user asks of the squad. Each deed carries its subject, so no later selection can change it.

use protocol::agent::{Action, Agent, State};
use protocol::approval::Approval;
use protocol::checkout::Direction;
use protocol::message::Message;
use protocol::review::{Item, Kind};
use protocol::{AgentId, AgentName, ApprovalId, MessageId, visible};

use super::Board;
use super::board::can_retry;
use super::keys::Verb;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Deed {
    Send(Who),
    /// Its text is the question.
    Reply(About),
    Cancel(About),
    Retry(About),
    Steer(Who, Action),
    Approve(Plea),
    Always(Plea),
    Deny(Plea),
    Acknowledge(Entry),
    /// On this item, or else on the agent's latest work.
    Comment(Who, Option<String>),
    Merge(Who, Direction),
    SendBack(Who, Direction),
    Propose(Who),
    Pause(Who),
    Resume(Who),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Who {
    pub(super) id: AgentId,
    name: AgentName,
    pub(super) short: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct About {
    pub(super) id: MessageId,
    pub(super) agent: String,
    pub(super) text: String,
}

/// A request for approval.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Plea {
    pub(super) id: ApprovalId,
    pub(super) agent: String,
    pub(super) summary: String,
    /// What would allow it from now on.
    pub(super) rule: Option<String>,
}

/// An item of the review queue.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub(super) id: String,
    pub(super) agent: String,
}

/// What a key would act on.
#[derive(Clone, Copy, Default)]
pub(super) struct Subject<'a> {
    pub(super) agent: Option<&'a Agent>,
    /// The selected message, or the selected agent's last task.
    pub(super) message: Option<&'a Message>,
    pub(super) item: Option<&'a Item>,
    /// The item's, while it waits.
    pub(super) approval: Option<&'a Approval>,
    /// Of a merge or a sync that has failed.
    pub(super) setback: Option<Direction>,
}

impl Deed {
    /// The error says why `verb` does not apply.
    pub(super) fn new(verb: Verb, subject: Subject, board: &Board) -> Result<Self, String> {
        if board.read_only {
            return Err("This client is read-only; attach without --read-only to act.".into());
        }
        let agent = || subject.agent.ok_or("No agent is selected.");
        let who = || {
            agent().map(|agent| Who {
                id: agent.id,
                name: agent.name.clone(),
                short: agent.short_name.clone(),
            })
        };
        let about = |message: &Message, text: &String| About {
            id: message.id,
            agent: board.short(&message.to_agent).into(),
            text: text.clone(),
        };
        let branched = || match agent()? {
            Agent { branch: None, .. } => {
                Err("This agent has no branch of its own; `worktree: true` gives it one.")
            }
            _ => who(),
        };
        let plea = || match (subject.item, subject.approval) {
            (Some(item), Some(approval)) => Ok(Plea {
                id: approval.id,
                agent: board.short(&approval.agent).into(),
                summary: visible(&item.summary),
                rule: approval.act.suggestion.clone(),
            }),
            (Some(item), None) if item.kind == Kind::Approval => Err("This request does not wait."),
            _ => Err("No request is selected; 4 lists those that wait."),
        };
        let item = || match subject.item {
            Some(item) if matches!(item.kind, Kind::Approval | Kind::Question) => {
                Err("A request or a question needs an answer.")
            }
            item => Ok(item),
        };
        let message = subject.message;
        Ok(match verb {
            Verb::Send => Self::Send(who()?),
            Verb::Reply => {
                // A notice stands for the task that it tells of.
                let task = message.and_then(|it| it.about.map_or(Some(it), |id| board.message(id)));
                let asked = task.and_then(|task| Some(about(task, task.question.as_ref()?)));
                Self::Reply(asked.ok_or("There is no open question here; s sends a new task.")?)
            }
            Verb::Cancel => {
                let open = message.filter(|it| !it.status.has_ended());
                let open = open.ok_or("Nothing runs here to cancel; 2 lists what waits.")?;
                Self::Cancel(about(open, &open.task))
            }
            Verb::Retry => {
                let missed = (message.filter(|it| can_retry(it)))
                    .ok_or("Only a failed, cancelled or unconfirmed task is retried.")?;
                Self::Retry(about(missed, &missed.task))
            }
            Verb::Restart => Self::Steer(who()?, Action::Restart { fresh: false }),
            Verb::Freeze if agent()?.frozen => Self::Steer(who()?, Action::Unfreeze),
            Verb::Freeze => Self::Steer(who()?, Action::Freeze),
            Verb::Stop if matches!(agent()?.status, State::Stopped | State::Dead) => {
                Self::Steer(who()?, Action::Start { fresh: false })
            }
            Verb::Stop => Self::Steer(who()?, Action::Stop),
            Verb::Approve => Self::Approve(plea()?),
            Verb::Always if plea()?.rule.is_none() => {
                return Err("No narrow rule would allow this; A approves it once.".into());
            }
            Verb::Always => Self::Always(plea()?),
            Verb::Deny => Self::Deny(plea()?),
            Verb::Acknowledge => {
                let item = item()?.ok_or("No item is selected; 4 lists them.")?;
                Self::Acknowledge(Entry {
                    id: item.id.clone(),
                    agent: board.short(&item.agent).into(),
                })
            }
            Verb::Comment => Self::Comment(who()?, item()?.map(|item| item.id.clone())),
            Verb::Merge(direction) => Self::Merge(branched()?, direction),
            Verb::SendBack => {
                let direction = (subject.setback)
                    .ok_or("Only a conflict or a failed check that is in sight is sent back.")?;
                Self::SendBack(who()?, direction)
            }
            Verb::Propose => Self::Propose(branched()?),
            Verb::Pause if agent()?.status == State::Paused => Self::Resume(who()?),
            Verb::Pause => Self::Pause(who()?),
        })
    }

    /// Its agent, if it may take minutes.
    pub(super) fn job(&self) -> Option<&Who> {
        match self {
            Self::Merge(who, _)
            | Self::SendBack(who, _)
            | Self::Propose(who)
            | Self::Pause(who) => Some(who),
            _ => None,
        }
    }

    /// Whether a text that was written for `other` is for this too.
    pub(super) fn shares_draft(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Send(one), Self::Send(other)) => one.name == other.name,
            (Self::Reply(one), Self::Reply(other)) => one.id == other.id,
            (Self::Deny(one), Self::Deny(other)) => one.id == other.id,
            (Self::Comment(one, _), Self::Comment(other, _)) => one.name == other.name,
            _ => false,
        }
    }
}
