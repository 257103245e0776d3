//! The instructions on columns. They visit only the chunks in which their mask has a lane.

use std::cell::Cell;

use bytemuck::Pod;
use tickchart_program::arithmetic::{Real, int_binary, int_unary, random_step};
use tickchart_program::{BinaryOp, UnaryOp};

use super::kernels::{GROUP, Group, Vectors};
use super::run::{View, spread};
use super::{Area, Compare, Compute, Formula, Input, Number, Relation, Store};
use crate::code::Float;
use crate::slots::ones;
use crate::storage::{Line, Plane, WORDS};

const GROUPS: usize = 64 / GROUP;

/// The 64 lanes of a column that one word of a plane stands for.
pub(super) type Chunk<W> = Cell<[Group<W>; GROUPS]>;

#[inline(always)]
pub(super) fn chunks_of<W: Pod>(lines: &mut [Line]) -> &[Chunk<W>] {
    Cell::from_mut(bytemuck::cast_slice_mut(lines)).as_slice_of_cells()
}

/// What a column holds.
trait Word: Pod + Default + Into<u64> {
    fn truncate(bits: u64) -> Self;
    fn columns<'a>(view: &View<'a>, side: usize) -> &'a [Chunk<Self>];
    fn blend<V: Vectors>(vectors: V, old: Group<Self>, new: Group<Self>, lanes: u16) -> Group<Self>;
}

macro_rules! words {
    ($($word:ty: $columns:ident, $blend:ident;)*) => {$(
        impl Word for $word {
            #[inline(always)]
            fn truncate(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn columns<'a>(view: &View<'a>, side: usize) -> &'a [Chunk<Self>] {
                view.$columns[side]
            }

            #[inline(always)]
            fn blend<V: Vectors>(vectors: V, old: Group<Self>, new: Group<Self>, lanes: u16) -> Group<Self> {
                vectors.$blend(old, new, lanes)
            }
        }
    )*};
}

words! {
    u32: narrow, blend_narrow;
    u64: wide, blend_wide;
}

/// An operand: a column, or one value for all lanes.
trait Source<W>: Copy {
    fn group(self, word: usize, group: usize) -> Group<W>;
}

impl<W: Word> Source<W> for &[Chunk<W>] {
    #[inline(always)]
    fn group(self, word: usize, group: usize) -> Group<W> {
        self[word].as_array_of_cells()[group].get()
    }
}

#[derive(Clone, Copy)]
struct Uniform<W>(W);

impl<W: Word> Source<W> for Uniform<W> {
    #[inline(always)]
    fn group(self, _word: usize, _group: usize) -> Group<W> {
        [self.0; GROUP]
    }
}

/// The bits of a plane that belong to a group.
#[inline(always)]
fn lanes_of(plane: &Plane, word: usize, group: usize) -> u16 {
    let group = if cfg!(target_endian = "little") { group } else { GROUPS - 1 - group };
    bytemuck::cast_ref::<_, [[u16; GROUPS]; WORDS]>(&plane.0)[word % WORDS][group]
}

