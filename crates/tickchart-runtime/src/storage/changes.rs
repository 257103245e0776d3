//! Gives the host only the values that differ from those that it was last given.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tickchart_program::Type;

use super::element::{Number, with_element};
use super::{Block, Element, HostBytesMut, LANES, Line, Plane, Span, Storage, WORDS};
use crate::memory::Offset;
use crate::plan::{Column, Layout};
use crate::slots::Occupancy;
use crate::vectors::{EQUAL_BITS, GROUPS, Group, Processor, Task, Vectors, inlined};
use crate::{OutOfMemory, allocation};

/// What the host was last given of one cell of one block, in the form that the block has it.
#[derive(Debug)]
pub(crate) struct Delivered(Vec<Line>);

impl Delivered {
    pub fn new(layout: &Layout, at: Offset) -> Result<Self, OutOfMemory> {
        let bits = match layout.column(at) {
            Some(Column::Planes { bits, .. }) => bits.into(),
            Some(Column::Narrow(_)) => 32,
            _ => 64,
        };
        allocation::filled(bits * LANES / 8 / size_of::<Line>(), Line::default()).map(Self)
    }

    pub fn bytes(&self) -> &[u8] {
        cast_slice(&self.0)
    }

    /// Takes in the values of the first `count` lanes, and tells which of them changed.
    #[inline(always)]
    fn update<V: Vectors>(&mut self, vectors: V, cell: &Cell<'_>, count: usize) -> Plane {
        let (Cell { layout, block, at }, mut changed) = (*cell, Plane::default());
        match layout.column(at) {
            Some(Column::Planes { first, .. }) => {
                for (before, now) in
                    cast_slice_mut::<_, Plane>(&mut self.0).iter_mut().zip(&block.planes[first as usize..])
                {
                    for word in 0..WORDS {
                        changed.0[word] |= before.0[word] ^ now.0[word];
                    }
                    *before = *now;
                }
            }
            Some(Column::Narrow(column)) => self.update_column(
                block.narrow(column),
                &mut changed,
                inlined!(|a: &Chunk<u32>, b: &Chunk<u32>| {
                    vectors.compare_narrow(
                        EQUAL_BITS,
                        inlined!(|group: usize| a[group]),
                        inlined!(|group: usize| b[group]),
                    )
                }),
            ),
            Some(Column::Wide(column)) => self.update_column(
                block.wide(column),
                &mut changed,
                inlined!(|a: &Chunk<u64>, b: &Chunk<u64>| {
                    vectors.compare_wide(
                        EQUAL_BITS,
                        inlined!(|group: usize| a[group]),
                        inlined!(|group: usize| b[group]),
                    )
                }),
            ),
            Some(Column::Constant(_)) | None => {
                for (lane, before) in cast_slice_mut::<_, u64>(&mut self.0)[..count].iter_mut().enumerate() {
                    let now = block.load(layout, lane, at);
                    changed.0[lane / 64] |= u64::from(std::mem::replace(before, now) != now) << (lane % 64);
                }
            }
        }
        changed
    }

    #[inline(always)]
    fn update_column<W: Pod>(&mut self, now: &[W], changed: &mut Plane, equal: impl Fn(&Chunk<W>, &Chunk<W>) -> u64) {
        let chunks = cast_slice_mut::<_, Chunk<W>>(&mut self.0).iter_mut().zip(cast_slice::<_, Chunk<W>>(now));
        for (word, (before, now)) in changed.0.iter_mut().zip(chunks) {
            (*word, *before) = (!equal(before, now), *now);
        }
    }
}

type Chunk<W> = [Group<W>; GROUPS];

/// One cell of all lanes of a block.
#[derive(Clone, Copy)]
struct Cell<'a> {
    layout: &'a Layout,
    block: &'a Block,
    at: Offset,
}

/// Finds the lanes of a cell that the host must be given.
struct Search<'a> {
    cell: Cell<'a>,
    delivered: &'a mut Delivered,
    count: usize,
    live: &'a Plane,
    /// The lanes of which the host has what `delivered` says.
    known: &'a Plane,
    found: &'a mut Changes,
}

/// Lanes in order. A list costs one mispredicted branch, where nested loops cost one for each word.
struct Changes {
    lanes: [u16; LANES + 4],
    /// `None` if so many changed that copying all is faster. A single value takes several times as long as one of many.
    length: Option<usize>,
}

impl Default for Changes {
    fn default() -> Self {
        Self { lanes: [0; _], length: None }
    }
}

