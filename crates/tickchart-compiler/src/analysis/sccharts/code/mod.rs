//! Resolves the names in triggers, effects and methods, and checks their types.

pub mod assignments;
pub mod bound;
pub mod builtins;
pub mod calls;
pub mod expressions;
pub mod gates;
pub mod host_calls;
mod joins;
pub mod lists;
mod memory;
pub mod messages;
pub mod methods;
mod picks;
pub mod places;
pub mod statements;
