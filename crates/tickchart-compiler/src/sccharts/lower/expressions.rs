//! Expressions. Each becomes code that runs first, and a value that has no effects.

use tickchart_program::{
    self as program, BinaryOp, ConditionKind, Constant, Probe, ProbeId, ProbeKind, Register, Role, StateId, Stmt,
    TransitionId, Type, UnaryOp, ValueType,
};

use super::context::{Code, Context, Env};
use super::deadlines::{note_comparison, note_junction};
use super::temporaries::{Prelude, copy_to, freeze, simplify, temporaries};
use super::{assignments, emissions, gates, host_calls, joins, lists, memory, picks, places, statements, time};
use crate::analysis::sccharts::formulas::{self, Value};
use crate::analysis::sccharts::typed::{Argument, Expr, ExprKind, Keeping, ValueId};
use crate::depth::Bounded;
use crate::flow::NodeId;
use crate::sccharts::model::{Computed, SubjectKind};
use crate::{Span, fold};

pub fn value(cx: &mut Context, env: Env, expr: &Expr, code: &mut Code) -> Value {
    use ExprKind::*;
    let value = match expr.kind {
        // These are no operators in the text, and so do not count towards the limit on depth.
        Condition(_) | Convert(_) | Sequence(_) | Define(..) | Assign(_) => Some(lower(cx, env, expr, code)),
        _ => cx.deeper(expr.span, |cx| Some(lower(cx, env, expr, code))),
    };
    match (value, expr.result) {
        (Some(value), result) if result.is_none() || !value.cells.is_empty() => value,
        (_, result) => result.map_or(Value::NOTHING, Value::zero),
    }
}

/// For what the analysis has found to need no code.
pub fn formula(cx: &mut Context, env: Env, expr: &Expr) -> Value {
    value(cx, Env { is_formula: true, ..env }, expr, &mut Code::new())
}

/// A condition that runs in sequence with its state's transitions.
pub fn computed(cx: &mut Context, env: Env, condition: &Expr) -> Computed {
    let (code, value) = cx.in_state(env.site.state, |cx, code| gates::condition(cx, env, condition, code));
    Computed { code, value, span: condition.span }
}

/// One that is no guard, with probes all the same.
pub fn probed(cx: &mut Context, env: Env, condition: &Expr, (state, kind): (StateId, ConditionKind)) -> Computed {
    let (first, transition) = (cx.outline().probes.len(), cx.outline().transitions.first().map(|_| TransitionId(0)));
    let computed = computed(cx, Env { transition, ..env }, condition);
    let probes: Vec<ProbeId> = (first..cx.outline().probes.len()).map(ProbeId::new).collect();
    cx.outline().conditions.extend((!probes.is_empty()).then_some(program::Condition { state, kind, probes }));
    computed
}

