//! Gives the host only the values that differ from those that it was last given.

use bytemuck::{Pod, cast_slice_mut};
use tickchart_program::Type;

use super::bulk::pack;
use super::element::{Number, with_element};
use super::{Block, Element, LANES, Layout, Place, Plane, Span, Storage, WORDS};
use crate::memory::Address;
use crate::slots::Occupancy;
use crate::{OutOfMemory, allocation};

/// What the host was last given of one cell of one block, in the form that the block has it.
#[derive(Debug)]
pub(crate) struct Delivered(Vec<u64>);

impl Delivered {
    pub fn new(layout: &Layout, at: Address) -> Result<Self, OutOfMemory> {
        let bits = match layout.place(at) {
            Some(Place::Planes { bits, .. }) => bits.into(),
            Some(Place::Narrow(_)) => 32,
            _ => 64,
        };
        allocation::filled(bits * WORDS, 0).map(Self)
    }

    /// Takes in the values of the first `count` lanes, and tells which of them changed.
    fn update(&mut self, layout: &Layout, block: &Block, at: Address, count: usize) -> Plane {
        let mut changed = Plane::default();
        match layout.place(at) {
            Some(Place::Planes { first, .. }) => {
                for (before, now) in self.0.as_chunks_mut::<WORDS>().0.iter_mut().zip(&block.planes[first as usize..]) {
                    (0..WORDS).for_each(|word| changed.0[word] |= before[word] ^ now.0[word]);
                    *before = now.0;
                }
            }
            Some(Place::Narrow(column)) => {
                update_column(cast_slice_mut(&mut self.0), block.narrow(column), &mut changed)
            }
            Some(Place::Wide(column)) => update_column(&mut self.0, block.wide(column), &mut changed),
            Some(Place::Constant(_)) | None => {
                for (lane, before) in self.0[..count].iter_mut().enumerate() {
                    let now = block.load(layout, lane, at);
                    changed.0[lane / 64] |= u64::from(std::mem::replace(before, now) != now) << (lane % 64);
                }
            }
        }
        changed
    }
}

fn update_column<W: Pod + Eq>(before: &mut [W], now: &[W], changed: &mut Plane) {
    let chunks = before.as_chunks_mut::<64>().0.iter_mut().zip(now.as_chunks::<64>().0);
    for (word, (before, now)) in changed.0.iter_mut().zip(chunks) {
        let mut differs = [0; 64];
        for lane in 0..64 {
            differs[lane] = u8::from(before[lane] != now[lane]);
        }
        (*word, *before) = (pack(&differs), *now);
    }
}

/// The lanes of a plane in order. A list costs one mispredicted branch, where nested loops cost one for each word.
fn list<'a>(plane: &Plane, room: &'a mut [u16; LANES + 4]) -> &'a [u16] {
    let mut length = 0;
    for (word, mut bits) in plane.0.into_iter().enumerate() {
        let count = bits.count_ones() as usize;
        for four in room[length..].as_chunks_mut::<4>().0.iter_mut().take(count.div_ceil(4).max(1)) {
            for entry in four {
                *entry = (word * 64) as u16 + bits.trailing_zeros() as u16;
                bits &= bits.wrapping_sub(1);
            }
        }
        length += count;
    }
    &room[..length]
}

/// One cell of some lanes of a block.
struct Sparse<'a> {
    layout: &'a Layout,
    block: &'a Block,
    at: Address,
    lanes: &'a [u16],
    stride: usize,
}

impl Sparse<'_> {
    fn read<N: Number>(self, ty: Type, data: &mut [u8]) {
        match (ty, self.at.is_wide()) {
            (Type::Float, false) => self.read_with(data, |bits| N::from_f32(f32::from_bits(bits as u32))),
            (Type::Float, true) => self.read_with(data, |bits| N::from_f64(f64::from_bits(bits))),
            (Type::Entity, _) => self.read_with(data, N::from_u64),
            (Type::Bool | Type::Int | Type::String, _) => self.read_with(data, |bits| N::from_i32(bits as i32)),
        }
    }

    fn read_with<N: Pod>(self, data: &mut [u8], convert: impl Fn(u64) -> N) {
        for lane in self.lanes.iter().map(|lane| usize::from(*lane)) {
            let value = convert(self.block.load(self.layout, lane, self.at));
            data[lane * self.stride..][..size_of::<N>()].copy_from_slice(bytemuck::bytes_of(&value));
        }
    }
}

impl Storage {
    /// Like [`read_span`](Self::read_span) for the first slots of one block. If the host `is_current`, that is, has
    /// all that is in `delivered`, only the other values need be written.
    pub fn read_changes(
        &self,
        (at, ty): (Address, Type),
        span: Span,
        occupancy: &Occupancy,
        (delivered, is_current): (&mut Delivered, bool),
        data: &mut [u8],
    ) {
        let (layout, block) = (&*self.layout, &self.blocks[span.first / LANES]);
        let mut changed = delivered.update(layout, block, at, span.count);
        let mut wanted = Plane::default();
        for (slots, _) in span.split(64) {
            wanted.0[slots.first / 64 % WORDS] = occupancy.live(slots.first / 64) & slots.bits();
        }
        (0..WORDS).for_each(|word| changed.0[word] &= wanted.0[word]);
        // A single value takes several times as long as one of many.
        let count: usize = changed.0.iter().map(|word| word.count_ones() as usize).sum();
        if !is_current || count * 6 > span.count {
            return self.read_span(at, ty, span, occupancy, data);
        }
        let mut room = [0; _];
        let cells = Sparse { layout, block, at, lanes: list(&changed, &mut room), stride: span.stride };
        with_element!(span.element, cells.read(ty, data));
    }
}
