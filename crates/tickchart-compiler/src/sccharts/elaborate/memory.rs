//! The operators that look at earlier ticks: `pre`, `val`, `->` and `fby`.

use tickchart_program::{Expr, Identity, Owner, RegisterId, Role, StateId, Stmt, Type, ValueType};

use super::assignments::Assignment;
use super::places::Use;
use super::scope::{Meaning, Place};
use super::values::Value;
use super::variables::{Purpose, Variable, VariableId};
use super::{Code, Elaborator, SiteKind};
use crate::sccharts::model::Ticks;
use crate::sccharts::syntax::ast::{self, ExprKind};
use crate::{Diagnostic, Span};

impl<'a> Elaborator<'a> {
    /// Follows a place inside any number of `pre` and `val`.
    pub(super) fn with_sampled(&mut self, expr: &'a ast::Expr, code: &mut Code, use_it: Use<'_, 'a>) -> Option<Value> {
        let (operand, when) = match &expr.bare().kind {
            ExprKind::Place(place) => return self.with_meaning(place, code, use_it),
            ExprKind::Pre(operand, when) => (operand, Some(when)),
            ExprKind::Val(operand) => (operand, None),
            _ => {
                let diagnostic = Diagnostic::error("type", "`pre` and `val` take a name, not a calculation", expr.span);
                return self
                    .fail(diagnostic.help("apply it to each name, `pre(a) + pre(b)`, or store the result first"));
            }
        };
        self.with_sampled(operand, code, &mut |this, meaning, code| {
            let meaning = match (meaning, when) {
                (Meaning::Place(place), Some(when)) => Meaning::Place(this.pre(place, when.as_deref(), expr.span)?),
                (Meaning::Place(place), None) => Meaning::Place(this.payload(place, operand.span)?),
                (Meaning::Constant(value), Some(_)) => {
                    let zero = Value::zero(value.ty);
                    let is_first = Expr::Read(this.first_reaction());
                    Meaning::Constant(this.choose(
                        is_first,
                        [(zero, Code::new()), (value, Code::new())],
                        expr.span,
                        code,
                    )?)
                }
                (other, _) => other,
            };
            use_it(this, meaning, code)
        })
    }

    fn pre(&mut self, place: Place, when: Option<&'a ast::Expr>, span: Span) -> Option<Place> {
        let variable = self.variable(place.variable);
        if variable.role == Role::Temporary {
            let diagnostic =
                Diagnostic::error("type", format!("`{}` does not last from tick to tick", variable.name), span);
            return self.fail(diagnostic.also(variable.span, "it belongs to this block").help("declare it in a state"));
        }
        if variable.starts_above_zero && self.site.kind == SiteKind::Equation && self.later_operands == 0 {
            let name = &variable.name;
            let diagnostic = Diagnostic::warning(
                "pre-ignores-initialiser",
                format!("in the first tick, `pre({name})` is zero"),
                span,
            )
            .also(variable.span, "not the start value given here");
            self.report.push(diagnostic.help(format!("to start from another value, write `start fby {name}`")));
        }
        let variable = match when {
            Some(when) => self.previous_when(place.variable, when)?,
            None => self.previous(place.variable),
        };
        Some(Place { variable, ..place })
    }

    fn new_memory(&mut self, of: VariableId, suffix: &str) -> VariableId {
        self.variable_mut(of).is_read = true;
        let memory = Variable { purpose: Purpose::Previous(of), ..self.variable(of).companion(suffix, Role::Data) };
        let memory = self.add_variable(memory);
        self.zero_on_entry(memory);
        memory
    }

    pub(super) fn previous(&mut self, of: VariableId) -> VariableId {
        if let Some(memory) = self.variable(of).previous {
            return memory;
        }
        let memory = self.new_memory(of, "pre");
        self.variable_mut(of).previous = Some(memory);
        let copy = self.copy_all(memory, Some(of));
        self.behaviour(self.variable(of).owner).remember.push(copy);
        memory
    }

