//! Tokens.

use logos::Logos;

use crate::tokens::{OTHER_QUOTES, Tokens, rest_of_line, text_range, through_other_quote};
use crate::{Kind, SyntaxError};

#[derive(Clone, Copy, Logos)]
enum Lexeme {
    #[regex(r"[ \t\r\n\x0b\x0c\u{a0}\u{2000}-\u{200b}\u{202f}\u{3000}\u{feff}]+")]
    Whitespace,
    #[regex(r"[A-Za-z_\u{c0}-\u{1fff}\u{3040}-\u{d7ff}][A-Za-z0-9_\u{c0}-\u{1fff}\u{3040}-\u{d7ff}]*")]
    Word,
    #[regex(r"[0-9]+")]
    Int,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")]
    Float,
    #[token("\"")]
    Quote,
    #[regex(r"[-+*/%(),=<>]|==|!=|<>|<=|>=")]
    Punctuation,
    #[regex("//|#")]
    Comment,
}

/// Words that can name nothing but a behavior. The other words of the language can also name variables.
#[rustfmt::skip]
const KEYWORDS: [&str; 19] = [
    "and", "begin", "behavior", "do", "else", "end", "false", "if", "not", "or", "return", "sequence", "set", "then",
    "to", "transition", "true", "variable", "while",
];

pub fn lex(text: &str) -> Tokens<'_> {
    let (mut lexer, mut tokens) = (Lexeme::lexer(text), Tokens::new(text));
    let continues_number = |character: char| character.is_alphanumeric() || matches!(character, '.' | '_');
    while let Some(lexeme) = lexer.next() {
        let (bytes, rest) = (lexer.span(), lexer.remainder());
        let (kind, more) = match lexeme {
            Ok(Lexeme::Whitespace) => (Kind::Whitespace, 0),
            Ok(Lexeme::Word) if KEYWORDS.iter().any(|word| lexer.slice().eq_ignore_ascii_case(word)) => {
                (Kind::Keyword, 0)
            }
            Ok(Lexeme::Word) => (Kind::Word, 0),
            Ok(Lexeme::Int | Lexeme::Float) if rest.starts_with(continues_number) => {
                let more = rest.find(|next| !continues_number(next)).unwrap_or(rest.len());
                tokens.complain(|| {
                    SyntaxError::new("number", "this is not a number", text_range(bytes.start..bytes.end + more))
                        .help("write a number like `3` or `0.25`, with no unit; times are in seconds")
                });
                (Kind::Invalid, more)
            }
            Ok(Lexeme::Int) => (Kind::Int, 0),
            Ok(Lexeme::Float) => (Kind::Float, 0),
            Ok(Lexeme::Punctuation) => (Kind::Punctuation, 0),
            Ok(Lexeme::Comment) => (Kind::Comment, rest_of_line(rest)),
            Ok(Lexeme::Quote) => match end_of_string(rest) {
                Some(end) => (Kind::String, end + 1),
                None => {
                    let error = || SyntaxError::new("syntax", "this string is not closed", text_range(bytes));
                    tokens.complain(|| error().help("close it on the same line"));
                    (Kind::Invalid, rest_of_line(rest))
                }
            },
            Err(()) => stray(&mut tokens, bytes.start, rest),
        };
        lexer.bump(more);
        tokens.push(kind, lexer.span());
    }
    tokens
}

/// The position of the closing quote, if that is on the first line.
fn end_of_string(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let end = text.bytes().position(|byte| {
        let ends = (byte == b'"' && !is_escaped) || byte == b'\n';
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    end.filter(|end| text.as_bytes()[*end] == b'"')
}

/// Explains text that is no token. It returns what to take that for, and how much of `rest` belongs to it.
fn stray(tokens: &mut Tokens<'_>, start: usize, rest: &str) -> (Kind, usize) {
    let first = tokens.text[start..].chars().next().unwrap_or_default();
    let run = rest.len() - rest.trim_start_matches(first).len();
    let (help, length) = match first {
        _ if OTHER_QUOTES.contains(&first) => {
            ("a string is in straight double quotes, as in `\"Hide\"`", through_other_quote(rest).unwrap_or(0))
        }
        '&' | '|' | '!' => ("write `and`, `or` and `not` as words", run),
        ';' => ("statements need nothing between them, and a comment starts with `//` or `#`", run),
        '{' | '}' => ("a block is written `begin … end`", run),
        _ => ("remove it, or put it in a string or a comment", run),
    };
    tokens.complain(|| {
        let message = format!("unexpected `{}`", first.escape_debug()).replace("\\'", "'");
        SyntaxError::new("syntax", message, text_range(start..start + first.len_utf8())).help(help)
    });
    (if first == ';' { Kind::Stray } else { Kind::Invalid }, length)
}

/// The text of a string token. A backslash that starts no escape is itself.
pub fn unescape(token: &str) -> String {
    let inside = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(token);
    let (mut text, mut characters) = (String::new(), inside.chars().peekable());
    while let Some(character) = characters.next() {
        text.push(match characters.next_if(|next| character == '\\' && "\"\\nt".contains(*next)) {
            Some('n') => '\n',
            Some('t') => '\t',
            escaped => escaped.unwrap_or(character),
        });
    }
    text
}
