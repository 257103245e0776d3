//! Expressions.

use tickchart_program::{BinaryOp, Constant, Type, ValueType};

use super::builtins::vector;
use super::calls::{Wanted, call};
use super::gates::has_cooled;
use super::joins::join;
use super::memory::{followed_by, with_sampled};
use super::picks::pick;
use super::places::{read, with_meaning};
use crate::analysis::sccharts::ast::{self, ExprKind as Written, Prefix};
use crate::analysis::sccharts::constants::constant;
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::int_out_of_range;
use crate::analysis::sccharts::structure::paths::tested_state;
use crate::analysis::sccharts::time::after;
use crate::analysis::sccharts::typed::{Expr, ExprKind, Operand};
use crate::analysis::sccharts::types::{
    arithmetic_type, common_type, converts, is_int_division, is_join, is_vector, operand_type, symbol,
};
use crate::depth::Bounded;
use crate::{Diagnostic, Span};

/// `hint` settles the type of what has none of its own: `null`, `{…}`, and a host function's result.
pub fn value<'a>(cx: &mut Context<'a>, env: Env, expr: &'a ast::Expr, hint: Option<ValueType>) -> Option<Expr> {
    let span = expr.span;
    let literal = |ty: ValueType, constant: Constant| Some(Operand::literal(ty, constant).at(span));
    let checked = cx.deeper(span, |cx| match &expr.kind {
        Written::Bool(value) => literal(ValueType::Bool, Constant::Bool(*value)),
        Written::Int(value) => match i32::try_from(*value) {
            Ok(value) => literal(ValueType::Int, Constant::Int(value)),
            Err(_) => cx.fail(int_out_of_range(span)),
        },
        Written::Float(value) => literal(ValueType::Float, Constant::Float(*value)),
        Written::String(text) => Some(Expr::value(ExprKind::String(text.clone()), ValueType::String, span)),
        Written::Null => {
            Some(Operand::zero(hint.filter(|ty| *ty == ValueType::String).unwrap_or(ValueType::Entity)).at(span))
        }
        Written::Place(place) => with_meaning(cx, env, place, &mut |cx, meaning| read(cx, env, meaning, span)),
        Written::Call(..) | Written::HostCall(..) | Written::Host(_) | Written::Randomize(_) => {
            call(cx, env, expr, Wanted::Value(hint))
        }
        Written::Random => Some(Expr::value(ExprKind::Random, ValueType::Float, span)),
        Written::Pre(..) | Written::Val(_) => {
            with_sampled(cx, env, expr, &mut |cx, meaning| read(cx, env, meaning, span))
        }
        Written::List(_) | Written::Range(..) => list_as_vector(cx, env, expr, hint),
        Written::InState(path) => {
            Some(Expr::value(ExprKind::InState(tested_state(cx, env, path)?), ValueType::Bool, span))
        }
        Written::Prefix(operator, operand) => prefix(cx, env, *operator, operand, hint),
        Written::Binary(op, left, right) => binary(cx, env, *op, [left, right], hint, span),
        Written::ShortCircuit(op, left, right) => {
            let (left, right) = (condition(cx, env, left), condition(cx, env, right));
            Some(Expr::value(ExprKind::ShortCircuit(*op, Box::new([left?, right?])), ValueType::Bool, span))
        }
        Written::Conditional(test, then, otherwise) => {
            let test = condition(cx, env, test);
            conditional(cx, env, test, (then, otherwise.as_deref()), hint, span)
        }
        Written::Initially(first, later) => {
            let is_first = Some(Expr::value(ExprKind::FirstReaction, ValueType::Bool, span));
            conditional(cx, Env { is_later_operand: true, ..env }, is_first, (first, Some(later)), hint, span)
        }
        Written::FollowedBy(first, later) => followed_by(cx, env, [first, later], hint, span),
        Written::After(time) => after(cx, env, time, span),
        Written::HasCooled => Some(has_cooled(cx, env, span)),
        Written::Pick(written) => pick(cx, env, written, span),
        Written::Parenthesised(inner) => {
            let inner = value(cx, env, inner, hint)?;
            Some(Expr { result: inner.result, kind: ExprKind::Parenthesised(Box::new(inner)), span })
        }
    })?;
    cx.recorder.typed(span, checked.ty(), &cx.outline.enumerations);
    Some(Expr { span, ..checked })
}

