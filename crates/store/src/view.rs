//! Queries. Each costs what it returns, however many messages the store holds.

use std::collections::BTreeSet;

use protocol::event::Event;
use protocol::message::Status;
use protocol::{AgentName, MessageId, RequestId};
use redb::{ReadOnlyTable, ReadTransaction, ReadableTable, ReadableTableMetadata, TableDefinition};
use serde::de::DeserializeOwned;

use crate::index::{Era, Set};
use crate::{Desk, Lane, Member, Record, Result, tables};

/// The store as it was at one moment.
pub struct View {
    pub(crate) transaction: ReadTransaction,
}

/// What a prefix of an id stands for.
#[derive(Debug, PartialEq)]
pub enum Found {
    Nothing,
    One(Box<Record>),
    Several,
}

impl View {
    pub(crate) fn new(transaction: ReadTransaction) -> Self {
        Self { transaction }
    }

    pub fn get(&self, id: MessageId) -> Result<Option<Record>> {
        let number = self
            .transaction
            .open_table(tables::IDS)?
            .get(id.to_string().as_str())?
            .map(|n| n.value());
        number.map(|number| self.numbered(number)).transpose()
    }

    pub fn find(&self, prefix: &str) -> Result<Found> {
        Ok(match self.starting_with(prefix)?[..] {
            [] => Found::Nothing,
            [number] => Found::One(Box::new(self.numbered(number)?)),
            _ => Found::Several,
        })
    }

    pub fn by_key(&self, key: &str) -> Result<Option<Record>> {
        let number = self
            .transaction
            .open_table(tables::KEYS)?
            .get(key)?
            .map(|n| n.value());
        number.map(|number| self.numbered(number)).transpose()
    }

    /// A random id whose [short form](MessageId::short) no stored message has.
    pub fn fresh_id(&self) -> Result<MessageId> {
        loop {
            let id = MessageId::random();
            if self.starting_with(&id.short())?.is_empty() {
                return Ok(id);
            }
        }
    }

