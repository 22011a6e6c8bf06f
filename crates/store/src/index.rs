//! Ordered sets of messages, so that no query reads a record that it does not return.
//!
//! All sets share one table. A key is the set's name, then a message's number in big-endian
//! bytes: each set has one range for each [`Era`], oldest first.

use std::ops::{Range, RangeInclusive};

use protocol::message::{Kind, Message, Priority, Status};
use protocol::{AgentName, MessageId};

use crate::Record;

/// A part of an agent's queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Reply,
    Urgent,
    Notice,
    High,
    Normal,
}

impl Lane {
    /// In the order in which they are served.
    pub const ALL: [Self; 5] = [
        Self::Reply,
        Self::Urgent,
        Self::Notice,
        Self::High,
        Self::Normal,
    ];

    fn of(message: &Message) -> Self {
        match (message.msg_type, message.priority) {
            (Kind::Reply, _) => Self::Reply,
            (Kind::Notice, _) => Self::Notice,
            (Kind::Task, Priority::Urgent) => Self::Urgent,
            (Kind::Task, Priority::High) => Self::High,
            (Kind::Task, Priority::Normal) => Self::Normal,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Reply => "reply",
            Self::Urgent => "urgent",
            Self::Notice => "notice",
            Self::High => "high",
            Self::Normal => "normal",
        }
    }
}

/// Imported messages count as older than the squad's own, whenever they come in. So they are
/// numbered apart.
#[derive(Clone, Copy)]
pub(crate) enum Era {
    Imported,
    Own,
}

impl Era {
    pub(crate) fn of(record: &Record) -> Self {
        record.imported_at.map_or(Self::Own, |_| Self::Imported)
    }

    pub(crate) fn numbers(self) -> RangeInclusive<u64> {
        match self {
            Self::Own => 0..=u64::MAX / 2,
            Self::Imported => u64::MAX / 2 + 1..=u64::MAX,
        }
    }
}

pub(crate) struct Set(String);

impl Set {
    pub(crate) const ALL_FOLLOWERS: Range<&[u8]> = b"after\0"..b"after\x01";

    /// The messages that pass these filters.
    pub(crate) fn listing(agent: Option<&AgentName>, status: Option<Status>) -> Self {
        Self::named(
            "list",
            agent.map_or("", AgentName::as_str),
            status.map_or("", Status::as_str),
        )
    }

    pub(crate) fn queue(agent: &AgentName, lane: Lane) -> Self {
        Self::named("queue", agent.as_str(), lane.name())
    }

    pub(crate) fn followers(first: MessageId) -> Self {
        Self::named("after", &first.to_string(), "")
    }

    /// The messages with this label, but for one whose id it is: that would cost each task an entry.
    pub(crate) fn thread(label: &str) -> Self {
        Self::named("thread", &label.escape_default().to_string(), "")
    }

    pub(crate) fn thread_with(message: &Message) -> Option<Self> {
        let label = &message.thread_id;
        (*label != message.id.to_string()).then(|| Self::thread(label))
    }

    /// Every set that holds `record`.
    pub(crate) fn all_with(record: &Record) -> impl Iterator<Item = Self> {
        let message = &record.message;
        let (agent, status) = (&message.to_agent, message.status);
        let queue = (status == Status::Pending).then(|| match record.awaits() {
            Some(first) => Self::followers(first),
            None => Self::queue(agent, Lane::of(message)),
        });
        let filters = [
            (None, None),
            (Some(agent), None),
            (None, Some(status)),
            (Some(agent), Some(status)),
        ];
        filters
            .into_iter()
            .map(|(agent, status)| Self::listing(agent, status))
            .chain(queue)
            .chain(Self::thread_with(message))
    }

    pub(crate) fn key(&self, number: u64) -> Vec<u8> {
        [self.0.as_bytes(), &number.to_be_bytes()].concat()
    }

    /// No name holds a NUL, so no set's name is a prefix of another's.
    fn named(kind: &str, agent: &str, part: &str) -> Self {
        Self(format!("{kind}\0{agent}\0{part}\0"))
    }
}
