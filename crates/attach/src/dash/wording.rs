//! How a deed is put to the user.

use protocol::agent::Action;
use protocol::checkout::Direction;
use protocol::{Code, Error};

use super::deed::Deed;

impl Deed {
    /// Such as `restart`.
    pub(super) fn verb(&self) -> &'static str {
        self.words().0
    }

    /// A job has no second word, since its answer tells how it went.
    fn words(&self) -> (&'static str, &'static str) {
        match self {
            Self::Send(_) => ("send", "Sent to"),
            Self::Reply(_) => ("reply", "Replied to"),
            Self::Cancel(_) => ("cancel", "Cancelled"),
            Self::Retry(_) => ("retry", "Queued again:"),
            Self::Steer(_, Action::Stop) => ("stop", "Stopped"),
            Self::Steer(_, Action::Start { .. }) => ("start", "Started"),
            Self::Steer(_, Action::Restart { .. }) => ("restart", "Restarted"),
            Self::Steer(_, Action::Interrupt) => ("interrupt", "Interrupted"),
            Self::Steer(_, Action::Freeze) => ("freeze", "Froze"),
            Self::Steer(_, Action::Unfreeze) => ("unfreeze", "Unfroze"),
            Self::Approve(_) => ("approve", "Approved"),
            Self::Always(_) => ("always approve", "Added the rule, and approved"),
            Self::Deny(_) => ("deny", "Denied"),
            Self::Acknowledge(_) => ("acknowledge", "Acknowledged"),
            Self::Comment(..) => ("comment", "Sent your comments to"),
            Self::Resume(_) => ("resume", "Resumed"),
            Self::Merge(_, direction) => (direction.as_str(), ""),
            Self::SendBack(..) => ("send back", ""),
            Self::Propose(_) => ("pull request", ""),
            Self::Pause(_) => ("pause", ""),
        }
    }

    /// Such as `backend`, or `3f2a91c0 for backend`.
    pub(super) fn object(&self) -> String {
        match self {
            Self::Send(who)
            | Self::Steer(who, _)
            | Self::Comment(who, _)
            | Self::Merge(who, _)
            | Self::SendBack(who, _)
            | Self::Propose(who)
            | Self::Pause(who)
            | Self::Resume(who) => who.short.clone(),
            Self::Reply(about) => about.agent.clone(),
            Self::Cancel(it) | Self::Retry(it) => format!("{} for {}", it.id.short(), it.agent),
            Self::Approve(it) | Self::Always(it) | Self::Deny(it) => {
                format!("{} of {}", it.id.short(), it.agent)
            }
            Self::Acknowledge(it) => format!("{} of {}", it.id, it.agent),
        }
    }

    pub(super) fn done(&self) -> String {
        format!("{} {}.", self.words().1, self.object())
    }

    pub(super) fn failure(&self, error: &Error) -> String {
        match (error.code, self, self.verb()) {
            (Code::Disconnected, _, verb) => {
                format!("The {verb} may or may not have worked: {error}")
            }
            (_, Self::Propose(_), _) => format!("Cannot open a pull request: {error}"),
            (.., verb) => format!("Cannot {verb}: {error}"),
        }
    }

    /// The title of its confirmation.
    pub(super) fn question(&self) -> String {
        let ((initial, tail), object) = (self.verb().split_at(1), self.object());
        match self {
            Self::Propose(_) => format!("Open a pull request for {object}?"),
            Self::SendBack(..) => format!("Send it back to {object}?"),
            _ => format!("{}{tail} {object}?", initial.to_uppercase()),
        }
    }

    /// What to know before agreeing, if the deed is one to confirm.
    pub(super) fn warning(&self) -> Option<&str> {
        Some(match self {
            Self::Cancel(about) | Self::Retry(about) => &about.text,
            Self::Steer(_, Action::Restart { .. }) => {
                "Its process ends and starts again. An open task is cut off."
            }
            Self::Steer(_, Action::Stop) => {
                "Its process ends, and an open task is cut off. Its queue is kept."
            }
            Self::Always(_) => "This is added to the project's rules:",
            Self::Merge(_, Direction::IntoBase) => {
                "Its open work is committed, and its branch is merged into its base if the \
                 project's check passes."
            }
            Self::Merge(_, Direction::FromBase) => {
                "Its open work is committed, and what is new in its base is merged into its branch."
            }
            Self::SendBack(..) => {
                "It is tried again. If it fails again, the agent gets that as a task; if not, it \
                 is merged."
            }
            Self::Propose(_) => {
                "Its open work is committed, its branch is pushed, and `gh` opens a pull request."
            }
            Self::Pause(_) => {
                "It stops, its work is committed, and its worktree is removed, with the files that \
                 git ignores. Its branch and its queue are kept."
            }
            _ => return None,
        })
    }

    /// If the deed takes a text: the start of the editor's title, and the key that opens that.
    pub(super) fn prompt(&self) -> Option<(&'static str, char)> {
        match self {
            Self::Send(_) => Some(("New task for ", 's')),
            Self::Reply(_) => Some(("Reply to ", 'r')),
            Self::Deny(_) => Some(("Reason, if any, to deny ", 'D')),
            Self::Comment(..) => Some(("Comments, as a task for ", 'C')),
            _ => None,
        }
    }

    /// What that text answers.
    pub(super) fn quote(&self) -> Option<&str> {
        match self {
            Self::Reply(about) => Some(&about.text),
            Self::Deny(plea) => Some(&plea.summary),
            _ => None,
        }
    }
}
