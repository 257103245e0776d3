//! Moves many variables at once between the instances and an array of the host's structs.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tickchart_program::Type;

use super::{Access, Pool};
use crate::kernels::{Processor, prefetch};
use crate::memory::Address;
use crate::storage::{ChangeReader, Converter, Delivered, LANES, Layout, Pane, WINDOW};
use crate::{Element, FloatMode, OutOfMemory, Span, allocation};

/// Up to this many slots, moving a value at a time beats moving columns.
const FEW: usize = 12;

/// The bytes of structs from which on they are unlikely to be in a cache, so that fetching ahead pays.
const FAR: usize = 1 << 20;

/// Which way a field of the host's struct goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// From the struct to an input.
    Input,
    /// From a variable to the struct.
    Output,
    /// Like `Output`, but a value may be left out if it is the one last put there. The host must leave the field
    /// alone while its instance lives.
    ChangedOutput,
}

/// One number in the host's struct.
#[derive(Clone, Copy, Debug)]
struct Number {
    at: Address,
    ty: Type,
    element: Element,
    offset: usize,
    converter: Converter,
}

/// What the host was last given of one block.
#[derive(Debug, Default)]
struct Delivery {
    /// Of the instances that it was given the values of.
    generations: Vec<u32>,
    /// Of the slots, when those were last compared.
    revision: u64,
    cells: Vec<Delivered>,
}

/// The fields of a struct of the host, for one version of a chart.
#[derive(Debug, Default)]
pub struct Fields {
    processor: Processor,
    stride: usize,
    /// An input that is bound twice takes the later field.
    inputs: Vec<Number>,
    /// The same inputs for a crowd: by the offset of their window, and those that fit none.
    windows: BTreeMap<usize, Vec<Pane>>,
    loose: Vec<Number>,
    bound: FxHashSet<Address>,
    outputs: Vec<Number>,
    changes: Vec<Number>,
    /// The layout of the instances, and the address of the structs, that the deliveries were made for.
    delivered_for: (Arc<Layout>, usize),
    deliveries: Vec<Delivery>,
}

impl Fields {
    /// No fields yet, in structs that lie this many bytes apart.
    pub fn new(pool: &Pool, stride: usize) -> Self {
        Self { processor: Processor::new(pool.settings.kernels), stride, ..Self::default() }
    }

    /// Adds a variable that is no string and, as an input, no parameter. It must lie within the struct.
    pub fn add(&mut self, access: &Access, direction: Direction, element: Element, offset: usize) {
        let known_inputs = self.inputs.len();
        let (field, numbers) = match direction {
            Direction::Input => (access.written(), &mut self.inputs),
            Direction::Output => (Some(access.read()), &mut self.outputs),
            Direction::ChangedOutput => (Some(access.read()), &mut self.changes),
        };
        let cells = field.into_iter().flat_map(|field| &field.cells[..field.ty.cells()]).enumerate();
        let ty = access.ty().cell_type();
        numbers.extend(cells.map(|(cell, at)| Number {
            at: *at,
            ty,
            element,
            offset: offset + cell * element.size(),
            converter: Converter::new(element, ty, at.is_wide()),
        }));
        for input @ &Number { at, ty, element, offset, .. } in &self.inputs[known_inputs..] {
            let is_first = self.bound.insert(at);
            match Pane::new(at, ty, element, offset).filter(|_| is_first) {
                Some(pane) => self.windows.entry(offset - offset % WINDOW).or_default().push(pane),
                None => self.loose.push(*input),
            }
        }
    }

    fn span(&self, count: usize) -> Span {
        Span { first: 0, count, element: Element::U8, stride: self.stride }
    }
}

impl Pool {
    /// Writes the inputs of the first `count` slots, which must exist, from that many structs.
    pub fn write_fields(&mut self, fields: &Fields, count: usize, data: &[u8]) {
        let _mode = FloatMode::standard();
        if count <= FEW {
            return self.take_few_inputs(fields, count, data);
        }
        self.take_inputs(fields, fields.span(count), data, data.len() >= FAR);
    }

    /// Reads the outputs of the first `count` slots, which must exist, into that many structs.
    pub fn read_fields(&self, fields: &mut Fields, count: usize, data: &mut [u8]) -> Result<(), OutOfMemory> {
        let _mode = FloatMode::standard();
        if count <= FEW {
            self.give_few_outputs(fields, count, data);
            return Ok(());
        }
        self.reserve_deliveries(fields, count, data)?;
        for (slots, offset) in fields.span(count).split(LANES) {
            self.give_outputs(fields, slots, &mut data[offset..]);
        }
        Ok(())
    }

