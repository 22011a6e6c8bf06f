//! Search over all that agents were asked, have answered and have done.

use std::time::SystemTime;

use jiff::Timestamp;
use protocol::history::{self, Kind};

use crate::{Result, Squad, TaskId};

/// What [`Squad::history`] looks for.
#[derive(Clone, Debug)]
#[must_use]
pub struct Search(history::Search);

/// What a record is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RecordKind {
    /// A task's body.
    Task,
    /// Its result, or why it failed.
    Result,
    /// A tool call that went ahead unasked.
    Tool,
    /// One that was denied or asked about.
    Decision,
}

/// A record that matches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// What it is of.
    pub kind: RecordKind,
    /// When that was.
    pub at: SystemTime,
    /// Whose it is.
    pub agent: String,
    /// The task that it belongs to.
    pub task: Option<TaskId>,
    /// The part of its text that matches best.
    pub snippet: String,
}

impl Search {
    /// For records with all of these words, or with none given, for the newest. Words between
    /// double quotes have to stand together.
    pub fn new(words: impl Into<String>) -> Self {
        Self(history::Search {
            query: words.into(),
            limit: 20,
            ..history::Search::default()
        })
    }

    /// Only this agent's.
    pub fn agent(mut self, name: impl Into<String>) -> Self {
        self.0.agent = Some(name.into());
        self
    }

    /// Only this kind.
    pub fn kind(mut self, kind: RecordKind) -> Self {
        self.0.kind = Some(match kind {
            RecordKind::Task => Kind::Task,
            RecordKind::Result => Kind::Result,
            RecordKind::Tool => Kind::Tool,
            RecordKind::Decision => Kind::Decision,
        });
        self
    }

    /// Only from this time on.
    pub fn since(mut self, time: SystemTime) -> Self {
        self.0.since = Some(timestamp(time));
        self
    }

    /// At most this many, by default 20.
    pub fn limit(mut self, hits: usize) -> Self {
        self.0.limit = hits;
        self
    }
}

impl Squad {
    /// Searches tasks, results, tool calls and decisions. The best match comes first.
    pub async fn history(&self, search: Search) -> Result<Vec<Hit>> {
        let hit = |history::Hit { record, .. }| Hit {
            kind: match record.kind {
                Kind::Task => RecordKind::Task,
                Kind::Result => RecordKind::Result,
                Kind::Tool => RecordKind::Tool,
                Kind::Decision => RecordKind::Decision,
            },
            at: record.at.try_into().unwrap_or(SystemTime::UNIX_EPOCH),
            agent: self.short(&record.agent),
            task: record.task.map(TaskId),
            snippet: record.text,
        };
        Ok(self
            .call(search.0)
            .await?
            .hits
            .into_iter()
            .map(hit)
            .collect())
    }
}

pub(crate) fn timestamp(time: SystemTime) -> Timestamp {
    let is_past = time < SystemTime::UNIX_EPOCH;
    (time.try_into()).unwrap_or(if is_past {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}
