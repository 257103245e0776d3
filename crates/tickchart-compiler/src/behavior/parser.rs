//! Reads declarations, behaviors and statements. It stops at the first mistake.

use tickchart_program::{FileId, Type, limits as program_limits};

use super::ast::{Behavior, Declaration, Expression, File, Name, Repeat, Statement, StatementKind};
use super::lexer::{self, Kind, Token, unescape};
use crate::draft::{Access, brief};
use crate::suggest::closest;
use crate::{Diagnostic, Sources, Span, limits};

pub type Parsed<T> = Result<T, Diagnostic>;

const TYPES: [(&str, Type); 4] =
    [("integer", Type::Int), ("float", Type::Float), ("bool", Type::Bool), ("string", Type::String)];

const SECTIONS: [&str; 3] = ["variable", "transition", "sequence"];

pub struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    /// Statements, brackets and prefix operators that are open.
    depth: usize,
    /// Operators in the present expression.
    pub operators: usize,
    /// Whether the present expression ends with its line.
    pub is_in_arguments: bool,
}

pub fn parse(file: FileId, sources: &Sources) -> Parsed<File> {
    let tokens = lexer::tokens(file, sources.text(file))?;
    let (mut parser, mut parsed) =
        (Parser { tokens, at: 0, depth: 0, operators: 0, is_in_arguments: false }, File::default());
    while parser.peek().kind != Kind::End {
        let mut accesses = [("input", Access::Input), ("output", Access::Output)].into_iter();
        if let Some((_, access)) = accesses.find(|(word, _)| parser.eat(word)) {
            parsed.globals.extend(parser.declarations()?.into_iter().map(|declaration| (access, declaration)));
        } else if parser.eat("behavior") || parser.eat("behaviour") {
            parsed.behaviors.push(parser.behavior()?);
        } else {
            let found = parser.peek();
            let help = match closest(found.text, ["behavior", "input", "output"]) {
                Some(word) => format!("did you mean `{word}`?"),
                None if found.is("end") => "the behavior above is closed already; is a `begin` missing?".to_owned(),
                None if parser.peek_type().is_some() => "put `input` or `output` before the type".to_owned(),
                None => "statements go in a behavior: `behavior Name begin sequence … end`".to_owned(),
            };
            return Err(parser.expected("`behavior`, `input` or `output`").help(help));
        }
    }
    if parsed.behaviors.is_empty() {
        return Err(Diagnostic::error("initial-state", "the file has no behavior", Span::new(file, 0..0))
            .help("write one like `behavior Wait begin sequence idle 1 end`"));
    }
    Ok(parsed)
}

