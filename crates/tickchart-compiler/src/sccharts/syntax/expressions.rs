//! The grammar of expressions.

use tickchart_program::BinaryOp;

use super::ast::*;
use super::lexer::{Kind, unescape};
use super::parser::{Parsed, Parser, reserved_word};
use crate::{Diagnostic, limits};

const COMPARISON: u8 = 6;
const ATOM_WORDS: &[&str] = &["true", "false", "null", "pre", "val", "random", "randomize"];
/// Reserved words that start an expression when `(` follows.
const FUNCTION_WORDS: &[&str] = &["min", "max", "int", "float", "print", "state", "scchart"];
/// Reserved words that are also the names of built-in functions.
const BUILTIN_WORDS: &[&str] = &["min", "max", "int", "float"];

/// An operator and its level; a higher level binds tighter.
pub fn binary_operator(text: &str) -> Option<(BinaryOp, u8)> {
    use BinaryOp::*;
    Some(match text {
        "||" => (Or, 1),
        "&&" => (And, 2),
        "|" => (Or, 3),
        "^" => (Xor, 4),
        "&" => (And, 5),
        "==" => (Equal, COMPARISON),
        "!=" => (NotEqual, COMPARISON),
        "<" => (Less, COMPARISON),
        "<=" => (LessOrEqual, COMPARISON),
        ">" => (Greater, COMPARISON),
        ">=" => (GreaterOrEqual, COMPARISON),
        "<<" => (ShiftLeft, 8),
        ">>" => (ShiftRight, 8),
        ">>>" => (ShiftRightUnsigned, 8),
        "+" => (Add, 9),
        "-" => (Subtract, 9),
        "*" => (Multiply, 10),
        "/" => (Divide, 10),
        "%" => (Remainder, 10),
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub fn starts_expression(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        match token.kind {
            Kind::Name | Kind::Int | Kind::Float | Kind::String | Kind::Host => true,
            Kind::Keyword if FUNCTION_WORDS.contains(&token.text) => self.peek(ahead + 1).text == "(",
            Kind::Keyword => ATOM_WORDS.contains(&token.text),
            _ => matches!(token.text, "(" | "!" | "~" | "-") || (token.text == "^" && self.touches(ahead + 1)),
        }
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        // One count for all that is in its brackets bounds the depth of the tree.
        let is_outermost = self.operators.is_none();
        self.operators.get_or_insert(0);
        let expression = self.nested(|parser| parser.binary(1));
        self.operators.take_if(|_| is_outermost);
        expression
    }

    fn binary(&mut self, loosest: u8) -> Parsed<Expr> {
        let mut left = self.prefixed()?;
        let mut compared = false;
        while let Some((op, level)) = binary_operator(self.token().text).filter(|(_, level)| *level >= loosest) {
            if self.at_escaped_name() && self.token().starts_line {
                break;
            }
            if std::mem::replace(&mut compared, level == COMPARISON) && level == COMPARISON {
                let diagnostic = Diagnostic::error("syntax", "comparisons cannot be chained", self.token().span);
                return self.fail(diagnostic.help("join them with `&&`: `a < b && b < c`"));
            }
            self.operators = self.operators.map(|count| count + 1);
            if self.operators > Some(limits::CHAIN) {
                let message = format!("this expression has more than {} operators", limits::CHAIN);
                return self.give_up(Diagnostic::error("limit", message, self.token().span).help("split it up"));
            }
            self.advance();
            let right = self.binary(level + 1)?;
            self.warn_if_tight(&left, &right);
            let span = left.span.to(right.span);
            let make = if level <= 2 { ExprKind::ShortCircuit } else { ExprKind::Binary };
            left = Expr { span, kind: make(op, Box::new(left), Box::new(right)) };
        }
        Some(left)
    }

    /// `? :`, `->` and `fby` take only the atoms next to them, unlike anything in C.
    fn warn_if_tight(&mut self, left: &Expr, right: &Expr) {
        let text = |from: u32, to: u32| &self.text[from as usize..to as usize];
        let (start, end) = (left.span.start, right.span.end);
        let (operand, meant) = match (&left.kind, &right.kind) {
            (_, ExprKind::Conditional(first, ..)) => {
                (right, format!("({}){}", text(start, first.span.end), text(first.span.end, end)))
            }
            (
                ExprKind::Conditional(_, _, Some(last)) | ExprKind::Initially(_, last) | ExprKind::FollowedBy(_, last),
                _,
            ) => (left, format!("{}({})", text(start, last.span.start), text(last.span.start, end))),
            _ => return,
        };
        let operator = match operand.kind {
            ExprKind::Conditional(..) => "? :",
            ExprKind::Initially(..) => "->",
            _ => "fby",
        };
        let (from, to) = (operand.span.start, operand.span.end);
        let read = format!("{}({}){}", text(start, from), text(from, to), text(to, end));
        let message = format!("`{operator}` binds tighter than the operator beside it");
        let diagnostic = Diagnostic::warning("tight-operator", message, operand.span)
            .here("this is worked out first")
            .help(format!("it reads as `{read}`; you may mean `{meant}`"));
        self.report.push(diagnostic);
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let prefix = match self.token().text {
            "!" => Prefix::Not,
            "~" => Prefix::Complement,
            "-" => Prefix::Negate,
            _ => return self.tight(),
        };
        let start = self.advance().span;
        let operand = self.nested(Self::prefixed)?;
        let span = self.since(start);
        let kind = match operand.kind {
            ExprKind::Int(value) if prefix == Prefix::Negate => ExprKind::Int(-value),
            // `!` takes an atom, so in `!a ? b : c` it belongs to the condition.
            ExprKind::Conditional(first, then, otherwise) if prefix != Prefix::Negate => {
                let first = Expr { span: start.to(first.span), kind: ExprKind::Prefix(prefix, first) };
                ExprKind::Conditional(Box::new(first), then, otherwise)
            }
            _ => ExprKind::Prefix(prefix, Box::new(operand)),
        };
        Some(Expr { span, kind })
    }

    fn tight(&mut self) -> Parsed<Expr> {
        let first = self.atom()?;
        if !self.at_any(&["?", "->", "fby", "sfby"]) {
            return Some(first);
        }
        let (start, operator) = (first.span, self.advance().text);
        let (first, second) = (Box::new(first), Box::new(self.nested(Self::prefixed)?));
        let kind = match operator {
            "?" if self.eat(":") => ExprKind::Conditional(first, second, Some(Box::new(self.nested(Self::prefixed)?))),
            "?" if binary_operator(self.token().text).is_some() => {
                return self
                    .fail(self.expected("`:`").help("put each part of `? :` in parentheses: `c ? (a + 1) : b`"));
            }
            "?" => ExprKind::Conditional(first, second, None),
            "fby" => ExprKind::FollowedBy(first, second),
            _ => ExprKind::Initially(first, second),
        };
        Some(Expr { span: self.since(start), kind })
    }

    pub fn integer(&mut self) -> Parsed<i64> {
        let token = self.advance();
        let value = match token.text.get(..2) {
            Some("0x" | "0X") => u32::from_str_radix(&token.text[2..], 16).map(|bits| i64::from(bits as i32)),
            _ => token.text.parse(),
        };
        value.ok().or_else(|| self.fail(crate::sccharts::int_out_of_range(token.span)))
    }

    pub fn atom(&mut self) -> Parsed<Expr> {
        let token = self.token();
        if matches!(token.kind, Kind::Int | Kind::Float) && self.peek(1).kind == Kind::Name && self.touches(1) {
            let diagnostic =
                Diagnostic::error("number", "a number has no unit or suffix", token.span.to(self.peek(1).span));
            return self
                .fail(diagnostic.help("times are in seconds, or in the unit that `@TimeUnit ms` gives the chart"));
        }
        let kind = match token.kind {
            Kind::Int => ExprKind::Int(self.integer()?),
            Kind::Float => match self.advance().text.trim_end_matches('f').parse::<f64>() {
                Ok(value) if value.is_finite() => ExprKind::Float(value),
                _ => return self.fail(Diagnostic::error("number", "this number is too large for a float", token.span)),
            },
            Kind::String => ExprKind::String(unescape(self.advance().text)),
            Kind::Host => {
                self.file.has_host_text = true;
                let text = self.advance().text;
                ExprKind::Host(text[1..text.len() - 1].to_owned())
            }
            _ if self.at_name() || ((self.at_any(BUILTIN_WORDS) || self.at("scchart")) && self.peek(1).text == "(") => {
                let place = self.place()?;
                if self.at("(") {
                    ExprKind::Call(place, self.parenthesised(Self::argument)?)
                } else {
                    ExprKind::Place(place)
                }
            }
            _ if self.eat("(") => {
                let inner = self.expression()?;
                if !self.eat(")") {
                    let hint = if self.at("=") { "to compare, write `==`" } else { "add the missing `)`" };
                    return self.fail(self.expected("`)`").also(token.span, "to close this").help(hint));
                }
                ExprKind::Parenthesised(Box::new(inner))
            }
            _ if self.at("{") => self.braced_list()?,
            _ => self.reserved_atom()?,
        };
        Some(Expr { span: self.since(token.span), kind })
    }

    fn reserved_atom(&mut self) -> Parsed<ExprKind> {
        let token = self.token();
        let call_follows = self.peek(1).text == "(";
        Some(match token.text {
            "true" | "false" => ExprKind::Bool(self.advance().text == "true"),
            _ if self.eat("null") => ExprKind::Null,
            _ if self.eat("random") => {
                if call_follows && !self.eat_pair("(", ")") {
                    let diagnostic = Diagnostic::error("arguments", "`random` takes no arguments", token.span);
                    return self
                        .fail(diagnostic.help("it gives a float from 0 up to 1; scale it: `low + random() * range`"));
                }
                ExprKind::Random
            }
            _ if self.eat("randomize") => {
                let seeds = if call_follows { self.parenthesised(Self::expression)? } else { Vec::new() };
                ExprKind::Randomize(seeds.into_iter().next().map(Box::new))
            }
            "pre" | "val" if call_follows => {
                self.advance();
                self.advance();
                let operand = Box::new(self.expression()?);
                let when = if token.text == "pre" && self.eat(",") { Some(Box::new(self.expression()?)) } else { None };
                self.expect(")")?;
                if token.text == "pre" { ExprKind::Pre(operand, when) } else { ExprKind::Val(operand) }
            }
            "print" if call_follows => ExprKind::HostCall(self.word(), self.parenthesised(Self::argument)?),
            _ if self.eat("extern") => {
                ExprKind::HostCall(self.name("a function's name")?, self.parenthesised(Self::argument)?)
            }
            _ if self.eat_pair("state", "(") => {
                let first = self.name("the name of a state")?;
                let second = if self.eat(".") { Some(self.name("the name of a state")?) } else { None };
                self.expect(")")?;
                match second {
                    Some(state) => ExprKind::InState(Some(first), state),
                    None => ExprKind::InState(None, first),
                }
            }
            "this" => return self.refuse("bindings of `this`", "bind the variables that the other chart needs"),
            "int" | "float" if self.peek(1).text == ")" => {
                return self.fail(self.expected("a value").help(format!("to convert, write `{}(x)`", token.text)));
            }
            "go" | "do" | "abort" | "join" | "state" | "to" if !self.assignment_follows() => {
                return self.fail(self.expected("a value"));
            }
            _ if token.kind == Kind::Keyword && (!token.starts_line || self.assignment_follows()) => {
                self.complain(reserved_word(token, "a value"));
                self.file.lost_names.insert(token.text.to_owned());
                let name = self.word();
                ExprKind::Place(Place { span: name.span, root: PlaceRoot::Scope, name, steps: Vec::new() })
            }
            _ => return self.fail(self.expected("a value")),
        })
    }

    fn braced_list(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let mut items = self.list(|parser| if parser.eat("_") { Some(None) } else { parser.expression().map(Some) })?;
        let kind = match (items.len(), self.at("to")) {
            (1, true) if items[0].is_some() => {
                self.advance();
                ExprKind::Range(Box::new(items.pop()??), Box::new(self.expression()?))
            }
            _ => ExprKind::List(items),
        };
        self.expect("}")?;
        Some(kind)
    }

    pub fn argument(&mut self) -> Parsed<Argument> {
        let by_reference = !self.eat("!&") && self.eat("&");
        Some(Argument { value: self.expression()?, by_reference })
    }

    pub fn indices(&mut self) -> Parsed<Vec<Expr>> {
        let mut indices = Vec::new();
        while self.eat("[") {
            indices.push(self.expression()?);
            self.expect("]")?;
        }
        Some(indices)
    }

    fn place(&mut self) -> Parsed<Place> {
        let start = self.token().span;
        let root = if self.eat_pair("scchart", "(") {
            let chart = self.name("a chart's name")?;
            self.expect(")")?;
            self.expect(".")?;
            PlaceRoot::Chart(chart)
        } else if self.eat_pair("super", ".") {
            PlaceRoot::Super
        } else {
            PlaceRoot::Scope
        };
        let name = if self.at_any(BUILTIN_WORDS) { self.word() } else { self.name("a name")? };
        let mut steps = Vec::new();
        loop {
            steps.extend(self.indices()?.into_iter().map(Step::Index));
            if !self.eat(".") {
                return Some(Place { span: self.since(start), root, name, steps });
            }
            steps.push(Step::Member(self.name("the name of a member")?));
            self.wired.insert(name.text.clone());
        }
    }
}
