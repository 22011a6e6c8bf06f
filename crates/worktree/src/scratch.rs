//! The checkouts in which merges are checked. They hold nobody's work, and exist only under the
//! lock on merges.

use std::fs;
use std::path::Path;

use crate::error::At;
use crate::lock::Lock;
use crate::tree::Tree;
use crate::{Repo, Result, disk};

/// A scratch checkout is known by the reason of its lock.
const SCRATCH: &str = "squadmux is checking a merge";

impl Repo {
    /// If a commit fails the check, returns what was said.
    pub(crate) fn check(&self, commit: &str, folder: &Path, lock: &Lock) -> Result<Option<String>> {
        let Some(check) = self.recipe.check.as_deref() else {
            return Ok(None);
        };
        fs::create_dir_all(folder).at(folder)?;
        // A new name each time, in case the last one cannot be removed.
        let place = tempfile::Builder::new().prefix("merge-").tempdir_in(folder);
        let place = place.at(folder)?;
        let tree = self.add(&disk::real(place.path()), commit, SCRATCH)?;
        let apart = self.apart();
        let verdict = self
            .fill(&tree, lock)
            .and_then(|()| match apart.furnish(&tree)? {
                Some(output) => Ok(Some(format!("set-up failed:\n{output}"))),
                None => apart.command(Some(check), &tree),
            });
        self.clear(&tree);
        verdict
    }

    /// Clears what merges that were cut off have left.
    pub(crate) fn sweep(&self) -> Result<()> {
        for tree in self.trees()? {
            if tree.lock_reason().as_deref() == Some(SCRATCH) {
                self.clear(&tree);
            }
        }
        Ok(())
    }

    fn apart(&self) -> Self {
        let mut apart = self.clone();
        apart.env.extend(&self.recipe.scratch_env);
        apart
    }

    /// Litter is no reason to hold up a merge, and the next one tries again.
    fn clear(&self, tree: &Tree) {
        if tree.present() {
            let _ = self.apart().tear_down(tree);
        }
        let _ = self.discard(tree);
    }
}
