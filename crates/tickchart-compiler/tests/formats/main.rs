//! Statechart XML, `.fsm` and `.behavior`, as they run.
//!
//! `TICKCHART_SEED_FACTOR=20` tries twenty times as many random charts, and `TICKCHART_FIRST_SEED` says where to start.
//! A failure prints the chart.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod crowd;
mod lifecycle;
mod patches;
mod random_behavior;
mod random_xml;
mod rules;
mod sends;
#[path = "../scxml/xml_edits.rs"]
mod xml_edits;
