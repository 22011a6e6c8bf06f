//! The user's own rules, and the `policy` command.

use super::*;

fn check(project: &Project, args: &[&str]) -> String {
    let ruling = project.json(&[&["policy", "check"], args].concat());
    ruling["decision"].text().into()
}

#[test]
fn check_needs_no_squad_and_no_project() {
    let project = Project::empty();
    for (args, decision) in [
        (&["--tool", "Bash", "--command", "git status"][..], "allow"),
        (&["--tool", "bash", "--command", "git push -f"], "deny"),
        (
            &["--tool", "run_shell_command", "--command", "git push"],
            "ask",
        ),
        (&["--command", "-(("], "ask"),
        (&["--tool", "Edit", "--path", "src/main.rs"], "allow"),
        (&["--path", ".env"], "deny"),
        (
            &["--tool", "write_file", "--path", "../home/.bashrc"],
            "ask",
        ),
        (&["--tool", "Read", "--path", "../home/.ssh/id_rsa"], "ask"),
        (&["--tool", "mcp__github__delete_repo"], "ask"),
    ] {
        assert_eq!(check(&project, args), decision, "{args:?}");
    }
    project.run(&["policy", "check"]).exits(2);
    assert!(!project.place().state().exists());
}

#[test]
fn always_shows_the_rule_that_it_adds_and_stats_suggests_it_first() {
    let project = Project::up([guarded("a")]);
    project.ask("a", "TOOL: ls\nTOOL: git push -f");
    let task = project.send("a", "TOOL: frobnicate deploy");
    answer(&project, "approve", &[]);
    project.result(&task);
    let stats = project.json(&["policy", "stats"]);
    for key in ["allowed", "denied", "asked", "approved"] {
        assert_eq!(
            (&stats[key], &stats["days"][0][key]),
            (&json!(1), &json!(1)),
            "{key}"
        );
    }
    let rule = stats["uncovered"][0]["suggestion"].text();
    project
        .run(&["policy", "stats"])
        .ok()
        .has("3 decisions")
        .has("frobnicate deploy");

    let task = project.send("a", "TOOL: frobnicate deploy");
    answer(&project, "approve", &["--always"]).has(rule.trim());
    project.result(&task);
    project
        .ask("a", "TOOL: frobnicate deploy")
        .has(r#""allow""#);
    assert_eq!(check(&project, &["--command", "frobnicate destroy"]), "ask");

    project.send("a", "TOOL: $unknown");
    let id = request(&project)["id"].clone();
    project
        .run(&["approve", id.text(), "--always"])
        .fails("no narrow rule");
    project.run(&["clean", "--yes"]).ok();
    assert_eq!(
        check(&project, &["--command", "frobnicate deploy"]),
        "allow"
    );
}

#[test]
fn imported_rules_hold_at_once_and_a_broken_file_lets_nothing_pass() {
    let project = Project::up([guarded("a")]);
    let rule = json!({"id": "no-ls", "tool_name": "Bash", "command_pattern": "^ls", "decision": "auto_deny",
        "reason": "we use eza", "priority": 900, "enabled": true});
    project.write(
        "theirs.json",
        json!({"version": 1, "rules": [rule]}).to_string(),
    );
    project
        .run(&["policy", "import", "theirs.json"])
        .ok()
        .has("Added 1 of 1");
    project
        .run(&["policy", "import", "theirs.json"])
        .ok()
        .has("Added 0 of 1");
    project.ask("a", "TOOL: ls -l").has("we use eza");
    project.run(&["policy", "rules"]).ok().has("no-ls");

    fs::write(
        project.outside("home/.config/squadmux/rules.toml"),
        "[[rule",
    )
    .unwrap();
    project
        .run(&["policy", "check", "--command", "ls"])
        .fails("rules.toml");
    project.run(&["doctor"]).exits(1).out.has("rules.toml");
    project.ask("a", "TOOL: git push -f").has(r#""deny""#);
    project.send("a", "TOOL: ls");
    request(&project)["ruling"]["reason"].has("rules.toml");
}
