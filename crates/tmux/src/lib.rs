//! tmux's command line: its commands, targets and formats, run against a [`Host`].
//!
//! This crate owns no process, socket or state. What tmux has and it lacks, it refuses by name.

mod args;
mod call;
mod commands;
mod effects;
mod error;
mod file;
mod format;
mod host;
mod lacking;
mod launch;
mod line;
#[cfg(test)]
mod manual;
mod names;
mod quote;
mod script;
mod target;

pub use call::run;
pub use effects::{Effect, effects};
pub use error::{Error, Result};
pub use host::{Client, ClientId, Host, Order, Process, Server};
pub use line::{Needs, inspect};
pub use target::find_target;

/// What `-V` prints: the tmux whose behaviour this follows. Scripts choose their flags by it.
pub const VERSION: &str = "tmux 3.3a";
