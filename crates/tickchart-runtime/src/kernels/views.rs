//! Views of memory for the kernels' inner loops.

use std::cell::Cell;

use super::{Chunk, GROUPS, Group};
use crate::storage::{Plane, WORDS};

/// Four words from each of 64 structs.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], stride: usize) -> Option<Self> {
        (stride.checked_mul(63)? <= bytes.len().checked_sub(size_of::<[u32; 4]>())?).then_some(Self { bytes, stride })
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "a check for each row would take longer than the rest of a transposition")]
    pub fn get(self, row: usize) -> [u32; 4] {
        // SAFETY: `new` found the last row to lie within the bytes.
        unsafe { self.bytes.as_ptr().add(row % 64 * self.stride).cast::<[u32; 4]>().read_unaligned() }
    }
}

/// A column group by group.
#[inline(always)]
#[expect(unsafe_code, reason = "`Cell` has no safe way to flatten arrays")]
pub(crate) fn flat<W>(chunks: &[Chunk<W>]) -> &[Cell<Group<W>>] {
    // SAFETY: a `Cell` has the layout of its content, and a chunk is its groups in a row.
    unsafe { std::slice::from_raw_parts(chunks.as_ptr().cast(), chunks.len() * GROUPS) }
}

/// A plane word by word.
#[inline(always)]
#[expect(unsafe_code, reason = "`Cell` has no safe way to reach a field")]
pub(crate) fn words_of(plane: &Cell<Plane>) -> &[Cell<u64>; WORDS] {
    // SAFETY: a `Cell` has the layout of its content, and a plane is its words in a row.
    unsafe { &*std::ptr::from_ref(plane).cast() }
}

/// The bits of a plane that belong to a group.
#[inline(always)]
#[expect(unsafe_code, reason = "`Cell` has no safe way to view its content as another type")]
pub(crate) fn group_of(plane: &Cell<Plane>, group: usize) -> u16 {
    // SAFETY: a `Cell` has the layout of its content, and any bits are a `u16`.
    let groups: &[Cell<u16>; WORDS * GROUPS] = unsafe { &*std::ptr::from_ref(plane).cast() };
    groups[if cfg!(target_endian = "little") { group } else { group ^ (GROUPS - 1) } % (WORDS * GROUPS)].get()
}
