//! What each tool does: the requests of the command of the same name, and an answer for a model.

use protocol::agent::Read;
use protocol::message::{
    Answer, Awaited, Collect, Get, Message, Post, Posted, Signal, Verdict, Wait, Waited,
};
use protocol::squad::Status;
use protocol::{AgentName, Breaker, Error, MessageId};
use serde_json::{Value, json};

use crate::excerpt::{self, ROOM, without_nulls};
use crate::{Squad, arguments};

/// With more, an answer would have no room for their results.
const MOST_IDS: usize = 50;

pub(crate) type Outcome = Result<Value, Error>;

/// One call of a tool, on its own connection.
pub(crate) struct Visit<S> {
    squad: S,
    breaker: Breaker,
    /// The tasks whose end or question is in the answer.
    told: Vec<MessageId>,
}

impl<S: Squad> Visit<S> {
    pub(crate) fn new(squad: S, breaker: Breaker) -> Self {
        Self {
            squad,
            breaker,
            told: Vec::new(),
        }
    }

    pub(crate) fn roster(&mut self, arguments: arguments::Roster) -> Outcome {
        let agents = self.squad.call(Status {})?.agents;
        let mut roster = excerpt::roster(&agents, arguments.offset);
        roster["you"] = json!(
            self.squad
                .caller()
                .map_or_else(AgentName::user, |caller| caller.agent)
        );
        Ok(roster)
    }

    pub(crate) fn send(&mut self, arguments: arguments::Send) -> Outcome {
        // Some models fill in every field.
        let is_given = |label: &String| !label.trim().is_empty();
        let Posted { message, duplicate } = self.squad.call(Post {
            agent: arguments.agent,
            body: arguments.body.clone(),
            priority: arguments.priority.unwrap_or_default(),
            key: arguments.key.filter(is_given),
            thread: arguments.thread.filter(is_given),
            literal: arguments.literal,
            timeout: None,
            after: arguments.after.filter(is_given),
            wait: arguments.wait,
        })?;
        let id = message.id;
        // A model would take that task's result for this one's.
        if duplicate && message.task != arguments.body {
            return Err(Error::refused(format!(
                "nothing was sent, because another task ({id}) has this key; leave `key` out"
            )));
        }
        let mut answer = match arguments.wait {
            // A model that took this for a failure to send would send again.
            true => (self.wait(arguments::Wait::on(id.to_string()))).map_err(|error| {
                Error::new(
                    error.code,
                    format!("sent as {id}, but the wait ended: {error}"),
                )
            })?,
            false => excerpt::task(&message, 0, ROOM),
        };
        if duplicate {
            answer["duplicate"] = true.into();
            answer["note"] = "Nothing was sent now. Leave `key` out to have it done again.".into();
        }
        Ok(answer)
    }

    pub(crate) fn wait(&mut self, arguments: arguments::Wait) -> Outcome {
        if !(1..=MOST_IDS).contains(&arguments.ids.len()) {
            return Err(Error::invalid(format!("give from 1 to {MOST_IDS} ids")));
        }
        let timeout = arguments.timeout();
        let call = Wait {
            ids: arguments.ids,
            any: arguments.any,
            asked_after: None,
        };
        let (tasks, outcome, next) = match self.squad.wait(call, timeout, self.breaker.clone())? {
            Awaited::InTime(Waited::Ended(tasks)) => (tasks, "ended", None),
            Awaited::InTime(Waited::Asked(task)) => {
                self.told.push(task.id);
                let next = "Answer with `reply`. The task then carries on.";
                (vec![*task], "question", Some(next))
            }
            Awaited::TimedOut { messages, .. } => (messages, "timed_out", Some(self.patience())),
        };
        let ended = tasks.iter().filter(|task| task.status.has_ended());
        self.told.extend(ended.map(|task| task.id));
        let show = |task: &Message| excerpt::task(task, 0, ROOM / tasks.len());
        let tasks = Vec::from_iter(tasks.iter().map(show));
        Ok(without_nulls(
            json!({"outcome": outcome, "tasks": tasks, "next": next}),
        ))
    }

    pub(crate) fn result(&mut self, arguments: arguments::Result) -> Outcome {
        let task = self.squad.call(Get { id: arguments.id })?;
        Ok(excerpt::task(&task, arguments.offset, ROOM))
    }

    pub(crate) fn reply(&mut self, arguments::Reply { id, body }: arguments::Reply) -> Outcome {
        let reply = self.squad.call(Answer { id, body })?;
        Ok(json!({"id": reply.about, "agent": reply.to_agent}))
    }

    pub(crate) fn ask(&mut self, arguments: arguments::Body) -> Outcome {
        let id = self.signal(Verdict::Question, arguments.body)?;
        Ok(json!({"id": id, "next": "End your turn. The answer arrives as a later prompt."}))
    }

    pub(crate) fn fail(&mut self, arguments: arguments::Body) -> Outcome {
        let id = self.signal(Verdict::Failed, arguments.body)?;
        Ok(json!({"id": id, "next": "End your turn."}))
    }

    pub(crate) fn read(&mut self, arguments::Read { agent, history }: arguments::Read) -> Outcome {
        let screen = self.squad.call(Read { agent, history })?;
        let (text, cut) = excerpt::tail(&screen.text);
        Ok(json!({"agent": screen.agent, "text": text, "cut": cut}))
    }

    /// Spares the caller the notices of what it has been told, if `is_written` says that it has.
    pub(crate) fn leave(mut self, is_written: impl FnOnce() -> bool) {
        if !self.told.is_empty() && is_written() {
            // If this fails, the worst that follows is a notice of a result that is known already.
            let _ = self.squad.call(Collect { ids: self.told });
        }
    }

    fn signal(&mut self, verdict: Verdict, body: String) -> Result<MessageId, Error> {
        let no_task = || Error::refused("you have no open task; say it in your answer instead");
        self.squad.caller().ok_or_else(no_task)?;
        let signalled = self.squad.call(Signal {
            agent: None,
            verdict,
            body: Some(body),
        })?;
        signalled.task_id.ok_or_else(no_task)
    }

    /// What to do about tasks that are still open. Only an agent gets notices.
    fn patience(&self) -> &'static str {
        match self.squad.caller() {
            Some(_) => "The open tasks carry on. End your turn: those you sent report by a notice.",
            None => "The open tasks carry on. Call `wait` again, or `result` later.",
        }
    }
}
