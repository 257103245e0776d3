//! Regions, states and transitions.

use tickchart_program::{Expr, RegionId, Role, StateId, Stmt, Type};

use super::context::{Context, Env};
use super::expressions::computed;
use super::statements::effects;
use crate::analysis::sccharts::chart::{self, SiteKind};
use crate::flow::Thread;
use crate::sccharts::model::{Arrival, Region, State, Subject, SubjectKind, Transition};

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
    let chart::State { span, has_inside, has_endless_dataflow, is_broken, .. } = cx.tables.states[id.index()];
    cx.model.states.push(State { thread, span, has_inside, has_endless_dataflow, is_broken, ..State::default() });
}

pub fn transition(cx: &mut Context, checked: &chart::Transition) {
    let &chart::Transition { id, span, source, target, kind, is_immediate, history, deferral, .. } = checked;
    let in_trigger = Env { transition: id, ..Env::of(source, SiteKind::Trigger) };
    let trigger = checked.condition.as_ref().map(|condition| computed(cx, in_trigger, condition));
    let (effects, ()) =
        cx.in_state(source, |cx, code| effects(cx, Env::of(source, SiteKind::Effect), &checked.effects, code));
    let count = checked.count.map(|count| {
        let target = cx.outline().states[target.index()].name.clone();
        let counter = cx.hidden_register(source, ["count to ", &target], Type::Int, Role::Data);
        cx.on_entry(source, vec![Stmt::Assign(counter, Expr::int(0))]);
        (counter, count)
    });
    let arrival = Arrival { history, deferral };
    cx.state(source).transitions.push(Transition {
        id,
        span,
        kind,
        is_immediate,
        trigger,
        count,
        effects,
        target,
        arrival,
    });
}
