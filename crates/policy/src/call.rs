//! What an agent is about to do, in no vendor's terms.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The vendor's name for it: `Bash`, `mcp__github__create_issue`, `squadmux:merge`.
    pub tool: String,
    pub action: Action,
    /// The folder from which relative paths count.
    pub cwd: PathBuf,
    /// Where the agent's CLI keeps files for it, such as notes and long output.
    pub scratch: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Runs a shell script.
    Run(String),
    /// The same in a shell that lasts, where a script may mislead the verdicts on later ones.
    Type(String),
    Read(PathBuf),
    /// Looks through all that is at or below each of these.
    Search(Vec<PathBuf>),
    Edit {
        /// Empty if the tool does not say which.
        files: Vec<PathBuf>,
        /// What it writes.
        text: String,
    },
    /// A URL, or the words of a web search.
    Fetch(String),
    /// Has a model work that is no member of the squad.
    Subagent,
    /// Touches nothing: a to-do list, a plan, a question, a look at a background job.
    Plan,
    /// Known only by [`Call::tool`]. With its input, on one line.
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing speaks against it. The agent's CLI may still ask a person.
    Allow,
    /// With the reason, for the agent.
    Deny(String),
}
