//! The arguments that words become, as far as that can be known without running anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::bounds::Map;
use crate::deed::UNKNOWN;
use crate::shell::{Piece, Word};

const MOST_SETTINGS: usize = 1000;
const MOST_WORDS: usize = 2000;
const MOST_BRACES: usize = 256;

/// One state that the shell may be in.
#[derive(Clone)]
pub(super) struct Setting {
    pub(super) folder: PathBuf,
    values: Vec<(String, String)>,
}

pub(super) fn variables(words: &[Word]) -> BTreeSet<&str> {
    let pieces = words.iter().flat_map(|word| match word {
        Word::Unknown(pieces) => &pieces[..],
        _ => &[],
    });
    let names = pieces.filter_map(|piece| match piece {
        Piece::Variable { name, .. } => Some(name.as_str()),
        _ => None,
    });
    names.collect()
}

/// The value of a variable that the script has not set. For a number, any one will do.
pub(super) fn inherited(name: &str, folder: &Path, map: &Map) -> String {
    match name {
        "HOME" => spell(&map.home),
        "PWD" => spell(folder),
        "?" | "$" | "#" | "RANDOM" => "0".into(),
        // The last job.
        "!" => "%%".into(),
        _ => UNKNOWN.into(),
    }
}

fn spell(path: &Path) -> String {
    (path.to_str().filter(|_| path.has_root())).map_or(UNKNOWN.into(), String::from)
}

impl Setting {
    /// None if they are too many.
    pub(super) fn all(
        words: &[Word],
        folders: &[PathBuf],
        known: &BTreeMap<String, Vec<String>>,
    ) -> Option<Vec<Self>> {
        let mut all = Vec::from_iter(folders.iter().map(|folder| Self {
            folder: folder.clone(),
            values: Vec::new(),
        }));
        for (name, values) in variables(words)
            .into_iter()
            .filter_map(|it| known.get_key_value(it))
        {
            if all.len() * values.len() > MOST_SETTINGS {
                return None;
            }
            let pairs = all
                .iter()
                .flat_map(|it| values.iter().map(move |value| (it, value)));
            all = Vec::from_iter(pairs.map(|(setting, value)| {
                let mut setting = setting.clone();
                setting.values.push((name.clone(), value.clone()));
                setting
            }));
        }
        Some(all)
    }

    /// A pattern stays, before its matches: the script may make others. None if they are too many.
    pub(super) fn expand(&self, words: &[Word], map: &Map) -> Option<Vec<String>> {
        let mut args = Vec::new();
        for word in words {
            match word {
                Word::Text(text) => args.push(text.clone()),
                Word::Glob { glob, text } => {
                    args.push(text.clone());
                    args.extend(self.matches(glob));
                }
                Word::Unknown(pieces) => {
                    for pieces in braces(pieces)? {
                        self.join(&pieces, map, &mut args);
                    }
                }
            }
            if args.len() > MOST_WORDS {
                return None;
            }
        }
        Some(args)
    }

    fn join(&self, pieces: &[Piece], map: &Map, args: &mut Vec<String>) {
        let (mut text, mut glob) = (String::new(), String::new());
        for piece in pieces {
            let value = self.value(piece, map);
            match piece {
                Piece::Bare(c) => glob.push(*c),
                _ => glob += &Pattern::escape(&value),
            }
            text += &value;
        }
        let is_pattern = pieces
            .iter()
            .any(|it| matches!(it, Piece::Bare('*' | '?' | '[')));
        let is_known = !text.contains(UNKNOWN);
        args.push(text);
        if is_pattern && is_known {
            args.extend(self.matches(&glob));
        }
    }

