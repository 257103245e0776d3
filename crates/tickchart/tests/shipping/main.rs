//! Tests of what a shipping game needs, with charts in SCCharts text.

#![cfg(feature = "compiler")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod crowds;
mod edits;
mod reactions;
mod rollback;
mod scene;
mod user_rules;
