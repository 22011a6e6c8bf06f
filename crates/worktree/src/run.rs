//! One call of git.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::env::Env;
use crate::error::At;
use crate::lock::Lock;
use crate::{Error, Result, disk};

/// No hooks, nothing left running, and nothing done besides.
const PLAIN: [&str; 6] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.splitIndex=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
];

#[must_use]
pub(crate) struct Run {
    what: String,
    pub(crate) command: Command,
}

impl Run {
    pub(crate) fn new(env: &Env, folder: &Path, args: &[&str]) -> Self {
        let mut command = env.command("git", folder);
        command.args(PLAIN.iter().flat_map(|setting| ["-c", setting]));
        // In a group of its own, git finishes what it began even if our group is killed.
        command.args(args).process_group(0);
        let verb = args.first().unwrap_or(&"");
        let what = format!("git {verb} in {}", folder.display());
        Self { what, command }
    }

    pub(crate) fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub(crate) fn input(mut self, input: &[u8]) -> Result<Self> {
        let file = disk::spool(input).at(&std::env::temp_dir())?;
        self.command.stdin(file);
        Ok(self)
    }

    /// Keeps a lock until git has ended, even if this process ends first.
    pub(crate) fn holding(mut self, lock: &Lock) -> Result<Self> {
        self.command.stdin(lock.share().map_err(unrunnable)?);
        Ok(self)
    }

    /// Output goes to files: git would die of a pipe whose reader was killed.
    fn output(&mut self) -> io::Result<Output> {
        let (out, err) = (disk::spool(b"")?, disk::spool(b"")?);
        self.command.stdout(out.try_clone()?);
        self.command.stderr(err.try_clone()?);
        Ok(Output {
            status: self.command.status()?,
            stdout: disk::unspool(out)?,
            stderr: disk::unspool(err)?,
        })
    }

    /// The exit code and the output, if the code is among those `expected`.
    pub(crate) fn finish(mut self, expected: &[i32]) -> Result<(i32, Vec<u8>)> {
        let output = self.output().map_err(unrunnable)?;
        if let Some(code) = output.status.code().filter(|it| expected.contains(it)) {
            return Ok((code, output.stdout));
        }
        let said = match String::from_utf8_lossy(&output.stderr).trim() {
            "" => output.status.to_string(),
            said => said[..said.floor_char_boundary(4 << 10)].into(),
        };
        let what = self.what;
        Err(Error::Failed { what, said })
    }

    pub(crate) fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.finish(&[0])?.1)
    }

    pub(crate) fn done(self) -> Result<()> {
        self.bytes().map(drop)
    }

    pub(crate) fn text(self) -> Result<String> {
        Ok(trimmed(&self.bytes()?))
    }

    /// For commands that say "there is none" by exiting with 1.
    pub(crate) fn answer(self) -> Result<Option<String>> {
        let (code, out) = self.finish(&[0, 1])?;
        Ok((code == 0).then(|| trimmed(&out)))
    }

    pub(crate) fn succeeds(mut self) -> Result<bool> {
        Ok(self.output().map_err(unrunnable)?.status.success())
    }

    /// The paths listed with `-z`, but for folders.
    pub(crate) fn files(self) -> Result<Vec<PathBuf>> {
        let list = self.bytes()?;
        let files = disk::records(&list).filter(|name| !name.ends_with(b"/"));
        Ok(files.map(disk::path).collect())
    }
}

pub(crate) fn unrunnable(error: io::Error) -> Error {
    Error::Spawn("git".into(), error)
}

fn trimmed(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\n').into()
}
