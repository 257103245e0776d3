//! A state's initialisers, actions and equations.

use tickchart_program::{ConditionKind, Expr, Role, StateId, Stmt};

use super::context::{Code, Context, Env};
use super::expressions::{probed, value};
use super::gates;
use super::memory::first_reaction;
use super::order::Phase;
use super::statements::effects;
use super::storage::{of_variable, zero_on_entry};
use super::temporaries::simplify;
use crate::analysis::sccharts::chart::{Action, Initialiser, Moment, SiteKind};
use crate::analysis::sccharts::typed::{self, Statement};
use crate::flow::NodeId;
use crate::fold;
use crate::sccharts::model::{Computed, Period, Stage, State, Suspend, Ticks};

fn stores_a_constant(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Assign(_, value) | Stmt::AssignAt(_, Expr::Constant(_), value) if fold::evaluate(value).is_some())
}

/// Constant start values need no scheduling, and those of the root are there before the first tick.
pub fn initialiser(cx: &mut Context, &Initialiser { state, ref assignment, owned }: &Initialiser) {
    cx.order.move_to(state, Phase::Taking);
    let (node, _) = cx.in_state(state, |cx, code| value(cx, Env::of(state, SiteKind::Declaration), assignment, code));
    let statements = cx.flow.statements(node).filter(|statements| statements.iter().all(stores_a_constant));
    let owned = owned.map(|variable| of_variable(cx, variable));
    let (Some(id), Some(statements)) = (owned, statements) else {
        owned.into_iter().for_each(|id| zero_on_entry(cx, id));
        return cx.state(state).start.push(node);
    };
    cx.storages[id].is_written = false;
    if state != StateId::ROOT {
        if !cx.storages[id].shape.is_empty() {
            zero_on_entry(cx, id);
        }
        return cx.on_entry(state, statements);
    }
    for statement in statements {
        match statement {
            Stmt::Assign(register, Expr::Constant(value)) => {
                cx.builder.program.registers[register.index()].reset = value
            }
            other => cx.model.init.push(other),
        }
    }
}

pub fn action(cx: &mut Context, state: StateId, action: &Action) {
    let in_trigger = Env::of(state, SiteKind::ActionTrigger);
    match *action {
        Action::Effects { moment, ref condition, ref effects } => {
            let step =
                |cx: &mut Context, code: &mut Code| guarded_effects(cx, state, condition.as_ref(), effects, code);
            let list: fn(&mut State) -> &mut Vec<NodeId> = match moment {
                Moment::During => return cx.in_branch(state, (Stage::Actions, Ticks::AfterEntry), step),
                Moment::ImmediateDuring => return cx.in_branch(state, (Stage::Actions, Ticks::UnlessDeferred), step),
                Moment::Entry => |state| &mut state.entry,
                Moment::WeakEntry => |state| &mut state.weak_entry,
                Moment::Exit => |state| &mut state.exit,
                Moment::WeakExit => |state| &mut state.weak_exit,
                Moment::Resume => |state| &mut state.resume,
            };
            cx.order.move_to(state, Phase::Taking);
            let (node, ()) = cx.in_state(state, step);
            list(cx.state(state)).push(node);
        }
        Action::Rate(ref update) => {
            cx.in_branch(state, (Stage::Actions, Ticks::UnlessDeferred), |cx, code| {
                value(cx, Env::of(state, SiteKind::Equation), update, code)
            });
        }
        Action::Suspend { ref condition, is_immediate, is_weak } => {
            cx.order.move_to(state, if is_weak { Phase::After } else { Phase::Before });
            let kind = if is_weak { ConditionKind::WeakSuspend } else { ConditionKind::Suspend };
            let trigger = probed(cx, in_trigger, condition, (state, kind));
            cx.state(state).suspends.push(Suspend { trigger, is_immediate, is_weak });
        }
        Action::Period { ref length, is_immediate, hard_reset } => {
            cx.order.move_to(state, Phase::Before);
            let (code, value) = cx.in_state(state, |cx, code| {
                let value = value(cx, in_trigger, length, code);
                simplify(cx, in_trigger, value, length.span, code).into_cell()
            });
            let (length, ty) = (Computed { code, value, span: length.span }, cx.timing.clock_type.cell_type());
            let clock = cx.hidden_register(state, ["period", ""], ty, Role::Clock);
            cx.on_entry(state, vec![Stmt::Assign(clock, Expr::Constant(ty.zero()))]);
            cx.state(state).periods.push(Period { clock, length, is_immediate, hard_reset });
        }
    }
}

fn guarded_effects(
    cx: &mut Context,
    state: StateId,
    condition: Option<&typed::Expr>,
    statements: &[Statement],
    code: &mut Code,
) {
    let env = Env::of(state, SiteKind::ActionEffect);
    let Some(condition) = condition else { return effects(cx, env, statements, code) };
    let test = gates::condition(cx, Env::of(state, SiteKind::ActionTrigger), condition, code);
    let (effects, ()) = cx.code(|cx, code| effects(cx, env, statements, code));
    code.push(cx.flow.branch(test, Some(condition.span), effects, NodeId::EMPTY));
}

pub fn equations(cx: &mut Context, state: StateId, equations: &[typed::Expr], is_once: bool) {
    let env = Env::of(state, SiteKind::Equation);
    cx.in_branch(state, (Stage::Regions, Ticks::Reacting), |cx, code| {
        let (node, ()) = cx.code(|cx, code| equations.iter().for_each(|equation| drop(value(cx, env, equation, code))));
        let is_first = is_once.then(|| first_reaction(cx, env));
        code.push(is_first.map_or(node, |is_first| cx.flow.branch(is_first, None, node, NodeId::EMPTY)));
    });
}
