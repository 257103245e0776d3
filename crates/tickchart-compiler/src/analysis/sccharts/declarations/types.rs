//! The types and the dimensions that declarations name.

use tickchart_program::{Constant, EnumId, Enumeration, ValueType, limits};

use crate::analysis::DefinitionKind;
use crate::analysis::sccharts::ast::{self, Declaration, Name, Type};
use crate::analysis::sccharts::code::expressions::constant_int;
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::host_text;
use crate::analysis::sccharts::names::{ENUM_HELP, define};
use crate::analysis::sccharts::scopes::{Meaning, Symbol};
use crate::analysis::sccharts::structure::references::static_scope;
use crate::analysis::sccharts::typed::Operand;
use crate::suggest::closest;
use crate::{Diagnostic, Span};

/// Enums with the same name and values are one type, wherever they are declared.
pub fn declare_enumeration<'a>(
    cx: &mut Context<'a>,
    env: Env,
    extent: Span,
    name: &'a Name,
    values: &'a [Name],
    former_names: &[(u32, String)],
) -> Meaning<'a> {
    let (texts, enumerations) =
        (values.iter().map(|value| value.text.as_str()).collect(), &mut cx.outline.enumerations);
    let id = *cx.shared.enumerations.entry((&name.text, texts)).or_insert_with(|| {
        let values = values.iter().map(|value| value.text.clone()).collect();
        enumerations.push(Enumeration { name: name.text.clone(), values, ..Enumeration::default() });
        EnumId::new(enumerations.len() - 1)
    });
    let known = &mut enumerations[id.index()].former_names;
    known.extend(former_names.iter().cloned());
    known.sort_unstable();
    known.dedup();
    cx.spend(former_names.len());
    let scope = cx.inner_scope(env.scope, extent);
    let first = *cx.shared.first_enumerations.entry(id).or_insert((name, values));
    cx.recorder.twins(first.0.span, name.span);
    for ((number, value), twin) in (0..).zip(values).zip(first.1) {
        cx.recorder.twins(twin.span, value.span);
        cx.recorder.saved(value.span);
        let meaning = Meaning::Constant(Operand::literal(ValueType::Enum(id), Constant::Int(number)));
        define(cx, scope, value, DefinitionKind::EnumValue, meaning);
    }
    Meaning::Enumeration(id, scope)
}

pub fn shape<'a>(cx: &mut Context<'a>, env: Env, variable: &'a ast::Variable) -> Option<Vec<u32>> {
    let (mut shape, mut length) = (Vec::new(), 1u32);
    for dimension in &variable.dimensions {
        let size = u32::try_from(constant_int(cx, env, dimension, "the size of an array")?).unwrap_or(0);
        length = length.saturating_mul(size);
        if !(1..=limits::ARRAY_LENGTH).contains(&length) || shape.len() == limits::DIMENSIONS {
            let (elements, dimensions) = (limits::ARRAY_LENGTH, limits::DIMENSIONS);
            let message = format!("an array has from 1 to {elements} elements, in at most {dimensions} dimensions");
            return cx.fail(Diagnostic::error("limit", message, dimension.span));
        }
        shape.push(size);
    }
    Some(shape)
}

/// The chart that a declaration makes instances of, if it does.
pub fn chart_type<'a>(cx: &mut Context<'a>, env: Env, declaration: &Declaration) -> Option<&'a ast::Chart> {
    let Some(Type::Named(None, name)) = &declaration.ty else { return None };
    let is_enum =
        matches!(cx.scopes.find(env.scope, &name.text), Some(Symbol { meaning: Meaning::Enumeration(..), .. }));
    let chart = cx.library.chart(&name.text).filter(|_| !is_enum && !declaration.modifiers.signal)?;
    cx.recorder.refer(name.span, chart.name.span);
    Some(chart)
}

pub fn value_type(cx: &mut Context, env: Env, ty: &Type) -> Option<ValueType> {
    let (scope, name) = match ty {
        Type::Bool => return Some(ValueType::Bool),
        Type::Int => return Some(ValueType::Int),
        Type::Float => return Some(ValueType::Float),
        Type::String => return Some(ValueType::String),
        Type::Clock => return Some(cx.time.clock_type()),
        Type::Host(name) => {
            return host_text::value_type(&name.text).or_else(|| {
                let message = format!("the C type `{}` is not known here", name.text);
                let help = "C's number types and `char*` are; for an object of the game, use `entity`";
                cx.fail(Diagnostic::error("host-code", message, name.span).help(help))
            });
        }
        Type::Named(None, name) => (env.scope, name),
        Type::Named(Some(chart), name) => (static_scope(cx, env, chart)?, name),
    };
    match (cx.scopes.find(scope, &name.text), name.text.as_str()) {
        (Some(Symbol { meaning: Meaning::Enumeration(id, _), span, .. }), _) => {
            cx.recorder.refer(name.span, *span);
            Some(ValueType::Enum(*id))
        }
        (_, "vec2") => Some(ValueType::Vec2),
        (_, "vec3") => Some(ValueType::Vec3),
        (_, "entity") => Some(ValueType::Entity),
        (_, text) if cx.library.has_lost(text) || cx.library.lacks_a_file() => None,
        _ => cx.fail(unknown_type(cx, name)),
    }
}

fn unknown_type(cx: &Context, Name { text, span }: &Name) -> Diagnostic {
    let enums = cx.outline.enumerations.iter().map(|known| known.name.as_str());
    if enums.clone().any(|known| known == text) {
        return Diagnostic::error("unknown-type", format!("the enum `{text}` cannot be seen from here"), *span)
            .help(ENUM_HELP);
    }
    let built_in = ["bool", "int", "float", "string", "clock", "vec2", "vec3", "entity"];
    let near = match text.as_str() {
        "double" | "real" => Some("float"),
        "boolean" => Some("bool"),
        "integer" | "long" | "short" | "unsigned" => Some("int"),
        _ => closest(text, built_in.into_iter().chain(enums).chain(cx.library.chart_names())),
    };
    let help =
        near.map_or("declare it with `enum`, or import the chart".to_owned(), |near| format!("did you mean `{near}`?"));
    Diagnostic::error("unknown-type", format!("`{text}` is no type that can be used here"), *span).help(help)
}
