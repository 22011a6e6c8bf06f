//! Decides which checkout a wish means.

use std::path::PathBuf;

use crate::git::full;
use crate::link::Link;
use crate::tree::Tree;
use crate::{Checkout, Error, Repo, Result, disk};

#[derive(Clone, Debug)]
pub struct Wish {
    pub path: PathBuf,
    pub branch: Option<String>,
    /// For want of `branch`. It is made valid if it is not.
    pub default_branch: String,
    pub base: Option<String>,
}

impl Repo {
    /// Changes nothing.
    pub fn plan(&self, wish: &Wish) -> Result<Checkout> {
        let path = disk::real(&self.folder(&self.top).join(&wish.path));
        let trees = self.trees()?;
        let here = trees.iter().find(|tree| tree.path == path);
        if here.is_some_and(|tree| self.is_main(tree)) || path == self.folder(&self.top) {
            return Err(Error::MainCheckout(path));
        }
        let branch = self.choose_branch(wish, here)?;
        let tree = match here.or_else(|| trees.iter().find(|tree| tree.made_for(&branch))) {
            Some(tree) => Some(tree.clone()),
            None => self.holder(&branch)?,
        };
        let (path, borrowed) = match tree {
            Some(tree) if self.is_main(&tree) => return Err(Error::Taken(branch, tree.path)),
            Some(tree) if tree.owner.is_some() && !tree.made_for(&branch) => {
                return Err(Error::Taken(branch, tree.path));
            }
            Some(tree) if tree.present() => (tree.path, tree.owner.is_none()),
            Some(tree) if tree.owner.is_none() => return Err(Error::Gone(tree.path)),
            Some(tree) if tree.link() == Link::Missing && !disk::vacant(&tree.path) => {
                (tree.path, false)
            }
            Some(tree) if Link::between(&path, &tree.admin) == Link::Stale => (path, false),
            _ if disk::vacant(&path) => (path, false),
            _ => return Err(Error::Foreign(path)),
        };
        let base = self.choose_base(wish, &branch)?;
        Ok(self.checkout(path, branch, base, borrowed))
    }

    fn choose_branch(&self, wish: &Wish, here: Option<&Tree>) -> Result<String> {
        if let Some(tree) = here {
            // The agent may have switched branch, but the worktree is still that of the first.
            let branch = tree.owner.clone().or(self.branch_in(tree)?);
            let branch = branch.ok_or_else(|| Error::Detached(tree.path.clone()))?;
            return match &wish.branch {
                Some(wished) if *wished != branch => {
                    Err(Error::Occupied(tree.path.clone(), branch))
                }
                _ => Ok(branch),
            };
        }
        let branch = wish.branch.as_ref().unwrap_or(&wish.default_branch);
        match self.is_valid(branch)? {
            true => Ok(branch.clone()),
            false if wish.branch.is_none() => Ok(made_valid(branch)),
            false => Err(Error::BadBranch(branch.clone())),
        }
    }

    pub(crate) fn is_valid(&self, branch: &str) -> Result<bool> {
        if branch.starts_with('-') || branch.contains('\0') || matches!(branch, "HEAD" | "@") {
            return Ok(false);
        }
        let run = self.git().run(&["check-ref-format", &full(branch)]);
        run.succeeds()
    }

    fn choose_base(&self, wish: &Wish, branch: &str) -> Result<String> {
        let git = self.git();
        let mut base = wish.base.clone();
        if let Some(entry) = self.ledger()?.remove(branch)
            && git.has(branch)?
        {
            if entry.project != self.project() {
                return Err(Error::OtherProject(branch.into()));
            }
            if base.is_none() && git.has(&entry.base)? {
                base = Some(entry.base);
            }
        }
        let base = base.or(self.branch_in(&self.home())?);
        match base.ok_or(Error::NoBase)? {
            base if base == branch => Err(Error::OwnBase(base)),
            base if git.has(&base)? => Ok(base),
            _ if git.resolve("HEAD")?.is_none() => Err(Error::NoCommit),
            base => Err(Error::NoBranch(base)),
        }
    }
}

/// Spells out what git might object to, so that names that differ still do.
fn made_valid(name: &str) -> String {
    let spell = |(at, c): (usize, char)| match c {
        '-' if at > 0 => c.to_string(),
        _ if c.is_alphanumeric() || c == '_' => c.to_string(),
        _ => format!("%{:02x}", u32::from(c)),
    };
    let parts = name.split('/').map(|part| match part {
        "" | "HEAD" => format!("_{part}"),
        _ => part.char_indices().map(spell).collect(),
    });
    parts.collect::<Vec<_>>().join("/")
}