/// Writes a chunk's lanes of `mask`, or all of them if that is allowed and faster.
#[inline(always)]
fn store<V: Vectors, W: Word>(
    vectors: V,
    to: &Chunk<W>,
    mask: &Plane,
    word: usize,
    may_overwrite: bool,
    new: impl Fn(usize) -> Group<W>,
) {
    let groups = to.as_array_of_cells();
    if !V::HAS_MASKS && (may_overwrite || mask.0[word % WORDS] == u64::MAX) {
        for (group, to) in groups.iter().enumerate() {
            to.set(new(group));
        }
    } else {
        for (group, to) in groups.iter().enumerate() {
            let new = new(group);
            to.set(W::blend(vectors, to.get(), new, lanes_of(mask, word, group)));
        }
    }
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

/// A closure that must become part of its caller, because only that is compiled for wider vectors.
macro_rules! inlined {
    ($closure:expr) => {
        std::convert::identity(
            #[inline(always)]
            $closure,
        )
    };
}

/// Runs `$kernel` with `$source` bound to the [`Source`] that an input is now.
macro_rules! with_source {
    ($view:ident, $input:expr, $source:ident => $kernel:expr) => {
        match ($input, $view.uniform_time) {
            (Input::Constant(bits), _) | (Input::DeltaTime(_), Some(bits)) => {
                let $source = Uniform(W::truncate(bits));
                $kernel
            }
            (Input::Column(area) | Input::DeltaTime(area), _) => {
                let $source = $view.column::<W>(area);
                $kernel
            }
        }
    };
}

impl<'a> View<'a> {
    /// As long as the instances' columns are, so that one check of an index serves all operands.
    #[inline(always)]
    fn column<W: Word>(&self, area: Area) -> &'a [Chunk<W>] {
        let side = usize::from(area.in_instance);
        &W::columns(self, side)[area.index as usize * self.lengths[side]..][..self.lengths[0].min(self.lengths[1])]
    }

    #[inline(always)]
    pub(super) fn compute<V: Vectors>(&self, vectors: V, op: &Compute) {
        match (op.formula, op.number) {
            (Formula::Copy, Number::Int | Number::Single) => self.binary(vectors, op, inlined!(|_, value: u32| value)),
            (Formula::Copy, Number::Double | Number::Entity) => {
                self.binary(vectors, op, inlined!(|_, value: u64| value))
            }
            (Formula::Select(plane), Number::Int | Number::Single) => self.select::<V, u32>(vectors, op, plane),
            (Formula::Select(plane), Number::Double | Number::Entity) => self.select::<V, u64>(vectors, op, plane),
            (_, Number::Single) => self.compute_floats::<V, f32, u32>(vectors, op),
            (_, Number::Double) => self.compute_floats::<V, f64, u64>(vectors, op),
            (_, Number::Entity) => self.unary(vectors, op, random_step),
            (Formula::Unary(unary), Number::Int) => specialise!(unary, OP: UnaryOp in [Not Negate Abs] => {
                self.unary(vectors, op, inlined!(|a: u32| int_unary(OP, a as i32) as u32));
            }),
            (Formula::Binary(binary), Number::Int) => specialise!(
                binary,
                OP: BinaryOp in [Add Subtract Multiply Min Max And Or Xor ShiftLeft ShiftRight ShiftRightUnsigned] => {
                    self.binary(vectors, op, inlined!(|a: u32, b: u32| int_binary(OP, a as i32, b as i32) as u32));
                }
            ),
        }
    }

    #[inline(always)]
    fn compute_floats<V: Vectors, F: Float, W: Word>(&self, vectors: V, op: &Compute) {
        let float = inlined!(|bits: W| F::from_cell(bits.into()));
        let bits = inlined!(|float: F| W::truncate(float.to_cell()));
        match op.formula {
            Formula::Unary(UnaryOp::ToFloat) => self.unary(vectors, op, inlined!(|a: u32| bits(F::from_int(a as i32)))),
            Formula::Unary(UnaryOp::ToInt) => self.unary(vectors, op, inlined!(|a: W| float(a).to_int() as u32)),
            Formula::Unary(unary) => specialise!(unary, OP: UnaryOp in [Negate Abs Sqrt Floor Ceil] => {
                self.unary(vectors, op, inlined!(|a: W| bits(float(a).unary(OP))));
            }),
            Formula::Binary(binary) => specialise!(binary, OP: BinaryOp in [Add Subtract Multiply Divide Min Max] => {
                self.binary(vectors, op, inlined!(|a: W, b: W| bits(Real::binary(float(a), OP, float(b)))));
            }),
            Formula::Copy | Formula::Select(_) => {}
        }
    }

    /// Writes `result(word, group)` to each group of `op.to` that may have a lane in the mask.
    #[inline(always)]
    fn write<V: Vectors, W: Word>(&self, vectors: V, op: &Compute, result: impl Fn(usize, usize) -> Group<W>) {
        let (mask, to, may_overwrite) = (self.mask(op.mask), self.column::<W>(op.to), op.may_overwrite);
        for word in ones(vectors.occupied(&mask)) {
            store(vectors, &to[word], &mask, word, may_overwrite, inlined!(|group: usize| result(word, group)));
        }
    }

    #[inline(always)]
    fn unary<V: Vectors, A: Word, W: Word>(&self, vectors: V, op: &Compute, formula: impl Fn(A) -> W) {
        vectors.call(inlined!(|| {
            let from = self.column::<A>(op.left);
            self.write(
                vectors,
                op,
                inlined!(|word: usize, group: usize| {
                    let (operands, mut result) = (from.group(word, group), [W::default(); GROUP]);
                    for lane in 0..GROUP {
                        result[lane] = formula(operands[lane]);
                    }
                    result
                }),
            );
        }));
    }

    #[inline(always)]
    fn binary<V: Vectors, W: Word>(&self, vectors: V, op: &Compute, formula: impl Fn(W, W) -> W) {
        vectors.call(inlined!(|| {
            let left = self.column::<W>(op.left);
            with_source!(self, op.right, right => self.write(vectors, op, inlined!(|word: usize, group: usize| {
                let (mut result, right): (Group<W>, Group<W>) = (left.group(word, group), right.group(word, group));
                for lane in 0..GROUP {
                    result[lane] = formula(result[lane], right[lane]);
                }
                result
            })));
        }));
    }

    #[inline(always)]
    fn select<V: Vectors, W: Word>(&self, vectors: V, op: &Compute, condition: Area) {
        vectors.call(inlined!(|| {
            let (condition, then) = (self.plane(condition).get(), self.column::<W>(op.left));
            with_source!(self, op.right, otherwise => self.write(vectors, op, inlined!(|word: usize, group: usize| {
                W::blend(vectors, otherwise.group(word, group), then.group(word, group), lanes_of(&condition, word, group))
            })));
        }));
    }

    /// Most constants are stored by transitions, which few lanes take. So it lists the lanes of sparse chunks.
    #[inline(always)]
    pub(super) fn store_constants<V: Vectors>(&self, vectors: V, stores: &[Store], mask: &Plane) {
        const MOST_LISTED: usize = 4;
        vectors.call(inlined!(|| {
            let (mut list, mut listed, mut dense) = ([0u16; (WORDS + 1) * MOST_LISTED], 0, 0);
            for word in ones(vectors.occupied(mask)) {
                let mut bits = mask.0[word % WORDS];
                let count = bits.count_ones() as usize;
                for entry in &mut list[listed..listed + MOST_LISTED] {
                    *entry = (word * 64) as u16 + bits.trailing_zeros() as u16;
                    bits &= bits.wrapping_sub(1);
                }
                dense |= u64::from(count > MOST_LISTED) << word;
                listed += if count > MOST_LISTED { 0 } else { count };
            }
            for store in stores {
                if store.is_wide {
                    self.store_constant::<V, u64>(vectors, store, &list[..listed], dense, mask);
                } else {
                    self.store_constant::<V, u32>(vectors, store, &list[..listed], dense, mask);
                }
            }
        }));
    }

    #[inline(always)]
    fn store_constant<V: Vectors, W: Word>(&self, vectors: V, op: &Store, list: &[u16], dense: u64, mask: &Plane) {
        let (to, value) = (self.column::<W>(op.to), W::truncate(op.bits));
        for lane in list.iter().map(|lane| usize::from(*lane)) {
            to[lane / 64].as_array_of_cells()[lane / GROUP % GROUPS].as_array_of_cells()[lane % GROUP].set(value);
        }
        for word in ones(dense) {
            store(vectors, &to[word], mask, word, false, inlined!(|_: usize| [value; GROUP]));
        }
    }

    #[inline(always)]
    pub(super) fn compare<V: Vectors>(&self, vectors: V, op: &Compare) {
        use Relation::{Equal, Less, LessOrEqual};
        macro_rules! relations {
            ($word:ty, $kernel:ident) => {
                match (op.relation, op.is_mirrored) {
                    (Equal, _) => self.test(vectors, op, inlined!(|a: $word, b: $word| vectors.$kernel(Equal, a, b))),
                    (Less, false) => self.test(vectors, op, inlined!(|a: $word, b: $word| vectors.$kernel(Less, a, b))),
                    (Less, true) => self.test(vectors, op, inlined!(|a: $word, b: $word| vectors.$kernel(Less, b, a))),
                    (_, false) => {
                        self.test(vectors, op, inlined!(|a: $word, b: $word| vectors.$kernel(LessOrEqual, a, b)))
                    }
                    (_, true) => {
                        self.test(vectors, op, inlined!(|a: $word, b: $word| vectors.$kernel(LessOrEqual, b, a)))
                    }
                }
            };
        }
        match op.number {
            Number::Int => relations!(Group<u32>, compare_ints),
            Number::Single => relations!(Group<u32>, compare_singles),
            Number::Double => relations!(Group<u64>, compare_doubles),
            Number::Entity => {
                self.test(vectors, op, inlined!(|a: Group<u64>, b: Group<u64>| vectors.equal_entities(a, b)))
            }
        }
    }

    #[inline(always)]
    fn test<V: Vectors, W: Word>(&self, vectors: V, op: &Compare, holds: impl Fn(Group<W>, Group<W>) -> u16) {
        vectors.call(inlined!(|| {
            let (mask, left, mut result) = (self.mask(op.mask), self.column::<W>(op.left), [[0u16; GROUPS]; WORDS]);
            with_source!(self, op.right, right => for word in ones(vectors.occupied(&mask)) {
                for (group, lanes) in result[word % WORDS].iter_mut().enumerate() {
                    *lanes = holds(left.group(word, group), right.group(word, group)).to_le();
                }
            });
            let mut result = Plane(bytemuck::cast(result));
            result.0.iter_mut().for_each(|word| *word = u64::from_le(*word));
            self.merge(op.to.plane, result, spread(op.to.invert), &mask);
        }));
    }
}
