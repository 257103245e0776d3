//! The subset of ECMAScript that attributes are written in.

mod lexer;
mod names;
mod parser;

pub use lexer::is_identifier;
pub use names::{Function, Scope};
pub use parser::parse;
use tickchart_program::BinaryOp;

use crate::{Sources, Span};

#[derive(Debug)]
pub struct Expression {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Debug)]
pub enum Kind {
    Number(f64),
    Bool(bool),
    Text(String),
    Data(usize),
    /// A field of `_event.data`.
    Field(usize),
    EventName,
    /// `_event.name` compared with a literal, which takes no strings at run time.
    EventIs(String),
    In(usize),
    Call(Function, Vec<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    /// On numbers, or joining strings.
    Plus,
    /// `==` and `!=`, which take a bool for a number.
    Loose(BinaryOp),
    /// `===` and `!==`.
    Strict(BinaryOp),
    /// Any other on numbers.
    Numeric(BinaryOp),
    Bitwise(BinaryOp),
}

impl Expression {
    pub fn operands(&self) -> &[Self] {
        match &self.kind {
            Kind::Call(_, operands) => operands,
            Kind::Binary(_, operands) => &operands[..],
            Kind::Conditional(operands) => &operands[..],
            _ => &[],
        }
    }

    /// Calls `visit` for this expression and each inside it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.operands().iter().for_each(|operand| operand.visit(visit));
    }

    pub fn literal(&self) -> Option<&str> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }
}

/// The text of a span as its author means it: on one line, and without XML's escapes.
pub fn written(sources: &Sources, span: Span) -> String {
    let text = sources.slice(span).split_whitespace().collect::<Vec<_>>().join(" ");
    let escapes = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&#10;", " "), ("&amp;", "&")];
    escapes.iter().fold(text, |text, (escape, character)| text.replace(escape, character))
}
