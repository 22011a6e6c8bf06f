use super::*;

#[test]
fn those_who_need_a_person_come_first() {
    let mut desk = Desk::new("aa:busy bb:unknown cc:limited dd:dead ee:idle ff:blocked");
    desk.question(4, "Which port?");
    let rows = [
        "why ff",
        "Which port?",
        "why dd",
        "why bb",
        "why aa",
        "why cc",
    ];
    assert!(rows.map(|words| desk.shows(words)).is_sorted());
    assert_eq!(desk.shows("4 need you"), 0);
    desk.attaches("n n Enter", "app-dd");
    desk.attaches("n n Enter", "app-ff");
}

#[test]
fn the_selection_follows_its_agent_and_its_message() {
    let mut desk = Desk::new("aa:idle bb:idle cc:idle");
    let id = desk.task(0, Status::Pending, "first").id;
    desk.press("j");
    desk.agents[2].status = State::Blocked;
    desk.task(1, Status::Pending, "second");
    desk.attaches("Enter", "app-bb");
    assert_eq!(desk.previews(), [1]);
    assert_eq!(desk.asks("2 c y").0["cancel"]["id"], json!(id));
}

#[test]
fn a_prompt_stays_with_its_agent() {
    for (open, finish, kind) in [("s h i", "Enter", "post"), ("R", "y", "control")] {
        let mut desk = Desk::new("aa:idle bb:idle");
        desk.press(&format!("/ i d l e Enter {open}"));
        desk.agents[0].status = State::Busy;
        assert_eq!(desk.asks(finish).0[kind]["agent"], "app-aa");

        // A namesake is another agent.
        desk.press(open);
        desk.agents[1].id = AgentId::random();
        assert!(desk.press(finish).is_none());
        desk.shows("bb has left the squad");
    }
}

#[test]
fn a_key_never_acts_on_a_selection_that_was_not_drawn() {
    let mut desk = Desk::new("aa:idle bb:idle");
    desk.draw();
    desk.agents.remove(0);
    assert!(
        desk.with(|it, board| it.key("f".parse().unwrap(), board))
            .is_none()
    );
}

#[test]
fn a_reply_is_for_the_question_that_was_shown() {
    let mut desk = Desk::new("aa:idle");
    let id = desk.question(0, "Delete the cache?");
    desk.press("r y");
    desk.flow[0].question = Some("Delete the database?".into());
    assert!(desk.press("Enter").is_none());
    desk.shows("aa no longer asks this");
    let (request, _) = desk.asks("Escape r BSpace n Enter");
    assert_eq!(request["answer"], json!({ "id": id, "body": "n" }));
}

#[test]
fn a_draft_outlives_a_failure_and_is_offered_only_for_its_agent() {
    let mut desk = Desk::new("aa:idle bb:idle");
    desk.press("s a M-Enter b S-Enter");
    desk.dashboard.paste("c\r\nd");
    let (request, send) = desk.asks("Enter");
    assert_eq!(request["post"]["body"], "a\nb\nc\nd");
    let (_, freeze) = desk.asks("j f");
    (desk.dashboard).answered(send, Err(Error::new(Code::Refused, "the disk is full")));
    desk.dashboard.answered(freeze, Ok(json!([])));
    desk.shows("Cannot send: the disk is full. Your text is kept");

    assert!(desk.press("s Enter").is_none());
    desk.shows("the body is blank");
    let (again, send) = desk.asks("Escape k s Enter");
    assert_eq!(again, request);
    desk.dashboard.answered(send, Ok(Value::Null));
    desk.shows("Sent to aa.");
    assert!(desk.press("s Enter").is_none());
}

#[test]
fn only_y_confirms() {
    let mut desk = Desk::new("aa:busy");
    desk.task(0, Status::Processing, "work");
    for keys in ["R Enter", "x n", "c Escape", "R R"] {
        assert!(desk.press(keys).is_none(), "{keys}");
    }
    assert_eq!(desk.asks("x y").0["control"]["action"], "stop");
}

#[test]
fn read_only_refuses_in_words() {
    let mut desk = Desk::new("aa:idle");
    desk.question(0, "Which?");
    desk.read_only = true;
    for key in "s r c t R f x A + D e C m u b P p".split(' ') {
        assert!(desk.press(key).is_none());
        desk.shows("This client is read-only");
    }
    desk.attaches("Enter", "app-aa");
}

#[test]
fn a_message_is_fetched_whole_and_again_once_it_has_changed() {
    let mut desk = Desk::new("aa:busy");
    let mut whole = desk.task(0, Status::Processing, "cut").clone();
    whole.task = (1..=100).map(|n| format!("line {n}.\n")).collect();
    let (_, read) = desk.asks("2 Enter");
    desk.dashboard.answered(read, Ok(json!(whole)));
    desk.shows("line 1.");
    assert!(desk.press("G").is_none());
    let last = desk.shows("line 100.");
    desk.press("j k");
    assert_eq!(desk.shows("line 99."), last);

    desk.flow[0].updated_at += SignedDuration::from_secs(1);
    assert_eq!(desk.asks("j").0["get"]["id"], json!(whole.id));
}

#[test]
fn tiles_are_paged() {
    let mut desk = Desk::new(&String::from_iter((0..8).map(|n| format!("a{n}:idle "))));
    desk.press("3");
    assert_eq!(desk.previews(), [0, 1, 2, 3]);
    desk.attaches("j l j j Enter", "app-a7");
    assert_eq!(desk.previews(), [4, 5, 6, 7]);
    desk.shows("Tiles 2/2");
    desk.size = (200, 50);
    assert_eq!(desk.previews().len(), 8);
}

#[test]
fn a_click_selects_and_a_second_opens() {
    let mut desk = Desk::new("aa:idle bb:idle");
    assert!(desk.click("why bb").is_none());
    assert!(matches!(desk.click("why bb"), Some(Action::Attach(name)) if name == "app-bb"));
}

#[test]
fn empty_lists_say_what_to_do() {
    Desk::new("").shows("squadmux up");
    let mut desk = Desk::new("aa:idle");
    desk.press("2");
    desk.shows("s sends one a task");
    desk.press("1 / z Enter");
    desk.shows("Esc clears the filter");
    assert!(desk.press("Enter").is_none());
    desk.attaches("Escape Enter", "app-aa");
}

#[test]
fn every_state_is_told_without_colour() {
    let agents = State::ALL
        .iter()
        .enumerate()
        .map(|(n, state)| format!("a{n}:{state} "));
    let mut desk = Desk::new(&String::from_iter(agents));
    (desk.dashboard, desk.size) = (Dashboard::new(false), (200, 50));
    let mut glyphs = std::collections::HashSet::new();
    for agent in desk.agents.clone() {
        let glyph = crate::attention::Sign::of(&agent).glyph;
        assert!(glyphs.insert(glyph));
        desk.shows(&format!("{glyph} {}", agent.status));
    }
    let cells = desk.draw().0.content;
    assert!(
        cells
            .iter()
            .all(|it| (it.fg, it.bg) == (Color::Reset, Color::Reset))
    );
}

#[test]
fn the_list_of_keys_fits_or_scrolls() {
    let mut desk = Desk::new("aa:idle");
    desk.press("?");
    desk.shows("Comment, as a task");
    desk.hides("…");
    desk.size = (50, 20);
    desk.hides("Show the diff");
    desk.press(&"j ".repeat(40));
    desk.shows("Show the diff");
    desk.press("Escape");
    desk.shows("NAME");
}
