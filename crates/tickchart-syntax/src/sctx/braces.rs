//! Guesses from the indentation where a missing `}` belongs.
//!
//! Without the guess, everything after the gap would be read one level too deep, and an editor would lose the states
//! below the one being typed. A file whose braces match is never touched.

use rowan::TextRange;

use crate::tokens::{Token, Tokens};
use crate::{Kind, SyntaxError};

/// A token with the indentation of the line that it is on.
type Indented<'t> = (Token<'t>, usize);

struct OpenBrace {
    range: TextRange,
    indentation: usize,
    has_indented_line: bool,
    /// The `}` that counting gives it is not too far left, so it is not the one that lacks a partner.
    is_closed: bool,
}

impl OpenBrace {
    /// Whether a line that starts with `token` is too far left to be inside it.
    fn ends_before(&self, (token, indentation): Indented<'_>) -> bool {
        match token.text {
            _ if self.is_closed => false,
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

/// How many more `brace`s there are than `partner`s.
pub fn surplus(tokens: &[Token<'_>], [brace, partner]: [&str; 2]) -> usize {
    let count = |text: &str| tokens.iter().filter(|token| token.text == text).count();
    count(brace).saturating_sub(count(partner))
}

pub fn add_missing(input: &mut Tokens<'_>) {
    // The missing brace may be inside a string or a comment that never ends.
    if surplus(&input.tokens, ["{", "}"]) == 0 || input.tokens.iter().any(|token| token.kind == Kind::Invalid) {
        return;
    }
    let written = std::mem::take(&mut input.tokens);
    for chart in written.chunk_by(|_, next| !(next.text == "scchart" && next.starts_line)) {
        add_to_chart(input, &indented(input.text, chart), surplus(chart, ["{", "}"]));
    }
}

fn indented<'t>(text: &str, tokens: &[Token<'t>]) -> Vec<Indented<'t>> {
    let with_indentation = |indentation: &mut usize, token: &Token<'t>| {
        if token.starts_line {
            let line = text[..usize::from(token.start)].rsplit('\n').next().unwrap_or_default();
            *indentation = line.len() - line.trim_start().len();
        }
        Some((*token, *indentation))
    };
    tokens.iter().scan(0, with_indentation).collect()
}

/// For each token, [`OpenBrace::is_closed`].
fn closed_braces(chart: &[Indented<'_>]) -> Vec<bool> {
    let (mut is_closed, mut open) = (vec![false; chart.len()], Vec::new());
    for (position, (token, indentation)) in chart.iter().enumerate() {
        match token.text {
            "{" => open.push(position),
            "}" => open.pop().into_iter().for_each(|brace| is_closed[brace] = *indentation >= chart[brace].1),
            _ => {}
        }
    }
    is_closed
}

fn add_to_chart<'t>(input: &mut Tokens<'t>, chart: &[Indented<'t>], mut missing: usize) {
    let (mut open, mut last) = (Vec::<OpenBrace>::new(), TextRange::default());
    for ((token, indentation), is_closed) in chart.iter().copied().zip(closed_braces(chart)) {
        if token.starts_line {
            while let Some(brace) = open.pop_if(|brace| missing > 0 && brace.ends_before((token, indentation))) {
                input.complain(|| never_closed(brace.range, last));
                input.tokens.push(Token { kind: Kind::Missing, text: "}", start: last.end(), starts_line: true });
                missing -= 1;
            }
            open.last_mut().into_iter().for_each(|brace| brace.has_indented_line |= indentation > brace.indentation);
        }
        match token.text {
            "{" => open.push(OpenBrace { range: token.range(), indentation, has_indented_line: false, is_closed }),
            "}" => drop(open.pop()),
            _ => {}
        }
        input.tokens.push(token);
        last = token.range();
    }
}
