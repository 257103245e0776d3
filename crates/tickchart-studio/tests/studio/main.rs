//! The studio's server and the library's listener, over their sockets. `tests/browser` tests the page.

#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod attach;
mod client;
mod safety;
mod simulation;
mod why;
