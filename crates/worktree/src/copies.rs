//! Untracked files that are copied into worktrees. They often hold secrets, so they stay out of
//! commits and diffs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::error::At;
use crate::git::full;
use crate::tree::Tree;
use crate::{Checkout, Error, Repo, Result, disk};

/// The name of a copy until it is whole.
pub(crate) const DRAFT: &str = ".squadmux-copy";

pub(crate) fn validate(patterns: &[String]) -> Result<()> {
    let outside = |it: &&String| it.is_empty() || !disk::descends(Path::new(it));
    match patterns.iter().find(outside) {
        Some(pattern) => Err(Error::Outside(pattern.clone())),
        None => Ok(()),
    }
}

/// The copies in one worktree, each with its fingerprint as it was handed over.
pub(crate) struct Manifest<'a> {
    tree: &'a Tree,
    files: BTreeMap<PathBuf, String>,
}

impl<'a> Manifest<'a> {
    const FILE: &'static str = "squadmux-copies";

    pub(crate) fn read(tree: &'a Tree) -> Self {
        let list = fs::read(tree.admin.join(Self::FILE)).unwrap_or_default();
        let files = disk::records(&list).filter_map(|record| disk::labelled(record, b' '));
        let files = files.map(|(print, path)| (path, print.into())).collect();
        Self { tree, files }
    }

    fn write(&self) -> Result<()> {
        let records = self.files.iter();
        let list = records.flat_map(|(path, print)| disk::record(&format!("{print} "), path));
        disk::write(&self.tree.admin.join(Self::FILE), list.collect::<Vec<_>>())
    }

    pub(crate) fn untouched(&self, file: &Path) -> bool {
        let now = disk::fingerprint(&self.tree.path.join(file));
        now.is_some() && now.as_ref() == self.files.get(file)
    }

    /// Does something whose changes to the copies are nobody's work.
    pub(crate) fn excusing<T>(&mut self, act: impl FnOnce() -> Result<T>) -> Result<T> {
        let untouched = self.files.keys().filter(|file| self.untouched(file));
        let untouched: Vec<_> = untouched.cloned().collect();
        let outcome = act()?;
        for file in untouched {
            if let Some(print) = disk::fingerprint(&self.tree.path.join(&file)) {
                self.files.insert(file, print);
            }
        }
        self.write().map(|()| outcome)
    }
}

impl Repo {
    /// The files that the recipe names now, from the top of the checkout. Git does the matching,
    /// since it follows no link and enters no other worktree.
    pub(crate) fn originals(&self) -> Result<Vec<PathBuf>> {
        if self.recipe.copy.is_empty() {
            return Ok(Vec::new());
        }
        let mut run = self.git().run(&["ls-files", "-zo", "--full-name", "--"]);
        run.command.current_dir(self.folder(&self.top));
        for pattern in &self.recipe.copy {
            let pattern = pattern.trim_end_matches('/');
            run = run.args([format!(":(glob){pattern}"), format!(":(glob){pattern}/**")]);
        }
        run.files()
    }

    /// Copies the files that a worktree lacks.
    pub(crate) fn copy_into<'a>(&self, tree: &'a Tree) -> Result<Manifest<'a>> {
        let mut manifest = Manifest::read(tree);
        let mut lacking = self.originals()?;
        lacking.retain(|file| !disk::exists(&tree.path.join(file)));
        for file in &lacking {
            let print = disk::fingerprint(&self.top.join(file)).unwrap_or_default();
            manifest.files.insert(file.clone(), print);
        }
        if !manifest.files.is_empty() {
            // First, so that there is never a copy that could pass for work.
            manifest.write()?;
            self.hide(tree, manifest.files.keys())?;
        }
        for file in &lacking {
            let to = tree.path.join(file);
            if !disk::real(&to).starts_with(&tree.path) {
                return Err(Error::Outside(file.display().to_string()));
            }
            copy(&self.top.join(file), &to)?;
        }
        Ok(manifest)
    }

    /// The paths that must not enter a checkout's commits. One that base tracks is no secret.
    pub(crate) fn secrets(&self, base: &str, tree: Option<&Tree>) -> Result<BTreeSet<PathBuf>> {
        let mut secrets = BTreeSet::from_iter(self.originals()?);
        secrets.extend(
            tree.into_iter()
                .flat_map(|it| Manifest::read(it).files.into_keys()),
        );
        if !secrets.is_empty() && self.git().has(base)? {
            let run = self
                .git()
                .run(&["ls-tree", "-rz", "--name-only", &full(base)]);
            for tracked in run.files()? {
                secrets.remove(&tracked);
            }
        }
        Ok(secrets)
    }

    /// Fails if a copy is in any commit that base lacks, even if a later one deletes it.
    pub(crate) fn refuse_leak(&self, checkout: &Checkout, tip: &str) -> Result<()> {
        let secrets = self.secrets(&checkout.base, self.tree_of(checkout)?.as_ref())?;
        if secrets.is_empty() {
            return Ok(());
        }
        let git = self.git();
        let range = ["rev-list", tip, "--not", &git.tip(&checkout.base)?, "--"];
        let commits = git.run(&range).bytes()?;
        let run = git.run(&[
            "diff-tree",
            "--stdin",
            "--root",
            "-r",
            "-c",
            "-z",
            "--name-only",
        ]);
        let run = run.args(["--no-commit-id", "--diff-filter=d"]);
        let touched = run.input(&commits)?.files()?;
        match touched.into_iter().find(|file| secrets.contains(file)) {
            Some(file) => Err(Error::Leak(file, checkout.branch.clone())),
            None => Ok(()),
        }
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    let draft = to.with_file_name(DRAFT);
    to.parent().map_or(Ok(()), fs::create_dir_all).at(to)?;
    disk::remove(&draft)?;
    match fs::read_link(from) {
        Ok(target) => symlink(target, to).at(to),
        Err(_) => {
            fs::copy(from, &draft).at(from)?;
            fs::rename(&draft, to).at(to)
        }
    }
}
