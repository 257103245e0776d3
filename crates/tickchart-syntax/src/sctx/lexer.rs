//! Tokens.

use logos::Logos;

use crate::tokens::{OTHER_QUOTES, Tokens, closing_quote, rest_of_line, text_range, through_other_quote};
use crate::{Kind, SyntaxError};

#[derive(Clone, Copy, Logos)]
enum Lexeme {
    #[regex(r"[ \t\r\n\x0b\x0c\u{a0}\u{2000}-\u{200b}\u{202f}\u{3000}\u{feff}]+")]
    Whitespace,
    /// With the letters of other scripts too, so that such a name gets one error and not several.
    #[regex(r"[A-Za-z_\u{c0}-\u{1fff}\u{3040}-\u{d7ff}][A-Za-z0-9_\u{c0}-\u{1fff}\u{3040}-\u{d7ff}]*'*")]
    Word,
    #[regex(r"[0-9]+|0[xX][0-9a-fA-F]+")]
    Int,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?f?|[0-9]+([eE][+-]?[0-9]+f?|f)")]
    Float,
    #[token("\"")]
    Quote,
    #[token("`")]
    Backtick,
    #[regex(r"[-+*/%&|^<>=!]=?|<<=?|>>>?=?|&&|\|\||\+\+|--|->|!&|[~?:;,.@#(){}\[\]]")]
    Punctuation,
    #[token("//")]
    LineComment,
    #[token("/*")]
    BlockComment,
}

/// Whether a word is reserved, so that as a name it needs a `^`.
#[rustfmt::skip]
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "_" | "abort" | "auto" | "bool" | "class" | "clock" | "combine" | "connector" | "const" | "dataflow"
            | "deferred" | "delayed" | "do" | "during" | "else" | "entry" | "enum" | "exit" | "extends" | "extern"
            | "false" | "fby" | "final" | "float" | "for" | "global" | "go" | "goto" | "history" | "host" | "if"
            | "immediate" | "import" | "initial" | "input" | "int" | "is" | "join" | "label" | "max" | "method" | "min"
            | "null" | "ode" | "once" | "output" | "override" | "period" | "policy" | "pre" | "print" | "private"
            | "protected" | "public" | "pure" | "random" | "randomize" | "ref" | "region" | "reset" | "return"
            | "scchart" | "schedule" | "seq" | "sfby" | "signal" | "state" | "static" | "string" | "strong" | "struct"
            | "suspend" | "this" | "to" | "true" | "undefined" | "val" | "violation" | "void" | "weak" | "while"
    )
}

pub fn lex(text: &str) -> Tokens<'_> {
    let (mut lexer, mut tokens) = (Lexeme::lexer(text), Tokens::new(text));
    // Once a kind of quote has found no partner, none further on will. Not looking again keeps this linear.
    let mut lacks_a_partner = [false; 2];
    while let Some(lexeme) = lexer.next() {
        let (start, rest) = (lexer.span().start, lexer.remainder());
        let mut never_ends = |what: &str, closer: &str, length: usize| {
            let error = || SyntaxError::new("syntax", format!("this {what} never ends"), text_range(start..start + 1));
            tokens.complain(|| error().help(format!("close it with {closer}")));
            (Kind::Invalid, length)
        };
        let mut quoted = |quote: u8| {
            let lacks = &mut lacks_a_partner[usize::from(quote == b'`')];
            let end = if *lacks { None } else { closing_quote(rest, quote) };
            *lacks = end.is_none();
            end
        };
        let (kind, more) = match lexeme {
            Ok(Lexeme::Whitespace) => (Kind::Whitespace, 0),
            Ok(Lexeme::Word) if is_keyword(lexer.slice()) => (Kind::Keyword, 0),
            Ok(Lexeme::Word) => (Kind::Word, 0),
            Ok(Lexeme::Int) => (Kind::Int, 0),
            Ok(Lexeme::Float) => (Kind::Float, 0),
            Ok(Lexeme::Punctuation) => (Kind::Punctuation, 0),
            Ok(Lexeme::LineComment) => (Kind::Comment, rest_of_line(rest)),
            Ok(Lexeme::BlockComment) => match rest.find("*/") {
                Some(end) => (Kind::Comment, end + 2),
                None => never_ends("comment", "*/", rest.len()),
            },
            Ok(Lexeme::Quote) => match quoted(b'"') {
                Some(end) => (Kind::String, end + 1),
                None => never_ends("string", "\"", rest_of_line(rest)),
            },
            Ok(Lexeme::Backtick) => match quoted(b'`') {
                Some(end) => (Kind::Host, end + 1),
                None => never_ends("backtick text", "`", rest_of_line(rest)),
            },
            Err(()) => stray(&mut tokens, start, rest),
        };
        lexer.bump(more);
        if kind == Kind::Word && !lexer.slice().is_ascii() {
            tokens.complain(|| {
                SyntaxError::new("syntax", "this name has a character outside ASCII", text_range(lexer.span()))
                    .help("names are made of A to Z, digits and `_`; any text can go in a label")
            });
        }
        tokens.push(kind, lexer.span());
    }
    tokens
}

/// Explains text that is no token. It returns what to take that for, so that no second error follows, and how much of
/// `rest` belongs to it.
fn stray(tokens: &mut Tokens<'_>, start: usize, rest: &str) -> (Kind, usize) {
    let first = tokens.text[start..].chars().next().unwrap_or(' ');
    let error = |message: String| SyntaxError::new("syntax", message, text_range(start..start + first.len_utf8()));
    if OTHER_QUOTES.contains(&first) {
        let help = "put text between plain double quotes: \"text\"";
        tokens.complain(|| error(format!("`{first}` cannot start a string")).help(help));
        return through_other_quote(rest).map_or((Kind::Stray, 0), |length| (Kind::String, length));
    }
    let help = "remove it, or put it in a string or a comment";
    tokens.complain(|| error(format!("unexpected character `{}`", first.escape_debug())).help(help));
    (Kind::Stray, rest.find(|next: char| next.is_ascii() && next != first).unwrap_or(rest.len()))
}

/// The text between the quotes of a string. An unknown escape stays as it is written.
pub fn unescape(quoted: &str) -> String {
    let mut characters = quoted.chars();
    characters.next();
    characters.next_back();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        match (character, characters.clone().next()) {
            ('\\', Some(code @ ('b' | 't' | 'n' | 'f' | 'r' | '"' | '\'' | '\\' | '`'))) => {
                characters.next();
                text.push(match code {
                    'b' => '\u{8}',
                    't' => '\t',
                    'n' => '\n',
                    'f' => '\u{c}',
                    'r' => '\r',
                    other => other,
                });
            }
            _ => text.push(character),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_known_escapes_are_removed() {
        assert_eq!(super::unescape(r#""a\n\"b\" \\ \q""#), "a\n\"b\" \\ \\q");
    }
}
