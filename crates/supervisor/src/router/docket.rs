//! The requests for approval, and who waits for each.
//!
//! Each is stored, so that a new supervisor can take the answer. Whoever asked has to come back to
//! that one, or the request lapses.

use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};
use protocol::agent::State;
use protocol::approval::Approval;
use protocol::{AgentName, ApprovalId, Code, Error};

/// How many answers are kept for those who ask again.
const ANSWERS: usize = 256;
/// How long a new supervisor waits for whoever asked the last one.
const RETURN: SignedDuration = SignedDuration::from_secs(20);

#[derive(Default)]
pub(super) struct Docket {
    /// As they are stored. Only a commit changes them.
    all: BTreeMap<ApprovalId, Approval>,
    /// Of each open one.
    waiters: HashMap<ApprovalId, Waiter>,
}

enum Waiter {
    Expected { until: Timestamp },
    Present { connection: u64, saw_dialog: bool },
}

impl Docket {
    pub(super) fn new(stored: Vec<Approval>) -> Self {
        let mut docket = Self::default();
        for approval in stored {
            docket.put(approval.id, Some(approval));
        }
        docket
    }

    /// None removes it.
    pub(super) fn put(&mut self, id: ApprovalId, approval: Option<Approval>) {
        let until = Timestamp::now() + RETURN;
        match approval.as_ref().is_some_and(|it| it.settlement.is_none()) {
            true => self.waiters.insert(id, Waiter::Expected { until }),
            false => self.waiters.remove(&id),
        };
        match approval {
            Some(approval) => self.all.insert(id, approval),
            None => self.all.remove(&id),
        };
    }

    pub(super) fn get(&self, id: ApprovalId) -> Option<&Approval> {
        self.all.get(&id)
    }

    /// Oldest first.
    pub(super) fn open(&self) -> Vec<&Approval> {
        let mut open = Vec::from_iter(self.waiters.keys().filter_map(|id| self.all.get(id)));
        open.sort_by_key(|approval| approval.created_at);
        open
    }

    /// The answers that need no longer be kept.
    pub(super) fn surplus(&self) -> impl Iterator<Item = ApprovalId> {
        let answered = self
            .all
            .values()
            .filter_map(|it| Some((it.settlement.as_ref()?.at, it.id)));
        let mut answered = Vec::from_iter(answered);
        answered.sort_unstable();
        answered.into_iter().rev().skip(ANSWERS).map(|(_, id)| id)
    }

    pub(super) fn attend(&mut self, id: ApprovalId, connection: u64, saw_dialog: bool) {
        if let Some(waiter) = self.waiters.get_mut(&id) {
            *waiter = Waiter::Present {
                connection,
                saw_dialog,
            };
        }
    }

    pub(super) fn attended_on(&self, wanted: u64) -> Vec<ApprovalId> {
        let is_there = |waiter: &Waiter| matches!(*waiter, Waiter::Present { connection, .. } if connection == wanted);
        let waiters = self.waiters.iter().filter(|(_, waiter)| is_there(waiter));
        waiters.map(|(&id, _)| id).collect()
    }

    /// Takes note of what its agent reports.
    pub(super) fn has_dialog_closed(&mut self, id: ApprovalId, state: State) -> bool {
        let has_dialog = self.get(id).is_some_and(|it| it.has_dialog);
        let Some(Waiter::Present { saw_dialog, .. }) =
            self.waiters.get_mut(&id).filter(|_| has_dialog)
        else {
            return false;
        };
        *saw_dialog |= state == State::Blocked;
        state == State::Idle || (state == State::Busy && *saw_dialog)
    }

    /// One of its dialogs is about to close, and that says nothing of those that wait behind it.
    pub(super) fn unsee_dialogs(&mut self, agent: &AgentName) {
        for (id, waiter) in &mut self.waiters {
            if let Waiter::Present { saw_dialog, .. } = waiter {
                *saw_dialog &= self.all.get(id).is_some_and(|it| it.agent != *agent);
            }
        }
    }

    /// Those past their deadlines, and those to which nobody has come back.
    pub(super) fn lapsed(&self, now: Timestamp) -> (Vec<ApprovalId>, Vec<ApprovalId>) {
        let lapsed = self.lapses().filter(|&(_, at)| at <= now).map(|(id, _)| id);
        lapsed.partition(|&id| self.get(id).is_some_and(|it| it.deadline <= now))
    }

    pub(super) fn next_lapse(&self) -> Option<Timestamp> {
        self.lapses().map(|(_, at)| at).min()
    }

    fn lapses(&self) -> impl Iterator<Item = (ApprovalId, Timestamp)> {
        self.waiters.iter().filter_map(|(&id, waiter)| {
            let deadline = self.get(id)?.deadline;
            Some(match *waiter {
                Waiter::Expected { until } => (id, until.min(deadline)),
                Waiter::Present { .. } => (id, deadline),
            })
        })
    }

    /// An open one comes before those that have ended.
    pub(super) fn find(&self, prefix: &str) -> Result<&Approval, Error> {
        let prefix = prefix.trim().to_ascii_lowercase();
        let fits = |it: &&Approval| !prefix.is_empty() && it.id.to_string().starts_with(&prefix);
        let open = Vec::from_iter(self.open().into_iter().filter(fits));
        match open[..] {
            [one] => Ok(one),
            [] => self.all.values().find(fits).ok_or_else(|| {
                let help = "`squadmux approvals` shows the ids";
                Error::new(
                    Code::NotFound,
                    format!("no request starts with {prefix:?}; {help}"),
                )
            }),
            _ => Err(Error::invalid(format!(
                "several requests start with {prefix:?}; give more of the id"
            ))),
        }
    }
}
