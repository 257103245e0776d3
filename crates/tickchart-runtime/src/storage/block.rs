//! The memory of up to 1,024 instances.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use crate::OutOfMemory;
use crate::allocation::{copy, filled, grow, reserve_for};
use crate::memory::{Offset, load_words, store_words};
use crate::plan::{Column, Layout};
use crate::vectors::prefetch;

/// The most lanes in a block.
pub(crate) const LANES: usize = 1024;
/// The words of a plane.
pub(crate) const WORDS: usize = LANES / 64;

/// Beyond so many blocks, even their small parts and the addresses of their pages are worth fetching ahead.
pub(crate) const BLOCKS_IN_CACHE: usize = 64;

/// A bit for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Plane(pub [u64; WORDS]);

/// A cache line of a column.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([u64; 8]);

#[derive(Debug, Default)]
pub(crate) struct Block {
    pub planes: Vec<Plane>,
    /// Column after column, each with `chunks` times 64 lanes; likewise `wide`.
    pub narrow: Vec<Line>,
    pub wide: Vec<Line>,
    pub chunks: usize,
    pub rows: Vec<u32>,
}

/// The same columns, each with room for this many lines.
fn widened(old: &[Line], columns: u32, lines: usize) -> Result<Vec<Line>, OutOfMemory> {
    let mut new = filled(columns as usize * lines, Line::default())?;
    if !old.is_empty() {
        for (to, from) in new.chunks_mut(lines).zip(old.chunks(old.len() / columns as usize)) {
            to[..from.len()].copy_from_slice(from);
        }
    }
    Ok(new)
}

impl Block {
    /// Makes room for the first `lanes` lanes.
    pub fn reserve(&mut self, layout: &Layout, lanes: usize) -> Result<(), OutOfMemory> {
        grow(&mut self.rows, lanes.checked_mul(layout.row_words).ok_or(OutOfMemory)?, 0)?;
        if lanes > self.chunks * 64 {
            let chunks = lanes.div_ceil(64).next_power_of_two();
            grow(&mut self.planes, layout.planes as usize, Plane::default())?;
            (self.narrow, self.wide) =
                (widened(&self.narrow, layout.narrow, 4 * chunks)?, widened(&self.wide, layout.wide, 8 * chunks)?);
            self.chunks = chunks;
        }
        Ok(())
    }

    /// Makes room for [`copy_from`](Self::copy_from).
    pub fn reserve_for(&mut self, other: &Self) -> Result<(), OutOfMemory> {
        reserve_for(&mut self.planes, &other.planes)?;
        reserve_for(&mut self.narrow, &other.narrow)?;
        reserve_for(&mut self.wide, &other.wide)?;
        reserve_for(&mut self.rows, &other.rows)
    }

    pub fn copy_from(&mut self, other: &Self) {
        copy(&mut self.planes, &other.planes);
        copy(&mut self.narrow, &other.narrow);
        copy(&mut self.wide, &other.wide);
        copy(&mut self.rows, &other.rows);
        self.chunks = other.chunks;
    }

    /// Asks for the addresses of its parts to be brought into the cache.
    #[inline]
    pub fn fetch_header(&self) {
        prefetch(self);
        prefetch(std::ptr::from_ref(self).wrapping_byte_add(size_of::<Line>()));
    }

    /// Asks for a line of each of its first pages, so that the processor knows where they are when it needs the rest.
    #[inline]
    pub fn fetch_pages(&self) {
        const PAGE: usize = 4096 / size_of::<Line>();
        for lines in [self.first_planes(), &self.narrow[..], &self.wide[..]] {
            lines.iter().step_by(PAGE).take(16).chain(lines.last()).for_each(|line| prefetch(line));
        }
    }

    /// The planes that are worth fetching ahead. Large charts seldom touch all.
    #[inline]
    pub fn first_planes(&self) -> &[Line] {
        cast_slice(&self.planes[..self.planes.len().min(32)])
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.planes) + size_of_val(&*self.narrow) + size_of_val(&*self.wide) + size_of_val(&*self.rows)
    }

    #[inline(always)]
    fn lanes_of(&self, column: u32) -> std::ops::Range<usize> {
        column as usize * self.chunks * 64..(column as usize + 1) * self.chunks * 64
    }

    #[inline(always)]
    pub fn narrow(&self, column: u32) -> &[u32] {
        &cast_slice(&self.narrow)[self.lanes_of(column)]
    }

    #[inline(always)]
    pub fn narrow_mut(&mut self, column: u32) -> &mut [u32] {
        let lanes = self.lanes_of(column);
        &mut cast_slice_mut(&mut self.narrow)[lanes]
    }

    #[inline(always)]
    pub fn wide(&self, column: u32) -> &[u64] {
        &cast_slice(&self.wide)[self.lanes_of(column)]
    }

    #[inline(always)]
    pub fn wide_mut(&mut self, column: u32) -> &mut [u64] {
        let lanes = self.lanes_of(column);
        &mut cast_slice_mut(&mut self.wide)[lanes]
    }

    #[inline(always)]
    pub fn row(&self, layout: &Layout, lane: usize) -> &[u32] {
        &self.rows[lane * layout.row_words..][..layout.row_words]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, layout: &Layout, lane: usize) -> &mut [u32] {
        &mut self.rows[lane * layout.row_words..][..layout.row_words]
    }

    #[inline(always)]
    pub fn load(&self, layout: &Layout, lane: usize, at: Offset) -> u64 {
        match layout.column(at) {
            Some(column) => self.load_from(column, lane),
            None => load_words(&self.rows, lane * layout.row_words + at.word(), at.is_wide()),
        }
    }

    #[inline(always)]
    pub fn store(&mut self, layout: &Layout, lane: usize, at: Offset, bits: u64) {
        match layout.column(at) {
            Some(column) => self.store_to(column, lane, bits),
            None => store_words(&mut self.rows, lane * layout.row_words + at.word(), at.is_wide(), bits),
        }
    }

    #[inline(always)]
    pub fn load_from(&self, column: Column, lane: usize) -> u64 {
        let (word, bit) = (lane / 64 % WORDS, lane % 64);
        match column {
            Column::Planes { first, bits: 1 } => self.planes[first as usize].0[word] >> bit & 1,
            Column::Planes { first, bits } => {
                let planes = &self.planes[first as usize..][..bits as usize];
                planes.iter().rev().fold(0, |value, plane| value << 1 | plane.0[word] >> bit & 1)
            }
            Column::Narrow(column) => self.narrow(column)[lane].into(),
            Column::Wide(column) => self.wide(column)[lane],
            Column::Constant(bits) => bits,
        }
    }

    #[inline(always)]
    pub fn store_to(&mut self, column: Column, lane: usize, mut value: u64) {
        let (word, bit) = (lane / 64 % WORDS, lane % 64);
        match column {
            Column::Planes { first, bits } => {
                for plane in &mut self.planes[first as usize..][..bits as usize] {
                    plane.0[word] = plane.0[word] & !(1 << bit) | (value & 1) << bit;
                    value >>= 1;
                }
            }
            Column::Narrow(column) => self.narrow_mut(column)[lane] = value as u32,
            Column::Wide(column) => self.wide_mut(column)[lane] = value,
            Column::Constant(_) => {}
        }
    }
}
