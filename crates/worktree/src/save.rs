//! Commits the work that an agent has left open.

use std::collections::BTreeSet;

use crate::copies::DRAFT;
use crate::git::{Git, Staged, full};
use crate::lock::Lock;
use crate::submodule::{dirty, unpushed};
use crate::tree::Tree;
use crate::{Checkout, Error, Repo, Result, disk};

const MESSAGE: &str = "Save work in progress";

impl Repo {
    /// Returns the worktree, if the checkout has one.
    pub(crate) fn save(&self, checkout: &Checkout, lock: &Lock) -> Result<Option<Tree>> {
        let Some(tree) = self.living(checkout)? else {
            return Ok(None);
        };
        self.mend(&tree, lock)?;
        self.commit(checkout, &tree, lock)?;
        Ok(Some(tree))
    }

    /// Saves a checkout, and returns a commit that is fit for others to have.
    pub(crate) fn deliver(&self, checkout: &Checkout) -> Result<String> {
        let lock = self.lock_branch(&checkout.branch)?;
        if let Some(tree) = self.save(checkout, &lock)? {
            refuse_inner_work(&self.git_in(&tree))?;
        }
        let tip = self.git().tip(&checkout.branch)?;
        self.refuse_leak(checkout, &tip)?;
        Ok(tip)
    }

    pub(crate) fn commit(&self, checkout: &Checkout, tree: &Tree, lock: &Lock) -> Result<()> {
        let git = self.git_in(tree);
        tree.idle()?;
        let head = git.run(&["symbolic-ref", "-q", "HEAD"]).answer()?;
        if head != Some(full(&checkout.branch)) {
            return Err(Error::Strayed(tree.path.clone(), checkout.branch.clone()));
        }
        let old = git.tip(&checkout.branch)?;
        let staged = git.staged()?;
        if staged.iter().any(|entry| entry.tag == 'M') {
            return Err(Error::Busy(tree.path.clone(), "settling a conflict"));
        }

        let changed = [
            "diff-files",
            "-z",
            "--name-only",
            "--ignore-submodules=dirty",
        ];
        let mut open = BTreeSet::from_iter(git.run(&changed).files()?);
        for entry in staged.iter().filter(|it| it.submodule) {
            if open.contains(&entry.path) && lags(&git, entry)? {
                open.remove(&entry.path);
            }
        }
        let (new_files, _) = git.untracked()?;
        open.extend(new_files);
        let secrets = self.secrets(&checkout.base, Some(tree))?;
        open.retain(|file| !secrets.contains(file) && !file.ends_with(DRAFT));
        let update = |options: &[&str], list: Vec<u8>| {
            let run = git.run(&["update-index", "-z"]).args(options);
            run.arg("--stdin").input(&list)?.done()
        };
        let list = open.iter().flat_map(|file| disk::record("", file));
        update(&["--add", "--remove", "--replace"], list.collect())?;
        let leaks = staged.iter().filter(|it| secrets.contains(&it.path));
        let list = leaks.flat_map(|it| disk::record("", &it.path));
        update(&["--force-remove"], list.collect())?;

        let files = git.run(&["write-tree"]).text()?;
        if git.resolve(&format!("{old}^{{tree}}"))?.as_ref() == Some(&files) {
            return Ok(());
        }
        let new = git.commit_tree(&files, &[&old], MESSAGE)?;
        let run = git.run(&[
            "update-ref",
            "-m",
            MESSAGE,
            &full(&checkout.branch),
            &new,
            &old,
        ]);
        run.holding(lock)?.done()
    }
}

/// Fails if others would get the branch without the work in a repository within it, or with a
/// commit there that they cannot fetch.
fn refuse_inner_work(git: &Git) -> Result<()> {
    let submodules = git.staged()?.into_iter().filter(|it| it.submodule);
    let (_, others) = git.untracked()?;
    let others = others.into_iter().map(|path| (path, "HEAD".into()));
    for (path, commit) in submodules.map(|it| (it.path, it.object)).chain(others) {
        if let Some(inner) = git.inner(&path)
            && (dirty(&inner)? || unpushed(&inner, &["HEAD", &commit])?)
        {
            return Err(Error::Inner(inner.top));
        }
    }
    Ok(())
}

/// Whether a submodule has not moved on from its recorded commit. After a merge it lags behind,
/// and to commit that would undo the merge.
fn lags(git: &Git, entry: &Staged) -> Result<bool> {
    match git.inner(&entry.path) {
        Some(inner) => Ok(!inner.contains("HEAD", &entry.object)?),
        None => Ok(false),
    }
}
