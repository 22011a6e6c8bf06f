//! The review queue, and the chosen item in detail.

use protocol::review::{Item, Kind};
use protocol::visible;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Line;

use super::figures::changes;
use super::messages::draw_message;
use super::panel::{Panel, Table, fetched, highlight, more, vacant};
use super::text::{age, columns, gist, label, put, put_lines, rows, wrap};
use super::{Frame, LOW, Sheet, WIDE};
use crate::attention::Sign;
use crate::dash::review::Queue;
use crate::dash::{Board, Dashboard, Spot};

impl Dashboard {
    pub(super) fn draw_review(&mut self, frame: &mut Frame, area: Rect) {
        let len = self.queue.list(self.filter.text()).len();
        let [list, detail] = match self.queue.chosen().cloned() {
            Some(item) if self.queue.is_full => return self.draw_request(frame, area, &item),
            Some(_) if area.width >= WIDE => columns(area, area.width / 2),
            Some(_) if area.height >= LOW => {
                rows(area, (len.min(1000) as u16 + 2).min(area.height * 2 / 5))
            }
            _ => return self.draw_items(frame, area),
        };
        self.draw_detail(frame, detail);
        self.draw_items(frame, list);
    }

    fn draw_items(&mut self, frame: &mut Frame, area: Rect) {
        let (board, filter) = (frame.board, self.filter.text());
        let len = self.queue.list(filter).len();
        let shown = (self.queue.choice).window(len, area.height.saturating_sub(2).max(1).into());
        let panel = Panel {
            foot: more(&shown, len),
            ..Panel::titled("Review".bold())
        };
        let inside = panel.draw(frame.buffer, area);
        let items = self.queue.list(filter);
        if items.is_empty() {
            let (what, advice) = match fetched(frame.buffer, inside, &self.queue.items) {
                None => return,
                Some(all) if all.is_empty() => (
                    "Nothing needs you.",
                    "Requests, questions, failures and finished work come here.",
                ),
                Some(_) => ("No item matches.", "Esc clears the filter."),
            };
            return vacant(frame.buffer, inside, what, advice);
        }

        let cells = |item: &&Item| {
            [
                label(sign(item, board)),
                gist(board.short(&item.agent)).bold().into(),
                age(item.since, board.now).dim().into_right_aligned_line(),
            ]
        };
        let cells = Vec::from_iter(items.iter().map(cells));
        let table = Table::new(cells.iter(), (inside.width / 4).max(10));
        self.map.in_sight = shown.len();
        for (row, index) in inside.rows().zip(shown) {
            let item = items[index];
            let rest = table.row(frame.buffer, row, &cells[index]);
            let figures = (item.changes).map(|it| changes(it.files, it.added, it.removed) + ": ");
            let summary = gist(&visible(&item.summary)).into();
            put(
                frame.buffer,
                rest,
                vec![figures.unwrap_or_default().cyan(), summary],
            );
            if self.queue.choice.id.as_ref() == Some(&item.id) {
                highlight(frame.buffer, row);
            }
            self.map.spots.push((row, Spot::Item(item.id.clone())));
        }
    }

    fn draw_detail(&mut self, frame: &mut Frame, area: Rect) {
        let board = frame.board;
        let Some(item) = self.queue.chosen().cloned() else {
            return;
        };
        match (
            item.kind,
            self.queue.message(&item, board),
            board.named(&item.agent),
        ) {
            (Kind::Approval, ..) => self.draw_request(frame, area, &item),
            (_, Some(task), _) => _ = draw_message(frame, area, task, 0),
            (Kind::Blocked | Kind::Dead, _, Some(agent)) => {
                self.draw_preview(frame, area, agent);
                // A click here is not for the list of agents.
                self.map.spots.pop();
            }
            (.., agent) => {
                let inside = panel(&item, board).draw(frame.buffer, area);
                let reason = agent.filter(|_| item.task.is_none()).map(|it| &it.reason);
                let lines = wrap(reason.unwrap_or(&item.summary), inside.width, Style::new());
                put_lines(frame.buffer, inside, lines);
            }
        }
    }

    fn draw_request(&mut self, frame: &mut Frame, area: Rect, item: &Item) {
        let (board, queue) = (frame.board, &mut self.queue);
        let mut panel = panel(item, board);
        let Some(approval) = queue.approval(item, board) else {
            let inside = panel.draw(frame.buffer, area);
            if Queue::has_lapsed(item, board) {
                let advice = if queue.is_full {
                    "Esc goes back."
                } else {
                    "↑ or ↓ moves on."
                };
                vacant(
                    frame.buffer,
                    inside,
                    "This request no longer waits.",
                    advice,
                );
            } else {
                fetched(frame.buffer, inside, &queue.approvals);
            }
            return;
        };
        let id = approval.id;
        panel.aside = format!("denied in {}", age(board.now, approval.deadline)).into();
        if queue.sheet.as_ref().is_none_or(|it| it.0 != id) {
            queue.sheet = Some((id, Sheet::of_act(&approval.act)));
        }
        if let Some((_, sheet)) = &mut queue.sheet {
            let (room, shows_end) = sheet.draw(frame.buffer, area, panel);
            self.map.in_sight = room;
            if shows_end {
                queue.seen = Some(id);
            }
        }
    }
}

fn panel(item: &Item, board: &Board) -> Panel<'static> {
    let sign = sign(item, board);
    let mut title = Line::from(vec![gist(board.short(&item.agent)).bold(), "  ".into()]);
    title.extend(label(sign));
    title.push_span(format!(" {}", item.id).dim());
    Panel {
        accent: (!Queue::has_lapsed(item, board)).then(|| sign.style.not_bold()),
        ..Panel::titled(title)
    }
}

fn sign(item: &Item, board: &Board) -> Sign {
    let word = item.kind.as_str();
    match item.kind {
        _ if Queue::has_lapsed(item, board) => Sign::quiet('■', "closed", Color::Reset),
        Kind::Dead | Kind::Failed => Sign::loud('✗', word, Color::Red),
        Kind::Approval | Kind::Blocked => Sign::loud('!', word, Color::Red),
        Kind::Question => Sign::loud('?', word, Color::Magenta),
        Kind::Budget => Sign::loud('$', word, Color::Magenta),
        Kind::Finished => Sign::quiet('✓', word, Color::Green),
    }
}
