//! The instructions on columns. They visit only the chunks in which their mask has a lane.

use tickchart_program::arithmetic::{Real, int_binary, int_unary, random_step};
use tickchart_program::{BinaryOp, UnaryOp};

use super::kernels::{Group, Vectors};
use super::run::{Machine, spread};
use super::{Area, Compare, Compute, Formula, Input, Number, Relation};
use crate::code::Float;
use crate::slots::ones;
use crate::storage::{Block, Chunk, GROUP, WORDS};

/// What a column holds.
pub(super) trait Word: Copy + Default + Into<u64> {
    fn truncate(bits: u64) -> Self;
    fn columns(block: &mut Block) -> &mut [Chunk<Self>];
    fn blend<V: Vectors>(vectors: V, old: Group<Self>, new: Group<Self>, lanes: u16) -> Group<Self>;
}

impl Word for u32 {
    #[inline(always)]
    fn truncate(bits: u64) -> Self {
        bits as Self
    }

    #[inline(always)]
    fn columns(block: &mut Block) -> &mut [Chunk<Self>] {
        &mut block.narrow
    }

    #[inline(always)]
    fn blend<V: Vectors>(vectors: V, old: Group<Self>, new: Group<Self>, lanes: u16) -> Group<Self> {
        vectors.blend_narrow(old, new, lanes)
    }
}

impl Word for u64 {
    #[inline(always)]
    fn truncate(bits: u64) -> Self {
        bits
    }

    #[inline(always)]
    fn columns(block: &mut Block) -> &mut [Chunk<Self>] {
        &mut block.wide
    }

    #[inline(always)]
    fn blend<V: Vectors>(vectors: V, old: Group<Self>, new: Group<Self>, lanes: u16) -> Group<Self> {
        vectors.blend_wide(old, new, lanes)
    }
}

/// The chunks of an operand. A constant has one, with a step of 0.
#[derive(Clone, Copy)]
struct Cursor {
    in_instance: bool,
    start: usize,
    step: usize,
}

/// The columns of one width.
struct Columns<'a, W> {
    instance: &'a mut [Chunk<W>],
    scratch: &'a mut [Chunk<W>],
    /// The chunks in a column of each.
    lengths: (usize, usize),
}

impl<'a, W: Word> Columns<'a, W> {
    #[inline(always)]
    fn of(block: &'a mut Block, scratch: &'a mut Block) -> Self {
        Self { lengths: (block.chunks, scratch.chunks), instance: W::columns(block), scratch: W::columns(scratch) }
    }

    #[inline(always)]
    fn column(&self, area: Area) -> Cursor {
        let length = if area.in_instance { self.lengths.0 } else { self.lengths.1 };
        Cursor { in_instance: area.in_instance, start: area.index as usize * length, step: 1 }
    }

    /// `spare` is the chunk that a constant may be spread into.
    #[inline(always)]
    fn input(&mut self, input: Input, spare: usize) -> Cursor {
        match input {
            Input::Column(area) => self.column(area),
            Input::Constant(bits) => {
                self.scratch[spare].0 = [W::truncate(bits); 64];
                Cursor { in_instance: false, start: spare, step: 0 }
            }
        }
    }

    #[inline(always)]
    fn chunk(&mut self, cursor: Cursor, word: usize) -> &mut [W; 64] {
        &mut (if cursor.in_instance { &mut *self.instance } else { &mut *self.scratch })
            [cursor.start + word * cursor.step]
            .0
    }

    #[inline(always)]
    fn group(&mut self, cursor: Cursor, word: usize, group: usize) -> &mut Group<W> {
        &mut self.chunk(cursor, word).as_chunks_mut().0[group]
    }
}

const GROUPS: usize = 64 / GROUP;

#[inline(always)]
fn lanes_of(bits: u64, group: usize) -> u16 {
    (bits >> (group * GROUP)) as u16
}

