//! An agent CLI's file of settings, edited so that all else stays as it is written.

use std::fmt;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstNode, CstRootNode};

use super::file;

const LARGEST_FILE: u64 = 1 << 20;
const BOM: &str = "\u{feff}";

pub(super) struct Settings<'a> {
    bom: &'a str,
    pub(super) json: CstRootNode,
}

impl<'a> Settings<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let (bom, json) = text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 });
        // Gemini CLI allows comments. What no CLI can read is not ours to repair.
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let json = CstRootNode::parse(json, &options)?;
        Ok(Self { bom, json })
    }
}

impl fmt::Display for Settings<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.bom, self.json)
    }
}

pub(super) fn read(path: &Path) -> Result<String> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a file");
    ensure!(metadata.len() <= LARGEST_FILE, "it is over 1 MiB");
    Ok(fs::read_to_string(path)?)
}

/// Returns whether the text has changed. A link stays a link.
pub(super) fn edit(path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<bool> {
    let path = path.canonicalize()?;
    let old = read(&path)?;
    let new = change(&old)?;
    if new != old {
        let permissions = fs::metadata(&path)?.permissions();
        file::replace(&path, new.as_bytes())?;
        fs::set_permissions(path, permissions)?;
    }
    Ok(new != old)
}

/// What a hook runs.
pub(super) fn command(hook: &CstNode) -> Option<String> {
    let command = hook.as_object()?.get("command")?.value()?;
    command.as_string_lit()?.decoded_value().ok()
}
