//! `status` and `memory query` on a large `.agents/`, as whole commands.

use std::fs;
use std::path::Path;
use std::process::Command;

use criterion::{Criterion, criterion_group, criterion_main};

const AGENTS: [&str; 10] = [
    "lead", "scanner", "verifier", "critic", "a", "b", "c", "d", "e", "f",
];
const MEMORY: [&str; 5] = ["state", "learnings", "output", "feedback", "executions"];

/// Each squad has 50 files of memory, of about 2 kB, whose words' frequencies follow Zipf's law.
fn fill(root: &Path, squads: usize) {
    let mut random = fastrand::Rng::with_seed(7);
    let mut write = |path: String, head: &str| {
        let path = root.join(".agents").join(path);
        let word = |n| {
            format!(
                "w{:.0}{}",
                50_000_f64.powf(random.f64()),
                if n % 12 == 0 { '\n' } else { ' ' }
            )
        };
        let words: String = (1..=400).map(word).collect();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{head}\n\n{words}")).unwrap();
    };
    let roster = AGENTS.map(|name| format!("| {name} | {name} |\n")).concat();
    let charter = format!(
        "---\nlead: lead\n---\n# Squad\n\nWork.\n\n| Agent | Role |\n|-|-|\n{roster}\n## Goals\n\n- [ ] More"
    );
    for squad in 0..squads {
        write(format!("squads/s{squad}/SQUAD.md"), &charter);
        for agent in AGENTS {
            write(
                format!("squads/s{squad}/{agent}.md"),
                "---\nmodel: sonnet\n---",
            );
            for file in MEMORY {
                write(format!("memory/s{squad}/{agent}/{file}.md"), "# Notes");
            }
        }
    }
}

fn commands(criterion: &mut Criterion) {
    let is_timed = std::env::args().any(|argument| argument == "--bench");
    let scratch = tempfile::tempdir().unwrap();
    fill(scratch.path(), if is_timed { 100 } else { 2 });

    let mut group = criterion.benchmark_group("workforce");
    group.sample_size(20);
    for (name, args, expected) in [
        ("status", &["status"][..], "50, written"),
        ("query-rare-word", &["memory", "query", "w400"], "w400"),
        ("query-common-words", &["memory", "query", "w1 w2 w3"], "w2"),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_squadmux"));
        command.args(args).current_dir(scratch.path());
        command.env_clear().env("HOME", scratch.path());
        let output = command.output().unwrap();
        assert!(
            String::from_utf8_lossy(&output.stdout).contains(expected),
            "{output:?}"
        );
        group.bench_function(name, |it| it.iter(|| command.output().unwrap()));
    }
}

criterion_group!(benches, commands);
criterion_main!(benches);
