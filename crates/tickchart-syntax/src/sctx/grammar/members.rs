//! Declarations: variables, signals, enums, records, externs and methods.

use super::annotations::{Subject, annotations};
use super::charts::bindings;
use super::expressions::expression;
use super::names::{
    at_name, at_named_type, at_type, at_type_rather_than_new_name, extended_name, is_renamed_variable, name,
};
use super::statements::block;
use super::{
    Enclosure, Parser, bare_label, close_brace, enclosed, expected_word, label, open_brace, parenthesised, refuse,
    refuse_generics, refuse_schedule, string,
};
use crate::Kind;
use crate::parser::{Mark, Parsed};

fn is_modifier(text: &str) -> bool {
    matches!(text, "const" | "input" | "output" | "global" | "static" | "signal")
}

fn is_type_word(text: &str) -> bool {
    matches!(text, "bool" | "int" | "float" | "string" | "clock" | "pure" | "host" | "ref")
}

/// At a declaration that starts with a reserved word.
pub fn at_declaration_word(p: &Parser) -> bool {
    let word = p.token().text;
    is_modifier(word) || is_type_word(word) || (word == "delayed" && is_modifier(p.peek(1).text))
}

pub fn at_member(p: &Parser) -> bool {
    let word = p.token().text;
    at_declaration_word(p)
        || at_type(p)
        || matches!(word, "public" | "protected" | "private" | "enum" | "struct" | "class" | "extern" | "method")
        || matches!(word, "schedule" | "policy")
        || p.at_pair("override", "method")
}

/// `start` is in front of its annotations.
pub fn member(p: &mut Parser, start: Mark, is_in_class: bool) -> Parsed {
    for visibility in ["private", "protected", "public"] {
        p.eat(visibility);
    }
    if p.at("host") && matches!(p.peek(1).text, "enum" | "struct" | "class") {
        return refuse(p, "`host` enums, structs and classes", "declare it in the chart: remove `host`");
    }
    refuse_schedule(p)?;
    p.eat("override");
    match p.token().text {
        "policy" => refuse(p, "`policy` blocks", "call the methods from one region, in order"),
        "enum" => p.node_from(start, Kind::Enumeration, enumeration),
        "struct" | "class" => p.node_from(start, Kind::Record, record),
        "extern" if p.peek(1).text == "@" || p.peek(1).kind == Kind::String => {
            p.node_from(start, Kind::Extern, untyped_extern)
        }
        "extern" => p.node_from(start, Kind::Function, |p| {
            p.advance();
            // `task` is not reserved, so it can still be the name of a function or an enum.
            let _ = p.peek(1).text != "(" && !p.grammar.names.types.contains("task") && p.eat("task");
            signature(p)
        }),
        _ if p.eat("method") || (is_in_class && at_signature(p)) => p.node_from(start, Kind::Function, |p| {
            signature(p)?;
            if p.at("{") { block(p) } else { Some(()) }
        }),
        _ => p.node_from(start, Kind::Declaration, declaration),
    }
}

fn enumeration(p: &mut Parser) -> Parsed {
    p.advance();
    name(p, "the enum's name")?;
    bare_label(p);
    p.expect("{")?;
    p.list(|p| {
        p.node(Kind::EnumValue, |p| annotations(p, Subject::Name).and_then(|()| name(p, "the name of a value")))
    })?;
    p.expect("}").map(drop)
}

fn record(p: &mut Parser) -> Parsed {
    p.advance();
    if at_name(p) {
        extended_name(p, "the type's name")?;
    } else {
        bare_label(p);
    }
    p.node(Kind::Body, |p| {
        let open = open_brace(p)?;
        enclosed(p, Enclosure::Code, record_members)?;
        close_brace(p, open);
        Some(())
    })?;
    // In a class, a name and `(` start the next method.
    let has_instances =
        is_renamed_variable(p, 0) || (at_name(p) && !at_type_rather_than_new_name(p) && p.peek(1).text != "(");
    if has_instances { p.list(|p| variable(p, false)) } else { Some(()) }
}

fn record_members(p: &mut Parser) {
    while !p.at_end() && !p.at("}") {
        let start = p.mark();
        p.recovering(
            |p| p.token().starts_line,
            |p| annotations(p, Subject::Code).and_then(|()| member(p, start, true)),
        );
    }
}

