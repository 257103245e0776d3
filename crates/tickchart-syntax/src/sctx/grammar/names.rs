//! Names, and telling `Type name` from two names that have nothing to do with each other.
//!
//! Nothing ends a declaration or a statement, so `signal hit vec2 aim` is two declarations while `signal Mood mood` is
//! one. In a body, counting the names decides. In code, what the file declares the first name to be decides. Only if
//! that is unknown, as for an imported name, does a line break between the two.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Enclosure, Parser};
use crate::parser::Parsed;
use crate::tokens::Token;
use crate::{Kind, SyntaxError, limits};

pub struct KnownNames<'t> {
    /// The built-in types that are not reserved, and the file's enums and charts.
    pub types: FxHashSet<&'t str>,
    /// The variables and signals that have been declared so far, in any scope, each with whether it was ever a signal.
    pub values: FxHashMap<&'t str, bool>,
    /// The names that were taken for types in code because no signal had them yet.
    assumed_types: RefCell<FxHashSet<&'t str>>,
    has_imports: bool,
}

impl<'t> KnownNames<'t> {
    pub fn new(tokens: &[Token<'t>]) -> Self {
        let declared = tokens.windows(2).filter(|pair| matches!(pair[0].text, "enum" | "scchart" | "ref"));
        Self {
            types: declared.map(|pair| pair[1].text).chain(["vec2", "vec3", "entity"]).collect(),
            values: FxHashMap::default(),
            assumed_types: RefCell::default(),
            has_imports: tokens.iter().any(|token| token.text == "import"),
        }
    }

    fn is_signal(&self, word: &str) -> bool {
        self.values.get(word) == Some(&true)
    }

    /// Whether a name that was taken for a type has since been declared as a signal.
    pub fn has_wrong_assumption(&self) -> bool {
        self.assumed_types.borrow().iter().any(|word| self.is_signal(word))
    }

    fn may_be_type(&self, word: &str) -> bool {
        self.has_imports || self.types.contains(word)
    }
}

fn is_escaped_name(p: &Parser, ahead: usize) -> bool {
    p.peek(ahead).text == "^" && p.touches(ahead + 1) && matches!(p.peek(ahead + 1).kind, Kind::Word | Kind::Keyword)
}

pub fn at_escaped_name(p: &Parser) -> bool {
    is_escaped_name(p, 0)
}

pub fn is_name(p: &Parser, ahead: usize) -> bool {
    p.peek(ahead).kind == Kind::Word || is_escaped_name(p, ahead)
}

pub fn at_name(p: &Parser) -> bool {
    is_name(p, 0)
}

/// `resume` is not reserved, but starts an action before `do` or `if`.
pub fn is_resume(p: &Parser, ahead: usize) -> bool {
    p.peek(ahead).text == "resume" && matches!(p.peek(ahead + 1).text, "do" | "if")
}

/// Nor is `failed`, in front of `state`. Where it could also end the line before, the layout decides.
pub fn is_failed_state(p: &Parser, ahead: usize) -> bool {
    let [word, next] = [ahead, ahead + 1].map(|ahead| p.peek(ahead));
    (word.text, next.text) == ("failed", "state")
        && match word.starts_line == next.starts_line {
            true => !p.grammar.names.values.contains_key("failed"),
            false => word.starts_line,
        }
}

/// Nor is `fail`, in front of `to`.
pub fn is_fail_to(p: &Parser, ahead: usize) -> bool {
    p.peek(ahead).text == "fail" && p.peek(ahead + 1).text == "to"
}

/// Whether what looks like a name begins an action, a state or the end of a transition.
pub fn begins_construct(p: &Parser, ahead: usize) -> bool {
    is_resume(p, ahead) || is_failed_state(p, ahead) || is_fail_to(p, ahead)
}

/// At `send signal … to`. If the chart has its own `send`, only that `to` tells.
pub fn at_message(p: &Parser) -> bool {
    if !p.at("send") || !is_name(p, 1) {
        return false;
    }
    let (mut ahead, mut open) = (2 + usize::from(is_escaped_name(p, 1)), 0);
    while (open > 0 || p.peek(ahead).text == "(") && ahead < limits::CHAIN && p.peek(ahead).kind != Kind::End {
        open += i32::from(p.peek(ahead).text == "(") - i32::from(p.peek(ahead).text == ")");
        ahead += 1;
    }
    match p.grammar.names.values.contains_key("send") {
        true => p.peek(ahead).text == "to" && !is_fail_to(p, 1),
        false => p.peek(ahead).text == "to" || !p.peek(1).starts_line,
    }
}

/// How many names follow each other from here.
pub fn names_in_a_row(p: &Parser) -> usize {
    let (mut ahead, mut count) = (0, 0);
    while is_name(p, ahead) && !begins_construct(p, ahead) {
        ahead += 1 + usize::from(is_escaped_name(p, ahead));
        count += 1;
    }
    count
}

/// Like [`at_named_type`], but also at `vec2 to`, so that the error is about the reserved word.
pub fn at_type(p: &Parser) -> bool {
    let next = p.peek(1);
    let is_misnamed = next.kind == Kind::Keyword && !next.starts_line && next.text != "combine";
    at_named_type(p) || (is_misnamed && p.token().kind == Kind::Word && p.grammar.names.types.contains(p.token().text))
}

/// At `@Was "old" name,` or the like, which can only be the first variable of a declaration.
pub fn is_renamed_variable(p: &Parser, mut ahead: usize) -> bool {
    if p.peek(ahead).text != "@" || !p.peek(ahead + 1).text.eq_ignore_ascii_case("Was") {
        return false;
    }
    ahead += 2;
    while p.peek(ahead).kind == Kind::String {
        ahead += 1 + usize::from(p.peek(ahead + 1).text == ",");
    }
    let next = p.peek(ahead + 1 + usize::from(is_escaped_name(p, ahead))).text;
    is_name(p, ahead) && (next == "," || (p.grammar.enclosure == Enclosure::Body && matches!(next, "=" | "[" | "(")))
}

/// At `Type name`, where a name can be nothing but a type.
pub fn at_named_type(p: &Parser) -> bool {
    if p.token().kind == Kind::Word && is_renamed_variable(p, 1) {
        return true;
    }
    // A word that cannot be a type gets a better error by itself than together with the next line.
    p.token().kind == Kind::Word
        && is_name(p, 1)
        && !is_fail_to(p, 1)
        && (!p.peek(1).starts_line || p.grammar.names.may_be_type(p.token().text))
}

/// At `Type name`, where a name can also be the emission of a signal.
pub fn at_type_rather_than_signal(p: &Parser) -> bool {
    let (known, first) = (&p.grammar.names, p.token().text);
    if !at_named_type(p) {
        return false;
    } else if is_renamed_variable(p, 1) {
        return true;
    } else if p.grammar.enclosure == Enclosure::Body {
        return names_in_a_row(p).is_multiple_of(2);
    }
    let (is_type, is_signal) = (known.types.contains(first), known.is_signal(first));
    let is_declaration = if is_type == is_signal { !p.peek(1).starts_line } else { is_type };
    known.assumed_types.borrow_mut().extend((is_declaration && !is_signal).then_some(first));
    is_declaration
}

/// At `Type name`, where a name can also be the one that is being declared: after `signal`, or after a record.
pub fn at_type_rather_than_new_name(p: &Parser) -> bool {
    let (known, second) = (&p.grammar.names, p.peek(1));
    let starts_the_next = match known.may_be_type(p.token().text) {
        true => second.starts_line && (p.peek(2).text.ends_with('=') || matches!(p.peek(2).text, "(" | "." | "[")),
        false => known.types.contains(second.text) || known.values.contains_key(second.text),
    };
    at_type_rather_than_signal(p) && !(starts_the_next && p.grammar.enclosure == Enclosure::Code)
}

/// A name without its node.
fn word(p: &mut Parser, what: &str) -> Parsed {
    let token = p.token();
    if at_name(p) {
        p.eat("^");
    } else if token.kind == Kind::Keyword && !token.starts_line {
        p.complain(reserved_word(token, what));
    } else {
        return p.fail(p.expected(what));
    }
    p.advance();
    Some(())
}

pub fn name(p: &mut Parser, what: &str) -> Parsed {
    p.node(Kind::Name, |p| word(p, what))
}

/// The further parts of a name, each behind `.`, `-` or `#` and with no space around that.
pub fn further_parts(p: &mut Parser) {
    while matches!(p.token().text, "." | "-" | "#")
        && p.touches(0)
        && p.touches(1)
        && matches!(p.peek(1).kind, Kind::Word | Kind::Keyword | Kind::Int)
    {
        p.advance();
        p.advance();
    }
}

/// The name of a chart, a region or a file, which may have several parts.
pub fn extended_name(p: &mut Parser, what: &str) -> Parsed {
    p.node(Kind::Name, |p| word(p, what).map(|()| further_parts(p)))
}

pub fn reserved_word(token: Token<'_>, what: &str) -> SyntaxError {
    SyntaxError::new(
        "reserved-word",
        format!("expected {what}, found the reserved word `{}`", token.text),
        token.range(),
    )
    .help(format!("choose another name, or write `^{}` wherever it is one", token.text))
}

/// `State`, or names with dots between them.
pub fn state_path(p: &mut Parser) -> Parsed {
    name(p, "the name of a state")?;
    while p.eat(".") {
        name(p, "the name of a state")?;
    }
    Some(())
}
