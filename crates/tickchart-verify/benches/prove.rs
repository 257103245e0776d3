//! Proves an invariant of a chart at a delta time of 1/64, and has SPIN do the same if it is installed.
//!
//! `cargo bench --bench prove [-- CHART INVARIANT]`, with the invariant in C's syntax.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a benchmark")]

#[path = "../tests/proofs/promela.rs"]
mod promela;

use std::process::Command;
use std::time::Instant;

use tickchart::{Chart, LoadOptions};
use tickchart_verify::{Options, Text, Verdict, Verifier};

const DELTA_TIME: f64 = 1.0 / 64.0;
const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benches/guard.sctx");
const INVARIANT: &str = "!(loose && !in(Awake)) && arrows >= 0 && arrows <= 5";
const RUNS: usize = 5;

/// The least time of a few runs, and the states and ticks of one.
fn measure(name: &str, mut search: impl FnMut() -> (u64, u64)) -> f64 {
    let runs = (0..RUNS).map(|_| (Instant::now(), search())).map(|(start, counts)| (start.elapsed(), counts));
    let (time, (states, ticks)) = runs.min().unwrap();
    let (seconds, rate) = (time.as_secs_f64(), |count: u64| count as f64 / time.as_secs_f64());
    println!("{name:32} {seconds:9.4} {states:9} {:11.0} {ticks:10} {:11.0}", rate(states), rate(ticks));
    seconds
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let (path, invariant) = match &arguments[..] {
        [] => (CHART, INVARIANT),
        [path, invariant] => (&**path, &**invariant),
        _ => panic!("give a chart and an invariant, or nothing"),
    };
    let chart = Chart::load_file(path, &LoadOptions::default()).unwrap();
    println!(
        "{invariant}\n{:32} {:>9} {:>9} {:>11} {:>10} {:>11}",
        "", "seconds", "states", "states/s", "ticks", "ticks/s"
    );
    let prove = |follows_everything| {
        let mut options = Options::default();
        (options.delta_time, options.follows_everything) = (DELTA_TIME, follows_everything);
        let mut verifier = Verifier::new(chart.program().clone(), chart.options(), options);
        let property = verifier.invariant(&Text::new("invariant", invariant)).unwrap();
        let finding = verifier.check(&property, &mut |_| {});
        assert!(matches!(finding.verdict, Verdict::Holds), "{:?}", finding.verdict);
        (finding.progress.states, finding.progress.ticks)
    };
    let ours = measure("tickchart verify", || prove(false));
    measure("  following every value", || prove(true));

    if Command::new("spin").arg("-V").output().is_err() {
        return println!("SPIN is not installed");
    }
    let (mut translation, folder) =
        (promela::Translation::new(chart.program(), DELTA_TIME), tempfile::tempdir().unwrap());
    let assertion = format!("assert({});\n", translation.condition(invariant));
    let start = Instant::now();
    promela::build(folder.path(), &translation.process(&[], &assertion), &["-O2", "-DSAFETY"]);
    let building = start.elapsed().as_secs_f64();
    let theirs = measure("SPIN, -O2", || {
        let (holds, report) = promela::search(folder.path(), &["-w20"]);
        assert!(holds, "{report}");
        let count = |what: &str| {
            let line = report.lines().find(|line| line.contains(what)).unwrap();
            line.split_whitespace().next().unwrap().parse::<f64>().unwrap() as u64
        };
        (count("states, stored"), count("transitions (="))
    });
    println!("SPIN's search takes {:.1} times as long, after {building:.1} s to build it", theirs / ours);
}
