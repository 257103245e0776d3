//! The built-in functions. A name of the user's own always comes before them.

use tickchart_program::{BinaryOp, Expr, Register, Role, Stmt, Type, UnaryOp, ValueType};

use super::values::{Value, is_vector};
use super::{Code, Elaborator};
use crate::sccharts::syntax::ast::{self, Name};
use crate::{Diagnostic, Span, fold};

#[derive(Clone, Copy)]
enum Builtin {
    Float(UnaryOp),
    Pair(BinaryOp),
    Vector(ValueType),
    Convert(ValueType),
    Abs,
    Sign,
    Clamp,
    Lerp,
    Length,
    Distance,
    Dot,
    Cross,
    Normalize,
    After,
    TimeInState,
}

/// Each with its name and its parameters.
const BUILTINS: &[(&str, &[&str], Builtin)] = &[
    ("int", &["x"], Builtin::Convert(ValueType::Int)),
    ("float", &["x"], Builtin::Convert(ValueType::Float)),
    ("abs", &["x"], Builtin::Abs),
    ("sign", &["x"], Builtin::Sign),
    ("min", &["a", "b"], Builtin::Pair(BinaryOp::Min)),
    ("max", &["a", "b"], Builtin::Pair(BinaryOp::Max)),
    ("clamp", &["x", "low", "high"], Builtin::Clamp),
    ("lerp", &["from", "to", "share"], Builtin::Lerp),
    ("floor", &["x"], Builtin::Float(UnaryOp::Floor)),
    ("ceil", &["x"], Builtin::Float(UnaryOp::Ceil)),
    ("round", &["x"], Builtin::Float(UnaryOp::Round)),
    ("sqrt", &["x"], Builtin::Float(UnaryOp::Sqrt)),
    ("pow", &["base", "exponent"], Builtin::Pair(BinaryOp::Power)),
    ("exp", &["x"], Builtin::Float(UnaryOp::Exp)),
    ("log", &["x"], Builtin::Float(UnaryOp::Log)),
    ("sin", &["radians"], Builtin::Float(UnaryOp::Sin)),
    ("cos", &["radians"], Builtin::Float(UnaryOp::Cos)),
    ("tan", &["radians"], Builtin::Float(UnaryOp::Tan)),
    ("asin", &["x"], Builtin::Float(UnaryOp::Asin)),
    ("acos", &["x"], Builtin::Float(UnaryOp::Acos)),
    ("atan", &["x"], Builtin::Float(UnaryOp::Atan)),
    ("atan2", &["y", "x"], Builtin::Pair(BinaryOp::Atan2)),
    ("vec2", &["x", "y"], Builtin::Vector(ValueType::Vec2)),
    ("vec3", &["x", "y", "z"], Builtin::Vector(ValueType::Vec3)),
    ("length", &["v"], Builtin::Length),
    ("distance", &["a", "b"], Builtin::Distance),
    ("dot", &["a", "b"], Builtin::Dot),
    ("cross", &["a", "b"], Builtin::Cross),
    ("normalize", &["v"], Builtin::Normalize),
    ("after", &["time"], Builtin::After),
    ("timeInState", &[], Builtin::TimeInState),
];

pub fn is_builtin(name: &str) -> bool {
    BUILTINS.iter().any(|(known, ..)| *known == name)
}

fn dot(a: &Value, b: &Value) -> Expr {
    let products = a.cells.iter().zip(&b.cells).map(|(a, b)| a.clone().binary(BinaryOp::Multiply, b.clone()));
    products.reduce(|sum, product| sum.binary(BinaryOp::Add, product)).unwrap_or(Expr::float(0.0))
}

fn length(v: &Value) -> Value {
    Value::float(dot(v, v).unary(UnaryOp::Sqrt))
}