pub fn value_as<'a>(cx: &mut Context<'a>, env: Env, expr: &'a ast::Expr, ty: ValueType) -> Option<Expr> {
    let value = value(cx, env, expr, Some(ty))?;
    convert(cx, value, ty)
}

/// Checks all of them, even after an error. `hint` is given each one's position and the values so far.
pub fn values<'a>(
    cx: &mut Context<'a>,
    env: Env,
    expressions: &[&'a ast::Expr],
    hint: impl Fn(usize, &[Expr]) -> Option<ValueType>,
) -> Option<Vec<Expr>> {
    let mut values = Vec::with_capacity(expressions.len());
    for (position, expr) in expressions.iter().enumerate() {
        values.extend(value(cx, env, expr, hint(position, &values)));
    }
    (values.len() == expressions.len()).then_some(values)
}

pub fn convert(cx: &mut Context, value: Expr, ty: ValueType) -> Option<Expr> {
    let span = value.span;
    check_conversion(cx, value.ty(), ty, span)?;
    Some(if value.ty() == ty { value } else { Expr::value(ExprKind::Convert(Box::new(value)), ty, span) })
}

pub fn check_conversion(cx: &mut Context, found: ValueType, wanted: ValueType, span: Span) -> Option<()> {
    let help = match (found, wanted) {
        _ if converts(found, wanted) => return Some(()),
        (_, ValueType::Enum(id)) => {
            let enumeration = &cx.outline.enumerations[id.index()];
            &format!("write one of its values, such as `{}.{}`", enumeration.name, enumeration.values[0])
        }
        (_, ValueType::Entity) => "an entity comes from the game; `null` is the entity that is nobody",
        (_, ValueType::Vec2) => "make one with `vec2(x, y)`",
        (_, ValueType::Vec3) => "make one with `vec3(x, y, z)`",
        (ValueType::Vec2 | ValueType::Vec3, _) => "take a component, `v.x`, or the length, `length(v)`",
        (ValueType::Entity, _) => "an entity can only be stored, passed on and compared",
        (_, ValueType::String) => &format!("join it to a string: `\"\" + {}`", as_operand(cx.quote(span))),
        _ => "a string does not convert to a number; change the value or the declaration",
    };
    let message = format!("expected {}, found {}", cx.type_name(wanted), cx.type_name(found));
    let error = Diagnostic::error("type", message, span).help(help);
    let joined = || format!("\"\" + {}", as_operand(cx.sources.slice(span).to_owned()));
    cx.fail(if wanted == ValueType::String { error.rewrite(span, joined()) } else { error })
}

pub fn is_one_word(text: &str) -> bool {
    text.chars().all(|it| it.is_alphanumeric() || "_.[]".contains(it))
}

/// Some text in parentheses, unless it is one name or number.
fn as_operand(text: String) -> String {
    if is_one_word(&text) { text } else { format!("({text})") }
}

pub fn condition<'a>(cx: &mut Context<'a>, env: Env, expr: &'a ast::Expr) -> Option<Expr> {
    let value = value(cx, env, expr, Some(ValueType::Bool))?;
    let comparison = match value.ty() {
        ValueType::Float => "{} > 0",
        ValueType::String => "{} != \"\"",
        ValueType::Vec2 | ValueType::Vec3 => "length({}) > 0",
        _ => return Some(Expr::value(ExprKind::Condition(Box::new(value)), ValueType::Bool, expr.span)),
    };
    let diagnostic = Diagnostic::error("type", format!("{} is no condition", cx.type_name(value.ty())), expr.span);
    let diagnostic = diagnostic.rewrite(expr.span, comparison.replace("{}", cx.sources.slice(expr.span)));
    cx.fail(diagnostic.help(format!("compare it: `{}`", comparison.replace("{}", &cx.quote(expr.span)))))
}