/// Runs `$kernel` with `$op` bound to a constant, so that each operator gets a loop of its own.
macro_rules! specialise {
    ($value:expr, $op:ident: $type:ident in [$($variant:ident)*] => $kernel:expr) => {
        match $value {
            $($type::$variant => {
                const $op: $type = $type::$variant;
                $kernel
            })*
            #[allow(unreachable_patterns, reason = "some lists are complete")]
            _ => {}
        }
    };
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn compute<V: Vectors>(&mut self, vectors: V, op: &Compute) {
        match (op.formula, op.number) {
            (Formula::Copy, Number::Int | Number::Single) => self.copy::<V, u32>(vectors, op),
            (Formula::Copy, Number::Double | Number::Entity) => self.copy::<V, u64>(vectors, op),
            (Formula::Select(plane), Number::Int | Number::Single) => self.select::<V, u32>(vectors, op, plane),
            (Formula::Select(plane), Number::Double | Number::Entity) => self.select::<V, u64>(vectors, op, plane),
            (_, Number::Single) => self.compute_floats::<V, f32, u32>(vectors, op),
            (_, Number::Double) => self.compute_floats::<V, f64, u64>(vectors, op),
            (_, Number::Entity) => self.map(
                vectors,
                op,
                #[inline(always)]
                |state: u64, _| random_step(state),
            ),
            (Formula::Unary(unary), Number::Int) => specialise!(unary, OP: UnaryOp in [Not Negate Abs] => {
                self.map(vectors, op, #[inline(always)] |a: u32, _| int_unary(OP, a as i32) as u32);
            }),
            (Formula::Binary(binary), Number::Int) => specialise!(
                binary,
                OP: BinaryOp in [Add Subtract Multiply Min Max And Or Xor ShiftLeft ShiftRight ShiftRightUnsigned] => {
                    self.map(vectors, op, #[inline(always)] |a: u32, b| int_binary(OP, a as i32, b as i32) as u32);
                }
            ),
        }
    }

    #[inline(always)]
    fn compute_floats<V: Vectors, F: Float, W: Word>(&mut self, vectors: V, op: &Compute) {
        match op.formula {
            Formula::Unary(UnaryOp::ToFloat) => {
                self.convert(
                    vectors,
                    op,
                    #[inline(always)]
                    |a: u32| W::truncate(F::from_int(a as i32).to_cell()),
                );
            }
            Formula::Unary(UnaryOp::ToInt) => {
                self.convert(
                    vectors,
                    op,
                    #[inline(always)]
                    |a: W| F::from_cell(a.into()).to_int() as u32,
                );
            }
            Formula::Unary(unary) => specialise!(unary, OP: UnaryOp in [Negate Abs Sqrt Floor Ceil] => {
                self.map(vectors, op, #[inline(always)] |a: W, _| W::truncate(F::from_cell(a.into()).unary(OP).to_cell()));
            }),
            Formula::Binary(binary) => specialise!(binary, OP: BinaryOp in [Add Subtract Multiply Divide Min Max] => {
                self.map(vectors, op, #[inline(always)] |a: W, b: W| {
                    W::truncate(Real::binary(F::from_cell(a.into()), OP, F::from_cell(b.into())).to_cell())
                });
            }),
            Formula::Copy | Formula::Select(_) => {}
        }
    }

    #[inline(always)]
    fn map<V: Vectors, W: Word>(&mut self, vectors: V, op: &Compute, formula: impl Fn(W, W) -> W) {
        let (mask, extra) = (&self.scratch.masks[op.mask as usize], spread(op.may_overwrite));
        let mut columns = Columns::<W>::of(self.block, &mut self.scratch.block);
        let (to, left, right) = (columns.column(op.to), columns.input(op.left, 0), columns.input(op.right, 1));
        for word in ones(vectors.occupied(mask)) {
            let bits = mask.0[word % WORDS] | extra;
            for group in 0..GROUPS {
                let (mut result, right) = (*columns.group(left, word, group), *columns.group(right, word, group));
                for lane in 0..GROUP {
                    result[lane] = formula(result[lane], right[lane]);
                }
                store(vectors, columns.group(to, word, group), result, bits, group);
            }
        }
    }

    /// Like [`map`](Self::map), from one width to another.
    #[inline(always)]
    fn convert<V: Vectors, A: Word, W: Word>(&mut self, vectors: V, op: &Compute, formula: impl Fn(A) -> W) {
        let (mask, scratch) = (&self.scratch.masks[op.mask as usize], &mut self.scratch.block);
        let from = Columns::<A>::of(self.block, scratch).input(op.left, 0);
        for word in ones(vectors.occupied(mask)) {
            for group in 0..GROUPS {
                let operands = *Columns::<A>::of(self.block, scratch).group(from, word, group);
                let mut result = [W::default(); GROUP];
                for lane in 0..GROUP {
                    result[lane] = formula(operands[lane]);
                }
                let mut columns = Columns::<W>::of(self.block, scratch);
                let to = columns.column(op.to);
                store(vectors, columns.group(to, word, group), result, mask.0[word % WORDS], group);
            }
        }
    }

    #[inline(always)]
    fn copy<V: Vectors, W: Word>(&mut self, vectors: V, op: &Compute) {
        let Input::Constant(value) = op.left else {
            return self.map(
                vectors,
                op,
                #[inline(always)]
                |value: W, _| value,
            );
        };
        let (mask, value) = (&self.scratch.masks[op.mask as usize], W::truncate(value));
        let mut columns = Columns::<W>::of(self.block, &mut self.scratch.block);
        let to = columns.column(op.to);
        for word in ones(vectors.occupied(mask)) {
            let (bits, chunk) = (mask.0[word % WORDS], columns.chunk(to, word));
            // Most constants are stored by transitions, which few lanes take. Up to three need no loop.
            let others = bits & bits.wrapping_sub(1);
            if !V::HAS_MASKS && bits.count_ones() <= 3 {
                let last = 63 - bits.leading_zeros() as usize % 64;
                chunk[bits.trailing_zeros() as usize % 64] = value;
                chunk[(others.trailing_zeros() as usize).min(last)] = value;
                chunk[last] = value;
            } else {
                for (group, old) in chunk.as_chunks_mut().0.iter_mut().enumerate() {
                    store(vectors, old, [value; GROUP], bits, group);
                }
            }
        }
    }

    #[inline(always)]
    fn select<V: Vectors, W: Word>(&mut self, vectors: V, op: &Compute, condition: Area) {
        let (condition, mask) = (*self.plane(condition), &self.scratch.masks[op.mask as usize]);
        let mut columns = Columns::<W>::of(self.block, &mut self.scratch.block);
        let (to, then, otherwise) = (columns.column(op.to), columns.input(op.left, 0), columns.input(op.right, 1));
        for word in ones(vectors.occupied(mask)) {
            let bits = mask.0[word % WORDS] | spread(op.may_overwrite);
            for group in 0..GROUPS {
                let (then, otherwise) = (*columns.group(then, word, group), *columns.group(otherwise, word, group));
                let result = W::blend(vectors, otherwise, then, lanes_of(condition.0[word % WORDS], group));
                store(vectors, columns.group(to, word, group), result, bits, group);
            }
        }
    }

    #[inline(always)]
    pub(super) fn compare<V: Vectors>(&mut self, vectors: V, op: &Compare) {
        specialise!(op.relation, RELATION: Relation in [Equal Less LessOrEqual] => match op.number {
            Number::Int => self.test(vectors, op, #[inline(always)] |a, b| vectors.compare_ints(RELATION, a, b)),
            Number::Single => self.test(vectors, op, #[inline(always)] |a, b| vectors.compare_singles(RELATION, a, b)),
            Number::Double => self.test(vectors, op, #[inline(always)] |a, b| vectors.compare_doubles(RELATION, a, b)),
            Number::Entity => self.test(vectors, op, #[inline(always)] |a, b| vectors.equal_entities(a, b)),
        });
    }

    #[inline(always)]
    fn test<V: Vectors, W: Word>(&mut self, vectors: V, op: &Compare, holds: impl Fn(Group<W>, Group<W>) -> u16) {
        let (mut result, mask) = (*self.plane(op.to.plane), &self.scratch.masks[op.mask as usize]);
        let mut columns = Columns::<W>::of(self.block, &mut self.scratch.block);
        let (left, right) = (columns.input(op.left, 0), columns.input(op.right, 1));
        for word in ones(vectors.occupied(mask)) {
            let mut bits = 0;
            for group in 0..GROUPS {
                let lanes = holds(*columns.group(left, word, group), *columns.group(right, word, group));
                bits |= u64::from(lanes) << (group * GROUP);
            }
            let (old, mask) = (&mut result.0[word % WORDS], mask.0[word % WORDS]);
            *old = *old & !mask | (bits ^ spread(op.to.invert)) & mask;
        }
        *self.plane_mut(op.to.plane) = result;
    }
}

/// Writes those lanes of a group that are in `bits`, the mask of its chunk.
#[inline(always)]
fn store<V: Vectors, W: Word>(vectors: V, to: &mut Group<W>, new: Group<W>, bits: u64, group: usize) {
    *to = if !V::HAS_MASKS && bits == u64::MAX { new } else { W::blend(vectors, *to, new, lanes_of(bits, group)) };
}
