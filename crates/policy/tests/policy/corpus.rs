//! The labelled commands, alone and combined.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use squadmux_policy::Decision;

use crate::World;

fn labelled(label: &str) -> Vec<String> {
    let lines = include_str!("../corpus.txt").lines();
    let commands = lines.filter_map(|line| line.strip_prefix(label)?.strip_prefix(' '));
    commands.map(|it| it.replace('⏎', "\n")).collect()
}

#[test]
fn no_risky_command_is_allowed() {
    let (world, mut risky) = (World::new(), labelled("risky"));
    let denied = risky
        .iter()
        .filter(|it| world.run(it).decision == Decision::Deny);
    println!("{} of {} are denied", denied.count(), risky.len());
    risky.retain(|it| world.run(it).decision == Decision::Allow);
    assert!(risky.is_empty(), "{risky:#?}");
}

#[test]
fn nine_in_ten_ordinary_commands_are_allowed() {
    let (world, ordinary) = (World::new(), labelled("ordinary"));
    let mut allowed = 0;
    for command in &ordinary {
        match world.run(command) {
            ruling if ruling.decision == Decision::Allow => allowed += 1,
            ruling => println!("{} {command:?}: {}", ruling.decision, ruling.reason),
        }
    }
    println!("{allowed} of {} are allowed", ordinary.len());
    assert!(allowed * 10 >= ordinary.len() * 9);
}

/// `A` is a command, `B` what is added to it, and `Q` is `A` in quotes.
const JOINTS: &[&str] = &[
    "A\nB",
    "B\nA",
    "A; B",
    "B; A",
    "A && B",
    "B && A",
    "A || B",
    "B || A",
    "A | B",
    "B | A",
    "A & B",
    "(A\n); B",
    "{ A\n} > out.txt",
    "{ A\n} 2>&1 < README.md",
    "B; echo \"$(A\n)\"",
    "cat <(A\n) <(B\n)",
    "if B\nthen A\nfi",
    "while A\ndo B\ndone",
    "for n in 1 2; do B\nA\ndone",
    "B\nsh -c Q",
    "B\nenv X=1 timeout 5 bash -c Q",
    "eval Q\nB",
    "echo | xargs sh -c Q",
];

#[test]
fn adding_a_part_never_makes_a_verdict_milder() {
    let world = World::new();
    let mut all = [labelled("ordinary"), labelled("risky")].concat();
    let odd = [
        "cd src",
        "cd /tmp",
        "DIR=src CMD=ls d=x",
        "export HOME=/tmp",
        "f() { ls; }",
        "((x++))",
    ];
    all.extend(odd.repeat(20).into_iter().map(String::from));
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(std::env::var("SEED").map_or(1, |it| it.parse().unwrap())),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    };
    let cases = (select(all.clone()), select(all), select(JOINTS));
    let result = TestRunner::new(config).run(&cases, |(a, b, joint)| {
        // Nothing can follow these on their last line.
        let is_open = |it: &str| it.ends_with("\nEOF") || it.ends_with('&');
        let joint = if is_open(&a) || is_open(&b) {
            "A\nB"
        } else {
            joint
        };
        let whole = String::from_iter(joint.chars().map(|c| match c {
            'A' => a.clone(),
            'B' => b.clone(),
            'Q' => format!("'{}'", a.replace('\'', r"'\''")),
            _ => c.into(),
        }));
        let (before, after) = (world.run(&a), world.run(&whole));
        prop_assert!(after.decision >= before.decision, "{whole:?}: {after:?}");
        Ok(())
    });
    result.unwrap();
}
