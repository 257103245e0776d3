//! Writes former names: `@Was "Old"` in SCCharts, and `was "Old"` in a `.behavior`.

use tickchart_syntax::{Kind, Node, View, behavior, sctx};

use super::spelling::quoted;
use crate::syntax::nodes_around;
use crate::{Document, Edit, Language, TextRange, TextSize};

/// The edits that give the definition whose name is at `name` a `former` name or dotted path. From now on it is called
/// `present`, so if that is among its former names, `former` takes its place. No edit overlaps `name`.
pub(crate) fn add_former_name(document: &Document, name: TextRange, former: &str, present: &str) -> Vec<Edit> {
    let Some(root) = document.tree().map(|tree| tree.root()) else { return Vec::new() };
    let Some([outer, owner]) = around(root, name) else { return Vec::new() };
    let is_script = document.language() == Some(Language::Behavior);
    let known: Vec<(TextRange, String)> = match is_script {
        true => owner
            .all::<behavior::FormerName>()
            .filter_map(|it| Some((it.node().tokens().last()?.range(), it.text())))
            .collect(),
        false => former_names(&[holder(outer, owner), owner]).map(|it| (it.range(), it.text())).collect(),
    };
    let (literal, position) = (quoted(former), |wanted: &str| known.iter().find(|(_, text)| text == wanted));
    match (position(present), known.first()) {
        _ if position(former).is_some() => Vec::new(),
        (Some((range, _)), _) => vec![Edit::replace(*range, literal)],
        _ if is_script && matches!(owner.kind(), Kind::Variable | Kind::Behavior) => {
            vec![Edit::insert(known.last().map_or(name, |(range, _)| *range).end(), format!(" was {literal}"))]
        }
        _ if is_script => vec![declaration(document.text(), root, &format!("input float {present} was {literal}"))],
        (None, Some((first, _))) => vec![Edit::insert(first.start(), format!("{literal}, "))],
        (None, None) => annotation(document.text(), outer, owner, &literal),
    }
}

/// The node that has the name at `name`, behind the one around that.
fn around(root: Node<'_>, name: TextRange) -> Option<[Node<'_>; 2]> {
    if let [.., outer, owner, _] = nodes_around(root, name)[..] { Some([outer, owner]) } else { None }
}

/// The values of `@Was` in front of some nodes.
pub(super) fn former_names<'t>(nodes: &[Node<'t>]) -> impl Iterator<Item = sctx::AnnotationValue<'t>> {
    let annotations =
        nodes.iter().filter_map(|node| node.first::<sctx::Annotations>()).flat_map(sctx::Annotations::each);
    let is_was = |it: &sctx::Annotation| it.name().is_some_and(|name| name.text().eq_ignore_ascii_case("Was"));
    annotations.filter(is_was).flat_map(sctx::Annotation::values)
}

/// What the annotation stands in front of: for the only variable of a declaration, that declaration.
fn holder<'t>(outer: Node<'t>, owner: Node<'t>) -> Node<'t> {
    let is_alone =
        matches!(outer.kind(), Kind::Declaration | Kind::Record) && outer.all::<sctx::Variable>().nth(1).is_none();
    if is_alone && owner.kind() == Kind::Variable { outer } else { owner }
}

/// It comes behind any other annotations.
fn annotation(text: &str, outer: Node, owner: Node, literal: &str) -> Vec<Edit> {
    let holder = holder(outer, owner);
    let others = holder.first::<sctx::Annotations>().map_or(holder.range().start(), |it| it.range().end());
    let own = holder.all_tokens().find(|token| token.start >= others && !token.kind.is_trivia());
    let start = own.map_or(others, |token| token.start);
    let indentation = text[..start.into()].rsplit('\n').next().filter(|line| line.trim().is_empty());
    let gap = indentation.filter(|_| owner.kind() == Kind::Chart).map_or(" ".to_owned(), |space| format!("\n{space}"));
    vec![Edit::insert(start, format!("@Was {literal}{gap}"))]
}

/// Adds a line below a script's other declarations, for an input that has none.
fn declaration(text: &str, root: Node, line: &str) -> Edit {
    let Some(last) = root.all::<behavior::Declaration>().last() else {
        return Edit::insert(TextSize::new(0), format!("{line}\n\n"));
    };
    let rest = text[last.range().end().into()..].lines().next().unwrap_or_default();
    let is_comment = rest.trim_start().starts_with(['/', '#']);
    Edit::insert(last.range().end() + TextSize::of(if is_comment { rest } else { "" }), format!("\n{line}"))
}
