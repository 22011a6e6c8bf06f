//! `state.json`, in the shape that squads-cli gives it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Belief, Decision, Reflection, Rest, Signal};
use crate::Result;
use crate::spot::Spot;
use crate::text::Text;

/// Besides those that are evidence.
const SIGNALS_KEPT: usize = 500;
const REFLECTIONS_KEPT: usize = 50;

/// Each list has its oldest first.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Cognition {
    pub signals: Vec<Signal>,
    pub beliefs: Vec<Belief>,
    pub decisions: Vec<Decision>,
    pub reflections: Vec<Reflection>,
    pub(super) last_reflect: Option<Timestamp>,
    pub(super) next_signal_id: Counter,
    pub(super) next_decision_id: Counter,
    pub(super) next_reflection_id: Counter,
    /// By file of memory, the hash that it had when it was last ingested.
    pub(super) memory_hashes: BTreeMap<String, String>,
    /// By file of memory, the hashes of the entries that it had then. They outlive their signals.
    pub(super) ingested: BTreeMap<String, BTreeSet<String>>,
    #[serde(flatten)]
    pub(super) rest: Rest,
}

/// The lowest id that has never been given out.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Counter(u64);

impl Default for Counter {
    fn default() -> Self {
        Self(1)
    }
}

impl Counter {
    pub(super) fn take(&mut self) -> u64 {
        let id = self.0;
        self.pass([id]);
        id
    }

    fn pass(&mut self, ids: impl IntoIterator<Item = u64>) {
        let after = ids.into_iter().map(|id| id.saturating_add(1));
        self.0 = after.fold(self.0, u64::max);
    }
}

impl Cognition {
    pub(super) fn parse(spot: &Spot, text: &Text) -> Result<Self> {
        if text.plain().trim().is_empty() {
            return Ok(Self::default());
        }
        let mut state: Self = serde_json::from_str(text.plain()).map_err(|it| spot.broken(it))?;
        if let Some(flaw) = state.flaw() {
            return Err(spot.broken(flaw));
        }
        // An editor may have added entries and not counted them.
        let signals = state.signals.iter().map(|it| it.id);
        let cited = state.beliefs.iter().flat_map(Belief::cited);
        state.next_signal_id.pass(signals.chain(cited));
        let decisions = state.decisions.iter().map(|it| it.id);
        state.next_decision_id.pass(decisions);
        let reflections = state.reflections.iter().map(|it| it.id);
        state.next_reflection_id.pass(reflections);
        Ok(state)
    }

    fn flaw(&self) -> Option<String> {
        let is_odd = |it: &&Belief| !(0.0..=1.0).contains(&it.confidence);
        if let Some(Belief { key, .. }) = self.beliefs.iter().find(is_odd) {
            return Some(format!("the confidence of `{key}` is not from 0 to 1"));
        }
        let signals = self.signals.iter().map(|it| format!("signal {}", it.id));
        let beliefs = self.beliefs.iter().map(|it| format!("belief `{}`", it.key));
        let decisions = self
            .decisions
            .iter()
            .map(|it| format!("decision {}", it.id));
        let (mut names, mut seen) = (signals.chain(beliefs).chain(decisions), HashSet::new());
        let repeated = names.find(|it| !seen.insert(it.clone()))?;
        Some(format!("{repeated} is there twice"))
    }

    pub(super) fn save(mut self, spot: &Spot, text: &mut Text) -> Result<()> {
        self.forget_the_oldest();
        let json = serde_json::to_string_pretty(&self).map_err(|it| spot.broken(it))?;
        text.splice(0..text.plain().len(), &(json + "\n"));
        Ok(())
    }

    fn forget_the_oldest(&mut self) {
        let cited: HashSet<_> = self.beliefs.iter().flat_map(Belief::cited).collect();
        let ids = self.signals.iter().rev().map(|it| it.id);
        let old: HashSet<_> = (ids.filter(|id| !cited.contains(id)).skip(SIGNALS_KEPT)).collect();
        self.signals.retain(|it| !old.contains(&it.id));
        let excess = self.reflections.len().saturating_sub(REFLECTIONS_KEPT);
        self.reflections.drain(..excess);
    }
}
