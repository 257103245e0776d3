//! From names with indices and members to what they mean, and reading that.

use tickchart_program::ValueType;

use super::expressions::{convert, value};
use super::lists::{self, list_of, read_length, within};
use super::methods::super_method;
use crate::analysis::sccharts::ast::{self, Name, PlaceRoot, Step};
use crate::analysis::sccharts::chart::{ListPart, Purpose};
use crate::analysis::sccharts::clocks::note_use;
use crate::analysis::sccharts::constants::define;
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::names::look_up;
use crate::analysis::sccharts::scopes::{BoundExpression, Meaning};
use crate::analysis::sccharts::structure::references::static_scope;
use crate::analysis::sccharts::typed::{Expr, ExprKind, Keeping, Operand, OperandSource, Place};
use crate::analysis::sccharts::types::{COMPONENTS, is_vector};
use crate::depth::Bounded;
use crate::suggest::{closest, listing};
use crate::{Diagnostic, Span};

/// What to do with a meaning. With a computed index into [`Meaning::Elements`], it is done for each of them.
pub type Use<'u, 'a> = &'u mut dyn FnMut(&mut Context<'a>, Meaning<'a>) -> Option<Expr>;

/// Works out a place's indices, and then uses what it means.
pub fn with_meaning<'a>(cx: &mut Context<'a>, env: Env, place: &'a ast::Place, use_it: Use<'_, 'a>) -> Option<Expr> {
    let meaning = match &place.root {
        PlaceRoot::Scope => look_up(cx, env, &place.name)?,
        PlaceRoot::Super => super_method(cx, env, &place.name)?,
        PlaceRoot::Chart(chart) => {
            let scope = static_scope(cx, env, chart)?;
            member(cx, Meaning::Record(scope, [].into()), &place.name, chart.span)?
        }
    };
    follow(cx, env, meaning, &place.steps, place.name.span, use_it)
}

/// The meaning of a place where no code can choose between elements. `before` gets what works out its indices.
pub fn meaning<'a>(
    cx: &mut Context<'a>,
    env: Env,
    place: &'a ast::Place,
    before: &mut Vec<Expr>,
) -> Option<Meaning<'a>> {
    let mut meanings = Vec::new();
    before.push(with_meaning(cx, env, place, &mut |_, meaning| {
        meanings.push(meaning);
        Some(Expr::nothing(place.span))
    })?);
    if meanings.len() > 1 {
        let diagnostic = Diagnostic::error("not-constant", "this needs a constant index", place.span);
        return cx.fail(diagnostic.help("copy the element to a variable, and use that"));
    }
    meanings.pop()
}

/// `span` covers the text that led to `meaning`.
fn follow<'a>(
    cx: &mut Context<'a>,
    env: Env,
    mut meaning: Meaning<'a>,
    steps: &'a [Step],
    mut span: Span,
    use_it: Use<'_, 'a>,
) -> Option<Expr> {
    let mut before = Vec::new();
    for (done, step) in steps.iter().enumerate() {
        meaning = match (step, length(cx, &meaning), meaning) {
            (.., Meaning::Broken) => {
                for step in &steps[done..] {
                    if let Step::Index(index) = step {
                        cx.for_index(|cx| value(cx, env, index, None));
                    }
                }
                return None;
            }
            (Step::Member(name), _, meaning) => member(cx, meaning, name, std::mem::replace(&mut span, name.span))?,
            (Step::Index(written), Some(length), Meaning::Place(place)) => {
                let mut index = index(cx, env, written, length, &mut before)?;
                if let Some([_, length]) = list_of(cx, &Meaning::Place(place.clone())) {
                    index = within(cx, length, index, written.span, &mut before)?;
                }
                Meaning::Place(place.element(index))
            }
            (Step::Index(written), Some(length), Meaning::Elements(elements)) => {
                let index = index(cx, env, written, length, &mut before)?;
                match index.as_int().and_then(|at| elements.get(usize::try_from(at).ok()?)) {
                    Some(element) => element.clone(),
                    None => {
                        return Some(
                            follow_each(cx, env, &elements, index, &steps[done + 1..], span, use_it)?.after(before),
                        );
                    }
                }
            }
            (Step::Index(written), ..) => {
                let message = format!("`{}` is no array, or has no more dimensions", cx.quote(span));
                return cx
                    .fail(Diagnostic::error("type", message, written.span).help("an array is declared `int a[3]`"));
            }
        };
    }
    if matches!(meaning, Meaning::Broken) { None } else { Some(use_it(cx, meaning)?.after(before)) }
}

