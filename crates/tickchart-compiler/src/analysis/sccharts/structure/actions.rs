//! A state's actions and its dataflow.

use rustc_hash::FxHashMap;
use tickchart_program::BinaryOp;

use super::captions::outline_equation;
use super::tasks::refuse_weak_suspend;
use crate::analysis::sccharts::ast::{self, ActionKind, ExprKind, StatementKind};
use crate::analysis::sccharts::chart::{Action, Item, Moment, SiteKind};
use crate::analysis::sccharts::code::assignments::{Assignment, copy};
use crate::analysis::sccharts::code::expressions::{arithmetic, condition, value, value_as};
use crate::analysis::sccharts::code::gates::start_cooldown;
use crate::analysis::sccharts::code::places::{read, with_meaning};
use crate::analysis::sccharts::code::statements::{effect, effects};
use crate::analysis::sccharts::constants::define;
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::declarations::each_declared;
use crate::analysis::sccharts::scopes::Meaning;
use crate::analysis::sccharts::time::delta_variable;
use crate::analysis::sccharts::typed::{self, Expr, Keeping};
use crate::depth::Bounded;
use crate::{Diagnostic, Span};

/// One of the state that `env` is in.
pub fn action<'a>(cx: &mut Context<'a>, env: Env, written: &'a ast::Action) -> Option<()> {
    cx.proceed(written.span)?;
    let (state, text) = (env.site.state, cx.text(written.span));
    let shown = cx.outline.written_state(state);
    cx.outline.states[shown.index()].actions.push(text);
    if let Some((_, span)) = written.trigger.as_ref().and_then(|trigger| trigger.count) {
        let diagnostic = Diagnostic::warning("count-delay", "a count delay on an action is ignored", span);
        cx.report.push(diagnostic.help("only transitions count; here, count in a variable"));
    }
    let (is_immediate, is_weak, in_trigger) =
        (written.is_immediate, written.is_weak, env.at(state, SiteKind::ActionTrigger));
    let condition = written.trigger.as_ref().map(|trigger| condition(cx, in_trigger, &trigger.condition));
    let with_effects = |cx: &mut Context<'a>, moment: Moment, condition: Option<Option<Expr>>| {
        let effects = effects(cx, env.at(state, SiteKind::ActionEffect), &written.effects);
        Some(Action::Effects { moment, condition: condition.map_or(Some(None), |checked| checked.map(Some))?, effects })
    };
    let action = match &written.kind {
        ActionKind::Entry => with_effects(cx, if is_weak { Moment::WeakEntry } else { Moment::Entry }, condition)?,
        ActionKind::Exit => with_effects(cx, if is_weak { Moment::WeakExit } else { Moment::Exit }, condition)?,
        ActionKind::Resume => with_effects(cx, Moment::Resume, condition)?,
        ActionKind::During => {
            with_effects(cx, if is_immediate { Moment::ImmediateDuring } else { Moment::During }, condition)?
        }
        ActionKind::Ode => Action::Rate(ode(cx, env.at(state, SiteKind::Equation), &written.effects[0])?),
        ActionKind::Suspend => {
            let condition = condition??;
            if is_weak {
                refuse_weak_suspend(cx, state, written.span)?;
            }
            let first = &mut cx.state(state).suspended_by;
            *first = first.or((!is_weak).then_some(condition.span));
            Action::Suspend { condition, is_immediate, is_weak }
        }
        ActionKind::Period { length, hard_reset } => {
            let length = value_as(cx, in_trigger, length, cx.time.clock_type())?;
            cx.time.first_clock.get_or_insert(written.span);
            Action::Period { length, is_immediate, hard_reset: *hard_reset }
        }
    };
    cx.items.push(Item::Action(state, action));
    Some(())
}

/// Has the branch that `env` is in start its cooldown as it is left.
pub fn cooldown<'a>(cx: &mut Context<'a>, env: Env, clause: &'a ast::Cooldown) -> Option<()> {
    let start = start_cooldown(cx, env.at(env.site.state, SiteKind::ActionEffect), clause)?;
    let effects = vec![typed::Statement { kind: typed::StatementKind::Effect(start), span: clause.span }];
    cx.items.push(Item::Action(env.site.state, Action::Effects { moment: Moment::Exit, condition: None, effects }));
    Some(())
}

