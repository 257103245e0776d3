//! Typed views of the nodes of a `.sctx` file.

mod charts;
mod code;
mod members;

pub use charts::*;
pub use code::*;
pub use members::*;
use rowan::{NodeOrToken, TextRange};

use super::unescape;
use crate::view::views;
use crate::{Kind, Node};

views! {
    /// A name, or the path of an import.
    Name {}
    /// Text to show in place of a name.
    Label {}
    /// The annotations in front of something.
    Annotations { each: [Annotation] }
    /// `@Name value, value`.
    Annotation { name: Name, values: [AnnotationValue] }
    /// `#name value, value`.
    Pragma { name: Name, values: [AnnotationValue] }
    /// A number, a string or a word.
    AnnotationValue {}
}

/// The tokens joined, without the `^` that escapes a word, and a string without its quotes.
fn joined(node: Node<'_>) -> String {
    let mut text = String::new();
    for token in node.tokens() {
        match token.kind {
            Kind::String => return unescape(token.text),
            Kind::Punctuation if token.text == "^" => {}
            _ => text.push_str(token.text),
        }
    }
    text
}

impl Name<'_> {
    /// What it spells: `^reset` is `reset`.
    pub fn text(self) -> String {
        joined(self.0)
    }

    /// Whether it is a reserved word without a `^`.
    pub fn is_reserved(self) -> bool {
        self.0.tokens().next().is_some_and(|token| token.kind == Kind::Keyword)
    }
}

impl Label<'_> {
    /// The text between its quotes.
    pub fn text(self) -> String {
        joined(self.0)
    }
}

impl AnnotationValue<'_> {
    /// As it is written, but without quotes.
    pub fn text(self) -> String {
        joined(self.0)
    }
}

/// A node's range without its annotations, and only up to its first child of one of the kinds `before`.
fn own_range(node: Node<'_>, before: &[Kind]) -> TextRange {
    let parts = node.elements().map(|element| match element {
        NodeOrToken::Node(node) => (node.kind(), node.range()),
        NodeOrToken::Token(token) => (token.kind, token.range()),
    });
    let own = parts.filter(|(kind, _)| !kind.is_trivia() && *kind != Kind::Annotations);
    own.take_while(|(kind, _)| !before.contains(kind))
        .map(|(_, range)| range)
        .reduce(TextRange::cover)
        .unwrap_or(node.range())
}
