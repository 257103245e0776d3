//! Properties as users write them.

mod lexer;
mod names;
mod parser;

use std::fmt;
use std::ops::Range;

pub(crate) use names::{find_state, local_name, nearest};
pub(crate) use parser::parse;
use tickchart_program::{Expr, Location, Outline};

/// Where something is written. An option of the command line stands as a file of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The path, or the option.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
}

impl Place {
    pub(crate) fn of(outline: &Outline, location: Location) -> Self {
        let file = outline.files.get(location.file.index()).cloned().unwrap_or_default();
        Self { file, line: location.line, column: location.column }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A formula or a range as it was written.
#[derive(Clone, Debug)]
pub struct Text {
    /// Without quotes.
    pub text: String,
    /// Its first character.
    pub place: Place,
}

impl Text {
    /// A text that stands alone, such as the value of the option `origin`.
    pub fn new(origin: &str, text: &str) -> Self {
        Self { text: text.to_owned(), place: Place { file: origin.to_owned(), line: 1, column: 1 } }
    }

    pub(crate) fn mistake(&self, part: Range<usize>, message: impl Into<String>) -> Mistake {
        let before = &self.text[..part.start];
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let excerpt = self.text[start..].lines().next().unwrap_or_default().replace(char::is_control, " ");
        let indent = before[start..].chars().count();
        let place = Place {
            file: self.place.file.clone(),
            line: self.place.line + before.matches('\n').count() as u32,
            column: indent as u32 + if start == 0 { self.place.column } else { 1 },
        };
        let width = self.text[part].lines().next().unwrap_or_default().chars().count().max(1);
        Mistake { place, message: message.into(), excerpt, marked: indent..indent + width }
    }

    pub(crate) fn wrong(&self, message: impl Into<String>) -> Mistake {
        self.mistake(0..self.text.len(), message)
    }
}

/// An error in a property or an assumption.
#[derive(Clone, Debug)]
pub struct Mistake {
    /// The part that is at fault.
    pub place: Place,
    /// What is wrong with it.
    pub message: String,
    excerpt: String,
    marked: Range<usize>,
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: error: {}", self.place, self.message)?;
        if self.excerpt.is_empty() {
            return Ok(());
        }
        write!(f, "\n  {}\n  {}{}", self.excerpt, " ".repeat(self.marked.start), "^".repeat(self.marked.len()))
    }
}

impl std::error::Error for Mistake {}

/// Linear temporal logic over conditions on the end of one tick.
#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Now(Expr),
    Not(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Or(Box<Formula>, Box<Formula>),
    Same(Box<Formula>, Box<Formula>),
    Next(Box<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
    Release(Box<Formula>, Box<Formula>),
}

pub(crate) struct Parsed {
    pub formula: Formula,
    /// The condition on the left of each `->`, with its text.
    pub premises: Vec<(String, Expr)>,
}
