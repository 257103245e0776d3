//! The states, data and transitions as the host sees them. A state has the same number in the model and the outline.

use tickchart_program::{
    Annotation, BinaryOp, Expr, History, RegionId, Register, RegisterId, Role, StateId, TransitionId,
};

use super::captions;
use crate::draft::{Access, Draft};
use crate::fold;
use crate::scxml::model::{Action, Chart, ROOT, StateKind, Target, done_event};
use crate::scxml::types::Types;

/// Each child of a `<parallel>` is the only state of a region of its own.
pub fn add_states(chart: &Chart, draft: &mut Draft<'_>) {
    draft.state_mut(StateId::ROOT).name.clone_from(&chart.states[ROOT].name);
    draft.state_mut(StateId::ROOT).location = draft.sources.location(chart.states[ROOT].span);
    draft.builder.program.outline.is_named_by_file = !chart.has_name;
    for (index, state) in chart.states.iter().enumerate() {
        if let Some(parent) = state.parent {
            let id = StateId::new(parent);
            let region = match draft.state(id).regions.first() {
                _ if chart.is_parallel(parent) => draft.add_region(id, &format!("around {}", state.name), state.span),
                Some(region) => *region,
                None if parent == ROOT => draft.add_region(id, "", chart.states[ROOT].span),
                None => draft.add_region(id, &format!("in {}", chart.states[parent].name), chart.states[parent].span),
            };
            let id = draft.add_state(region, &state.name, state.name.clone(), state.span);
            if chart.is_parallel(parent) || first_child(chart, parent) == index {
                draft.set_initial(id);
            }
        }
        let (actions, declarations) =
            (captions::of_state(chart, index, draft.sources), captions::of_data(chart, index, draft.sources));
        let shown = draft.state_mut(StateId::new(index));
        shown.former_names.clone_from(&state.former_names);
        (shown.is_final, shown.actions, shown.declarations) = (state.kind == StateKind::Final, actions, declarations);
    }
}

/// The child that a state starts in while it has no history.
fn first_child(chart: &Chart, state: usize) -> usize {
    let target = match chart.states[state].initial.targets[0] {
        Target::History(history) if chart.histories[history].parent == state => {
            chart.histories[history].default.targets[0]
        }
        target => target,
    };
    chart.child_towards(state, chart.anchor(target))
}

/// The host may set any datum. Those that the chart assigns are outputs too.
pub fn add_data(chart: &Chart, types: &Types, draft: &mut Draft<'_>) -> Vec<RegisterId> {
    let declared = chart.data.iter().zip(&types.data).map(|(data, (ty, _))| {
        let register = draft.builder.register(Register::new(&data.name, *ty, Role::Data));
        draft.builder.identity(register).former_names.clone_from(&data.former_names);
        draft.expose(&data.name, register, Access::Input, data.span);
        register
    });
    let registers = declared.collect();
    let outline = &mut draft.builder.program.outline;
    for (_, action) in chart.actions() {
        if let Action::Assign(data, _) = action {
            outline.variables[*data].is_output = true;
        }
    }
    // Nothing could be proved of a counter that the game may overwrite in any tick.
    outline.annotations.extend(outline.variables.iter().filter(|it| it.is_output).map(|variable| Annotation {
        name: "assumeuntouched".to_owned(),
        values: vec![variable.name.clone()],
        is_referenced: false,
        location: variable.location,
    }));
    registers
}

/// A transition with several targets is shown as several.
pub fn add_transitions(chart: &Chart, draft: &mut Draft<'_>) -> Vec<Vec<TransitionId>> {
    let edges = chart.transitions.iter().map(|transition| {
        let trigger = captions::of_trigger(transition, draft.sources);
        let effects = captions::of_actions(chart, &transition.route.actions, draft.sources);
        let (events, mut first) = (captions::of_events(transition, draft.sources).unwrap_or_default(), None);
        let stay = transition.domain.is_none().then_some(Target::State(transition.source));
        let targets = transition.route.targets.iter().copied().chain(stay).map(|target| {
            let [source, end] = [transition.source, chart.anchor(target)].map(StateId::new);
            let id = draft.add_transition(source, end, trigger.clone(), transition.span);
            let edge = draft.transition_mut(id);
            (edge.effects, edge.is_immediate) = (effects.clone(), transition.descriptors.is_empty());
            (edge.events, edge.branch_of, edge.is_targetless) = (events.clone(), first, stay.is_some());
            first.get_or_insert(id);
            edge.history = match target {
                Target::State(_) => History::None,
                Target::History(history) if chart.histories[history].is_deep => History::Deep,
                Target::History(_) => History::Shallow,
            };
            id
        });
        targets.collect()
    });
    edges.collect()
}

pub fn regions<'d>(draft: &'d Draft<'_>, state: usize) -> &'d [RegionId] {
    &draft.state(StateId::new(state)).regions
}

/// The register that tells which child of a `<state>` is active.
pub fn child_register(draft: &Draft<'_>, state: usize) -> RegisterId {
    draft.region(regions(draft, state)[0]).register
}

pub fn number(draft: &Draft<'_>, state: usize) -> i32 {
    draft.state(StateId::new(state)).number
}

pub fn is_active(draft: &Draft<'_>, state: usize) -> Expr {
    match draft.state(StateId::new(state)).parent {
        Some(region) => fold::equals(draft.region(region).register, number(draft, state)),
        None => Expr::bool(true),
    }
}

/// Whether the active child of a state is final, or for a `<parallel>`, whether each child is done.
pub fn is_done(chart: &Chart, draft: &Draft<'_>, state: usize) -> Expr {
    let children = chart.states[state].children.iter();
    let joined = if chart.is_parallel(state) {
        fold::join(BinaryOp::And, children.map(|child| is_done(chart, draft, *child)))
    } else {
        let finals = children.filter(|child| chart.states[**child].kind == StateKind::Final);
        fold::join(BinaryOp::Or, finals.map(|child| is_active(draft, *child)))
    };
    joined.unwrap_or(Expr::bool(false))
}

/// Each event's name with one that it has had. Renaming a state renames the event that it is done.
pub fn former_events(chart: &Chart) -> Vec<(String, String)> {
    let renames = chart.states.iter().flat_map(|state| state.former_names.iter().map(move |former| (state, former)));
    let done = renames.map(|(state, former)| (done_event(state), format!("done.state.{former}")));
    chart.former_events.iter().cloned().chain(done).collect()
}
