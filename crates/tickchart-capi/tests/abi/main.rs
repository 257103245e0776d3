//! The built library, as hosts see it: through its header from C and C++, and through `dlopen`.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod dynamic;
mod header;
mod hosts;
mod toolchain;
