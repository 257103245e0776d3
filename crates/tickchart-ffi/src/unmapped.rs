//! What a reload or a load of a save could not carry over.

use std::ffi::c_char;

use tickchart::{Chart, Unmapped};

use crate::strings::Strings;

/// What a chart had no place for.
pub type tickchart_unmapped_kind = i32;

/// An active state is gone. Its region went to its initial state.
pub const TICKCHART_UNMAPPED_STATE: tickchart_unmapped_kind = 1;
/// A variable is gone, or has another type.
pub const TICKCHART_UNMAPPED_VARIABLE: tickchart_unmapped_kind = 2;
/// A variable can no longer hold its value, and starts afresh.
pub const TICKCHART_UNMAPPED_VALUE: tickchart_unmapped_kind = 3;
/// A waiting event is gone, or its queue is too short. It is dropped.
pub const TICKCHART_UNMAPPED_EVENT: tickchart_unmapped_kind = 4;

/// Something in a save, or in an instance before a reload, that the chart has no place for.
#[repr(C)]
pub struct tickchart_unmapped {
    /// The dotted path of the state or variable, or the name of the event.
    pub key: *const c_char,
    /// A sentence for a log, with what to add to the chart.
    pub message: *const c_char,
    pub kind: tickchart_unmapped_kind,
    /// 0.
    pub reserved: u32,
}

/// What the last reload or load of a save had no place for, as C sees it.
#[derive(Default)]
pub(crate) struct UnmappedList {
    pub list: Vec<tickchart_unmapped>,
    _strings: Strings,
}

impl UnmappedList {
    pub fn new(chart: &Chart, unmapped: &[Unmapped]) -> Self {
        let mut strings = Strings::default();
        let convert = |lost: &Unmapped| {
            let kind = match lost {
                Unmapped::State(_) => TICKCHART_UNMAPPED_STATE,
                Unmapped::Variable(_) => TICKCHART_UNMAPPED_VARIABLE,
                Unmapped::Event(_) => TICKCHART_UNMAPPED_EVENT,
                _ => TICKCHART_UNMAPPED_VALUE,
            };
            tickchart_unmapped {
                key: strings.intern(lost.name()),
                message: strings.intern(&lost.explain(&chart.program().outline)),
                kind,
                reserved: 0,
            }
        };
        Self { list: unmapped.iter().map(convert).collect(), _strings: strings }
    }
}
