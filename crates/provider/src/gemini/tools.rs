//! Gemini CLI's tools, as the policy sees them.

use std::path::{Path, PathBuf};

use policy::Action;
use serde_json::{Value, json};

use crate::gate::{Asking, Gate, below, edit, path, run, text, tool_name};

pub(super) const GATE: Gate = Gate {
    event: "BeforeTool",
    tool,
    action,
    folder: Some("dir_path"),
    scratch,
    denial: |reason| json!({"decision": "deny", "reason": reason}),
    // No reply skips its dialog, so it is started with none.
    permit: || None,
    asking: Asking::BeforeTool,
};

/// The tools that touch nothing but the conversation and its own jobs.
const PLANNING: &str = "activate_skill ask_user complete_task enter_plan_mode exit_plan_mode \
    get_internal_docs list_background_processes list_mcp_resources read_background_output \
    read_mcp_resource update_topic write_todos";

fn tool(payload: &Value) -> String {
    let mcp = &payload["mcp_context"];
    match mcp["server_name"].as_str().zip(mcp["tool_name"].as_str()) {
        Some((server, tool)) => format!("mcp__{server}__{tool}"),
        None => tool_name(payload),
    }
}

fn action(tool: &str, input: &Value) -> Action {
    match tool {
        "run_shell_command" => run(&input["command"]),
        "read_file" => Action::Read(path(&input["file_path"])),
        "read_many_files" => {
            let globs = input["include"].as_array().into_iter().flatten();
            Action::Search(globs.map(|glob| below(&Value::Null, glob)).collect())
        }
        "grep_search" | "search_file_content" => Action::Search(vec![path(&input["dir_path"])]),
        "glob" => Action::Search(vec![below(&input["dir_path"], &input["pattern"])]),
        "write_file" | "replace" => edit(
            &input["file_path"],
            [&input["content"], &input["new_string"]],
        ),
        "web_fetch" => Action::Fetch(text(input.get("url").unwrap_or(&input["prompt"]))),
        "google_web_search" => Action::Fetch(text(&input["query"])),
        "invoke_agent" => Action::Subagent,
        // It shows only names, as `ls` does.
        "list_directory" => Action::Plan,
        _ if tool.starts_with("tracker_") => Action::Plan,
        _ if PLANNING.split_whitespace().any(|it| it == tool) => Action::Plan,
        _ => Action::Other(input.to_string()),
    }
}

/// Its plans, memory and long output are beside the folder of transcripts.
fn scratch(transcript: &Path) -> Vec<PathBuf> {
    let chats = transcript
        .ancestors()
        .find(|folder| folder.ends_with("chats"));
    Vec::from_iter(chats.and_then(Path::parent).map(Path::to_owned))
}
