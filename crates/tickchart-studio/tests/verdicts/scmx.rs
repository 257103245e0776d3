//! Statechart XML.

#[path = "../../../tickchart-compiler/tests/formats/random_xml/interpret.rs"]
mod interpret;
#[path = "../../../tickchart-compiler/tests/formats/random_xml/tree.rs"]
mod tree;

use fastrand::Rng;
use tickchart::{Chart, LoadOptions};
use tickchart_test_support::random::{Choose, ShowOnFailure, chosen_seeds};

use crate::judge::Judge;
use crate::viewer::{Run, Viewer};
use interpret::Machine;
use tree::{EVENTS, PROPERTIES, Tree};

const NAME: &str = "random.scmx";
const TICKS: usize = 24;
/// What must come up, and how often in a hundred charts.
const EXPECTED: [(&str, usize); 8] = [
    ("taken", 700),
    ("inactive", 10000),
    ("just entered", 300),
    ("event absent", 3000),
    ("guard false", 1000),
    ("(false, and another fired)", 1500),
    ("outranked", 700),
    ("blocked", 10),
];

#[test]
fn each_verdict_is_the_interpreters() {
    let mut judge = Judge::default();
    let charts = chosen_seeds(24).filter_map(|seed| {
        let (mut rng, mut options) = (Rng::with_seed(seed), LoadOptions::default());
        let tree = Tree::random(&mut rng);
        options.steps_per_tick = rng.pick(&[1, 1, 3]);
        let (source, steps) = (tree.print(), options.steps_per_tick);
        let _shown =
            ShowOnFailure(format!("{source}That is TICKCHART_FIRST_SEED={seed}, with {steps} steps per tick."));
        // A pseudo-state may lead back to itself.
        let mut chart = Chart::load_memory(NAME, &source, &options).ok()?;
        let (instance, mut viewer) = (chart.create().unwrap(), Viewer::new(NAME, &source, &options));
        let awaited = chart.signals().iter().filter(|it| it.inbox.is_seen_on_entry).map(|it| it.name.clone()).collect();
        let (run, mut machine) = (Run::new(&mut chart, instance), Machine { awaited, ..Machine::default() });
        let tick = |_| {
            let (property, value) = (rng.usize(..PROPERTIES.len()), rng.percent(45));
            machine.properties[property] = value;
            chart.find_var(PROPERTIES[property]).into_iter().for_each(|var| chart.set(instance, var, value).unwrap());
            for event in
                EVENTS.into_iter().filter(|event| rng.percent(35) && machine.events.insert((*event).to_owned()))
            {
                chart.find_signal(event).into_iter().for_each(|signal| chart.send(instance, signal, &[]).unwrap());
            }
            chart.tick(instance, 0.0).unwrap();
            machine.chances = Some(Vec::new());
            machine.tick(&tree, steps);
            machine.chances.take().unwrap()
        };
        let expected: Vec<_> = (0..TICKS).map(tick).collect();
        let frames = viewer.frames(run, &mut chart);
        assert_eq!(frames.len(), expected.len());
        frames.iter().zip(&expected).for_each(|(frame, chances)| judge.tick(&viewer.keys, frame, chances));
        Some(())
    });
    let charts = charts.count();
    judge.expect("Statechart XML", charts, &EXPECTED);
}
