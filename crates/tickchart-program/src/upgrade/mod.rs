//! Adds to a program from an older `.tick` file what its outline lacks.
//!
//! The compilers that wrote those files are fixed, so their keys, texts and the form of their code can be relied on.
//! Nothing else below the compiler may rely on such things.

mod dispatch;
mod guards;
mod inboxes;
mod names;

use crate::Program;

/// `program` must be valid. A file that the compiler did not write may come out invalid.
pub(crate) fn upgrade(program: &mut Program, version: u32) {
    if version < 2 {
        inboxes::add(program);
    }
    if version < 3 {
        program.outline.locals = if version < 2 { names::locals_by_key(program) } else { program.identified_locals() };
        program.outline.dispatch = dispatch::find(program);
        names::mark_made_up(&mut program.outline);
        guards::describe_probes(program);
        guards::describe_transitions(&mut program.outline);
    }
}
