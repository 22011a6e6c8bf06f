//! Frames, and the tables in them.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Alignment, Margin, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::text::{columns, put, put_right, rows, width, wrap};
use crate::dash::feed::Feed;

/// Never a grey of its own, which some background would swallow.
pub(super) const FAINT: Style = Style::new().dim();

#[derive(Default)]
pub(super) struct Panel<'a> {
    pub(super) title: Line<'a>,
    /// At the top right, if there is room.
    pub(super) aside: Line<'a>,
    /// At the bottom left.
    pub(super) foot: Line<'a>,
    /// The border's, if it is not to be faint.
    pub(super) accent: Option<Style>,
    pub(super) is_heavy: bool,
}

impl<'a> Panel<'a> {
    pub(super) fn titled(title: impl Into<Line<'a>>) -> Self {
        let title = title.into();
        Self {
            title,
            ..Self::default()
        }
    }

    /// Returns the room inside. An area too small for a frame gets none.
    pub(super) fn draw(self, buffer: &mut Buffer, area: Rect) -> Rect {
        Clear.render(area, buffer);
        if area.height < 3 || area.width < 12 {
            return area;
        }
        let border = match self.is_heavy {
            true => BorderType::Thick,
            false => BorderType::Rounded,
        };
        let block = Block::bordered().border_type(border);
        (block.border_style(self.accent.unwrap_or(FAINT))).render(area, buffer);

        let edges = area.inner(Margin::new(1, 0));
        let rest = put(buffer, edges, padded(self.title));
        if width(&self.aside) + 3 <= rest.width {
            put_right(buffer, rest, padded(self.aside));
        }
        let bottom = rows(edges, area.height - 1)[1];
        put(
            buffer,
            columns(bottom, bottom.width - 2)[0],
            padded(self.foot),
        );
        area.inner(Margin::new(2, 1))
    }
}

fn padded(mut line: Line) -> Line {
    if line.width() > 0 {
        line.spans.insert(0, " ".into());
        line.spans.push(" ".into());
    }
    line
}

/// A rule across a panel, on the first row of `inside`, which is part of the room in it.
pub(super) fn rule(buffer: &mut Buffer, inside: Rect) -> Rect {
    let rule = "╌".repeat(inside.width.into());
    put(buffer, inside, Line::styled(rule, FAINT));
    rows(inside, 1)[1]
}

/// Says why there is nothing to show, and what to do.
pub(super) fn vacant(buffer: &mut Buffer, area: Rect, what: &str, advice: &str) {
    let mut lines = wrap(what, area.width, Style::new().bold());
    lines.extend(wrap(advice, area.width, Style::new()));
    let area = rows(area, area.height.saturating_sub(lines.len() as u16) / 2)[1];
    for (row, line) in area.rows().zip(lines) {
        let margin = row.width.saturating_sub(width(&line)) / 2;
        put(buffer, columns(row, margin)[1], line);
    }
}

/// What has been fetched. If there is nothing, it says why.
pub(super) fn fetched<'a, T>(buffer: &mut Buffer, area: Rect, feed: &'a Feed<T>) -> Option<&'a T> {
    match &feed.answer {
        Some(Ok(value)) => return Some(value),
        Some(Err(why)) => vacant(buffer, area, "Cannot show this.", why),
        None => vacant(buffer, area, "", "Looking…"),
    }
    None
}

/// Says what a list has out of sight.
pub(super) fn more(shown: &Range<usize>, len: usize) -> Line<'static> {
    let hidden = [('↑', shown.start), ('↓', len - shown.end)].into_iter();
    let words = hidden
        .filter(|it| it.1 > 0)
        .map(|(way, n)| format!("{way} {n} more"));
    Vec::from_iter(words).join("  ").into()
}

/// Columns as wide as their widest cell, with the rest of the row left to the caller.
pub(super) struct Table<const N: usize> {
    widths: [u16; N],
}

impl<const N: usize> Table<N> {
    pub(super) fn new<'a>(rows: impl Iterator<Item = &'a [Line<'a>; N]>, most: u16) -> Self {
        let mut widths = [0; N];
        for row in rows {
            for (widest, cell) in widths.iter_mut().zip(row) {
                *widest = width(cell).clamp(*widest, most);
            }
        }
        Self { widths }
    }

    pub(super) fn row(&self, buffer: &mut Buffer, mut area: Rect, cells: &[Line; N]) -> Rect {
        for (cell, width) in cells.iter().zip(self.widths).filter(|it| it.1 > 0) {
            let [own, rest] = columns(area, width);
            match cell.alignment {
                Some(Alignment::Right) => put_right(buffer, own, cell.clone()),
                _ => put(buffer, own, cell.clone()),
            };
            area = columns(rest, 2)[1];
        }
        area
    }
}

/// Inverts a row that has been drawn, and the margins beside it. Only a loud sign keeps its colour.
pub(super) fn highlight(buffer: &mut Buffer, row: Rect) {
    let row = row.outer(Margin::new(1, 0)).intersection(buffer.area);
    for position in row.positions() {
        let cell = &mut buffer[position];
        if !cell.modifier.contains(Modifier::BOLD) {
            cell.fg = Color::Reset;
        }
        cell.set_style(Style::new().not_dim().reversed());
    }
}
