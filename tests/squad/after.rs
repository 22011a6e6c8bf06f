//! `send --after`.

use crate::support::*;

fn after(project: &Project, first: &str, agent: &str, body: &str) -> String {
    let sent = project.json(&["send", agent, "--body", body, "--after", &first[..8]]);
    sent["message_id"].text().into()
}

#[test]
fn a_task_waits_for_another_through_a_crash_and_holds_up_no_queue() {
    let project = Project::up([custom("a", ""), shell("b")]);
    let first = project.send("a", "HOLD");
    let second = after(&project, &first, "b", "echo second");
    assert_eq!(project.ask("b", "echo meanwhile"), "meanwhile");
    project.message(&second)["held_because"].has(&format!("after {}", &first[..8]));
    assert_eq!(project.json(&["peek", "b"])["id"], second);

    project.stand_in("a").logs("holds", 1);
    let crash = project.arm("after-task_request-completed.kill");
    project.stand_in("a").tell("GO");
    assert_eq!(project.result(&second), "second");
    assert!(!crash.exists());
    assert_eq!(
        project.result(&after(&project, &first, "b", "echo late")),
        "late"
    );
}

#[test]
fn a_failure_fails_all_that_was_to_follow_and_retry_restores_the_order() {
    let project = Project::up([shell("a"), shell("b")]);
    project.run(&["stop", "a"]).ok();
    let first = project.send("a", "cat ready");
    let second = after(&project, &first, "b", "touch second");
    let third = after(&project, &second, "b", "ls second");
    project.run(&["start", "a"]).ok();
    project.ended(&third)["error"]
        .has(&second[..8])
        .has("which failed");
    assert!(!project.root().join("second").exists());
    project
        .run(&["send", "b", "--body", "x", "--after", &first])
        .fails("is failed");
    project
        .run(&["send", "b", "--body", "x", "--after", "nothing"])
        .fails("no message");

    project.run(&["retry", &second]).fails("first");
    project.write("ready", "");
    for task in [&first, &second, &third] {
        project.run(&["retry", task]).ok();
    }
    assert_eq!(project.result(&third), "second");
}
