//! The router's half of all that concerns worktrees. Git's half is in [`chores`](crate::chores).

use protocol::agent::State;
use protocol::message::Message;
use protocol::{AgentName, Error};
use provider::Site;
use store::Wanted;

use super::seats::Seat;
use super::{Asker, Result, Router};
use crate::workplace::{self, Workplace};

impl Router {
    pub(crate) fn workplace(&self, name: &str) -> Result<Workplace> {
        let seat = self.seats.resolve(name)?;
        Ok(Workplace {
            place: self.place.clone(),
            member: seat.member.clone(),
            settings: self.settings.worktrees.clone(),
            checkout: seat.desk.checkout.clone(),
        })
    }

    /// The same, unless the agent is changing files in it. It may ask for itself.
    pub(crate) fn quiet_workplace(&self, asker: &Asker, name: &str) -> Result<Workplace> {
        let seat = self.seats.resolve(name)?;
        let (name, short) = (&seat.member.name, &seat.member.spec.short_name);
        let is_at_work = seat.desk.errand.is_some() || seat.reported.state == State::Busy;
        if is_at_work && seat.desk.run.is_some() && self.sender(asker) != *name {
            return Err(Error::refused(format!(
                "{name} is at work, so its files may be half changed; wait for it, \
                 and `squadmux freeze {short}` keeps the next task from it"
            )));
        }
        self.workplace(name.as_str())
    }

    /// A running agent that is in this worktree.
    pub(crate) fn occupant(&self, workplace: &Workplace) -> Option<AgentName> {
        let path = &workplace.checkout.as_ref()?.path;
        let is_there = |seat: &&Seat| {
            (seat.desk.run.is_some() || seat.member.wanted == Wanted::Running)
                && seat
                    .desk
                    .checkout
                    .as_ref()
                    .is_some_and(|it| it.path == *path)
        };
        Some(self.seats.iter().find(is_there)?.member.name.clone())
    }

    pub(super) fn site(&self, seat: &Seat) -> Site {
        let checkout = seat.desk.checkout.as_ref();
        workplace::site(&self.place, &self.settings, &seat.member.spec, checkout)
    }

    /// Notes where the worktree of a task's agent stands.
    pub(super) fn sign(&self, task: &mut Message) {
        let checkout = (self.seats.get(&task.to_agent)).and_then(|it| it.desk.checkout.as_ref());
        if let Some(Ok(head)) = checkout.map(|it| worktree::head(&it.path)) {
            (task.branch, task.commit) = (head.branch, Some(head.commit));
        }
    }
}
