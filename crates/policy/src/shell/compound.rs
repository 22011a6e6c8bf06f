//! The statements that are commands to bash or hold words, but have a grammar of their own.

use tree_sitter::Node;

use super::{DEEPEST, Part, Reader, Result, Unreadable, Word};

/// Between `[[` and `]]`, these evaluate a value as code.
const EVALUATING: &[&str] = &["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v", "-R"];

impl Reader<'_> {
    /// `[ -f path ]` and `[[ -f path ]]`.
    pub(super) fn test(&mut self, node: Node) -> Result {
        let [open, test, close] = self.line(node)?[..] else {
            return Err(self.unusual(node));
        };
        let is_keyword = open.kind() == "[[";
        let mut terms = Vec::new();
        self.terms(test, &mut terms, 0)?;
        if is_keyword || test.kind() != "unary_expression" || terms.len() != 2 {
            self.ornament(node);
        }
        if !terms
            .iter()
            .chain([&close])
            .all(|&it| self.starts_a_word(it))
        {
            return Err(self.unusual(node));
        }
        let mut words = vec![Word::Text("test".into())];
        for &term in &terms {
            let text = self.text(term);
            let is_number =
                |it: &Node| it.kind() == "number" || matches!(self.text(*it), "$?" | "$#");
            let is_counting = || terms.iter().all(|it| *it == term || is_number(it));
            match term.kind() {
                _ if is_keyword && EVALUATING.contains(&text) && !is_counting() => {
                    return Err(self.unusual(node));
                }
                "&&" | "||" if is_keyword => {}
                "test_operator" | "!" | "=" | "==" | "!=" | "=~" => {
                    words.push(Word::Text(text.into()))
                }
                _ => words.push(self.word(term)),
            }
        }
        if is_keyword {
            words.truncate(1);
        }
        let piped = false;
        self.found.parts.push(Part::Command { words, piped });
        Ok(())
    }

    /// The operators and operands of a test, in order.
    fn terms<'t>(&self, node: Node<'t>, terms: &mut Vec<Node<'t>>, depth: usize) -> Result {
        match node.kind() {
            _ if depth > DEEPEST => return Err(Unreadable::Tangled),
            "unary_expression" | "binary_expression" => {
                for child in self.line(node)? {
                    self.terms(child, terms, depth + 1)?;
                }
            }
            _ => terms.push(node),
        }
        Ok(())
    }

    /// `export` and `unset`. The others can make a variable evaluate what it is given.
    pub(super) fn declaration(&mut self, node: Node) -> Result {
        self.ornament(node);
        let children = self.line(node)?;
        let [keyword, ref rest @ ..] = children[..] else {
            return Err(self.unusual(node));
        };
        if !matches!(keyword.kind(), "export" | "unset")
            || !children.iter().all(|&it| self.starts_a_word(it))
        {
            return Err(self.unusual(node));
        }
        let mut words = vec![Word::Text(keyword.kind().into())];
        // Alone, it lists the environment.
        words.extend(rest.is_empty().then(|| Word::Text("-p".into())));
        for &child in rest {
            match child.kind() {
                "variable_assignment" => self.attempt(child, Self::statement),
                _ => words.push(self.word(child)),
            }
        }
        let piped = false;
        self.found.parts.push(Part::Command { words, piped });
        Ok(())
    }

    pub(super) fn each(&mut self, node: Node) -> Result {
        let (mut name, mut values) = ("", Vec::new());
        for child in self.children(node) {
            match child.kind() {
                "for" | "in" | ";" | "\n" => {}
                "variable_name" => name = self.text(child),
                "do_group" => {
                    let each = Part::Each(name.into(), std::mem::take(&mut values));
                    self.found.parts.extend([each, Part::Loop]);
                    self.attempt(child, Self::group);
                    self.found.parts.push(Part::Done);
                }
                _ => values.push(self.word(child)),
            }
        }
        Ok(())
    }

    /// A `case`, or one of its arms: words up to `in` or `)`, then statements.
    pub(super) fn case(&mut self, node: Node) -> Result {
        self.ornament(node);
        let mut is_body = false;
        for child in self.children(node) {
            match child.kind() {
                "case" | "esac" | ";;" | "|" | "(" => {}
                "in" | ")" => is_body = true,
                _ if is_body => self.attempt(child, Self::statement),
                _ => drop(self.word(child)),
            }
        }
        Ok(())
    }
}
