use protocol::history::Kind;

use super::*;

fn record(second: i64, kind: Kind, agent: &str, text: &str) -> Record {
    Record {
        kind,
        at: Timestamp::from_second(second).unwrap(),
        agent: agent.into(),
        task: None,
        status: None,
        text: text.into(),
    }
}

fn filled(folder: &Path) -> Archive {
    let archive = Archive::open(&folder.join("index")).unwrap();
    let mut revision = archive.revise().unwrap();
    let long = format!(
        "{} the migration broke {}",
        "ä ".repeat(300),
        "ö ".repeat(300)
    );
    for record in [
        record(1, Kind::Task, "a", "Fix the failing tests, and tidy up"),
        record(2, Kind::Tool, "a", "Bash: git push --force (origin)"),
        record(3, Kind::Tool, "b", "Bash: cat src/main.rs"),
        record(4, Kind::Result, "b", "tests tests"),
        record(5, Kind::Result, "b", &long),
        record(6, Kind::Task, "b", "main is the café's branch, not src"),
    ] {
        revision.put(None, &record).unwrap();
    }
    revision.finish("6").unwrap();
    archive
}

fn seconds(archive: &Archive, query: &Query) -> Vec<i64> {
    let hits = archive.search(query).unwrap().hits;
    hits.iter().map(|hit| hit.record.at.as_second()).collect()
}

fn words(words: &str) -> Query {
    Query {
        words: words.into(),
        limit: usize::MAX,
        ..Query::default()
    }
}

#[test]
fn words_are_ranked_and_punctuation_is_no_syntax() {
    let folder = tempfile::tempdir().unwrap();
    let archive = filled(folder.path());
    for (query, found) in [
        ("TEST", &[4, 1][..]),
        ("test fails", &[1]),
        ("push --force (origin", &[2]),
        ("src/main.rs", &[3]),
        ("main src", &[3, 6]),
        ("\"src main\"", &[3]),
        ("Bash: AND", &[]),
        ("cafe", &[6]),
        ("*", &[]),
        (" ", &[6, 5, 4, 3, 2, 1]),
    ] {
        assert_eq!(seconds(&archive, &words(query)), found, "{query}");
    }
}

#[test]
fn filters_and_pages_narrow_it() {
    let folder = tempfile::tempdir().unwrap();
    let archive = filled(folder.path());
    let mut query = words("");
    query.agent = Some("b".into());
    query.until = Timestamp::from_second(6).ok();
    assert_eq!(seconds(&archive, &query), [5, 4, 3]);
    (query.kind, query.limit, query.offset) = (Some(Kind::Result), 1, 1);
    assert_eq!(seconds(&archive, &query), [4]);
    query.limit = 0;
    let hits = archive.search(&query).unwrap();
    assert_eq!((hits.total, hits.hits.len()), (2, 0));
}

#[test]
fn a_snippet_marks_what_matched() {
    let folder = tempfile::tempdir().unwrap();
    let archive = filled(folder.path());
    for (query, marked) in [("migrations", "migration"), ("origin", "origin")] {
        let hit = archive.search(&words(query)).unwrap().hits.remove(0);
        assert!(hit.record.text.len() <= 200);
        assert_eq!(&hit.record.text[hit.matches[0].clone()], marked);
    }
}

#[test]
fn a_revision_replaces_and_forgets_and_counts_only_once_it_is_finished() {
    let folder = tempfile::tempdir().unwrap();
    let archive = filled(folder.path());
    for finishes in [false, true] {
        assert_eq!(archive.bookmark().unwrap().as_deref(), Some("6"));
        let mut revision = archive.revise().unwrap();
        for second in [7, 8] {
            let record = record(second, Kind::Result, "a", "again");
            revision.put(Some("key"), &record).unwrap();
        }
        let cut = Timestamp::from_second(6).unwrap();
        revision.forget_before(cut).unwrap();
        if finishes {
            revision.finish("8").unwrap();
        }
    }
    assert_eq!(seconds(&archive, &words("")), [8, 6]);
}
