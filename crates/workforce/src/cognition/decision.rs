//! Decisions, and how they turned out.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Cognition, Rest, rest};
use crate::text::{given, one_line};
use crate::{Diagnostic, Result};

const DESCRIPTION: &str = "description";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub id: u64,
    pub title: String,
    #[serde(default)]
    pub reasoning: String,
    #[serde(default)]
    expected_outcome: Value,
    #[serde(default)]
    pub decided_by: String,
    pub decided_at: Timestamp,
    /// From -1, the worst, to 1.
    pub outcome_score: Option<f64>,
    #[serde(default)]
    actual_outcome: Value,
    #[serde(flatten)]
    rest: Rest,
}

impl Decision {
    pub fn expected(&self) -> Option<&str> {
        self.expected_outcome[DESCRIPTION].as_str()
    }

    pub fn outcome(&self) -> Option<&str> {
        self.actual_outcome[DESCRIPTION].as_str()
    }
}

impl Cognition {
    pub fn decide(
        &mut self,
        title: &str,
        why: Option<&str>,
        expected: Option<&str>,
        by: Option<&str>,
        now: Timestamp,
    ) -> Result<Decision> {
        let title = one_line(&given("the decision", title)?);
        let decision = Decision {
            id: self.next_decision_id.take(),
            reasoning: why.unwrap_or_default().into(),
            expected_outcome: expected.map_or(json!({}), |it| json!({ DESCRIPTION: it })),
            decided_by: by.unwrap_or_default().into(),
            decided_at: now,
            outcome_score: None,
            actual_outcome: Value::Null,
            rest: rest([("context", json!({})), ("action_taken", json!(title))]),
            title,
        };
        self.decisions.push(decision.clone());
        Ok(decision)
    }

    /// A later score replaces an earlier one, and so does a later note.
    pub fn conclude(&mut self, id: u64, score: f64, note: Option<&str>) -> Result<Decision> {
        if !(-1.0..=1.0).contains(&score) {
            let help = "give one from -1, the worst, to 1";
            return Err(Diagnostic::new(format!("{score} is no score"), help));
        }
        let Some(decision) = self.decisions.iter_mut().find(|it| it.id == id) else {
            let help = "`squadmux cognition decisions` lists them";
            return Err(Diagnostic::new(format!("there is no decision {id}"), help));
        };
        decision.outcome_score = Some(score);
        if let Some(note) = note {
            let note = given("the note", note)?;
            match &mut decision.actual_outcome {
                Value::Object(fields) => drop(fields.insert(DESCRIPTION.into(), note.into())),
                other => *other = json!({ DESCRIPTION: note }),
            }
        }
        Ok(decision.clone())
    }
}
