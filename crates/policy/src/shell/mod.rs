//! Reads a shell script into the flat list of all that it may do.
//!
//! tree-sitter's grammar is made for editors, and forgives much. So only known kinds of node are
//! accepted, and whatever it skips or takes for plain text is checked to be that for bash too.

mod compound;
mod expansion;
mod gaps;
mod heredoc;
mod word;

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use self::gaps::{is_blank, is_space};
use self::word::is_name;
pub(crate) use self::word::{Piece, Word};

/// In bytes. Linux passes no longer argument to a program.
pub(crate) const LONGEST: usize = 128 << 10;
/// A chain of `&&` nests too.
const DEEPEST: usize = 100;
/// The parser reports once in about a hundred steps. Those that mend an error count tenfold.
const REPORTS: usize = 500;
/// Statements and words, of which those in a flawed one are read again.
const MOST_ATTEMPTS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Command {
        /// The program, then its arguments.
        words: Vec<Word>,
        /// Its input surely is another command's output.
        piped: bool,
    },
    /// Sets the variable of this name.
    Assignment(String, Word),
    /// Sets it to each of these in turn, in the loop that follows.
    Each(String, Vec<Word>),
    /// A redirection from this file.
    Input(Word),
    /// A redirection to this file.
    Output(Word),
    /// What follows may be repeated, up to the matching `Done`.
    Loop,
    Done,
    /// Some of what came before runs on in a shell of its own.
    Background,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("it is longer than 128 KiB")]
    Long,
    #[error("it has too many parts, or they are nested too deeply")]
    Tangled,
    #[error("it does not parse as bash")]
    Invalid,
    #[error("its here-document may run commands; quote the delimiter, as in <<'EOF'")]
    Expanding,
    #[error("its syntax is too unusual at `{0}`")]
    Unusual(String),
}

type Result<T = ()> = std::result::Result<T, Unreadable>;

#[derive(Debug, Default)]
pub(crate) struct Script {
    /// Each comes after all that may run before it. Unless there is a flaw, none is missing.
    pub(crate) parts: Vec<Part>,
    pub(crate) flaw: Option<Unreadable>,
    /// The first use of more than commands, plain variables, conditions and loops.
    ornament: Option<Unreadable>,
}

impl Script {
    /// The parts, if it is written in the simplest terms.
    pub(crate) fn plain(self) -> Result<Vec<Part>> {
        self.flaw.or(self.ornament).map_or(Ok(self.parts), Err)
    }
}

pub(crate) fn read(script: &str) -> Script {
    let mut reader = Reader {
        script,
        found: Script::default(),
        depth: 0,
        attempts: 0,
    };
    match parse(script) {
        Ok(tree) => reader.whole(tree.root_node()),
        Err(flaw) => reader.found.flaw = Some(flaw),
    }
    reader.found
}

fn parse(script: &str) -> Result<Tree> {
    if script.len() > LONGEST {
        return Err(Unreadable::Long);
    }
    let mut parser = Parser::new();
    let bash = tree_sitter_bash::LANGUAGE.into();
    parser.set_language(&bash).expect("the versions agree");
    let mut reports = 0..REPORTS;
    let mut watch = |state: &ParseState| match reports.nth(if state.has_error() { 9 } else { 0 }) {
        Some(_) => ControlFlow::Continue(()),
        None => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut watch);
    // The grammar loses a lone dash before `<<`. Texts are taken from `script`, by position.
    let dashless = script.replace(" - ", " _ ");
    let mut source = |at: usize, _| dashless.as_bytes().get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut source, None, Some(options));
    tree.ok_or(Unreadable::Tangled)
}

struct Reader<'a> {
    script: &'a str,
    found: Script,
    depth: usize,
    attempts: usize,
}

impl<'a> Reader<'a> {
    fn whole(&mut self, root: Node) {
        let script = self.script;
        let margins = [&script[..root.start_byte()], &script[root.end_byte()..]];
        if root.has_error() || script.contains('\0') || !margins.into_iter().all(is_blank) {
            self.found.flaw = Some(Unreadable::Invalid);
        }
        self.attempt(root, Self::group);
    }

    /// What cannot be read is still searched for commands, so that it hides none that is forbidden.
    fn attempt(&mut self, node: Node, read: impl FnOnce(&mut Self, Node) -> Result) {
        self.attempts += 1;
        if self.depth >= DEEPEST || self.attempts > MOST_ATTEMPTS {
            self.found.flaw = Some(Unreadable::Tangled);
            return;
        }
        self.depth += 1;
        let before = self.found.parts.len();
        if let Err(flaw) = read(self, node) {
            self.found.flaw.get_or_insert(flaw);
            if self.found.parts.len() == before && self.found.flaw != Some(Unreadable::Tangled) {
                for child in node.named_children(&mut node.walk()) {
                    self.attempt(child, Self::statement);
                }
            }
        }
        self.depth -= 1;
    }

    fn ornament(&mut self, node: Node) {
        if self.found.ornament.is_none() {
            self.found.ornament = Some(self.unusual(node));
        }
    }

