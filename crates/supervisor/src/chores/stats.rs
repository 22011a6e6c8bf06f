//! `policy stats`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use protocol::approval::{Decision, Deed, Named, Outcome, Statistics, Stats, Tally, Uncovered};

use super::{Chore, Hatch, Result};

/// How many tools, rules and uncovered requests are listed.
const TOP: usize = 20;

#[derive(Default)]
struct Census {
    total: Tally,
    days: BTreeMap<String, Tally>,
    tools: BTreeMap<String, Tally>,
    rules: BTreeMap<String, Tally>,
    /// By the rule that would cover them, or else by themselves.
    uncovered: BTreeMap<String, Uncovered>,
}

impl<H: Hatch> Chore<H> {
    pub(super) fn stats(&mut self, Stats { agent, since }: Stats) -> Result<Statistics> {
        let (agent, _) = self
            .hatch
            .ask(move |it| it.subjects(agent.as_deref(), None))?;
        let (mut census, zone, mut from) = (Census::default(), TimeZone::system(), Some(0));
        while let Some(after) = from {
            let page = self.hatch.ask(move |router| router.deeds(after))?;
            from = page.last().map(|&(number, _)| number);
            for (_, deed) in page {
                if since.is_none_or(|it| it <= deed.at)
                    && agent.as_ref().is_none_or(|it| *it == deed.agent)
                {
                    census.count(&deed, &zone);
                }
            }
        }
        Ok(census.finish())
    }
}

impl Census {
    fn count(&mut self, deed @ Deed { act, .. }: &Deed, zone: &TimeZone) {
        let Some(ruling) = &act.ruling else { return };
        let day = zone.to_datetime(deed.at).date().to_string();
        let particular = match &ruling.rule {
            Some(rule) => self.rules.entry(rule.clone()).or_default(),
            None => {
                let key = act.suggestion.as_ref().unwrap_or(&act.detail);
                let uncovered = self
                    .uncovered
                    .entry(key.clone())
                    .or_insert_with(|| Uncovered {
                        tool: act.tool.clone(),
                        example: String::new(),
                        tally: Tally::default(),
                        suggestion: act.suggestion.clone(),
                    });
                uncovered.example.clone_from(&act.detail);
                &mut uncovered.tally
            }
        };
        let (day, tool) = (
            self.days.entry(day).or_default(),
            self.tools.entry(act.tool.clone()).or_default(),
        );
        for tally in [&mut self.total, day, tool, particular] {
            tally.decisions += 1;
            match ruling.decision {
                Decision::Allow => tally.allowed += 1,
                Decision::Deny => tally.denied += 1,
                Decision::Ask => tally.asked += 1,
            }
            match deed.settlement.as_ref().map(|it| it.outcome) {
                Some(Outcome::Approved) => tally.approved += 1,
                Some(Outcome::Denied) => tally.refused += 1,
                Some(Outcome::Expired | Outcome::Unreachable) => tally.unanswered += 1,
                Some(Outcome::InDialog | Outcome::Withdrawn) | None => {}
            }
        }
    }

    fn finish(self) -> Statistics {
        let named = |all: BTreeMap<_, _>| {
            Vec::from_iter(all.into_iter().map(|(name, tally)| Named { name, tally }))
        };
        let mut uncovered = top(self.uncovered.into_values().collect(), |it| it.tally);
        for it in uncovered.iter_mut().filter(|it| it.tally.refused > 0) {
            it.suggestion = None;
        }
        Statistics {
            total: self.total,
            days: named(self.days),
            tools: top(named(self.tools), |it| it.tally),
            rules: top(named(self.rules), |it| it.tally),
            uncovered,
        }
    }
}

fn top<T>(mut all: Vec<T>, tally: fn(&T) -> Tally) -> Vec<T> {
    all.sort_by_key(|it| Reverse(tally(it).decisions));
    all.truncate(TOP);
    all
}
