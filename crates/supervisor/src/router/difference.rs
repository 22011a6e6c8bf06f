//! How two entries differ, and how much of that a running process can take.

use std::collections::BTreeSet;

use config::Agent;
use serde::Serialize;
use serde_json::Value;

/// The keys in which two values differ, down to those of a map such as `env`.
pub(super) fn keys<T: Serialize>(old: &T, new: &T) -> Vec<String> {
    let [old, new] = [old, new].map(|it| serde_json::to_value(it).unwrap_or_default());
    let mut keys = Vec::new();
    for key in differing(&old, &new) {
        let (old, new) = (&old[key], &new[key]);
        match old.is_object() && new.is_object() {
            true => {
                // The file has this under `worktree`.
                let key = if key == "checkout" { "worktree" } else { key };
                keys.extend(differing(old, new).map(|inner| format!("{key}.{inner}")));
            }
            // The file has one key for both names.
            false if key == "short_name" => keys.push("name".into()),
            false => keys.push(key.into()),
        }
    }
    keys.sort();
    keys.dedup();
    keys
}

fn differing<'a>(old: &'a Value, new: &'a Value) -> impl Iterator<Item = &'a str> {
    let entries = [old, new]
        .into_iter()
        .filter_map(Value::as_object)
        .flatten();
    let keys: BTreeSet<_> = entries.map(|(key, _)| key.as_str()).collect();
    keys.into_iter().filter(|&key| old[key] != new[key])
}

/// `running` with as much of `file` as needs no new process. A key that is not named here does.
pub(super) fn amended(running: &Agent, file: &Agent) -> Agent {
    let mut spec = Agent {
        description: file.description.clone(),
        restart: file.restart,
        timeout: file.timeout,
        tags: file.tags.clone(),
        budget: file.budget.clone(),
        ..running.clone()
    };
    if running.is_orchestrator() == file.is_orchestrator() {
        spec.role.clone_from(&file.role);
    }
    // Rules for another program would misread the screen of this one.
    if (&running.provider, &running.command) == (&file.provider, &file.command) {
        spec.ready_pattern.clone_from(&file.ready_pattern);
        spec.rules.clone_from(&file.rules);
    }
    spec
}