fn follow_each<'a>(
    cx: &mut Context<'a>,
    env: Env,
    elements: &[Meaning<'a>],
    index: Operand,
    steps: &'a [Step],
    span: Span,
    use_it: Use<'_, 'a>,
) -> Option<Expr> {
    let (mut cases, mut result) = (Vec::new(), None);
    for element in elements {
        let case = cx.nested(span, |cx| follow(cx, env, element.clone(), steps, span, use_it))?;
        if let Some(ty) = case.result {
            super::expressions::check_conversion(cx, ty, *result.get_or_insert(ty), span)?;
        }
        cases.push(case);
    }
    Some(Expr { kind: ExprKind::Switch(index, span, cases), result, span })
}

fn index<'a>(
    cx: &mut Context<'a>,
    env: Env,
    index: &'a ast::Expr,
    length: usize,
    before: &mut Vec<Expr>,
) -> Option<Operand> {
    let value = value(cx, env, index, Some(ValueType::Int))?;
    if value.ty() == ValueType::Float {
        let diagnostic = Diagnostic::error("type", "an index is an int, not a float", index.span);
        return cx.fail(diagnostic.help("store it in an int first, which drops its fraction"));
    }
    if let ast::ExprKind::Int(at) = index.kind
        && !(0..length as i64).contains(&at)
    {
        let diagnostic = Diagnostic::warning("index", format!("the index {at} is out of range"), index.span);
        cx.report.push(diagnostic.help(format!("the indices go from 0 to {}; this one is a fault", length - 1)));
    }
    let value = convert(cx, value, ValueType::Int)?;
    Some(define(cx, value, Keeping::Cheap, before))
}

/// `owner` is the text that means `meaning`.
fn member<'a>(cx: &mut Context<'a>, meaning: Meaning<'a>, name: &Name, owner: Span) -> Option<Meaning<'a>> {
    let text = name.text.as_str();
    let mut names: Vec<String> = match meaning {
        Meaning::Record(scope, _) | Meaning::Enumeration(_, scope) => match cx.scopes[scope].get(text) {
            Some(symbol) => {
                if !matches!(symbol.meaning, Meaning::Methods(_)) {
                    cx.recorder.refer(name.span, symbol.span);
                }
                if symbol.is_public {
                    return Some(symbol.meaning.clone());
                }
                let diagnostic = Diagnostic::error("private", format!("`{text}` is not public"), name.span);
                return cx.fail(
                    diagnostic.also(symbol.span, "declared here").help("reach it through a method, or make it public"),
                );
            }
            None => cx.scopes[scope].names().map(str::to_owned).collect(),
        },
        Meaning::Constant(Operand { ty, source }) => match (component(ty, text), source) {
            (Ok(at), OperandSource::Defined(id)) => {
                return Some(Meaning::Constant(Operand {
                    ty: ValueType::Float,
                    source: OperandSource::Component(id, at),
                }));
            }
            (Ok(_), source) => return Some(Meaning::Constant(Operand { ty: ValueType::Float, source })),
            (Err(names), _) => names,
        },
        Meaning::Expression(bound) => match component(bound.ty, text) {
            Ok(at) => {
                return Some(Meaning::Expression(BoundExpression {
                    ty: ValueType::Float,
                    component: Some(at),
                    ..bound
                }));
            }
            Err(names) => names,
        },
        Meaning::Place(place) if cx.tables.shape_of(&place).is_empty() => match member_of_place(cx, place, name) {
            Ok(member) => return Some(Meaning::Place(member)),
            Err(names) => names,
        },
        other => match length(cx, &other).map(|capacity| lists::member(cx, &other, capacity, text)) {
            Some(Ok(member)) => return Some(member),
            Some(Err(names)) => names,
            None => Vec::new(),
        },
    };
    if cx.library.has_lost(text) {
        return None;
    }
    names.sort_unstable();
    let help = match closest(text, names.iter().map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None if names.is_empty() => "it has no members at all".to_owned(),
        None if names == ["capacity", "length"] && lists::METHODS.iter().any(|(name, _)| *name == text) => {
            format!("an array keeps its size; for a list, declare it as `{}[max 8]`", cx.quote(owner))
        }
        None if names == ["capacity", "length"] => "an array needs an index first".to_owned(),
        None => format!("it has {}", listing(names.iter().map(String::as_str))),
    };
    let message = format!("`{}` has no member `{text}`", cx.quote(owner));
    cx.fail(Diagnostic::error("unknown-member", message, name.span).help(help))
}

