//! What the names in an expression stand for.

use std::f64::consts;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use tickchart_program::{BinaryOp, UnaryOp};

use super::Kind;
use crate::scxml::model::Target;
use crate::suggest::closest;
use crate::{Diagnostic, Span};

/// The names of one chart.
#[derive(Debug, Default)]
pub struct Scope {
    pub chart_name: String,
    pub states: FxHashMap<String, (Target, Span)>,
    pub data: FxHashMap<String, usize>,
    pub fields: Vec<(String, Span)>,
    field_numbers: FxHashMap<String, usize>,
}

/// A built-in function, or an operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// `Math.min` and `Math.max`.
    Extreme(BinaryOp),
    /// A logarithm, with its base and the factor that turns the natural one into it.
    Logarithm(f64, f64),
    Hypot,
    Round,
    Sign,
    Trunc,
    Random,
    IsNan,
    IsFinite,
    BitwiseNot,
    Not,
    ToBool,
    ToNumber,
}

const MATH_FUNCTIONS: [(&str, Function); 23] = [
    ("abs", Function::Unary(UnaryOp::Abs)),
    ("acos", Function::Unary(UnaryOp::Acos)),
    ("asin", Function::Unary(UnaryOp::Asin)),
    ("atan", Function::Unary(UnaryOp::Atan)),
    ("atan2", Function::Binary(BinaryOp::Atan2)),
    ("ceil", Function::Unary(UnaryOp::Ceil)),
    ("cos", Function::Unary(UnaryOp::Cos)),
    ("exp", Function::Unary(UnaryOp::Exp)),
    ("floor", Function::Unary(UnaryOp::Floor)),
    ("hypot", Function::Hypot),
    ("log", Function::Unary(UnaryOp::Log)),
    ("log10", Function::Logarithm(10.0, consts::LOG10_E)),
    ("log2", Function::Logarithm(2.0, consts::LOG2_E)),
    ("max", Function::Extreme(BinaryOp::Max)),
    ("min", Function::Extreme(BinaryOp::Min)),
    ("pow", Function::Binary(BinaryOp::Power)),
    ("random", Function::Random),
    ("round", Function::Round),
    ("sign", Function::Sign),
    ("sin", Function::Unary(UnaryOp::Sin)),
    ("sqrt", Function::Unary(UnaryOp::Sqrt)),
    ("tan", Function::Unary(UnaryOp::Tan)),
    ("trunc", Function::Trunc),
];

const MATH_CONSTANTS: [(&str, f64); 8] = [
    ("E", consts::E),
    ("LN10", consts::LN_10),
    ("LN2", consts::LN_2),
    ("LOG10E", consts::LOG10_E),
    ("LOG2E", consts::LOG2_E),
    ("PI", consts::PI),
    ("SQRT1_2", consts::FRAC_1_SQRT_2),
    ("SQRT2", consts::SQRT_2),
];

const OTHER_LANGUAGE: [&str; 18] = [
    "Array",
    "Date",
    "JSON",
    "Object",
    "String",
    "_ioprocessors",
    "_x",
    "const",
    "delete",
    "function",
    "let",
    "new",
    "null",
    "return",
    "this",
    "typeof",
    "undefined",
    "var",
];

impl Function {
    pub fn arity(self) -> RangeInclusive<usize> {
        match self {
            Self::Random => 0..=0,
            Self::Binary(_) => 2..=2,
            Self::Extreme(_) | Self::Hypot => 1..=usize::MAX,
            _ => 1..=1,
        }
    }

