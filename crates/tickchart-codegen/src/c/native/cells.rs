//! How a kernel's C names the registers of a plan, and code for one lane.

use tickchart::native::{Action, BINARY_MATH, Column, KernelPlan, UNARY_MATH};
use tickchart::program::{BinaryOp, Constant, Expr, Precision, RegisterId, StringId, Type, UnaryOp};

use crate::c::scalar::{Dialect, as_int};
use crate::{Writer, emit};

/// The width of a column's cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Narrow,
    Wide,
}

impl Width {
    /// The end of the names of the C functions for it, and the C type of a vector of its bits.
    pub const fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Narrow => ("narrow", "Ints"),
            Self::Wide => ("wide", "Longs"),
        }
    }
}

/// A bool, or an int that is kept bit by bit.
#[derive(Clone, Copy)]
pub struct Planes {
    pub block: &'static str,
    pub first: u32,
    pub bits: u8,
}

/// One element of a register.
pub enum Cell {
    /// It has no storage, as when its index is out of range.
    Fixed(Constant),
    Planes(Planes),
    /// C for a pointer to the first lane.
    Column(String),
    /// The first arguments of the macros for rows, and the array's length.
    Row(String, u32),
}

/// A plan as a dialect of C, in which `lane` is the instance.
#[derive(Clone, Copy)]
pub struct Cells<'a>(pub &'a KernelPlan);

impl Cells<'_> {
    pub fn width(self, ty: Type) -> Width {
        match (ty, self.0.precision) {
            (Type::Entity, _) | (Type::Float, Precision::Double) => Width::Wide,
            _ => Width::Narrow,
        }
    }

    pub fn cell(self, register: RegisterId, index: &Expr) -> Cell {
        let location = &self.0.locations[register.index()];
        let (ty, block) = (location.ty, if location.in_instance() { "own" } else { "temporary" });
        let cell = match ty {
            Type::Float => "RealCell",
            Type::Entity => "LongCell",
            Type::Bool | Type::Int | Type::String => "IntCell",
        };
        if location.needs_row {
            return Cell::Row(format!("{cell}, {block}, {}", location.words().start), location.cells);
        }
        match as_int(index).and_then(|index| self.0.column(register, u32::try_from(index).ok()?)) {
            None => Cell::Fixed(ty.zero()),
            Some(Column::Planes { first, bits }) => Cell::Planes(Planes { block, first, bits }),
            Some(Column::Narrow(column)) => Cell::Column(format!("NARROW({cell}, {block}, {column})")),
            Some(Column::Wide(column)) => Cell::Column(format!("WIDE({cell}, {block}, {column})")),
            Some(Column::Constant(bits)) => Cell::Fixed(match ty {
                Type::Bool => Constant::Bool(bits != 0),
                Type::Int => Constant::Int(bits as i32),
                Type::Float if self.width(ty) == Width::Wide => Constant::Float(f64::from_bits(bits)),
                Type::Float => Constant::Float(f32::from_bits(bits as u32).into()),
                Type::String => Constant::String(StringId(bits as u32)),
                Type::Entity => Constant::Entity(bits),
            }),
        }
    }

    /// Where the value of `expr` is, if it needs no computing.
    pub fn source(self, expr: &Expr) -> Option<Cell> {
        match expr {
            Expr::Constant(constant) => Some(Cell::Fixed(*constant)),
            Expr::Read(register) => Some(self.cell(*register, &Expr::int(0))),
            Expr::ReadAt(array, index) => Some(self.cell(*array, index)),
            Expr::Probe(_, inner) => self.source(inner),
            _ => None,
        }
    }

    /// Writes `actions` for one lane. `call` gives the name of a routine's function for one lane.
    pub fn lane_block(self, out: &mut Writer, actions: &[Action], call: &mut impl FnMut(usize) -> String) {
        actions.iter().for_each(|action| self.lane_action(out, action, call));
    }

    pub fn lane_action(self, out: &mut Writer, action: &Action, call: &mut impl FnMut(usize) -> String) {
        match action {
            Action::Assign(register, index, value) => self.lane_assign(out, *register, index, &self.scalar(value)),
            Action::Postponed(assignment) => self.lane_action(out, assignment, call),
            Action::If(condition, then, otherwise) => {
                let open = format!("if ({}) {{", self.scalar(condition));
                out.block(open, "}", |out| self.lane_block(out, then, call));
                if !otherwise.is_empty() {
                    out.block("else {", "}", |out| self.lane_block(out, otherwise, call));
                }
            }
            Action::Switch(register, switch) => {
                out.block(format!("switch ({}) {{", self.scalar(&Expr::Read(*register))), "}", |out| {
                    for (key, body) in &switch.cases {
                        out.label(&format!("case {}:", self.constant(Constant::Int(*key))));
                        self.lane_block(out, body, call);
                        out.line("break;");
                    }
                });
            }
            Action::While(register, body) => {
                let open = format!("while ({}) {{", self.scalar(&Expr::Read(*register)));
                out.block(open, "}", |out| self.lane_block(out, body, call));
            }
            Action::Run(routine) => emit!(out, "{}(run, (size_t)lane);", call(routine.index())),
            Action::Delegate(statement) => emit!(out, "DELEGATE({statement});"),
            Action::Optional(flag, body) => {
                out.block(format!("if (wanted[{flag}]) {{"), "}", |out| self.lane_block(out, body, call));
            }
        }
    }

    fn lane_assign(self, out: &mut Writer, register: RegisterId, index: &Expr, value: &str) {
        match self.cell(register, index) {
            Cell::Fixed(_) => {}
            Cell::Planes(Planes { block, first, bits }) => {
                emit!(out, "write_planes(PLANE({block}, {first}), {bits}, lane, {value});");
            }
            Cell::Column(column) => emit!(out, "{column}[lane] = {value};"),
            Cell::Row(row, cells) => emit!(out, "WRITE_AT({row}, {cells}, {}) = {value};", self.scalar(index)),
        }
    }
}

