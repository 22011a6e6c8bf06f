use squadmux_worktree::Wish;

use crate::world::World;

#[test]
fn a_pause_needs_no_identity_no_key_and_no_hooks_consent() {
    let mut world = World::new();
    world.recipe.setup = Some("echo up >>~/log".into());
    world.recipe.teardown = Some("echo down >>~/log; echo stuck; false".into());
    let a = world.agent("a", "rm file; mkdir file; echo work >file/new");
    world.program(".git/hooks/pre-commit", "exit 1");
    world.sh("rm ~/.gitconfig; git config user.useConfigOnly true; git config commit.gpgSign 1");
    let kept = world.repo().retire(&a, true).unwrap();
    assert_eq!(
        (kept.unmerged, kept.path, a.path.exists()),
        (1, None, false)
    );
    assert!(kept.warning.unwrap().contains("stuck"));
    assert_eq!(world.repo().retire(&a, true).unwrap().unmerged, 1);
    assert_eq!(world.repo().checkouts().unwrap(), [world.plan("a")]);

    world.agent("a", "grep work file/new");
    assert_eq!(world.sh("cat ~/log"), "up\ndown\nup");
}

#[test]
fn only_a_merged_branch_of_our_making_is_deleted() {
    let world = World::new();
    let (repo, a) = (world.repo(), world.agent("a", "echo a >a"));
    world.merged(&a);
    world.sh("git branch theirs");
    let branch = Some("theirs".into());
    let b = repo
        .plan(&Wish {
            branch,
            ..world.wish("b")
        })
        .unwrap();
    repo.ensure(&b).unwrap();
    for checkout in [&a, &b, &a] {
        assert_eq!(repo.retire(checkout, true).unwrap().warning, None);
    }
    assert_eq!(world.sh("git branch"), "* main\n  theirs");
    assert_eq!(repo.checkouts().unwrap(), []);
}

#[test]
fn without_its_base_all_of_a_branch_is_unmerged() {
    let world = World::new();
    let a = world.agent("a", "");
    world.sh("git branch -m trunk");
    assert_eq!(world.repo().retire(&a, true).unwrap().unmerged, 1);
    assert_eq!(world.plan("a").base, "trunk");
}

#[test]
fn a_worktree_stays_if_work_could_be_lost() {
    let world = World::new();
    world.sh("git checkout -qb side; echo side >file; save side; git checkout -q main");
    let cases = [
        ("git checkout -qb mine; echo x >x", "has left branch"),
        (
            "git checkout -q --detach; echo x >x; save x",
            "has left branch",
        ),
        ("echo x >file; save x; git merge side || true", "a merge"),
        ("echo x >file; save x; git rebase side || true", "a rebase"),
        (
            "echo x >file; git stash; echo y >file; save y; git stash pop || true",
            "a conflict",
        ),
        ("git init -q in; echo x >in/x", "nowhere else"),
        (
            "echo in >.gitignore; git init -q in/deep; cd in/deep; touch x; save x",
            "nowhere else",
        ),
        (
            "git update-index --assume-unchanged file; echo x >file",
            "overlook",
        ),
        ("git worktree lock .", "is locked"),
        (
            "echo x >x; touch $(git rev-parse --git-dir)/index.lock",
            "index.lock",
        ),
    ];
    for (n, (script, why)) in cases.into_iter().enumerate() {
        let a = world.agent(&n.to_string(), script);
        let files = || world.work(&a, "find . -type f -exec cksum {} +");
        let before = files();
        let kept = world.repo().retire(&a, true).unwrap();
        assert_eq!(kept.path.as_ref(), Some(&a.path), "{script}");
        assert!(kept.warning.as_ref().unwrap().contains(why), "{kept:?}");
        assert_eq!(files(), before);
    }
}

#[test]
fn stashes_and_abandoned_commits_are_pointed_out() {
    let world = World::new();
    let a = world.agent(
        "a",
        "git checkout -q --detach; echo x >x; save lost; git checkout -q -
         echo y >file; git stash -q",
    );
    let kept = world.repo().retire(&a, true).unwrap();
    let warning = kept.warning.unwrap();
    assert!(kept.path.is_none() && warning.contains("rescued") && warning.contains("stash"));
    assert_eq!(
        world.sh("git log -1 --format=%s --branches='*rescued*'"),
        "lost"
    );
    assert_eq!(world.sh("git show stash:file"), "y");
}
