//! Layers of context, fitted to a budget. No file is read here.

use std::path::PathBuf;

use serde::Serialize;

/// No tokenizer suits every vendor, so tokens are estimated.
const BYTES_PER_TOKEN: usize = 4;
/// Less of a layer than this tells a model nothing.
const SMALLEST_PART: usize = 200;
const CUT: &str = "[cut to fit the budget]";

#[derive(Debug, Serialize)]
pub struct Prompt {
    #[serde(rename = "prompt")]
    pub text: String,
    pub tokens: usize,
    pub budget: usize,
    pub layers: Vec<Layer>,
}

#[derive(Debug, Serialize)]
pub struct Layer {
    pub name: &'static str,
    pub source: PathBuf,
    pub tokens: usize,
    pub kept_tokens: usize,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Loaded,
    Cut,
    /// The budget was used up.
    Dropped,
    /// The agent's role is not given it.
    Withheld,
}

/// What a layer does when it does not fit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fit {
    Always,
    KeepStart,
    /// For a file that grows at its end.
    KeepEnd,
    Never,
}

pub(crate) struct Draft {
    pub(crate) name: &'static str,
    pub(crate) source: PathBuf,
    pub(crate) text: String,
    pub(crate) fit: Fit,
}

impl Prompt {
    /// The first layer that does not fit is cut, and all after it are dropped, however small:
    /// none may take the place of one that matters more.
    pub(crate) fn fit(drafts: Vec<Draft>, budget: usize) -> Self {
        let (mut text, mut is_full) = (String::new(), false);
        let mut layers = Vec::new();
        for draft in drafts {
            let heading = format!("# {} ({})\n\n", draft.name, draft.source.display());
            let section = |body: &str| format!("{heading}{body}\n\n");
            let whole = section(&draft.text);
            let room = budget
                .saturating_mul(BYTES_PER_TOKEN)
                .saturating_sub(text.len());
            let (fate, kept) = match draft.fit {
                Fit::Never => (Fate::Withheld, String::new()),
                fit if fit == Fit::Always || (!is_full && whole.len() <= room) => {
                    (Fate::Loaded, whole.clone())
                }
                fit => {
                    let room = room.saturating_sub(section(CUT).len() + 1);
                    match std::mem::replace(&mut is_full, true) || room < SMALLEST_PART {
                        true => (Fate::Dropped, String::new()),
                        false => (Fate::Cut, section(&cut(&draft.text, room, fit))),
                    }
                }
            };
            text.push_str(&kept);
            layers.push(Layer {
                name: draft.name,
                source: draft.source,
                tokens: tokens(&whole),
                kept_tokens: tokens(&kept),
                fate,
            });
        }
        text.truncate(text.trim_end().len());
        Self {
            tokens: tokens(&text),
            text,
            budget,
            layers,
        }
    }
}

/// Between lines, unless that would waste most of the room.
fn cut(text: &str, room: usize, fit: Fit) -> String {
    let is_enough = |lines: &&str| lines.len() >= room / 2;
    if fit == Fit::KeepEnd {
        let end = &text[text.ceil_char_boundary(text.len().saturating_sub(room))..];
        let lines = end.split_once('\n').map(|(_, lines)| lines);
        format!("{CUT}\n{}", lines.filter(is_enough).unwrap_or(end))
    } else {
        let start = &text[..text.floor_char_boundary(room)];
        let lines = start.rsplit_once('\n').map(|(lines, _)| lines);
        format!("{}\n{CUT}", lines.filter(is_enough).unwrap_or(start))
    }
}

fn tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}
