//! Effects, and the bodies of methods.
//!
//! The tick program has no jumps. A `return` or `goto` stores where it is going, the statements that it passes
//! are skipped while that is set, and a block with a label behind it repeats.

use tickchart_program::{BinaryOp, Expr, FaultKind, RegisterId, Stmt, Type};

use super::context::{Code, Context, Env};
use super::expressions::{formula, value};
use super::storage::{add_local, copy_all};
use super::temporaries::{copy_to, temporaries};
use crate::analysis::sccharts::formulas::Value;
use crate::analysis::sccharts::typed::{self, Block, Local, Statement, StatementKind};
use crate::depth::Bounded;
use crate::flow::NodeId;
use crate::{Span, fold};

const RUNNING: i32 = 0;
const RETURNING: i32 = -1;

/// A method or a `do { … }` block that is being expanded.
#[derive(Default)]
pub struct Frame {
    result: Vec<RegisterId>,
    /// Holds [`RUNNING`], [`RETURNING`] or a label's number.
    destination: Option<RegisterId>,
    jumps: usize,
}

fn label_number(name: Span) -> i32 {
    name.start as i32
}

pub fn effects(cx: &mut Context, env: Env, effects: &[Statement], code: &mut Code) {
    for effect in effects {
        match &effect.kind {
            StatementKind::Block(body) => in_frame(cx, env, body, &Value::NOTHING, Vec::new(), code),
            _ => statement(cx, env, effect, false, code),
        }
    }
}

/// Expands a method's body in the place of a call.
pub fn inline(
    cx: &mut Context,
    env: Env,
    body: usize,
    arguments: &[typed::Expr],
    span: Span,
    code: &mut Code,
) -> Value {
    let body = &cx.tables.bodies[body];
    let step = |cx: &mut Context| {
        let (mut parameters, mut locals) = (body.parameters.iter(), Vec::new());
        for argument in arguments {
            let value = value(cx, env, argument, code);
            if let Some(parameter) = argument.result.and_then(|_| parameters.next()) {
                let local = add_local(cx, env.site.state, *parameter);
                copy_to(cx, &cx.storages[local].registers.clone(), value, argument.span, code);
                locals.push((*parameter, local));
            }
        }
        // Only now, since an argument may call the same method.
        locals.into_iter().for_each(|(parameter, local)| cx.storages.assign(parameter, local));
        let registers = body.result.map_or(Vec::new(), |ty| temporaries(cx, ty));
        let result = body.result.map_or(Value::NOTHING, |ty| Value::of_registers(ty, &registers));
        in_frame(cx, Env::at(env.site), &body.block, &result, registers, code);
        Some(result)
    };
    cx.nested(span, step).unwrap_or(Value::NOTHING)
}

fn in_frame(cx: &mut Context, env: Env, body: &Block, result: &Value, registers: Vec<RegisterId>, code: &mut Code) {
    cx.frames.push(Frame { result: registers, ..Frame::default() });
    let body = block(cx, env, body, true);
    if let Some(Frame { destination: Some(destination), result: registers, .. }) = cx.frames.pop() {
        code.push(cx.flow.private(vec![Stmt::Assign(destination, Expr::int(RUNNING))]));
        if !registers.is_empty() {
            copy_to(cx, &registers, Value::zero(result.ty), Span::default(), code);
        }
    }
    code.push(body);
}

fn jumps(cx: &Context) -> usize {
    cx.frames.last().map_or(0, |frame| frame.jumps)
}

fn destination(cx: &mut Context) -> RegisterId {
    let known = cx.frames.last().and_then(|frame| frame.destination);
    let register = known.unwrap_or_else(|| cx.builder.temporary(Type::Int));
    cx.frames.last_mut().into_iter().for_each(|frame| frame.destination = Some(register));
    register
}

/// `is_outermost` says that it is the whole of its frame.
fn block(cx: &mut Context, env: Env, block: &Block, is_outermost: bool) -> NodeId {
    let is_label = |statement: &Statement| matches!(statement.kind, StatementKind::Label(_));
    let (has_labels, earlier_jumps, mut code) = (block.statements.iter().any(is_label), jumps(cx), Code::new());
    for (position, each) in block.statements.iter().enumerate() {
        let may_be_skipped = !is_label(each) && (has_labels || jumps(cx) > earlier_jumps);
        let is_last = is_outermost && position + 1 == block.statements.len();
        let (node, _) = cx.code(|cx, code| {
            cx.deeper(each.span, |cx| {
                statement(cx, env, each, is_last, code);
                Some(())
            })
        });
        code.push(if may_be_skipped { unless_jumping(cx, node) } else { node });
    }
    let body = cx.flow.sequence(code);
    let tests = block.loop_labels.iter().map(|label| fold::equals(destination(cx), label_number(*label)));
    match fold::join(BinaryOp::Or, tests) {
        Some(again) => do_while(cx, body, again, block.loop_labels[0]),
        None => body,
    }
}

