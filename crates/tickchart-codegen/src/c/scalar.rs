//! Writes an expression of one instance as C. The functions that it calls are in `arithmetic.inc`.

use tickchart::program::{BinaryOp, Constant, Expr, Precision, RegisterId, StringId, Type, UnaryOp};

/// What the two forms of C do in their own ways.
pub trait Dialect {
    fn precision(&self) -> Precision;
    fn register_type(&self, register: RegisterId) -> Type;
    /// An element, or zero if the index is out of range. A register that is no array has the index 0.
    fn read(&self, register: RegisterId, index: &Expr) -> String;
    fn delta_time(&self) -> String;
    fn string(&self, id: StringId) -> String;
    /// The function that tells whether two strings are equal, if `==` does not.
    fn string_equality(&self) -> Option<&'static str>;
    /// A call of a function from `math.h`.
    fn unary_math(&self, op: UnaryOp, operand: &str) -> String;
    fn binary_math(&self, op: BinaryOp, left: &str, right: &str) -> String;

    /// The name that an int has as a value of `register`, such as that of a state.
    fn value_name(&self, _register: RegisterId, _value: i32) -> Option<String> {
        None
    }

    fn type_of(&self, expr: &Expr) -> Type {
        expr.type_with(&|register| self.register_type(register))
    }

    /// C for `expr`, without parentheses around the whole.
    fn scalar(&self, expr: &Expr) -> String {
        write(self, expr).0
    }

    fn constant(&self, constant: Constant) -> String {
        match constant {
            Constant::Bool(value) => value.to_string(),
            Constant::Int(i32::MIN) => "INT32_MIN".to_owned(),
            Constant::Int(value) => value.to_string(),
            Constant::Float(value) => float(value, self.precision()),
            Constant::String(id) => self.string(id),
            Constant::Entity(value) => format!("UINT64_C({value})"),
        }
    }
}

fn float(value: f64, precision: Precision) -> String {
    let rounded = if precision == Precision::Single { f64::from(value as f32) } else { value };
    match precision {
        _ if rounded.is_nan() => "not_a_number()".to_owned(),
        _ if rounded.is_infinite() => format!("{}infinity()", if rounded < 0.0 { "-" } else { "" }),
        Precision::Single => format!("{:?}f", value as f32),
        Precision::Double => format!("{value:?}"),
    }
}

/// The C type of a chart's floats.
pub const fn real_type(precision: Precision) -> &'static str {
    match precision {
        Precision::Single => "float",
        Precision::Double => "double",
    }
}

/// How loosely an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Atom,
    Prefix,
    Product,
    Sum,
    Comparison,
    And,
    Or,
    /// Bitwise operators and `?:`, whose order few readers know.
    Loose,
}

/// C for `expr`, in parentheses unless it binds at least as tightly as `level`.
fn operand(dialect: &(impl Dialect + ?Sized), expr: &Expr, level: Level) -> String {
    let (text, own) = write(dialect, expr);
    if own <= level { text } else { format!("({text})") }
}

fn write(dialect: &(impl Dialect + ?Sized), expr: &Expr) -> (String, Level) {
    match expr {
        Expr::Constant(constant) => {
            let text = dialect.constant(*constant);
            let level = if text.starts_with('-') { Level::Prefix } else { Level::Atom };
            (text, level)
        }
        Expr::Read(register) => (dialect.read(*register, &Expr::int(0)), Level::Atom),
        Expr::ReadAt(array, index) => (dialect.read(*array, index), Level::Atom),
        Expr::DeltaTime => (dialect.delta_time(), Level::Atom),
        Expr::Probe(_, inner) => write(dialect, inner),
        Expr::Unary(op, inner) => unary(dialect, *op, inner),
        Expr::Binary(op, left, right) => binary(dialect, *op, left, right),
        Expr::Select(condition, then, otherwise) => {
            let [condition, then, otherwise] = [condition, then, otherwise].map(|it| operand(dialect, it, Level::Or));
            (format!("{condition} ? {then} : {otherwise}"), Level::Loose)
        }
    }
}

