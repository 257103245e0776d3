//! Rewrites a program so that it tells which events it takes from its queues.
//!
//! In a chart with a [`Dispatch`], no guard tests for an event, so the probes cannot tell that one was absent.

use tickchart::program::{Block, Dispatch, Expr, Function, FunctionKind, Parameter, RegisterId, Stmt};
use tickchart::{FunctionId, Program, ValueType};

/// The function that hears each event's number. No source can spell its name.
pub const LISTENER: &str = "#event";

/// Adds a call of [`LISTENER`] after each place where an event is taken.
pub fn instrument(program: &mut Program) {
    let Some(Dispatch { event, .. }) = program.outline.dispatch else { return };
    let listener = FunctionId::new(program.functions.len());
    program.routines.iter_mut().for_each(|routine| add_calls(&mut routine.body, event, listener));
    program.functions.push(Function {
        name: LISTENER.to_owned(),
        kind: FunctionKind::Query,
        parameters: vec![Parameter::new("", ValueType::Int)],
        result: None,
    });
}

fn add_calls(block: &mut Block, event: RegisterId, function: FunctionId) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().for_each(|inner| add_calls(inner, event, function));
        let takes_event = statement.written().contains(&event);
        block.push(statement);
        if takes_event {
            block.push(Stmt::Call { function, arguments: vec![Expr::Read(event)], results: Vec::new() });
        }
    }
}
