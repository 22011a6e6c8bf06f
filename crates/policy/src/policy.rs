//! A set of rules, and the strictest of their answers to a call's deeds.

use std::path::PathBuf;

use serde::Serialize;

use crate::bounds::Map;
use crate::deed::{Deed, Kind, UNKNOWN};
use crate::rules::{self, Fit, Rule, Scene};
use crate::{Action, Bounds, Call, Decision, Error, Risk, Ruling, redact, walk};

/// How many characters of a deed a reason quotes.
const QUOTED: usize = 160;

#[derive(Debug)]
pub struct Policy {
    /// The user's.
    own: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Listed {
    pub id: String,
    pub decision: Decision,
    pub risk: Risk,
    pub priority: i32,
    pub reason: String,
    /// None if it is built in.
    pub source: Option<PathBuf>,
}

struct Finding<'a> {
    deed: &'a Deed,
    decision: Decision,
    rule: Option<&'a Rule>,
    /// The rule fits only if the unknown words turn out so.
    is_guess: bool,
}

impl Policy {
    /// The built-in rules and those of `files`. A file that does not exist is empty.
    pub fn load(files: &[PathBuf]) -> Result<Self, Error> {
        let mut own = Vec::new();
        for file in files {
            own.extend(rules::load(file)?);
        }
        Ok(Self { own })
    }

    pub fn judge(&self, call: &Call, bounds: &Bounds) -> Ruling {
        let map = Map::new(bounds, &call.scratch);
        let (deeds, scene) = (walk::deeds(call, &map), Scene::new(call, &map));
        let findings = deeds.iter().filter_map(|it| find(self.all(), it, &scene));
        // Of equals, the first.
        match findings.rev().max_by_key(Finding::weight) {
            Some(finding) => finding.ruling(call),
            None => Ruling {
                decision: Decision::Allow,
                rule: Some("nothing".into()),
                risk: Risk::Low,
                reason: "this does nothing".into(),
                alternative: None,
            },
        }
    }

    /// The narrowest rules after which `call` would be allowed, as text for a rules file. None
    /// unless it is asked about and such rules exist. The same request gives the same text.
    pub fn suggest(&self, call: &Call, bounds: &Bounds) -> Option<String> {
        let map = Map::new(bounds, &call.scratch);
        let (deeds, scene) = (walk::deeds(call, &map), Scene::new(call, &map));
        let mut drafts: Vec<Rule> = Vec::new();
        for finding in deeds.iter().filter_map(|it| find(self.all(), it, &scene)) {
            match finding.decision {
                Decision::Allow => {}
                Decision::Deny => return None,
                Decision::Ask => {
                    let draft = rules::allowing(finding.deed, finding.rule, &scene)?;
                    if drafts.iter().all(|it| it.id != draft.id) {
                        drafts.push(draft);
                    }
                }
            }
        }
        let text = rules::write(&drafts);
        let added = rules::parse(&text, "suggestion".as_ref()).ok()?;
        let mut findings =
            (deeds.iter()).filter_map(|it| find(self.all().chain(&added), it, &scene));
        let helps = !added.is_empty() && findings.all(|it| it.decision == Decision::Allow);
        (helps && redact(&text) == text).then_some(text)
    }

    /// The built-in ones first.
    pub fn rules(&self) -> impl Iterator<Item = Listed> {
        self.all().map(|rule| Listed {
            id: rule.id.clone(),
            decision: rule.decision,
            risk: rule.risk(),
            priority: rule.priority(),
            reason: rule.reason().into(),
            source: rule.source.clone(),
        })
    }

    fn all(&self) -> impl Iterator<Item = &Rule> {
        (rules::built_in().iter().chain(&self.own)).filter(|rule| rule.enabled != Some(false))
    }
}

/// The rule of the highest priority, and on a tie the strictest. A locked one is a lower limit.
fn find<'a>(
    rules: impl Iterator<Item = &'a Rule>,
    deed: &'a Deed,
    scene: &Scene,
) -> Option<Finding<'a>> {
    let (mut locked, mut open) = (None::<Finding>, None::<Finding>);
    for rule in rules {
        let is_guess = match rule.fit(deed, scene) {
            Fit::No => continue,
            Fit::Maybe if rule.decision == Decision::Allow => continue,
            fit => fit == Fit::Maybe,
        };
        let finding = Finding {
            deed,
            decision: if is_guess {
                Decision::Ask
            } else {
                rule.decision
            },
            rule: Some(rule),
            is_guess,
        };
        let best = if rule.is_locked {
            &mut locked
        } else {
            &mut open
        };
        if best.as_ref().is_none_or(|best| finding.outranks(best)) {
            *best = Some(finding);
        }
    }
    let needs_rule = !matches!(deed, Deed::Mention(_) | Deed::Other(Kind::Script, _));
    let uncovered = needs_rule.then_some(Finding {
        deed,
        decision: Decision::Ask,
        rule: None,
        is_guess: false,
    });
    let both = open.or(uncovered).into_iter().chain(locked);
    both.max_by_key(|it| it.decision)
}

impl Finding<'_> {
    fn outranks(&self, other: &Self) -> bool {
        // A guess must not soften what is certain.
        match (self.is_guess, other.is_guess) {
            (true, false) if other.decision > Decision::Ask => false,
            (false, true) if self.decision > Decision::Ask => true,
            _ => {
                let rank = |it: &Self| (it.rule.map(Rule::priority), it.weight());
                rank(self) > rank(other)
            }
        }
    }

    fn risk(&self) -> Risk {
        (self.rule.filter(|_| !self.is_guess)).map_or(Risk::Medium, Rule::risk)
    }

    /// Among equals, a command says more than the files that it touches.
    fn weight(&self) -> (Decision, Risk, bool) {
        let is_command = matches!(self.deed, Deed::Command(_));
        (self.decision, self.risk(), is_command)
    }

    fn ruling(&self, call: &Call) -> Ruling {
        let subject = match (&call.action, self.deed) {
            (Action::Other(_) | Action::Plan | Action::Subagent, Deed::Other(kind, _))
                if *kind != Kind::Secret =>
            {
                format!("{} {}", call.tool, self.deed)
            }
            _ => self.deed.to_string(),
        };
        let (why, alternative) = match self.rule {
            Some(_) if self.is_guess => (
                "what this does depends on words that are only known once it runs",
                Some("write the words out".into()),
            ),
            Some(rule) => (rule.reason(), rule.alternative.clone()),
            None => ("no rule covers this", None),
        };
        Ruling {
            decision: self.decision,
            rule: self.rule.map(|rule| rule.id.clone()),
            risk: self.risk(),
            reason: format!("{}: {why}", one_line(&redact(subject.trim()))),
            alternative,
        }
    }
}

fn one_line(text: &str) -> String {
    let mut chars = text.chars().map(|c| match c {
        UNKNOWN => '…',
        _ if c.is_control() => ' ',
        _ => c,
    });
    let mut line = String::from_iter(chars.by_ref().take(QUOTED));
    line.extend(chars.next().map(|_| '…'));
    line
}