/// `x += rate * deltaT`.
fn ode<'a>(cx: &mut Context<'a>, env: Env, equation: &'a ast::Statement) -> Option<Expr> {
    let (span, mut before) = (equation.span, Vec::new());
    let StatementKind::Assign(place, None, rate) = &equation.kind else {
        let diagnostic = Diagnostic::error("syntax", "an `ode` gives a rate of change with `=`", span);
        return cx.fail(diagnostic.help("write `ode position = velocity`"));
    };
    let (rate, delta) = (value(cx, env, rate, None)?, delta_variable(cx, span));
    let delta = read(cx, env, Meaning::Place(delta.into()), span)?;
    let step = arithmetic(cx, BinaryOp::Multiply, [rate, delta], span)?;
    let step = Meaning::Constant(define(cx, step, Keeping::Formula, &mut before));
    let how = Assignment { op: Some(BinaryOp::Add), target: place.span, span, is_initialiser: false };
    Some(with_meaning(cx, env, place, &mut |cx, target| copy(cx, env, target, how, step.clone(), span))?.after(before))
}

pub fn dataflow<'a>(cx: &mut Context<'a>, env: Env, name: &str, equations: &'a [ast::Equation], once: bool) {
    let state = env.site.state;
    cx.state(state).has_endless_dataflow |= !once;
    for run in equations.split_inclusive(|equation| !equation.before_next) {
        let run = run.iter().filter_map(|it| effect(cx, env.at(state, SiteKind::Equation), &it.assignment)).collect();
        cx.items.push(Item::Equations(state, run, once));
    }
    for equation in equations {
        let equation = outline_equation(cx, name, &equation.assignment);
        cx.outline.states[state.index()].equations.push(equation);
    }
    if !cx.tables.is_in_order {
        warn_of_copies(cx, env, equations);
    }
}

/// `old = x` beside `x = …` looks like the last statement of a loop in C, but copies the new `x`.
fn warn_of_copies(cx: &mut Context, env: Env, equations: &[ast::Equation]) {
    let runs = equations.split_inclusive(|equation| !equation.before_next).enumerate();
    let assignments: Vec<(usize, &ast::Place, Option<BinaryOp>, &ast::Expr, Span)> = runs
        .flat_map(|(run, equations)| equations.iter().map(move |equation| (run, &equation.assignment)))
        .filter_map(|(run, statement)| match &statement.kind {
            StatementKind::Assign(target, op, value) => Some((run, target, *op, value, statement.span)),
            _ => None,
        })
        .collect();
    let writers: FxHashMap<&str, (usize, Span)> =
        assignments.iter().map(|(run, target, _, _, span)| (cx.sources.slice(target.span), (*run, *span))).collect();
    for (run, target, op, value, span) in assignments {
        let (copy, source) = (cx.sources.slice(target.span), cx.sources.slice(value.bare().span));
        let is_copy = op.is_none() && matches!(value.bare().kind, ExprKind::Place(_));
        let Some((writer_run, writer)) = writers.get(source).filter(|(other, _)| is_copy && *other != run) else {
            continue;
        };
        let lower = copy.to_ascii_lowercase();
        let sounds_old = ["prev", "old", "last"].iter().any(|word| lower.starts_with(word) || lower.ends_with(word));
        if sounds_old || (run < *writer_run && target.steps.is_empty() && !is_output(cx, env, &target.name.text)) {
            let message = format!("`{copy}` gets this tick's `{source}`, not the previous tick's");
            let diagnostic = Diagnostic::warning("dataflow-order", message, span)
                .also(*writer, "this runs first, wherever it is written")
                .help(format!("equations have no order; for the previous value, write `{copy} = pre({source})`"))
                .rewrite(value.span, format!("pre({source})"));
            cx.report.push(diagnostic);
        }
    }
}

fn is_output(cx: &Context, env: Env, name: &str) -> bool {
    let mut declared = cx.scopes[env.scope].users.iter().flat_map(|user| each_declared(&user.chart.body.members));
    declared.any(|declared| declared.declaration.modifiers.output && declared.name().text == name)
}