/// A component or a signal's parameter, or else the names of those that there are.
fn member_of_place(cx: &mut Context, place: Place, name: &Name) -> Result<Place, Vec<String>> {
    let Purpose::Presence(signal) = cx.variable(place.variable).purpose else {
        return component(cx.tables.type_of(&place), &name.text).map(|at| Place { component: Some(at), ..place });
    };
    let fields = cx.tables.signals[signal].fields.iter().filter(|field| !field.name.is_empty());
    let Some(field) = fields.clone().find(|field| field.name == name.text) else {
        return Err(fields.map(|field| field.name.clone()).collect());
    };
    cx.recorder.refer(name.span, field.span);
    Ok(Place { variable: field.variable, ..place })
}

fn component(ty: ValueType, name: &str) -> Result<usize, Vec<String>> {
    let names = &COMPONENTS[..if is_vector(ty) { ty.cells() } else { 0 }];
    names.iter().position(|known| *known == name).ok_or_else(|| names.iter().map(|name| (*name).to_owned()).collect())
}

/// The number of elements one dimension down, if it is an array.
pub fn length(cx: &Context, meaning: &Meaning) -> Option<usize> {
    match meaning {
        Meaning::Elements(elements) => Some(elements.len()),
        Meaning::Place(place) => cx.tables.shape_of(place).first().map(|length| *length as usize),
        _ => None,
    }
}

/// An element of an array, below its [`length`].
pub fn element<'a>(array: &Meaning<'a>, at: usize) -> Meaning<'a> {
    match array {
        Meaning::Elements(elements) => elements[at].clone(),
        Meaning::Place(place) => Meaning::Place(place.element(Operand::int(at as i32))),
        _ => Meaning::Broken,
    }
}

/// The whole array that an expression names, if it names one.
pub fn array_named_by<'a>(
    cx: &mut Context<'a>,
    env: Env,
    expr: &'a ast::Expr,
    before: &mut Vec<Expr>,
) -> Option<Meaning<'a>> {
    let ast::ExprKind::Place(place) = &expr.bare().kind else { return None };
    // It is followed first without its indices, so that nothing is checked twice if it is a single value.
    let mut found = cx.scopes.find(env.scope, &place.name.text)?.meaning.clone();
    for step in &place.steps {
        found = match (step, &found) {
            (Step::Index(_), _) => length(cx, &found).map(|_| element(&found, 0))?,
            (Step::Member(name), Meaning::Record(scope, _)) => cx.scopes[*scope].get(&name.text)?.meaning.clone(),
            _ => return None,
        };
    }
    length(cx, &found).map(|_| meaning(cx, env, place, before).unwrap_or(Meaning::Broken))
}

/// Refuses a place that still has dimensions.
pub fn require_single(cx: &mut Context, place: &Place, span: Span) -> Option<()> {
    if cx.tables.shape_of(place).is_empty() {
        Some(())
    } else {
        no_value(cx, "an array", "choose an element: `{}[0]`", span)
    }
}

pub fn read<'a>(cx: &mut Context<'a>, env: Env, meaning: Meaning<'a>, span: Span) -> Option<Expr> {
    match meaning {
        Meaning::Place(place) if let ListPart::Length(capacity) = cx.variable(place.variable).list => {
            Some(read_length(place.variable, capacity, span))
        }
        Meaning::Place(place) => {
            require_single(cx, &place, span)?;
            note_use(cx, env, place.variable, span);
            let ty = cx.tables.type_of(&place);
            Some(Expr::value(ExprKind::Read(place), ty, span))
        }
        Meaning::Constant(operand) => Some(operand.at(span)),
        Meaning::Expression(bound) => super::bound::read(cx, env, bound, span),
        Meaning::Broken => None,
        Meaning::Elements(_) => no_value(cx, "an array", "choose an element: `{}[0]`", span),
        Meaning::Record(..) => no_value(cx, "a record", "choose a member: `{}.name`", span),
        Meaning::Enumeration(..) => no_value(cx, "an enum", "choose one of its values: `{}.Name`", span),
        Meaning::Methods(_) | Meaning::ListMethod(..) | Meaning::Extern(_) | Meaning::Signature(..) => {
            no_value(cx, "a function", "call it: `{}()`", span)
        }
    }
}

/// `{}` in `help` stands for the text at `span`.
fn no_value<T>(cx: &mut Context, what: &str, help: &str, span: Span) -> Option<T> {
    let name = cx.quote(span);
    cx.fail(
        Diagnostic::error("type", format!("`{name}` is {what}, not one value"), span).help(help.replace("{}", &name)),
    )
}
