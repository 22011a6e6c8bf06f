//! Budgets warn, and then hold a queue until a person lets it go on.
//!
//! A hold does not end as the hour passes: agents in a loop would then run on all night, only slower.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::time::{Duration, SystemTime};

use config::{Budget, Limit, Measure};
use jiff::Timestamp;
use protocol::event::{Alert, Happening, Step};
use protocol::message::{Delivery, Kind, Status};
use protocol::{AgentName, MessageId, Place};
use provider::usage::Prices;
use store::{Batch, Expense, Overdraft, Stamp, View};

use super::seats::Seat;
use super::{Result, Router};

/// The share of a limit at which a person is warned, in percent.
const WARNING: u64 = 80;
const HOUR: Duration = Duration::from_hours(1);

/// All that a limit can look back on. It is kept only while there is a budget.
#[derive(Default)]
pub(super) struct Spending {
    responses: BTreeMap<Stamp, Outlay>,
    /// By id and attempt.
    tasks: HashMap<(MessageId, u32), Outlay>,
    /// The limits that are known to be nearly reached. The squad's are nobody's.
    warned: HashSet<(Option<AgentName>, &'static str)>,
    /// Models with no price, and whether that has been said.
    unpriced: BTreeMap<String, bool>,
    /// When the user's prices, by which all this was reckoned, were last changed.
    priced: Option<SystemTime>,
}

struct Outlay {
    at: Timestamp,
    agent: AgentName,
    tokens: u64,
    microdollars: u64,
}

/// How much of one limit is used.
struct Standing {
    /// None for the squad's.
    owner: Option<AgentName>,
    limit: Limit,
    used: u64,
}

impl Spending {
    fn recall(view: &View) -> Result<Self> {
        let (mut spending, now) = (Self::default(), Timestamp::now());
        let expenses = view.expenses_after(&Stamp::before(now - Budget::HORIZON))?;
        spending.charge(&expenses.collect::<Result<Vec<_>, _>>()?);
        // Events do not number attempts, so these get numbers that no later one has.
        for (attempt, event) in (0..=u32::MAX).rev().zip(view.events_after(0)?.rev()) {
            match event? {
                event if event.at < now - HOUR => break,
                event => {
                    if let Happening::Message {
                        step: Step::Typed,
                        msg_type: Kind::Task,
                        id,
                        agent,
                        ..
                    } = event.what
                    {
                        spending.begin((id, attempt), event.at, agent);
                    }
                }
            }
        }
        Ok(spending)
    }

    pub(super) fn note(&mut self, batch: &Batch) {
        let now = Timestamp::now();
        self.charge(batch.expenses());
        for it in batch.messages() {
            if (it.msg_type, it.status, it.delivery)
                == (Kind::Task, Status::Processing, Delivery::Typed)
            {
                self.tasks.retain(|_, task| task.at >= now - HOUR);
                self.begin((it.id, it.attempts), now, it.to_agent.clone());
            }
        }
    }

    fn begin(&mut self, attempt: (MessageId, u32), at: Timestamp, agent: AgentName) {
        self.tasks.insert(
            attempt,
            Outlay {
                at,
                agent,
                tokens: 0,
                microdollars: 0,
            },
        );
    }

    fn charge(&mut self, expenses: &[Expense]) {
        if expenses.is_empty() {
            return;
        }
        let prices = prices().unwrap_or_else(|error| {
            tracing::warn!(%error, "budgets go by the built-in prices");
            Prices::default()
        });
        for expense in expenses {
            let dollars = prices.estimate(&expense.model, expense.tokens);
            if dollars.is_none() {
                self.unpriced.entry(expense.model.clone()).or_default();
            }
            let outlay = Outlay {
                at: expense.at,
                agent: expense.agent.clone(),
                tokens: expense.tokens.total(),
                microdollars: (dollars.unwrap_or_default() * 1e6).round() as u64,
            };
            self.responses.insert(Stamp::of(expense), outlay);
        }
        self.responses =
            (self.responses).split_off(&Stamp::before(Timestamp::now() - Budget::HORIZON));
    }

    fn standing(
        &self,
        owner: Option<&AgentName>,
        limit: Limit,
        pardoned: Option<Timestamp>,
    ) -> Standing {
        let since = (Timestamp::now() - limit.within).max(pardoned.unwrap_or(Timestamp::MIN));
        let counts = |it: &&Outlay| it.at >= since && owner.is_none_or(|owner| it.agent == *owner);
        let responses = self
            .responses
            .range(Stamp::before(since)..)
            .map(|(_, it)| it)
            .filter(counts);
        let used = match limit.measure {
            Measure::Tasks => self.tasks.values().filter(counts).count() as u64,
            Measure::Tokens => responses.map(|it| it.tokens).fold(0, u64::saturating_add),
            Measure::Microdollars => responses
                .map(|it| it.microdollars)
                .fold(0, u64::saturating_add),
        };
        Standing {
            owner: owner.cloned(),
            limit,
            used,
        }
    }
}

impl Standing {
    fn reaches(&self, percent: u64) -> bool {
        u128::from(self.used) * 100 >= u128::from(self.limit.amount) * u128::from(percent)
    }

