//! Declarations, behaviors and statements.

use std::fmt::Display;

use rowan::TextRange;
use tickchart_program::limits::ARGUMENTS;
use tickchart_program::suggest::closest;

use super::expressions::expression;
use super::views::{TYPES, type_named};
use crate::parser::{Grammar, Parsed};
use crate::tokens::{Token, Tokens};
use crate::{Kind, SyntaxError, Tree, limits};

pub type Parser<'t> = crate::parser::Parser<'t, Script>;

const SECTIONS: [&str; 3] = ["variable", "transition", "sequence"];
const STATEMENT_KEYWORDS: [&str; 6] = ["set", "if", "begin", "do", "while", "return"];

#[derive(Default)]
pub struct Script {
    /// Operators in the present expression.
    pub operators: usize,
    /// Whether the present expression ends with its line.
    pub is_in_arguments: bool,
}

impl Grammar for Script {
    const BLOCK: [&'static str; 2] = ["begin", "end"];
    const BARRIER: Option<&'static str> = Some("behavior");
    const IGNORES_CASE: bool = true;
    const NESTING: usize = limits::NESTING;

    fn too_deep(range: TextRange) -> SyntaxError {
        SyntaxError::new("limit", format!("statements and brackets nest deeper than {} levels", Self::NESTING), range)
    }

    fn describe(token: Token<'_>) -> String {
        format!("`{}`", brief(token.text))
    }
}

fn brief(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(60)];
    format!("{start}{}", if start.len() < text.len() { "…" } else { "" })
}

pub fn parse(tokens: Tokens<'_>) -> Tree {
    let mut parser = Parser::new(tokens, Script::default());
    while !parser.at_end() {
        parser.recovering(|p| p.token().starts_line && p.at_any(&["behaviour", "input", "output"]), file_item);
        // After statements that belong inside a behavior, this is the `end` that was meant to close it.
        while parser.at("end") && parser.has_errors() {
            parser.leaf(Kind::Error);
        }
    }
    parser.into_tree()
}

fn file_item(p: &mut Parser) -> Parsed {
    if p.at_any(&["input", "output"]) {
        return p.node(Kind::Declaration, |p| {
            p.advance();
            variables(p)
        });
    } else if p.at_any(&["behavior", "behaviour"]) {
        return p.node(Kind::Behavior, behavior);
    }
    let help = match closest(p.token().text, ["behavior", "input", "output"]) {
        Some(word) => format!("did you mean `{word}`?"),
        None if p.at("end") => "the behavior above is closed already; is a `begin` missing?".to_owned(),
        None if at_type(p) => "put `input` or `output` before the type".to_owned(),
        None => "statements go in a behavior: `behavior Name begin sequence … end`".to_owned(),
    };
    p.fail(expected_alone(p, "`behavior`, `input` or `output`").help(help))
}

/// For what starts a line of its own, so that the line before is not to blame.
fn expected_alone(p: &Parser, what: &str) -> SyntaxError {
    SyntaxError { related: Vec::new(), ..p.expected(what) }
}

fn require(p: &mut Parser, word: &str, example: impl Display) -> Parsed {
    if p.eat(word) { Some(()) } else { p.fail(p.expected(&format!("`{word}`")).help(format!("write `{example}`"))) }
}

fn variable_name<'t>(p: &mut Parser<'t>) -> Parsed<&'t str> {
    let token = p.token();
    if token.kind == Kind::Keyword && !token.starts_line {
        let message = format!("`{}` is a keyword, and cannot name a variable", token.text);
        p.complain(SyntaxError::new("reserved-word", message, token.range()).help("choose another name"));
    } else if token.kind != Kind::Word {
        return p.fail(p.expected("a variable's name"));
    }
    Some(p.leaf(Kind::Name).text)
}

/// A word, or any text in quotes. Only if it `may_follow_a_line` is a word on the next line taken for it.
fn behavior_name<'t>(p: &mut Parser<'t>, may_follow_a_line: bool, example: &str) -> Parsed<&'t str> {
    let token = p.token();
    let is_name = match token.kind {
        Kind::String => token.text != "\"\"",
        Kind::Word => may_follow_a_line || !token.starts_line,
        Kind::Keyword => !token.starts_line && !p.at("begin"),
        _ => false,
    };
    if !is_name {
        return p.fail(p.expected("a behavior's name").help(format!("write `{example}`")));
    }
    Some(p.leaf(Kind::Name).text)
}

