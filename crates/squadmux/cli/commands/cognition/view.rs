//! The state of cognition, for a person or a script.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use workforce::{Belief, Cognition, Decision, Reflection, Signal, Stance};

use crate::cli::output::{BOLD, DIM, Output, PLAIN, paint};
use crate::cli::table::{Table, cell};
use crate::cli::words;
use crate::cli::workforce::or_dash;

const NO_BELIEFS: &str = "No beliefs. `squadmux cognition believe` adds one.";
const SIGNALS_IN_BRIEF: usize = 5;

pub(super) fn brief(state: &Cognition, out: Output) -> Result<()> {
    let beliefs = surest_first(state);
    let open = Vec::from_iter(
        state
            .decisions
            .iter()
            .filter(|it| it.outcome_score.is_none()),
    );
    let signals = Vec::from_iter(state.signals.iter().rev().take(SIGNALS_IN_BRIEF));
    let last = state.reflections.last();

    let mut parts = Vec::new();
    let mut part = |title: &str, text: String| {
        parts.push(format!("{}\n{}", paint(BOLD, title), text.trim_end()));
    };
    match beliefs.is_empty() {
        true => part("Beliefs", NO_BELIEFS.into()),
        false => part("Beliefs", belief_table(&beliefs).to_string()),
    }
    if !open.is_empty() {
        part(
            "Decisions with no outcome",
            decision_table(&open).to_string(),
        );
    }
    if !signals.is_empty() {
        part("Latest signals", signal_table(&signals).to_string());
    }
    if let Some(last) = last {
        let title = format!("Reflection, {} ago", words::age(last.created_at));
        part(&title, paint(PLAIN, reflection(last)));
    }
    let value = json!({
        "beliefs": beliefs,
        "open_decisions": open,
        "signals": signals,
        "reflection": last,
    });
    Ok(out.show_styled(&value, parts.join("\n\n"))?)
}

pub(super) fn signals(state: &Cognition, limit: usize, out: Output) -> Result<()> {
    let signals = Vec::from_iter(state.signals.iter().rev().take(limit));
    let none = "No signals. `squadmux cognition ingest` takes them from the memory.";
    list(&signals, signal_table(&signals), none, out)
}

pub(super) fn beliefs(state: &Cognition, out: Output) -> Result<()> {
    let beliefs = surest_first(state);
    list(&beliefs, belief_table(&beliefs), NO_BELIEFS, out)
}

pub(super) fn decisions(state: &Cognition, out: Output) -> Result<()> {
    let decisions = Vec::from_iter(state.decisions.iter().rev());
    let none = "No decisions. `squadmux cognition decide` records one.";
    list(&decisions, decision_table(&decisions), none, out)
}

pub(super) fn belief(state: &Cognition, key: &str, out: Output) -> Result<()> {
    let belief = state.belief(key)?;
    let (mut rows, mut evidence) = (Vec::new(), Vec::new());
    for (id, stance) in belief.evidence() {
        let text = state.signal(id).ok().and_then(Signal::text);
        let side = match stance {
            Stance::For => "for",
            Stance::Against => "against",
        };
        rows.push([cell(id), cell(side), or_dash(text)]);
        evidence.push(json!({ "signal": id, "stance": stance, "text": text }));
    }
    let mut text = belief_table(&[belief]).to_string();
    if !rows.is_empty() {
        text += &format!("\n{}", Table::new(["SIGNAL", "SIDE", "EVIDENCE"], rows));
    }
    Ok(out.show_styled(&json!({ "belief": belief, "evidence": evidence }), text)?)
}

pub(super) fn reflection(reflection: &Reflection) -> String {
    let insights: String = reflection
        .messages()
        .map(|it| format!("\n- {it}"))
        .collect();
    format!("{}{insights}", reflection.assessment)
}

pub(super) fn percent(confidence: f64) -> String {
    format!("{}%", (confidence * 100.0).round())
}

pub(super) fn belief_table(beliefs: &[&Belief]) -> Table<6> {
    let row = |it: &&Belief| {
        [
            cell(&it.key),
            cell(percent(it.confidence)),
            cell(it.supporting_signals.len()),
            cell(it.contradicting_signals.len()),
            cell(&it.domain).styled(DIM),
            cell(&it.statement),
        ]
    };
    let titles = ["BELIEF", "SURE", "FOR", "AGAINST", "DOMAIN", "STATEMENT"];
    Table::new(titles, beliefs.iter().map(row)).shedding(&["DOMAIN"])
}

pub(super) fn decision_table(decisions: &[&Decision]) -> Table<4> {
    let row = |it: &&Decision| {
        let remark = match (it.outcome(), it.expected()) {
            (Some(outcome), _) => format!(" (outcome: {outcome})"),
            (None, Some(expected)) => format!(" (expected: {expected})"),
            (None, None) => String::new(),
        };
        [
            cell(it.id),
            cell(words::local(it.decided_at, "%F")),
            or_dash(it.outcome_score.map(|score| format!("{score:+.2}"))),
            cell(format_args!("{}{remark}", it.title)),
        ]
    };
    Table::new(
        ["ID", "WHEN", "SCORE", "DECISION"],
        decisions.iter().map(row),
    )
}

fn signal_table(signals: &[&Signal]) -> Table<3> {
    let row = |it: &&Signal| {
        [
            cell(it.id),
            or_dash(it.origin.as_ref()).styled(DIM),
            cell(it.text().unwrap_or(&it.kind)),
        ]
    };
    Table::new(["ID", "FROM", "SIGNAL"], signals.iter().map(row))
}

fn surest_first(state: &Cognition) -> Vec<&Belief> {
    let mut beliefs = Vec::from_iter(&state.beliefs);
    beliefs.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    beliefs
}

fn list<const N: usize>(
    entries: &[impl Serialize],
    table: Table<N>,
    if_none: &str,
    out: Output,
) -> Result<()> {
    Ok(match entries.is_empty() {
        true => out.show(&entries, if_none),
        false => out.show_styled(&entries, table),
    }?)
}
