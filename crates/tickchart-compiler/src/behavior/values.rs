//! The registers of variables, and the code of expressions.

use tickchart_program::{
    BinaryOp, Block, Constant, Expr, FaultKind, ProbeId, Register, RegisterId, Role, Stmt, Type, UnaryOp,
};

use crate::analysis::behavior::script::{self, ExprKind, Variable, VariableId};
use crate::draft::{Access, Draft, brief, when};
use crate::{Span, fold};

pub struct Values<'a, 'd> {
    pub draft: &'a mut Draft<'d>,
    pub variables: &'a [Variable],
    /// For each variable.
    pub registers: Vec<Option<RegisterId>>,
    /// [`Script::guard_parts`](super::steps::Script::guard_parts).
    pub guard_parts: Vec<Span>,
}

impl Values<'_, '_> {
    /// An input or an output gets its register when it is first named.
    pub fn register(&mut self, id: VariableId) -> RegisterId {
        *self.registers[id.0].get_or_insert_with(|| {
            let Variable { name, span, former_names, ty, access, .. } = &self.variables[id.0];
            let register = self.draft.builder.register(Register::new(name, *ty, Role::Data));
            self.draft.builder.identity(register).former_names.clone_from(former_names);
            self.draft.expose(name, register, access.unwrap_or(Access::Read), *span);
            register
        })
    }

    /// The condition of an `if`, with a probe on each operand of `and` and `or`.
    pub fn guard(&mut self, condition: &script::Expr, code: &mut Block) -> Expr {
        // The test before a division depends on the operands to its left, so such a condition stays whole.
        let divides = condition.any(|part| matches!(part, ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _)));
        self.probed(condition, !divides, code)
    }

    fn probed(&mut self, condition: &script::Expr, splits: bool, code: &mut Block) -> Expr {
        if splits && let ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), operands) = &condition.kind {
            let [left, right] = operands.each_ref().map(|operand| self.probed(operand, splits, code));
            return fold::binary(*op, left, right);
        }
        let part = self.value(condition, code);
        self.guard_parts.push(condition.span);
        Expr::Probe(ProbeId::new(self.guard_parts.len() - 1), Box::new(part))
    }

    /// `code` gets what must run first.
    pub fn value(&mut self, expr: &script::Expr, code: &mut Block) -> Expr {
        self.draft.builder.spend(usize::from(!matches!(expr.kind, ExprKind::Convert(_))));
        match &expr.kind {
            ExprKind::Constant(constant) => Expr::Constant(*constant),
            ExprKind::String(text) => Expr::Constant(Constant::String(self.draft.builder.string(text))),
            ExprKind::Read(variable) => Expr::Read(self.register(*variable)),
            ExprKind::Convert(inner) => match (self.value(inner, code), expr.ty) {
                (value, Type::Bool) => value.binary(BinaryOp::NotEqual, Expr::Constant(inner.ty.zero())),
                (value, Type::Int) => value.unary(UnaryOp::ToInt),
                (value, _) => fold::unary(UnaryOp::ToFloat, value),
            },
            ExprKind::Not(operand) => fold::not(self.value(operand, code)),
            ExprKind::Negate(operand) => fold::unary(UnaryOp::Negate, self.value(operand, code)),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), operands) => self.logic(*op, operands, code),
            ExprKind::Binary(op, operands) => {
                let [left, mut right] = operands.each_ref().map(|operand| self.value(operand, code));
                if expr.ty == Type::Int && matches!(op, BinaryOp::Divide | BinaryOp::Remainder) {
                    right = self.checked_divisor(right, expr.span, code);
                }
                fold::binary(*op, left, right)
            }
        }
    }

    /// The right side raises its faults only if it decides the result.
    fn logic(&mut self, op: BinaryOp, [left, right]: &[script::Expr; 2], code: &mut Block) -> Expr {
        let mut checks = Block::new();
        let (mut left, right) = (self.value(left, code), self.value(right, &mut checks));
        if !checks.is_empty() {
            left = self.keep(left, Type::Bool, code);
            self.draft.builder.spend(checks.len());
            // The result reads the temporaries whichever side decides it.
            let (temporaries, faults) = checks.into_iter().partition(|check| matches!(check, Stmt::Assign(..)));
            code.extend::<Block>(temporaries);
            code.extend(when(if op == BinaryOp::And { left.clone() } else { fold::not(left.clone()) }, faults));
        }
        fold::binary(op, left, right)
    }

    /// A value that is cheap to copy. A constant stays one, since a start value can have no temporaries.
    fn keep(&mut self, value: Expr, ty: Type, code: &mut Block) -> Expr {
        if matches!(value, Expr::Read(_)) || fold::evaluate(&value).is_some() {
            return value;
        }
        let temporary = self.draft.builder.temporary(ty);
        code.push(Stmt::Assign(temporary, value));
        Expr::Read(temporary)
    }

    fn checked_divisor(&mut self, divisor: Expr, span: Span, code: &mut Block) -> Expr {
        if matches!(divisor, Expr::Constant(_)) && divisor != Expr::int(0) {
            return divisor;
        }
        let divisor = self.keep(divisor, Type::Int, code);
        let message = format!("`{}` divides by zero", brief(self.draft.sources.slice(span)));
        let fault = Stmt::Fault(self.draft.fault(FaultKind::DivisionByZero, message, span));
        code.extend(when(fold::binary(BinaryOp::Equal, divisor.clone(), Expr::int(0)), vec![fault]));
        divisor
    }
}
