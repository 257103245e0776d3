//! The stretches of a file that an editor can hide.

use tickchart_syntax::{Kind, Node, TextRange, TextSize};

use crate::Workspace;
use crate::syntax::{descendants, line_start, starts_line};

/// Several lines, of which the first stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    /// From somewhere in the first line to somewhere in the last that is hidden.
    pub range: TextRange,
    /// What they hold.
    pub kind: FoldKind,
}

/// What a fold holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is what it is named after")]
pub enum FoldKind {
    Block,
    Comment,
    Imports,
}

/// In source order. A closing brace or `end` on a line of its own stays visible.
pub fn folds(workspace: &Workspace, path: &str) -> Vec<Fold> {
    let document = workspace.document(path);
    let Some((text, root)) = document.as_ref().and_then(|it| Some((it.text(), it.tree()?.root()))) else {
        return Vec::new();
    };
    let blocks = descendants(root).filter_map(|(node, _)| block(text, node));
    let imports = root.children().filter(|node| node.kind() == Kind::Import).map(Node::range).reduce(TextRange::cover);
    let mut folds: Vec<Fold> = (blocks.map(|range| Fold { range, kind: FoldKind::Block }))
        .chain(imports.map(|range| Fold { range, kind: FoldKind::Imports }))
        .chain(comments(text, root).into_iter().map(|range| Fold { range, kind: FoldKind::Comment }))
        .filter(|fold| text[fold.range].contains('\n'))
        .collect();
    folds.sort_by_key(|fold| fold.range.start());
    folds.dedup_by_key(|fold| line_start(text, fold.range.start()));
    folds
}

fn block(text: &str, node: Node) -> Option<TextRange> {
    let start = match node.kind() {
        Kind::Body | Kind::Block | Kind::List | Kind::Json | Kind::Section | Kind::Behavior => node.range().start(),
        Kind::Enumeration => node.tokens().next()?.start,
        // A state without braces hides its transitions.
        Kind::State if node.children().all(|child| child.kind() != Kind::Body) => node.tokens().next()?.start,
        _ => return None,
    };
    let is_closer = |text: &str| text == "}" || text.eq_ignore_ascii_case("end");
    let closer = node.tokens().last().filter(|last| is_closer(last.text) && starts_line(text, last.start));
    let end = closer.and_then(|closer| line_start(text, closer.start).checked_sub(TextSize::new(1)));
    Some(TextRange::new(start, end.unwrap_or(node.range().end()).max(start)))
}

/// Comments on lines of their own that follow each other are one.
fn comments(text: &str, root: Node) -> Vec<TextRange> {
    let mut runs: Vec<TextRange> = Vec::new();
    for comment in root.all_tokens().filter(|token| token.kind == Kind::Comment && starts_line(text, token.start)) {
        let adjoins =
            |last: &&mut TextRange| text[TextRange::new(last.end(), comment.start)].trim_matches([' ', '\t']) == "\n";
        match runs.last_mut().filter(adjoins) {
            Some(last) => *last = last.cover(comment.range()),
            None => runs.push(comment.range()),
        }
    }
    runs
}
