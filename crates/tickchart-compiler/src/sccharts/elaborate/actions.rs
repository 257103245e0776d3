//! A state's actions and its dataflow.

use rustc_hash::FxHashMap;
use tickchart_program::{BinaryOp, Expr, Role, StateId};

use super::assignments::Assignment;
use super::scope::Meaning;
use super::values::Value;
use super::{Code, Elaborator, SiteKind};
use crate::flow::NodeId;
use crate::sccharts::model::{Period, Suspend, Ticks};
use crate::sccharts::syntax::ast::{self, ActionKind, ExprKind, StatementKind};
use crate::{Diagnostic, Span};

impl<'a> Elaborator<'a> {
    pub(super) fn action(&mut self, state: StateId, action: &'a ast::Action) -> Option<()> {
        self.proceed(action.span)?;
        let text = self.text(action.span);
        self.outline().states[state.index()].actions.push(text);
        if let Some((_, span)) = action.trigger.as_ref().and_then(|trigger| trigger.count) {
            let diagnostic = Diagnostic::warning("count-delay", "a count delay on an action is ignored", span);
            self.report.push(diagnostic.help("only transitions count; here, count in a variable"));
        }
        let (is_immediate, is_weak) = (action.is_immediate, action.is_weak);
        match &action.kind {
            ActionKind::Entry | ActionKind::Exit | ActionKind::Resume => {
                let node = self.in_state(state, SiteKind::ActionEffect, |this| {
                    this.code(|this, code| this.guarded_effects(action, code))
                });
                let behaviour = self.behaviour(state);
                match (&action.kind, is_weak) {
                    (ActionKind::Entry, false) => behaviour.entry.push(node),
                    (ActionKind::Entry, true) => behaviour.weak_entry.push(node),
                    (ActionKind::Resume, _) => behaviour.resume.push(node),
                    (_, false) => behaviour.exit.push(node),
                    (_, true) => behaviour.weak_exit.push(node),
                }
            }
            ActionKind::During => {
                let ticks = if is_immediate { Ticks::UnlessDeferred } else { Ticks::AfterEntry };
                self.in_branch(state, SiteKind::ActionEffect, ticks, |this, code| this.guarded_effects(action, code));
            }
            ActionKind::Ode => self.in_branch(state, SiteKind::Equation, Ticks::UnlessDeferred, |this, code| {
                drop(this.ode(&action.effects[0], code))
            }),
            ActionKind::Suspend => {
                let condition = &action.trigger.as_ref()?.condition;
                let trigger = self.in_state(state, SiteKind::ActionTrigger, |this| {
                    this.computed(condition.span, |this, code| this.condition(condition, code))
                })?;
                self.behaviour(state).suspends.push(Suspend { trigger, is_immediate, is_weak });
            }
            ActionKind::Period { length, hard_reset } => {
                let ty = self.time.clock_type();
                let length = self.in_state(state, SiteKind::ActionTrigger, |this| {
                    this.computed(length.span, |this, code| {
                        let value = this.value_as(length, ty, code)?;
                        Some(this.simplify(value, length.span, code).into_cell())
                    })
                })?;
                self.time.first_clock.get_or_insert(action.span);
                let clock = self.hidden_register(state, ["period", ""], ty.cell_type(), Role::Clock);
                self.on_entry(state, vec![crate::fold::write(clock, None, Value::zero(ty).into_cell())]);
                self.behaviour(state).periods.push(Period { clock, length, is_immediate, hard_reset: *hard_reset });
            }
        }
        Some(())
    }

    fn guarded_effects(&mut self, action: &'a ast::Action, code: &mut Code) {
        let Some(trigger) = &action.trigger else { return self.effects(&action.effects, code) };
        self.site.kind = SiteKind::ActionTrigger;
        let condition = self.condition(&trigger.condition, code);
        self.site.kind = SiteKind::ActionEffect;
        let effects = self.code(|this, code| this.effects(&action.effects, code));
        code.extend(
            condition
                .map(|condition| self.flow.branch(condition, Some(trigger.condition.span), effects, NodeId::EMPTY)),
        );
    }

