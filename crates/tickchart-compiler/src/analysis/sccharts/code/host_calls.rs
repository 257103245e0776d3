//! Calls to the host, and backtick text.

use tickchart_program::{Constant, FunctionKind, Parameter, ValueType, limits};

use super::assignments::{Assignment, writable};
use super::calls::{Wanted, arguments, check_signature};
use super::expressions::{check_conversion, values};
use super::places::{array_named_by, element, length, meaning, read};
use crate::analysis::sccharts::ast;
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::declarations::types::value_type;
use crate::analysis::sccharts::host_text::{self, Literal};
use crate::analysis::sccharts::scopes::{Meaning, ScopeId};
use crate::analysis::sccharts::typed::{Expr, ExprKind, HostCall, Operand, Passed};
use crate::{Diagnostic, Span};

fn single(value: Expr) -> (Parameter, Passed) {
    (Parameter::new("", value.ty()), Passed::Single(value))
}

pub fn host_text(cx: &mut Context, env: Env, text: &str, wanted: Wanted, span: Span) -> Option<Expr> {
    cx.spend(text.len() >> 4);
    let Some((name, arguments)) = host_text::call(text) else {
        // A constant is no effect, so in that place it gets the advice for other C code.
        return host_constant(cx, env, if wanted == Wanted::Effect { ";" } else { text }, span);
    };
    let arguments =
        arguments.iter().map(|text| host_constant(cx, env, text, span).map(single)).collect::<Option<_>>()?;
    host_call(cx, HostCall { name: name.to_owned(), kind: FunctionKind::Either, arguments }, result_type(wanted), span)
}

fn host_constant(cx: &mut Context, env: Env, text: &str, span: Span) -> Option<Expr> {
    let (ty, constant) = match cx.library.constants.value(text) {
        Ok(Literal::Bool(value)) => (ValueType::Bool, Constant::Bool(value)),
        Ok(Literal::Int(value)) => (ValueType::Int, Constant::Int(value)),
        Ok(Literal::Float(value)) => (ValueType::Float, Constant::Float(value)),
        Ok(Literal::String(text)) => {
            cx.spend(text.len() >> 6);
            return Some(Expr::value(ExprKind::String(text.into()), ValueType::String, span));
        }
        Err(refusal) => {
            let mut diagnostic =
                Diagnostic { help: refusal.help, ..Diagnostic::error(refusal.code, refusal.message, span) };
            if let Some(symbol) = cx.scopes.find(env.scope, text.trim()) {
                diagnostic = diagnostic.also(symbol.span, "to use this, write its name without backticks");
            }
            return cx.fail(diagnostic);
        }
    };
    Some(Operand::literal(ty, constant).at(span))
}

/// A call whose signature follows from its arguments and its place.
pub fn untyped_call<'a>(
    cx: &mut Context<'a>,
    env: Env,
    name: &str,
    written: &'a [ast::Argument],
    wanted: Wanted,
    span: Span,
) -> Option<Expr> {
    let (mut wholes, mut singles) = (Vec::new(), Vec::new());
    for argument in written {
        let mut before = Vec::new();
        let whole = match (array_named_by(cx, env, &argument.value, &mut before), &argument.value.kind) {
            (None, ast::ExprKind::Place(place)) if argument.by_reference => Some(meaning(cx, env, place, &mut before)?),
            (array, _) => array,
        };
        wholes.push(match whole {
            // As in C, a function can change an array that it is given.
            Some(whole) => Some(pass_whole(cx, env, whole, before, !name.starts_with("print"), argument.value.span)?),
            None => {
                singles.push(&argument.value);
                None
            }
        });
    }
    let mut singles = values(cx, env, &singles, |_, _| None)?.into_iter();
    let arguments =
        wholes.into_iter().map(|whole| whole.or_else(|| singles.next().map(single))).collect::<Option<_>>()?;
    host_call(cx, HostCall { name: name.to_owned(), kind: FunctionKind::Either, arguments }, result_type(wanted), span)
}

