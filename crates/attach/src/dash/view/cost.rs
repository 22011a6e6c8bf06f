//! Tokens, and an estimate of their price.

use protocol::cost::{Grouping, Row, Sum};
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;

use super::Frame;
use super::figures::{count, table};
use super::panel::{FAINT, Panel, fetched, vacant};
use super::text::{excerpt, gist};
use crate::dash::Dashboard;

impl Dashboard {
    pub(super) fn draw_cost(&mut self, frame: &mut Frame, area: Rect) {
        let (board, by) = (frame.board, self.records.billed_by);
        let grouping = |&it: &Grouping| match it == self.records.grouping {
            true => [" ".into(), it.as_str().bold().underlined()],
            false => [" ".into(), it.as_str().dim()],
        };
        let aside = Line::from_iter(Grouping::ALL.iter().flat_map(grouping).skip(1));
        let panel = || Panel {
            aside: aside.clone(),
            ..Panel::titled(format!("Cost by {by}").bold())
        };
        let inside = panel().draw(frame.buffer, area);
        let Some(bill) = fetched(frame.buffer, inside, &self.records.bill) else {
            return;
        };
        if bill.rows.is_empty() {
            let advice = "They are read from the transcripts of the agents' CLIs.";
            return vacant(frame.buffer, inside, "No tokens on record.", advice);
        }

        let row = |Row { key, sum }: &Row| {
            let name = match (key.as_deref(), by) {
                (None, _) => "(no task)".into(),
                (Some(name), Grouping::Agent) => board.short(&name.into()).to_owned(),
                (Some(id), Grouping::Task) => {
                    let task = id.parse().ok().and_then(|id| board.message(id));
                    let text = task.map(|it| gist(&it.task)).unwrap_or_default();
                    format!("{id:.8} {text:.60}")
                }
                (Some(key), _) => key.into(),
            };
            (sum.cells(name, count), Style::new())
        };
        let mut rows = vec![(Sum::titles(by), FAINT)];
        rows.extend(bill.rows.iter().map(row));
        rows.push((bill.total.cells("total".into(), count), Style::new().bold()));
        let mut top = table(&rows, inside.width, &[1, 4, 3, 2, 5]);
        let mut lines = top.split_off(1);

        let mut bottom = lines.split_off(bill.rows.len());
        bottom.push(Line::default());
        let note = "The price is an estimate, at the vendors' standard API rates.";
        bottom.extend(excerpt(note, inside.width, 2, FAINT));
        if !bill.unpriced.is_empty() {
            let models = bill.unpriced.join(", ");
            let note = format!("It leaves out these, for want of a price: {models}");
            bottom.extend(excerpt(&note, inside.width, 3, Style::new().magenta()));
        }
        self.draw_figures(frame, area, panel(), [top, lines, bottom]);
    }
}
