//! The private interface between the runtime and a native kernel, which is a chart's tick compiled from C.
//!
//! The generator writes C from a [`Plan`]. When the kernel is attached, the runtime makes the plan again and
//! compares fingerprints, so a kernel only ever runs on the storage that it was written for.

mod actions;
mod code;
mod delegates;
mod interface;
mod plan;

pub use actions::Action;
pub(crate) use code::{Code, Scratch};
pub use interface::{BINARY_MATH, INTERFACE, KernelMismatch, NativeKernel, UNARY_MATH, library_fingerprint};
pub use plan::{Placement, Plan, Reporting, Seat, Seats, chart_fingerprint};
