//! The single things that a call does. Each gets a rule of its own.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::bounds::Place;

/// In a word or a path, it stands for text that only running the script would tell. No real
/// argument can hold it.
pub(crate) const UNKNOWN: char = '\0';

#[derive(Debug)]
pub(crate) enum Deed {
    Command(Command),
    /// Words that look like a command, given to a program that might run them.
    Mention(Command),
    File(File),
    Variable {
        name: String,
        /// None if it is only read.
        value: Option<String>,
    },
    Other(Kind, String),
}

#[derive(Debug, Default)]
pub(crate) struct Command {
    /// The program, then its arguments.
    pub(crate) words: Vec<String>,
    /// The program, without its folder.
    pub(crate) name: String,
    pub(crate) origin: Origin,
    /// Without their values, and with bundles taken apart.
    pub(crate) flags: Vec<String>,
    pub(crate) operands: Vec<String>,
    /// An unknown word may be any flag.
    pub(crate) is_open: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    /// On the search path, or in some `bin`.
    #[default]
    Installed,
    /// In the checkout or a temporary folder.
    Local,
    /// Its name says nothing of what it does.
    Foreign,
}

#[derive(Clone, Debug)]
pub(crate) struct File {
    pub(crate) access: Access,
    /// Absolute, with its links as they were written.
    pub(crate) spelled: PathBuf,
    pub(crate) real: PathBuf,
    pub(crate) place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Access {
    Read,
    /// Reads all that is below it.
    Search,
    /// Is named to a program of which it is not known what it does to files. It counts as a read.
    Use,
    Write,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Fetch,
    Subagent,
    Plan,
    Other,
    /// The whole text of one, besides its parts.
    Script,
    /// With the name of its kind.
    Secret,
    /// With what is not understood.
    Unclear,
}

impl fmt::Display for Deed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Command(it) | Self::Mention(it) => write!(f, "`{}`", it.words.join(" ")),
            Self::File(file) => {
                let verb = match file.access {
                    Access::Read => "reading",
                    Access::Search => "searching",
                    Access::Use => "using",
                    Access::Write => "writing",
                    Access::Delete => "removing",
                };
                write!(f, "{verb} `{}`", file.real.display())
            }
            Self::Variable { name, value: None } => write!(f, "reading `${name}`"),
            Self::Variable { name, .. } => write!(f, "changing `${name}`"),
            Self::Other(Kind::Secret | Kind::Unclear, text) => f.write_str(text),
            Self::Other(_, text) if text.is_empty() => Ok(()),
            Self::Other(_, text) => write!(f, "`{text}`"),
        }
    }
}
