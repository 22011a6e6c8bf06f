//! What an agent's request to its supervisor amounts to, in the policy's terms.

use policy::{Action, Call};
use protocol::agent::{self, Control, Keys, State};
use protocol::checkout::{Merge, Pause, Propose};
use protocol::message::{Deliver, Kind, Post, Retry};
use protocol::roster::{Add, Remove};
use protocol::{AgentName, Caller, Error, Request};
use provider::Guard;
use tmux::Effect;

use super::seats::Seat;
use super::{Result, Router, find, text};

/// The calls that a request stands for. The strictest verdict on them counts.
pub(crate) struct Scrutiny {
    pub(crate) calls: Vec<Call>,
    pub(crate) guard: Guard,
}

/// Whether no agent at all may make this request, always or in some states.
pub(crate) fn may_be_for_people(request: &Request) -> bool {
    use Request::{Acknowledge, Comment, Control, Deliver, Keys, Settle};
    matches!(
        request,
        Settle(_) | Acknowledge(_) | Comment(_) | Keys(_) | Control(_) | Deliver(_)
    )
}

impl Router {
    /// The agent among these processes.
    pub(crate) fn caller_among(&self, pids: &[u32]) -> Option<Caller> {
        let seat = (self.seats.iter()).find(|it| it.pid.is_some_and(|pid| pids.contains(&pid)))?;
        Some(Caller {
            agent: seat.member.name.clone(),
            run: seat.desk.run?,
        })
    }

    /// None if the policy has no say. An error if no agent may do this, whatever its `approvals`.
    pub(crate) fn scrutinise(
        &self,
        caller: &Caller,
        request: &Request,
    ) -> Result<Option<Scrutiny>> {
        self.refuse_what_is_for_people(request)?;
        let Some(seat) = self.seats.get(&caller.agent) else {
            return Ok(None);
        };
        let Some(guard) = self.site(seat).guard else {
            return Ok(None);
        };
        let calls = self.calls(seat, request)?;
        Ok((!calls.is_empty()).then_some(Scrutiny { calls, guard }))
    }

    fn refuse_what_is_for_people(&self, request: &Request) -> Result<()> {
        let is_overdrawn = |seat: &Seat| seat.desk.overdraft.is_some();
        let what = match request {
            Request::Settle(_) => "answer a request for approval",
            Request::Acknowledge(_) | Request::Comment(_) => "work the review queue",
            Request::Keys(Keys { agent, .. }) => {
                return self.refuse_keys_for(&self.seats.resolve(agent)?.member.name);
            }
            Request::Control(Control {
                agent,
                action: agent::Action::Unfreeze,
            }) if match agent {
                Some(agent) => is_overdrawn(self.seats.resolve(agent)?),
                None => self.seats.iter().any(is_overdrawn),
            } =>
            {
                "lift a budget's hold"
            }
            Request::Deliver(Deliver { id }) if self.addressee(id)?.is_some_and(is_overdrawn) => {
                "lift a budget's hold"
            }
            _ => return Ok(()),
        };
        Err(for_people(what))
    }

    /// An agent's keys could answer a dialog that stands for a request.
    pub(crate) fn refuse_keys_for(&self, name: &AgentName) -> Result<()> {
        let asks = |seat: &Seat| {
            !seat.approvals.is_empty()
                || (seat.is_guarded() && seat.reported.state == State::Blocked)
        };
        match self.seats.get(name).is_some_and(asks) {
            true => Err(for_people(&format!(
                "type into {name} while it waits for an answer"
            ))),
            false => Ok(()),
        }
    }

    fn addressee(&self, id: &str) -> Result<Option<&Seat>> {
        Ok(self
            .seats
            .get(&find(&self.store.view()?, id)?.message.to_agent))
    }

