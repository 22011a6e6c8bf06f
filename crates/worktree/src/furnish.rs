//! What a worktree needs beyond its tracked files, and the commands of the recipe.

use std::fs;

use crate::error::At;
use crate::shell::{self, SH};
use crate::tree::Tree;
use crate::{Error, Repo, Result, disk};

/// In a worktree's git folder: set-up has succeeded.
pub(crate) const READY: &str = "squadmux-ready";

/// In the same place: set-up has begun, so tear-down is due.
const BEGUN: &str = "squadmux-begun";

/// Each of these returns, if its command fails, the end of the output and how it ended.
impl Repo {
    pub(crate) fn furnish(&self, tree: &Tree) -> Result<Option<String>> {
        let folder = self.folder(&tree.path);
        if !folder.is_dir() {
            return Err(Error::NoFolder(self.prefix.clone()));
        }
        self.init_submodules(&self.git_in(tree))?;
        let mut copies = self.copy_into(tree)?;
        let (begun, ready) = (tree.admin.join(BEGUN), tree.admin.join(READY));
        fs::write(&begun, "").at(&begun)?;
        if self.recipe.setup.is_none() || ready.exists() {
            return Ok(None);
        }
        // What set-up does to a copy, it can do again.
        let failure = copies.excusing(|| self.command(self.recipe.setup.as_deref(), tree))?;
        if failure.is_none() {
            fs::write(&ready, "").at(&ready)?;
        }
        Ok(failure)
    }

    pub(crate) fn tear_down(&self, tree: &Tree) -> Result<Option<String>> {
        if !tree.admin.join(BEGUN).exists() {
            return Ok(None);
        }
        disk::remove(&tree.admin.join(READY))?;
        let failure = self.command(self.recipe.teardown.as_deref(), tree)?;
        disk::remove(&tree.admin.join(BEGUN))?;
        Ok(failure)
    }

    pub(crate) fn command(&self, text: Option<&str>, tree: &Tree) -> Result<Option<String>> {
        let Some(text) = text else { return Ok(None) };
        let folder = self.folder(&tree.path);
        if !folder.is_dir() {
            return Ok(Some(format!("there is no folder {}", folder.display())));
        }
        let mut command = self.env.command(SH, &folder);
        command.args(["-c", "--", text]).env("PWD", &folder);
        shell::attempt(command, self.recipe.timeout)
    }
}
