//! The dashboard, in a real terminal.

use alacritty_terminal::vte::ansi::{Color, NamedColor};

use crate::support::*;

const PREFIX: &str = "\x02";
const ESCAPE: &str = "\x1b";
const QUESTION: &str = "RUN: squadmux signal --question --body 'Which port?'";

pub(crate) fn open(project: &Project) -> Terminal {
    let terminal = Terminal::sized(project, &["dash"], 24, 80);
    terminal.shows("NAME");
    terminal
}

fn idle(names: &[&str]) -> Project {
    let project = Project::up(names.iter().map(|name| claude(name, "")));
    (names.iter()).for_each(|name| drop(project.reaches(name, "idle")));
    project
}

/// Waits for a row with these words in this order, and returns its number.
#[track_caller]
pub(crate) fn row(terminal: &Terminal, words: &[&str]) -> usize {
    let has = |row: String| {
        let mut rest = words.iter();
        (rest.try_fold(&*row, |row, word| Some(row.split_once(word)?.1))).is_some()
    };
    found(&words.join(", "), || {
        let screen = terminal.screen();
        (0..screen.cells.len()).find(|&row| has(screen.row(row)))
    })
}

/// The task, once its agent holds it.
fn holding(project: &Project, agent: &str, body: &str) -> String {
    let id = project.send(agent, &format!("{body}\nHOLD"));
    project.sees(&id, "delivery", "received");
    id
}

#[test]
fn it_follows_the_squad_and_puts_those_who_need_a_person_first() {
    let project = idle(&["ann", "bob", "cyd"]);
    let mut terminal = Terminal::sized(&project, &["attach"], 24, 80);
    terminal.shows("nobody needs you");

    kill(project.pid("bob"), Signal::KILL);
    row(&terminal, &["bob", "idle", "s ", " 1 ", "empty prompt"]);
    holding(&project, "ann", "Write the parser");
    project.send("ann", "later");
    row(
        &terminal,
        &["ann", "● busy", "s ", " 1 ", "Write the parser"],
    );

    project.stand_in("cyd").tell("DIALOG: Run rm?");
    terminal.shows("1 needs you");
    assert_eq!(
        row(&terminal, &["cyd", "! blocked", "permission dialog"]),
        3
    );
    terminal.hides("Run rm?");
    terminal.press("n");
    terminal.shows("Run rm?");

    terminal.press("q");
    terminal.ends(0);
}

#[test]
fn the_preview_is_live_and_resizes_nothing_and_enter_attaches() {
    let project = Project::up([shell("ann"), shell("bob")]);
    let size = project.ask("bob", "stty size");
    let mut terminal = open(&project);
    terminal.press("j");
    project.keys("bob", &["echo live-$((6 * 7))", "Enter"]);
    terminal.shows("live-42");
    assert_eq!(project.ask("bob", "stty size"), size);

    terminal.press("\r");
    terminal.hides("NAME");
    terminal.press("echo typed-$((6 * 7))\r");
    project.shows("bob", "typed-42");
    terminal.press(&format!("{PREFIX}d"));
    terminal.ends(0);
}

#[test]
fn a_task_of_several_lines_goes_to_the_agent_that_it_was_begun_for() {
    let project = idle(&["ann", "bob"]);
    let mut terminal = open(&project);
    terminal.press("sone\x1b\rtwo\x1b[13;2u\x1b[200~three\rSAY: all 語\x1b[201~");
    terminal.shows("New task for ann");
    project.stand_in("bob").tell("DIALOG: Run rm?");
    assert_eq!(row(&terminal, &["bob", "blocked"]), 3);
    terminal.press("\r");
    terminal.shows("Sent to ann.");

    terminal.press("2");
    row(
        &terminal,
        &["✓ completed", "you", "→", "ann", "one two", "⇒ all 語"],
    );
    let bodies = project.stand_in("ann").bodies();
    assert_eq!(bodies, ["one\ntwo\nthree\nSAY: all 語"]);
    assert_eq!(project.messages().len(), 1);
}

