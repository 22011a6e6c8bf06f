//! Approvals, branches and records in the dashboard, in a real terminal.

use std::fs;
use std::process::Command;

use crate::dashboard::{open, row};
use crate::support::*;

fn git(project: &Project, args: &[&str]) {
    let mut git = Command::new("git");
    git.env_clear()
        .envs(project.env())
        .current_dir(project.root());
    let output = git.args(args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn commit(project: &Project, file: &str, text: &str) {
    project.write(file, text);
    git(project, &["add", file]);
    git(project, &["commit", "-m", file]);
}

#[test]
fn requests_are_denied_and_approved_for_good() {
    let project = Project::up([with(custom("ann", ""), "approvals", "rules")]);
    let mut terminal = open(&project);
    let task = project.send("ann", "TOOL: git push");
    terminal.shows("1 request waits for approval");
    terminal.press("4");
    terminal.shows("│ git push");
    terminal.press("Dnot today\r");
    assert!(
        project
            .result(&task)
            .contains("Denied by the user: not today")
    );
    terminal.shows("no longer waits");

    let task = project.send("ann", "TOOL: frobnicate --all");
    row(&terminal, &["! approval", "ann", "frobnicate"]);
    terminal.press("g");
    terminal.shows("│ frobnicate --all");
    terminal.press("+");
    terminal.shows("added to the project's rules");
    terminal.press("y");
    terminal.shows("Added the rule");
    assert!(!project.result(&task).contains("Denied"));
    assert!(
        !project
            .ask("ann", "TOOL: frobnicate --all")
            .contains("Denied")
    );

    terminal.press("7");
    row(
        &terminal,
        &["3 decisions", "1 (33%) allowed", "2 (67%) asked"],
    );
}

#[test]
fn finished_work_is_read_merged_and_sent_back() {
    let project = Project::new([with(claude("ann", ""), "worktree", true)]);
    git(&project, &["init", "-b", "main"]);
    git(&project, &["config", "user.name", "Test"]);
    git(&project, &["config", "user.email", "test@example.com"]);
    commit(&project, "notes", "first\n");
    project.run(&["up"]).ok();
    let mut terminal = open(&project);
    terminal.press("4");
    terminal.shows("Nothing needs you.");

    project.ask("ann", "RUN: echo second > notes");
    project.reaches("ann", "idle");
    row(&terminal, &["finished", "ann", "1 file, +1 -1"]);
    terminal.press("d");
    terminal.shows("+second");
    terminal.press("my");
    terminal.shows("ann: merged");
    assert_eq!(
        fs::read_to_string(project.root().join("notes")).unwrap(),
        "second\n"
    );

    project.ask("ann", "RUN: echo ours > notes");
    project.reaches("ann", "idle");
    commit(&project, "notes", "theirs\n");
    terminal.press("1my");
    terminal.shows("Files in conflict");
    terminal.shows("│ notes");
    terminal.press("by");
    terminal.shows("sent back as task");
    project.settles();
    assert!(project.stand_in("ann").bodies()[2].contains("notes"));

    terminal.press("py");
    terminal.shows("ann: paused");
    terminal.press("p");
    terminal.shows("Resumed ann.");
    project.reaches("ann", "idle");
}

#[test]
fn a_read_only_client_searches_and_sees_the_cost() {
    let project = Project::up([claude("ann", "")]);
    project.ask("ann", "USE: claude-opus-5-5 1000\nSAY: the parser is flaky");
    project.ask("ann", "USE: homemade-1 50\nSAY: all is well");
    let mut terminal = Terminal::sized(&project, &["attach", "--read-only"], 24, 80);
    terminal.shows("NAME");
    terminal.press("5");
    terminal.shows("all is well");
    terminal.press("/parsers\r");
    terminal.hides("all is well");
    terminal.shows("the parser is flaky");

    terminal.press("6ll");
    terminal.shows("Cost by model");
    row(&terminal, &["claude-opus-5-5", "1000", "$0.0"]);
    terminal.shows("want of a price: homemade-1");
}
