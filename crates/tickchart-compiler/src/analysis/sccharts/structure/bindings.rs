//! What the inputs and outputs of a referenced chart stand for.

use rustc_hash::FxHashMap;
use tickchart_program::{Delivery, ValueType};

use crate::analysis::DefinitionKind;
use crate::analysis::sccharts::ast::{self, Binding, ExprKind, Name};
use crate::analysis::sccharts::chart::{Item, Purpose, Signal};
use crate::analysis::sccharts::code::bound::first_effect;
use crate::analysis::sccharts::code::expressions::{constant_int, convert, value};
use crate::analysis::sccharts::code::places::{element, length, meaning};
use crate::analysis::sccharts::constants::{define, evaluate, is_formula};
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::declarations::Declared;
use crate::analysis::sccharts::names::find_or_implicit;
use crate::analysis::sccharts::scopes::{BoundExpression, Meaning};
use crate::analysis::sccharts::typed::{Expr, Keeping};
use crate::analysis::sccharts::types::common_type;
use crate::suggest::{closest, listing};
use crate::{Diagnostic, Span};

/// What each input and output of `chart` stands for. A parameter that is left out keeps its default.
pub fn bind<'a>(
    cx: &mut Context<'a>,
    env: Env,
    chart: &Name,
    formals: &[Declared<'a>],
    bindings: &'a [Binding],
) -> FxHashMap<&'a str, (Meaning<'a>, Span)> {
    cx.spend(formals.len() * (1 + (bindings.len() >> 4)));
    let names: Vec<&'a str> = formals.iter().map(|formal| formal.name().text.as_str()).collect();
    let (mut bound, mut next, mut failed) = (FxHashMap::default(), 0, false);
    for binding in bindings {
        let position =
            binding.formal.as_ref().map_or(Some(next), |formal| names.iter().position(|name| *name == formal.text));
        let actual = actual(cx, env, &binding.actual).unwrap_or(Meaning::Broken);
        let Some(position) = position.filter(|position| *position < names.len()) else {
            failed = true;
            cx.report.push(unbindable(chart, binding, &names));
            continue;
        };
        binding.formal.iter().for_each(|formal| cx.recorder.refer(formal.span, formals[position].name().span));
        next = position + 1;
        let earlier = bound.remove(names[position]);
        let meaning = merge_binding(cx, env, names[position], binding, actual, earlier).unwrap_or(Meaning::Broken);
        bound.insert(names[position], (meaning, binding.actual.span));
    }
    for (formal, name) in formals.iter().zip(names) {
        if bound.contains_key(name) {
            continue;
        }
        let meaning = match find_or_implicit(cx, env, name, chart.span) {
            Some(meaning) => {
                let actual = cx.scopes.find(env.scope, name).map(|symbol| symbol.span);
                cx.recorder.bind_implicitly(chart.span, formal.name().span, actual);
                meaning
            }
            None if formal.annotation("Param").is_some() => continue,
            None if failed || cx.library.has_lost(name) => Meaning::Broken,
            None => {
                let message = format!("nothing is bound to `{name}` of `{}`", chart.text);
                let help = format!("bind it, `{}(x to {name})`, or declare a `{name}` around this place", chart.text);
                let diagnostic =
                    Diagnostic::error("binding", message, chart.span).also(formal.name().span, "declared here");
                cx.report.push(diagnostic.help(help));
                Meaning::Broken
            }
        };
        bound.insert(name, (mentioned(cx, meaning), chart.span));
    }
    bound
}

/// `deltaT` and `sleepT` exist from where they are first named, even if only in a binding.
fn mentioned<'a>(cx: &mut Context, meaning: Meaning<'a>) -> Meaning<'a> {
    if let Meaning::Place(place) = &meaning
        && cx.variable(place.variable).purpose == Purpose::Data
    {
        cx.items.push(Item::Variable(place.variable, false));
    }
    meaning
}

fn actual<'a>(cx: &mut Context<'a>, env: Env, expr: &'a ast::Expr) -> Option<Meaning<'a>> {
    let mut formulas = Vec::new();
    let fixed = match &expr.bare().kind {
        ExprKind::Place(place) => Some(meaning(cx, env, place, &mut formulas)?),
        _ => None,
    };
    let meaning = match fixed.filter(|_| formulas.iter().all(|formula| is_formula(cx, formula))) {
        Some(meaning) => meaning,
        None => {
            formulas.clear();
            calculation(cx, env, expr, &mut formulas)?
        }
    };
    cx.items.extend(formulas.into_iter().map(|formula| Item::Formulas(env.site, formula)));
    Some(mentioned(cx, meaning))
}

