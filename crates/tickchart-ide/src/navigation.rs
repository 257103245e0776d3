//! From a name to where it is defined, and to where it is used.

use std::collections::BTreeSet;

use tickchart_compiler::analysis::{Analysis, DefinitionId};
use tickchart_compiler::{Span, import_path};
use tickchart_syntax::{Kind, TextRange, TextSize, View, sctx};

use crate::change::range_of;
use crate::names::Names;
use crate::syntax::enclosing;
use crate::{Place, Workspace, outline};

/// Where the name at an offset is defined. For the path of an `import`, it is that file.
pub fn definitions(workspace: &Workspace, path: &str, at: TextSize) -> Vec<Place> {
    let Some(document) = workspace.document(path) else { return Vec::new() };
    let at = document.clamp(at);
    let Some(tree) = document.tree() else { return outline::definitions(workspace, path, &document, at) };
    let import = enclosing(tree.root(), TextRange::empty(at), Kind::Import).and_then(sctx::Import::cast);
    if let Some(name) = import.and_then(sctx::Import::path) {
        let imported = Place { path: import_path(path, &name.text()), range: TextRange::default() };
        return Vec::from_iter(workspace.document(&imported.path).map(|_| imported));
    }
    let Some(analysis) = workspace.analysis(path) else { return Vec::new() };
    let found = Names::new(&analysis, &document).at(at);
    Vec::from_iter(found.map(|(_, id)| Place::of(analysis.index.definitions[id.0].span, &analysis.sources)))
}

/// The uses of the name at an offset, in the whole project. A reference that binds it by its name is one.
pub fn references(workspace: &Workspace, path: &str, at: TextSize, with_definition: bool) -> Vec<Place> {
    let Some(definition) = definitions(workspace, path, at).into_iter().next() else { return Vec::new() };
    let mut mains = workspace.importers(&definition.path);
    mains.extend([path.to_owned(), definition.path.clone()]);
    let mut found = BTreeSet::new();
    for analysis in mains.iter().filter_map(|main| workspace.analysis(main)) {
        let Some(id) = id_of(&analysis, &definition) else { continue };
        let bindings = analysis.index.bindings.iter().filter(|binding| binding.actual == Some(id));
        for span in analysis.index.references_to(id).chain(bindings.map(|binding| binding.chart)) {
            let Place { path, range } = Place::of(span, &analysis.sources);
            found.insert((path, range.start(), range.end()));
        }
    }
    let uses = found.into_iter().map(|(path, start, end)| Place { path, range: TextRange::new(start, end) });
    with_definition.then_some(definition).into_iter().chain(uses).collect()
}

/// The places in this file that have the name at an offset, with the same meaning.
pub fn highlights(workspace: &Workspace, path: &str, at: TextSize) -> Vec<TextRange> {
    let Some((document, analysis)) = workspace.document(path).zip(workspace.analysis(path)) else { return Vec::new() };
    let Some((_, id)) = Names::new(&analysis, &document).at(document.clamp(at)) else { return Vec::new() };
    let spans = [analysis.index.definitions[id.0].span].into_iter().chain(analysis.index.references_to(id));
    spans.filter(|span| is_in_main_file(*span)).map(range_of).collect()
}

pub(crate) fn is_in_main_file(span: Span) -> bool {
    span.file().index() == 0
}

fn id_of(analysis: &Analysis, definition: &Place) -> Option<DefinitionId> {
    let is_there = |span: Span| range_of(span) == definition.range;
    let mut spans = analysis.index.definitions.iter().map(|each| each.span);
    spans.position(|span| is_there(span) && analysis.sources.path(span.file()) == definition.path).map(DefinitionId)
}
