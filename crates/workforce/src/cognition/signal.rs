//! Something that was noticed: an entry in memory, the end of a run, or evidence that was typed.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Cognition, Rest, rest};
use crate::text::{folded, given};
use crate::{Diagnostic, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    pub id: u64,
    #[serde(rename = "signal_type")]
    pub kind: String,
    /// Such as `web/lead/learnings`.
    #[serde(rename = "entity_id")]
    pub origin: Option<String>,
    pub created_at: Timestamp,
    #[serde(default)]
    data: Rest,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    State,
    Learning,
    Completed,
    Failed,
    Observation,
}

impl Kind {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::State => "state_update",
            Self::Learning => "learning",
            Self::Completed => "agent_completed",
            Self::Failed => "agent_failed",
            Self::Observation => "observation",
        }
    }

    fn source(self) -> &'static str {
        match self {
            Self::State | Self::Learning => "memory",
            Self::Completed | Self::Failed => "execution",
            Self::Observation => "manual",
        }
    }
}

impl Signal {
    /// One from squads-cli may be only a measurement.
    pub fn text(&self) -> Option<&str> {
        self.data.get("content")?.as_str()
    }

    pub(super) fn says(&self, origin: Option<&str>, text: &str) -> bool {
        self.origin.as_deref() == origin && self.text().is_some_and(|it| folded(it) == folded(text))
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        match other.text() {
            Some(text) => self.says(other.origin.as_deref(), text),
            None => {
                (self.created_at, &self.kind, &self.origin)
                    == (other.created_at, &other.kind, &other.origin)
            }
        }
    }
}

impl Cognition {
    pub fn signal(&self, id: u64) -> Result<&Signal> {
        self.signals.iter().find(|it| it.id == id).ok_or_else(|| {
            let help = "`squadmux cognition signals` lists them";
            Diagnostic::new(format!("there is no signal {id}"), help)
        })
    }

    /// The id of the signal for what was typed. The same words are the same signal.
    pub fn observe(&mut self, text: &str, now: Timestamp) -> Result<u64> {
        let text = given("the evidence", text)?;
        Ok(match self.signals.iter().find(|it| it.says(None, &text)) {
            Some(known) => known.id,
            None => self.add_signal(Kind::Observation, None, &text, now).id,
        })
    }

    pub(super) fn add_signal(
        &mut self,
        kind: Kind,
        origin: Option<&str>,
        text: &str,
        now: Timestamp,
    ) -> &Signal {
        self.signals.push(Signal {
            id: self.next_signal_id.take(),
            kind: kind.as_str().into(),
            origin: origin.map(Into::into),
            created_at: now,
            data: rest([("content", text.into())]),
            rest: rest([
                ("source", kind.source().into()),
                ("entity_type", origin.map(|_| "memory_file").into()),
                ("value", Value::Null),
                ("unit", Value::Null),
                ("confidence", 1.into()),
            ]),
        });
        &self.signals[self.signals.len() - 1]
    }
}
