//! What each tool takes. The comments on the fields are what the model reads.

use std::time::Duration;

use protocol::message::Priority;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

/// Codex's code mode lets its model go on without a tool's answer after 30 s.
const USUAL_WAIT: u64 = 25;
/// Claude Code moves a call to the background after two minutes.
const LONGEST_WAIT: u64 = 110;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Roster {
    /// How many agents to skip: the `next_offset` of the last answer.
    #[serde(default)]
    #[schemars(with = "i64")]
    pub(crate) offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Send {
    /// A name from `roster`.
    pub(crate) agent: String,
    /// The whole task. The agent sees nothing of your conversation.
    pub(crate) body: String,
    /// Its place in the queue. No priority interrupts a running task.
    #[serde(default)]
    #[schemars(with = "String", extend("enum" = Priority::ALL))]
    pub(crate) priority: Option<Priority>,
    /// Rarely needed. The same task with the same key is never sent again, even after `/clear`.
    pub(crate) key: Option<String>,
    /// A label for related messages.
    pub(crate) thread: Option<String>,
    /// A task's id. This one is held until that has completed, and fails if that does.
    pub(crate) after: Option<String>,
    /// A body that starts with `/word` is text, and not a slash command.
    #[serde(default)]
    pub(crate) literal: bool,
    /// Then wait for the result, as `wait` does.
    #[serde(default)]
    pub(crate) wait: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wait {
    /// The tasks' ids, or their first characters.
    pub(crate) ids: Vec<String>,
    /// Return as soon as one has ended.
    #[serde(default)]
    pub(crate) any: bool,
    /// How long to wait, 110 at most. The tasks carry on afterwards.
    #[serde(default = "usual_wait")]
    #[schemars(with = "i64")]
    timeout_seconds: u64,
}

impl Wait {
    pub(crate) fn on(id: String) -> Self {
        Self {
            ids: vec![id],
            any: false,
            timeout_seconds: USUAL_WAIT,
        }
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.min(LONGEST_WAIT))
    }
}

fn usual_wait() -> u64 {
    USUAL_WAIT
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Result {
    /// The task's id, or its first characters.
    pub(crate) id: String,
    /// Where to go on in a long text: the `next_offset` of the last answer.
    #[serde(default)]
    #[schemars(with = "i64")]
    pub(crate) offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reply {
    /// The id of the task that has the question.
    pub(crate) id: String,
    /// Your answer.
    pub(crate) body: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Body {
    /// What the sender of your task will read.
    pub(crate) body: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Read {
    /// A name from `roster`.
    pub(crate) agent: String,
    /// Begin with what has scrolled away.
    #[serde(default)]
    pub(crate) history: bool,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_wait_outlasts_the_patience_of_a_cli() {
        let timeout = |arguments| serde_json::from_value::<Wait>(arguments).unwrap().timeout();
        assert_eq!(timeout(json!({"ids": []})).as_secs(), 25);
        let for_ever = json!({"ids": [], "timeout_seconds": u64::MAX});
        assert_eq!(timeout(for_ever).as_secs(), 110);
    }
}
