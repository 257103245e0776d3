//! The interpreter loop, and the instructions on planes.

use std::cell::Cell;

use super::columns::chunks_of;
use super::{Area, Code, Constants, Mask, Op, Output, Scratch, Test};
use crate::code::Step;
use crate::host::Context;
use crate::kernels::{self, Chunk, Task, Vectors};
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
    /// The lesser of those.
    pub length: usize,
    pub uniform_time: Option<u64>,
}

/// The planes of the following block that are fetched before a block runs. Large charts seldom touch all.
const PLANES_AHEAD: usize = 32;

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

pub(super) use plane;

/// Makes a skip a real branch. With a conditional move, the next instruction would wait for this one's result.
#[inline(always)]
fn jump(target: u32) -> u32 {
    std::hint::black_box(());
    target
}

fn cells<T>(items: &mut [T]) -> &[Cell<T>] {
    Cell::from_mut(items).as_slice_of_cells()
}

impl Task for (Machine<'_>, &mut Context<'_>) {
    #[inline(always)]
    fn perform<V: Vectors>(self, vectors: V) {
        self.0.interpret(vectors, self.1);
    }
}

impl Machine<'_> {
    #[inline(always)]
    fn interpret<V: Vectors>(mut self, vectors: V, context: &mut Context<'_>) {
        let code = self.code;
        let columns =
            self.following.map_or([&[][..]; 2], |block| [block.narrow.as_chunks().0, block.wide.as_chunks().0]);
        for plane in self.following.iter().flat_map(|block| &block.planes).take(PLANES_AHEAD) {
            bytemuck::cast_ref::<_, [Line; 2]>(plane).iter().for_each(kernels::prefetch);
        }
        let mut at = Position { next: code.start, depth: 0, ahead: columns };
        loop {
            let Scratch { block: scratch, masks, returns, uniform_time } = self.scratch;
            let view = View {
                planes: [cells(&mut scratch.planes), cells(&mut self.block.planes)],
                masks: cells(masks),
                narrow: [chunks_of(&mut scratch.narrow), chunks_of(&mut self.block.narrow)],
                wide: [chunks_of(&mut scratch.wide), chunks_of(&mut self.block.wide)],
                lengths: [scratch.chunks, self.block.chunks],
                length: scratch.chunks.min(self.block.chunks),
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

    #[inline(always)]
    pub fn put(&self, Output { to: Test { plane, invert }, mask }: Output, result: Plane) {
        let (to, mut new) = (self.plane(plane), plane!(word => result.0[word] ^ invert));
        if let Some(mask) = mask {
            let (old, mask) = (to.get(), self.mask(mask));
            new = plane!(word => old.0[word] & !mask.0[word] | new.0[word] & mask.0[word]);
        }
        to.set(new);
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
        let (ops, mut next, depth, ahead) = (code.ops.as_slice(), at.next, &mut at.depth, &mut at.ahead);
        loop {
            let op = &ops[next as usize];
            next += 1;
            if let Some(lines) = ahead[0].split_off_first().or_else(|| ahead[1].split_off_first()) {
                lines.iter().for_each(kernels::prefetch);
            }
            match *op {
                Op::Narrow { to, from, test: Test { plane, invert }, skip } => {
                    let (from, plane) = (self.mask(from), self.plane(plane).get());
                    if self.set_mask(vectors, to, plane!(word => from.0[word] & (plane.0[word] ^ invert))) {
                        next = jump(skip);
                    }
                }
                Op::Flip { to, from, skip } => {
                    let (from, done) = (self.mask(from), self.mask(to));
                    if self.set_mask(vectors, to, plane!(word => from.0[word] & !done.0[word])) {
                        next = jump(skip);
                    }
                }
                Op::Jump(target) => next = target,
                Op::Run { to, from, start } => {
                    self.masks[to as usize].set(self.mask(from));
                    returns[*depth] = next;
                    *depth += 1;
                    next = start;
                }
                Op::Return => {
                    *depth = depth.checked_sub(1)?;
                    next = returns[*depth];
                }
                Op::Case { to, from, value, bits, key, skip } => {
                    let from = self.mask(from);
                    let lanes = self.equal(value, bits, key, from);
                    self.masks[to as usize - 1].set(plane!(word => from.0[word] ^ lanes.0[word]));
                    if self.set_mask(vectors, to, lanes) {
                        next = jump(skip);
                    }
                }
                Op::Assign { ref constants, mask } => self.assign(vectors, constants, self.mask(mask)),
                Op::Take { from, test: Test { plane, invert }, ref constants, skip } => {
                    let (lanes, plane) = (self.mask(from), self.plane(plane).get());
                    let taken = plane!(word => lanes.0[word] & (plane.0[word] ^ invert));
                    if let Some(skip) = skip
                        && self.set_mask(vectors, from + 1, plane!(word => lanes.0[word] ^ taken.0[word]))
                    {
                        next = jump(skip);
                    }
                    if !vectors.is_empty(&taken) {
                        self.assign(vectors, constants, taken);
                    }
                }
                Op::And(to, left, right) => {
                    let (a, b) = (self.plane(left.plane).get(), self.plane(right.plane).get());
                    self.put(to, plane!(word => (a.0[word] ^ left.invert) & (b.0[word] ^ right.invert)));
                }
                Op::Xor(to, left, right) => {
                    let (a, b) = (self.plane(left).get(), self.plane(right).get());
                    self.put(to, plane!(word => a.0[word] ^ b.0[word]));
                }
                Op::Rank { to, value, bits, key, or_more: true } => self.put(to, self.at_least(value, bits, key)),
                Op::Rank { to, value, bits, key, .. } => {
                    self.put(to, self.equal(value, bits, key, Plane([u64::MAX; _])))
                }
                Op::Compute(ref op) => self.compute(vectors, op),
                Op::Compare(ref op) => self.compare(vectors, op),
                Op::Each { step, mask } => {
                    at.next = next;
                    return Some((step, self.mask(mask)));
                }
            }
        }
    }

    #[inline(always)]
    fn assign<V: Vectors>(&self, vectors: V, Constants { set, cleared, stores }: &Constants, mask: Plane) {
        for to in set {
            let (to, old) = (self.plane(*to), self.plane(*to).get());
            to.set(plane!(word => old.0[word] | mask.0[word]));
        }
        for to in cleared {
            let (to, old) = (self.plane(*to), self.plane(*to).get());
            to.set(plane!(word => old.0[word] & !mask.0[word]));
        }
        for store in stores {
            self.store_constants(vectors, store, mask);
        }
    }

    #[inline(always)]
    fn slices(&self, first: Area, bits: u8) -> &[Cell<Plane>] {
        &self.planes[usize::from(first.in_instance)][first.index as usize..][..bits.into()]
    }

    /// Those of `lanes` in which a bit-sliced int is `key`.
    #[inline(always)]
    fn equal(&self, value: Area, bits: u8, mut key: u32, mut lanes: Plane) -> Plane {
        for plane in self.slices(value, bits) {
            let (plane, invert) = (plane.get(), spread(key & 1 == 0));
            lanes = plane!(word => lanes.0[word] & (plane.0[word] ^ invert));
            key >>= 1;
        }
        lanes
    }

    #[inline(always)]
    fn at_least(&self, value: Area, bits: u8, mut key: u32) -> Plane {
        let mut lanes = Plane([u64::MAX; WORDS]);
        for plane in self.slices(value, bits) {
            let (plane, is_clear) = (plane.get(), spread(key & 1 == 0));
            lanes = plane!(word => lanes.0[word] & plane.0[word] | (lanes.0[word] | plane.0[word]) & is_clear);
            key >>= 1;
        }
        lanes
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