/// Any number of `was "Old"`. The word is no keyword.
fn former_names(p: &mut Parser) {
    while p.at("was") && p.peek(1).kind == Kind::String {
        p.node(Kind::FormerName, |p| [p.advance(), p.advance()]);
    }
}

fn at_type(p: &Parser) -> bool {
    type_named(p.token().text).is_some()
}

/// A type, and the variables that have it. After a comma, another type may follow.
fn variables(p: &mut Parser) -> Parsed {
    if !at_type(p) {
        let foreign = [("int", "integer"), ("double", "float"), ("real", "float"), ("boolean", "bool")];
        let meant = foreign.iter().find(|(word, _)| p.at(word)).map(|(_, meant)| *meant);
        let known = TYPES.iter().map(|(word, _)| *word).chain(SECTIONS);
        let help = meant.or_else(|| closest(p.token().text, known)).map_or_else(
            || "a declaration starts with `integer`, `float`, `bool` or `string`".to_owned(),
            |word| format!("did you mean `{word}`?"),
        );
        return p.fail(expected_alone(p, "a type").help(help));
    }
    let mut is_first = true;
    p.list(|p| {
        p.node(Kind::Variable, |p| {
            // A type's word is no keyword, so alone it is a name.
            let next = p.peek(1);
            let starts_next_item =
                type_named(next.text).is_some() || matches!(next.text, "input" | "output" | "behaviour");
            let has_name = next.kind == Kind::Word && !(next.starts_line && starts_next_item);
            if std::mem::take(&mut is_first) || (at_type(p) && has_name) {
                p.leaf(Kind::Type);
            }
            let name = variable_name(p)?;
            former_names(p);
            if matches!(p.token().kind, Kind::Int | Kind::Float | Kind::String) {
                return p.fail(p.expected("`=`").help(format!("write `{name} = {}`", brief(p.token().text))));
            }
            if p.eat("=") { expression(p) } else { Some(()) }
        })
    })
}

fn at_section_end(p: &Parser) -> bool {
    p.at_end() || p.at_any(&["end", "behavior"]) || p.at_any(&SECTIONS)
}

/// Where reading goes on after an error.
fn at_next_line(p: &Parser) -> bool {
    at_section_end(p) || (p.token().starts_line && !p.at_any(&["else", "then", "and", "or"]))
}

/// If there is no `end`, what has been read still counts.
fn close(p: &mut Parser, begin: TextRange) {
    if !p.eat("end") {
        let error = expected_alone(p, "`end`").also(begin, "this is still open");
        p.complain(error.help("each `begin` needs an `end` of its own"));
    }
}

fn behavior(p: &mut Parser) -> Parsed {
    p.advance();
    let name = behavior_name(p, true, "behavior Patrol")?;
    former_names(p);
    require(p, "begin", format_args!("behavior {name:.60} begin … end"))?;
    let begin = p.previous().range();
    while !p.at_end() && !p.at_any(&["end", "behavior"]) {
        p.recovering(at_section_end, section);
    }
    close(p, begin);
    Some(())
}

fn section(p: &mut Parser) -> Parsed {
    if !p.at_any(&SECTIONS) {
        let help = closest(p.token().text, SECTIONS).map_or_else(
            || "statements go under `sequence`, to run once, or `transition`, to run in each tick".to_owned(),
            |word| format!("did you mean `{word}`?"),
        );
        return p.fail(expected_alone(p, "`variable`, `transition`, `sequence` or `end`").help(help));
    }
    p.node(Kind::Section, |p| {
        if !p.eat("variable") {
            p.advance();
            return statements(p);
        }
        while !at_section_end(p) {
            p.recovering(at_next_line, |p| p.node(Kind::Declaration, variables));
        }
    });
    Some(())
}

fn statements(p: &mut Parser) {
    while !at_section_end(p) {
        p.recovering(at_next_line, statement);
    }
}

