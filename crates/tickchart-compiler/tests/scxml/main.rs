//! SCXML charts as they run: single rules, and properties of seeded random charts.
//!
//! `TICKCHART_SEED_FACTOR=20` tries twenty times as many charts, and `TICKCHART_FIRST_SEED` says where to start.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod actor;
mod document;
mod events;
mod expressions;
mod generate;
mod interpret;
mod patches;
mod persistence;
mod random;
mod xml_edits;