/// An int that is known when compiling. `what` names it in the error.
pub fn constant_int<'a>(cx: &mut Context<'a>, env: Env, expr: &'a ast::Expr, what: &str) -> Option<i32> {
    let value = value(cx, env, expr, Some(ValueType::Int))?;
    match constant(cx, &value) {
        Some(Constant::Int(value)) => Some(value),
        _ if cx.depth.is_halted => None,
        _ => cx.fail(
            Diagnostic::error("not-constant", format!("{what} must be a constant int"), expr.span)
                .help("write a whole number, or a name that is declared `const int`"),
        ),
    }
}

fn prefix<'a>(
    cx: &mut Context<'a>,
    env: Env,
    prefix: Prefix,
    operand: &'a ast::Expr,
    hint: Option<ValueType>,
) -> Option<Expr> {
    let span = operand.span;
    match prefix {
        Prefix::Not => Some(Expr::value(ExprKind::Not(Box::new(condition(cx, env, operand)?)), ValueType::Bool, span)),
        Prefix::Complement => {
            let value = value(cx, env, operand, Some(ValueType::Int))?;
            arithmetic(cx, BinaryOp::Xor, [value, Operand::int(-1).at(span)], span)
        }
        Prefix::Negate => {
            let value = value(cx, env, operand, hint)?;
            let ty = arithmetic_type(value.ty());
            check_conversion(cx, value.ty(), ty, span)?;
            Some(Expr::value(ExprKind::Negate(Box::new(value)), ty, span))
        }
    }
}

fn binary<'a>(
    cx: &mut Context<'a>,
    env: Env,
    op: BinaryOp,
    mut operands: [&'a ast::Expr; 2],
    hint: Option<ValueType>,
    span: Span,
) -> Option<Expr> {
    // A literal on the right gives its type to a host function on the left.
    let hint = match operands[1].bare().kind {
        Written::String(_) => Some(ValueType::String),
        Written::Bool(_) => Some(ValueType::Bool),
        _ if op.result(Type::Float).is_none() => Some(ValueType::Int),
        _ => hint.filter(|ty| !op.is_comparison() && matches!(ty, ValueType::Int | ValueType::Float)),
    };
    if matches!((op, &operands[0].kind), (BinaryOp::Equal | BinaryOp::NotEqual, Written::Null)) {
        operands.reverse();
    }
    let left = value(cx, env, operands[0], hint);
    let right = value(cx, env, operands[1], left.as_ref().map(Expr::ty).or(hint));
    arithmetic(cx, op, [left?, right?], span)
}

pub fn arithmetic(cx: &mut Context, op: BinaryOp, operands: [Expr; 2], span: Span) -> Option<Expr> {
    if is_join(op, operands[0].ty(), operands[1].ty()) {
        return join(cx, operands, span);
    }
    let ty = check_operands(cx, op, operands[0].ty(), operands[1].ty(), span)?;
    warn_of_zero_divisor(cx, op, ty, &operands[1], span);
    let result = if op.is_comparison() { ValueType::Bool } else { ty };
    Some(Expr::value(ExprKind::Binary(op, Box::new(operands)), result, span))
}

