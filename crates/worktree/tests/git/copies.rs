use squadmux_worktree::Repo;

use crate::world::{World, refused};

fn world() -> World {
    let mut world = World::new();
    world.sh("mkdir -p conf/deep; echo t >conf/tracked; save conf");
    world.sh("echo s >.env; echo s >conf/deep/.env; echo s >'conf/a [b]\n*'; ln -s .env link");
    world.recipe.copy = ["**/.env", "./conf/", "link", "absent"]
        .map(Into::into)
        .into();
    world
}

#[test]
fn copies_stay_out_of_everything() {
    let world = world();
    world.sh("mkdir -p ~/.config/git; echo junk >~/.config/git/ignore");
    let before = world.sh("git status -s");
    world.agent("other", "");
    let a = world.agent(
        "a",
        "cat link conf/deep/.env conf/a*; test ! -e .squad; touch junk",
    );
    world.work(&a, "echo 1 >conf/new; save new; git add -f .env");
    let diff = world.repo().diff(Some(&a), false).unwrap();
    assert!(diff.files.iter().map(|it| &it.path).eq(["conf/new"]));
    world.merged(&a);
    assert_eq!(world.sh("git ls-files"), "conf/new\nconf/tracked\nfile");
    assert_eq!(world.sh("git status -s"), before);
    assert_eq!(world.repo().retire(&a, true).unwrap().path, None);
    assert!(!world.sh("cat .git/config").contains("/a\""));
}

#[test]
fn a_copy_that_the_agent_committed_is_not_passed_on() {
    let world = world();
    let a = world.agent("a", "git add -f .env; save oops; git rm -q .env; save undo");
    refused(world.merge(&a), ".env was committed");
    refused(
        world.repo().pull_request(&a, &Default::default()),
        ".env was committed",
    );
}

#[test]
fn a_changed_copy_is_kept_unless_set_up_changed_it() {
    let mut world = world();
    world.recipe.setup = Some("echo PORT=1 >>.env".into());
    assert_eq!(
        world
            .repo()
            .retire(&world.agent("a", ""), false)
            .unwrap()
            .path,
        None
    );
    let a = world.agent("a", "echo KEY=2 >>.env");
    world.agent("a", "grep KEY .env");
    let kept = world.repo().retire(&a, true).unwrap();
    assert!(kept.path.is_some() && kept.warning.unwrap().contains(".env has been changed"));
}

#[test]
fn no_copy_leads_outside() {
    let mut world = world();
    let a = world.agent("a", "rm -r conf/deep; ln -s ~/bin conf/deep");
    refused(world.repo().ensure(&a), "outside the project");
    assert_eq!(world.sh("ls -A ~/bin"), "");
    for pattern in ["../x", "conf/../../x", "/x", ""] {
        world.recipe.copy = vec![pattern.into()];
        let repo = Repo::open(&world.root, world.recipe.clone(), world.env());
        refused(repo.map(drop), "outside the project");
    }
}

#[test]
fn a_file_that_base_has_stopped_tracking_is_no_leak() {
    let world = world();
    let a = world.agent("a", "echo a >a");
    world.sh("git rm -q --cached conf/tracked; git commit -qm untrack");
    world.merged(&a);
    world.sh("grep t conf/tracked");
}
