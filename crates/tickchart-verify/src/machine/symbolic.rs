//! Tests and arithmetic on values that are not known yet.

use tickchart_program::arithmetic::{fold_unary, random_bits, random_step};
use tickchart_program::{BinaryOp, Constant, Type, UnaryOp};

use super::{Flow, Machine, Value, number};
use crate::model::slice::{Cause, TRIED_AT_MOST};
use crate::model::{Channel, SourceId};
use crate::range::Range;

/// The most operators between a free value and one that is still followed exactly.
const LONGEST_CHAIN: u8 = 6;

#[derive(Clone, Copy, Debug)]
pub struct SymbolicValue {
    /// For an image, what it was when it was made.
    pub range: Range,
    /// Set when it is down to one value.
    pub value: Option<Constant>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// The host picks it. Once an unknown value depends on it, a guess may then have settled it too.
    Free {
        source: SourceId,
        has_dependents: bool,
        samples_tried: u8,
    },
    /// A simple function of one free value, so a test of it is a test of that.
    Image {
        of: u32,
        by: Operation,
        depth: u8,
    },
    Unknown(Cause),
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Unary(UnaryOp),
    /// With this operand on the left.
    After(Constant, BinaryOp),
    /// With this operand on the right.
    Before(BinaryOp, Constant),
}

impl Operation {
    fn on_range(self, range: Range) -> Range {
        match self {
            Self::Unary(op) => range.unary(op),
            Self::After(left, op) => range.scale.point(left).binary(op, range),
            Self::Before(op, right) => range.binary(op, range.scale.point(right)),
        }
    }

    /// Whether it maps this range to its results in a few monotonic pieces.
    fn is_simple(self, range: Range) -> bool {
        use BinaryOp::{Add, Divide, Max, Min, Multiply, Subtract};
        use UnaryOp::{Abs, Ceil, Floor, Negate, Round, Sqrt, ToFloat, ToInt};
        let result = self.on_range(range);
        !result.has_nan
            && match self {
                Self::Unary(op) => matches!(op, Abs | Ceil | Floor | Negate | Round | Sqrt | ToFloat | ToInt),
                // An int wraps once for each unit of the factor.
                Self::After(Constant::Int(factor), Multiply) | Self::Before(Multiply, Constant::Int(factor)) => {
                    factor.unsigned_abs() <= 4 || result != result.scale.all()
                }
                Self::After(_, op) => matches!(op, Add | Subtract | Multiply | Min | Max),
                Self::Before(op, right) => {
                    matches!(op, Add | Subtract | Multiply | Min | Max) || op == Divide && number(right) != Some(0.0)
                }
            }
    }
}

fn mirrored(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Less => BinaryOp::Greater,
        BinaryOp::Greater => BinaryOp::Less,
        BinaryOp::LessOrEqual => BinaryOp::GreaterOrEqual,
        BinaryOp::GreaterOrEqual => BinaryOp::LessOrEqual,
        other => other,
    }
}

/// The state that the runtime gives the random generator for a seed.
pub fn generator_for(seed: u64) -> u64 {
    random_bits(random_step(seed))
}

