//! The private interface between the runtime and a native kernel, which is a chart's tick compiled from C.
//!
//! The generator writes C from a [`KernelPlan`]. When the kernel is attached, the runtime makes the plan again and
//! compares fingerprints, so a kernel only ever runs on the storage that it was written for.

mod actions;
mod code;
mod delegates;
mod fingerprint;
mod interface;
mod kernel_plan;

pub use actions::Action;
pub(crate) use code::{Code, Scratch};
pub use fingerprint::chart_fingerprint;
pub use interface::{BINARY_MATH, INTERFACE, KernelMismatch, NativeKernel, UNARY_MATH, library_fingerprint};
pub use kernel_plan::{KernelPlan, Reporting};

pub use crate::plan::{Case, Column, Cost, CostModel, Flow, Location, Prices, Shared, Switch};
