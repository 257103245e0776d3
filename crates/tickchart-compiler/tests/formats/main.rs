//! Statechart XML, `.fsm` and `.behavior`, as they run.
//!
//! `TICKCHART_SEED_FACTOR=20` tries twenty times as many random charts. A failure prints the chart.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

#[path = "../../../tickchart/tests/random_charts/c_compiler.rs"]
mod c_compiler;
mod crowd;
mod lifecycle;
mod patches;
#[path = "../../../tickchart/tests/random_charts/patching.rs"]
mod patching;
mod random_behavior;
mod random_xml;
#[path = "../../../tickchart/tests/random_charts/rng.rs"]
#[allow(dead_code, reason = "shared with the tests of SCCharts")]
mod rng;
mod rules;
mod sends;
#[path = "../scxml/xml_edits.rs"]
mod xml_edits;
