//! Answers a request again whose first answer was lost, without doing anything twice.

use protocol::message::{Message, Notified, Notify, Signal, Signalled};
use protocol::{MessageId, Request};
use serde_json::Value;

use super::{Result, Router, json};

impl Router {
    /// `message` is what the request made or changed.
    pub(super) fn repeat(&self, request: Request, message: MessageId) -> Result<Value> {
        let notified = self
            .store
            .view()?
            .get(message)?
            .is_some_and(|it| it.notice.is_some());
        let message: Message = self.current(message)?;
        match request {
            Request::Signal(_) => json::<Signal>(Ok(Signalled {
                agent: message.to_agent,
                task_id: Some(message.id),
                orchestrator_notified: notified,
            })),
            Request::Notify(_) => json::<Notify>(Ok(Notified::Queued {
                agent: message.from_agent,
            })),
            // `reply`, `review comment`, `cancel`, `retry` and `deliver`.
            _ => json::<protocol::message::Get>(Ok(message)),
        }
    }
}