fn lower(cx: &mut Context, env: Env, expr: &Expr, code: &mut Code) -> Value {
    let (ty, span) = (expr.ty(), expr.span);
    match &expr.kind {
        ExprKind::Operand(operand) => places::operand(cx, *operand, span),
        ExprKind::String(text) => Value::new(ty, program::Expr::Constant(Constant::String(cx.builder.string(text)))),
        ExprKind::Read(place) => places::read(cx, env, place, span, code),
        ExprKind::OldValue => env.old_value.cloned().unwrap_or(Value::NOTHING),
        ExprKind::FirstReaction => Value::bool(memory::first_reaction(cx, env)),
        ExprKind::InState(state) => Value::bool(in_state(cx, cx.tables.tested_states[*state])),
        ExprKind::TimeInState => Value::new(ty, program::Expr::Read(time::timer(cx, env.site.state))),
        ExprKind::Random => random(cx, code),
        ExprKind::Parenthesised(inner) | ExprKind::Convert(inner) => value(cx, env, inner, code).converted(ty),
        ExprKind::Condition(inner) => {
            let holds = value(cx, env, inner, code).converted(ty);
            let is_junction = matches!(inner.bare().kind, ExprKind::ShortCircuit(..));
            if is_junction { holds } else { holds.map(ty, |cell| probe(cx, env, cell, expr)) }
        }
        ExprKind::Not(operand) => value(cx, env, operand, code).map(ty, fold::not),
        ExprKind::Negate(operand) => value(cx, env, operand, code).negated(ty),
        ExprKind::Binary(op, operands) => binary(cx, env, *op, operands, span, code),
        ExprKind::Join(parts) => joins::join(cx, env, parts, span, code),
        ExprKind::ShortCircuit(op, operands) => short_circuit(cx, env, *op, operands, code),
        ExprKind::Choice(parts) => {
            let condition = value(cx, env, &parts[0], code).into_cell();
            let choices = [&parts[1], &parts[2]].map(|part| with_own_code(cx, env, part));
            choose(cx, env, condition, choices, expr, code)
        }
        ExprKind::FollowedBy(operands) => memory::followed_by(cx, env, operands, expr, code),
        ExprKind::After(wait) => Value::bool(time::after(cx, env, wait, span)),
        ExprKind::Cooldown(id, time) => gates::cooldown(cx, env, (*id, time.as_deref()), span, code),
        ExprKind::StartCooldown(id, time) => gates::start_cooldown(cx, env, (*id, time), span, code),
        ExprKind::Pick(pick) => picks::pick(cx, env, pick, code),
        ExprKind::List(list, operation) => lists::operate(cx, env, *list, operation, span, code),
        ExprKind::Message(message) => host_calls::send(cx, env, message, expr, code),
        ExprKind::Buffered(signal, time) => gates::buffered(cx, env, *signal, time, span, code),
        ExprKind::Builtin(builtin, operands) => {
            let operands = arguments(cx, env, operands, code);
            formulas::builtin(*builtin, operands, &mut Prelude { cx, env, span, code })
        }
        ExprKind::HostCall(call) => host_calls::call(cx, env, call, (call.name.clone(), call.kind), expr, code),
        ExprKind::MethodCall(body, arguments) => statements::inline(cx, env, *body, arguments, span, code),
        ExprKind::Sequence(parts) => {
            cx.builder.spend(parts.len().max(1));
            parts.iter().fold(Value::NOTHING, |_, part| value(cx, env, part, code))
        }
        ExprKind::Switch(index, array, cases) => places::switch(cx, env, *index, *array, cases, code),
        ExprKind::Define(id, keeping, inner) => define(cx, env, *id, *keeping, inner, code),
        ExprKind::Remember(variable, gate) => memory::remember(cx, env, *variable, gate.as_deref()),
        ExprKind::Assign(assign) => assignments::assign(cx, env, &assign.0, &assign.1, span, code),
        ExprKind::Copy(copy) => assignments::copy(cx, env, copy, span, code),
        ExprKind::Emit(emission) => emissions::emit(cx, env, &emission.0, &emission.1, span, code),
    }
}

fn define(cx: &mut Context, env: Env, id: ValueId, keeping: Keeping, expr: &Expr, code: &mut Code) -> Value {
    let value = value(cx, env, expr, code);
    let kept = match keeping {
        Keeping::Formula => value,
        Keeping::Cheap => simplify(cx, env, value, expr.span, code),
        Keeping::Frozen => freeze(cx, env, value, expr.span, code),
    };
    cx.values.resize(cx.values.len().max(id.0 + 1), None);
    cx.values[id.0] = Some(kept);
    Value::NOTHING
}

/// The values of several expressions, each as it was when its turn came.
pub fn values<'x>(
    cx: &mut Context,
    env: Env,
    expressions: impl Iterator<Item = &'x Expr> + Clone,
    code: &mut Code,
) -> Vec<Value> {
    let (mut values, mut frozen): (Vec<Value>, usize) = (Vec::new(), 0);
    for expr in expressions.clone() {
        let writes = cx.writes;
        let (value, mut own) = with_own_code(cx, env, expr);
        if cx.writes != writes {
            for (earlier, expr) in values.iter_mut().zip(expressions.clone()).skip(frozen) {
                *earlier = freeze(cx, env, earlier.clone(), expr.span, code);
            }
            frozen = values.len();
        }
        code.append(&mut own);
        values.push(value);
    }
    values
}

pub fn arguments(cx: &mut Context, env: Env, arguments: &[Argument], code: &mut Code) -> Vec<Value> {
    let values = values(cx, env, arguments.iter().map(|argument| &argument.value), code);
    values.into_iter().zip(arguments).map(|(value, argument)| value.converted(argument.ty)).collect()
}

pub fn with_own_code(cx: &mut Context, env: Env, expr: &Expr) -> (Value, Code) {
    let mut code = Code::new();
    (value(cx, env, expr, &mut code), code)
}

