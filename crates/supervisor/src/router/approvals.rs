//! Acts that wait for a person.
//!
//! Each is stored, so that a new supervisor can take the answer. Whoever asked has to come back to
//! that one, or the request lapses.

use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};
use protocol::agent::State;
use protocol::approval::{Act, Approval, Deed, Outcome, Petition, Settle, Settlement};
use protocol::event::Happening;
use protocol::{AgentName, ApprovalId, Code, Error, limits};
use store::Batch;

use super::{Asker, Result, Router, text};

/// How many may be open for one agent.
const OPEN: usize = 32;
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
        stored
            .into_iter()
            .for_each(|it| docket.put(it.id, Some(it)));
        docket
    }

    pub(super) fn put(&mut self, id: ApprovalId, approval: Option<Approval>) {
        match &approval {
            Some(Approval {
                settlement: None, ..
            }) => {
                let until = Timestamp::now() + RETURN;
                self.waiters.insert(id, Waiter::Expected { until })
            }
            _ => self.waiters.remove(&id),
        };
        match approval {
            Some(approval) => self.all.insert(id, approval),
            None => self.all.remove(&id),
        };
    }

    /// Oldest first.
    pub(super) fn open(&self) -> Vec<&Approval> {
        let mut open = Vec::from_iter(self.waiters.keys().filter_map(|id| self.all.get(id)));
        open.sort_by_key(|approval| approval.created_at);
        open
    }

    /// When each open one lapses, and as what.
    fn lapses(&self) -> impl Iterator<Item = (Timestamp, ApprovalId, Outcome)> {
        self.waiters.iter().filter_map(|(&id, waiter)| {
            let deadline = self.all.get(&id)?.deadline;
            Some(match *waiter {
                Waiter::Expected { until } if until < deadline => (until, id, Outcome::Withdrawn),
                _ => (deadline, id, Outcome::Expired),
            })
        })
    }

    pub(super) fn next_lapse(&self) -> Option<Timestamp> {
        self.lapses().map(|(at, ..)| at).min()
    }
}

impl Router {
    pub(crate) fn petition(&mut self, asker: &Asker, call: Petition) -> Result<Approval> {
        self.require_running()?;
        let seat = (asker.caller.as_ref()).and_then(|caller| self.seats.of_run(caller));
        let seat = seat.ok_or_else(|| Error::refused("only a running agent asks for approval"))?;
        let (agent, saw_dialog) = (
            seat.member.name.clone(),
            seat.reported.state == State::Blocked,
        );
        let approval = match self.docket.all.get(&call.id) {
            Some(known) if known.agent == agent && known.act.detail == call.act.detail => {
                known.clone()
            }
            Some(_) => {
                return Err(Error::refused(
                    "what was asked for has changed meanwhile; look again",
                ));
            }
            None if seat.approvals.len() >= OPEN => {
                return Err(Error::refused(format!(
                    "{OPEN} requests of {agent}'s wait already"
                )));
            }
            None => self.enter(agent, call)?,
        };
        if let Some(waiter) = self.docket.waiters.get_mut(&approval.id) {
            let connection = asker.connection;
            *waiter = Waiter::Present {
                connection,
                saw_dialog,
            };
        }
        Ok(approval)
    }

    fn enter(&mut self, agent: AgentName, call: Petition) -> Result<Approval> {
        let now = Timestamp::now();
        let approval = Approval {
            id: call.id,
            task: self.task_in_hand(&agent),
            agent,
            act: call.act,
            created_at: now,
            deadline: now + self.settings.policy.timeout,
            has_dialog: call.has_dialog,
            settlement: None,
        };
        let mut batch = Batch::default();
        let answered = self
            .docket
            .all
            .values()
            .filter(|it| it.settlement.is_some());
        let mut answered = Vec::from_iter(answered.map(|it| (it.created_at, it.id)));
        answered.sort_unstable();
        for &(_, id) in answered.iter().rev().skip(ANSWERS) {
            batch.forget_approval(id);
        }
        put(&mut batch, approval.clone());
        self.commit(batch).map(|()| approval)
    }

    pub(crate) fn settlement(&self, id: ApprovalId) -> Result<Option<Settlement>> {
        Ok(self.approval(&id.to_string())?.settlement.clone())
    }

    pub(super) fn approvals(&self) -> Vec<Approval> {
        let open = self.docket.open().into_iter();
        open.filter(|_| self.keeper.is_some()).cloned().collect()
    }

    pub(super) fn settle_by_hand(&mut self, asker: &Asker, call: Settle) -> Result<Approval> {
        self.require_running()?;
        let approval = self.approval(&call.id)?.clone();
        let id = approval.id.short();
        if let Some(Settlement { outcome, at, .. }) = approval.settlement {
            let served = asker
                .request
                .map(|id| self.store.view()?.served::<ApprovalId>(id));
            return match served.transpose()?.flatten() {
                Some(_) => Ok(approval),
                None => Err(Error::refused(format!(
                    "{id} no longer waits ({outcome} at {at:.0}); `squadmux approvals` lists those that do"
                ))),
            };
        }
        let note = call.note.filter(|note| !note.trim().is_empty());
        note.as_deref().map(limits::check_body).transpose()?;
        if call.approve && call.always {
            let rule = approval.act.suggestion.as_deref().ok_or_else(|| {
                Error::refused(format!(
                    "no narrow rule would allow {id}; approve it without --always"
                ))
            })?;
            let [_, file] = self.place.rules().map_err(Error::internal)?;
            policy::append(&file, rule).map_err(Error::refused)?;
        }
        let outcome = if call.approve {
            Outcome::Approved
        } else {
            Outcome::Denied
        };
        let mut batch = Batch::default();
        asker.mark(&mut batch, &approval.id)?;
        let settled = settle(
            &mut batch,
            approval,
            Settlement {
                note,
                ..Settlement::now(outcome)
            },
        );
        self.commit(batch)?;
        // Its dialog closes now, and that says nothing of those that wait behind it.
        for (id, waiter) in &mut self.docket.waiters {
            if let Waiter::Present { saw_dialog, .. } = waiter {
                *saw_dialog &= self
                    .docket
                    .all
                    .get(id)
                    .is_some_and(|it| it.agent != settled.agent);
            }
        }
        Ok(settled)
    }

