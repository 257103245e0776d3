//! The grammar of SCCharts. Each rule is a function that moves the parser over one construct.

mod annotations;
mod charts;
mod expressions;
mod members;
mod names;
mod statements;
mod transitions;

use rowan::TextRange;
use tickchart_program::suggest::closest;

use super::braces::never_closed;
use crate::parser::{Grammar, Parsed};
use crate::tokens::{Token, Tokens};
use crate::{Kind, SyntaxError, Tree, limits};
use names::KnownNames;

type Parser<'t> = crate::parser::Parser<'t, Sctx<'t>>;

struct Sctx<'t> {
    names: KnownNames<'t>,
    enclosure: Enclosure,
    /// The operators so far, while in an expression.
    operators: Option<usize>,
    /// A string or a comment never ends, and may have taken braces with it.
    has_invalid_token: bool,
}

/// What the innermost braces hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enclosure {
    /// The body of a chart, a state or a region. Only a declaration starts with a name there.
    Body,
    /// Equations, statements or the members of a class, any of which can start with a name.
    Code,
}

impl Grammar for Sctx<'_> {
    const BLOCK: [&'static str; 2] = ["{", "}"];
    const BARRIER: Option<&'static str> = None;
    const IGNORES_CASE: bool = false;
    const NESTING: usize = limits::BRACKETS;

    fn too_deep(range: TextRange) -> SyntaxError {
        SyntaxError::new("limit", format!("more than {} brackets are open here", Self::NESTING), range)
            .help("flatten it")
    }

    fn describe(token: Token<'_>) -> String {
        match token.kind {
            Kind::String => "a string".to_owned(),
            Kind::Host => "backtick text".to_owned(),
            _ => format!("`{}`", token.text.chars().take(40).collect::<String>()),
        }
    }
}

pub fn parse(tokens: Tokens<'_>) -> Tree {
    let has_invalid_token = tokens.tokens.iter().any(|token| token.kind == Kind::Invalid);
    let names = KnownNames::new(&tokens.tokens);
    let mut parser =
        Parser::new(tokens, Sctx { names, enclosure: Enclosure::Body, operators: None, has_invalid_token });
    charts::file(&mut parser);
    parser.into_tree()
}

/// Like [`Parser::expected`], and proposes the one of `words` that the token looks like.
fn expected_word(p: &Parser, what: &str, words: &[&str], otherwise: &str) -> SyntaxError {
    match closest(p.token().text, words.iter().copied()).filter(|_| p.token().kind == Kind::Word) {
        Some(word) => p.expected(what).help(format!("did you mean `{word}`?")),
        None => p.expected(what).help(otherwise),
    }
}

fn error_here(p: &Parser, message: &str) -> SyntaxError {
    SyntaxError::new("syntax", message, p.token().range())
}

fn refuse<T>(p: &mut Parser, feature: &str, instead: &str) -> Parsed<T> {
    p.fail(SyntaxError::new("unsupported", format!("{feature} are not supported"), p.token().range()).help(instead))
}

fn refuse_schedule(p: &mut Parser) -> Parsed {
    if p.at("schedule") {
        return refuse(p, "`schedule` clauses", "put the accesses in one region, where they run in order");
    }
    Some(())
}

fn refuse_generics(p: &mut Parser) -> Parsed {
    if p.at("<") {
        return refuse(p, "generics", "write the chart for one type, and pass values to it as inputs");
    }
    Some(())
}

/// Reads what braces hold, one level deeper.
fn enclosed(p: &mut Parser, enclosure: Enclosure, contents: impl FnOnce(&mut Parser)) -> Parsed {
    let outer = std::mem::replace(&mut p.grammar.enclosure, enclosure);
    let result = p.nested(|p| {
        contents(p);
        Some(())
    });
    p.grammar.enclosure = outer;
    result
}

/// Takes the `}` that belongs to the `{` at `open`. If there is none, what has been read still counts.
fn close_brace(p: &mut Parser, open: TextRange) {
    if !p.eat("}") && !p.grammar.has_invalid_token {
        p.complain(never_closed(open, p.previous().range()));
    }
}

/// Any number of items in parentheses.
fn parenthesised(p: &mut Parser, item: impl FnMut(&mut Parser) -> Parsed) -> Parsed {
    let open = p.expect("(")?;
    if !p.at(")") {
        p.list(item)?;
    }
    if p.eat(")") { Some(()) } else { p.fail(p.expected("`,` or `)`").also(open, "in this list")) }
}

fn string(p: &mut Parser, what: &str) -> Parsed {
    if p.token().kind != Kind::String {
        return p.fail(p.expected(what));
    }
    p.advance();
    Some(())
}

/// The string that may follow the name of a chart, a state or a region.
fn bare_label(p: &mut Parser) {
    if p.token().kind == Kind::String {
        p.leaf(Kind::Label);
    }
}

fn label(p: &mut Parser) -> Parsed {
    p.node(Kind::Label, |p| if p.eat("label") { string(p, "the label's text in quotes") } else { Some(()) })
}
