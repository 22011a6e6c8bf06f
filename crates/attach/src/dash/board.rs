//! What the dashboard is told of the squad, and the order in which it shows that.

use jiff::Timestamp;
use protocol::agent::Agent;
use protocol::message::{Delivery, Kind, Message, Status};
use protocol::view::{PaneId, Scene};
use protocol::{AgentId, AgentName, MessageId};

use crate::attention::{Need, Sign};

#[derive(Clone, Copy)]
pub(crate) struct Board<'a> {
    pub(crate) agents: &'a [Agent],
    pub(crate) flow: &'a [Message],
    pub(crate) scene: &'a Scene,
    pub(crate) now: Timestamp,
    pub(crate) read_only: bool,
    /// tmux's name of the key.
    pub(crate) prefix: &'a str,
}

impl<'a> Board<'a> {
    /// Those who need a person first, and otherwise in the order of the config file.
    pub(super) fn roster(&self, filter: &str) -> Vec<&'a Agent> {
        let passes = |agent: &&Agent| {
            let own = [
                &agent.short_name,
                Sign::of(agent).word,
                &agent.tool,
                &agent.role,
            ];
            let tags = agent.tags.iter().map(String::as_str);
            matches(filter, &Vec::from_iter(own.into_iter().chain(tags)))
        };
        let mut agents = Vec::from_iter(self.agents.iter().filter(passes));
        agents.sort_by_key(|agent| Need::of(agent).map_or((1, None), |need| (0, Some(need))));
        agents
    }

    /// Questions for the user, then what is under way, then what has ended; the newest first.
    pub(super) fn messages(&self, filter: &str) -> Vec<&'a Message> {
        let passes = |message: &&Message| {
            let id = message.id.short();
            let (from, to) = (
                self.short(&message.from_agent),
                self.short(&message.to_agent),
            );
            let outcome = message.error.as_ref().or(message.result.as_ref());
            let (status, outcome) = (message.status.as_str(), outcome.map_or("", |it| it));
            matches(filter, &[&id, from, to, status, &message.task, outcome])
        };
        let mut messages = Vec::from_iter(self.flow.iter().filter(passes));
        messages.sort_by_key(|message| (!self.asks_user(message), message.status.has_ended()));
        messages
    }

    pub(super) fn agent(&self, id: AgentId) -> Option<&'a Agent> {
        self.agents.iter().find(|agent| agent.id == id)
    }

    pub(super) fn named(&self, name: &AgentName) -> Option<&'a Agent> {
        self.agents.iter().find(|agent| agent.name == *name)
    }

    pub(super) fn message(&self, id: MessageId) -> Option<&'a Message> {
        self.flow.iter().find(|message| message.id == id)
    }

    pub(super) fn task(&self, agent: &Agent) -> Option<&'a Message> {
        self.message(agent.current_task?)
    }

    /// The task that it has in hand, or else the one that it worked on last.
    pub(super) fn last_task(&self, agent: &Agent) -> Option<&'a Message> {
        let own = (self.flow.iter()).filter(|it| it.to_agent == agent.name);
        let ended = own.filter(|it| it.msg_type == Kind::Task && it.status.has_ended());
        self.task(agent)
            .or(ended.min_by_key(|it| std::cmp::Reverse(it.updated_at)))
    }

    pub(super) fn asks_user(&self, message: &Message) -> bool {
        let asks = |agent: &Agent| agent.asks_user && agent.current_task == Some(message.id);
        message.question.is_some() && self.named(&message.to_agent).is_some_and(asks)
    }

    pub(super) fn short<'n>(&self, name: &'n AgentName) -> &'n str
    where
        'a: 'n,
    {
        match self.named(name) {
            Some(agent) => &agent.short_name,
            None if name.is_user() => "you",
            None => name.as_str(),
        }
    }

    /// How many wait for approval.
    pub(super) fn requests(&self) -> usize {
        self.agents.iter().map(|agent| agent.approvals.len()).sum()
    }

    pub(super) fn project(&self) -> Option<&'a str> {
        self.agents.iter().find_map(|agent| {
            let rest = agent.name.as_str().strip_suffix(&agent.short_name)?;
            rest.strip_suffix('-')
        })
    }

    pub(super) fn pane(&self, agent: &Agent) -> Option<PaneId> {
        let windows = self.scene.sessions.iter().flat_map(|it| &it.windows);
        let mut panes = windows.flat_map(|window| &window.panes);
        let own = panes.find(|pane| pane.agent.as_ref() == Some(&agent.name));
        own.map(|pane| pane.id)
    }
}

pub(super) fn is_unconfirmed(message: &Message) -> bool {
    (message.status, message.delivery) == (Status::Processing, Delivery::Unconfirmed)
}

pub(super) fn can_retry(message: &Message) -> bool {
    let has_missed = matches!(message.status, Status::Failed | Status::Cancelled);
    message.msg_type != Kind::Reply && (has_missed || is_unconfirmed(message))
}

/// Each word of the filter must be in some field, whatever its case.
pub(super) fn matches(filter: &str, fields: &[&str]) -> bool {
    let is_found = |word: &str| fields.iter().any(|it| it.to_lowercase().contains(word));
    filter.to_lowercase().split_whitespace().all(is_found)
}
