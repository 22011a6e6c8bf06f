//! What lies between the nodes. The grammar skips more than bash does.

use tree_sitter::Node;

use super::{Reader, Result};

impl Reader<'_> {
    /// The children of `node`, and a flaw unless bash too would skip what is between them.
    pub(super) fn children<'t>(&mut self, node: Node<'t>) -> Vec<Node<'t>> {
        self.separated(node, is_blank).unwrap_or_else(|flaw| {
            self.found.flaw.get_or_insert(flaw);
            node.children(&mut node.walk()).collect()
        })
    }

    /// The children of `node`, if only spaces are between them.
    pub(super) fn line<'t>(&self, node: Node<'t>) -> Result<Vec<Node<'t>>> {
        self.separated(node, is_space)
    }

    pub(super) fn adjoining<'t>(&self, node: Node<'t>) -> Result<Vec<Node<'t>>> {
        self.separated(node, str::is_empty)
    }

    fn separated<'t>(&self, node: Node<'t>, by: fn(&str) -> bool) -> Result<Vec<Node<'t>>> {
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        let starts = children
            .iter()
            .map(Node::start_byte)
            .chain([node.end_byte()]);
        let ends = [node.start_byte()]
            .into_iter()
            .chain(children.iter().map(Node::end_byte));
        match ends
            .zip(starts)
            .all(|(end, start)| self.script.get(end..start).is_some_and(by))
        {
            true => Ok(children),
            false => Err(self.unusual(node)),
        }
    }

    /// Whether bash too would begin a word at `node`.
    pub(super) fn starts_a_word(&self, node: Node) -> bool {
        let before = self.script[..node.start_byte()].trim_end_matches("\\\n");
        let rest = before.strip_suffix([' ', '\t', '\n', ';', '&', '|', '(', '`']);
        before.is_empty() || rest.is_some_and(|rest| !rest.ends_with('\\'))
    }
}

pub(super) fn is_blank(gap: &str) -> bool {
    // With no blank before it, a continued line joins two words.
    !gap.starts_with('\\')
        && gap
            .replace("\\\n", "")
            .trim_matches([' ', '\t', '\n'])
            .is_empty()
}

pub(super) fn is_space(gap: &str) -> bool {
    is_blank(gap) && !gap.replace("\\\n", "").contains('\n')
}
