//! Guesses from the indentation where a missing `}` belongs.
//!
//! Without the guess, everything after the gap would be read one level too deep, and an editor would lose the states
//! below the one being typed. A file whose braces match is never touched.

use rowan::TextRange;

use crate::tokens::{Token, Tokens};
use crate::{Kind, SyntaxError};

struct OpenBrace {
    range: TextRange,
    /// That of the line which it is on.
    indentation: usize,
    has_indented_line: bool,
}

impl OpenBrace {
    /// Whether a line that starts with `token` is too far left to be inside it.
    fn ends_before(&self, token: Token<'_>, indentation: usize) -> bool {
        match token.text {
            "}" => indentation < self.indentation,
            // In a file with no indentation at all, it says nothing.
            _ => indentation <= self.indentation && (self.has_indented_line || self.indentation > 0),
        }
    }
}

pub fn never_closed(open: TextRange, last: TextRange) -> SyntaxError {
    let error = SyntaxError::new("syntax", "this `{` is never closed", open).help("add the missing `}`");
    if last == open { error } else { error.also(last, "it seems to end here") }
}

/// How many more braces open than close.
fn surplus(tokens: &[Token<'_>]) -> usize {
    let count = |brace: &str| tokens.iter().filter(|token| token.text == brace).count();
    count("{").saturating_sub(count("}"))
}

pub fn add_missing(input: &mut Tokens<'_>) {
    // The missing brace may be inside a string or a comment that never ends.
    if surplus(&input.tokens) == 0 || input.tokens.iter().any(|token| token.kind == Kind::Invalid) {
        return;
    }
    let written = std::mem::take(&mut input.tokens);
    for chart in written.chunk_by(|_, next| !(next.text == "scchart" && next.starts_line)) {
        let (mut missing, mut open, mut indentation) = (surplus(chart), Vec::<OpenBrace>::new(), 0);
        for token in chart.iter().copied() {
            if token.starts_line {
                let line = input.text[..usize::from(token.start)].rsplit('\n').next().unwrap_or_default();
                indentation = line.len() - line.trim_start().len();
                while let Some(brace) = open.pop_if(|brace| missing > 0 && brace.ends_before(token, indentation)) {
                    let last = input.tokens.iter().rfind(|token| token.kind != Kind::Missing).unwrap_or(&token).range();
                    input.complain(|| never_closed(brace.range, last));
                    input.tokens.push(Token { kind: Kind::Missing, text: "}", start: last.end(), starts_line: true });
                    // The parser reads no further than the last error that it can report.
                    missing = if input.errors.len() < crate::limits::ERRORS { missing - 1 } else { 0 };
                }
                open.last_mut()
                    .into_iter()
                    .for_each(|brace| brace.has_indented_line |= indentation > brace.indentation);
            }
            match token.text {
                "{" => open.push(OpenBrace { range: token.range(), indentation, has_indented_line: false }),
                "}" => drop(open.pop()),
                _ => {}
            }
            input.tokens.push(token);
        }
    }
}
