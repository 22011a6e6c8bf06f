//! A task, from its queue to its outcome.

use std::fmt;
use std::str::FromStr;

use protocol::MessageId;
use protocol::message::{Answer, Cancel, Message, Status, Waited};
use supervisor::Line;

use crate::{Error, ErrorKind, Result};

/// A task that has been [sent](crate::Agent::send). It runs whether or not this value is kept.
///
/// ```
/// use squadmux::{AgentSpec, Outcome, Squad};
///
/// # #[tokio::main]
/// # async fn main() -> squadmux::Result<()> {
/// # let squad = Squad::builder().start().await?;
/// let shell = squad.add(AgentSpec::shell("shell")).await?;
/// let task = shell.send("echo no luck; exit 3").await?;
///
/// let Outcome::Failed { reason, output, .. } = task.wait().await? else {
///     panic!("any exit status but 0 is a failure");
/// };
/// assert_eq!((&*reason, &*output), ("exit status 3", "no luck\n"));
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Task {
    line: Line,
    id: TaskId,
}

/// Names a task for good. To keep one, print it and parse it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskId(pub(crate) MessageId);

/// What [`Task::wait`] has waited for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The agent has finished it.
    #[non_exhaustive]
    Completed {
        /// Its answer, or what the command printed, line ends included. Past 1 MiB it is cut, and says so.
        output: String,
        /// The branch that the agent's worktree was on, if it has one.
        branch: Option<String>,
        /// And the commit.
        commit: Option<String>,
    },
    /// It has ended in failure.
    #[non_exhaustive]
    Failed {
        /// Why.
        reason: String,
        /// What the agent said or printed nonetheless. It may be empty.
        output: String,
    },
    /// It was cancelled, or its agent removed.
    #[non_exhaustive]
    Cancelled {},
    /// It is still open, and its agent needs a [reply](Task::reply). Then wait again.
    #[non_exhaustive]
    Asked {
        /// What the agent wants to know.
        question: String,
    },
}

impl Task {
    pub(crate) fn new(line: &Line, id: MessageId) -> Self {
        let (line, id) = (line.clone(), TaskId(id));
        Self { line, id }
    }

    /// Its id, by which [`Squad::task`](crate::Squad::task) and the `squadmux` command know it.
    pub fn id(&self) -> TaskId {
        self.id
    }

    /// Waits until it has ended, or its agent has a question. Any number may wait, at any time.
    pub async fn wait(&self) -> Result<Outcome> {
        let message = match self.line.wait(self.id.0).await.map_err(Error::of)? {
            Waited::Asked(message) => Some(*message),
            Waited::Ended(mut messages) => messages.pop(),
        };
        let lost = || Error::new(ErrorKind::NotFound, format!("there is no task {}", self.id));
        message.map(Outcome::of).ok_or_else(lost)
    }

    /// Answers the question that its agent has [asked](Outcome::Asked).
    pub async fn reply(&self, body: impl Into<String>) -> Result<()> {
        let (id, body) = (self.id.to_string(), body.into());
        let answered = self.line.call(Answer { id, body }).await;
        answered.map(drop).map_err(Error::of)
    }

    /// Takes it out of the queue, or interrupts the agent that works on it. This is
    /// [refused](ErrorKind::Refused) if it has ended.
    pub async fn cancel(&self) -> Result<()> {
        let id = self.id.to_string();
        let cancelled = self.line.call(Cancel { id }).await;
        cancelled.map(drop).map_err(Error::of)
    }
}

impl Outcome {
    /// The output of a task that has completed, and of no other.
    pub fn output(&self) -> Option<&str> {
        match self {
            Self::Completed { output, .. } => Some(output),
            _ => None,
        }
    }

    fn of(message: Message) -> Self {
        let output = message.result.unwrap_or_default();
        match message.status {
            Status::Completed => Self::Completed {
                output,
                branch: message.branch,
                commit: message.commit,
            },
            Status::Failed => Self::Failed {
                reason: message.error.unwrap_or_default(),
                output,
            },
            Status::Cancelled => Self::Cancelled {},
            Status::Pending | Status::Processing => Self::Asked {
                question: message.question.unwrap_or_default(),
            },
        }
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for TaskId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let invalid = |_| Error::invalid(format!("{text:?} is not a task's id; give all of it"));
        text.parse().map(Self).map_err(invalid)
    }
}
