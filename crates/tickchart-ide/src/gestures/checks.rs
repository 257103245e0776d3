//! Whether a gesture leaves a chart that runs.

use tickchart_syntax::Kind;

use super::draft::Draft;
use super::{Refusal, Result};
use crate::change::range_of;
use crate::navigation::is_in_main_file;
use crate::{Diagnostic, Severity, Workspace, diagnostics, fixes};

pub fn syntax(draft: &Draft) -> Result {
    for document in draft.changed.iter().filter_map(|path| draft.workspace.document(path)) {
        if let Some(error) = document.tree().and_then(|tree| tree.errors().first()) {
            return Err(sentence(&error.message, error.help.as_ref()));
        }
    }
    Ok(())
}

fn sentence(message: &str, help: Option<&String>) -> String {
    help.map_or_else(|| message.to_owned(), |help| format!("{message}; {help}"))
}

/// Applies the fixes with these titles, each to the error that is then the first.
pub fn compiles(draft: &mut Draft, main: &str, titles: &[String]) -> Result<(), Refusal> {
    let mut titles = titles.iter();
    while let Some((path, error)) = first_error(draft, main)? {
        let mut offered = fixes(&draft.workspace, &path, error.range);
        offered.retain(|fix| fix.diagnostic == error);
        let Some(fix) = titles.next().and_then(|title| offered.iter().find(|fix| fix.title == *title)) else {
            let message = sentence(&error.message, error.help.first().filter(|_| offered.is_empty()));
            return Err(Refusal { message, fixes: offered.into_iter().map(|fix| fix.title).collect() });
        };
        fix.change.iter().for_each(|(path, edits)| draft.edit(path, edits.clone()));
    }
    Ok(())
}

fn first_error(draft: &Draft, main: &str) -> Result<Option<(String, Diagnostic)>> {
    let compilation = draft.workspace.compilation(main).ok_or("the chart cannot be read")?;
    let mut errors = compilation.diagnostics.iter().filter(|error| error.severity == Severity::Error);
    // Other errors may only follow from one of syntax.
    let Some(error) = errors.clone().find(|error| error.code == "syntax").or_else(|| errors.next()) else {
        return Ok(None);
    };
    let path = compilation.sources.path(error.span().file());
    let mut known = diagnostics(&draft.workspace, path).into_iter();
    let is_it = |it: &Diagnostic| it.range == range_of(error.span()) || it.is_unfinished;
    let found = known.find(|it| it.code == error.code && is_it(it));
    found.map(|found| Some((path.to_owned(), found))).ok_or_else(|| sentence(&error.message, error.help.first()))
}

/// A property is only read when it is proved, so a name that it loses would go unnoticed until then.
pub fn properties(draft: &Draft, main: &str) -> Result {
    let [before, after] = [draft.original, &draft.workspace].map(|workspace| names_in_properties(workspace, main));
    match before.iter().find(|(_, name)| before.len() > after.len() && after.iter().all(|(_, other)| other != name)) {
        Some((line, name)) => Err(format!("the property in line {line} needs `{name}` where it is; change that first")),
        None => Ok(()),
    }
}

/// Each with its line.
fn names_in_properties(workspace: &Workspace, main: &str) -> Vec<(u32, String)> {
    let Some((document, analysis)) = workspace.document(main).zip(workspace.analysis(main)) else { return Vec::new() };
    let tokens = document.tree().into_iter().flat_map(|tree| tree.root().all_tokens());
    let strings: Vec<_> = tokens.filter(|token| token.kind == Kind::String).map(|token| token.range()).collect();
    let spans = analysis.index.references.iter().map(|reference| reference.span).filter(|span| is_in_main_file(*span));
    let quoted = spans.filter(|span| strings.iter().any(|string| string.contains_range(range_of(*span))));
    quoted.map(|span| (analysis.sources.location(span).line, analysis.sources.slice(span).to_owned())).collect()
}
