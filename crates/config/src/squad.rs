//! The top level of the file, and the rules that hold between agents.

use std::collections::HashMap;
use std::path::Path;

use crate::agent::{Definition, Reader, Section};
use crate::diagnostic::{Problem, Result, Warnings, quote};
use crate::fields::Fields;
use crate::yaml::{Node, Value};
use crate::{KnownProvider, Settings, Squad, names, notifications};

pub(crate) const MAX_AGENTS: usize = 1000;

const KEYS: &[&str] = &[
    "project",
    "orchestrator",
    "agents",
    "supervision",
    "alerts",
    "retention",
    "logs",
    "tiered_tools",
    "worktrees",
    "policy",
    "budget",
    "notifications",
    "telegram",
    "sdd",
    "sdd-playbook",
];

pub(crate) fn read(
    root: &Node,
    folder: &Path,
    providers: &[KnownProvider],
    warnings: &mut Warnings,
) -> Result<Squad> {
    let fields = Fields::new(root, "the file", KEYS, warnings)?;
    let project = fields.get("project").ok_or_else(|| {
        fields.misspelt("project").unwrap_or_else(|| {
            let help = "add a line such as `project: my-app`; it begins each agent's full name";
            Problem::new(root.at, "the squad has no `project`", help)
        })
    })?;
    let project = names::sanitise(project.text()?, project.node.at)?;
    let mut settings = Settings::read(&fields, folder, warnings)?;

    let mut reader = Reader {
        project: &project,
        providers,
        warnings,
    };
    let mut definitions = agent_nodes(root, &fields)?
        .into_iter()
        .map(|(node, section)| reader.agent(node, section))
        .collect::<Result<Vec<_>>>()?;
    check_orchestrators(&definitions)?;
    check_names(&definitions)?;
    definitions.sort_by_key(|definition| !definition.agent.is_orchestrator());
    let agents: Vec<_> = definitions.into_iter().map(|it| it.agent).collect();
    settings.notifications = notifications::read(&fields, &agents, warnings)?;

    Ok(Squad {
        project,
        agents,
        settings,
    })
}

fn agent_nodes<'a>(root: &Node, fields: &Fields<'a>) -> Result<Vec<(&'a Node, Section)>> {
    let listed = fields.or_default("agents", |field| match &field.node.value {
        Value::List(items) => Ok(&items[..]),
        _ => Err(field.mismatch("a list", "begin each agent with a dash: `- name: backend`")),
    })?;
    let orchestrator = fields.get("orchestrator");
    let nodes: Vec<_> = orchestrator
        .map(|field| (field.node, Section::Orchestrator))
        .into_iter()
        .chain(listed.iter().map(|node| (node, Section::Agents)))
        .collect();

    if let Some((node, _)) = nodes.get(MAX_AGENTS) {
        let cause = "the squad has more than 1,000 agents";
        return Err(Problem::new(
            node.at,
            cause,
            "split it into several projects",
        ));
    }
    if nodes.is_empty() {
        return Err(fields.misspelt("agents").unwrap_or_else(|| {
            let help = "add one, such as `agents: [{name: build, provider: shell}]`";
            Problem::new(root.at, "the squad has no agents", help)
        }));
    }
    Ok(nodes)
}

fn check_orchestrators(definitions: &[Definition]) -> Result<()> {
    let mut orchestrators = definitions.iter().filter(|it| it.agent.is_orchestrator());
    let (Some(first), Some(second)) = (orchestrators.next(), orchestrators.next()) else {
        return Ok(());
    };
    let help = "give one of them another `role`";
    Err(
        Problem::new(second.role_at, "the squad has two orchestrators", help)
            .clashing_with(first.role_at),
    )
}

/// An agent answers to both of its names, so neither may be any name of another.
fn check_names(definitions: &[Definition]) -> Result<()> {
    let mut taken = HashMap::new();
    for Definition { agent, name_at, .. } in definitions {
        for name in [&agent.short_name, &agent.name] {
            if let Some(first) = taken.insert(name.to_lowercase(), *name_at) {
                return Err(Problem::new(
                    *name_at,
                    format!("two agents are named {}", quote(name)),
                    "give each its own `name`, differing in more than case or punctuation",
                )
                .clashing_with(first));
            }
        }
    }
    Ok(())
}