impl Dialect for Cells<'_> {
    fn precision(&self) -> Precision {
        self.0.precision
    }

    fn register_type(&self, register: RegisterId) -> Type {
        self.0.locations[register.index()].ty
    }

    fn read(&self, register: RegisterId, index: &Expr) -> String {
        match self.cell(register, index) {
            Cell::Fixed(constant) => format!("({})", self.constant(constant)),
            Cell::Planes(Planes { block, first, bits }) => {
                format!("read_planes(PLANE({block}, {first}), {bits}, lane)")
            }
            Cell::Column(column) => format!("{column}[lane]"),
            Cell::Row(row, cells) => format!("READ_AT({row}, {cells}, {})", self.scalar(index)),
        }
    }

    fn delta_time(&self) -> String {
        "delta_time[lane & delta_time_mask]".to_owned()
    }

    fn string(&self, id: StringId) -> String {
        id.0.to_string()
    }

    fn string_equality(&self) -> Option<&'static str> {
        None
    }

    fn unary_math(&self, op: UnaryOp, operand: &str) -> String {
        match UNARY_MATH.iter().position(|known| *known == op) {
            Some(function) => format!("MATH({function}, {operand}, 0)"),
            None => format!("{}(reals({operand}))[0]", exact_function(op).unwrap_or_default()),
        }
    }

    fn binary_math(&self, op: BinaryOp, left: &str, right: &str) -> String {
        let function = UNARY_MATH.len() + BINARY_MATH.iter().take_while(|known| **known != op).count();
        format!("MATH({function}, {left}, {right})")
    }
}

/// The vector function for an operator on floats whose result IEEE 754 fixes.
pub const fn exact_function(op: UnaryOp) -> Option<&'static str> {
    Some(match op {
        UnaryOp::Abs => "reals_abs",
        UnaryOp::Floor => "reals_floor",
        UnaryOp::Ceil => "reals_ceil",
        UnaryOp::Round => "reals_round",
        UnaryOp::Sqrt => "reals_sqrt",
        _ => return None,
    })
}
