//! Sets of values of one type, and what the operators make of them. A result may be too wide, never too narrow.

use tickchart_program::arithmetic::{fold_binary, fold_unary};
use tickchart_program::{BinaryOp, Constant, Precision, StringId, Type, UnaryOp};

/// A type whose values are numbered in order by keys. Both zeros of a float have the key 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scale {
    pub ty: Type,
    pub is_single: bool,
}

impl Scale {
    pub fn new(ty: Type, precision: Precision) -> Self {
        Self { ty, is_single: precision == Precision::Single }
    }

    fn precision(self) -> Precision {
        if self.is_single { Precision::Single } else { Precision::Double }
    }

    fn of(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// It must not be given a NaN.
    pub fn key(self, value: Constant) -> i64 {
        match value {
            Constant::Bool(value) => value.into(),
            Constant::Int(value) => value.into(),
            Constant::String(id) => id.0.into(),
            Constant::Entity(value) => value as i64,
            Constant::Float(value) => {
                let size =
                    if self.is_single { (value.abs() as f32).to_bits().into() } else { value.abs().to_bits() as i64 };
                if value < 0.0 { -size } else { size }
            }
        }
    }

    pub fn value(self, key: i64) -> Constant {
        match self.ty {
            Type::Bool => Constant::Bool(key != 0),
            Type::Int => Constant::Int(key as i32),
            Type::String => Constant::String(StringId(key as u32)),
            Type::Entity => Constant::Entity(key as u64),
            Type::Float => Constant::Float(self.float(key)),
        }
    }

    pub fn float(self, key: i64) -> f64 {
        let bits = key.unsigned_abs();
        let size = if self.is_single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
        if key < 0 { -size } else { size }
    }

    pub fn span(self, low: i64, high: i64) -> Range {
        Range { low, high, has_nan: false, scale: self }
    }

    pub fn point(self, value: Constant) -> Range {
        match value {
            Constant::Float(value) if value.is_nan() => Range { has_nan: true, ..self.span(1, 0) },
            _ => self.span(self.key(value), self.key(value)),
        }
    }

    pub fn all(self) -> Range {
        match self.ty {
            Type::Bool => self.span(0, 1),
            Type::Int => self.span(i32::MIN.into(), i32::MAX.into()),
            Type::String => self.span(0, u32::MAX.into()),
            Type::Entity => self.span(i64::MIN, i64::MAX),
            Type::Float => Range { has_nan: true, ..self.floats(f64::NEG_INFINITY, f64::INFINITY) },
        }
    }

    /// The floats that are no infinity and no NaN.
    pub fn finite(self) -> Range {
        self.span(self.all().low + 1, self.all().high - 1)
    }

    /// What a host may give. Entities are only compared, so half of them stand for the rest.
    pub fn inputs(self) -> Range {
        let all = self.all();
        match self.ty {
            // A finite value that is too large for 32 bits becomes infinite.
            Type::Float if self.is_single => self.span(all.low, all.high),
            Type::Float => self.finite(),
            Type::Entity => self.span(0, all.high),
            _ => all,
        }
    }

    pub fn floats(self, low: f64, high: f64) -> Range {
        self.span(self.key(Constant::Float(low)), self.key(Constant::Float(high)))
    }

    /// The results of `random()`.
    pub fn fractions(self) -> Range {
        self.span(0, self.key(Constant::Float(1.0)) - 1)
    }

    /// The ints from `low` to `high` after wrapping.
    fn wrapped(self, low: i64, high: i64) -> Range {
        let (first, last) = (i64::from(low as i32), i64::from(high as i32));
        if high.checked_sub(low) == Some(last - first) { self.span(first, last) } else { self.all() }
    }
}

/// The values whose keys lie from `low` to `high`, and perhaps NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i64,
    pub high: i64,
    pub has_nan: bool,
    pub scale: Scale,
}

impl Range {
    pub fn is_point(self) -> bool {
        self.low == self.high && !self.has_nan
    }

