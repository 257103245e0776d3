//! Reading, replaying and recording traces.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod eso;
mod jsonl;
mod ktrace;
mod record;
mod released;

use std::path::Path;

use serde_json::Value as Json;
use tickchart::{Chart, LoadOptions};
use tickchart_trace::{DEFAULT_DELTA_TIME, Player, Trace};

const VAULT: &str = include_str!("vault.sctx");
const ORACLE: &str = include_str!("oracle.sctx");

fn load(source: &str) -> Chart {
    Chart::load_memory("chart.sctx", source, &LoadOptions::default()).map_err(|error| error.to_string()).unwrap()
}

fn player(source: &str) -> Player {
    Player::new(load(source), DEFAULT_DELTA_TIME).unwrap()
}

/// The number of steps in the trace `name`, or the message that it ends with.
fn replay(source: &str, name: &str, trace: impl AsRef<[u8]>) -> Result<u64, String> {
    let trace = Trace::read(Path::new(name), trace.as_ref());
    trace.and_then(|trace| player(source).replay(trace)).map_err(|error| error.to_string())
}

/// The JSON of each tick.
fn run(source: &str, name: &str, trace: &str) -> Vec<Json> {
    let (path, mut player) = (Path::new(name), player(source));
    let ticks = Trace::read(path, trace.as_bytes()).unwrap();
    ticks.map(|tick| player.step(&tick.unwrap(), path).unwrap().to_json()).collect()
}

/// Each case is a trace for the vault, and the start of its message after the file's name.
#[track_caller]
fn assert_refused(name: &str, cases: &[(&str, &str)]) {
    for (trace, start) in cases {
        let message = replay(VAULT, name, trace).unwrap_err();
        assert!(message.starts_with(&format!("{name}:{start}")), "{trace}\ngave {message}");
    }
}
