//! What the tests of several crates share. A function here panics to fail the test that called it.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

pub mod c_compiler;
pub mod chances;
pub mod patching;
pub mod random;
