//! The merging process is killed. It is this program again, running only [`victim`].

use std::env;
use std::fs::{self, File};
use std::process::{Child, Command, Stdio};

use squadmux_worktree::Outcome;

use crate::world::{World, drain};

#[test]
#[ignore = "run by the other tests here"]
fn victim() {
    if let Some(home) = env::var_os("VICTIM_HOME") {
        let mut world = World::at(home.into());
        world.recipe.check = env::var("VICTIM_CHECK").ok();
        world.merge(&world.plan("a")).unwrap();
    }
}

fn start(world: &World, check: Option<&str>) -> Child {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "crash::victim"]);
    command
        .env("VICTIM_HOME", &world.home)
        .stdout(Stdio::null());
    command.envs(check.map(|check| ("VICTIM_CHECK", check)));
    command.spawn().unwrap()
}

fn kill(mut victim: Child) {
    victim.kill().unwrap();
    victim.wait().unwrap();
}

#[test]
fn during_the_check() {
    let mut world = World::new();
    let (a, alive) = (world.agent("a", "echo a >a"), world.fifo("alive"));
    let before = world.view();
    let victim = start(&world, Some("exec 3>~/alive; sleep 600 & wait"));
    let alive = File::open(alive).unwrap();
    kill(victim);
    drain(alive);
    assert_eq!(world.view(), before);

    world.recipe.teardown = Some("touch ~/down".into());
    world.merged(&a);
    assert_eq!(world.sh("rm ~/down; ls .git/worktrees; ls ~/scratch"), "a");
    assert_eq!(world.merge(&a).unwrap(), Outcome::UpToDate);
}

#[test]
fn while_the_users_files_are_being_written() {
    let world = World::new();
    let a = world.agent("a", "echo a >a; echo z >z; save both");
    let (reached, go) = (world.fifo("reached"), world.fifo("go"));
    world.sh("echo 'z filter=slow' >.git/info/attributes");
    world.sh("git config filter.slow.smudge 'echo >~/reached; cat ~/go -'");
    let victim = start(&world, None);
    drain(File::open(reached).unwrap());
    kill(victim);
    fs::write(go, "").unwrap();

    assert_eq!(world.merge(&a).unwrap(), Outcome::UpToDate);
    assert_eq!(world.sh("git status -s; cat a z"), "a\nz");
}
