//! Variables, and the types of expressions.

use rustc_hash::FxHashMap;
use tickchart_program::{
    BinaryOp, Block, Constant, Expr, FaultKind, ProbeId, Register, RegisterId, Role, Stmt, Type, UnaryOp,
};

use super::ast::{Expression, ExpressionKind, Name};
use crate::draft::{Access, Draft, brief, when};
use crate::report::Report;
use crate::suggest::closest;
use crate::{Diagnostic, Span, fold};

/// Looking for slips among more names than this is slow.
const MOST_COMPARED: usize = 512;

#[derive(Clone, Copy)]
pub struct Variable {
    pub register: RegisterId,
    pub is_input: bool,
    /// Where it is declared; `None` for an input that is only read.
    pub declared: Option<Span>,
}

pub struct Values<'a, 'd> {
    pub draft: &'a mut Draft<'d>,
    pub report: &'a mut Report,
    pub globals: FxHashMap<&'a str, Variable>,
    /// Those of the present behavior.
    pub locals: FxHashMap<&'a str, Variable>,
    /// A declaration of each name that is local to some behavior.
    pub all_locals: FxHashMap<&'a str, Span>,
    /// The first name that a variable or a behavior had, so that renaming it changes no statement for saves.
    pub first_names: FxHashMap<&'a str, &'a str>,
    /// [`Script::guard_parts`](super::steps::Script::guard_parts).
    pub guard_parts: Vec<Span>,
}

pub const fn type_word(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "a bool",
        Type::Int => "an integer",
        Type::Float => "a float",
        Type::String | Type::Entity => "a string",
    }
}

const fn is_number(ty: Type) -> bool {
    matches!(ty, Type::Int | Type::Float)
}

fn to_float(value: Expr, ty: Type) -> Expr {
    match value {
        Expr::Constant(Constant::Int(number)) => Expr::float(number.into()),
        _ if ty == Type::Int => value.unary(UnaryOp::ToFloat),
        _ => value,
    }
}

fn divides(expression: &Expression) -> bool {
    match &expression.kind {
        ExpressionKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, ..) => true,
        ExpressionKind::Binary(_, left, right) => divides(left) || divides(right),
        ExpressionKind::Not(operand) | ExpressionKind::Negate(operand) => divides(operand),
        _ => false,
    }
}