impl Machine<'_> {
    pub(super) fn open(&mut self, range: Range, origin: Origin) -> Value {
        self.opens.push(SymbolicValue { range, value: range.single(), origin });
        Value::SymbolicValue(self.opens.len() as u32 - 1)
    }

    fn change(&mut self, id: u32, change: impl FnOnce(&mut SymbolicValue)) {
        let open = &mut self.opens[id as usize];
        self.narrowings.push((id, *open));
        change(open);
    }

    fn narrow(&mut self, id: u32, range: Range) {
        self.change(id, |open| (open.range, open.value) = (range, range.single()));
    }

    fn fix(&mut self, id: u32, value: Constant) {
        self.change(id, |open| (open.range, open.value) = (open.range.scale.point(value), Some(value)));
    }

    pub(super) fn resolve(&self, id: u32) -> Value {
        let open = &self.opens[id as usize];
        let Origin::Image { of, by, .. } = open.origin else {
            return open.value.map_or(Value::SymbolicValue(id), Value::Known);
        };
        let value = match (self.resolve(of), by) {
            (Value::Known(operand), Operation::Unary(op)) => fold_unary(op, operand, self.model.precision()),
            (Value::Known(right), Operation::After(left, op)) => Some(self.fold(op, left, right)),
            (Value::Known(left), Operation::Before(op, right)) => Some(self.fold(op, left, right)),
            (operand, _) => by.on_range(self.range(operand)).single(),
        };
        value.map_or(Value::SymbolicValue(id), Value::Known)
    }

    fn current(&self, value: Value) -> Value {
        if let Value::SymbolicValue(id) = value { self.resolve(id) } else { value }
    }

    pub(super) fn range(&self, value: Value) -> Range {
        match self.current(value) {
            Value::Known(value) => self.model.scale(value.ty()).point(value),
            Value::SymbolicValue(id) => self.image(id, self.opens[self.root(id).unwrap_or(id) as usize].range),
        }
    }

    /// The range of a value if that of its root were `root`.
    fn image(&self, id: u32, root: Range) -> Range {
        match self.opens[id as usize].origin {
            Origin::Image { of, by, .. } => by.on_range(self.image(of, root)),
            _ => root,
        }
    }

    /// The free value that decides this one, unless it is unknown.
    pub(super) fn root(&self, id: u32) -> Option<u32> {
        match self.opens[id as usize].origin {
            Origin::Free { .. } => Some(id),
            Origin::Image { of, .. } => self.root(of),
            Origin::Unknown(_) => None,
        }
    }

    /// How many runs it takes to try all its values.
    fn size(&self, id: u32) -> u64 {
        self.range(Value::SymbolicValue(id)).size().min(self.opens[self.root(id).unwrap_or(id) as usize].range.size())
    }

    /// The cause for an unknown value that is made from this one.
    pub(super) fn cause(&self, id: u32) -> Cause {
        match self.opens[self.root(id).unwrap_or(id) as usize].origin {
            Origin::Free { source, .. }
                if (self.detail.values_tried(source) + 1..=TRIED_AT_MOST).contains(&self.size(id)) =>
            {
                Cause::Untried(source)
            }
            Origin::Free { source, .. } => Cause::Free(source),
            Origin::Unknown(cause) => cause,
            Origin::Image { of, .. } => self.cause(of),
        }
    }

    /// Marks the free values behind the operands of a result that is unknown, and gives its cause.
    fn entangle(&mut self, operands: [Value; 2]) -> Cause {
        let mut cause = Cause::Free(SourceId::MAX);
        for operand in operands {
            let Value::SymbolicValue(id) = operand else { continue };
            cause = cause.min(self.cause(id));
            if let Some(root) = self.root(id) {
                self.change(root, |open| {
                    if let Origin::Free { has_dependents, .. } = &mut open.origin {
                        *has_dependents = true;
                    }
                });
            }
        }
        cause
    }

    /// A fork on a free value.
    fn choose(&mut self, root: u32) -> Flow<bool> {
        let has_dependents = matches!(self.opens[root as usize].origin, Origin::Free { has_dependents: true, .. });
        let guess = (has_dependents && self.has_guessed()).then(|| self.guesses().next()).flatten();
        self.fork(guess)
    }

    /// Forks on whether the key of a free value is at most `last`.
    fn split(&mut self, root: u32, last: i64) -> Flow<()> {
        let range = self.opens[root as usize].range;
        if range.is_point() {
            // The sign of a zero is all that is left, and an image of it cannot tell.
            self.fix(root, range.scale.value(range.low));
        } else {
            let is_low = self.choose(root)?;
            self.narrow(root, range.narrowed(BinaryOp::LessOrEqual, last.clamp(range.low, range.high - 1), is_low));
        }
        Ok(())
    }

    /// Splits off the longest start of the root's range on which `is_decided` holds of the image.
    fn split_image(&mut self, id: u32, root: u32, is_decided: impl Fn(Range) -> bool) -> Flow<()> {
        let range = self.opens[root as usize].range;
        let (mut decided, mut undecided) = (range.low, range.high);
        while undecided.abs_diff(decided) > 1 {
            let high = decided.midpoint(undecided);
            *(if is_decided(self.image(id, Range { high, ..range })) { &mut decided } else { &mut undecided }) = high;
        }
        self.split(root, decided)
    }

    fn sample(&self, source: SourceId, range: Range, index: usize) -> Option<Constant> {
        if matches!(self.model.sources[source as usize].channel, Channel::Seed) {
            return Some(Constant::Entity(generator_for(index as u64)));
        }
        let key = |number: f64| match range.scale.ty {
            Type::Float => range.scale.key(Constant::Float(number)),
            _ => number as i64,
        };
        let plain = range.scale.key(range.plainest());
        let others = [self.large, 1.0, -self.large, -1.0, 2.0].map(|number| key(number).clamp(range.low, range.high));
        let keys = [plain, others[0], others[1], others[2], others[3], others[4], range.low.midpoint(range.high)];
        let mut distinct = keys.iter().enumerate().filter(|(index, key)| !keys[..*index].contains(key));
        distinct.nth(index).map(|(_, key)| range.scale.value(*key))
    }

    /// Forks until a value is known, if it has few enough values or the search takes samples.
    pub(super) fn pin(&mut self, value: Value) -> Flow<Value> {
        loop {
            let Value::SymbolicValue(id) = self.current(value) else { return Ok(self.current(value)) };
            let Some(root) = self.root(id) else { return Ok(value) };
            let SymbolicValue { range, origin: Origin::Free { source, samples_tried, .. }, .. } =
                self.opens[root as usize]
            else {
                return Ok(value);
            };
            let (most, samples) = (self.detail.values_tried(source), self.detail.samples.unwrap_or(0));
            if !self.range(value).is_point() && range.size() <= most {
                self.split(root, range.low.midpoint(range.high))?;
            } else if !self.range(value).is_point() && self.size(id) <= most {
                self.split_image(id, root, Range::is_point)?;
            } else if let Some(sample) = self.sample(source, range, samples_tried.into()).filter(|_| samples > 0) {
                let next = usize::from(samples_tried) + 1;
                if next == samples || self.sample(source, range, next).is_none() || self.choose(root)? {
                    self.fix(root, sample);
                } else {
                    self.change(root, |open| {
                        if let Origin::Free { samples_tried, .. } = &mut open.origin {
                            *samples_tried += 1;
                        }
                    });
                }
            } else {
                return Ok(value);
            }
        }
    }

    pub(super) fn test_open(&mut self, op: BinaryOp, left: Value, right: Value) -> Flow<bool> {
        loop {
            let (left, right) = (self.current(left), self.current(right));
            let (range, bound) = (self.range(left), self.range(right));
            if let Some(outcome) = range.compare(op, bound) {
                return Ok(outcome);
            }
            let id = match (left, right) {
                (Value::SymbolicValue(id), _) if bound.is_point() => id,
                _ if range.is_point() => return self.test_open(mirrored(op), right, left),
                (Value::SymbolicValue(a), Value::SymbolicValue(b)) if a == b && !range.has_nan => {
                    return Ok(matches!(op, BinaryOp::Equal | BinaryOp::LessOrEqual | BinaryOp::GreaterOrEqual));
                }
                _ if matches!(self.pin(right)?, Value::Known(_)) || matches!(self.pin(left)?, Value::Known(_)) => {
                    continue;
                }
                _ if (self.range(left), self.range(right)) != (range, bound) => continue,
                _ => {
                    self.note_bound(left, bound);
                    self.note_bound(right, range);
                    let cause = self.entangle([left, right]);
                    return self.fork(Some(cause));
                }
            };
            match self.root(id) {
                Some(root) if root != id => self.split_image(id, root, |image| image.compare(op, bound).is_some())?,
                Some(_) => {
                    let is_below = match op {
                        BinaryOp::Less | BinaryOp::GreaterOrEqual => true,
                        BinaryOp::LessOrEqual | BinaryOp::Greater => false,
                        _ => range.low < bound.low,
                    };
                    self.split(id, bound.low - i64::from(is_below))?;
                }
                None => {
                    self.note_bound(left, bound);
                    let outcome = self.fork(Some(self.cause(id)))?;
                    self.narrow(id, range.narrowed(op, bound.low, outcome));
                    return Ok(outcome);
                }
            }
        }
    }

    fn note_bound(&mut self, value: Value, bound: Range) {
        if let Value::SymbolicValue(id) = value
            && let Cause::Capped(clock) = self.cause(id)
            && let Some(bound) = number(bound.scale.value(bound.high)).filter(|bound| *bound < f64::from(i32::MAX))
        {
            self.late_bounds[clock.index()] = self.late_bounds[clock.index()].max(bound);
        }
    }

    /// The result as an image, if it can be one.
    fn derive(&mut self, of: u32, by: Operation) -> Option<Value> {
        let depth = match self.opens[of as usize].origin {
            Origin::Free { .. } => 0,
            Origin::Image { depth, .. } if depth < LONGEST_CHAIN => depth,
            _ => return None,
        };
        let range = self.range(Value::SymbolicValue(of));
        by.is_simple(range).then(|| self.open(by.on_range(range), Origin::Image { of, by, depth: depth + 1 }))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value) -> Flow<Value> {
        if let Value::SymbolicValue(id) = operand
            && let Some(image) = self.derive(id, Operation::Unary(op))
        {
            return Ok(image);
        }
        Ok(match self.pin(operand)? {
            Value::Known(value) => Value::Known(fold_unary(op, value, self.model.precision()).unwrap_or(value)),
            operand => {
                let cause = self.entangle([operand, operand]);
                self.open(self.range(operand).unary(op), Origin::Unknown(cause))
            }
        })
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Flow<Value> {
        let mut pins = [right, left].into_iter();
        loop {
            let image = match (self.current(left), self.current(right)) {
                (Value::Known(left), Value::Known(right)) => Some(Value::Known(self.fold(op, left, right))),
                (Value::SymbolicValue(id), Value::Known(right)) => self.derive(id, Operation::Before(op, right)),
                (Value::Known(left), Value::SymbolicValue(id)) => self.derive(id, Operation::After(left, op)),
                _ => None,
            };
            match (image, pins.next()) {
                (Some(result), _) => return Ok(result),
                (None, Some(operand)) => _ = self.pin(operand)?,
                (None, None) => break,
            }
        }
        let (left, right) = (self.current(left), self.current(right));
        let cause = self.entangle([left, right]);
        Ok(self.open(self.range(left).binary(op, self.range(right)), Origin::Unknown(cause)))
    }
}