    /// Writes the inputs, ticks and reads the outputs, a block at a time. There is a struct for every slot, and
    /// nothing is being recorded.
    pub fn tick_fields(&mut self, fields: &mut Fields, delta_time: f64, data: &mut [u8]) -> Result<(), OutOfMemory> {
        let (mode, count) = (FloatMode::standard(), self.slot_count());
        if count <= FEW {
            self.take_few_inputs(fields, count, data);
            self.tick_few(count, delta_time, &mode);
            self.give_few_outputs(fields, count, data);
        } else {
            self.reserve_deliveries(fields, count, data)?;
            for (slots, offset) in fields.span(count).split(LANES) {
                self.take_inputs(fields, slots, &data[offset..], data.len() >= FAR);
                self.tick_blocks(slots.first / LANES..slots.first / LANES + 1, delta_time, &mode);
                self.give_outputs(fields, slots, &mut data[offset..]);
            }
        }
        self.host.log.publish();
        Ok(())
    }

    #[inline]
    fn take_few_inputs(&mut self, fields: &Fields, count: usize, data: &[u8]) {
        let Some(block) = self.storage.blocks.first_mut() else { return };
        for lane in 0..count {
            for Number { at, offset, converter, .. } in &fields.inputs {
                block.store(&self.storage.layout, lane, *at, (converter.take)(&data[lane * fields.stride + offset..]));
            }
        }
    }

    #[inline]
    fn give_few_outputs(&self, fields: &mut Fields, count: usize, data: &mut [u8]) {
        let Some(block) = self.storage.blocks.first() else { return };
        fields.deliveries.iter_mut().take(1).for_each(|delivery| delivery.generations.clear());
        for lane in 0..count {
            let is_live = self.host.slots.now.live(0) >> lane & 1 != 0;
            for numbers in [&fields.outputs, &fields.changes] {
                for Number { at, offset, converter, .. } in numbers {
                    let bits = if is_live { block.load(&self.storage.layout, lane, *at) } else { 0 };
                    (converter.give)(bits, &mut data[lane * fields.stride + offset..]);
                }
            }
        }
    }

    fn take_inputs(&mut self, fields: &Fields, slots: Span, data: &[u8], is_far: bool) {
        let delivered = fields.deliveries.get(slots.first / LANES).filter(|_| is_far && slots.count <= LANES);
        let mut delivered =
            delivered.into_iter().flat_map(|delivery| &delivery.cells).flat_map(|cell| cell.bytes().chunks(1024));
        for (piece, start) in slots.pieces() {
            // The processor fetches the structs ahead by itself, but not what their outputs are compared with.
            delivered.by_ref().take(4).flat_map(|bytes| bytes.iter().step_by(64)).for_each(|byte| prefetch(byte));
            for (offset, panes) in &fields.windows {
                self.storage.write_window(fields.processor, panes, piece, &data[start + offset..]);
            }
            for &Number { at, ty, element, offset, .. } in &fields.loose {
                self.storage.write_span(at, ty, Span { element, ..piece }, &data[start + offset..]);
            }
        }
    }

    /// Makes room to remember what the host is given, and forgets what it may no longer have.
    pub fn reserve_deliveries(&self, fields: &mut Fields, count: usize, data: &[u8]) -> Result<(), OutOfMemory> {
        let (layout, address) = &mut fields.delivered_for;
        if !Arc::ptr_eq(layout, &self.storage.layout) {
            fields.deliveries.clear();
            *layout = Arc::clone(&self.storage.layout);
        }
        if std::mem::replace(address, data.as_ptr().addr()) != *address {
            fields.deliveries.iter_mut().for_each(|delivery| delivery.generations.clear());
        }
        while !fields.changes.is_empty() && fields.deliveries.len() < count.div_ceil(LANES) {
            let cells = fields.changes.iter().map(|number| Delivered::new(layout, number.at));
            let mut delivery = Delivery { cells: cells.collect::<Result<_, _>>()?, ..Delivery::default() };
            delivery.generations.try_reserve_exact(LANES)?;
            fields.deliveries.try_reserve(1)?;
            fields.deliveries.push(delivery);
        }
        Ok(())
    }

    /// For the first slots of one block.
    fn give_outputs(&self, fields: &mut Fields, slots: Span, data: &mut [u8]) {
        let occupancy = &self.host.slots.now;
        for (piece, start) in slots.pieces() {
            for &Number { at, ty, element, offset, .. } in &fields.outputs {
                self.storage.read_span(at, ty, Span { element, ..piece }, occupancy, &mut data[start + offset..]);
            }
        }
        let Some(Delivery { generations, revision, cells }) = fields.deliveries.get_mut(slots.first / LANES) else {
            return;
        };
        let present = occupancy.generations(slots.first..slots.first + slots.count);
        let is_unrevised = std::mem::replace(revision, self.host.slots.revision) == *revision;
        let is_current = is_unrevised && generations.len() == present.len() || generations == present;
        if !is_current {
            allocation::copy(generations, present);
        }
        let mut reader = ChangeReader::new(&self.storage, occupancy, fields.processor, slots, is_current);
        for (&Number { at, ty, element, offset, .. }, delivered) in fields.changes.iter().zip(cells) {
            reader.read(at, ty, element, delivered, &mut data[offset..]);
        }
    }
}
