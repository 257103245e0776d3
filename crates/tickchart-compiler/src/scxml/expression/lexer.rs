//! Splits an expression into tokens, and finds each in the file again.

use std::ops::Range;

use logos::Logos;

use crate::xml::Text;
use crate::{Diagnostic, Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"\s+")]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum TokenKind {
    #[regex(r"[\p{XID_Start}_$][\p{XID_Continue}$]*")]
    Word,
    #[regex(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+")]
    Number,
    #[regex(r#"'([^'\\]|\\.)*'|"([^"\\]|\\.)*""#)]
    Text,
    #[regex(r"===?|!==?|<<|>>>?|[<>]=|&&|\|\||\*\*|\+\+|--|[-+*/]=|=>|\?\?|//|[-+*/%<>!~&|^?:.,;=()\[\]{}`]")]
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: TokenKind,
    pub text: &'t str,
    pub span: Span,
}

pub fn is_identifier(text: &str) -> bool {
    let mut lexer = TokenKind::lexer(text);
    lexer.next() == Some(Ok(TokenKind::Word)) && lexer.slice() == text
}

/// Walks the decoded text and the file side by side, since an escape such as `&lt;` is longer in the file.
struct Cursor<'t> {
    text: &'t Text,
    raw: &'t str,
    decoded_at: usize,
    raw_at: usize,
}

impl Cursor<'_> {
    fn advance(&mut self, to: usize) -> usize {
        for character in self.text.text[self.decoded_at..to].chars() {
            let rest = &self.raw[self.raw_at..];
            self.raw_at += match rest.chars().next() {
                Some('&') => rest.find(';').map_or(1, |end| end + 1),
                Some('\r') if rest.starts_with("\r\n") && character != '\r' => 2,
                other => other.map_or(0, char::len_utf8),
            };
        }
        self.decoded_at = to;
        self.text.span.start as usize + self.raw_at
    }

    /// Ranges must come in order.
    fn span(&mut self, range: Range<usize>) -> Span {
        Span::new(self.text.span.file, self.advance(range.start)..self.advance(range.end))
    }
}

/// The tokens, of which the last is [`TokenKind::End`].
pub fn tokens<'t>(text: &'t Text, sources: &'t Sources) -> Result<Vec<Token<'t>>, Diagnostic> {
    let mut cursor = Cursor { text, raw: sources.slice(text.span), decoded_at: 0, raw_at: 0 };
    // In an element's content, CDATA and comments shift the text in ways that are not worth following.
    let is_plain = !cursor.raw.contains('<');
    let mut span = |range| if is_plain { cursor.span(range) } else { text.span };
    let mut tokens = Vec::new();
    for (kind, range) in TokenKind::lexer(&text.text).spanned() {
        let range = range.start..text.text.ceil_char_boundary(range.end);
        let (text, span) = (&text.text[range.clone()], span(range));
        match kind {
            Ok(kind) => tokens.push(Token { kind, text, span }),
            Err(()) if text.starts_with(['\'', '"']) => {
                return Err(Diagnostic::error("syntax", "this string has no closing quote", span));
            }
            Err(()) => {
                let message = format!("an expression cannot hold `{}`", text.chars().take(1).collect::<String>());
                let help = "write strings with straight quotes, and operators such as `<=` with plain signs";
                return Err(Diagnostic::error("syntax", message.replace(char::is_control, " "), span).help(help));
            }
        }
    }
    tokens.push(Token { kind: TokenKind::End, text: "", span: span(text.text.len()..text.text.len()) });
    Ok(tokens)
}

pub fn number(text: &str) -> Option<f64> {
    let radix = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        // Old ECMAScript reads these as octal.
        [b'0', b'0'..=b'9', ..] => return None,
        _ => return text.parse().ok(),
    };
    u64::from_str_radix(&text[2..], radix).ok().map(|value| value as f64)
}

/// The value of a string literal; `None` if an escape is wrong.
pub fn string(literal: &str) -> Option<String> {
    let (mut rest, mut text) = (&literal[1..literal.len() - 1], String::new());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let letter = escaped.chars().next()?;
        let digits = match letter {
            'u' => 4,
            'x' => 2,
            _ => 0,
        };
        let (code, after) = escaped[letter.len_utf8()..].split_at_checked(digits)?;
        text.push_str(plain);
        text.push(match letter {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' | 'x' => char::from_u32(u32::from_str_radix(code, 16).ok()?).filter(|it| *it != '\0')?,
            'b' | 'f' | 'v' | '0'..='9' => return None,
            other => other,
        });
        rest = after;
    }
    Some(text + rest)
}