impl<'a> Values<'a, '_> {
    pub fn find(&self, name: &str) -> Option<Variable> {
        self.locals.get(name).or_else(|| self.globals.get(name)).copied()
    }

    pub fn type_of(&self, register: RegisterId) -> Type {
        self.draft.builder.program.registers[register.index()].ty
    }

    fn near_miss(&self, name: &str) -> Option<&'a str> {
        let declared = self.locals.iter().chain(&self.globals).filter(|(_, variable)| variable.declared.is_some());
        closest(name, declared.map(|(name, _)| *name))
    }

    /// Says what an undeclared name may have been meant for.
    fn explain(&self, diagnostic: Diagnostic, name: &str) -> Result<Diagnostic, Diagnostic> {
        if let Some(local) = self.all_locals.get(name) {
            let help = "a behavior's variables are its own, and each is known from its declaration on";
            return Ok(diagnostic.also(*local, "this one cannot be seen from there").help(help));
        }
        let is_few = self.locals.len() + self.globals.len() <= MOST_COMPARED;
        match is_few.then(|| self.near_miss(name)).flatten() {
            Some(meant) => Ok(diagnostic.help(format!("did you mean `{meant}`?"))),
            None => Err(diagnostic),
        }
    }

    fn read(&mut self, name: &'a str, span: Span) -> RegisterId {
        if let Some(variable) = self.find(name) {
            return variable.register;
        }
        let message = format!("`{}` is not declared, so it is a float input", brief(name));
        if let Ok(warning) = self.explain(Diagnostic::warning("implicit-input", message, span), name) {
            self.report.push(warning);
        }
        let register = self.draft.builder.register(Register::new(name, Type::Float, Role::Data));
        self.draft.expose(name, register, Access::Input, span);
        self.globals.insert(name, Variable { register, is_input: true, declared: None });
        register
    }

    /// The register that `set` writes.
    pub fn writable(&mut self, Name { text, span }: &Name) -> Option<RegisterId> {
        let name = brief(text);
        let error = match self.find(text) {
            Some(Variable { register, is_input: false, .. }) => return Some(register),
            Some(Variable { declared: Some(declared), .. }) => {
                Diagnostic::error("not-assignable", format!("`{name}` is an input, which only the game sets"), *span)
                    .also(declared, "it is declared here")
                    .help("make it an `output`, or copy it to a variable")
            }
            _ => {
                let error = Diagnostic::error("unknown-name", format!("`{name}` is not declared"), *span);
                let help = format!("declare it under `variable`, as in `float {name}`, or as `output float {name}`");
                self.explain(error, text).unwrap_or_else(|error| error.help(help))
            }
        };
        self.report.push(error);
        None
    }

    /// Numbers convert to each other, a float by truncating. `code` gets what must run first.
    pub fn converted(&mut self, expression: &'a Expression, wanted: Type, code: &mut Block) -> Option<Expr> {
        let (value, found) = self.value(expression, code)?;
        match (found, wanted) {
            _ if found == wanted => Some(value),
            (Type::Int, Type::Float) => Some(to_float(value, found)),
            (Type::Float, Type::Int) => Some(value.unary(UnaryOp::ToInt)),
            _ => {
                let message = format!("this is {}, but {} is needed", type_word(found), type_word(wanted));
                let error = self.blame_input(Diagnostic::error("type", message, expression.span), expression, wanted);
                self.report.push(error);
                None
            }
        }
    }

    /// Adds help if `expression` has the wrong type only because it is not declared.
    fn blame_input(&self, diagnostic: Diagnostic, expression: &Expression, wanted: Type) -> Diagnostic {
        match &expression.kind {
            ExpressionKind::Name(name) if self.find(name).is_some_and(|variable| variable.declared.is_none()) => {
                let ty = type_word(wanted).rsplit(' ').next().unwrap_or_default();
                diagnostic.help(format!("an undeclared name is a float; declare `input {ty} {}`", brief(name)))
            }
            _ => diagnostic,
        }
    }

    /// The condition of an `if`, with a probe on each operand of `and` and `or`.
    pub fn guard(&mut self, expression: &'a Expression, code: &mut Block) -> Option<Expr> {
        // The test before a division depends on the operands to its left, so such a condition stays whole.
        self.probed(expression, !divides(expression), code)
    }

    fn probed(&mut self, expression: &'a Expression, splits: bool, code: &mut Block) -> Option<Expr> {
        if splits && let ExpressionKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) = &expression.kind {
            let (left, right) = (self.probed(left, splits, code), self.probed(right, splits, code));
            return Some(fold::binary(*op, left?, right?));
        }
        let part = self.condition(expression, code)?;
        self.guard_parts.push(expression.span);
        Some(Expr::Probe(ProbeId::new(self.guard_parts.len() - 1), Box::new(part)))
    }

    /// A number holds unless it is 0.
    pub fn condition(&mut self, expression: &'a Expression, code: &mut Block) -> Option<Expr> {
        let ((value, ty), span) = (self.value(expression, code)?, expression.span);
        if is_number(ty) {
            let warning = Diagnostic::warning("type", format!("this is {}, used as a condition", type_word(ty)), span);
            self.report.push(self.blame_input(warning.help("it holds unless it is 0"), expression, Type::Bool));
            return Some(value.binary(BinaryOp::NotEqual, Expr::Constant(ty.zero())));
        } else if ty != Type::Bool {
            let error = Diagnostic::error("type", "this is a string, but a condition is needed", span);
            self.report.push(error.help("compare it, as in `name != \"\"`"));
        }
        (ty == Type::Bool).then_some(value)
    }

    pub fn value(&mut self, expression: &'a Expression, code: &mut Block) -> Option<(Expr, Type)> {
        self.draft.builder.spend(1);
        Some(match &expression.kind {
            ExpressionKind::Bool(truth) => (Expr::bool(*truth), Type::Bool),
            ExpressionKind::Int(number) => (Expr::int(*number), Type::Int),
            ExpressionKind::Float(number) => (Expr::float(*number), Type::Float),
            ExpressionKind::String(text) => {
                (Expr::Constant(Constant::String(self.draft.builder.string(text))), Type::String)
            }
            ExpressionKind::Name(name) => {
                let register = self.read(name, expression.span);
                (Expr::Read(register), self.type_of(register))
            }
            ExpressionKind::Not(operand) => (fold::not(self.condition(operand, code)?), Type::Bool),
            ExpressionKind::Negate(operand) => {
                let (value, ty) = self.value(operand, code)?;
                if !is_number(ty) {
                    let message = format!("this is {}, but a number is needed", type_word(ty));
                    self.report.push(Diagnostic::error("type", message, operand.span));
                    return None;
                }
                (fold::unary(UnaryOp::Negate, value), ty)
            }
            ExpressionKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                (self.logic(*op, left, right, code)?, Type::Bool)
            }
            ExpressionKind::Binary(op, left, right) => self.binary(*op, left, right, expression.span, code)?,
        })
    }

    /// The right side raises its faults only if it decides the result.
    fn logic(&mut self, op: BinaryOp, left: &'a Expression, right: &'a Expression, code: &mut Block) -> Option<Expr> {
        let mut checks = Block::new();
        let (left, right) = (self.condition(left, code), self.condition(right, &mut checks));
        let (mut left, right) = (left?, right?);
        if !checks.is_empty() {
            left = self.keep(left, Type::Bool, code);
            self.draft.builder.spend(checks.len());
            // The result reads the temporaries whichever side decides it.
            let (temporaries, faults) = checks.into_iter().partition(|check| matches!(check, Stmt::Assign(..)));
            code.extend::<Block>(temporaries);
            code.extend(when(if op == BinaryOp::And { left.clone() } else { fold::not(left.clone()) }, faults));
        }
        Some(fold::binary(op, left, right))
    }

    /// A value that costs nothing to copy.
    fn keep(&mut self, value: Expr, ty: Type, code: &mut Block) -> Expr {
        if let Expr::Constant(_) | Expr::Read(_) = value {
            return value;
        }
        let temporary = self.draft.builder.temporary(ty);
        code.push(Stmt::Assign(temporary, value));
        Expr::Read(temporary)
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        left: &'a Expression,
        right: &'a Expression,
        span: Span,
        code: &mut Block,
    ) -> Option<(Expr, Type)> {
        let (a, b) = (self.value(left, code), self.value(right, code));
        let ((a, a_type), (b, b_type)) = (a?, b?);
        let (a, mut b, ty) = match is_number(a_type) && is_number(b_type) && a_type != b_type {
            true => (to_float(a, a_type), to_float(b, b_type), Some(Type::Float)),
            false => (a, b, (a_type == b_type).then_some(a_type)),
        };
        let Some(result) = ty.and_then(|ty| op.result(ty)) else {
            let verb = if op.is_comparison() { "compare" } else { "calculate with" };
            let message = format!("this cannot {verb} {} and {}", type_word(a_type), type_word(b_type));
            let mut error = Diagnostic::error("type", message, span);
            if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
                error = self.blame_input(self.blame_input(error, left, b_type), right, a_type);
            } else if op == BinaryOp::Add && [a_type, b_type].contains(&Type::String) {
                error = error.help("strings cannot be joined; `log` takes several arguments, with commas");
            }
            if op.is_comparison() && matches!(left.kind, ExpressionKind::Binary(inner, ..) if inner.is_comparison()) {
                error = error.help("write `a < b < c` as `a < b and b < c`");
            }
            self.report.push(error);
            return None;
        };
        if result == Type::Int && matches!(op, BinaryOp::Divide | BinaryOp::Remainder) {
            b = self.checked_divisor(b, span, code);
        }
        Some((fold::binary(op, a, b), result))
    }

    fn checked_divisor(&mut self, divisor: Expr, span: Span, code: &mut Block) -> Expr {
        if divisor == Expr::int(0) {
            let warning = Diagnostic::warning("division-by-zero", "this divides an integer by zero", span);
            self.report.push(warning.help("when it runs, the result is 0 and the instance gets a fault"));
        } else if let Expr::Constant(_) = divisor {
            return divisor;
        }
        let divisor = self.keep(divisor, Type::Int, code);
        let message = format!("`{}` divides by zero", brief(self.draft.sources.slice(span)));
        let fault = Stmt::Fault(self.draft.fault(FaultKind::DivisionByZero, message, span));
        code.extend(when(fold::binary(BinaryOp::Equal, divisor.clone(), Expr::int(0)), vec![fault]));
        divisor
    }
}
