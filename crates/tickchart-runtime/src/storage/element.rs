//! The forms that numbers have in the host's memory.

use bytemuck::Pod;
use tickchart_program::Type;

use super::{HostBytes, HostBytesMut};

/// A number as the host stores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Element {
    /// One byte, unsigned; the usual bool.
    U8,
    /// 32 bits, signed.
    I32,
    /// A 32-bit float.
    F32,
    /// A 64-bit float.
    F64,
    /// 64 bits, unsigned; the only element for entities.
    U64,
}

impl Element {
    /// Its size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::I32 | Self::F32 => 4,
            Self::F64 | Self::U64 => 8,
        }
    }

    /// The number at the start of `bytes`, as the nearest `f64`.
    pub fn read(self, bytes: &[u8]) -> Option<f64> {
        self.read_at(bytes.into(), 0)
    }

    /// The number at an offset in `bytes`, as the nearest `f64`.
    pub fn read_at(self, bytes: HostBytes<'_>, offset: usize) -> Option<f64> {
        let bytes = (offset.checked_add(self.size())? <= bytes.length()).then(|| bytes.skip(offset))?;
        Some(match self {
            Self::U8 => bytes.read::<u8>().into(),
            Self::I32 => bytes.read::<i32>().into(),
            Self::F32 => bytes.read::<f32>().into(),
            Self::F64 => bytes.read(),
            Self::U64 => bytes.read::<u64>() as f64,
        })
    }
}

/// Conversions that truncate and saturate, and take NaN to 0 unless the result is a float.
pub(super) trait Number: Pod {
    fn to_bool(self) -> bool;
    fn to_i32(self) -> i32;
    fn to_f32(self) -> f32;
    fn to_f64(self) -> f64;
    fn to_u64(self) -> u64;
    fn from_i32(value: i32) -> Self;
    fn from_f32(value: f32) -> Self;
    fn from_f64(value: f64) -> Self;
    fn from_u64(value: u64) -> Self;
}

macro_rules! numbers {
    ($($number:ty: $nan:expr;)*) => {$(
        #[allow(clippy::unnecessary_cast, reason = "it is needed for the other types")]
        impl Number for $number {
            fn to_bool(self) -> bool { self != 0 as Self && !self.to_f32().is_nan() }
            fn to_i32(self) -> i32 { if size_of::<Self>() == 8 { self as f64 as i32 } else { self as i32 } }
            fn to_f32(self) -> f32 { self as f32 }
            fn to_f64(self) -> f64 { self as f64 }
            fn to_u64(self) -> u64 { self as u64 }
            fn from_i32(value: i32) -> Self {
                value.clamp(Self::MIN.to_i32(), Self::MAX.to_i32()) as Self
            }
            fn from_f32(value: f32) -> Self { if value.is_nan() { $nan } else { value as Self } }
            fn from_f64(value: f64) -> Self { if value.is_nan() { $nan } else { value as Self } }
            fn from_u64(value: u64) -> Self { value as Self }
        }
    )*};
}

numbers! {
    u8: 0;
    i32: 0;
    u64: 0;
    f32: f32::from_bits(0x7fc0_0000);
    f64: f64::from_bits(0x7ff8 << 48);
}

/// Calls a method that is generic over the [`Number`] that an [`Element`] names.
macro_rules! with_element {
    ($element:expr, $receiver:ident.$method:ident $arguments:tt) => {
        match $element {
            Element::U8 => $receiver.$method::<u8> $arguments,
            Element::I32 => $receiver.$method::<i32> $arguments,
            Element::F32 => $receiver.$method::<f32> $arguments,
            Element::F64 => $receiver.$method::<f64> $arguments,
            Element::U64 => $receiver.$method::<u64> $arguments,
        }
    };
}

pub(super) use with_element;

/// Moves single values between a cell's bits and the start of the host's bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Converter {
    pub take: fn(HostBytes<'_>) -> u64,
    pub give: fn(u64, HostBytesMut<'_>),
}

struct Form(Type, bool);

impl Form {
    fn converter<N: Number>(self) -> Converter {
        macro_rules! between {
            ($to_bits:expr, $from_bits:expr) => {
                Converter {
                    take: |bytes| $to_bits(bytes.read::<N>()),
                    give: |bits, bytes| bytes.write::<N>($from_bits(bits)),
                }
            };
        }
        match self {
            Self(Type::Bool, _) => between!(|it: N| u64::from(it.to_bool()), |bits| N::from_i32(bits as i32)),
            Self(Type::Int | Type::String, _) => {
                between!(|it: N| u64::from(it.to_i32() as u32), |bits| N::from_i32(bits as i32))
            }
            Self(Type::Float, false) => {
                between!(|it: N| u64::from(it.to_f32().to_bits()), |bits| N::from_f32(f32::from_bits(bits as u32)))
            }
            Self(Type::Float, true) => {
                between!(|it: N| it.to_f64().to_bits(), |bits| N::from_f64(f64::from_bits(bits)))
            }
            Self(Type::Entity, _) => between!(N::to_u64, N::from_u64),
        }
    }
}

impl Converter {
    pub fn new(element: Element, ty: Type, is_wide: bool) -> Self {
        let form = Form(ty, is_wide);
        with_element!(element, form.converter())
    }
}
