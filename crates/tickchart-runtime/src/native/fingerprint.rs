//! The hashes that tell whether a kernel fits.
//!
//! A kernel is generated on one machine and checked on another. So the hash goes over postcard's encoding, which
//! depends on neither the platform nor the version of Rust.

use serde::Serialize;
use tickchart_program::{Block, Constant, Expr, Program};

use crate::persist::bytes::{Checksum, Sink};

/// The NaNs in `value` must have been unified.
pub(super) fn fingerprint(value: &impl Serialize) -> u64 {
    // Postcard only refuses sequences of unknown length, and the types that are hashed have none.
    let (bytes, mut sum) = (postcard::to_allocvec(value).unwrap_or_default(), Checksum::default());
    bytes.into_iter().for_each(|byte| sum.number(byte.into(), 1));
    sum.finish()
}

/// Tells a program from any other. Paths, comments and the places of things in the source do not count.
pub fn chart_fingerprint(program: &Program) -> u64 {
    let states: Vec<&str> = program.outline.states.iter().map(|state| &*state.key).collect();
    let (mut registers, mut routines) = (program.registers.clone(), program.routines.clone());
    registers.iter_mut().for_each(|register| unify_nan(&mut register.reset));
    routines.iter_mut().for_each(|routine| unify_nans(&mut routine.body));
    fingerprint(&(states, registers, &program.strings, &program.functions, routines))
}

/// Gives all NaNs the same bits. Folding `0.0 / 0.0` leaves a sign that depends on the processor, and no operator can
/// tell one NaN from another.
pub(super) fn unify_nans(block: &mut Block) {
    fn inside(expr: &mut Expr) {
        match expr {
            Expr::Constant(constant) => unify_nan(constant),
            _ => expr.operands_mut().for_each(inside),
        }
    }

    for statement in block {
        statement.expressions_mut().for_each(inside);
        statement.blocks_mut().for_each(unify_nans);
    }
}

fn unify_nan(constant: &mut Constant) {
    if let Constant::Float(value) = constant
        && value.is_nan()
    {
        *value = f64::from_bits(0x7ff8 << 48);
    }
}
