//! Where a person is told of what. Tokens and addresses are never here, since settings are stored.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Agent;
use crate::agent::command;
use crate::diagnostic::{Problem, Result, Warnings, quote};
use crate::fields::Fields;
use crate::spelling::{advice, same_word};
use crate::value::Field;
use crate::yaml::Value;

/// The channels that are switched on.
pub type Notifications = BTreeMap<Medium, Channel>;

macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$meaning:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$meaning])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// Each, with its word in the file.
            pub const ALL: &[(&str, Self)] = &[$(($word, Self::$variant),)*];
            const WORDS: &[&str] = &[$($word,)*];

            pub fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

named! {
    /// A way to reach a person.
    Medium {
        Terminal = "terminal",
        Desktop = "desktop",
        Telegram = "telegram",
        Webhook = "webhook",
        Command = "command",
    }
}

named! {
    /// What a notification is about, the most pressing first. Those that are named as an alert is
    /// mean the same.
    Topic {
        Blocked = "blocked",
        /// An agent has a question that no other agent is asked.
        Question = "question",
        Dead = "dead",
        /// A budget is nearly spent, or holds a queue.
        Budget = "budget",
        Held = "held",
        Silent = "silent",
        Unheard = "unheard",
        /// An agent waits for a usage limit to reset.
        Limited = "limited",
        Forgot = "forgot",
        Storage = "storage",
        /// The squad has run out of work.
        Idle = "idle",
        Failed = "failed",
        Completed = "completed",
        /// An agent has ended a turn that was no task, as all of the orchestrator's are.
        Answered = "answered",
    }
}

impl Topic {
    /// Whether it comes with every turn, however well the squad does.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::Failed | Self::Completed | Self::Answered)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Channel {
    pub events: BTreeSet<Topic>,
    /// None stands for all.
    pub agents: Option<Vec<String>>,
    /// For how long news is gathered, and may still be dealt with, before it is sent.
    pub delay: Duration,
    /// For one attempt to send.
    pub timeout: Duration,
    /// The program of [`Medium::Command`], and its arguments.
    pub run: Vec<String>,
}

impl Default for Channel {
    fn default() -> Self {
        Self {
            events: topics().filter(|topic| !topic.is_routine()).collect(),
            agents: None,
            delay: Duration::from_secs(5),
            timeout: Duration::from_secs(10),
            run: Vec::new(),
        }
    }
}

impl Channel {
    /// What concerns the squad as a whole has no `agent`, and passes any list of them.
    pub fn wants(&self, topic: Topic, agent: Option<&str>) -> bool {
        let is_listed = |(names, agent): (&Vec<String>, _)| names.iter().any(|it| means(it, agent));
        self.events.contains(&topic) && self.agents.as_ref().zip(agent).is_none_or(is_listed)
    }
}

fn topics() -> impl Iterator<Item = Topic> {
    Topic::ALL.iter().map(|&(_, topic)| topic)
}

/// Squad Station's rule: a full name, or what follows any dash in it.
fn means(name: &str, full_name: &str) -> bool {
    let full_name = full_name.to_lowercase();
    let rest = full_name.strip_suffix(&name.to_lowercase());
    rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('-'))
}

pub(crate) fn read(
    file: &Fields,
    agents: &[Agent],
    warnings: &mut Warnings,
) -> Result<Notifications> {
    let mut reader = Reader { agents, warnings };
    let mut channels = Notifications::new();
    let mut old_key = file.get("telegram");
    if let Some(field) = file.get("notifications") {
        let fields = Fields::new(field.node, &field.what(), Medium::WORDS, reader.warnings)?;
        for &(key, medium) in Medium::ALL {
            let channel = fields.or_default(key, |field| reader.channel(medium, field))?;
            channels.extend(channel.map(|channel| (medium, channel)));
        }
        if let Some(old) = old_key.take_if(|_| fields.get("telegram").is_some()) {
            let cause = "`telegram` is ignored beside the `telegram` under `notifications`";
            (reader.warnings).add(|| Problem::new(old.node.at, cause, "remove one of them"));
        }
    }
    if let Some(field) = old_key {
        let channel = reader.squad_stations(field)?;
        channels.extend(channel.map(|channel| (Medium::Telegram, channel)));
    }
    Ok(channels)
}

struct Reader<'a> {
    agents: &'a [Agent],
    warnings: &'a mut Warnings,
}

