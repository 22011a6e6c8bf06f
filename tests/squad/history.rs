//! `history`.

use std::fs;

use crate::support::*;

fn kinds(project: &Project, args: &[&str]) -> Vec<String> {
    let found = project.json(&[&["history"], args].concat());
    let hits = found["hits"].as_array().unwrap().iter();
    let mut kinds = Vec::from_iter(hits.map(|hit| hit["kind"].text().to_owned()));
    kinds.sort();
    kinds
}

#[test]
fn tasks_results_tool_calls_and_decisions_are_found_and_the_index_mends_itself() {
    let project = Project::up([with(custom("a", ""), "approvals", "rules"), shell("sh")]);
    let task = project.send(
        "a",
        "TOOL: ls zebras\nTOOL: git push -f zebra\nSAY: the zebra is fed",
    );
    project.ended(&task);
    let all = ["decision", "result", "task", "tool"];
    assert_eq!(kinds(&project, &["zebra"]), all);
    assert_eq!(
        kinds(&project, &["zebra", "--status", "denied"]),
        ["decision"]
    );
    assert_eq!(
        kinds(&project, &["\"zebra is\"", "--kind", "result"]),
        ["result"]
    );
    assert_eq!(kinds(&project, &["--until", "1h"]), [] as [String; 0]);

    project.ask("sh", r"printf 'zeb%s \xe2\x80\xae' ra");
    assert_eq!(kinds(&project, &["zebra", "--task", &task[..8]]), all);
    project
        .run(&["history", "zebra", "--agent", "sh"])
        .ok()
        .has(r"zebra \u{202e}");
    project.run(&["history", "--limit", "1"]).err.has("5 more");
    project
        .run(&["history", "--agent", "shh"])
        .fails("did you mean");

    project.run(&["down"]).ok();
    let before = project.json(&["history"]);
    assert_eq!(project.json(&["history", "--rebuild"]), before);
    for file in fs::read_dir(project.place().history()).unwrap() {
        fs::write(file.unwrap().path(), "damaged").unwrap();
    }
    assert_eq!(project.json(&["history"]), before);
    project.run(&["prune", "--older-than", "0s"]).ok();
    project.run(&["history"]).ok().has("Nothing found");
}

#[test]
fn a_secret_in_a_tool_call_is_not_kept() {
    let project = Project::up([custom("a", "")]);
    let secret = ["ghp_", "R8kq2LmZx7VnB4tYw9CsJd3HfG6aPe1UoXi5"].concat();
    project
        .stand_in("a")
        .tell(&format!("TOOL: curl -u me:{secret} example.com"));
    let hit = found("the call", || {
        project.json(&["history", "curl"])["hits"].get(0).cloned()
    });
    assert_eq!(hit["status"], Value::Null);
    assert!(!hit["text"].has("example.com").text().contains(&secret));
}
