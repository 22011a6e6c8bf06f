use protocol::event::{Happening, Step};
use protocol::message::{Kind, Priority, Status};
use protocol::{AgentName, MessageId};
use tempfile::TempDir;

use super::*;

fn open() -> (Store, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (Store::open(&folder.path().join("store")).unwrap(), folder)
}

fn task(agent: &str, body: &str) -> Record {
    Record::new(
        MessageId::random(),
        Kind::Task,
        AgentName::user(),
        agent.into(),
        body.into(),
    )
}

fn put(store: &mut Store, record: &Record, step: Step) {
    let mut batch = Batch::default();
    batch.put(record.clone(), step);
    store.commit(&batch).unwrap();
}

fn bodies(records: Result<impl Iterator<Item = Result<Record>>>) -> Vec<String> {
    records
        .unwrap()
        .map(|record| record.unwrap().message.task)
        .collect()
}

#[test]
fn a_queue_is_served_by_lane_and_then_by_age() {
    let (mut store, _folder) = open();
    for (body, kind, priority) in [
        ("normal 1", Kind::Task, Priority::Normal),
        ("high", Kind::Task, Priority::High),
        ("notice", Kind::Notice, Priority::Normal),
        ("normal 2", Kind::Task, Priority::Normal),
        ("urgent", Kind::Task, Priority::Urgent),
        ("reply", Kind::Reply, Priority::Normal),
    ] {
        let mut record = task("p-a", body);
        (record.message.msg_type, record.message.priority) = (kind, priority);
        put(&mut store, &record, Step::Queued);
    }
    put(&mut store, &task("p-ab", "another agent's"), Step::Queued);

    let view = store.view().unwrap();
    let served = Lane::ALL
        .map(|lane| bodies(view.queue(&"p-a".into(), lane)))
        .concat();
    assert_eq!(
        served,
        ["reply", "urgent", "notice", "high", "normal 1", "normal 2"]
    );
    assert_eq!(
        (
            view.pending(&"p-a".into()).unwrap(),
            view.all_pending().unwrap()
        ),
        (6, 7)
    );
}

#[test]
fn indexes_follow_a_message_and_it_keeps_its_place() {
    let (mut store, _folder) = open();
    let agent = AgentName::from("p-a");
    let (mut first, second) = (task("p-a", "first"), task("p-a", "second"));
    put(&mut store, &first, Step::Queued);
    put(&mut store, &second, Step::Queued);

    first.message.status = Status::Failed;
    put(&mut store, &first, Step::Failed);
    let view = store.view().unwrap();
    assert_eq!(bodies(view.queue(&agent, Lane::Normal)), ["second"]);
    assert_eq!(bodies(view.list(None, Some(Status::Failed))), ["first"]);
    assert_eq!(
        bodies(view.list(Some(&agent), Some(Status::Pending))),
        ["second"]
    );
    assert_eq!(bodies(view.list(None, None)), ["second", "first"]);
    assert_eq!(view.pending(&agent).unwrap(), 1);

    first.message.status = Status::Pending;
    put(&mut store, &first, Step::Requeued);
    let view = store.view().unwrap();
    assert_eq!(
        bodies(view.queue(&agent, Lane::Normal)),
        ["first", "second"]
    );
    assert!(bodies(view.list(None, Some(Status::Failed))).is_empty());
}

#[test]
fn a_withdrawn_message_leaves_only_its_events() {
    let (mut store, _folder) = open();
    let record = Record {
        key: Some("k".into()),
        ..task("p-a", "x")
    };
    put(&mut store, &record, Step::Queued);
    assert_eq!(
        store.view().unwrap().by_key("k").unwrap().unwrap().id(),
        record.id()
    );

    put(&mut store, &record, Step::Withdrawn);
    let view = store.view().unwrap();
    assert_eq!(
        (view.get(record.id()).unwrap(), view.by_key("k").unwrap()),
        (None, None)
    );
    assert!(bodies(view.list(None, None)).is_empty());
    assert_eq!(view.all_pending().unwrap(), 0);
    assert_eq!(
        view.events(0, 9)
            .unwrap()
            .iter()
            .map(|e| e.seq)
            .collect::<Vec<_>>(),
        [1, 2]
    );
}

#[test]
fn a_prefix_finds_one_message_or_says_why_not() {
    let (mut store, _folder) = open();
    for start in ["abc00000", "abd00000"] {
        let mut record = task("p-a", start);
        record.message.id = format!("{start}-0000-4000-8000-000000000000")
            .parse()
            .unwrap();
        put(&mut store, &record, Step::Queued);
    }
    let view = store.view().unwrap();
    assert_eq!(view.find("ab").unwrap(), Found::Several);
    assert_eq!(view.find("abb").unwrap(), Found::Nothing);
    assert!(matches!(view.find("abc").unwrap(), Found::One(one) if one.message.task == "abc00000"));
}