    fn describe(&self) -> String {
        let (used, amount) = (self.used, self.limit.amount);
        let share = match self.limit.measure {
            Measure::Microdollars => {
                format!(
                    "an estimated ${:.2} of ${:.2}",
                    used as f64 / 1e6,
                    amount as f64 / 1e6
                )
            }
            Measure::Tokens | Measure::Tasks => format!("{used} of {amount}"),
        };
        let who = self.owner.as_ref().map_or("the squad", AgentName::as_str);
        format!("{who} has used {share} (`{}`)", self.limit.key())
    }
}

fn prices_changed() -> Option<SystemTime> {
    let file = Place::preferences().ok()?.join(Prices::FILE_NAME);
    fs::metadata(file).ok()?.modified().ok()
}

pub(crate) fn prices() -> Result<Prices> {
    let folder = Place::preferences().map_err(protocol::Error::internal)?;
    Prices::load(&folder.join(Prices::FILE_NAME)).map_err(protocol::Error::invalid)
}

impl Router {
    pub(super) fn squad_pardoned(&self) -> Option<Timestamp> {
        self.seats
            .iter()
            .filter_map(|it| it.desk.squad_pardoned)
            .max()
    }

    /// Warns of what is nearly spent. If the agent is about to be given something of the kind `next`
    /// and may not have it, this holds its queue and says so.
    pub(super) fn is_overdrawn(&mut self, name: &AgentName, next: Option<Kind>) -> Result<bool> {
        let has_budget = |seat: &&Seat| {
            !(seat.member.spec.budget.0.is_empty() && self.settings.budget.0.is_empty())
        };
        let Some(seat) = self.seats.get(name).filter(has_budget) else {
            return Ok(false);
        };
        let (squad_pardoned, priced) = (self.squad_pardoned(), prices_changed());
        let spending = match &mut self.spending {
            Some(spending) if spending.priced == priced => spending,
            stale => {
                let warned = stale.take().map(|it| it.warned).unwrap_or_default();
                let recalled = Spending::recall(&self.store.view()?)?;
                stale.insert(Spending {
                    priced,
                    warned,
                    ..recalled
                })
            }
        };
        let own = seat.member.spec.budget.0.iter();
        let own = own.map(|&limit| spending.standing(Some(name), limit, seat.desk.pardoned));
        let squads = self.settings.budget.0.iter();
        let standings = Vec::from_iter(
            own.chain(squads.map(|&it| spending.standing(None, it, squad_pardoned))),
        );

        let mut batch = Batch::default();
        let mut alert = |agent: Option<&AgentName>, reason| {
            batch.note(Happening::Alert {
                alert: Alert::Budget,
                agent: agent.cloned(),
                id: None,
                reason,
            });
        };
        for standing in &standings {
            let key = (standing.owner.clone(), standing.limit.key());
            if !standing.reaches(WARNING) {
                spending.warned.remove(&key);
            } else if spending.warned.insert(key) {
                alert(standing.owner.as_ref(), standing.describe());
            }
        }
        if standings
            .iter()
            .any(|it| it.limit.measure == Measure::Microdollars)
        {
            for (model, is_said) in spending
                .unpriced
                .iter_mut()
                .filter(|(_, is_said)| !**is_said)
            {
                *is_said = true;
                alert(
                    None,
                    format!(
                        "{model} has no price, so no budget in dollars counts it; see `squadmux cost`"
                    ),
                );
            }
        }
        let applies = |it: &&Standing| {
            next.is_some_and(|kind| kind == Kind::Task || it.limit.measure != Measure::Tasks)
        };
        let spent = standings.iter().filter(applies).find(|it| it.reaches(100));
        if let Some(spent) = spent {
            let (reason, short) = (spent.describe(), &seat.member.spec.short_name);
            alert(
                Some(name),
                format!(
                    "{reason}, so the queue of {name} is held until `squadmux unfreeze {short}`"
                ),
            );
            let desk = batch.desk(name, &seat.desk);
            desk.frozen = true;
            desk.overdraft = Some(Overdraft {
                reason,
                is_the_squads: spent.owner.is_none(),
                since: Timestamp::now(),
            });
        }
        let is_spent = spent.is_some();
        self.commit(batch).map(|()| is_spent)
    }
}
