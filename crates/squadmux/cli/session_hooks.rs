//! The hooks that tell an ordinary Claude Code session about the Markdown squads.
//!
//! Each ends in `|| true`: the settings are shared with people who may not have squadmux, and a
//! `Stop` hook that exits with 2 keeps the session going.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject};
use jsonc_parser::json;

use super::settings::{self, Settings};

pub(super) const FILE: &str = ".claude/settings.json";

const BRIEF: &str = r#"cd "$CLAUDE_PROJECT_DIR" && squadmux squads --brief 2>/dev/null || true"#;
/// One command, because the hooks of an event run in parallel. The session is told why a sync fails.
const PULL_AND_BRIEF: &str = r#"cd "$CLAUDE_PROJECT_DIR" && command -v squadmux >/dev/null && { git rev-parse '@{upstream}' >/dev/null 2>&1 && squadmux memory sync 2>&1 >/dev/null; squadmux squads --brief; } || true"#;
const PUSH: &str =
    r#"cd "$CLAUDE_PROJECT_DIR" && squadmux memory sync --push >/dev/null 2>&1 || true"#;

/// Returns whether the file has changed.
pub(super) fn install(root: &Path, sync: bool) -> Result<bool> {
    let path = root.join(FILE);
    let install = || {
        if path.symlink_metadata().is_err() {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::File::create_new(&path)?;
        }
        settings::edit(&path, |text| with_hooks(text, sync))
    };
    install().with_context(|| format!("cannot add the hooks to {FILE}, which is left as it is"))
}

fn with_hooks(text: &str, sync: bool) -> Result<String> {
    let settings = Settings::parse(text)?;
    let top = (settings.json.object_value_or_create()).context("it is not a JSON object")?;
    let events = (top.object_value_or_create("hooks")).context("`hooks` is not an object")?;
    if sync {
        let brief = find(&events, "SessionStart", BRIEF);
        if let Some(command) = brief.and_then(|it| it.as_object()?.get("command")) {
            command.set_value(PULL_AND_BRIEF.into());
        }
        add(&events, "SessionStart", PULL_AND_BRIEF)?;
        add(&events, "Stop", PUSH)?;
    } else if find(&events, "SessionStart", PULL_AND_BRIEF).is_none() {
        add(&events, "SessionStart", BRIEF)?;
    }
    Ok(settings.to_string())
}

fn find(events: &CstObject, event: &str, command: &str) -> Option<CstNode> {
    let groups = events.array_value(event)?.elements().into_iter();
    let groups = groups.filter_map(|it| it.as_object()?.array_value("hooks"));
    let mut hooks = groups.flat_map(|it| it.elements());
    hooks.find(|it| settings::command(it).as_deref() == Some(command))
}

fn add(events: &CstObject, event: &str, command: &str) -> Result<()> {
    if find(events, event, command).is_none() {
        let groups = events.array_value_or_create(event);
        let hook: CstInputValue = json!({ "type": "command", "command": command, "timeout": 30 });
        (groups.with_context(|| format!("`{event}` is not a list"))?)
            .append(json!({ "hooks": [hook] }));
    }
    Ok(())
}
