//! The queue of all that needs a person.

use protocol::review::{self, Acknowledge, Comment, Kind, Review};
use supervisor::Line;

use crate::{Error, Result, Squad, Task, TaskId};

/// Something that needs a person.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// What it is.
    pub kind: ItemKind,
    /// Whom it concerns.
    pub agent: String,
    /// The task that it concerns.
    pub task: Option<TaskId>,
    /// One line, which may hold an agent's words.
    pub summary: String,
    id: String,
    line: Line,
}

/// The most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ItemKind {
    /// An agent has ended, and is not restarted.
    Dead,
    /// A request waits in [`Squad::approvals`].
    Approval,
    /// A dialog or a login waits.
    Blocked,
    /// A task needs a [reply](Task::reply).
    Question,
    /// A budget holds a queue.
    Budget,
    /// A task has failed.
    Failed,
    /// An agent has finished its latest task; see its [diff](crate::Agent::diff).
    Finished,
}

impl Squad {
    /// All that needs a person, the most urgent first.
    pub async fn review(&self) -> Result<Vec<Item>> {
        let item = |it: review::Item| Item {
            kind: match it.kind {
                Kind::Dead => ItemKind::Dead,
                Kind::Approval => ItemKind::Approval,
                Kind::Blocked => ItemKind::Blocked,
                Kind::Question => ItemKind::Question,
                Kind::Budget => ItemKind::Budget,
                Kind::Failed => ItemKind::Failed,
                Kind::Finished => ItemKind::Finished,
            },
            agent: self.short(&it.agent),
            task: it.task.map(TaskId),
            summary: it.summary,
            id: it.id,
            line: self.line.clone(),
        };
        Ok(self.call(Review {}).await?.into_iter().map(item).collect())
    }
}

impl Item {
    /// Takes it off the queue. This is [refused](crate::ErrorKind::Refused) for an approval or a
    /// question, which needs an answer.
    pub async fn acknowledge(&self) -> Result<()> {
        let ids = Some(vec![self.id.clone()]);
        (self.line.call(Acknowledge { ids }).await)
            .map(drop)
            .map_err(Error::of)
    }

    /// The same, and gives its agent these comments as a task.
    pub async fn comment(&self, body: impl Into<String>) -> Result<Task> {
        let (id, body) = (self.id.clone(), body.into());
        let task = self
            .line
            .call(Comment { id, body })
            .await
            .map_err(Error::of)?;
        Ok(Task::new(&self.line, task.id))
    }
}