/// Returns the type that both are brought to.
pub fn check_operands(
    cx: &mut Context,
    op: BinaryOp,
    left: ValueType,
    right: ValueType,
    span: Span,
) -> Option<ValueType> {
    let has = |wanted: fn(ValueType) -> bool| wanted(left) || wanted(right);
    let help = match operand_type(op, left, right) {
        Some(ty) => return Some(ty),
        _ if has(|ty| ty == ValueType::String) && op.is_comparison() => {
            "a string can only be compared with another, by `==` and `!=`; `\"\" + x` is a number's text"
        }
        _ if has(|ty| ty == ValueType::String) => {
            "strings can be joined with `+`; put a calculation in parentheses: `\"left: \" + (a - b)`"
        }
        _ if has(|ty| ty == ValueType::Entity) => {
            "an entity can be compared with another, or with `null`, by `==` and `!=`"
        }
        _ if has(is_vector) && op.is_comparison() => "compare lengths or components: `length(a) < 5`, `a.x < b.x`",
        _ if has(is_vector) => "vectors of one size can be added and subtracted, and scaled with `*` and `/`",
        _ if has(|ty| ty == ValueType::Float) => "this operator is for ints; store the float in an int first",
        _ => "these are two different enums",
    };
    let message = format!("`{}` cannot take {} and {}", symbol(op), cx.type_name(left), cx.type_name(right));
    cx.fail(Diagnostic::error("type", message, span).help(help))
}

pub fn warn_of_zero_divisor(cx: &mut Context, op: BinaryOp, ty: ValueType, divisor: &Expr, span: Span) {
    let is_zero = |divisor: Constant| match divisor {
        Constant::Float(value) => value.abs() < 1.0,
        _ => divisor == divisor.ty().zero(),
    };
    if is_int_division(op, ty) && constant(cx, divisor).is_some_and(is_zero) {
        let diagnostic = Diagnostic::warning("division-by-zero", "this divides an int by zero", span);
        cx.report.push(diagnostic.help("when it runs, the result is 0 and the instance gets a fault"));
    }
}

/// A `test` of `None` has had an error, and the parts are only checked.
fn conditional<'a>(
    cx: &mut Context<'a>,
    env: Env,
    test: Option<Expr>,
    (then, otherwise): (&'a ast::Expr, Option<&'a ast::Expr>),
    hint: Option<ValueType>,
    span: Span,
) -> Option<Expr> {
    let a = value(cx, env, then, hint);
    let b = match (otherwise, env.assigned) {
        (Some(otherwise), _) => value(cx, env, otherwise, hint.or(a.as_ref().map(Expr::ty))),
        (None, Some(ty)) => Some(Expr::value(ExprKind::OldValue, ty, span)),
        (None, None) => cx.fail(
            Diagnostic::error("syntax", "this `?` needs a `:` part", span)
                .help("only in an assignment can it be left out, to keep the old value"),
        ),
    };
    let parts = [test?, a?, b?];
    let ty = choice_type(cx, parts[1].ty(), parts[2].ty(), span)?;
    Some(Expr::value(ExprKind::Choice(Box::new(parts)), ty, span))
}

pub fn choice_type(cx: &mut Context, a: ValueType, b: ValueType, span: Span) -> Option<ValueType> {
    common_type(a, b).or_else(|| {
        let message = format!("one choice is {}, the other {}", cx.type_name(a), cx.type_name(b));
        cx.fail(Diagnostic::error("type", message, span).help("give both the same type"))
    })
}

fn list_as_vector<'a>(cx: &mut Context<'a>, env: Env, list: &'a ast::Expr, hint: Option<ValueType>) -> Option<Expr> {
    let items: Option<Vec<&ast::Expr>> = match &list.kind {
        Written::List(items) => items.iter().map(Option::as_ref).collect(),
        _ => None,
    };
    match (hint, items) {
        (Some(ty), Some(items)) if is_vector(ty) && items.len() == ty.cells() => vector(cx, env, ty, &items, list.span),
        _ => cx.fail(
            Diagnostic::error("type", "this list does not fit here", list.span)
                .help("a list gives an array its elements, a vector its components, or an instance its inputs"),
        ),
    }
}
