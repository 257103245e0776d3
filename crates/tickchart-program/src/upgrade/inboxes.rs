//! Version 1 does not say where each signal's sends wait.

use std::collections::HashMap;

use crate::{Constant, Delivery, Expr, FaultId, Inbox, Probe, Program, RegisterId, Signal, Stmt};

pub(super) fn add(program: &mut Program) {
    let keys = program.registers.iter().enumerate().filter(|(_, register)| register.is_persistent());
    let registers: HashMap<&str, RegisterId> = keys.map(|(index, it)| (&*it.key, RegisterId::new(index))).collect();
    let signals = &program.outline.signals;
    let inboxes: Vec<_> = signals.iter().map(|signal| inbox_of(program, signal, &registers)).collect();
    for (signal, found) in program.outline.signals.iter_mut().zip(inboxes) {
        let Some(found) = found else { continue };
        (signal.delivery, signal.inbox) = found;
        if signal.delivery == Delivery::Each {
            signal.inbox.overflow = Some(FaultId::new(program.faults.len()));
            program.faults.push(Signal::overflow(&signal.name, signal.location));
        }
    }
}

fn inbox_of(program: &Program, signal: &Signal, registers: &HashMap<&str, RegisterId>) -> Option<(Delivery, Inbox)> {
    let code = &program.routines[signal.send?.index()].body;
    let companion = |suffix: &str| registers.get(&*format!("{}#{suffix}", signal.name)).copied();
    if let Some((count, present)) = companion("count").zip(companion("inbox")) {
        return Some((Delivery::Queued, Inbox { flags: vec![count, present], ..Inbox::default() }));
    }
    // The code stores each cell of the payload, and then sets the flag. That of SCXML does neither.
    let (last, stores) = code.split_last().filter(|(_, stores)| stores.len() == signal.arguments.len())?;
    let (flag, element) = match last {
        Stmt::Assign(flag, value) if *value == Expr::bool(true) => (*flag, 0),
        Stmt::AssignAt(flag, Expr::Constant(Constant::Int(element)), _) => (*flag, *element as u32),
        _ => return None,
    };
    let reads = |store: &Stmt, register| store.expressions().any(|value| value.reads(register));
    let stored =
        |argument: &RegisterId| stores.iter().find(|store| reads(store, *argument))?.written().first().copied();
    let values = signal.arguments.iter().map(stored).collect::<Option<_>>()?;
    let delivery = if stores.iter().any(|store| reads(store, flag)) { Delivery::Folded } else { Delivery::Each };
    let is_seen_on_entry = is_awaited_by_pseudo_state(program, signal, flag);
    Some((delivery, Inbox { flags: vec![flag], values, element, overflow: None, is_seen_on_entry }))
}

/// The file does not tell which pseudo-states of statechart XML lie on the way in, so any may.
fn is_awaited_by_pseudo_state(program: &Program, signal: &Signal, flag: RegisterId) -> bool {
    let outline = &program.outline;
    let awaits = |probe: &Probe| {
        probe.text == signal.name
            && outline.states[outline.transitions[probe.transition.index()].source.index()].is_connector
    };
    program.registers[flag.index()].key.starts_with("#event ") && outline.probes.iter().any(awaits)
}
