//! Annotations and pragmas. Any name and any values are accepted; the analysis looks for the ones that it knows.

use super::charts::looks_like_a_keyword;
use super::names::{further_parts, is_name, names_in_a_row};
use super::{Parser, close_brace};
use crate::Kind;
use crate::parser::Parsed;

/// What annotations stand in front of. That tells whether a name behind one is its value.
#[derive(Clone, Copy)]
pub enum Subject {
    /// It starts with a keyword.
    Chart,
    /// A part of a body: it starts with a keyword, or with two names.
    Item,
    /// A variable or an enum's value: it starts with a name.
    Name,
    /// A statement, an equation, a parameter or a member of a class: it can start with anything.
    Code,
}

pub fn annotations(p: &mut Parser, subject: Subject) -> Parsed {
    p.node(Kind::Annotations, |p| {
        while p.at("@") {
            annotation(p, Kind::Annotation, subject)?;
        }
        Some(())
    })
}

/// Whether `test` holds behind the annotations that stand here.
pub fn behind_annotations(p: &mut Parser, subject: Subject, test: fn(&Parser) -> bool) -> bool {
    if p.at("@") { p.look_ahead(|p| annotations(p, subject).is_some() && test(p)) } else { test(p) }
}

/// At `@` or `#`.
pub fn annotation(p: &mut Parser, kind: Kind, subject: Subject) -> Parsed {
    p.node(kind, |p| {
        p.advance();
        p.node(Kind::Name, |p| word(p, "the annotation's name"))?;
        if p.at("[") {
            p.node(Kind::AnnotationKey, |p| {
                p.advance();
                word(p, "a key")?;
                p.expect("]")
            })?;
        }
        if p.at("{") && (p.peek(1).kind == Kind::String || p.peek(1).text == "}") {
            p.node(Kind::Json, json);
        } else if at_value(p, subject) {
            p.list(|p| p.node(Kind::AnnotationValue, value))?;
        }
        Some(())
    })
}

fn word(p: &mut Parser, what: &str) -> Parsed {
    p.eat("^");
    if !matches!(p.token().kind, Kind::Word | Kind::Keyword) {
        return p.fail(p.expected(what));
    }
    p.advance();
    further_parts(p);
    Some(())
}

fn at_value(p: &Parser, subject: Subject) -> bool {
    let (token, next) = (p.token(), p.peek(1));
    let is_used = next.text.ends_with('=') || matches!(next.text, "[" | "(" | "++" | "--");
    let is_type = matches!(token.text, "vec2" | "vec3" | "entity") && !next.starts_line;
    match (token.kind, subject) {
        (Kind::String | Kind::Int | Kind::Float, _) => true,
        // In `@hide ⏎ Final state A`, taking the word for a value would hide a mistake.
        (Kind::Word, Subject::Item) if token.starts_line && (!next.starts_line || looks_like_a_keyword(p)) => false,
        (Kind::Word, Subject::Chart) => true,
        (Kind::Word, Subject::Item) => !is_used && !names_in_a_row(p).is_multiple_of(2),
        (Kind::Word, Subject::Name) if !is_name(p, 1) && !matches!(next.text, "." | "-" | "@") => false,
        // `@mark a b` can be read in both ways, so a value has to be on the annotation's line.
        (Kind::Word, Subject::Name | Subject::Code) => !token.starts_line && !is_type && !is_used,
        _ => p.at_any(&["true", "false", "-"]) || (p.at("min") && !is_used),
    }
}

fn value(p: &mut Parser) -> Parsed {
    p.eat("-");
    if !matches!(p.token().kind, Kind::Int | Kind::Float | Kind::String) {
        return word(p, "a value");
    }
    p.advance();
    Some(())
}

fn json(p: &mut Parser) {
    let (open, mut depth) = (p.advance().range(), 0usize);
    while !p.at_end() && (depth > 0 || !p.at("}")) {
        match p.advance().text {
            "{" => depth += 1,
            "}" => depth -= 1,
            _ => {}
        }
    }
    close_brace(p, open);
}
