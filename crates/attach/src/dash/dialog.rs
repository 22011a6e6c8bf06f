//! The prompts that take all keys while they are open.

use mux::{Key, KeyCode};
use protocol::limits;

use super::deed::Deed;
use super::draft::Draft;
use super::errand::Purpose;
use super::keys::{self, Command, Verb};
use super::{Action, Board, Dashboard, Notice};
use crate::line::Line;

/// Unsent texts that are kept. The oldest goes first.
const DRAFTS: usize = 32;

pub(super) enum Dialog {
    Filter,
    Search,
    Compose(Draft),
    Confirm(Draft),
    /// From this row.
    Help(usize),
    /// Why the user is here unasked.
    Arrival(String),
}

impl Dashboard {
    /// For a user who may still be typing into a session that has ended: no letter is a command
    /// until they have seen where they are.
    pub(crate) fn arrive(&mut self, why: String) {
        if let Some(Dialog::Compose(draft)) = self.dialog.replace(Dialog::Arrival(why)) {
            self.keep(draft);
        }
    }

    pub(super) fn begin(&mut self, verb: Verb, board: &Board) -> Option<Action> {
        let deed = Deed::new(verb, self.subject(board), board);
        let deed = deed.map_err(|why| self.complain(why)).ok()?;
        if let Some(job) = deed.job().and_then(|who| self.running_job(who.id)) {
            self.complain(format!("Wait for {}'s {} to end.", job.who.short, job.verb));
            return None;
        }
        if let Deed::Approve(plea) | Deed::Always(plea) = &deed
            && self.queue.seen != Some(plea.id)
        {
            self.queue.is_full = true;
            self.notice = Some(Notice::Plain(
                "Not approved: first read it to its end.".into(),
            ));
            return None;
        }
        let kept = (self.drafts.iter()).rposition(|it| it.deed.shares_draft(&deed));
        let body = kept.map_or_else(Line::default, |index| self.drafts.remove(index).body);
        let draft = Draft { deed, body };
        self.dialog = Some(match draft.deed {
            _ if draft.deed.prompt().is_some() => Dialog::Compose(draft),
            _ if draft.deed.warning().is_some() => Dialog::Confirm(draft),
            _ => return self.submit(draft, board),
        });
        None
    }

    pub(super) fn dialog_key(&mut self, dialog: Dialog, key: Key, board: &Board) -> Option<Action> {
        let name = key.to_string();
        let gives_up = matches!(name.as_str(), "Escape" | "C-c" | "C-g");
        match dialog {
            Dialog::Help(first) => {
                if let Some(Command::Row(way)) = keys::command(key).filter(|_| self.map.cuts_help) {
                    self.dialog = Some(Dialog::Help(first.saturating_add_signed(way)));
                }
            }
            Dialog::Arrival(_) if gives_up || name == "Enter" => {}
            Dialog::Arrival(_) => self.dialog = Some(dialog),
            Dialog::Confirm(draft) if name == "y" => match &draft.deed {
                Deed::Always(plea) if self.queue.seen_rule != Some(plea.id) => {
                    self.complain("Not approved: the whole rule was not in sight.".into());
                }
                _ => return self.submit(draft, board),
            },
            Dialog::Confirm(_) => {}
            Dialog::Filter => {
                if gives_up {
                    self.filter = Line::default();
                } else if key.code != KeyCode::Enter {
                    self.filter.key(key);
                    self.dialog = Some(Dialog::Filter);
                }
                self.settle(board);
            }
            Dialog::Search if gives_up => self.records.edit(|query| *query = Line::default()),
            Dialog::Search if key.code == KeyCode::Enter => {}
            Dialog::Search => {
                self.records.edit(|query| _ = query.key(key));
                self.dialog = Some(dialog);
            }
            Dialog::Compose(draft) if name == "Enter" => return self.submit(draft, board),
            Dialog::Compose(draft) if gives_up => {
                if let Some(hint) = self.keep(draft) {
                    self.notice = Some(Notice::Plain(hint));
                }
            }
            Dialog::Compose(mut draft) => {
                match key.code == KeyCode::Enter || name == "C-j" {
                    true => draft.body.insert("\n"),
                    false => draft.body.key(key),
                };
                self.dialog = Some(Dialog::Compose(draft));
            }
        }
        None
    }

    /// With no prompt open a paste does nothing, for its letters would be commands.
    pub(crate) fn paste(&mut self, text: &str) {
        if let Some(Dialog::Filter) = self.dialog {
            self.filter.paste(text);
        } else if let Some(Dialog::Search) = self.dialog {
            self.records.edit(|query| query.paste(text));
        } else if let Some(Dialog::Compose(draft)) = &mut self.dialog
            && !draft.body.insert(text)
        {
            self.complain(format!("Not pasted: {}.", limits::oversized_body()));
        }
    }

    fn submit(&mut self, draft: Draft, board: &Board) -> Option<Action> {
        let (verb, object) = (draft.deed.verb(), draft.deed.object());
        match draft.request(board) {
            Ok(request) => {
                match draft.deed.job() {
                    Some(who) => self.begin_job(who.clone(), verb, board.now),
                    None => self.notice = Some(Notice::Plain(format!("{object}: {verb}…"))),
                }
                self.queue.is_full = false;
                Some(Purpose::Do(draft.into()).ask(request))
            }
            Err(why) => {
                self.complain(format!("Cannot {verb}: {why}."));
                if draft.deed.prompt().is_some() {
                    self.dialog = Some(Dialog::Compose(draft));
                }
                None
            }
        }
    }

    /// Keeps a text for the next prompt of its kind, and returns how to get it back.
    pub(super) fn keep(&mut self, draft: Draft) -> Option<String> {
        let (_, key) = (draft.deed.prompt()).filter(|_| !draft.body.text().is_empty())?;
        if self.drafts.len() == DRAFTS {
            self.drafts.remove(0);
        }
        self.drafts.push(draft);
        Some(format!("Your text is kept: {key} opens it again."))
    }
}
