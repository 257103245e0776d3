//! The instructions on columns. They visit only the chunks in which their mask has a lane.

use std::cell::Cell;

use bytemuck::Pod;
use tickchart_program::arithmetic::{Real, int_binary, int_unary, random_step};
use tickchart_program::{BinaryOp, UnaryOp};

use super::run::{View, plane};
use super::{ColumnId, Compare, Compute, Formula, Input, Number, Relation};
use crate::code::Float;
use crate::slots::ones;
use crate::storage::{Line, Plane, WORDS};
use crate::vectors::{Chunk, Comparison, EQUAL_BITS, GROUP, GROUPS, Group, Groups, Vectors, inlined, words_of};

#[inline(always)]
pub(super) fn chunks_of<W: Pod>(lines: &mut [Line]) -> &[Chunk<W>] {
    Cell::from_mut(bytemuck::cast_slice_mut(lines)).as_slice_of_cells()
}

/// What a column holds.
pub(super) trait Word: Pod + Default + Into<u64> {
    fn truncate(bits: u64) -> Self;
    fn columns<'a>(view: &View<'a>, side: usize) -> &'a [Chunk<Self>];
    fn blend<V: Vectors>(vectors: V, old: Group<Self>, new: Group<Self>, lanes: u16) -> Group<Self>;
    fn compare<V: Vectors>(vectors: V, test: Comparison, left: impl Groups<Self>, right: impl Groups<Self>) -> u64;
}

macro_rules! words {
    ($($word:ty: $columns:ident, $blend:ident, $compare:ident;)*) => {$(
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

            #[inline(always)]
            fn compare<V: Vectors>(vectors: V, test: Comparison, a: impl Groups<Self>, b: impl Groups<Self>) -> u64 {
                vectors.$compare(test, a, b)
            }
        }
    )*};
}

