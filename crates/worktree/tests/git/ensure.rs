use std::{fs, thread};

use squadmux_worktree::{Repo, Wish, head};

use crate::world::{World, refused};

#[test]
fn a_plan_changes_nothing_and_ensure_can_be_repeated() {
    let mut world = World::new();
    world.recipe.setup = Some("echo ran >>~/log".into());
    let before = world.sh("find . | sort");
    let plan = world.plan("a");
    assert_eq!(world.sh("find . | sort"), before);
    assert_eq!((&*plan.branch, &*plan.base), ("squadmux/a", "main"));

    let a = world.agent("a", "echo mine >file");
    assert_eq!(world.agent("a", "grep mine file"), plan);
    assert_eq!(world.sh("cat ~/log"), "ran");
    assert_eq!(head(&a.path).unwrap().branch, Some(a.branch.clone()));
    world.work(&a, "git checkout -q --detach");
    assert_eq!(head(&a.path).unwrap().branch, None);
    assert_eq!(head(&a.path).unwrap().commit, world.sh("git rev-parse @"));
    world.sh("git checkout -qb other");
    assert_eq!(world.plan("a"), plan);
    assert_eq!(world.repo().checkouts().unwrap(), [plan]);
}

#[test]
fn it_never_falls_back_to_the_main_checkout() {
    let world = World::unborn();
    let (repo, wish) = (world.repo(), || world.wish("a"));
    refused(repo.plan(&wish()), "no commit");
    world.sh("echo x >file");
    assert_eq!(repo.diff(None, true).unwrap().files[0].path, "file");
    world.sh("save first; mkdir ~/full; touch ~/full/x");

    let at = |path| repo.plan(&Wish { path, ..wish() });
    refused(at(world.root.join("x/..")), "main checkout");
    refused(at(world.home.join("full")), "not empty");
    for (name, words) in [
        ("main", "checked out in"),
        ("--force", "cannot be"),
        ("a..b", "cannot be"),
    ] {
        let branch = Some(name.into());
        refused(repo.plan(&Wish { branch, ..wish() }), words);
    }
    for name in ["--all", "main~0", "HEAD"] {
        let base = Some(name.into());
        refused(repo.plan(&Wish { base, ..wish() }), "no local branch");
    }
    world.sh("git checkout -q --detach");
    refused(repo.plan(&wish()), "on no branch");
    let outside = Repo::open(&world.home.join("full"), world.recipe.clone(), world.env());
    refused(outside.map(drop), "not in a git checkout");
}

#[test]
fn any_name_gives_a_branch() {
    let world = World::new();
    for name in ["a b", "a.lock", "-x..y\n~", "a\"b='c"] {
        let checkout = world.agent(name, "echo $PWD >>file");
        assert_eq!(world.plan(name), checkout);
        assert_eq!(world.repo().retire(&checkout, true).unwrap().unmerged, 1);
    }
    assert_eq!(world.repo().checkouts().unwrap().len(), 4);
}

#[test]
fn twenty_start_at_once() {
    let mut world = World::new();
    world.sh("echo secret >.env");
    world.recipe.copy = vec![".env".into()];
    let repo = world.repo();
    let start = |n: u32| repo.ensure(&repo.plan(&world.wish(&n.to_string()))?);
    thread::scope(|scope| {
        for n in 0..20 {
            scope.spawn(move || start(n).unwrap());
        }
    });
    assert_eq!(repo.checkouts().unwrap().len(), 20);
}

#[test]
fn failed_set_up_is_run_again() {
    let mut world = World::new();
    world.recipe.setup = Some("seq 99999; echo no luck >&2; test -e ~/luck".into());
    let a = world.plan("a");
    let error = world.repo().ensure(&a).unwrap_err().to_string();
    assert!(error.ends_with("no luck\n(exit status: 1)") && error.len() < 9000);
    world.sh("touch ~/luck");
    world.repo().ensure(&a).unwrap();
}

#[test]
fn a_worktree_deleted_by_hand_comes_back_with_what_was_staged() {
    let world = World::new();
    let a = world.agent("a", "echo 1 >one; save one; echo 2 >two; git add two");
    world.sh("git worktree add -q ~/theirs; mv ~/theirs ~/unmounted; rm -r .squad");
    assert_eq!(world.repo().diff(Some(&a), false).unwrap().commits, 1);
    refused(head(&a.path), "is gone");
    world.agent("a", "");
    assert_eq!(world.work(&a, "git status -s; cat one two"), "A  two\n1\n2");

    world.sh("rm -r .squad/a");
    let kept = world.repo().retire(&a, true).unwrap();
    assert_eq!((kept.unmerged, kept.path), (2, None));
    world.sh("test -d .git/worktrees/theirs");
}

