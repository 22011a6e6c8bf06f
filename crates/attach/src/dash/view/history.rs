//! The hits of a search, two rows each.

use protocol::history::Hit;
use protocol::{printable, visible};
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::Frame;
use super::panel::{Panel, Table, fetched, highlight, more, vacant};
use super::text::{age, columns, gist, put, rows};
use crate::dash::{Board, Dashboard, Spot};

const MATCH: Style = Style::new().magenta().bold().underlined();

impl Dashboard {
    pub(super) fn draw_history(&mut self, frame: &mut Frame, area: Rect) {
        let records = &mut self.records;
        let query = gist(records.query.text());
        let (len, total) = (records.hits.get()).map_or((0, 0), |it| (it.hits.len(), it.total));
        let room = usize::from(area.height.saturating_sub(2) / 2).max(1);
        let shown = records.hit.window(len, room);
        let (title, order) = match query.is_empty() {
            true => (Line::from("History".bold()), "newest"),
            false => (
                vec!["History: ".bold(), query.clone().into()].into(),
                "best",
            ),
        };
        let aside = match total {
            0 => String::new(),
            _ if len < total => format!("the {order} {len} of {total}"),
            _ => format!("{total}, the {order} first"),
        };
        let panel = Panel {
            aside: aside.dim().into(),
            foot: more(&shown, len),
            ..Panel::titled(title)
        };
        let mut free = panel.draw(frame.buffer, area);
        let Some(found) = fetched(frame.buffer, free, &records.hits) else {
            return;
        };
        if found.hits.is_empty() {
            let (what, advice) = match query.is_empty() {
                true => (
                    "No history yet.",
                    "Tasks, results and tool calls go on record.",
                ),
                false => ("Nothing found.", "A record has to hold all of the words."),
            };
            return vacant(frame.buffer, free, what, advice);
        }

        let cells = Vec::from_iter(found.hits.iter().map(|hit| cells(hit, frame.board)));
        let table = Table::new(cells.iter(), (free.width / 4).max(9));
        self.map.in_sight = shown.len();
        for index in shown {
            let [own, below] = rows(free, 2);
            let [head, text] = rows(own, 1);
            free = below;
            table.row(frame.buffer, head, &cells[index]);
            let text = columns(text, 2)[1];
            put(frame.buffer, text, marked(&found.hits[index], text.width));
            if records.hit.id == Some(index) && !head.is_empty() {
                highlight(frame.buffer, head);
            }
            self.map.spots.push((own, Spot::Hit(index)));
        }
    }
}

fn cells(Hit { record, .. }: &Hit, board: &Board) -> [Line<'static>; 5] {
    [
        gist(board.short(&record.agent)).bold().into(),
        record.kind.as_str().into(),
        gist(record.status.as_deref().unwrap_or_default()).into(),
        format!("{} ago", age(record.at, board.now))
            .dim()
            .into_right_aligned_line(),
        record
            .task
            .map(|id| id.short())
            .unwrap_or_default()
            .dim()
            .into(),
    ]
}

/// It starts late if the first match would be out of sight.
fn marked(Hit { record, matches }: &Hit, width: u16) -> Line<'static> {
    let piece = |text: Option<&str>| {
        printable(&visible(
            &text.unwrap_or_default().replace(['\r', '\n', '\t'], " "),
        ))
    };
    let (mut spans, mut from) = (Vec::new(), 0);
    for range in matches {
        spans.push(Span::raw(piece(record.text.get(from..range.start))));
        spans.push(Span::styled(piece(record.text.get(range.clone())), MATCH));
        from = range.end;
    }
    spans.push(Span::raw(piece(record.text.get(from..))));
    if let [lead, first, ..] = &mut spans[..]
        && lead.content.width() + first.content.width() >= width.into()
    {
        let kept = lead.content.char_indices().rev().take((width / 4).into());
        let start = kept.last().map_or(0, |(at, _)| at);
        *lead = format!("…{}", &lead.content[start..]).into();
    }
    spans.into()
}
