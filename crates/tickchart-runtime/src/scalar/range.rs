//! One form for most tests of a narrow cell against a constant, so that one short loop runs them all.

use tickchart_program::BinaryOp;

/// Bits in the order of the floats that they stand for. Ints that are not negative keep their order too.
#[inline(always)]
const fn rank(bits: u32) -> u32 {
    bits ^ ((bits as i32 >> 31) as u32 >> 1)
}

/// Consecutive ranks, which may wrap around. It has neither none nor all of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    first: u32,
    others: u32,
}

impl Range {
    pub const fn only(bits: u32) -> Self {
        Self { first: rank(bits), others: 0 }
    }

    /// The floats that stand in the relation `op` to a finite constant.
    pub fn of_floats(op: BinaryOp, bits: u32) -> Option<Self> {
        // By their bits, since the host's float mode may take a tiny number for zero.
        let (low, high) = if bits << 1 == 0 { (rank(1 << 31), rank(0)) } else { (rank(bits), rank(bits)) };
        let (lowest, highest) = (rank(f32::NEG_INFINITY.to_bits()), rank(f32::INFINITY.to_bits()));
        let between = |first: u32, last: u32| Self { first, others: last.wrapping_sub(first) };
        (bits << 1 < f32::INFINITY.to_bits() << 1).then(|| match op {
            BinaryOp::Less => between(lowest, low.wrapping_sub(1)),
            BinaryOp::LessOrEqual => between(lowest, high),
            BinaryOp::Greater => between(high.wrapping_add(1), highest),
            BinaryOp::GreaterOrEqual => between(low, highest),
            op => between(low, high).or_rest(op == BinaryOp::Equal),
        })
    }

    /// This range if `is_wanted`, and otherwise all that lies outside it.
    pub const fn or_rest(self, is_wanted: bool) -> Self {
        let rest = Self { first: self.first.wrapping_add(self.others).wrapping_add(1), others: !self.others - 1 };
        if is_wanted { self } else { rest }
    }

    #[inline(always)]
    pub const fn contains(self, bits: u32) -> bool {
        rank(bits).wrapping_sub(self.first) <= self.others
    }
}

#[cfg(test)]
mod tests {
    use tickchart_program::BinaryOp::*;
    use tickchart_program::arithmetic::compare;

    use super::Range;

    #[test]
    fn a_range_holds_the_floats_that_pass_its_comparison() {
        let sizes = [0.0, 1e-45, 1.0, 1.0_f32.next_up(), f32::MAX, f32::INFINITY, f32::NAN, f32::from_bits(!0 >> 1)];
        let floats = || sizes.into_iter().flat_map(|size| [size, -size]);
        for (value, constant) in floats().flat_map(|value| floats().map(move |constant| (value, constant))) {
            for op in [Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual] {
                let (range, holds) = (Range::of_floats(op, constant.to_bits()), compare(op, value, constant));
                let found = range.map(|range| [true, false].map(|it| range.or_rest(it).contains(value.to_bits())));
                assert_eq!(found, constant.is_finite().then_some([holds, !holds]), "{value:e} {op:?} {constant:e}");
            }
        }
    }
}
