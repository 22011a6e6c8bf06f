//! The keys that concern the squad as a whole.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Result, Warnings};
use crate::fields::Fields;
use crate::value::Field;
use crate::{Budget, Method, Notifications, TieredTools, Worktrees, methods};

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_hours(24);

/// The store keeps this as JSON, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub supervision: Supervision,
    pub alerts: Alerts,
    pub retention: Retention,
    pub logs: Logs,
    pub notifications: Notifications,
    pub methods: Vec<Method>,
    pub tiered_tools: TieredTools,
    pub worktrees: Worktrees,
    pub policy: Policy,
    /// For all agents together.
    pub budget: Budget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    /// A request for approval is denied once it has waited this long.
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Supervision {
    pub strategy: Strategy,
    /// An agent that needs more restarts than this `within` one stretch of time is given up.
    pub max_restarts: u32,
    pub within: Duration,
}

/// Which agents restart when one of them does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    #[default]
    OneForOne,
    OneForAll,
    RestForOne,
}

/// After how long an alert is raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alerts {
    /// For a busy agent that prints nothing.
    pub silent: Duration,
    /// For a queue that something other than work holds up.
    pub held: Duration,
}

/// How long, and how many, ended messages and events are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retention {
    pub age: Duration,
    pub messages: u32,
    pub events: u32,
}

/// When the supervisor's log is rotated, and what becomes of the rotated files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Logs {
    /// In bytes.
    pub size: u64,
    pub keep: u32,
    /// Counted from a file's last line.
    pub age: Duration,
    pub compress: bool,
}

impl Settings {
    pub(crate) fn read(file: &Fields, folder: &Path, warnings: &mut Warnings) -> Result<Self> {
        Ok(Self {
            supervision: file.or_default("supervision", |it| Supervision::read(it, warnings))?,
            alerts: file.or_default("alerts", |it| Alerts::read(it, warnings))?,
            retention: file.or_default("retention", |it| Retention::read(it, warnings))?,
            logs: file.or_default("logs", |it| Logs::read(it, warnings))?,
            // Read after the agents, whom they name.
            notifications: Notifications::new(),
            methods: methods::read(file, folder, warnings)?,
            tiered_tools: file.or_default("tiered_tools", |it| TieredTools::read(it, warnings))?,
            worktrees: file.or_default("worktrees", |it| Worktrees::read(it, warnings))?,
            policy: file.or_default("policy", |it| Policy::read(it, warnings))?,
            budget: file.or_default("budget", |it| Budget::read(it, warnings))?,
        })
    }
}

impl Default for Supervision {
    fn default() -> Self {
        Self {
            strategy: Strategy::default(),
            max_restarts: 5,
            within: MINUTE,
        }
    }
}

impl Supervision {
    fn read(field: Field, warnings: &mut Warnings) -> Result<Self> {
        const STRATEGIES: &[(&str, Strategy)] = &[
            ("one_for_one", Strategy::OneForOne),
            ("one_for_all", Strategy::OneForAll),
            ("rest_for_one", Strategy::RestForOne),
        ];
        let keys = &["strategy", "max_restarts", "within"];
        let fields = Fields::new(field.node, &field.what(), keys, warnings)?;
        let default = Self::default();
        Ok(Self {
            strategy: fields.or_default("strategy", |field| field.choice(STRATEGIES))?,
            max_restarts: fields.or("max_restarts", Field::count, default.max_restarts)?,
            within: fields.or("within", Field::duration, default.within)?,
        })
    }
}

impl Default for Alerts {
    fn default() -> Self {
        Self {
            silent: 10 * MINUTE,
            held: 10 * MINUTE,
        }
    }
}

impl Alerts {
    fn read(field: Field, warnings: &mut Warnings) -> Result<Self> {
        let fields = Fields::new(field.node, &field.what(), &["silent", "held"], warnings)?;
        let default = Self::default();
        Ok(Self {
            silent: fields.or("silent", Field::duration, default.silent)?,
            held: fields.or("held", Field::duration, default.held)?,
        })
    }
}

impl Default for Retention {
    fn default() -> Self {
        Self {
            age: 30 * DAY,
            messages: 200_000,
            events: 1_000_000,
        }
    }
}

impl Retention {
    fn read(field: Field, warnings: &mut Warnings) -> Result<Self> {
        let keys = &["age", "messages", "events"];
        let fields = Fields::new(field.node, &field.what(), keys, warnings)?;
        let default = Self::default();
        Ok(Self {
            age: fields.or("age", Field::duration, default.age)?,
            messages: fields.or("messages", Field::count, default.messages)?,
            events: fields.or("events", Field::count, default.events)?,
        })
    }
}

impl Default for Logs {
    fn default() -> Self {
        Self {
            size: 4 << 20,
            keep: 5,
            age: 30 * DAY,
            compress: true,
        }
    }
}

impl Logs {
    fn read(field: Field, warnings: &mut Warnings) -> Result<Self> {
        let keys = &["size", "keep", "age", "compress"];
        let fields = Fields::new(field.node, &field.what(), keys, warnings)?;
        let default = Self::default();
        Ok(Self {
            size: fields.or("size", Field::size, default.size)?,
            keep: fields.or("keep", Field::count, default.keep)?,
            age: fields.or("age", Field::duration, default.age)?,
            compress: fields.or("compress", Field::flag, default.compress)?,
        })
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            timeout: 10 * MINUTE,
        }
    }
}

impl Policy {
    /// A CLI is told at its start how long a hook may take, and `timeout` may change after that.
    pub const LONGEST: Duration = DAY;

    fn read(field: Field, warnings: &mut Warnings) -> Result<Self> {
        let fields = Fields::new(field.node, &field.what(), &["timeout"], warnings)?;
        let bounded = |field: Field| match field.duration()? {
            timeout if timeout <= Self::LONGEST => Ok(timeout),
            _ => Err(field.mismatch("at most 24h", "write 10m, say")),
        };
        Ok(Self {
            timeout: fields.or("timeout", bounded, Self::default().timeout)?,
        })
    }
}
