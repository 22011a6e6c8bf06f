//! The review queue, and the guard on what is approved from it.

use protocol::approval::{Approval, Approvals};
use protocol::message::{Get, Message};
use protocol::review::{Item, Kind, Review};
use protocol::{ApprovalId, Error, MessageId};
use serde_json::Value;

use super::board::matches;
use super::choice::Choice;
use super::errand::Purpose;
use super::feed::Feed;
use super::view::Sheet;
use super::{Action, Board};

#[derive(Default)]
pub(super) struct Queue {
    pub(super) items: Feed<Vec<Item>>,
    pub(super) choice: Choice<String>,
    /// The chosen request, once it has gone. It keeps its row until the user moves on, so that no
    /// other can slide under a finger that was about to approve.
    lapsed: Option<(usize, Item)>,
    /// An item has only the start of its command.
    pub(super) approvals: Feed<Vec<Approval>>,
    /// The chosen item's, if the flow lacks it.
    pub(super) task: Feed<Message>,
    task_id: Option<MessageId>,
    /// The chosen request's text, and whether that covers the page.
    pub(super) sheet: Option<(ApprovalId, Sheet)>,
    pub(super) is_full: bool,
    /// The last request whose command has been drawn to its end, and the last whose rule has.
    pub(super) seen: Option<ApprovalId>,
    pub(super) seen_rule: Option<ApprovalId>,
}

impl Queue {
    /// For a new visit, which starts at what is most urgent by then.
    pub(super) fn forget(&mut self) {
        (self.items.answer, self.choice, self.lapsed) = Default::default();
    }

    pub(super) fn outdate(&mut self) {
        self.items.outdate();
        self.approvals.outdate();
    }

    pub(super) fn wants(&mut self, board: &Board) -> Vec<Action> {
        let mut asks = Vec::new();
        if board.requests() > 0 && self.approvals.is_due() {
            asks.push(Purpose::Approvals.ask(Approvals {}));
        }
        if self.items.is_due() {
            asks.push(Purpose::Review.ask(Review {}));
        }
        let task = self.chosen().filter(|it| it.kind != Kind::Approval);
        if let Some(id) = task.and_then(|it| it.task)
            && board.message(id).is_none()
        {
            if self.task_id.replace(id) != Some(id) {
                self.task.outdate();
            }
            if self.task.is_due() {
                asks.push(Purpose::Task.ask(Get { id: id.to_string() }));
            }
        }
        asks
    }

    pub(super) fn take(&mut self, answer: Result<Value, Error>) {
        let request = self.chosen().filter(|it| it.kind == Kind::Approval);
        let request = request.cloned();
        self.items.take(answer);
        let is_listed = |it: &Item| {
            self.items
                .get()
                .into_iter()
                .flatten()
                .any(|new| new.id == it.id)
        };
        self.lapsed = (request.filter(|it| !is_listed(it))).map(|it| (self.choice.index(), it));
    }

    fn all(&self) -> Vec<&Item> {
        let mut items = Vec::from_iter(self.items.get().into_iter().flatten());
        if let Some((index, item)) = &self.lapsed {
            items.insert(items.len().min(*index), item);
        }
        items
    }

    pub(super) fn list(&self, filter: &str) -> Vec<&Item> {
        let mut items = self.all();
        items.retain(|it| {
            matches(
                filter,
                &[&it.id, it.agent.as_str(), it.kind.as_str(), &it.summary],
            )
        });
        items
    }

    pub(super) fn find(&self, id: &str) -> Option<&Item> {
        self.all().into_iter().find(|item| item.id == id)
    }

    pub(super) fn chosen(&self) -> Option<&Item> {
        self.find(self.choice.id.as_ref()?)
    }

    pub(super) fn step(&mut self, filter: &str, by: isize) {
        let ids = Vec::from_iter(self.list(filter).iter().map(|it| it.id.clone()));
        self.choice.step(ids.into_iter(), by);
        let chosen = self.choice.id.as_ref();
        (self.lapsed).take_if(|(_, item)| by != 0 || Some(&item.id) != chosen);
    }

    /// The agents know first that a request has been answered.
    pub(super) fn has_lapsed(item: &Item, board: &Board) -> bool {
        let mut open = board.agents.iter().flat_map(|agent| &agent.approvals);
        item.kind == Kind::Approval && !open.any(|id| id.short() == item.id)
    }

    pub(super) fn approval(&self, item: &Item, board: &Board) -> Option<&Approval> {
        let is_open = item.kind == Kind::Approval && !Self::has_lapsed(item, board);
        let mut all = self.approvals.get().filter(|_| is_open)?.iter();
        all.find(|it| it.id.short() == item.id && it.agent == item.agent)
    }

    pub(super) fn message<'a>(&'a self, item: &Item, board: &Board<'a>) -> Option<&'a Message> {
        let id = item.task?;
        (board.message(id)).or(self.task.get().filter(|it| it.id == id))
    }
}
