//! Triggers, statements and expressions.

use tickchart_syntax::{Kind, Node, TextRange, Token, View, sctx};

use super::members::declaration;
use super::{Reader, optional};
use crate::Diagnostic;
use crate::analysis::sccharts::ast::*;
use crate::analysis::sccharts::int_out_of_range;

pub fn trigger(r: &mut Reader, trigger: sctx::Trigger) -> Option<Trigger> {
    let count = optional(trigger.count(), |token| Some((integer(r, token)?, r.span(token.range()))))?;
    let condition = expression(r, trigger.condition()?)?;
    if let Some((count, span)) = count.filter(|_| r.text[condition.span.range()].starts_with('-')) {
        let message = format!("this `{count}` is a count delay, not the start of a subtraction");
        let help = format!("to subtract, write `if ({})`", &r.text[span.to(condition.span).range()]);
        r.report.push(Diagnostic::warning("count-or-subtraction", message, span).help(help));
    }
    Some(Trigger { count, condition })
}

/// The children that are no annotations. Those only count as the chart's.
fn statement_among(r: &mut Reader, node: Node) -> Option<Option<Statement>> {
    match sctx::Annotations::cast(node) {
        Some(annotations) => Some(None).inspect(|_| drop(r.annotations(Some(annotations)))),
        None => statement(r, sctx::Statement::cast(node)?).map(Some),
    }
}

pub fn effects(r: &mut Reader, effects: Option<sctx::Effects>) -> Option<Vec<Statement>> {
    let mut statements = Vec::new();
    for node in effects.into_iter().flat_map(|effects| effects.node().children()) {
        statements.extend(statement_among(r, node)?);
    }
    Some(statements)
}

/// An empty one at `otherwise` if there is none.
pub fn block(r: &mut Reader, block: Option<sctx::Block>, otherwise: TextRange) -> Block {
    let mut statements = Vec::new();
    for node in block.into_iter().flat_map(|block| block.node().children()) {
        match statement_among(r, node) {
            Some(statement) => statements.extend(statement),
            None => r.lose(node.range()),
        }
    }
    Block { span: r.span(block.map_or(otherwise, View::range)), statements }
}

pub fn statement(r: &mut Reader, written: sctx::Statement) -> Option<Statement> {
    let (range, span) = (written.range(), r.span(written.range()));
    let kind = match written {
        sctx::Statement::Assignment(assignment) => {
            let target = place(r, assignment.target()?)?;
            let value = match assignment.value() {
                Some(value) => expression(r, value)?,
                None => Expr { span: r.span(assignment.sign()?.range()), kind: ExprKind::Int(1) },
            };
            StatementKind::Assign(target, assignment.operator(), value)
        }
        sctx::Statement::Evaluation(evaluation) => StatementKind::Evaluate(expression(r, evaluation.expression()?)?),
        sctx::Statement::Message(message) => {
            let (signal, values) = (r.name(message.signal())?, arguments(r, message.arguments())?);
            StatementKind::Message(signal, values, expression(r, message.receiver()?)?)
        }
        sctx::Statement::Declaration(written) => StatementKind::Declare(declaration(r, written)?),
        sctx::Statement::Block(written) => StatementKind::Block(block(r, Some(written), range)),
        sctx::Statement::If(written) => {
            let (condition, mut branches) = (expression(r, written.condition()?)?, written.branches());
            StatementKind::If(condition, branch(r, branches.next(), range)?, branch(r, branches.next(), range)?)
        }
        sctx::Statement::While(written) => {
            let condition = expression(r, written.condition()?)?;
            StatementKind::Loop { condition, body: block(r, written.body(), range), step: None }
        }
        // A block of the loop's first part and the loop.
        sctx::Statement::For(written) => {
            let [first, step] = written.first_and_step();
            let first = optional(first, |first| statement(r, first))?;
            let condition = expression(r, written.condition()?)?;
            let step = optional(step, |step| statement(r, step))?.map(Box::new);
            let kind = StatementKind::Loop { condition, body: block(r, written.body(), range), step };
            StatementKind::Block(Block {
                span,
                statements: first.into_iter().chain([Statement { span, kind }]).collect(),
            })
        }
        sctx::Statement::JumpLabel(label) => StatementKind::Label(r.name(label.name())?),
        sctx::Statement::Goto(goto) => StatementKind::Goto(r.name(goto.label())?),
        sctx::Statement::Return(written) => StatementKind::Return(optional(written.value(), |it| expression(r, it))?),
    };
    Some(Statement { span, kind })
}

