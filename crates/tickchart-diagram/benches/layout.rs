//! Times the layout and painting of charts with 200 states: `cargo bench --bench layout`.

#[path = "../tests/diagrams/charts.rs"]
mod charts;

use std::hint::black_box;
use std::time::Instant;

use charts::{flat, nested};
use fastrand::Rng;
use tickchart::{LoadOptions, NoImports};
use tickchart_diagram::{DrawOptions, draw};

const RUNS: usize = 5;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let charts = [
        ("nested, up to 8 states in a region", nested(&mut Rng::with_seed(1), 200)),
        ("one ring", flat(&mut Rng::with_seed(1), 200, 0, 0)),
        ("one region, near targets", flat(&mut Rng::with_seed(1), 200, 1, 3)),
        ("one region, far targets", flat(&mut Rng::with_seed(1), 200, 1, 30)),
        ("one region, any target", flat(&mut Rng::with_seed(1), 200, 2, 200)),
    ];
    println!("{:36} {:>6} {:>11} {:>6} {:>10}", "chart", "states", "transitions", "lines", "median ms");
    for (name, text) in charts {
        let compilation =
            tickchart::compile_with("made.sctx", text.as_bytes(), &LoadOptions::default(), &mut NoImports)?;
        let program = compilation.program.ok_or("the chart does not compile")?;
        let diagram = draw(&program, &DrawOptions::default())?;
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let start = Instant::now();
            black_box(draw(&program, &DrawOptions::default())?.svg());
            times.push(start.elapsed().as_secs_f64() * 1000.0);
        }
        times.sort_by(f64::total_cmp);
        let (states, transitions) = (diagram.states.len() - 1, diagram.transitions.len());
        let lines = diagram.transitions.iter().filter(|arrow| !arrow.points.is_empty()).count();
        println!("{name:36} {states:6} {transitions:11} {lines:6} {:10.1}", times[RUNS / 2]);
    }
    Ok(())
}
