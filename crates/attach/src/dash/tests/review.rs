use protocol::ApprovalId;
use protocol::approval::Approval;

use super::*;

const RULE: &str = "[[rule]]\nname = \"push\"\ncommand = \"git push\"\ndecision = \"allow\"\n";

impl Desk {
    pub(super) fn request(&mut self, agent: usize, command: &str) -> Approval {
        let (id, agent) = (ApprovalId::random(), &mut self.agents[agent]);
        agent.approvals.push(id);
        let approval = json!({
            "id": id, "agent": agent.name, "tool": "Bash", "detail": command, "cwd": "/src/app",
            "ruling": { "decision": "ask", "rule": "git-push", "risk": "high", "reason": "it publishes" },
            "suggestion": RULE, "has_dialog": false,
            "created_at": Timestamp::UNIX_EPOCH, "deadline": "1970-01-01T00:10:00Z",
        });
        serde_json::from_value(approval).unwrap()
    }

    /// The supervisor tells of a change, and these are all that wait.
    fn queues(&mut self, approvals: &[&Approval], others: &[Value]) {
        self.dashboard.stir();
        let items = Vec::from_iter(approvals.iter().map(|it| item(it)).chain(others.to_vec()));
        for (request, errand) in self.wants() {
            let answer = match request.get("review") {
                Some(_) => json!(items),
                None => json!(approvals),
            };
            self.dashboard.answered(errand, Ok(answer));
        }
    }
}

pub(super) fn item(approval: &Approval) -> Value {
    json!({
        "id": approval.id.short(), "kind": "approval", "agent": approval.agent,
        "since": approval.created_at, "summary": format!("Bash: {:.20}", approval.act.detail),
    })
}

fn of_task(kind: &str, task: &Message) -> Value {
    json!({
        "id": task.id.short(), "kind": kind, "agent": task.to_agent, "task": task.id,
        "since": task.created_at, "summary": task.task,
    })
}

pub(super) fn finished(task: &Message) -> Value {
    let mut item = of_task("finished", task);
    item["changes"] = json!({ "files": 2, "added": 30, "removed": 4 });
    item
}

#[test]
fn the_queue_is_fetched_only_in_sight_after_a_change_and_one_at_a_time() {
    let mut desk = Desk::new("aa:idle");
    desk.dashboard.stir();
    assert!(desk.wants().is_empty());
    desk.press("4");
    let [(_, first)] = desk.wants().try_into().unwrap();
    for _ in 0..3 {
        desk.dashboard.stir();
        assert!(desk.wants().is_empty());
    }
    desk.dashboard
        .answered(first, Err(Error::refused("git is away")));
    desk.shows("git is away");
    assert_eq!(desk.gives(json!([])), json!({ "review": {} }));
    desk.shows("Nothing needs you.");
    assert!(desk.wants().is_empty());
}

#[test]
fn a_request_shows_all_that_a_person_answers_for() {
    let mut desk = Desk::new("aa:blocked");
    let push = desk.request(0, "git push\rls \u{202e}\x1b[2J");
    desk.shows("1 request waits for approval");
    desk.press("4");
    desk.queues(&[&push], &[]);
    for words in [
        "it publishes",
        "high",
        "git-push",
        "/src/app",
        "denied in 7m",
    ] {
        desk.shows(words);
    }
    desk.shows(r"│ git push\rls \u{202e}␛[2J");
    let settle = |approve, note, always| json!({ "settle": { "id": push.id, "approve": approve, "note": note, "always": always } });
    assert_eq!(desk.asks("A").0, settle(true, None, false));
    assert_eq!(desk.asks("D Enter").0, settle(false, None, false));
    assert_eq!(desk.asks("D n o Enter").0, settle(false, Some("no"), false));
    assert!(desk.press("+").is_none());
    desk.shows("│ decision = \"allow\"");
    assert_eq!(desk.asks("y").0, settle(true, None, true));

    desk.size = (80, 8);
    assert!(desk.press("+ y").is_none());
    desk.shows("the whole rule was not in sight");
}

#[test]
fn a_command_is_approved_only_once_its_end_has_been_drawn() {
    let mut desk = Desk::new("aa:blocked");
    let short = desk.request(0, "ls");
    let long = desk.request(0, &format!("echo{}; rm -r src", " ".repeat(5000)));
    desk.press("4");
    desk.queues(&[&short, &long], &[]);
    desk.hides("rm -r src");
    for keys in ["j A", "A", "+ y"] {
        assert!(desk.press(keys).is_none(), "{keys}");
    }
    desk.press("G");
    desk.shows("rm -r src");
    assert_eq!(desk.asks("A").0["settle"]["id"], json!(long.id));

    // With no picture between two keys.
    desk.press("k");
    let approve = desk.with(|it, board| it.key("A".parse().unwrap(), board));
    assert!(approve.is_none());
}

#[test]
fn no_request_takes_the_place_of_the_chosen_one() {
    let mut desk = Desk::new("aa:blocked bb:blocked");
    let (one, two) = (desk.request(0, "one"), desk.request(1, "two"));
    desk.press("4");
    desk.queues(&[&two], &[]);
    desk.draw();
    desk.queues(&[&one, &two], &[]);
    assert_eq!(desk.asks("A").0["settle"]["id"], json!(two.id));

    desk.agents[1].approvals.clear();
    for _ in 0..2 {
        desk.queues(&[&one], &[]);
        assert!(desk.press("A").is_none());
        desk.shows("This request no longer waits.");
    }
    assert_eq!(desk.asks("j A").0["settle"]["id"], json!(one.id));
    desk.hides("two");
}

#[test]
fn each_kind_of_item_has_its_answer() {
    let mut desk = Desk::new("aa:blocked bb:idle cc:frozen dd:idle");
    desk.agents[2].frozen = true;
    desk.agents[3].branch = Some("squad/dd".into());
    let question = desk.question(1, "Which port?");
    let of_state = |kind, agent| json!({ "id": kind, "kind": kind, "agent": agent, "since": Timestamp::UNIX_EPOCH, "summary": "why" });
    let asked = of_task("question", &desk.flow[0]);
    let done = desk.task(3, Status::Completed, "Write the parser").clone();
    // It is too old for the flow.
    desk.task(1, Status::Failed, "Port it").error = Some("the process died".into());
    let failed = desk.flow.remove(0);
    let items = [
        of_state("blocked", "app-aa"),
        asked,
        of_state("budget", "app-cc"),
        of_task("failed", &failed),
        finished(&done),
    ];
    desk.press("4");
    desk.queues(&[], &items);
    desk.attaches("Enter", "app-aa");
    assert_eq!(desk.asks("e").0["acknowledge"]["ids"], json!(["blocked"]));
    assert!(desk.press("j e").is_none());
    assert_eq!(desk.asks("r 8 Enter").0["answer"]["id"], json!(question));
    assert_eq!(desk.asks("j f").0["control"]["action"], "unfreeze");
    desk.press("j");
    assert_eq!(desk.gives(json!(failed))["get"]["id"], json!(failed.id));
    desk.shows("the process died");
    assert_eq!(desk.asks("t y").0["retry"]["id"], json!(failed.id));
    assert_eq!(desk.asks("j d").0["diff"]["agent"], "app-dd");
    let comment = json!({ "id": done.id.short(), "body": "x" });
    assert_eq!(desk.asks("C x Enter").0["comment"], comment);
    desk.press("Escape");
    desk.shows("2 files, +30 -4: Write the parser");
}
