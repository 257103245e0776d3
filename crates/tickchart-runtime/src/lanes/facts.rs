//! What is known of the lanes of a mask at a place in the code.

use super::ColumnId;

#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    /// The columns to which a store may still wait. Those that share a bit are taken to be the same.
    waiting: u64,
    /// A bit for each of the instances' first 128 planes that is known to be false, and the same for true.
    planes: [u128; 2],
}

fn column_bit(column: ColumnId, is_wide: bool) -> u64 {
    1 << ((column.0 + 32 * u32::from(is_wide)) % u64::BITS)
}

fn plane_bit(plane: ColumnId) -> u128 {
    (plane.side() as u128).checked_shl(plane.index() as u32).unwrap_or(0)
}

impl Facts {
    /// What holds where two branches meet.
    pub const fn joined(self, other: Self) -> Self {
        Self {
            waiting: self.waiting | other.waiting,
            planes: [self.planes[0] & other.planes[0], self.planes[1] & other.planes[1]],
        }
    }

    pub fn add_waiting(&mut self, column: ColumnId, is_wide: bool) {
        self.waiting |= column_bit(column, is_wide);
    }

    pub fn may_wait(self, column: ColumnId, is_wide: bool) -> bool {
        self.waiting & column_bit(column, is_wide) != 0
    }

    /// Returns whether any store was waiting.
    pub fn flush(&mut self) -> bool {
        std::mem::take(&mut self.waiting) != 0
    }

    pub fn is_known(self, plane: ColumnId, value: bool) -> bool {
        self.planes[usize::from(value)] & plane_bit(plane) != 0
    }

    /// These facts, and that `bits` planes from `first` on spell `value`.
    pub fn knowing(mut self, first: ColumnId, bits: u8, value: u64) -> Self {
        for bit in 0..bits {
            self.forget(first.plus(bit));
            self.planes[(value >> bit & 1) as usize] |= plane_bit(first.plus(bit));
        }
        self
    }

    pub fn forget(&mut self, plane: ColumnId) {
        self.planes = self.planes.map(|known| known & !plane_bit(plane));
    }
}
