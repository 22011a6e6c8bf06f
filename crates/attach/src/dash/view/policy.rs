//! What the policy has decided, in numbers.

use protocol::approval::{Named, Statistics, Tally};
use protocol::visible;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;

use super::figures::{count, table};
use super::panel::{FAINT, Panel, fetched, vacant};
use super::text::{gist, wrap};
use super::{Frame, Sheet};
use crate::dash::Dashboard;

impl Dashboard {
    pub(super) fn draw_policy(&mut self, frame: &mut Frame, area: Rect) {
        let panel = || Panel::titled("Policy".bold());
        let inside = panel().draw(frame.buffer, area);
        let Some(statistics) = fetched(frame.buffer, inside, &self.records.statistics) else {
            return;
        };
        if statistics.total.decisions == 0 {
            let advice = "Agents with `approvals: rules` make them.";
            return vacant(frame.buffer, inside, "No decisions on record.", advice);
        }
        let lines = lines(statistics, inside.width);
        self.draw_figures(frame, area, panel(), [Vec::new(), lines, Vec::new()]);
    }
}

fn lines(all: &Statistics, width: u16) -> Vec<Line<'static>> {
    let (total, [allowed, asked, denied]) = (all.total, shares(&all.total));
    let noun = if total.decisions == 1 {
        "decision"
    } else {
        "decisions"
    };
    let head = format!(
        "{} {noun}: {allowed} allowed, {asked} asked, {denied} denied",
        total.decisions
    );
    let mut lines = wrap(&head, width, Style::new().bold());
    let answers = format!(
        "Of those asked: {} approved, {} refused, {} unanswered",
        total.approved, total.refused, total.unanswered
    );
    lines.extend(wrap(&answers, width, Style::new()));

    // One table, so that the columns line up.
    let mut rows = Vec::new();
    for (title, named) in [
        ("DAY", &all.days),
        ("TOOL", &all.tools),
        ("RULE", &all.rules),
    ] {
        if !named.is_empty() {
            let heads = [title, "DECISIONS", "ALLOWED", "ASKED", "DENIED"];
            rows.extend([
                (Default::default(), FAINT),
                (heads.map(String::from), FAINT),
            ]);
        }
        rows.extend(named.iter().map(|Named { name, tally }| {
            let [allowed, asked, denied] = shares(tally);
            let cells = [gist(name), count(tally.decisions), allowed, asked, denied];
            (cells, Style::new())
        }));
    }
    lines.extend(table(&rows, width, &[1, 2]));

    if !all.uncovered.is_empty() {
        lines.extend([
            Line::default(),
            "Requests that no rule covers".bold().into(),
        ]);
    }
    for request in &all.uncovered {
        let (tally, example) = (request.tally, gist(&visible(&request.example)));
        let counts = format!(
            "asked {}, approved {}, refused {}",
            tally.decisions, tally.approved, tally.refused
        );
        let what = format!("{}: {example}", gist(&request.tool));
        lines.extend([Line::default(), what.into(), counts.dim().into()]);
        let mut rule = Sheet::default();
        rule.quote(
            request.suggestion.as_deref().unwrap_or_default().trim(),
            Style::new(),
        );
        lines.extend(rule.lines(width));
    }
    lines
}

fn shares(tally: &Tally) -> [String; 3] {
    let share = |part: u64| {
        let percent = 100.0 * part as f64 / tally.decisions.max(1) as f64;
        format!("{} ({percent:.0}%)", count(part))
    };
    [tally.allowed, tally.asked, tally.denied].map(share)
}
