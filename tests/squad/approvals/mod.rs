//! The gate, with the stand-in's `TOOL` before it. `tests/clis` has the real CLIs.

mod around;
mod rules;

use std::fs;

use crate::support::*;

fn guarded(name: &str) -> Value {
    with(custom(name, ""), "approvals", "rules")
}

/// Waits for the one open request.
#[track_caller]
fn request(project: &Project) -> Value {
    found("a request", || project.json(&["approvals"]).get(0).cloned())
}

#[track_caller]
fn answer(project: &Project, verb: &str, more: &[&str]) -> String {
    let request = request(project);
    project
        .run(&[&[verb, &request["id"].text()[..8]], more].concat())
        .ok()
}

#[test]
fn a_call_is_allowed_denied_or_left_to_a_person() {
    let project = Project::up([guarded("a"), custom("native", "")]);
    project.ask("a", "TOOL: cargo test").has(r#""allow""#);
    project
        .ask("a", "TOOL: ls && git push -f")
        .has(r#""deny""#)
        .has("Instead: ");
    assert_eq!(project.ask("native", "TOOL: git push -f"), "");

    let task = project.send("a", "TOOL: git push # \u{202e}");
    let waiting = request(&project);
    assert_eq!(
        (waiting["task"].text(), waiting["agent"].text()),
        (&*task, "app-a")
    );
    project
        .run(&["approvals"])
        .ok()
        .has(r"| git push # \u{202e}")
        .has("expires in 9m");
    project.reaches("a", "blocked")["reason"].has("squadmux approve");
    project.alert("blocked")["reason"].has("git push");
    answer(&project, "approve", &[]);
    project.result(&task).has(r#""allow""#);
    project
        .run(&["deny", waiting["id"].text()])
        .fails("no longer waits (approved");
    project
        .run(&["approve", "nothing"])
        .fails("squadmux approvals");

    let task = project.send("a", "TOOL: git push");
    answer(&project, "deny", &["--reason", "open a pull request"]);
    project
        .result(&task)
        .has(r#""deny""#)
        .has("open a pull request");
}

#[test]
fn an_unanswered_request_is_denied_so_that_the_work_goes_on() {
    let project = Project::up_with(json!({"policy": {"timeout": "50ms"}}), [guarded("a")]);
    project
        .ask("a", "TOOL: git push")
        .has("nobody answered in time")
        .has("Carry on");
    assert_eq!(project.json(&["approvals"]), json!([]));
    assert_eq!(project.json(&["policy", "stats"])["unanswered"], 1);
}

#[test]
fn a_request_outlives_the_supervisor_but_not_its_agent() {
    let project = Project::up([guarded("a")]);
    let task = project.send("a", "TOOL: git push");
    let id = request(&project)["id"].clone();
    project.kill_supervisor();
    project.run(&["upgrade"]).ok();
    project.run(&["approve", id.text()]).ok();
    project.result(&task).has(r#""allow""#);
    let asked = project
        .events()
        .into_iter()
        .filter(|it| it["type"] == "approval");
    assert_eq!(
        Vec::from_iter(asked.map(|it| it["outcome"].clone())),
        [Value::Null, json!("approved")]
    );

    let task = project.send("a", "TOOL: git push");
    request(&project);
    project.run(&["cancel", &task]).ok();
    assert_eq!(project.json(&["approvals"]), json!([]));

    project.send("a", "TOOL: git push");
    request(&project);
    project.run(&["stop", "a"]).ok();
    until("its withdrawal", || {
        project.json(&["approvals"]) == json!([])
    });
}

#[test]
fn with_no_supervisor_the_hook_still_answers() {
    let project = Project::up([guarded("a")]);
    let (agent, supervisor) = (project.stand_in("a"), project.own_pid("supervisor"));
    let task = project.send("a", "HOLD\nTOOL: git push");
    agent.logs("holds", 1);
    kill(supervisor, Signal::STOP);
    agent.tell("GO");
    agent.logs("answer", 1);
    kill(supervisor, Signal::CONT);
    project
        .result(&task)
        .has(r#""deny""#)
        .has("the supervisor is away");
    assert_eq!(
        project.json(&["history", "--status", "unreachable"])["total"],
        1
    );
}

#[test]
fn a_hook_that_cannot_judge_fails() {
    let project = Project::up([guarded("a")]);
    project
        .ask(
            "a",
            "RUN: echo '{' | squadmux signal --hook; echo status $?",
        )
        .has("status 1");
    let files = project
        .place()
        .state()
        .join("agents")
        .join(project.agent("a")["id"].text());
    fs::remove_file(files.join("orders.json")).unwrap();
    project.ask("a", "TOOL: ls").has("Some(1)");
}
