use protocol::message::{Signal, Signalled, Verdict};
use protocol::squad::Status;
use protocol::{Code, Error, Place};
use serde_json::json;

use super::hook;
use crate::cli::body::Body;
use crate::cli::compat::{self, hooks};
use crate::cli::output::{self, Output};
use crate::cli::squad::Squad;
use crate::cli::{DONE, Outcome, project};

/// Report on the open task: for agents and their hooks
///
/// With no flag, the task is done. Outside a running squad it does nothing and exits 0.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  squadmux signal --body 'All 212 tests pass'
  squadmux signal --failed --body 'The database is unreachable'
  squadmux signal --question --body 'Postgres or SQLite?'
  echo '{\"hook_event_name\": \"SessionStart\"}' | squadmux signal --hook")]
pub(in crate::cli) struct Args {
    /// Whose task it is [default: the agent that runs this]
    agent: Option<String>,
    /// The task has failed; the body says why
    #[arg(long, conflicts_with = "question")]
    failed: bool,
    /// Ask the sender the question in the body, and keep the task open
    #[arg(long)]
    question: bool,
    #[command(flatten)]
    body: Body,
    /// Pass on the hook payload on standard input. Prints nothing, and always exits 0
    #[arg(long, conflicts_with_all = ["agent", "failed", "question", "Body"])]
    hook: bool,
}

pub(super) fn run(args: Args, out: Output) -> Outcome {
    if args.hook {
        return Ok(hook::pass_on());
    }
    // Squad Station's hooks ask tmux for the name, and pass on whatever it has said.
    let agent = (args.agent).filter(|name| !(name.is_empty() && compat::is_link()));
    let Some(mut squad) = own_squad(agent.is_some()) else {
        return DONE;
    };
    let verdict = match (args.failed, args.question) {
        (true, _) => Verdict::Failed,
        (_, true) => Verdict::Question,
        _ => Verdict::Done,
    };
    let body = args.body.optional()?;
    let is_stations = compat::is_link() && verdict == Verdict::Done && body.is_none();
    let signal = Signal {
        agent,
        verdict,
        body,
    };
    let signalled = match is_stations {
        true => as_station(&mut squad, signal),
        false => squad.call(signal),
    };
    let signalled = match signalled {
        Err(error) if error.code == Code::Down => return DONE,
        Err(error) if is_stations => {
            output::note(format_args!("Nothing was signaled: {error}"));
            return DONE;
        }
        signalled => signalled?,
    };

    let agent = &signalled.agent;
    let what = match verdict {
        Verdict::Done => "completion",
        Verdict::Failed => "failure",
        Verdict::Question => "a question",
    };
    let text = match signalled.task_id {
        Some(id) => format!("Signaled {what} for {agent} (task_id={id})"),
        None => format!("Signal acknowledged (no pending task for {agent})"),
    };
    let summary = json!({
        "signaled": true,
        "agent": agent,
        "task_id": signalled.task_id,
        "orchestrator_notified": signalled.orchestrator_notified,
    });
    out.show(&summary, text)?;
    DONE
}

/// With Squad Station's guards, and one against its hooks.
fn as_station(squad: &mut Squad, signal: Signal) -> Result<Signalled, Error> {
    if hooks::may_be_leftover(squad, signal.agent.as_deref()) {
        return Err(Error::refused(
            "a task ends by itself with its agent's turn; `squadmux signal` ends one sooner",
        ));
    }
    let own = squad.caller().map(|caller| caller.agent.to_string());
    if let Some(name) = signal.agent.as_ref().or(own.as_ref()) {
        compat::refuse_orchestrator(&squad.call(Status {})?.agents, name, "signal")?;
    }
    squad.call(signal)
}

/// An agent reports to its own squad, whichever folder it has gone to.
pub(super) fn own_squad(or_nearest: bool) -> Option<Squad> {
    let nearest = || or_nearest.then(|| project::find().ok()).flatten();
    Place::from_env().or_else(nearest).map(Squad::at)
}
