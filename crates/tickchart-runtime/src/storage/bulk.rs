//! Moves one cell of many instances from or to the host's memory.

use bytemuck::Pod;
use tickchart_program::Type;

use super::{Block, LANES, Layout, Place, Storage, WORDS};
use crate::memory::Address;
use crate::slots::{Occupancy, ones};

/// A number as the host stores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Element {
    /// One byte, unsigned; the usual bool.
    U8,
    /// 32 bits, signed.
    I32,
    /// A 32-bit float.
    F32,
    /// A 64-bit float.
    F64,
    /// 64 bits, unsigned; the only element for entities.
    U64,
}

impl Element {
    /// Its size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::I32 | Self::F32 => 4,
            Self::F64 | Self::U64 => 8,
        }
    }

    /// The number at the start of `bytes`, as the nearest `f64`.
    pub fn read(self, bytes: &[u8]) -> Option<f64> {
        let bytes = bytes.get(..self.size())?;
        Some(match self {
            Self::U8 => bytes[0].into(),
            Self::I32 => bytemuck::pod_read_unaligned::<i32>(bytes).into(),
            Self::F32 => bytemuck::pod_read_unaligned::<f32>(bytes).into(),
            Self::F64 => bytemuck::pod_read_unaligned(bytes),
            Self::U64 => bytemuck::pod_read_unaligned::<u64>(bytes) as f64,
        })
    }
}

/// Consecutive slots, and how their values lie in the host's memory.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// The first slot.
    pub first: usize,
    /// How many slots.
    pub count: usize,
    /// The form of each value.
    pub element: Element,
    /// Bytes from one value to the next.
    pub stride: usize,
}

/// Conversions that truncate and saturate, and take NaN to 0 unless the result is a float.
trait Number: Pod {
    fn to_bool(self) -> bool;
    fn to_i32(self) -> i32;
    fn to_f32(self) -> f32;
    fn to_f64(self) -> f64;
    fn to_u64(self) -> u64;
    fn from_i32(value: i32) -> Self;
    fn from_f32(value: f32) -> Self;
    fn from_f64(value: f64) -> Self;
    fn from_u64(value: u64) -> Self;
}

macro_rules! numbers {
    ($($number:ty: $nan:expr;)*) => {$(
        #[allow(clippy::unnecessary_cast, reason = "it is needed for the other types")]
        impl Number for $number {
            fn to_bool(self) -> bool { self.partial_cmp(&(0 as Self)).is_some_and(|order| order.is_ne()) }
            fn to_i32(self) -> i32 { if size_of::<Self>() == 8 { self as f64 as i32 } else { self as i32 } }
            fn to_f32(self) -> f32 { self as f32 }
            fn to_f64(self) -> f64 { self as f64 }
            fn to_u64(self) -> u64 { self as u64 }
            fn from_i32(value: i32) -> Self {
                value.clamp(Self::MIN.to_i32(), Self::MAX.to_i32()) as Self
            }
            fn from_f32(value: f32) -> Self { if value.is_nan() { $nan } else { value as Self } }
            fn from_f64(value: f64) -> Self { if value.is_nan() { $nan } else { value as Self } }
            fn from_u64(value: u64) -> Self { value as Self }
        }
    )*};
}

numbers! {
    u8: 0;
    i32: 0;
    u64: 0;
    f32: f32::from_bits(0x7fc0_0000);
    f64: f64::from_bits(0x7ff8 << 48);
}

macro_rules! with_element {
    ($element:expr, $storage:ident.$method:ident $arguments:tt) => {
        match $element {
            Element::U8 => $storage.$method::<u8> $arguments,
            Element::I32 => $storage.$method::<i32> $arguments,
            Element::F32 => $storage.$method::<f32> $arguments,
            Element::F64 => $storage.$method::<f64> $arguments,
            Element::U64 => $storage.$method::<u64> $arguments,
        }
    };
}

