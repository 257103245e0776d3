//! The outline's tree of states and regions, and what points into it.

use super::{
    Check, InvalidProgram, check_location, check_routine_ids, each, ensure, entry, register_of, unique, within,
};
use crate::{Dispatch, Handler, Program, Region, RegionId, RegisterId, Role, State, StateId, Type};

pub(super) fn check(program: &Program) -> Result<(), InvalidProgram> {
    let outline = &program.outline;
    within("outline", entry("state", &outline.states, StateId::ROOT.index()).map(drop))?;
    within("phase", check_int(program, outline.phase, Role::State))?;
    each("state", &outline.states, |index, state| check_state(program, StateId::new(index), state))?;
    within("states", unique("key", outline.states.iter().map(|state| &state.key)))?;
    each("region", &outline.regions, |index, region| check_region(program, RegionId::new(index), region))?;
    within("regions", check_region_table(program))?;
    each("transition", &outline.transitions, |_, transition| {
        entry("state", &outline.states, transition.source.index())?;
        entry("state", &outline.states, transition.target.index())?;
        transition.branch_of.map(|first| entry("transition", &outline.transitions, first.index())).transpose()?;
        check_location(program, transition.location)
    })?;
    within("dispatch", outline.dispatch.as_ref().map_or(Ok(()), |dispatch| check_dispatch(program, dispatch)))?;
    each("local", &outline.locals, |_, local| {
        entry("state", &outline.states, local.state.index())?;
        let register = entry("register", &program.registers, local.register.index())?;
        ensure!(register.is_persistent(), "register {} is a temporary", local.register.0);
        Ok(())
    })?;
    each("condition", &outline.conditions, |_, condition| {
        entry("state", &outline.states, condition.state.index())?;
        condition.probes.iter().try_for_each(|probe| entry("probe", &outline.probes, probe.index()).map(drop))
    })?;
    each("probe", &outline.probes, |_, probe| {
        entry("transition", &outline.transitions, probe.transition.index())?;
        check_location(program, probe.location)
    })
}

fn check_dispatch(program: &Program, dispatch: &Dispatch) -> Check {
    register_of(program, dispatch.event, Type::Int, None)?;
    for Handler { transitions, .. } in &dispatch.handlers {
        ensure!(transitions.is_sorted(), "the transitions of a handler do not ascend");
        transitions.last().map(|last| entry("transition", &program.outline.transitions, last.index())).transpose()?;
    }
    unique("event", dispatch.handlers.iter().flat_map(|handler| &handler.events))
}

fn check_int(program: &Program, id: RegisterId, role: Role) -> Check {
    let register = register_of(program, id, Type::Int, None)?;
    ensure!(register.role == role, "register {} has the role {:?}, but needs {role:?}", id.0, register.role);
    Ok(())
}

fn check_state(program: &Program, id: StateId, state: &State) -> Check {
    let regions = &program.outline.regions;
    ensure!(state.parent.is_none() == (id == StateId::ROOT), "the first state, and no other, must be the root");
    if let Some(parent) = state.parent {
        let region = entry("region", regions, parent.index())?;
        // This rules out cycles, so the states form a tree.
        ensure!(region.parent < id, "it comes before the state that holds it");
        let position = usize::try_from(state.number).ok().and_then(|number| number.checked_sub(1));
        let listed = position.and_then(|position| region.states.get(position));
        ensure!(listed == Some(&id), "region {} does not list it as number {}", parent.0, state.number);
    }
    for region in &state.regions {
        ensure!(entry("region", regions, region.index())?.parent == id, "region {} has another parent", region.0);
    }
    check_routine_ids(program, [state.enter, state.exit].into_iter().chain(state.resume))?;
    state.equations.iter().try_for_each(|equation| check_location(program, equation.location))?;
    check_location(program, state.location)
}

fn check_region(program: &Program, id: RegionId, region: &Region) -> Check {
    let states = &program.outline.states;
    for (number, child) in (1..).zip(&region.states) {
        let state = entry("state", states, child.index())?;
        ensure!(state.parent == Some(id) && state.number == number, "state {} is not its number {number}", child.0);
    }
    ensure!(entry("state", states, region.initial.index())?.parent == Some(id), "its initial state is not inside it");
    check_int(program, region.register, Role::State)?;
    region.history.map_or(Ok(()), |history| check_int(program, history, Role::History))?;
    for copy in &region.copies {
        let ty = entry("register", &program.registers, copy.index())?.ty;
        ensure!(ty == Type::Int, "register {} cannot hold a state's number", copy.0);
    }
    check_location(program, region.location)
}

fn check_region_table(program: &Program) -> Check {
    let outline = &program.outline;
    let listed = || outline.states.iter().flat_map(|state| &state.regions);
    unique("region", listed())?;
    ensure!(listed().count() == outline.regions.len(), "one is missing from its parent's list");
    let registers = outline.regions.iter().flat_map(|region| [Some(region.register), region.history]).flatten();
    unique("register", registers.chain([outline.phase]))
}
