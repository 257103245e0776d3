//! The types and the dimensions that declarations name.

use tickchart_program::{EnumId, Enumeration, ValueType, limits};

use super::Elaborator;
use super::scope::{Meaning, Symbol};
use crate::Diagnostic;
use crate::sccharts::host_text;
use crate::sccharts::syntax::ast::{self, Declaration, Name, Type};
use crate::suggest::closest;

impl<'a> Elaborator<'a> {
    /// Enums with the same name and values are one type, wherever they are declared.
    pub(super) fn declare_enumeration(&mut self, name: &'a Name, values: &'a [Name]) -> EnumId {
        let scope = self.inner_scope(self.scope);
        values.iter().for_each(|value| self.define(scope, value, Meaning::Broken));
        let texts: Vec<&str> = values.iter().map(|value| value.text.as_str()).collect();
        let enumerations = &mut self.builder.program.outline.enumerations;
        *self.enumerations.entry((&name.text, texts)).or_insert_with_key(|(name, values)| {
            enumerations.push(Enumeration {
                name: (*name).to_owned(),
                values: values.iter().map(|value| (*value).to_owned()).collect(),
                ..Enumeration::default()
            });
            EnumId::new(enumerations.len() - 1)
        })
    }

    pub(super) fn shape(&mut self, variable: &'a ast::Variable) -> Option<Vec<u32>> {
        let (mut shape, mut length) = (Vec::new(), 1u32);
        for dimension in &variable.dimensions {
            let size = u32::try_from(self.constant_int(dimension, "the size of an array")?).unwrap_or(0);
            length = length.saturating_mul(size);
            if !(1..=limits::ARRAY_LENGTH).contains(&length) || shape.len() == limits::DIMENSIONS {
                let message = format!(
                    "an array has from 1 to {} elements, in at most {} dimensions",
                    limits::ARRAY_LENGTH,
                    limits::DIMENSIONS
                );
                return self.fail(Diagnostic::error("limit", message, dimension.span));
            }
            shape.push(size);
        }
        Some(shape)
    }

    pub(super) fn chart_type(&self, declaration: &Declaration) -> Option<&'a ast::Chart> {
        let Some(Type::Named(None, name)) = &declaration.ty else { return None };
        let is_enum = matches!(self.find(&name.text), Some(Symbol { meaning: Meaning::Enumeration(_), .. }));
        self.library.chart(&name.text).filter(|_| !is_enum && !declaration.modifiers.signal)
    }

    pub(super) fn value_type(&mut self, ty: &Type) -> Option<ValueType> {
        let (scope, name) = match ty {
            Type::Bool => return Some(ValueType::Bool),
            Type::Int => return Some(ValueType::Int),
            Type::Float => return Some(ValueType::Float),
            Type::String => return Some(ValueType::String),
            Type::Clock => return Some(self.time.clock_type()),
            Type::Host(name) => {
                return host_text::value_type(&name.text).or_else(|| {
                    let diagnostic = Diagnostic::error(
                        "host-code",
                        format!("the C type `{}` is not known here", name.text),
                        name.span,
                    );
                    self.fail(
                        diagnostic.help("C's number types and `char*` are; for an object of the game, use `entity`"),
                    )
                });
            }
            Type::Named(None, name) => (self.scope, name),
            Type::Named(Some(chart), name) => (self.static_scope(chart)?, name),
        };
        let declared = self.in_scope(scope, |this| this.find(&name.text).map(|symbol| symbol.meaning.clone()));
        match (declared, name.text.as_str()) {
            (Some(Meaning::Enumeration(id)), _) => Some(ValueType::Enum(id)),
            (_, "vec2") => Some(ValueType::Vec2),
            (_, "vec3") => Some(ValueType::Vec3),
            (_, "entity") => Some(ValueType::Entity),
            (_, text) if self.library.has_lost(text) || self.library.lacks_a_file() => None,
            (_, text) if self.builder.program.outline.enumerations.iter().any(|known| known.name == text) => {
                let message = format!("the enum `{text}` cannot be seen from here");
                let diagnostic = Diagnostic::error("unknown-type", message, name.span);
                self.fail(diagnostic.help("repeat its declaration; enums with the same name and values are one type"))
            }
            (_, text) => {
                let enums = self.builder.program.outline.enumerations.iter().map(|known| known.name.as_str());
                let known: Vec<&str> = ["bool", "int", "float", "string", "clock", "vec2", "vec3", "entity"]
                    .into_iter()
                    .chain(enums)
                    .collect();
                let near = match text {
                    "double" | "real" => Some("float"),
                    "boolean" => Some("bool"),
                    "integer" | "long" | "short" | "unsigned" => Some("int"),
                    _ => closest(text, known.into_iter().chain(self.library.chart_names())),
                };
                let help = near.map_or("declare it with `enum`, or import the chart".to_owned(), |near| {
                    format!("did you mean `{near}`?")
                });
                self.fail(
                    Diagnostic::error("unknown-type", format!("`{text}` is no type that can be used here"), name.span)
                        .help(help),
                )
            }
        }
    }
}