impl Task for Search<'_> {
    #[inline(always)]
    fn perform<V: Vectors>(self, vectors: V) {
        let (mut changed, mut total) = (self.delivered.update(vectors, &self.cell, self.count), 0);
        for word in 0..WORDS {
            changed.0[word] = (changed.0[word] | !self.known.0[word]) & self.live.0[word];
            total += changed.0[word].count_ones() as usize;
        }
        self.found.length = (total * 4 <= self.count).then_some(total);
        if total == 0 || self.found.length.is_none() {
            return;
        }
        let mut length = 0;
        for (word, mut bits) in changed.0.into_iter().enumerate() {
            let count = bits.count_ones() as usize;
            for four in self.found.lanes[length..].as_chunks_mut::<4>().0.iter_mut().take(count.div_ceil(4).max(1)) {
                for entry in four {
                    *entry = (word * 64) as u16 + bits.trailing_zeros() as u16;
                    bits &= bits.wrapping_sub(1);
                }
            }
            length += count;
        }
    }
}

/// One cell of some lanes of a block.
struct Sparse<'a> {
    cell: Cell<'a>,
    lanes: &'a [u16],
    slots: Span,
}

impl Sparse<'_> {
    fn read<N: Number>(self, ty: Type, data: HostBytesMut<'_>) {
        match (ty, self.cell.at.is_wide()) {
            (Type::Float, false) => self.read_with(data, |bits| N::from_f32(f32::from_bits(bits as u32))),
            (Type::Float, true) => self.read_with(data, |bits| N::from_f64(f64::from_bits(bits))),
            (Type::Entity, _) => self.read_with(data, N::from_u64),
            (Type::Bool | Type::Int | Type::String, _) => self.read_with(data, |bits| N::from_i32(bits as i32)),
        }
    }

    fn read_with<N: Pod>(self, data: HostBytesMut<'_>, convert: impl Fn(u64) -> N) {
        let Cell { layout, block, at } = self.cell;
        match layout.column(at) {
            Some(Column::Narrow(column)) => {
                let values = block.narrow(column);
                self.store(data, |lane| convert(values[lane].into()));
            }
            Some(Column::Planes { first, bits: 1 }) => {
                let plane = &block.planes[first as usize];
                self.store(data, |lane| convert(plane.0[lane / 64 % WORDS] >> (lane % 64) & 1));
            }
            _ => self.store(data, |lane| convert(block.load(layout, lane, at))),
        }
    }

    #[inline(always)]
    fn store<N: Pod>(self, data: HostBytesMut<'_>, value: impl Fn(usize) -> N) {
        let series = data.series(self.slots.count, self.slots.stride);
        for lane in self.lanes.iter().map(|lane| usize::from(*lane)) {
            series.set(lane, value(lane));
        }
    }
}

/// Reads the changes in the first slots of one block, a cell at a time.
pub(crate) struct ChangeReader<'a> {
    storage: &'a Storage,
    occupancy: &'a Occupancy,
    processor: Processor,
    slots: Span,
    live: Plane,
    changes: Changes,
}

impl<'a> ChangeReader<'a> {
    pub fn new(storage: &'a Storage, occupancy: &'a Occupancy, processor: Processor, slots: Span) -> Self {
        let mut live = Plane::default();
        for (slots, _) in slots.split(64) {
            live.0[slots.first / 64 % WORDS] = occupancy.live(slots.first / 64) & slots.bits();
        }
        Self { storage, occupancy, processor, slots, live, changes: Changes::default() }
    }

    /// The lanes that the host has all values of, once every cell is read.
    pub fn finish(self) -> Plane {
        self.live
    }

    /// Like [`Storage::read_span`], but values that are in `delivered` may be left out.
    pub fn read(&mut self, at: Offset, ty: Type, element: Element, delivered: &mut Delivered, data: HostBytesMut<'_>) {
        let (storage, span) = (self.storage, Span { element, ..self.slots });
        let cell = Cell { layout: &storage.layout, block: &storage.blocks[span.first / LANES], at };
        self.processor.perform(Search {
            cell,
            delivered,
            count: span.count,
            live: &self.live,
            known: &storage.delivered[span.first / LANES],
            found: &mut self.changes,
        });
        let Some(length) = self.changes.length else {
            return storage.read_span(at, ty, span, self.occupancy, data);
        };
        let cells = Sparse { cell, lanes: &self.changes.lanes[..length], slots: span };
        with_element!(element, cells.read(ty, data));
        // The host may do as it likes with the struct of an empty slot, so an earlier zero may be gone.
        with_element!(element, span.clear_empty(self.occupancy, data));
    }
}
