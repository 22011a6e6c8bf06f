//! The user's git, run in `.agents/`, to which its paths are then relative.

use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::text::one_line;
use crate::{Diagnostic, Result};

/// A git hook that calls us has these set, for another folder or another index.
const MISLEADING: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"];

#[derive(Clone, Copy)]
pub(crate) struct Git<'a> {
    folder: &'a Path,
    index: Option<&'a Path>,
}

impl<'a> Git<'a> {
    pub(crate) fn open(folder: &'a Path) -> Result<Self> {
        let git = Self {
            folder,
            index: None,
        };
        let help = "commit the project to a git repository first";
        match git.answer(&["rev-parse", "--verify", "HEAD"])? {
            Some(_) => Ok(git),
            None => Err(Diagnostic::new("git has no commit for this folder", help)),
        }
    }

    /// With an index that is not the user's.
    pub(crate) fn with_index(self, index: &'a Path) -> Self {
        Self {
            index: Some(index),
            ..self
        }
    }

    pub(crate) fn bytes(self, args: &[&str]) -> Result<Vec<u8>> {
        let output = self.output(args)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let said: Vec<_> = said.lines().filter(|it| !it.starts_with("hint:")).collect();
        let cause = format!("git {} failed: {}", args[0], one_line(&said.join(" ")));
        Err(Diagnostic::new(cause, "see to that, and run this again"))
    }

    pub(crate) fn text(self, args: &[&str]) -> Result<String> {
        self.bytes(args).map(|bytes| trimmed(&bytes))
    }

    /// For a question to which failure means "none" or "no".
    pub(crate) fn answer(self, args: &[&str]) -> Result<Option<String>> {
        let output = self.output(args)?;
        Ok(output.status.success().then(|| trimmed(&output.stdout)))
    }

    pub(crate) fn is_ancestor(self, ancestor: &str, commit: &str) -> Result<bool> {
        Ok(self
            .answer(&["merge-base", "--is-ancestor", ancestor, commit])?
            .is_some())
    }

    pub(crate) fn output(self, args: &[&str]) -> Result<Output> {
        let mut git = Command::new("git");
        git.args(args).current_dir(self.folder).stdin(Stdio::null());
        for name in MISLEADING {
            git.env_remove(name);
        }
        git.env("GIT_TERMINAL_PROMPT", "0");
        git.envs(self.index.map(|index| ("GIT_INDEX_FILE", index)));
        git.output()
            .map_err(|error| Diagnostic::new(format!("cannot run git: {error}"), "install it"))
    }
}

fn trimmed(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().into()
}
