//! Nothing outside `.agents/` is read or written.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::*;

#[test]
fn a_name_is_never_a_path() {
    let project = Project::with_workforce();
    let home = project.outside("home").display().to_string();
    for name in ["..", "../../../home", &home, "web/../web", "", "a\\b"] {
        for args in [
            &["memory", "write", name, "x"][..],
            &["memory", "write", "web", "x", "--agent", name],
            &["memory", "read", name],
            &["goal", "set", name, "x"],
        ] {
            project.run(args).fails("cannot be a name");
        }
    }
    project.put("../secret/shared/learnings.md", "SECRET");
    project.put(
        "squads/web/boss.md",
        "---\ncontext_from: ../../secret\n---\n",
    );
    let ran = project.run(&["context", "web/boss"]).exits(0);
    ran.err.has("cannot be a name");
    assert!(!ran.out.contains("SECRET"));
    assert_eq!(fs::read_dir(home).unwrap().count(), 0);
}

#[test]
fn a_link_is_followed_only_within_the_folder() {
    let project = Project::with_workforce();
    let (outside, inside) = (project.outside("home"), project.root().join(".agents"));
    fs::write(outside.join("SQUAD.md"), "SECRET").unwrap();
    project.put("memory/common.md", "Shared words");
    project.put("memory/web/boss/output.md", "");
    for (target, link) in [
        (outside.clone(), "squads/away"),
        (outside.clone(), "memory/web/scout"),
        (outside.join("SQUAD.md"), "squads/web/spy.md"),
        (outside.join("SQUAD.md"), "memory/web/boss/state.md"),
        (outside.join("new.md"), "memory/web/feedback.md"),
        ("../common.md".into(), "memory/web/priorities.md"),
        ("..".into(), "memory/web/circle"),
    ] {
        symlink(target, inside.join(link)).unwrap();
    }
    for args in [
        &["goal", "set", "away", "x"][..],
        &["memory", "write", "web", "x", "-a", "scout"],
        &["memory", "write", "web", "x", "-t", "state"],
        &["feedback", "add", "web", "3", "x"],
    ] {
        project.run(args).fails("this link leads");
    }
    for args in [&["context", "web/boss"][..], &["memory", "read", "web"]] {
        assert!(
            !project
                .run(args)
                .ok()
                .has("Shared words")
                .contains("SECRET")
        );
    }
    assert_eq!(project.json(&["memory", "query", "secret"]), json!([]));
    assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
    assert_eq!(
        fs::read_to_string(outside.join("SQUAD.md")).unwrap(),
        "SECRET"
    );
}
