use super::*;

fn desk() -> Desk {
    let mut desk = Desk::new("aa:idle bb:idle");
    desk.agents[0].branch = Some("squad/aa".into());
    desk
}

pub(super) fn changes(patch: &str) -> Value {
    json!({
        "agent": "app-aa", "branch": "squad/aa", "base": "main", "commits": 1, "added": 12,
        "removed": 1, "patch": patch, "cut": false,
        "files": [{ "path": "src/a.rs", "added": 12, "removed": 1, "binary": false }],
    })
}

fn conflict() -> Value {
    json!({
        "agent": "app-aa", "branch": "squad/aa", "base": "main",
        "outcome": "conflict", "files": ["src/a.rs"],
    })
}

#[test]
fn a_diff_is_coloured_and_loses_nothing_however_long() {
    let mut desk = desk();
    desk.shows("branch squad/aa");
    let patch = format!(
        "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n--- old\n+new\r\n{}\
         diff --git a/b b/b\n@@ -1 +1 @@\n+{}the end\n",
        "+a line\n".repeat(250_000),
        "x".repeat(76 + 74 * 28_000 - 1),
    );
    let (_, late) = desk.asks("j d");
    let (_, diff) = desk.asks("Escape k d");
    desk.dashboard.answered(diff, Ok(changes(&patch)));
    desk.dashboard.answered(late, Ok(changes("+another's")));
    assert_eq!(desk.cell_of("--- a/a").fg, Color::Reset);
    assert_eq!(desk.cell_of("--- old").fg, Color::Red);
    assert_eq!(desk.cell_of(r"+new\r").fg, Color::Green);
    desk.press("l l");
    assert_eq!(desk.shows("a/b b/b"), 2);
    desk.size = (60, 24);
    assert_eq!(desk.shows("a/b b/b"), 2);
    desk.size = (80, 24);
    desk.press("G");
    desk.shows("↳ the end");
}

#[test]
fn a_merge_shows_while_it_runs_and_its_conflict_is_sent_back() {
    let mut desk = desk();
    assert!(desk.press("m").is_none());
    desk.shows("Merge aa?");
    let (request, merge) = desk.asks("y");
    assert_eq!(request["merge"]["send_back"], false);
    desk.shows("aa: merge under way");
    desk.dashboard.answered(merge, Ok(conflict()));
    desk.shows("│ src/a.rs");

    let (request, merge) = desk.asks("b y");
    let again =
        json!({ "agent": "app-aa", "direction": "merge", "message": null, "send_back": true });
    assert_eq!(request["merge"], again);
    let mut answer = conflict();
    answer["task"] = json!(MessageId::random());
    desk.dashboard.answered(merge, Ok(answer));
    desk.shows("aa: sent back as task");
    desk.hides("under way");
}

#[test]
fn an_outcome_waits_for_a_user_who_has_moved_on() {
    let mut desk = desk();
    let (_, sync) = desk.asks("u y");
    assert!(desk.press("P").is_none());
    desk.shows("Wait for aa's sync to end.");
    desk.press("j m");
    desk.shows("no branch of its own");
    desk.dashboard.answered(sync, Ok(conflict()));
    assert_eq!(desk.asks("f").0["control"]["agent"], "app-bb");
    desk.shows("aa: main conflicts with squad/aa");
    let (request, _) = desk.asks("v b y");
    assert_eq!(request["merge"]["agent"], "app-aa");
    assert_eq!(request["merge"]["direction"], "sync");
}

#[test]
fn a_pull_request_tells_its_address_and_a_pause_is_undone() {
    let mut desk = desk();
    let (_, propose) = desk.asks("P y");
    desk.dashboard
        .answered(propose, Ok(json!("https://example.com/pull/7")));
    desk.shows("aa: https://example.com/pull/7");

    let (request, pause) = desk.asks("p y");
    assert_eq!(request["pause"]["agent"], "app-aa");
    (desk.agents[0].status, desk.agents[0].pid) = (State::Paused, None);
    desk.dashboard.answered(pause, Ok(json!(desk.agents[0])));
    desk.shows("aa: paused");
    desk.shows("p resumes it");
    assert_eq!(
        desk.asks("p").0["control"]["action"]["start"]["fresh"],
        false
    );
}
