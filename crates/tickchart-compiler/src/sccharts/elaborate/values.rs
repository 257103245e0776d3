//! Typed values and their conversions.

use tickchart_program::{BinaryOp, Constant, Expr, RegisterId, Stmt, UnaryOp, ValueType};

use super::{Code, Elaborator};
use crate::flow::reads;
use crate::{Diagnostic, Span, fold};

#[derive(Clone, Debug)]
pub struct Value {
    pub ty: ValueType,
    /// One for each cell of the type; none for the outcome of a call without a result.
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

    pub fn int(value: i32) -> Self {
        Self::new(ValueType::Int, Expr::int(value))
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

    pub fn into_cell(mut self) -> Expr {
        self.cells.swap_remove(0)
    }

    pub fn map(self, ty: ValueType, change: impl FnMut(Expr) -> Expr) -> Self {
        Self { ty, cells: self.cells.into_iter().map(change).collect() }
    }

    pub fn is_constant(&self) -> bool {
        self.cells.iter().all(|cell| fold::evaluate(cell).is_some())
    }

    /// As `ty`, where the language converts without being asked.
    pub fn converted(self, ty: ValueType) -> Result<Self, Self> {
        use ValueType::*;
        let zero = Expr::Constant(self.ty.cell_type().zero());
        Ok(match (self.ty, ty) {
            (from, to) if from == to => self,
            (Enum(_), Int) => Self { ty, ..self },
            (Bool | Float, Int) => self.map(ty, |cell| fold::unary(UnaryOp::ToInt, cell)),
            (Int | Enum(_), Float) => self.map(ty, |cell| fold::unary(UnaryOp::ToFloat, cell)),
            (Bool, Float) => self.converted(Int)?.converted(Float)?,
            (Int | Enum(_) | Float | Entity, Bool) => {
                self.map(ty, |cell| fold::binary(BinaryOp::NotEqual, cell, zero.clone()))
            }
            _ => return Err(self),
        })
    }
}

pub fn is_number(ty: ValueType) -> bool {
    matches!(ty, ValueType::Bool | ValueType::Int | ValueType::Float | ValueType::Enum(_))
}

pub fn is_vector(ty: ValueType) -> bool {
    ty.cells() > 1
}

/// The type that two values are brought to before they are compared or chosen between.
pub fn common_type(a: ValueType, b: ValueType) -> Option<ValueType> {
    match (a, b) {
        _ if a == b => Some(a),
        (ValueType::Enum(_), ValueType::Enum(_)) => None,
        _ if !is_number(a) || !is_number(b) => None,
        (ValueType::Float, _) | (_, ValueType::Float) => Some(ValueType::Float),
        _ => Some(ValueType::Int),
    }
}

impl Elaborator<'_> {
    /// With its article, as in "an int".
    pub(super) fn type_name(&self, ty: ValueType) -> String {
        match ty {
            ValueType::Bool => "a bool",
            ValueType::Int => "an int",
            ValueType::Float => "a float",
            ValueType::String => "a string",
            ValueType::Entity => "an entity",
            ValueType::Vec2 => "a vec2",
            ValueType::Vec3 => "a vec3",
            ValueType::Enum(id) => return format!("a value of `{}`", self.enumeration(id).name),
        }
        .to_owned()
    }

    pub(super) fn convert(&mut self, value: Value, ty: ValueType, span: Span) -> Option<Value> {
        let found = match value.converted(ty) {
            Ok(converted) => return Some(converted),
            Err(value) => value.ty,
        };
        let help = match (found, ty) {
            (_, ValueType::Enum(id)) => {
                let enumeration = self.enumeration(id);
                format!("write one of its values, such as `{}.{}`", enumeration.name, enumeration.values[0])
            }
            (_, ValueType::Entity) => "an entity comes from the game; `null` is the entity that is nobody".to_owned(),
            (_, ValueType::Vec2) => "make one with `vec2(x, y)`".to_owned(),
            (_, ValueType::Vec3) => "make one with `vec3(x, y, z)`".to_owned(),
            (ValueType::Vec2 | ValueType::Vec3, _) => "take a component, `v.x`, or the length, `length(v)`".to_owned(),
            (ValueType::Entity, _) => "an entity can only be stored, passed on and compared".to_owned(),
            _ => "strings and numbers do not convert; change the value or the declaration".to_owned(),
        };
        let message = format!("expected {}, found {}", self.type_name(ty), self.type_name(found));
        self.fail(Diagnostic::error("type", message, span).help(help))
    }

    pub(super) fn temporaries(&mut self, ty: ValueType) -> Vec<RegisterId> {
        (0..ty.cells()).map(|_| self.builder.temporary(ty.cell_type())).collect()
    }

    /// Stores a value in temporaries.
    pub(super) fn copy_to(&mut self, temporaries: &[RegisterId], value: Value, span: Span, code: &mut Code) {
        let accesses = reads(&value.cells, span);
        let statements = temporaries.iter().zip(value.cells).map(|(to, cell)| Stmt::Assign(*to, cell)).collect();
        code.push(self.flow.step(statements, accesses));
    }

    /// The value as it is now, whatever later code changes.
    pub(super) fn freeze(&mut self, value: Value, span: Span, code: &mut Code) -> Value {
        if value.cells.iter().all(|cell| matches!(cell, Expr::Constant(_))) {
            return value;
        }
        let (ty, temporaries) = (value.ty, self.temporaries(value.ty));
        self.copy_to(&temporaries, value, span, code);
        Value::of_registers(ty, &temporaries)
    }

    /// The value in a form that is cheap to use several times.
    pub(super) fn simplify(&mut self, value: Value, span: Span, code: &mut Code) -> Value {
        let is_small = |cell: &Expr| match cell {
            Expr::ReadAt(_, index) => matches!(**index, Expr::Constant(_)),
            _ => cell.operands().next().is_none() || fold::evaluate(cell).is_some(),
        };
        if !value.cells.iter().all(is_small) {
            return self.freeze(value, span, code);
        }
        self.builder.spend(value.cells.iter().map(crate::builder::size).sum());
        value
    }

    pub(super) fn string(&mut self, text: &str) -> Value {
        Value::new(ValueType::String, Expr::Constant(Constant::String(self.builder.string(text))))
    }
}
