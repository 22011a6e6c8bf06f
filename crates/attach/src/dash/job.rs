//! Deeds that can take minutes. Each has a row until the user has seen how it ended.

use jiff::Timestamp;
use protocol::checkout::{Kept, Merged, Outcome, Paused};
use protocol::{AgentId, Error};
use serde_json::Value;

use super::deed::{Deed, Who};
use super::feed::read;
use super::pager::{Pager, Topic};
use super::view::Sheet;
use super::{Dashboard, Notice};

/// An agent has one at most.
pub(super) struct Job {
    pub(super) who: Who,
    pub(super) verb: &'static str,
    pub(super) since: Timestamp,
    /// The number of the key that began it.
    input: u64,
    pub(super) end: Option<End>,
}

pub(super) struct End {
    pub(super) is_good: bool,
    pub(super) summary: String,
    /// A heading, and the conflict's files or the check's output.
    detail: Option<(&'static str, String)>,
    topic: Topic,
}

impl Dashboard {
    pub(super) fn running_job(&self, agent: AgentId) -> Option<&Job> {
        (self.jobs.iter()).find(|job| job.who.id == agent && job.end.is_none())
    }

    pub(super) fn begin_job(&mut self, who: Who, verb: &'static str, since: Timestamp) {
        self.jobs.retain(|job| job.who.id != who.id);
        // Its text tells of the time before.
        self.pager = None;
        self.jobs.push(Job {
            who,
            verb,
            since,
            input: self.inputs,
            end: None,
        });
    }

    pub(super) fn end_job(&mut self, who: &Who, deed: &Deed, answer: Result<Value, Error>) {
        let Some(index) = self.jobs.iter().position(|job| job.who.id == who.id) else {
            return;
        };
        let answer = answer.map_err(|error| deed.failure(&error));
        let end = answer.and_then(|value| End::of(deed, value));
        let end = end.unwrap_or_else(|why| End::plain(false, why));
        // A user who has moved on keeps their page, and what their keys act on.
        let has_waited = self.jobs[index].input == self.inputs;
        if has_waited && end.is_good {
            self.notice = Some(Notice::Good(format!("{}: {}", who.short, end.summary)));
            self.jobs.remove(index);
            return;
        }
        self.jobs[index].end = Some(end);
        if has_waited {
            self.open_job(index);
        }
    }

    pub(super) fn open_outcome(&mut self) {
        match self.jobs.iter().position(|job| job.end.is_some()) {
            Some(index) => self.open_job(index),
            None => self.complain("No merge, sync, pull request or pause has news.".into()),
        }
    }

    fn open_job(&mut self, index: usize) {
        let Job { who, verb, end, .. } = self.jobs.remove(index);
        self.pager = end.map(|end| Pager {
            title: format!("{}: {verb}", who.short),
            aside: String::new(),
            sheet: Sheet::of_outcome(end.is_good, &end.summary, end.detail),
            agent: who.id,
            item: None,
            topic: end.topic,
        });
    }
}

impl End {
    fn plain(is_good: bool, summary: String) -> Self {
        Self {
            is_good,
            summary,
            detail: None,
            topic: Topic::Outcome,
        }
    }

    fn of(deed: &Deed, answer: Value) -> Result<Self, String> {
        let direction = match deed {
            Deed::Merge(_, direction) | Deed::SendBack(_, direction) => *direction,
            Deed::Pause(_) => {
                let kept = read::<Paused>(Ok(answer))?.kept;
                let kept = kept.as_ref().and_then(Kept::summary);
                let kept = kept.map_or_else(String::new, |it| format!("; {it}"));
                return Ok(Self::plain(true, format!("paused{kept}")));
            }
            _ => return Ok(Self::plain(true, read(Ok(answer))?)),
        };
        let merged: Merged = read(Ok(answer))?;
        let summary = merged.summary(direction);
        if let Some(task) = merged.task {
            let summary = format!("sent back as task {}; {summary}", task.short());
            return Ok(Self::plain(true, summary));
        }
        let detail = match merged.outcome {
            Outcome::Merged { .. } | Outcome::UpToDate => return Ok(Self::plain(true, summary)),
            Outcome::Conflict { files } => {
                let files = files.iter().map(|it| it.replace('\n', "\\n") + "\n");
                ("Files in conflict", files.collect())
            }
            Outcome::CheckFailed { output } => ("The check's output", output),
        };
        Ok(Self {
            detail: Some(detail),
            topic: Topic::Setback(direction),
            ..Self::plain(false, summary)
        })
    }
}
