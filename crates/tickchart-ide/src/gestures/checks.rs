//! Whether a gesture leaves a chart that runs.

use std::collections::BTreeSet;

use tickchart_syntax::{Kind, TextRange};

use super::draft::Draft;
use super::{Refusal, Result};
use crate::change::range_of;
use crate::files::file_name;
use crate::navigation::is_in_main_file;
use crate::syntax::{line_end, line_start};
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

/// Applies the fixes with these titles, each to the error that is then the first. Unless the gesture `is_typed`, an error
/// is in text that the user does not have in mind, and so it gets its line.
pub fn compiles(draft: &mut Draft, main: &str, titles: &[String], is_typed: bool) -> Result<(), Refusal> {
    let mut titles = titles.iter();
    while let Some((path, error)) = first_error(draft, main)? {
        let mut offered = fixes(&draft.workspace, &path, error.range);
        offered.retain(|fix| fix.diagnostic == error);
        let Some(fix) = titles.next().and_then(|title| offered.iter().find(|fix| fix.title == *title)) else {
            let mut message = sentence(&error.message, error.help.first().filter(|_| offered.is_empty()));
            if let Some(document) = draft.workspace.document(&path).filter(|_| !is_typed) {
                let (text, at) = (document.text(), error.range.start());
                let line = text[TextRange::new(line_start(text, at), line_end(text, at))].trim();
                message = format!("`{}` would then be wrong: {message}", &line[..line.floor_char_boundary(80)]);
            }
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

/// Other charts may use the files that change.
pub fn importers(draft: &Draft, main: &str) -> Result {
    let users: BTreeSet<String> = draft.changed.iter().flat_map(|path| draft.original.importers(path)).collect();
    let compiles =
        |workspace: &Workspace, path: &str| workspace.compilation(path).is_some_and(|it| it.program.is_some());
    match users.iter().find(|user| *user != main && !compiles(&draft.workspace, user) && compiles(draft.original, user))
    {
        Some(user) => Err(format!("`{}` uses this too, and would no longer compile", file_name(user))),
        None => Ok(()),
    }
}

/// That nothing leads to a state yet is no news while a chart is drawn.
pub fn new_warnings(draft: &Draft, main: &str) -> Vec<String> {
    let [before, after] = [draft.original, &draft.workspace].map(|workspace| {
        workspace.compilation(main).map(|compilation| compilation.diagnostics.clone()).unwrap_or_default()
    });
    let count = |all: &[tickchart_compiler::Diagnostic], code: &str| all.iter().filter(|it| it.code == code).count();
    let is_new = |code: &str| code != "unreachable-state" && count(&after, code) > count(&before, code);
    let new = after.iter().filter(|it| is_new(it.code) && before.iter().all(|old| old.message != it.message));
    new.map(|warning| format!("Now {}.", warning.message)).take(1).collect()
}

/// A trace lists the active states by their paths.
pub fn stale_traces(draft: &Draft, main: &str) -> Vec<String> {
    let [before, after] = [draft.original, &draft.workspace].map(|workspace| {
        let program = workspace.compilation(main).and_then(|compilation| compilation.program.clone());
        program.into_iter().flat_map(|it| it.outline.states).map(|state| state.path).collect::<BTreeSet<String>>()
    });
    let trace = format!("{}.jsonl", main.rsplit_once('.').map_or(main, |(stem, _)| stem));
    let text = draft.original.document(&trace);
    let gone = text.and_then(|it| before.difference(&after).find(|path| it.text().contains(&format!("\"{path}\""))));
    Vec::from_iter(gone.map(|path| format!("The trace `{}` still names `{path}`.", file_name(&trace))))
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