    fn statement(&mut self, node: Node) -> Result {
        match node.kind() {
            "command" => self.command(node, false),
            "test_command" => self.test(node),
            "variable_assignment" => self.assignment(node),
            // The grammar takes the descriptor in `0>a` for an argument.
            "file_redirect" | "herestring_redirect" | "heredoc_redirect"
                if self.script[..node.start_byte()].ends_with(|c: char| c.is_ascii_digit()) =>
            {
                Err(self.unusual(node))
            }
            "file_redirect" => self.redirection(node),
            "heredoc_redirect" => self.heredoc(node),
            "herestring_redirect" => match self.line(node)?[..] {
                [.., text] => {
                    self.word(text);
                    Ok(())
                }
                [] => Err(self.unusual(node)),
            },
            "declaration_command" | "unset_command" => self.declaration(node),
            "case_statement" | "case_item" => self.case(node),
            "for_statement" => self.each(node),
            "while_statement" => {
                self.found.parts.push(Part::Loop);
                self.group(node)?;
                self.found.parts.push(Part::Done);
                Ok(())
            }
            "list"
            | "pipeline"
            | "subshell"
            | "compound_statement"
            | "redirected_statement"
            | "negated_command"
            | "variable_assignments"
            | "if_statement"
            | "elif_clause"
            | "else_clause"
            | "do_group" => self.group(node),
            "comment" if self.starts_a_word(node) => Ok(()),
            // To bash, `{}` and `{a` are words.
            "{" if !self.script[node.end_byte()..].starts_with([' ', '\t', '\n']) => {
                Err(self.unusual(node))
            }
            "&" => {
                self.found.parts.push(Part::Background);
                Ok(())
            }
            "&&" | "||" | "|" | "|&" | ";" | "!" | "(" | ")" | "{" | "}" | "$(" | "<(" | ">("
            | "`" | "\n" | "if" | "then" | "elif" | "else" | "fi" | "while" | "until" | "do"
            | "done" => Ok(()),
            _ => Err(self.unusual(node)),
        }
    }

    /// Statements, and the operators and keywords between them.
    fn group(&mut self, node: Node) -> Result {
        let mut piped = false;
        for child in self.children(node) {
            match child.kind() {
                "command" => self.attempt(child, |reader, it| reader.command(it, piped)),
                _ => self.attempt(child, Self::statement),
            }
            piped = child.kind() == "|";
        }
        Ok(())
    }

    fn command(&mut self, node: Node, piped: bool) -> Result {
        if let Err(flaw) = self.line(node) {
            self.found.flaw.get_or_insert(flaw);
        }
        let (mut words, mut end) = (Vec::new(), node.start_byte());
        for child in node.children(&mut node.walk()) {
            // The grammar may run two lines together, as after `a=1 b=2`.
            let gap = self.script.get(end..child.start_byte());
            if !gap.is_some_and(is_space) {
                let words = std::mem::take(&mut words);
                self.found.parts.push(Part::Command { words, piped });
            }
            end = child.end_byte();
            match child.kind() {
                "variable_assignment" | "file_redirect" | "herestring_redirect" => {
                    self.attempt(child, Self::statement)
                }
                _ => {
                    if !self.starts_a_word(child) {
                        let flaw = self.unusual(node);
                        self.found.flaw.get_or_insert(flaw);
                    }
                    words.push(self.word(child));
                }
            }
        }
        self.found.parts.push(Part::Command { words, piped });
        Ok(())
    }

    fn assignment(&mut self, node: Node) -> Result {
        let children = self.adjoining(node)?;
        // To bash, `2=a` and `*2=a` are programs.
        let is_variable =
            |name: &str| is_name(name) && !name.starts_with(|c: char| c.is_ascii_digit());
        match &children[..] {
            [name, _, value @ ..]
                if name.kind() == "variable_name" && is_variable(self.text(*name)) =>
            {
                let value = match value {
                    [] => Word::Text(String::new()),
                    [value] => self.word(*value),
                    _ => return Err(self.unusual(node)),
                };
                self.found
                    .parts
                    .push(Part::Assignment(self.text(*name).into(), value));
                Ok(())
            }
            _ => Err(self.unusual(node)),
        }
    }

    /// Further words after the file are the command's to bash, but not to the grammar.
    fn redirection(&mut self, node: Node) -> Result {
        let mut children = self.line(node)?;
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        children.retain(|&it| it.kind() != "file_descriptor" || !is_number(self.text(it)));
        let [operator, file] = children[..] else {
            return Err(self.unusual(node));
        };
        let part = match (operator.kind(), self.word(file)) {
            (">&" | "<&", Word::Text(descriptor)) if is_number(&descriptor) => return Ok(()),
            ("<", file) => Part::Input(file),
            (">" | ">>" | ">|" | "&>" | "&>>", file) => Part::Output(file),
            _ => return Err(self.unusual(node)),
        };
        self.found.parts.push(part);
        Ok(())
    }

    fn text(&self, node: Node) -> &'a str {
        &self.script[node.byte_range()]
    }

    fn unusual(&self, node: Node) -> Unreadable {
        Unreadable::Unusual(excerpt(self.text(node)))
    }
}

/// The start of `code`, on one line.
pub(crate) fn excerpt(code: &str) -> String {
    let start = code.trim().chars().take(60);
    start
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}

#[cfg(test)]
mod tests;
