//! The router's half of `update`.

use std::collections::BTreeMap;

use protocol::agent::State;
use protocol::event::{Alert, Happening, Step};
use protocol::message::{Kind, Status};
use protocol::update::{Changes, Effect, Preview, Update, Updated};
use protocol::{AgentName, Error};
use store::{Batch, Record, View, Wanted};

use super::merge::{Merged, Running, merge};
use super::seats::Seat;
use super::{Asker, Departure, Next, Plan, Result, Router, difference, in_progress};

/// How many tasks one notice names.
const NAMED: usize = 20;

impl Router {
    pub(super) fn preview(&self, call: Preview) -> Result<Updated> {
        let (_, changes) = self.draft(crate::read_squad(call.squad)?)?;
        let (view, mut stranded) = (self.store.view()?, self.stranded()?);
        for name in changes.to(&[Effect::Remove]) {
            let count = view.pending(&name)? + self.put_back(&view, &name)?.len() as u64;
            stranded.extend((count > 0).then_some((name, count)));
        }
        stranded.retain(|(name, _)| !changes.to(&[Effect::Add]).contains(name));
        Ok(Updated {
            changes,
            stranded,
            ..Updated::default()
        })
    }

    /// Stores the new plan. The processes are for the squad to see to.
    pub(crate) fn update(&mut self, asker: &Asker, call: Update) -> Result<Updated> {
        let served = asker.request.map(|id| self.store.view()?.served::<()>(id));
        if served.transpose()?.flatten().is_none() {
            let (plan, changes) = self.draft(crate::read_squad(call.squad)?)?;
            if changes != call.changes {
                return Err(Error::refused(
                    "the squad has changed since that plan was made, so nothing is applied; \
                     run `squadmux update` again",
                ));
            }
            let mut batch = Batch::default();
            asker.mark(&mut batch, &())?;
            self.strand(&mut batch, &plan, &changes.to(&[Effect::Remove]))?;
            self.store_plan(batch, plan)?;
            tracing::info!(?changes, "updated from the config file");
        }
        self.renew()?;
        self.outcome(call.changes, Vec::new())
    }

    /// Those of the agents that are to run and have no process.
    pub(crate) fn to_start(&self, names: &[AgentName]) -> Vec<AgentName> {
        let seats = names.iter().filter_map(|name| self.seats.or_renamed(name));
        let seats = seats.filter(|it| it.desk.run.is_none() && it.member.wanted == Wanted::Running);
        seats.map(|seat| seat.member.name.clone()).collect()
    }

    /// How the update has gone, once it has nothing more under way.
    pub(crate) fn updated(&self, changes: &Changes) -> Result<Option<Updated>> {
        let names = changes.to(&[Effect::Add, Effect::Restart]);
        let seats = names.iter().filter_map(|name| self.seats.or_renamed(name));
        let (view, mut failed) = (self.store.view()?, Vec::new());
        for seat in seats {
            if is_under_way(&view, seat)? {
                return Ok(None);
            }
            let condition = seat.condition();
            if matches!(condition.state, State::Dead | State::Restarting) {
                failed.push((seat.member.name.clone(), condition.reason));
            }
        }
        self.outcome(changes.clone(), failed).map(Some)
    }

    fn outcome(&self, changes: Changes, failed: Vec<(AgentName, String)>) -> Result<Updated> {
        let due = self.seats.iter().filter(|seat| seat.member.restart_due);
        Ok(Updated {
            changes,
            due: due.map(|seat| seat.member.name.clone()).collect(),
            stranded: self.stranded()?,
            failed,
        })
    }

    fn draft(&self, file: config::Squad) -> Result<(Plan, Changes)> {
        let before = self.plan()?;
        let mut settings = difference::keys(&before.settings, &file.settings);
        if before.project != file.project {
            settings.insert(0, "project".into());
        }
        let Merged {
            roster,
            changes: mut agents,
        } = merge(before.roster, &file.agents, Running::Follows, |_| true)?;
        for change in agents.iter_mut().filter(|it| it.action == Effect::Restart) {
            let wanted = self.seats.get(&change.agent).map(|it| it.member.wanted);
            if self.keeper.is_none() || wanted.is_some_and(|it| it != Wanted::Running) {
                change.action = Effect::Amend;
            }
        }
        Ok((Plan::new(file, roster), Changes { settings, agents }))
    }

