//! A text that scrolls. It is broken into rows once for each width, so a picture costs only the
//! rows in sight.

use std::ops::Range;

use protocol::{printable, visible};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::panel::{Panel, more};
use super::text::{breaks, put_lines};

#[derive(Default)]
pub(in crate::dash) struct Sheet {
    text: String,
    paragraphs: Vec<Paragraph>,
    /// The paragraphs that [`Self::leap`] stops at.
    marks: Vec<usize>,
    /// For `width`: each row's paragraph and bytes.
    rows: Vec<(usize, Range<usize>)>,
    width: Option<u16>,
    first: usize,
}

struct Paragraph {
    bytes: Range<usize>,
    style: Style,
    form: Form,
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// Broken between words.
    Prose,
    /// The same, beside this name.
    Field(&'static str),
    /// Broken anywhere, and loses no space.
    Code,
    /// The same behind a bar, so that no line of an agent's can pass for ours.
    Quote,
}

/// The room for the name of a field.
const FIELD: usize = 8;

impl Sheet {
    /// Adds one paragraph. A newline in it is spelt out.
    pub(super) fn push(&mut self, form: Form, text: &str, style: Style) {
        let start = self.text.len();
        match text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            true => self.text += text,
            false => {
                self.text += &printable(&visible(text))
                    .replace('\t', "    ")
                    .replace('\n', "\\n")
            }
        }
        let bytes = start..self.text.len();
        self.paragraphs.push(Paragraph { bytes, style, form });
    }

    pub(super) fn quote(&mut self, text: &str, style: Style) {
        (text.split_terminator('\n')).for_each(|line| self.push(Form::Quote, line, style));
    }

    pub(super) fn gap(&mut self) {
        self.push(Form::Prose, "", Style::new());
    }

    /// Marks the paragraph that comes next.
    pub(super) fn mark(&mut self) {
        self.marks.push(self.paragraphs.len());
    }

    pub(in crate::dash) fn scroll(&mut self, by: isize) {
        self.first = self.first.saturating_add_signed(by);
    }

    /// To the next mark, or the one before.
    pub(in crate::dash) fn leap(&mut self, way: isize) {
        let mut rows = self.marks.iter().map(|&mark| self.row_of(mark));
        self.first = match way > 0 {
            true => rows.find(|&row| row > self.first).unwrap_or(self.first),
            false => rows.rfind(|&row| row < self.first).unwrap_or(0),
        };
    }

    fn row_of(&self, paragraph: usize) -> usize {
        self.rows.partition_point(|row| row.0 < paragraph)
    }

    /// Returns how many rows fit, and whether the last one is in sight.
    pub(super) fn draw(
        &mut self,
        buffer: &mut Buffer,
        area: Rect,
        mut panel: Panel,
    ) -> (usize, bool) {
        let inside = Panel::default().draw(buffer, area);
        self.lay_out(inside.width);
        let (room, len) = (usize::from(inside.height), self.rows.len());
        self.first = self.first.min(len.saturating_sub(room));
        let shown = self.first..len.min(self.first + room);
        panel.foot = more(&shown, len);
        panel.draw(buffer, area);
        put_lines(buffer, inside, shown.clone().map(|row| self.line(row)));
        (room, room > 0 && inside.width > 3 && shown.end == len)
    }

    pub(super) fn lines(&mut self, width: u16) -> impl Iterator<Item = Line<'static>> {
        self.lay_out(width);
        (0..self.rows.len()).map(|row| self.line(row))
    }

    fn line(&self, row: usize) -> Line<'static> {
        let (index, bytes) = self.rows[row].clone();
        let paragraph = &self.paragraphs[index];
        let (is_first, text) = (bytes.start == paragraph.bytes.start, &self.text[bytes]);
        let (margin, text) = match (paragraph.form, is_first) {
            (Form::Prose, _) => (String::new(), text.trim_end()),
            (Form::Field(name), true) => (format!("{name:FIELD$}"), text.trim_end()),
            (Form::Field(_), false) => (" ".repeat(FIELD), text.trim_end()),
            (Form::Code, true) => (String::new(), text),
            (Form::Quote, true) => ("│ ".into(), text),
            (Form::Code | Form::Quote, false) => ("↳ ".into(), text),
        };
        Line::from(vec![
            margin.dim(),
            Span::styled(text.to_owned(), paragraph.style),
        ])
    }

    fn lay_out(&mut self, width: u16) {
        if self.width.replace(width) == Some(width) {
            return;
        }
        let top = self.rows.get(self.first).map_or(0, |row| row.0);
        self.rows.clear();
        let less = |margin: usize| width.saturating_sub(margin as u16).max(1);
        for (index, Paragraph { bytes, form, .. }) in self.paragraphs.iter().enumerate() {
            let text = &self.text[bytes.clone()];
            let rows = match form {
                Form::Prose => breaks(text, width),
                Form::Field(_) => breaks(text, less(FIELD)),
                Form::Code => chop(text, less(0), less(2)),
                Form::Quote => chop(text, less(2), less(2)),
            };
            let place = |row: Range<usize>| (index, bytes.start + row.start..bytes.start + row.end);
            self.rows.extend(rows.into_iter().map(place));
        }
        self.first = self.row_of(top);
    }
}

/// Full rows: the first of one width, and the rest of another.
fn chop(text: &str, first: u16, rest: u16) -> Vec<Range<usize>> {
    let (mut rows, mut start, mut room) = (Vec::new(), 0, usize::from(first));
    if text.is_ascii() {
        while text.len() - start > room {
            rows.push(start..start + room);
            (start, room) = (start + room, rest.into());
        }
    } else {
        for (at, grapheme) in text.grapheme_indices(true) {
            let width = grapheme.width();
            if width > room && start < at {
                rows.push(start..at);
                (start, room) = (at, rest.into());
            }
            room = room.saturating_sub(width);
        }
    }
    rows.push(start..text.len());
    rows
}
