//! Takes several inputs from the host's structs at once, by transposing 16 bytes of each.

use bytemuck::cast_slice_mut;
use tickchart_program::Type;

use super::{Block, Element, HostBytes, LANES, Layout, Place, Span, Storage};
use crate::kernels::{EQUAL_BITS, GROUP, GROUPS, Group, Processor, Rows, Task, Vectors, inlined};
use crate::memory::Address;
use crate::slots::Occupancy;

/// The bytes of a window. It starts at a multiple of that in the struct.
pub(crate) const WINDOW: usize = 16;

/// An input that lies within one of the four words of a window.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pane {
    at: Address,
    ty: Type,
    element: Element,
    /// From the start of the window.
    offset: usize,
    /// Its bits in its word.
    bits: u32,
}

impl Pane {
    /// `None` if the input at this offset of the struct is not worth a kernel.
    pub fn new(at: Address, ty: Type, element: Element, offset: usize) -> Option<Self> {
        let is_usual = matches!(
            (ty, element),
            (Type::Bool, Element::U8 | Element::I32) | (Type::Int, Element::I32) | (Type::Float, Element::F32)
        );
        let bits = u32::from_ne_bytes(std::array::from_fn(|byte| {
            if element != Element::U8 || byte == offset % 4 { u8::MAX } else { 0 }
        }));
        let pane = Self { at, ty, element, offset: offset % WINDOW, bits };
        (Rows::ARE_SUPPORTED && is_usual && offset.is_multiple_of(element.size())).then_some(pane)
    }

    fn has_column(&self, layout: &Layout) -> bool {
        match layout.place(self.at) {
            Some(Place::Planes { .. }) => self.ty == Type::Bool,
            Some(Place::Narrow(_) | Place::Wide(_)) => self.ty != Type::Bool,
            Some(Place::Constant(_)) | None => false,
        }
    }
}

/// One window of 64 lanes.
struct Transfer<'a> {
    layout: &'a Layout,
    block: &'a mut Block,
    chunk: usize,
    rows: Rows<'a>,
    panes: &'a [Pane],
}

impl Task for Transfer<'_> {
    #[inline(always)]
    fn perform<V: Vectors>(self, vectors: V) {
        let Self { layout, block, chunk, rows, panes } = self;
        let transposed = inlined!(|group: usize| vectors.transpose(rows, group));
        let groups = [transposed(0), transposed(1), transposed(2), transposed(3)];
        for pane in panes {
            let word = pane.offset / 4 % 4;
            match layout.place(pane.at) {
                Some(Place::Planes { first, .. }) => {
                    let own_bits = inlined!(|group: usize| {
                        let mut values = groups[group][word];
                        for value in &mut values {
                            *value &= pane.bits;
                        }
                        values
                    });
                    let are_zero = vectors.compare_narrow(EQUAL_BITS, own_bits, inlined!(|_: usize| [0; GROUP]));
                    block.planes[first as usize].0[chunk] = !are_zero;
                }
                Some(Place::Narrow(column)) => {
                    let to = &mut cast_slice_mut::<_, [Group<u32>; GROUPS]>(block.narrow_mut(column))[chunk];
                    for group in 0..GROUPS {
                        to[group] = groups[group][word];
                    }
                }
                Some(Place::Wide(column)) => {
                    let to = &mut cast_slice_mut::<_, [Group<u64>; GROUPS]>(block.wide_mut(column))[chunk];
                    for (to, from) in to.iter_mut().zip(&groups) {
                        for lane in 0..GROUP {
                            to[lane] = f64::from(f32::from_bits(from[word][lane])).to_bits();
                        }
                    }
                }
                Some(Place::Constant(_)) | None => {}
            }
        }
    }
}

impl Storage {
    /// Like [`write_span`](Self::write_span) for each of the `panes`. `data` starts at their window of the first slot.
    pub fn write_window(
        &mut self,
        processor: Processor,
        panes: &[Pane],
        span: Span,
        occupancy: &Occupancy,
        data: HostBytes<'_>,
    ) {
        let have_columns = panes.iter().all(|pane| pane.has_column(&self.layout));
        for (slots, start) in span.split(if have_columns { 64 } else { LANES }) {
            let data = data.skip(start);
            if let Some(rows) = Rows::new(data, span.stride).filter(|_| have_columns && slots.count == 64) {
                let (block, chunk) = (&mut self.blocks[slots.first / LANES], slots.first % LANES / 64);
                processor.perform(Transfer { layout: &self.layout, block, chunk, rows, panes });
                continue;
            }
            for &Pane { at, ty, element, offset, .. } in panes {
                self.write_span(at, ty, Span { element, ..slots }, occupancy, data.skip(offset));
            }
        }
    }
}
