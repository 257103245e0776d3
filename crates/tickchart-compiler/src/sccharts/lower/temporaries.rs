//! Keeping a value for later use.

use tickchart_program::{BinaryOp, Constant, Expr, FaultKind, RegisterId, Stmt, ValueType};

use super::context::{Code, Context, Env};
use crate::analysis::sccharts::formulas::{Steps, Value};
use crate::depth::Bounded;
use crate::flow::{NodeId, reads};
use crate::{Span, fold};

pub fn temporaries(cx: &mut Context, ty: ValueType) -> Vec<RegisterId> {
    (0..ty.cells()).map(|_| cx.builder.temporary(ty.cell_type())).collect()
}

pub fn copy_to(cx: &mut Context, temporaries: &[RegisterId], value: Value, span: Span, code: &mut Code) {
    let accesses = reads(&value.cells, span);
    let statements = temporaries.iter().zip(value.cells).map(|(to, cell)| Stmt::Assign(*to, cell)).collect();
    code.push(cx.flow.step(statements, accesses));
}

/// The value as it is now, whatever later code changes.
pub fn freeze(cx: &mut Context, env: Env, value: Value, span: Span, code: &mut Code) -> Value {
    if value.is_literal() {
        return value;
    } else if env.is_formula {
        return copied(cx, value, span);
    }
    let (ty, temporaries) = (value.ty, temporaries(cx, value.ty));
    copy_to(cx, &temporaries, value, span, code);
    Value::of_registers(ty, &temporaries)
}

/// The value in a form that is cheap to use several times.
pub fn simplify(cx: &mut Context, env: Env, value: Value, span: Span, code: &mut Code) -> Value {
    let is_small = |cell: &Expr| match cell {
        Expr::ReadAt(_, index) => matches!(**index, Expr::Constant(_)),
        _ => cell.operands().next().is_none() || fold::evaluate(cell).is_some(),
    };
    if value.cells.iter().all(is_small) { copied(cx, value, span) } else { freeze(cx, env, value, span, code) }
}

/// Pays for a copy of a value. Copies of copies double, so this is checked at once.
pub fn copied(cx: &mut Context, value: Value, span: Span) -> Value {
    cx.builder.spend(value.size().saturating_sub(1));
    if cx.proceed(span).is_some() { value } else { Value::zero(value.ty) }
}

/// The code in front of the formula at `span`.
pub struct Prelude<'x, 'a, 'e> {
    pub cx: &'x mut Context<'a>,
    pub env: Env<'e>,
    pub span: Span,
    pub code: &'x mut Code,
}

impl Steps for Prelude<'_, '_, '_> {
    fn share(&mut self, value: Value) -> Value {
        simplify(self.cx, self.env, value, self.span, self.code)
    }

    fn check_divisor(&mut self, divisor: &Expr) {
        if fold::evaluate(divisor).is_some_and(|known| known != Constant::Int(0)) {
            return;
        }
        let message = format!("`{}` divides by zero", self.cx.quote(self.span));
        let fault = self.cx.fault(FaultKind::DivisionByZero, message, self.span);
        let raise = self.cx.flow.private(vec![Stmt::Fault(fault)]);
        let is_zero = divisor.clone().binary(BinaryOp::Equal, Expr::int(0));
        self.code.push(self.cx.flow.branch(is_zero, Some(self.span), raise, NodeId::EMPTY));
    }
}