impl<'a> Parser<'a> {
    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.at]
    }

    pub fn previous(&self) -> Token<'a> {
        self.tokens[self.at.saturating_sub(1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().is(text);
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = self.peek();
        let name =
            if found.kind == Kind::End { "the end of the file".into() } else { format!("`{}`", brief(found.text)) };
        let error = Diagnostic::error("syntax", format!("expected {what}, found {name}"), found.span);
        let follows_break = found.starts_line && found.kind != Kind::End && self.at > 0 && self.depth > 0;
        if follows_break { error.also(self.previous().span, "after this") } else { error }
    }

    fn require(&mut self, word: &str, example: &str) -> Parsed<()> {
        if self.eat(word) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{word}`")).help(format!("write `{example}`")))
        }
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == limits::NESTING {
            let message = format!("statements and brackets nest deeper than {} levels", limits::NESTING);
            return Err(Diagnostic::error("limit", message, self.peek().span));
        }
        self.depth += 1;
        let parsed = parse(self)?;
        self.depth -= 1;
        Ok(parsed)
    }

    fn variable_name(&mut self) -> Parsed<Name> {
        let token = self.peek();
        if token.is_reserved() && !token.starts_line {
            let message = format!("`{}` is a keyword, and cannot name a variable", token.text);
            return Err(Diagnostic::error("reserved-word", message, token.span).help("choose another name"));
        } else if !token.is_name() {
            return Err(self.expected("a variable's name"));
        }
        Ok(Name { text: self.advance().text.to_owned(), span: token.span })
    }

    /// A word, or any text in quotes.
    fn behavior_name(&mut self, example: &str) -> Parsed<Name> {
        let token = self.peek();
        let text = match token.kind {
            Kind::String => unescape(token.text),
            Kind::Word if !token.starts_line && !token.is("begin") => token.text.to_owned(),
            _ => String::new(),
        };
        if text.is_empty() {
            return Err(self.expected("a behavior's name").help(format!("write `{example}`")));
        }
        Ok(Name { text, span: self.advance().span })
    }

    /// Any number of `was "Old"`. The word is no keyword.
    fn former_names(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        while self.peek().is("was") && self.tokens.get(self.at + 1).is_some_and(|next| next.kind == Kind::String) {
            self.advance();
            names.push(unescape(self.advance().text));
        }
        names
    }

    fn peek_type(&self) -> Option<Type> {
        TYPES.iter().find(|(word, _)| self.peek().is(word)).map(|(_, ty)| *ty)
    }

    /// A type, and the variables that have it.
    fn declarations(&mut self) -> Parsed<Vec<Declaration>> {
        let Some(mut ty) = self.peek_type() else {
            let found = self.peek();
            let foreign = [("int", "integer"), ("double", "float"), ("real", "float"), ("boolean", "bool")];
            let meant = foreign.iter().find(|(word, _)| found.is(word)).map(|(_, meant)| *meant);
            let known = TYPES.iter().map(|(word, _)| *word).chain(SECTIONS);
            let help = meant.or_else(|| closest(found.text, known)).map_or_else(
                || "a declaration starts with `integer`, `float`, `bool` or `string`".to_owned(),
                |word| format!("did you mean `{word}`?"),
            );
            return Err(self.expected("a type").help(help));
        };
        self.advance();
        let mut declarations = Vec::new();
        loop {
            let (name, former_names) = (self.variable_name()?, self.former_names());
            if matches!(self.peek().kind, Kind::Int | Kind::Float | Kind::String) {
                return Err(self.expected("`=`").help(format!("write `{} = {}`", name.text, brief(self.peek().text))));
            }
            let value = if self.eat("=") { Some(self.expression()?) } else { None };
            declarations.push(Declaration { ty, name, former_names, value });
            if !self.eat(",") {
                return Ok(declarations);
            }
            // A type's word is no keyword, so alone it is a name.
            let has_name = self.tokens.get(self.at + 1).is_some_and(|next| next.is_name() && !next.starts_line);
            if let Some(another) = self.peek_type().filter(|_| has_name) {
                ty = another;
                self.advance();
            }
        }
    }

    fn is_at_section_end(&self) -> bool {
        let next = self.peek();
        next.kind == Kind::End || ["end", "behavior"].iter().chain(&SECTIONS).any(|word| next.is(word))
    }

    fn close(&mut self, begin: Span) -> Parsed<Span> {
        if self.eat("end") {
            return Ok(self.previous().span);
        }
        Err(self.expected("`end`").also(begin, "this is still open").help("each `begin` needs an `end` of its own"))
    }

    fn behavior(&mut self) -> Parsed<Behavior> {
        let (name, former_names) = (self.behavior_name("behavior Patrol")?, self.former_names());
        self.require("begin", &format!("behavior {} begin … end", brief(&name.text)))?;
        let begin = self.previous().span;
        let mut behavior =
            Behavior { name, former_names, variables: Vec::new(), transition: Vec::new(), sequence: None, end: begin };
        let mut seen = [None; 3];
        while let Some(section) = SECTIONS.iter().position(|word| self.peek().is(word)) {
            let span = self.advance().span;
            if let Some(first) = seen[section].replace(span) {
                let message = format!("this behavior has two `{}` sections", SECTIONS[section]);
                let error = Diagnostic::error("duplicate-name", message, span).also(first, "the first is here");
                return Err(error.help("join them"));
            }
            match SECTIONS[section] {
                "transition" => behavior.transition = self.statements()?,
                "sequence" => behavior.sequence = Some(self.statements()?),
                _ => {
                    while !self.is_at_section_end() {
                        behavior.variables.extend(self.declarations()?);
                    }
                }
            }
        }
        if !self.is_at_section_end() {
            let help = closest(self.peek().text, SECTIONS).map_or_else(
                || "statements go under `sequence`, to run once, or `transition`, to run in each tick".to_owned(),
                |word| format!("did you mean `{word}`?"),
            );
            return Err(self.expected("`variable`, `transition`, `sequence` or `end`").help(help));
        }
        behavior.end = self.close(begin)?;
        Ok(behavior)
    }

    fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.is_at_section_end() {
            statements.push(*self.statement()?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Parsed<Box<Statement>> {
        let span = self.peek().span;
        Ok(Box::new(Statement { kind: self.nested(Self::statement_kind)?, span }))
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        let first = self.peek();
        if !first.is_name() && !["set", "if", "begin", "do", "while", "return"].iter().any(|word| first.is(word)) {
            let help = match first.is("else") {
                true => "`then` takes one statement; put several in `begin … end`",
                false if first.kind == Kind::Word => "a statement starts with `set`, `if`, `do`, `idle` or an action",
                false => "an action's arguments go on to the next line only after a comma",
            };
            return Err(self.expected("a statement").help(help));
        }
        self.advance();
        Ok(match first.text.to_ascii_lowercase().as_str() {
            "set" => {
                let name = self.variable_name()?;
                self.require("to", &format!("set {} to …", name.text))?;
                StatementKind::Set(name, self.expression()?)
            }
            "if" => {
                let condition = self.expression()?;
                self.require("then", "if … then …")?;
                let then = self.statement()?;
                StatementKind::If(condition, then, if self.eat("else") { Some(self.statement()?) } else { None })
            }
            "begin" => {
                let statements = self.statements()?;
                self.close(first.span)?;
                StatementKind::Block(statements)
            }
            "do" | "while" => StatementKind::Loop(self.repeat(first)?, self.statement()?),
            // A word on the next line is an action, and no input that happens to be undeclared.
            "idle" if self.peek().starts_line && matches!(self.peek().kind, Kind::Word | Kind::End) => {
                return Err(Diagnostic::error("syntax", "`idle` needs a time", first.span)
                    .help("give the seconds on the same line; `idle 0` waits for one tick"));
            }
            "idle" => StatementKind::Idle(self.expression()?),
            "log" => StatementKind::Log(self.arguments(first)?),
            "stack" => StatementKind::Stack(self.behavior_name("stack \"Hide\"")?),
            "switch" => StatementKind::Switch(self.behavior_name("switch \"Hide\"")?),
            "return" => StatementKind::Return,
            word if TYPES.iter().any(|(ty, _)| *ty == word) && self.peek().is_name() && !self.peek().starts_line => {
                return Err(Diagnostic::error("misplaced", "a variable cannot be declared here", first.span)
                    .help("move it to the behavior's `variable` section"));
            }
            _ => StatementKind::Action(first.text.to_owned(), self.arguments(first)?),
        })
    }

    fn repeat(&mut self, first: Token<'_>) -> Parsed<Repeat> {
        if first.is("while") {
            let condition = self.expression()?;
            self.require("do", "while … do …")?;
            return Ok(Repeat::While(condition));
        } else if self.eat("forever") {
            return Ok(Repeat::Forever);
        }
        const FORMS: &str = "do 3 times …` or `do forever …";
        if self.peek().is("begin") {
            return Err(self.expected("`forever` or a count").help(format!("write `{FORMS}`")));
        }
        let count = self.expression()?;
        self.require("times", FORMS)?;
        Ok(Repeat::Times(count))
    }

    fn arguments(&mut self, action: Token<'_>) -> Parsed<Vec<Expression>> {
        let (mut arguments, next) = (Vec::new(), self.peek());
        if next.is("=") {
            return Err(self.expected("an argument").help(format!("to assign, write `set {} to …`", action.text)));
        } else if next.starts_line || (next.is_reserved() && !["not", "true", "false"].iter().any(|word| next.is(word)))
        {
            return Ok(arguments);
        }
        self.is_in_arguments = true;
        while arguments.is_empty() || (!self.peek().starts_line && self.eat(",")) {
            if arguments.len() == program_limits::ARGUMENTS {
                let message = format!("this has more than {} arguments", program_limits::ARGUMENTS);
                return Err(Diagnostic::error("limit", message, action.span));
            }
            arguments.push(self.expression()?);
        }
        self.is_in_arguments = false;
        let next = self.peek();
        let followers = ["set", "if", "begin", "do", "while", "return", "idle", "log", "stack", "switch", "else"];
        if next.starts_line || self.is_at_section_end() || followers.iter().any(|word| next.is(word)) {
            return Ok(arguments);
        }
        let help =
            closest(action.text, ["if", "set", "while"]).or_else(|| next.is("then").then_some("else if")).map_or_else(
                || "put commas between arguments, and the next action on a line of its own".to_owned(),
                |word| format!("`{}` is read as an action of the game; did you mean `{word}`?", brief(action.text)),
            );
        Err(self.expected("`,` or the end of the line").help(help))
    }
}
