//! The types of expressions.

use tickchart_program::arithmetic::{fold_binary, fold_unary};
use tickchart_program::{BinaryOp, Constant, Precision, Type, UnaryOp};
use tickchart_syntax::Kind;
use tickchart_syntax::behavior::{self as syntax, Expr as Written, first_word, unescape};

use super::Context;
use super::script::{Expr, ExprKind};
use super::variables::readable;
use crate::draft::brief;
use crate::{Diagnostic, Span};

const fn type_word(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "a bool",
        Type::Int => "an integer",
        Type::Float => "a float",
        Type::String | Type::Entity => "a string",
    }
}

const fn is_number(ty: Type) -> bool {
    matches!(ty, Type::Int | Type::Float)
}

fn convert(value: Expr, ty: Type) -> Expr {
    if value.ty == ty { value } else { Expr { span: value.span, kind: ExprKind::Convert(Box::new(value)), ty } }
}

/// Numbers convert to each other, a float by truncating.
pub fn converted(cx: &mut Context, written: Written, wanted: Type) -> Option<Expr> {
    let value = value(cx, written)?;
    if value.ty == wanted || (is_number(value.ty) && is_number(wanted)) {
        return Some(convert(value, wanted));
    }
    let message = format!("this is {}, but {} is needed", type_word(value.ty), type_word(wanted));
    cx.fail(blame_input(cx, Diagnostic::error("type", message, value.span), &value, wanted))
}

/// Adds help if `value` has the wrong type only because it is not declared.
fn blame_input(cx: &Context, diagnostic: Diagnostic, value: &Expr, wanted: Type) -> Diagnostic {
    match value.kind {
        ExprKind::Read(id) if !cx.variables.all[id.0].is_declared => {
            let (ty, name) =
                (type_word(wanted).rsplit(' ').next().unwrap_or_default(), brief(&cx.variables.all[id.0].name));
            diagnostic.help(format!("an undeclared name is a float; declare `input {ty} {name}`"))
        }
        _ => diagnostic,
    }
}

pub fn condition(cx: &mut Context, written: Written) -> Option<Expr> {
    let value = value(cx, written)?;
    if is_number(value.ty) {
        let warning =
            Diagnostic::warning("type", format!("this is {}, used as a condition", type_word(value.ty)), value.span);
        cx.report.push(blame_input(cx, warning.help("it holds unless it is 0"), &value, Type::Bool));
    } else if value.ty != Type::Bool {
        let error = Diagnostic::error("type", "this is a string, but a condition is needed", value.span);
        return cx.fail(error.help("compare it, as in `name != \"\"`"));
    }
    Some(convert(value, Type::Bool))
}

pub fn value(cx: &mut Context, written: Written) -> Option<Expr> {
    let span = cx.span(written);
    let (kind, ty) = match written {
        Written::Literal(written) => literal(cx, written, "", span)?,
        Written::Name(name) => {
            let id = readable(cx, name)?;
            (ExprKind::Read(id), cx.variables.all[id.0].ty)
        }
        Written::Parenthesised(written) => value(cx, written.inner()?).map(|inner| (inner.kind, inner.ty))?,
        Written::Prefix(prefix) => match (first_word(prefix)?.text, prefix.operand()?) {
            ("+", operand) => value(cx, operand).map(|inner| (inner.kind, inner.ty))?,
            // The least integer has no positive twin.
            ("-", Written::Literal(digits)) if first_word(digits)?.kind == Kind::Int => literal(cx, digits, "-", span)?,
            ("-", operand) => {
                let operand = value(cx, operand)?;
                if !is_number(operand.ty) {
                    let message = format!("this is {}, but a number is needed", type_word(operand.ty));
                    return cx.fail(Diagnostic::error("type", message, operand.span));
                }
                let ty = operand.ty;
                (ExprKind::Negate(Box::new(operand)), ty)
            }
            (_, operand) => (ExprKind::Not(Box::new(condition(cx, operand)?)), Type::Bool),
        },
        Written::Binary(written) => binary(cx, written, span)?,
    };
    cx.recorder.typed(span, ty.into(), &[]);
    Some(Expr { kind, ty, span })
}

fn literal(cx: &mut Context, written: syntax::Literal, sign: &str, span: Span) -> Option<(ExprKind, Type)> {
    let token = first_word(written)?;
    let constant = match token.kind {
        Kind::String => return Some((ExprKind::String(unescape(token.text)), Type::String)),
        Kind::Int => [sign, token.text].concat().parse().map(Constant::Int).ok().or_else(|| {
            let error = Diagnostic::error("number", "this number does not fit in an integer", span);
            cx.fail(error.help("an integer is from -2147483648 to 2147483647; for a float, add `.0`"))
        })?,
        Kind::Float => (token.text.parse().ok().filter(|number: &f64| number.is_finite()).map(Constant::Float))
            .or_else(|| cx.fail(Diagnostic::error("number", "this number does not fit in a float", span)))?,
        _ => Constant::Bool(token.text.eq_ignore_ascii_case("true")),
    };
    Some((ExprKind::Constant(constant), constant.ty()))
}

fn binary(cx: &mut Context, written: syntax::Binary, span: Span) -> Option<(ExprKind, Type)> {
    let (op, mut operands) = (written.operator()?, written.operands());
    let check = if matches!(op, BinaryOp::And | BinaryOp::Or) { condition } else { value };
    let (left, right) = (check(cx, operands.next()?), check(cx, operands.next()?));
    let (left, right) = (left?, right?);
    let is_mixed = is_number(left.ty) && is_number(right.ty) && left.ty != right.ty;
    let ty = if is_mixed { Some(Type::Float) } else { (left.ty == right.ty).then_some(left.ty) };
    let Some((ty, result)) = ty.and_then(|ty| Some((ty, op.result(ty)?))) else {
        return cx.fail(misfit(cx, op, [&left, &right], span));
    };
    if result == Type::Int
        && matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
        && constant(&right) == Some(Constant::Int(0))
    {
        let warning = Diagnostic::warning("division-by-zero", "this divides an integer by zero", span);
        cx.report.push(warning.help("when it runs, the result is 0 and the instance gets a fault"));
    }
    Some((ExprKind::Binary(op, Box::new([convert(left, ty), convert(right, ty)])), result))
}

/// The value of an integer expression that reads nothing.
fn constant(expr: &Expr) -> Option<Constant> {
    match &expr.kind {
        ExprKind::Constant(constant) => Some(*constant),
        ExprKind::Negate(operand) => fold_unary(UnaryOp::Negate, constant(operand)?, Precision::Double),
        ExprKind::Binary(op, parts) => fold_binary(*op, constant(&parts[0])?, constant(&parts[1])?, Precision::Double),
        _ => None,
    }
}

fn misfit(cx: &Context, op: BinaryOp, [left, right]: [&Expr; 2], span: Span) -> Diagnostic {
    let verb = if op.is_comparison() { "compare" } else { "calculate with" };
    let message = format!("this cannot {verb} {} and {}", type_word(left.ty), type_word(right.ty));
    let mut error = Diagnostic::error("type", message, span);
    if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
        error = blame_input(cx, blame_input(cx, error, left, right.ty), right, left.ty);
    } else if op == BinaryOp::Add && [left.ty, right.ty].contains(&Type::String) {
        error = error.help("strings cannot be joined; `log` takes several arguments, with commas");
    }
    if op.is_comparison() && matches!(left.kind, ExprKind::Binary(inner, _) if inner.is_comparison()) {
        error = error.help("write `a < b < c` as `a < b and b < c`");
    }
    error
}
