//! What the text means but does not say: priorities, and bindings that go by name.

use tickchart_syntax::{Kind, Node, TextSize, View, sctx};

use crate::change::range_of;
use crate::descriptions::name_of;
use crate::names::Names;
use crate::navigation::is_in_main_file;
use crate::syntax::{descendants, enclosing};
use crate::{Language, Workspace};

/// More names than this in one hint would push the line off the screen.
const SHOWN_BINDINGS: usize = 4;

/// A few words to show between two characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// Where.
    pub at: TextSize,
    /// The words.
    pub label: String,
    /// What they mean, as plain text.
    pub tooltip: String,
    /// Whether they need a space before them.
    pub pad_left: bool,
    /// Whether they need a space after them.
    pub pad_right: bool,
}

/// In source order.
pub fn hints(workspace: &Workspace, path: &str) -> Vec<Hint> {
    let Some((document, analysis)) = workspace.document(path).zip(workspace.analysis(path)) else { return Vec::new() };
    let Some(root) = document.tree().map(|tree| tree.root()) else { return Vec::new() };
    let names = Names::new(&analysis, &document);
    let mut hints = match document.language() {
        Some(Language::Behavior) => implicit_inputs(names, root),
        _ => descendants(root).flat_map(|(node, _)| priorities(node)).chain(bindings(names, root)).collect(),
    };
    hints.sort_by_key(|hint| hint.at);
    hints
}

fn before(at: TextSize, label: String, tooltip: String) -> Hint {
    Hint { at, label, tooltip, pad_left: false, pad_right: true }
}

/// Numbers a state's transitions, and the branches of a fallback.
fn priorities(node: Node) -> Vec<Hint> {
    let numbered = |nodes: Vec<Node>, what: &str| {
        let hint = |(number, node): (usize, &Node)| {
            let tooltip = format!("Priority {number} of {}: the first {what} wins.", nodes.len());
            before(node.range().start(), format!("{number}:"), tooltip)
        };
        (1..).zip(&nodes).filter(|_| nodes.len() > 1).map(hint).collect::<Vec<Hint>>()
    };
    let mut hints = numbered(node.all::<sctx::Transition>().map(View::node).collect(), "transition that can be taken");
    if node.all::<sctx::Clause>().any(|clause| clause.node().has("fallback")) {
        let branches = node.first::<sctx::Body>().into_iter().flat_map(sctx::Body::states);
        hints.extend(numbered(branches.map(View::node).collect(), "branch that succeeds"));
    }
    hints
}

fn bindings(names: Names, root: Node) -> Vec<Hint> {
    let here: Vec<_> = names.analysis.index.bindings.iter().filter(|binding| is_in_main_file(binding.chart)).collect();
    let hint = |group: &[&tickchart_compiler::analysis::ImplicitBinding]| {
        let chart = range_of(group[0].chart);
        let mut bound: Vec<&str> = group.iter().map(|binding| names.get(binding.formal).name.as_str()).collect();
        bound.dedup();
        let tooltip = format!("Bound to what has the same name here: {}", bound.join(", "));
        let more = if bound.len() > SHOWN_BINDINGS { ", …" } else { "" };
        let list = bound[..bound.len().min(SHOWN_BINDINGS)].join(", ") + more;
        let holder = enclosing(root, chart, Kind::Reference)
            .or_else(|| enclosing(root, chart, Kind::Variable))
            .or_else(|| Some(enclosing(root, chart, Kind::Declaration)?.first::<sctx::Variable>()?.node()))?;
        let (at, label) = match holder.tokens().find(|token| token.text == ")") {
            Some(closer) if holder.first::<sctx::Binding>().is_some() => (closer.start, format!(", {list}")),
            Some(closer) => (closer.start, list),
            None => (holder.range().end(), format!("({list})")),
        };
        Some(Hint { at, label, tooltip, pad_left: false, pad_right: false })
    };
    here.chunk_by(|a, b| a.chart == b.chart).filter_map(hint).collect()
}

/// In `.behavior`, a name that is only read is an input.
fn implicit_inputs(names: Names, root: Node) -> Vec<Hint> {
    let definers = descendants(root).filter(|(node, _)| matches!(node.kind(), Kind::Variable | Kind::Behavior));
    let declared: rustc_hash::FxHashSet<_> = definers.filter_map(|(node, _)| name_of(node)).map(Node::range).collect();
    let implicit = names
        .all()
        .map(|id| names.get(id))
        .filter(|it| it.ty.is_some())
        .map(|it| range_of(it.span))
        .filter(|range| !declared.contains(range));
    let tooltip = "This name is not declared, so the game sets it.";
    implicit.map(|range| before(range.start(), "input float".to_owned(), tooltip.to_owned())).collect()
}
