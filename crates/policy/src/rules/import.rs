//! Stapler Squad's `auto_approve_rules.json`, as rules of ours.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::pattern::Expression;
use super::values::any_case;
use super::{Error, List, Rule, file};
use crate::Decision;
use crate::deed::{Access, Kind};

/// Only these tools have a `file_path`, which is what `file_pattern` looks at.
const FILE_TOOLS: &str = "Read|Write|Edit|MultiEdit|NotebookEdit";
/// A pattern with one of these is meant for more than one command's words.
const OPERATORS: &[&str] = &[r"\|", "[|]", ">", "<", "&", ";", r"\$\(", "`"];
/// Keys that say nothing of what a rule fits.
const REMARKS: &[&str] = &["source", "created_at", "updated_at"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Imported {
    /// As text for a rules file.
    pub rules: String,
    pub count: usize,
    /// What was skipped or changed, and why.
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
struct Export {
    /// Go writes an empty list as `null`.
    #[serde(deserialize_with = "Option::deserialize")]
    rules: Option<Vec<Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Foreign {
    id: String,
    name: String,
    tool_name: String,
    tool_pattern: String,
    command_pattern: String,
    file_pattern: String,
    decision: String,
    risk_level: String,
    reason: String,
    alternative: String,
    priority: i32,
    enabled: bool,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

pub fn import(file: &Path) -> Result<Imported, Error> {
    let text = file::read(file)?.ok_or_else(|| Error::new(file, None, "there is no such file"))?;
    let export: Export =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let cause = format!("{error}; give Stapler Squad's auto_approve_rules.json");
            Error::new(file, Some(error.line()), cause)
        })?;
    let (mut rules, mut notes) = (Vec::<Rule>::new(), Vec::new());
    for (mut entry, number) in export.rules.into_iter().flatten().zip(1..) {
        let label = match entry["id"].as_str().or(entry["name"].as_str()) {
            Some(name) => format!("rule {number} ({name})"),
            None => format!("rule {number}"),
        };
        if let Some(keys) = entry.as_object_mut() {
            keys.retain(|_, value| !is_unset(value));
        }
        let mut note = |text: &str| notes.push(format!("{label}: {text}"));
        let foreign = Foreign::deserialize(entry).map_err(|error| error.to_string());
        match foreign.and_then(|it| it.convert(&mut note)) {
            Ok(mut rule) => {
                if rule.id.is_empty() || rules.iter().any(|it| it.id == rule.id) {
                    rule.name_by_content("imported");
                }
                rules.push(rule);
            }
            Err(cause) => note(&format!("skipped, because {cause}")),
        }
    }
    Ok(Imported {
        rules: file::write(&rules),
        count: rules.len(),
        notes,
    })
}

fn is_unset(value: &Value) -> bool {
    value.is_null() || value == "" || value == false || value.as_array().is_some_and(Vec::is_empty)
}

fn given(text: String) -> Option<String> {
    Some(text).filter(|it| !it.is_empty())
}

fn expression(source: String) -> Result<Option<Expression>, String> {
    given(source).map(Expression::try_from).transpose()
}

impl Foreign {
    fn convert(self, note: &mut impl FnMut(&str)) -> Result<Rule, String> {
        if let Some(key) = self
            .others
            .keys()
            .find(|it| !REMARKS.contains(&it.as_str()))
        {
            return Err(format!(
                "`{key}` is unknown, and without it the rule might fit more"
            ));
        }
        let mut rule = Rule::new(match self.decision.trim().to_lowercase().as_str() {
            "auto_allow" => Decision::Allow,
            "escalate" => Decision::Ask,
            "auto_deny" => Decision::Deny,
            other => {
                return Err(format!(
                    "`{other}` is not auto_allow, escalate or auto_deny"
                ));
            }
        });
        let allows = rule.decision == Decision::Allow;
        let (for_commands, for_files) = (
            !self.command_pattern.is_empty(),
            !self.file_pattern.is_empty(),
        );
        let tool = self.tool_name.trim();
        // The other CLIs have other names for their shells.
        if !(tool.is_empty() || for_commands && tool.eq_ignore_ascii_case("bash")) {
            rule.tool = List::of(tool.into());
        }
        rule.tool_regex = expression(self.tool_pattern)?;

        if for_commands && for_files {
            return Err("no call has both a command and a file".into());
        } else if for_files {
            rule.access = Some(List(vec![Access::Read, Access::Write]));
            rule.regex = expression(self.file_pattern)?;
            if allows && rule.tool.is_none() && rule.tool_regex.is_none() {
                rule.tool = List::of(FILE_TOOLS.into());
            }
        } else if for_commands {
            let spans = OPERATORS.iter().any(|it| self.command_pattern.contains(it));
            rule.regex = expression(self.command_pattern)?;
            if spans && !allows {
                rule.action = List::of(Kind::Script);
                note("its pattern holds a shell operator, so it is tried on whole scripts");
            } else {
                rule.command = List::of("*".to_owned().try_into()?);
            }
            if spans && allows {
                note("its pattern is tried on each command, which holds no shell operator");
            }
        }
        if rule.fault().is_some() {
            return Err("it has no criteria, and would fit every call".into());
        }

        if let Some(level) = given(self.risk_level) {
            rule.risk = any_case(Value::from(level.as_str())).ok();
            if rule.risk.is_none() {
                note(&format!("`{level}` is no risk, so it has the usual one"));
            }
        }
        if !self.enabled {
            rule.enabled = Some(false);
            note("it is not enabled, and stays so");
        }
        rule.id = self.id;
        rule.priority = Some(self.priority);
        rule.reason = given(self.reason).or(given(self.name));
        rule.alternative = given(self.alternative);
        Ok(rule)
    }
}
