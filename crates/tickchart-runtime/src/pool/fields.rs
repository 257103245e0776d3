//! Moves many variables at once between the instances and an array of the host's structs.

use std::sync::Arc;

use tickchart_program::Type;

use super::{Access, Pool};
use crate::memory::Address;
use crate::storage::{Delivered, LANES, Layout};
use crate::{Element, FloatMode, OutOfMemory, Span, allocation};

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
}

/// What the host was last given of one block.
#[derive(Debug, Default)]
struct Delivery {
    /// Of the instances that it was given the values of.
    generations: Vec<u32>,
    cells: Vec<Delivered>,
}

/// The fields of a struct of the host, for one version of a chart.
#[derive(Debug, Default)]
pub struct Fields {
    stride: usize,
    inputs: Vec<Number>,
    outputs: Vec<Number>,
    changes: Vec<Number>,
    /// The layout of the instances, and the address of the structs, that the deliveries were made for.
    delivered_for: (Arc<Layout>, usize),
    deliveries: Vec<Delivery>,
}

impl Fields {
    /// No fields yet, in structs that lie this many bytes apart.
    pub fn new(stride: usize) -> Self {
        Self { stride, ..Self::default() }
    }

    /// Adds a variable that is no string and, as an input, no parameter. It must lie within the struct.
    pub fn add(&mut self, access: &Access, direction: Direction, element: Element, offset: usize) {
        let (field, numbers) = match direction {
            Direction::Input => (access.written(), &mut self.inputs),
            Direction::Output => (Some(access.read()), &mut self.outputs),
            Direction::ChangedOutput => (Some(access.read()), &mut self.changes),
        };
        let cells = field.into_iter().flat_map(|field| &field.cells[..field.ty.cells()]).enumerate();
        let ty = access.ty().cell_type();
        numbers.extend(cells.map(|(cell, at)| Number { at: *at, ty, element, offset: offset + cell * element.size() }));
    }

    fn span(&self, count: usize) -> Span {
        Span { first: 0, count, element: Element::U8, stride: self.stride }
    }
}

impl Pool {
    /// Writes the inputs of the first `count` slots, which must exist, from that many structs.
    pub fn write_fields(&mut self, fields: &Fields, count: usize, data: &[u8]) {
        let _mode = FloatMode::standard();
        self.take_inputs(fields, fields.span(count), data);
    }

    /// Reads the outputs of the first `count` slots, which must exist, into that many structs.
    pub fn read_fields(&self, fields: &mut Fields, count: usize, data: &mut [u8]) -> Result<(), OutOfMemory> {
        let _mode = FloatMode::standard();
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
        self.reserve_deliveries(fields, count, data)?;
        for (slots, offset) in fields.span(count).split(LANES) {
            self.take_inputs(fields, slots, &data[offset..]);
            self.tick_blocks(slots.first / LANES..slots.first / LANES + 1, delta_time, &mode);
            self.give_outputs(fields, slots, &mut data[offset..]);
        }
        self.host.log.publish();
        Ok(())
    }

    fn take_inputs(&mut self, fields: &Fields, slots: Span, data: &[u8]) {
        for (piece, start) in slots.pieces() {
            for &Number { at, ty, element, offset } in &fields.inputs {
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
            for &Number { at, ty, element, offset } in &fields.outputs {
                self.storage.read_span(at, ty, Span { element, ..piece }, occupancy, &mut data[start + offset..]);
            }
        }
        let Some(Delivery { generations, cells }) = fields.deliveries.get_mut(slots.first / LANES) else { return };
        let present = occupancy.generations(slots.first..slots.first + slots.count);
        let is_current = generations == present;
        if !is_current {
            allocation::copy(generations, present);
        }
        for (&Number { at, ty, element, offset }, delivered) in fields.changes.iter().zip(cells) {
            let span = Span { element, ..slots };
            self.storage.read_changes((at, ty), span, occupancy, (delivered, is_current), &mut data[offset..]);
        }
    }
}
