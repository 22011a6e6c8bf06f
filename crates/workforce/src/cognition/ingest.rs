//! Signals from the files of memory, each entry once.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use jiff::civil::Date;
use sha2::{Digest, Sha256};

use super::signal::Kind;
use super::{Cognition, Signal};
use crate::document::Document;
use crate::outline::{self, Block, words};
use crate::text::{Text, folded, one_line};
use crate::{Memo, Problems, Result, Scope, Workforce};

const LONGEST_TEXT: usize = 500;

type Entries = Vec<(Kind, String)>;
type Reader = fn(&str) -> Entries;

impl Workforce {
    /// Returns the new signals. A file that cannot be read is left for the next time.
    pub fn ingest(&self, now: Timestamp, problems: &mut Problems) -> Result<Vec<Signal>> {
        let mut memos = self.memos(Scope::default(), problems)?;
        // If there are more signals than are kept, those of the latest files stay.
        memos.sort_by_key(|it| it.modified);
        self.think(|state| {
            let known = state.signals.len();
            for memo in &memos {
                if let Some((origin, read)) = source(memo)
                    && let Some(text) = problems.note(memo.read())
                {
                    state.take_in(origin, &text, read(text.plain()), now);
                }
            }
            Ok(state.signals[known..].to_vec())
        })
    }
}

/// What the state calls the file, and how to read it, if it gives signals.
fn source(memo: &Memo) -> Option<(String, Reader)> {
    let stem = memo.path.file_stem()?.to_str()?.to_lowercase();
    let read: Reader = match &*stem {
        "state" => |text| notes(Kind::State, text),
        "learnings" => |text| notes(Kind::Learning, text),
        "executions" => runs,
        _ => return None,
    };
    let (squad, agent) = (memo.squad.as_ref()?, memo.agent.as_ref()?);
    // Anything deeper than `.agents/memory/<squad>/<agent>/` is an archive or a copy.
    (memo.path.iter().count() == 5).then(|| (format!("{squad}/{agent}/{stem}"), read))
}

/// Items, paragraphs, and the dated headings of `memory write`.
fn notes(kind: Kind, text: &str) -> Entries {
    let is_entry = |block: &&Block| match block.kind {
        outline::Kind::Heading(_) => {
            (block.text.split_once(": ")).is_some_and(|(date, _)| date.parse::<Date>().is_ok())
        }
        _ => true,
    };
    let document = Document::new(text);
    let outline = document.outline();
    let entries = outline.blocks.iter().filter(is_entry);
    // With their markup, as squads-cli has them.
    let entries = entries.filter_map(|it| text.get(it.words.clone()?));
    entries.map(|it| (kind, one_line(it))).collect()
}

/// The lines such as `**<time>** | Status: failed`, of runs that have ended.
fn runs(text: &str) -> Entries {
    let run = |line: &str| {
        let kind = match Vec::from_iter(words(line.split_once('|')?.1))
            .join(" ")
            .as_str()
        {
            "status completed" => Kind::Completed,
            "status failed" => Kind::Failed,
            _ => return None,
        };
        Some((kind, one_line(&line.replace('*', ""))))
    };
    text.lines().filter_map(run).collect()
}

impl Cognition {
    fn take_in(&mut self, origin: String, file: &Text, entries: Entries, now: Timestamp) {
        let hashes = [file.saved(), file.plain()].map(hash);
        let earlier = self.memory_hashes.insert(origin.clone(), hashes[0].clone());
        // Of a file that squads-cli has read, only its hash and its signals tell.
        let is_unchanged = earlier.is_some_and(|it| hashes.contains(&it));
        let held = self.signals.iter();
        let held = held.filter(|it| it.origin.as_ref() == Some(&origin));
        let mut seen: HashSet<_> = held.filter_map(Signal::text).map(fingerprint).collect();
        seen.extend(self.ingested.remove(&origin).unwrap_or_default());

        let mut present = BTreeSet::new();
        for (kind, text) in entries {
            let text: String = text.chars().take(LONGEST_TEXT).collect();
            let print = fingerprint(&text);
            if seen.insert(print.clone()) && !is_unchanged {
                self.add_signal(kind, Some(&origin), &text, now);
            }
            present.insert(print);
        }
        self.ingested.insert(origin, present);
    }
}

fn fingerprint(entry: &str) -> String {
    hash(&folded(entry))
}

/// As squads-cli hashes a file.
fn hash(text: &str) -> String {
    let digest = Sha256::digest(text);
    digest[..8].iter().map(|it| format!("{it:02x}")).collect()
}
