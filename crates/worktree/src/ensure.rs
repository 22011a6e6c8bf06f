//! Makes a checkout, or mends it.

use std::fs;

use crate::error::At;
use crate::furnish::READY;
use crate::git::full;
use crate::link::{Link, work_folder};
use crate::lock::Lock;
use crate::tree::{MAKING, MARK, Tree};
use crate::{Checkout, Error, Repo, Result, disk, submodule};

impl Repo {
    /// Does whatever is still to do before an agent can start in a checkout.
    pub fn ensure(&self, checkout: &Checkout) -> Result<()> {
        let Checkout { path, branch, .. } = checkout;
        if *path == self.top {
            return Err(Error::MainCheckout(path.clone()));
        }
        let lock = self.lock_branch(branch)?;
        let tree = match self.living(checkout)? {
            Some(mut tree) => {
                if tree.path != *path {
                    if tree.link() != Link::Foreign && !disk::vacant(&tree.path) {
                        return Err(Error::Taken(branch.clone(), tree.path));
                    }
                    if !disk::vacant(path) {
                        return Err(Error::Foreign(path.clone()));
                    }
                    tree.path.clone_from(path);
                }
                self.remember(checkout, false)?;
                self.mend(&tree, &lock)?;
                tree
            }
            None if checkout.borrowed => return Err(Error::Gone(path.clone())),
            None => self.make(checkout, &lock)?,
        };
        match self.furnish(&tree)? {
            Some(output) => Err(Error::Setup(output)),
            None => Ok(()),
        }
    }

    /// A checkout's worktree, unless it is what a crash left of an attempt to make one.
    pub(crate) fn living(&self, checkout: &Checkout) -> Result<Option<Tree>> {
        match self.tree_of(checkout)? {
            Some(tree) if tree.stillborn() => self.discard(&tree).map(|()| None),
            tree => Ok(tree),
        }
    }

    fn make(&self, checkout: &Checkout, lock: &Lock) -> Result<Tree> {
        let Checkout { path, branch, .. } = checkout;
        if !self.is_valid(branch)? {
            return Err(Error::BadBranch(branch.clone()));
        }
        if let Some(holder) = self.holder(branch)? {
            return Err(Error::Taken(branch.clone(), holder.path));
        }
        if !disk::vacant(path) {
            return Err(Error::Foreign(path.clone()));
        }
        let git = self.git();
        let new = !git.has(branch)?;
        let start = new.then(|| git.tip(&checkout.base)).transpose()?;
        // First, so that there is never a branch of ours that we do not know of.
        self.remember(checkout, new)?;
        if let Some(start) = start {
            let run = git.run(&["update-ref", &full(branch), &start, ""]);
            run.holding(lock)?.done()?;
        }
        let mut tree = self.add(path, branch, &format!("{MAKING}{branch}"))?;
        tree.owner = Some(branch.clone());
        self.fill(&tree, lock)?;
        mark(&tree)?;
        Ok(tree)
    }

    /// Gives a new worktree its files.
    pub(crate) fn fill(&self, tree: &Tree, lock: &Lock) -> Result<()> {
        let run = self.git_in(tree).run(&["reset", "-q", "--hard"]);
        run.holding(lock)?.done()
    }

    /// Joins a worktree to its git folder again. That folder outlives a deletion by hand, and with
    /// it what was staged, a detached HEAD, and the submodules' commits.
    pub(crate) fn mend(&self, tree: &Tree, lock: &Lock) -> Result<()> {
        let (git, link) = (self.git_in(tree), tree.link());
        match link {
            Link::Foreign => return Err(Error::Foreign(tree.path.clone())),
            Link::Missing if tree.owner.is_none() => return Err(Error::Gone(tree.path.clone())),
            Link::Missing => {
                disk::remove(&tree.admin.join(READY))?;
                fs::create_dir_all(&tree.path).at(&tree.path)?;
                git.restore(lock)?;
            }
            Link::Sound | Link::Stale => {}
        }
        if link != Link::Sound || work_folder(&tree.admin).as_ref() != Some(&tree.path) {
            submodule::mend(&git, lock)?;
            let back = [disk::bytes(&tree.path), b"/.git\n"].concat();
            disk::write(&tree.admin.join("gitdir"), back)?;
            Link::make(&tree.path, &tree.admin)?;
        }
        mark(tree)
    }
}

/// Ends the making of a worktree.
fn mark(tree: &Tree) -> Result<()> {
    if let Some(branch) = &tree.owner
        && tree.lock_reason().is_some_and(|it| it.starts_with(MAKING))
    {
        disk::write(&tree.admin.join(MARK), branch)?;
        disk::remove(&tree.admin.join("locked"))?;
    }
    Ok(())
}