impl Reader<'_> {
    /// A map of keys, `true` for their defaults, or a command by itself. None if it is `false`.
    fn channel(&mut self, medium: Medium, field: Field) -> Result<Option<Channel>> {
        let default = Channel::default();
        if medium == Medium::Webhook {
            refuse_address(field)?;
        }
        if !matches!(field.node.value, Value::Map(_)) {
            return match (medium, field.flag()) {
                (_, Ok(false)) => Ok(None),
                (Medium::Command, Ok(true)) => Err(nothing_to_run(field)),
                (Medium::Command, Err(_)) => {
                    let run = command(field, self.warnings)?;
                    (!run.is_empty())
                        .then_some(Some(Channel { run, ..default }))
                        .ok_or_else(|| nothing_to_run(field))
                }
                (_, flag) => flag.map(|_| Some(default)),
            };
        }
        let keys: &[_] = match medium {
            Medium::Command => &["events", "agents", "delay", "timeout", "run"],
            _ => &["events", "agents", "delay", "timeout"],
        };
        let fields = Fields::new(field.node, &field.what(), keys, self.warnings)?;
        let mut channel = Channel {
            events: fields.or("events", events, default.events)?,
            agents: fields.or_default("agents", |field| self.agents(field))?,
            delay: fields.or("delay", Field::duration, default.delay)?,
            timeout: fields.or("timeout", Field::duration, default.timeout)?,
            run: Vec::new(),
        };
        if medium == Medium::Command {
            channel.run = fields.or_default("run", |field| command(field, self.warnings))?;
            if channel.run.is_empty() {
                return Err((fields.misspelt("run")).unwrap_or_else(|| nothing_to_run(field)));
            }
        }
        Ok(Some(channel))
    }

    /// The top-level `telegram`, which tells of finished tasks too.
    fn squad_stations(&mut self, field: Field) -> Result<Option<Channel>> {
        let (enabled, agents) = match field.node.value {
            Value::Map(_) => {
                let keys = &["enabled", "notify_agents"];
                let fields = Fields::new(field.node, &field.what(), keys, self.warnings)?;
                let enabled = fields.get("enabled").ok_or_else(|| {
                    let help = "add `enabled: true`, or `enabled: false`";
                    let missing =
                        || Problem::new(field.node.at, "`telegram` has no `enabled`", help);
                    fields.misspelt("enabled").unwrap_or_else(missing)
                })?;
                (enabled, fields.get("notify_agents"))
            }
            _ => (field, None),
        };
        if !enabled.flag()? {
            return Ok(None);
        }
        Ok(Some(Channel {
            events: topics().collect(),
            agents: agents.map(|it| self.agents(it)).transpose()?.flatten(),
            ..Channel::default()
        }))
    }

    fn agents(&mut self, field: Field) -> Result<Option<Vec<String>>> {
        if is_all(field) {
            return Ok(None);
        }
        let mut names = Vec::new();
        for (at, name) in field.each(|item| Ok((item.node.at, item.text()?)))? {
            // Only a warning, since `squadmux add` may bring it later.
            if !self.agents.iter().any(|agent| means(name, &agent.name)) {
                let known = Vec::from_iter(self.agents.iter().map(|it| it.short_name.as_str()));
                let cause = format!("no agent in this file is named {}", quote(name));
                (self.warnings).add(|| Problem::new(at, cause, advice(name, &known)));
            }
            names.push(name.to_owned());
        }
        Ok(Some(names))
    }
}

fn events(field: Field) -> Result<BTreeSet<Topic>> {
    if is_all(field) {
        return Ok(topics().collect());
    }
    Ok(BTreeSet::from_iter(field.each(|it| it.choice(Topic::ALL))?))
}

fn is_all(field: Field) -> bool {
    field.text().is_ok_and(|text| same_word(text, "all"))
}

fn nothing_to_run(field: Field) -> Problem {
    let help = "name the program, as in `command: {run: [./page-me.sh]}`";
    Problem::new(field.node.at, "`command` has nothing to run", help)
}

/// Whoever knows a webhook's address can post to it, so this error shows no line of the file.
fn refuse_address(webhook: Field) -> Result<()> {
    let has_address = match &webhook.node.value {
        Value::Map(entries) => entries.iter().any(|entry| same_word(&entry.key, "url")),
        _ => webhook.text().is_ok_and(|text| text.contains("://")),
    };
    match has_address {
        true => Err(Problem::of_file(
            "a webhook's URL is a secret, and does not belong in this file",
            "write `webhook: true`, and `SQUADMUX_WEBHOOK_URL=https://...` in .env.squad",
        )),
        false => Ok(()),
    }
}
