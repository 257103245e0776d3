//! What a statement does with a register that counts time.

use crate::arithmetic::{fold_binary, fold_unary};
use crate::{BinaryOp, Constant, Expr, Precision, RegisterId, Stmt, UnaryOp};

fn bare(expr: &Expr) -> &Expr {
    if let Expr::Probe(_, inner) = expr { bare(inner) } else { expr }
}

fn constant(expr: &Expr) -> Option<Constant> {
    match bare(expr) {
        Expr::Constant(value) => Some(*value),
        Expr::Unary(op, operand) => fold_unary(*op, constant(operand)?, Precision::Double),
        Expr::Binary(op, left, right) => fold_binary(*op, constant(left)?, constant(right)?, Precision::Double),
        _ => None,
    }
}

/// The value of an int or float that is made of constants.
pub(super) fn number(expr: &Expr) -> Option<f64> {
    match constant(expr)? {
        Constant::Int(value) => Some(value.into()),
        Constant::Float(value) => Some(value),
        _ => None,
    }
}

/// A register, or an element of one at a fixed index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Cell {
    pub register: RegisterId,
    pub index: Option<i32>,
}

impl Cell {
    fn at(register: RegisterId, index: &Expr) -> Option<Self> {
        let Expr::Constant(Constant::Int(index)) = index else { return None };
        Some(Self { register, index: Some(*index) })
    }

    pub fn read_by(expr: &Expr) -> Option<Self> {
        match bare(expr) {
            Expr::Read(register) => Some(Self { register: *register, index: None }),
            Expr::ReadAt(register, index) => Self::at(*register, index),
            _ => None,
        }
    }

    /// The cell that a statement assigns, and the value.
    pub fn written_by(statement: &Stmt) -> Option<(Self, &Expr)> {
        match statement {
            Stmt::Assign(register, value) => Some((Self { register: *register, index: None }, value)),
            Stmt::AssignAt(register, index, value) => Some((Self::at(*register, index)?, value)),
            _ => None,
        }
    }

    pub fn read(self) -> Expr {
        self.index.map_or(Expr::Read(self.register), |index| Expr::ReadAt(self.register, Box::new(Expr::int(index))))
    }

    pub fn write(self, value: Expr) -> Stmt {
        match self.index {
            Some(index) => Stmt::AssignAt(self.register, Expr::int(index), value),
            None => Stmt::Assign(self.register, value),
        }
    }
}

/// `cell += amount` or `cell -= amount`.
pub(super) struct Step<'a> {
    pub cell: Cell,
    pub op: BinaryOp,
    pub amount: &'a Expr,
}

impl<'a> Step<'a> {
    pub fn of(statement: &'a Stmt) -> Option<Self> {
        let (cell, value) = Cell::written_by(statement)?;
        let Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right) = value else { return None };
        match (Cell::read_by(left) == Some(cell), *op) {
            (true, op) => Some(Self { cell, op, amount: right }),
            (false, op @ BinaryOp::Add) if Cell::read_by(right) == Some(cell) => Some(Self { cell, op, amount: left }),
            _ => None,
        }
    }

    /// If the amount is the delta time in some unit, how many of those make a second.
    pub fn units_per_second(&self) -> Option<f64> {
        match self.amount {
            Expr::DeltaTime => Some(1.0),
            Expr::Binary(BinaryOp::Multiply, time, factor) if **time == Expr::DeltaTime => {
                number(factor).filter(|factor| *factor > 0.0)
            }
            _ => None,
        }
    }
}

/// Why a register is read.
#[derive(Clone, Copy)]
pub(super) enum Use<'a> {
    /// To compare it with a bound of its own type.
    Test(&'a Expr),
    /// To compare an int with a float.
    FloatTest(&'a Expr),
    Value,
}

fn visit<'a>(expr: &'a Expr, found: &mut impl FnMut(RegisterId, Use<'a>)) {
    match expr {
        Expr::Binary(op, left, right) if op.is_comparison() => {
            for (side, bound) in [(left, right), (right, left)] {
                match bare(side) {
                    Expr::Read(register) => found(*register, Use::Test(bound)),
                    Expr::Unary(UnaryOp::ToFloat, int) if let Expr::Read(register) = bare(int) => {
                        found(*register, Use::FloatTest(bound));
                    }
                    side => visit(side, found),
                }
            }
        }
        _ => {
            if let Expr::Read(register) | Expr::ReadAt(register, _) = expr {
                found(*register, Use::Value);
            }
            expr.operands().for_each(|operand| visit(operand, found));
        }
    }
}

/// Lists the reads of the statement itself. Counting a register up is no use of it.
pub(super) fn visit_uses<'a>(statement: &'a Stmt, found: &mut impl FnMut(RegisterId, Use<'a>)) {
    match Step::of(statement) {
        Some(Step { op: BinaryOp::Add, amount, .. }) => visit(amount, found),
        _ => statement.expressions().for_each(|expr| visit(expr, found)),
    }
}

/// Whether a statement is `if clock < bound { x = min(x, bound - clock) }`, which is how `sleepT` is found. Its body
/// sees the clock only below the bound, so the test says all about that use.
pub(super) fn is_wakeup(statement: &Stmt) -> bool {
    let Stmt::If(Expr::Binary(BinaryOp::Less, clock, bound), then, otherwise) = statement else { return false };
    let [Stmt::Assign(sleep, Expr::Binary(BinaryOp::Min, least, wait))] = &then[..] else { return false };
    otherwise.is_empty()
        && **least == Expr::Read(*sleep)
        && least != clock
        && matches!(&**wait, Expr::Binary(BinaryOp::Subtract, left, right) if (left, right) == (bound, clock))
}
