//! What is substituted into a word.

use tree_sitter::Node;

use super::word::{Piece, is_name, within};
use super::{Reader, Result};

impl Reader<'_> {
    pub(super) fn expansion(&mut self, node: Node, quoted: bool) -> Result<Piece> {
        let text = self.text(node).trim_start_matches([' ', '\t', '\n']);
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let variable = |name: &str| Piece::Variable {
            name: name.into(),
            quoted,
        };
        let script = match node.kind() {
            "command_substitution" if !text.starts_with("$((") => {
                // Between backquotes, bash looks for the end first, and takes out escapes.
                between("$(", ")").or(within(text, '`').filter(|it| !it.contains(['`', '\\'])))
            }
            "process_substitution" => Some(""),
            _ => None,
        };
        if let Some(script) = script {
            self.group(node)?;
            return Ok(Piece::Output(script.trim().into()));
        }
        let inside = between("${", "}").or(text.strip_prefix('$'));
        let piece = match (node.kind(), inside) {
            ("simple_expansion" | "expansion", Some(name)) if is_variable(name) => {
                // To bash, `$1a` is `${1}a`.
                let is_positional = name.starts_with(|c: char| c.is_ascii_digit());
                return Ok(if is_positional {
                    Piece::Opaque
                } else {
                    variable(name)
                });
            }
            ("simple_expansion", Some(name @ ("$" | "!" | "#" | "@" | "*"))) => variable(name),
            ("$", Some("$")) => variable("$"),
            ("expansion", Some(inside)) if let Some(name) = edited(inside) => {
                Piece::Edited(name.into())
            }
            ("arithmetic_expansion", _) if between("$((", "))").is_some_and(is_sum) => {
                Piece::Number
            }
            ("brace_expression", _) => Piece::Number,
            _ => return Err(self.unusual(node)),
        };
        self.ornament(node);
        Ok(piece)
    }
}

fn is_variable(name: &str) -> bool {
    name == "?" || is_name(name)
}

/// The name in `x:-default`, `x%.*` and the like. Other forms may assign, or evaluate a value as code.
fn edited(inside: &str) -> Option<&str> {
    let rest = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let operators = [":-", ":+", ":?", "-", "+", "#", "%", "/"];
    let is_inert = |c: char| c.is_alphanumeric() || " _-+:?#%/.*,=@$".contains(c);
    let only_edits = ["[0]", "[1]", "[@]"].contains(&rest)
        || operators.iter().any(|it| rest.starts_with(it)) && rest.chars().all(is_inert);
    inside
        .strip_suffix(rest)
        .filter(|name| only_edits && is_name(name))
}

/// Without variables, whose values bash would evaluate as code.
fn is_sum(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_digit() || " +-*/%".contains(c))
}
