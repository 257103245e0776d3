//! Fetches the block that runs next, a little at a time. A burst would only wait for memory.

use std::cell::Cell;

use crate::kernels::prefetch;
use crate::storage::{Block, Line, WORDS};

/// The most planes that are fetched. Large charts seldom touch all.
const PLANES: usize = 32;

/// The lines that an instruction fetches, and that a loop over a column fetches with each word.
const LINES_OF_INSTRUCTION: usize = 4;
const LINES_OF_WORD: usize = 2;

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
    fn of<T>(items: &[T]) -> Self {
        Self { next: items.as_ptr_range().start.cast(), end: items.as_ptr_range().end.cast() }
    }
}

/// Lines for a loop to fetch.
#[derive(Clone, Copy, Default)]
pub(super) struct Share(Option<*const Line>);

impl Share {
    #[inline(always)]
    pub fn fetch(self, word: usize) {
        if let Some(first) = self.0 {
            (0..LINES_OF_WORD).for_each(|line| prefetch(first.wrapping_add(word * LINES_OF_WORD + line)));
        }
    }
}

impl Ahead {
    pub fn new(Block { planes, narrow, wide, .. }: &Block) -> Self {
        let columns = if narrow.is_empty() { [wide, narrow] } else { [narrow, wide] };
        let planes = Stretch::of(&planes[..planes.len().min(PLANES)]);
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
    pub fn fetch_for_instruction(&self) {
        if let Some(first) = self.take(LINES_OF_INSTRUCTION) {
            (0..LINES_OF_INSTRUCTION).for_each(|line| prefetch(first.wrapping_add(line)));
        }
    }

    #[inline(always)]
    pub fn share_of_loop(&self) -> Share {
        Share(self.take(WORDS * LINES_OF_WORD))
    }
}
