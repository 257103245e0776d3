//! SCXML charts as they run: single rules, and properties of seeded random charts.
//!
//! `TICKCHART_SEED_FACTOR=20` tries twenty times as many charts, and `TICKCHART_FIRST_SEED` says where to start.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod actor;
#[path = "../../../tickchart/tests/random_charts/c_compiler.rs"]
mod c_compiler;
mod document;
mod events;
mod expressions;
mod generate;
mod interpret;
mod patches;
#[path = "../../../tickchart/tests/random_charts/patching.rs"]
mod patching;
mod persistence;
mod random;
#[allow(dead_code, reason = "shared with another test")]
#[path = "../../../tickchart/tests/random_charts/rng.rs"]
mod rng;
mod xml_edits;