    /// Whoever waited on this connection has ended.
    pub(crate) fn withdraw_petitions(&mut self, closed: u64) -> Result<()> {
        let waiters = self.docket.waiters.iter();
        let gone = waiters.filter(
            |(_, it)| matches!(it, Waiter::Present { connection, .. } if *connection == closed),
        );
        self.close_all(gone.map(|(&id, _)| (id, Outcome::Withdrawn)).collect())
    }

    /// Its turn is being interrupted, which Gemini CLI puts off until its hook has ended.
    pub(super) fn withdraw_petitions_of(&mut self, name: &AgentName) -> Result<()> {
        let open = self
            .seats
            .get(name)
            .into_iter()
            .flat_map(|it| &it.approvals);
        self.close_all(open.map(|&(id, _)| (id, Outcome::Withdrawn)).collect())
    }

    pub(super) fn lapse(&mut self) -> Result<()> {
        let now = Timestamp::now();
        let due = self.docket.lapses().filter(|&(at, ..)| at <= now);
        self.close_all(due.map(|(_, id, outcome)| (id, outcome)).collect())
    }

    /// A CLI leaves its hook running when a person answers its dialog. Only the agent's state tells.
    pub(super) fn watch_dialogs(&mut self, name: &AgentName) -> Result<()> {
        let Some(seat) = self.seats.get(name) else {
            return Ok(());
        };
        let mut answered = Vec::new();
        for (id, _) in &seat.approvals {
            if self.docket.all.get(id).is_some_and(|it| it.has_dialog)
                && let Some(Waiter::Present { saw_dialog, .. }) = self.docket.waiters.get_mut(id)
            {
                match seat.reported.state {
                    State::Blocked => *saw_dialog = true,
                    State::Busy if !*saw_dialog => {}
                    State::Busy | State::Idle => answered.push((*id, Outcome::InDialog)),
                    _ => {}
                }
            }
        }
        self.close_all(answered)
    }

    fn close_all(&mut self, outcomes: Vec<(ApprovalId, Outcome)>) -> Result<()> {
        let mut batch = Batch::default();
        for (id, outcome) in outcomes {
            if let Some(approval) = self.docket.all.get(&id) {
                settle(&mut batch, approval.clone(), Settlement::now(outcome));
            }
        }
        self.commit(batch)
    }

    /// Tells each seat which requests it waits on.
    pub(super) fn post_docket(&mut self) {
        let open = self.docket.open();
        for name in self.seats.names() {
            let own = open
                .iter()
                .filter(|it| it.agent == name && self.keeper.is_some());
            let own = Vec::from_iter(own.map(|it| (it.id, summary(&it.act))));
            if self
                .seats
                .get(&name)
                .is_some_and(|seat| seat.approvals != own)
                && let Some(seat) = self.seats.get_mut(&name)
            {
                seat.approvals = own;
                self.stirred.insert(name);
            }
        }
    }

    pub(crate) fn record_alone(
        &mut self,
        agent: &AgentName,
        at: Timestamp,
        act: Act,
    ) -> Result<()> {
        let mut batch = Batch::default();
        self.record(&mut batch, agent, at, act);
        self.commit(batch)
    }

    /// Puts on record an act that nobody was asked about.
    pub(super) fn record(&self, batch: &mut Batch, agent: &AgentName, at: Timestamp, act: Act) {
        let was_to_be_asked = act.decision() == Some(protocol::approval::Decision::Ask);
        batch.record(Deed {
            at,
            agent: agent.clone(),
            task: self.task_in_hand(agent),
            settlement: was_to_be_asked.then(|| Settlement::now(Outcome::Unreachable)),
            act,
        });
    }

    fn approval(&self, prefix: &str) -> Result<&Approval> {
        let prefix = prefix.trim().to_ascii_lowercase();
        let fits = |it: &&Approval| !prefix.is_empty() && it.id.to_string().starts_with(&prefix);
        let open = Vec::from_iter(self.docket.open().into_iter().filter(fits));
        match open[..] {
            [one] => Ok(one),
            [] => self.docket.all.values().find(fits).ok_or_else(|| {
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

pub(super) fn summary(act: &Act) -> String {
    text::gist(&format!("{}: {}", act.tool, act.detail))
}

fn put(batch: &mut Batch, approval: Approval) {
    batch.note(Happening::Approval {
        id: approval.id,
        agent: approval.agent.clone(),
        outcome: approval.settlement.as_ref().map(|it| it.outcome),
        summary: summary(&approval.act),
    });
    batch.put_approval(approval);
}

fn settle(batch: &mut Batch, mut approval: Approval, settlement: Settlement) -> Approval {
    approval.settlement = Some(settlement);
    batch.record(Deed {
        at: approval.created_at,
        agent: approval.agent.clone(),
        task: approval.task,
        act: approval.act.clone(),
        settlement: approval.settlement.clone(),
    });
    put(batch, approval.clone());
    approval
}
