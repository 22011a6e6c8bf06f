//! Beliefs, and what evidence does to the confidence in them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Cognition, Rest};
use crate::text::{folded, given, one_line};
use crate::{Diagnostic, Result, unknown};

/// The share of the way to 0 or to 1 by which a piece of evidence moves the confidence.
const WEIGHT: f64 = 0.3;
const LEAST: f64 = 0.05;
const MOST: f64 = 0.95;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Belief {
    #[serde(rename = "belief_key")]
    pub key: String,
    #[serde(default)]
    pub domain: String,
    pub statement: String,
    pub confidence: f64,
    #[serde(default)]
    pub supporting_signals: Vec<u64>,
    #[serde(default)]
    pub contradicting_signals: Vec<u64>,
    #[serde(default)]
    pub revision: u64,
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub(super) rest: Rest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stance {
    For,
    Against,
}

impl Belief {
    /// The ids of its signals, in order. squads-cli may have dropped the signals themselves.
    pub fn evidence(&self) -> Vec<(u64, Stance)> {
        let pros = self.supporting_signals.iter().map(|&id| (id, Stance::For));
        let cons = self.contradicting_signals.iter();
        let mut all: Vec<_> = pros.chain(cons.map(|&id| (id, Stance::Against))).collect();
        all.sort_by_key(|&(id, _)| id);
        all
    }

    pub(super) fn cited(&self) -> impl Iterator<Item = u64> {
        self.evidence().into_iter().map(|(id, _)| id)
    }

    pub(super) fn stance_of(&self, signal: u64) -> Option<Stance> {
        let found = self.evidence().into_iter().find(|&(id, _)| id == signal);
        found.map(|(_, stance)| stance)
    }

    pub(super) fn weigh(&mut self, signal: u64, stance: Stance, now: Timestamp) {
        let (signals, pole) = match stance {
            Stance::For => (&mut self.supporting_signals, 1.0),
            Stance::Against => (&mut self.contradicting_signals, 0.0),
        };
        signals.push(signal);
        let moved = (1.0 - WEIGHT) * self.confidence + WEIGHT * pole;
        self.confidence = ((moved * 1e4).round() / 1e4).clamp(LEAST, MOST);
        self.touch(now);
    }

    fn touch(&mut self, now: Timestamp) {
        self.revision = self.revision.saturating_add(1);
        self.updated_at = self.updated_at.max(now);
        self.rest.insert("temperature".into(), "hot".into());
    }
}

impl Cognition {
    pub fn belief(&self, key: &str) -> Result<&Belief> {
        Ok(&self.beliefs[self.position(key)?])
    }

    /// The key must be new, so that a slip cannot give one belief the evidence for another.
    pub fn believe(
        &mut self,
        key: &str,
        statement: &str,
        domain: &str,
        confidence: f64,
        now: Timestamp,
    ) -> Result<Belief> {
        if !(LEAST..=MOST).contains(&confidence) {
            let help = format!("give one from {LEAST} to {MOST}");
            return Err(Diagnostic::new(
                format!("{confidence} is no confidence"),
                help,
            ));
        }
        if let Ok(Belief { key, .. }) = self.belief(key) {
            let help = "give it evidence, or choose another key";
            return Err(Diagnostic::new(
                format!("`{key}` is a belief already"),
                help,
            ));
        }
        let mut belief = Belief {
            key: one_line(&given("the key", key)?),
            domain: one_line(&given("the domain", domain)?),
            statement: one_line(&given("the statement", statement)?),
            confidence,
            supporting_signals: Vec::new(),
            contradicting_signals: Vec::new(),
            revision: 0,
            updated_at: now,
            rest: Rest::new(),
        };
        belief.touch(now);
        self.beliefs.push(belief.clone());
        Ok(belief)
    }

    /// False if the signal had been counted before.
    pub fn weigh(
        &mut self,
        key: &str,
        signal: u64,
        stance: Stance,
        now: Timestamp,
    ) -> Result<bool> {
        let (index, _) = (self.position(key)?, self.signal(signal)?);
        let belief = &mut self.beliefs[index];
        match belief.stance_of(signal) {
            Some(counted) if counted == stance => Ok(false),
            Some(_) => Err(Diagnostic::new(
                format!("signal {signal} is on the other side of `{key}` already"),
                "say what has changed, as new evidence",
            )),
            None => {
                belief.weigh(signal, stance, now);
                Ok(true)
            }
        }
    }

    fn position(&self, key: &str) -> Result<usize> {
        let keys = || self.beliefs.iter().map(|it| &*it.key);
        let found = keys().position(|it| it == key);
        let found = found.or_else(|| keys().position(|it| folded(it) == folded(key)));
        found.ok_or_else(|| unknown("belief", key, keys()))
    }
}
