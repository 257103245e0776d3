//! How a picture names a piece of the text.

use std::sync::Arc;

use line_index::WideEncoding;
use serde::{Deserialize, Serialize};
use tickchart_program::Location;
use tickchart_syntax::{Kind, Node, TextRange, TextSize, View, sctx};

use super::Result;
use crate::descriptions::name_of;
use crate::syntax::{nodes_around, words};
use crate::{Document, Language, Workspace, range_at};

/// Where something starts, as the outline's `Location` has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    /// What is meant there.
    pub kind: SpotKind,
    /// The file.
    pub path: String,
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
}

/// What a spot means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SpotKind {
    /// Also a chart.
    State,
    /// One that is not written has the place of its first state, and stands for what is around that.
    Region,
    /// A written one.
    Transition,
    /// An action or a declaration.
    Item,
}

/// An offset in one version of a file, which lies in a node of its kind and in none of that kind further inside.
#[derive(Clone)]
pub struct Found {
    pub path: String,
    pub document: Arc<Document>,
    pub kind: SpotKind,
    pub at: TextSize,
}

const GONE: &str = "this is no longer in the text";

impl Found {
    pub fn new(workspace: &Workspace, spot: &Spot) -> Result<Self> {
        let Spot { kind, path, line, column } = spot.clone();
        let document = workspace.document(&path).filter(|it| it.language() == Some(Language::Sctx)).ok_or(GONE)?;
        if document.tree().is_none_or(|tree| !tree.errors().is_empty()) {
            return Err("the text has errors; mend those first".to_owned());
        }
        let location = Location { line, column, end_line: line, end_column: column, ..Location::default() };
        let found = Self { at: range_at(&document, location).ok_or(GONE)?.start(), path, document, kind };
        let node = found.node()?;
        // What the compiler makes of a clause has a place too, but no text to edit.
        let is_exact = kind != SpotKind::State || anchor(node) == found.at;
        is_exact.then(|| found.with(node)).ok_or("this stands for a clause of its state; change that".to_owned())
    }

    pub fn text(&self) -> &str {
        self.document.text()
    }

    /// From the root to its own.
    pub fn nodes(&self) -> Result<Vec<Node<'_>>> {
        let root = self.document.tree().ok_or(GONE)?.root();
        let mut nodes = nodes_around(root, TextRange::at(self.at, TextSize::new(1)));
        let is_own = |node: &Node| match self.kind {
            SpotKind::State | SpotKind::Region => is_holder(*node),
            SpotKind::Transition => node.kind() == Kind::Transition,
            SpotKind::Item => is_item(*node),
        };
        let position = match self.kind {
            SpotKind::Item => {
                nodes.windows(2).position(|pair| pair[0].kind() != Kind::Block && is_own(&pair[1])).map(|at| at + 1)
            }
            _ => nodes.iter().rposition(is_own),
        };
        nodes.truncate(position.ok_or(GONE)? + 1);
        if self.kind == SpotKind::Region && nodes.last().is_some_and(|node| node.kind() == Kind::State) {
            nodes.truncate(nodes.len() - 2);
        }
        Ok(nodes)
    }

    pub fn node(&self) -> Result<Node<'_>> {
        self.nodes()?.pop().ok_or(GONE.to_owned())
    }

    /// The chart, state or region that it is written in; for a transition, its source.
    pub fn holder(&self) -> Result<Node<'_>> {
        self.nodes()?.into_iter().rev().skip(1).find(|node| is_holder(*node)).ok_or("a chart is in nothing".to_owned())
    }

    pub fn chart(&self) -> Result<Node<'_>> {
        self.nodes()?.into_iter().find(|node| node.kind() == Kind::Chart).ok_or(GONE.to_owned())
    }

    /// Refuses a chart or a region.
    pub fn state(&self) -> Result<sctx::State<'_>> {
        sctx::State::cast(self.node()?).ok_or("this takes a state".to_owned())
    }

    /// Another node of the same text.
    pub fn with(&self, node: Node) -> Self {
        let kind = match node.kind() {
            Kind::Chart | Kind::State => SpotKind::State,
            Kind::Region => SpotKind::Region,
            Kind::Transition => SpotKind::Transition,
            _ => SpotKind::Item,
        };
        Self { kind, at: anchor(node), ..self.clone() }
    }

    pub fn spot(&self) -> Option<Spot> {
        let lines = self.document.lines();
        let position = lines.to_wide(WideEncoding::Utf32, lines.try_line_col(self.at)?)?;
        Some(Spot { kind: self.kind, path: self.path.clone(), line: position.line + 1, column: position.col + 1 })
    }
}

pub fn is_holder(node: Node) -> bool {
    matches!(node.kind(), Kind::Chart | Kind::State | Kind::Region)
}

pub fn is_item(node: Node) -> bool {
    matches!(node.kind(), Kind::Action | Kind::Equation) || sctx::Declared::cast(node).is_some()
}

/// Its first word behind its annotations.
pub fn own_start(node: Node) -> TextSize {
    let annotations = node.first::<sctx::Annotations>().map_or(node.range().start(), |it| it.range().end());
    words(node).find(|token| token.start >= annotations).map_or(annotations, |token| token.start)
}

/// The offset that stands for a node: a chart's or a state's name, and otherwise its first word.
pub fn anchor(node: Node) -> TextSize {
    let name = name_of(node).filter(|_| matches!(node.kind(), Kind::Chart | Kind::State));
    name.map_or_else(|| own_start(node), |name| name.range().start())
}
