//! Quick fixes. Each kind of diagnostic proposes changes, and those are offered that cure it when they are tried.

mod declarations;
mod placement;
mod scripts;
mod structure;
mod syntax;
mod words;

use tickchart_compiler::Severity;
use tickchart_syntax::{Node, TextRange, TextSize};

use crate::{Change, Diagnostic, Document, Edit, Language, Workspace, diagnostics};

/// Each proposal that is tried costs a compilation.
const MOST_TRIED: usize = 24;

/// A change that cures a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What it does, such as "Declare `input bool alarm`".
    pub title: String,
    /// What it cures.
    pub diagnostic: Diagnostic,
    /// Its edits.
    pub change: Change,
    /// Whether it is the likeliest cure of that.
    pub is_preferred: bool,
}

/// One diagnostic, and the changes that may cure it, the likeliest first.
struct Proposals<'a> {
    workspace: &'a Workspace,
    path: &'a str,
    document: &'a Document,
    diagnostic: &'a Diagnostic,
    found: Vec<(String, Change)>,
}

impl<'a> Proposals<'a> {
    fn text(&self) -> &'a str {
        self.document.text()
    }

    /// The text that the diagnostic points at.
    fn written(&self) -> &'a str {
        &self.text()[self.diagnostic.range]
    }

    /// The diagnostic's places in this file, the main one first.
    fn ranges(&self) -> Vec<TextRange> {
        let others = self.diagnostic.related.iter().filter(|(place, _)| place.path == self.path);
        [self.diagnostic.range].into_iter().chain(others.map(|(place, _)| place.range)).collect()
    }

    fn root(&self) -> Option<Node<'a>> {
        Some(self.document.tree()?.root())
    }

    fn add(&mut self, title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) {
        self.add_in(self.path, title, edits);
    }

    fn add_in(&mut self, path: &str, title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) {
        let change = Change::from([(path.to_owned(), edits.into_iter().collect())]);
        if self.found.iter().all(|(_, other)| *other != change) {
            self.found.push((title.into(), change));
        }
    }
}

/// The fixes for the diagnostics that touch a range.
pub fn fixes(workspace: &Workspace, path: &str, range: TextRange) -> Vec<Fix> {
    let Some(document) = workspace.document(path) else { return Vec::new() };
    let (all, mut fixes, mut tries) = (diagnostics(workspace, path), Vec::<Fix>::new(), 0..MOST_TRIED);
    for diagnostic in all.iter().filter(|diagnostic| diagnostic.range.intersect(range).is_some()) {
        if document.text().get(std::ops::Range::<usize>::from(diagnostic.range)).is_none() {
            continue;
        }
        let mut proposals = Proposals { workspace, path, document: &document, diagnostic, found: Vec::new() };
        words::propose(&mut proposals);
        match document.language() {
            Some(Language::Sctx) => {
                structure::propose(&mut proposals);
                declarations::propose(&mut proposals);
            }
            Some(Language::Behavior) => _ = scripts::propose(&mut proposals),
            _ => {}
        }
        let tried = proposals.found.into_iter().zip(tries.by_ref()).map(|(proposal, _)| proposal);
        let cures = tried.filter(|(_, change)| cures(workspace, path, change, diagnostic, &all));
        fixes.extend(cures.enumerate().map(|(position, (title, change))| Fix {
            // What takes something away is never a safe guess, unless that was no part of the language.
            is_preferred: position == 0 && (diagnostic.code == "syntax" || !title.starts_with("Remove")),
            title,
            diagnostic: diagnostic.clone(),
            change,
        }));
    }
    fixes
}

/// Whether the diagnostic goes, and no new error comes in its place or in the new text. One that comes elsewhere was
/// hidden by it.
fn cures(workspace: &Workspace, path: &str, change: &Change, cured: &Diagnostic, before: &[Diagnostic]) -> bool {
    let after = diagnostics(&workspace.after(change), path);
    let is_alike = |a: &Diagnostic, b: &Diagnostic| (a.code, &a.message) == (b.code, &b.message);
    let count = |all: &[Diagnostic], one: &Diagnostic| all.iter().filter(|other| is_alike(other, one)).count();
    let edits = change.get(path).map_or(&[][..], Vec::as_slice);
    let touched: Vec<TextRange> =
        edits.iter().map(|edit| edit.range).chain([cured.range]).map(|range| moved(range, edits)).collect();
    let is_new_error = |other: &Diagnostic| {
        // A word that is spelt right at last can only then be found wrong in other ways.
        let was_hidden = (cured.suggestion.is_some() && ![cured.code, "syntax", "type"].contains(&other.code))
            // Only a chart that is found can lack bindings, and one that it lacks is reported at a time.
            || (other.code == "binding" && matches!(cured.code, "binding" | "unknown-chart"))
            // Only what can be read can be found to stand in the wrong place.
            || (cured.code == "syntax" && other.code == "syntax" && !other.message.starts_with("expected"));
        other.severity == Severity::Error
            && !was_hidden
            && count(&after, other) > count(before, other)
            && (other.code == cured.code && other.code != "syntax"
                || touched.iter().any(|range| range.intersect(other.range).is_some()))
    };
    !workspace.cancellation().is_set() && count(&after, cured) < count(before, cured) && !after.iter().any(is_new_error)
}

/// Where a range is after edits, with all that they put in it or at its ends.
fn moved(range: TextRange, edits: &[Edit]) -> TextRange {
    let shifted = |offset: TextSize, is_before: &dyn Fn(&Edit) -> bool| {
        let shift: i64 = edits.iter().filter(|edit| is_before(edit)).map(Edit::growth).sum();
        TextSize::new((i64::from(u32::from(offset)) + shift).max(0) as u32)
    };
    let start = shifted(range.start(), &|edit| edit.range.start() < range.start() && edit.range.end() <= range.start());
    TextRange::new(start, shifted(range.end(), &|edit| edit.range.end() <= range.end()).max(start))
}
