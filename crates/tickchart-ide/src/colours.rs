//! What each name in a file is, for semantic colours.

use tickchart_compiler::analysis::DefinitionKind;
use tickchart_syntax::{Kind, TextRange};

use crate::Workspace;
use crate::change::range_of;
use crate::descriptions::Descriptions;
use crate::names::Names;
use crate::navigation::is_in_main_file;
use crate::syntax::{descendants, words};

/// One name in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour {
    /// Within one line.
    pub range: TextRange,
    /// What it means.
    pub kind: DefinitionKind,
    /// Whether it is defined here.
    pub is_definition: bool,
    /// Whether it is a constant or an input.
    pub is_read_only: bool,
}

/// In source order, and none overlaps another.
pub fn colours(workspace: &Workspace, path: &str) -> Vec<Colour> {
    let Some((document, analysis)) = workspace.document(path).zip(workspace.analysis(path)) else { return Vec::new() };
    let names = Names::new(&analysis, &document);
    let mut descriptions = Descriptions::new(names);
    let defined = names.all().map(|id| (names.get(id).span, id, true));
    let used = analysis.index.references.iter().map(|reference| (reference.span, reference.definition, false));
    let here = defined.chain(used).filter(|(span, ..)| is_in_main_file(*span));
    let mut found: Vec<_> = here.map(|(span, id, is_definition)| (range_of(span), id, is_definition)).collect();
    // A line that is being typed keeps its colours. Each name there is looked up by itself, so only some are.
    let errors = document.tree().into_iter().flat_map(|tree| descendants(tree.root()));
    let broken = errors.filter(|(node, _)| node.kind() == Kind::Error).flat_map(|(node, _)| words(node));
    let guessed = broken.filter(|word| word.kind == Kind::Word).take(32).filter_map(|word| names.at(word.start));
    found.extend(guessed.map(|(range, id)| (range, id, false)));
    found.retain(|(range, ..)| !range.is_empty() && !document.text()[*range].contains('\n'));
    found.sort_by_key(|(range, ..)| range.start());
    found.dedup_by(|(next, ..), (kept, ..)| next.start() < kept.end());
    let colour = |(range, id, is_definition)| {
        let (definition, kind) = (names.get(id), names.get(id).kind);
        let is_read_only = matches!(kind, DefinitionKind::Constant | DefinitionKind::EnumValue)
            || (kind == DefinitionKind::Variable && descriptions.of(definition).is_input);
        Colour { range, kind, is_definition, is_read_only }
    };
    found.into_iter().map(colour).collect()
}
