//! Goes through a tree, and asks the rules about the gap in front of each token.

use rowan::{NodeOrToken, SyntaxNode, WalkEvent};
use tickchart_syntax::{Kind, TextRange, Tree};

use super::FormatError;
use super::printer::Printer;
use super::rules::{self, Parent, Piece};
use crate::{Edit, Language};

/// The most characters, white space aside, of a body that may stay on one line.
const SHORT: usize = 100;

struct Walk<'t> {
    text: &'t str,
    language: Language,
    printer: Printer<'t>,
    /// The nodes that have printed a token, outermost first.
    open: Vec<Parent<'t>>,
    /// The nodes that the next token starts.
    starting: Vec<SyntaxNode<Kind>>,
    /// The level of the innermost item that the last token ended.
    ended_item: Option<usize>,
}

pub fn lay_out(text: &str, tree: &Tree, language: Language) -> Result<Vec<Edit>, FormatError> {
    let (printer, open) = (Printer::new(text), vec![Parent::new(Kind::File)]);
    let mut walk = Walk { text, language, printer, open, starting: Vec::new(), ended_item: None };
    let mut events = tree.cursor().preorder_with_tokens();
    while let Some(event) = events.next() {
        match event {
            WalkEvent::Enter(element) => match element.kind() {
                Kind::File | Kind::Whitespace => {}
                Kind::Comment => walk.printer.comment(element.text_range()),
                // It is in another language, and stays as it is.
                Kind::Json => {
                    events.skip_subtree();
                    walk.token(Kind::Json, element.text_range())?;
                }
                kind => match element {
                    NodeOrToken::Node(node) => walk.starting.push(node),
                    NodeOrToken::Token(token) => walk.token(kind, token.text_range())?,
                },
            },
            WalkEvent::Leave(NodeOrToken::Node(node)) if !matches!(node.kind(), Kind::File | Kind::Json) => {
                walk.leave()
            }
            WalkEvent::Leave(_) => {}
        }
    }
    walk.printer.finish(None)
}

impl Walk<'_> {
    fn token(&mut self, kind: Kind, range: TextRange) -> Result<(), FormatError> {
        let (token, line) = (Piece { kind, edge: &self.text[range], is_token: true }, self.printer.line);
        let Some(parent) = self.open.last_mut() else { return Ok(()) };
        let right = self.starting.first().map_or(token, |node| Piece { kind: node.kind(), is_token: false, ..token });
        parent.spans_lines = line > parent.line;
        let gap = rules::gap(self.language, parent, right);
        self.printer.token(range, gap, self.ended_item.take())?;
        let starts_line = self.printer.line > line;
        if parent.left.is_opener() {
            parent.has_open_line = starts_line;
        }
        for node in std::mem::take(&mut self.starting) {
            self.enter(&node, starts_line);
        }
        if let Some(parent) = self.open.last_mut() {
            parent.left = token;
        }
        Ok(())
    }

    fn enter(&mut self, node: &SyntaxNode<Kind>, starts_line: bool) {
        let Some(parent) = self.open.last() else { return };
        let kind = node.kind();
        let is_one_line = match kind {
            _ if self.language == Language::Behavior => false,
            // The branches of an `if` are laid out alike.
            Kind::Block | Kind::If if parent.kind == Kind::If => parent.is_one_line,
            Kind::Body | Kind::Block | Kind::If => is_short_line(node),
            _ => false,
        };
        // A body goes by its owner's first line, also if the line of its brace continues that.
        let is_owned = matches!(kind, Kind::Body | Kind::Block) && !starts_line;
        let level = if is_owned { parent.level } else { self.printer.level };
        self.open.push(Parent { level, line: self.printer.line, starts_line, is_one_line, ..Parent::new(kind) });
    }

    fn leave(&mut self) {
        if let (Some(node), Some(parent)) = (self.open.pop(), self.open.last_mut()) {
            parent.left = Piece { kind: node.kind, is_token: false, ..node.left };
            if node.starts_line && (node.kind == Kind::Transition || matches!(parent.kind, Kind::Body | Kind::Section))
            {
                self.ended_item.get_or_insert(node.level);
            }
        }
    }
}

/// Whether it is written on one line, is short, and has no transition and no body with several items.
fn is_short_line(node: &SyntaxNode<Kind>) -> bool {
    let mut length = 0;
    node.descendants_with_tokens().all(|element| match element {
        NodeOrToken::Token(token) => {
            length += token.text().trim().chars().take(SHORT + 1).count();
            length <= SHORT && !token.text().contains('\n')
        }
        NodeOrToken::Node(node) => match node.kind() {
            Kind::Body | Kind::Block => {
                let is_braced = node.first_child_or_token().is_some_and(|first| first.to_string() == "{");
                is_braced && node.children().filter(|item| item.kind() != Kind::Annotations).nth(1).is_none()
            }
            kind => kind != Kind::Transition,
        },
    })
}
