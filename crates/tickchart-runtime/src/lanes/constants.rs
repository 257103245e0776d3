//! Assigns constants, which is what most transitions do.
//!
//! Planes are written at once. Stores to columns wait in a queue, because the loops over their few lanes end where
//! nobody can predict. That costs far less once the masks are known than right behind the comparison that makes them.

use std::cell::Cell;

use super::ColumnId;
use super::columns::Word;
use super::run::{View, plane, spread};
use crate::slots::ones;
use crate::storage::{Plane, WORDS};
use crate::vectors::{GROUP, Vectors, flat, group_of, inlined};

/// Keeps lowering linear in the length of a run of assignments.
const LONGEST_SEARCH: usize = 64;

/// A constant for a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Store {
    pub column: ColumnId,
    pub is_wide: bool,
    pub bits: u64,
}

/// The constants of all instructions, in the order in which they run.
#[derive(Debug, Default)]
pub(super) struct Tables {
    /// Planes of the instances.
    planes: Vec<u32>,
    scratch_planes: Vec<(u32, bool)>,
    /// Two share a loop, and a narrow one comes before a wide one. An odd one is there twice.
    stores: Vec<[Store; 2]>,
}

/// The entries of [`Tables`] that belong to one instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Constants {
    /// Where the planes to set start, where those to clear start, and their end.
    planes: [u32; 3],
    scratch_planes: [u32; 2],
    stores: [u32; 2],
}

impl Constants {
    /// Whether to assign them under an empty mask costs less than to test for one, and be wrong at times.
    #[inline(always)]
    pub fn are_few(&self) -> bool {
        self.planes[2] - self.planes[0] <= 6
    }
}

/// The most instructions whose stores wait.
pub(super) const QUEUE: usize = 32;

/// Stores that have not been made yet.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Waiting {
    /// Entries of [`Tables::stores`].
    stores: [u32; 2],
    /// The groups in which the mask has a lane.
    groups: u64,
}

pub(super) struct Queue<'a> {
    pub masks: &'a [Cell<Plane>],
    pub entries: &'a [Cell<Waiting>; QUEUE],
    pub length: Cell<usize>,
}

impl Tables {
    /// None yet. Only the latest may be added to.
    pub fn begin(&self) -> Constants {
        Constants {
            planes: [self.planes.len() as u32; 3],
            scratch_planes: [self.scratch_planes.len() as u32; 2],
            stores: [self.stores.len() as u32; 2],
        }
    }

    /// Returns false if it needs an instruction of its own: planes are set before any is cleared.
    pub fn add_fill(&mut self, to: &mut Constants, plane: ColumnId, is_set: bool) -> bool {
        let (index, [_, cleared, end]) = (plane.index() as u32, &mut to.planes);
        if plane.side() == 0 {
            self.scratch_planes.push((index, is_set));
            to.scratch_planes[1] += 1;
            return true;
        }
        let earlier = &self.planes[*cleared as usize..];
        if is_set && (earlier.len() > LONGEST_SEARCH || earlier.contains(&index)) {
            return false;
        }
        self.planes.insert(if is_set { *cleared } else { *end } as usize, index);
        (*cleared, *end) = (*cleared + u32::from(is_set), *end + 1);
        true
    }

    pub fn add_store(&mut self, to: &mut Constants, store: Store) {
        match self.stores.last_mut().filter(|[first, second]| first == second && to.stores[0] < to.stores[1]) {
            Some(pair) => pair[usize::from(store.is_wide >= pair[0].is_wide)] = store,
            None => {
                self.stores.push([store; 2]);
                to.stores[1] += 1;
            }
        }
    }
}

#[inline(always)]
fn between<T>(table: &[T], [start, end]: [u32; 2]) -> &[T] {
    &table[start as usize..end as usize]
}

impl View<'_> {
    #[inline(always)]
    pub(super) fn assign<V: Vectors>(&self, vectors: V, tables: &Tables, constants: &Constants, mask: Plane) {
        let (Constants { planes: [set, cleared, end], scratch_planes, stores }, [scratch, own]) =
            (*constants, self.planes);
        for to in between(&tables.planes, [set, cleared]) {
            let (to, old) = (&own[*to as usize], own[*to as usize].get());
            to.set(plane!(word => old.0[word] | mask.0[word]));
        }
        for to in between(&tables.planes, [cleared, end]) {
            let (to, old) = (&own[*to as usize], own[*to as usize].get());
            to.set(plane!(word => old.0[word] & !mask.0[word]));
        }
        if scratch_planes[0] < scratch_planes[1] {
            for (to, is_set) in between(&tables.scratch_planes, scratch_planes) {
                let (to, old) = (&scratch[*to as usize], scratch[*to as usize].get());
                to.set(plane!(word => old.0[word] & !mask.0[word] | spread(*is_set) & mask.0[word]));
            }
        }
        if stores[0] < stores[1] {
            self.enqueue(vectors, tables, stores, mask);
        }
    }

    #[inline(always)]
    fn enqueue<V: Vectors>(&self, vectors: V, tables: &Tables, stores: [u32; 2], mask: Plane) {
        let (Queue { masks, entries, length }, last) = (&self.queue, self.queue.length.get());
        masks[last].set(mask);
        entries[last % QUEUE].set(Waiting { stores, groups: vectors.groups(&mask) });
        length.set(last + 1);
        if last + 1 == QUEUE {
            self.flush(vectors, tables);
        }
    }

    /// Makes the stores that wait.
    #[inline(always)]
    pub(super) fn flush<V: Vectors>(&self, vectors: V, tables: &Tables) {
        vectors.call(inlined!(move || {
            for (mask, entry) in self.queue.masks.iter().zip(self.queue.entries).take(self.queue.length.take()) {
                for pair in between(&tables.stores, entry.get().stores) {
                    self.ahead.fetch(4);
                    match [pair[0].is_wide, pair[1].is_wide] {
                        [false, false] => self.store_pair::<V, u32, u32>(vectors, pair, mask, entry.get()),
                        [false, true] => self.store_pair::<V, u32, u64>(vectors, pair, mask, entry.get()),
                        [true, _] => self.store_pair::<V, u64, u64>(vectors, pair, mask, entry.get()),
                    }
                }
            }
        }));
    }

    #[inline(always)]
    fn store_pair<V: Vectors, A: Word, B: Word>(
        &self,
        vectors: V,
        [a, b]: &[Store; 2],
        mask: &Cell<Plane>,
        entry: Waiting,
    ) {
        let (first, second) = (self.column::<A>(a.column), self.column::<B>(b.column));
        let (first_bits, second_bits) = (A::truncate(a.bits), B::truncate(b.bits));
        for group in ones(entry.groups) {
            let (first, second, lanes) = (&flat(first)[group], &flat(second)[group], group_of(mask, group));
            // Both are read first, so that a column that is there twice does not wait for itself.
            let old = (first.get(), second.get());
            first.set(A::blend(vectors, old.0, [first_bits; GROUP], lanes));
            second.set(B::blend(vectors, old.1, [second_bits; GROUP], lanes));
        }
    }
}
