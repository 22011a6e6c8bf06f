//! The review queue.

use crate::support::*;

fn queue(project: &Project) -> Vec<String> {
    let items = project.json(&["review"]);
    let line = |item: &Value| format!("{} {}", item["kind"].text(), item["agent"].text());
    items.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn all_that_needs_a_person_is_in_one_queue_by_urgency() {
    let project = Project::in_git(
        json!({}),
        [
            with(custom("done", ""), "worktree", true),
            shell("fails"),
            custom("asks", ""),
            custom("stuck", ""),
            with(custom("pushes", ""), "approvals", "rules"),
            with(custom("dies", ""), "restart", "temporary"),
        ],
    );
    project.run(&["review"]).ok().has("Nothing needs you");
    project.ask("done", "RUN: echo two >> shared.txt");
    project.ask("fails", "true");
    project.ended(&project.send("fails", "false"));
    let question = project.send("asks", "RUN: squadmux signal --question --body which");
    project.stand_in("stuck").tell("DIALOG: Sure?");
    project.send("pushes", "TOOL: git push");
    project.stand_in("dies").tell("PRINT: bye");
    kill(project.pid("dies"), Signal::KILL);
    let all = [
        "dead app-dies",
        "approval app-pushes",
        "blocked app-stuck",
        "question app-asks",
        "failed app-fails",
        "finished app-done",
    ];
    until("all six", || queue(&project) == all);
    project
        .run(&["review"])
        .ok()
        .has("1 file, +1 -0")
        .has("which");

    project
        .run(&["review", "ack", &question])
        .fails("squadmux reply");
    project.run(&["review", "ack", "nothing"]).fails("no item");
    project
        .run(&["review", "ack", project.json(&["review"])[0]["id"].text()])
        .ok();
    assert_eq!(queue(&project), all[1..]);
    assert_eq!(project.json(&["review", "ack", "--all"])["acknowledged"], 3);
    project.kill_supervisor();
    project.reaches("stuck", "blocked");
    assert_eq!(queue(&project), [all[1], all[3]]);

    project.run(&["start", "dies"]).ok();
    kill(project.pid("dies"), Signal::KILL);
    until("the second death", || queue(&project)[0] == all[0]);
}

#[test]
fn a_comment_goes_back_as_a_task_and_merged_work_needs_no_review() {
    let project = Project::in_git(
        json!({}),
        [with(custom("a", ""), "worktree", true), shell("sh")],
    );
    let first = project.send("a", "RUN: echo two >> shared.txt");
    project.ended(&first);
    let comment = project.json(&[
        "review",
        "comment",
        &first[..8],
        "--body",
        "shared.txt:2 is wrong",
    ]);
    assert_eq!(comment["thread_id"], first);
    project.ended(comment["id"].text());
    project.stand_in("a").bodies()[1]
        .has("shared.txt:2 is wrong")
        .has(&first[..8]);
    assert_eq!(project.json(&["review"])[0]["task"], comment["id"]);
    project.run(&["merge", "a"]).ok();
    assert_eq!(queue(&project), [] as [String; 0]);
    project
        .run(&["review", "comment", "sh", "--body", "rm this"])
        .fails("is a shell");
}
