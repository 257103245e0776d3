//! Takes instances out of one version of a chart and puts them into another, for saves and reloads alike.

use std::sync::OnceLock;

use tickchart_program::{Program, RegionId, SignalId, ValueType};

use super::waiting::Waiting;
use super::{Access, Loaded, Pool};
use crate::host::Context;
use crate::memory::{Field, Offset, load_words};
use crate::persist::describe::Described;
use crate::persist::losses::Version;
use crate::persist::migration::Carried;
use crate::persist::save::{Cell, Send, Values};
use crate::{OutOfMemory, Value, plan};

/// A program with its schema, which is worked out when it is first needed and kept in `cell`.
pub(super) fn version<'a>(program: &'a Program, shape: &'a plan::Shape, cell: &'a OnceLock<Described>) -> Version<'a> {
    Version { program, shape, described: cell.get_or_init(|| Described::new(program, shape)) }
}

impl Loaded {
    pub(super) fn version(&self) -> Version<'_> {
        version(&self.program, &self.shape, &self.described)
    }

    /// The values of a send from the cells of its payload.
    pub(super) fn payload<'v>(&self, signal: SignalId, cells: &[Cell<'v>]) -> Vec<Value<'v>> {
        let mut cells = cells.iter().map(|cell| cell.value());
        let value = |field: &Field| {
            let mut float = || cells.next()?.as_float();
            match field.ty {
                ValueType::Vec2 => Some(Value::Vec2([float()?, float()?])),
                ValueType::Vec3 => Some(Value::Vec3([float()?, float()?, float()?])),
                _ => cells.next(),
            }
        };
        self.executors.payloads[signal.index()].iter().map_while(value).collect()
    }
}

/// Gives the variables of active states that have no value their initial ones, which only entering the state computes.
/// So it enters the state in a copy of the instance, unseen by the host, and takes just those from there.
pub(super) fn start_variables(
    carried: &Carried<'_>,
    shape: &plan::Shape,
    executors: &mut super::Executors,
    row: &mut [u32],
    context: &mut Context<'_>,
) {
    for cells in carried.unstarted.chunk_by(|a, b| a.0 == b.0) {
        let mut copy = row.to_vec();
        executors.run_on_row(context.program.outline.states[cells[0].0.index()].enter, &mut copy, context);
        for (_, register, element) in cells {
            let location = &shape.locations[register.index()];
            let words = location.element(*element).word()..location.element(*element).word() + location.stride as usize;
            row[words.clone()].copy_from_slice(&copy[words]);
        }
    }
}

impl Pool {
    /// The values of an instance. Of its parameters, it leaves out those that nobody set, and those in `omitted`.
    pub(super) fn values(&self, slot: usize, omitted: &[Access]) -> Values<'_> {
        let (Version { program, shape, described }, storage) = (self.loaded.version(), &self.storage);
        let read = |register: usize, element| {
            storage.get(slot, &plan::cell_field(&shape.locations[register], element), &program.strings)
        };
        let initial = |at: Offset| load_words(&self.loaded.template, at.word(), at.is_wide());
        let cells = described.registers.iter().map(|register| {
            let (location, flag) = (&shape.locations[register.index()], shape.overrides.get(register));
            let cell = |element: u32| {
                let (value, offset) = (read(register.index(), element), location.element(element));
                let is_own = match flag {
                    Some(flag) => {
                        storage.load(slot, shape.locations[flag.index()].element(element)) != 0
                            && !omitted.iter().any(|it| it.read().cells[..it.ty().cells()].contains(&offset))
                    }
                    // What the chart never changes is its to decide, unless an earlier version has changed it.
                    None => !shape.is_constant[register.index()] || storage.load(slot, offset) != initial(offset),
                };
                Cell::all_of(value).next().filter(|_| is_own)
            };
            (0..location.cells).map(cell).collect()
        });
        let mut values = Values { cells: cells.collect(), sends: Vec::new() };

        let position = |signal: SignalId| described.signals.partition_point(|other| *other < signal);
        for signal in self.sent_signals(slot) {
            let inbox = &program.outline.signals[signal.index()].inbox;
            // It is sent again, and so must not be there already.
            values.cells[described.entry_of(inbox.flags[0])][inbox.element as usize] = Some(Cell::Bool(false));
            let payload = inbox.values.iter().flat_map(|register| Cell::all_of(read(register.index(), inbox.element)));
            values.sends.push((position(signal), payload.collect()));
        }
        let repeats = self.sends.backlog(slot).into_iter().flat_map(|backlog| backlog.repeats());
        values.sends.extend(
            repeats.map(|(signal, payload)| (position(signal), payload.iter().flat_map(Cell::all_of).collect())),
        );
        values
    }

    /// Does what is left once the row of an instance is written: enters its empty regions, and sends again what waited.
    pub(super) fn finish_migration(
        &mut self,
        slot: usize,
        empty: &[usize],
        sends: &[Send<'_>],
    ) -> Result<(), OutOfMemory> {
        if !empty.is_empty() {
            let phase = self.phase(slot);
            self.watching(slot, |pool, mode| {
                for region in empty.iter().copied().map(RegionId::new) {
                    let initial = pool.program().outline.regions[region.index()].initial;
                    pool.enter(slot, initial, &mut Vec::new(), mode);
                }
            });
            self.set_phase(slot, phase);
        }
        self.set_waiting(slot, &Waiting::default())?;
        for (signal, cells) in sends {
            let signal = self.loaded.version().described.signals[*signal];
            self.post(slot, signal, &self.loaded.payload(signal, cells))?;
        }
        Ok(())
    }
}