fn branch(r: &mut Reader, written: Option<sctx::Statement>, whole: TextRange) -> Option<Block> {
    Some(match written {
        None => block(r, None, whole),
        Some(sctx::Statement::Block(written)) => block(r, Some(written), whole),
        Some(other) => Block { span: r.span(other.range()), statements: vec![statement(r, other)?] },
    })
}

pub fn indices<'t>(r: &mut Reader, indices: impl Iterator<Item = sctx::Index<'t>>) -> Option<Vec<Expr>> {
    indices.map(|index| expression(r, index.value()?)).collect()
}

fn boxed(r: &mut Reader, written: Option<sctx::Expr>) -> Option<Box<Expr>> {
    expression(r, written?).map(Box::new)
}

fn boxed_if_there(r: &mut Reader, written: Option<sctx::Expr>) -> Option<Option<Box<Expr>>> {
    optional(written, |written| boxed(r, Some(written)))
}

pub fn expression(r: &mut Reader, written: sctx::Expr) -> Option<Expr> {
    let kind = match written {
        sctx::Expr::Literal(written) => literal(r, written.token()?)?,
        sctx::Expr::Place(written) => {
            // That has been reported, and the chart cannot have declared it.
            if let Some(name) = written.name().filter(|name| name.is_reserved() && written.qualifier().is_none()) {
                r.lose(name.range());
            }
            ExprKind::Place(place(r, written)?)
        }
        sctx::Expr::Call(call) => ExprKind::Call(place(r, call.callee()?)?, arguments(r, call.arguments())?),
        sctx::Expr::HostCall(call) => ExprKind::HostCall(r.name(call.name())?, arguments(r, call.arguments())?),
        sctx::Expr::Operation(operation) => {
            let mut operands = operation.operands();
            match operation.word()?.text {
                "pre" => ExprKind::Pre(boxed(r, operands.next())?, boxed_if_there(r, operands.next())?),
                "val" => ExprKind::Val(boxed(r, operands.next())?),
                "random" => ExprKind::Random,
                _ => ExprKind::Randomize(boxed_if_there(r, operands.next())?),
            }
        }
        sctx::Expr::InState(test) => ExprKind::InState(r.path(test.names())?),
        sctx::Expr::List(list) => {
            ExprKind::List(list.items().map(|item| optional(item, |item| expression(r, item))).collect::<Option<_>>()?)
        }
        sctx::Expr::Range(range) => ExprKind::Range(boxed(r, range.bounds().next())?, boxed(r, range.bounds().nth(1))?),
        sctx::Expr::Prefix(prefix) => match (prefix.operator()?.text, boxed(r, prefix.operand())?) {
            ("!", operand) => ExprKind::Prefix(Prefix::Not, operand),
            ("~", operand) => ExprKind::Prefix(Prefix::Complement, operand),
            // The least int has no positive twin.
            (_, operand) if let ExprKind::Int(value) = operand.kind => ExprKind::Int(-value),
            (_, operand) => ExprKind::Prefix(Prefix::Negate, operand),
        },
        sctx::Expr::Binary(written) => binary(r, written)?,
        sctx::Expr::Conditional(conditional) => {
            let mut parts = conditional.parts();
            ExprKind::Conditional(boxed(r, parts.next())?, boxed(r, parts.next())?, boxed_if_there(r, parts.next())?)
        }
        sctx::Expr::Parenthesised(written) => ExprKind::Parenthesised(boxed(r, written.inner())?),
    };
    Some(Expr { span: r.span(written.range()), kind })
}

