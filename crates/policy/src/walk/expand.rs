//! The arguments that words become, as far as that can be known without running anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use glob::Pattern;

use super::patterns::{braces, matches};
use crate::bounds::Map;
use crate::deed::UNKNOWN;
use crate::shell::{Piece, Word};

const MOST_SETTINGS: usize = 1000;
const MOST_WORDS: usize = 2000;
/// In bytes.
const MOST_TEXT: usize = 256 << 10;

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
        Piece::Variable { name, .. } | Piece::Edited(name) => Some(name.as_str()),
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
        let (mut args, mut size) = (Vec::new(), 0);
        for word in words {
            let before = args.len();
            match word {
                Word::Text(text) => args.push(text.clone()),
                Word::Glob { glob, text } => {
                    args.push(text.clone());
                    args.extend(matches(glob, &self.folder)?);
                }
                Word::Unknown(pieces) => {
                    for pieces in braces(pieces)? {
                        args.extend(self.join(&pieces, map)?);
                    }
                }
            }
            size += args[before..].iter().map(String::len).sum::<usize>();
            if args.len() > MOST_WORDS || size > MOST_TEXT {
                return None;
            }
        }
        Some(args)
    }

    fn join(&self, pieces: &[Piece], map: &Map) -> Option<Vec<String>> {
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
        let mut args = vec![text];
        if is_pattern && is_known {
            args.extend(matches(&glob, &self.folder)?);
        }
        Some(args)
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
            Piece::Edited(_) | Piece::Opaque => UNKNOWN.into(),
        }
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
