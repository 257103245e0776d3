//! Random `.behavior` scripts, against a plain interpreter and on every executor.

mod interpret;
pub mod script;

use fastrand::Rng;
use tickchart::{Chart, Event, EventKind, LoadOptions, Value};
use tickchart_test_support::random::{Choose, ShowOnFailure, chosen_seeds};

use crate::crowd::{Crowd, SIZE};
use interpret::Machine;
use script::INPUTS;

const NAME: &str = "random.behavior";

fn describe(chart: &Chart, event: Event<'_>) -> Option<String> {
    let argument = |value: Value<'_>| value.as_str().map_or_else(|| value.as_int().unwrap().to_string(), str::to_owned);
    match event.kind {
        EventKind::Call(function) => {
            let name = chart.functions()[function.index()].name.clone();
            Some(event.values.iter().fold(name, |text, value| text + " " + &argument(value)))
        }
        EventKind::Fault(_) => Some("fault".to_owned()),
        _ => None,
    }
}

/// Neither may change what happens next.
fn save_and_reload(crowd: &mut Crowd, source: &str) {
    for instance in crowd.instances.iter().copied().step_by(16) {
        let save = crowd.chart.save(instance).unwrap();
        crowd.chart.reset(instance).unwrap();
        assert_eq!(crowd.chart.load_save(instance, &save).unwrap(), []);
    }
    assert_eq!(crowd.chart.reload_memory(NAME, source).unwrap(), []);
}

#[test]
fn every_executor_does_what_the_interpreter_does() {
    let mut counts = [("cancel", 0), ("fault", 0), ("log", 0)];
    for seed in chosen_seeds(48) {
        let mut rng = Rng::with_seed(seed);
        let (script, mut options) = (script::random(&mut rng), LoadOptions::default());
        options.stack_depth = rng.pick(&[1, 2, 4, 16]);
        let source = script::print(&script);
        let _shown = ShowOnFailure(format!("{source}with a stack depth of {}", options.stack_depth));
        let mut crowds = Crowd::on_each_executor(NAME, &source, &options, seed).unwrap();
        let mut machines: Vec<_> = (0..SIZE).map(|_| Machine::new(&script, options.stack_depth as usize)).collect();
        for tick in 0..24 {
            if tick == 12 {
                save_and_reload(&mut crowds[2], &source);
            }
            for (slot, machine) in machines.iter_mut().enumerate() {
                let (input, value, done) = (rng.usize(..INPUTS.len()), rng.percent(40), rng.percent(50));
                crowds.iter_mut().for_each(|crowd| crowd.set(slot, INPUTS[input], value));
                crowds.iter_mut().filter(|_| done).for_each(|crowd| crowd.send(slot, "done"));
                machine.inputs[input] = value;
                machine.tick(done);
                for (word, count) in &mut counts {
                    *count += machine.events.iter().filter(|event| event.starts_with(*word)).count();
                }
            }
            for crowd in &mut crowds {
                crowd.chart.tick_all(1.0).unwrap();
                for (slot, found) in crowd.events(|event| describe(&crowd.chart, event)).into_iter().enumerate() {
                    let (expected, label) = (&machines[slot], &crowd.label);
                    assert_eq!(found, expected.events, "tick {tick} on {label}");
                    assert_eq!(crowd.active(slot).next(), expected.active().as_deref(), "tick {tick} on {label}");
                    assert_eq!(crowd.chart.is_finished(crowd.instances[slot]).unwrap(), expected.active().is_none());
                }
            }
        }
    }
    assert!(counts.iter().all(|(_, count)| *count > 100), "the random scripts are too dull: {counts:?}");
}
