//! `tiered_tools`: whether an orchestrator has to leave the work to the other agents.

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Problem, Result, Warnings, quote};
use crate::fields::Fields;
use crate::value::Field;
use crate::yaml::Value;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TieredTools {
    pub enabled: bool,
    /// Globs for further files and folders that it may read, from the project's root.
    pub read: Vec<String>,
}

impl Default for TieredTools {
    fn default() -> Self {
        Self {
            enabled: true,
            read: Vec::new(),
        }
    }
}

impl TieredTools {
    pub(crate) fn read(field: Field, warnings: &mut Warnings) -> Result<Self> {
        match field.node.value {
            Value::Scalar { .. } => Ok(Self {
                enabled: field.flag()?,
                ..Self::default()
            }),
            Value::List(_) => {
                Err(field.mismatch("true, false or a map", "put the list under `read:`"))
            }
            Value::Map(_) => {
                let fields =
                    Fields::new(field.node, &field.what(), &["enabled", "read"], warnings)?;
                Ok(Self {
                    enabled: fields.or("enabled", Field::flag, true)?,
                    read: fields.or_default("read", |list| list.each(glob))?,
                })
            }
        }
    }
}

pub(crate) fn glob(item: Field) -> Result<String> {
    let help = "write a path from the project's root, such as docs/status or notes/*.md";
    // An empty one would name the whole project.
    if item.node.is_unset() || item.text()?.starts_with('~') {
        return Err(item.mismatch("a path", help));
    }
    let text = item.string()?;
    match glob::Pattern::new(&text) {
        Ok(_) => Ok(text),
        Err(error) => {
            let cause = format!("{} is not a valid glob: {}", quote(&text), error.msg);
            Err(Problem::new(item.node.at, cause, help))
        }
    }
}
