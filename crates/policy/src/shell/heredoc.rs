//! Here-documents. The grammar ends one at any line that begins like its delimiter, and overlooks
//! some of the commands in one, so the body is read here.

use tree_sitter::Node;

use super::word::is_name;
use super::{Reader, Result, Unreadable, is_space};

impl Reader<'_> {
    pub(super) fn heredoc(&mut self, node: Node) -> Result {
        let mut children: Vec<_> = node.children(&mut node.walk()).collect();
        children.retain(|child| !matches!(child.kind(), "heredoc_body" | "\n"));
        let [operator, start, ref rest @ .., end] = children[..] else {
            return Err(self.unusual(node));
        };
        let between = |a: Node, b: Node| self.script.get(a.end_byte()..b.start_byte());
        let first_line = &children[..children.len() - 1];
        let last = rest.last().copied().unwrap_or(start);

        let word = self.text(start);
        let delimiter = ["'", "\""]
            .iter()
            .find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote))
            .unwrap_or(word);
        let indent: &[char] = match operator.kind() {
            "<<" => &[],
            "<<-" => &['\t'],
            _ => return Err(self.unusual(node)),
        };
        let body = between(last, end).map(|body| body.trim_start_matches([' ', '\t']));
        let body = body.filter(|body| {
            body.starts_with('\n')
                && body.trim_end_matches(indent).ends_with('\n')
                && !body
                    .lines()
                    .any(|it| it.trim_start().starts_with(delimiter))
        });
        let is_plain = is_name(delimiter)
            && self.text(end) == delimiter
            && matches!(
                self.script.as_bytes().get(end.end_byte()),
                None | Some(b'\n')
            )
            && !self.script[node.start_byte()..last.end_byte()].contains('\n')
            && (first_line.array_windows()).all(|&[a, b]| between(a, b).is_some_and(is_space));
        let body = body
            .filter(|_| is_plain)
            .ok_or_else(|| self.unusual(node))?;

        let may_run = ["`", "$(", "${", "$[", "\\\n"];
        if word == delimiter && may_run.iter().any(|it| body.contains(it)) {
            return Err(Unreadable::Expanding);
        }
        for &child in rest {
            self.attempt(child, Self::statement);
        }
        Ok(())
    }
}
