//! One word of a command: its quotes, its escapes and what is substituted into it.

use glob::Pattern;
use tree_sitter::Node;

use super::{Reader, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Text(String),
    /// It stands for the files that match, or else for `text`.
    Glob {
        glob: String,
        text: String,
    },
    /// Only running the script would tell. It may be several words, or none.
    Unknown(Vec<Piece>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Text(String),
    /// One of `*?[]{},`, outside quotes.
    Bare(char),
    Variable {
        name: String,
        quoted: bool,
    },
    /// Made from the variable of this name, as in `${name:-default}`.
    Edited(String),
    /// What this script prints.
    Output(String),
    Number,
    Opaque,
}

impl Word {
    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Glob { .. } | Self::Unknown(_) => None,
        }
    }
}

#[derive(Default)]
struct Spelling {
    text: String,
    glob: String,
    pieces: Vec<Piece>,
    has_wildcard: bool,
    is_unknown: bool,
}

impl Spelling {
    fn literal(&mut self, text: &str) {
        self.text += text;
        self.glob += &Pattern::escape(text);
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => *last += text,
            _ => self.pieces.push(Piece::Text(text.into())),
        }
    }

    fn unknown(&mut self, piece: Piece) {
        self.is_unknown = true;
        self.pieces.push(piece);
    }

    fn bare(&mut self, text: &str) -> Option<()> {
        let mut chars = text.chars();
        while let Some(c) = chars.next() {
            match c {
                '\\' => self.literal(&chars.next().filter(|&c| c != '\n')?.to_string()),
                '*' | '?' => {
                    self.has_wildcard = true;
                    self.text.push(c);
                    self.glob.push(c);
                    self.pieces.push(Piece::Bare(c));
                }
                '{' | '}' | '[' | ']' => self.unknown(Piece::Bare(c)),
                ',' if self.is_unknown => self.pieces.push(Piece::Bare(c)),
                '~' if self.pieces.is_empty()
                    && matches!(chars.clone().next(), None | Some('/')) =>
                {
                    let name = "HOME".into();
                    self.unknown(Piece::Variable { name, quoted: true })
                }
                '~' if self.text.is_empty() || self.text.ends_with(['=', ':']) => {
                    self.unknown(Piece::Opaque)
                }
                _ if " \t\n'\"`$<>|&;()".contains(c) => return None,
                _ => self.literal(c.encode_utf8(&mut [0; 4])),
            }
        }
        Some(())
    }

    /// What is between double quotes, where the grammar has seen no expansion.
    fn quoted(&mut self, text: &str) -> Option<()> {
        let begins_expansion = |c: &char| c.is_alphanumeric() || "_({[@*#?$!-\\".contains(*c);
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '\\' => match chars.next()? {
                    '\n' => {}
                    c @ ('$' | '`' | '"' | '\\') => self.literal(&c.to_string()),
                    c => self.literal(&format!("\\{c}")),
                },
                '`' | '"' => return None,
                '$' if chars.peek().is_some_and(begins_expansion) => return None,
                _ => self.literal(c.encode_utf8(&mut [0; 4])),
            }
        }
        Some(())
    }

    fn finish(self) -> Word {
        let Self { text, glob, .. } = self;
        match (self.is_unknown, self.has_wildcard) {
            (true, _) => Word::Unknown(self.pieces),
            (_, true) => Word::Glob { glob, text },
            _ => Word::Text(text),
        }
    }
}

impl Reader<'_> {
    /// The commands that are substituted into it become parts of the script.
    pub(super) fn word(&mut self, node: Node) -> Word {
        let mut word = Word::Unknown(vec![Piece::Opaque]);
        self.attempt(node, |reader, node| {
            let mut spelling = Spelling::default();
            reader.spell(node, &mut spelling)?;
            word = spelling.finish();
            Ok(())
        });
        word
    }

    fn spell(&mut self, node: Node, word: &mut Spelling) -> Result {
        let text = self.text(node);
        let understood = match node.kind() {
            "command_name" | "concatenation" => {
                let pieces = self.adjoining(node)?;
                return pieces.into_iter().try_for_each(|it| self.spell(it, word));
            }
            "string" => return self.string(node, word),
            "word" | "number" if !text.starts_with('#') || !self.starts_a_word(node) => {
                word.bare(text).is_some()
            }
            "raw_string" => within(text, '\'').map(|text| word.literal(text)).is_some(),
            "ansi_c_string" => {
                word.unknown(Piece::Opaque);
                ends_at_its_last_quote(text)
            }
            "variable_name" | "test_operator" | "extglob_pattern" | "regex" | "==" | "=~" => {
                self.ornament(node);
                !text.starts_with('#') && word.bare(text).is_some()
            }
            _ => return self.expansion(node, false).map(|piece| word.unknown(piece)),
        };
        understood.then_some(()).ok_or_else(|| self.unusual(node))
    }

    fn string(&mut self, node: Node, word: &mut Spelling) -> Result {
        within(self.text(node), '"').ok_or_else(|| self.unusual(node))?;
        let mut from = node.start_byte() + 1;
        let plain = |reader: &Self, word: &mut Spelling, range| {
            let text = reader.script.get(range);
            (text.and_then(|text| word.quoted(text))).ok_or_else(|| reader.unusual(node))
        };
        for child in node.named_children(&mut node.walk()) {
            // The grammar takes `$ name` for a variable.
            let text = self.text(child).trim_start().strip_prefix('$');
            let is_price = text.is_some_and(|rest| rest.starts_with([' ', '\t', '\n']));
            if child.kind() != "string_content" && !is_price {
                // The grammar may take the second half of `$$` for the start of an expansion.
                if self.script[..child.start_byte()].ends_with('$') {
                    return Err(self.unusual(node));
                }
                plain(self, word, from..child.start_byte())?;
                // The grammar counts the blanks before an expansion as part of it.
                let text = self.text(child);
                let blanks = &text[..text.len() - text.trim_start().len()];
                if !blanks.is_empty() {
                    word.literal(blanks);
                }
                word.unknown(self.expansion(child, true)?);
                from = child.end_byte();
            }
        }
        plain(self, word, from..node.end_byte() - 1)
    }
}

pub(super) fn within(text: &str, quote: char) -> Option<&str> {
    text.strip_prefix(quote)?.strip_suffix(quote)
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// In `$'\\'` the grammar takes the last quote for an escaped one, and reads on.
fn ends_at_its_last_quote(text: &str) -> bool {
    let inside = text.strip_prefix('$').and_then(|text| within(text, '\''));
    inside.is_some_and(|inside| {
        let rest = inside.replace(r"\\", "").replace(r"\'", "");
        !rest.contains('\'') && !rest.ends_with('\\')
    })
}
