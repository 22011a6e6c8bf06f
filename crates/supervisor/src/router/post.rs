//! New messages other than those of `send`: replies, notices apart from any task, and our own tasks.

use protocol::event::Step;
use protocol::message::{Answer, Kind, Message, Notified, Notify, Status};
use protocol::{AgentName, Error, MessageId, limits};
use store::{Batch, Lane, Record, View};

use super::{Asker, Result, Router, find, open_reply, text};

impl Router {
    pub(super) fn answer(&mut self, asker: &Asker, answer: Answer) -> Result<Message> {
        self.require_running()?;
        limits::check_body(&answer.body)?;
        let view = self.store.view()?;
        let mut task = find(&view, &answer.id)?.message;
        // The id of the notice that brought the question will do as well.
        if let Some(about) = task.about.map(|id| view.get(id)).transpose()?.flatten() {
            task = about.message;
        }
        if task.status != Status::Processing || task.question.is_none() {
            return Err(Error::refused(format!(
                "{} is {} and has no open question; use `squadmux send` for a new task",
                task.id.short(),
                task.status
            )));
        }
        if let Some(first) = open_reply(&view, &task)? {
            return Err(Error::refused(format!(
                "{} has answered this question already; `squadmux cancel {}` takes that back",
                first.message.from_agent,
                first.id().short()
            )));
        }
        // Whoever has not yet been asked could take the next question for this one.
        let mut batch = Batch::default();
        if let Some(listener) = self.listener(&task.from_agent) {
            for notice in view.queue(listener, Lane::Notice)? {
                let notice = notice?;
                if notice.message.about == Some(task.id) {
                    batch.put(notice, Step::Withdrawn);
                }
            }
        }
        let from = self.sender(asker);
        let mut reply = Record::new(
            view.fresh_id()?,
            Kind::Reply,
            from,
            task.to_agent,
            answer.body,
        );
        (reply.message.about, reply.message.thread_id) = (Some(task.id), task.thread_id);
        self.enqueue(asker, &view, batch, reply)
    }

    pub(super) fn notify(&mut self, asker: &Asker, notify: Notify) -> Result<Notified> {
        self.require_running()?;
        limits::check_body(&notify.body)?;
        let agent = self.subject(asker, notify.agent.as_deref())?;
        let to = match self.seats.orchestrator() {
            None => return Ok(Notified::NoOrchestrator),
            Some(orchestrator) if *orchestrator == agent => return Ok(Notified::OrchestratorSkip),
            Some(orchestrator) => orchestrator.clone(),
        };
        let view = self.store.view()?;
        let body = text::remark(&agent, &notify.body);
        let notice = Record::new(view.fresh_id()?, Kind::Notice, agent.clone(), to, body);
        self.enqueue(asker, &view, Batch::default(), notice)?;
        Ok(Notified::Queued { agent })
    }

    /// Queues a task in our own words, in the thread of `about`.
    pub(crate) fn assign(
        &mut self,
        asker: &Asker,
        batch: Batch,
        agent: &AgentName,
        about: Option<MessageId>,
        body: String,
    ) -> Result<Message> {
        let view = self.store.view()?;
        if let Some(id) = asker
            .request
            .map(|id| view.served(id))
            .transpose()?
            .flatten()
        {
            return self.current(id);
        }
        let seat = self.seats.resolve(agent.as_str())?;
        seat.require_open()?;
        if seat.next_task_is_a_command() {
            return Err(Error::refused(format!(
                "{agent} is a shell, which would run the words as a command; use `squadmux send`"
            )));
        }
        let (from, to) = (self.sender(asker), seat.member.name.clone());
        let mut task = Record::new(view.fresh_id()?, Kind::Task, from, to, body);
        task.is_prose = true;
        if let Some(about) = about.map(|id| view.get(id)).transpose()?.flatten() {
            task.message.thread_id = about.message.thread_id;
        }
        self.enqueue(asker, &view, batch, task)
    }

    /// The agent that was named, or else the sender.
    pub(super) fn subject(&self, asker: &Asker, named: Option<&str>) -> Result<AgentName> {
        match named {
            Some(name) => Ok(self.seats.resolve(name)?.member.name.clone()),
            None => Ok(self.sender(asker)),
        }
    }

    fn enqueue(
        &mut self,
        asker: &Asker,
        view: &View,
        mut batch: Batch,
        record: Record,
    ) -> Result<Message> {
        check_room(view, 0)?;
        asker.mark(&mut batch, &record.id())?;
        batch.put(record.clone(), Step::Queued);
        self.commit(batch)?;
        self.present(view, record)
    }
}

/// `uncommitted` more are about to wait than `view` knows of.
pub(super) fn check_room(view: &View, uncommitted: usize) -> Result<()> {
    if view.all_pending()? + uncommitted as u64 >= limits::WAITING {
        return Err(Error::refused(format!(
            "{} messages are waiting, which is the limit; let some finish, or cancel some",
            limits::WAITING
        )));
    }
    Ok(())
}
