//! Begins a session: with a new process, or where another actor left off.

use std::time::Instant;

use mux::Pty;
use provider::Provider;
use ractor::ActorRef;

use super::{Session, report};
use crate::agent::launch::{self, Failure};
use crate::agent::memory::{Memory, Notebook};
use crate::agent::pane::Pane;
use crate::agent::pump::Pump;
use crate::agent::shell::Shell;
use crate::agent::torrent::Torrent;
use crate::agent::trail::Trail;
use crate::agent::{AgentHandle, Identity, Msg, Outlet, Sequel, Start};
use crate::machine::{Input, Machine, Moment};
use crate::router::{Recall, Report};

/// The rows that are kept above an agent's screen.
const HISTORY: usize = 10_000;

impl Session {
    pub(in crate::agent) async fn start(
        identity: &Identity,
        start: Start,
        myself: &ActorRef<Msg>,
    ) -> Result<Self, Failure> {
        let (keeper, place) = (&identity.surroundings.keeper, &identity.surroundings.place);
        let provider = Provider::for_agent(&identity.member.spec)?;
        let (process, adopted) = match start {
            Start::Launch(past) => (launch::spawn(identity, &provider, past).await?, false),
            Start::Adopt(process) => (process, true),
        };
        let (pty, output) = Pty::new(keeper.lend(process.id).await?)?;
        tracing::info!(agent = %identity.run.agent, pid = process.pid, adopted, "running");

        let folder = launch::run_folder(place, identity.run.run);
        // Without it, all goes on but the writing down.
        let _ = std::fs::create_dir_all(&folder);
        let mut notebook = Notebook::new(&folder);
        let blank = Memory::new(Machine::new(&provider), process.pid);
        let recalled = adopted.then(|| notebook.read());
        let is_lost = matches!(recalled, Some(Err(_)));
        let (now, memory) = (recalled.and_then(Result::ok)).unwrap_or((Moment::default(), blank));
        if !is_lost {
            notebook.write(now, &memory);
        }
        let (mut pane, complete) = match adopted {
            true => tokio::task::block_in_place(|| Pane::rebuild(pty, &folder, HISTORY)),
            false => (Pane::new(pty, &folder, HISTORY), true),
        };
        pane.audience.tap = identity.outlet.as_ref().map(Outlet::tap);

        let (myself, lane) = (
            AgentHandle(myself.clone()),
            identity.surroundings.lane.clone(),
        );
        let mut session = Self {
            pump: Pump::start(output, keeper.clone(), process.id, myself.clone(), lane),
            shell: Shell::new(launch::files(place, &identity.member), &folder),
            process: process.id,
            in_charge: true,
            epoch: (Instant::now(), now),
            machine_alarm: None,
            torrent: Torrent::new(Instant::now()),
            alerts: identity.launch.squad.settings.alerts,
            quiet_since: Some(Instant::now()),
            trail: Trail::new(),
            myself,
            provider,
            pane,
            memory,
            notebook,
        };
        if adopted {
            session.carry_on(is_lost, complete, identity);
        }
        identity.report(Report::Running { pid: process.pid });
        session.step(Input::Tick, identity);
        Ok(session)
    }

    fn carry_on(&mut self, is_lost: bool, screen_is_complete: bool, identity: &Identity) {
        let memory = &mut self.memory;
        if let Some(conversation) = &memory.conversation {
            identity.report(Report::Conversation(conversation.id.clone()));
        }
        if let Some(ticket) = memory.last_order {
            for progress in memory.progress.clone() {
                report(ticket, progress, identity);
            }
        }
        identity.report(Report::Adopted(match is_lost {
            true => Recall::Nothing,
            false => Recall::LastOrder(memory.last_order),
        }));

        let exact = std::mem::take(&mut memory.parked) && screen_is_complete;
        let terminal = &self.pane.terminal;
        let mut inputs = Vec::new();
        if is_lost {
            if !terminal.text().is_empty() {
                memory.machine.suspect_draft();
            }
            inputs.extend(terminal.status().cloned().map(Input::Report));
            inputs.push(Input::Title(terminal.title().into()));
        }
        inputs.push(Input::Resumed { exact });
        inputs.extend(memory.nonce.iter().flat_map(|it| self.shell.resume(it)));
        if !exact {
            self.pane.ask_for_repaint();
        }
        for input in inputs {
            self.step(input, identity);
        }
        self.pump.after_output(Sequel::Spooled);
    }
}
