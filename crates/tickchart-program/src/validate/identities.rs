//! What saves and reloads go by.

use super::{Check, InvalidProgram, each, ensure, entry, within};
use crate::{Owner, Program, Queue, Register, RegisterId, Type};

pub(super) fn check(program: &Program) -> Result<(), InvalidProgram> {
    let outline = &program.outline;
    each("register", &program.registers, |_, register| check_identity(program, register))?;
    each("queue", &outline.queues, |_, queue| check_queue(program, queue))?;
    each("enumeration", &outline.enumerations, |_, names| {
        ensure!([0, names.values.len()].contains(&names.texts.len()), "it has texts for only some values");
        Ok(())
    })?;
    within("time unit", {
        let is_unit = outline.units_per_second.is_none_or(|units| units.is_normal() && units > 0.0);
        if is_unit { Ok(()) } else { Err("it is no positive number".to_owned()) }
    })
}

fn check_identity(program: &Program, register: &Register) -> Check {
    let Some(identity) = &register.identity else { return Ok(()) };
    match identity.owner {
        Owner::State(state) => drop(entry("state", &program.outline.states, state.index())?),
        Owner::Region(id) | Owner::Occupant(id) => drop(entry("region", &program.outline.regions, id.index())?),
    }
    let cells = identity.shape.iter().try_fold(1, |cells: u32, length| cells.checked_mul(*length));
    ensure!(identity.shape.is_empty() || cells == register.length, "its shape does not fit its length");
    Ok(())
}

fn check_queue(program: &Program, queue: &Queue) -> Check {
    let lasting = |id: &RegisterId| {
        let register = entry("register", &program.registers, id.index())?;
        ensure!(register.is_persistent(), "register {} is a temporary", id.0);
        Ok(register)
    };
    for id in [&queue.count].into_iter().chain(&queue.head) {
        let register = lasting(id)?;
        ensure!(matches!(register.ty, Type::Bool | Type::Int) && register.length.is_none(), "{} is no count", id.0);
    }
    queue.columns.iter().try_for_each(|id| lasting(id).map(drop))?;
    ensure!(
        queue.columns.iter().all(|id| program.registers[id.index()].cells() == queue.capacity as usize),
        "a column has another length"
    );
    Ok(())
}