fn statement(p: &mut Parser) -> Parsed {
    p.grammar.is_in_arguments = false;
    let first = p.token();
    if first.kind != Kind::Word && !p.at_any(&STATEMENT_KEYWORDS) {
        let help = match p.at("else") {
            true => "`then` takes one statement; put several in `begin … end`",
            false if first.kind == Kind::Keyword => "a statement starts with `set`, `if`, `do`, `idle` or an action",
            false => "an action's arguments go on to the next line only after a comma",
        };
        return p.fail(p.expected("a statement").help(help));
    }
    let (kind, rest): (Kind, fn(&mut Parser) -> Parsed) = match () {
        () if p.at("set") => (Kind::Assignment, assignment),
        () if p.at("if") => (Kind::If, if_statement),
        () if p.at("begin") => (Kind::Block, block),
        () if p.at("do") => (Kind::Do, do_loop),
        () if p.at("while") => (Kind::While, while_loop),
        () if p.at("idle") => (Kind::Idle, idle),
        () if p.at("stack") => (Kind::Change, |p| behavior_name(p, false, "stack \"Hide\"").map(drop)),
        () if p.at("switch") => (Kind::Change, |p| behavior_name(p, false, "switch \"Hide\"").map(drop)),
        () if p.at("return") => (Kind::Return, |_| Some(())),
        () => (Kind::Command, arguments),
    };
    p.nested(|p| {
        p.node(kind, |p| {
            p.advance();
            rest(p)
        })
    })
}

fn assignment(p: &mut Parser) -> Parsed {
    let name = variable_name(p)?;
    require(p, "to", format_args!("set {name} to …"))?;
    expression(p)
}

fn if_statement(p: &mut Parser) -> Parsed {
    expression(p)?;
    require(p, "then", "if … then …")?;
    statement(p)?;
    if p.eat("else") { statement(p) } else { Some(()) }
}

fn block(p: &mut Parser) -> Parsed {
    let begin = p.previous().range();
    statements(p);
    close(p, begin);
    Some(())
}

fn while_loop(p: &mut Parser) -> Parsed {
    expression(p)?;
    require(p, "do", "while … do …")?;
    statement(p)
}

fn do_loop(p: &mut Parser) -> Parsed {
    const FORMS: &str = "do 3 times …` or `do forever …";
    if p.at("begin") {
        return p.fail(p.expected("`forever` or a count").help(format!("write `{FORMS}`")));
    } else if !p.eat("forever") {
        expression(p)?;
        require(p, "times", FORMS)?;
    }
    statement(p)
}

fn idle(p: &mut Parser) -> Parsed {
    // A word on the next line is an action, and no input that happens to be undeclared.
    if p.token().starts_line && matches!(p.token().kind, Kind::Word | Kind::Keyword | Kind::End) {
        let error = SyntaxError::new("syntax", "`idle` needs a time", p.previous().range());
        return p.fail(error.help("give the seconds on the same line; `idle 0` waits for one tick"));
    }
    expression(p)
}

fn arguments(p: &mut Parser) -> Parsed {
    let (action, next) = (p.previous(), p.token());
    if type_named(action.text).is_some() && next.kind == Kind::Word && !next.starts_line {
        let error = SyntaxError::new("misplaced", "a variable cannot be declared here", action.range());
        return p.fail(error.help("move it to the behavior's `variable` section"));
    } else if p.at("=") {
        return p.fail(p.expected("an argument").help(format!("to assign, write `set {} to …`", action.text)));
    } else if next.starts_line || (next.kind == Kind::Keyword && !p.at_any(&["not", "true", "false"])) {
        return Some(());
    }
    p.grammar.is_in_arguments = true;
    let mut count = 0;
    let result = loop {
        count += 1;
        if count > ARGUMENTS {
            break p.fail(SyntaxError::new(
                "limit",
                format!("this has more than {ARGUMENTS} arguments"),
                action.range(),
            ));
        }
        let result = expression(p);
        if result.is_none() || p.token().starts_line || !p.eat(",") {
            break result;
        }
    };
    p.grammar.is_in_arguments = false;
    result?;
    let starts_statement = p.at_any(&STATEMENT_KEYWORDS) || p.at_any(&["idle", "log", "stack", "switch", "else"]);
    if p.token().starts_line || at_section_end(p) || starts_statement {
        return Some(());
    }
    let help = closest(action.text, ["if", "set", "while"]).or_else(|| p.at("then").then_some("else if")).map_or_else(
        || "put commas between arguments, and the next action on a line of its own".to_owned(),
        |word| format!("`{}` is read as an action of the game; did you mean `{word}`?", brief(action.text)),
    );
    p.fail(p.expected("`,` or the end of the line").help(help))
}