fn calculation<'a>(
    cx: &mut Context<'a>,
    env: Env,
    expr: &'a ast::Expr,
    formulas: &mut Vec<Expr>,
) -> Option<Meaning<'a>> {
    let value = value(cx, env, expr, None)?;
    if evaluate(cx, &value).is_some() {
        return Some(Meaning::Constant(define(cx, value, Keeping::Formula, formulas)));
    } else if let Some(effect) = first_effect(&value) {
        let message = format!("`{}` cannot be part of a binding, which is worked out at each read", cx.quote(effect));
        let help = "store it in a variable, as in the effects of the transition that leads here, and bind that";
        return cx.fail(Diagnostic::error("binding", message, effect).help(help));
    }
    Some(Meaning::Expression(BoundExpression { expr, scope: env.scope, ty: value.ty(), component: None }))
}

/// An array may be bound element by element, in order.
fn merge_binding<'a>(
    cx: &mut Context<'a>,
    env: Env,
    name: &str,
    binding: &'a Binding,
    actual: Meaning<'a>,
    earlier: Option<(Meaning<'a>, Span)>,
) -> Option<Meaning<'a>> {
    let span = binding.actual.span;
    let mut elements = match (&binding.indices[..], earlier) {
        ([], None) => return Some(actual),
        ([_, ..], None) => Vec::new(),
        ([_, ..], Some((Meaning::Elements(elements), _))) => elements.to_vec(),
        (_, Some((_, first))) => {
            let diagnostic =
                Diagnostic::error("binding", format!("`{name}` is bound twice"), span).also(first, "first here");
            return cx
                .fail(diagnostic.help("a binding without `to` takes the input or output after the one bound last"));
        }
    };
    cx.spend(elements.len());
    if binding.indices.len() > 1 || constant_int(cx, env, &binding.indices[0], "this index")? != elements.len() as i32 {
        let diagnostic =
            Diagnostic::error("binding", format!("expected a binding to `{name}[{}]`", elements.len()), span);
        return cx.fail(diagnostic.help("bind the elements in order, or bind a whole array"));
    }
    elements.push(actual);
    Some(Meaning::Elements(elements.into()))
}

/// `actual` as the chart that declares `formal` is to see it. `formulas` gets the conversion of a constant.
pub fn check_binding<'a>(
    cx: &mut Context<'a>,
    formal: Declared<'a>,
    ty: Option<ValueType>,
    actual: Meaning<'a>,
    span: Span,
    formulas: &mut Vec<Expr>,
) -> Option<Meaning<'a>> {
    let wanted = ty.filter(|_| !formal.declaration.modifiers.signal).unwrap_or(ValueType::Bool);
    let (mut single, mut dimensions) = (actual.clone(), 0);
    while length(cx, &single).is_some() {
        (single, dimensions) = (element(&single, 0), dimensions + 1);
    }
    if matches!(single, Meaning::Broken) {
        return None;
    } else if let Some((message, help)) = misfit(cx, formal, (ty, wanted), &single, dimensions) {
        return cx
            .fail(Diagnostic::error("binding", message, span).also(formal.name().span, "declared here").help(help));
    }
    record_parameters(cx, formal, &single);
    let operand = match actual {
        Meaning::Constant(operand) => operand,
        Meaning::Expression(bound) => return Some(Meaning::Expression(BoundExpression { ty: wanted, ..bound })),
        _ => return Some(actual),
    };
    let converted = convert(cx, operand.at(span), wanted)?;
    Some(Meaning::Constant(define(cx, converted, Keeping::Formula, formulas)))
}

/// The parameters of a signal that is bound are those of `actual`.
fn record_parameters(cx: &mut Context, formal: Declared, actual: &Meaning) {
    if let Meaning::Place(place) = actual
        && let Purpose::Presence(signal) = cx.variable(place.variable).purpose
    {
        for (parameter, field) in formal.variable.parameters.iter().zip(&cx.tables.signals[signal].fields) {
            cx.recorder.define(&parameter.name.text, parameter.name.span, DefinitionKind::Parameter, None);
            cx.recorder.twins(parameter.name.span, field.span);
        }
    }
}

