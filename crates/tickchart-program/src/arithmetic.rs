//! What each operator computes. Constant folding and every executor go by these functions, so that all give the
//! same bits. Only the sign and payload of a NaN may differ, and no operator can tell those apart.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::{BinaryOp, Constant, Precision, UnaryOp};

/// `f32` or `f64`.
pub trait Real:
    Copy
    + Default
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The nearest value.
    fn from_f64(value: f64) -> Self;
    /// The same value.
    fn to_f64(self) -> f64;
    /// The nearest value.
    fn from_int(value: i32) -> Self;
    /// Truncates and saturates; NaN gives 0.
    fn to_int(self) -> i32;
    /// The value in `[0, 1)` made of the highest of these bits.
    fn from_random_bits(bits: u64) -> Self;
    /// Applies an operator from float to float. Any other returns the operand.
    fn unary(self, op: UnaryOp) -> Self;
    /// Applies an operator from two floats to a float. Any other returns the left operand.
    fn binary(self, op: BinaryOp, right: Self) -> Self;
}

macro_rules! real {
    ($float:ty) => {
        impl Real for $float {
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                f64::from(self)
            }

            #[inline(always)]
            fn from_int(value: i32) -> Self {
                value as $float
            }

            #[inline(always)]
            fn to_int(self) -> i32 {
                self as i32
            }

            #[inline(always)]
            fn from_random_bits(bits: u64) -> Self {
                (bits >> (64 - Self::MANTISSA_DIGITS)) as $float / (1u64 << Self::MANTISSA_DIGITS) as $float
            }

            #[inline(always)]
            fn unary(self, op: UnaryOp) -> Self {
                type Libm = libm::Libm<$float>;
                match op {
                    UnaryOp::Negate => -self,
                    UnaryOp::Abs => self.abs(),
                    // IEEE 754 fixes these four exactly, so the platform's own will do.
                    UnaryOp::Floor => self.floor(),
                    UnaryOp::Ceil => self.ceil(),
                    UnaryOp::Round => self.round(),
                    UnaryOp::Sqrt => self.sqrt(),
                    UnaryOp::Sin => Libm::sin(self),
                    UnaryOp::Cos => Libm::cos(self),
                    UnaryOp::Tan => Libm::tan(self),
                    UnaryOp::Asin => Libm::asin(self),
                    UnaryOp::Acos => Libm::acos(self),
                    UnaryOp::Atan => Libm::atan(self),
                    UnaryOp::Exp => Libm::exp(self),
                    UnaryOp::Log => Libm::log(self),
                    _ => self,
                }
            }

            #[inline(always)]
            fn binary(self, op: BinaryOp, right: Self) -> Self {
                type Libm = libm::Libm<$float>;
                match op {
                    BinaryOp::Add => self + right,
                    BinaryOp::Subtract => self - right,
                    BinaryOp::Multiply => self * right,
                    BinaryOp::Divide => self / right,
                    BinaryOp::Remainder => Libm::fmod(self, right),
                    // The left operand wins ties between zeros, and whenever either is NaN.
                    BinaryOp::Min if right < self => right,
                    BinaryOp::Max if right > self => right,
                    BinaryOp::Power => Libm::pow(self, right),
                    BinaryOp::Atan2 => Libm::atan2(self, right),
                    _ => self,
                }
            }
        }
    };
}

real!(f32);
real!(f64);

/// Applies an operator from int to int. Any other returns the operand.
#[inline(always)]
pub fn int_unary(op: UnaryOp, operand: i32) -> i32 {
    match op {
        UnaryOp::Not => !operand,
        UnaryOp::Negate => operand.wrapping_neg(),
        UnaryOp::Abs => operand.wrapping_abs(),
        _ => operand,
    }
}

