//! Reads expressions.

use tickchart_program::BinaryOp;

use super::ast::{Expression, ExpressionKind};
use super::lexer::{Kind, unescape};
use super::parser::{Parsed, Parser};
use crate::{Diagnostic, Span, limits};

/// How tightly `not` and a sign bind, on the scale of [`OPERATORS`].
const NOT: u8 = 3;
const SIGN: u8 = 7;

const OPERATORS: [(&str, BinaryOp, u8); 15] = [
    ("or", BinaryOp::Or, 1),
    ("and", BinaryOp::And, 2),
    ("=", BinaryOp::Equal, 4),
    ("==", BinaryOp::Equal, 4),
    ("!=", BinaryOp::NotEqual, 4),
    ("<>", BinaryOp::NotEqual, 4),
    ("<", BinaryOp::Less, 4),
    ("<=", BinaryOp::LessOrEqual, 4),
    (">", BinaryOp::Greater, 4),
    (">=", BinaryOp::GreaterOrEqual, 4),
    ("+", BinaryOp::Add, 5),
    ("-", BinaryOp::Subtract, 5),
    ("*", BinaryOp::Multiply, 6),
    ("/", BinaryOp::Divide, 6),
    ("%", BinaryOp::Remainder, 6),
];

fn int(digits: &str, span: Span) -> Parsed<ExpressionKind> {
    digits.parse().map(ExpressionKind::Int).map_err(|_| {
        Diagnostic::error("number", "this number does not fit in an integer", span)
            .help("an integer is from -2147483648 to 2147483647; for a float, add `.0`")
    })
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expression> {
        self.operators = 0;
        self.binding(0)
    }

    fn is_past_line(&self) -> bool {
        self.is_in_arguments && self.peek().starts_line
    }

    /// An expression whose operators bind more tightly than `outer`.
    fn binding(&mut self, outer: u8) -> Parsed<Expression> {
        let start = self.peek().span;
        let kind = self.operand()?;
        let mut left = Expression { kind, span: start.to(self.previous().span) };
        while let Some((_, op, tightness)) =
            OPERATORS.iter().find(|(sign, _, tightness)| self.peek().is(sign) && *tightness > outer)
            && !self.is_past_line()
        {
            self.operators += 1;
            if self.operators > limits::CHAIN {
                let message = format!("this expression has more than {} operators", limits::CHAIN);
                return Err(Diagnostic::error("limit", message, self.peek().span));
            }
            self.advance();
            let right = self.binding(*tightness)?;
            let span = start.to(right.span);
            left = Expression { kind: ExpressionKind::Binary(*op, Box::new(left), Box::new(right)), span };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<ExpressionKind> {
        let token = self.peek();
        if self.is_past_line() && !self.previous().is(",") {
            return Err(Diagnostic::error(
                "syntax",
                "the line ends in the middle of an argument",
                self.previous().span,
            )
            .help("arguments go on to the next line only after a comma"));
        } else if self.eat("not") {
            return Ok(ExpressionKind::Not(Box::new(self.nested(|parser| parser.binding(NOT))?)));
        } else if self.eat("+") {
            return self.nested(Self::operand);
        } else if self.eat("-") {
            if self.peek().kind == Kind::Int && !self.is_past_line() {
                let digits = self.advance();
                return int(&format!("-{}", digits.text), token.span.to(digits.span));
            }
            return Ok(ExpressionKind::Negate(Box::new(self.nested(|parser| parser.binding(SIGN))?)));
        } else if token.is("(") {
            return self.bracketed();
        }
        let kind = match token.kind {
            Kind::Int => int(token.text, token.span)?,
            Kind::Float => ExpressionKind::Float(
                (token.text.parse().ok().filter(|number: &f64| number.is_finite()))
                    .ok_or_else(|| Diagnostic::error("number", "this number does not fit in a float", token.span))?,
            ),
            Kind::String => ExpressionKind::String(unescape(token.text)),
            _ if token.is("true") || token.is("false") => ExpressionKind::Bool(token.is("true")),
            _ if token.is_name() => ExpressionKind::Name(token.text.to_owned()),
            _ => return Err(self.expected("a value")),
        };
        self.advance();
        if token.is_name() && self.peek().is("(") && !self.peek().starts_line {
            return Err(Diagnostic::error("not-callable", "an expression cannot call a function", token.span)
                .help("make it an input; the game can bind a function that supplies it"));
        }
        Ok(kind)
    }

    fn bracketed(&mut self) -> Parsed<ExpressionKind> {
        const ACTION: &str = "an action's arguments have no brackets around them, as in `walk 10, 0`";
        let open = self.advance().span;
        let is_argument = std::mem::take(&mut self.is_in_arguments);
        if is_argument && self.peek().is(")") {
            return Err(self.expected("a value").help(ACTION));
        }
        let inside = self.nested(|parser| parser.binding(0))?;
        self.is_in_arguments = is_argument;
        if self.eat(")") {
            return Ok(inside.kind);
        }
        let error = self.expected("`)`").also(open, "this is still open");
        Err(if is_argument && self.peek().is(",") { error.help(ACTION) } else { error })
    }
}
