//! Tokens.

use logos::Logos;
use tickchart_program::FileId;

use crate::report::Report;
use crate::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\x0b\x0c\u{a0}\u{2000}-\u{200b}\u{202f}\u{3000}\u{feff}]+")]
pub enum Kind {
    /// With the letters of other scripts too, so that such a name gets one error and not several.
    #[regex(r"[A-Za-z_\u{c0}-\u{1fff}\u{3040}-\u{d7ff}][A-Za-z0-9_\u{c0}-\u{1fff}\u{3040}-\u{d7ff}]*'*")]
    Name,
    Keyword,
    #[regex(r"[0-9]+|0[xX][0-9a-fA-F]+")]
    Int,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?f?|[0-9]+([eE][+-]?[0-9]+f?|f)")]
    Float,
    #[token("\"", |lexer| quoted(lexer, b'"'))]
    String,
    #[token("`", |lexer| quoted(lexer, b'`'))]
    Host,
    #[regex(r"[-+*/%&|^<>=!]=?|<<=?|>>>?=?|&&|\|\||\+\+|--|->|!&|[~?:;,.@#(){}\[\]]")]
    Punctuation,
    #[token("//", |lexer| lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len())))]
    #[token("/*", block_comment)]
    Comment,
    #[token("\n")]
    LineEnd,
    #[default]
    End,
}

fn quoted(lexer: &mut logos::Lexer<Kind>, quote: u8) -> bool {
    let mut escaped = false;
    let end = lexer.remainder().bytes().position(|byte| {
        let closes = byte == quote && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 1));
    end.is_some()
}

fn block_comment(lexer: &mut logos::Lexer<Kind>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}

#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "_", "abort", "auto", "bool", "class", "clock", "combine", "connector", "const", "dataflow", "deferred",
    "delayed", "do", "during", "else", "entry", "enum", "exit", "extends", "extern", "false", "fby", "final", "float",
    "for", "global", "go", "goto", "history", "host", "if", "immediate", "import", "initial", "input", "int", "is",
    "join", "label", "max", "method", "min", "null", "ode", "once", "output", "override", "period", "policy", "pre",
    "print", "private", "protected", "public", "pure", "random", "randomize", "ref", "region", "reset", "return",
    "scchart", "schedule", "seq", "sfby", "signal", "state", "static", "string", "strong", "struct", "suspend", "this",
    "to", "true", "undefined", "val", "violation", "void", "weak", "while",
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub span: Span,
    pub starts_line: bool,
    /// The `/** … */` comment in front of it.
    pub doc_before: &'t str,
    /// The `//* …` comment after the token before it.
    pub doc_of_previous: &'t str,
}

pub struct Lexer<'t> {
    inner: logos::Lexer<'t, Kind>,
    file: FileId,
    /// A string or comment ran to the end of the file.
    pub lost_the_rest: bool,
}

impl<'t> Lexer<'t> {
    pub fn new(file: FileId, text: &'t str) -> Self {
        Self { inner: Kind::lexer(text), file, lost_the_rest: false }
    }

    /// The next token; [`Kind::End`] for ever after the last, or once the report is full.
    pub fn next(&mut self, report: &mut Report) -> Token<'t> {
        let mut token = Token { starts_line: self.inner.span().end == 0, ..Token::default() };
        while let Some(kind) = self.inner.next().filter(|_| !report.is_full()) {
            let text = self.inner.slice();
            match kind {
                Ok(Kind::LineEnd) => token.starts_line = true,
                Ok(Kind::Comment) if text.starts_with("/**") => token.doc_before = text,
                Ok(Kind::Comment) if text.starts_with("//*") => token.doc_of_previous = text,
                Ok(Kind::Comment) => {}
                Ok(kind) => {
                    let span = Span::new(self.file, self.inner.span());
                    if kind == Kind::Name && !text.is_ascii() {
                        let diagnostic = Diagnostic::error("syntax", "this name has a character outside ASCII", span);
                        report.push(
                            diagnostic.help("names are made of A to Z, digits and `_`; any text can go in a label"),
                        );
                    }
                    let reserved = kind == Kind::Name && KEYWORDS.binary_search(&text).is_ok();
                    return Token { kind: if reserved { Kind::Keyword } else { kind }, text, span, ..token };
                }
                Err(()) => {
                    let (diagnostic, stand_in) = self.stray();
                    report.push(diagnostic);
                    if let Some(kind) = stand_in {
                        let span = Span::new(self.file, self.inner.span());
                        return Token { kind, text: self.inner.slice(), span, ..token };
                    }
                }
            }
        }
        let end = self.inner.source().trim_end().len();
        Token { span: Span::new(self.file, end..end), starts_line: true, ..token }
    }

    /// Explains text that is no token, and says what to take it for so that no second error follows.
    fn stray(&mut self) -> (Diagnostic, Option<Kind>) {
        let start = self.inner.span().start;
        let first = self.inner.source()[start..].chars().next().unwrap_or(' ');
        let span = Span::new(self.file, start..start + first.len_utf8());
        let error = |message: &str| Diagnostic::error("syntax", message, span);
        let unclosed = match first {
            '"' => Some(("string", "\"")),
            '`' => Some(("backtick text", "`")),
            '/' => Some(("comment", "*/")),
            _ => None,
        };
        if let Some((what, closer)) = unclosed {
            self.lost_the_rest = true;
            return (error(&format!("this {what} never ends")).help(format!("close it with {closer}")), None);
        }
        let rest = self.inner.remainder();
        let quotes = ['“', '”', '„', '‘', '’', '\''];
        if quotes.contains(&first) {
            let line = rest.split('\n').next().unwrap_or_default();
            let closer = line.char_indices().find(|(_, c)| quotes.contains(c));
            self.inner.bump(closer.map_or(0, |(at, c)| at + c.len_utf8()));
            let diagnostic = error(&format!("`{first}` cannot start a string"));
            return (diagnostic.help("put text between plain double quotes: \"text\""), closer.map(|_| Kind::String));
        }
        self.inner.bump(rest.find(|c: char| c.is_ascii() && c != first).unwrap_or(rest.len()));
        let diagnostic = error(&format!("unexpected character `{}`", first.escape_debug()));
        (diagnostic.help("remove it, or put it in a string or a comment"), None)
    }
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

/// A documentation comment without its marks.
pub fn doc_text(comment: &str) -> String {
    let inside = comment.trim_start_matches('/').trim_start_matches('*');
    let inside = if comment.starts_with("/*") { inside.strip_suffix('/').unwrap_or(inside) } else { inside };
    let lines = inside.trim_end_matches('*').lines().map(|line| line.trim().trim_start_matches('*').trim_start());
    lines.collect::<Vec<&str>>().join("\n").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_are_sorted_for_searching() {
        assert!(KEYWORDS.is_sorted());
    }

    #[test]
    fn escapes_and_doc_marks_are_removed() {
        assert_eq!(unescape(r#""a\n\"b\" \\ \q""#), "a\n\"b\" \\ \\q");
        assert_eq!(doc_text("/**\n * Metres\n * per second. */"), "Metres\nper second.");
        assert_eq!(doc_text("//* m/s"), "m/s");
    }
}