    /// Its only value. A float zero is two values.
    #[inline]
    pub fn single(self) -> Option<Constant> {
        if self.low > self.high {
            return Some(Constant::Float(f64::NAN));
        }
        (self.is_point() && (self.low != 0 || self.scale.ty != Type::Float)).then(|| self.scale.value(self.low))
    }

    pub fn size(self) -> u64 {
        self.high.abs_diff(self.low).saturating_add(1)
    }

    pub fn contains(self, value: Constant) -> bool {
        let point = self.scale.point(value);
        if point.has_nan { self.has_nan } else { (self.low..=self.high).contains(&point.low) }
    }

    /// The value in it that is easiest to read.
    pub fn plainest(self) -> Constant {
        let nearest = 0.clamp(self.low, self.high.max(self.low));
        if self.scale.ty != Type::Float {
            return self.scale.value(nearest);
        }
        let float = self.scale.float(nearest);
        let away = |steps: f64| (float.abs() * steps).ceil().max(1.0).copysign(float) / steps;
        let rounded = [1.0, 10.0, 100.0, 1e4].into_iter().filter(|_| nearest != 0).flat_map(|steps| {
            [away(steps), away(steps) + (1.0 / steps).copysign(float)]
                .map(|value| self.scale.key(Constant::Float(value)))
        });
        self.scale.value({ rounded }.find(|key| (self.low..=self.high).contains(key)).unwrap_or(nearest))
    }

    fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), ..self }
    }

    /// The outcome of a comparison, if it is the same for all values.
    pub fn compare(self, op: BinaryOp, right: Self) -> Option<bool> {
        let with_nan = op == BinaryOp::NotEqual;
        if self.low > self.high || right.low > right.high {
            return Some(with_nan);
        }
        let may_be_less = self.low < right.high;
        let may_be_greater = self.high > right.low;
        let may_be_equal = self.low <= right.high && right.low <= self.high;
        let (may_hold, may_fail) = match op {
            BinaryOp::Less => (may_be_less, may_be_equal || may_be_greater),
            BinaryOp::LessOrEqual => (may_be_less || may_be_equal, may_be_greater),
            BinaryOp::Greater => (may_be_greater, may_be_equal || may_be_less),
            BinaryOp::GreaterOrEqual => (may_be_greater || may_be_equal, may_be_less),
            BinaryOp::Equal => (may_be_equal, may_be_less || may_be_greater),
            _ => (may_be_less || may_be_greater, may_be_equal),
        };
        let is_spoilt = (self.has_nan || right.has_nan) && may_hold != with_nan;
        (may_hold != may_fail && !is_spoilt).then_some(may_hold)
    }

    /// Those values for which `value op bound` gives `outcome`.
    pub fn narrowed(self, op: BinaryOp, bound: i64, outcome: bool) -> Self {
        use BinaryOp::*;
        let (mut low, mut high) = (self.low, self.high);
        match (op, outcome) {
            (Less, true) | (GreaterOrEqual, false) => high = high.min(bound - 1),
            (LessOrEqual, true) | (Greater, false) => high = high.min(bound),
            (Greater, true) | (LessOrEqual, false) => low = low.max(bound + 1),
            (GreaterOrEqual, true) | (Less, false) => low = low.max(bound),
            (Equal, true) | (NotEqual, false) => (low, high) = (low.max(bound), high.min(bound)),
            _ if low == bound => low += 1,
            _ if high == bound => high -= 1,
            _ => {}
        }
        Self { low, high, has_nan: self.has_nan && outcome == (op == NotEqual), ..self }
    }

    pub fn unary(self, op: UnaryOp) -> Self {
        let to = self.scale.of(op.result(self.scale.ty).unwrap_or(self.scale.ty));
        let at = |key| fold_unary(op, self.scale.value(key), to.precision()).map_or(to.all(), |value| to.point(value));
        let is_float = self.scale.ty == Type::Float;
        let numbers = match op {
            UnaryOp::RandomFloat => return to.fractions(),
            UnaryOp::Not if to.ty == Type::Bool => to.span(1 - self.high, 1 - self.low),
            UnaryOp::Not => to.span(!self.high, !self.low),
            UnaryOp::Negate | UnaryOp::Abs => {
                let (low, high) = match op {
                    UnaryOp::Abs => (self.low.max(-self.high).max(0), self.high.max(-self.low)),
                    _ => (-self.high, -self.low),
                };
                if is_float { to.span(low, high) } else { to.wrapped(low, high) }
            }
            UnaryOp::ToInt if self.has_nan => return at(self.low).join(at(self.high)).join(to.span(0, 0)),
            UnaryOp::ToInt | UnaryOp::ToFloat | UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Round => {
                at(self.low).join(at(self.high))
            }
            UnaryOp::Sqrt if self.low >= 0 => at(self.low).join(at(self.high)),
            UnaryOp::Sqrt => return Self { low: 0, ..to.all() },
            UnaryOp::Sin | UnaryOp::Cos => return Self { has_nan: !self.is_finite(), ..to.floats(-1.0, 1.0) },
            _ => return to.all(),
        };
        Self { has_nan: self.has_nan, ..numbers }
    }

    fn is_finite(self) -> bool {
        let finite = self.scale.finite();
        !self.has_nan && finite.low <= self.low && self.high <= finite.high
    }

    /// For an operator that is no comparison.
    pub fn binary(self, op: BinaryOp, right: Self) -> Self {
        match (self.scale.ty, op) {
            _ if self.low > self.high || right.low > right.high => self.scale.all(),
            (_, BinaryOp::Min | BinaryOp::Max) => {
                let pick = if op == BinaryOp::Min { i64::min } else { i64::max };
                let picked = Self { low: pick(self.low, right.low), high: pick(self.high, right.high), ..self };
                if right.has_nan { picked.join(self) } else { picked }
            }
            (Type::Int, _) => self.of_ints(op, right),
            (Type::Float, _) => self.of_floats(op, right),
            _ => self.scale.all(),
        }
    }

    fn corners(self, right: Self) -> [(i64, i64); 4] {
        [(self.low, right.low), (self.low, right.high), (self.high, right.low), (self.high, right.high)]
    }

    fn of_ints(self, op: BinaryOp, right: Self) -> Self {
        let hull = |op: fn(i64, i64) -> i64| {
            let results = self.corners(right).map(|(left, right)| op(left, right));
            let (low, high) = results.iter().fold((i64::MAX, i64::MIN), |(low, high), x| (low.min(*x), high.max(*x)));
            self.scale.wrapped(low, high)
        };
        match op {
            BinaryOp::Add => hull(|a, b| a + b),
            BinaryOp::Subtract => hull(|a, b| a - b),
            BinaryOp::Multiply => hull(|a, b| a * b),
            BinaryOp::Divide if right.low > 0 || right.high < 0 => hull(|a, b| a / b),
            BinaryOp::Remainder => {
                let most = (right.high.max(-right.low) - 1).max(0);
                self.scale.span(self.low.clamp(-most, 0), self.high.clamp(0, most))
            }
            BinaryOp::And if right.low >= 0 => self.scale.span(0, right.high),
            BinaryOp::And if self.low >= 0 => self.scale.span(0, self.high),
            _ => self.scale.all(),
        }
    }

    fn of_floats(self, op: BinaryOp, right: Self) -> Self {
        let (scale, zero) = (self.scale, Constant::Float(0.0));
        let is_monotonic = match op {
            BinaryOp::Add | BinaryOp::Subtract => true,
            BinaryOp::Multiply => {
                (self.is_finite() || !right.contains(zero)) && (right.is_finite() || !self.contains(zero))
            }
            BinaryOp::Divide => !right.contains(zero),
            _ => false,
        };
        let corner = |(left, right)| {
            let result = fold_binary(op, scale.value(left), scale.value(right), scale.precision())?;
            Some(scale.point(result)).filter(|point| !point.has_nan)
        };
        match self.corners(right).map(corner) {
            [Some(a), Some(b), Some(c), Some(d)] if is_monotonic => {
                Self { has_nan: self.has_nan || right.has_nan, ..a.join(b).join(c).join(d) }
            }
            _ => scale.all(),
        }
    }

    /// Moves each end outwards as far as it can go without reaching one of the ascending keys.
    pub fn widened(self, bounds: &[i64]) -> Self {
        let all = self.scale.all();
        let low = match bounds.binary_search(&self.low) {
            Ok(_) => self.low,
            Err(above) => above.checked_sub(1).map_or(all.low, |below| bounds[below] + 1),
        };
        let high = match bounds.binary_search(&self.high) {
            Ok(_) => self.high,
            Err(above) => bounds.get(above).map_or(all.high, |bound| bound - 1),
        };
        Self { low, high, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every range between two of some telling values, with the values that it holds.
    fn ranges(ty: Type, precision: Precision) -> Vec<(Range, Vec<Constant>)> {
        let (scale, large) = (Scale::new(ty, precision), f64::from(f32::MAX));
        let values: Vec<_> = match ty {
            Type::Int => [i32::MIN, -70_000, -3, -1, 0, 2, 7, i32::MAX].map(Constant::Int).into(),
            _ => [f64::NEG_INFINITY, -2.5, -0.0, 0.0, 0.5, 3.0, large, f64::INFINITY].map(Constant::Float).into(),
        };
        let mut ranges = Vec::new();
        for (first, low) in values.iter().enumerate() {
            for high in &values[first..] {
                let range = scale.span(scale.key(*low), scale.key(*high));
                let inside: Vec<_> = values.iter().copied().filter(|value| range.contains(*value)).collect();
                if ty == Type::Float {
                    ranges
                        .push((Range { has_nan: true, ..range }, [&inside[..], &[Constant::Float(f64::NAN)]].concat()));
                }
                ranges.push((range, inside));
            }
        }
        ranges
    }

    #[test]
    fn no_operator_loses_a_result() {
        use BinaryOp::*;
        use UnaryOp::{Abs, Ceil, Cos, Exp, Floor, Negate, Not, Round, Sin, Sqrt, ToFloat, ToInt};
        let comparisons = [Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual];
        for (ty, precision) in
            [(Type::Int, Precision::Double), (Type::Float, Precision::Double), (Type::Float, Precision::Single)]
        {
            let ranges = ranges(ty, precision);
            for (left, values) in &ranges {
                assert!(left.contains(left.plainest()), "{left:?}");
                for op in [Not, Negate, Abs, ToInt, ToFloat, Floor, Ceil, Round, Sqrt, Sin, Cos, Exp] {
                    for result in values.iter().filter_map(|value| fold_unary(op, *value, precision)) {
                        assert!(left.unary(op).contains(result), "{op:?} {left:?}");
                    }
                }
                for (right, others) in &ranges {
                    for op in [Add, Subtract, Multiply, Divide, Remainder, Min, Max, And].into_iter().chain(comparisons)
                    {
                        let (outcome, range) = (left.compare(op, *right), left.binary(op, *right));
                        for (a, b) in values.iter().flat_map(|a| others.iter().map(move |b| (*a, *b))) {
                            let is_kept = match fold_binary(op, a, b, precision) {
                                Some(Constant::Bool(result)) => {
                                    outcome != Some(!result)
                                        && (!right.is_point() || left.narrowed(op, right.low, result).contains(a))
                                }
                                result => result.is_none_or(|result| range.contains(result)),
                            };
                            assert!(is_kept, "{a:?} {op:?} {b:?} in {left:?} and {right:?}");
                        }
                    }
                }
            }
        }
    }
}
