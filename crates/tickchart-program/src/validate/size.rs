//! The work and the bytes of one instance. Ids and types have been checked.

use super::{Check, InvalidProgram, each, ensure, within};
use crate::cost::Costs;
use crate::{Program, RegisterId, RoutineId, State, Type, limits};

pub(super) fn check(program: &Program) -> Result<(), InvalidProgram> {
    let costs = Costs::new(program);
    within("values", check_bytes(program, &costs))?;
    let mut paths = Vec::with_capacity(program.routines.len());
    each("routine", &program.routines, |_, routine| {
        let path = costs.longest_path(&routine.body, &paths);
        paths.push(path);
        check_work(path, || format!("a path through `{:.80}`", routine.name))
    })?;
    let check_walk = |what: &str, routine_of: fn(&State) -> Option<RoutineId>| {
        within("states", check_work(longest_walk(program, &paths, routine_of), || format!("{what} them")))
    };
    check_walk("entering", |state| Some(state.enter))?;
    check_walk("leaving", |state| Some(state.exit))?;
    check_walk("resuming", |state| state.resume)
}

fn check_work(operations: u64, what: impl Fn() -> String) -> Check {
    let limit = limits::PATH_OPERATIONS;
    ensure!(operations <= limit, "{} takes {operations} operations, which is more than {limit}", what());
    Ok(())
}

/// Forcing and stopping run a routine of each state that is active together with the others.
fn longest_walk(program: &Program, paths: &[u64], routine_of: fn(&State) -> Option<RoutineId>) -> u64 {
    let outline = &program.outline;
    let mut walks = vec![0; outline.states.len()];
    // A state comes before those inside it.
    for (index, state) in outline.states.iter().enumerate().rev() {
        let regions = state.regions.iter().map(|region| &outline.regions[region.index()].states);
        let inside: u64 = regions.filter_map(|states| states.iter().map(|inner| walks[inner.index()]).max()).sum();
        walks[index] = routine_of(state).map_or(0, |routine| paths[routine.index()]) + inside;
    }
    walks[0]
}

/// A save spells out each string, and the names that ints stand for, so those count as they do there.
fn check_bytes(program: &Program, costs: &Costs<'_>) -> Check {
    let outline = &program.outline;
    let values = |id: RegisterId| {
        let register = &program.registers[id.index()];
        let cell = if matches!(register.ty, Type::Float | Type::Entity) { 8 } else { 4 };
        register.cells() as u64 * (cell + costs.texts.in_register(id).bytes)
    };
    let longest_and_all = |names: &mut dyn Iterator<Item = &String>| {
        names.fold((0, 0), |(longest, all), name| (name.len().max(longest), all + name.len()))
    };
    let spelt = |id: RegisterId, (longest, all): (usize, usize)| {
        (program.registers[id.index()].cells() as u64 * longest as u64).min(all as u64)
    };
    let enumerations: Vec<_> = outline.enumerations.iter().map(|it| longest_and_all(&mut it.values.iter())).collect();

    let mut bytes = 0;
    for (id, register) in (0..).map(RegisterId::new).zip(&program.registers) {
        bytes += values(id) + register.enumeration.map_or(0, |names| spelt(id, enumerations[names.index()]));
    }
    for region in &outline.regions {
        let keys = longest_and_all(&mut region.states.iter().map(|state| &outline.states[state.index()].key));
        bytes += region.copies.iter().map(|copy| spelt(*copy, keys)).sum::<u64>();
    }
    // Variables may share registers, and the host is told the default of each.
    let described: u64 = outline.variables.iter().flat_map(|variable| &variable.registers).map(|id| values(*id)).sum();
    let (bytes, limit) = (bytes.max(described), limits::INSTANCE_BYTES);
    let mebibytes = limit >> 20;
    ensure!(
        bytes <= limit,
        "with the longest strings, an instance takes {bytes} bytes, which is more than {mebibytes} MiB"
    );
    Ok(())
}
