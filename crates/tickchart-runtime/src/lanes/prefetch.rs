//! Fetches the block that runs next, a little at a time. A burst would only wait for memory, so each instruction
//! fetches in proportion to its own running time: about one cache line in a dozen cycles.

use std::cell::Cell;

use crate::storage::{Block, Line, WORDS};
use crate::vectors::prefetch;

/// Addresses that are never read through, so a batch may reach beyond its range.
#[derive(Clone, Default)]
pub(super) struct Prefetcher {
    now: Cell<LineRange>,
    later: Cell<[LineRange; 2]>,
}

#[derive(Clone, Copy, Default)]
struct LineRange {
    next: *const Line,
    end: *const Line,
}

impl LineRange {
    fn of(lines: &[Line]) -> Self {
        Self { next: lines.as_ptr_range().start, end: lines.as_ptr_range().end }
    }
}

/// Lines for a loop to fetch, so many with each word.
#[derive(Clone, Copy)]
pub(super) struct Batch(Option<*const Line>, usize);

impl Batch {
    #[inline(always)]
    pub fn fetch(self, word: usize) {
        if let Self(Some(first), lines) = self {
            (0..lines).for_each(|line| prefetch(first.wrapping_add(word * lines + line)));
        }
    }
}

impl Prefetcher {
    pub fn new(block @ Block { narrow, wide, .. }: &Block) -> Self {
        let columns = if narrow.is_empty() { [wide, narrow] } else { [narrow, wide] };
        let planes = LineRange::of(block.first_planes());
        Self { now: planes.into(), later: columns.map(|lines| LineRange::of(lines)).into() }
    }

    #[inline(always)]
    fn take(&self, lines: usize) -> Option<*const Line> {
        let mut now = self.now.get();
        if now.next >= now.end {
            let [first, second] = self.later.get();
            if first.next >= first.end {
                return None;
            }
            self.later.set([second, LineRange::default()]);
            now = first;
        }
        self.now.set(LineRange { next: now.next.wrapping_add(lines), ..now });
        Some(now.next)
    }

    #[inline(always)]
    pub fn fetch(&self, lines: usize) {
        Batch(self.take(lines), lines).fetch(0);
    }

    #[inline(always)]
    pub fn batch_for_loop(&self, lines: usize) -> Batch {
        Batch(self.take(WORDS * lines), lines)
    }
}
