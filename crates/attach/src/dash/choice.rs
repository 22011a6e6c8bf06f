//! The selected item of a list whose order changes.

use std::ops::Range;

/// It holds on to the item. The row matters only once the item has gone.
pub(super) struct Choice<Id> {
    pub(super) id: Option<Id>,
    index: usize,
    /// The first row in sight.
    first: usize,
}

impl<Id> Default for Choice<Id> {
    fn default() -> Self {
        Self {
            id: None,
            index: 0,
            first: 0,
        }
    }
}

impl<Id: Clone + PartialEq> Choice<Id> {
    /// Finds the item in the list as it is now, and goes `by` rows from there.
    pub(super) fn step(&mut self, ids: impl Iterator<Item = Id>, by: isize) {
        let ids = Vec::from_iter(ids);
        let found = ids.iter().position(|id| Some(id) == self.id.as_ref());
        let index = found.unwrap_or(self.index).saturating_add_signed(by);
        self.index = index.min(ids.len().saturating_sub(1));
        self.id = ids.get(self.index).cloned();
    }

    pub(super) fn index(&self) -> usize {
        self.index
    }

    /// The rows to show, of `len`, where `room` of them fit.
    pub(super) fn window(&mut self, len: usize, room: usize) -> Range<usize> {
        let lowest = self.index.saturating_sub(room.saturating_sub(1));
        self.first = (self.first.clamp(lowest, self.index)).min(len.saturating_sub(room));
        self.first..len.min(self.first + room)
    }
}
