//! What a lexer gives the parser.

use std::ops::Range;

use rowan::{TextRange, TextSize};

use crate::{Kind, SyntaxError, limits};

/// A token that the grammar sees.
#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub start: TextSize,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn range(self) -> TextRange {
        TextRange::at(self.start, if self.kind == Kind::Missing { TextSize::new(0) } else { TextSize::of(self.text) })
    }
}

pub fn text_range(bytes: Range<usize>) -> TextRange {
    TextRange::new(TextSize::new(bytes.start as u32), TextSize::new(bytes.end as u32))
}

/// A text cut into pieces. The tokens and the trivia together cover every byte.
pub struct Tokens<'t> {
    pub text: &'t str,
    pub tokens: Vec<Token<'t>>,
    pub trivia: Vec<(Kind, TextRange)>,
    pub errors: Vec<SyntaxError>,
    is_at_line_start: bool,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, tokens: Vec::new(), trivia: Vec::new(), errors: Vec::new(), is_at_line_start: true }
    }

    pub fn push(&mut self, kind: Kind, bytes: Range<usize>) {
        let (text, range) = (&self.text[bytes.clone()], text_range(bytes));
        if kind.is_trivia() {
            self.is_at_line_start |= kind == Kind::Whitespace && text.contains('\n');
            self.trivia.push((kind, range));
        } else {
            let starts_line = std::mem::take(&mut self.is_at_line_start);
            self.tokens.push(Token { kind, text, start: range.start(), starts_line });
        }
    }

    pub fn complain(&mut self, error: impl FnOnce() -> SyntaxError) {
        if self.errors.len() < limits::ERRORS {
            self.errors.push(error());
        }
    }
}

/// The length of the text up to the end of its first line.
pub fn rest_of_line(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// The position of the first `quote` that no backslash escapes.
pub fn closing_quote(text: &str, quote: u8) -> Option<usize> {
    let mut is_escaped = false;
    text.bytes().position(|byte| {
        let closes = byte == quote && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    })
}

/// The quotes that word processors and other languages put around text.
pub const OTHER_QUOTES: [char; 6] = ['“', '”', '„', '‘', '’', '\''];

/// The length of the text up to and with the first of [`OTHER_QUOTES`] on its first line.
pub fn through_other_quote(text: &str) -> Option<usize> {
    let (at, found) = text.char_indices().find(|(_, each)| *each == '\n' || OTHER_QUOTES.contains(each))?;
    (found != '\n').then_some(at + found.len_utf8())
}
