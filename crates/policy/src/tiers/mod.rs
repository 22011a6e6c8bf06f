//! Tiered tools: an orchestrator coordinates and keeps track, and leaves the work to others.

mod git;
mod programs;
mod script;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::paths::{FileSet, resolve};
use crate::shell::Unreadable;
use crate::{Action, Call, Verdict};

/// How many agents a denial names.
const NAMED: usize = 12;

/// What one orchestrator may do. It is kept as JSON, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tiers {
    /// The checkout.
    pub root: PathBuf,
    /// Globs for the files and folders that it may read. They count from `root`.
    pub tracking: Vec<String>,
    pub delegates: Vec<Delegate>,
}

/// An agent that takes the orchestrator's tasks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delegate {
    pub name: String,
    /// What it is good for, on one line.
    pub about: String,
}

/// Why something is not the orchestrator's to do.
#[derive(Debug, thiserror::Error)]
enum Objection {
    #[error("`{}` is no status or tracking file", .0.display())]
    Reads(PathBuf),
    #[error("this searches `{}`, which holds more than status and tracking files", .0.display())]
    Searches(PathBuf),
    #[error("this changes a file")]
    Edits,
    #[error("this starts a subagent")]
    Subagent,
    #[error("`{0}` is no command for coordinating")]
    Runs(String),
    #[error("setting `{0}` may change what a command does; give a variable a lower-case name")]
    Sets(String),
    #[error("there is no need to sleep: end your turn, and each result will come as a prompt")]
    Sleeps,
    #[error("what this command reads or runs is only known once it runs; write its words out")]
    Unknown,
    #[error("this command cannot be checked, because {0}")]
    Unreadable(#[from] Unreadable),
}

type Ruling = Result<(), Objection>;

impl Tiers {
    pub fn judge(&self, call: &Call) -> Verdict {
        let reach = Reach {
            tracking: FileSet::new(&self.root, self.tracking.iter().map(String::as_str)),
            scratch: call.scratch.iter().map(|path| resolve(path)).collect(),
        };
        let at = |path| call.cwd.join(path);
        let ruling = match &call.action {
            Action::Run(script) | Action::Type(script) => script::judge(script, &call.cwd, &reach),
            Action::Read(file) => reach.read(&at(file)),
            Action::Search(paths) => paths.iter().try_for_each(|path| reach.search(&at(path))),
            Action::Edit { files, .. } if files.is_empty() => Err(Objection::Edits),
            Action::Edit { files, .. } => files.iter().try_for_each(|file| reach.write(&at(file))),
            Action::Subagent => Err(Objection::Subagent),
            Action::Fetch(_) | Action::Plan | Action::Other(_) => Ok(()),
        };
        match ruling {
            Ok(()) => Verdict::Allow,
            Err(objection) => Verdict::Deny(self.denial(&objection)),
        }
    }

    fn denial(&self, objection: &Objection) -> String {
        let advice = match objection {
            Objection::Sets(_) | Objection::Unknown | Objection::Unreadable(_) => {
                "If it only coordinates, write it more plainly, with any text in single quotes, or \
                 use the MCP server `squadmux`."
            }
            _ => "You are the orchestrator, so do not try another way.",
        };
        let mut text = format!(
            "Denied by squadmux (tiered tools): {objection}. {advice} Delegate the work with \
             `squadmux send AGENT --body 'TASK'` to one of:"
        );
        for Delegate { name, about } in self.delegates.iter().take(NAMED) {
            let _ = write!(text, "\n- `{name}` {about}");
        }
        if self.delegates.len() > NAMED {
            text += "\n`squadmux agents` lists the others.";
        }
        text
    }
}

/// The files that an orchestrator may touch. Paths are absolute.
struct Reach {
    tracking: FileSet,
    scratch: Vec<PathBuf>,
}

impl Reach {
    fn read(&self, file: &Path) -> Ruling {
        (self.out_of_sight(file)).map_or(Ok(()), |file| Err(Objection::Reads(file)))
    }

    fn search(&self, path: &Path) -> Ruling {
        (self.out_of_sight(path)).map_or(Ok(()), |path| Err(Objection::Searches(path)))
    }

    fn write(&self, file: &Path) -> Ruling {
        let is_own = self.is_scratch(&resolve(file));
        is_own.then_some(()).ok_or(Objection::Edits)
    }

    /// The name of what `path` leads to, unless that may be read.
    fn out_of_sight(&self, path: &Path) -> Option<PathBuf> {
        let path = resolve(path);
        (!self.tracking.contains(&path) && !self.is_scratch(&path))
            .then(|| self.tracking.name(&path))
    }

    fn is_scratch(&self, path: &Path) -> bool {
        path == "/dev/null" || self.scratch.iter().any(|folder| path.starts_with(folder))
    }
}
