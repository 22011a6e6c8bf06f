//! Gemini CLI asks about each new folder, and so about each worktree of a trusted repository.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::LaunchContext;

pub(super) const VARIABLE: &str = "GEMINI_CLI_TRUST_WORKSPACE";
const FILE_VARIABLE: &str = "GEMINI_CLI_TRUSTED_FOLDERS_PATH";

/// Whether the agent is in a worktree on which the user has not ruled, of a folder that they trust.
pub(super) fn carries_over(context: &LaunchContext<'_>, home: &Path) -> bool {
    let Some(worktree) = context
        .worktree
        .filter(|_| context.variable(VARIABLE).is_none())
    else {
        return false;
    };
    let file = (context.folder(FILE_VARIABLE)).unwrap_or_else(|| home.join("trustedFolders.json"));
    let answers = serde_json::from_slice(&fs::read(file).unwrap_or_default()).unwrap_or_default();
    is_trusted(&answers, context.cwd).is_none()
        && is_trusted(&answers, &worktree.twin) == Some(true)
}

/// The answer about the nearest folder counts.
fn is_trusted(answers: &HashMap<PathBuf, String>, folder: &Path) -> Option<bool> {
    let covers = |(path, answer): &(&PathBuf, &String)| match answer.as_str() {
        "TRUST_PARENT" => path.parent().is_some_and(|it| folder.starts_with(it)),
        _ => folder.starts_with(path),
    };
    let (_, answer) =
        (answers.iter().filter(covers)).max_by_key(|(path, _)| path.as_os_str().len())?;
    Some(matches!(answer.as_str(), "TRUST_FOLDER" | "TRUST_PARENT"))
}