    /// The work of agents that leave waits for their return, and whoever expects it is told so.
    fn strand(&self, batch: &mut Batch, plan: &Plan, leaving: &[AgentName]) -> Result<()> {
        let view = &self.store.view()?;
        let stop = Departure {
            next: Next::Stop,
            death: None,
        };
        for name in leaving {
            self.clear_desk(batch, name, &stop)?;
            batch.note(Happening::Agent {
                agent: name.clone(),
                status: State::Stopped,
                reason: "is no longer in the config file; it has left the squad".into(),
            });
            let mut waiting = self.put_back(view, name)?;
            let heir = self.heir(plan, name);
            for record in view.list(Some(name), Some(Status::Pending))?.rev() {
                match (record?, heir) {
                    (mut notice, Some(heir)) if notice.message.msg_type == Kind::Notice => {
                        let it = &mut notice.message;
                        (it.to_agent, it.agent_name) = (heir.clone(), heir.clone());
                        batch.amend(notice);
                    }
                    (record, _) => waiting.push(record),
                }
            }
            if let Some(first) = waiting.first() {
                batch.note(Happening::Alert {
                    alert: Alert::Held,
                    agent: Some(name.clone()),
                    id: Some(first.id()),
                    reason: format!(
                        "{name} has left the squad, and {} of its messages wait",
                        waiting.len()
                    ),
                });
            }
            for (sender, tasks) in by_sender(&waiting) {
                let is_reader = |it: &crate::Member| !provider::is_shell(&it.spec);
                if (plan.roster.iter()).any(|it| it.name == *sender && is_reader(it)) {
                    let (id, body) = (view.fresh_id()?, farewell(name, &tasks));
                    let notice = Record::new(id, Kind::Notice, name.clone(), sender.clone(), body);
                    batch.put(notice, Step::Queued);
                }
            }
        }
        Ok(())
    }

    /// The next orchestrator, if `name` is the one that leaves. It gets the results still unread.
    fn heir<'a>(&self, plan: &'a Plan, name: &AgentName) -> Option<&'a AgentName> {
        let next = plan.roster.iter().find(|it| it.ordered().is_orchestrator());
        (next.map(|it| &it.name)).filter(|_| self.seats.orchestrator() == Some(name))
    }

    /// What a stop would return to the agent's queue.
    fn put_back(&self, view: &View, name: &AgentName) -> Result<Vec<Record>> {
        let is_shell = self.seats.get(name).is_some_and(Seat::is_shell);
        let mut open = in_progress(view, name)?;
        open.retain(|record| match record.message.msg_type {
            Kind::Task => !is_shell,
            Kind::Notice => true,
            Kind::Reply => false,
        });
        Ok(open)
    }
}

/// It is making way, or starting.
fn is_under_way(view: &View, seat: &Seat) -> Result<bool> {
    Ok(match seat.reported.state {
        State::Starting => true,
        State::Restarting => seat.start.death.is_none(),
        _ if seat.member.restart_due && seat.reported.room.is_some() => {
            seat.desk.errand.is_none() && in_progress(view, &seat.member.name)?.is_empty()
        }
        _ => false,
    })
}

fn by_sender(records: &[Record]) -> BTreeMap<&AgentName, Vec<String>> {
    let mut tasks = BTreeMap::<_, Vec<_>>::new();
    for Record { message, .. } in records {
        if message.msg_type == Kind::Task {
            (tasks.entry(&message.from_agent).or_default()).push(message.id.short());
        }
    }
    tasks
}

fn farewell(agent: &AgentName, tasks: &[String]) -> String {
    let (count, named) = (tasks.len(), tasks[..tasks.len().min(NAMED)].join(", "));
    format!(
        "{agent} has been taken out of the squad, and has not finished {count} of your tasks \
         ({named}). `squadmux list --agent {agent}` shows them. Give the work to another agent, \
         and `squadmux cancel` each."
    )
}
