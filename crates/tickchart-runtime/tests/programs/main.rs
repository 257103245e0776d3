//! Tests of the runtime with tick programs that are built directly.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod agreement;
mod builder;
mod generator;
mod host_data;
mod oracle;
mod plans;
mod structures;
