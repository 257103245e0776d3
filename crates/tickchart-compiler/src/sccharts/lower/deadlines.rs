//! When each state wants to be woken, from the comparisons of clocks in its triggers.

use tickchart_program::{BinaryOp, Expr, RegisterId, StateId, ValueType};

use super::context::{Context, Env};
use super::time::as_clock_time;
use crate::analysis::sccharts::chart::SiteKind;
use crate::analysis::sccharts::formulas::Value;
use crate::flow::reads;
use crate::sccharts::model::Deadline;
use crate::{Sources, Span, fold};

/// `clock op bound` in the trigger of a transition that leaves `state`.
pub struct Comparison {
    state: StateId,
    clock: RegisterId,
    op: BinaryOp,
    bound: Value,
    span: Span,
    /// What it is joined to with `&&`.
    beside: Option<Span>,
}

impl Comparison {
    fn literal(&self) -> Option<f64> {
        fold::evaluate_number(&self.bound.cells[0])
    }
}

pub fn note_comparison(cx: &mut Context, env: Env, op: BinaryOp, [left, right]: [&Value; 2], span: Span) {
    use BinaryOp::*;
    let as_clock = |value: &Value| match value.cells[0] {
        Expr::Read(register) => Some(register).filter(|register| cx.storages.clocks.contains(register)),
        _ => None,
    };
    let mirrored = [(Less, Greater), (Greater, Less), (LessOrEqual, GreaterOrEqual), (GreaterOrEqual, LessOrEqual)];
    let (clock, op, bound) = match (as_clock(left), as_clock(right)) {
        (Some(clock), _) => (clock, op, right.clone()),
        (_, Some(clock)) => (clock, mirrored.iter().find(|pair| pair.0 == op).map_or(op, |pair| pair.1), left.clone()),
        _ => return,
    };
    // A bound that only exists while the trigger runs cannot be read before it.
    let registers = &cx.builder.program.registers;
    let lasts = reads(&bound.cells, span).iter().all(|read| registers[read.key.register.index()].is_persistent());
    if env.site.kind == SiteKind::Trigger && lasts {
        cx.comparisons.push(Comparison { state: env.site.state, clock, op, bound, span, beside: None });
    }
}

/// Notes how the comparisons just made are joined by `&&` or `||`.
pub fn note_junction(cx: &mut Context, op: BinaryOp, [left, right]: [Span; 2]) {
    match (op, &mut cx.comparisons[..]) {
        // `t >= a || t >= b` asks only for the later time.
        (BinaryOp::Or, [.., a, b])
            if (a.span, b.span, a.clock) == (left, right, b.clock) && [a.op, b.op] == [BinaryOp::GreaterOrEqual; 2] =>
        {
            if let Some((a, b)) = a.literal().zip(b.literal()) {
                cx.comparisons.remove(cx.comparisons.len() - if a < b { 2 } else { 1 });
            }
        }
        (BinaryOp::And, [.., last]) if last.span == left || last.span == right => {
            last.beside = Some(if last.span == left { right } else { left });
        }
        _ => {}
    }
}

pub fn add_deadlines(cx: &mut Context) {
    let (mut comparisons, ty) = (std::mem::take(&mut cx.comparisons), cx.timing.clock_type);
    comparisons.sort_by_key(|comparison| (comparison.state, comparison.clock));
    for group in comparisons.chunk_by(|a, b| (a.state, a.clock) == (b.state, b.clock)) {
        let state = group[0].state;
        if !only_splits_an_event(group, cx.sources) && !cx.outline().states[state.index()].is_connector {
            cx.state(state).deadlines.extend(group.iter().filter_map(|comparison| deadline(comparison, ty)));
        }
    }
}

/// `g && t < b` beside `g && t >= b`: nothing happens at the time `b`.
fn only_splits_an_event(comparisons: &[Comparison], sources: &Sources) -> bool {
    let [a, b] = comparisons else { return false };
    let beside = |comparison: &Comparison| comparison.beside.map(|span| sources.slice(span));
    let has = |op: BinaryOp| a.op == op || b.op == op;
    has(BinaryOp::Less)
        && has(BinaryOp::GreaterOrEqual)
        && a.literal().is_some()
        && a.literal() == b.literal()
        && beside(a).is_some()
        && beside(a) == beside(b)
}

fn deadline(Comparison { clock, op, bound, span, .. }: &Comparison, ty: ValueType) -> Option<Deadline> {
    let one = Value::new(ValueType::Int, Expr::int(1));
    let bound = match op {
        BinaryOp::GreaterOrEqual => as_clock_time(bound.clone(), ty).into_cell(),
        BinaryOp::Greater => {
            fold::binary(BinaryOp::Add, bound.clone().converted(ty).into_cell(), one.converted(ty).into_cell())
        }
        _ => return None,
    };
    Some(Deadline { clock: Expr::Read(*clock), bound, span: *span })
}
