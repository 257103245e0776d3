//! Operators with two operands.

use tickchart_program::{BinaryOp, Constant, Expr, FaultKind, Stmt, ValueType};

use super::values::{Value, common_type, is_number, is_vector};
use super::{Code, Elaborator};
use crate::flow::NodeId;
use crate::sccharts::syntax::ast::{self, ExprKind};
use crate::{Diagnostic, Span, fold};

pub fn symbol(op: BinaryOp) -> &'static str {
    use BinaryOp::*;
    match op {
        Add => "+",
        Subtract => "-",
        Multiply => "*",
        Divide => "/",
        Remainder => "%",
        Min => "min",
        Max => "max",
        Power => "pow",
        Atan2 => "atan2",
        And => "&",
        Or => "|",
        Xor => "^",
        ShiftLeft => "<<",
        ShiftRight => ">>",
        ShiftRightUnsigned => ">>>",
        Equal => "==",
        NotEqual => "!=",
        Less => "<",
        LessOrEqual => "<=",
        Greater => ">",
        GreaterOrEqual => ">=",
    }
}

/// The type that both operands are brought to; a number beside a vector stands for each component.
pub fn operand_type(op: BinaryOp, left: ValueType, right: ValueType) -> Option<ValueType> {
    use BinaryOp::*;
    let ty = match (op, common_type(left, right)) {
        (Multiply | Divide, None) if is_vector(left) && is_number(right) => left,
        (Multiply, None) if is_number(left) && is_vector(right) => right,
        (Equal | NotEqual, common) => return common,
        (And | Or | Xor, Some(ValueType::Bool)) => ValueType::Bool,
        (Power | Atan2, Some(ty)) if is_number(ty) => ValueType::Float,
        (_, Some(ValueType::Bool | ValueType::Enum(_))) => ValueType::Int,
        (_, common) => common?,
    };
    let suits_vectors = matches!(op, Add | Subtract | Multiply | Divide | Min | Max);
    (op.result(ty.cell_type()).is_some() && (suits_vectors || !is_vector(ty))).then_some(ty)
}

impl<'a> Elaborator<'a> {
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        mut operands: [&'a ast::Expr; 2],
        hint: Option<ValueType>,
        span: Span,
        code: &mut Code,
    ) -> Option<Value> {
        // A literal on the right gives its type to a host function on the left.
        let hint = match operands[1].bare().kind {
            ExprKind::String(_) => Some(ValueType::String),
            ExprKind::Bool(_) => Some(ValueType::Bool),
            _ if op.result(tickchart_program::Type::Float).is_none() => Some(ValueType::Int),
            _ => hint.filter(|ty| !op.is_comparison() && matches!(ty, ValueType::Int | ValueType::Float)),
        };
        if matches!((op, &operands[0].kind), (BinaryOp::Equal | BinaryOp::NotEqual, ExprKind::Null)) {
            operands.reverse();
        }
        let mut values = self.values(&operands, |_, earlier| earlier.first().map(|left| left.ty).or(hint), code)?;
        let (mut right, mut left) = (values.pop()?, values.pop()?);
        if op.is_comparison() && left.cells.len() == 1 && right.cells.len() == 1 {
            self.note_comparison(op, &left, &right, span);
            for (value, expr) in [(&mut left, operands[0]), (&mut right, operands[1])] {
                let cell = value.cells.pop()?;
                value.cells.push(self.probe(cell, expr.span));
            }
        }
        self.arithmetic(op, left, right, span, code)
    }

    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        span: Span,
        code: &mut Code,
    ) -> Option<Value> {
        let Some(ty) = operand_type(op, left.ty, right.ty) else { return self.misfit(op, left.ty, right.ty, span) };
        let (left, mut right) = (self.spread(left, ty, span, code)?, self.spread(right, ty, span, code)?);
        if ty == ValueType::Int && matches!(op, BinaryOp::Divide | BinaryOp::Remainder) {
            right = self.simplify(right, span, code);
            self.check_divisor(&right.cells[0], span, code);
        }
        let cells = left.cells.into_iter().zip(right.cells).map(|(a, b)| fold::binary(op, a, b));
        Some(match op {
            BinaryOp::NotEqual => Value::bool(fold::join(BinaryOp::Or, cells)?),
            _ if op.is_comparison() => Value::bool(fold::join(BinaryOp::And, cells)?),
            _ => Value { ty, cells: cells.collect() },
        })
    }

    fn spread(&mut self, value: Value, ty: ValueType, span: Span, code: &mut Code) -> Option<Value> {
        if !is_vector(ty) || is_vector(value.ty) {
            return self.convert(value, ty, span);
        }
        let factor = self.convert(value, ValueType::Float, span)?;
        Some(Value { ty, cells: vec![self.simplify(factor, span, code).into_cell(); ty.cells()] })
    }

    fn check_divisor(&mut self, divisor: &Expr, span: Span, code: &mut Code) {
        match fold::evaluate(divisor) {
            Some(Constant::Int(0)) => self.report.push(
                Diagnostic::warning("division-by-zero", "this divides an int by zero", span)
                    .help("when it runs, the result is 0 and the instance gets a fault"),
            ),
            Some(_) => return,
            None => {}
        }
        let message = format!("`{}` divides by zero", self.quote(span));
        let fault = self.fault(FaultKind::DivisionByZero, message, span);
        let raise = self.flow.private(vec![Stmt::Fault(fault)]);
        let is_zero = divisor.clone().binary(BinaryOp::Equal, Expr::int(0));
        code.push(self.flow.branch(is_zero, Some(span), raise, NodeId::EMPTY));
    }

    fn misfit(&mut self, op: BinaryOp, left: ValueType, right: ValueType, span: Span) -> Option<Value> {
        let has = |wanted: fn(ValueType) -> bool| wanted(left) || wanted(right);
        let help = match () {
            () if has(|ty| ty == ValueType::String) => {
                "strings can be compared with each other by `==` and `!=`, and no more"
            }
            () if has(|ty| ty == ValueType::Entity) => {
                "an entity can be compared with another, or with `null`, by `==` and `!=`"
            }
            () if has(is_vector) && op.is_comparison() => "compare lengths or components: `length(a) < 5`, `a.x < b.x`",
            () if has(is_vector) => "vectors of one size can be added and subtracted, and scaled with `*` and `/`",
            () if has(|ty| ty == ValueType::Float) => "this operator is for ints; store the float in an int first",
            () => "these are two different enums",
        };
        let message = format!("`{}` cannot take {} and {}", symbol(op), self.type_name(left), self.type_name(right));
        self.fail(Diagnostic::error("type", message, span).help(help))
    }
}