/// Applies an operator from two ints to an int. Any other returns the left operand.
///
/// Everything wraps, dividing by zero gives 0, and a shift uses the lowest five bits of its count.
#[inline(always)]
pub fn int_binary(op: BinaryOp, left: i32, right: i32) -> i32 {
    match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide | BinaryOp::Remainder if right == 0 => 0,
        BinaryOp::Divide => left.wrapping_div(right),
        BinaryOp::Remainder => left.wrapping_rem(right),
        BinaryOp::Min => left.min(right),
        BinaryOp::Max => left.max(right),
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => left.wrapping_shl(right as u32),
        BinaryOp::ShiftRight => left.wrapping_shr(right as u32),
        BinaryOp::ShiftRightUnsigned => (left as u32).wrapping_shr(right as u32) as i32,
        _ => left,
    }
}

/// Applies a comparison. Any other operator gives false.
#[inline(always)]
pub fn compare<T: PartialOrd>(op: BinaryOp, left: T, right: T) -> bool {
    match op {
        BinaryOp::Equal => left == right,
        BinaryOp::NotEqual => left != right,
        BinaryOp::Less => left < right,
        BinaryOp::LessOrEqual => left <= right,
        BinaryOp::Greater => left > right,
        BinaryOp::GreaterOrEqual => left >= right,
        _ => false,
    }
}

/// The next state of the random generator, which is SplitMix64.
#[inline(always)]
pub fn random_step(state: u64) -> u64 {
    state.wrapping_add(0x9e37_79b9_7f4a_7c15)
}

/// The random bits that a state of the generator stands for.
#[inline(always)]
pub fn random_bits(state: u64) -> u64 {
    let bits = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// The result of an operator on a constant, or `None` if it does not take that type.
pub fn fold_unary(op: UnaryOp, operand: Constant, precision: Precision) -> Option<Constant> {
    op.result(operand.ty())?;
    match precision {
        Precision::Single => fold_unary_as::<f32>(op, operand),
        Precision::Double => fold_unary_as::<f64>(op, operand),
    }
}

fn fold_unary_as<F: Real>(op: UnaryOp, operand: Constant) -> Option<Constant> {
    Some(match (op, operand) {
        (UnaryOp::ToInt, Constant::Bool(value)) => Constant::Int(value.into()),
        (UnaryOp::ToInt, Constant::Float(value)) => Constant::Int(F::from_f64(value).to_int()),
        (UnaryOp::ToFloat, Constant::Int(value)) => Constant::Float(F::from_int(value).to_f64()),
        (UnaryOp::RandomStep, Constant::Entity(state)) => Constant::Entity(random_step(state)),
        (_, Constant::Entity(state)) => Constant::Float(F::from_random_bits(random_bits(state)).to_f64()),
        (_, Constant::Bool(value)) => Constant::Bool(!value),
        (_, Constant::Int(value)) => Constant::Int(int_unary(op, value)),
        (_, Constant::Float(value)) => Constant::Float(F::from_f64(value).unary(op).to_f64()),
        (_, Constant::String(_)) => return None,
    })
}

/// The result of an operator on two constants, or `None` if it does not take their types.
pub fn fold_binary(op: BinaryOp, left: Constant, right: Constant, precision: Precision) -> Option<Constant> {
    op.result(left.ty())?;
    Some(match (left, right) {
        (Constant::Float(a), Constant::Float(b)) => match precision {
            Precision::Single => fold_floats(op, a as f32, b as f32),
            Precision::Double => fold_floats(op, a, b),
        },
        (Constant::Int(a), Constant::Int(b)) if op.is_comparison() => Constant::Bool(compare(op, a, b)),
        (Constant::Int(a), Constant::Int(b)) => Constant::Int(int_binary(op, a, b)),
        (Constant::Bool(a), Constant::Bool(b)) if op.is_comparison() => Constant::Bool(compare(op, a, b)),
        (Constant::Bool(a), Constant::Bool(b)) => Constant::Bool(int_binary(op, a.into(), b.into()) != 0),
        (Constant::String(a), Constant::String(b)) => Constant::Bool(compare(op, a, b)),
        (Constant::Entity(a), Constant::Entity(b)) => Constant::Bool(compare(op, a, b)),
        _ => return None,
    })
}

fn fold_floats<F: Real>(op: BinaryOp, left: F, right: F) -> Constant {
    if op.is_comparison() {
        Constant::Bool(compare(op, left, right))
    } else {
        Constant::Float(left.binary(op, right).to_f64())
    }
}
