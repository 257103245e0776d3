//! The texts while a gesture changes them step by step.

use std::collections::BTreeSet;

use similar::{Algorithm, DiffTag, capture_diff_slices};
use tickchart_syntax::{Kind, TextRange, TextSize};

use super::spots::Found;
use super::{CURSOR, Outcome, Result, Spot, SpotKind};
use crate::syntax::{descendants, words};
use crate::{Change, Edit, Workspace, apply, format};

/// In the text of an edit, it stands where the thing starts that the edit makes.
pub const MADE: char = '\u{1}';

/// Likewise for a line break that no indentation may follow, since it is in a string.
pub const KEPT_BREAK: char = '\u{2}';

pub struct Draft<'a> {
    pub original: &'a Workspace,
    pub workspace: Workspace,
    pub changed: BTreeSet<String>,
    pub subject: Option<Mark>,
    pub notes: Vec<String>,
    marks: Vec<(SpotKind, String, TextSize)>,
    caret: Option<Mark>,
}

/// A place that follows the edits.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl<'a> Draft<'a> {
    pub fn new(original: &'a Workspace) -> Self {
        let (workspace, (changed, subject, notes, marks, caret)) = (original.after(&Change::new()), Default::default());
        Self { original, workspace, changed, subject, notes, marks, caret }
    }

    pub fn find(&mut self, spot: &Spot) -> Result<Mark> {
        Ok(self.mark(&Found::new(self.original, spot)?))
    }

    pub fn mark(&mut self, found: &Found) -> Mark {
        self.marks.push((found.kind, found.path.clone(), found.at));
        Mark(self.marks.len() - 1)
    }

    pub fn get(&self, mark: Mark) -> Result<Found> {
        let (kind, path, at) = self.marks[mark.0].clone();
        let document = self.workspace.document(&path).ok_or_else(|| format!("`{path}` cannot be read"))?;
        Ok(Found { kind, path, at, document })
    }

    pub fn caret(&self) -> Option<(&str, TextSize)> {
        self.caret.map(|mark| &self.marks[mark.0]).map(|(_, path, at)| (path.as_str(), *at))
    }

    pub fn edit(&mut self, path: &str, edits: impl IntoIterator<Item = Edit>) {
        self.make(path, SpotKind::Item, edits);
    }

    /// Makes edits, and gives the place of the [`MADE`] in them, which is a thing of this kind.
    pub fn make(&mut self, path: &str, kind: SpotKind, edits: impl IntoIterator<Item = Edit>) -> Mark {
        let mut edits: Vec<Edit> = edits.into_iter().collect();
        edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
        let (mut made, mut caret, mut growth) = (TextSize::new(0), None, 0i64);
        let shifted = |at: TextSize, by: i64| TextSize::new((i64::from(u32::from(at)) + by).max(0) as u32);
        let clean = |text: &str| text.replace([MADE, CURSOR], "").replace(KEPT_BREAK, "\n");
        for edit in &mut edits {
            let place =
                |sign| Some(shifted(edit.range.start(), growth) + TextSize::of(&clean(edit.text.split_once(sign)?.0)));
            (made, caret) = (place(MADE).unwrap_or(made), place(CURSOR).or(caret));
            edit.text = clean(&edit.text);
            growth += edit.growth();
        }
        for (.., at) in self.marks.iter_mut().filter(|(_, own, _)| own == path) {
            *at = shifted(*at, edits.iter().filter(|edit| edit.range.end() <= *at).map(Edit::growth).sum());
        }
        let text = self.workspace.document(path).map(|document| apply(document.text(), &edits)).unwrap_or_default();
        self.workspace.set_text(path, &text);
        self.changed.insert(path.to_owned());
        if let Some(at) = caret {
            self.marks.push((kind, path.to_owned(), at));
            self.caret = Some(Mark(self.marks.len() - 1));
        }
        self.marks.push((kind, path.to_owned(), made));
        Mark(self.marks.len() - 1)
    }

    /// Refuses text of the user's, which starts at a mark, unless it is made of whole nodes of the right kinds. A syntax
    /// error is left for later, when it can be given its fixes.
    pub fn expect(&self, start: Mark, typed: &str, is_right: fn(Kind) -> bool, what: &str) -> Result {
        let found = self.get(start)?;
        let Some(root) = found.document.tree().filter(|tree| tree.errors().is_empty()).map(|tree| tree.root()) else {
            return Ok(());
        };
        let end = found.at + TextSize::of(typed);
        let inside = words(root).map(|word| word.range()).filter(|word| word.end() > found.at && word.start() < end);
        let inside: Vec<TextRange> = inside.collect();
        let whole = inside.iter().copied().reduce(TextRange::cover).unwrap_or_default();
        let parts = descendants(root).filter(|(node, _)| is_right(node.kind())).map(|(node, _)| node.range());
        let parts: Vec<TextRange> = parts.filter(|part| whole.contains_range(*part)).collect();
        let is_covered = inside.iter().all(|word| parts.iter().any(|part| part.contains_range(*word)));
        if is_covered || self.caret.is_some() { Ok(()) } else { Err(format!("this is not {what}")) }
    }

    pub fn finish(mut self) -> Outcome {
        let mut change = Change::new();
        for path in self.changed.clone() {
            let Some(old) = self.original.document(&path) else { continue };
            if format::edits(&old).is_ok_and(|edits| edits.is_empty()) {
                let edits = self.workspace.document(&path).and_then(|new| format::edits(&new).ok());
                self.edit(&path, edits.unwrap_or_default());
            }
            let edits = self.workspace.document(&path).map(|new| line_edits(old.text(), new.text()));
            change.extend(edits.filter(|edits| !edits.is_empty()).map(|edits| (path, edits)));
        }
        let subject = self.subject.and_then(|mark| self.get(mark).ok());
        let subject = subject.and_then(|found| found.with(found.node().ok()?).spot());
        Outcome { change, subject, notes: self.notes }
    }
}

fn line_edits(old: &str, new: &str) -> Vec<Edit> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<&str>>());
    let (mut start, mut edits) = (TextSize::new(0), Vec::new());
    for step in capture_diff_slices(Algorithm::Patience, &old, &new) {
        let (tag, removed, added) = step.as_tag_tuple();
        let range = TextRange::at(start, old[removed].iter().map(|line| TextSize::of(*line)).sum());
        edits.extend((tag != DiffTag::Equal).then(|| Edit::replace(range, new[added].concat())));
        start = range.end();
    }
    edits
}

/// What the user has typed, without the signs that have a meaning here.
pub fn typed(text: &str) -> String {
    tickchart_compiler::clean_text(text).replace([MADE, KEPT_BREAK], "").trim().to_owned()
}