    /// The function with a name such as `Math.abs`.
    pub fn named(name: &str, span: Span) -> Result<Self, Diagnostic> {
        let Some(member) = name.strip_prefix("Math.") else {
            return match name {
                "isNaN" | "Number.isNaN" => Ok(Self::IsNan),
                "isFinite" | "Number.isFinite" => Ok(Self::IsFinite),
                "Boolean" => Ok(Self::ToBool),
                "Number" => Ok(Self::ToNumber),
                _ => Err(Diagnostic::error("unsupported", format!("the function `{name}` is not supported"), span)
                    .help(match name {
                        "in" | "IN" => "did you mean `In`?",
                        _ => "expressions can call `In` and `Math`; let the game put its answer in a `<data>`",
                    })),
            };
        };
        look_up(&MATH_FUNCTIONS, member, span)
    }
}

fn look_up<T: Copy>(table: &[(&str, T)], member: &str, span: Span) -> Result<T, Diagnostic> {
    table.iter().find(|(name, _)| *name == member).map(|(_, found)| *found).ok_or_else(|| {
        let diagnostic = Diagnostic::error("unsupported", format!("`Math.{member}` is not supported"), span);
        match closest(member, table.iter().map(|(name, _)| *name)) {
            Some(near) => diagnostic.help(format!("did you mean `Math.{near}`?")),
            None => diagnostic,
        }
    })
}

impl Scope {
    /// The number of a field of `_event.data`.
    pub fn field(&mut self, name: &str, span: Span) -> usize {
        *self.field_numbers.entry(name.to_owned()).or_insert_with(|| {
            self.fields.push((name.to_owned(), span));
            self.fields.len() - 1
        })
    }

    pub fn state(&self, name: &str, span: Span) -> Result<Target, Diagnostic> {
        self.states.get(name).map(|(target, _)| *target).ok_or_else(|| {
            let diagnostic = Diagnostic::error("unknown-state", format!("there is no state `{name}`"), span);
            match closest(name, self.states.keys().map(String::as_str)) {
                Some(near) => diagnostic.help(format!("did you mean `{near}`?")),
                None => diagnostic.help("a state is named by its `id`, and a space separates several"),
            }
        })
    }

    pub fn variable(&self, name: &str, span: Span) -> Result<usize, Diagnostic> {
        self.data.get(name).copied().ok_or_else(|| {
            let diagnostic = Diagnostic::error("unknown-name", format!("there is no data `{name}`"), span);
            match closest(name, self.data.keys().map(String::as_str)) {
                Some(near) => diagnostic.help(format!("did you mean `{near}`?")),
                None => diagnostic.help(format!("declare it with `<data id=\"{name}\"/>` in a `<datamodel>`")),
            }
        })
    }

    /// The value of a name and the members behind it.
    pub fn value(&mut self, path: &[&str], span: Span) -> Result<Kind, Diagnostic> {
        let refuse = |help: &str| {
            Err(Diagnostic::error("unsupported", format!("`{}` is not supported", path.join(".")), span).help(help))
        };
        Ok(match path {
            ["true"] => Kind::Bool(true),
            ["false"] => Kind::Bool(false),
            ["Infinity"] => Kind::Number(f64::INFINITY),
            ["NaN"] => Kind::Number(f64::NAN),
            ["_name" | "_sessionid"] => Kind::Text(self.chart_name.clone()),
            ["_event", "name"] => Kind::EventName,
            ["_event", "data"] => Kind::Field(self.field(crate::scxml::model::WHOLE_DATA, span)),
            ["_event", "data", field] if !field.is_empty() => Kind::Field(self.field(field, span)),
            ["_event", "data", ..] => return refuse("a field of `_event.data` is a number, a bool or a string"),
            ["_event", ..] => return refuse("an event has `_event.name` and `_event.data`"),
            ["Math", member] => Kind::Number(look_up(&MATH_CONSTANTS, member, span)?),
            [name, ..] if OTHER_LANGUAGE.contains(name) && !self.data.contains_key(*name) => {
                return refuse("values are numbers, bools and strings, and start as 0, false and ''");
            }
            [name] => Kind::Data(self.variable(name, span)?),
            _ => return refuse("values have no members; declare a `<data>` for each number, bool or string"),
        })
    }
}
