//! Portable copies and checksums of the logical state.

use tickchart_program::{Phase, Program, State, StateId, Type};

use super::{Loaded, Pool};
use crate::memory::{Read, Row, float_from};
use crate::persist::bytes::{Checksum, Format, Reader, Sink, Writer};
use crate::persist::schema::Filler;
use crate::shape::{Shape, cell_field};
use crate::slots::{Occupancy, TimeScale};
use crate::storage::LANES;
use crate::{FloatMode, Instance, Refusal, Value};

/// Tells apart programs whose rows mean different things.
fn fingerprint(program: &Program) -> u64 {
    let mut sum = Checksum::default();
    sum.number(program.precision as u64, 1);
    for register in program.registers.iter().filter(|register| register.is_persistent()) {
        sum.text(&register.key);
        [register.ty as usize, register.role as usize, register.cells()]
            .into_iter()
            .for_each(|number| sum.count(number));
    }
    for state in &program.outline.states {
        sum.text(&state.key);
        sum.count(state.number as usize);
    }
    program.outline.enumerations.iter().flat_map(|enumeration| &enumeration.values).for_each(|name| sum.text(name));
    sum.finish()
}

/// Reads the rows of a snapshot.
struct Decoder<'a> {
    reader: Reader<'a>,
    program: &'a Program,
    shape: &'a Shape,
    filler: Filler<'a>,
    has_stopwatch: bool,
}

impl<'a> Decoder<'a> {
    fn new(
        format: Format,
        bytes: &'a [u8],
        program: &'a Program,
        shape: &'a Shape,
        string_capacity: u32,
    ) -> Result<Self, Refusal> {
        let (mut reader, own) = (Reader::new(format, bytes)?, &program.outline.states[StateId::ROOT.index()].name);
        let name = reader.text()?;
        if name != own {
            return Err(Refusal::OtherChart(format!("the snapshot is of the chart `{name}`, not of `{own}`")));
        }
        if reader.number(8)? != fingerprint(program) {
            let cause =
                format!("the snapshot is of another version or precision of `{own}`; only a save outlasts edits");
            return Err(Refusal::OtherChart(cause));
        }
        Ok(Self {
            has_stopwatch: reader.flag()?,
            reader,
            program,
            shape,
            filler: Filler::new(program, string_capacity),
        })
    }

    fn row(&mut self, words: &mut [u32]) -> Result<(), Refusal> {
        let (mut row, outline, shape) = (Row::of(words), &self.program.outline, self.shape);
        let (others, stopwatch) = shape.split_at_stopwatch();
        for home in others.iter().map(|index| &shape.homes[*index]) {
            for element in 0..home.cells {
                self.filler.fill(&mut row, home, element, self.reader.value(home.ty)?)?;
            }
        }
        // The two charts may differ in whether they keep the time in state.
        for index in 0..if self.has_stopwatch { outline.regions.len() + 2 } else { 0 } {
            let time = self.reader.number(8)?;
            stopwatch
                .get(index)
                .map(|index| self.filler.fill(&mut row, &shape.homes[*index], 0, Value::Entity(time)))
                .transpose()?;
        }
        let number = |register| row.narrow(shape.address(register));
        let is_active = |state: StateId| match &outline.states[state.index()] {
            State { parent: Some(region), number: own, .. } => {
                number(outline.regions[region.index()].register) == *own as u32
            }
            _ => number(outline.phase) == Phase::Running as u32 || number(outline.phase) == Phase::Finished as u32,
        };
        let is_legal = outline.regions.iter().all(|region| {
            number(region.register) as usize <= if is_active(region.parent) { region.states.len() } else { 0 }
        });
        is_legal.then_some(()).ok_or(Refusal::Damaged)
    }
}

impl Pool {
    #[inline]
    fn write_registers(&self, slot: usize, registers: &[usize], sink: &mut impl Sink) {
        let (storage, literals) = (&self.storage, &self.program().strings);
        let (block, layout, lane) = (&storage.blocks[slot / LANES], &*storage.layout, slot % LANES);
        for home in registers.iter().map(|index| &self.loaded.shape.homes[*index]) {
            for element in 0..home.cells {
                let at = home.element(element);
                let bits = block.load(layout, lane, at);
                sink.value(match home.ty {
                    Type::Bool => Value::Bool(bits != 0),
                    Type::Int => Value::Int(bits as i32),
                    Type::Float => Value::Float(float_from(bits, at.is_wide())),
                    Type::Entity => Value::Entity(bits),
                    Type::String => {
                        sink.value(storage.get(slot, &cell_field(home, element), literals));
                        continue;
                    }
                });
            }
        }
    }

