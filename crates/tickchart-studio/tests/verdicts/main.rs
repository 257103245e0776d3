//! Holds every verdict of "Why not?" against the plain interpreters, on the random charts of the other crates' tests.
//!
//! `TICKCHART_SEED_FACTOR=20` tries twenty times as many charts, and `TICKCHART_FIRST_SEED` says where to start.
//! `--nocapture` shows how often each verdict came up.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]
#![allow(dead_code, unused_imports, reason = "the generators and interpreters serve other tests too")]

#[path = "../../../tickchart/tests/random_charts/cases.rs"]
mod cases;
#[path = "../../../tickchart/tests/random_charts/generate/mod.rs"]
mod generate;
#[path = "../../../tickchart/tests/random_charts/host.rs"]
mod host;
#[path = "../../../tickchart/tests/random_charts/interpret/mod.rs"]
mod interpret;
#[path = "../../../tickchart/tests/random_charts/print.rs"]
mod print;
#[path = "../../../tickchart/tests/random_charts/tree.rs"]
mod tree;

mod behavior;
mod fsm;
mod judge;
mod minds;
mod sccharts;
mod scmx;
mod scxml;
mod viewer;
