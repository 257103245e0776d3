//! Versions before 3 have only the text of a guard.

use std::collections::HashSet;

use crate::{BinaryOp, Expr, Outline, ProbeId, ProbeKind, Program, RegisterId, Role, Stmt, TransitionId, VariableKind};

pub(super) fn has_extension(outline: &Outline, extension: &str) -> bool {
    outline.files.first().is_some_and(|main| main.to_ascii_lowercase().ends_with(extension))
}

pub(super) fn describe_probes(program: &mut Program) {
    let outline = &program.outline;
    let payloads = outline.variables.iter().filter(|variable| variable.kind == VariableKind::Payload);
    let payloads: HashSet<_> = payloads.flat_map(|variable| &variable.registers).collect();
    let is_presence = |register: &RegisterId, text: &str| {
        let is_state_change = text.starts_with("enter.") || text.starts_with("exit.");
        let is_payload = payloads.contains(register) || text.starts_with("val(") || text.starts_with("_event.");
        match program.registers[register.index()].role {
            Role::Event => !is_payload,
            role => role == Role::Temporary && is_state_change,
        }
    };
    let texts: Vec<_> = outline.probes.iter().map(|probe| probe.text.trim_start_matches('(')).collect();
    let (mut kinds, has_after) = (vec![ProbeKind::Value; texts.len()], has_extension(outline, ".sctx"));
    let mut describe = |probe: ProbeId, part: &Expr| {
        let text = texts[probe.index()];
        kinds[probe.index()] = match part {
            Expr::Read(register) | Expr::ReadAt(register, _) if is_presence(register, text) => ProbeKind::Event,
            // A comparison that the author wrote has probes on its operands.
            Expr::Binary(BinaryOp::GreaterOrEqual, clock, _)
                if has_after && text.starts_with("after") && matches!(**clock, Expr::Read(_)) =>
            {
                ProbeKind::Timeout
            }
            _ => ProbeKind::Value,
        };
    };
    for routine in &program.routines {
        Stmt::visit_all(&routine.body, &mut |statement| {
            statement.expressions().for_each(|expr| expr.visit_probes(&mut describe));
        });
    }
    program.outline.probes.iter_mut().zip(kinds).for_each(|(probe, kind)| probe.kind = kind);
}

/// The outline must have its dispatch.
pub(super) fn describe_transitions(outline: &mut Outline) {
    outline.is_scripted = has_extension(outline, ".behavior");
    let has_counts = has_extension(outline, ".sctx");
    for transition in &mut outline.transitions {
        let is_from_connector = outline.states[transition.source.index()].is_connector;
        transition.is_return = is_from_connector && transition.trigger == "is on top";
        transition.count = count_in(&transition.trigger).filter(|_| has_counts);
    }
    let handlers = outline.dispatch.iter().flat_map(|dispatch| &dispatch.handlers);
    for id in handlers.flat_map(|handler| &handler.transitions).collect::<HashSet<_>>() {
        let transition = &mut outline.transitions[id.index()];
        transition.events = transition.trigger.split(" [").next().unwrap_or_default().to_owned();
    }
    for index in 1..outline.transitions.len() {
        let (before, own) = (&outline.transitions[index - 1], &outline.transitions[index]);
        if (before.source, before.location, &before.trigger) == (own.source, own.location, &own.trigger) {
            outline.transitions[index].branch_of = before.branch_of.or(Some(TransitionId::new(index - 1)));
        }
    }
}

/// The 3 of `3 noise`, but not that of `3 > level`.
fn count_in(trigger: &str) -> Option<u32> {
    let (number, rest) = trigger.split_once(' ')?;
    let is_operator = rest.starts_with("!=") || rest.starts_with(|first| "+-*/%&|^<>=?".contains(first));
    number.parse().ok().filter(|count| *count > 1 && !is_operator)
}
