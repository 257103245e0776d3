//! The formatter of `.sctx` and `.behavior` text. It changes only white space, and has one style.
//!
//! ```
//! use tickchart_ide::{Document, format::format};
//!
//! let document = Document::new("a.sctx", "scchart A{initial state On if x>1 go to On}");
//! assert_eq!(format(&document).unwrap(), "scchart A {\n  initial state On\n    if x > 1 go to On\n}\n");
//! ```
//!
//! It does not recurse, but parsing does, so the deepest charts need a stack of many megabytes.

mod file;
mod gap;
mod printer;
mod rules;
mod walk;

use std::fmt;

pub use file::{format_file, saved_like};
use rowan::{NodeOrToken, WalkEvent};
pub use tickchart_compiler::limits::FILE_BYTES;
use tickchart_syntax::{Kind, Tree};

use crate::{Document, Edit, Language, apply};

/// Why a text cannot be formatted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatError {
    /// It is neither `.sctx` nor `.behavior`.
    Language,
    /// Its bytes are not text, for this reason.
    Encoding(String),
    /// It has a syntax error, and this is the first.
    Syntax {
        /// From 1.
        line: u32,
        /// What is wrong.
        message: String,
    },
    /// It is longer than [`FILE_BYTES`], or would become so.
    TooLarge,
    /// The formatted text would not be read like the given one.
    MeaningWouldChange,
}

impl fmt::Display for FormatError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Language => formatter.write_str("only `.sctx` and `.behavior` files can be formatted"),
            Self::Encoding(reason) => formatter.write_str(reason),
            Self::Syntax { line, message } => write!(formatter, "line {line} has a syntax error: {message}"),
            Self::TooLarge => write!(formatter, "the formatted file would be larger than {} MiB", FILE_BYTES >> 20),
            Self::MeaningWouldChange => {
                formatter.write_str("formatting would change how this file is read; this is a bug in Tickchart")
            }
        }
    }
}

impl std::error::Error for FormatError {}

/// The formatted text. Its lines end in `\n`.
pub fn format(document: &Document) -> Result<String, FormatError> {
    Ok(apply(document.text(), &edits(document)?))
}

/// The edits that format the text, in order. Each replaces white space with white space, so that cursors stay.
pub fn edits(document: &Document) -> Result<Vec<Edit>, FormatError> {
    let (language, name) = match document.language() {
        Some(language @ Language::Sctx) => (language, ".sctx"),
        Some(language @ Language::Behavior) => (language, ".behavior"),
        _ => return Err(FormatError::Language),
    };
    let tree = document.tree().ok_or(FormatError::TooLarge)?;
    if let Some(error) = tree.errors().iter().min_by_key(|error| error.range.start()) {
        let line = document.lines().try_line_col(error.range.start()).map_or(0, |place| place.line) + 1;
        return Err(FormatError::Syntax { line, message: error.message.clone() });
    }
    let edits = walk::lay_out(document.text(), tree, language)?;
    let is_safe = edits.is_empty() || is_read_alike(tree, &Document::new(name, &apply(document.text(), &edits)));
    if is_safe { Ok(edits) } else { Err(FormatError::MeaningWouldChange) }
}

/// Line breaks and touching tokens decide a few parses.
fn is_read_alike(tree: &Tree, formatted: &Document) -> bool {
    formatted.tree().is_some_and(|other| other.errors().is_empty() && outline(tree).eq(outline(other)))
}

/// Where each node starts and ends, and each token that is not white space.
fn outline(tree: &Tree) -> impl Iterator<Item = (Kind, Option<String>)> {
    tree.cursor().preorder_with_tokens().filter_map(|event| match event {
        WalkEvent::Enter(NodeOrToken::Token(token)) => match token.kind() {
            Kind::Whitespace => None,
            Kind::Comment => Some((Kind::Comment, Some(token.text().replace([' ', '\t'], "")))),
            kind => Some((kind, Some(token.text().to_owned()))),
        },
        WalkEvent::Leave(NodeOrToken::Token(_)) => None,
        WalkEvent::Enter(node) => Some((node.kind(), Some(String::new()))),
        WalkEvent::Leave(node) => Some((node.kind(), None)),
    })
}

#[cfg(test)]
mod tests {
    use tickchart_syntax::behavior::parse;

    use super::is_read_alike;
    use crate::Document;

    #[test]
    fn a_layout_that_is_read_differently_is_noticed() {
        let script = |statements| format!("behavior B begin sequence {statements} end");
        let tree = parse(&script("walk // far\n home"));
        let is_alike = |statements| is_read_alike(&tree, &Document::new("b.behavior", &script(statements)));
        assert!(is_alike("walk    // far  \n\n  home"));
        assert!(!is_alike("walk\n home"));
        assert!(!is_alike("walk // far home\n"));
        assert!(!is_read_alike(&parse(&script("walk\n home")), &Document::new("b.behavior", &script("walk home"))));
    }
}
