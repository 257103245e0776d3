//! How a block stores the logical rows of its instances: some words in rows, and the others in columns.

use serde::Serialize;

use super::{Kind, Location};
use crate::memory::Offset;

/// Where a block keeps one cell of all its lanes, unless that cell is in the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Column {
    /// Consecutive bit-planes, lowest bit first.
    Planes {
        /// The index of the lowest.
        first: u32,
        /// How many there are.
        bits: u8,
    },
    /// The column of 32-bit cells with this index.
    Narrow(u32),
    /// The column of 64-bit cells with this index.
    Wide(u32),
    /// No storage: every lane has these bits.
    Constant(u64),
}

/// How a block holds the words of a logical row or frame.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Layout {
    /// The leading words, which each lane keeps together.
    pub row_words: usize,
    /// For each of the other words. The second word of a wide cell has a constant.
    pub columns: Vec<Column>,
    pub planes: u32,
    pub narrow: u32,
    pub wide: u32,
}

impl Layout {
    pub fn rows(row_words: usize) -> Self {
        Self { row_words, ..Self::default() }
    }

    #[inline(always)]
    pub fn is_rows(&self) -> bool {
        self.columns.is_empty()
    }

    /// Adds columns for those of `locations` that need no row. They must come in order of offset.
    pub fn with<'a>(mut self, locations: impl Iterator<Item = &'a Location>) -> Self {
        for location in locations.filter(|location| !location.needs_row) {
            for _ in 0..location.cells {
                self.add(location.kind);
            }
        }
        self
    }

    /// Appends a cell, and returns its first word.
    pub fn add(&mut self, kind: Kind) -> usize {
        let take = |count: &mut u32, amount: u32| std::mem::replace(count, *count + amount);
        let column = match kind {
            Kind::Bits(bits) => Column::Planes { first: take(&mut self.planes, bits.into()), bits },
            Kind::Wide => Column::Wide(take(&mut self.wide, 1)),
            Kind::Narrow | Kind::Text => Column::Narrow(take(&mut self.narrow, 1)),
        };
        let word = self.add_column(column);
        if kind == Kind::Wide {
            self.add_column(Column::Constant(0));
        }
        word
    }

    pub fn add_column(&mut self, column: Column) -> usize {
        self.columns.push(column);
        self.row_words + self.columns.len() - 1
    }

    /// `None` for a word in the row.
    #[inline(always)]
    pub fn column(&self, at: Offset) -> Option<Column> {
        self.columns.get(at.word().wrapping_sub(self.row_words)).copied()
    }

    pub fn bits_per_lane(&self) -> usize {
        self.planes as usize + 32 * (self.row_words + self.narrow as usize) + 64 * self.wide as usize
    }
}
