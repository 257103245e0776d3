//! Tests of what a shipping game needs, with charts in SCCharts text.

#![cfg(feature = "compiler")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod crowds;
mod edits;
mod ids;
mod misuse;
mod mods;
mod patches;
mod reactions;
mod rollback;
mod scene;
mod sizes;
mod user_rules;
