//! Expressions.

use super::grammar::Parser;
use super::views::binary_operator;
use crate::parser::Parsed;
use crate::{Kind, SyntaxError, limits};

/// How tightly `not` and a sign bind, on the scale of [`binary_operator`].
const NOT: u8 = 3;
const SIGN: u8 = 7;

pub fn expression(p: &mut Parser) -> Parsed {
    p.grammar.operators = 0;
    binary(p, 0)
}

fn is_past_line(p: &Parser) -> bool {
    p.grammar.is_in_arguments && p.token().starts_line
}

/// An expression whose operators bind more tightly than `outer`.
fn binary(p: &mut Parser, outer: u8) -> Parsed {
    let start = p.mark();
    operand(p)?;
    while let Some((_, level)) = binary_operator(p.token().text).filter(|(_, level)| *level > outer)
        && !is_past_line(p)
    {
        p.grammar.operators += 1;
        if p.grammar.operators > limits::CHAIN {
            let message = format!("this expression has more than {} operators", limits::CHAIN);
            return p.give_up(SyntaxError::new("limit", message, p.token().range()));
        }
        p.advance();
        p.node_from(start, Kind::Binary, |p| binary(p, level))?;
    }
    Some(())
}

fn operand(p: &mut Parser) -> Parsed {
    let token = p.token();
    if is_past_line(p) && p.previous().text != "," {
        let error = SyntaxError::new("syntax", "the line ends in the middle of an argument", p.previous().range());
        return p.fail(error.help("arguments go on to the next line only after a comma"));
    } else if p.at_any(&["not", "+", "-"]) {
        let level = if p.at("not") { NOT } else { SIGN };
        return p.node(Kind::Prefix, |p| {
            p.advance();
            p.nested(|p| binary(p, level))
        });
    } else if p.at("(") {
        return p.node(Kind::Parenthesised, in_parentheses);
    } else if matches!(token.kind, Kind::Int | Kind::Float | Kind::String) || p.at_any(&["true", "false"]) {
        return Some(_ = p.leaf(Kind::Literal));
    } else if token.kind != Kind::Word {
        return p.fail(p.expected("a value"));
    }
    p.leaf(Kind::Name);
    if p.at("(") && !p.token().starts_line {
        let error = SyntaxError::new("not-callable", "an expression cannot call a function", token.range());
        return p.fail(error.help("make it an input; the game can bind a function that supplies it"));
    }
    Some(())
}

fn in_parentheses(p: &mut Parser) -> Parsed {
    const ACTION: &str = "an action's arguments have no brackets around them, as in `walk 10, 0`";
    let open = p.advance().range();
    let is_argument = std::mem::take(&mut p.grammar.is_in_arguments);
    if is_argument && p.at(")") {
        return p.fail(p.expected("a value").help(ACTION));
    }
    p.nested(|p| binary(p, 0))?;
    p.grammar.is_in_arguments = is_argument;
    if p.eat(")") {
        return Some(());
    }
    let error = p.expected("`)`").also(open, "this is still open");
    p.fail(if is_argument && p.at(",") { error.help(ACTION) } else { error })
}
