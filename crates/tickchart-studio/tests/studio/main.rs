//! The studio through the requests that its page makes. `tests/browser` tests the page.

#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod breakpoints;
mod client;
mod simulation;
mod trees;
mod tuning;
mod versions;
mod why;
