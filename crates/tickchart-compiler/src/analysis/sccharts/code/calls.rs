//! What is written like a call: methods, emissions, built-in functions and the host's.

use tickchart_program::{BinaryOp, Constant, ValueType};

use super::builtins::{builtin, is_builtin};
use super::expressions::{check_conversion, value, values};
use super::host_calls::{host_text, typed_call, untyped_call};
use super::lists;
use super::methods::call_method;
use super::places::{require_single, with_meaning};
use crate::analysis::sccharts::ast::{self, ExprKind as Written, PlaceRoot, Step};
use crate::analysis::sccharts::chart::Purpose;
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::scopes::{Meaning, MethodId};
use crate::analysis::sccharts::typed::{Argument, Expr, ExprKind, Operand, Place};
use crate::analysis::sccharts::types::converts;
use crate::{Diagnostic, Span};

/// What the place of a call asks of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Effect,
    /// With a hint at the type.
    Value(Option<ValueType>),
}

/// Also a bare name as an effect, which is an emission.
pub fn call<'a>(cx: &mut Context<'a>, env: Env, expr: &'a ast::Expr, wanted: Wanted) -> Option<Expr> {
    let span = expr.span;
    let result = match &expr.kind {
        Written::Host(text) => host_text(cx, env, text, wanted, span),
        Written::HostCall(name, arguments) => {
            if name.text != "print" {
                cx.recorder.call_host(&name.text, name.span);
            }
            untyped_call(cx, env, &name.text, arguments, wanted, span)
        }
        Written::Randomize(seed) => {
            let seed = seed.as_ref().and_then(|seed| value(cx, env, seed, None));
            let diagnostic = Diagnostic::warning("randomize", "`randomize` does nothing", span);
            cx.report.push(diagnostic.help("the host seeds each instance, so that a run can be repeated"));
            let result = if wanted == Wanted::Effect { Expr::nothing(span) } else { Operand::int(0).at(span) };
            Some(result.after(seed.into_iter().collect()))
        }
        Written::Call(place, arguments) if calls_builtin(cx, env, place) => match place.name.text.as_str() {
            "printf" => untyped_call(cx, env, "printf", arguments, wanted, span),
            _ => {
                let arguments: Vec<&ast::Expr> = arguments.iter().map(|argument| &argument.value).collect();
                let value = builtin(cx, env, &place.name, &arguments, span)?;
                if wanted == Wanted::Effect { no_effect(cx, span) } else { Some(value) }
            }
        },
        Written::Call(place, arguments) => with_meaning(cx, env, place, &mut |cx, callee| {
            call_meaning(cx, env, (place, callee), Some(arguments), wanted, span)
        }),
        Written::Place(place) => {
            with_meaning(cx, env, place, &mut |cx, callee| call_meaning(cx, env, (place, callee), None, wanted, span))
        }
        _ => no_effect(cx, span),
    }?;
    if wanted != Wanted::Effect && result.result.is_none() {
        let diagnostic = Diagnostic::error("type", format!("`{}` gives no value", cx.quote(span)), span);
        return cx.fail(diagnostic.help("use it as an effect, after `do`, or declare the type of its result"));
    }
    Some(result)
}

fn no_effect(cx: &mut Context, span: Span) -> Option<Expr> {
    let diagnostic = Diagnostic::error("no-effect", "this value is not used", span);
    cx.fail(diagnostic.help(format!("assign it to a variable: `x = {}`", cx.quote(span))))
}

/// A variable named `distance` can never be called, so it does not hide the function.
fn calls_builtin(cx: &Context, env: Env, callee: &ast::Place) -> bool {
    let is_bare = matches!(callee.root, PlaceRoot::Scope) && callee.steps.is_empty();
    is_bare
        && match cx.scopes.find(env.scope, &callee.name.text).map(|symbol| &symbol.meaning) {
            Some(Meaning::Place(place)) if cx.variable(place.variable).purpose != Purpose::Data => false,
            Some(Meaning::Place(_) | Meaning::Constant(_) | Meaning::Expression(_)) => is_builtin(&callee.name.text),
            other => other.is_none(),
        }
}

fn call_meaning<'a>(
    cx: &mut Context<'a>,
    env: Env,
    (written, callee): (&ast::Place, Meaning<'a>),
    arguments: Option<&'a [ast::Argument]>,
    wanted: Wanted,
    span: Span,
) -> Option<Expr> {
    // `{}` stands for the callee.
    let (message, help) = match (callee, arguments) {
        (Meaning::Methods(methods), Some(arguments)) => {
            let fits = |id: &&MethodId| cx.methods[id.0].signature.parameters.len() == arguments.len();
            let method = *methods.iter().find(fits).unwrap_or(&methods[0]);
            let name = if let Some(Step::Member(name)) = written.steps.last() { name } else { &written.name };
            cx.recorder.refer(name.span, cx.methods[method.0].signature.name.span);
            return call_method(cx, env, method, arguments, span);
        }
        (Meaning::Extern(name), Some(arguments)) => return untyped_call(cx, env, name, arguments, wanted, span),
        (Meaning::ListMethod(list, method), Some(arguments)) => {
            return lists::call(cx, env, (list, method, written.name.span), arguments, (wanted, span));
        }
        (Meaning::Signature(signature, _), _) if signature.is_task => {
            ("`{}` is a task, so a state must wait for it", "give it one: `state Busy runs {}(…)`")
        }
        (Meaning::Signature(signature, scope), Some(arguments)) => {
            return typed_call(cx, env, signature, scope, arguments, span);
        }
        (Meaning::Methods(_) | Meaning::ListMethod(..) | Meaning::Extern(_) | Meaning::Signature(..), None) => {
            ("`{}` is a function, but is not called", "write `{}()`")
        }
        (Meaning::Place(place), _) => match (cx.variable(place.variable).purpose, wanted) {
            (Purpose::Presence(signal), Wanted::Effect) => {
                return emit(cx, env, signal, place, arguments.unwrap_or_default(), span);
            }
            (Purpose::Presence(_), _) => (
                "`{}` cannot be emitted inside an expression",
                "`{}` alone tests whether it is present, and `val({})` is its value",
            ),
            _ => {
                let is_bool = cx.tables.type_of(&place) == ValueType::Bool;
                (
                    "`{}` is a variable, not a signal or a function",
                    if is_bool { "assign it: `{} = true`" } else { "assign it: `{} = …`" },
                )
            }
        },
        _ => ("`{}` is neither a signal nor a function", "declare it as a `signal`"),
    };
    let [message, help] = [message, help].map(|text| text.replace("{}", &cx.quote(written.span)));
    cx.fail(Diagnostic::error("not-callable", message, span).help(help))
}

