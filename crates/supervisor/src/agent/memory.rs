//! All that an actor knows and the screen does not show, written down for its successor.
//!
//! It is written before anything is done on it: before a byte is typed, a hook is acknowledged or
//! the router is told. So a successor may find something noted that was not done, but never the
//! reverse. Nothing is synced, as the process does not outlive a loss of power either.
//!
//! The file has a line of JSON for each change, and the last whole one counts.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use protocol::{RequestId, wire};
use serde::{Deserialize, Serialize};

use super::hooks::HookFilter;
use crate::handover::{Progress, Ticket};
use crate::machine::{Machine, Moment};

const FILE: &str = "memory";
/// Past this many bytes, the file starts anew.
const LIMIT: usize = 256 << 10;

/// The next version reads this after an upgrade, so a new field, at any depth, needs a default.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Memory {
    pub(super) machine: Machine,
    pub(super) hooks: HookFilter,
    pub(super) last_order: Option<Ticket>,
    /// What has become of that order, until the router has stored its end.
    pub(super) progress: Vec<Progress>,
    /// What its hooks last said could be resumed, if they have said anything.
    pub(super) conversation: Option<Conversation>,
    /// Of the shell command that is running.
    pub(super) nonce: Option<String>,
    pub(super) last_keys: Option<RequestId>,
    /// The actor ended in good order, with nothing read that the journal lacks.
    pub(super) parked: bool,
    /// A hook has run since the program last loaded its settings.
    #[serde(default)]
    pub(super) has_hooks: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Conversation {
    /// None while nothing has been said in it.
    pub(super) id: Option<String>,
}

pub(super) struct Notebook {
    path: PathBuf,
    /// The open file, its length, and its last line. None while it cannot be written.
    written: Option<(File, usize, Memory)>,
}

impl Memory {
    pub(super) fn new(machine: Machine, pid: u32) -> Self {
        Self {
            machine,
            hooks: HookFilter::new(pid),
            last_order: None,
            progress: Vec::new(),
            conversation: None,
            nonce: None,
            last_keys: None,
            parked: false,
            has_hooks: false,
        }
    }

    /// Notes `progress`, and drops what it makes obsolete.
    pub(super) fn note(&mut self, ticket: Ticket, progress: &Progress) {
        if self.last_order == Some(ticket) {
            let is_step = |it: &Progress| matches!(it, Progress::Command { .. });
            (self.progress).retain(|old| progress.is_final() || is_step(old) != is_step(progress));
            self.progress.push(progress.clone());
        }
    }
}

impl Notebook {
    pub(super) fn new(folder: &Path) -> Self {
        Self {
            path: folder.join(FILE),
            written: None,
        }
    }

    /// The last memory that was written, and when.
    pub(super) fn read(&self) -> io::Result<(Moment, Memory)> {
        let bytes = fs::read(&self.path)?;
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        wire::decode(
            lines
                .rfind(|line| line.ends_with(b"\n"))
                .unwrap_or_default(),
        )
    }

    /// If this fails, the file is removed: a successor is safer with no memory than with an old one.
    pub(super) fn write(&mut self, now: Moment, memory: &Memory) {
        if (self.written.as_ref()).is_some_and(|(.., last)| last == memory) {
            return;
        }
        let worked = self.written.is_some();
        if let Err(error) = self.try_write(now, memory) {
            let _ = fs::remove_file(&self.path);
            if worked {
                tracing::warn!(%error, "cannot write an agent's memory; will keep trying");
            }
        }
    }

    fn try_write(&mut self, now: Moment, memory: &Memory) -> io::Result<()> {
        let line = wire::encode(&(now, memory))?;
        let (file, length) = match self.written.take() {
            Some((mut file, length, _)) if length < LIMIT => {
                file.write_all(&line)?;
                (file, length)
            }
            _ => {
                let draft = self.path.with_extension("new");
                fs::create_dir_all(self.path.parent().unwrap_or(&draft))?;
                let mut file = File::create(&draft)?;
                file.write_all(&line)?;
                fs::rename(draft, &self.path)?;
                (file, 0)
            }
        };
        self.written = Some((file, length + line.len(), memory.clone()));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line was written by a running supervisor. After an upgrade, the next must read it.
    const FORMAT_1: &str = include_str!("../../fixtures/memory-1.jsonl");

    #[test]
    fn what_an_earlier_version_wrote_is_read() {
        for line in FORMAT_1.lines() {
            serde_json::from_str::<(Moment, Memory)>(line).unwrap();
        }
        assert!(FORMAT_1.contains("Entered") && FORMAT_1.contains("Ended"));
    }

    #[test]
    fn a_torn_line_is_passed_over_and_the_file_stays_small() {
        let folder = tempfile::tempdir().unwrap();
        let (now, mut memory): (Moment, Memory) =
            serde_json::from_str(FORMAT_1.lines().last().unwrap()).unwrap();
        let mut notebook = Notebook::new(folder.path());
        for n in 0..1000 {
            memory.nonce = Some(n.to_string());
            notebook.write(now, &memory);
        }
        let mut file = File::options().append(true).open(&notebook.path).unwrap();
        file.write_all(b"[{\"secs\":").unwrap();
        assert_eq!(notebook.read().unwrap().1.nonce.unwrap(), "999");
        assert!(file.metadata().unwrap().len() < 2 * LIMIT as u64);
    }
}