fn unary(dialect: &(impl Dialect + ?Sized), op: UnaryOp, inner: &Expr) -> (String, Level) {
    let prefix = |symbol: &str| (format!("{symbol}{}", operand(dialect, inner, Level::Atom)), Level::Prefix);
    let call = |name: &str| (format!("{name}({})", dialect.scalar(inner)), Level::Atom);
    match (op, dialect.type_of(inner)) {
        (UnaryOp::Not, Type::Bool) => prefix("!"),
        (UnaryOp::Not, _) => prefix("~"),
        (UnaryOp::Negate, Type::Int) => call("int_negate"),
        (UnaryOp::Negate, _) => prefix("-"),
        (UnaryOp::Abs, Type::Int) => call("int_abs"),
        (UnaryOp::Abs, _) => call("real_abs"),
        (UnaryOp::ToInt, Type::Bool) => prefix("(int32_t)"),
        (UnaryOp::ToInt, _) => call("real_to_int"),
        (UnaryOp::ToFloat, _) => prefix("(Real)"),
        (UnaryOp::RandomStep, _) => call("random_step"),
        (UnaryOp::RandomFloat, _) => call("random_real"),
        _ => (dialect.unary_math(op, &dialect.scalar(inner)), Level::Atom),
    }
}

/// C's symbol for an operator that it has.
pub fn symbol(op: BinaryOp) -> &'static str {
    op.symbol().unwrap_or_default()
}

/// What follows `int_` or `real_` in the name of the function for an operator.
pub const fn function_name(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "add",
        BinaryOp::Subtract => "subtract",
        BinaryOp::Multiply => "multiply",
        BinaryOp::Divide => "divide",
        BinaryOp::Remainder => "remainder",
        BinaryOp::Min => "min",
        BinaryOp::Max => "max",
        BinaryOp::ShiftLeft => "shift_left",
        BinaryOp::ShiftRight => "shift_right",
        BinaryOp::ShiftRightUnsigned => "shift_right_unsigned",
        _ => "",
    }
}

fn binary(dialect: &(impl Dialect + ?Sized), op: BinaryOp, left: &Expr, right: &Expr) -> (String, Level) {
    use BinaryOp::*;
    let infix = |symbol: &str, level, on_left, on_right| {
        (format!("{} {symbol} {}", operand(dialect, left, on_left), operand(dialect, right, on_right)), level)
    };
    let call = |name: &str| format!("{name}({}, {})", dialect.scalar(left), dialect.scalar(right));
    if let (Equal | NotEqual, Expr::Read(register), Some(value)) = (op, without_probes(left), as_int(right))
        && let Some(name) = dialect.value_name(*register, value)
    {
        return (format!("{} {} {name}", dialect.scalar(left), symbol(op)), Level::Comparison);
    }
    match (op, dialect.type_of(left)) {
        (And, Type::Bool) => infix("&&", Level::And, Level::And, Level::And),
        // Compilers ask for parentheses around && within ||.
        (Or, Type::Bool) => {
            let is_chain = matches!(without_probes(left), Expr::Binary(Or, ..));
            infix("||", Level::Or, if is_chain { Level::Or } else { Level::Comparison }, Level::Comparison)
        }
        (Xor | NotEqual, Type::Bool) => infix("!=", Level::Comparison, Level::Atom, Level::Atom),
        (Equal, Type::Bool) => infix("==", Level::Comparison, Level::Atom, Level::Atom),
        (Equal, Type::String) if let Some(name) = dialect.string_equality() => (call(name), Level::Atom),
        (_, Type::String) if let Some(name) = dialect.string_equality() => (format!("!{}", call(name)), Level::Prefix),
        _ if op.is_comparison() => infix(symbol(op), Level::Comparison, Level::Sum, Level::Sum),
        (And | Or | Xor, _) => infix(symbol(op), Level::Loose, Level::Prefix, Level::Prefix),
        (_, Type::Int) => (call(&format!("int_{}", function_name(op))), Level::Atom),
        (Add | Subtract, _) => infix(symbol(op), Level::Sum, Level::Sum, Level::Product),
        (Multiply | Divide, _) => infix(symbol(op), Level::Product, Level::Product, Level::Prefix),
        (Min | Max, _) => (call(&format!("real_{}", function_name(op))), Level::Atom),
        _ => (dialect.binary_math(op, &dialect.scalar(left), &dialect.scalar(right)), Level::Atom),
    }
}

/// What an expression computes, without the names that debuggers have for it.
pub fn without_probes(expr: &Expr) -> &Expr {
    if let Expr::Probe(_, inner) = expr { without_probes(inner) } else { expr }
}

/// The value of an int constant.
pub fn as_int(expr: &Expr) -> Option<i32> {
    if let Expr::Constant(Constant::Int(value)) = expr { Some(*value) } else { None }
}
