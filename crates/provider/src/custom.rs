//! Any program. It may report by OSC 7501, and by hooks in Claude Code's format.

use std::time::Duration;

use crate::gate::{Asking, Gate};
use crate::launch::CommandLine;
use crate::spec::Spec;
use crate::{Entry, Error, Launch, LaunchContext, Traits, claude, hook, text, usage};

/// Holds the `session_id` that the program's hooks last gave, when it is started again.
pub(crate) const RESUME_VARIABLE: &str = "SQUADMUX_RESUME";

const CTRL_U: &[u8] = b"\x15";

/// Claude Code's, for a program that need have no dialog.
pub(crate) const GATE: Gate = Gate {
    asking: Asking::BeforeTool,
    ..claude::GATE
};

pub(crate) static SPEC: Spec = Spec {
    entry: Entry {
        name: "custom",
        aliases: &[],
        models: &[],
        program: None,
    },
    traits: Traits {
        hooks: false,
        input_box: false,
        ready_on_session_start: true,
        patience: Duration::from_secs(1),
        enter_repeat: Duration::from_millis(400),
        // Ctrl-C would end a program that does not catch it.
        clear: CTRL_U,
        ..Traits::VENDOR
    },
    launch,
    one_shot: "",
    hook: hook::read,
    gate: GATE,
    transcript: &usage::CLAUDE,
    channel: None,
    titles: &[],
    lingering: None,
    input_box: None,
    dialogs: &[],
    loading: None,
    paste_chip: None,
    pastes: text::one_paste,
    rewritten: None,
    error_marker: None,
    unreported_error: None,
    unreported_clear: None,
};

fn launch(context: &LaunchContext<'_>) -> Result<Launch, Error> {
    let resume = context.resume.map(|id| (RESUME_VARIABLE.into(), id.into()));
    Ok(Launch {
        env: resume.into_iter().collect(),
        ..CommandLine::new(context.agent, None)?.finish()
    })
}
