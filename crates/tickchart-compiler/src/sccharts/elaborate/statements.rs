//! Effects, and the bodies of methods.
//!
//! The tick program has no jumps. A `return` or `goto` stores where it is going, the statements that it passes
//! are skipped while that is set, and a block with a label behind it repeats.

use std::rc::Rc;

use tickchart_program::{BinaryOp, Expr, FaultKind, RegisterId, Stmt, Type, ValueType};

use super::assignments::Assignment;
use super::calls::Wanted;
use super::scope::Method;
use super::values::Value;
use super::{Code, Elaborator};
use crate::flow::NodeId;
use crate::sccharts::syntax::ast::{self, Name, StatementKind};
use crate::{Diagnostic, Span, fold};

const RUNNING: i32 = 0;
const RETURNING: i32 = -1;

/// A method or a `do { … }` block that is being compiled.
pub struct Frame<'a> {
    pub method: Option<Rc<Method<'a>>>,
    result: Option<(ValueType, Vec<RegisterId>)>,
    pub has_return: bool,
    /// Holds [`RUNNING`], [`RETURNING`] or a label's number.
    destination: Option<RegisterId>,
    jumps: usize,
    /// Those of the blocks around the statement being compiled.
    labels: Vec<Label<'a>>,
    blocks: usize,
}

struct Label<'a> {
    name: &'a Name,
    is_passed: bool,
    has_jump_back: bool,
}

impl Label<'_> {
    fn number(&self) -> i32 {
        self.name.span.start as i32
    }
}

impl<'a> Frame<'a> {
    pub fn new(method: Option<Rc<Method<'a>>>, result: Option<(ValueType, Vec<RegisterId>)>) -> Self {
        Self { method, result, has_return: false, destination: None, jumps: 0, labels: Vec::new(), blocks: 0 }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn effects(&mut self, effects: &'a [ast::Statement], code: &mut Code) {
        for effect in effects {
            match &effect.kind {
                StatementKind::Block(block) => drop(self.run_frame(Frame::new(None, None), block, code)),
                _ => drop(self.statement(effect, false, code)),
            }
        }
    }

    pub(super) fn run_frame(&mut self, frame: Frame<'a>, body: &'a ast::Block, code: &mut Code) -> Option<Frame<'a>> {
        self.frames.push(frame);
        let body = self.block(body);
        let frame = self.frames.pop()?;
        if let Some(destination) = frame.destination {
            code.push(self.flow.private(vec![Stmt::Assign(destination, Expr::int(RUNNING))]));
            if let Some((ty, registers)) = &frame.result {
                self.copy_to(registers, Value::zero(*ty), Span::default(), code);
            }
        }
        code.push(body);
        Some(frame)
    }