    /// `x += rate * deltaT`.
    fn ode(&mut self, equation: &'a ast::Statement, code: &mut Code) -> Option<Value> {
        let span = equation.span;
        let StatementKind::Assign(place, None, rate) = &equation.kind else {
            let diagnostic = Diagnostic::error("syntax", "an `ode` gives a rate of change with `=`", span);
            return self.fail(diagnostic.help("write `ode position = velocity`"));
        };
        let (rate, delta) = (self.value(rate, None, code)?, self.delta_variable(span));
        let delta = self.read_at(&delta.into(), None, span);
        let step = self.arithmetic(BinaryOp::Multiply, rate, delta, span, code)?;
        let how = Assignment { op: Some(BinaryOp::Add), target: place.span, span, is_initialiser: false };
        self.with_meaning(place, code, &mut |this, target, code| {
            this.copy(target, how, Meaning::Constant(step.clone()), span, code).map(|()| Value::NOTHING)
        })
    }

    pub(super) fn dataflow(&mut self, state: StateId, name: &str, equations: &'a [ast::Equation], once: bool) {
        self.behaviour(state).has_endless_dataflow |= !once;
        for run in equations.split_inclusive(|equation| !equation.before_next) {
            self.in_branch(state, SiteKind::Equation, Ticks::Reacting, |this, code| {
                let node = this.code(|this, code| {
                    for equation in run {
                        this.statement(&equation.assignment, false, code);
                    }
                });
                let condition = once.then(|| Expr::Read(this.first_reaction()));
                code.push(condition.map_or(node, |is_first| this.flow.branch(is_first, None, node, NodeId::EMPTY)));
            });
        }
        for equation in equations {
            let equation = self.outline_equation(name, &equation.assignment);
            self.outline().states[state.index()].equations.push(equation);
        }
        self.warn_of_copies(equations);
    }

    /// `old = x` beside `x = …` looks like the last statement of a loop in C, but copies the new `x`.
    fn warn_of_copies(&mut self, equations: &'a [ast::Equation]) {
        let runs = equations.split_inclusive(|equation| !equation.before_next).enumerate();
        let assignments: Vec<(usize, &ast::Place, Option<BinaryOp>, &ast::Expr, Span)> = runs
            .flat_map(|(run, equations)| equations.iter().map(move |equation| (run, &equation.assignment)))
            .filter_map(|(run, statement)| match &statement.kind {
                StatementKind::Assign(target, op, value) => Some((run, target, *op, value, statement.span)),
                _ => None,
            })
            .collect();
        let writers: FxHashMap<&str, (usize, Span)> = assignments
            .iter()
            .map(|(run, target, _, _, span)| (self.sources.slice(target.span), (*run, *span)))
            .collect();
        for (run, target, op, value, span) in assignments {
            let (copy, source) = (self.sources.slice(target.span), self.sources.slice(value.bare().span));
            let is_copy = op.is_none() && matches!(value.bare().kind, ExprKind::Place(_));
            let Some((writer_run, writer)) = writers.get(source).filter(|(other, _)| is_copy && *other != run) else {
                continue;
            };
            let lower = copy.to_ascii_lowercase();
            let sounds_old =
                ["prev", "old", "last"].iter().any(|word| lower.starts_with(word) || lower.ends_with(word));
            if sounds_old || (run < *writer_run && target.steps.is_empty() && !self.is_output(&target.name.text)) {
                let diagnostic = Diagnostic::warning(
                    "dataflow-order",
                    format!("`{copy}` gets this tick's `{source}`, not the previous tick's"),
                    span,
                )
                .also(*writer, "this runs first, wherever it is written")
                .help(format!("equations have no order; for the previous value, write `{copy} = pre({source})`"));
                self.report.push(diagnostic);
            }
        }
    }

    fn is_output(&mut self, name: &str) -> bool {
        let Some(lineage) = self.scope_at(self.scope).lineage.clone() else { return false };
        super::declarations::each_declared(&lineage.chart.body.members)
            .any(|declared| declared.declaration.modifiers.output && declared.name().text == name)
    }
}
