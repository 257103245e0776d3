//! Names, clauses, actions and declarations: what is edited as text.

use serde::Serialize;
use tickchart_syntax::{Kind, Node, TextRange, TextSize, View, sctx};

use super::bodies::{close_if_empty, contents, head_end, inside, open_up, prepend, take_out};
use super::draft::{Draft, MADE, typed};
use super::spots::{Found, is_item};
use super::{Result, Spot, SpotKind};
use crate::descriptions::name_of;
use crate::lines::{indented, insert_after, last_alike};
use crate::syntax::indentation;
use crate::{Edit, Workspace};

/// The texts of a state, a region or a transition, exactly as they are written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Parts {
    /// Without a `^`.
    pub name: String,
    /// What follows a state's name.
    pub clauses: String,
    /// Without `if`.
    pub guard: String,
    /// Without `do`.
    pub effects: String,
    /// Its actions, declarations and equations. For a state that refers to a chart, those of that chart.
    pub items: Vec<Item>,
}

/// An action, a declaration or an equation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    /// Its place.
    pub spot: Spot,
    /// Whether it is no declaration.
    pub is_action: bool,
    /// With its annotations.
    pub text: String,
}

/// What to put into the fields of an editor.
pub fn parts(workspace: &Workspace, spot: &Spot) -> Option<Parts> {
    let mut draft = Draft::new(workspace);
    let mark = draft.find(spot).ok()?;
    let found = draft.get(mark).ok()?;
    let (text, node) = (found.text(), found.node().ok()?);
    let behind_word = |part: Option<Node>| part.map_or("", |part| text[part.range()][2..].trim_start()).to_owned();
    let owner = inside(&mut draft, mark).and_then(|owner| draft.get(owner)).ok()?;
    let item = |node: Node| {
        let (is_action, text) = (sctx::Declared::cast(node).is_none(), owner.text()[node.range()].to_owned());
        Some(Item { spot: owner.with(node).spot()?, is_action, text })
    };
    Some(Parts {
        name: name_in(node).filter(|_| node.kind() != Kind::Transition).map(sctx::Name::text).unwrap_or_default(),
        clauses: text[clauses(node).unwrap_or_default()].trim().to_owned(),
        guard: behind_word(node.first::<sctx::Trigger>().map(View::node)),
        effects: behind_word(node.first::<sctx::Effects>().map(View::node)),
        items: contents(owner.node().ok()?).filter(|node| is_item(*node)).filter_map(item).collect(),
    })
}

