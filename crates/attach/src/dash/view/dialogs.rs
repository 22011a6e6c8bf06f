//! The editor of a message, and the confirmation.

use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::hints::hint;
use super::panel::{Panel, rule};
use super::text::{breaks, excerpt, put_lines, rows};
use super::{Frame, Sheet};
use crate::dash::deed::Deed;
use crate::dash::draft::Draft;

/// It takes the bottom of `area`, so that the agent's screen stays in sight. Returns the rest.
pub(super) fn draw_editor(frame: &mut Frame, area: Rect, draft: &Draft) -> Rect {
    let (title, _) = draft.deed.prompt().unwrap_or_default();
    let question = draft.deed.quote();
    // One column is for the cursor after a full row.
    let width = area.width.saturating_sub(5).max(1);
    let question = question.filter(|_| area.height >= 12);
    let question = question.map(|text| excerpt(text, width, 3, Style::new().italic()));
    let (text, cursor) = (draft.body.text().replace('\t', " "), draft.body.cursor());
    let lines = breaks(&text, width);

    let above = question.as_ref().map_or(0, |lines| lines.len() + 1);
    let height = lines.len().clamp(2, usize::from(area.height / 3).max(2)) + above + 2;
    let [rest, own] = rows(area, area.height.saturating_sub(height as u16));
    let mut panel = prominent(vec![title.into(), draft.deed.object().bold()]);
    if lines.len() > 1 {
        panel.aside = format!("{} bytes", text.len()).dim().into();
    }
    let mut inside = panel.draw(frame.buffer, own);
    if let Some(question) = question {
        let [top, below] = rows(inside, question.len() as u16);
        put_lines(frame.buffer, top, question);
        inside = rule(frame.buffer, below);
    }
    if !inside.is_empty() {
        let row = lines.partition_point(|line| line.start <= cursor) - 1;
        let first = row.saturating_sub(usize::from(inside.height) - 1);
        let shown = lines[first..]
            .iter()
            .map(|it| text[it.clone()].trim_end().into());
        put_lines(frame.buffer, inside, shown);
        let col = (text[lines[row].start..cursor].width() as u16).min(inside.width - 1);
        frame.drawn.cursor = Some((inside.y + (row - first) as u16, inside.x + col));
    }
    rest
}

/// Also returns whether all of it is in sight.
pub(super) fn draw_confirmation(frame: &mut Frame, area: Rect, deed: &Deed) -> (Rect, bool) {
    let (verb, warning) = (deed.verb(), deed.warning().unwrap_or_default());
    let (width, room) = (area.width.saturating_sub(4), area.height.saturating_sub(3));
    let mut lines = excerpt(warning, width, 3, Style::new());
    if let Deed::Always(plea) = deed {
        let mut rule = Sheet::default();
        rule.quote(
            plea.rule.as_deref().unwrap_or_default().trim(),
            Style::new(),
        );
        lines.extend(rule.lines(width).take(usize::from(room) + 1));
    }
    let is_whole = lines.len() <= room.into() && width >= 8;
    lines.truncate(room.into());
    let mut keys = Line::from(vec![" y ".bold().reversed(), format!(" {verb}  ").into()]);
    keys.extend(hint("any other key", "goes back"));
    lines.push(keys);
    (draw_below(frame, area, deed.question(), lines), is_whole)
}

pub(super) fn draw_arrival(frame: &mut Frame, area: Rect, why: &str) -> Rect {
    let lines = vec![hint("Enter or Esc", "goes on; until then, keys do nothing")];
    draw_below(frame, area, why.into(), lines)
}

/// Like the editor, it covers nothing.
fn draw_below(frame: &mut Frame, area: Rect, title: String, lines: Vec<Line>) -> Rect {
    let [rest, own] = rows(area, area.height.saturating_sub(lines.len() as u16 + 2));
    let inside = prominent(title.bold()).draw(frame.buffer, own);
    put_lines(frame.buffer, inside, lines);
    rest
}

pub(super) fn prominent<'a>(title: impl Into<Line<'a>>) -> Panel<'a> {
    Panel {
        accent: Some(Style::new()),
        is_heavy: true,
        ..Panel::titled(title)
    }
}
