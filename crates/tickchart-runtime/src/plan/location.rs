//! Where a register is in the logical row of an instance, or in the frame of the temporaries.

use serde::Serialize;
use tickchart_program::{Parameter, Precision, RegisterId, Type, ValueType};

use crate::OutOfMemory;
use crate::memory::{Field, Offset};

/// What one cell of a register needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) enum Kind {
    /// A bool, or an int that needs only this many bits.
    Bits(u8),
    Narrow,
    Wide,
    Text,
}

impl Kind {
    /// For a value of which only the type is known. A string is a handle.
    pub fn of(ty: Type, precision: Precision) -> Self {
        match (ty, precision) {
            (Type::Bool, _) => Self::Bits(1),
            (Type::Entity, _) | (Type::Float, Precision::Double) => Self::Wide,
            _ => Self::Narrow,
        }
    }
}

/// Where a register is.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Location {
    pub(crate) offset: Offset,
    /// The type of its value, or of each element.
    pub ty: Type,
    pub(crate) kind: Kind,
    /// How many values it holds.
    pub cells: u32,
    /// Words from one element to the next.
    pub(crate) stride: u32,
    /// Whether it stays in a row when the others go to columns. Such registers come first.
    pub needs_row: bool,
}

impl Location {
    /// Whether it belongs to the instance. Otherwise it is a temporary.
    pub const fn in_instance(&self) -> bool {
        self.offset.in_instance()
    }

    pub(crate) const fn element(&self, index: u32) -> Offset {
        self.offset.plus(index * self.stride)
    }

    /// Its 32-bit words in the row.
    pub const fn words(&self) -> std::ops::Range<usize> {
        self.offset.word()..self.offset.word() + (self.cells * self.stride) as usize
    }

    /// Whether an int survives being stored here.
    pub(crate) const fn holds(&self, value: i32) -> bool {
        if let Kind::Bits(bits) = self.kind { value as u32 >> bits == 0 } else { true }
    }
}

/// The words of a row or a frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    /// The leading words, which are those of the registers that need a row.
    pub row_words: usize,
    pub words: usize,
}

/// Gives the `chosen` registers their offsets.
pub(crate) fn assign_offsets(
    locations: &mut [Location],
    chosen: &[usize],
    in_instance: bool,
) -> Result<Extent, OutOfMemory> {
    let mut extent = Extent::default();
    for needs_row in [true, false] {
        extent.row_words = extent.words;
        for index in chosen {
            let location = &mut locations[*index];
            if location.needs_row == needs_row {
                location.offset = Offset::new(in_instance, extent.words, location.kind == Kind::Wide);
                let end = extent.words as u64 + u64::from(location.cells) * u64::from(location.stride);
                extent.words = if end <= Offset::WORDS as u64 { end as usize } else { return Err(OutOfMemory) };
            }
        }
    }
    Ok(extent)
}

/// The field made of one element of each of `registers`.
pub(crate) fn field(locations: &[Location], registers: &[RegisterId], ty: ValueType, element: u32) -> Field {
    let mut field = Field { ty, cells: [Offset::default(); 3], is_text: false };
    for (cell, register) in field.cells.iter_mut().zip(registers) {
        let location = &locations[register.index()];
        *cell = location.element(element);
        field.is_text = location.kind == Kind::Text;
    }
    field
}

/// The fields of consecutive values whose cells are `registers`.
pub(crate) fn fields(
    locations: &[Location],
    types: impl Iterator<Item = ValueType>,
    mut registers: &[RegisterId],
) -> Vec<Field> {
    types.map_while(|ty| Some(field(locations, registers.split_off(..ty.cells())?, ty, 0))).collect()
}

/// The type of each value in a list of parameters, where an array is one value for each element.
pub(crate) fn value_types<'a>(parameters: impl IntoIterator<Item = &'a Parameter>) -> impl Iterator<Item = ValueType> {
    parameters
        .into_iter()
        .flat_map(|parameter| std::iter::repeat_n(parameter.ty, parameter.length.unwrap_or(1) as usize))
}

/// One cell of a register as a field.
pub(crate) fn cell_field(location: &Location, element: u32) -> Field {
    let ty = match location.ty {
        Type::Bool => ValueType::Bool,
        Type::Int => ValueType::Int,
        Type::Float => ValueType::Float,
        Type::String => ValueType::String,
        Type::Entity => ValueType::Entity,
    };
    Field { ty, cells: [location.element(element); 3], is_text: location.kind == Kind::Text }
}
