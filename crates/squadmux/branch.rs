//! The branch of an agent that has a [worktree](crate::AgentSpec::worktree).

use std::path::PathBuf;

use protocol::checkout::{self, Direction, Outcome, Pause, Propose};

use crate::{Agent, Result, Task};

/// An agent's work against its base, committed or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diff {
    /// The files that differ, new ones too.
    pub files: Vec<Change>,
    /// In git's format.
    pub patch: String,
    /// The patch was over 4 MiB, and this is its start.
    pub is_cut: bool,
}

/// One file of a [`Diff`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// From the top of the repository.
    pub path: String,
    /// In lines. A binary file has none.
    pub added: u64,
    /// The same.
    pub removed: u64,
}

/// What has come of [`Agent::merge`] or [`Agent::sync`]. Only the first has changed the target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Merge {
    /// It is done.
    #[non_exhaustive]
    Merged {
        /// The target's new commit.
        commit: String,
    },
    /// There was nothing to merge.
    #[non_exhaustive]
    UpToDate {},
    /// Git cannot merge the two.
    #[non_exhaustive]
    Conflict {
        /// Where.
        files: Vec<String>,
        /// The task to resolve it, if it was sent back.
        task: Option<Task>,
    },
    /// The config file's `check` fails on the result.
    #[non_exhaustive]
    CheckFailed {
        /// The end of what it printed.
        output: String,
        /// The task to mend it, if it was sent back.
        task: Option<Task>,
    },
}

/// Where the work of a [paused](Agent::pause) agent is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kept {
    /// Its branch.
    pub branch: String,
    /// How many commits of that the base lacks.
    pub unmerged: u64,
    /// Its worktree, if that stays.
    pub path: Option<PathBuf>,
    /// Why it stays, or what else a person should know.
    pub warning: Option<String>,
}

impl Agent {
    /// Its work. Git's index is not touched. With no worktree, this compares the project's own
    /// checkout to its HEAD.
    pub async fn diff(&self) -> Result<Diff> {
        let (agent, patch) = (self.address(), true);
        let changes = self.call(checkout::Diff { agent, patch }).await?;
        let change = |it: checkout::Change| Change {
            path: it.path,
            added: it.added,
            removed: it.removed,
        };
        Ok(Diff {
            files: changes.files.into_iter().map(change).collect(),
            patch: changes.patch,
            is_cut: changes.cut,
        })
    }

    /// Commits its open work, and merges its branch into the base if the check passes. With
    /// `send_back`, a conflict or a failed check becomes a task for it.
    ///
    /// This is [refused](crate::ErrorKind::Refused) while it is at work.
    pub async fn merge(&self, send_back: bool) -> Result<Merge> {
        self.merge_in(Direction::IntoBase, send_back).await
    }

    /// The same the other way, from the base into its branch, and with no check.
    pub async fn sync(&self, send_back: bool) -> Result<Merge> {
        self.merge_in(Direction::FromBase, send_back).await
    }

    /// Commits its open work, pushes its branch, and opens a pull request with `gh` or finds the
    /// open one. Returns its address. With no `title`, the commits give one.
    pub async fn pull_request(&self, title: Option<&str>) -> Result<String> {
        let (agent, title) = (self.address(), title.map(Into::into));
        self.call(Propose {
            agent,
            title,
            body: None,
            draft: false,
        })
        .await
    }

    /// Stops it, commits its open work and removes its worktree, until [`Agent::resume`]. None if
    /// it has no worktree.
    pub async fn pause(&self) -> Result<Option<Kept>> {
        let kept = self
            .call(Pause {
                agent: self.address(),
            })
            .await?
            .kept;
        Ok(kept.map(|it| Kept {
            branch: it.branch,
            unmerged: it.unmerged,
            path: it.path,
            warning: it.warning,
        }))
    }

    async fn merge_in(&self, direction: Direction, send_back: bool) -> Result<Merge> {
        let merge = checkout::Merge {
            agent: self.address(),
            direction,
            message: None,
            send_back,
        };
        let merged = self.call(merge).await?;
        let task = merged.task.map(|id| Task::new(&self.line, id));
        Ok(match merged.outcome {
            Outcome::Merged { commit } => Merge::Merged { commit },
            Outcome::UpToDate => Merge::UpToDate {},
            Outcome::Conflict { files } => Merge::Conflict { files, task },
            Outcome::CheckFailed { output } => Merge::CheckFailed { output, task },
        })
    }
}