    fn jumps(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.jumps)
    }

    fn destination(&mut self) -> Option<RegisterId> {
        let builder = &mut self.builder;
        Some(*self.frames.last_mut()?.destination.get_or_insert_with(|| builder.temporary(Type::Int)))
    }

    fn block(&mut self, block: &'a ast::Block) -> NodeId {
        let scope = self.inner_scope(self.scope);
        self.in_scope(scope, |this| this.block_in_scope(block)).unwrap_or(NodeId::EMPTY)
    }

    fn block_in_scope(&mut self, block: &'a ast::Block) -> Option<NodeId> {
        let frame = self.frames.last_mut()?;
        let (outer_labels, jumps) = (frame.labels.len(), frame.jumps);
        frame.blocks += 1;
        let is_outermost = frame.blocks == 1;
        frame.labels.extend(block.statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Label(name) => Some(Label { name, is_passed: false, has_jump_back: false }),
            _ => None,
        }));
        let has_labels = frame.labels.len() > outer_labels;

        let mut code = Code::new();
        for (position, statement) in block.statements.iter().enumerate() {
            let may_be_skipped = has_labels || self.jumps() > jumps;
            let is_last = is_outermost && position + 1 == block.statements.len();
            let node =
                self.code(|this, code| this.deeper(statement.span, |this| this.statement(statement, is_last, code)));
            code.push(match statement.kind {
                StatementKind::Label(_) => node,
                _ if may_be_skipped => self.unless_jumping(node)?,
                _ => node,
            });
        }
        let frame = self.frames.last_mut()?;
        frame.blocks -= 1;
        let targets: Vec<Label> = frame.labels.drain(outer_labels..).filter(|label| label.has_jump_back).collect();
        let body = self.flow.sequence(code);
        let Some(first) = targets.first() else { return Some(body) };
        let destination = self.destination()?;
        let again = fold::join(BinaryOp::Or, targets.iter().map(|label| fold::equals(destination, label.number())))?;
        Some(self.do_while(body, again, first.name.span))
    }

    fn unless_jumping(&mut self, node: NodeId) -> Option<NodeId> {
        let is_running = fold::equals(self.destination()?, RUNNING);
        Some(self.flow.branch(is_running, None, node, NodeId::EMPTY))
    }

    /// Runs `body`, and again for as long as `again`, which reads only temporaries, holds after it.
    fn do_while(&mut self, body: NodeId, again: Expr, span: Span) -> NodeId {
        let goes_on = self.builder.temporary(Type::Bool);
        let start = self.flow.private(vec![Stmt::Assign(goes_on, Expr::bool(true))]);
        let test = self.flow.private(vec![Stmt::Assign(goes_on, again)]);
        let pass = self.flow.sequence([body, test]);
        let message = format!("the loop at `{}` did not end within the tick", self.quote(span));
        let fault = self.fault(FaultKind::RunawayLoop, message, span);
        let repeat = self.flow.repeat(Expr::Read(goes_on), span, pass, fault);
        self.flow.sequence([start, repeat])
    }

    /// `is_last` says that nothing of the method follows.
    pub(super) fn statement(&mut self, statement: &'a ast::Statement, is_last: bool, code: &mut Code) -> Option<()> {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Assign(place, op, value) => {
                let how = Assignment { op: *op, target: place.span, span, is_initialiser: false };
                let mut is_reached = false;
                self.with_meaning(place, code, &mut |this, target, code| {
                    is_reached = true;
                    this.assign(target, how, value, code).map(|()| Value::NOTHING)
                });
                if !is_reached && !matches!(value.kind, ast::ExprKind::List(_) | ast::ExprKind::Conditional(_, _, None))
                {
                    self.value(value, None, code);
                }
            }
            StatementKind::Evaluate(expr) => drop(self.call(expr, Wanted::Effect, code)),
            StatementKind::Declare(declaration) => self.declare_locals(declaration, code),
            StatementKind::Block(block) => code.push(self.block(block)),
            StatementKind::If(condition, then, otherwise) => {
                let test = self.condition(condition, code);
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                code.push(self.flow.branch(test?, Some(condition.span), then, otherwise));
            }
            StatementKind::Loop { condition, body, step } => {
                code.push(self.repeat(condition, body, step.as_deref())?)
            }
            StatementKind::Label(name) => {
                let label = self.frames.last_mut()?.labels.iter_mut().rfind(|label| label.name.span == name.span)?;
                label.is_passed = true;
                let (number, destination) = (label.number(), self.destination()?);
                let arrive = vec![Stmt::Assign(destination, Expr::int(RUNNING))];
                code.push(self.flow.private(vec![Stmt::If(fold::equals(destination, number), arrive, Vec::new())]));
            }
            StatementKind::Goto(name) => {
                let Some(label) = self.frames.last_mut()?.labels.iter_mut().rfind(|label| label.name.text == name.text)
                else {
                    let diagnostic = Diagnostic::error(
                        "unknown-label",
                        format!("there is no label `{}` here", name.text),
                        name.span,
                    );
                    return self
                        .fail(diagnostic.help("`goto` reaches the labels of its own block and of those around it"));
                };
                label.has_jump_back |= label.is_passed;
                let number = label.number();
                self.jump(number, code)?;
            }
            StatementKind::Return(value) => {
                self.store_result(value.as_ref(), span, code)?;
                if !is_last {
                    self.jump(RETURNING, code)?;
                }
            }
        }
        Some(())
    }

    fn jump(&mut self, to: i32, code: &mut Code) -> Option<()> {
        self.frames.last_mut()?.jumps += 1;
        let destination = self.destination()?;
        code.push(self.flow.private(vec![Stmt::Assign(destination, Expr::int(to))]));
        Some(())
    }

    fn store_result(&mut self, value: Option<&'a ast::Expr>, span: Span, code: &mut Code) -> Option<()> {
        let frame = self.frames.last_mut()?;
        frame.has_return = true;
        let (message, help) = match (frame.result.clone(), value) {
            (None, None) => return Some(()),
            (Some((ty, registers)), Some(expr)) => {
                let value = self.value_as(expr, ty, code)?;
                self.copy_to(&registers, value, expr.span, code);
                return Some(());
            }
            (Some(_), None) => ("this `return` needs a value", "the method is declared with a result"),
            (None, Some(_)) => ("there is no result to return", "only a method with a type has one: `method int f()`"),
        };
        self.fail(Diagnostic::error("type", message, span).help(help))
    }

    fn repeat(
        &mut self,
        condition: &'a ast::Expr,
        body: &'a ast::Block,
        step: Option<&'a ast::Statement>,
    ) -> Option<NodeId> {
        let (holds, mut code, jumps) = (self.builder.temporary(Type::Bool), Code::new(), self.jumps());
        let test = self.condition(condition, &mut code);
        let body = self.block(body);
        let mut step = self.code(|this, code| step.and_then(|step| this.statement(step, false, code)));
        self.copy_to(&[holds], Value::bool(test?), condition.span, &mut code);
        let mut again = Expr::Read(holds);
        if self.jumps() > jumps {
            step = self.unless_jumping(step)?;
            again = again.binary(BinaryOp::And, fold::equals(self.destination()?, RUNNING));
        }
        let pass = self.flow.sequence([body, step]);
        code.push(self.flow.branch(Expr::Read(holds), None, pass, NodeId::EMPTY));
        let pass = self.flow.sequence(code);
        Some(self.do_while(pass, again, condition.span))
    }
}
