//! The words that braces and wildcards stand for.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use crate::shell::Piece;

const MOST_BRACES: usize = 256;
/// Of folders' entries, for one pattern.
const MOST_LOOKS: usize = 10_000;

/// The files that `glob` names, as the shell would spell them. None if finding them takes long.
pub(super) fn matches(glob: &str, folder: &Path) -> Option<Vec<String>> {
    const OPTIONS: MatchOptions = MatchOptions {
        case_sensitive: true,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let (mut found, mut looks) = (vec![String::new()], 0..MOST_LOOKS);
    for step in glob.split_inclusive('/') {
        let (name, slash) = step
            .strip_suffix('/')
            .map_or((step, ""), |name| (name, "/"));
        if !name.contains(['*', '?', '[']) {
            found.iter_mut().for_each(|it| *it += step);
            continue;
        }
        // To bash, `**` is `*`.
        let mut chars = Vec::from_iter(name.chars());
        chars.dedup_by(|a, b| (*a, *b) == ('*', '*'));
        let Ok(pattern) = Pattern::new(&String::from_iter(chars).replace("[^", "[!")) else {
            return Some(Vec::new());
        };
        for parent in std::mem::take(&mut found) {
            for entry in folder
                .join(&parent)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
            {
                looks.next()?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if pattern.matches_with(&name, OPTIONS) {
                    found.push(format!("{parent}{name}{slash}"));
                }
            }
        }
    }
    found.retain(|it| folder.join(it).symlink_metadata().is_ok());
    found.sort();
    Some(found)
}

/// `a{b,c}` as `ab` and `ac`. None if they are too many.
pub(super) fn braces(word: &[Piece]) -> Option<Vec<Vec<Piece>>> {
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
