//! Errors and warnings that point at a line and name the fix.

use std::collections::BTreeMap;
use std::path::Path;

use unicode_width::UnicodeWidthStr;

pub(crate) type Result<T> = std::result::Result<T, Problem>;

/// How many characters an excerpt shows on either side of its caret.
const EXCERPT_REACH: usize = 60;
const MAX_QUOTED: usize = 60;
const MAX_WARNINGS: usize = 50;

/// An error or a warning, as a few lines of plain text that are safe to print:
///
/// ```text
/// squad.yml:5:5: unknown key `modle` is ignored
///   5 |     modle: opus
///     |     ^
/// help: did you mean `model`?
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Diagnostic(String);

pub(crate) const UNKNOWN_KEY: &str = "unknown key";

impl Diagnostic {
    /// On one line, for what came from no file.
    pub fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Problem::of_file(cause, help).plain()
    }

    pub fn of_file(path: &Path, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Problem::of_file(cause, help).render(path, "")
    }

    /// Points `offset` bytes into `text`, which is the file's.
    pub fn at(path: &Path, text: &str, offset: usize, cause: &str, help: &str) -> Self {
        Problem::new(Position(offset), cause, help).render(path, text)
    }

    /// Whether it warns that part of the file has no effect.
    pub fn is_of_unknown_key(&self) -> bool {
        let first = self.0.lines().next().unwrap_or_default();
        first.contains(&format!(": {UNKNOWN_KEY} "))
    }
}

/// A number of bytes from the start of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position(pub(crate) usize);

impl Position {
    pub(crate) fn split(self, text: &str) -> (&str, &str) {
        text.split_at(text.floor_char_boundary(self.0))
    }

    fn line(self, text: &str) -> usize {
        self.split(text).0.matches('\n').count() + 1
    }

    /// The line's text before this position, and from it on.
    pub(crate) fn split_line(self, text: &str) -> (&str, &str) {
        let (before, after) = self.split(text);
        (
            before.rsplit('\n').next().unwrap_or_default(),
            after.split('\n').next().unwrap_or_default(),
        )
    }

    fn excerpt(self, text: &str, gutter: usize) -> [String; 2] {
        let (before, after) = self.split_line(text);
        let before = match before.char_indices().nth_back(EXCERPT_REACH) {
            Some((start, _)) => format!("...{}", &before[start..]),
            None => before.to_owned(),
        };
        let indent = harmless(&before).width();
        let after = cut(after, EXCERPT_REACH);
        [
            format!("{:gutter$} | {before}{after}", self.line(text)),
            format!("{:gutter$} | {:indent$}^", "", ""),
        ]
    }
}

/// A [`Diagnostic`] that has not met its file yet.
#[derive(Debug)]
pub(crate) struct Problem {
    at: Option<Position>,
    /// The other half of a clash.
    other: Option<Position>,
    cause: String,
    help: String,
}

impl Problem {
    pub(crate) fn new(at: Position, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            at: Some(at),
            ..Self::of_file(cause, help)
        }
    }

    pub(crate) fn of_file(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            at: None,
            other: None,
            cause: cause.into(),
            help: help.into(),
        }
    }

    pub(crate) fn clashing_with(mut self, other: Position) -> Self {
        self.other = Some(other);
        self
    }

    /// On one line, for what came from no file.
    pub(crate) fn plain(self) -> Diagnostic {
        Diagnostic(harmless(&format!("{}; {}", self.cause, self.help)))
    }

    pub(crate) fn render(self, path: &Path, text: &str) -> Diagnostic {
        let place = self.at.map_or_else(String::new, |at| {
            let column = at.split_line(text).0.chars().count() + 1;
            format!(":{}:{column}", at.line(text))
        });
        let mut shown: Vec<_> = self.other.into_iter().chain(self.at).collect();
        shown.sort();
        shown.dedup();
        let gutter = shown
            .last()
            .map_or(0, |at| at.line(text).to_string().len() + 2);

        let mut lines = vec![format!("{}{place}: {}", path.display(), self.cause)];
        lines.extend(shown.iter().flat_map(|at| at.excerpt(text, gutter)));
        lines.push(format!("help: {}", self.help));
        let lines: Vec<_> = lines.iter().map(|line| harmless(line)).collect();
        Diagnostic(lines.join("\n"))
    }
}

/// One warning for each place, however many aliases lead there.
#[derive(Default)]
pub(crate) struct Warnings {
    by_place: BTreeMap<Option<Position>, Problem>,
    overflowed: bool,
}

impl Warnings {
    /// Takes a closure because looking for a suggestion is the costly part of a warning.
    pub(crate) fn add(&mut self, problem: impl FnOnce() -> Problem) {
        if self.overflowed {
            return;
        }
        let problem = problem();
        if self.by_place.len() < MAX_WARNINGS || self.by_place.contains_key(&problem.at) {
            self.by_place.insert(problem.at, problem);
        } else {
            self.overflowed = true;
        }
    }

    pub(crate) fn into_problems(self) -> impl Iterator<Item = Problem> {
        let rest = self.overflowed.then(|| {
            Problem::of_file(
                format!("only {MAX_WARNINGS} warnings are shown"),
                "fix these to see the rest",
            )
        });
        self.by_place.into_values().chain(rest)
    }
}

/// Text from the file, fit to stand in a sentence.
pub(crate) fn quote(text: &str) -> String {
    format!("`{}`", cut(text, MAX_QUOTED))
}

fn cut(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Replaces what would move the cursor, command the terminal or turn the text around.
fn harmless(text: &str) -> String {
    let replace = |c| match c {
        '\t' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(replace).collect()
}
