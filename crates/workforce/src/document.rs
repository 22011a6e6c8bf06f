//! A Markdown file, parted into its frontmatter and the rest.

use std::ops::Range;

use crate::outline::Outline;
use crate::spot::Spot;
use crate::{Diagnostic, Result};

pub(crate) struct Document {
    /// On the lines that it has in the file.
    pub(crate) yaml: String,
    /// All else, at the offsets that it has in the file.
    markdown: String,
    fenced: Range<usize>,
}

impl Document {
    /// For a file whose frontmatter matters, so that one left open is an error.
    pub(crate) fn strict(spot: &Spot, text: &str) -> Result<Self> {
        match opening(text) {
            Some(start) if closing(text, start).is_none() => Err(Diagnostic::at(
                spot.shown(),
                text,
                start,
                "this frontmatter never ends",
                "put a line with `---` after its last key",
            )),
            _ => Ok(Self::new(text)),
        }
    }

    pub(crate) fn new(text: &str) -> Self {
        let fenced = opening(text).and_then(|start| Some(start..closing(text, start)?));
        let fenced = fenced.unwrap_or_default();
        let mut yaml = "\n".repeat(text[..fenced.start].lines().count() + 1);
        let mut inner = text[fenced.clone()]
            .split_inclusive('\n')
            .skip(1)
            .peekable();
        while let Some(line) = inner.next().filter(|_| inner.peek().is_some()) {
            yaml.push_str(line);
        }
        let mut markdown = text.to_owned();
        markdown.replace_range(fenced.clone(), &"\n".repeat(fenced.len()));
        Self {
            yaml,
            markdown,
            fenced,
        }
    }

    pub(crate) fn outline(&self) -> Outline<'_> {
        Outline::parse(&self.markdown)
    }

    /// What a model should read.
    pub(crate) fn body(&self) -> String {
        let before = self.markdown[..self.fenced.start].trim();
        let after = self.markdown[self.fenced.end..].trim();
        format!("{before}\n\n{after}").trim().into()
    }
}

fn lines(text: &str, mut offset: usize) -> impl Iterator<Item = (Range<usize>, &str)> {
    text[offset..].split_inclusive('\n').map(move |line| {
        offset += line.len();
        (offset - line.len()..offset, line.trim_end())
    })
}

/// Frontmatter may follow a title. What tells it from a horizontal rule is its first key.
fn opening(text: &str) -> Option<usize> {
    let mut lines = lines(text, 0).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let ((fence, first), (_, second)) = (lines.next()?, lines.next()?);
    let is_key = |key: &str| {
        key.chars()
            .all(|c| c.is_alphanumeric() || "_-\"' ".contains(c))
    };
    let has_key = second
        .split_once(':')
        .is_some_and(|(key, _)| is_key(key) && !key.trim().contains(' '));
    let is_at_top = text[..fence.start].trim().is_empty();
    (first == "---" && (has_key || (is_at_top && closing(text, fence.start).is_some())))
        .then_some(fence.start)
}

fn closing(text: &str, opening: usize) -> Option<usize> {
    let mut lines = lines(text, opening).skip(1);
    lines.find_map(|(range, line)| matches!(line, "---" | "...").then_some(range.end))
}
