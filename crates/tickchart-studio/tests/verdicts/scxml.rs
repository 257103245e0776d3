//! SCXML.

#[path = "../../../tickchart-compiler/tests/scxml/actor.rs"]
mod actor;
#[path = "../../../tickchart-compiler/tests/scxml/document.rs"]
mod document;
#[path = "../../../tickchart-compiler/tests/scxml/generate.rs"]
mod generate;
#[path = "../../../tickchart-compiler/tests/scxml/interpret.rs"]
mod interpret;

use fastrand::Rng;
use tickchart::{Chart, LoadOptions};
use tickchart_test_support::random::{Choose, ShowOnFailure, chosen_seeds};

use crate::judge::Judge;
use crate::viewer::{Run, Viewer};
use interpret::{Event, Interpreter, ROUNDS};

const NAME: &str = "random.scxml";
const TICKS: usize = 24;
/// What must come up, and how often in a hundred charts.
const EXPECTED: [(&str, usize); 8] = [
    ("taken", 600),
    ("inactive", 15000),
    ("just entered", 60),
    ("event absent", 4000),
    ("event too late", 5),
    ("guard false", 500),
    ("(false, and another fired)", 100),
    ("outranked", 600),
];

#[test]
fn each_verdict_is_the_interpreters() {
    let (mut judge, mut options) = (Judge::default(), LoadOptions::default());
    (judge.knows_all_values, judge.parameters) = (true, vec!["_event.data.n".to_owned()]);
    options.loop_fuel = 100 * ROUNDS as u32;
    let charts = chosen_seeds(16).map(|seed| {
        let (document, mut rng) = (generate::generate(seed), Rng::with_seed(!seed));
        let source = document.text();
        let _shown = ShowOnFailure(format!("{source}That is the chart of TICKCHART_FIRST_SEED={seed}."));
        let (mut chart, mut viewer) =
            (Chart::load_memory(NAME, &source, &options).unwrap(), Viewer::new(NAME, &source, &options));
        let (instance, mut interpreter, mut expected) =
            (chart.create().unwrap(), Interpreter::new(&document), Vec::new());
        let run = Run::new(&mut chart, instance);
        interpreter.chances = Some(Default::default());
        while expected.len() < TICKS && !interpreter.is_finished {
            let event = |_| Event { name: rng.pick(&generate::EVENTS).to_owned(), field: rng.usize(..6) as f64 };
            let sent: Vec<Event> = (0..[1, 0, 1, 2, 1, 3][expected.len() % 6]).map(event).collect();
            let (variable, seconds) = (rng.usize(..document::VARIABLES), rng.pick(&[0.0, 0.25, 0.5, 2.0]));
            interpreter.variables[variable] = rng.usize(..7) as f64;
            chart
                .set(instance, chart.find_var(&format!("v{variable}")).unwrap(), interpreter.variables[variable])
                .unwrap();
            interpreter.tick(seconds, &sent);
            // A chart that ends as it starts has tried nothing.
            if interpreter.has_run_wild || interpreter.is_finished && expected.is_empty() {
                break;
            }
            sent.iter().for_each(|event| actor::send(&mut chart, instance, &event.name, event.field));
            chart.tick(instance, seconds).unwrap();
            expected.push(interpreter.chances.as_mut().unwrap().finish());
        }
        if !expected.is_empty() {
            let frames = viewer.frames(run, &mut chart);
            assert_eq!(frames.len(), expected.len());
            frames.iter().zip(&expected).for_each(|(frame, chances)| judge.tick(&viewer.keys, frame, chances));
        }
    });
    let charts = charts.count();
    judge.expect("SCXML", charts, &EXPECTED);
}
