//! What the host sees of the root's variables, and the annotations that shape it.

use tickchart_program::{ValueType, VariableKind, limits};

use super::{Declared, Destination, Formals};
use crate::Diagnostic;
use crate::analysis::sccharts::ast::{Annotation, Name};
use crate::analysis::sccharts::chart::{Exposure, VariableId};
use crate::analysis::sccharts::context::Context;
use crate::analysis::sccharts::structure::properties::name_assumed_range;

const DEFAULT_QUEUE: u32 = 16;

/// The value of an annotation as a finite number.
pub fn number(value: &Name) -> Option<f64> {
    value.text.trim().trim_end_matches('f').parse().ok().filter(|number: &f64| number.is_finite())
}

/// How the host would see a declaration, if at all. `is_host` says whether `input` and `output` mean anything in it.
pub fn exposure(declared: Declared, kind: VariableKind, into: &Destination, is_host: bool) -> Option<Exposure> {
    let (name, modifiers) =
        (format!("{}{}", into.exposed.as_ref()?, declared.name().text), declared.declaration.modifiers);
    let doc = declared.member.map(|member| member.doc.clone()).unwrap_or_default();
    Some(Exposure {
        name,
        kind,
        is_input: is_host && modifiers.input,
        is_output: is_host && modifiers.output,
        range: None,
        doc,
    })
}

/// If the name is taken, a private variable stays hidden, and any other is an error.
pub fn expose(cx: &mut Context, id: VariableId, exposure: Exposure, is_private: bool) {
    cx.spend((exposure.name.len() + exposure.doc.len()) >> 4);
    let span = cx.variable(id).span;
    match cx.shared.exposed.insert(exposure.name.clone(), span) {
        None => cx.tables.variables[id.0].exposure = Some(Box::new(exposure)),
        Some(_) if is_private => {}
        Some(first) => {
            let message = format!("the host would see two variables named `{}`", exposure.name);
            let diagnostic =
                Diagnostic::error("duplicate-name", message, span).also(first, "the other comes from here");
            cx.report.push(diagnostic.help("rename one of them"));
        }
    }
}

/// Refuses what a declaration's kind leaves no room for.
pub fn check_annotations(cx: &mut Context, declared: Declared, into: &Destination) -> Option<()> {
    name_assumed_range(cx, declared);
    let (modifiers, variable, name) = (declared.declaration.modifiers, declared.variable, declared.name().span);
    let is_input = modifiers.input && !matches!(into.formals, Formals::Local);
    let [param, queued, latest] = ["Param", "Queued", "Latest"].map(|name| Some(declared.annotation(name)?.name.span));
    let combines = variable.combiner.is_some() || variable.parameters.iter().any(|it| it.combiner.is_some());
    let can_queue = modifiers.signal && (modifiers.delayed || (is_input && !matches!(into.formals, Formals::Fed(_))));
    let (code, message, span, help) = match (latest, param, queued, variable.combiner) {
        (Some(latest), ..) if !(modifiers.signal && is_input) => (
            "latest",
            "`@Latest` is for input signals",
            latest,
            "write `@Latest input signal`; other inputs keep their last value anyway",
        ),
        (Some(latest), ..) if queued.is_some() || combines => (
            "latest",
            "a signal that keeps only its last send cannot also queue or combine them",
            latest,
            "choose one of `@Latest`, `@Queued` and `combine`",
        ),
        (_, Some(param), ..) if !is_input || modifiers.output || modifiers.signal => (
            "param",
            "`@Param` is for a chart's input variables",
            param,
            "declare it at the top of the chart: `@Param input float speed = 3`",
        ),
        (_, _, Some(queued), _) if !can_queue => (
            "queued",
            "`@Queued` is for input signals and delayed signals",
            queued,
            "write `@Queued input signal` for sends by the host, or `@Queued delayed signal` for the chart's own",
        ),
        _ if modifiers.delayed && modifiers.input && into.is_host() => (
            "delayed-signal",
            "an input cannot be delayed",
            declared.declaration.span,
            "what the host sends arrives in the next tick anyway; remove `delayed`",
        ),
        _ if (modifiers.delayed || queued.is_some()) && !variable.dimensions.is_empty() => (
            "delayed-signal",
            "an array of signals cannot be delayed or queued",
            name,
            "use one signal, and pass the index as a parameter",
        ),
        _ if !variable.bindings.is_empty() => {
            ("syntax", "only an instance of a chart has bindings", name, "a start value is written `= value`")
        }
        (.., Some(combiner)) if !modifiers.signal => {
            ("combine", "`combine` is for signals with a value", combiner.span, "write `signal int damage combine +`")
        }
        _ => return Some(()),
    };
    cx.fail(Diagnostic::error(code, message, span).help(help))
}

pub fn queue_capacity(cx: &mut Context, queued: &Annotation) -> Option<u32> {
    let capacity = match &queued.values[..] {
        [] => Some(DEFAULT_QUEUE),
        [value] => value.text.parse().ok().filter(|capacity| (1..=limits::ARRAY_LENGTH).contains(capacity)),
        _ => None,
    };
    capacity.or_else(|| {
        let message = format!("a queue holds from 1 to {} sends", limits::ARRAY_LENGTH);
        let help = format!("write `@Queued 8`, or just `@Queued` for {DEFAULT_QUEUE}");
        cx.fail(Diagnostic::error("queued", message, queued.name.span).help(help))
    })
}

pub fn parameter_range(cx: &mut Context, declared: Declared, ty: ValueType) -> Option<(f64, f64)> {
    let (range, param) = (declared.annotation("Range"), declared.annotation("Param"));
    if let Some(param) = param.filter(|param| !param.values.is_empty()) {
        let diagnostic = Diagnostic::error("param", "`@Param` takes no values", param.name.span);
        return cx.fail(diagnostic.help("the default is the initialiser, and the range is `@Range 0, 10`"));
    }
    let (span, values) = range.map(|range| (range.name.span, &range.values))?;
    if param.is_none() {
        let diagnostic = Diagnostic::warning("param", "`@Range` does nothing without `@Param`", span);
        cx.report.push(diagnostic.help("add `@Param`, or remove the range"));
        return None;
    }
    let is_whole = |bound: &f64| ty != ValueType::Int || bound.fract() == 0.0;
    let (message, help) = match values.iter().map(|value| number(value).filter(is_whole)).collect::<Vec<_>>()[..] {
        _ if !matches!(ty, ValueType::Int | ValueType::Float) => {
            ("only an int or a float has a range", "remove `@Range`")
        }
        [Some(least), Some(greatest)] if least > greatest => ("this range is empty", "put the smaller number first"),
        [Some(least), Some(greatest)] if declared.variable.initial.is_none() && !(least..=greatest).contains(&0.0) => {
            ("the default, 0, is outside this range", "give the parameter a default: `= …`")
        }
        [Some(least), Some(greatest)] => return Some((least, greatest)),
        _ => ("a range is two numbers of the parameter's type", "write `@Range 0, 10`"),
    };
    cx.fail(Diagnostic::error("param", message, span).help(help))
}
