//! Looks through code for what the author wrote.

use tickchart::program::{BinaryOp, Expr, RegisterId, Stmt, UnaryOp};

/// The registers that a statement writes, or between whose two values it chooses.
pub fn decided_by(statement: &Stmt) -> &[RegisterId] {
    match statement {
        Stmt::If(_, then, otherwise) => {
            match [then, otherwise].map(|block| block.last().map_or(&[][..], Stmt::written)) {
                [first, second] if first == second => first,
                _ => &[],
            }
        }
        _ => statement.written(),
    }
}

/// What `expr` or its negation compares. The tolerance of a wait is left out, since the author did not write it.
pub fn comparison(expr: &Expr, is_wait: bool) -> Option<(&Expr, BinaryOp, &Expr)> {
    match bare(expr) {
        Expr::Unary(UnaryOp::Not, operand) => comparison(operand, is_wait),
        Expr::Binary(op, left, right) if op.is_comparison() => Some(match &**right {
            Expr::Binary(BinaryOp::Multiply, time, _) if is_wait => (left, *op, time),
            _ => (left, *op, right),
        }),
        _ => None,
    }
}

/// Whether a side of a comparison can jump when a value in it changes a little.
pub fn has_step(expr: &Expr) -> bool {
    use UnaryOp::{Ceil, Floor, Round, ToInt};
    let is_step = matches!(expr, Expr::Unary(Floor | Ceil | Round | ToInt, _) | Expr::Select(..))
        || matches!(expr, Expr::Binary(BinaryOp::Remainder, ..));
    is_step || expr.operands().any(has_step)
}

/// Without what the author cannot see: probes and conversions.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Probe(_, inner) | Expr::Unary(UnaryOp::ToFloat, inner) => bare(inner),
        _ => expr,
    }
}