#[test]
fn what_is_left_of_a_worktree_is_not_taken_for_deletions() {
    let world = World::new();
    let a = world.agent("a", "rm .git file; echo late >late");
    world.sh("echo mine >mine");
    refused(head(&a.path), "is gone");
    assert_eq!(world.plan("a"), a);
    world.merged(&a);
    assert_eq!(
        world.sh("git ls-files; git status -s"),
        "file\nlate\n?? mine"
    );
}

#[test]
fn a_folder_that_git_has_forgotten_is_left_alone() {
    let world = World::new();
    let a = world.agent("a", "echo work >new; rm -r ~/project/.git/worktrees/a");
    refused(world.repo().ensure(&a), "not empty");
    assert_eq!(
        world.repo().retire(&a, true).unwrap().path,
        Some(a.path.clone())
    );
    world.work(&a, "grep work new");
}

#[test]
fn a_half_made_worktree_is_made_again() {
    let world = World::new();
    world.sh("echo 'file filter=f' >.gitattributes; save filter");
    world.sh("git config filter.f.required true; git config filter.f.smudge false");
    let a = world.plan("a");
    refused(world.repo().ensure(&a), "git reset");
    world.sh("git config --remove-section filter.f");
    world.agent("a", "grep 9 file");
    assert!(!world.sh("git worktree list").contains("locked"));
}

#[test]
fn worktrees_follow_a_project_that_is_moved_or_copied() {
    let mut world = World::new();
    let old = world.agent("a", "echo work >new");
    world.sh("cp -R . ~/copy");
    world.root = world.home.join("copy");
    let copy = world.agent("a", "save copied");
    assert_ne!(copy.path, old.path);
    assert_eq!(world.work(&old, "git status -s"), "?? new");

    world.root = world.home.join("moved");
    fs::rename(old.path.ancestors().nth(2).unwrap(), &world.root).unwrap();
    assert_eq!(world.repo().checkouts().unwrap(), [world.plan("a")]);
    world.merged(&world.agent("a", "git status -s | grep new"));
    assert!(!world.sh("git worktree list").contains("prunable"));
}

#[test]
fn a_project_may_be_a_subfolder() {
    let mut world = World::new();
    world.sh("mkdir 'a[1]' b; touch 'a[1]/x' b/x; save two; echo s >'a[1]/.env'");
    world.root = world.home.join("project/a[1]");
    world.recipe.copy = vec![".env".into()];
    world.recipe.check = Some("test -e x -a -e .env".into());
    let a = world.agent("a", "test -e .env; echo y >x");
    assert_eq!(a.folder, a.path.join("a[1]"));
    world.merged(&a);

    world.root = world.home.join("project/b");
    assert_eq!(world.repo().checkouts().unwrap(), []);
    refused(world.repo().plan(&world.wish("a")), "another project");
}

#[test]
fn the_users_own_worktree_is_borrowed_and_never_removed() {
    let world = World::new();
    world.sh("git worktree add -q ~/theirs");
    let (repo, branch) = (world.repo(), Some("theirs".into()));
    let theirs = repo
        .plan(&Wish {
            branch,
            ..world.wish("a")
        })
        .unwrap();
    assert!(theirs.borrowed && theirs.path == world.home.join("theirs"));
    repo.ensure(&theirs).unwrap();
    assert_eq!(repo.checkouts().unwrap(), []);
    assert_eq!(
        repo.retire(&theirs, true).unwrap().path,
        Some(theirs.path.clone())
    );
    world.work(&theirs, "git diff --quiet theirs");
}

#[test]
fn a_commit_writes_only_in_the_folders_named() {
    let world = World::new();
    let a = world.agent("a", "");
    let listing = || world.sh("find $PWD/.git -type f -exec cksum {} +");
    let before = listing();
    world.work(&a, "echo x >new; save new");
    let folders = world.repo().git_folders(&a).unwrap();
    assert!(!folders.contains(&world.root.join(".git")));
    for line in listing().lines().filter(|line| !before.contains(line)) {
        assert!(
            folders.iter().any(|it| line.contains(it.to_str().unwrap())),
            "{line}"
        );
    }
}

#[test]
fn an_inherited_git_dir_misleads_nobody() {
    let mut world = World::new();
    world.recipe.setup = Some("test -z \"$GIT_DIR$GIT_INDEX_FILE\"".into());
    let mut env = world.env();
    env.extend(["GIT_DIR", "GIT_INDEX_FILE"].map(|it| (it.into(), world.home.join("no").into())));
    let repo = Repo::open(&world.root, world.recipe.clone(), env).unwrap();
    repo.ensure(&world.plan("a")).unwrap();
}
