//! A look at what has changed since the last one, and at what needs attention.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::signal::Kind;
use super::{Belief, Cognition, Decision, Rest, rest};
use crate::Result;
use crate::text::given;

/// In percentage points.
const SHIFT: f64 = 15.0;
const STALE_DAYS: i64 = 30;
const OVERDUE_DAYS: i64 = 7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reflection {
    pub id: u64,
    #[serde(default)]
    pub assessment: String,
    /// Those from squads-cli are as a model wrote them, so of any shape.
    #[serde(default)]
    insights: Vec<Value>,
    pub created_at: Timestamp,
    /// By belief, for the next reflection to compare with.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    confidences: BTreeMap<String, f64>,
    #[serde(flatten)]
    rest: Rest,
}

impl Reflection {
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        let insights = self.insights.iter();
        insights.filter_map(|it| it.get("message").unwrap_or(it).as_str())
    }
}

impl Cognition {
    /// `note` is the caller's own assessment, which goes before the figures.
    pub fn reflect(&mut self, note: Option<&str>, now: Timestamp) -> Result<Reflection> {
        let note = note.map(|it| given("the note", it)).transpose()?;
        let assessment = Vec::from_iter(note.into_iter().chain([self.figures()])).join("\n");
        let last = self.reflections.last();
        let earlier = |it: &Belief| last?.confidences.get(&it.key).copied();
        let beliefs = || self.beliefs.iter();
        let insights = (beliefs().filter_map(|it| shift(it, earlier(it)?)))
            .chain(beliefs().filter_map(|it| weakness(it, now)))
            .chain(self.decisions.iter().filter_map(|it| overdue(it, now)));
        let reflection = Reflection {
            assessment,
            insights: insights.collect(),
            created_at: now,
            confidences: beliefs()
                .map(|it| (it.key.clone(), it.confidence))
                .collect(),
            rest: rest([
                ("scope", json!("business")),
                ("belief_updates", json!([])),
                ("priority_adjustments", json!([])),
                ("founder_escalations", json!([])),
            ]),
            id: self.next_reflection_id.take(),
        };
        self.last_reflect = Some(now);
        self.reflections.push(reflection.clone());
        Ok(reflection)
    }

    fn figures(&self) -> String {
        let signals = self.signals.iter();
        let new = signals.filter(|it| Some(it.created_at) > self.last_reflect);
        let count = |kind: Kind| new.clone().filter(|it| it.kind == kind.as_str()).count();
        let (completed, failed) = (count(Kind::Completed), count(Kind::Failed));
        let scores = Vec::from_iter(self.decisions.iter().filter_map(|it| it.outcome_score));
        let mut text = format!(
            "New signals: {}. Runs among them: {completed} completed, {failed} failed. Decisions with an outcome: {} of {}",
            new.count(),
            scores.len(),
            self.decisions.len(),
        );
        if !scores.is_empty() {
            let mean = scores.iter().sum::<f64>() / scores.len() as f64;
            text += &format!(", scoring {mean:+.2} on average");
        }
        text + "."
    }
}

fn shift(belief: &Belief, earlier: f64) -> Option<Value> {
    let [from, to] = [earlier, belief.confidence].map(|it| (it * 100.0).round());
    let message = format!("`{}` went from {from}% to {to}%", belief.key);
    ((to - from).abs() >= SHIFT).then(|| insight("shift", message))
}

fn weakness(belief: &Belief, now: Timestamp) -> Option<Value> {
    let pros = belief.supporting_signals.len();
    let cons = belief.contradicting_signals.len();
    let days = days(now.duration_since(belief.updated_at));
    let (kind, what) = if pros + cons == 0 {
        ("untested", "has no evidence".into())
    } else if cons >= pros {
        (
            "contested",
            format!("has {cons} against it and {pros} for it"),
        )
    } else if days >= STALE_DAYS {
        ("stale", format!("has had no evidence for {days} days"))
    } else {
        return None;
    };
    Some(insight(kind, format!("`{}` {what}", belief.key)))
}

fn overdue(decision: &Decision, now: Timestamp) -> Option<Value> {
    let Decision { id, title, .. } = decision;
    let days = days(now.duration_since(decision.decided_at));
    let message = format!("decision {id} has no outcome after {days} days: {title}");
    (decision.outcome_score.is_none() && days >= OVERDUE_DAYS).then(|| insight("overdue", message))
}

fn insight(kind: &str, message: String) -> Value {
    json!({ "type": kind, "message": message })
}

fn days(duration: SignedDuration) -> i64 {
    duration.as_hours() / 24
}
