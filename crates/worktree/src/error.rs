use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run {0}: {1}; check that it is installed and on the PATH")]
    Spawn(String, io::Error),
    #[error("{what} failed: {said}")]
    Failed { what: String, said: String },
    #[error("cannot use {0}: {1}")]
    File(PathBuf, io::Error),
    #[error("{0} is not in a git checkout ({1}); run `git init` there, or do without worktrees")]
    NoRepository(PathBuf, String),
    #[error("the repository has no commit to branch from; make a first commit")]
    NoCommit,
    #[error("the main checkout is on no branch; check one out, or name a base")]
    NoBase,
    #[error("there is no local branch {0:?}; create it, or name another")]
    NoBranch(String),
    #[error("{0:?} cannot be the name of a branch; choose another")]
    BadBranch(String),
    #[error("branch {0} cannot be its own base; name another base")]
    OwnBase(String),
    #[error("branch {0} belongs to another project in this repository; name another branch")]
    OtherProject(String),
    #[error("{0} is the main checkout; give the agent a folder of its own")]
    MainCheckout(PathBuf),
    #[error("branch {0} is checked out in {1}; switch branch there, or name another")]
    Taken(String, PathBuf),
    #[error("{0} is the worktree of branch {1}; remove it first, or name another folder")]
    Occupied(PathBuf, String),
    #[error("{0} is on no branch; check one out there")]
    Detached(PathBuf),
    #[error("{0} is not empty, and is no worktree of this repository; move it away")]
    Foreign(PathBuf),
    #[error("the worktree at {0} is gone; put it back, or run `git worktree remove` on it")]
    Gone(PathBuf),
    #[error("the branch has no folder {0}; commit the project to the base branch first")]
    NoFolder(PathBuf),
    #[error("cannot copy {0:?}, which leads outside the project; give a path within it")]
    Outside(String),
    #[error("the set-up command failed; mend it and start the agent again\n{0}")]
    Setup(String),
    #[error("{0} has left branch {1}; bring the work there onto that branch, and switch to it")]
    Strayed(PathBuf, String),
    #[error("{0} is in the middle of {1}; finish or abort it there")]
    Busy(PathBuf, &'static str),
    #[error(
        "the repository at {0} holds work that is nowhere else; push it from there, or move it away"
    )]
    Inner(PathBuf),
    #[error("the copied file {0} has been changed; keep what matters of it, and delete it")]
    ChangedCopy(PathBuf),
    #[error("git was told to overlook {0}, which has been changed; commit or restore it")]
    Overlooked(PathBuf),
    #[error("{0} is locked; run `git worktree unlock` on it")]
    Locked(PathBuf),
    #[error("the copied file {0} was committed on branch {1}; take it out of those commits")]
    Leak(PathBuf, String),
    #[error("{0} cannot take the merge; commit, stash or move what is in the way\n{1}")]
    InTheWay(PathBuf, String),
    #[error("branch {0} keeps moving; try again when it is still")]
    Restless(String),
    #[error("branch {0} has nothing that {1} lacks; ask again when there is work on it")]
    NothingNew(String, String),
    #[error("no remote is the one to push to; add `origin`, or set remote.pushDefault")]
    NoRemote,
}

/// Names the file that an I/O error is about.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|error| Error::File(path.into(), error))
    }
}
