//! Finds the text that has a name but was not understood, which a renaming would miss.

use tickchart_compiler::analysis::{LIST_METHODS, builtin_functions};
use tickchart_program::FileId;
use tickchart_syntax::{Kind, Node, View, behavior, sctx};

use super::links::Group;
use super::{document, line_of};
use crate::syntax::{descendants, is_name_part};
use crate::{Language, Place, TextRange, Workspace};

pub fn check(workspace: &Workspace, group: &Group, name: &str) -> Result<(), String> {
    let known = group.links.places();
    for path in &group.files {
        // A file that was deleted can still be listed.
        let Some(document) = document(workspace, path).ok().filter(|it| it.text().contains(name)) else { continue };
        let root = document.tree().ok_or_else(|| format!("`{path}` is too large to be searched for `{name}`"))?.root();
        let written = match document.language() {
            Some(Language::Behavior) => in_script(root, name),
            _ => in_chart(workspace, path, root, name),
        };
        let mut places = unread(root, name).chain(written).map(|range| Place { path: path.clone(), range });
        if let Some(place) = places.find(|place| !known.contains(place)) {
            let line = line_of(workspace, &place);
            return Err(format!("an error leaves open what `{name}` means at {line}; mend that first"));
        }
    }
    Ok(())
}

/// The tokens that have `name` in them, in what does not fit the grammar.
fn unread<'t>(root: Node<'t>, name: &'t str) -> impl Iterator<Item = TextRange> {
    let in_errors =
        descendants(root).filter(|(node, _)| node.kind() == Kind::Error).flat_map(|(node, _)| node.all_tokens());
    let invalid = root.all_tokens().filter(|token| token.kind == Kind::Invalid);
    let has_name = move |text: &str| {
        let mut found = text.match_indices(name);
        found.any(|(at, _)| !text[..at].ends_with(is_name_part) && !text[at + name.len()..].starts_with(is_name_part))
    };
    in_errors.chain(invalid).filter(move |token| !token.kind.is_trivia() && has_name(token.text)).map(|it| it.range())
}

fn in_script(root: Node, name: &str) -> Vec<TextRange> {
    let mention = |(node, _): (Node, Node)| match behavior::Command::cast(node).and_then(behavior::first_word) {
        Some(action) => (action.text == name && !name.eq_ignore_ascii_case("log")).then(|| action.range()),
        None => behavior::Name::cast(node).filter(|it| it.text() == name).map(View::range),
    };
    descendants(root).filter_map(mention).collect()
}

/// The names that need a declaration.
fn in_chart(workspace: &Workspace, path: &str, root: Node, name: &str) -> Vec<TextRange> {
    let is_built_in_member = matches!(name, "x" | "y" | "z" | "length" | "capacity")
        || LIST_METHODS.iter().any(|(method, _)| *method == name);
    let is_built_in_function = name == "printf" || builtin_functions().any(|(function, _)| function == name);
    let is_understood = |place: Node| {
        let start = sctx::Place::cast(place).and_then(sctx::Place::name).map(|it| it.range().start().into());
        start.and_then(|start| workspace.analysis(path)?.index.definition_at(FileId(0), start)).is_some()
    };
    let mention = |(owner, outer): (Node, Node)| {
        let needs_none = || match owner.kind() {
            Kind::Annotation | Kind::Pragma | Kind::Import | Kind::Message => true,
            Kind::HostCall => name == "print",
            Kind::Type => matches!(name, "vec2" | "vec3" | "entity"),
            Kind::Member => is_built_in_member && is_understood(outer),
            Kind::Place => matches!(name, "PI" | "self") || (is_built_in_function && outer.kind() == Kind::Call),
            _ => false,
        };
        let names = owner.all::<sctx::Name>().filter(|it| it.text() == name && !needs_none());
        names.map(View::range).collect::<Vec<_>>()
    };
    descendants(root).flat_map(mention).collect()
}