words! {
    u32: narrow, blend_narrow, compare_narrow;
    u64: wide, blend_wide, compare_wide;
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

/// Runs `$body` with `$op` bound to a constant, so that each operator gets a loop of its own.
macro_rules! specialise {
    ($value:expr, $op:ident: $type:ident in [$($variant:ident)*] => $body:expr) => {
        match $value {
            $($type::$variant => {
                const $op: $type = $type::$variant;
                $body
            })*
            #[allow(unreachable_patterns, reason = "some lists are complete")]
            _ => {}
        }
    };
}

/// Runs `$body` with `$source` bound to the [`Source`] that an input is now.
macro_rules! with_source {
    ($view:ident, $input:expr, $source:ident => $body:expr) => {
        match ($input, $view.uniform_time) {
            (Input::Constant(bits), _) | (Input::DeltaTime(_), Some(bits)) => {
                let $source = Uniform(W::truncate(bits));
                $body
            }
            (Input::Column(id) | Input::DeltaTime(id), _) => {
                let $source = $view.column::<W>(id);
                $body
            }
        }
    };
}

impl<'a> View<'a> {
    /// As long as the instances' columns are, so that one check of an index serves all operands.
    #[inline(always)]
    pub(super) fn column<W: Word>(&self, id: ColumnId) -> &'a [Chunk<W>] {
        &W::columns(self, id.side())[id.index() * self.lengths[id.side()]..][..self.length]
    }

    /// Runs `body` for each word in which `mask` has a lane. If those are most, it runs for all: then the loop neither
    /// waits for the mask, nor ends where nobody predicted.
    #[inline(always)]
    fn for_words<V: Vectors>(&self, vectors: V, mask: &Plane, lines_ahead: usize, body: impl Fn(usize)) {
        let words = vectors.occupied(mask);
        if words.count_ones() as usize * 4 > self.length * 3 {
            let ahead = self.ahead.batch_for_loop(lines_ahead);
            for word in 0..self.length.min(WORDS) {
                ahead.fetch(word);
                body(word);
            }
        } else {
            for word in ones(words) {
                body(word);
            }
        }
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
            (Formula::MultiplyAdd(_), Number::Int) => {}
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
            // A clock. To add -0 changes no number, and saves reading the column a second time.
            Formula::Binary(BinaryOp::Add) if op.to == op.left && !V::HAS_MASKS => {
                let add = inlined!(|a: W, b: W| bits(Real::binary(float(a), BinaryOp::Add, float(b))));
                self.accumulate(vectors, op, W::truncate(1 << (8 * size_of::<W>() - 1)), add);
            }
            Formula::Binary(binary) => specialise!(binary, OP: BinaryOp in [Add Subtract Multiply Divide Min Max] => {
                self.binary(vectors, op, inlined!(|a: W, b: W| bits(Real::binary(float(a), OP, float(b)))));
            }),
            Formula::MultiplyAdd(addend) => self.ternary(
                vectors,
                op,
                addend,
                inlined!(|a: W, b: W, c: W| {
                    bits(Real::binary(Real::binary(float(a), BinaryOp::Multiply, float(b)), BinaryOp::Add, float(c)))
                }),
            ),
            Formula::Copy | Formula::Select(_) => {}
        }
    }

    /// Writes `result(word, group)` to each group of `op.to` that may have a lane in the mask.
    #[inline(always)]
    fn write<V: Vectors, W: Word>(&self, vectors: V, op: &Compute, result: impl Fn(usize, usize) -> Group<W>) {
        let (mask, to) = (self.mask(op.mask), self.column::<W>(op.to));
        if !V::HAS_MASKS && (op.may_overwrite || vectors.is_empty(&plane!(word => !mask.0[word]))) {
            let write_all =
                inlined!(|word: usize| for (group, to) in to[word].as_array_of_cells().iter().enumerate() {
                    to.set(result(word, group));
                });
            return self.for_words(vectors, &mask, size_of::<W>() / 4, write_all);
        }
        let write_some = inlined!(|word: usize| for (group, to) in to[word].as_array_of_cells().iter().enumerate() {
            let new = result(word, group);
            to.set(W::blend(vectors, to.get(), new, lanes_of(&mask, word, group)));
        });
        self.for_words(vectors, &mask, size_of::<W>() / 2, write_some);
    }

    #[inline(always)]
    fn unary<V: Vectors, A: Word, W: Word>(&self, vectors: V, op: &Compute, formula: impl Fn(A) -> W) {
        vectors.call(inlined!(move || {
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
        vectors.call(inlined!(move || {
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

    /// Combines a column with the right input in the lanes of the mask, and with `neutral` in others.
    #[inline(always)]
    fn accumulate<V: Vectors, W: Word>(&self, vectors: V, op: &Compute, neutral: W, formula: impl Fn(W, W) -> W) {
        vectors.call(inlined!(move || {
            let (mask, to) = (self.mask(op.mask), self.column::<W>(op.to));
            with_source!(self, op.right, right => self.for_words(vectors, &mask, size_of::<W>() / 2, inlined!(|word: usize| {
                for (group, to) in to[word].as_array_of_cells().iter().enumerate() {
                    let right = W::blend(vectors, [neutral; GROUP], right.group(word, group), lanes_of(&mask, word, group));
                    let mut result = to.get();
                    for lane in 0..GROUP {
                        result[lane] = formula(result[lane], right[lane]);
                    }
                    to.set(result);
                }
            })));
        }));
    }

    #[inline(always)]
    fn ternary<V: Vectors, W: Word>(&self, vectors: V, op: &Compute, third: Input, formula: impl Fn(W, W, W) -> W) {
        vectors.call(inlined!(move || {
            let left = self.column::<W>(op.left);
            with_source!(self, op.right, right => with_source!(self, third, third => {
                self.write(vectors, op, inlined!(|word: usize, group: usize| {
                    let mut result: Group<W> = left.group(word, group);
                    let (right, third): (Group<W>, Group<W>) = (right.group(word, group), third.group(word, group));
                    for lane in 0..GROUP {
                        result[lane] = formula(result[lane], right[lane], third[lane]);
                    }
                    result
                }));
            }));
        }));
    }

    #[inline(always)]
    fn select<V: Vectors, W: Word>(&self, vectors: V, op: &Compute, condition: ColumnId) {
        vectors.call(inlined!(move || {
            let (condition, then) = (self.plane(condition).get(), self.column::<W>(op.left));
            with_source!(self, op.right, otherwise => self.write(vectors, op, inlined!(|word: usize, group: usize| {
                W::blend(vectors, otherwise.group(word, group), then.group(word, group), lanes_of(&condition, word, group))
            })));
        }));
    }

    #[inline(always)]
    pub(super) fn compare<V: Vectors>(&self, vectors: V, op: &Compare) {
        match op.number {
            Number::Int => self.relate::<V, u32, false>(vectors, op),
            Number::Single => self.relate::<V, u32, true>(vectors, op),
            Number::Double => self.relate::<V, u64, true>(vectors, op),
            Number::Entity => self.test::<V, u64>(vectors, op, inlined!(|| (EQUAL_BITS, false))),
        }
    }

    #[inline(always)]
    fn relate<V: Vectors, W: Word, const IS_FLOAT: bool>(&self, vectors: V, op: &Compare) {
        macro_rules! test {
            ($relation:ident, $is_mirrored:literal) => {{
                let form =
                    inlined!(|| (Comparison { relation: Relation::$relation, is_float: IS_FLOAT }, $is_mirrored));
                self.test::<V, W>(vectors, op, form)
            }};
        }
        match (op.relation, op.is_mirrored) {
            (Relation::Equal, _) => test!(Equal, false),
            (Relation::Less, false) => test!(Less, false),
            (Relation::Less, true) => test!(Less, true),
            (Relation::LessOrEqual, false) => test!(LessOrEqual, false),
            (Relation::LessOrEqual, true) => test!(LessOrEqual, true),
        }
    }

    /// `form` gives the comparison and whether it is mirrored. It is a closure so that each gets code of its own.
    #[inline(always)]
    fn test<V: Vectors, W: Word>(&self, vectors: V, op: &Compare, form: impl Fn() -> (Comparison, bool)) {
        vectors.call(inlined!(move || {
            let (mask, left, (test, is_mirrored)) = (self.mask(op.mask), self.column::<W>(op.left), form());
            let to = words_of(self.plane(op.to));
            with_source!(self, op.right, right => self.for_words(vectors, &mask, size_of::<W>() / 4, inlined!(|word: usize| {
                let left = inlined!(|group: usize| left.group(word, group));
                let right = inlined!(|group: usize| right.group(word, group));
                let holds =
                    if is_mirrored { W::compare(vectors, test, right, left) } else { W::compare(vectors, test, left, right) };
                to[word % WORDS].set(holds);
            })));
        }));
    }
}
