//! What a verdict of the policy costs, and a search of a long history.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use archive::{Archive, Query};
use criterion::{Criterion, criterion_group, criterion_main};
use jiff::Timestamp;
use policy::{Action, Bounds, Call, Policy};
use protocol::history::{Kind, Record};

const CORPUS: &str = include_str!("../crates/policy/tests/corpus.txt");

fn commands() -> Vec<String> {
    let labelled = CORPUS.lines().filter(|line| !line.starts_with('#'));
    (labelled.filter_map(|line| Some(line.split_once(' ')?.1.replace('⏎', "\n")))).collect()
}

fn verdict(criterion: &mut Criterion) {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let bounds = Bounds {
        checkout: checkout.into(),
        home: "/home/someone".into(),
        ..Bounds::default()
    };
    let call = |script: String| Call {
        tool: "Bash".into(),
        action: Action::Run(script),
        cwd: checkout.into(),
        scratch: Vec::new(),
    };
    let policy = Policy::load(&[]).unwrap();
    let judge = |call| black_box(policy.judge(call, &bounds));
    let calls = Vec::from_iter(commands().into_iter().map(call));
    let took = |call| {
        let attempt = |_| {
            let start = Instant::now();
            judge(call);
            start.elapsed()
        };
        (0..3).map(attempt).min()
    };
    let slowest = calls.iter().max_by_key(|call| took(call)).unwrap();
    let huge = call("a ".repeat(1 << 20));
    let nested = call(format!("{}a{}", "$(".repeat(20_000), ")".repeat(20_000)));

    let mut group = criterion.benchmark_group("verdict");
    let mut each = calls.iter().cycle();
    group.bench_function("mean", |it| it.iter(|| each.next().map(judge)));
    for (name, call) in [("slowest", slowest), ("huge", &huge), ("nested", &nested)] {
        group.bench_function(name, |it| it.iter(|| judge(call)));
    }
    // As each hook does.
    group.bench_function("with-loading", |it| {
        it.iter(|| {
            Policy::load(&[])
                .unwrap()
                .judge(each.next().unwrap(), &bounds)
        })
    });
}

/// Each record has a command of the corpus, and twenty words whose frequencies follow Zipf's law.
fn fill(folder: &Path, records: i64) {
    let (commands, mut random) = (commands(), fastrand::Rng::with_seed(7));
    let archive = Archive::open(folder).unwrap();
    let mut revision = archive.revise().unwrap();
    for second in 0..records {
        let mut text = random.choice(&commands).unwrap().clone();
        text.extend((0..20).map(|_| format!(" w{:.0}", 50_000_f64.powf(random.f64()))));
        let record = Record {
            kind: *random.choice(Kind::ALL).unwrap(),
            at: Timestamp::from_second(second).unwrap(),
            agent: format!("agent-{}", random.u8(..20)).as_str().into(),
            task: None,
            status: None,
            text,
        };
        revision.put(None, &record).unwrap();
    }
    revision.finish("").unwrap();
}

fn search(criterion: &mut Criterion) {
    let is_timed = std::env::args().any(|argument| argument == "--bench");
    let records = if is_timed { 1_000_000 } else { 2000 };
    let scratch = tempfile::tempdir().unwrap();
    let (folder, start) = (scratch.path().join("index"), Instant::now());
    fill(&folder, records);
    println!("indexed {records} records in {:.1?}", start.elapsed());

    let words = |words: &str| Query {
        words: words.into(),
        limit: 20,
        ..Query::default()
    };
    let filtered = Query {
        agent: Some("agent-3".into()),
        since: Timestamp::from_second(records / 2).ok(),
        ..words("git")
    };
    let mut group = criterion.benchmark_group("search");
    for (name, query) in [
        ("rare-word", words("w400")),
        ("commonest-word", words("w2")),
        ("three-common-words", words("w1 w2 w3")),
        ("phrase", words("\"git push\"")),
        ("phrase-of-commonest-words", words("\"w2 w1\"")),
        ("filtered", filtered),
        ("newest", words("")),
    ] {
        // As for each request, the index is opened anew.
        let search = || Archive::open(&folder).unwrap().search(&query).unwrap();
        assert!(search().total > 0, "{name}");
        group.bench_function(name, |it| it.iter(search));
    }
}

criterion_group!(benches, verdict, search);
criterion_main!(benches);
