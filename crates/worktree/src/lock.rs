//! Locks that hold across threads and processes, and that a crash releases.

use std::fs::{self, File};
use std::io;

use crate::error::At;
use crate::{Repo, Result, disk};

pub(crate) struct Lock(File);

impl Lock {
    /// A handle by which a child keeps the lock if this process dies first.
    pub(crate) fn share(&self) -> io::Result<File> {
        self.0.try_clone()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while any child has a handle.
        let _ = self.0.unlock();
    }
}

/// Locks are taken in the order of these methods.
impl Repo {
    pub(crate) fn lock_merges(&self) -> Result<Lock> {
        self.lock("merges")
    }

    pub(crate) fn lock_branch(&self, branch: &str) -> Result<Lock> {
        self.lock(&disk::digest(branch.as_bytes()).at(&self.common)?)
    }

    /// For the config file and the list of worktrees, where git would fail rather than wait.
    pub(crate) fn lock_registry(&self) -> Result<Lock> {
        self.lock("registry")
    }

    fn lock(&self, name: &str) -> Result<Lock> {
        let folder = self.common.join("squadmux/locks");
        fs::create_dir_all(&folder).at(&folder)?;
        let path = folder.join(name);
        let mut options = File::options();
        let file = options.read(true).append(true).create(true).open(&path);
        let file = file.at(&path)?;
        loop {
            match file.lock() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                locked => return locked.map(|()| Lock(file)).at(&path),
            }
        }
    }
}
