//! The worktrees that git knows of, read from its folders: `git worktree list` tells neither whose
//! they are nor which branch a rebase will come back to.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::At;
use crate::git::Git;
use crate::link::{Link, git_folder, work_folder};
use crate::{Checkout, Error, Repo, Result, disk};

/// In a worktree's git folder, the branch that we made it for.
pub(crate) const MARK: &str = "squadmux-branch";

/// Until it has its mark, a worktree is known by the reason of its lock: this, and the branch.
pub(crate) const MAKING: &str = "squadmux is making ";

const OPERATIONS: [(&str, &str); 7] = [
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase"),
    ("MERGE_HEAD", "a merge"),
    ("CHERRY_PICK_HEAD", "a cherry-pick"),
    ("REVERT_HEAD", "a revert"),
    ("sequencer", "a cherry-pick or revert"),
    ("BISECT_LOG", "a bisection"),
];

#[derive(Clone)]
pub(crate) struct Tree {
    /// Its own git folder.
    pub(crate) admin: PathBuf,
    pub(crate) path: PathBuf,
    /// If we made it, for which branch.
    pub(crate) owner: Option<String>,
}

impl Tree {
    pub(crate) fn made_for(&self, branch: &str) -> bool {
        self.owner.as_deref() == Some(branch)
    }

    pub(crate) fn link(&self) -> Link {
        Link::between(&self.path, &self.admin)
    }

    pub(crate) fn present(&self) -> bool {
        matches!(self.link(), Link::Sound | Link::Stale)
    }

    pub(crate) fn lock_reason(&self) -> Option<String> {
        disk::text(&self.admin.join("locked"))
    }

    /// Its making was cut off before it had its files, so nobody has worked in it.
    pub(crate) fn stillborn(&self) -> bool {
        let has = |name| self.admin.join(name).exists();
        self.owner.is_some() && !has(MARK) && !has("index")
    }

    /// Fails if git is in the middle of something here.
    pub(crate) fn idle(&self) -> Result<()> {
        match OPERATIONS.iter().find(|it| self.admin.join(it.0).exists()) {
            Some((_, operation)) => Err(Error::Busy(self.path.clone(), operation)),
            None => Ok(()),
        }
    }
}

impl Repo {
    pub(crate) fn git_in(&self, tree: &Tree) -> Git<'_> {
        Git::new(&self.env, &tree.admin, &tree.path)
    }

    /// The project's own checkout.
    pub(crate) fn home(&self) -> Tree {
        Tree {
            admin: self.admin.clone(),
            path: self.top.clone(),
            owner: None,
        }
    }

    pub(crate) fn is_main(&self, tree: &Tree) -> bool {
        tree.admin == self.admin || tree.admin == self.common
    }

    pub(crate) fn trees(&self) -> Result<Vec<Tree>> {
        let mut trees = vec![self.home()];
        let bare = ["config", "--type=bool", "core.bare"];
        if self.admin != self.common && self.git().run(&bare).answer()?.as_deref() != Some("true") {
            trees.push(Tree {
                admin: self.common.clone(),
                path: self.common.parent().unwrap_or(&self.common).into(),
                owner: None,
            });
        }
        let ledger = self.ledger()?;
        for admin in disk::folders(&self.common.join("worktrees"))? {
            let Some(path) = work_folder(&admin).filter(|_| admin != self.admin) else {
                continue;
            };
            let making = || {
                Some(
                    disk::text(&admin.join("locked"))?
                        .strip_prefix(MAKING)?
                        .into(),
                )
            };
            let owner = disk::text(&admin.join(MARK)).or_else(making);
            let mut tree = Tree { admin, path, owner };
            if let Some(entry) = tree.owner.as_ref().and_then(|branch| ledger.get(branch))
                && entry.project == self.project()
                && tree.link() != Link::Sound
            {
                // It may have moved with the project.
                tree.path = self.top.join(&entry.path);
            }
            trees.push(tree);
        }
        Ok(trees)
    }

    /// A checkout's worktree, if git still knows of it, and wherever it is now.
    pub(crate) fn tree_of(&self, checkout: &Checkout) -> Result<Option<Tree>> {
        let found = self
            .trees()?
            .into_iter()
            .find(|tree| match checkout.borrowed {
                true => !self.is_main(tree) && tree.path == checkout.path,
                false => tree.made_for(&checkout.branch),
            });
        Ok(found.map(|mut tree| {
            if !tree.present() && Link::between(&checkout.path, &tree.admin) == Link::Stale {
                tree.path.clone_from(&checkout.path);
            }
            tree
        }))
    }

    /// The branch that a worktree is on, or will come back to.
    pub(crate) fn branch_in(&self, tree: &Tree) -> Result<Option<String>> {
        let read = |name| disk::text(&tree.admin.join(name));
        let mut head = read("HEAD").and_then(|it| Some(it.strip_prefix("ref: ")?.to_owned()));
        // A repository that keeps its refs in tables leaves a dummy in the file.
        if head.as_deref() == Some("refs/heads/.invalid") {
            let git = Git::new(&self.env, &tree.admin, &tree.admin);
            head = git.run(&["symbolic-ref", "-q", "HEAD"]).answer()?;
        }
        let name = head
            .or_else(|| read("rebase-merge/head-name"))
            .or_else(|| read("rebase-apply/head-name"));
        let branch = name.and_then(|it| Some(it.strip_prefix("refs/heads/")?.into()));
        Ok(branch.or_else(|| read("BISECT_START")))
    }

    /// The worktree that has a branch checked out.
    pub(crate) fn holder(&self, branch: &str) -> Result<Option<Tree>> {
        for tree in self.trees()? {
            if self.branch_in(&tree)?.as_deref() == Some(branch) {
                return Ok(Some(tree));
            }
        }
        Ok(None)
    }

    /// Registers a locked worktree with no files yet. `what` is a branch's short name, or a commit.
    pub(crate) fn add(&self, path: &Path, what: &str, reason: &str) -> Result<Tree> {
        fs::create_dir_all(path).at(path)?;
        let lock = self.lock_registry()?;
        let args = ["worktree", "add", "-q", "--no-checkout", "--lock"];
        let run = self.git().run(&args).args(["--reason", reason, "--"]);
        run.arg(path).arg(what).holding(&lock)?.done()?;
        Ok(Tree {
            admin: git_folder(path).ok_or_else(|| Error::Gone(path.into()))?,
            path: path.into(),
            owner: None,
        })
    }

    /// Removes one of our worktrees, whatever it holds.
    pub(crate) fn discard(&self, tree: &Tree) -> Result<()> {
        self.unhide(tree)?;
        if tree.link() != Link::Foreign {
            // The link first, or files that are gone already could pass for work.
            disk::remove(&tree.path.join(".git"))?;
            disk::remove(&tree.path)?;
        }
        let _lock = self.lock_registry()?;
        // Without this file, git and we both overlook what is left.
        disk::remove(&tree.admin.join("gitdir"))?;
        disk::remove(&tree.admin)
    }
}
