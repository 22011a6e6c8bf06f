//! What is remembered of each branch, in the repository's config: `squadmux.<branch>.checkout`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::At;
use crate::{Checkout, Repo, Result, disk};

/// One value, so that it is written whole or not at all.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// See [`Repo::project`].
    pub(crate) project: PathBuf,
    /// From the top of the project's checkout if it lies within, so that it moves with it.
    pub(crate) path: PathBuf,
    pub(crate) base: String,
    pub(crate) borrowed: bool,
    /// The branch did not exist before.
    pub(crate) made: bool,
}

impl Repo {
    /// Every checkout made for this project whose branch or worktree still exists.
    pub fn checkouts(&self) -> Result<Vec<Checkout>> {
        let trees = self.trees()?;
        let mut checkouts = Vec::new();
        for (branch, entry) in self.ledger()? {
            if entry.borrowed || entry.project != self.project() {
                continue;
            }
            let path = match trees.iter().find(|tree| tree.made_for(&branch)) {
                Some(tree) if tree.present() => tree.path.clone(),
                None if !self.git().has(&branch)? => continue,
                _ => self.top.join(entry.path),
            };
            checkouts.push(self.checkout(path, branch, entry.base, false));
        }
        Ok(checkouts)
    }

    /// Tells this project from others in the repository, wherever that is moved.
    pub(crate) fn project(&self) -> PathBuf {
        let checkout = self.admin.strip_prefix(&self.common);
        checkout.unwrap_or(Path::new("")).join(&self.prefix)
    }

    pub(crate) fn ledger(&self) -> Result<BTreeMap<String, Entry>> {
        let args = ["config", "--local", "-z", "--get-regexp", r"^squadmux\."];
        let (_, list) = self.git().run(&args).finish(&[0, 1])?;
        let entries = disk::records(&list).filter_map(|record| {
            let (key, value) = str::from_utf8(record).ok()?.split_once('\n')?;
            let branch = key.strip_prefix("squadmux.")?.strip_suffix(".checkout")?;
            Some((branch.into(), serde_json::from_str(value).ok()?))
        });
        Ok(entries.collect())
    }

    pub(crate) fn remember(&self, checkout: &Checkout, new_branch: bool) -> Result<()> {
        let old = self.ledger()?.remove(&checkout.branch);
        let path = &checkout.path;
        let entry = Entry {
            project: self.project(),
            path: path.strip_prefix(&self.top).unwrap_or(path).into(),
            base: checkout.base.clone(),
            borrowed: checkout.borrowed,
            made: new_branch || old.as_ref().is_some_and(|old| old.made),
        };
        if old.as_ref() == Some(&entry) {
            return Ok(());
        }
        let value = serde_json::to_string(&entry).map_err(Into::into).at(path)?;
        self.configure(&[&format!("squadmux.{}.checkout", checkout.branch), &value])
    }

    pub(crate) fn forget(&self, branch: &str) -> Result<()> {
        self.configure(&["--remove-section", &format!("squadmux.{branch}")])
    }

    pub(crate) fn configure(&self, args: &[&str]) -> Result<()> {
        let lock = self.lock_registry()?;
        let run = self.git().run(&["config", "--local"]).args(args);
        run.holding(&lock)?.done()
    }
}
