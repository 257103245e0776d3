//! The tree, and positions in it.

use std::fmt;

use rowan::{GreenNode, GreenNodeData, Language, NodeOrToken, TextRange, TextSize};

use crate::{Kind, SyntaxError, View};

/// A file's syntax. Its [`Display`](fmt::Display) is the text that it was made from.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(crate) green: GreenNode,
    pub(crate) errors: Vec<SyntaxError>,
    pub(crate) is_cut_short: bool,
}

impl Tree {
    /// The node of the kind [`Kind::File`].
    pub fn root(&self) -> Node<'_> {
        Node { green: &self.green, start: TextSize::new(0) }
    }

    /// The root as one of rowan's cursors, which also know their parents and neighbours.
    pub fn cursor(&self) -> rowan::SyntaxNode<Kind> {
        rowan::SyntaxNode::new_root(self.green.clone())
    }

    /// The mistakes in the text.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }

    /// Whether a [limit](crate::limits) was passed, so that the end of the text is one token.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().all_tokens().try_for_each(|token| formatter.write_str(token.text))
    }
}

/// A node with its position. Unlike a cursor, it costs no allocation, which keeps compiling quick.
#[derive(Clone, Copy, Debug)]
pub struct Node<'t> {
    green: &'t GreenNodeData,
    start: TextSize,
}

/// A token with its position.
#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    /// What it is.
    pub kind: Kind,
    /// As it is written.
    pub text: &'t str,
    /// Its first byte.
    pub start: TextSize,
}

impl Token<'_> {
    /// Its bytes.
    pub fn range(&self) -> TextRange {
        TextRange::at(self.start, TextSize::of(self.text))
    }
}

impl<'t> Node<'t> {
    /// What it is.
    pub fn kind(self) -> Kind {
        Kind::kind_from_raw(self.green.kind())
    }

    /// Its bytes. Only the root starts or ends with a space or a comment.
    pub fn range(self) -> TextRange {
        TextRange::at(self.start, self.green.text_len())
    }

    pub(crate) fn elements(self) -> impl Iterator<Item = NodeOrToken<Self, Token<'t>>> {
        let mut next = self.start;
        self.green.children().map(move |child| {
            let start = next;
            next += child.text_len();
            match child {
                NodeOrToken::Node(green) => NodeOrToken::Node(Self { green, start }),
                NodeOrToken::Token(token) => {
                    NodeOrToken::Token(Token { kind: Kind::kind_from_raw(token.kind()), text: token.text(), start })
                }
            }
        })
    }

    /// The nodes directly inside it.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.elements().filter_map(NodeOrToken::into_node)
    }

    /// The tokens directly inside it, without spaces and comments.
    pub fn tokens(self) -> impl Iterator<Item = Token<'t>> {
        self.elements().filter_map(NodeOrToken::into_token).filter(|token| !token.kind.is_trivia())
    }

    /// Every token inside it, at any depth, with spaces and comments.
    pub fn all_tokens(self) -> impl Iterator<Item = Token<'t>> {
        let mut open = vec![self.elements()];
        std::iter::from_fn(move || {
            loop {
                match open.last_mut()?.next() {
                    Some(NodeOrToken::Token(token)) => return Some(token),
                    Some(NodeOrToken::Node(node)) => open.push(node.elements()),
                    None => drop(open.pop()),
                }
            }
        })
    }

    /// The children that are a `V`.
    pub fn all<V: View<'t>>(self) -> impl Iterator<Item = V> {
        self.children().filter_map(V::cast)
    }

    /// The first child that is a `V`.
    pub fn first<V: View<'t>>(self) -> Option<V> {
        self.all().next()
    }

    /// Whether a token with this text is directly inside it.
    pub fn has(self, text: &str) -> bool {
        self.tokens().any(|token| token.text == text)
    }
}
