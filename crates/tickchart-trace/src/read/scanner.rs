//! The words, literals and comments that `.ktrace` and `.eso` files share with charts.

use serde_json::Number;

use crate::Position;
use crate::error::{Mistake, excerpt};
use crate::node::{Content, NESTING, Node};

#[derive(Clone)]
pub(super) struct Scanner<'a> {
    /// Starts at a token, or at a comment that is not closed.
    rest: &'a str,
    at: Position,
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'')
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner = Self { rest: text, at: Position::START };
        scanner.take(0);
        scanner
    }

    /// The position of the next token.
    pub fn at(&self) -> Position {
        self.at
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    /// Consumes a token of `length` bytes and the space after it.
    fn take(&mut self, length: usize) -> &'a str {
        let (token, mut rest) = self.rest.split_at(length);
        loop {
            rest = rest.trim_start_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
            if rest.starts_with("//") {
                rest = rest.trim_start_matches(|character| character != '\n');
            } else if let Some((_, after)) = rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
                rest = after;
            } else {
                break;
            }
        }
        (self.at, self.rest) = (self.at.after(&self.rest[..self.rest.len() - rest.len()]), rest);
        token
    }

    fn length_while(&self, belongs: impl Fn(char) -> bool) -> usize {
        self.rest.len() - self.rest.trim_start_matches(belongs).len()
    }

    /// Whether these tokens come next.
    pub fn sees(&self, tokens: &[&str]) -> bool {
        self.clone().eat_all(tokens)
    }

    /// Consumes these tokens, if all of them come next.
    pub fn eat_all(&mut self, tokens: &[&str]) -> bool {
        let mut ahead = self.clone();
        let matched = tokens.iter().all(|token| ahead.eat(token));
        if matched {
            *self = ahead;
        }
        matched
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let splits_word = |rest: &str| token.ends_with(is_word_character) && rest.starts_with(is_word_character);
        let matched = self.rest.strip_prefix(token).is_some_and(|rest| !splits_word(rest));
        if matched {
            self.take(token.len());
        }
        matched
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Mistake> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expected(&self, wanted: &str) -> Mistake {
        let word = &self.rest[..self.length_while(|character| !character.is_whitespace())];
        self.at.mistake(match word {
            "" => format!("expected {wanted}, but the file ends here"),
            _ if word.starts_with("/*") => "this comment is never closed with `*/`".to_owned(),
            _ => format!("expected {wanted}, found `{}`", excerpt(word)),
        })
    }

    /// Consumes a name, if one comes next.
    pub fn word(&mut self) -> Option<&'a str> {
        let start = self.rest.strip_prefix('^').unwrap_or(self.rest);
        if !start.starts_with(|character: char| character.is_alphabetic() || character == '_') {
            return None;
        }
        let length = self.rest.len() - start.trim_start_matches(is_word_character).len();
        Some(self.take(length).trim_start_matches('^'))
    }

    /// A name with its members and indices, such as `path[2].x`.
    pub fn place(&mut self, wanted: &str) -> Result<String, Mistake> {
        let mut place = self.word().ok_or_else(|| self.expected(wanted))?.to_owned();
        loop {
            if self.eat(".") {
                place = place + "." + self.word().ok_or_else(|| self.expected("a member's name"))?;
            } else if self.eat("[") {
                let length = self.length_while(|character| character.is_ascii_digit());
                let index: usize = self.rest[..length].parse().map_err(|_| self.expected("an index"))?;
                self.take(length);
                self.expect("]")?;
                place += &format!("[{index}]");
            } else {
                return Ok(place);
            }
        }
    }

    /// Skips the rest of the line, or a whole `{ … }` that starts in it.
    pub fn skip_pragma(&mut self) {
        let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
        let end = self.rest.find(|character| {
            match character {
                '"' if !escaped => in_string = !in_string,
                '{' if !in_string => depth += 1,
                '}' if !in_string => depth = depth.saturating_sub(1),
                _ => {}
            }
            escaped = character == '\\' && !escaped;
            character == '\n' && depth == 0
        });
        self.take(end.unwrap_or(self.rest.len()));
    }

    /// A literal, or values in braces.
    pub fn value(&mut self, depth: usize) -> Result<Node, Mistake> {
        let at = self.at;
        let content = if depth > NESTING {
            return Err(at.mistake(format!("this nests deeper than {NESTING} levels")));
        } else if self.eat("{") {
            let mut items = Vec::new();
            while !self.eat("}") {
                if !items.is_empty() && !self.eat(",") {
                    return Err(self.expected("`,` or `}`"));
                }
                items.push(self.value(depth + 1)?);
            }
            Content::List(items)
        } else if self.rest.starts_with('"') {
            Content::Text(self.string()?)
        } else if self.eat("true") {
            Content::Bool(true)
        } else if self.eat("false") {
            Content::Bool(false)
        } else {
            self.number()?
        };
        Ok(content.at(at))
    }

    fn number(&mut self) -> Result<Content, Mistake> {
        let start = self.clone();
        let sign = if self.eat("-") { "-" } else { "" };
        let length = self.length_while(|character| is_word_character(character) || ".+-".contains(character));
        let token = self.take(length);
        let text = format!("{sign}{}", token.strip_suffix('f').unwrap_or(token));
        if matches!(text.as_str(), "NaN" | "Infinity" | "-Infinity") {
            return Ok(Content::Text(text));
        }
        let whole = text.parse::<i128>().ok().and_then(Number::from_i128).filter(|_| !token.ends_with('f'));
        let number = whole.or_else(|| text.parse().ok().and_then(Number::from_f64));
        number.map(Content::Number).ok_or_else(|| start.expected("a number, `true`, `false`, a string or `{`"))
    }

    fn string(&mut self) -> Result<String, Mistake> {
        let mut text = String::new();
        let mut characters = self.rest.char_indices().skip(1);
        while let Some((offset, character)) = characters.next() {
            text.push(match character {
                '"' => {
                    self.take(offset + 1);
                    return Ok(text);
                }
                '\\' => match characters.next().map(|(_, escaped)| escaped) {
                    Some('b') => '\u{8}',
                    Some('t') => '\t',
                    Some('n') => '\n',
                    Some('f') => '\u{c}',
                    Some('r') => '\r',
                    Some(plain @ ('"' | '\'' | '\\')) => plain,
                    _ => {
                        return Err(self.at.after(&self.rest[..offset]).mistake(r"unknown escape; write `\\` for `\`"));
                    }
                },
                _ => character,
            });
        }
        Err(self.at.mistake("this string is never closed with `\"`"))
    }
}
