//! Puts a call before the policy. A hook does this by itself, so it needs no supervisor to say no.

use std::env;
use std::path::{Path, PathBuf};

use policy::{Action, Bounds, Call, Policy};
use protocol::Place;
use protocol::approval::{Act, Decision, Risk, Ruling};
use provider::Guard;

/// Bytes on record of a call that nobody is asked about, and of one that somebody is.
const RECORDED: usize = 4 << 10;
const SHOWN: usize = 128 << 10;

/// What the policy is told of an agent whose checkout is `checkout`.
pub fn guard(place: &Place, checkout: &Path, settings: config::Policy) -> Guard {
    let rules = place.rules().map(Vec::from).unwrap_or_default();
    let own = [place.state().into(), place.socket_folder().into()];
    // Other projects' state too, unless that folder is one of the user's choosing.
    let others = Some(place.states().into()).filter(|it: &PathBuf| it.ends_with("squadmux"));
    Guard {
        bounds: Bounds {
            checkout: checkout.into(),
            home: env::home_dir().unwrap_or_default(),
            temporary: vec![env::temp_dir(), "/tmp".into(), "/var/tmp".into()],
            guarded: (own
                .into_iter()
                .chain(others)
                .chain(Place::preferences().ok()))
            .collect(),
        },
        rules,
        timeout: settings.timeout,
    }
}

/// The rules are read anew each time. With no `guard`, this only describes the call.
pub fn judge(call: &Call, guard: Option<&Guard>) -> Act {
    let (ruling, suggestion) = guard.map(|guard| rule_on(call, guard)).unzip();
    let is_asked = (ruling.as_ref()).is_some_and(|it| it.decision == Decision::Ask);
    Act {
        tool: call.tool.clone(),
        detail: detail(&call.action, if is_asked { SHOWN } else { RECORDED }),
        cwd: call.cwd.clone(),
        ruling,
        suggestion: suggestion.flatten(),
    }
}

/// With the rules that would allow a call that is asked about.
pub fn rule_on(call: &Call, Guard { rules, bounds, .. }: &Guard) -> (Ruling, Option<String>) {
    match Policy::load(rules) {
        Ok(policy) => match policy.judge(call, bounds) {
            ruling if ruling.decision == policy::Decision::Ask => {
                (translate(ruling), policy.suggest(call, bounds))
            }
            ruling => (translate(ruling), None),
        },
        // The rule that cannot be read may be one that denies this.
        Err(error) => {
            let built_in = Policy::load(&[]).map(|it| translate(it.judge(call, bounds)));
            let denial = built_in.ok().filter(|it| it.decision == Decision::Deny);
            let reason = format!("the rules cannot be read: {error}");
            (
                denial.unwrap_or_else(|| question("unreadable-rules", reason)),
                None,
            )
        }
    }
}

/// A ruling of no rule file's.
pub fn question(rule: &str, reason: impl Into<String>) -> Ruling {
    Ruling {
        decision: Decision::Ask,
        rule: Some(rule.into()),
        risk: Risk::Medium,
        reason: reason.into(),
        alternative: None,
    }
}

fn translate(ruling: policy::Ruling) -> Ruling {
    Ruling {
        decision: match ruling.decision {
            policy::Decision::Allow => Decision::Allow,
            policy::Decision::Ask => Decision::Ask,
            policy::Decision::Deny => Decision::Deny,
        },
        risk: match ruling.risk {
            policy::Risk::Low => Risk::Low,
            policy::Risk::Medium => Risk::Medium,
            policy::Risk::High => Risk::High,
            policy::Risk::Critical => Risk::Critical,
        },
        rule: ruling.rule,
        reason: ruling.reason,
        alternative: ruling.alternative,
    }
}

fn detail(action: &Action, most: usize) -> String {
    let list =
        |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|it| it.to_string_lossy())).join(" ");
    let text = match action {
        Action::Run(text) | Action::Type(text) | Action::Fetch(text) | Action::Other(text) => text,
        Action::Read(path) => &path.to_string_lossy().into_owned(),
        Action::Search(paths) | Action::Edit { files: paths, .. } => &list(paths),
        Action::Subagent | Action::Plan => return String::new(),
    };
    // Before the cut, which could leave half a secret that no longer looks like one.
    let text = policy::redact(text);
    match text.split_at(text.floor_char_boundary(most)) {
        (all, "") => all.into(),
        (start, rest) => format!("{start} [and {} bytes more]", rest.len()),
    }
}
