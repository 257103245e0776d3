//! Tokens.

use logos::Logos;
use tickchart_program::FileId;

use crate::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\x0b\x0c\u{a0}\u{2000}-\u{200b}\u{202f}\u{3000}\u{feff}]+")]
pub enum Kind {
    #[regex(r"[A-Za-z_\u{c0}-\u{1fff}\u{3040}-\u{d7ff}][A-Za-z0-9_\u{c0}-\u{1fff}\u{3040}-\u{d7ff}]*")]
    Word,
    #[regex(r"[0-9]+")]
    Int,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")]
    Float,
    #[token("\"", quoted)]
    String,
    #[regex(r"[-+*/%(),=<>]|==|!=|<>|<=|>=")]
    Punctuation,
    #[regex("//|#", |lexer| lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len())))]
    Comment,
    #[token("\n")]
    LineEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

/// Words that can name nothing but a behavior. The other keywords can also name variables.
#[rustfmt::skip]
const RESERVED: [&str; 19] = [
    "and", "begin", "behavior", "do", "else", "end", "false", "if", "not", "or", "return", "sequence", "set", "then",
    "to", "transition", "true", "variable", "while",
];

impl Token<'_> {
    /// Whether it is this sign, or this word in any letter case.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_reserved(&self) -> bool {
        RESERVED.iter().any(|word| self.is(word))
    }

    pub fn is_name(&self) -> bool {
        self.kind == Kind::Word && !self.is_reserved()
    }
}

fn quoted(lexer: &mut logos::Lexer<Kind>) -> bool {
    let mut escaped = false;
    let end = lexer.remainder().bytes().position(|byte| {
        let ends = (byte == b'"' && !escaped) || byte == b'\n';
        escaped = byte == b'\\' && !escaped;
        ends
    });
    let closing = end.filter(|end| lexer.remainder().as_bytes()[*end] == b'"');
    closing.inspect(|end| lexer.bump(end + 1)).is_some()
}

/// The text of a string token. A backslash that starts no escape is itself.
pub fn unescape(token: &str) -> String {
    let (mut text, mut characters) = (String::new(), token[1..token.len() - 1].chars().peekable());
    while let Some(character) = characters.next() {
        text.push(match characters.next_if(|next| character == '\\' && "\"\\nt".contains(*next)) {
            Some('n') => '\n',
            Some('t') => '\t',
            escaped => escaped.unwrap_or(character),
        });
    }
    text
}

/// The last token is [`Kind::End`].
pub fn tokens(file: FileId, text: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    let (mut tokens, mut starts_line) = (Vec::new(), true);
    for (kind, range) in Kind::lexer(text).spanned() {
        let kind = kind.map_err(|()| stray(file, text, range.start))?;
        if let Kind::LineEnd | Kind::Comment = kind {
            starts_line = true;
            continue;
        }
        let rest = &text[range.end..];
        if matches!(kind, Kind::Int | Kind::Float) && rest.starts_with(continues_number) {
            let end = range.end + rest.find(|next| !continues_number(next)).unwrap_or(rest.len());
            return Err(Diagnostic::error("number", "this is not a number", Span::new(file, range.start..end))
                .help("write a number like `3` or `0.25`, with no unit; times are in seconds"));
        }
        tokens.push(Token { kind, text: &text[range.clone()], span: Span::new(file, range), starts_line });
        starts_line = false;
    }
    let end = text.trim_end().len();
    tokens.push(Token { kind: Kind::End, text: "", span: Span::new(file, end..end), starts_line: true });
    Ok(tokens)
}

fn continues_number(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '.' | '_')
}

fn stray(file: FileId, text: &str, at: usize) -> Diagnostic {
    let character = text[at..].chars().next().unwrap_or_default();
    let span = Span::new(file, at..at + character.len_utf8());
    let help = match character {
        '"' => return Diagnostic::error("syntax", "this string is not closed", span).help("close it on the same line"),
        '\'' | '“' | '”' | '„' | '‘' | '’' => "a string is in straight double quotes, as in `\"Hide\"`",
        '&' | '|' | '!' => "write `and`, `or` and `not` as words",
        ';' => "statements need nothing between them, and a comment starts with `//` or `#`",
        '{' | '}' => "a block is written `begin … end`",
        _ => "remove it, or put it in a string or a comment",
    };
    Diagnostic::error("syntax", format!("unexpected `{}`", character.escape_debug()).replace("\\'", "'"), span)
        .help(help)
}
