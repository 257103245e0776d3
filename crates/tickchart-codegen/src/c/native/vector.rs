//! Writes expressions for many lanes at once: numbers as vectors, and bools as whole planes.

use tickchart::program::arithmetic::compare;
use tickchart::program::{BinaryOp, Constant, Expr, RegisterId, Type, UnaryOp};

use super::cells::{Cell, Cells, Planes, Width, exact_function};
use crate::c::scalar::{Dialect, as_int, function_name, symbol, without_probes};

/// A loop that must fill a mask before an expression can be used.
pub enum Test {
    /// C for the condition of a vector.
    Columns(Width, String),
    /// A condition that only has code for one lane.
    Lanes(Expr),
    /// C for a plane.
    Planes(String),
}

/// Writes the expressions of one statement.
pub struct Vectors<'a> {
    cells: Cells<'a>,
    /// What goes into the masks `t0`, `t1` and so on, in this order.
    pub tests: Vec<Test>,
}

impl Planes {
    pub fn plane(self, bit: u8) -> String {
        format!("P({}, {})", self.block, self.first + u32::from(bit))
    }

    /// C for the plane of the lanes whose value stands in the relation `op` to `constant`.
    pub fn compared(self, op: BinaryOp, constant: i32) -> String {
        if constant as u32 >> self.bits != 0 {
            return uniform(compare(op, 0, constant));
        }
        let is_set = |bit: u8| constant >> bit & 1 != 0;
        let matching = |bit| format!("{}{}", if is_set(bit) { "" } else { "~" }, self.plane(bit));
        // Each higher bit decides, unless it is the constant's.
        let less = |if_equal: bool| {
            (0..self.bits).fold(uniform(if_equal), |lower, bit| {
                format!("(~{} {} {lower})", self.plane(bit), if is_set(bit) { "|" } else { "&" })
            })
        };
        let equal = || format!("({})", (0..self.bits).map(matching).collect::<Vec<_>>().join(" & "));
        match op {
            BinaryOp::Equal => equal(),
            BinaryOp::NotEqual => format!("~{}", equal()),
            BinaryOp::Less => less(false),
            BinaryOp::LessOrEqual => less(true),
            BinaryOp::Greater => format!("~{}", less(true)),
            _ => format!("~{}", less(false)),
        }
    }
}

fn uniform(value: bool) -> String {
    if value { "~NONE" } else { "NONE" }.to_owned()
}

const fn mirrored(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Less => BinaryOp::Greater,
        BinaryOp::LessOrEqual => BinaryOp::GreaterOrEqual,
        BinaryOp::Greater => BinaryOp::Less,
        BinaryOp::GreaterOrEqual => BinaryOp::LessOrEqual,
        other => other,
    }
}

const fn vector_type(ty: Type) -> &'static str {
    match ty {
        Type::Float => "Reals",
        Type::Entity => "Longs",
        Type::Bool | Type::Int | Type::String => "Ints",
    }
}

impl<'a> Vectors<'a> {
    pub const fn new(cells: Cells<'a>) -> Self {
        Self { cells, tests: Vec::new() }
    }

    /// The mask that `test` fills.
    fn add(&mut self, test: Test) -> String {
        self.tests.push(test);
        format!("t{}", self.tests.len() - 1)
    }

    /// Tries `write`, and forgets its tests if it gives nothing.
    pub fn attempt(&mut self, write: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        let tests = self.tests.len();
        write(self).or_else(|| {
            self.tests.truncate(tests);
            None
        })
    }

    /// The operators that bools have whatever holds them, with `inner` for their operands.
    fn logic(&mut self, expr: &Expr, inner: &impl Fn(&mut Self, &Expr) -> String) -> Option<String> {
        Some(match without_probes(expr) {
            Expr::Unary(UnaryOp::Not, operand) => format!("~{}", inner(self, operand)),
            Expr::Binary(op, left, right) if self.cells.type_of(left) == Type::Bool => {
                let (left, right) = (inner(self, left), inner(self, right));
                match op {
                    BinaryOp::Equal => format!("~({left} ^ {right})"),
                    BinaryOp::NotEqual => format!("({left} ^ {right})"),
                    _ => format!("({left} {} {right})", symbol(*op)),
                }
            }
            _ => return None,
        })
    }

