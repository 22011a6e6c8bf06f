//! `send --after`: tasks that stay out of their queues until another has completed.
//!
//! They are let go in a commit of their own, after that task's. A new router looks at them all.

use protocol::message::{Kind, Status};
use protocol::{Error, MessageId};
use store::{Batch, View};

use super::{Result, Router, find};

/// The task that a new one is to follow.
pub(super) fn leader(view: &View, prefix: &str) -> Result<MessageId> {
    let first = find(view, prefix)?.message;
    let id = first.id.short();
    match (first.msg_type, first.status) {
        (Kind::Notice | Kind::Reply, _) => Err(Error::invalid(format!(
            "{id} is a {}, and --after takes a task",
            first.msg_type
        ))),
        (_, status @ (Status::Failed | Status::Cancelled)) => Err(Error::refused(format!(
            "{id} is {status}, so nothing after it would run; `squadmux retry {id}` first"
        ))),
        _ => Ok(first.id),
    }
}

impl Router {
    /// Acts on the tasks that have followers and may have ended.
    pub(super) fn release_followers(&mut self) -> Result<()> {
        while let Some(&first) = self.leaders.first() {
            let view = self.store.view()?;
            let status = view.get(first)?.map(|it| it.message.status);
            let mut batch = Batch::default();
            if status.is_none_or(Status::has_ended) {
                for mut task in view.followers(first)? {
                    if status == Some(Status::Completed) {
                        task.is_released = true;
                        batch.amend(task);
                        continue;
                    }
                    let fate = match status {
                        Some(Status::Failed) => "failed",
                        Some(_) => "was cancelled",
                        None => "is gone",
                    };
                    let why = format!(
                        "it was to run after {}, which {fate}; retry that, and then this",
                        first.short()
                    );
                    task.message.error = Some(why);
                    self.end_as(&view, &mut batch, task, Status::Failed)?;
                }
                self.commit(batch)?;
                self.awaited.remove(&first);
            }
            self.leaders.remove(&first);
        }
        Ok(())
    }

    /// Takes note of what a commit means for followers.
    pub(super) fn follow(&mut self, batch: &Batch) {
        for record in batch.records() {
            if let (Some(first), Status::Pending) = (record.awaits(), record.message.status) {
                self.awaited.insert(first);
                self.leaders.insert(first);
            }
            if record.message.status.has_ended() && self.awaited.contains(&record.id()) {
                self.leaders.insert(record.id());
            }
        }
    }
}
