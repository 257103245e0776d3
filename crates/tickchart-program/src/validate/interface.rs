//! What the host reads and writes: variables, signals and enumerations.

use super::{
    Check, InvalidProgram, cell_types, check_cells, check_each_cell, check_length, check_location, check_parameters,
    check_routine_ids, check_value_type, each, ensure, entry, register_of, unique, within,
};
use crate::{Delivery, Inbox, Program, RegisterId, Role, Signal, Type, ValueType, Variable, VariableKind, limits};

pub(super) fn check(program: &Program) -> Result<(), InvalidProgram> {
    let outline = &program.outline;
    each("enumeration", &outline.enumerations, |_, enumeration| unique("name", &enumeration.values))?;
    each("variable", &outline.variables, |_, variable| check_variable(program, variable))?;
    within("variables", unique("name", outline.variables.iter().map(|variable| &variable.name)))?;
    // Variables may share registers, so the limit on those does not bound what a host reads.
    let registers = outline.variables.iter().flat_map(|variable| &variable.registers);
    within("variables", check_cells(registers.map(|id| program.registers[id.index()].cells()), limits::CELLS))?;
    each("signal", &outline.signals, |_, signal| check_signal(program, signal))?;
    within("signals", unique("name", outline.signals.iter().map(|signal| &signal.name)))
}

fn check_variable(program: &Program, variable: &Variable) -> Check {
    check_value_type(program, variable.ty)?;
    ensure!(variable.shape.len() <= limits::DIMENSIONS, "it has more than {} dimensions", limits::DIMENSIONS);
    let length = variable.shape.iter().copied().reduce(u32::saturating_mul);
    check_length(length)?;
    for registers in std::iter::once(&variable.registers).chain(&variable.inbox) {
        let types = std::iter::repeat_n(variable.ty.cell_type(), variable.ty.cells());
        check_each_cell("registers", registers, types, |id, ty| {
            ensure!(register_of(program, *id, ty, length)?.is_persistent(), "register {} is a temporary", id.0);
            Ok(())
        })?;
    }
    ensure!(variable.kind != VariableKind::Signal || variable.ty == ValueType::Bool, "a signal is a bool");
    ensure!(variable.range.is_none_or(|(least, greatest)| least <= greatest), "its range is empty");
    check_location(program, variable.location)
}

fn check_signal(program: &Program, signal: &Signal) -> Check {
    check_parameters(program, &signal.parameters)?;
    check_routine_ids(program, signal.send)?;
    if signal.send.is_some() || !signal.arguments.is_empty() {
        check_each_cell("arguments", &signal.arguments, cell_types(&signal.parameters), |id, ty| {
            ensure!(!register_of(program, *id, ty, None)?.is_persistent(), "register {} is no temporary", id.0);
            Ok(())
        })?;
    }
    check_inbox(program, signal)?;
    check_location(program, signal.location)
}

fn check_inbox(program: &Program, signal: &Signal) -> Check {
    let Inbox { flags, values, element, overflow, .. } = &signal.inbox;
    if signal.delivery == Delivery::Own {
        ensure!(signal.inbox == Inbox::default(), "it has an inbox, but delivers its own sends");
        return Ok(());
    }
    ensure!(signal.send.is_some(), "it has an inbox, but is no input");
    ensure!((1..=2).contains(&flags.len()), "its inbox has {} flags", flags.len());
    ensure!(overflow.is_some() == (signal.delivery == Delivery::Each), "its fault does not fit its delivery");
    overflow.map(|id| entry("fault", &program.faults, id.index())).transpose()?;
    let type_of = |id: &RegisterId| {
        let register = entry("register", &program.registers, id.index())?;
        ensure!(register.role == Role::Event, "register {} holds no event", id.0);
        ensure!((*element as usize) < register.cells(), "register {} has no element {element}", id.0);
        Ok(register.ty)
    };
    for flag in flags {
        ensure!(matches!(type_of(flag)?, Type::Bool | Type::Int), "register {} is no flag", flag.0);
    }
    let kept = signal.parameters.iter().filter(|_| signal.delivery != Delivery::Queued);
    check_each_cell("values", values, cell_types(kept), |id, ty| {
        ensure!(type_of(id)? == ty, "register {} is not {ty:?}", id.0);
        Ok(())
    })
}
