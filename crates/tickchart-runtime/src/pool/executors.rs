//! A program compiled for one subscription.

use std::sync::Arc;

use tickchart_program::{Program, RoutineId};

use crate::code::{Prepared, Watch};
use crate::host::Context;
use crate::memory::{Field, Row};
use crate::shape::{self, Shape};
use crate::storage::{LANES, Layout, Storage};
use crate::{Backend, OutOfMemory, Settings, Subscription, lanes, scalar};

pub(super) struct Lanes {
    pub code: lanes::Code,
    pub scratch: lanes::Scratch,
    /// Fewer instances than this are left to the scalar executor.
    pub smallest_crowd: usize,
}

pub(super) struct Executors {
    /// `None` if lanes would never be chosen.
    pub lanes: Option<Lanes>,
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
        let smallest_crowd = match settings.backend {
            Backend::Auto => lanes::smallest_crowd(&prepared),
            Backend::Lanes => Some(1),
            Backend::Scalar => None,
        };
        let lanes = smallest_crowd.map(|smallest_crowd| {
            lanes::Code::new(&prepared, shape, settings).map(|(code, scratch)| Lanes { code, scratch, smallest_crowd })
        });
        let payloads =
            program.outline.signals.iter().map(|signal| {
                shape::fields(&prepared.homes, shape::value_types(&signal.parameters), &signal.arguments)
            });
        Ok(Self {
            lanes: lanes.transpose()?,
            scalar,
            scratch,
            tick: prepared.tick,
            watch: prepared.watch,
            payloads: payloads.collect(),
        })
    }

    /// The layout for a pool of this many slots, if it is not rows.
    pub fn columns_for(&self, slots: usize) -> Option<&Arc<Layout>> {
        self.lanes.as_ref().filter(|lanes| slots >= lanes.smallest_crowd).map(|lanes| &lanes.code.layout)
    }

    /// Room for this many slots, in the layout that suits them.
    pub fn new_storage(&mut self, row_words: usize, slots: usize) -> Result<Storage, OutOfMemory> {
        self.reserve(slots)?;
        let mut storage =
            Storage::new(self.columns_for(slots).cloned().unwrap_or_else(|| Layout::rows(row_words).into()));
        storage.reserve(0, slots)?;
        Ok(storage)
    }

    /// Makes room to tick a pool of this many slots.
    pub fn reserve(&mut self, slots: usize) -> Result<(), OutOfMemory> {
        let lanes = self.lanes.as_mut().filter(|lanes| slots >= lanes.smallest_crowd);
        lanes.map_or(Ok(()), |lanes| lanes.code.reserve(&mut lanes.scratch, slots.min(LANES)))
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