    fn calls(&self, caller: &Seat, request: &Request) -> Result<Vec<Call>> {
        let call = |name: &str, action, by: &Seat| Call {
            tool: format!("squadmux:{name}"),
            action,
            cwd: by.folder(&self.place),
            scratch: Vec::new(),
        };
        let own = |name: &str, detail: &str| vec![call(name, Action::Other(detail.into()), caller)];
        let task = |to: &Seat, body: &str, literal: bool| match to.next_task_is_a_command()
            || to.is_shell()
        {
            true => vec![call("send", Action::Type(body.into()), to)],
            false => {
                let commands =
                    text::slash_commands(&protocol::printable(body)).filter(|_| !literal);
                commands
                    .iter()
                    .flatten()
                    .flat_map(|it| own("slash", it))
                    .collect()
            }
        };
        Ok(match request {
            Request::Post(Post {
                agent,
                body,
                literal,
                ..
            }) => task(self.seats.resolve(agent)?, body, *literal),
            Request::Retry(Retry { id }) => {
                let record = find(&self.store.view()?, id)?;
                let to = (self.seats.get(&record.message.to_agent))
                    .filter(|_| record.message.msg_type == Kind::Task);
                to.map_or_else(Vec::new, |to| {
                    task(to, &record.message.task, record.literal)
                })
            }
            Request::Keys(Keys { agent, keys }) => {
                let to = self.seats.resolve(agent)?;
                let typed = call("keys", Action::Type(spell(keys)), to);
                // Only a whole line at a shell's empty prompt is known to be just that command.
                let is_whole =
                    matches!(&keys[..], [line, enter] if is_enter(enter) && is_text(line));
                match is_whole && to.is_shell() && to.condition().room.is_some() {
                    true => vec![typed],
                    false => [
                        own("keys", &format!("{agent} {}", keys.join(" "))),
                        vec![typed],
                    ]
                    .concat(),
                }
            }
            Request::Tmux(tmux) => {
                let line = own("tmux", &tmux.arguments.join(" "));
                let script = |action| Call {
                    cwd: tmux
                        .cwd
                        .clone()
                        .unwrap_or_else(|| caller.folder(&self.place)),
                    ..call("tmux", action, caller)
                };
                let each = tmux::effects(&tmux.arguments)
                    .into_iter()
                    .map(|effect| match effect {
                        Effect::Runs(command) => vec![script(Action::Run(command))],
                        Effect::Types(keys) => {
                            [line.clone(), vec![script(Action::Type(spell(&keys)))]].concat()
                        }
                        Effect::Changes => line.clone(),
                    });
                each.flatten().collect()
            }
            Request::Control(Control { agent, action }) => {
                own(action.verb(), agent.as_deref().unwrap_or("--all"))
            }
            Request::Merge(Merge {
                agent, direction, ..
            }) => own(direction.as_str(), agent),
            Request::Propose(Propose { agent, .. }) => own("pr", agent),
            Request::Pause(Pause { agent }) => own("pause", agent),
            Request::Remove(Remove { agent, .. }) => own("remove", agent),
            Request::Deliver(Deliver { id }) => own("deliver", id),
            Request::Add(Add { entry, .. }) => own("add", &entry.to_string()),
            Request::Update(_) => own("update", "apply the config file"),
            Request::Up(_) => own("up", "apply the config file"),
            Request::Upgrade(upgrade) => own("upgrade", &upgrade.program.to_string_lossy()),
            Request::Open(open) if !open.read_only => {
                own("attach", open.target.as_deref().unwrap_or_default())
            }
            Request::Wrap(_) | Request::Join(_) => own("wrap", "start a program as an agent"),
            Request::Down(_) => own("down", "end the squad"),
            Request::Prune(_) => own("prune", "delete history"),
            Request::Import(_) => own("import", "add to the history"),
            _ => Vec::new(),
        })
    }
}

fn for_people(what: &str) -> Error {
    Error::refused(format!(
        "only a person may {what}, and this runs inside an agent; use the dashboard, or a terminal outside the squad"
    ))
}

fn is_enter(key: &str) -> bool {
    ["Enter", "C-m", "C-j"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(key))
}

/// Not the name of a key, and with no control character that a line editor would act on.
fn is_text(key: &str) -> bool {
    key.parse::<mux::Key>().is_err() && !key.contains(char::is_control)
}

/// The line that these keys would type.
fn spell(keys: &[String]) -> String {
    let spell = |key| match key {
        _ if is_enter(key) => "\n",
        "Space" => " ",
        _ => key,
    };
    keys.iter().map(String::as_str).map(spell).collect()
}
