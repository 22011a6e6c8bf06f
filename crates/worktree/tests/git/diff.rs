use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use squadmux_worktree::{Diff, Outcome};

use crate::world::World;

fn figures(diff: &Diff) -> Vec<(&str, u64, u64, bool)> {
    let files = diff.files.iter();
    files
        .map(|it| (&*it.path, it.added, it.removed, it.binary))
        .collect()
}

#[test]
fn all_kinds_of_work_are_shown_and_nothing_is_written() {
    let world = World::new();
    let a = world.agent(
        "a",
        "git mv file moved; echo 1 >done; save done; echo 2 >staged; git add staged
         echo 3 >>done; printf '\\0' >blob; seq 4 >new; touch empty; ln -s new link",
    );
    world.sh("echo later >later; save later; echo mine >mine; touch file");
    world.sh("git config diff.external false; git config color.ui always");
    let index = world.root.join(".git/worktrees/a/index");
    let state = || {
        let time = index.metadata().unwrap().modified().unwrap();
        (time, world.sh("find .git -type f -exec cksum {} +"))
    };
    let before = state();
    let diff = world.repo().diff(Some(&a), true).unwrap();
    let expected = [
        ("blob", 0, 0, true),
        ("done", 2, 0, false),
        ("empty", 0, 0, false),
        ("link", 1, 0, false),
        ("moved", 0, 0, false),
        ("new", 4, 0, false),
        ("staged", 1, 0, false),
    ];
    assert_eq!(figures(&diff), expected);
    assert!(diff.patch.contains("+++ b/new\n@@ -0,0 +1,4 @@\n+1\n"));
    assert_eq!((diff.commits, diff.cut), (1, false));
    let own = world.repo().diff(None, false).unwrap();
    assert_eq!(
        (figures(&own), &*own.patch),
        (vec![("mine", 1, 0, false)], "")
    );
    assert_eq!(state(), before);

    world.repo().retire(&a, false).unwrap();
    assert_eq!(world.repo().diff(Some(&a), true).unwrap().patch, diff.patch);
}

#[test]
fn a_long_patch_is_cut() {
    let world = World::new();
    let a = world.agent("a", "yes $(seq 99) | head -n 20000 >long");
    let diff = world.repo().diff(Some(&a), true).unwrap();
    assert!(diff.cut && diff.patch.len() <= 4 << 20 && diff.patch.ends_with("99\n"));
    assert_eq!(diff.files[0].added, 20000);
}

#[test]
fn odd_names_stay_names() {
    let world = World::new();
    let (a, b) = (world.agent("a", ""), world.agent("b", ""));
    let mut names: Vec<&[u8]> = vec![b" a b ", b"\"q'", b"*", b"-rf", b":(glob)x", b"l\n\tm"];
    if cfg!(target_os = "linux") {
        names.push(b"\xff\xfe");
    }
    for name in names.iter().map(|name| OsStr::from_bytes(name)) {
        fs::write(a.path.join(name), "a\n").unwrap();
        fs::write(b.path.join(name), "b\n").unwrap();
    }
    let files: Vec<String> = names
        .iter()
        .map(|it| String::from_utf8_lossy(it).into())
        .collect();
    let diff = world.repo().diff(Some(&a), true).unwrap();
    assert!(diff.files.iter().map(|it| &it.path).eq(&files));
    world.merged(&a);
    assert_eq!(world.merge(&b).unwrap(), Outcome::Conflict { files });
    fs::remove_dir_all(&b.path).unwrap();
    world.repo().ensure(&b).unwrap();
    for name in names.iter().map(|name| OsStr::from_bytes(name)) {
        assert_eq!(fs::read(world.root.join(name)).unwrap(), b"a\n");
        assert_eq!(fs::read(b.path.join(name)).unwrap(), b"b\n");
    }
}
