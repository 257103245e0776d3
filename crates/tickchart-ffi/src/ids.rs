//! Ids as C has them. They are one more than those of the chart's interface, so that 0 is never valid.

use tickchart::{SignalId, StateId};

use crate::info::{tickchart_signal, tickchart_state};

#[inline]
pub(crate) const fn to_c(id: u32) -> u32 {
    id + 1
}

/// 0 becomes an id that no table has.
#[inline]
pub(crate) const fn from_c(id: u32) -> u32 {
    id.wrapping_sub(1)
}

#[inline]
pub(crate) const fn state_id(state: tickchart_state) -> StateId {
    StateId(from_c(state))
}

#[inline]
pub(crate) const fn signal_id(signal: tickchart_signal) -> SignalId {
    SignalId(from_c(signal))
}
