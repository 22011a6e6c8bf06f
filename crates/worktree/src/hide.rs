//! Has git ignore a worktree's copies, so that the agent's own `git add -A` passes them by.
//!
//! `info/exclude` would hide the user's originals too. So one worktree alone is given another
//! `core.excludesFile`, by a conditional include. Both files lie where a sandboxed agent cannot
//! write.

use std::fs;
use std::path::{Path, PathBuf};

use crate::copies::DRAFT;
use crate::error::At;
use crate::tree::Tree;
use crate::{Repo, Result, disk};

impl Repo {
    pub(crate) fn hide<'a>(
        &self,
        tree: &Tree,
        files: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let (section, place) = names(tree);
        let folder = self.common.join(&place);
        fs::create_dir_all(&folder).at(&folder)?;
        let mut rules = self.users_rules()?;
        rules.extend(format!("\n{DRAFT}\n").bytes());
        rules.extend(files.flat_map(|file| rule(file)));
        disk::write(&folder.join("ignore"), rules)?;
        let run = self.git().run(&["config", "--file"]);
        let run = run.arg(folder.join("config")).arg("core.excludesFile");
        run.arg(folder.join("ignore")).done()?;
        let key = format!("{section}.path");
        match self.git().setting(&key)? {
            Some(_) => Ok(()),
            None => self.configure(&[&key, &format!("{place}/config")]),
        }
    }

    pub(crate) fn unhide(&self, tree: &Tree) -> Result<()> {
        let (section, place) = names(tree);
        if self.git().setting(&format!("{section}.path"))?.is_some() {
            self.configure(&["--remove-section", &section])?;
        }
        disk::remove(&self.common.join(place))
    }

    /// The content of the file that ours displaces.
    fn users_rules(&self) -> Result<Vec<u8>> {
        let args = ["config", "--type=path", "--get", "core.excludesFile"];
        let named = self.git().run(&args).answer()?;
        let file = named
            .map(|file| self.top.join(file))
            .or_else(|| Some(self.env.folder("XDG_CONFIG_HOME")?.join("git/ignore")))
            .or_else(|| Some(self.env.folder("HOME")?.join(".config/git/ignore")));
        Ok(file.and_then(|it| fs::read(it).ok()).unwrap_or_default())
    }
}

/// A worktree's section of the config, and its folder in the common git folder.
fn names(tree: &Tree) -> (String, String) {
    let name = tree.admin.file_name().unwrap_or_default().display();
    let section = format!("includeIf.gitdir:./worktrees/{name}");
    (section, format!("squadmux/hidden/{name}"))
}

/// A line that matches just this file.
fn rule(file: &Path) -> Vec<u8> {
    let mut rule = vec![b'/'];
    for &byte in disk::bytes(file) {
        match byte {
            b'\n' | b'\r' => rule.push(b'?'),
            b'\\' | b'*' | b'?' | b'[' | b' ' => rule.extend([b'\\', byte]),
            _ => rule.push(byte),
        }
    }
    rule.push(b'\n');
    rule
}