/// Splits a span where a word of a plane ends: the first slot of each piece, its length, and its offset in bytes.
fn pieces(span: Span) -> impl Iterator<Item = (usize, usize, usize)> {
    let (mut slot, end) = (span.first, span.first + span.count);
    std::iter::from_fn(move || {
        let (first, count) = (slot, (64 - slot % 64).min(end - slot));
        slot += count;
        (count > 0).then(|| (first, count, (first - span.first) * span.stride))
    })
}

#[inline(always)]
fn low_bits(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

#[inline(always)]
fn gather<N: Pod, T>(cells: &mut [T], data: &[u8], stride: usize, convert: impl Fn(N) -> T) {
    let read = |bytes: &[u8]| convert(bytemuck::pod_read_unaligned(&bytes[..size_of::<N>()]));
    if stride == size_of::<N>() {
        return cells.iter_mut().zip(data.chunks_exact(size_of::<N>())).for_each(|(cell, bytes)| *cell = read(bytes));
    }
    let mut done = 0;
    // Whole strides need no check of their own. The last value may have less than a stride after it.
    if stride > size_of::<N>() {
        cells.iter_mut().zip(data.chunks_exact(stride)).for_each(|(cell, bytes)| *cell = read(bytes));
        done = data.len() / stride;
    }
    cells.iter_mut().enumerate().skip(done).for_each(|(index, cell)| *cell = read(&data[index * stride..]));
}

#[inline(always)]
fn scatter<N: Pod, T: Copy>(cells: &[T], data: &mut [u8], stride: usize, convert: impl Fn(T) -> N) {
    let write = |bytes: &mut [u8], cell: T| bytes[..size_of::<N>()].copy_from_slice(bytemuck::bytes_of(&convert(cell)));
    if stride == size_of::<N>() {
        return cells.iter().zip(data.chunks_exact_mut(size_of::<N>())).for_each(|(cell, bytes)| write(bytes, *cell));
    }
    let mut done = 0;
    if stride > size_of::<N>() {
        cells.iter().zip(data.chunks_exact_mut(stride)).for_each(|(cell, bytes)| write(bytes, *cell));
        done = data.len() / stride;
    }
    cells.iter().enumerate().skip(done).for_each(|(index, cell)| write(&mut data[index * stride..], *cell));
}

/// One bit for each of 64 bytes that are 0 or 1.
fn pack(bytes: &[u8; 64]) -> u64 {
    let eights = bytes.as_chunks().0.iter().rev();
    eights.fold(0, |bits, eight| bits << 8 | u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56)
}

fn unpack(bits: u64) -> [u8; 64] {
    let mut bytes = [0; 64];
    for (eight, byte) in bytes.as_chunks_mut().0.iter_mut().zip(bits.to_le_bytes()) {
        let isolated = (u64::from(byte) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
        *eight = ((isolated + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101).to_le_bytes();
    }
    bytes
}

impl Storage {
    /// Writes the cell `at` of a span of slots. Empty slots are written too, which nothing can see.
    pub fn write_span(&mut self, at: Address, ty: Type, span: Span, data: &[u8]) {
        with_element!(span.element, self.write_as(at, ty, span, data));
    }

    fn write_as<N: Number>(&mut self, at: Address, ty: Type, span: Span, data: &[u8]) {
        match (ty, at.is_wide()) {
            (Type::Bool, _) => self.write_with(at, span, data, |value: N| value.to_bool().into()),
            (Type::Float, false) => self.write_with(at, span, data, |value: N| value.to_f32().to_bits().into()),
            (Type::Float, true) => self.write_with(at, span, data, |value: N| value.to_f64().to_bits()),
            (Type::Entity, _) => self.write_with(at, span, data, N::to_u64),
            (Type::Int | Type::String, _) => self.write_with(at, span, data, |value: N| (value.to_i32() as u32).into()),
        }
    }

    fn write_with<N: Pod>(&mut self, at: Address, span: Span, data: &[u8], bits: impl Fn(N) -> u64 + Copy) {
        let layout: &Layout = &self.layout;
        for (slot, count, offset) in pieces(span) {
            let (block, lane, data) = (&mut self.blocks[slot / LANES], slot % LANES, &data[offset..]);
            let (word, bit) = (lane / 64 % WORDS, lane % 64);
            match layout.place(at) {
                Some(Place::Narrow(column)) => {
                    let cells = &mut block.narrow[column as usize * block.chunks + word].0[bit..bit + count];
                    gather(cells, data, span.stride, |value| bits(value) as u32);
                }
                Some(Place::Wide(column)) => {
                    let cells = &mut block.wide[column as usize * block.chunks + word].0[bit..bit + count];
                    gather(cells, data, span.stride, bits);
                }
                Some(Place::Planes { first, bits: 1 }) => {
                    let mut bytes = [0; 64];
                    gather(&mut bytes[..count], data, span.stride, |value| bits(value) as u8);
                    let plane = &mut block.planes[first as usize].0[word];
                    *plane = *plane & !(low_bits(count) << bit) | pack(&bytes) << bit;
                }
                _ => {
                    let mut cells = [0; 64];
                    gather(&mut cells[..count], data, span.stride, bits);
                    (lane..).zip(&cells[..count]).for_each(|(lane, cell)| block.store(layout, lane, at, *cell));
                }
            }
        }
    }

    /// Reads the cell `at` of a span of slots. Empty slots give zero.
    pub fn read_span(&self, at: Address, ty: Type, span: Span, slots: &Occupancy, data: &mut [u8]) {
        with_element!(span.element, self.read_as(at, ty, span, data));
        for (slot, count, offset) in pieces(span) {
            for empty in ones(!slots.live(slot / 64) >> (slot % 64) & low_bits(count)) {
                data[offset + empty * span.stride..][..span.element.size()].fill(0);
            }
        }
    }

    fn read_as<N: Number>(&self, at: Address, ty: Type, span: Span, data: &mut [u8]) {
        match (ty, at.is_wide()) {
            (Type::Float, false) => self.read_with(at, span, data, |bits| N::from_f32(f32::from_bits(bits as u32))),
            (Type::Float, true) => self.read_with(at, span, data, |bits| N::from_f64(f64::from_bits(bits))),
            (Type::Entity, _) => self.read_with(at, span, data, N::from_u64),
            (Type::Bool | Type::Int | Type::String, _) => {
                self.read_with(at, span, data, |bits| N::from_i32(bits as i32))
            }
        }
    }

    fn read_with<N: Pod>(&self, at: Address, span: Span, data: &mut [u8], value: impl Fn(u64) -> N + Copy) {
        for (slot, count, offset) in pieces(span) {
            let (block, lane, data): (&Block, _, _) = (&self.blocks[slot / LANES], slot % LANES, &mut data[offset..]);
            let (word, bit) = (lane / 64 % WORDS, lane % 64);
            match self.layout.place(at) {
                Some(Place::Narrow(column)) => {
                    let cells = &block.narrow[column as usize * block.chunks + word].0[bit..bit + count];
                    scatter(cells, data, span.stride, |bits| value(bits.into()));
                }
                Some(Place::Wide(column)) => {
                    let cells = &block.wide[column as usize * block.chunks + word].0[bit..bit + count];
                    scatter(cells, data, span.stride, value);
                }
                Some(Place::Planes { first, bits: 1 }) => {
                    let bytes = unpack(block.planes[first as usize].0[word] >> bit);
                    scatter(&bytes[..count], data, span.stride, |bits| value(bits.into()));
                }
                _ => {
                    let mut cells = [0; 64];
                    (lane..)
                        .zip(&mut cells[..count])
                        .for_each(|(lane, cell)| *cell = block.load(&self.layout, lane, at));
                    scatter(&cells[..count], data, span.stride, value);
                }
            }
        }
    }
}
