//! What `clean` and `uninstall` have in common: a question, the squad's end, and deleting its state.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use mux::keeper::Lock;
use protocol::Place;
use protocol::checkout::Kept;
use protocol::squad::Status;

use super::output::Output;
use super::squad::Squad;
use super::{Outcome, compat, confirm, daemon, moved, project, trust};

#[derive(clap::Args)]
pub(super) struct Target {
    /// The config file; its folder is the project [default: the nearest squad.yml]
    config: Option<PathBuf>,
    #[command(flatten)]
    yes: confirm::Yes,
}

/// A squad that is down, and cannot start while this lives.
pub(super) struct Ended {
    pub(super) project: String,
    pub(super) was_running: bool,
    /// Agents that had a process, and those that had none.
    pub(super) killed: usize,
    pub(super) skipped: usize,
    /// What is left of their worktrees and branches.
    pub(super) kept: Vec<Kept>,
    _lock: Lock,
}

impl Target {
    /// Never the default server: in the wrong folder, that would cost whatever runs there.
    pub(super) fn squad(&self) -> Result<Squad> {
        let place = match &self.config {
            Some(config) => {
                ensure!(config.is_file(), "there is no file {}", config.display());
                project::of_config(config)?
            }
            None => project::locate()?,
        };
        let place = moved::follow(place)?;
        ensure!(
            Place::from_env().is_none_or(|own| own.socket() != place.socket()),
            "this command runs inside the squad, and would end with it; use a terminal of your own"
        );
        Ok(Squad::at(place))
    }

    /// None if the file is missing or wrong.
    pub(super) fn config(&self, place: &Place) -> Option<config::Squad> {
        let path = (self.config.clone()).unwrap_or_else(|| place.root().join(config::FILE_NAME));
        Some(supervisor::load_config(&path).ok()?.squad)
    }

    pub(super) fn is_confirmed(&self, question: &str) -> Result<bool> {
        if self.yes.is_given() {
            return Ok(true);
        }
        match confirm::ask(question)? {
            Some(answer) => Ok(answer),
            // Squad Station takes its answer from a pipe too.
            None if compat::is_link() => Ok(confirm::read_answer()?),
            None => bail!("this cannot be undone, and there is no terminal to ask on; add --yes"),
        }
    }

    /// Ends the squad, and puts its worktrees away. A store that is damaged, or a config that is wrong, does not keep it from that.
    pub(super) fn end(&self, squad: &mut Squad) -> Result<Ended> {
        let has_run = squad.place().store().exists();
        let overview = has_run.then(|| squad.call(Status {}).ok()).flatten();
        let (project, agents) =
            overview.map_or_else(Default::default, |it| (it.project, it.agents));
        let mut was_running = false;
        let lock = loop {
            match squad.hold_down()? {
                Some(lock) => break lock,
                None => was_running |= daemon::down(squad)?,
            }
        };
        let config = self.config(squad.place());
        let named = || Some(config.as_ref()?.project.clone());
        // A file that nobody has agreed to runs no command.
        let agreed = (config.as_ref()).filter(|it| trust::has_seen_worktrees(squad.place(), it));
        let worktrees = agreed
            .map(|it| it.settings.worktrees.clone())
            .unwrap_or_default();
        let mut kept = supervisor::vacate_all(squad.place().root(), &worktrees)?;
        kept.retain(|it| it.summary().is_some());
        let killed = agents.iter().filter(|agent| agent.pid.is_some()).count();
        Ok(Ended {
            project: (Some(project).filter(|it| !it.is_empty()).or_else(named)).unwrap_or_default(),
            was_running,
            killed,
            skipped: agents.len() - killed,
            kept,
            _lock: lock,
        })
    }
}

/// What a command says when the answer was no.
pub(super) fn abort(out: Output) -> Outcome {
    out.show(&serde_json::json!({ "aborted": true }), "Aborted.")?;
    Ok(ExitCode::from(u8::from(!compat::is_link())))
}

/// Deletes the entries of the state folder whose names pass `goes`. False if there were none.
pub(super) fn delete_state(place: &Place, goes: impl Fn(&OsStr) -> bool) -> Result<bool> {
    let mut deleted = false;
    let entries = match fs::read_dir(place.state()) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        entries => entries.with_context(|| format!("cannot read {}", place.state().display()))?,
    };
    for entry in entries {
        let entry = entry?;
        deleted |= goes(&entry.file_name()) && delete(&entry.path())?;
    }
    Ok(deleted)
}

/// Deletes a file, a link or a whole folder. False if there was none.
pub(super) fn delete(path: &Path) -> Result<bool> {
    let remove = |found: fs::Metadata| -> io::Result<()> {
        match found.is_dir() {
            true => fs::remove_dir_all(path),
            false => fs::remove_file(path),
        }
    };
    match fs::symlink_metadata(path).and_then(remove) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot delete {}", path.display())),
    }
}
