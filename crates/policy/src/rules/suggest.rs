//! The narrowest rule that allows one deed.

use std::path::Path;
use std::slice;

use super::{List, Rule, Scene, write};
use crate::Decision;
use crate::bounds::Map;
use crate::deed::{Access, Deed, Kind, UNKNOWN};

/// A user's rule that allows has this priority, unless it gives one.
const USUAL: i32 = 600;

/// It outranks `asking`, the rule that asks about the deed now.
pub(crate) fn allowing(deed: &Deed, asking: Option<&Rule>, scene: &Scene) -> Option<Rule> {
    let mut rule = Rule::new(Decision::Allow);
    let topic = match deed {
        Deed::Command(command) if !command.words.iter().any(|it| it.contains(UNKNOWN)) => {
            rule.exact = Some(command.words.clone());
            &command.name
        }
        Deed::File(file) => {
            rule.access = List::of(match file.access {
                Access::Use => Access::Read,
                other => other,
            });
            rule.path = List::of(anchored(&file.real, scene.map)?);
            "file"
        }
        Deed::Variable { name, value } => {
            rule.variable = List::of(literal(name)?);
            match value {
                Some(value) => rule.args = List::of(literal(value)?),
                None => rule.access = List::of(Access::Read),
            }
            name
        }
        Deed::Other(kind @ (Kind::Fetch | Kind::Subagent | Kind::Plan | Kind::Other), input) => {
            rule.tool = List::of(literal(scene.tool)?);
            rule.action = List::of(*kind);
            // An MCP tool's name says what it does, and its input seldom comes twice.
            rule.input = (!scene.tool.starts_with("mcp__")).then(|| input.clone());
            scene.tool
        }
        _ => return None,
    };
    if let Some(priority) = asking.map(Rule::priority).filter(|&it| it >= USUAL) {
        rule.priority = Some(priority.checked_add(1)?);
    }
    rule.name_by_content(topic);
    Some(rule)
}

/// `text`, if as a pattern it fits only itself.
fn literal(text: &str) -> Option<String> {
    (!text.contains(['*', '|', UNKNOWN])).then(|| text.into())
}

/// As a pattern that holds for any agent's checkout.
fn anchored(path: &Path, map: &Map) -> Option<String> {
    let below = |base: &Path, name| {
        let rest = path.strip_prefix(base).ok().filter(|_| base.has_root())?;
        Some(Path::new(name).join(rest))
    };
    let short = below(&map.checkout, ".").or_else(|| below(&map.home, "~"));
    literal(short.as_deref().unwrap_or(path).to_str()?)
}

impl Rule {
    pub(super) fn name_by_content(&mut self, topic: &str) {
        // FNV-1a, because ids are kept, and the standard library's hash may change.
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = write(slice::from_ref(self))
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325, step);
        let words = topic.split(|c: char| !c.is_ascii_alphanumeric());
        let topic = Vec::from_iter(words.filter(|it| !it.is_empty())).join("-");
        self.id = format!(
            "{}-{:08x}",
            topic.to_lowercase(),
            (hash ^ hash >> 32) as u32
        );
    }
}
