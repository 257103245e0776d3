//! The grammar of triggers, effects and the statements of methods.

use tickchart_program::BinaryOp;

use super::ast::*;
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::Diagnostic;

impl Parser<'_, '_> {
    pub fn trigger(&mut self) -> Parsed<Option<Trigger>> {
        if !self.eat("if") {
            return Some(None);
        }
        let is_count = self.token().kind == Kind::Int && self.starts_expression(1);
        let count = if is_count { Some((self.integer()?, self.previous.span)) } else { None };
        let minus = self.at("-");
        let condition = self.expression()?;
        if let Some((count, span)) = count.filter(|_| minus) {
            let message = format!("this `{count}` is a count delay, not the start of a subtraction");
            let help = format!("to subtract, write `if ({})`", &self.text[span.to(condition.span).range()]);
            self.report.push(Diagnostic::warning("count-or-subtraction", message, span).help(help));
        }
        self.refuse_schedule()?;
        if self.at_pair("Pr", "=") || self.at("nondeterministic") {
            return self.refuse("probabilities on triggers", "test a random number: `if hit && random() < 0.25`");
        }
        Some(Some(Trigger { count, condition }))
    }

    pub fn effects(&mut self) -> Parsed<Vec<Statement>> {
        let mut effects = Vec::new();
        if self.eat("do") {
            effects.push(self.effect()?);
            while self.eat(";") && (self.at("@") || self.starts_effect()) {
                effects.push(self.effect()?);
            }
        }
        Some(effects)
    }

    fn starts_effect(&self) -> bool {
        let is_reserved_target = self.token().kind == Kind::Keyword && self.assignment_follows();
        (self.at_name() && !self.at_declaration())
            || self.token().kind == Kind::Host
            || self.at_any(&["{", "print", "randomize"])
            || (self.at("extern") && self.peek(2).text == "(")
            || is_reserved_target
    }

    pub fn assignment_follows(&self) -> bool {
        matches!(self.peek(1).text, "=" | "+=" | "-=" | "*=" | "/=" | "++" | "--")
    }

    fn effect(&mut self) -> Parsed<Statement> {
        self.annotations()?;
        let start = self.token().span;
        let statement = if self.at("{") {
            Statement { kind: StatementKind::Block(self.block()?), span: self.since(start) }
        } else if self.starts_effect() || self.at_name() {
            self.simple_statement()?
        } else {
            let help = "an effect is an assignment, the name of a signal, a call or a `{ … }` block";
            return self.fail(self.expected("an effect").help(help));
        };
        self.refuse_schedule()?;
        Some(statement)
    }

    /// An assignment, a call or an emission.
    fn simple_statement(&mut self) -> Parsed<Statement> {
        let start = self.token().span;
        let kind = match self.atom()? {
            Expr { kind: ExprKind::Place(place), span } => match self.assigned_value() {
                Some(rest) => rest.map(|(op, value)| StatementKind::Assign(place, op, value))?,
                None if self.at("==") => return self.fail(self.expected("`=`").help("`==` compares; `=` assigns")),
                None => StatementKind::Evaluate(Expr { kind: ExprKind::Place(place), span }),
            },
            other => StatementKind::Evaluate(other),
        };
        Some(Statement { span: self.since(start), kind })
    }

    pub fn assignment(&mut self) -> Parsed<Statement> {
        let statement = self.simple_statement()?;
        let StatementKind::Assign(place, ..) = &statement.kind else {
            return self.fail(self.expected("`=`").help("an equation is written `speed = distance / time`"));
        };
        self.wired.insert(place.name.text.clone());
        self.refuse_schedule()?;
        Some(statement)
    }

    /// What follows the target of an assignment, if this is one.
    fn assigned_value(&mut self) -> Option<Parsed<(Option<BinaryOp>, Expr)>> {
        let op = match self.token().text {
            "++" | "--" => {
                let token = self.advance();
                let op = if token.text == "++" { BinaryOp::Add } else { BinaryOp::Subtract };
                return Some(Some((Some(op), Expr { span: token.span, kind: ExprKind::Int(1) })));
            }
            "min" | "max" if self.peek(1).text == "=" => {
                Some(if self.advance().text == "min" { BinaryOp::Min } else { BinaryOp::Max })
            }
            "=" => None,
            text => {
                let (op, _) = super::expressions::binary_operator(text.strip_suffix('=')?)?;
                Some(Some(op).filter(|op| !op.is_comparison())?)
            }
        };
        self.advance();
        Some(self.expression().map(|value| (op, value)))
    }

    pub fn block(&mut self) -> Parsed<Block> {
        let open = self.expect("{")?;
        let statements = self.nested(|parser| {
            let mut statements = Vec::new();
            while !parser.at_end() && !parser.at("}") {
                if !parser.eat(";") {
                    statements.extend(parser.recovering(|p| p.token().starts_line || p.at(";"), Self::statement));
                }
            }
            Some(statements)
        })?;
        self.close_brace(open)?;
        Some(Block { statements })
    }

    fn statement(&mut self) -> Parsed<Statement> {
        self.annotations()?;
        let start = self.token().span;
        let kind = match self.token().text {
            "{" => StatementKind::Block(self.block()?),
            "if" => self.nested(Self::if_statement)?,
            "for" => self.for_statement()?,
            _ if self.eat("while") => {
                StatementKind::Loop { condition: self.expression()?, body: self.block()?, step: None }
            }
            _ if self.eat("goto") => StatementKind::Goto(self.name("a label")?),
            _ if self.eat("return") => {
                StatementKind::Return(if self.at_any(&["}", ";"]) { None } else { Some(self.expression()?) })
            }
            _ if self.at_name() && self.peek(1).text == ":" => {
                let label = self.word();
                self.advance();
                StatementKind::Label(label)
            }
            _ if self.at_declaration() => StatementKind::Declare(self.declaration()?),
            _ if self.starts_effect() => return self.simple_statement(),
            _ => return self.fail(self.expected("a statement").help("is a `}` missing above?")),
        };
        Some(Statement { span: self.since(start), kind })
    }

    fn if_statement(&mut self) -> Parsed<StatementKind> {
        self.advance();
        let (condition, then) = (self.expression()?, self.block()?);
        let otherwise = match () {
            () if !self.eat("else") => Block::default(),
            () if self.at("if") => Block { statements: vec![self.statement()?] },
            () => self.block()?,
        };
        Some(StatementKind::If(condition, then, otherwise))
    }

    /// A block of the loop's first part and the loop.
    fn for_statement(&mut self) -> Parsed<StatementKind> {
        let start = self.advance().span;
        self.expect("(")?;
        let mut statements = Vec::new();
        if self.at_declaration() {
            statements.push(Statement { kind: StatementKind::Declare(self.declaration()?), span: self.since(start) });
        } else if !self.at(";") {
            statements.push(self.simple_statement()?);
        }
        self.expect(";")?;
        let condition = self.expression()?;
        self.expect(";")?;
        let step = if self.at(")") { None } else { Some(Box::new(self.simple_statement()?)) };
        self.expect(")")?;
        let kind = StatementKind::Loop { condition, body: self.block()?, step };
        statements.push(Statement { kind, span: self.since(start) });
        Some(StatementKind::Block(Block { statements }))
    }
}