fn emit<'a>(
    cx: &mut Context<'a>,
    env: Env,
    signal: usize,
    place: Place,
    written: &'a [ast::Argument],
    span: Span,
) -> Option<Expr> {
    require_single(cx, &place, span)?;
    let signal = &cx.tables.signals[signal];
    let types: Vec<ValueType> = signal.fields.iter().map(|field| cx.variable(field.variable).ty).collect();
    let unstated = match &signal.fields[..] {
        _ if !written.is_empty() => None,
        [] => Some(Vec::new()),
        [field] if field.name.is_empty() => match field.combiner {
            Some(op) => neutral(op, types[0]).map(|value| vec![Argument { value: value.at(span), ty: types[0] }]),
            None => (!signal.is_delayed).then(Vec::new),
        },
        _ => None,
    };
    let arguments = match unstated {
        Some(arguments) => arguments,
        None => {
            let names = signal.fields.iter().map(|field| if field.name.is_empty() { "value" } else { &field.name });
            let error =
                arity_error(&cx.variable(signal.presence).name, &names.collect::<Vec<_>>(), written.len(), span);
            error.map_or(Some(()), |error| cx.fail(error))?;
            arguments(cx, env, written, &types)?
        }
    };
    if let Purpose::Presence(position) = cx.variable(place.variable).purpose {
        cx.tables.signals[position].is_emitted = true;
    }
    Some(Expr::effect(ExprKind::Emit(Box::new((place, arguments))), span))
}

/// The value that changes nothing when it is combined with another.
fn neutral(op: BinaryOp, ty: ValueType) -> Option<Operand> {
    let value = match (op, ty) {
        (BinaryOp::Add | BinaryOp::Or, _) => return Some(Operand::zero(ty)),
        (BinaryOp::Multiply, _) => 1,
        (BinaryOp::And, _) => -1,
        (BinaryOp::Min, ValueType::Int) => i32::MAX,
        (BinaryOp::Max, ValueType::Int) => i32::MIN,
        _ => return None,
    };
    converts(ValueType::Int, ty).then_some(Operand::literal(ValueType::Int, Constant::Int(value)))
}

pub fn refuse_references(cx: &mut Context, written: &[ast::Argument]) -> Option<()> {
    let Some(argument) = written.iter().find(|argument| argument.by_reference) else { return Some(()) };
    let diagnostic = Diagnostic::error("arguments", "this cannot be passed with `&`", argument.value.span);
    cx.fail(diagnostic.help("remove the `&`; to get something back, give the function a result"))
}

/// Arguments for parameters of these types.
pub fn arguments<'a>(
    cx: &mut Context<'a>,
    env: Env,
    written: &'a [ast::Argument],
    types: &[ValueType],
) -> Option<Vec<Argument>> {
    refuse_references(cx, written)?;
    let expressions: Vec<&ast::Expr> = written.iter().map(|argument| &argument.value).collect();
    let typed = values(cx, env, &expressions, |at, _| Some(types[at]))?.into_iter().zip(types.iter().copied());
    typed.map(|(value, ty)| check_conversion(cx, value.ty(), ty, value.span).map(|()| Argument { value, ty })).collect()
}

fn arity_error(name: &str, parameters: &[&str], given: usize, span: Span) -> Option<Diagnostic> {
    (given != parameters.len()).then(|| {
        let plural = if parameters.len() == 1 { "" } else { "s" };
        let message = format!("`{name}` takes {} argument{plural}, not {given}", parameters.len());
        Diagnostic::error("arguments", message, span).help(format!("write `{name}({})`", parameters.join(", ")))
    })
}

pub fn check_arity(cx: &mut Context, name: &str, parameters: &[&str], given: usize, span: Span) -> Option<()> {
    arity_error(name, parameters, given, span).map_or(Some(()), |error| cx.fail(error))
}

pub fn check_signature(cx: &mut Context, signature: &ast::Signature, given: usize, span: Span) -> Option<()> {
    let names: Vec<&str> = signature.parameters.iter().map(|parameter| parameter.name.text.as_str()).collect();
    check_arity(cx, &signature.name.text, &names, given, span)
}
