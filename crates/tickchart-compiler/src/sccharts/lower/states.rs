//! Regions, states and transitions.

use rustc_hash::FxHashMap;
use tickchart_program::{ConditionKind, Expr, RegionId, Role, StateId, Stmt, TransitionKind, Type};

use super::context::{Context, Env};
use super::expressions::{computed, probed};
use super::order::Phase;
use super::statements::effects;
use crate::analysis::sccharts::chart::{self, SiteKind};
use crate::flow::{NodeId, Thread};
use crate::sccharts::model::{Arrival, Crossing, Region, State, Subject, SubjectKind, Transition};

pub fn add_region(cx: &mut Context, id: RegionId) {
    let region = &cx.outline().regions[id.index()];
    let (parent, name) = (region.parent, region.name.clone());
    let register = cx.hidden_register(parent, ["region ", &name], Type::Int, Role::State);
    cx.outline().regions[id.index()].register = register;
    cx.model.names.insert(register, Subject { name, kind: SubjectKind::Region });
    let (thread, ending) = (cx.flow.fork(cx.model.states[parent.index()].thread), cx.tables.regions[id.index()].ending);
    cx.model.regions.push(Region { thread, ending, ..Region::default() });
}

pub fn add_state(cx: &mut Context, id: StateId) {
    let outline = &cx.builder.program.outline;
    let mut thread = Thread::ROOT;
    if let Some(region) = outline.states[id.index()].parent {
        let (home, name) = (&outline.regions[region.index()], &outline.states[id.index()].name);
        // An anonymous region adds nothing to the key, so that adding one renames no state.
        let colon = if home.name.is_empty() { "" } else { ":" };
        let key = [&outline.states[home.parent.index()].key, "/", &home.name, colon, name].concat();
        cx.builder.spend(8);
        cx.outline().states[id.index()].key = cx.builder.unique_key(key);
        thread = cx.model.regions[region.index()].thread;
    }
    let chart::State { span, has_inside, has_endless_dataflow, keeps_running, is_broken, .. } =
        cx.tables.states[id.index()];
    cx.model.states.push(State {
        thread,
        span,
        has_inside,
        has_endless_dataflow,
        keeps_running,
        is_broken,
        ..State::default()
    });
}

/// The outermost states that a transition leaves and enters. They are in the innermost region that has both its ends.
fn outermost_ends(cx: &mut Context, source: StateId, target: StateId) -> (StateId, StateId) {
    let outline = &cx.builder.program.outline;
    let region_of = |state: StateId| outline.states[state.index()].parent;
    if region_of(source) == region_of(target) {
        return (source, target);
    }
    let entered: FxHashMap<_, _> = outline.self_and_ancestors(target).map(|state| (region_of(state), state)).collect();
    let ends = outline.self_and_ancestors(source).find_map(|left| Some((left, *entered.get(&region_of(left))?)));
    cx.builder.spend(entered.len());
    ends.unwrap_or((source, target))
}

pub fn transition(cx: &mut Context, checked: &chart::Transition) {
    let &chart::Transition { id, span, source, target, kind, is_immediate, history, deferral, .. } = checked;
    let (left, entered) = outermost_ends(cx, source, target);
    let in_trigger = Env { transition: id, ..Env::of(source, SiteKind::Trigger) };
    cx.order.move_to(source, if kind == TransitionKind::Abort { Phase::Before } else { Phase::After });
    // The connector before a branch goes by the branch's name.
    let from = &cx.outline().states[source.index()];
    let is_admission = from.is_hidden && from.is_connector && from.label.is_some();
    let trigger = checked.condition.as_ref().map(|condition| match is_admission {
        true => probed(cx, in_trigger, condition, (target, ConditionKind::Admission)),
        false => computed(cx, in_trigger, condition),
    });
    cx.order.move_to(left, Phase::Taking);
    let (effects, ()) =
        cx.in_state(left, |cx, code| effects(cx, Env::of(source, SiteKind::Effect), &checked.effects, code));
    let count = checked.count.map(|count| {
        let target = cx.outline().states[target.index()].name.clone();
        let counter = cx.hidden_register(source, ["count to ", &target], Type::Int, Role::Data);
        cx.on_entry(source, vec![Stmt::Assign(counter, Expr::int(0))]);
        (counter, count)
    });
    let arrival = Arrival::on_the_way((target, history, deferral), entered);
    let whole =
        Transition { id, span, kind, is_immediate, trigger, count, effects, target: entered, arrival, flag: None };
    let own = if left == source { whole } else { add_crossing(cx, source, left, whole) };
    cx.state(source).transitions.push(own);
}

/// Gives the source's part of a transition that also leaves the states around it, up to `left`.
fn add_crossing(cx: &mut Context, source: StateId, left: StateId, whole: Transition) -> Transition {
    let flag = cx.builder.temporary(Type::Bool);
    let between: Vec<StateId> = cx.outline().ancestors(source).take_while(|state| *state != left).collect();
    cx.builder.spend(between.len());
    between.into_iter().for_each(|state| cx.state(state).passing.push(flag));
    let rest = Transition { kind: TransitionKind::Go, trigger: None, count: None, ..whole };
    cx.state(left).crossings.push(Crossing { source, flag, rest });
    Transition { effects: NodeId::EMPTY, target: source, arrival: Arrival::default(), flag: Some(flag), ..whole }
}