/// Its own name, or the only one that it declares.
fn name_in(node: Node<'_>) -> Option<sctx::Name<'_>> {
    let mut variables = node.all::<sctx::Variable>();
    node.first().or_else(|| variables.next().filter(|_| variables.next().is_none())?.name())
}

/// From the end of a state's name or label to the end of its head.
fn clauses(holder: Node) -> Option<TextRange> {
    let start = holder.first::<sctx::Label>().map(View::node).or(name_of(holder))?.range().end();
    matches!(holder.kind(), Kind::State | Kind::Chart).then(|| TextRange::new(start, head_end(holder).max(start)))
}

pub fn set_clauses(draft: &mut Draft, state: &Spot, text: &str) -> Result {
    let (state, text) = (draft.find(state)?, typed(text));
    let found = draft.get(state)?;
    let range = clauses(found.node()?).ok_or("only a state has clauses")?;
    let written = if text.is_empty() { String::new() } else { format!(" {MADE}{text}") };
    let start = draft.make(&found.path, SpotKind::State, [Edit::replace(range, written)]);
    draft.subject = Some(state);
    let changed = draft.get(state)?;
    let is_whole = changed.document.tree().is_some_and(|tree| tree.errors().is_empty());
    let end = draft.get(start)?.at + TextSize::of(&text);
    match text.is_empty() || !is_whole || draft.caret().is_some() || head_end(changed.node()?) == end {
        true => Ok(()),
        false => Err("this is not just clauses".to_owned()),
    }
}

pub fn rename(draft: &mut Draft, at: &Spot, name: &str) -> Result {
    let mark = draft.find(at)?;
    let found = draft.get(mark)?;
    let node = found.node()?;
    draft.subject = Some(mark);
    let Some(old) = name_in(node).filter(|_| at.kind == found.kind && at.kind != SpotKind::Transition) else {
        let word = node.tokens().find(|token| matches!(token.text, "region" | "dataflow"));
        let word = word.ok_or("this has no one name to change")?;
        draft.edit(&found.path, [Edit::insert(word.range().end(), format!(" {}", super::bodies::spelt(name)?))]);
        return Ok(());
    };
    let renamed = crate::rename::rename(draft.original, &found.path, old.range().start(), name)?;
    renamed.charts.into_iter().for_each(|(path, edits)| draft.edit(&path, edits));
    draft.notes = renamed.notes;
    let files = renamed.traces.keys().map(|path| crate::files::file_name(path));
    draft.notes.extend(files.map(|file| format!("The trace `{file}` still has the old name.")));
    Ok(())
}

fn is_one_item(kind: Kind) -> bool {
    use Kind::{Action, Declaration, Enumeration, Equation, Extern, Function, Record};
    matches!(kind, Action | Declaration | Enumeration | Equation | Extern | Function | Record)
}

/// A declaration goes behind those like it, and an action behind all.
pub fn add(draft: &mut Draft, parent: &Spot, text: &str) -> Result {
    let (parent, text) = (draft.find(parent)?, typed(text));
    if text.is_empty() {
        return Err("type an action or a declaration".to_owned());
    }
    let holder = inside(draft, parent)?;
    open_up(draft, holder)?;
    let (found, alone) =
        (draft.get(holder)?, sctx::parse(&format!("scchart Any {{\n{}\n}}", text.replace(super::CURSOR, ""))));
    let first = alone.root().first::<sctx::Chart>().and_then(|chart| contents(chart.node()).next());
    let (node, marked) = (found.node()?, format!("{MADE}{text}"));
    let previous = match first.and_then(sctx::Declared::cast) {
        Some(_) => node.first::<sctx::Body>().and_then(|body| last_alike(body.node(), &text)),
        None => contents(node).take_while(|item| is_item(*item)).last(),
    };
    let edit = previous
        .map_or_else(|| prepend(&found, &marked), |it| Ok(insert_after(found.text(), it.range(), &marked, false)))?;
    let start = draft.make(&found.path, SpotKind::Item, [edit]);
    draft.subject = Some(parent);
    let margin = indentation(draft.get(start)?.text(), draft.get(start)?.at).to_owned();
    draft.expect(start, indented(&text, &margin).trim_start(), is_one_item, "an action or a declaration")
}

pub fn set(draft: &mut Draft, item: &Spot, text: &str) -> Result {
    let (found, text) = (Found::new(draft.original, item)?, typed(text));
    if text.is_empty() {
        return delete(draft, item);
    }
    draft.subject = Some(draft.mark(&found.with(found.holder()?)));
    let start =
        draft.make(&found.path, SpotKind::Item, [Edit::replace(found.node()?.range(), format!("{MADE}{text}"))]);
    draft.expect(start, &text, is_one_item, "an action or a declaration")
}

/// Of an item or a transition.
pub fn delete(draft: &mut Draft, spot: &Spot) -> Result {
    let found = Found::new(draft.original, spot)?;
    let holder = draft.mark(&found.with(found.holder()?));
    draft.edit(&found.path, [take_out(found.text(), found.node()?)]);
    draft.subject = Some(holder).filter(|_| found.holder().is_ok_and(|holder| holder.kind() != Kind::Region));
    if spot.kind == SpotKind::Item { close_if_empty(draft, holder) } else { Ok(()) }
}
