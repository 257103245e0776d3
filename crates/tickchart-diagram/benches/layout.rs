//! Times the layout and painting of charts with 200 states, and measures what edits do:
//! `cargo bench --bench layout`.

#[path = "../tests/diagrams/charts.rs"]
mod charts;
#[path = "../tests/diagrams/edits.rs"]
mod edits;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use charts::{example_names, flat, nested};
use edits::{Movement, edit};
use fastrand::Rng;
use tickchart::{LoadOptions, NoImports};
use tickchart_diagram::{Diagram, DrawOptions, draw, redraw};

const RUNS: usize = 5;
const EDITS: usize = 100;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    large_charts()?;
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let examples: Vec<_> = example_names(&repository)?.iter().map(|it| repository.join("examples").join(it)).collect();
    let head = format!("{EDITS} single edits of each");
    println!("\n{head:36} {:>8} {:>9} {:>10} {:>8}", "moved px", "flipped %", "median ms", "most ms");
    single_edits("examples", &examples)?;
    single_edits("tank", &[repository.join("godot-addon/demo/tanks/charts/npc.sctx")])
}

fn single_edits(name: &str, paths: &[PathBuf]) -> Outcome {
    let (options, rng) = (DrawOptions::default(), &mut Rng::with_seed(1));
    let mut results: [(Movement, Vec<f64>); 2] = Default::default();
    for path in paths {
        let program = tickchart::compile_file(path, &LoadOptions::default())?.program.ok_or("no program")?;
        let first = draw(&program, &options)?;
        for _ in 0..EDITS {
            let mut edited = program.clone();
            edit(&mut edited, rng);
            for (previous, (movement, times)) in [&Diagram::default(), &first].into_iter().zip(&mut results) {
                let start = Instant::now();
                let diagram = redraw(&edited, &options, previous)?;
                black_box(diagram.svg());
                times.push(start.elapsed().as_secs_f64() * 1000.0);
                movement.add(&first, &diagram);
            }
        }
    }
    for (way, (movement, mut times)) in ["afresh", "with the previous picture"].into_iter().zip(results) {
        times.sort_by(f64::total_cmp);
        let (name, pixels, flipped) = (format!("{name}, {way}"), movement.mean_pixels(), movement.flipped_percent());
        println!("{name:36} {pixels:8.1} {flipped:9.2} {:10.1} {:8.1}", times[times.len() / 2], times[times.len() - 1]);
    }
    Ok(())
}

fn large_charts() -> Outcome {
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
