//! Runs squads of terminal AI agents and hands them work, without tmux.
//!
//! A [`Squad`] runs inside your process. Each [`Agent`] is a program on a terminal of its own: an
//! agent CLI, a shell, or anything else. Send it a [`Task`] and await the result, or read its
//! [`Screen`] and type.
//!
//! ```
//! use squadmux::{AgentSpec, Squad};
//!
//! # #[tokio::main]
//! # async fn main() -> squadmux::Result<()> {
//! let squad = Squad::builder().start().await?;
//! let build = squad.add(AgentSpec::shell("build")).await?;
//!
//! let task = build.send("echo $((6 * 7))").await?;
//! assert_eq!(task.wait().await?.output(), Some("42\n"));
//!
//! squad.shutdown().await
//! # }
//! ```
//!
//! # In your process
//!
//! A squad has threads of its own, so any tokio runtime can await it. It installs no signal
//! handler, changes no setting of the process, and reaps only its own children. Any number can run
//! side by side. It logs through `tracing`.
//!
//! No call has a time limit; use `tokio::time::timeout`. It is safe to drop any future, though a
//! change that it has asked for may still be made.
//!
//! # Features
//!
//! `cli`, which is on by default, builds the `squadmux` command. The library does not need it.

#![deny(missing_docs)]

mod agent;
mod approval;
mod binary;
mod branch;
mod builder;
mod cost;
mod error;
mod event;
mod history;
mod review;
mod screen;
mod spec;
mod squad;
mod status;
mod task;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use crate::agent::Agent;
pub use crate::approval::{Approval, Decision, Decisions, Risk, Ruling};
pub use crate::branch::{Change, Diff, Kept, Merge};
pub use crate::builder::Builder;
pub use crate::cost::{By, Cost, Usage};
pub use crate::error::{Error, ErrorKind, Result};
pub use crate::event::{Event, EventKind, Events, Step};
pub use crate::history::{Hit, RecordKind, Search};
pub use crate::review::{Item, ItemKind};
pub use crate::screen::Screen;
pub use crate::spec::{AgentSpec, Approvals, Limit, Restart};
pub use crate::squad::Squad;
pub use crate::status::{State, Status};
pub use crate::task::{Outcome, Task, TaskId};
