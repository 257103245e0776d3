//! What conversions, operators and built-in functions compute, as expressions of the tick program.
//!
//! The analysis works out constants with these, and the lowering emits them. The types have been checked.

use tickchart_program::{BinaryOp, Expr, RegisterId, UnaryOp, ValueType};

use super::typed::{Operand, OperandSource, ValueId};
use super::types::{is_int_division, is_vector, operand_type};
use crate::fold;

#[derive(Clone, Debug)]
pub struct Value {
    pub ty: ValueType,
    /// One for each cell of the type; none for the outcome of an effect.
    pub cells: Vec<Expr>,
}

impl Value {
    pub const NOTHING: Self = Self { ty: ValueType::Bool, cells: Vec::new() };

    pub fn new(ty: ValueType, cell: Expr) -> Self {
        Self { ty, cells: vec![cell] }
    }

    pub fn bool(cell: Expr) -> Self {
        Self::new(ValueType::Bool, cell)
    }

    pub fn float(cell: Expr) -> Self {
        Self::new(ValueType::Float, cell)
    }

    pub fn zero(ty: ValueType) -> Self {
        Self { ty, cells: vec![Expr::Constant(ty.cell_type().zero()); ty.cells()] }
    }

    pub fn of_registers(ty: ValueType, registers: &[RegisterId]) -> Self {
        Self { ty, cells: registers.iter().copied().map(Expr::Read).collect() }
    }

    /// `None` if it needs a value that is not among the `defined`.
    pub fn of_operand(Operand { ty, source }: Operand, defined: &[Option<Self>]) -> Option<Self> {
        let value = |id: ValueId| defined.get(id.0)?.as_ref();
        match source {
            OperandSource::Literal(constant) => Some(Self { ty, cells: vec![Expr::Constant(constant); ty.cells()] }),
            OperandSource::Defined(id) => value(id).cloned(),
            OperandSource::Component(id, at) => Some(Self::float(value(id)?.cells[at].clone())),
        }
    }

    pub fn into_cell(mut self) -> Expr {
        self.cells.swap_remove(0)
    }

    pub fn map(self, ty: ValueType, change: impl FnMut(Expr) -> Expr) -> Self {
        Self { ty, cells: self.cells.into_iter().map(change).collect() }
    }

    /// Whether it has been worked out already. Calculations with floats are not, since their width is chosen at load.
    pub fn is_literal(&self) -> bool {
        self.cells.iter().all(|cell| matches!(cell, Expr::Constant(_)))
    }

    /// The number of its operators and operands.
    pub fn size(&self) -> usize {
        self.cells.iter().map(crate::builder::size).sum()
    }

    /// As a type that it [converts](super::types::converts) to.
    pub fn converted(self, ty: ValueType) -> Self {
        use ValueType::*;
        let zero = Expr::Constant(self.ty.cell_type().zero());
        match (self.ty, ty) {
            (Bool | Float, Int) => self.map(ty, |cell| fold::unary(UnaryOp::ToInt, cell)),
            (Int | Enum(_), Float) => self.map(ty, |cell| fold::unary(UnaryOp::ToFloat, cell)),
            (Bool, Float) => self.converted(Int).converted(Float),
            (Int | Enum(_) | Float | Entity, Bool) => {
                self.map(ty, |cell| fold::binary(BinaryOp::NotEqual, cell, zero.clone()))
            }
            _ => Self { ty, ..self },
        }
    }

    pub fn negated(self, ty: ValueType) -> Self {
        self.converted(ty).map(ty, |cell| fold::unary(UnaryOp::Negate, cell))
    }
}

/// What a formula needs of the pass that builds it.
pub trait Steps {
    /// The value in a form that is cheap to use several times.
    fn share(&mut self, value: Value) -> Value;
    /// An int is about to be divided by this.
    fn check_divisor(&mut self, divisor: &Expr);
}

#[derive(Clone, Copy)]
pub enum Builtin {
    Float(UnaryOp),
    Pair(BinaryOp),
    Vector(ValueType),
    Abs,
    Sign,
    Clamp,
    Lerp,
    Length,
    Distance,
    Dot,
    Cross,
    Normalize,
}

