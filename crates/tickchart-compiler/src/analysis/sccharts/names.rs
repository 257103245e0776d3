//! Defining names and looking them up, with the errors of both.

use tickchart_program::{Constant, ValueType};

use super::ast::{self, Name};
use super::code::messages::own_entity;
use super::context::{Context, Env};
use super::scopes::{Meaning, ScopeId, Symbol};
use super::time::{delta_variable, sleep_variable};
use super::typed::Operand;
use crate::analysis::DefinitionKind;
use crate::suggest::closest;
use crate::{Diagnostic, Span};

pub const ENUM_HELP: &str = "declare it outside the charts, where its file and those that import it can see it";

/// Whether `name` is still free in `scope`; an error if not.
pub fn is_free(cx: &mut Context, scope: ScopeId, name: &Name) -> bool {
    let Some(first) = cx.scopes[scope].get(&name.text).map(|symbol| symbol.span) else { return true };
    let diagnostic = Diagnostic::error("duplicate-name", format!("`{}` is declared twice", name.text), name.span);
    cx.fail::<()>(diagnostic.also(first, "first declared here").help("remove or rename one of them"));
    false
}

pub fn define<'a>(cx: &mut Context<'a>, scope: ScopeId, name: &'a Name, kind: DefinitionKind, meaning: Meaning<'a>) {
    if is_free(cx, scope, name) {
        redefine(cx, scope, name, kind, Symbol { meaning, span: name.span, is_public: true });
    }
}

pub fn redefine<'a>(cx: &mut Context<'a>, scope: ScopeId, name: &'a Name, kind: DefinitionKind, symbol: Symbol<'a>) {
    cx.spend(1);
    if cx.recorder.is_on() && !name.is_made_up() {
        cx.recorder.define(&name.text, name.span, kind, cx.scopes[scope].recorded);
        record_type(cx, name.span, &symbol.meaning);
    }
    cx.scopes[scope].insert(&name.text, symbol);
}

fn record_type(cx: &mut Context, name: Span, mut meaning: &Meaning) {
    let mut shape = Vec::new();
    while let Meaning::Elements(elements) = meaning
        && let Some(first) = elements.first()
    {
        shape.push(elements.len() as u32);
        meaning = first;
    }
    let ty = match meaning {
        Meaning::Constant(operand) => operand.ty,
        Meaning::Expression(bound) => bound.ty,
        Meaning::Place(place) => {
            shape.extend(cx.tables.shape_of(place));
            cx.tables.type_of(place)
        }
        Meaning::Record(scope, _) | Meaning::Enumeration(_, scope) => {
            let members = cx.scopes[*scope].symbols().filter(|symbol| symbol.is_public);
            return members.for_each(|member| cx.recorder.member(name, member.span));
        }
        _ => return,
    };
    cx.recorder.declare_type(name, ty, &shape, &cx.outline.enumerations);
}

/// The nearest declaration, or else what the name means by itself.
pub fn find_or_implicit<'a>(cx: &mut Context<'a>, env: Env, name: &str, span: Span) -> Option<Meaning<'a>> {
    match (cx.scopes.find(env.scope, name), name) {
        (Some(symbol), _) => Some(symbol.meaning.clone()),
        (None, "deltaT") => Some(Meaning::Place(delta_variable(cx, span).into())),
        (None, "sleepT") => sleep_variable(cx, span).map(|variable| Meaning::Place(variable.into())),
        (None, "self") => Some(Meaning::Place(own_entity(cx, span).into())),
        (None, "PI") => {
            Some(Meaning::Constant(Operand::literal(ValueType::Float, Constant::Float(std::f64::consts::PI))))
        }
        (None, _) => None,
    }
}

pub fn look_up<'a>(cx: &mut Context<'a>, env: Env, name: &Name) -> Option<Meaning<'a>> {
    if let Some(symbol) = cx.scopes.find(env.scope, &name.text) {
        // A call says which of the methods with this name it means.
        if !matches!(symbol.meaning, Meaning::Methods(_)) && !name.is_made_up() {
            cx.recorder.refer(name.span, symbol.span);
        }
        return Some(symbol.meaning.clone());
    }
    find_or_implicit(cx, env, &name.text, name.span)
        .or_else(|| unknown_name(cx, env, name, &[], "declare it: `input bool {}`, `int {} = 0` or `signal {}`"))
}

/// `others` are the built-in names that could be meant; `{}` in `advice` stands for the name.
pub fn unknown_name<T>(cx: &mut Context, env: Env, name: &Name, others: &[&'static str], advice: &str) -> Option<T> {
    const HIDDEN: &str = "this one cannot be seen from there";
    let text = name.text.as_str();
    if cx.library.has_lost(text) || cx.report.has("unknown-name", name.span) {
        return None;
    }
    let error = Diagnostic::error("unknown-name", format!("`{text}` is not declared"), name.span);
    let visible = cx.scopes.enclosing(env.scope).flat_map(|scope| scope.names());
    let near = closest(text, visible.chain(others.iter().copied()).chain(["true", "false"]));
    let enumeration = cx.outline.enumerations.iter().find(|known| known.values.iter().any(|value| value == text));
    let diagnostic = match (enumeration, cx.scopes.find_anywhere(text), near) {
        (Some(enumeration), ..) => {
            let whole = format!("{}.{}", enumeration.name, cx.sources.slice(name.span));
            error.help(format!("a value is written with its enum's name: `{whole}`")).rewrite(name.span, whole)
        }
        (_, Some(Symbol { meaning: Meaning::Enumeration(..), span, .. }), _) => {
            error.also(*span, HIDDEN).help(ENUM_HELP)
        }
        (_, Some(Symbol { meaning: Meaning::Extern(_) | Meaning::Signature(..), span, .. }), _) => {
            error.also(*span, HIDDEN).help("repeat the `extern` in each chart that calls the function")
        }
        (_, _, Some(near)) => error.help(format!("did you mean `{near}`?")),
        (_, Some(symbol), None) => error
            .also(symbol.span, HIDDEN)
            .help("move the declaration to a state around both places; a referenced chart needs it as an input"),
        (None, None, None) => error.help(advice.replace("{}", text)),
    };
    cx.fail(diagnostic)
}

pub fn look_up_chart<'a>(cx: &mut Context<'a>, name: &Name) -> Option<&'a ast::Chart> {
    let library = cx.library;
    if let Some(chart) = library.chart(&name.text) {
        cx.recorder.refer(name.span, chart.name.span);
        return Some(chart);
    } else if library.lacks_a_file() || library.has_lost(&name.text) {
        return None;
    }
    let help = match closest(&name.text, library.chart_names()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "if it is in another file, add `import \"file\"` above the first chart".to_owned(),
    };
    cx.fail(
        Diagnostic::error("unknown-chart", format!("there is no chart named `{}`", name.text), name.span).help(help),
    )
}
