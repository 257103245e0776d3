//! Keeps clocks right over long runs. It works on a program, since a load option can change the precision.

mod carry;
mod saturation;
mod uses;

use crate::{Precision, Program};

impl Program {
    /// Rewrites a valid program so that no 32-bit clock drifts and no int clock wraps. The runtime does this to what
    /// it loads, once the precision is fixed. Doing it again changes nothing.
    ///
    /// It only appends to the tables, so every id keeps its meaning.
    pub fn steady_clocks(&mut self) {
        saturation::add(self);
        if self.precision == Precision::Single {
            carry::add(self);
        }
    }
}
