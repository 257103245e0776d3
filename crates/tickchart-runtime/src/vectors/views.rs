//! Views of memory for the inner loops over vectors.

use std::cell::Cell;

use super::{Chunk, GROUPS, Group};
use crate::storage::{Plane, WORDS};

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
