//! Acts that wait for a person: from the petition to its settlement, and the record of both.

use jiff::Timestamp;
use protocol::agent::State;
use protocol::approval::{Act, Approval, Deed, Outcome, Petition, Settle, Settlement};
use protocol::event::Happening;
use protocol::{AgentName, ApprovalId, Error, limits};
use store::Batch;

use super::{Asker, Result, Router, text};

/// How many may be open for one agent.
const OPEN: usize = 32;

impl Router {
    pub(crate) fn petition(&mut self, asker: &Asker, call: Petition) -> Result<Approval> {
        self.require_running()?;
        let seat = (asker.caller.as_ref()).and_then(|caller| self.seats.of_run(caller));
        let seat = seat.ok_or_else(|| Error::refused("only a running agent asks for approval"))?;
        let (agent, saw_dialog) = (
            seat.member.name.clone(),
            seat.reported.state == State::Blocked,
        );
        let approval = match self.docket.get(call.id) {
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
        self.docket
            .attend(approval.id, asker.connection, saw_dialog);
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
        for id in self.docket.surplus() {
            batch.forget_approval(id);
        }
        put(&mut batch, approval.clone());
        self.commit(batch).map(|()| approval)
    }

    pub(crate) fn settlement(&self, id: ApprovalId) -> Result<Option<Settlement>> {
        Ok(self.docket.find(&id.to_string())?.settlement.clone())
    }

    pub(super) fn approvals(&self) -> Vec<Approval> {
        let open = self.docket.open().into_iter();
        open.filter(|_| self.keeper.is_some()).cloned().collect()
    }

    pub(super) fn settle_by_hand(&mut self, asker: &Asker, call: Settle) -> Result<Approval> {
        self.require_running()?;
        let approval = self.docket.find(&call.id)?.clone();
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
        self.docket.unsee_dialogs(&settled.agent);
        Ok(settled)
    }

    /// Whoever waited on this connection has ended.
    pub(crate) fn withdraw_petitions(&mut self, closed: u64) -> Result<()> {
        self.close_all(self.docket.attended_on(closed), Outcome::Withdrawn)
    }

    /// Its turn is being interrupted, which Gemini CLI puts off until its hook has ended.
    pub(super) fn withdraw_petitions_of(&mut self, name: &AgentName) -> Result<()> {
        let open = self
            .seats
            .get(name)
            .into_iter()
            .flat_map(|it| &it.approvals);
        self.close_all(open.map(|&(id, _)| id).collect(), Outcome::Withdrawn)
    }

    pub(super) fn lapse(&mut self) -> Result<()> {
        let (expired, forsaken) = self.docket.lapsed(Timestamp::now());
        self.close_all(expired, Outcome::Expired)?;
        self.close_all(forsaken, Outcome::Withdrawn)
    }

    /// A CLI leaves its hook running when a person answers its dialog. Only the agent's state tells.
    pub(super) fn watch_dialogs(&mut self, name: &AgentName) -> Result<()> {
        let Some(seat) = self.seats.get(name) else {
            return Ok(());
        };
        let open = seat.approvals.iter().map(|&(id, _)| id);
        let answered = open.filter(|&id| self.docket.has_dialog_closed(id, seat.reported.state));
        let answered = answered.collect();
        self.close_all(answered, Outcome::InDialog)
    }

    fn close_all(&mut self, ids: Vec<ApprovalId>, outcome: Outcome) -> Result<()> {
        let mut batch = Batch::default();
        for approval in ids.into_iter().filter_map(|id| self.docket.get(id)) {
            settle(&mut batch, approval.clone(), Settlement::now(outcome));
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