#[test]
fn a_frozen_agent_refuses_a_task_whose_text_is_kept() {
    let project = idle(&["ann"]);
    let mut terminal = open(&project);
    terminal.press("f");
    row(&terminal, &["ann", "frozen"]);
    terminal.press("sSAY: kept\r");
    row(&terminal, &["Cannot send", "is frozen"]);
    terminal.press("f");
    row(&terminal, &["ann", "idle"]);
    terminal.press("s\r");
    terminal.shows("Sent to ann.");
    project.settles();
    assert_eq!(project.stand_in("ann").bodies(), ["SAY: kept"]);
}

#[test]
fn a_question_for_the_user_is_answered() {
    let project = idle(&["ann", "bob"]);
    let mut terminal = open(&project);
    let id = project.send("bob", QUESTION);
    assert_eq!(row(&terminal, &["bob", "? asks you", "Which port?"]), 3);
    terminal.press("nr");
    terminal.shows("Reply to bob");
    terminal.press("SAY: 8080\r");
    assert_eq!(project.result(&id), "8080");
    terminal.shows("nobody needs you");
}

#[test]
fn a_question_for_another_agent_needs_no_person() {
    let project = idle(&["lead", "bob"]);
    let terminal = open(&project);
    project.write("task", QUESTION);
    project.send("lead", "RUN: squadmux send bob --body-file task");
    row(&terminal, &["bob", "asked lead: Which port?"]);
    terminal.shows("nobody needs you");
}

#[test]
fn messages_say_why_they_wait_and_are_cancelled_and_retried() {
    let project = idle(&["ann"]);
    let running = holding(&project, "ann", "first");
    let waiting = project.send("ann", "SAY: second");
    let mut terminal = open(&project);
    terminal.press("2");
    row(&terminal, &["pending", "SAY: second", "ann is busy"]);
    terminal.press("c");
    terminal.shows(&format!("Cancel {} for ann?", &waiting[..8]));
    terminal.press("y");
    row(&terminal, &["cancelled", "SAY: second"]);
    assert_eq!(project.message(&running)["status"], "processing");

    // It has moved down the list, and is still the selected one.
    terminal.press("ty");
    row(&terminal, &["pending", "SAY: second"]);
    terminal.press("1cy");
    assert_eq!(project.ended(&running)["status"], "cancelled");
    assert_eq!(project.result(&waiting), "second");
}

#[test]
fn a_long_result_is_read_to_its_end_and_stays_text() {
    let project = idle(&["ann"]);
    project.ask("ann", r"RUN: seq 5000; printf '\033]2;taken\007the end'");
    let mut terminal = open(&project);
    terminal.press("2");
    terminal.shows("completed");
    terminal.press("\r");
    terminal.shows("↓ 49");
    terminal.press("G");
    let screen = terminal.shows("␛]2;taken␇the end");
    assert_ne!(screen.heard.title, "taken");
    terminal.press(ESCAPE);
    terminal.shows("Enter read");
}

#[test]
fn restart_and_stop_are_confirmed() {
    let project = idle(&["ann", "bob"]);
    let (ann, bob) = (project.pid("ann"), project.pid("bob"));
    let mut terminal = open(&project);
    terminal.press("R");
    terminal.shows("Restart ann?");
    terminal.press("njRy");
    terminal.shows("Restarted bob.");
    assert_ne!(project.pid("bob"), bob);

    terminal.press("xy");
    row(&terminal, &["bob", "stopped"]);
    terminal.shows("x starts it");
    terminal.press("x");
    row(&terminal, &["bob", "idle"]);
    assert_eq!(project.pid("ann"), ann);
}

