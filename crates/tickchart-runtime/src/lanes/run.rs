//! The interpreter loop, and the instructions on planes.

use std::cell::Cell;

use tickchart_program::BinaryOp;
use tickchart_program::arithmetic::compare;

use super::columns::{Chunk, chunks_of};
use super::kernels::{self, Vectors};
use super::{Area, Code, Mask, Op, Scratch, Test};
use crate::code::Step;
use crate::host::Context;
use crate::memory::{Address, Memory, Read};
use crate::slots::ones;
use crate::storage::{Block, Layout, Line, Plane, WORDS};

pub(super) struct Machine<'a> {
    pub code: &'a Code,
    pub block: &'a mut Block,
    pub scratch: &'a mut Scratch,
    pub first_slot: usize,
    /// The block that runs next.
    pub following: Option<&'a Block>,
}

/// The memory as cells, since any operands may be the same. Each pair is the scratch block's and the instances'.
pub(super) struct View<'a> {
    planes: [&'a [Cell<Plane>]; 2],
    masks: &'a [Cell<Plane>],
    pub narrow: [&'a [Chunk<u32>]; 2],
    pub wide: [&'a [Chunk<u64>]; 2],
    /// The chunks in a column.
    pub lengths: [usize; 2],
    pub uniform_time: Option<u64>,
}

/// How far the code has come.
struct Position<'a> {
    next: u32,
    depth: usize,
    /// The columns of the following block that are still to be fetched, a few lines with each instruction.
    ahead: [&'a [[Line; 8]]; 2],
}

/// All ones or all zeros.
#[inline(always)]
pub(super) fn spread(bit: bool) -> u64 {
    0u64.wrapping_sub(bit.into())
}

/// A plane from an expression for each word. A closure might not be inlined into code for wider vectors.
macro_rules! plane {
    ($word:ident => $bits:expr) => {{
        let mut plane = Plane::default();
        for $word in 0..WORDS {
            plane.0[$word] = $bits;
        }
        plane
    }};
}

fn cells<T>(items: &mut [T]) -> &[Cell<T>] {
    Cell::from_mut(items).as_slice_of_cells()
}

impl Machine<'_> {
    #[inline(always)]
    pub fn interpret<V: Vectors>(mut self, vectors: V, context: &mut Context<'_>) {
        let code = self.code;
        let columns =
            self.following.map_or([&[][..]; 2], |block| [block.narrow.as_chunks().0, block.wide.as_chunks().0]);
        let mut at = Position { next: code.start, depth: 0, ahead: columns };
        loop {
            let Scratch { block: scratch, masks, returns, uniform_time } = self.scratch;
            let view = View {
                planes: [cells(&mut scratch.planes), cells(&mut self.block.planes)],
                masks: cells(masks),
                narrow: [chunks_of(&mut scratch.narrow), chunks_of(&mut self.block.narrow)],
                wide: [chunks_of(&mut scratch.wide), chunks_of(&mut self.block.wide)],
                lengths: [scratch.chunks, self.block.chunks],
                uniform_time: *uniform_time,
            };
            let Some((step, mask)) = view.run(vectors, code, &mut at, returns) else { return };
            self.each(&code.steps[step as usize], &mask, vectors.occupied(&mask), context);
        }
    }

    #[inline(never)]
    fn each(&mut self, step: &Step, mask: &Plane, words: u64, context: &mut Context<'_>) {
        let layouts = (&*self.code.layout, &self.code.scratch_layout);
        let mut memory = Lane { block: self.block, scratch: &mut self.scratch.block, layouts, lane: 0 };
        for word in ones(words) {
            for bit in ones(mask.0[word]) {
                memory.lane = word * 64 + bit;
                step.perform(self.first_slot + memory.lane, &mut memory, context);
            }
        }
    }
}

impl View<'_> {
    #[inline(always)]
    pub fn plane(&self, area: Area) -> &Cell<Plane> {
        &self.planes[usize::from(area.in_instance)][area.index as usize]
    }

    #[inline(always)]
    pub fn mask(&self, mask: Mask) -> Plane {
        self.masks[mask as usize].get()
    }

    /// Returns whether the mask is empty.
    #[inline(always)]
    fn set_mask<V: Vectors>(&self, vectors: V, mask: Mask, lanes: Plane) -> bool {
        self.masks[mask as usize].set(lanes);
        vectors.is_empty(&lanes)
    }

    /// Writes the lanes of `mask`.
    #[inline(always)]
    pub fn merge(&self, to: Area, new: Plane, invert: u64, mask: &Plane) {
        let old = self.plane(to).get();
        self.plane(to).set(plane!(word => old.0[word] & !mask.0[word] | (new.0[word] ^ invert) & mask.0[word]));
    }

    /// Runs to the end, or to a step that must go lane by lane.
    #[inline(always)]
    fn run<V: Vectors>(
        &self,
        vectors: V,
        code: &Code,
        at: &mut Position<'_>,
        returns: &mut [u32],
    ) -> Option<(u32, Plane)> {
        let (ops, Position { next, depth, ahead }) = (code.ops.as_slice(), at);
        loop {
            let op = &ops[*next as usize];
            *next += 1;
            if let Some(lines) = ahead[0].split_off_first().or_else(|| ahead[1].split_off_first()) {
                lines.iter().for_each(kernels::prefetch);
            }
            match *op {
                Op::Narrow { to, from, test: Test { plane, invert }, skip } => {
                    let (from, plane) = (self.mask(from), self.plane(plane).get());
                    if self.set_mask(vectors, to, plane!(word => from.0[word] & (plane.0[word] ^ spread(invert)))) {
                        std::hint::cold_path();
                        *next = skip;
                    }
                }
                Op::Flip { to, from, skip } => {
                    let (from, done) = (self.mask(from), self.mask(to));
                    if self.set_mask(vectors, to, plane!(word => from.0[word] & !done.0[word])) {
                        std::hint::cold_path();
                        *next = skip;
                    }
                }
                Op::Jump(target) => *next = target,
                Op::Run { to, from, start } => {
                    self.masks[to as usize].set(self.mask(from));
                    returns[*depth] = *next;
                    *depth += 1;
                    *next = start;
                }
                Op::Return => {
                    *depth = depth.checked_sub(1)?;
                    *next = returns[*depth];
                }
                Op::Assign { ref fills, ref stores, mask } => {
                    let mask = self.mask(mask);
                    for (plane, bits) in &code.fills[fills.start as usize..fills.end as usize] {
                        self.merge(*plane, Plane::default(), *bits, &mask);
                    }
                    if !stores.is_empty() {
                        self.store_constants(vectors, &code.stores[stores.start as usize..stores.end as usize], &mask);
                    }
                }
                Op::Logic { table, to, left, right, mask } => {
                    self.merge(to, self.logic(table, left, right), 0, &self.mask(mask))
                }
                Op::Rank { op, to, left, bits, right, mask } => {
                    self.merge(to, self.rank(op, left, bits, right), 0, &self.mask(mask))
                }
                Op::Compute(index) => self.compute(vectors, &code.computations[index as usize]),
                Op::Compare(index) => self.compare(vectors, &code.comparisons[index as usize]),
                Op::Each { step, mask } => return Some((step, self.mask(mask))),
            }
        }
    }

    #[inline(always)]
    fn logic(&self, table: u8, left: Area, right: Area) -> Plane {
        let (left, right) = (self.plane(left).get(), self.plane(right).get());
        let (neither, only_left) = (spread(table & 1 != 0), spread(table & 2 != 0));
        let (only_right, both) = (spread(table & 4 != 0), spread(table & 8 != 0));
        plane!(word => {
            let (left, right) = (left.0[word], right.0[word]);
            !right & (!left & neither | left & only_left) | right & (!left & only_right | left & both)
        })
    }

    #[inline(always)]
    fn rank(&self, op: BinaryOp, left: Area, bits: u8, right: u32) -> Plane {
        let (mut less, mut equal) = (Plane::default(), Plane([u64::MAX; WORDS]));
        for bit in (0..bits).rev() {
            let (plane, constant) = (self.plane(left.plus(bit)).get(), spread(right >> bit & 1 != 0));
            less = plane!(word => less.0[word] | equal.0[word] & !plane.0[word] & constant);
            equal = plane!(word => equal.0[word] & !(plane.0[word] ^ constant));
        }
        let (if_less, if_equal, if_greater) =
            (spread(compare(op, 0, 1)), spread(compare(op, 0, 0)), spread(compare(op, 1, 0)));
        plane!(word => less.0[word] & if_less | equal.0[word] & if_equal | !(less.0[word] | equal.0[word]) & if_greater)
    }
}

/// One lane of the instances and of the scratch block.
struct Lane<'a> {
    block: &'a mut Block,
    scratch: &'a mut Block,
    layouts: (&'a Layout, &'a Layout),
    lane: usize,
}

impl Lane<'_> {
    #[inline(always)]
    fn area(&self, at: Address) -> (&Block, &Layout) {
        if at.in_instance() { (self.block, self.layouts.0) } else { (self.scratch, self.layouts.1) }
    }
}

impl Read for Lane<'_> {
    #[inline]
    fn load(&self, at: Address) -> u64 {
        let (block, layout) = self.area(at);
        block.load(layout, self.lane, at)
    }

    fn words_from(&self, at: Address) -> &[u32] {
        let (block, layout) = self.area(at);
        &block.row(layout, self.lane)[at.word()..]
    }
}

impl Memory for Lane<'_> {
    #[inline]
    fn store(&mut self, at: Address, bits: u64) {
        let (block, layout) =
            if at.in_instance() { (&mut *self.block, self.layouts.0) } else { (&mut *self.scratch, self.layouts.1) };
        block.store(layout, self.lane, at, bits);
    }
}