/// Why `single`, or an array of it with so many `dimensions`, cannot be bound to `formal`, and what to do.
fn misfit(
    cx: &Context,
    formal: Declared,
    (ty, wanted): (Option<ValueType>, ValueType),
    single: &Meaning,
    dimensions: usize,
) -> Option<(String, &'static str)> {
    let (modifiers, name) = (formal.declaration.modifiers, &formal.name().text);
    let (found, signal) = match single {
        Meaning::Place(place) => match cx.variable(place.variable).purpose {
            Purpose::Presence(signal) => (ValueType::Bool, Some(&cx.tables.signals[signal])),
            _ => (cx.tables.type_of(place), None),
        },
        Meaning::Constant(operand) => (operand.ty, None),
        Meaning::Expression(bound) => (bound.ty, None),
        _ => return Some((format!("`{name}` needs a variable, a signal or a constant"), "bind one of its members")),
    };
    let values = formal.variable.parameters.len().max(usize::from(ty.is_some()));
    Some(match signal {
        _ if dimensions != formal.variable.dimensions.len() => (
            format!("`{name}` has {} dimensions, but this has {dimensions}", formal.variable.dimensions.len()),
            "bind an array to an array, and a single value to a single value",
        ),
        _ if modifiers.output && matches!(single, Meaning::Constant(_)) => {
            (format!("the output `{name}` is bound to a constant"), "bind a variable")
        }
        _ if modifiers.output && matches!(single, Meaning::Expression(_)) => {
            (format!("the output `{name}` is bound to a calculation"), "bind a variable")
        }
        None if modifiers.signal && (modifiers.output || values > 0) => {
            (format!("`{name}` is a signal, but this is not"), "bind a signal")
        }
        Some(signal) if let Some(misfit) = signal_misfit(formal, values, signal) => misfit,
        _ if common_type(found, wanted).is_none() => (
            format!("`{name}` is {}, but this is {}", cx.type_name(wanted), cx.type_name(found)),
            "check the order of the bindings, or name each: `x to name`",
        ),
        _ => return None,
    })
}

fn signal_misfit(formal: Declared, values: usize, signal: &Signal) -> Option<(String, &'static str)> {
    let (modifiers, name, own) = (formal.declaration.modifiers, &formal.name().text, signal.fields.len());
    let mut pairs = formal.variable.parameters.iter().zip(&signal.fields);
    let lacks_a_queue = formal.annotation("Queued").is_some() && signal.capacity.is_none();
    Some(if !modifiers.signal && modifiers.output {
        (format!("`{name}` is a variable, but this is a signal"), "bind a variable")
    } else if modifiers.signal && values != own && (values > 0 || modifiers.output) {
        (
            format!("`{name}` and this signal carry different numbers of values: {values} and {own}"),
            "declare both alike",
        )
    } else if pairs.any(|(parameter, field)| parameter.name.text != field.name) {
        (format!("the parameters of `{name}` have other names than this signal's"), "declare both alike")
    } else if (modifiers.delayed && !signal.is_delayed) || lacks_a_queue {
        let help = "the bound signal decides when it arrives, so declare both alike";
        (format!("`{name}` is delayed or queued, but this signal is not"), help)
    } else if formal.annotation("Latest").is_some()
        && matches!(signal.delivery, Some(Delivery::Each | Delivery::Queued))
    {
        let help = "the bound signal decides what becomes of the sends, so declare both with `@Latest`";
        (format!("`{name}` keeps only its last send, but this signal does not"), help)
    } else {
        return None;
    })
}

fn unbindable(chart: &Name, binding: &Binding, names: &[&str]) -> Diagnostic {
    let all =
        if names.is_empty() { "it has none".to_owned() } else { format!("it has {}", listing(names.iter().copied())) };
    let Some(formal) = &binding.formal else {
        let message = format!("`{}` has no input or output left for this", chart.text);
        return Diagnostic::error("binding", message, binding.actual.span).help(all);
    };
    let help = closest(&formal.text, names.iter().copied()).map_or(all, |near| format!("did you mean `{near}`?"));
    let message = format!("`{}` has no input or output `{}`", chart.text, formal.text);
    Diagnostic::error("binding", message, formal.span).help(help)
}