#[test]
fn tiles_show_every_screen_and_the_filter_narrows_them() {
    let names = ["a1", "a2", "a3", "a4", "a5", "a6", "b7"];
    let project = idle(&names);
    (names.iter()).for_each(|name| drop(project.ask(name, &format!("SAY: screen-{name}"))));
    let mut terminal = open(&project);
    terminal.press("3");
    for name in &names[..4] {
        terminal.shows(&format!("screen-{name}"));
    }
    terminal.shows("Tiles 1/2");
    terminal.press("G");
    terminal.shows("screen-b7");
    terminal.hides("screen-a1");

    terminal.resize(50, 200);
    row(&terminal, &["screen-a1", "screen-a2"]);
    terminal.press("/b7\r");
    terminal.hides("screen-a");
    terminal.shows("screen-b7");
    terminal.press(ESCAPE);
    terminal.shows("screen-a1");
    terminal.press("?");
    terminal.shows("Freeze or unfreeze");
}

#[test]
fn the_mouse_selects_and_attaches() {
    let project = idle(&["ann", "bob"]);
    project.ask("bob", "SAY: screen-bob");
    let mut terminal = open(&project);
    let line = row(&terminal, &["bob", "idle"]) + 1;
    let click = format!("\x1b[<0;5;{line}M\x1b[<0;5;{line}m");
    terminal.press(&click);
    terminal.shows("screen-bob");
    terminal.press(&click);
    terminal.hides("NAME");
    terminal.shows("screen-bob");
}

#[test]
fn typing_on_into_a_session_that_has_ended_gives_no_command() {
    let project = idle(&["ann", "bob"]);
    let mut terminal = open(&project);
    terminal.press("\r");
    terminal.hides("NAME");
    project.run(&["stop", "ann"]).ok();
    terminal.shows("ann has ended");
    terminal.press("first, sort the list\r?");
    terminal.shows("Freeze or unfreeze");
    assert_eq!(project.agent("ann")["frozen"], false);
    assert_eq!(project.messages(), [] as [Value; 0]);
}

#[test]
fn read_only_reads_and_refuses() {
    let project = idle(&["ann"]);
    project.ask("ann", "RUN: seq 5000");
    let mut terminal = Terminal::sized(&project, &["attach", "--read-only"], 24, 80);
    terminal.shows("NAME");
    terminal.press("f");
    terminal.shows("This client is read-only");
    terminal.press("2");
    terminal.shows("completed");
    terminal.press("\r");
    terminal.shows("↓ 49");
    assert_eq!(project.agent("ann")["frozen"], false);
}

#[test]
fn it_uses_the_terminals_own_colours_or_none() {
    let project = idle(&["ann", "bob"]);
    project.stand_in("bob").tell("DIALOG: Run rm?");
    let plain = [NamedColor::Foreground, NamedColor::Background].map(Color::Named);
    for (env, has_colour) in [(&[][..], true), (&[("NO_COLOR", "1")], false)] {
        let terminal = Terminal::with_env(&project, &["dash"], env);
        let screen = terminal.shows("! blocked");
        let colours = (screen.cells.iter().flatten()).flat_map(|cell| [cell.fg, cell.bg]);
        let colours = Vec::from_iter(colours.filter(|it| !plain.contains(it)));
        assert_eq!(!colours.is_empty(), has_colour);
        let is_named = |it: &Color| matches!(it, Color::Named(_) | Color::Indexed(..16));
        assert!(colours.iter().all(is_named));
    }
}

#[test]
fn a_draft_outlives_one_cell_and_the_supervisor() {
    let project = idle(&["ann"]);
    let mut terminal = open(&project);
    terminal.press("sSAY: still");
    terminal.shows("SAY: still");
    terminal.resize(1, 1);
    project.kill_supervisor();
    holding(&project, "ann", "meanwhile");
    terminal.resize(24, 80);
    row(&terminal, &["ann", "busy", "meanwhile"]);
    terminal.press(" here\r");
    terminal.shows("Sent to ann.");
    assert_eq!(project.messages()[0]["task"], "SAY: still here");
}