fn untyped_extern(p: &mut Parser) -> Parsed {
    p.advance();
    p.list(|p| {
        p.node(Kind::ExternName, |p| {
            while p.eat("@") {
                p.advance();
            }
            string(p, "the function's name in the host, in quotes")
        })
    })?;
    p.list(|p| variable(p, false))
}

fn at_signature(p: &Parser) -> bool {
    let has_result = is_type_word(p.token().text) || at_named_type(p);
    p.at("void") || p.peek(1 + usize::from(has_result)).text == "("
}

fn signature(p: &mut Parser) -> Parsed {
    if !p.eat("void") {
        optional_type(p, at_named_type)?;
    }
    name(p, "the function's name")?;
    parameters(p)?;
    refuse_schedule(p)
}

/// In `(int a, b)` both are ints.
fn parameters(p: &mut Parser) -> Parsed {
    let mut has_type = false;
    parenthesised(p, |p| {
        p.node(Kind::Parameter, |p| {
            annotations(p, Subject::Code)?;
            p.eat("const");
            has_type |= optional_type(p, at_type)?;
            if !has_type {
                return p.fail(p.expected("a type").help("a parameter is written `int damage`"));
            }
            name(p, "the parameter's name")?;
            dimensions(p)?;
            combiner(p)
        })
    })
}

/// Whether there was one.
fn optional_type(p: &mut Parser, at_named: fn(&Parser) -> bool) -> Parsed<bool> {
    p.node(Kind::Type, |p| {
        if p.eat("ref") || at_named(p) {
            name(p, "the name of a chart or an enum")?;
            if p.eat(".") {
                name(p, "an enum")?;
            }
            refuse_generics(p)?;
        } else if p.eat("host") {
            string(p, "a C type in quotes")?;
        } else if matches!(p.token().text, "bool" | "int" | "float" | "string" | "clock") {
            p.advance();
        } else {
            return Some(false);
        }
        Some(true)
    })
}

pub fn declaration(p: &mut Parser) -> Parsed {
    let mut is_signal = false;
    let has_type = p.node(Kind::DeclarationHead, |p| {
        while is_modifier(p.token().text) || p.at_any(&["pure", "delayed"]) {
            is_signal |= matches!(p.advance().text, "signal" | "pure");
        }
        optional_type(p, if is_signal { at_type_rather_than_new_name } else { at_type })
    })?;
    if !has_type && !is_signal {
        let hint = "the types are `bool`, `int`, `float`, `string`, `clock`, `vec2`, `vec3`, `entity` and `signal`";
        return p.fail(expected_word(p, "a type", &["bool", "int", "float", "string", "clock", "signal"], hint));
    }
    p.list(|p| variable(p, is_signal))
}

fn variable(p: &mut Parser, is_signal: bool) -> Parsed {
    p.node(Kind::Variable, |p| {
        annotations(p, Subject::Name)?;
        name(p, "a name")?;
        let declared = p.previous().text;
        *p.grammar.names.values.entry(declared).or_default() |= is_signal;
        dimensions(p)?;
        refuse_generics(p)?;
        if is_signal && p.at("(") {
            parameters(p)?;
        }
        bindings(p)?;
        p.node(Kind::Initialiser, |p| if p.eat("=") { expression(p) } else { Some(()) })?;
        combiner(p)?;
        label(p)
    })
}

/// `[3]` for an array, and `[max 3]` for a list.
fn dimensions(p: &mut Parser) -> Parsed {
    while p.at("[") {
        p.node(Kind::Index, |p| {
            p.advance();
            if p.at("]") {
                return p.fail(p.expected("a size").help("write `[8]` for an array, or `[max 8]` for a list"));
            }
            let _ = p.peek(1).text != "(" && p.eat("max");
            expression(p)?;
            p.expect("]")
        })?;
    }
    Some(())
}

fn combiner(p: &mut Parser) -> Parsed {
    p.node(Kind::Combiner, |p| match p.eat("combine").then(|| p.token().text) {
        None => Some(()),
        Some("none" | "+" | "*" | "max" | "min" | "|" | "||" | "&" | "&&") => Some(_ = p.advance()),
        Some("host") => refuse(p, "`host` combine functions", "use `+`, `*`, `min`, `max`, `|` or `&`"),
        Some(_) => p.fail(p.expected("`+`, `*`, `min`, `max`, `|` or `&`")),
    })
}
