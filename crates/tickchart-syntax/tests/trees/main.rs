//! The trees of both languages.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod lossless;
mod recovery;
mod views;
