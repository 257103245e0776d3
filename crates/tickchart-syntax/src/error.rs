//! Mistakes in the text.

use rowan::TextRange;

/// Text that does not fit the grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The kind of mistake, such as `syntax` or `reserved-word`.
    pub code: &'static str,
    /// What is wrong, in one line.
    pub message: String,
    /// Where it is wrong.
    pub range: TextRange,
    /// Other places that matter, each with a remark.
    pub related: Vec<(TextRange, &'static str)>,
    /// What to do about it.
    pub help: Option<String>,
}

impl SyntaxError {
    pub(crate) fn new(code: &'static str, message: impl Into<String>, range: TextRange) -> Self {
        Self { code, message: message.into(), range, related: Vec::new(), help: None }
    }

    pub(crate) fn also(mut self, range: TextRange, remark: &'static str) -> Self {
        self.related.push((range, remark));
        self
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
