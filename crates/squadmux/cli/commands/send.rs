use std::process::ExitCode;
use std::time::{Duration, Instant};

use protocol::message::{Post, Posted, Priority};
use protocol::squad::Status;
use serde_json::json;

use super::wait;
use crate::cli::body::{self, Body};
use crate::cli::output::{self, Output};
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome, compat, words};

/// Give an agent a task
///
/// Once this exits 0, the task is on disk. It is typed when the agent is idle at an empty prompt.
/// Its result goes to the agent that sent it, or else to the orchestrator.
#[derive(clap::Args)]
#[command(mut_group("Body", body::required))]
#[command(after_help = "Examples:
  squadmux send backend --body 'Add a health check'
  git diff | squadmux send reviewer --body-file - --wait
  squadmux send backend --body /clear
  squadmux send backend --body-file plan.md --key nightly-42 --priority high")]
pub(in crate::cli) struct Args {
    /// The agent's name, with or without the project's
    agent: String,
    #[command(flatten)]
    body: Body,
    /// Its place in the queue. No priority interrupts a running task
    #[arg(long, ignore_case = true, value_parser = words::one_of(Priority::ALL, Priority::as_str), default_value_t)]
    priority: Priority,
    /// Send this once only: the same key again returns the first task
    #[arg(long)]
    key: Option<String>,
    /// A label for related messages, for `list --thread` [default: the task's own id]
    #[arg(long, value_name = "ID")]
    thread: Option<String>,
    /// Hold it until the task with this id has completed. It fails if that fails or is cancelled
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    /// Send a body that starts with `/word` as text, not as a slash command
    #[arg(long)]
    literal: bool,
    /// Then print the result, as `wait` does
    #[arg(long)]
    wait: bool,
    /// Interrupt and fail the task once it has run this long, such as 30s or 5m. With --wait, also
    /// stop waiting after this long, and exit 124
    #[arg(long, value_parser = deadline)]
    timeout: Option<Duration>,
}

pub(super) fn run(args: Args, out: Output) -> Outcome {
    let body = args.body.text()?;
    let (mut squad, start) = (Squad::find()?, Instant::now());
    if compat::is_link() {
        compat::refuse_orchestrator(&squad.call(Status {})?.agents, &args.agent, "send")?;
    }
    let Posted { message, duplicate } = squad.call(Post {
        agent: args.agent,
        body,
        priority: args.priority,
        key: args.key,
        thread: args.thread,
        literal: args.literal,
        timeout: args.timeout,
        after: args.after,
        wait: args.wait,
    })?;
    let (id, agent, priority) = (message.id, &message.to_agent, message.priority);

    if !args.wait {
        let sent = json!({
            "sent": true,
            "message_id": id,
            "agent": agent,
            "priority": priority,
            "duplicate": duplicate,
            "held_because": message.held_because,
        });
        let text = format_args!("Sent task to {agent} (id={id}, priority={priority})");
        out.show(&sent, text)?;
    }
    if !out.json {
        if duplicate {
            output::note(format_args!(
                "This key was sent before, as {} to {agent}, so nothing new was queued.",
                id.short()
            ));
        }
        if let Some(why) = &message.held_because {
            let id = id.short();
            output::note(format_args!(
                "Queued: {why}. `squadmux cancel {id}` takes it back."
            ));
        }
    }
    if !args.wait {
        return DONE;
    }
    let wait = wait::Args {
        ids: vec![id.to_string()],
        any: false,
        timeout: args.timeout,
    };
    let code = wait::wait(&mut squad, &wait, out)?;
    // The task's deadline and the wait's fall together, and either may be noticed first.
    let is_late = args.timeout.is_some_and(|it| start.elapsed() >= it);
    Ok(match is_late && code != ExitCode::SUCCESS {
        true => wait::TIMED_OUT.into(),
        false => code,
    })
}

fn deadline(text: &str) -> anyhow::Result<Duration> {
    let duration = wait::duration(text)?;
    anyhow::ensure!(!duration.is_zero(), "no task can end in no time");
    Ok(duration)
}