    fn write_slots(&self, registers: &[usize], sink: &mut impl Sink) {
        let now = &self.host.slots.now;
        sink.number(now.created, 8);
        sink.count(now.count);
        for slot in now.live_slots() {
            sink.count(slot);
            sink.flag(now.is_paused(slot));
            sink.value(now.time_scales.get(slot).0.into());
            self.write_registers(slot, registers, sink);
        }
    }

    /// The program's own registers, without those that the runtime adds.
    fn logical_registers(&self) -> &[usize] {
        let persistent = &self.loaded.shape.persistent;
        &persistent[..persistent.partition_point(|index| *index < self.program().registers.len())]
    }

    /// A hash of one instance, or of all with their slots.
    pub fn checksum(&self, slot: Option<usize>) -> u64 {
        let (mut sum, _mode) = (Checksum::default(), FloatMode::standard());
        match slot {
            Some(slot) => self.write_registers(slot, self.logical_registers(), &mut sum),
            None => self.write_slots(self.logical_registers(), &mut sum),
        }
        sum.finish()
    }

    /// A portable copy of one instance, or of all with their slots.
    pub fn snapshot(&self, slot: Option<usize>) -> Vec<u8> {
        let (shape, _mode) = (&self.loaded.shape, FloatMode::standard());
        let mut writer = Writer::new(if slot.is_some() { Format::INSTANCE } else { Format::CHART });
        writer.text(self.name());
        writer.number(fingerprint(self.program()), 8);
        writer.flag(shape.stopwatch.is_some());
        if let Some(slot) = slot {
            self.write_registers(slot, &shape.persistent, &mut writer);
        } else {
            // A byte for each slot, so that a small snapshot cannot ask for much memory.
            writer.count(self.slot_count());
            (0..self.slot_count()).for_each(|slot| writer.flag(self.instance_at(slot).is_some()));
            self.write_slots(&shape.persistent, &mut writer);
        }
        writer.finish()
    }

    /// Replaces an instance's values with those of a snapshot.
    pub fn restore_instance(&mut self, slot: usize, bytes: &[u8]) -> Result<(), Refusal> {
        let (Loaded { program, shape, template, row, .. }, _mode) = (&mut self.loaded, FloatMode::standard());
        let mut decoder = Decoder::new(Format::INSTANCE, bytes, program, shape, self.settings.string_capacity)?;
        row.copy_from_slice(template);
        decoder.row(row)?;
        decoder.reader.finish()?;
        self.storage.write_row(slot, row);
        self.record_snapshots(Some(slot));
        Ok(())
    }

    /// Replaces all instances with those of a snapshot.
    pub fn restore_snapshot(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        let (Loaded { program, shape, executors, template, row, .. }, _mode) =
            (&mut self.loaded, FloatMode::standard());
        let mut decoder = Decoder::new(Format::CHART, bytes, program, shape, self.settings.string_capacity)?;
        let is_live = (0..decoder.reader.count()?).map(|_| decoder.reader.flag()).collect::<Result<Vec<_>, _>>()?;
        let slots = || (0..is_live.len()).filter(|slot| is_live[*slot]);
        let mut wanted = Occupancy::default();
        wanted.created = decoder.reader.number(8)?;
        if is_live.len() > 1 << Instance::SLOT_BITS || decoder.reader.count()? != slots().count() {
            return Err(Refusal::Damaged);
        }
        let mut storage = executors.new_storage(template.len(), is_live.len())?;
        for slot in slots() {
            let (listed, is_paused) = (decoder.reader.number(4)?, decoder.reader.flag()?);
            let time_scale = f64::from_bits(decoder.reader.number(8)?);
            if listed != slot as u64 || !(0.0..f64::INFINITY).contains(&time_scale) {
                return Err(Refusal::Damaged);
            }
            wanted.set_paused(slot, is_paused)?;
            wanted.time_scales.set(slot, TimeScale(time_scale))?;
            row.copy_from_slice(template);
            decoder.row(row)?;
            storage.write_row(slot, row);
        }
        decoder.reader.finish()?;
        self.host.slots.adopt(wanted, &is_live)?;
        self.storage = storage;
        self.host.log.discard();
        self.record_snapshots(None);
        Ok(())
    }
}
