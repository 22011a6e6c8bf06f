use squadmux_workforce::{Fate, Prompt};

use super::{Tree, cleanly};

fn tree() -> Tree {
    let tree = Tree::new(&[
        ("config/SYSTEM.md", "Be kind."),
        ("squads/a/SQUAD.md", "---\nmission: Sell hats\n---\n# A\n"),
        (
            "squads/b/SQUAD.md",
            "# B\n\nBuy felt.\n\n## Goals\n- [ ] Cheaper felt\n",
        ),
        ("memory/company/directives.md", "Grow."),
        ("memory/daily-briefing.md", "Rain."),
        ("memory/a/goals.md", "Superseded."),
        ("memory/a/priorities.md", "Caps first."),
        ("memory/a/feedback.md", "Shorter."),
        ("memory/a/active-work.md", "Berets."),
        ("memory/a/_briefs/fair.md", "The fair is in May."),
        ("memory/b/shared/learnings.md", "Felt shrinks."),
    ]);
    for role in ["scanner", "worker", "lead", "evaluator"] {
        tree.write(
            &format!("squads/a/{role}.md"),
            "---\ncontext_from: b\n---\nDo it.",
        );
        tree.write(&format!("memory/a/{role}/state.md"), "Halfway.");
    }
    tree
}

fn prompt(tree: &Tree, agent: &str, budget: Option<u32>) -> Prompt {
    let squad = tree.squad("a");
    cleanly(|it| {
        tree.files()
            .context(&squad, squad.agent(agent).unwrap(), budget, it)
    })
    .unwrap()
}

fn layers(prompt: &Prompt, fate: Fate) -> String {
    let layers = prompt.layers.iter().filter(|it| it.fate == fate);
    layers.map(|it| it.name).collect::<Vec<_>>().join(", ")
}

const ALWAYS: &str = "System rules, Squad, Agent, Priorities";

#[test]
fn each_role_has_its_depth() {
    let tree = tree();
    let (working, briefings) = (
        "Directives, Feedback, State, Active work",
        "Brief, Daily briefing, Another squad's learnings",
    );
    for (role, rest) in [
        ("scanner", "State".into()),
        ("worker", working.into()),
        ("lead", format!("{working}, {briefings}")),
        ("evaluator", format!("{working}, All squads, {briefings}")),
    ] {
        let prompt = prompt(&tree, role, None);
        assert_eq!(layers(&prompt, Fate::Loaded), format!("{ALWAYS}, {rest}"));
        let has = |words| prompt.text.contains(words);
        assert!(has("Sell hats") && has("Caps first.") && !has("Superseded."));
        assert_eq!(has("Grow."), role != "scanner");
        assert_eq!(has("Cheaper felt"), role == "evaluator");
    }
}

#[test]
fn the_budget_takes_the_briefings_first_and_never_the_identity() {
    let tree = tree();
    tree.write(
        "memory/a/feedback.md",
        format!("oldest\n{}newest", "語語語\n".repeat(2000)),
    );
    for budget in 300..310 {
        let prompt = prompt(&tree, "lead", Some(budget));
        assert_eq!(layers(&prompt, Fate::Cut), "Feedback");
        assert!(layers(&prompt, Fate::Dropped).starts_with("State, Active work, Brief"));
        assert!(prompt.text.ends_with("newest") && !prompt.text.contains("oldest"));
        assert!((290..=budget as usize).contains(&prompt.tokens));
    }
    assert_eq!(
        layers(&prompt(&tree, "lead", Some(1)), Fate::Loaded),
        ALWAYS
    );
}

#[test]
fn there_is_no_prompt_without_the_system_rules() {
    let tree = tree();
    tree.write("config/SYSTEM.md", b"\xff");
    let squad = tree.squad("a");
    let prompt = cleanly(|it| tree.files().context(&squad, &squad.agents[0], None, it));
    assert!(prompt.unwrap_err().to_string().contains("SYSTEM.md"));
}
