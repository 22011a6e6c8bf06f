//! The description of one agent.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Error, Result};

/// Describes an agent. Each method sets the key of the same name in `squad.yml`, and the same
/// checks apply, once the agent is added.
///
/// ```
/// use squadmux::{AgentSpec, Restart};
///
/// let reviewer = AgentSpec::new("reviewer", "claude-code").model("opus").cwd("services/api");
/// let python = AgentSpec::program("python", ["python3", "-q"])
///     .ready_pattern("^>>> $")
///     .restart(Restart::Temporary);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct AgentSpec {
    name: String,
    provider: String,
    command: Vec<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<PathBuf>,
    model: Option<String>,
    role: Option<String>,
    description: Option<String>,
    ready_pattern: Option<String>,
    restart: Restart,
    /// The keys under `worktree`.
    worktree: Option<BTreeMap<&'static str, String>>,
    approvals: Approvals,
    budget: BTreeMap<&'static str, Value>,
}

/// Who decides on an agent's tool calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Approvals {
    /// Its CLI, which asks in its own dialogs.
    #[default]
    Native,
    /// The policy, which leaves some to [`Squad::approvals`](crate::Squad::approvals).
    Rules,
    /// Nobody.
    Bypass,
}

/// One limit of a [budget](AgentSpec::budget). Dollars are estimates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Limit {
    /// Dollars in the last hour.
    UsdPerHour(f64),
    /// Dollars in the last 24 hours.
    UsdPerDay(f64),
    /// Tokens in the last hour.
    TokensPerHour(u64),
    /// Tokens in the last 24 hours.
    TokensPerDay(u64),
    /// Tasks begun in the last hour.
    TasksPerHour(u64),
}

/// When an agent whose process has ended by itself is started again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Restart {
    /// Always, unless that happens too often.
    #[default]
    Permanent,
    /// Only after a failure.
    Transient,
    /// Never.
    Temporary,
}

impl AgentSpec {
    /// An agent CLI, such as `claude-code`, `gemini-cli` or `codex`. These need the
    /// [binary](crate::Builder::binary).
    pub fn new(name: impl Into<String>, provider: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            provider: provider.into(),
            command: Vec::new(),
            args: Vec::new(),
            env: BTreeMap::new(),
            cwd: None,
            model: None,
            role: None,
            description: None,
            ready_pattern: None,
            restart: Restart::default(),
            worktree: None,
            approvals: Approvals::default(),
            budget: BTreeMap::new(),
        }
    }

    /// An interactive bash. Its tasks are commands, and any exit status but 0 fails one.
    pub fn shell(name: impl Into<String>) -> Self {
        Self::new(name, "shell")
    }

    /// Any program, with its arguments. To take tasks it needs a [`AgentSpec::ready_pattern`], or
    /// must report its own state. With neither, it counts as starting for a second.
    pub fn program(
        name: impl Into<String>,
        command: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self::new(name, "custom").command(command)
    }

    /// The program and its first arguments, in place of the provider's.
    pub fn command(mut self, command: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.command = command.into_iter().map(Into::into).collect();
        self
    }

    /// Adds arguments to the end of the command.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Adds a variable to its environment. Unlike those that it inherits, this is stored.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// The folder that it works in, by default the squad's [root](crate::Builder::root).
    pub fn cwd(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cwd = Some(folder.into());
        self
    }

    /// The model to ask its CLI for.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.model = Some(model.into());
        self
    }

    /// Free text. The one agent whose role is `orchestrator` is told of each of your tasks that
    /// ends while you are not [waiting](crate::Task::wait) for it.
    pub fn role(mut self, role: impl Into<String>) -> Self {
        self.role = Some(role.into());
        self
    }

    /// What it is for, as it and the other agents are told.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.description = Some(description.into());
        self
    }

    /// A regular expression for the prompt of a program that reports nothing.
    pub fn ready_pattern(mut self, pattern: impl Into<String>) -> Self {
        self.ready_pattern = Some(pattern.into());
        self
    }

    /// When it is started again.
    pub fn restart(mut self, restart: Restart) -> Self {
        self.restart = restart;
        self
    }

    /// Gives it a branch and a checkout of its own, in the repository at the squad's root.
    pub fn worktree(mut self) -> Self {
        self.worktree.get_or_insert_default();
        self
    }

    /// Gives it a worktree on this branch, which is made if it does not exist.
    pub fn branch(self, branch: impl Into<String>) -> Self {
        self.checkout("branch", branch.into())
    }

    /// Gives it a worktree whose branch starts from this one, and is merged into it.
    pub fn base(self, branch: impl Into<String>) -> Self {
        self.checkout("base", branch.into())
    }

    /// Gives it the worktree at this path, which is made if it does not exist.
    pub fn worktree_at(self, path: impl Into<String>) -> Self {
        self.checkout("path", path.into())
    }

    fn checkout(mut self, key: &'static str, value: String) -> Self {
        self.worktree.get_or_insert_default().insert(key, value);
        self
    }

    /// Who decides on its tool calls.
    pub fn approvals(mut self, approvals: Approvals) -> Self {
        self.approvals = approvals;
        self
    }

    /// Adds a limit, past which its queue is held until [`Agent::unfreeze`](crate::Agent::unfreeze).
    pub fn budget(mut self, limit: Limit) -> Self {
        let (key, amount) = match limit {
            // As text, since JSON would make nothing of a NaN, and so no limit.
            Limit::UsdPerHour(dollars) => ("usd_per_hour", dollars.to_string().into()),
            Limit::UsdPerDay(dollars) => ("usd_per_day", dollars.to_string().into()),
            Limit::TokensPerHour(tokens) => ("tokens_per_hour", tokens.into()),
            Limit::TokensPerDay(tokens) => ("tokens_per_day", tokens.into()),
            Limit::TasksPerHour(tasks) => ("tasks_per_hour", tasks.into()),
        };
        self.budget.insert(key, amount);
        self
    }

    /// Its keys, and the agent that the config file's rules make of them.
    pub(crate) fn read(&self, project: &str) -> Result<(Value, config::Agent)> {
        // In the file, a blank name stands for the role.
        if self.name.trim().is_empty() {
            return Err(Error::invalid("an agent's name is blank; give it one"));
        }
        let not_text = || Error::invalid("an agent's `cwd` is not UTF-8; choose another folder");
        let cwd = (self.cwd.as_deref()).map(|cwd| cwd.to_str().ok_or_else(not_text));
        let keys = json!({
            "name": self.name,
            "provider": self.provider,
            "command": self.command,
            "args": self.args,
            "env": self.env,
            "cwd": cwd.transpose()?,
            "model": self.model,
            "role": self.role,
            "description": self.description,
            "ready_pattern": self.ready_pattern,
            "worktree": self.worktree,
            "budget": self.budget,
            "approvals": match self.approvals {
                Approvals::Native => config::Approvals::Native,
                Approvals::Rules => config::Approvals::Rules,
                Approvals::Bypass => config::Approvals::Bypass,
            },
            "restart": match self.restart {
                Restart::Permanent => config::Restart::Permanent,
                Restart::Transient => config::Restart::Transient,
                Restart::Temporary => config::Restart::Temporary,
            },
        });
        let entry = supervisor::read_entry(project, &keys).map_err(Error::invalid)?;
        for warning in &entry.warnings {
            tracing::warn!("{warning}");
        }
        Ok((keys, entry.agent))
    }
}
