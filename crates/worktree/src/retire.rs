//! Puts a checkout away, keeping its work.

use std::path::PathBuf;

use crate::copies::Manifest;
use crate::git::full;
use crate::lock::Lock;
use crate::tree::Tree;
use crate::{Checkout, Error, Repo, Result, disk};

/// Where a checkout's work is now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kept {
    pub branch: String,
    pub base: String,
    /// The commits that base lacks.
    pub unmerged: u64,
    /// The worktree, if it stays.
    pub path: Option<PathBuf>,
    /// Why it stays, and whatever else the user should know, each on a new line.
    pub warning: Option<String>,
}

impl Repo {
    /// Commits open work, runs tear-down and removes the worktree, unless that would lose anything.
    /// With `tidy`, also deletes a branch of our making if base has all of it.
    pub fn retire(&self, checkout: &Checkout, tidy: bool) -> Result<Kept> {
        let Checkout { branch, base, .. } = checkout;
        let lock = self.lock_branch(branch)?;
        let mut warnings = Vec::new();
        let path = match self.living(checkout)? {
            Some(tree) => match self.put_away(checkout, &tree, &lock, &mut warnings) {
                Ok(()) => checkout.borrowed.then_some(tree.path),
                Err(error) => {
                    warnings.insert(0, error.to_string());
                    Some(tree.path)
                }
            },
            None => {
                // Another branch may have been given the same place since.
                let path = &checkout.path;
                let known = self.trees()?.iter().any(|tree| tree.path == *path);
                (!known && !disk::vacant(path)).then(|| {
                    warnings.push(Error::Foreign(path.clone()).to_string());
                    path.clone()
                })
            }
        };
        if self.has_stash(branch)? {
            warnings.push(format!(
                "work on {branch} was stashed; see `git stash list`"
            ));
        }

        let git = self.git();
        let tip = git.resolve(&full(branch))?;
        let unmerged = match &tip {
            Some(tip) => git.count(&["--ignore-missing", tip, "--not", &full(base)])?,
            None => 0,
        };
        if tidy && unmerged == 0 && path.is_none() {
            self.tidy(branch, tip.as_deref())?;
        }
        Ok(Kept {
            branch: branch.clone(),
            base: base.clone(),
            unmerged,
            path,
            warning: (!warnings.is_empty()).then(|| warnings.join("\n")),
        })
    }

    fn put_away(
        &self,
        checkout: &Checkout,
        tree: &Tree,
        lock: &Lock,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let secure = || match checkout.borrowed {
            // It stays, and what is open in it may be the user's.
            true => Ok(()),
            false => {
                (self.commit(checkout, tree, lock)).and_then(|()| self.expendable(checkout, tree))
            }
        };
        self.mend(tree, lock)?;
        secure()?;
        if let Some(output) = Manifest::read(tree).excusing(|| self.tear_down(tree))? {
            warnings.push(format!(
                "the tear-down command failed; finish by hand\n{output}"
            ));
        }
        if self.recipe.teardown.is_some() {
            // It took time, and may have written something.
            secure()?;
        }
        if checkout.borrowed {
            return Ok(());
        }
        for branch in self.rescue(checkout, tree)? {
            warnings.push(format!(
                "commits were left on no branch; see branch {branch}"
            ));
        }
        self.discard(tree)
    }

    /// The stash is the repository's, so it is safe, but easily forgotten.
    fn has_stash(&self, branch: &str) -> Result<bool> {
        let run = self.git().run(&["stash", "list", "--format=%gs"]);
        let starts = [format!("WIP on {branch}:"), format!("On {branch}:")];
        let ours = |line: &str| starts.iter().any(|start| line.starts_with(start));
        Ok(run.text()?.lines().any(ours))
    }

    fn tidy(&self, branch: &str, tip: Option<&str>) -> Result<()> {
        let ledger = self.ledger()?;
        let Some(entry) = ledger.get(branch) else {
            return Ok(());
        };
        if let Some(tip) = tip.filter(|_| entry.made) {
            if self.holder(branch)?.is_some() || ledger.values().any(|it| it.base == branch) {
                return Ok(());
            }
            let lock = self.lock_registry()?;
            let run = self.git().run(&["update-ref", "-d", &full(branch), tip]);
            run.holding(&lock)?.done()?;
        }
        self.forget(branch)
    }
}
