//! Places in files, and changes to their text.

use std::collections::BTreeMap;

use tickchart_compiler::{Sources, Span};
use tickchart_syntax::{TextRange, TextSize};

/// A stretch of one file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The file.
    pub path: String,
    /// Its bytes.
    pub range: TextRange,
}

impl Place {
    pub(crate) fn of(span: Span, sources: &Sources) -> Self {
        Self { path: sources.path(span.file()).to_owned(), range: range_of(span) }
    }
}

pub(crate) fn range_of(span: Span) -> TextRange {
    TextRange::new(TextSize::new(span.range().start as u32), TextSize::new(span.range().end as u32))
}

/// New text for a stretch of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// What goes, in the text as it is before any edit.
    pub range: TextRange,
    /// What comes in its place. Lines end in `\n`.
    pub text: String,
}

impl Edit {
    pub(crate) fn replace(range: TextRange, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub(crate) fn insert(at: TextSize, text: impl Into<String>) -> Self {
        Self::replace(TextRange::empty(at), text)
    }

    /// By how many bytes it lengthens the text.
    pub(crate) fn growth(&self) -> i64 {
        self.text.len() as i64 - i64::from(u32::from(self.range.len()))
    }

    pub(crate) fn delete(range: TextRange) -> Self {
        Self::replace(range, "")
    }
}

/// The edits of each file, by its path. Those of one file do not overlap.
pub type Change = BTreeMap<String, Vec<Edit>>;

/// The text after edits that were made for it. Insertions at one place keep their order.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut sorted: Vec<&Edit> = edits.iter().collect();
    sorted.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
    let (mut changed, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in sorted {
        changed += text.get(copied..edit.range.start().into()).unwrap_or_default();
        changed += &edit.text;
        copied = copied.max(edit.range.end().into());
    }
    changed + text.get(copied..).unwrap_or_default()
}
