//! Versions before 3 do not list local variables, nor say which names of states and regions are the author's.

use std::collections::HashMap;

use super::guards::has_extension;
use crate::{Local, Outline, Program, RegisterId, StateId};

/// For version 1, which has no identities. SCCharts' keys end in `:name`, and those of a behavior are `State.name`.
pub(super) fn locals_by_key(program: &Program) -> Vec<Local> {
    let outline = &program.outline;
    let is_behavior = has_extension(outline, ".behavior");
    let behaviors: HashMap<&str, StateId> =
        outline.states.iter().map(|state| &*state.name).zip((0..).map(StateId)).collect();
    let local = |id: RegisterId| {
        let register = &program.registers[id.index()];
        let (state, name) = if is_behavior {
            let (behavior, name) = register.key.split_once('.')?;
            (*behaviors.get(behavior)?, name)
        } else {
            (register.scope, register.key.rsplit(':').next()?)
        };
        let is_made_up = register.key.starts_with('#') || name.contains(['#', '/', ' ']);
        (!is_made_up).then(|| Local { name: name.to_owned(), state, register: id })
    };
    program.private_registers().filter_map(local).collect()
}

pub(super) fn mark_made_up(outline: &mut Outline) {
    for state in &mut outline.states {
        state.is_nameless = state.is_hidden && state.name.starts_with('#');
    }
    for region in &mut outline.regions {
        let first = region.states.first().map(|first| &outline.states[first.index()]);
        region.is_instance = first.is_some_and(|first| first.reference.is_some() && first.name == region.name);
    }
}
