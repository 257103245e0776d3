//! Makes a program's code faster when it is loaded. Every pass takes time linear in the program's size.

mod fold;
mod inline;
mod merge;
mod propagate;
mod prune;

use crate::{Block, Mark, Program};

/// The reports that the code must go on making. Faults and calls always stay.
pub struct Wanted<'a> {
    /// Whether to keep a mark.
    pub marks: &'a dyn Fn(Mark) -> bool,
    /// Whether to keep emissions.
    pub emissions: bool,
}

impl Program {
    /// The body of each routine of a valid program, [metered](Self::metered_routines) and then optimised for its precision.
    ///
    /// The routines that the runtime starts from keep their effect on the instance and their wanted reports. Any
    /// other may be empty. The code refers to the program's own tables and keeps within the [limits](crate::limits)
    /// on depth.
    pub fn optimised_routines(&self, wanted: &Wanted<'_>) -> Vec<Block> {
        let mut is_entry = vec![false; self.routines.len()];
        self.instance_routines().chain([self.entry_points.init]).for_each(|routine| is_entry[routine.index()] = true);
        let mut routines = inline::expand(&self.metered_routines(), &is_entry, wanted);
        // What one round removes lets the next forward and merge more.
        for _ in 0..2 {
            propagate::constants(self, &is_entry, &mut routines);
            prune::prune(self, &mut routines);
            routines.iter_mut().for_each(merge::merge);
        }
        routines
    }
}