    /// The messages that pass the filters, newest first.
    pub fn list<'a>(
        &'a self,
        agent: Option<&AgentName>,
        status: Option<Status>,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Record>> + use<'a>> {
        Ok(self
            .members(&Set::listing(agent, status))?
            .rev()
            .map(|number| self.numbered(number?)))
    }

    /// The messages with this label, newest first.
    pub fn thread<'a>(
        &'a self,
        label: &str,
    ) -> Result<impl Iterator<Item = Result<Record>> + use<'a>> {
        let first = self
            .transaction
            .open_table(tables::IDS)?
            .get(label)?
            .map(|n| n.value());
        let first = first.map(|number| self.numbered(number)).transpose()?;
        let first = first.filter(|first| first.message.thread_id == label);
        let later = self.members(&Set::thread(label))?.rev();
        Ok(later
            .map(|number| self.numbered(number?))
            .chain(first.map(Ok)))
    }

    /// One lane of an agent's queue, oldest first.
    pub fn queue<'a>(
        &'a self,
        agent: &AgentName,
        lane: Lane,
    ) -> Result<impl Iterator<Item = Result<Record>> + use<'a>> {
        Ok(self
            .members(&Set::queue(agent, lane))?
            .map(|number| self.numbered(number?)))
    }

    /// Whether any lane of an agent's queue has a message.
    pub fn has_queue(&self, agent: &AgentName) -> Result<bool> {
        for lane in Lane::ALL {
            if self.members(&Set::queue(agent, lane))?.next().is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The tasks that are held until `first` has completed, oldest first.
    pub fn followers(&self, first: MessageId) -> Result<Vec<Record>> {
        let numbers = self.members(&Set::followers(first))?;
        numbers.map(|number| self.numbered(number?)).collect()
    }

    /// The tasks that have followers.
    pub fn awaited(&self) -> Result<BTreeSet<MessageId>> {
        let index = self.transaction.open_table(tables::INDEX)?;
        let mut awaited = BTreeSet::new();
        for entry in index.range(Set::ALL_FOLLOWERS)? {
            awaited.extend(self.numbered(entry?.1.value())?.message.after);
        }
        Ok(awaited)
    }

    /// Every message past the one with this number, with its own number.
    pub fn messages_after(
        &self,
        number: u64,
    ) -> Result<impl Iterator<Item = Result<(u64, Record)>>> {
        self.after(tables::MESSAGES, number)
    }

    /// The length of an agent's queue.
    pub fn pending(&self, agent: &AgentName) -> Result<u64> {
        tables::counter(
            &self.transaction.open_table(tables::PENDING)?,
            agent.as_str(),
        )
    }

    /// Every agent that has messages waiting, and how many.
    pub fn queues(&self) -> Result<Vec<(AgentName, u64)>> {
        let mut queues = Vec::new();
        for entry in self.transaction.open_table(tables::PENDING)?.iter()? {
            let (name, length) = entry?;
            queues.extend((length.value() > 0).then(|| (name.value().into(), length.value())));
        }
        Ok(queues)
    }

    pub fn all_pending(&self) -> Result<u64> {
        tables::counter(
            &self.transaction.open_table(tables::COUNTERS)?,
            tables::ALL_PENDING,
        )
    }

    pub fn events(&self, after: u64, limit: usize) -> Result<Vec<Event>> {
        self.events_after(after)?.take(limit).collect()
    }

    pub fn last_event(&self) -> Result<u64> {
        let counters = self.transaction.open_table(tables::COUNTERS)?;
        tables::counter(&counters, tables::LAST_EVENT)
    }

    /// What came of `request`, if it has been served before.
    pub fn served<T: DeserializeOwned>(&self, request: RequestId) -> Result<Option<T>> {
        let requests = self.transaction.open_table(tables::REQUESTS)?;
        let json = requests.get(request.as_bytes())?;
        Ok(json
            .map(|it| serde_json::from_slice(it.value()))
            .transpose()?)
    }

    pub fn desk(&self, agent: &AgentName) -> Result<Desk> {
        let desks = self.transaction.open_table(tables::DESKS)?;
        let json = desks.get(agent.as_str())?;
        Ok(json.map_or(Ok(Desk::default()), |it| serde_json::from_slice(it.value()))?)
    }

    /// The defaults, until a roster has been stored.
    pub fn settings<S: DeserializeOwned + Default>(&self) -> Result<S> {
        let squad = self.transaction.open_table(tables::SQUAD)?;
        let json = squad.get(tables::SETTINGS)?;
        Ok(json.map_or(Ok(S::default()), |it| serde_json::from_str(it.value()))?)
    }

    /// Empty until a roster has been stored.
    pub fn project(&self) -> Result<String> {
        let squad = self.transaction.open_table(tables::SQUAD)?;
        Ok(squad
            .get(tables::PROJECT)?
            .map(|name| name.value().to_owned())
            .unwrap_or_default())
    }

    /// In the order of starting.
    pub fn roster<S: DeserializeOwned>(&self) -> Result<Vec<Member<S>>> {
        let roster = self.transaction.open_table(tables::ROSTER)?;
        roster
            .iter()?
            .map(|entry| Ok(serde_json::from_slice(entry?.1.value())?))
            .collect()
    }

    pub fn events_after(&self, seq: u64) -> Result<impl DoubleEndedIterator<Item = Result<Event>>> {
        let events = self.after(tables::EVENTS, seq)?;
        Ok(events.map(|entry| Ok(entry?.1)))
    }

    pub(crate) fn after<T: DeserializeOwned>(
        &self,
        table: TableDefinition<'static, u64, &'static [u8]>,
        number: u64,
    ) -> Result<impl DoubleEndedIterator<Item = Result<(u64, T)>> + use<T>> {
        let table = self.transaction.open_table(table)?;
        Ok(table.range_owned(number.saturating_add(1)..)?.map(|entry| {
            let (number, json) = entry?;
            Ok((number.value(), serde_json::from_slice(json.value())?))
        }))
    }

    /// The numbers of an era's oldest messages with this status.
    pub(crate) fn oldest(&self, era: Era, status: Status, limit: usize) -> Result<Vec<u64>> {
        let set = Set::listing(None, Some(status));
        let index = self.transaction.open_table(tables::INDEX)?;
        range(&index, &set, era)?.take(limit).collect()
    }

    /// How many messages have ended.
    pub(crate) fn ended(&self) -> Result<u64> {
        let all = self.transaction.open_table(tables::IDS)?.len()?;
        let running = Set::listing(None, Some(Status::Processing));
        let running = self.members(&running)?.count() as u64;
        Ok(all.saturating_sub(running + self.all_pending()?))
    }

    pub(crate) fn numbered(&self, number: u64) -> Result<Record> {
        let messages = self.transaction.open_table(tables::MESSAGES)?;
        let json = messages.get(number)?.ok_or_else(|| {
            redb::Error::Corrupted(format!("message {number} is indexed but missing"))
        })?;
        Ok(serde_json::from_slice(json.value())?)
    }

    fn members(&self, set: &Set) -> Result<impl DoubleEndedIterator<Item = Result<u64>> + use<>> {
        let index = self.transaction.open_table(tables::INDEX)?;
        Ok(range(&index, set, Era::Imported)?.chain(range(&index, set, Era::Own)?))
    }

    /// The numbers of the first two such messages, which is enough to know if there is just one.
    fn starting_with(&self, prefix: &str) -> Result<Vec<u64>> {
        let mut numbers = Vec::new();
        for entry in self
            .transaction
            .open_table(tables::IDS)?
            .range(prefix..)?
            .take(2)
        {
            let (id, number) = entry?;
            if id.value().starts_with(prefix) {
                numbers.push(number.value());
            }
        }
        Ok(numbers)
    }
}

fn range(
    index: &ReadOnlyTable<&'static [u8], u64>,
    set: &Set,
    era: Era,
) -> Result<impl DoubleEndedIterator<Item = Result<u64>> + use<>> {
    let (first, last) = era.numbers().into_inner();
    let range = index.range_owned(set.key(first).as_slice()..=set.key(last).as_slice())?;
    Ok(range.map(|entry| Ok(entry?.1.value())))
}
