//! One agent of a running squad.

use std::process::ExitStatus;

use protocol::agent::{self, Action, Control, Keys, Read, State};
use protocol::message::Post;
use protocol::roster::Remove;
use protocol::{AgentName, Call, limits};
use supervisor::Line;

use crate::{Error, Result, Screen, Status, Task, TaskId, status};

/// An agent of a [`Squad`](crate::Squad). It stands for the name, so it outlasts restarts.
///
/// ```
/// use squadmux::{AgentSpec, Squad};
///
/// # #[tokio::main]
/// # async fn main() -> squadmux::Result<()> {
/// # let squad = Squad::builder().start().await?;
/// let bash = squad.add(AgentSpec::shell("bash")).await?;
/// bash.resize(24, 80).await?;
/// bash.type_text("stty size").await?;
/// bash.press("Enter").await?;
/// bash.wait_for_text("24 80").await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Agent {
    pub(crate) line: Line,
    full_name: AgentName,
    name: String,
}

impl Agent {
    pub(crate) fn new(line: &Line, agent: agent::Agent) -> Self {
        Self {
            line: line.clone(),
            full_name: agent.name,
            name: agent.short_name,
        }
    }

    /// Its name, without the project's. Spaces and a shell's punctuation have become dashes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is doing now.
    pub async fn status(&self) -> Result<Status> {
        self.when(|_| true).await.map(Status::of)
    }

    /// Queues a task of up to 1 MiB, and returns once that is on disk.
    ///
    /// It is typed when the agent is at an empty prompt and has finished those before it. For an
    /// agent that is stopped, it waits.
    pub async fn send(&self, body: impl Into<String>) -> Result<Task> {
        self.post(body.into(), None).await
    }

    /// The same, but it is held until `first` has completed, and fails if that ends otherwise.
    pub async fn send_after(&self, first: TaskId, body: impl Into<String>) -> Result<Task> {
        self.post(body.into(), Some(first)).await
    }

    async fn post(&self, body: String, after: Option<TaskId>) -> Result<Task> {
        let post = Post {
            agent: self.address(),
            body,
            after: after.map(|id| id.to_string()),
            ..Post::default()
        };
        Ok(Task::new(&self.line, self.call(post).await?.message.id))
    }

    /// Its screen as it is now, or as its last process left it.
    pub async fn screen(&self) -> Result<Screen> {
        self.wait_for_screen(|_| true).await
    }

    /// The last 10,000 rows that have scrolled off and then the screen, with wrapped lines joined.
    pub async fn history(&self) -> Result<String> {
        let (agent, history) = (self.address(), true);
        Ok(self.call(Read { agent, history }).await?.text)
    }

    /// Waits until [`Screen::text`] contains `text`, as [`Agent::wait_for_screen`] does.
    pub async fn wait_for_text(&self, text: &str) -> Result<Screen> {
        (self.wait_for_screen(|screen| screen.text().contains(text))).await
    }

    /// Returns the first screen that is `wanted`. It looks now and after each output, and so can
    /// miss what the program shows only for a moment.
    ///
    /// If the process ends on another screen, this is [refused](crate::ErrorKind::Refused), and
    /// the error quotes that screen.
    pub async fn wait_for_screen(&self, mut wanted: impl FnMut(&Screen) -> bool) -> Result<Screen> {
        loop {
            let mut sighting = self.line.look(self.address()).await.map_err(Error::of)?;
            let changed = sighting.changed.take();
            let screen = Screen::of(sighting);
            match changed {
                _ if wanted(&screen) => return Ok(screen),
                Some(changed) => drop(changed.await),
                None => {
                    return Err(Error::refused(format!(
                        "{} has ended without showing what was waited for; its last screen:\n{screen}",
                        self.name
                    )));
                }
            }
        }
    }

    /// Types up to 1 MiB as a person would, a key for each character. No task is typed over what
    /// stands in the prompt.
    pub async fn type_text(&self, text: &str) -> Result<()> {
        if text.len() > limits::BODY {
            let message = "the text is over the limit of 1 MiB; type it in parts";
            return Err(Error::invalid(message));
        }
        self.keys(text.chars().map(String::from).collect()).await
    }

