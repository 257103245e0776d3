//! Parses one expression.

use tickchart_program::{BinaryOp, UnaryOp};

use super::lexer::{self, Token, TokenKind};
use super::{Expression, Function, Kind, Operator, Scope};
use crate::scxml::model::Target;
use crate::xml::Text;
use crate::{Diagnostic, Sources, Span, limits};

/// The level of `**`, which groups from the right.
const POWER: u8 = 11;

type Parsed<T = Expression> = Result<T, Diagnostic>;

pub fn parse(text: &Text, scope: &mut Scope, sources: &Sources) -> Parsed {
    let tokens = lexer::tokens(text, sources)?;
    if tokens.iter().filter(|token| token.kind == TokenKind::Symbol).count() > limits::CHAIN {
        let message = format!("this expression has more than {} operators", limits::CHAIN);
        return Err(Diagnostic::error("limit", message, text.span));
    }
    let mut parser = Parser { tokens, next: 0, scope };
    let expression = parser.conditional()?;
    parser.eat(";");
    if parser.token().kind == TokenKind::End { Ok(expression) } else { Err(parser.expected("an operator")) }
}

/// An operator and its level; a higher level binds tighter.
fn operator(text: &str) -> Option<(Operator, u8)> {
    use {BinaryOp as B, Operator::*};
    Some(match text {
        "||" => (Or, 1),
        "&&" => (And, 2),
        "|" => (Bitwise(B::Or), 3),
        "^" => (Bitwise(B::Xor), 4),
        "&" => (Bitwise(B::And), 5),
        "==" => (Loose(B::Equal), 6),
        "!=" => (Loose(B::NotEqual), 6),
        "===" => (Strict(B::Equal), 6),
        "!==" => (Strict(B::NotEqual), 6),
        "<" => (Numeric(B::Less), 7),
        "<=" => (Numeric(B::LessOrEqual), 7),
        ">" => (Numeric(B::Greater), 7),
        ">=" => (Numeric(B::GreaterOrEqual), 7),
        "<<" => (Bitwise(B::ShiftLeft), 8),
        ">>" => (Bitwise(B::ShiftRight), 8),
        ">>>" => (Bitwise(B::ShiftRightUnsigned), 8),
        "+" => (Plus, 9),
        "-" => (Numeric(B::Subtract), 9),
        "*" => (Numeric(B::Multiply), 10),
        "/" => (Numeric(B::Divide), 10),
        "%" => (Numeric(B::Remainder), 10),
        "**" => (Numeric(B::Power), POWER),
        _ => return None,
    })
}

/// Works out what needs no string at run time.
fn combine(operator: Operator, left: Expression, right: Expression, span: Span) -> Expression {
    let kind = match (operator, &left.kind, &right.kind) {
        (Operator::Plus, Kind::Text(left), Kind::Text(right)) => Kind::Text([&**left, right].concat()),
        (Operator::Loose(op) | Operator::Strict(op), Kind::EventName, Kind::Text(name))
        | (Operator::Loose(op) | Operator::Strict(op), Kind::Text(name), Kind::EventName) => {
            let function = if op == BinaryOp::Equal { Function::ToBool } else { Function::Not };
            Kind::Call(function, vec![Expression { kind: Kind::EventIs(name.clone()), span }])
        }
        _ => Kind::Binary(operator, Box::new([left, right])),
    };
    Expression { kind, span }
}

struct Parser<'t, 's> {
    tokens: Vec<Token<'t>>,
    next: usize,
    scope: &'s mut Scope,
}