impl<'a> Elaborator<'a> {
    pub(super) fn builtin(
        &mut self,
        name: &Name,
        arguments: &[&'a ast::Expr],
        span: Span,
        code: &mut Code,
    ) -> Option<Value> {
        let Some((_, parameters, builtin)) = BUILTINS.iter().find(|(known, ..)| *known == name.text) else {
            let names: Vec<&str> = BUILTINS.iter().map(|(name, ..)| *name).collect();
            return self.unknown_name(
                name,
                &names,
                "declare a function of the game, `extern void {}()`, or a `method`",
            );
        };
        self.check_arity(&name.text, parameters, arguments.len(), span)?;
        match builtin {
            Builtin::After => return self.after(arguments[0], span),
            Builtin::TimeInState => return self.time_in_state(span),
            Builtin::Convert(ty) => return self.value_as(arguments[0], *ty, code),
            Builtin::Vector(ty) => return self.vector(*ty, arguments, code),
            _ => {}
        }
        let values = self.values(arguments, |_, earlier| earlier.first().map(|first| first.ty), code)?;
        let mut operands = Vec::new();
        for (value, argument) in values.into_iter().zip(arguments) {
            let takes_vectors =
                matches!(builtin, Builtin::Length | Builtin::Distance | Builtin::Dot | Builtin::Normalize);
            let ty = match (builtin, operands.first()) {
                (Builtin::Cross, _) => Some(ValueType::Vec3),
                (Builtin::Float(_), _) => Some(ValueType::Float),
                (_, Some(Value { ty, .. })) if takes_vectors => Some(*ty),
                _ => Some(ValueType::Vec3).filter(|_| takes_vectors && !is_vector(value.ty)),
            };
            operands.push(match ty {
                Some(ty) => self.convert(value, ty, argument.span)?,
                None => self.number_or_vector(value, argument.span)?,
            });
        }
        self.apply(*builtin, operands, span, code)
    }

    fn apply(&mut self, builtin: Builtin, operands: Vec<Value>, span: Span, code: &mut Code) -> Option<Value> {
        use BinaryOp::*;
        let mut operands = operands.into_iter();
        let first = operands.next()?;
        let (ty, mut next) = (first.ty, || operands.next());
        Some(match builtin {
            Builtin::Float(op) => first.map(ty, |cell| cell.unary(op)),
            Builtin::Abs => first.map(ty, |cell| fold::unary(UnaryOp::Abs, cell)),
            Builtin::Pair(op) => self.arithmetic(op, first, next()?, span, code)?,
            Builtin::Sign => {
                let number =
                    |value: i32| if ty == ValueType::Int { Expr::int(value) } else { Expr::float(value.into()) };
                self.simplify(first, span, code).map(ty, |cell| {
                    let unless_positive = cell.clone().binary(Less, number(0)).select(number(-1), number(0));
                    cell.binary(Greater, number(0)).select(number(1), unless_positive)
                })
            }
            Builtin::Clamp => {
                let raised = self.arithmetic(Max, first, next()?, span, code)?;
                self.arithmetic(Min, raised, next()?, span, code)?
            }
            Builtin::Lerp => {
                let from = self.simplify(first, span, code);
                let way = self.arithmetic(Subtract, next()?, from.clone(), span, code)?;
                let step = self.arithmetic(Multiply, way, next()?, span, code)?;
                self.arithmetic(Add, from, step, span, code)?
            }
            Builtin::Length => length(&self.simplify(first, span, code)),
            Builtin::Distance => {
                let between = self.arithmetic(Subtract, first, next()?, span, code)?;
                length(&self.simplify(between, span, code))
            }
            Builtin::Dot => Value::float(dot(&first, &next()?)),
            Builtin::Cross => {
                let (a, b) = (self.simplify(first, span, code).cells, self.simplify(next()?, span, code).cells);
                let product = |i: usize, j: usize| a[i % 3].clone().binary(Multiply, b[j % 3].clone());
                Value {
                    ty,
                    cells: (0..3).map(|i| product(i + 1, i + 2).binary(Subtract, product(i + 2, i + 1))).collect(),
                }
            }
            Builtin::Normalize => {
                let v = self.simplify(first, span, code);
                let length = self.simplify(length(&v), span, code).into_cell();
                let has_direction = length.clone().binary(Greater, Expr::float(0.0));
                v.map(ty, |cell| has_direction.clone().select(cell.binary(Divide, length.clone()), Expr::float(0.0)))
            }
            Builtin::Vector(_) | Builtin::Convert(_) | Builtin::After | Builtin::TimeInState => first,
        })
    }

    pub(super) fn check_arity(&mut self, name: &str, parameters: &[&str], given: usize, span: Span) -> Option<()> {
        if given == parameters.len() {
            return Some(());
        }
        let plural = if parameters.len() == 1 { "" } else { "s" };
        let message = format!("`{name}` takes {} argument{plural}, not {given}", parameters.len());
        self.fail(
            Diagnostic::error("arguments", message, span).help(format!("write `{name}({})`", parameters.join(", "))),
        )
    }

    pub(super) fn random(&mut self, code: &mut Code) -> Value {
        let builder = &mut self.builder;
        let generator =
            *self.random.get_or_insert_with(|| builder.register(Register::new("#random", Type::Entity, Role::Random)));
        // One step, or a concurrent call could come between the two and get the same number.
        let result = self.builder.temporary(Type::Float);
        code.push(self.flow.private(vec![
            Stmt::Assign(generator, Expr::Read(generator).unary(UnaryOp::RandomStep)),
            Stmt::Assign(result, Expr::Read(generator).unary(UnaryOp::RandomFloat)),
        ]));
        Value::float(Expr::Read(result))
    }
}
