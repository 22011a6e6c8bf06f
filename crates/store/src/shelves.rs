//! The tables that a message is in, opened once for all that a transaction changes.

use protocol::message::Status;
use redb::{ReadableTable, Table, WriteTransaction};

use crate::index::{Era, Set};
use crate::{Record, Result, tables};

pub(crate) struct Shelves<'t> {
    messages: Table<'t, u64, &'static [u8]>,
    ids: Table<'t, &'static str, u64>,
    keys: Table<'t, &'static str, u64>,
    index: Table<'t, &'static [u8], u64>,
    pending: Table<'t, &'static str, u64>,
    counters: Table<'t, &'static str, u64>,
}

impl<'t> Shelves<'t> {
    pub(crate) fn open(transaction: &'t WriteTransaction) -> Result<Self> {
        Ok(Self {
            messages: transaction.open_table(tables::MESSAGES)?,
            ids: transaction.open_table(tables::IDS)?,
            keys: transaction.open_table(tables::KEYS)?,
            index: transaction.open_table(tables::INDEX)?,
            pending: transaction.open_table(tables::PENDING)?,
            counters: transaction.open_table(tables::COUNTERS)?,
        })
    }

    /// Stores `record`, in place of its earlier version if there is one.
    pub(crate) fn put(&mut self, record: &Record) -> Result<()> {
        let id = record.id().to_string();
        let known = self.ids.get(id.as_str())?.map(|number| number.value());
        let number = match known {
            Some(number) => number,
            None => {
                let count = tables::add(&mut self.counters, tables::LAST_MESSAGE, 1)?;
                let number = Era::of(record).numbers().start() + count;
                self.ids.insert(id.as_str(), number)?;
                number
            }
        };
        let json = serde_json::to_vec(record)?;
        let old = self.messages.insert(number, json.as_slice())?;
        let old = old.map(|old| serde_json::from_slice(old.value()));
        self.reindex(number, old.transpose()?.as_ref(), Some(record))
    }

    pub(crate) fn remove(&mut self, record: &Record) -> Result<()> {
        let id = record.id().to_string();
        let Some(number) = self.ids.remove(id.as_str())?.map(|number| number.value()) else {
            return Ok(());
        };
        let old = self.messages.remove(number)?;
        let old = old.map(|old| serde_json::from_slice(old.value()));
        self.reindex(number, old.transpose()?.as_ref(), None)
    }

    /// Touches only the entries that differ, since each costs a page in the commit.
    fn reindex(&mut self, number: u64, old: Option<&Record>, new: Option<&Record>) -> Result<()> {
        let [was_in, is_in] = [old, new].map(|record| {
            let sets = record.into_iter().flat_map(Set::all_with);
            sets.map(|set| set.key(number)).collect::<Vec<_>>()
        });
        for entry in was_in.iter().filter(|entry| !is_in.contains(entry)) {
            self.index.remove(entry.as_slice())?;
        }
        for entry in is_in.iter().filter(|entry| !was_in.contains(entry)) {
            self.index.insert(entry.as_slice(), number)?;
        }

        let [old_key, new_key] = [old, new].map(|record| record?.key.as_deref());
        if let Some(key) = old_key.filter(|_| old_key != new_key) {
            self.keys.remove(key)?;
        }
        if let Some(key) = new_key.filter(|_| old_key != new_key) {
            self.keys.insert(key, number)?;
        }

        for (record, change) in [(old, -1), (new, 1)] {
            if let Some(Record { message, .. }) = record
                && message.status == Status::Pending
            {
                tables::add(&mut self.pending, message.to_agent.as_str(), change)?;
                tables::add(&mut self.counters, tables::ALL_PENDING, change)?;
            }
        }
        Ok(())
    }
}
