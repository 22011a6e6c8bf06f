//! The store's long records, a page at a time, for those who read them on a thread of their own.

use protocol::approval::{Decision, Deed};
use protocol::event::{Happening, Step};
use protocol::history::{Kind, Record};
use protocol::message::{self, Message};
use protocol::{AgentName, MessageId};
use serde::{Deserialize, Serialize};
use store::{Expense, Stamp, View};

use super::{Result, Router, find};

/// A page ends at this many entries, or bytes of text.
const PAGE: usize = 1000;
const PAGE_BYTES: usize = 4 << 20;

/// How much of the store an index holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bookmark {
    /// While all messages are being gone through, the last so far. After that, events name the new ones.
    message: Option<u64>,
    event: u64,
    deed: u64,
}

/// With its key, if it may be replaced.
pub(crate) type Entry = (Option<String>, Record);

impl Router {
    /// That of an empty index.
    pub(crate) fn first_bookmark(&self) -> Result<Bookmark> {
        let event = self.store.view()?.last_event()?;
        Ok(Bookmark {
            message: Some(0),
            event,
            deed: 0,
        })
    }

    /// False if the store is another, or has lost the events that follow.
    pub(crate) fn can_go_on_from(&self, bookmark: Bookmark) -> Result<bool> {
        let view = self.store.view()?;
        let next = view.events(bookmark.event, 1)?.pop().map(|it| it.seq);
        let follows = next.unwrap_or(view.last_event()? + 1) == bookmark.event + 1;
        Ok(follows && bookmark.deed <= view.last_deed()?)
    }

    /// The bookmark is the same only if there is nothing more.
    pub(crate) fn chronicle(&self, mut bookmark: Bookmark) -> Result<(Vec<Entry>, Bookmark)> {
        let (view, mut page) = (&self.store.view()?, Page::default());
        if let Some(last) = bookmark.message.take() {
            for entry in view.messages_after(last)?.take(PAGE) {
                let (number, record) = entry?;
                bookmark.message = Some(number);
                if !page.has_room_after(entries(record.message)) {
                    break;
                }
            }
            return Ok((page.entries, bookmark));
        }
        for event in view.events(bookmark.event, PAGE)? {
            bookmark.event = event.seq;
            if !page.has_room_after(changed(view, &event.what)?.into_iter().flat_map(entries)) {
                break;
            }
        }
        for (number, deed) in self.deeds(bookmark.deed)? {
            bookmark.deed = number;
            page.entries.push((None, of_deed(deed)));
        }
        Ok((page.entries, bookmark))
    }

    pub(crate) fn deeds(&self, after: u64) -> Result<Vec<(u64, Deed)>> {
        Ok(self
            .store
            .view()?
            .deeds_after(after)?
            .take(PAGE)
            .collect::<Result<_, _>>()?)
    }

    pub(crate) fn expenses(&self, after: &Stamp) -> Result<Vec<Expense>> {
        Ok(self
            .store
            .view()?
            .expenses_after(after)?
            .take(PAGE)
            .collect::<Result<_, _>>()?)
    }

    /// The agent and the task that a person has named, if any.
    pub(crate) fn subjects(
        &self,
        agent: Option<&str>,
        task: Option<&str>,
    ) -> Result<(Option<AgentName>, Option<MessageId>)> {
        let view = &self.store.view()?;
        Ok((
            agent
                .map(|name| self.past_or_present(view, name))
                .transpose()?,
            task.map(|id| find(view, id)).transpose()?.map(|it| it.id()),
        ))
    }

    pub(crate) fn retention(&self) -> config::Retention {
        self.settings.retention
    }
}

#[derive(Default)]
struct Page {
    entries: Vec<Entry>,
    bytes: usize,
}

impl Page {
    fn has_room_after(&mut self, entries: impl Iterator<Item = Entry>) -> bool {
        self.entries
            .extend(entries.inspect(|(_, it)| self.bytes += it.text.len()));
        self.bytes < PAGE_BYTES
    }
}

fn changed(view: &View, event: &Happening) -> Result<Option<Message>> {
    match *event {
        Happening::Message {
            step: Step::Queued | Step::Completed | Step::Failed | Step::Cancelled,
            msg_type: message::Kind::Task | message::Kind::Reply,
            id,
            ..
        } => Ok(view.get(id)?.map(|it| it.message)),
        _ => Ok(None),
    }
}

/// A notice only repeats a result, and so has none.
fn entries(message: Message) -> impl Iterator<Item = Entry> {
    let entry = |kind, at, text: String| {
        let record = Record {
            kind,
            at,
            agent: message.to_agent.clone(),
            task: Some(message.about.unwrap_or(message.id)),
            status: message
                .status
                .has_ended()
                .then(|| message.status.to_string()),
            text,
        };
        (!record.text.is_empty()).then(|| (Some(format!("{kind} {}", message.id)), record))
    };
    let ending = Vec::from_iter(
        [&message.error, &message.result]
            .into_iter()
            .flatten()
            .cloned(),
    );
    let both = [
        entry(Kind::Task, message.created_at, message.task.clone()),
        entry(
            Kind::Result,
            message.completed_at.unwrap_or(message.updated_at),
            ending.join("\n"),
        ),
    ];
    both.into_iter()
        .flatten()
        .filter(move |_| message.msg_type != message::Kind::Notice)
}

fn of_deed(
    Deed {
        at,
        agent,
        task,
        act,
        settlement,
    }: Deed,
) -> Record {
    let mut text = format!("{}: {}", act.tool, act.detail);
    let ruling = act
        .ruling
        .as_ref()
        .filter(|it| it.decision != Decision::Allow);
    if let Some(ruling) = ruling {
        text += &format!(
            "\n{} ({})",
            ruling.reason,
            ruling.rule.as_deref().unwrap_or("no rule")
        );
    }
    if let Some(note) = settlement.as_ref().and_then(|it| it.note.as_ref()) {
        text += &format!("\n{note}");
    }
    let status = match (settlement, act.decision()) {
        (Some(settlement), _) => Some(settlement.outcome.as_str()),
        (None, Some(Decision::Allow)) => Some("allowed"),
        (None, decision) => decision.map(|_| "denied"),
    };
    let kind = if ruling.is_some() {
        Kind::Decision
    } else {
        Kind::Tool
    };
    Record {
        kind,
        at,
        agent,
        task,
        status: status.map(Into::into),
        text,
    }
}