fn unless_jumping(cx: &mut Context, node: NodeId) -> NodeId {
    let is_running = fold::equals(destination(cx), RUNNING);
    cx.flow.branch(is_running, None, node, NodeId::EMPTY)
}

/// Runs `body`, and again for as long as `again`, which reads only temporaries, holds after it.
fn do_while(cx: &mut Context, body: NodeId, again: Expr, span: Span) -> NodeId {
    let goes_on = cx.builder.temporary(Type::Bool);
    let start = cx.flow.private(vec![Stmt::Assign(goes_on, Expr::bool(true))]);
    let test = cx.flow.private(vec![Stmt::Assign(goes_on, again)]);
    let pass = cx.flow.sequence([body, test]);
    let message = format!("the loop at `{}` did not end within the tick", cx.quote(span));
    let fault = cx.fault(FaultKind::RunawayLoop, message, span);
    let repeat = cx.flow.repeat(Expr::Read(goes_on), span, pass, fault);
    cx.flow.sequence([start, repeat])
}

/// `is_last` says that nothing of the method follows.
fn statement(cx: &mut Context, env: Env, statement: &Statement, is_last: bool, code: &mut Code) {
    match &statement.kind {
        StatementKind::Effect(effect) => drop(value(cx, env, effect, code)),
        StatementKind::Declare(locals) => locals.iter().for_each(|local| declare(cx, env, local, code)),
        StatementKind::Block(inner) => code.push(block(cx, env, inner, false)),
        StatementKind::If(parts) => {
            let test = value(cx, env, &parts.0, code).into_cell();
            let [then, otherwise] = parts.1.each_ref().map(|branch| block(cx, env, branch, false));
            code.push(cx.flow.branch(test, Some(parts.0.span), then, otherwise));
        }
        StatementKind::Loop(parts) => code.push(repeat(cx, env, parts)),
        StatementKind::Label(name) => {
            let destination = destination(cx);
            let (is_here, arrive) =
                (fold::equals(destination, label_number(*name)), Stmt::Assign(destination, Expr::int(RUNNING)));
            code.push(cx.flow.private(vec![Stmt::If(is_here, vec![arrive], Vec::new())]));
        }
        StatementKind::Goto(name) => jump(cx, label_number(*name), code),
        StatementKind::Return(result) => {
            if let Some(result) = result {
                let registers = cx.frames.last().map(|frame| frame.result.clone()).unwrap_or_default();
                let value = value(cx, env, result, code);
                copy_to(cx, &registers, value, result.span, code);
            }
            if !is_last {
                jump(cx, RETURNING, code);
            }
        }
    }
}

fn declare(cx: &mut Context, env: Env, local: &Local, code: &mut Code) {
    match local {
        Local::Formulas(formulas) => drop(formula(cx, env, formulas)),
        Local::Variable(variable, _) if cx.proceed(cx.tables.variable(*variable).span).is_none() => {}
        Local::Variable(variable, start) => {
            let storage = add_local(cx, env.site.state, *variable);
            cx.storages.assign(*variable, storage);
            let zero = copy_all(cx, storage, None);
            code.push(cx.flow.private(zero));
            start.iter().for_each(|assignment| drop(value(cx, env, assignment, code)));
        }
    }
}

fn jump(cx: &mut Context, to: i32, code: &mut Code) {
    cx.frames.last_mut().into_iter().for_each(|frame| frame.jumps += 1);
    let destination = destination(cx);
    code.push(cx.flow.private(vec![Stmt::Assign(destination, Expr::int(to))]));
}

fn repeat(cx: &mut Context, env: Env, (condition, body, step): &(typed::Expr, Block, Option<typed::Expr>)) -> NodeId {
    let (holds, mut code, earlier_jumps) = (cx.builder.temporary(Type::Bool), Code::new(), jumps(cx));
    let test = value(cx, env, condition, &mut code);
    let body = block(cx, env, body, false);
    let (mut step, _) = cx.code(|cx, code| step.as_ref().map(|step| value(cx, env, step, code)));
    copy_to(cx, &[holds], test, condition.span, &mut code);
    let mut again = Expr::Read(holds);
    if jumps(cx) > earlier_jumps {
        step = unless_jumping(cx, step);
        again = again.binary(BinaryOp::And, fold::equals(destination(cx), RUNNING));
    }
    let pass = cx.flow.sequence([body, step]);
    code.push(cx.flow.branch(Expr::Read(holds), None, pass, NodeId::EMPTY));
    let pass = cx.flow.sequence(code);
    do_while(cx, pass, again, condition.span)
}