fn pass_whole<'a>(
    cx: &mut Context<'a>,
    env: Env,
    whole: Meaning<'a>,
    before: Vec<Expr>,
    may_change: bool,
    span: Span,
) -> Option<(Parameter, Passed)> {
    let (is_array, by_reference) = (length(cx, &whole).is_some(), may_change && matches!(whole, Meaning::Place(_)));
    let (mut pending, mut reads) = (vec![whole], Vec::new());
    while let Some(next) = pending.pop().filter(|_| reads.len() <= limits::ARGUMENTS) {
        if let Some(length) = length(cx, &next) {
            pending.extend((0..length.min(limits::ARGUMENTS + 1)).rev().map(|at| element(&next, at)));
            continue;
        } else if by_reference {
            writable(cx, next.clone(), Assignment { is_initialiser: false, ..Assignment::initialiser(span) })?;
        }
        reads.push(read(cx, env, next, span)?);
    }
    cx.spend(reads.len());
    let (ty, length) = (reads.first()?.ty(), is_array.then_some(reads.len() as u32));
    reads.iter().try_for_each(|read| check_conversion(cx, read.ty(), ty, span))?;
    Some((Parameter { length, by_reference, ..Parameter::new("", ty) }, Passed::Whole(before, reads)))
}

/// The types of a signature's parameters and result.
pub fn signature_types(
    cx: &mut Context,
    env: Env,
    signature: &ast::Signature,
) -> Option<(Vec<ValueType>, Option<ValueType>)> {
    let parameters = parameter_types(cx, env, &signature.parameters);
    let result = match &signature.result {
        Some(ty) => Some(value_type(cx, env, ty)?),
        None => None,
    };
    Some((parameters?, result))
}

pub fn parameter_types(cx: &mut Context, env: Env, parameters: &[ast::Parameter]) -> Option<Vec<ValueType>> {
    let check = |(at, parameter): (usize, &ast::Parameter)| {
        let (name, earlier) = (&parameter.name, &parameters[..at.min(limits::ARGUMENTS)]);
        if parameter.is_array {
            let diagnostic = Diagnostic::error("type", "this parameter cannot be an array", name.span);
            return cx.fail(diagnostic.help("pass the elements one by one, or use a `vec2` or `vec3`"));
        } else if earlier.iter().any(|other| other.name.text == name.text) {
            let message = format!("there are two parameters named `{}`", name.text);
            return cx.fail(Diagnostic::error("duplicate-name", message, name.span).help("rename one of them"));
        }
        value_type(cx, env, &parameter.ty)
    };
    let types: Vec<Option<ValueType>> = parameters.iter().enumerate().map(check).collect();
    types.into_iter().collect()
}

/// `scope` is where the signature stands.
pub fn typed_call<'a>(
    cx: &mut Context<'a>,
    env: Env,
    signature: &ast::Signature,
    scope: ScopeId,
    written: &'a [ast::Argument],
    span: Span,
) -> Option<Expr> {
    check_signature(cx, signature, written.len(), span)?;
    let (types, result) = signature_types(cx, env.within(scope), signature)?;
    let named = arguments(cx, env, written, &types)?.into_iter().zip(&signature.parameters);
    let arguments =
        named.map(|(it, parameter)| (Parameter::new(&parameter.name.text, it.ty), Passed::Single(it.value)));
    let kind = if result.is_some() { FunctionKind::Query } else { FunctionKind::Command };
    host_call(cx, HostCall { name: signature.name.text.clone(), kind, arguments: arguments.collect() }, result, span)
}

fn host_call(cx: &mut Context, call: HostCall, result: Option<ValueType>, span: Span) -> Option<Expr> {
    let parameters = || call.arguments.iter().map(|(parameter, _)| parameter);
    cx.spend((call.name.len() + parameters().map(|parameter| parameter.name.len()).sum::<usize>()) >> 4);
    check_cells(cx, parameters().map(Parameter::cells).sum(), span)?;
    Some(Expr { kind: ExprKind::HostCall(Box::new(call)), result, span })
}

pub fn check_cells(cx: &mut Context, cells: usize, span: Span) -> Option<()> {
    if cells <= limits::ARGUMENTS {
        return Some(());
    }
    let message = format!("this passes more than {} values at once", limits::ARGUMENTS);
    cx.fail(Diagnostic::error("limit", message, span).help("let the host read a large array as an output"))
}

fn result_type(wanted: Wanted) -> Option<ValueType> {
    match wanted {
        Wanted::Effect => None,
        Wanted::Value(hint) => Some(hint.unwrap_or(ValueType::Float)),
    }
}