    fn value(&self, piece: &Piece, map: &Map) -> String {
        match piece {
            Piece::Text(text) => text.clone(),
            Piece::Bare(c) => (*c).into(),
            Piece::Variable { name, quoted } => {
                let set = self.values.iter().find(|(it, _)| it == name);
                let value =
                    set.map_or_else(|| inherited(name, &self.folder, map), |it| it.1.clone());
                // The second limit is for a variable that doubles itself.
                match !quoted && value.contains(char::is_whitespace) || value.len() > 4096 {
                    true => UNKNOWN.into(),
                    false => value,
                }
            }
            Piece::Output(script) => match script.as_str() {
                "pwd" => spell(&self.folder),
                "git rev-parse --show-toplevel" if self.folder.starts_with(&map.checkout) => {
                    spell(&map.checkout)
                }
                "mktemp" | "mktemp -d" if !map.temporary.is_empty() => {
                    spell(&map.temporary[0].join("tmp.0"))
                }
                _ if is_number(script) => "0".into(),
                _ => UNKNOWN.into(),
            },
            Piece::Number => "0".into(),
            Piece::Opaque => UNKNOWN.into(),
        }
    }

    fn matches(&self, glob: &str) -> impl Iterator<Item = String> {
        // To bash `**` is `*`, and to the crate a walk through all that is below.
        let mut chars = Vec::from_iter(glob.chars());
        chars.dedup_by(|a, b| (*a, *b) == ('*', '*'));
        let glob = String::from_iter(chars);
        let whole = Path::new(&Pattern::escape(&self.folder.to_string_lossy())).join(&glob);
        let whole = whole.to_string_lossy().into_owned();
        let found = glob::glob(&whole).into_iter().flatten().flatten();
        // The crate's own walk would hide names with a dot even from `.*`.
        let shows_hidden = glob.starts_with('.') && !glob.starts_with("./") || glob.contains("/.");
        let options = MatchOptions {
            require_literal_leading_dot: true,
            ..MatchOptions::new()
        };
        let last = Pattern::new(
            glob.trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or_default(),
        );
        let is_shown = move |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let is_alias = file.to_string_lossy().ends_with("/.") || file.ends_with("..");
            !is_alias
                && (shows_hidden
                    || last
                        .as_ref()
                        .is_ok_and(|it| it.matches_with(&name, options)))
        };
        let name = move |file: PathBuf| {
            let short = file
                .strip_prefix(&self.folder)
                .ok()
                .filter(|_| !glob.starts_with('/'));
            short.unwrap_or(&file).to_string_lossy().into_owned()
        };
        found.filter(is_shown).map(name).take(MOST_WORDS + 1)
    }
}

/// Whether `script` prints a count or a date.
fn is_number(script: &str) -> bool {
    let is_format = |it: &str| {
        it.chars()
            .all(|c| c.is_ascii_alphanumeric() || "%-_".contains(c))
    };
    script == "nproc" || script.strip_prefix("date +").is_some_and(is_format)
}

/// `a{b,c}` as `ab` and `ac`. None if they are too many.
fn braces(word: &[Piece]) -> Option<Vec<Vec<Piece>>> {
    let (mut todo, mut done) = (vec![word.to_vec()], Vec::new());
    while let Some(word) = todo.pop() {
        if todo.len() + done.len() > MOST_BRACES || word.len() > MOST_BRACES {
            return None;
        }
        match innermost(&word) {
            Some((open, close)) => {
                let choices = match &word[open + 1..close] {
                    // A range.
                    [Piece::Text(_)] => &[Piece::Opaque],
                    choices => choices,
                };
                let choices = choices.split(|it| *it == Piece::Bare(',')).rev();
                todo.extend(choices.map(|it| [&word[..open], it, &word[close + 1..]].concat()));
            }
            None => done.push(word),
        }
    }
    Some(done)
}

/// The first pair of braces to close that bash expands. `{}` and `@{1}` are none.
fn innermost(word: &[Piece]) -> Option<(usize, usize)> {
    let mut opened = Vec::new();
    word.iter().enumerate().find_map(|(at, piece)| match piece {
        Piece::Bare('{') => {
            opened.push(at);
            None
        }
        Piece::Bare('}') => {
            let open = opened.pop()?;
            let inside = &word[open + 1..at];
            let is_range = matches!(inside, [Piece::Text(text)] if text.contains(".."));
            (is_range || inside.contains(&Piece::Bare(','))).then_some((open, at))
        }
        _ => None,
    })
}
