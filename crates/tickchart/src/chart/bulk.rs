//! Reads and writes one variable of many instances.

use tickchart_program::Type;
use tickchart_runtime::Span;

use super::Chart;
use crate::variables::Part;
use crate::{Element, Error, HostBytes, HostBytesMut, Result, ValueType, VarId, type_name};

/// Consecutive slots, and how their values lie in the host's memory. The components of a vector follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strided {
    /// The first slot.
    pub first_slot: u32,
    /// How many slots.
    pub count: u32,
    /// The form of each number. Converting truncates and saturates, and takes NaN to 0.
    pub element: Element,
    /// Bytes from one slot's value to the next. Writing with 0 gives all slots one value.
    pub stride: usize,
}

impl Strided {
    /// The bytes from the start of the first value of type `ty` to the end of the last; `None` on overflow.
    pub fn bytes(&self, ty: ValueType) -> Option<usize> {
        let Some(last) = self.count.checked_sub(1) else { return Some(0) };
        (last as usize).checked_mul(self.stride)?.checked_add(ty.cells() * self.element.size())
    }
}

impl Chart {
    /// Writes one input of consecutive slots from `data`, which need not be aligned. Empty slots are skipped.
    pub fn write_inputs(&mut self, var: VarId, slots: Strided, data: &[u8]) -> Result<()> {
        self.write_inputs_raw(var, slots, data.into())
    }

    /// Like [`write_inputs`](Self::write_inputs), from memory that cannot be a slice of bytes.
    pub fn write_inputs_raw(&mut self, var: VarId, slots: Strided, data: HostBytes<'_>) -> Result<()> {
        let part = self.input(var)?;
        let Some(span) = self.span(&part, slots, data.length())? else { return Ok(()) };
        let ty = part.access.ty();
        if part.range.is_some() && matches!(ty.cell_type(), Type::Int | Type::Float) {
            for index in (0..span.count).filter(|index| self.pool.instance_at(span.first + index).is_some()) {
                let starts = (0..ty.cells()).map(|cell| index * span.stride + cell * span.element.size());
                for number in starts.filter_map(|start| span.element.read_at(data, start)) {
                    self.check_range(&part, if ty.cell_type() == Type::Int { (number as i32).into() } else { number })?;
                }
            }
        }
        self.pool.write_span(&part.access, span, data);
        self.record_inputs(&part, span.first..span.first + span.count);
        Ok(())
    }

    /// Reads one variable of consecutive slots into `data`, and touches no byte between the values. Empty slots
    /// read as zero.
    pub fn read_outputs(&self, var: VarId, slots: Strided, data: &mut [u8]) -> Result<()> {
        self.read_outputs_raw(var, slots, data.into())
    }

    /// Like [`read_outputs`](Self::read_outputs), into memory that cannot be a slice of bytes.
    pub fn read_outputs_raw(&self, var: VarId, slots: Strided, data: HostBytesMut<'_>) -> Result<()> {
        let part = self.part(var)?;
        let Some(span) = self.span(&part, slots, HostBytes::from(data).length())? else { return Ok(()) };
        let size = part.access.ty().cells() * span.element.size();
        if span.count > 1 && span.stride < size {
            let stride = span.stride;
            return Err(Error::InvalidArgument(format!("with a stride of {stride}, values of {size} bytes overlap")));
        }
        self.pool.read_span(&part.access, span, data);
        Ok(())
    }

    pub(super) fn check_element(&self, part: &Part, element: Element) -> Result<()> {
        let ty = part.access.ty();
        if ty == ValueType::String || ty == ValueType::Entity && element != Element::U64 {
            let (name, ty) = (part.name(&self.interface), type_name(ty));
            return Err(Error::WrongType(format!("`{name}` has the type {ty}, which does not convert to {element:?}")));
        }
        Ok(())
    }

    /// `None` if there are no slots.
    fn span(&self, part: &Part, slots: Strided, length: usize) -> Result<Option<Span>> {
        let (ty, Strided { first_slot, count, element, stride }) = (part.access.ty(), slots);
        self.check_element(part, element)?;
        let (end, slot_count) = (u64::from(first_slot) + u64::from(count), self.slot_count());
        if end > slot_count.into() {
            return Err(Error::OutOfRange(format!(
                "{count} slots from slot {first_slot} are beyond the chart's {slot_count}"
            )));
        }
        if slots.bytes(ty).is_none_or(|needed| needed > length) {
            return Err(Error::InvalidArgument(format!(
                "{length} bytes are too few for {count} values {stride} bytes apart"
            )));
        }
        Ok((count > 0).then_some(Span { first: first_slot as usize, count: count as usize, element, stride }))
    }
}
