//! Traces: the inputs of each tick, and what the chart is expected to make of them.
//!
//! A [`Trace`] reads `.ktrace`, `.eso` or `.jsonl`. A [`Player`] gives its ticks to one instance, and either hands
//! back a [`Report`] of each or replays them all and stops at the first difference. A tool that makes its own
//! inputs gives it a [`Step`] instead. A [`Recording`] writes the trace of an instance in a game. `docs/cli.md` has the
//! formats.

mod answers;
mod error;
mod expect;
mod inputs;
mod node;
mod player;
mod read;
mod record;
mod report;
mod step;
mod values;

pub use error::{Error, Mistake, Position};
pub use player::{DEFAULT_DELTA_TIME, Player};
pub use read::{Notes, Tick, Trace, defines_beside, traces_beside};
pub use record::{Recording, TraceWriter};
pub use report::Report;
pub use step::Step;
pub use values::{shown, value_to_json, variable_to_json};
