//! C, in two forms: a standalone chart, and a native kernel for the runtime.

mod helpers;
mod native;
mod scalar;
mod standalone;

pub use native::{KernelSource, Tuning, generate_kernel, option_for_only};
pub use standalone::{Standalone, generate};
