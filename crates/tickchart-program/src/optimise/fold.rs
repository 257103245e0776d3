//! Simplifies an expression whose operands have been simplified.

use crate::arithmetic::{fold_binary, fold_unary};
use crate::{BinaryOp, Constant, Expr, Program, UnaryOp};

pub(super) fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::DeltaTime)
}

pub(super) fn fold(program: &Program, expr: &mut Expr) {
    let precision = program.precision;
    let simpler = match expr {
        Expr::Probe(_, inner) => Some(take(inner)),
        Expr::ReadAt(array, index) => {
            let array = &program.registers[array.index()];
            let is_outside = matches!(**index, Expr::Constant(Constant::Int(index)) if index as usize >= array.cells());
            is_outside.then_some(Expr::Constant(array.ty.zero()))
        }
        Expr::Unary(op, operand) => match (*op, &mut **operand) {
            (op, Expr::Constant(constant)) => fold_unary(op, *constant, precision).map(Expr::Constant),
            (UnaryOp::Not, Expr::Unary(UnaryOp::Not, inner)) => Some(take(inner)),
            _ => None,
        },
        Expr::Binary(op, left, right) => match (&**left, &**right) {
            (Expr::Constant(a), Expr::Constant(b)) => fold_binary(*op, *a, *b, precision).map(Expr::Constant),
            (_, Expr::Constant(constant)) => with_constant(*op, left, *constant),
            (Expr::Constant(constant), _) => mirrored(*op).map(|op| {
                let constant = *constant;
                with_constant(op, right, constant).unwrap_or_else(|| take(right).binary(op, Expr::Constant(constant)))
            }),
            _ => None,
        },
        Expr::Select(condition, then, otherwise) => match (&**condition, &**then, &**otherwise) {
            (Expr::Constant(Constant::Bool(holds)), ..) => Some(take(if *holds { then } else { otherwise })),
            (_, Expr::Constant(Constant::Bool(true)), _) => Some(take(condition).binary(BinaryOp::Or, take(otherwise))),
            (.., Expr::Constant(Constant::Bool(false))) => Some(take(condition).binary(BinaryOp::And, take(then))),
            _ => None,
        },
        Expr::Constant(_) | Expr::Read(_) | Expr::DeltaTime => None,
    };
    if let Some(simpler) = simpler {
        *expr = simpler;
    }
}

/// The operator that gives the same result with the operands swapped.
fn mirrored(op: BinaryOp) -> Option<BinaryOp> {
    use BinaryOp::*;
    match op {
        Less => Some(Greater),
        LessOrEqual => Some(GreaterOrEqual),
        Greater => Some(Less),
        GreaterOrEqual => Some(LessOrEqual),
        Add | Multiply | And | Or | Xor | Equal | NotEqual => Some(op),
        _ => None,
    }
}

/// Whether it is a power of two whose reciprocal is exact in either precision.
fn has_exact_reciprocal(divisor: f64) -> bool {
    let fraction = divisor.to_bits() & ((1 << (f64::MANTISSA_DIGITS - 1)) - 1);
    fraction == 0 && (divisor as f32).is_normal() && (divisor.recip() as f32).is_normal()
}

/// `left op right`, if it needs no operator or a cheaper one. Adding 0.0 stays: it turns -0.0 into 0.0.
fn with_constant(op: BinaryOp, left: &mut Expr, right: Constant) -> Option<Expr> {
    use {BinaryOp::*, Constant::*};
    match (op, right) {
        (And | Equal, Bool(true))
        | (Or | Xor | NotEqual, Bool(false))
        | (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, Int(0))
        | (Multiply | Divide, Int(1) | Float(1.0)) => Some(take(left)),
        (Divide, Float(divisor)) if has_exact_reciprocal(divisor) => {
            Some(take(left).binary(Multiply, Expr::float(divisor.recip())))
        }
        (Equal, Bool(false)) | (Xor | NotEqual, Bool(true)) => Some(take(left).unary(UnaryOp::Not)),
        (And, Bool(false)) | (Or, Bool(true)) | (And | Multiply, Int(0)) => Some(Expr::Constant(right)),
        _ => None,
    }
}

/// Whether two constants have the same bits, which `==` does not tell for floats.
pub(super) fn is_identical(a: Constant, b: Constant) -> bool {
    if let (Constant::Float(a), Constant::Float(b)) = (a, b) { a.to_bits() == b.to_bits() } else { a == b }
}

/// Whether two expressions compute the same bits in the same way.
pub(super) fn is_same(a: &Expr, b: &Expr) -> bool {
    let is_same_node = match (a, b) {
        (Expr::Constant(a), Expr::Constant(b)) => is_identical(*a, *b),
        (Expr::Read(a), Expr::Read(b)) | (Expr::ReadAt(a, _), Expr::ReadAt(b, _)) => a == b,
        (Expr::Unary(a, _), Expr::Unary(b, _)) => a == b,
        (Expr::Binary(a, ..), Expr::Binary(b, ..)) => a == b,
        (Expr::DeltaTime, Expr::DeltaTime) | (Expr::Select(..), Expr::Select(..)) => true,
        _ => false,
    };
    is_same_node && a.operands().zip(b.operands()).all(|(a, b)| is_same(a, b))
}
