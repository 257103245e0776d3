//! How the time and the memory of compiling grow with a chart: `cargo bench -p tickchart-compiler --bench compile`.

use std::time::Instant;

use peak_alloc::PeakAlloc;
use tickchart_compiler::{NoImports, Options, compile};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const HEAD: &str = "scchart Large { input int key  input bool again  output int pose, steps  signal moved\n";

/// One region, each state with an action and two transitions.
fn wide(states: usize) -> String {
    let state = |i: usize| {
        let (next, far) = ((i + 1) % states, (i * 7 + 3) % states);
        format!("state S{i} {{ entry do pose = {i} }} if key == {i} do steps++ go to S{next} if again go to S{far}\n")
    };
    format!("{HEAD} initial {} }}", (0..states).map(state).collect::<String>())
}

/// Pairs of regions with five states each, which have to take turns within a tick.
fn tangled(states: usize) -> String {
    let region = |reads: &str, writes: &str| {
        let state = |i: usize| format!("state S{i} if {reads} > {i} do {writes} = key + {i} go to S{}\n", (i + 1) % 5);
        format!("initial {}", (0..5).map(state).collect::<String>())
    };
    let pair = |i: usize| {
        let (a, b, c) = (format!("a{i}"), format!("b{i}"), format!("c{i}"));
        let asks = region("key", &a).replace(" go to", &format!("; {c} = {b} go to"));
        format!("region {{ int {a}, {b}, {c} region {{ {asks} }} region {{ {} }} }}\n", region(&a, &b))
    };
    format!("{HEAD} {} }}", (0..states / 10).map(pair).collect::<String>())
}

/// Each state inside the one before, with a variable, actions and a self-loop.
fn deep(states: usize) -> String {
    let open =
        |i: usize| format!("initial state S{i} {{ int n = 0 entry do steps++ during if moved do n++ exit do steps--\n");
    let close = "} if again && n > key go to S";
    let closing: String = (0..states).rev().map(|i| format!("{close}{i}\n")).collect();
    format!("{HEAD} during if key > 0 do moved {} {closing} }}", (0..states).map(open).collect::<String>())
}

/// For each source, the least time in milliseconds, and the most heap memory in use at once, in megabytes. They take
/// turns, so that a busy spell of the machine does not distort their ratios.
fn measure(sources: &[String]) -> Vec<(f64, f64)> {
    let mut results = vec![(f64::MAX, 0.0); sources.len()];
    for _ in 0..20 {
        for (source, (time, memory)) in sources.iter().zip(&mut results) {
            ALLOCATOR.reset_peak_usage();
            let (before, start) = (ALLOCATOR.current_usage(), Instant::now());
            let compilation = compile("large.sctx", source.as_bytes(), &Options::default(), &mut NoImports);
            *time = time.min(start.elapsed().as_secs_f64() * 1e3);
            *memory = (ALLOCATOR.peak_usage() - before) as f64 / 1e6;
            assert!(compilation.program.is_some(), "{:?}", compilation.diagnostics);
        }
    }
    results
}

fn main() {
    println!("{:8} {:>7} {:>9} {:>9} {:>7} {:>9}", "chart", "states", "ms", "MB", "× time", "× memory");
    type Chart = fn(usize) -> String;
    let charts: [(&str, Chart, &[usize]); 3] = [
        ("wide", wide, &[100, 1000, 10_000]),
        ("tangled", tangled, &[100, 1000, 10_000]),
        ("deep", deep, &[100, 1000]),
    ];
    for (name, chart, sizes) in charts {
        let mut smaller: Option<(f64, f64)> = None;
        let sources: Vec<_> = sizes.iter().copied().map(chart).collect();
        for (states, (time, memory)) in sizes.iter().zip(measure(&sources)) {
            let growth = smaller.replace((time, memory));
            let growth = growth.map_or(String::new(), |(t, m)| format!("{:7.1} {:9.1}", time / t, memory / m));
            println!("{name:8} {states:7} {time:9.2} {memory:9.2} {growth}");
        }
    }
}