    /// Presses one key, by tmux's name for it: `Enter`, `Escape`, `Up`, `F5`, `C-c`, `M-x`, `q`.
    pub async fn press(&self, key: &str) -> Result<()> {
        key.parse::<mux::Key>().map_err(Error::invalid)?;
        self.keys(vec![key.into()]).await
    }

    /// Sets the size of its terminal, which starts as 40 rows by 120 columns. Each may be 1 to
    /// 1,000. While a person is attached, their terminal's size holds instead.
    pub async fn resize(&self, rows: u16, columns: u16) -> Result<()> {
        let size = mux::Size::new(rows, columns).map_err(Error::invalid)?;
        (self.line.resize(self.address(), size).await).map_err(Error::of)
    }

    /// Waits until its process has ended by itself, and says how. If none runs, this tells of the
    /// last that did so. It is [refused](crate::ErrorKind::Refused) if the agent is stopped instead.
    ///
    /// An agent that is [restarted](crate::Restart) may be running again before you call this.
    pub async fn wait_for_exit(&self) -> Result<ExitStatus> {
        let runs = |agent: &agent::Agent| agent.pid.is_some() || agent.status == State::Starting;
        let first = self.when(|_| true).await?;
        let earlier = first.last_exit.clone().filter(|_| runs(&first));
        let known = earlier.clone();
        let last = (self.when(move |agent| !runs(agent) || agent.last_exit != known)).await?;
        let exit = last.last_exit.filter(|exit| Some(exit) != earlier.as_ref());
        exit.as_ref().map(status::exit).ok_or_else(|| {
            let (name, reason) = (&self.name, last.reason);
            Error::refused(format!("{name} has not exited by itself ({reason})"))
        })
    }

    /// Ends its process with all that this has started, and returns once they are gone. Its queue
    /// stays, and its open task goes back into it, but for a shell's, which fails.
    pub async fn stop(&self) -> Result<()> {
        self.control(Action::Stop).await.map(drop)
    }

    /// Stops it if it runs, and starts it in the same conversation. Returns once it is no longer
    /// [starting](crate::State::Starting).
    pub async fn restart(&self) -> Result<()> {
        let restarted = self.control(Action::Restart { fresh: false }).await?;
        restarted.iter().try_for_each(require_up)
    }

    /// Starts it after [`Agent::pause`] or [`Agent::stop`], in the same conversation.
    pub async fn resume(&self) -> Result<()> {
        let started = self.control(Action::Start { fresh: false }).await?;
        started.iter().try_for_each(require_up)
    }

    /// Lets its queue go on after a [budget](crate::AgentSpec::budget) has held it. That then
    /// counts from now.
    pub async fn unfreeze(&self) -> Result<()> {
        self.control(Action::Unfreeze).await.map(drop)
    }

    /// Stops it, cancels its open and waiting tasks, and takes it out of the squad. Work that is
    /// not merged stays on its [branch](Status::branch).
    pub async fn remove(&self) -> Result<()> {
        let (agent, force) = (self.address(), true);
        self.call(Remove { agent, force }).await.map(drop)
    }

    async fn keys(&self, keys: Vec<String>) -> Result<()> {
        let agent = self.address();
        self.call(Keys { agent, keys }).await.map(drop)
    }

    async fn control(&self, action: Action) -> Result<Vec<agent::Agent>> {
        let agent = Some(self.address());
        self.call(Control { agent, action }).await
    }

    async fn when(
        &self,
        holds: impl Fn(&agent::Agent) -> bool + Clone + Send + 'static,
    ) -> Result<agent::Agent> {
        (self.line.agent_when(self.address(), holds).await).map_err(Error::of)
    }

    pub(crate) async fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        self.line.call(call).await.map_err(Error::of)
    }

    pub(crate) fn address(&self) -> String {
        self.full_name.to_string()
    }
}

/// For an agent whose start has just settled.
pub(crate) fn require_up(agent: &agent::Agent) -> Result<()> {
    match agent.status {
        State::Dead | State::Restarting => Err(Error::refused(format!(
            "{} does not come up: it {}",
            agent.short_name, agent.reason
        ))),
        _ => Ok(()),
    }
}
