//! Builds expressions, working out at once what does not depend on the width of floats.

use tickchart_program::arithmetic::{fold_binary, fold_unary};
use tickchart_program::{BinaryOp, Constant, Expr, Precision, RegisterId, Stmt, Type, UnaryOp};

pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
    match operand {
        Expr::Constant(value) if value.ty() != Type::Float || op == UnaryOp::Negate => {
            fold_unary(op, value, Precision::Double).map_or(operand.unary(op), Expr::Constant)
        }
        _ => operand.unary(op),
    }
}

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    match (op, left, right) {
        (op, Expr::Constant(a), Expr::Constant(b)) if a.ty() != Type::Float => {
            let unfolded = || Expr::Constant(a).binary(op, Expr::Constant(b));
            fold_binary(op, a, b, Precision::Double).map_or_else(unfolded, Expr::Constant)
        }
        (BinaryOp::And | BinaryOp::Or, Expr::Constant(Constant::Bool(known)), other)
        | (BinaryOp::And | BinaryOp::Or, other, Expr::Constant(Constant::Bool(known)))
            if known == (op == BinaryOp::And) =>
        {
            other
        }
        (op, left, right) => left.binary(op, right),
    }
}

pub fn not(operand: Expr) -> Expr {
    unary(UnaryOp::Not, operand)
}

/// Joins the operands as a balanced tree; `None` if there are none.
pub fn join(op: BinaryOp, operands: impl IntoIterator<Item = Expr>) -> Option<Expr> {
    let mut level: Vec<Expr> = operands.into_iter().collect();
    while level.len() > 1 {
        let mut operands = level.into_iter();
        level = std::iter::from_fn(|| operands.by_ref().take(2).reduce(|a, b| binary(op, a, b))).collect();
    }
    level.pop()
}

pub fn equals(register: RegisterId, value: i32) -> Expr {
    Expr::Read(register).binary(BinaryOp::Equal, Expr::int(value))
}

/// A register, or one of its elements.
pub fn read(register: RegisterId, index: Option<&Expr>) -> Expr {
    index.map_or(Expr::Read(register), |index| Expr::ReadAt(register, Box::new(index.clone())))
}

pub fn write(register: RegisterId, index: Option<&Expr>, value: Expr) -> Stmt {
    match index {
        Some(index) => Stmt::AssignAt(register, index.clone(), value),
        None => Stmt::Assign(register, value),
    }
}

/// `register op= operand`.
pub fn update(register: RegisterId, op: BinaryOp, operand: Expr) -> Stmt {
    Stmt::Assign(register, Expr::Read(register).binary(op, operand))
}

/// The value of an expression that reads nothing, with 64-bit floats.
pub fn evaluate(expr: &Expr) -> Option<Constant> {
    match expr {
        Expr::Constant(value) => Some(*value),
        Expr::Unary(op, operand) => fold_unary(*op, evaluate(operand)?, Precision::Double),
        Expr::Binary(op, left, right) => fold_binary(*op, evaluate(left)?, evaluate(right)?, Precision::Double),
        Expr::Select(condition, then, otherwise) => {
            let (then, otherwise) = (evaluate(then)?, evaluate(otherwise)?);
            Some(if evaluate(condition)? == Constant::Bool(true) { then } else { otherwise })
        }
        Expr::Probe(_, inner) => evaluate(inner),
        Expr::Read(_) | Expr::ReadAt(..) | Expr::DeltaTime => None,
    }
}

pub fn evaluate_number(expr: &Expr) -> Option<f64> {
    match evaluate(expr)? {
        Constant::Int(value) => Some(value.into()),
        Constant::Float(value) => Some(value),
        _ => None,
    }
}
