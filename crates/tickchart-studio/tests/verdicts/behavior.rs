//! `.behavior` scripts.

#[path = "../../../tickchart-compiler/tests/formats/random_behavior/interpret.rs"]
mod interpret;
#[path = "../../../tickchart-compiler/tests/formats/random_behavior/script.rs"]
mod script;

use fastrand::Rng;
use tickchart::{Chart, LoadOptions, Value};
use tickchart_test_support::chances::{Chance, Key, Obstacle};
use tickchart_test_support::random::{Choose, ShowOnFailure, chosen_seeds};

use crate::judge::Judge;
use crate::viewer::{Run, Viewer};
use interpret::Machine;
use script::{INPUTS, Statement};

const NAME: &str = "random.behavior";
const TICKS: usize = 24;
/// What must come up, and how often in a hundred charts.
const EXPECTED: [(&str, usize); 5] =
    [("taken", 50), ("inactive", 1500), ("just entered", 50), ("guard false", 500), ("not reached", 200)];

/// A statement that changes the behavior, and the `if`s around it with the outcomes that lead to it.
struct Change<'a> {
    behavior: usize,
    is_in_sequence: bool,
    statement: &'a Statement,
    way: Vec<(&'a Statement, bool)>,
}

fn collect<'a>(
    place: (usize, bool),
    block: &'a [Statement],
    way: &[(&'a Statement, bool)],
    changes: &mut Vec<Change<'a>>,
) {
    for statement in block {
        match statement {
            Statement::If(_, then, otherwise) => {
                collect(place, then, &[way, &[(statement, true)]].concat(), changes);
                collect(place, otherwise, &[way, &[(statement, false)]].concat(), changes);
            }
            Statement::Loop(_, body) => collect(place, body, way, changes),
            Statement::Stack(_) | Statement::Switch(_) | Statement::Return => {
                changes.push(Change { behavior: place.0, is_in_sequence: place.1, statement, way: way.to_vec() });
            }
            _ => {}
        }
    }
}

fn values(machine: &Machine<'_>, n: usize) -> Vec<(String, Value<'static>)> {
    let own = [("n", (n as i32).into()), ("n / 2 * 2 = n", n.is_multiple_of(2).into())];
    INPUTS
        .into_iter()
        .zip(machine.inputs.map(Into::into))
        .chain(own)
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

fn chances(machine: &Machine<'_>, changes: &[(Key, Change<'_>)]) -> Vec<Chance> {
    let decisions = |statement| machine.decisions.iter().filter(move |it| std::ptr::eq(it.0, statement));
    let has_fired = |change: &Change<'_>| decisions(change.statement).any(|it| it.2);
    let mut chances = Vec::new();
    for (key, change) in changes {
        let fired = changes.iter().filter(|(_, other)| other.behavior == change.behavior && has_fired(other));
        // The `return` at the end of a sequence is not written.
        let winners: Vec<Key> = fired.map(|(key, _)| key.clone()).chain([Key::default()]).collect();
        for (_, is_entered) in machine.visits.iter().filter(|(behavior, _)| *behavior == change.behavior) {
            let obstacle = if *is_entered { Obstacle::JustEntered } else { Obstacle::NotReached };
            let mut chance = Chance::new(key.clone(), (!has_fired(change)).then_some(obstacle));
            chance.winners.clone_from(&winners);
            chance
                .values
                .extend(change.way.iter().flat_map(|(test, _)| decisions(*test)).flat_map(|it| values(machine, it.1)));
            chances.push(chance);
        }
        for (_, n, _) in change.way.iter().flat_map(|(test, wanted)| decisions(*test).filter(move |it| it.2 != *wanted))
        {
            let mut chance = Chance::new(key.clone(), [Obstacle::Guard]);
            // An `if` in a sequence may be ticks away from what it leads to.
            chance.obstacles.extend(change.is_in_sequence.then_some(Obstacle::NotReached));
            chance.winners.clone_from(&winners);
            chance.values = values(machine, *n);
            chances.push(chance);
        }
    }
    chances
}

#[test]
fn each_verdict_is_the_interpreters() {
    let mut judge = Judge::default();
    judge.knows_all_values = true;
    let charts = chosen_seeds(40).map(|seed| {
        let (mut rng, mut options) = (Rng::with_seed(seed), LoadOptions::default());
        let (script, mut changes) = (script::random(&mut rng), Vec::new());
        options.stack_depth = rng.pick(&[2, 4, 16]);
        let source = script::print(&script);
        let _shown = ShowOnFailure(format!("{source}That is the script of TICKCHART_FIRST_SEED={seed}."));
        let (mut chart, mut viewer) =
            (Chart::load_memory(NAME, &source, &options).unwrap(), Viewer::new(NAME, &source, &options));
        for (index, it) in script.iter().enumerate() {
            collect((index, false), &it.transition, &[], &mut changes);
            it.sequence.iter().for_each(|sequence| collect((index, true), sequence, &[], &mut changes));
        }
        // A change is known by its line. A `return` that can only end the script is no transition.
        let is_change = |line: &str| ["stack", "switch", "return"].iter().any(|it| line.trim_start().starts_with(it));
        let lines: Vec<u32> = (1..).zip(source.lines()).filter(|(_, line)| is_change(line)).map(|it| it.0).collect();
        let key_of =
            |line: u32| if lines.contains(&line) { ("line".to_owned(), line as usize) } else { Key::default() };
        let transitions = chart.program().outline.transitions.iter();
        let keys: Vec<Key> =
            transitions.map(|it| if it.is_return { Key::default() } else { key_of(it.location.line) }).collect();
        let changes: Vec<_> = lines.iter().map(|line| key_of(*line)).zip(changes).collect();

        let (instance, mut machine) = (chart.create().unwrap(), Machine::new(&script, options.stack_depth as usize));
        let (run, mut expected) = (Run::new(&mut chart, instance), Vec::new());
        while expected.len() < TICKS && machine.active().is_some() {
            let (input, value, done) = (rng.usize(..INPUTS.len()), rng.percent(40), rng.percent(50));
            chart.set(instance, chart.find_var(INPUTS[input]).unwrap(), value).unwrap();
            chart
                .find_signal("done")
                .into_iter()
                .filter(|_| done)
                .for_each(|it| chart.send(instance, it, &[]).unwrap());
            chart.tick(instance, 1.0).unwrap();
            machine.inputs[input] = value;
            machine.tick(done);
            expected.push(chances(&machine, &changes));
        }
        let frames = viewer.frames(run, &mut chart);
        assert_eq!(frames.len(), expected.len());
        // The `return` that ends a script takes no transition.
        expected.pop_if(|_| machine.active().is_none());
        frames.iter().zip(&expected).for_each(|(frame, chances)| judge.tick(&keys, frame, chances));
    });
    let charts = charts.count();
    judge.expect(".behavior", charts, &EXPECTED);
}
