//! Start values and constants.

use tickchart_program::{Constant, Expr, Role, StateId, Stmt, ValueType};

use super::assignments::Assignment;
use super::declarations::Declared;
use super::scope::{Meaning, ScopeId};
use super::values::Value;
use super::variables::{Purpose, VariableId};
use super::{Code, Elaborator, SiteKind};
use crate::sccharts::syntax::ast::{self, ExprKind};
use crate::{Diagnostic, fold};

pub struct Initialiser<'a> {
    declared: Declared<'a>,
    value: &'a ast::Expr,
    scope: ScopeId,
    /// The state whose entry runs it.
    state: StateId,
    target: Meaning<'a>,
    /// The target, if it belongs to that state.
    owned: Option<VariableId>,
    is_host_input: bool,
}

impl<'a> Initialiser<'a> {
    pub fn new(declared: Declared<'a>, value: &'a ast::Expr, scope: ScopeId, state: StateId) -> Self {
        Self { declared, value, scope, state, target: Meaning::Broken, owned: None, is_host_input: false }
    }

    pub fn of(self, target: Meaning<'a>) -> Self {
        Self { target, ..self }
    }

    pub fn own(&mut self, variable: VariableId, owner: StateId, is_host: bool) {
        (self.owned, self.state) = (Some(variable), owner);
        self.is_host_input = is_host && self.declared.declaration.modifiers.input;
    }
}

fn assigned_value(statement: &Stmt) -> Option<&Expr> {
    match statement {
        Stmt::Assign(_, value) | Stmt::AssignAt(_, Expr::Constant(_), value) => Some(value),
        _ => None,
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn initialise(&mut self, initialiser: Initialiser<'a>) -> Option<()> {
        let Initialiser { declared, value, scope, state, target, owned, is_host_input } = initialiser;
        let how =
            Assignment { span: declared.name().span.to(value.span), ..Assignment::initialiser(declared.name().span) };
        let node = self.in_scope(scope, |this| {
            this.in_state(state, SiteKind::Declaration, |this| {
                this.code(|this, code| this.assign(target, how, value, code))
            })
        });
        let statements = self.flow.statements(node).filter(|statements| {
            statements.iter().all(|statement| assigned_value(statement).and_then(fold::evaluate).is_some())
        });
        let (Some(id), Some(statements)) = (owned, statements) else {
            if is_host_input {
                let message = format!("the start value of the input `{}` is not constant", declared.name().text);
                let help = "it holds before the first tick, so it can only use literals and constants";
                return self.fail(Diagnostic::error("not-constant", message, value.span).help(help));
            }
            owned.inspect(|id| self.zero_on_entry(*id));
            self.behaviour(state).start.push(node);
            return Some(());
        };

        let values: Vec<Constant> = statements.iter().filter_map(assigned_value).filter_map(fold::evaluate).collect();
        let variable = self.variable_mut(id);
        let is_data = variable.purpose == Purpose::Data;
        variable.starts_above_zero =
            is_data && !is_host_input && values.iter().any(|value| *value != value.ty().zero());
        variable.is_written = false;
        let (is_whole, is_parameter) = (variable.shape.is_empty(), variable.role == Role::Parameter);
        if is_parameter {
            self.check_default(id, &values, value.span);
        }
        if state != StateId::ROOT {
            if !is_whole {
                self.zero_on_entry(id);
            }
            self.on_entry(state, statements);
            return Some(());
        }
        for statement in statements {
            match statement {
                Stmt::Assign(register, Expr::Constant(value)) => {
                    self.builder.program.registers[register.index()].reset = value
                }
                other => self.model.init.push(other),
            }
        }
        Some(())
    }

    /// The meaning of `const`. Elements that a list leaves out are zero.
    pub(super) fn constant(&mut self, ty: ValueType, shape: &[u32], value: &'a ast::Expr) -> Option<Meaning<'a>> {
        let mut code = Code::new();
        let Some((length, inner)) = shape.split_first() else {
            let constant = self.value_as(value, ty, &mut code)?;
            if !code.is_empty() {
                let diagnostic =
                    Diagnostic::error("not-constant", "this cannot be worked out when compiling", value.span);
                return self.fail(diagnostic.help("remove `const`, so that it is a variable with a start value"));
            }
            return Some(Meaning::Constant(constant));
        };
        let length = *length as usize;
        let mut elements: Vec<Meaning> = match &value.bare().kind {
            ExprKind::List(items) => {
                self.check_count(items.len(), length, value.span)?;
                let element = |item: &'a Option<ast::Expr>| {
                    item.as_ref().map_or(Some(zeros(ty, inner)), |item| self.constant(ty, inner, item))
                };
                items.iter().map(element).collect::<Option<_>>()?
            }
            ExprKind::Range(first, last) if inner.is_empty() && ty == ValueType::Int => {
                self.range(first, last, length, value.span)?
            }
            _ => vec![self.constant(ty, inner, value)?; length],
        };
        self.builder.spend(length);
        elements.resize(length, zeros(ty, inner));
        Some(Meaning::Elements(elements.into()))
    }
}

fn zeros<'a>(ty: ValueType, shape: &[u32]) -> Meaning<'a> {
    let element = Meaning::Constant(Value::zero(ty));
    shape.iter().rev().fold(element, |element, length| Meaning::Elements(vec![element; *length as usize].into()))
}
