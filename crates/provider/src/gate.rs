//! Pre-tool hooks: from a vendor's payload to a [`policy::Call`], and from a verdict to its answer.

use std::path::{Path, PathBuf};
use std::time::Duration;

use policy::{Action, Call};
use serde_json::{Value, json};

use crate::{hook, spec};

/// It is set for an agent with `approvals: rules`. Its hooks then fail where they cannot judge.
pub const GUARDED_VARIABLE: &str = "SQUADMUX_GUARDED";

/// What a CLI is told to allow a hook that may wait for a person. Each would run the tool after it.
pub(crate) const HOOK_TIMEOUT: Duration =
    config::Policy::LONGEST.saturating_add(Duration::from_hours(1));

#[derive(Debug)]
pub(crate) struct Gate {
    pub event: &'static str,
    /// A tool's name, with `mcp__server__tool` for that of an MCP server.
    pub tool: fn(&Value) -> String,
    /// Reads a tool's name and its input.
    pub action: fn(&str, &Value) -> Action,
    /// The key of the input that names the folder in which a command runs.
    pub folder: Option<&'static str>,
    /// Where the CLI keeps files for its model, given the path of the transcript.
    pub scratch: fn(&Path) -> Vec<PathBuf>,
    pub denial: fn(&str) -> Value,
    /// The reply that spares a call the CLI's own dialog, if one does.
    pub permit: fn() -> Option<Value>,
    pub asking: Asking,
}

/// Where a call waits for a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Asking {
    /// In the pre-tool hook.
    BeforeTool,
    /// The same, but the model may end its turn meanwhile.
    BehindTheModel,
    /// In the permission hook, beside the CLI's own dialog. The first answer counts.
    BesideDialog,
}

impl Gate {
    /// `root` stands in for a folder that the payload does not give.
    pub(crate) fn call(&self, payload: &Value, root: &Path) -> Call {
        let (tool, input) = ((self.tool)(payload), &payload["tool_input"]);
        let action = (self.action)(&tool, input);
        let mut cwd = root.join(path(&payload["cwd"]));
        if let (Action::Run(_), Some(key)) = (&action, self.folder) {
            cwd.push(path(&input[key]));
        }
        let transcript = Some(path(&payload["transcript_path"])).filter(|it| it.is_absolute());
        Call {
            tool,
            action,
            cwd: cwd.components().collect(),
            scratch: transcript.map_or_else(Vec::new, |it| (self.scratch)(&it)),
        }
    }
}

/// The tool and the action of a call that a person describes, in the terms of any CLI.
pub fn interpret(
    tool: Option<String>,
    command: Option<String>,
    path: Option<String>,
) -> (String, Action) {
    let tool = tool.unwrap_or_else(|| if path.is_some() { "Write" } else { "Bash" }.into());
    let keys = ["file_path", "notebook_path", "path", "dir_path"];
    let mut input = Value::from_iter(keys.map(|key| (key, path.clone())));
    for key in ["command", "url", "query"] {
        input[key] = command.clone().into();
    }
    let mut titled = tool.to_lowercase();
    titled.get_mut(..1).map(str::make_ascii_uppercase);
    let actions =
        spec::all().flat_map(|spec| [&tool, &titled].map(|it| (spec.gate.action)(it, &input)));
    let known = actions
        .into_iter()
        .find(|it| !matches!(it, Action::Other(_)));
    (
        tool,
        known.unwrap_or_else(|| Action::Other(command.or(path).unwrap_or_default())),
    )
}

/// The events that Claude Code has, and Codex after it.
pub(crate) const PRE_TOOL_USE: &str = "PreToolUse";
pub(crate) const PERMISSION_REQUEST: &str = "PermissionRequest";

pub(crate) fn pre_tool_use(decision: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": PRE_TOOL_USE,
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }})
}

pub(crate) fn permission_request(decision: Value) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": PERMISSION_REQUEST, "decision": decision}})
}

/// `command`, made to block the tool if it cannot run or does not finish. Every CLI takes exit
/// status 2 with a message for a denial, and any other failure for none.
pub(crate) fn failing_closed(command: &str) -> String {
    format!(
        "{command} || {{ echo 'Denied by squadmux: its gate has failed; tell the user.' >&2; exit 2; }}"
    )
}

pub(crate) fn tool_name(payload: &Value) -> String {
    text(&payload["tool_name"])
}

pub(crate) fn text(value: &Value) -> String {
    hook::string(value).unwrap_or_default()
}

/// The current folder if `value` is no text.
pub(crate) fn path(value: &Value) -> PathBuf {
    value.as_str().unwrap_or(".").into()
}

/// A command that is no text is one that no shell can read.
pub(crate) fn run(command: &Value) -> Action {
    Action::Run(hook::string(command).unwrap_or_else(|| "(".into()))
}

/// `written` are the texts that go into `file`.
pub(crate) fn edit<'a>(file: &Value, written: impl IntoIterator<Item = &'a Value>) -> Action {
    let written = Vec::from_iter(written.into_iter().filter_map(Value::as_str));
    Action::Edit {
        files: Vec::from_iter(file.as_str().map(Into::into)),
        text: written.join("\n"),
    }
}

/// The folder below which all is that `glob` matches, counted from `folder`.
pub(crate) fn below(folder: &Value, glob: &Value) -> PathBuf {
    let is_plain = |name: &&str| !name.contains(['*', '?', '[', '{']);
    let names = glob.as_str().unwrap_or_default().split_inclusive('/');
    path(folder).join(names.take_while(is_plain).collect::<String>())
}