impl<'t> Parser<'t, '_> {
    fn token(&self) -> Token<'t> {
        self.tokens[self.next]
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_there = self.token().text == symbol;
        self.next += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next - 1].span)
    }

    fn expected(&self, wanted: &str) -> Diagnostic {
        const PLAIN_DATA: &str = "declare a `<data>` for each number, bool or string";
        let Token { kind, text, span } = self.token();
        let (what, help) = match text {
            "[" => ("arrays are", PLAIN_DATA),
            "{" | "." => ("objects are", PLAIN_DATA),
            "`" => ("template strings are", "in `<log>`, join the parts with `+`"),
            "=" => ("assignments in an expression are", "compare with `===`, or assign with `<assign>`"),
            "++" | "--" | "+=" | "-=" | "*=" | "/=" => ("assignments in an expression are", "use `<assign>`"),
            "=>" => ("functions are", "to compare, write `>=`"),
            "??" => ("`??` is", "a value is never null; it starts as 0, false or ''"),
            "//" => ("line comments are", "XML joins the lines of an attribute; write `/* … */`"),
            "in" | "instanceof" => ("tests of objects are", "test a state with `In('id')`"),
            _ => {
                let found = if kind == TokenKind::End { "the end".to_owned() } else { format!("`{text}`") };
                let diagnostic = Diagnostic::error("syntax", format!("expected {wanted}, found {found}"), span);
                return match text {
                    "and" | "or" => diagnostic.help("write `&amp;&amp;` for and, and `||` for or"),
                    _ if kind == TokenKind::Word => diagnostic.help("text needs quotes: `expr=\"'two words'\"`"),
                    _ => diagnostic,
                };
            }
        };
        Diagnostic::error("unsupported", format!("{what} not supported"), span).help(help)
    }

    fn conditional(&mut self) -> Parsed {
        let (start, condition) = (self.token().span, self.binary(1)?);
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.conditional()?;
        self.expect(":")?;
        let kind = Kind::Conditional(Box::new([condition, then, self.conditional()?]));
        Ok(Expression { kind, span: self.since(start) })
    }

    fn binary(&mut self, lowest: u8) -> Parsed {
        let (start, mut left) = (self.token().span, self.unary()?);
        while let Some((operator, level)) = operator(self.token().text).filter(|(_, level)| *level >= lowest) {
            self.next += 1;
            let right = self.binary(if level == POWER { level } else { level + 1 })?;
            left = combine(operator, left, right, self.since(start));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let start = self.token().span;
        let function = match self.token().text {
            "!" => Function::Not,
            "-" => Function::Unary(UnaryOp::Negate),
            "+" => Function::ToNumber,
            "~" => Function::BitwiseNot,
            _ => return self.primary(),
        };
        self.next += 1;
        let kind = Kind::Call(function, vec![self.unary()?]);
        if self.token().text == "**" {
            return Err(Diagnostic::error("syntax", "this needs parentheses before `**`", self.since(start)));
        }
        Ok(Expression { kind, span: self.since(start) })
    }

    fn primary(&mut self) -> Parsed {
        let Token { kind, text, span } = self.token();
        let kind = match kind {
            TokenKind::Word => self.named()?,
            TokenKind::Text => Kind::Text(self.string()?),
            TokenKind::Number => {
                self.next += 1;
                let help = "write it in decimal, with no leading zero";
                let invalid = || Diagnostic::error("number", format!("`{text}` is no number"), span).help(help);
                Kind::Number(lexer::number(text).ok_or_else(invalid)?)
            }
            _ if self.eat("(") => {
                let inner = self.conditional()?;
                self.expect(")")?;
                inner.kind
            }
            _ => return Err(self.expected("a value")),
        };
        Ok(Expression { kind, span: self.since(span) })
    }

    fn string(&mut self) -> Parsed<String> {
        let Token { text, span, .. } = self.token();
        self.next += 1;
        lexer::string(text).ok_or_else(|| {
            Diagnostic::error("syntax", "this string has an escape that is not supported", span)
                .help(r"the escapes are `\n`, `\r`, `\t`, `\x41`, `\u00e9`, and `\` before a quote or itself")
        })
    }

    /// A name, the members behind it, and perhaps a call.
    fn named(&mut self) -> Parsed<Kind> {
        let (start, mut path) = (self.token().span, vec![self.token().text.to_owned()]);
        self.next += 1;
        loop {
            let following = self.tokens.get(self.next + 1).map(|token| token.kind);
            if following == Some(TokenKind::Word) && self.eat(".") {
                path.push(self.token().text.to_owned());
                self.next += 1;
            } else if following == Some(TokenKind::Text) && self.eat("[") {
                path.push(self.string()?);
                self.expect("]")?;
            } else {
                break;
            }
        }
        let span = self.since(start);
        if !self.eat("(") {
            return self.scope.value(&path.iter().map(String::as_str).collect::<Vec<_>>(), span);
        }
        let name = path.join(".");
        if name == "In" {
            return self.in_state();
        }
        let (function, mut arguments) = (Function::named(&name, span)?, Vec::new());
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.expected("`)`"));
            }
            arguments.push(self.conditional()?);
        }
        if !function.arity().contains(&arguments.len()) {
            let wanted = match function.arity().into_inner() {
                (0, _) => "no arguments",
                (1, 1) => "one argument",
                (1, _) => "one argument or more",
                _ => "two arguments",
            };
            return Err(Diagnostic::error("arguments", format!("`{name}` takes {wanted}"), self.since(start)));
        }
        Ok(Kind::Call(function, arguments))
    }

    fn in_state(&mut self) -> Parsed<Kind> {
        let span = self.token().span;
        if self.token().kind != TokenKind::Text {
            return Err(Diagnostic::error("syntax", "`In` takes a state's id in quotes", span).help("write `In('id')`"));
        }
        let name = self.string()?;
        self.expect(")")?;
        Ok(match self.scope.state(&name, span)? {
            Target::State(state) => Kind::In(state),
            Target::History(_) => Kind::Bool(false),
        })
    }
}
