//! Moves one cell of many instances from or to the host's memory.

use bytemuck::Pod;
use tickchart_program::Type;

use super::{LANES, Layout, Place, Storage};
use crate::memory::{Address, load_words, store_words};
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

/// The most slots that are converted at a time. Their values pass through a buffer, so that the loop over the
/// host's memory does nothing but copy and the conversion can be vectorised.
const PIECE: usize = 256;

/// Splits a span at multiples of `size`: the first slot of each piece, its length, and its offset in bytes.
fn pieces(span: Span, size: usize) -> impl Iterator<Item = (usize, usize, usize)> {
    let (mut slot, end) = (span.first, span.first + span.count);
    std::iter::from_fn(move || {
        let (first, count) = (slot, (size - slot % size).min(end - slot));
        slot += count;
        (count > 0).then(|| (first, count, (first - span.first) * span.stride))
    })
}

/// `count` bits from `first`, which do not cross a word's end, as a mask of that word.
fn bit_range(first: usize, count: usize) -> u64 {
    u64::MAX >> (64 - count) << (first % 64)
}

#[inline(never)]
fn gather<N: Pod>(values: &mut [N], data: &[u8], stride: usize) {
    let read = |bytes: &[u8]| bytemuck::pod_read_unaligned(&bytes[..size_of::<N>()]);
    if stride == size_of::<N>() {
        let data = &data[..size_of_val(values)];
        return bytemuck::cast_slice_mut(values).copy_from_slice(data);
    }
    let mut done = 0;
    // Whole strides need no check of their own. The last value may have less than a stride after it.
    if stride > size_of::<N>() {
        values.iter_mut().zip(data.chunks_exact(stride)).for_each(|(value, bytes)| *value = read(bytes));
        done = data.len() / stride;
    }
    values.iter_mut().enumerate().skip(done).for_each(|(index, value)| *value = read(&data[index * stride..]));
}

#[inline(never)]
fn scatter<N: Pod>(values: &[N], data: &mut [u8], stride: usize) {
    let write = |bytes: &mut [u8], value: &N| bytes[..size_of::<N>()].copy_from_slice(bytemuck::bytes_of(value));
    if stride == size_of::<N>() {
        return data[..size_of_val(values)].copy_from_slice(bytemuck::cast_slice(values));
    }
    let mut done = 0;
    if stride > size_of::<N>() {
        values.iter().zip(data.chunks_exact_mut(stride)).for_each(|(value, bytes)| write(bytes, value));
        done = data.len() / stride;
    }
    values.iter().enumerate().skip(done).for_each(|(index, value)| write(&mut data[index * stride..], value));
}

#[inline(always)]
fn convert<A: Copy, B>(from: &[A], to: &mut [B], function: impl Fn(A) -> B) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = function(*from));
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
        let (layout, mut buffer): (&Layout, _) = (&self.layout, [N::zeroed(); PIECE]);
        for (slot, count, offset) in pieces(span, PIECE) {
            let (block, lane, values) = (&mut self.blocks[slot / LANES], slot % LANES, &mut buffer[..count]);
            gather(values, &data[offset..], span.stride);
            match layout.place(at) {
                Some(Place::Narrow(column)) => {
                    convert(values, &mut block.narrow_mut(column)[lane..], |it| bits(it) as u32)
                }
                Some(Place::Wide(column)) => convert(values, &mut block.wide_mut(column)[lane..], bits),
                Some(Place::Planes { first, bits: 1 }) => {
                    for (lane, count, index) in pieces(Span { first: lane, count, stride: 1, ..span }, 64) {
                        let (mut bytes, word) = ([0; 64], &mut block.planes[first as usize].0[lane / 64]);
                        convert(&values[index..], &mut bytes[..count], |it| bits(it) as u8);
                        *word = *word & !bit_range(lane, count) | pack(&bytes) << (lane % 64);
                    }
                }
                Some(place) => (lane..).zip(values).for_each(|(lane, value)| block.store_to(place, lane, bits(*value))),
                None => {
                    let rows = block.rows[lane * layout.row_words..].chunks_exact_mut(layout.row_words);
                    rows.zip(values).for_each(|(row, value)| store_words(row, at.word(), at.is_wide(), bits(*value)));
                }
            }
        }
    }

    /// Reads the cell `at` of a span of slots. Empty slots give zero.
    pub fn read_span(&self, at: Address, ty: Type, span: Span, slots: &Occupancy, data: &mut [u8]) {
        with_element!(span.element, self.read_as(at, ty, span, data));
        for (slot, count, offset) in pieces(span, 64) {
            for empty in ones((!slots.live(slot / 64) & bit_range(slot, count)) >> (slot % 64)) {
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
        let (layout, mut buffer): (&Layout, _) = (&self.layout, [N::zeroed(); PIECE]);
        for (slot, count, offset) in pieces(span, PIECE) {
            let (block, lane, values) = (&self.blocks[slot / LANES], slot % LANES, &mut buffer[..count]);
            match layout.place(at) {
                Some(Place::Narrow(column)) => {
                    convert(&block.narrow(column)[lane..], values, |bits| value(bits.into()))
                }
                Some(Place::Wide(column)) => convert(&block.wide(column)[lane..], values, value),
                Some(Place::Planes { first, bits: 1 }) => {
                    for (lane, count, index) in pieces(Span { first: lane, count, stride: 1, ..span }, 64) {
                        let bytes = unpack(block.planes[first as usize].0[lane / 64] >> (lane % 64));
                        convert(&bytes[..count], &mut values[index..], |bits| value(bits.into()));
                    }
                }
                Some(place) => {
                    (lane..).zip(&mut *values).for_each(|(lane, to)| *to = value(block.load_from(place, lane)))
                }
                None => {
                    let rows = block.rows[lane * layout.row_words..].chunks_exact(layout.row_words);
                    rows.zip(&mut *values).for_each(|(row, to)| *to = value(load_words(row, at.word(), at.is_wide())));
                }
            }
            scatter(values, &mut data[offset..], span.stride);
        }
    }
}
