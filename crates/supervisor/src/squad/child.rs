//! Where one agent stands between being started and being gone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use protocol::agent::{Action, Origin};
use protocol::{AgentName, Caller, RunId};
use tokio::sync::Notify;

use crate::Member;
use crate::agent::{AgentHandle, Launch, Outlet};
use crate::restart::History;
use crate::router::Next;

pub(super) struct Child {
    pub(super) member: Member,
    /// The name that it had before, under which its last run may still be being buried.
    pub(super) former: Option<AgentName>,
    /// It outlives its run, to show the last screen.
    pub(super) actor: Option<AgentHandle>,
    pub(super) run: Option<RunId>,
    /// The run has been told to retire, and this is to follow.
    pub(super) leaving: Option<Next>,
    pub(super) recall: Arc<Notify>,
    /// A person asked for this run, so they hear at once if it cannot start.
    pub(super) asked_for: bool,
    pub(super) due: Option<Due>,
    /// Of its process, and of its actor.
    pub(super) restarts: History,
    pub(super) actor_restarts: History,
    /// If it is wrapped: where its output goes, and until it has started, what it starts with.
    pub(super) outlet: Option<Outlet>,
    pub(super) own_launch: Option<Arc<Launch>>,
}

/// A start that is still to come.
pub(super) struct Due {
    pub(super) at: Instant,
    pub(super) fresh: bool,
    pub(super) asked_for: bool,
}

impl Due {
    pub(super) fn after(delay: Duration) -> Self {
        Self {
            at: Instant::now() + delay,
            fresh: false,
            asked_for: false,
        }
    }
}

impl Child {
    pub(super) fn new(member: Member) -> Self {
        Self {
            outlet: (member.origin == Origin::Wrapped).then(Outlet::new),
            own_launch: None,
            member,
            former: None,
            actor: None,
            run: None,
            leaving: None,
            recall: Arc::default(),
            asked_for: false,
            due: None,
            restarts: History::default(),
            actor_restarts: History::default(),
        }
    }

    pub(super) fn name(&self) -> &AgentName {
        &self.member.name
    }

    pub(super) fn goes_by(&self, name: &AgentName) -> bool {
        self.name() == name || self.former.as_ref() == Some(name)
    }

    pub(super) fn revised(mut self, member: Member) -> Self {
        let before = std::mem::replace(&mut self.member, member);
        if before.name != self.member.name {
            self.former = Some(before.name);
            // It was about to start, under a name that the router no longer knows.
            if self.run.is_some() && self.leaving.is_none() {
                self.steer(Action::Restart { fresh: false });
            }
        }
        self
    }

    pub(super) fn run(&self) -> Option<Caller> {
        let agent = self.name().clone();
        self.run.map(|run| Caller { agent, run })
    }

    pub(super) fn steer(&mut self, action: Action) {
        let runs_on = self.run.is_some() && self.leaving.is_none();
        match action {
            Action::Stop => {
                self.due = None;
                self.retire(Next::Stop);
            }
            Action::Start { .. } if runs_on => {}
            Action::Start { fresh } | Action::Restart { fresh } => {
                self.retire(Next::Restart(Duration::ZERO));
                self.restarts = History::default();
                self.due = Some(Due {
                    fresh,
                    asked_for: true,
                    ..Due::after(Duration::ZERO)
                });
            }
            Action::Interrupt | Action::Freeze | Action::Unfreeze => {}
        }
    }

    pub(super) fn begin(&mut self, run: RunId, actor: AgentHandle) {
        self.dismiss_actor();
        (self.run, self.actor) = (Some(run), Some(actor));
    }

    pub(super) fn retire(&mut self, next: Next) {
        if self.run.is_some() && self.leaving.replace(next).is_none() {
            self.actor.iter().for_each(AgentHandle::retire);
            self.recall.notify_one();
        }
    }

    fn dismiss_actor(&mut self) {
        if let Some(actor) = self.actor.take() {
            actor.0.stop(None);
        }
    }

    /// All that a person has asked of it is done, but for burials.
    pub(super) fn is_settled(&self) -> bool {
        self.leaving.is_none() && self.due.as_ref().is_none_or(|due| !due.asked_for)
    }
}
