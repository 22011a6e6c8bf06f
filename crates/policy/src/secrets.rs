//! Finds keys, tokens and passwords that are written out.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    placeholders: Vec<String>,
    secret: Vec<Secret>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Secret {
    name: String,
    /// In lower case. Without one of these in the text, the expression is not even compiled.
    hints: Vec<String>,
    /// Its group is the secret.
    regex: String,
    /// It has no telltale form, so it must look random.
    #[serde(default)]
    vague: bool,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| toml::from_str(include_str!("../data/secrets.toml")).expect("it is tested"));

/// `text` with its secrets masked.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut found = Vec::from_iter(find(text).map(|(_, range)| range));
    if found.is_empty() {
        return text.into();
    }
    found.sort_by_key(|range| range.start);
    let (mut masked, mut done) = (String::new(), 0);
    for range in found {
        if range.start >= done {
            masked += &text[done..range.start];
            masked += "[redacted]";
        }
        done = done.max(range.end);
    }
    (masked + &text[done..]).into()
}

/// The kind of each secret, and where it is.
pub(crate) fn find(text: &str) -> impl Iterator<Item = (&'static str, Range<usize>)> {
    let lower = text.to_ascii_lowercase();
    let is_hinted = move |secret: &&Secret| secret.hints.iter().any(|it| lower.contains(it));
    (CATALOGUE.secret.iter().filter(is_hinted)).flat_map(move |secret| {
        (secret.compiled().captures_iter(text.as_bytes()))
            .filter_map(|groups| Some(groups.get(1)?.range()))
            .filter(|range| text.get(range.clone()).is_some_and(|it| secret.is_real(it)))
            .map(|range| (secret.name.as_str(), range))
    })
}

impl Secret {
    fn compiled(&self) -> &Regex {
        let compile = || RegexBuilder::new(&self.regex).unicode(false).build();
        self.compiled
            .get_or_init(|| compile().expect("it is tested"))
    }

    fn is_real(&self, value: &str) -> bool {
        // A long key may hold a short word by chance.
        let lower = value.to_ascii_lowercase();
        let is_made_up = |it: &String| lower.contains(it) && (it.len() > 4 || value.len() < 200);
        !CATALOGUE.placeholders.iter().any(is_made_up) && (!self.vague || looks_random(value))
    }
}

/// Names and sentences seldom change between letters and digits, or to a capital.
fn looks_random(value: &str) -> bool {
    let changes = value.as_bytes().array_windows().filter(|[a, b]| {
        a.is_ascii_digit() != b.is_ascii_digit() || a.is_ascii_lowercase() && b.is_ascii_uppercase()
    });
    value.contains(|c: char| c.is_ascii_digit()) && changes.count() * 4 >= value.len()
}

#[test]
fn every_expression_has_one_group() {
    for secret in &CATALOGUE.secret {
        assert_eq!(secret.compiled().captures_len(), 2, "{}", secret.name);
    }
}
