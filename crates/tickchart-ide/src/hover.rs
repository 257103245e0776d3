//! What to say about the text under the pointer.

use tickchart_compiler::analysis::DefinitionKind;
use tickchart_syntax::{Kind, TextRange, TextSize};

use crate::change::range_of;
use crate::descriptions::{Descriptions, markdown, type_name};
use crate::names::Names;
use crate::navigation::is_in_main_file;
use crate::syntax::{is_name_part, run_at, words_before};
use crate::{Workspace, vocabulary};

/// A declaration or a type, with what is known about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The text that it is about.
    pub range: TextRange,
    /// In the file's language.
    pub code: String,
    /// Markdown.
    pub doc: String,
}

/// Describes the name, the word of the language, or else the expression at an offset.
pub fn hover(workspace: &Workspace, path: &str, at: TextSize) -> Option<Hover> {
    let (document, analysis) = (workspace.document(path)?, workspace.analysis(path)?);
    let (names, at) = (Names::new(&analysis, &document), document.clamp(at));
    if let Some((range, id)) = names.at(at) {
        let (definition, description) = (names.get(id), Descriptions::new(names).of(names.get(id)));
        let mut code = description.code;
        if definition.kind == DefinitionKind::Chart {
            code.extend(description.parameters.iter().map(|(_, formal)| format!("\n  {formal}")));
        }
        return Some(Hover { range, code, doc: markdown(&description.doc) });
    }
    let root = document.tree()?.root();
    if root.all_tokens().find(|token| token.range().contains(at)).is_some_and(|token| token.kind == Kind::Comment) {
        return None;
    }
    let range = run_at(document.text(), at, is_name_part);
    let before = words_before(root, range.end());
    if before.last().is_some_and(|word| word.range() == range)
        && let Some(entry) = vocabulary::explain(document.language()?, &before)
    {
        return Some(Hover { range, code: entry.code, doc: entry.doc.to_owned() });
    }
    let types = analysis.index.types.iter().filter(|(span, _)| is_in_main_file(*span));
    let around = types.map(|(span, ty)| (range_of(*span), ty)).filter(|(range, _)| range.contains(at));
    let (range, ty) = around.min_by_key(|(range, _)| range.len())?;
    Some(Hover { range, code: type_name(ty).to_owned(), doc: String::new() })
}
