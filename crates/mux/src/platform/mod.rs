//! All that differs between Linux and macOS, and all of the project's `unsafe`.

#![allow(unsafe_code)]

mod child;
mod descendants;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;
mod table;

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::parent_id;
use std::path::PathBuf;

use tokio::io::unix::AsyncFd;

pub use child::inherit_only_stdio;
pub(crate) use child::{
    adopt_fd, duplicate_master, lead_session, raise_fd_limit, reset_own_signals,
};
pub use descendants::end_descendants;
pub use os::generation;
pub(crate) use os::{HOLD_SLAVE, LINE_LIMIT, RECEIVE_FLAGS, SEND_FLAGS};
pub use table::{Listed, Whereabouts, own_processes};

/// A process that this one descends from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ancestor {
    pub pid: u32,
}

impl Ancestor {
    /// Its argv; empty if that is hidden from this user.
    pub fn command(&self) -> Vec<OsString> {
        os::command(self.pid)
    }
}

/// The ancestors of this process, parent first.
pub fn ancestors() -> Vec<Ancestor> {
    lineage().map(|pid| Ancestor { pid }).collect()
}

/// The name that a process goes by, and the folder that it works in.
pub fn occupation(pid: u32) -> Option<(String, PathBuf)> {
    let program = PathBuf::from(os::command(pid).into_iter().next()?);
    let name = program.file_name()?.to_string_lossy();
    // A login shell's name starts with a dash.
    Some((
        name.trim_start_matches('-').into(),
        os::whereabouts(pid).cwd?,
    ))
}

/// Has all threads allocate from one heap. glibc would give each its own, and each would keep its
/// own spare megabytes. Call it before there is a second thread.
pub fn share_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call takes no pointers, and concerns only later allocations.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Hands the pages of freed memory back to the system. Only glibc needs telling.
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call takes no pointers, and touches nothing that is allocated.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// `pid` and its ancestors, in that order.
pub fn lineage_of(pid: u32) -> Vec<u32> {
    lineage_from(pid).collect()
}

fn lineage() -> impl Iterator<Item = u32> {
    lineage_from(parent_id())
}

fn lineage_from(pid: u32) -> impl Iterator<Item = u32> {
    // The walk is not atomic, so a reused pid could close a loop.
    const DEEPEST: usize = 256;
    std::iter::successors(Some(pid), |&pid| Some(os::entry(pid)?.parent))
        .take_while(|&pid| pid != 0)
        .take(DEEPEST)
}

/// A row of the process table. Zombies have none.
#[derive(Clone, Copy)]
struct Entry {
    pid: u32,
    parent: u32,
    session: u32,
    /// Tells this process from a later one with the same pid.
    started: u64,
    /// The device number of its controlling terminal.
    #[cfg(target_os = "linux")]
    terminal: u64,
}

/// `None` for numbers that `kill` would take to mean a group, or everyone.
pub(crate) fn pid(number: u32) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(number.try_into().ok()?)
}

/// Makes the descriptor non-blocking, and has the current tokio runtime watch it.
pub(crate) fn register(fd: OwnedFd) -> io::Result<AsyncFd<OwnedFd>> {
    rustix::io::ioctl_fionbio(&fd, true)?;
    // SAFETY: an `OwnedFd` stays open, with one number, for as long as the `AsyncFd` owns it, and
    // no caller swaps it through `get_mut`.
    Ok(unsafe { AsyncFd::register(fd) }?)
}
