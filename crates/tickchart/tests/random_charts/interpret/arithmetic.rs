//! Operators and built-in functions on values.

use crate::tree::{Operator, Type, Value};

/// Equality of bits, with all NaNs as one.
pub fn same<'a>(a: tickchart::Value<'a>, b: tickchart::Value<'a>) -> bool {
    let is_same = |a: &f64, b: &f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    match (floats(&a), floats(&b)) {
        (Some(a), Some(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        _ => a == b,
    }
}

fn floats<'a>(value: &'a tickchart::Value<'_>) -> Option<&'a [f64]> {
    match value {
        tickchart::Value::Float(number) => Some(std::slice::from_ref(number)),
        tickchart::Value::Vec2(numbers) => Some(numbers),
        tickchart::Value::Vec3(numbers) => Some(numbers),
        _ => None,
    }
}

pub fn int(value: Value) -> i32 {
    match value {
        Value::Bool(truth) => truth.into(),
        Value::Float(number) => number as i32,
        other => other.as_int().unwrap(),
    }
}

pub fn float(value: Value) -> f64 {
    value.as_float().unwrap_or_else(|| int(value).into())
}

pub fn convert(value: Value, ty: Type) -> Value {
    match ty {
        Type::Int => int(value).into(),
        Type::Float => float(value).into(),
        _ => value,
    }
}

/// A number counts as a vector with that value on each axis.
pub fn component(value: Value, axis: usize) -> f64 {
    floats(&value).map_or_else(|| float(value), |numbers| numbers[axis.min(numbers.len() - 1)])
}

fn like(vector: Value, at: impl Fn(usize) -> f64) -> Value {
    if matches!(vector, Value::Vec2(_)) { Value::Vec2([0, 1].map(at)) } else { Value::Vec3([0, 1, 2].map(at)) }
}

pub fn unary(operator: Operator, value: Value) -> Value {
    match (operator, value) {
        ("!", Value::Bool(truth)) => (!truth).into(),
        ("-", Value::Float(number)) => (-number).into(),
        ("-", _) => int(value).wrapping_neg().into(),
        _ => (!int(value)).into(),
    }
}

pub fn binary(operator: Operator, a: Value, b: Value) -> Value {
    match (a, b) {
        (Value::Vec2(_) | Value::Vec3(_), _) => {
            like(a, |axis| float(on_floats(operator, component(a, axis), component(b, axis))))
        }
        (Value::Entity(a), Value::Entity(b)) => compare(operator, a, b),
        (Value::Bool(a), Value::Bool(b)) => (int(on_ints(operator, a.into(), b.into())) != 0).into(),
        (Value::Float(_), _) | (_, Value::Float(_)) => on_floats(operator, float(a), float(b)),
        _ => on_ints(operator, int(a), int(b)),
    }
}

fn compare<T: PartialOrd>(operator: Operator, a: T, b: T) -> Value {
    Value::Bool(match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        _ => panic!("`{operator}` does not take these operands"),
    })
}

fn on_ints(operator: Operator, a: i32, b: i32) -> Value {
    Value::Int(match operator {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" | "%" if b == 0 => 0,
        "/" => a.wrapping_div(b),
        "%" => a.wrapping_rem(b),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << b,
        ">>" => a >> b,
        "min" => a.min(b),
        "max" => a.max(b),
        _ => return compare(operator, a, b),
    })
}

fn on_floats(operator: Operator, a: f64, b: f64) -> Value {
    Value::Float(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "min" if b < a => b,
        "max" if b > a => b,
        "min" | "max" => a,
        "pow" => libm::pow(a, b),
        "atan2" => libm::atan2(a, b),
        _ => return compare(operator, a, b),
    })
}

fn of_float(function: Operator, x: f64) -> f64 {
    match function {
        "abs" => x.abs(),
        "sign" => f64::from(i32::from(x > 0.0) - i32::from(x < 0.0)),
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "round" => x.round(),
        "sqrt" => x.sqrt(),
        "exp" => libm::exp(x),
        "log" => libm::log(x),
        "sin" => libm::sin(x),
        "cos" => libm::cos(x),
        "tan" => libm::tan(x),
        "asin" => libm::asin(x),
        "acos" => libm::acos(x),
        "atan" => libm::atan(x),
        _ => panic!("`{function}` does not take one float"),
    }
}

fn dot(a: Value, b: Value) -> f64 {
    floats(&binary("*", a, b)).unwrap().iter().copied().reduce(|sum, product| sum + product).unwrap()
}

fn length(vector: Value) -> f64 {
    dot(vector, vector).sqrt()
}

pub fn call(function: Operator, arguments: &[Value]) -> Value {
    match (function, arguments) {
        ("abs", &[Value::Int(x)]) => x.wrapping_abs().into(),
        ("sign", &[Value::Int(x)]) => x.signum().into(),
        ("clamp", &[x, least, greatest]) => binary("min", binary("max", x, least), greatest),
        ("lerp", &[from, to, share]) => binary("+", from, binary("*", binary("-", to, from), share)),
        ("vec2", &[x, y]) => Value::Vec2([x, y].map(float)),
        ("vec3", &[x, y, z]) => Value::Vec3([x, y, z].map(float)),
        ("length", &[vector]) => length(vector).into(),
        ("distance", &[a, b]) => length(binary("-", a, b)).into(),
        ("dot", &[a, b]) => dot(a, b).into(),
        ("normalize", &[vector]) if length(vector) > 0.0 => binary("/", vector, length(vector).into()),
        ("normalize", &[vector]) => like(vector, |_| 0.0),
        ("cross", &[Value::Vec3(a), Value::Vec3(b)]) => {
            Value::Vec3([(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]))
        }
        (_, &[x]) => of_float(function, float(x)).into(),
        _ => binary(function, arguments[0], arguments[1]),
    }
}
