//! An agent cannot get around the policy by asking squadmux.

use super::*;

/// What the agent's command prints.
fn runs(project: &Project, agent: &str, command: &str) -> String {
    project.ask(agent, &format!("RUN: {command}"))
}

#[test]
fn what_it_has_a_shell_run_passes_the_policy() {
    let project = Project::up([guarded("a"), shell("sh"), custom("native", "")]);
    runs(&project, "a", "squadmux send sh --body 'echo fine' --wait").has("fine");
    until("its prompt", || {
        project.agent("sh")["reason"] == "at an empty prompt"
    });
    runs(&project, "a", "squadmux keys sh 'touch typed' Enter");
    until("the typed command", || {
        project.root().join("typed").exists()
    });
    let push = "touch ran; git push --force";
    for command in [
        format!("squadmux send sh --body '{push}'"),
        format!("env -u SQUAD_AGENT_NAME -u SQUADMUX_RUN squadmux send sh --body '{push}'"),
        format!("squadmux keys sh '{push}' Enter"),
        format!("squadmux tmux send-keys -t app-sh '{push}' Enter"),
        format!("squadmux tmux new-session -d '{push}'"),
    ] {
        runs(&project, "a", &command).has("Denied by squadmux");
    }
    assert!(!project.root().join("ran").exists());
    let failed = project.send("sh", "echo >> runs; git push --force");
    project.ended(&failed);
    runs(&project, "a", &format!("squadmux retry {failed}")).has("Denied by squadmux");

    project.ask("sh", "mkdir .git; cd .git");
    runs(&project, "a", "squadmux send sh --body 'touch x'").has("Denied by squadmux");
    project.ask("sh", "cd ..");
    runs(&project, "a", "squadmux tmux new-session -d 'touch pane'");
    until("the pane's command", || {
        project.root().join("pane").exists()
    });
    runs(&project, "a", "squadmux tmux list-sessions").has("app-sh");
    runs(
        &project,
        "a",
        "squadmux send native --body 'SAY: git push --force' --wait",
    )
    .has("--force");
    runs(
        &project,
        "native",
        &format!("squadmux send sh --body '{push}' --wait"),
    );
    assert!(project.root().join("ran").exists());
}

#[test]
fn so_do_its_mcp_tools() {
    let project = Project::up([guarded("a"), shell("sh")]);
    let client = json!({"name": "test", "version": "1"});
    let send = json!({"name": "send", "arguments": {"agent": "sh", "body": "git push -f"}});
    let lines = [
        json!({"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}}),
        json!({"method": "notifications/initialized"}),
        json!({"id": 2, "method": "tools/call", "params": send}),
    ];
    project.write(
        "calls",
        lines
            .map(|it| format!("{}\n", with(it, "jsonrpc", "2.0")))
            .concat(),
    );
    runs(&project, "a", "squadmux mcp < calls").has("Denied by squadmux");
    assert_eq!(project.json(&["list", "--agent", "sh"]), json!([]));
}

#[test]
fn changes_to_the_squad_wait_for_a_person() {
    let agents = [guarded("a"), with(shell("sh"), "worktree", true)];
    let project = Project::in_git(json!({}), agents);
    for (command, tool) in [
        ("add b --provider shell", "add"),
        ("update", "update"),
        ("merge sh", "merge"),
        ("pr sh", "pr"),
        ("remove sh", "remove"),
        ("down", "down"),
        ("keys sh 'squadmux app'", "keys"),
        ("tmux kill-server", "tmux"),
        ("send a --body /permissions", "slash"),
        ("send sh --body 'cd ~'", "send"),
        ("send sh --body 'squadmux stop a'", "send"),
        ("tmux new-session -d 'squadmux down'", "tmux"),
        ("send a --body '/export squad.yml'", "slash"),
    ] {
        let task = project.send("a", &format!("RUN: squadmux {command}"));
        assert_eq!(request(&project)["tool"], format!("squadmux:{tool}"));
        answer(&project, "deny", &["--reason", "not now"]);
        project.result(&task).has("not now");
    }

    let task = project.send("a", "RUN: squadmux add b --provider shell");
    request(&project);
    project.kill_supervisor();
    answer(&project, "approve", &[]);
    project.result(&task).has("app-b is idle");
}

#[test]
fn no_agent_answers_a_request_or_changes_the_rules() {
    let project = Project::up([guarded("a"), guarded("b"), custom("native", "")]);
    let task = project.send("a", "TOOL: git push");
    let id = request(&project)["id"].text().to_owned();
    project.write("rules.json", r#"{"rules": []}"#);
    for agent in ["b", "native"] {
        for command in [
            format!("squadmux approve {id}"),
            format!("env -u SQUADMUX_RUN squadmux approve {id} --always"),
            "squadmux keys a Enter".into(),
            "squadmux review ack --all".into(),
            "squadmux policy import rules.json".into(),
        ] {
            runs(&project, agent, &command).has("only a person may");
        }
    }
    runs(&project, "native", "squadmux tmux send-keys -t app-a Enter").has("only a person may");
    for file in [
        project.place().state().join("rules.toml"),
        "~/.config/squadmux/rules.toml".into(),
    ] {
        project
            .ask("b", &format!("TOOL: echo >> {}", file.display()))
            .has(r#""deny""#);
    }
    assert_eq!(project.message(&task)["status"], "processing");
}

#[test]
fn a_person_sees_what_is_asked_for_and_approves_only_that() {
    let branched = with(shell("sh"), "worktree", true);
    let project = Project::in_git(json!({}), [guarded("a"), branched.clone()]);
    project.ask("sh", "touch one");
    let task = project.send("a", "RUN: squadmux merge sh");
    request(&project)["detail"].has("files: 1");
    project.ask("sh", "touch two");
    answer(&project, "approve", &[]);
    project.result(&task).has("has changed");
    assert!(!project.root().join("one").exists());

    project.configure([custom("a", ""), branched]);
    project.send("a", "RUN: squadmux update");
    assert_eq!(
        request(&project)["detail"],
        r#"app-a: approvals = "native""#
    );
}
