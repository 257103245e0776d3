//! The built-in functions. A name of the user's own always comes before them.

use tickchart_program::{BinaryOp, UnaryOp, ValueType};

use super::calls::check_arity;
use super::expressions::{check_conversion, check_operands, value, values};
use super::gates::{buffered, cooldown};
use crate::Span;
use crate::analysis::sccharts::ast::{self, Name};
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::formulas::Builtin;
use crate::analysis::sccharts::names::unknown_name;
use crate::analysis::sccharts::time::{after, time_in_state};
use crate::analysis::sccharts::typed::{Argument, Expr, ExprKind};
use crate::analysis::sccharts::types::{arithmetic_type, is_vector};

#[derive(Clone, Copy)]
enum Function {
    Formula(Builtin),
    Convert(ValueType),
    After,
    TimeInState,
    Cooldown,
    Buffered,
}

const fn float(op: UnaryOp) -> Function {
    Function::Formula(Builtin::Float(op))
}

const fn pair(op: BinaryOp) -> Function {
    Function::Formula(Builtin::Pair(op))
}

/// Each with its name and its parameters.
const FUNCTIONS: &[(&str, &[&str], Function)] = &[
    ("int", &["x"], Function::Convert(ValueType::Int)),
    ("float", &["x"], Function::Convert(ValueType::Float)),
    ("abs", &["x"], Function::Formula(Builtin::Abs)),
    ("sign", &["x"], Function::Formula(Builtin::Sign)),
    ("min", &["a", "b"], pair(BinaryOp::Min)),
    ("max", &["a", "b"], pair(BinaryOp::Max)),
    ("clamp", &["x", "low", "high"], Function::Formula(Builtin::Clamp)),
    ("lerp", &["from", "to", "share"], Function::Formula(Builtin::Lerp)),
    ("floor", &["x"], float(UnaryOp::Floor)),
    ("ceil", &["x"], float(UnaryOp::Ceil)),
    ("round", &["x"], float(UnaryOp::Round)),
    ("sqrt", &["x"], float(UnaryOp::Sqrt)),
    ("pow", &["base", "exponent"], pair(BinaryOp::Power)),
    ("exp", &["x"], float(UnaryOp::Exp)),
    ("log", &["x"], float(UnaryOp::Log)),
    ("sin", &["radians"], float(UnaryOp::Sin)),
    ("cos", &["radians"], float(UnaryOp::Cos)),
    ("tan", &["radians"], float(UnaryOp::Tan)),
    ("asin", &["x"], float(UnaryOp::Asin)),
    ("acos", &["x"], float(UnaryOp::Acos)),
    ("atan", &["x"], float(UnaryOp::Atan)),
    ("atan2", &["y", "x"], pair(BinaryOp::Atan2)),
    ("vec2", &["x", "y"], Function::Formula(Builtin::Vector(ValueType::Vec2))),
    ("vec3", &["x", "y", "z"], Function::Formula(Builtin::Vector(ValueType::Vec3))),
    ("length", &["v"], Function::Formula(Builtin::Length)),
    ("distance", &["a", "b"], Function::Formula(Builtin::Distance)),
    ("dot", &["a", "b"], Function::Formula(Builtin::Dot)),
    ("cross", &["a", "b"], Function::Formula(Builtin::Cross)),
    ("normalize", &["v"], Function::Formula(Builtin::Normalize)),
    ("after", &["time"], Function::After),
    ("timeInState", &[], Function::TimeInState),
    ("cooldown", &["time"], Function::Cooldown),
    ("buffered", &["signal", "time"], Function::Buffered),
];

/// The built-in functions of SCCharts, each with the names of its parameters.
pub fn builtin_functions() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    FUNCTIONS.iter().map(|(name, parameters, _)| (*name, *parameters))
}

pub fn is_builtin(name: &str) -> bool {
    FUNCTIONS.iter().any(|(known, ..)| *known == name)
}

pub fn builtin<'a>(
    cx: &mut Context<'a>,
    env: Env,
    name: &Name,
    arguments: &[&'a ast::Expr],
    span: Span,
) -> Option<Expr> {
    let Some((_, parameters, function)) = FUNCTIONS.iter().find(|(known, ..)| *known == name.text) else {
        let names: Vec<&str> = FUNCTIONS.iter().map(|(name, ..)| *name).collect();
        return unknown_name(
            cx,
            env,
            name,
            &names,
            "declare a function of the game, `extern void {}()`, or a `method`",
        );
    };
    check_arity(cx, &name.text, parameters, arguments.len(), span)?;
    match *function {
        Function::After => after(cx, env, arguments[0], span),
        Function::TimeInState => time_in_state(cx, env, span),
        Function::Cooldown => cooldown(cx, env, arguments[0], span),
        Function::Buffered => buffered(cx, env, [arguments[0], arguments[1]], span),
        Function::Convert(ty) => {
            let value = value(cx, env, arguments[0], Some(ty))?;
            check_conversion(cx, value.ty(), ty, value.span)?;
            Some(Expr::value(ExprKind::Convert(Box::new(value)), ty, span))
        }
        Function::Formula(Builtin::Vector(ty)) => vector(cx, env, ty, arguments, span),
        Function::Formula(builtin) => {
            let values = values(cx, env, arguments, |_, earlier| earlier.first().map(Expr::ty))?;
            formula(cx, builtin, values, span)
        }
    }
}

pub fn vector<'a>(
    cx: &mut Context<'a>,
    env: Env,
    ty: ValueType,
    components: &[&'a ast::Expr],
    span: Span,
) -> Option<Expr> {
    let values = values(cx, env, components, |_, _| Some(ValueType::Float))?;
    formula(cx, Builtin::Vector(ty), values, span)
}

fn formula(cx: &mut Context, builtin: Builtin, values: Vec<Expr>, span: Span) -> Option<Expr> {
    let mut arguments: Vec<Argument> = Vec::new();
    for value in values {
        let ty = match builtin {
            Builtin::Cross => ValueType::Vec3,
            Builtin::Float(_) | Builtin::Vector(_) => ValueType::Float,
            Builtin::Length | Builtin::Distance | Builtin::Dot | Builtin::Normalize => {
                let first = arguments.first().map_or(value.ty(), |first| first.ty);
                if is_vector(first) { first } else { ValueType::Vec3 }
            }
            _ => arithmetic_type(value.ty()),
        };
        check_conversion(cx, value.ty(), ty, value.span)?;
        arguments.push(Argument { value, ty });
    }
    let mut apply = |op: BinaryOp, left: ValueType, right: ValueType| check_operands(cx, op, left, right, span);
    let ty = match (builtin, &arguments.iter().map(|argument| argument.ty).collect::<Vec<_>>()[..]) {
        (Builtin::Vector(ty), _) => ty,
        (Builtin::Length | Builtin::Distance | Builtin::Dot, _) => ValueType::Float,
        (Builtin::Pair(op), [a, b]) => apply(op, *a, *b)?,
        (Builtin::Clamp, [x, low, high]) => {
            let raised = apply(BinaryOp::Max, *x, *low)?;
            apply(BinaryOp::Min, raised, *high)?
        }
        (Builtin::Lerp, [from, to, share]) => {
            let way = apply(BinaryOp::Subtract, *to, *from)?;
            let step = apply(BinaryOp::Multiply, way, *share)?;
            apply(BinaryOp::Add, *from, step)?
        }
        (_, types) => *types.first()?,
    };
    Some(Expr::value(ExprKind::Builtin(builtin, arguments), ty, span))
}