/// Names a part of a transition's trigger, so that a debugger can show its value.
pub fn probe(cx: &mut Context, env: Env, cell: program::Expr, part: &Expr) -> program::Expr {
    let Some(transition) = env.transition.filter(|_| fold::evaluate(&cell).is_none()) else { return cell };
    let is_signal = |register| cx.model.names.get(register).is_some_and(|it| it.kind == SubjectKind::Signal);
    let kind = match &cell {
        program::Expr::Read(register) | program::Expr::ReadAt(register, _) if is_signal(register) => ProbeKind::Event,
        _ if matches!(part.bare().kind, ExprKind::After(_)) => ProbeKind::Timeout,
        _ => ProbeKind::Value,
    };
    cx.builder.spend(part.span.range().len() >> 4);
    let (text, location) = (cx.sources.slice(part.span).to_owned(), cx.sources.location(part.span));
    let probe = Probe { transition, kind, text, location };
    cx.outline().probes.push(probe);
    program::Expr::Probe(ProbeId::new(cx.outline().probes.len() - 1), Box::new(cell))
}

fn binary(cx: &mut Context, env: Env, op: BinaryOp, operands: &[Expr; 2], span: Span, code: &mut Code) -> Value {
    let Ok::<[Value; 2], _>([mut left, mut right]) = values(cx, env, operands.iter(), code).try_into() else {
        return Value::NOTHING;
    };
    if op.is_comparison() && left.cells.len() == 1 && right.cells.len() == 1 {
        note_comparison(cx, env, op, [&left, &right], span);
        for (value, expr) in [(&mut left, &operands[0]), (&mut right, &operands[1])] {
            let probed = value.cells.pop().map(|cell| probe(cx, env, cell, expr));
            value.cells.extend(probed);
        }
    }
    formulas::arithmetic(op, left, right, &mut Prelude { cx, env, span, code })
}

fn short_circuit(cx: &mut Context, env: Env, op: BinaryOp, [left, right]: &[Expr; 2], code: &mut Code) -> Value {
    let (a, (b, mut right_code)) = (value(cx, env, left, code), with_own_code(cx, env, right));
    note_junction(cx, op, [left.bare().span, right.bare().span]);
    if right_code.is_empty() {
        return Value::bool(fold::binary(op, a.into_cell(), b.into_cell()));
    }
    let result = [cx.builder.temporary(Type::Bool)];
    copy_to(cx, &result, a, left.span, code);
    copy_to(cx, &result, b, right.span, &mut right_code);
    let rest = cx.flow.sequence(right_code);
    let (then, otherwise) = if op == BinaryOp::And { (rest, NodeId::EMPTY) } else { (NodeId::EMPTY, rest) };
    code.push(cx.flow.branch(program::Expr::Read(result[0]), None, then, otherwise));
    Value::of_registers(ValueType::Bool, &result)
}

/// The first of two values if `condition` holds, else the second, as the value of `whole`. Only the chosen one's code
/// runs.
pub fn choose(
    cx: &mut Context,
    env: Env,
    condition: program::Expr,
    choices: [(Value, Code); 2],
    whole: &Expr,
    code: &mut Code,
) -> Value {
    let (ty, span) = (whole.ty(), whole.span);
    if choices.iter().all(|(_, code)| code.is_empty()) {
        return formulas::select(
            condition,
            choices.map(|(value, _)| value.converted(ty)),
            &mut Prelude { cx, env, span, code },
        );
    }
    let result = temporaries(cx, ty);
    let [then, otherwise] = choices.map(|(value, mut code)| {
        copy_to(cx, &result, value.converted(ty), span, &mut code);
        cx.flow.sequence(code)
    });
    code.push(cx.flow.branch(condition, Some(span), then, otherwise));
    Value::of_registers(ty, &result)
}

fn in_state(cx: &mut Context, state: StateId) -> program::Expr {
    let outline = &cx.builder.program.outline;
    let state = &outline.states[state.index()];
    let Some(region) = state.parent else { return program::Expr::bool(true) };
    cx.model.regions[region.index()].is_observed = true;
    fold::equals(outline.regions[region.index()].register, state.number)
}

pub fn random(cx: &mut Context, code: &mut Code) -> Value {
    let generator =
        *cx.random.get_or_insert_with(|| cx.builder.register(Register::new("#random", Type::Entity, Role::Random)));
    // One step, or a concurrent call could come between the two and get the same number.
    let (result, state) = (cx.builder.temporary(Type::Float), || program::Expr::Read(generator));
    code.push(cx.flow.private(vec![
        Stmt::Assign(generator, state().unary(UnaryOp::RandomStep)),
        Stmt::Assign(result, state().unary(UnaryOp::RandomFloat)),
    ]));
    Value::float(program::Expr::Read(result))
}
