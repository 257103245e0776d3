//! `send claim(self) to squad` names an input signal of whichever chart the receiver has.

use tickchart_compiler::analysis::DefinitionKind::Signal;
use tickchart_program::FileId;
use tickchart_syntax::{Node, View, sctx};

use super::former::former_names;
use super::line_of;
use super::links::Group;
use crate::syntax::descendants;
use crate::{Document, Language, Place, TextRange, TextSize, Workspace};

fn sent_names(root: Node<'_>) -> impl Iterator<Item = sctx::Name<'_>> {
    descendants(root).filter_map(|(node, _)| sctx::Message::cast(node)?.signal())
}

pub fn name_at(document: &Document, at: TextSize) -> Option<(TextRange, String)> {
    let name = sent_names(document.tree()?.root()).find(|name| name.range().contains_inclusive(at))?;
    Some((name.range(), name.text()))
}

/// What `find` gives for each chart of the project that has `name` in its text.
fn search(workspace: &Workspace, name: &str, find: impl Fn(&str, Node) -> Vec<TextRange>) -> Vec<Place> {
    let mut places = Vec::new();
    for path in workspace.charts() {
        let Some(document) = workspace.document(&path).filter(|it| it.text().contains(name)) else { continue };
        let ranges = document.tree().map(|tree| find(&path, tree.root())).unwrap_or_default();
        places.extend(ranges.into_iter().map(|range| Place { path: path.clone(), range }));
    }
    places
}

fn sends(workspace: &Workspace, name: &str) -> Vec<Place> {
    search(workspace, name, |_, root| sent_names(root).filter(|it| it.text() == name).map(View::range).collect())
}

/// The input signals of main charts that have this name, or had it.
fn receivers(workspace: &Workspace, name: &str) -> Vec<Place> {
    search(workspace, name, |path, root| {
        let bodies = root.all::<sctx::Chart>().filter_map(sctx::Chart::body);
        let mut found = Vec::new();
        for declaration in bodies.flat_map(|body| body.node().all::<sctx::Declaration>()) {
            let modifiers = declaration.head().map(sctx::DeclarationHead::modifiers).unwrap_or_default();
            for variable in declaration.variables().filter(|_| modifiers.input && modifiers.signal) {
                let had_it = former_names(&[declaration.node(), variable.node()]).any(|it| it.text() == name);
                found.extend(variable.name().filter(|own| had_it || own.text() == name).map(View::range));
            }
        }
        // Those of a referenced chart only stand for its user's.
        found.retain(|range| {
            workspace.analysis(path).is_none_or(|analysis| {
                let id = analysis.index.definition_at(FileId(0), range.start().into());
                id.is_none_or(|id| analysis.index.definitions[id.0].is_saved)
            })
        });
        found
    })
}

/// The signal that `place` sends, if it is in a message that some chart takes. Otherwise `place` itself.
pub fn receiver_of(workspace: &Workspace, place: Place, name: &str) -> Result<Place, String> {
    if workspace.document(&place.path).and_then(|it| name_at(&it, place.range.start())).is_none() {
        return Ok(place);
    }
    let all = receivers(workspace, name);
    let Some(first) = all.first() else { return Ok(place) };
    let group = Group::around(workspace, first, [name; 2])?;
    match all.iter().find(|other| !group.places.contains(other) || !group.links.definitions.contains_key(other)) {
        None => Ok(first.clone()),
        Some(other) if other == first => Err(format!(
            "`{name}` is a former name of the signal at {}; write its present name here",
            line_of(workspace, first)
        )),
        Some(other) => {
            let [first, other] = [first, other].map(|it| line_of(workspace, it));
            Err(format!("the signals at {first} and {other} both take `{name}`; rename the one that you mean"))
        }
    }
}

/// The messages that go with `group`, beside those that are in it.
pub fn sends_to_rename(
    workspace: &Workspace,
    group: &Group,
    [old, new]: [&str; 2],
    notes: &mut Vec<String>,
) -> Result<Vec<Place>, String> {
    let is_in_chart = group.places.iter().all(|place| Language::of(&place.path) == Some(Language::Sctx));
    let has_signal =
        group.places.iter().any(|it| group.links.definitions.get(it).is_some_and(|(kind, _)| *kind == Signal));
    if !is_in_chart || !(has_signal || group.kind().is_none()) {
        return Ok(Vec::new());
    }
    let is_own = |place: &Place| group.places.contains(place);
    let [(own, others), (own_before, rivals)]: [(Vec<Place>, Vec<Place>); 2] =
        [old, new].map(|name| receivers(workspace, name).into_iter().partition(is_own));
    if own.is_empty() && has_signal {
        return Ok(Vec::new());
    }
    if let Some(send) = sends(workspace, new).first().filter(|_| has_signal && own_before.is_empty()) {
        return Err(format!("as `{new}`, this signal would also take the message at {}", line_of(workspace, send)));
    }
    let mut sends = sends(workspace, old);
    match (sends.first(), others.first(), rivals.first()) {
        (Some(send), Some(other), _) => {
            let [send, other] = [send, other].map(|it| line_of(workspace, it));
            notes.push(format!(
                "Messages such as the one at {send} still say `{old}`, since the signal at {other} takes them too. \
                 They reach `{new}` by its former name."
            ));
            sends.clear();
        }
        (Some(send), None, Some(rival)) if has_signal => {
            let [send, rival] = [send, rival].map(|it| line_of(workspace, it));
            return Err(format!("as `{new}`, the message at {send} would also reach the signal at {rival}"));
        }
        _ => sends.retain(|send| !is_own(send)),
    }
    Ok(sends)
}
