use std::ops::Range;

use super::*;

pub(super) fn hits(text: &str, matched: Range<usize>) -> Value {
    let hit = json!({
        "kind": "result", "at": Timestamp::UNIX_EPOCH, "agent": "app-aa", "status": "completed",
        "task": MessageId::random(), "text": text, "matches": [matched],
    });
    json!({ "total": 7, "hits": [hit, hit] })
}

pub(super) fn bill(model: &str) -> Value {
    let tokens = json!({ "input": 1_234_567, "output": 900 });
    let row = json!({ "key": model, "responses": 3, "tokens": tokens, "estimated_usd": 6.5 });
    json!({ "rows": [row], "total": row, "unpriced": [model] })
}

pub(super) fn statistics(name: &str) -> Value {
    let mut all = json!({
        "decisions": 4, "allowed": 3, "denied": 0, "asked": 1, "approved": 1, "refused": 0,
        "unanswered": 0, "name": name, "tool": "Bash", "example": name, "suggestion": name,
    });
    let rows = json!([all]);
    for list in ["days", "tools", "rules", "uncovered"] {
        all[list] = rows.clone();
    }
    all
}

#[test]
fn a_search_follows_the_typing_and_marks_its_matches() {
    let mut desk = Desk::new("aa:idle");
    desk.read_only = true;
    desk.press("5");
    let [(_, newest)] = desk.wants().try_into().unwrap();
    desk.press("/ f l a k y");
    assert!(desk.wants().is_empty());
    desk.dashboard.answered(newest, Ok(hits("old", 0..0)));
    let text = format!("{}a flaky test", "far ".repeat(30));
    assert_eq!(
        desk.gives(hits(&text, 122..127))["search"]["query"],
        "flaky"
    );
    assert_eq!(desk.cell_of("flaky test").fg, Color::Magenta);
    assert_eq!(desk.cell_of(" test").fg, Color::Reset);
    desk.shows("the best 2 of 7");

    let task = desk.task(0, Status::Completed, "The whole task").clone();
    let (_, get) = desk.asks("Enter Enter");
    desk.dashboard.answered(get, Ok(json!(task)));
    desk.shows("The whole task");
}

#[test]
fn cost_is_regrouped_and_says_what_it_leaves_out() {
    let mut desk = Desk::new("aa:idle");
    desk.press("6");
    assert_eq!(desk.gives(bill("app-aa"))["cost"]["by"], "agent");
    desk.press("l l");
    desk.shows("Cost by agent");
    assert_eq!(desk.gives(bill("homemade-1"))["cost"]["by"], "model");
    for words in [
        "Cost by model",
        "1.2M",
        "is an estimate",
        "want of a price: homemade-1",
    ] {
        desk.shows(words);
    }
    desk.size = (40, 14);
    desk.shows("$6.50");
}

#[test]
fn the_policy_is_counted() {
    let mut desk = Desk::new("aa:idle");
    desk.press("7");
    desk.gives(statistics("make docs"));
    desk.shows("4 decisions: 3 (75%) allowed, 1 (25%) asked, 0 (0%) denied");
    desk.shows("Bash: make docs");
}