fn binary(r: &mut Reader, binary: sctx::Binary) -> Option<ExprKind> {
    let (operator, mut operands) = (binary.operator()?.text, binary.operands());
    let (left, right) = (boxed(r, operands.next())?, boxed(r, operands.next())?);
    let Some((op, _)) = sctx::binary_operator(operator) else {
        return Some(if operator == "fby" {
            ExprKind::FollowedBy(left, right)
        } else {
            ExprKind::Initially(left, right)
        });
    };
    warn_if_tight(r, &left, &right);
    let make = if matches!(operator, "&&" | "||") { ExprKind::ShortCircuit } else { ExprKind::Binary };
    Some(make(op, left, right))
}

/// `? :`, `->` and `fby` take only the atoms next to them, unlike anything in C.
fn warn_if_tight(r: &mut Reader, left: &Expr, right: &Expr) {
    let text = |from: u32, to: u32| &r.text[from as usize..to as usize];
    let (start, end) = (left.span.start, right.span.end);
    let (operand, meant) = match (&left.kind, &right.kind) {
        (_, ExprKind::Conditional(first, ..)) => {
            (right, format!("({}){}", text(start, first.span.end), text(first.span.end, end)))
        }
        (ExprKind::Conditional(_, _, Some(last)) | ExprKind::Initially(_, last) | ExprKind::FollowedBy(_, last), _) => {
            (left, format!("{}({})", text(start, last.span.start), text(last.span.start, end)))
        }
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
    let diagnostic = Diagnostic::warning("tight-operator", message, operand.span).here("this is worked out first");
    let (diagnostic, whole) =
        (diagnostic.help(format!("it reads as `{read}`; you may mean `{meant}`")), left.span.to(right.span));
    r.report.push(diagnostic.rewrite(whole, meant).rewrite(whole, read));
}

fn integer(r: &mut Reader, token: Token) -> Option<i64> {
    let value = match token.text.get(..2) {
        Some("0x" | "0X") => u32::from_str_radix(&token.text[2..], 16).map(|bits| i64::from(bits as i32)),
        _ => token.text.parse(),
    };
    value.ok().or_else(|| r.fail(int_out_of_range(r.span(token.range()))))
}

fn literal(r: &mut Reader, token: Token) -> Option<ExprKind> {
    Some(match token.kind {
        Kind::Int => ExprKind::Int(integer(r, token)?),
        Kind::Float => match token.text.trim_end_matches('f').parse::<f64>() {
            Ok(value) if value.is_finite() => ExprKind::Float(value),
            _ => {
                return r.fail(Diagnostic::error(
                    "number",
                    "this number is too large for a float",
                    r.span(token.range()),
                ));
            }
        },
        Kind::String => ExprKind::String(sctx::unescape(token.text).into()),
        Kind::Host => {
            r.file.has_host_text = true;
            ExprKind::Host(token.text[1..token.text.len() - 1].to_owned())
        }
        _ if token.text == "null" => ExprKind::Null,
        _ => ExprKind::Bool(token.text == "true"),
    })
}

fn arguments<'t>(r: &mut Reader, arguments: impl Iterator<Item = sctx::Argument<'t>>) -> Option<Vec<Argument>> {
    let read = |argument: sctx::Argument| {
        Some(Argument { value: expression(r, argument.value()?)?, by_reference: argument.is_by_reference() })
    };
    arguments.map(read).collect()
}

fn place(r: &mut Reader, place: sctx::Place) -> Option<Place> {
    let root = match place.qualifier() {
        None => PlaceRoot::Scope,
        Some(qualifier) => r.name(qualifier.chart()).map_or(PlaceRoot::Super, PlaceRoot::Chart),
    };
    let (name, mut steps) = (r.name(place.name())?, Vec::new());
    for step in place.steps() {
        steps.push(match step {
            sctx::Step::Index(index) => Step::Index(expression(r, index.value()?)?),
            sctx::Step::Member(member) => {
                r.wired.insert(name.text.clone());
                Step::Member(r.name(member.name())?)
            }
        });
    }
    Some(Place { span: r.span(place.range()), root, name, steps })
}
