//! Puts the picture together.

use std::time::{Duration, Instant};

use mux::{Canvas, ClientModes, Terminal};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::keys::Recipient;
use super::{Contact, Ui};
use crate::status::Status;
use crate::viewport::Viewport;
use crate::{dialect, ink};

/// How long the last picture stays while a new pane is blank, so that a switch does not flicker.
const BLANK_PATIENCE: Duration = Duration::from_millis(200);
/// The dashboard shows ages in seconds.
const AGE_STEP: Duration = Duration::from_secs(1);

const ENDED: Style = Style::new().reversed();

impl Ui {
    /// Whether [`Self::draw`] has something new to show.
    pub(crate) fn wants_drawing(&self) -> bool {
        let is_early = (self.blank_since).is_some_and(|since| self.now < since + BLANK_PATIENCE);
        match self.contact {
            Contact::Opening => false,
            Contact::Open | Contact::Reopening => self.is_stale && !is_early,
            Contact::Closed => self.is_stale && self.notice.is_some(),
        }
    }

    /// A picture with previews is costly, and holds no echo of a key.
    pub(crate) fn is_preview(&self) -> bool {
        self.shows_dashboard()
    }

    pub(super) fn draw_deadlines(&self) -> [Option<Instant>; 2] {
        [
            self.blank_since.map(|since| since + BLANK_PATIENCE),
            self.shows_dashboard().then(|| self.drawn_at + AGE_STEP),
        ]
    }

    pub(crate) fn draw(&mut self) -> Canvas {
        let mut canvas = Canvas::new(self.size);
        match self.shows_dashboard() {
            _ if self.contact == Contact::Closed => {}
            true => self.draw_dashboard(&mut canvas),
            false => self.draw_window(&mut canvas),
        }
        self.draw_status(&mut canvas);
        if let Some(overlay) = &mut self.overlay {
            canvas.cursor = overlay.draw(&mut canvas, self.taste.ink);
        }
        canvas.modes = self.wanted_modes();
        canvas.title = self.title();
        (self.modes, self.drawn_at, self.is_stale) = (canvas.modes, self.now, false);
        // The dashboard has only now said which panes it shows.
        self.watch();
        canvas
    }

    fn draw_window(&mut self, canvas: &mut Canvas) {
        let Some(viewport) = Viewport::new(&self.world, self.room()) else {
            return;
        };
        viewport.draw_frame(canvas, self.taste.ink);
        for slot in viewport.slots() {
            let mut cursor = None;
            if let Some(copy) = self.copies.get_mut(&slot.pane) {
                cursor = copy.draw(canvas, slot.area, self.taste.ink);
            } else {
                if let Some(mirror) = self.world.mirror(slot.pane) {
                    canvas.draw(slot.area, mirror, slot.origin);
                    let at = mirror.cursor();
                    cursor = slot.locate((at.row, at.col)).filter(|_| at.visible);
                }
                let pane = self.world.visible().find(|pane| pane.id == slot.pane);
                if let Some(how) = pane.and_then(|pane| pane.ended.as_ref()) {
                    let area = slot.area;
                    let row = Rect::new(area.left, area.top + area.rows - 1, area.cols, 1);
                    let mut banner = Buffer::empty(row);
                    banner.set_style(row, ENDED);
                    let text = protocol::printable(&format!(" Ended: {how}"));
                    banner.set_string(row.x, row.y, text, ENDED);
                    self.taste.ink.copy(&banner, canvas);
                    cursor = None;
                }
            }
            if Some(slot.pane) == self.world.active() {
                canvas.cursor = cursor;
            }
        }
    }

    fn draw_dashboard(&mut self, canvas: &mut Canvas) {
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.cols(), self.size.rows()));
        let drawn = self.with_dashboard(|it, board| it.draw(&mut buffer, board));
        self.taste.ink.copy(&buffer, canvas);
        for &(pane, area) in &drawn.previews {
            if let Some(mirror) = self.world.mirror(pane) {
                let top = used_rows(mirror).saturating_sub(area.height);
                canvas.draw(ink::rect(area), mirror, (top, 0));
            }
        }
        self.previews = drawn.previews.iter().map(|&(pane, _)| pane).collect();
        canvas.cursor = drawn.cursor;
        for action in self.with_dashboard(|it, board| it.wants(board)) {
            self.serve_dashboard(action);
        }
    }

    fn draw_status(&mut self, canvas: &mut Canvas) {
        let has_line = self.has_status_line() && !self.shows_dashboard();
        let marks = [
            (self.contact == Contact::Reopening, "reconnecting"),
            (self.is_overdue(), "waiting"),
            (has_line && self.options.read_only, "read-only"),
        ];
        let status = Status {
            world: &self.world,
            prefix: self.prefix(),
            awaits_command: self.chord.is_armed(),
            marks: marks.iter().filter(|it| it.0).map(|it| it.1).collect(),
        };
        self.buttons.clear();
        if let Some(notice) = &self.notice {
            status.draw_notice(&notice.text, notice.until.is_none(), canvas, self.taste.ink);
        }
        if has_line && self.notice.is_none() {
            self.buttons = status.draw(canvas, self.taste.ink);
        } else if self.notice.is_none() || self.contact == Contact::Reopening {
            status.draw_marks(canvas, self.taste.ink);
        }
    }

    /// The terminal takes on the modes of the pane that has the keyboard, so that few keys need
    /// translation. It always marks pastes, or their text could act as keys.
    fn wanted_modes(&self) -> ClientModes {
        let active = self.world.active().map(|pane| self.world.modes(pane));
        let mut modes = match self.recipient() {
            Recipient::Pane(pane) => dialect::widen(self.world.modes(pane)),
            _ => ClientModes {
                focus: active.is_some_and(|modes| modes.focus),
                ..ClientModes::default()
            },
        };
        modes.bracketed_paste = true;
        self.set_mouse_modes(&mut modes);
        modes
    }

    fn title(&self) -> String {
        let mirror = self.world.active().and_then(|pane| self.world.mirror(pane));
        let own = mirror
            .map(Terminal::title)
            .filter(|title| !title.is_empty());
        let session = || self.world.session().map(|it| self.world.name_of(it));
        own.or_else(session)
            .unwrap_or("squadmux")
            .replace(char::is_control, " ")
    }
}

/// Down to the cursor or the last text, whichever is lower.
fn used_rows(mirror: &Terminal) -> u16 {
    let cursor = mirror.cursor().row;
    let mut below = (cursor..mirror.size().rows()).rev();
    below
        .find(|&row| !mirror.row_text(row).is_empty())
        .unwrap_or(cursor)
        + 1
}