    /// `pre(of, when)`. Each use has a memory of its own.
    fn previous_when(&mut self, of: VariableId, when: &'a ast::Expr) -> Option<VariableId> {
        let (owner, mut code) = (self.variable(of).owner, Code::new());
        let mut gate = match &when.bare().kind {
            ExprKind::Place(place) => self.meaning(place, &mut code)?,
            _ => Meaning::Broken,
        };
        match &mut gate {
            Meaning::Place(place) if self.variable(place.variable).role != Role::Temporary => {
                // A state's memories are filled as its next tick starts, when outer variables have moved on.
                if self.variable(place.variable).owner < owner {
                    place.variable = self.previous(place.variable);
                }
            }
            _ => {
                let diagnostic =
                    Diagnostic::error("type", "the condition of `pre` must be a variable or a signal", when.span);
                return self.fail(diagnostic.help("store the condition in a `bool`, and name that"));
            }
        }
        let gate = self.read(gate, when.span, &mut code)?;
        let gate = self.convert(gate, ValueType::Bool, when.span)?.into_cell();
        let memory = self.new_memory(of, "sampled");
        let copy = self.copy_all(memory, Some(of));
        self.behaviour(owner).remember.push(vec![Stmt::If(gate, copy, Vec::new())]);
        Some(memory)
    }

    /// The state whose first tick `->` and `fby` mean: for a transition, the one around its source.
    fn delay_scope(&self) -> StateId {
        let is_transition = matches!(self.site.kind, SiteKind::Trigger | SiteKind::Effect);
        self.parent(self.site.state).filter(|_| is_transition).unwrap_or(self.site.state)
    }

    /// True until the inside of the state being compiled has reacted once.
    pub(super) fn first_reaction(&mut self) -> RegisterId {
        let state = self.delay_scope();
        if let Some(flag) = self.behaviour(state).is_first_reaction {
            return flag;
        }
        let flag = self.hidden_register(state, ["first", ""], Type::Bool, Role::Data);
        self.on_entry(state, vec![Stmt::Assign(flag, Expr::bool(true))]);
        *self.behaviour(state).is_first_reaction.insert(flag)
    }

    pub(super) fn initially(
        &mut self,
        first: &'a ast::Expr,
        later: &'a ast::Expr,
        hint: Option<ValueType>,
        span: Span,
        code: &mut Code,
    ) -> Option<Value> {
        let is_first = Expr::Read(self.first_reaction());
        self.later_operands += 1;
        let value = self.conditional(Some(is_first), span, hint, first, Some(later), code);
        self.later_operands -= 1;
        value
    }

    /// `later` gets an equation of its own, whose previous value is read.
    pub(super) fn followed_by(
        &mut self,
        first: &'a ast::Expr,
        later: &'a ast::Expr,
        hint: Option<ValueType>,
        span: Span,
        code: &mut Code,
    ) -> Option<Value> {
        if !self.frames.is_empty() {
            let diagnostic = Diagnostic::error("misplaced", "`fby` cannot stand in a method or a block", span);
            return self.fail(diagnostic.help("compute it in a `dataflow` region, and read that variable here"));
        }
        let (state, mut first_code, mut stream) = (self.delay_scope(), Code::new(), None);
        let start = self.value(first, hint, &mut first_code);
        self.later_operands += 1;
        self.in_branch(state, SiteKind::Equation, Ticks::Reacting, |this, code| {
            let Some(value) = this.value(later, hint, code) else { return };
            let (name, key) = (this.quote(later.span), format!("{}#fby {}", this.state(state).key, this.quote(span)));
            let identity = Identity::new(Owner::State(state), format!("#{}", this.quote(span))).with_part("#fby");
            let variable = Variable { identity, ..Variable::new(&name, key, span, value.ty, Role::Data, state) };
            let variable = this.add_variable(variable);
            this.zero_on_entry(variable);
            let target = Meaning::Place(variable.into());
            stream = this
                .copy(target, Assignment::initialiser(span), Meaning::Constant(value), span, code)
                .map(|()| variable);
        });
        self.later_operands -= 1;
        let memory = self.previous(stream?);
        let before = self.read_at(&memory.into(), None, span);
        let is_first = Expr::Read(self.first_reaction());
        self.choose(is_first, [(start?, first_code), (before, Code::new())], span, code)
    }
}