#[test]
fn events_go_on_counting_after_the_file_is_reopened() {
    let (mut store, folder) = open();
    put(&mut store, &task("p-a", "x"), Step::Queued);
    drop(store);

    let mut store = Store::open(&folder.path().join("store")).unwrap();
    let mut batch = Batch::default();
    batch.note(Happening::SquadUp);
    store.commit(&batch).unwrap();
    let events = store.view().unwrap().events(1, 9).unwrap();
    assert_eq!(
        (events.len(), events[0].seq, &events[0].what),
        (1, 2, &Happening::SquadUp)
    );
}

#[test]
fn a_newer_format_is_refused() {
    let (mut store, folder) = open();
    let bump = |transaction: &WriteTransaction| {
        tables::add(
            &mut transaction.open_table(tables::COUNTERS)?,
            tables::FORMAT,
            1,
        )
        .map(drop)
    };
    store.write(bump).unwrap();
    drop(store);
    assert_refused_untouched(
        &folder.path().join("store"),
        &format!("has format {}", FORMAT + 1),
    );
}

#[track_caller]
fn assert_refused_untouched(path: &Path, words: &str) {
    let before = std::fs::read(path).unwrap();
    let error = Store::open(path).err().unwrap().to_string();
    assert!(error.contains(words), "{error}");
    assert!(std::fs::read(path).unwrap() == before);
}

#[test]
fn a_damaged_file_is_left_as_it_is() {
    let (mut store, folder) = open();
    put(&mut store, &task("p-a", "x"), Step::Queued);
    drop(store);
    let path = folder.path().join("store");
    let whole = std::fs::read(&path).unwrap();
    let blanked = [&whole[..4096], &vec![0xff; whole.len() - 4096]].concat();
    for damaged in [
        &[],
        &b"not a database\n".repeat(1000)[..],
        &whole[..5000],
        &blanked,
    ] {
        std::fs::write(&path, damaged).unwrap();
        assert_refused_untouched(&path, "it is damaged");
    }
}

#[test]
fn a_large_file_is_checked_again_after_a_day_a_crash_or_a_strangers_write() {
    let (mut store, folder) = open();
    let path = folder.path().join("store");
    let body = "needle".to_owned() + &" ".repeat(17 << 20);
    put(&mut store, &task("p-a", &body), Step::Queued);
    drop(store);
    assert_eq!(seal::read(&path), None);
    verify(&path).unwrap();
    let checked = seal::read(&path).unwrap();

    let mut store = Store::open(&path).unwrap();
    put(&mut store, &task("p-a", "x"), Step::Queued);
    assert_eq!(seal::read(&path), None, "a crash now would leave it sealed");
    drop(store);
    verify(&path).unwrap();
    assert_eq!(seal::read(&path), Some(checked), "it was read once more");

    let yesterday = checked - jiff::SignedDuration::from_hours(25);
    seal::write(&path, yesterday);
    verify(&path).unwrap();
    assert!(seal::read(&path) > Some(checked));

    let mut bytes = std::fs::read(&path).unwrap();
    let at = bytes.array_windows().position(|word| word == b"needle");
    bytes[at.unwrap()] = b'N';
    std::fs::write(&path, bytes).unwrap();
    drop(Store::open(&path));
    assert!(verify(&path).unwrap_err().to_string().contains("damaged"));
}

#[test]
fn pruning_takes_the_oldest_ended_messages_and_no_other() {
    let (mut store, _folder) = open();
    let now = jiff::Timestamp::now();
    let hours_ago = |hours| now - jiff::SignedDuration::from_hours(hours);
    let unheard = task("p-b", "notice");
    let mut batch = Batch::default();
    for (body, status, age, notice) in [
        ("waits", Status::Pending, 9, None),
        ("unheard", Status::Completed, 8, Some(unheard.id())),
        ("oldest", Status::Failed, 7, None),
        ("older", Status::Completed, 3, None),
        ("old", Status::Cancelled, 2, None),
        ("new", Status::Completed, 0, None),
    ] {
        let mut record = Record {
            notice,
            key: Some(body.into()),
            ..task("p-a", body)
        };
        (record.message.status, record.message.updated_at) = (status, hours_ago(age));
        batch.amend(record);
        batch.note(Happening::SquadUp);
    }
    batch.amend(unheard);
    store.commit(&batch).unwrap();

    let mut left = |messages, events| {
        store
            .prune(&Keep {
                since: hours_ago(5),
                messages,
                events,
            })
            .unwrap();
        let view = store.view().unwrap();
        assert_eq!(view.by_key("oldest").unwrap(), None);
        let first_event = view.events(0, 1).unwrap()[0].seq;
        (
            bodies(view.list(Some(&"p-a".into()), None)).join(" "),
            first_event,
        )
    };
    assert_eq!(left(9, 9), ("new old older unheard waits".into(), 1));
    assert_eq!(left(3, 2), ("new old unheard waits".into(), 5));
    assert_eq!(left(0, 2), ("new unheard waits".into(), 5));
}
