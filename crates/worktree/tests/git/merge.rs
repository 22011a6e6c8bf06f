use std::fs::File;
use std::thread;
use std::time::Duration;

use squadmux_worktree::Outcome;

use crate::world::{World, drain, refused};

#[test]
fn two_agents_change_the_same_line() {
    let world = World::new();
    let (a, b) = (
        world.agent("a", "echo a >file"),
        world.agent("b", "echo b >file"),
    );
    world.merged(&a);
    assert_eq!(world.merge(&a).unwrap(), Outcome::UpToDate);
    let (before, files) = (world.view(), vec!["file".into()]);
    let conflict = Outcome::Conflict { files };
    assert_eq!(world.merge(&b).unwrap(), conflict);
    assert_eq!(world.repo().sync(&b).unwrap(), conflict);
    assert_eq!(world.view(), before);
    assert_eq!(world.work(&b, "git status -s; cat file"), "b");

    world.work(&b, "git merge main || true");
    refused(world.merge(&b), "middle of a merge");
    world.work(&b, "echo ab >file; save both");
    world.merged(&b);
    assert!(matches!(world.repo().sync(&a), Ok(Outcome::Merged { .. })));
    assert_eq!(world.repo().sync(&a).unwrap(), Outcome::UpToDate);
    assert_eq!(world.work(&a, "cat file ~/project/file"), "ab\nab");
}

#[test]
fn merges_into_the_same_file_go_one_at_a_time() {
    let mut world = World::new();
    world.recipe.check = Some("mkdir ~/turn && git fsck && rmdir ~/turn".into());
    let edit = |n| world.agent(n, &format!("seq 9 | sed s/{n}/x/ >file"));
    let agents = ["1", "5", "9"].map(edit);
    thread::scope(|scope| {
        for agent in &agents {
            scope.spawn(|| assert!(matches!(world.merge(agent), Ok(Outcome::Merged { .. }))));
        }
    });
    assert_eq!(world.sh("tr -d '\n' <file; ls ~/scratch"), "x234x678x");
}

#[test]
fn the_check_sees_the_result_and_its_failure_changes_nothing() {
    let mut world = World::new();
    let a = world.agent("a", "echo a >a");
    world.sh("echo b >b; save b");
    world.recipe.setup = Some("echo up >up".into());
    world.recipe.check = Some("cat up a b; exit 3".into());
    world.recipe.teardown = Some("touch ~/down".into());
    let (before, output) = (world.view(), "up\na\nb\n(exit status: 3)".into());
    assert_eq!(world.merge(&a).unwrap(), Outcome::CheckFailed { output });
    assert_eq!(world.view(), before);
    assert_eq!(world.sh("rm ~/down; ls .git/worktrees; ls ~/scratch"), "a");
}

#[test]
fn a_dirty_main_checkout_keeps_all_that_it_has() {
    for (mine, theirs) in [
        ("echo mine >>file", "file"),
        ("echo mine >>file; git add file", "file"),
        ("echo mine >new", "new"),
        ("echo mine >new; echo new >.gitignore", "new"),
    ] {
        let world = World::new();
        let a = world.agent("a", &format!("echo theirs >{theirs}"));
        world.sh(&format!("git config merge.autoStash true; {mine}"));
        let before = world.view();
        refused(world.merge(&a), "in the way");
        assert_eq!(world.view(), before);

        world.merged(&world.agent("b", "echo b >elsewhere"));
        world.sh(&format!("grep mine {theirs}; grep b elsewhere"));
    }
}

#[test]
fn base_is_not_moved_under_a_rebase() {
    let world = World::new();
    let a = world.agent("a", "echo a >a");
    world.sh("echo b >b; save b; git rebase -x false HEAD~ || true");
    refused(world.merge(&a), "middle of a rebase");
}

#[test]
fn base_need_not_be_checked_out_nor_the_branch() {
    let world = World::new();
    let a = world.agent("a", "echo a >a");
    world.repo().retire(&a, false).unwrap();
    world.sh("git tag main; echo b >b; save b; git checkout -qb other");
    let before = world.view();
    assert!(matches!(world.repo().sync(&a), Ok(Outcome::Merged { .. })));
    world
        .repo()
        .merge(&a, &world.home, Some("--amend"))
        .unwrap();
    assert_eq!(world.sh("git log -1 --format=%s heads/main"), "--amend");
    assert_eq!(world.sh("git ls-tree --name-only heads/main"), "a\nb\nfile");
    assert_eq!(world.view(), before);
}

#[test]
fn a_merge_is_checked_again_if_base_moves() {
    let mut world = World::new();
    let a = world.agent("a", "echo a >a");
    let meddle = "cd ~/project; echo b >b; git add b; git commit -qm b";
    world.recipe.check = Some(format!("echo >>~/runs; test -e b || {{ {meddle}; }}"));
    world.merged(&a);
    assert_eq!(world.sh("cat a b; grep -c ^ ~/runs"), "a\nb\n2");
}

#[test]
fn a_command_leaves_nothing_running() {
    for (ending, timeout) in [("", 0), ("wait", 500)] {
        let mut world = World::new();
        let (a, fifo) = (world.agent("a", "echo a >a"), world.fifo("alive"));
        world.recipe.check = Some(format!("exec 3>~/alive; sleep 600 & {ending}"));
        world.recipe.timeout = Duration::from_millis(timeout);
        let watcher = thread::spawn(|| drain(File::open(fifo).unwrap()));
        match world.merge(&a).unwrap() {
            Outcome::CheckFailed { output } => assert_eq!(output, "(timed out after 500ms)"),
            _ => assert_eq!(timeout, 0),
        }
        watcher.join().unwrap();
    }
}

#[test]
fn work_in_a_nested_repository_is_not_silently_left_out() {
    let world = World::new();
    let a = world.agent("a", "echo a >a; git init -q in; echo work >in/x");
    refused(world.merge(&a), "nowhere else");
    world.work(&a, "rm -rf in/.git");
    world.merged(&a);
    world.sh("grep work in/x");
}