    /// C for the plane of a bool. It is right in the lanes of the mask that the tests run under.
    pub fn plane(&mut self, expr: &Expr) -> String {
        match (self.cells.source(expr), without_probes(expr)) {
            (Some(Cell::Fixed(constant)), _) => return uniform(constant == Constant::Bool(true)),
            (Some(Cell::Planes(planes)), _) => return planes.plane(0),
            (_, Expr::Select(condition, then, otherwise)) => {
                let condition = self.plane(condition);
                let (mask, then, otherwise) =
                    (self.add(Test::Planes(condition)), self.plane(then), self.plane(otherwise));
                return format!("((M({mask}) & {then}) | (~M({mask}) & {otherwise}))");
            }
            _ => {}
        }
        self.logic(expr, &Self::plane).or_else(|| self.rank(expr)).unwrap_or_else(|| {
            let width = self.compared_width(expr);
            let test = match width.zip(self.attempt(|this| this.comparison(expr))) {
                Some((width, condition)) => Test::Columns(width, condition),
                None => Test::Lanes(expr.clone()),
            };
            format!("M({})", self.add(test))
        })
    }

    /// C for the plane of the lanes in which an int register holds `key`.
    pub fn case(&mut self, register: RegisterId, key: i32) -> String {
        self.plane(&Expr::Read(register).binary(BinaryOp::Equal, Expr::int(key)))
    }

    /// A comparison of an int in planes with a constant.
    fn rank(&self, expr: &Expr) -> Option<String> {
        let Expr::Binary(op, left, right) = without_probes(expr) else { return None };
        match (self.cells.source(left)?, self.cells.source(right)?) {
            (Cell::Planes(planes), Cell::Fixed(Constant::Int(key))) => Some(planes.compared(*op, key)),
            (Cell::Fixed(Constant::Int(key)), Cell::Planes(planes)) => Some(planes.compared(mirrored(*op), key)),
            _ => None,
        }
    }

    fn compared_width(&self, expr: &Expr) -> Option<Width> {
        let Expr::Binary(_, left, _) = without_probes(expr) else { return None };
        Some(self.cells.width(self.cells.type_of(left)))
    }

    fn comparison(&mut self, expr: &Expr) -> Option<String> {
        let Expr::Binary(op, left, right) = without_probes(expr) else { return None };
        Some(format!("({} {} {})", self.number(left)?, symbol(*op), self.number(right)?))
    }

    /// C for a vector of conditions, to go with numbers of this width.
    fn condition(&mut self, expr: &Expr, width: Width) -> String {
        let (name, bits) = width.names();
        if let Some(Cell::Planes(Planes { block, first, .. })) = self.cells.source(expr) {
            return format!("LANES_OF({name}, PLANE({block}, {first}))");
        }
        let is_inline = self.compared_width(expr) == Some(width);
        self.logic(expr, &|this, operand| this.condition(operand, width))
            .or_else(|| self.attempt(|this| Some(format!("({bits}){}", is_inline.then(|| this.comparison(expr))??))))
            .unwrap_or_else(|| {
                let plane = self.plane(expr);
                format!("LANES_OF({name}, {}.word)", self.add(Test::Planes(plane)))
            })
    }

