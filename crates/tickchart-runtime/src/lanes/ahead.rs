//! Fetches the block that runs next, a little at a time. A burst would only wait for memory, so all work takes
//! a share that goes with its time: about a line in a dozen cycles.

use std::cell::Cell;

use crate::kernels::prefetch;
use crate::storage::{Block, Line, WORDS};

/// Addresses that are never read through, so a share may reach beyond its stretch.
#[derive(Clone, Default)]
pub(super) struct Ahead {
    now: Cell<Stretch>,
    later: Cell<[Stretch; 2]>,
}

#[derive(Clone, Copy, Default)]
struct Stretch {
    next: *const Line,
    end: *const Line,
}

impl Stretch {
    fn of(lines: &[Line]) -> Self {
        Self { next: lines.as_ptr_range().start, end: lines.as_ptr_range().end }
    }
}

/// Lines for a loop to fetch, so many with each word.
#[derive(Clone, Copy)]
pub(super) struct Share(Option<*const Line>, usize);

impl Share {
    #[inline(always)]
    pub fn fetch(self, word: usize) {
        if let Self(Some(first), lines) = self {
            (0..lines).for_each(|line| prefetch(first.wrapping_add(word * lines + line)));
        }
    }
}

impl Ahead {
    pub fn new(block @ Block { narrow, wide, .. }: &Block) -> Self {
        let columns = if narrow.is_empty() { [wide, narrow] } else { [narrow, wide] };
        let planes = Stretch::of(block.first_planes());
        Self { now: planes.into(), later: columns.map(|lines| Stretch::of(lines)).into() }
    }

    #[inline(always)]
    fn take(&self, lines: usize) -> Option<*const Line> {
        let mut now = self.now.get();
        if now.next >= now.end {
            let [first, second] = self.later.get();
            if first.next >= first.end {
                return None;
            }
            self.later.set([second, Stretch::default()]);
            now = first;
        }
        self.now.set(Stretch { next: now.next.wrapping_add(lines), ..now });
        Some(now.next)
    }

    #[inline(always)]
    pub fn fetch(&self, lines: usize) {
        Share(self.take(lines), lines).fetch(0);
    }

    #[inline(always)]
    pub fn share_of_loop(&self, lines: usize) -> Share {
        Share(self.take(WORDS * lines), lines)
    }
}
