//! `worktrees` for the squad, and `worktree` for one agent.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Result, Warnings};
use crate::fields::Fields;
use crate::tiers::glob;
use crate::value::Field;
use crate::yaml::Value;

/// How a checkout is furnished and checked. The commands are shell text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Worktrees {
    /// Globs from the project's root.
    pub copy: Vec<String>,
    pub setup: Option<String>,
    pub teardown: Option<String>,
    /// It has to pass before a merge.
    pub check: Option<String>,
    /// For each command.
    pub timeout: Duration,
}

/// Which checkout an agent is to have. What is left out is chosen for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkout {
    pub branch: Option<String>,
    pub base: Option<String>,
    /// From the project's root.
    pub path: Option<PathBuf>,
}

impl Default for Worktrees {
    fn default() -> Self {
        Self {
            copy: Vec::new(),
            setup: None,
            teardown: None,
            check: None,
            timeout: Duration::from_mins(30),
        }
    }
}

impl Worktrees {
    pub(crate) fn read(field: Field, warnings: &mut Warnings) -> Result<Self> {
        let keys = &["copy", "setup", "teardown", "check", "timeout"];
        let fields = Fields::new(field.node, &field.what(), keys, warnings)?;
        Ok(Self {
            copy: fields.or_default("copy", |list| list.each(glob))?,
            setup: fields.optional("setup", Field::string)?,
            teardown: fields.optional("teardown", Field::string)?,
            check: fields.optional("check", Field::string)?,
            timeout: fields.or("timeout", Field::duration, Self::default().timeout)?,
        })
    }
}

impl Checkout {
    /// None for `false`.
    pub(crate) fn read(field: Field, warnings: &mut Warnings) -> Result<Option<Self>> {
        if let Value::Scalar { .. } = field.node.value {
            return Ok(field.flag()?.then(Self::default));
        }
        let keys = &["branch", "base", "path"];
        let fields = Fields::new(field.node, &field.what(), keys, warnings)?;
        let path = |field: Field| match field.text()? {
            path if path.starts_with('~') => Err(field.mismatch("a path", "write `~` out")),
            path => Ok(path.into()),
        };
        Ok(Some(Self {
            branch: fields.optional("branch", Field::string)?,
            base: fields.optional("base", Field::string)?,
            path: fields.optional("path", path)?,
        }))
    }
}
