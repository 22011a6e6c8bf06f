//! Work that no commit on the branch holds, and that would go with the worktree.

use std::path::Path;

use crate::copies::Manifest;
use crate::git::{Git, full};
use crate::submodule::{dirty, unpushed};
use crate::tree::Tree;
use crate::{Checkout, Error, Repo, Result, disk};

const EVERYTHING: &[&str] = &["--all", "--reflog"];

impl Repo {
    /// Fails if removing a worktree, whose open work is committed, would lose anything.
    pub(crate) fn expendable(&self, checkout: &Checkout, tree: &Tree) -> Result<()> {
        if tree.lock_reason().is_some() {
            return Err(Error::Locked(tree.path.clone()));
        }
        let manifest = Manifest::read(tree);
        for file in self.secrets(&checkout.base, Some(tree))? {
            let copy = tree.path.join(&file);
            if disk::exists(&copy)
                && !manifest.untouched(&file)
                && disk::fingerprint(&copy) != disk::fingerprint(&self.top.join(&file))
            {
                return Err(Error::ChangedCopy(copy));
            }
        }
        let git = self.git_in(tree);
        for entry in git.staged()? {
            let path = tree.path.join(&entry.path);
            if entry.submodule {
                // Git does not look into the folder of a submodule that is not checked out.
                if git.inner(&entry.path).is_none() && !disk::vacant(&path) {
                    return Err(Error::Inner(path));
                }
            } else if entry.tag != 'H' && path.is_file() && !path.is_symlink() {
                let run = git.run(&["hash-object", "--"]).arg(&entry.path);
                if run.text()? != entry.object {
                    return Err(Error::Overlooked(path));
                }
            }
        }
        search_files(&git, &tree.path)?;
        search_modules(&git, &tree.admin.join("modules"))
    }

    /// Gives a branch to commits that were left behind on a detached HEAD, which only the
    /// worktree's own log remembers.
    pub(crate) fn rescue(&self, checkout: &Checkout, tree: &Tree) -> Result<Vec<String>> {
        let git = self.git_in(tree);
        let run = git.run(&[
            "log",
            "-g",
            "--no-show-signature",
            "--format=%gs",
            "HEAD",
            "--",
        ]);
        let log = run.text()?;
        let left = log.lines().filter_map(|line| {
            let (old, _) = line
                .strip_prefix("checkout: moving from ")?
                .split_once(' ')?;
            (old.len() >= 40 && old.bytes().all(|it| it.is_ascii_hexdigit())).then_some(old)
        });
        let mut branches = Vec::new();
        for commit in left {
            let held = ["--not", "--branches", "--tags", "--remotes"];
            if git.count(&[&["--ignore-missing", commit][..], &held].concat())? > 0 {
                let branch = format!("{}-rescued-{commit:.8}", checkout.branch);
                git.run(&["update-ref", &full(&branch), commit, ""])
                    .done()?;
                branches.push(branch);
            }
        }
        Ok(branches)
    }
}

/// Looks into every repository below `folder`: submodules and others, ignored or not.
fn search_files(git: &Git, folder: &Path) -> Result<()> {
    for folder in disk::folders(folder)? {
        if folder.ends_with(".git") {
            search_modules(git, &folder.join("modules"))?;
            continue;
        }
        if let Some(inner) = git.inner(&folder)
            && (dirty(&inner)? || unpushed(&inner, EVERYTHING)?)
        {
            return Err(Error::Inner(folder));
        }
        search_files(git, &folder)?;
    }
    Ok(())
}

/// Looks into the git folders of submodules, which stay when their files are removed.
fn search_modules(git: &Git, folder: &Path) -> Result<()> {
    for folder in disk::folders(folder)? {
        if !folder.join("HEAD").is_file() {
            // A submodule's name may have slashes.
            search_modules(git, &folder)?;
        } else if unpushed(&Git::new(git.env, &folder, &folder), EVERYTHING)? {
            return Err(Error::Inner(folder));
        } else {
            search_modules(git, &folder.join("modules"))?;
        }
    }
    Ok(())
}
