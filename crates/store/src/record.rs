//! A message as it is stored.

use std::time::Duration;

use jiff::Timestamp;
use protocol::message::{Delivery, Kind, Message, Priority, Status};
use protocol::{AgentName, MessageId};
use serde::{Deserialize, Serialize};

/// A message, with what only the router needs to know of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub message: Message,
    /// The sender's idempotency key.
    pub key: Option<String>,
    /// The body is text even if it looks like a slash command.
    pub literal: bool,
    /// It was sent to an agent that is no shell, and must not be run as a command.
    #[serde(default)]
    pub is_prose: bool,
    /// Of a task: its newest notice, which `wait` makes needless.
    pub notice: Option<MessageId>,
    /// How long its sender lets it run.
    pub timeout: Option<Duration>,
    /// How often its agent has died with it in hand.
    pub deaths: u32,
    /// Of slash commands: how many follow the last one that has reached the model.
    pub commands_left: Option<usize>,
    /// Of a message that another tool has handled: when it came in. Its retention counts from then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported_at: Option<Timestamp>,
    /// The task that it comes `after` has completed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_released: bool,
    /// A person has taken its end off the review queue.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_reviewed: bool,
}

impl Record {
    /// A pending message of normal priority, in a thread of its own.
    pub fn new(id: MessageId, kind: Kind, from: AgentName, to: AgentName, body: String) -> Self {
        let now = Timestamp::now();
        let message = Message {
            id,
            agent_name: to.clone(),
            from_agent: from,
            to_agent: to,
            msg_type: kind,
            task: body,
            status: Status::Pending,
            priority: Priority::Normal,
            created_at: now,
            updated_at: now,
            completed_at: None,
            thread_id: id.to_string(),
            delivery: Delivery::Queued,
            held_because: None,
            attempts: 0,
            result: None,
            error: None,
            question: None,
            ended_by: None,
            about: None,
            after: None,
            branch: None,
            commit: None,
        };
        Self {
            message,
            key: None,
            literal: false,
            is_prose: false,
            notice: None,
            timeout: None,
            deaths: 0,
            commands_left: None,
            imported_at: None,
            is_released: false,
            is_reviewed: false,
        }
    }

    pub fn id(&self) -> MessageId {
        self.message.id
    }

    /// The task that keeps it out of its queue.
    pub fn awaits(&self) -> Option<MessageId> {
        self.message.after.filter(|_| !self.is_released)
    }
}
