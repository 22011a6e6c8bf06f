//! `clean` and `uninstall`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::support::*;

/// Every file and folder below `folder`, with its mode and its content.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, (u32, Option<Vec<u8>>)> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        if path.is_dir() {
            found.extend(snapshot(&path));
        }
        let mode = path.metadata().unwrap().permissions().mode();
        found.insert(path.clone(), (mode, fs::read(path).ok()));
    }
    found
}

fn put(path: PathBuf, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

#[test]
fn clean_ends_everything_and_the_next_up_starts_from_nothing() {
    let project = Project::up([claude("a", ""), claude("b", "")]);
    project.run(&["stop", "b"]).ok();
    project.send("a", "HOLD");
    project.send("a", "SAY: never");
    project.stand_in("a").logs("holds", 1);
    let pids = [
        project.pid("a"),
        project.own_pid("supervisor"),
        project.own_pid("keeper"),
    ];
    let place = project.place();

    project.run(&["clean"]).fails("add --yes");
    assert_eq!(
        project.json(&["clean", "-y"]),
        json!({
            "project": "app", "killed": 1, "skipped": 1, "watchdog_stopped": true,
            "db_path": place.store(), "db_deleted": true, "logs_deleted": false, "kept": [],
        })
    );
    until("their end", || !pids.into_iter().any(is_alive));
    assert!(place.log().exists() && !place.store().exists() && !place.builds().exists());

    let again = project.json(&["clean", "squad.yml", "--yes", "--all"]);
    assert_eq!(
        ["project", "db_deleted", "logs_deleted"].map(|key| again[key].clone()),
        [json!("app"), json!(false), json!(true)]
    );
    assert!(!place.log().exists());

    project.run(&["up"]).ok();
    assert_eq!(project.messages().len(), 0);
    assert_eq!(project.ask("b", "SAY: back"), "back");
    assert_eq!(project.stand_in("a").resumes(), [Value::Null, Value::Null]);
}

#[test]
fn clean_is_the_way_out_of_a_damaged_store_and_a_broken_config() {
    let project = Project::up([shell("a")]);
    project.run(&["down"]).ok();
    fs::write(project.place().store(), [7; 9000]).unwrap();
    project.write("squad.yml", "agents: [");
    project
        .run(&["clean", "sqaud.yml", "-y"])
        .fails("there is no file sqaud.yml");
    assert_eq!(project.json(&["clean", "-y"])["db_deleted"], true);
    project.configure([shell("a")]);
    project.run(&["up"]).ok();
}

#[test]
fn they_ask_on_a_terminal_and_refuse_an_agent() {
    let project = Project::up([shell("a")]);
    for command in ["clean", "uninstall"] {
        let task = project.ended(&project.send("a", &format!("squadmux {command} -y")));
        task["result"].has("inside the squad");
        let mut terminal = Terminal::run(&project, &[command]);
        terminal.shows("[y/N]");
        terminal.press("\r");
        terminal.shows("Aborted.");
    }
    assert_eq!(project.messages().len(), 2);
    let mut terminal = Terminal::run(&project, &["clean"]);
    terminal.shows("[y/N]");
    terminal.press("Y\r");
    terminal.shows("Database : deleted");
}

#[test]
fn uninstall_leaves_the_project_as_it_was_but_for_the_agents_work() {
    let project = Project::new([claude("lead", ""), claude("a", ""), shell("b")]);
    let root = project.root();
    put(
        root.join(".claude/settings.json"),
        "\u{feff}{ \"model\":  \"opus\" }\r\n",
    );
    put(root.join(".squad/station.db"), "SQLite format 3\0");
    put(root.join("CLAUDE.md"), "Be brief.");
    project.run(&["init", "--scaffold"]).ok();
    let before = snapshot(&root);

    project.run(&["up"]).ok();
    project.ask("a", "SAY: done");
    project.ask("b", "echo work >result.txt");
    let bin = project.outside("bin");
    fs::create_dir(&bin).unwrap();
    symlink("/bin/true", bin.join("systemctl")).unwrap();
    let with_manager = |args: &[&str]| {
        let ran = project
            .command(args)
            .arg("--json")
            .env("PATH", &bin)
            .output();
        Ran::from(ran.unwrap()).exits(0).json()
    };
    let unit = with_manager(&["service", "install"])["path"].clone();
    let pid = project.pid("a");

    let summary = with_manager(&["uninstall", "-y"]);
    assert_eq!(
        (&summary["killed"], &summary["service_removed"]),
        (&json!(3), &json!(true))
    );
    assert!(!is_alive(pid) && !Path::new(unit.text()).exists());
    let place = project.place();
    assert_eq!(snapshot(place.states()), BTreeMap::new());
    assert!(!place.socket().exists() && !place.lock().exists());
    fs::remove_file(root.join("result.txt")).unwrap();
    assert_eq!(snapshot(&root), before);
    assert_eq!(project.json(&["uninstall", "-y"])["removed"], json!([]));
}

#[test]
fn the_files_that_all_squads_share_go_with_the_last_that_runs() {
    let mut project = Project::up([shell("a")]);
    let home = project.outside("home");
    let ours = [
        ".gemini/extensions/squadmux/gemini-extension.json",
        ".codex/rules/squadmux.rules",
    ];
    let theirs = [
        ".gemini/extensions/other/gemini-extension.json",
        ".codex/rules/default.rules",
    ];
    for name in ours.iter().chain(&theirs) {
        put(home.join(name), "");
    }
    let exist = |names: [&str; 2]| names.map(|name| home.join(name).exists());

    fs::create_dir(project.outside("second")).unwrap();
    project.enter("second");
    project.configure([shell("a")]);
    let second = project.run(&["uninstall", "-y"]);
    project.enter("app");
    second.exits(0).err.has("stays, for the squad app");
    assert_eq!(exist(ours), [true; 2]);

    project.run(&["uninstall", "-y"]).ok().has("squadmux.rules");
    assert_eq!((exist(ours), exist(theirs)), ([false; 2], [true; 2]));
}
