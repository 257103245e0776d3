//! Expressions, with the conversions of ECMAScript between bools and numbers.

use tickchart_program::{BinaryOp, Block, Constant, Expr, Register, Role, Stmt, TransitionId, Type, UnaryOp};

use super::{Lowerer, captions, outline};
use crate::scxml::expression::{Expression, Function, Kind, Operator};
use crate::{Diagnostic, Span, fold};

const TWO_TO_32: f64 = 4_294_967_296.0;

pub const fn noun(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "a bool",
        Type::String => "a string",
        Type::Int | Type::Float | Type::Entity => "a number",
    }
}

fn compare(value: &Expr, op: BinaryOp, bound: f64) -> Expr {
    value.clone().binary(op, Expr::float(bound))
}

fn is_nan(value: &Expr) -> Expr {
    value.clone().binary(BinaryOp::NotEqual, value.clone())
}

fn truncate(value: Expr) -> Expr {
    compare(&value, BinaryOp::Less, 0.0).select(value.clone().unary(UnaryOp::Ceil), value.unary(UnaryOp::Floor))
}

/// Each method adds to `code` what must run before the expression that it returns.
impl Lowerer<'_> {
    pub(super) fn type_of(&self, value: &Expr) -> Type {
        self.draft.builder.type_of(value)
    }

    pub(super) fn text(&mut self, text: &str) -> Expr {
        Expr::Constant(Constant::String(self.draft.builder.string(text)))
    }

    /// The same value in a form that is cheap to repeat.
    pub(super) fn keep(&mut self, value: Expr, code: &mut Block) -> Expr {
        if let Expr::Constant(_) | Expr::Read(_) = value {
            return value;
        }
        let kept = self.temporary(self.type_of(&value));
        code.push(Stmt::Assign(kept, value));
        Expr::Read(kept)
    }

    /// A value for something called `name`, whose type was decided at some place.
    pub(super) fn typed(
        &mut self,
        expression: &Expression,
        name: &str,
        (ty, decided): (Type, Option<Span>),
        code: &mut Block,
    ) -> Expr {
        let value = self.value(expression, code);
        let found = self.type_of(&value);
        if found == ty {
            return value;
        }
        let message = format!("{name} is {}, but this is {}", noun(ty), noun(found));
        let diagnostic = Diagnostic::error("type", message, expression.span).help("a value keeps one type for good");
        self.report.push(match decided.filter(|span| *span != expression.span) {
            Some(span) => diagnostic.also(span, format!("this makes it {}", noun(ty))),
            None => diagnostic,
        });
        Expr::Constant(ty.zero())
    }

    /// A condition with a probe on each operand of `&&` and `||`.
    pub(super) fn guard(&mut self, expression: &Expression, edge: TransitionId, code: &mut Block) -> Expr {
        if let Kind::Binary(operator @ (Operator::And | Operator::Or), operands) = &expression.kind {
            let [left, right] = operands.each_ref().map(|operand| self.guard(operand, edge, code));
            return left.binary(if *operator == Operator::And { BinaryOp::And } else { BinaryOp::Or }, right);
        }
        let (part, text) = (self.test(expression, code), captions::of_expression(expression, self.draft.sources));
        self.draft.probe(edge, text, expression.span, part)
    }

    /// Whether a value is truthy.
    pub(super) fn test(&mut self, expression: &Expression, code: &mut Block) -> Expr {
        if let Kind::Binary(operator @ (Operator::And | Operator::Or), operands) = &expression.kind {
            let [left, right] = operands.each_ref().map(|operand| self.test(operand, code));
            return fold::binary(if *operator == Operator::And { BinaryOp::And } else { BinaryOp::Or }, left, right);
        }
        let value = self.value(expression, code);
        self.truth(value)
    }

    fn truth(&mut self, value: Expr) -> Expr {
        match self.type_of(&value) {
            Type::Bool => value,
            Type::String => value.binary(BinaryOp::NotEqual, self.text("")),
            // NaN is false too.
            _ => value.unary(UnaryOp::Abs).binary(BinaryOp::Greater, Expr::float(0.0)),
        }
    }

    pub(super) fn number(&mut self, expression: &Expression, code: &mut Block) -> Expr {
        let value = self.value(expression, code);
        self.as_number(value, expression.span)
    }

    pub(super) fn as_number(&mut self, value: Expr, span: Span) -> Expr {
        match self.type_of(&value) {
            Type::Bool => value.select(Expr::float(1.0), Expr::float(0.0)),
            Type::String => {
                let help = "strings can be compared with `===` and `!==`, assigned, sent and logged";
                self.error("type", "this is a string, but a number is needed", span, help);
                Expr::float(0.0)
            }
            _ => value,
        }
    }

    /// The low 32 bits of a number's whole part.
    fn bits(&mut self, expression: &Expression, code: &mut Block) -> Expr {
        let value = self.number(expression, code);
        let value = self.keep(value, code);
        let whole = self.keep(truncate(value), code);
        let turns = whole.clone().binary(BinaryOp::Divide, Expr::float(TWO_TO_32));
        let turns = turns.binary(BinaryOp::Add, Expr::float(0.5)).unary(UnaryOp::Floor);
        whole.binary(BinaryOp::Subtract, turns.binary(BinaryOp::Multiply, Expr::float(TWO_TO_32))).unary(UnaryOp::ToInt)
    }

    pub(super) fn value(&mut self, expression: &Expression, code: &mut Block) -> Expr {
        self.draft.builder.spend(1);
        match &expression.kind {
            Kind::Number(value) => Expr::float(*value),
            Kind::Bool(value) => Expr::bool(*value),
            Kind::Text(text) => self.text(text),
            Kind::Data(data) => Expr::Read(self.data[*data]),
            Kind::Field(field) => self.queues.field(*field),
            Kind::EventName => self.event_name(code),
            Kind::EventIs(name) => self.queues.current_is(self.events.number(name)),
            Kind::In(state) => outline::is_active(&self.draft, *state),
            Kind::Call(function, operands) => self.call(*function, operands, code),
            Kind::Binary(operator, operands) => self.binary(*operator, operands, expression.span, code),
            Kind::Conditional(operands) => {
                let condition = self.test(&operands[0], code);
                let [then, otherwise] = [1, 2].map(|index| self.value(&operands[index], code));
                self.choice(condition, then, otherwise, expression.span)
            }
        }
    }

    fn choice(&mut self, condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
        let types = [&then, &otherwise].map(|value| self.type_of(value));
        if types[0] == types[1] {
            return condition.select(then, otherwise);
        }
        let message = format!("this is sometimes {} and sometimes {}", noun(types[0]), noun(types[1]));
        self.error("type", message, span, "give both sides one type; `!!x` makes a bool and `+x` a number");
        then
    }

    fn binary(&mut self, operator: Operator, operands: &[Expression; 2], span: Span, code: &mut Block) -> Expr {
        if let Operator::Bitwise(op) = operator {
            let [left, mut right] = operands.each_ref().map(|operand| self.bits(operand, code));
            if !matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) {
                right = right.binary(BinaryOp::And, Expr::int(31));
            }
            let signed = self.keep(left.binary(op, right).unary(UnaryOp::ToFloat), code);
            let unsigned = signed.clone().binary(BinaryOp::Add, Expr::float(TWO_TO_32));
            return match op {
                BinaryOp::ShiftRightUnsigned => compare(&signed, BinaryOp::Less, 0.0).select(unsigned, signed),
                _ => signed,
            };
        }
        let [left, right] = operands.each_ref().map(|operand| self.value(operand, code));
        let types = [&left, &right].map(|value| self.type_of(value));
        let op = match operator {
            Operator::And | Operator::Or if types == [Type::Bool; 2] => {
                return fold::binary(if operator == Operator::And { BinaryOp::And } else { BinaryOp::Or }, left, right);
            }
            Operator::And | Operator::Or => {
                let left = self.keep(left, code);
                let holds = self.truth(left.clone());
                let stops = if operator == Operator::And { fold::not(holds) } else { holds };
                return self.choice(stops, left, right, span);
            }
            Operator::Loose(op) | Operator::Strict(op) if types[0] == types[1] => return left.binary(op, right),
            Operator::Loose(op) if !types.contains(&Type::String) => op,
            Operator::Loose(_) | Operator::Strict(_) => {
                let message = format!("this compares {} with {}", noun(types[0]), noun(types[1]));
                self.error("type", message, span, "give both sides one type");
                return Expr::bool(false);
            }
            Operator::Plus if types.contains(&Type::String) => {
                let help = "only `<log>` joins strings; elsewhere, choose among literals with `?:`";
                self.error("unsupported", "building a string is not supported", span, help);
                return self.text("");
            }
            Operator::Plus => BinaryOp::Add,
            Operator::Numeric(op) | Operator::Bitwise(op) => op,
        };
        let left = self.as_number(left, operands[0].span);
        left.binary(op, self.as_number(right, operands[1].span))
    }

    fn call(&mut self, function: Function, operands: &[Expression], code: &mut Block) -> Expr {
        match function {
            Function::Random => return self.random(code),
            Function::Not => return fold::not(self.test(&operands[0], code)),
            Function::ToBool => return self.test(&operands[0], code),
            Function::BitwiseNot => return self.bits(&operands[0], code).unary(UnaryOp::Not).unary(UnaryOp::ToFloat),
            _ => {}
        }
        let mut numbers: Vec<_> = operands.iter().map(|operand| self.number(operand, code)).collect();
        if !matches!(function, Function::Unary(_) | Function::Binary(_)) {
            numbers = numbers.into_iter().map(|number| self.keep(number, code)).collect();
        }
        let first = numbers[0].clone();
        match function {
            Function::Unary(op) => fold::unary(op, first),
            Function::Binary(op) => fold::join(op, numbers).unwrap_or(first),
            Function::Extreme(op) => numbers.into_iter().skip(1).fold(first, |extreme, next| match next {
                Expr::Constant(Constant::Float(known)) if !known.is_nan() => extreme.binary(op, next),
                // The operator alone would pass over a NaN on its right.
                _ => is_nan(&next).select(next.clone(), extreme.binary(op, next)),
            }),
            Function::Logarithm(base, factor) => {
                let near = first.clone().unary(UnaryOp::Log).binary(BinaryOp::Multiply, Expr::float(factor));
                let near = self.keep(near, code);
                // Charts count digits with this, so a power of the base must come out exactly.
                let whole = near.clone().unary(UnaryOp::Round);
                let power = Expr::float(base).binary(BinaryOp::Power, whole.clone());
                power.binary(BinaryOp::Equal, first).select(whole, near)
            }
            Function::Hypot => {
                let squares = numbers.into_iter().map(|side| side.clone().binary(BinaryOp::Multiply, side));
                fold::join(BinaryOp::Add, squares).unwrap_or(first).unary(UnaryOp::Sqrt)
            }
            Function::Round => first.binary(BinaryOp::Add, Expr::float(0.5)).unary(UnaryOp::Floor),
            Function::Sign => {
                let rest = compare(&first, BinaryOp::Less, 0.0).select(Expr::float(-1.0), first.clone());
                compare(&first, BinaryOp::Greater, 0.0).select(Expr::float(1.0), rest)
            }
            Function::Trunc => truncate(first),
            Function::IsNan => is_nan(&first),
            Function::IsFinite => compare(&first.unary(UnaryOp::Abs), BinaryOp::Less, f64::INFINITY),
            Function::ToNumber | Function::Random | Function::Not | Function::ToBool | Function::BitwiseNot => first,
        }
    }

    fn random(&mut self, code: &mut Block) -> Expr {
        let builder = &mut self.draft.builder;
        let generator =
            *self.random.get_or_insert_with(|| builder.register(Register::new("#random", Type::Entity, Role::Random)));
        code.push(Stmt::Assign(generator, Expr::Read(generator).unary(UnaryOp::RandomStep)));
        self.keep(Expr::Read(generator).unary(UnaryOp::RandomFloat), code)
    }
}
