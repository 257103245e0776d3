//! A program compiled for one subscription.

use tickchart_program::{Program, RoutineId};

use crate::code::{Prepared, Watch};
use crate::host::Context;
use crate::memory::{Field, Row};
use crate::shape::{self, Shape};
use crate::storage::{LANES, Storage};
use crate::{OutOfMemory, Settings, Subscription, scalar};

pub(super) struct Executors {
    scalar: scalar::Code,
    pub scratch: scalar::Scratch,
    pub tick: RoutineId,
    pub watch: Option<Watch>,
    /// For each signal, where in the frame its payload goes.
    pub payloads: Vec<Vec<Field>>,
}

impl Executors {
    pub fn new(
        program: &Program,
        shape: &Shape,
        settings: &Settings,
        subscription: &Subscription,
    ) -> Result<Self, OutOfMemory> {
        let prepared = Prepared::new(program, shape, settings, subscription)?;
        let (scalar, scratch) = scalar::Code::new(&prepared)?;
        let payloads =
            program.outline.signals.iter().map(|signal| {
                shape::fields(&prepared.homes, shape::value_types(&signal.parameters), &signal.arguments)
            });
        Ok(Self { scalar, scratch, tick: prepared.tick, watch: prepared.watch, payloads: payloads.collect() })
    }

    /// Runs a routine on one stored instance.
    #[inline]
    pub fn run(
        &mut self,
        routine: RoutineId,
        storage: &mut Storage,
        slot: usize,
        delta_time: f64,
        context: &mut Context<'_>,
    ) {
        let scalar::Scratch { frame, returns } = &mut self.scratch;
        if storage.is_rows() {
            let words = storage.blocks[slot / LANES].row_mut(&storage.layout, slot % LANES);
            self.scalar.run(routine, slot, delta_time, Row { words, frame }, returns, context);
        } else {
            self.scalar.run(routine, slot, delta_time, storage.lane(slot, frame), returns, context);
        }
    }

    /// Runs a routine on a row that belongs to no slot.
    pub fn run_on_row(&mut self, routine: RoutineId, words: &mut [u32], context: &mut Context<'_>) {
        let scalar::Scratch { frame, returns } = &mut self.scratch;
        self.scalar.run(routine, 0, 0.0, Row { words, frame }, returns, context);
    }
}
