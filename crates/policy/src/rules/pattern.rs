//! The patterns in a rule. In all but regular expressions, `*` is any text and `|` means "or".

use std::path::Path;
use std::sync::OnceLock;

use regex::Regex;
use regex_syntax::hir::literal::{Extractor, Seq};
use serde::{Deserialize, Serialize, Serializer};

use super::Fit;
use crate::bounds::Map;
use crate::deed::{Command, Origin, UNKNOWN};

pub(crate) fn is_like(pattern: &str, text: &str) -> bool {
    pattern.split('|').any(|it| is_one_like(it, text))
}

fn is_one_like(pattern: &str, text: &str) -> bool {
    // Most comparisons end here.
    if (pattern.bytes().next()).is_some_and(|it| it != b'*' && Some(it) != text.bytes().next()) {
        return false;
    }
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text.strip_prefix(start).and_then(|it| it.strip_suffix(end));
    let after = |text, piece| str::split_once(text, piece).map(|(_, rest)| rest);
    inside.is_some_and(|it| middle.split('*').try_fold(it, after).is_some())
}

/// Many programs take `--forc` for `--force`.
pub(crate) fn abbreviates(pattern: &str, flag: &str) -> bool {
    let is_long = flag.len() > 2 && flag.starts_with("--");
    is_like(pattern, flag) || is_long && pattern.split('|').any(|it| it.starts_with(flag))
}

/// A program and its first operands, such as `git stash drop|clear`. A last `$` says that no
/// operand follows, and `./*` is any program in the checkout.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Phrase {
    program: Vec<String>,
    operands: Vec<String>,
}

impl Phrase {
    pub(crate) fn names(&self, name: &str) -> bool {
        self.program.iter().any(|it| is_one_like(it, name))
    }

    /// How many operands it spans.
    pub(crate) fn depth(&self) -> usize {
        self.operands.iter().filter(|&it| it != "$").count()
    }

    /// What is allowed must be what its name says; for a warning the name is enough.
    pub(crate) fn fit(&self, command: &Command, allows: bool) -> Fit {
        let is_local = |it: &str| {
            it.strip_prefix("./")
                .is_some_and(|it| is_one_like(it, &command.name))
        };
        let is_named = match command.origin {
            Origin::Local if self.program.iter().any(|it| is_local(it)) => true,
            Origin::Foreign if allows => self.program.contains(&command.words[0]),
            _ => self.names(&command.name),
        };
        if !is_named {
            return Fit::No;
        }
        let mut operands = command.operands.iter();
        for pattern in &self.operands {
            match (pattern.as_str(), operands.next()) {
                ("$", None) | ("*", Some(_)) => {}
                (_, Some(word)) if pattern != "$" && is_like(pattern, word) => {}
                (_, Some(word)) if word.starts_with(UNKNOWN) => return Fit::Maybe,
                (_, Some(word)) if could_become(word, pattern) => return Fit::Maybe,
                _ => return Fit::No,
            }
        }
        Fit::Yes
    }
}

/// Whether the unknown part of `word` may make it fit.
pub(super) fn could_become(word: &str, pattern: &str) -> bool {
    word.split_once(UNKNOWN).is_some_and(|(known, _)| {
        pattern.split('|').any(|it| match it.split_once('*') {
            Some((start, _)) => start.starts_with(known) || known.starts_with(start),
            None => it.starts_with(known),
        })
    })
}

impl TryFrom<String> for Phrase {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut words = text.split_whitespace();
        let program = words
            .next()
            .ok_or("this command is empty; name a program")?;
        let operands = Vec::from_iter(words.map(String::from));
        if operands.iter().any(|it| it.starts_with('-') && it != "-") {
            return Err("a command has no options; put them in `flags`, or use `exact`");
        }
        let program = program.split('|').map(String::from).collect();
        Ok(Self { program, operands })
    }
}

impl Serialize for Phrase {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let words = [&[self.program.join("|")], &self.operands[..]].concat();
        serializer.serialize_str(&words.join(" "))
    }
}

/// Without a slash, `pattern` is a name in any folder. Otherwise it counts from the root, from `~`
/// or from the checkout, and `**` is any number of folders. Case is ignored, as some systems do.
pub(super) fn is_path_like(pattern: &str, path: &Path, map: &Map) -> bool {
    let (base, pattern) = match pattern.split_once('/') {
        None if pattern == "~" => (map.home.as_path(), ""),
        None => (path.parent().unwrap_or(path), pattern),
        Some(("~", rest)) => (map.home.as_path(), rest),
        // What lies above the checkout says nothing of its files.
        Some(("**", _)) if path.starts_with(&map.checkout) => (map.checkout.as_path(), pattern),
        Some(("" | "**", _)) => (Path::new("/"), pattern),
        Some(_) => (map.checkout.as_path(), pattern),
    };
    let Ok(rest) = path.strip_prefix(base) else {
        return false;
    };
    let (pattern, rest) = (
        pattern.to_lowercase(),
        rest.to_string_lossy().to_lowercase(),
    );
    let names = |text| Vec::from_iter(str::split(text, '/').filter(|it| !matches!(*it, "" | ".")));
    are_like(&names(&pattern), &names(&rest))
}

fn are_like(patterns: &[&str], names: &[&str]) -> bool {
    match (patterns, names) {
        (["**", rest @ ..], _) => (0..=names.len()).any(|from| are_like(rest, &names[from..])),
        ([pattern, patterns @ ..], [name, names @ ..]) => {
            is_like(pattern, name) && are_like(patterns, names)
        }
        _ => patterns.is_empty() && names.is_empty(),
    }
}

/// A regular expression. Compiling one takes longer than a verdict, so that waits for a text in
/// which a match might begin.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Expression {
    source: String,
    starts: Seq,
    compiled: OnceLock<Option<Regex>>,
}

impl Expression {
    pub(super) fn fit(&self, text: &str) -> Fit {
        let occurs = |start: &[u8]| str::from_utf8(start).map_or(true, |it| text.contains(it));
        if (self.starts.literals()).is_some_and(|all| !all.iter().any(|it| occurs(it.as_bytes()))) {
            return Fit::No;
        }
        match self.compiled.get_or_init(|| Regex::new(&self.source).ok()) {
            Some(regex) => regex.is_match(text).into(),
            // It is too large.
            None => Fit::Maybe,
        }
    }
}

impl TryFrom<String> for Expression {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let cause = match regex_syntax::parse(&source) {
            Ok(_) if source.is_empty() => "it is empty".into(),
            Ok(tree) => {
                return Ok(Self {
                    source,
                    starts: Extractor::new().extract(&tree),
                    compiled: OnceLock::new(),
                });
            }
            Err(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
            Err(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
            Err(error) => error.to_string(),
        };
        Err(format!("`{source}` is no regular expression: {cause}"))
    }
}

impl Serialize for Expression {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.source)
    }
}
