use std::fs;

use crate::world::{World, refused};

/// With a submodule `lib`, which has one of its own, and a tag on no branch.
fn world() -> World {
    let world = World::new();
    world.sh("cd; git init -q deep; cd deep; echo deep >d; save d
              cd; git init -q lib; cd lib; echo 1 >l; git submodule -q add ~/deep; save l
              git tag old $(git commit-tree -m old HEAD:)
              cd ~/project; git submodule -q add --name x/y ~/lib lib; save lib");
    world
}

#[test]
fn they_are_there_to_work_in_and_to_check() {
    let mut world = world();
    world.recipe.check = Some("grep deep lib/deep/d".into());
    let a = world.agent("a", "grep deep lib/deep/d; echo a >a");
    world.sh("cd ~/lib; echo 2 >l; save 2; cd ~/project; git -C lib pull -q; save bump");
    world.work(&a, "git merge -q main");
    world.merged(&a);
    world.sh("test $(git rev-parse HEAD:lib) = $(git -C ~/lib rev-parse HEAD)");

    world.sh("echo b >b; git add b; git commit -qm b");
    world.repo().sync(&a).unwrap();
    assert_eq!(world.work(&a, "git status -s; cat lib/l"), "2");
    let kept = world.repo().retire(&a, true).unwrap();
    assert_eq!((kept.path, kept.warning), (None, None));
}

#[test]
fn work_in_one_is_kept_until_it_is_pushed() {
    let world = world();
    let a = world.agent("a", "echo work >lib/l");
    let stays = || world.repo().retire(&a, true).unwrap().path.is_some();
    assert!(stays());
    world.work(&a, "cd lib; save work");
    world.agent("a", "grep work lib/l");
    refused(world.merge(&a), "nowhere else");

    fs::remove_dir_all(&a.path).unwrap();
    assert!(stays());
    world.work(&a, "grep work lib/l; grep deep lib/deep/d");
    world.work(&a, "git -C lib push -q origin HEAD:refs/heads/work");
    world.merged(&a);
    assert!(!stays());
}

#[test]
fn commits_outlive_the_removal_of_their_submodule() {
    let world = world();
    let a = world.agent("a", "(cd lib/deep; echo work >d; save work); rm -rf lib");
    assert!(world.repo().retire(&a, true).unwrap().path.is_some());
}

#[test]
fn they_follow_a_project_that_is_moved() {
    let mut world = world();
    world.agent("a", "echo work >lib/deep/d; mv ~/project ~/moved");
    world.root = world.home.join("moved");
    world.agent(
        "a",
        "git status -s | grep lib; git -C lib/deep diff | grep work",
    );
}