    /// C for a vector of anything but bools, if vectors can compute it.
    pub fn number(&mut self, expr: &Expr) -> Option<String> {
        let ty = self.cells.type_of(expr);
        match self.cells.source(expr) {
            Some(Cell::Fixed(value)) => {
                return Some(format!("{}({})", vector_type(ty).to_lowercase(), self.cells.constant(value)));
            }
            Some(Cell::Column(column)) => return Some(format!("V({}, {column})", vector_type(ty))),
            Some(Cell::Planes(_) | Cell::Row(..)) => return None,
            None => {}
        }
        match without_probes(expr) {
            Expr::Unary(op, operand) => self.unary(*op, operand),
            Expr::Binary(op, left, right) => self.binary(*op, ty, left, right),
            Expr::Select(condition, then, otherwise) => {
                let (then, otherwise, width) = (self.number(then)?, self.number(otherwise)?, self.cells.width(ty));
                let name = if ty == Type::Float { "reals" } else { width.names().0 };
                Some(format!("pick_{name}({}, {then}, {otherwise})", self.condition(condition, width)))
            }
            _ => Some("DELTA_TIME".to_owned()),
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Option<String> {
        let are_floats_narrow = self.cells.width(Type::Float) == Width::Narrow;
        let function = match (op, self.cells.type_of(operand)) {
            (_, Type::Bool) => {
                return Some(format!("pick_narrow({}, ints(1), ints(0))", self.condition(operand, Width::Narrow)));
            }
            (UnaryOp::ToFloat, _) => {
                let ints = match self.cells.source(operand) {
                    _ if are_floats_narrow => self.number(operand)?,
                    Some(Cell::Column(column)) => format!("HALF_INTS({column})"),
                    _ => return None,
                };
                return Some(format!("__builtin_convertvector({ints}, Reals)"));
            }
            (UnaryOp::ToInt, _) => are_floats_narrow.then_some("reals_to_ints")?,
            (UnaryOp::RandomStep, _) => "longs_random_step",
            (UnaryOp::Not, _) => "~",
            (UnaryOp::Negate, Type::Int) => "ints_negate",
            (UnaryOp::Negate, _) => "-",
            (UnaryOp::Abs, Type::Int) => "ints_abs",
            _ => exact_function(op)?,
        };
        Some(format!("{function}({})", self.number(operand)?))
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, left: &Expr, right: &Expr) -> Option<String> {
        use BinaryOp::*;
        let is_infix = match (op, ty) {
            // Compilers turn these into multiplications.
            (Divide | Remainder, Type::Int) => as_int(right).filter(|divisor| *divisor > 0).map(|_| true)?,
            (Remainder | Power | Atan2, _) => return None,
            (And | Or | Xor, _) | (Add | Subtract | Multiply | Divide, Type::Float) => true,
            _ => false,
        };
        let (left, right) = (self.number(left)?, self.number(right)?);
        Some(if is_infix {
            format!("({left} {} {right})", symbol(op))
        } else {
            format!("{}_{}({left}, {right})", vector_type(ty).to_lowercase(), function_name(op))
        })
    }

    /// How to assign `value` to `cell` in many lanes at once, if that can be done.
    pub fn assignment(&mut self, cell: Cell, value: &Expr) -> Option<Assignment> {
        let ty = self.cells.type_of(value);
        match cell {
            Cell::Fixed(_) => Some(Assignment::Planes(Vec::new())),
            Cell::Row(..) => None,
            Cell::Column(column) => {
                let (width, bits) = self.cells.width(ty).names();
                let value = self.attempt(|this| this.number(value))?;
                Some(Assignment::Column(format!("SET({width}, {bits}, {column}, {value})")))
            }
            Cell::Planes(to) => {
                let sources: Vec<String> = match self.cells.source(value) {
                    _ if ty == Type::Bool => vec![self.plane(value)],
                    Some(Cell::Fixed(Constant::Int(key))) => {
                        (0..to.bits).map(|bit| uniform(key >> bit & 1 != 0)).collect()
                    }
                    Some(Cell::Planes(from)) => {
                        (0..to.bits).map(|bit| if bit < from.bits { from.plane(bit) } else { uniform(false) }).collect()
                    }
                    _ => return None,
                };
                Some(Assignment::Planes((0..).map(|bit| to.plane(bit)).zip(sources).collect()))
            }
        }
    }
}

/// An assignment in all lanes of a mask.
pub enum Assignment {
    /// C for each plane, and for what it gets.
    Planes(Vec<(String, String)>),
    /// A statement for a loop over groups.
    Column(String),
}
