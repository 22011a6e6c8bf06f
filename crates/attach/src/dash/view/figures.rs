//! Numbers, and pages of them.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::Frame;
use super::panel::{Panel, more};
use super::text::{gist, put_lines};
use crate::dash::Dashboard;

pub(super) fn changes(files: usize, added: u64, removed: u64) -> String {
    let noun = if files == 1 { "file" } else { "files" };
    format!("{files} {noun}, +{added} -{removed}")
}

/// Such as `9500`, `12.3k` or `4.5M`.
pub(super) fn count(count: u64) -> String {
    match count {
        ..10_000 => count.to_string(),
        10_000..999_950 => format!("{:.1}k", count as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1}M", count as f64 / 1e6),
        _ => format!("{:.1}G", count as f64 / 1e9),
    }
}

/// A name, and then numbers. For want of room the columns in `shed` go, and then names are cut.
pub(super) fn table<const N: usize>(
    rows: &[([String; N], Style)],
    width: u16,
    shed: &[usize],
) -> Vec<Line<'static>> {
    const NAME: usize = 20;
    let width = usize::from(width);
    let mut widths: [usize; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row.0[column].width()).max();
        widest.unwrap_or(0) + if column > 0 { 2 } else { 0 }
    });
    let numbers = |widths: &[usize; N]| widths[1..].iter().sum::<usize>();
    for &column in shed {
        if widths[0].min(NAME) + numbers(&widths) > width {
            widths[column] = 0;
        }
    }
    let room = widths[0].min(width.saturating_sub(numbers(&widths)).max(6));
    let line = |(cells, style): &([String; N], Style)| {
        let mut text = gist(&cells[0]);
        if text.width() > room {
            while text.width() >= room && text.pop().is_some() {}
            text.push('…');
        }
        text += &" ".repeat(room.saturating_sub(text.width()));
        for (cell, width) in cells.iter().zip(widths).skip(1).filter(|it| it.1 > 0) {
            text += &format!("{cell:>width$}");
        }
        Line::styled(text, *style)
    };
    rows.iter().map(line).collect()
}

impl Dashboard {
    /// `lines` scroll between `top` and `bottom`, which stay if there is room for that.
    pub(super) fn draw_figures(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        mut panel: Panel,
        [mut top, mut lines, mut bottom]: [Vec<Line>; 3],
    ) {
        let height = usize::from(Panel::default().draw(frame.buffer, area).height);
        if top.len() + bottom.len() + 2 > height {
            lines.splice(..0, top.drain(..));
            lines.append(&mut bottom);
        }
        let (room, len) = (height - top.len() - bottom.len(), lines.len());
        let first = self.records.scroll.min(len.saturating_sub(room));
        (self.records.scroll, self.map.in_sight) = (first, room);
        panel.foot = more(&(first..len.min(first + room)), len);
        let inside = panel.draw(frame.buffer, area);
        let shown = lines.into_iter().skip(first).take(room);
        put_lines(
            frame.buffer,
            inside,
            top.into_iter().chain(shown).chain(bottom),
        );
    }
}
