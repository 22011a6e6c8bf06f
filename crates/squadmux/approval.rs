//! The policy, and the requests that it leaves to a person.

use protocol::ApprovalId;
use protocol::approval::{self, Approvals, Settle, Stats};
use supervisor::{Line, verdict};

use crate::{Error, Result, Squad, TaskId};

/// A tool call that waits for an answer. Unanswered, it is denied after the config file's
/// `policy.timeout`, by default ten minutes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Approval {
    /// Whose it is.
    pub agent: String,
    /// The task that it is part of.
    pub task: Option<TaskId>,
    /// As the agent's CLI names it.
    pub tool: String,
    /// The command, the path or the input. These are an agent's words.
    pub detail: String,
    /// Why it is asked about.
    pub reason: String,
    /// The rules that [`Approval::approve_always`] would add.
    pub suggestion: Option<String>,
    id: ApprovalId,
    line: Line,
}

/// What the policy says of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ruling {
    /// The strictest for any of its parts.
    pub decision: Decision,
    /// None if no rule covers it.
    pub rule: Option<String>,
    /// How much harm it could do.
    pub risk: Risk,
    /// In words for a person.
    pub reason: String,
    /// A safer way.
    pub alternative: Option<String>,
}

/// The mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Decision {
    /// It runs.
    Allow,
    /// It waits for a person.
    Ask,
    /// It does not run.
    Deny,
}

/// The least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Risk {
    /// Ordinary work.
    Low,
    /// It reaches beyond the checkout, or is not understood.
    Medium,
    /// It is hard to undo.
    High,
    /// It may cost work or secrets for good.
    Critical,
}

/// The policy's decisions on record.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decisions {
    /// How many calls were allowed.
    pub allowed: u64,
    /// How many waited for a person.
    pub asked: u64,
    /// How many a rule denied.
    pub denied: u64,
    /// Rules for the most frequent requests that none covers, as text for a rules file.
    pub suggestions: Vec<String>,
}

impl Squad {
    /// The requests that wait, oldest first. An [event](crate::EventKind::Approval) tells of each.
    pub async fn approvals(&self) -> Result<Vec<Approval>> {
        let approval = |it: approval::Approval| Approval {
            agent: self.short(&it.agent),
            task: it.task.map(TaskId),
            tool: it.act.tool,
            detail: it.act.detail,
            reason: it.act.ruling.map(|it| it.reason).unwrap_or_default(),
            suggestion: it.act.suggestion,
            id: it.id,
            line: self.line.clone(),
        };
        Ok(self
            .call(Approvals {})
            .await?
            .into_iter()
            .map(approval)
            .collect())
    }

    /// What would become of a shell command that an agent ran in the squad's root. Nothing runs.
    pub fn check(&self, command: &str) -> Ruling {
        let root = self.place.root();
        let guard = verdict::guard(
            &self.place,
            supervisor::top_of(root),
            config::Policy::default(),
        );
        let (tool, action) = provider::interpret(None, Some(command.into()), None);
        let call = policy::Call {
            tool,
            action,
            cwd: root.into(),
            scratch: Vec::new(),
        };
        let (ruling, _) = verdict::rule_on(&call, &guard);
        Ruling {
            decision: match ruling.decision {
                approval::Decision::Allow => Decision::Allow,
                approval::Decision::Ask => Decision::Ask,
                approval::Decision::Deny => Decision::Deny,
            },
            risk: match ruling.risk {
                approval::Risk::Low => Risk::Low,
                approval::Risk::Medium => Risk::Medium,
                approval::Risk::High => Risk::High,
                approval::Risk::Critical => Risk::Critical,
            },
            rule: ruling.rule,
            reason: ruling.reason,
            alternative: ruling.alternative,
        }
    }

    /// Counts the policy's decisions.
    pub async fn decisions(&self) -> Result<Decisions> {
        let statistics = self.call(Stats::default()).await?;
        Ok(Decisions {
            allowed: statistics.total.allowed,
            asked: statistics.total.asked,
            denied: statistics.total.denied,
            suggestions: (statistics.uncovered.into_iter())
                .filter_map(|it| it.suggestion)
                .collect(),
        })
    }
}

impl Approval {
    /// Lets it go ahead. This is [refused](crate::ErrorKind::Refused) if it no longer waits.
    pub async fn approve(&self) -> Result<()> {
        self.settle(true, false, None).await
    }

    /// The same, and adds its [suggestion](Self::suggestion) to the project's rules.
    pub async fn approve_always(&self) -> Result<()> {
        self.settle(true, true, None).await
    }

    /// Refuses it, and tells the agent why.
    pub async fn deny(&self, reason: impl Into<String>) -> Result<()> {
        self.settle(false, false, Some(reason.into())).await
    }

    async fn settle(&self, approve: bool, always: bool, note: Option<String>) -> Result<()> {
        let settle = Settle {
            id: self.id.to_string(),
            approve,
            note,
            always,
        };
        self.line.call(settle).await.map(drop).map_err(Error::of)
    }
}
