//! Makes a program ready for the executors.

mod changes;
mod comparison;
mod lower;
mod step;

use changes::Change;
use comparison::Comparison;
pub(crate) use lower::{InUse, Lowering, Target};
pub(crate) use step::{Float, Step};
use tickchart_program::{Block, Mark, Program, RoutineId, Stmt, Wanted};

use crate::shape::{self, Extent, Location, Shape, StateTimers};
use crate::{OutOfMemory, Settings, Subscription};

/// The routines that bracket a step of an instance in order to report the outputs that it changed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Watch {
    pub before: RoutineId,
    pub after: RoutineId,
}

/// The code that both executors are built from.
pub(crate) struct Prepared<'a> {
    pub program: &'a Program,
    pub subscription: &'a Subscription,
    /// The program's routines under their own ids, then the runtime's.
    pub routines: Vec<Block>,
    pub tick: RoutineId,
    pub watch: Option<Watch>,
    changes: Vec<Change>,
    pub state_timers: Option<StateTimers>,
    pub locations: Vec<Location>,
    /// The temporaries that the code uses, and the start of the frame, which they take.
    pub temporaries: Vec<usize>,
    pub frame: Extent,
}

impl<'a> Prepared<'a> {
    pub fn new(
        program: &'a Program,
        shape: &Shape,
        settings: &Settings,
        subscription: &'a Subscription,
    ) -> Result<Self, OutOfMemory> {
        let routines = if settings.optimise {
            let is_timed = |mark| shape.state_timers.is_some() && matches!(mark, Mark::Entered(_));
            let marks = &|mark| is_timed(mark) || subscription.wants(&program.outline, mark);
            program.optimised_routines(&Wanted { marks, emissions: subscription.emissions })
        } else {
            program.metered_routines().into_owned().into_iter().map(|routine| routine.body).collect()
        };
        let mut prepared = Self {
            program,
            subscription,
            routines,
            tick: program.entry_points.tick,
            watch: None,
            changes: Vec::new(),
            state_timers: shape.state_timers,
            locations: shape.locations.clone(),
            temporaries: Vec::new(),
            frame: Extent::default(),
        };
        if subscription.changes {
            prepared.watch_outputs();
        }
        prepared.locate_temporaries(shape)?;
        Ok(prepared)
    }

    fn add_routine(&mut self, body: Block) -> RoutineId {
        self.routines.push(body);
        RoutineId::new(self.routines.len() - 1)
    }

    fn locate_temporaries(&mut self, shape: &Shape) -> Result<(), OutOfMemory> {
        let mut is_used = vec![false; self.locations.len()];
        for routine in &self.routines {
            Stmt::visit_all(routine, &mut |statement| {
                statement.written().iter().for_each(|register| is_used[register.index()] = true);
                statement
                    .expressions()
                    .for_each(|expr| expr.visit_reads(&mut |register| is_used[register.index()] = true));
            });
        }
        for register in self.program.outline.signals.iter().flat_map(|signal| &signal.arguments) {
            is_used[register.index()] = true;
        }
        shape.persistent.iter().for_each(|index| is_used[*index] = false);
        self.temporaries = (0..is_used.len()).filter(|index| is_used[*index]).collect();
        self.frame = shape::assign_offsets(&mut self.locations, &self.temporaries, false)?;
        Ok(())
    }
}
