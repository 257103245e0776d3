//! Makes loops pay fuel for the work in their passes.
//!
//! Each block that a loop can run pays for itself, in whole units, and leaves the remainder to the block around it.
//! So a pass pays for the branches that it takes, and a light one gets no code at all.

use std::borrow::Cow;

use crate::cost::Costs;
use crate::limits::OPERATIONS_PER_FUEL;
use crate::{Block, Program, Routine, Stmt};

struct Meter<'a> {
    costs: Costs<'a>,
    /// For each routine so far, the operations that it leaves to whoever runs it.
    remainders: Vec<u64>,
}

impl Program {
    /// The routines of a valid program, with a [`Stmt::Spend`] wherever a loop does work. Whatever runs a program
    /// starts from these. Metering them again changes nothing, so a tool may add code that costs no fuel.
    pub fn metered_routines(&self) -> Cow<'_, [Routine]> {
        let (mut has_loops, mut is_metered, mut run_by_loops) = (false, false, Vec::new());
        for routine in &self.routines {
            Stmt::visit_all(&routine.body, &mut |statement| {
                let Stmt::While(_, body, _) = statement else { return };
                has_loops = true;
                is_metered |= matches!(body.first(), Some(Stmt::Spend(_)));
                Stmt::visit_all(body, &mut |inner| {
                    if let Stmt::Run(callee) = inner {
                        run_by_loops.push(*callee);
                    }
                });
            });
        }
        if is_metered || !has_loops {
            return Cow::Borrowed(&self.routines);
        }
        let bodies: Vec<&Block> = self.routines.iter().map(|routine| &routine.body).collect();
        let mut meter = Meter { costs: Costs::new(self), remainders: Vec::new() };
        let mut routines = self.routines.clone();
        for (routine, is_in_loop) in routines.iter_mut().zip(Stmt::reachable(&bodies, run_by_loops)) {
            let remainder = meter.branch(&mut routine.body, is_in_loop);
            meter.remainders.push(remainder);
        }
        Cow::Owned(routines)
    }
}

impl Meter<'_> {
    /// Gives the operations that are left to pay. Outside of loops nothing pays: a limit bounds those paths.
    fn branch(&self, block: &mut Block, is_in_loop: bool) -> u64 {
        let unpaid = self.statements(block, is_in_loop);
        if is_in_loop && unpaid >= OPERATIONS_PER_FUEL {
            block.insert(0, Stmt::Spend((unpaid / OPERATIONS_PER_FUEL) as u32));
        }
        unpaid % OPERATIONS_PER_FUEL
    }

    fn statements(&self, block: &mut Block, is_in_loop: bool) -> u64 {
        let unpaid = |statement: &mut Stmt| {
            let own = self.costs.own(statement);
            own + match statement {
                Stmt::Run(routine) => self.remainders[routine.index()],
                Stmt::While(_, body, _) => {
                    // The loop takes the first unit itself. A `Spend` of 0 still shows that it has been metered.
                    let units = (own + self.statements(body, true)).div_ceil(OPERATIONS_PER_FUEL);
                    body.insert(0, Stmt::Spend(units as u32 - 1));
                    0
                }
                _ => statement.blocks_mut().map(|inner| self.branch(inner, is_in_loop)).max().unwrap_or(0),
            }
        };
        block.iter_mut().map(unpaid).sum()
    }
}
