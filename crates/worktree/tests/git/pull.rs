use squadmux_worktree::PullRequest;

use crate::world::{World, refused};

const URL: &str = "https://example.com/pull/1";

fn world() -> World {
    let world = World::new();
    world.sh("git init -q --bare ~/remote; git remote add origin ~/remote");
    world.sh(r#"echo '[{"url":"fork","isCrossRepository":true}]' >~/open"#);
    let open = format!(r#"[{{"url":"{URL}","isCrossRepository":false}}]"#);
    let create = format!(r#"printf '<%s>' "$@" >>~/args; echo '{open}' >~/open; echo {URL}"#);
    let script = format!("echo noise >&2; case $2 in list) cat ~/open;; create) {create};; esac");
    world.program("~/bin/gh", &script);
    world
}

#[test]
fn one_is_opened_and_then_found() {
    let world = world();
    let a = world.agent("a", "");
    let request = PullRequest {
        title: Some("--web".into()),
        body: Some("$(x)\n-y".into()),
        draft: true,
    };
    refused(world.repo().pull_request(&a, &request), "has nothing");
    for text in ["1", "2"] {
        world.work(&a, &format!("echo {text} >new"));
        assert_eq!(world.repo().pull_request(&a, &request).unwrap(), URL);
        assert_eq!(world.sh("git -C ~/remote show squadmux/a:new"), text);
    }
    assert_eq!(
        world.sh("cat ~/args"),
        "<pr><create><--head=squadmux/a><--base=main><--title=--web><--body=$(x)\n-y><--draft>"
    );
}

#[test]
fn its_words_come_from_the_commits_and_no_push_is_forced() {
    let world = world();
    let a = world.agent("a", "touch 1; save One; touch 2; save Two");
    let ask = || world.repo().pull_request(&a, &PullRequest::default());
    ask().unwrap();
    assert!(
        world
            .sh("cat ~/args")
            .ends_with("<--title=One><--body=- One\n- Two\n>")
    );
    world.program("~/bin/gh", "echo run gh auth login >&2; exit 4");
    refused(ask(), "gh auth login");
    world.work(&a, "git commit -q --amend -m Other");
    refused(ask(), "git push failed");
    world.sh("git remote remove origin");
    refused(ask(), "no remote");
}