pub fn arithmetic(op: BinaryOp, left: Value, right: Value, steps: &mut impl Steps) -> Value {
    let ty = operand_type(op, left.ty, right.ty).unwrap_or(left.ty);
    let (left, mut right) = (spread(left, ty, steps), spread(right, ty, steps));
    if is_int_division(op, ty) {
        right = steps.share(right);
        steps.check_divisor(&right.cells[0]);
    }
    let cells = left.cells.into_iter().zip(right.cells).map(|(a, b)| fold::binary(op, a, b));
    if !op.is_comparison() {
        return Value { ty, cells: cells.collect() };
    }
    let junction = if op == BinaryOp::NotEqual { BinaryOp::Or } else { BinaryOp::And };
    Value::bool(cells.reduce(|all, next| fold::binary(junction, all, next)).unwrap_or(Expr::bool(true)))
}

/// A number beside a vector stands for each component.
fn spread(value: Value, ty: ValueType, steps: &mut impl Steps) -> Value {
    if !is_vector(ty) || is_vector(value.ty) {
        return value.converted(ty);
    }
    Value { ty, cells: vec![steps.share(value.converted(ValueType::Float)).into_cell(); ty.cells()] }
}

/// The first of two values of one type if `condition` holds, else the second.
pub fn select(condition: Expr, [a, b]: [Value; 2], steps: &mut impl Steps) -> Value {
    let condition = if is_vector(a.ty) { steps.share(Value::bool(condition)).into_cell() } else { condition };
    Value { ty: a.ty, cells: a.cells.into_iter().zip(b.cells).map(|(a, b)| condition.clone().select(a, b)).collect() }
}

fn dot(a: &Value, b: &Value) -> Expr {
    let products = a.cells.iter().zip(&b.cells).map(|(a, b)| a.clone().binary(BinaryOp::Multiply, b.clone()));
    products.reduce(|sum, product| sum.binary(BinaryOp::Add, product)).unwrap_or(Expr::float(0.0))
}

fn length(v: &Value) -> Value {
    Value::float(dot(v, v).unary(UnaryOp::Sqrt))
}

pub fn builtin(builtin: Builtin, operands: Vec<Value>, steps: &mut impl Steps) -> Value {
    use BinaryOp::*;
    let mut operands = operands.into_iter();
    let mut next = || operands.next().unwrap_or(Value::NOTHING);
    let first = next();
    let ty = first.ty;
    match builtin {
        Builtin::Float(op) => first.map(ty, |cell| cell.unary(op)),
        Builtin::Abs => first.map(ty, |cell| fold::unary(UnaryOp::Abs, cell)),
        Builtin::Pair(op) => arithmetic(op, first, next(), steps),
        Builtin::Vector(ty) => Value { ty, cells: [first.cells, next().cells, next().cells].concat() },
        Builtin::Sign => {
            let number = |value: i32| if ty == ValueType::Int { Expr::int(value) } else { Expr::float(value.into()) };
            steps.share(first).map(ty, |cell| {
                let unless_positive = cell.clone().binary(Less, number(0)).select(number(-1), number(0));
                cell.binary(Greater, number(0)).select(number(1), unless_positive)
            })
        }
        Builtin::Clamp => arithmetic(Min, arithmetic(Max, first, next(), steps), next(), steps),
        Builtin::Lerp => {
            let from = steps.share(first);
            let way = arithmetic(Subtract, next(), from.clone(), steps);
            arithmetic(Add, from, arithmetic(Multiply, way, next(), steps), steps)
        }
        Builtin::Length => length(&steps.share(first)),
        Builtin::Distance => {
            let between = arithmetic(Subtract, first, next(), steps);
            length(&steps.share(between))
        }
        Builtin::Dot => Value::float(dot(&first, &next())),
        Builtin::Cross => {
            let (a, b) = (steps.share(first).cells, steps.share(next()).cells);
            let product = |i: usize, j: usize| a[i % 3].clone().binary(Multiply, b[j % 3].clone());
            Value { ty, cells: (0..3).map(|i| product(i + 1, i + 2).binary(Subtract, product(i + 2, i + 1))).collect() }
        }
        Builtin::Normalize => {
            let v = steps.share(first);
            let length = steps.share(length(&v)).into_cell();
            let has_direction = length.clone().binary(Greater, Expr::float(0.0));
            v.map(ty, |cell| has_direction.clone().select(cell.binary(Divide, length.clone()), Expr::float(0.0)))
        }
    }
}
