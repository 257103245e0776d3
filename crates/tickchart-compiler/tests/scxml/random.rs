//! Crowds of random charts, in which each instance gets inputs of its own.

use std::collections::BTreeSet;

use fastrand::Rng;
use tickchart::{Backend, Chart, Instance, InstructionSet, LoadOptions, Subscription, Value};
use tickchart_codegen::c::Tuning;
use tickchart_test_support::c_compiler::build_kernel;
use tickchart_test_support::random::{Choose, chosen_seeds};

use crate::actor::{describe, send};
use crate::document::{Document, Kind, VARIABLES};
use crate::generate::{EVENTS, generate, generate_wide};
use crate::interpret::{Event, Interpreter, ROUNDS};

const INSTANCES: usize = 10;
const TICKS: usize = 16;

/// Lets ticks be cut short often, and keeps endless loops cheap.
const SCANT_FUEL: u32 = 16;

fn for_each_chart(count: u64, generate: fn(u64) -> Document, mut check: impl FnMut(&Document, &mut Rng)) {
    struct ShowOnFailure<'a>(&'a Document, u64);
    impl Drop for ShowOnFailure<'_> {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("{}That is the chart of TICKCHART_FIRST_SEED={}.", self.0.text(), self.1);
            }
        }
    }
    for seed in chosen_seeds(count) {
        let document = generate(seed);
        let _shown = ShowOnFailure(&document, seed);
        check(&document, &mut Rng::with_seed(!seed));
    }
}

/// What the host gives one instance for one tick.
struct Inputs {
    set: Option<(usize, f64)>,
    sent: Vec<Event>,
}

fn draw_inputs(rng: &mut Rng) -> (f64, Vec<Inputs>) {
    let inputs = (0..INSTANCES).map(|_| {
        let sent = (0..rng.pick(&[0, 1, 1, 1, 2, 3])).map(|_| {
            let name = if rng.percent(10) { rng.pick(&["a.x.z", "a.new", "ab", "d"]) } else { rng.pick(&EVENTS) };
            Event { name: name.to_owned(), field: rng.usize(..6) as f64 }
        });
        Inputs { sent: sent.collect(), set: rng.percent(30).then(|| (rng.usize(..VARIABLES), rng.usize(..7) as f64)) }
    });
    let inputs = inputs.collect();
    (rng.pick(&[0.0, 0.25, 0.25, 0.5, 2.0]), inputs)
}

struct Crowd {
    chart: Chart,
    instances: Vec<Instance>,
}

impl Crowd {
    fn new(document: &Document, backend: Backend, subscription: Subscription, fuel: u32) -> Self {
        let mut options = LoadOptions::default();
        (options.backend, options.loop_fuel, options.event_limit) = (backend, fuel, u32::MAX);
        let chart = Chart::load_memory("random.scxml", document.text(), &options);
        let mut chart = chart.unwrap_or_else(|error| panic!("{error}"));
        chart.subscribe(subscription).unwrap();
        if backend == Backend::Native {
            chart.attach_native_kernel(build_kernel(&chart, Tuning::Speed, InstructionSet::Portable)).unwrap();
        }
        Self { instances: (0..INSTANCES).map(|_| chart.create().unwrap()).collect(), chart }
    }

    fn give(&mut self, inputs: &[Inputs]) {
        for (instance, Inputs { set, sent }) in self.instances.iter().zip(inputs) {
            if let Some((variable, value)) = set {
                self.chart.set(*instance, self.chart.find_var(&format!("v{variable}")).unwrap(), *value).unwrap();
            }
            sent.iter().for_each(|event| send(&mut self.chart, *instance, &event.name, event.field));
        }
    }

    /// Gives what happened in each instance.
    fn tick(&mut self, delta_time: f64) -> Vec<Vec<String>> {
        self.chart.tick_all(delta_time).unwrap();
        let mut stories = vec![Vec::new(); INSTANCES];
        for event in self.chart.events().iter() {
            stories[event.instance.slot() as usize].extend(describe(&self.chart, &event));
        }
        stories
    }

    /// Goes by each state's own register, so that one that was not cleared shows.
    fn configuration(&self, slot: usize) -> BTreeSet<usize> {
        let active = self.chart.states().filter(|(id, _)| self.chart.is_active(self.instances[slot], *id).unwrap());
        active.map(|(_, state)| state.name[1..].parse().unwrap()).collect()
    }

    fn variable(&self, slot: usize, index: usize) -> Value<'_> {
        self.chart.get(self.instances[slot], self.chart.find_var(&format!("v{index}")).unwrap()).unwrap()
    }
}

fn assert_legal(document: &Document, configuration: &BTreeSet<usize>) {
    for (index, node) in document.0.iter().enumerate() {
        let expected = match node.kind {
            _ if index != 0 && !configuration.contains(&index) => 0,
            Kind::Parallel => node.children.len(),
            _ => node.children.len().min(1),
        };
        let active = node.children.iter().filter(|child| configuration.contains(child)).count();
        assert_eq!(active, expected, "active children of s{index} in {configuration:?}");
    }
}

/// Replays a tick's exits and entries. A microstep is over where an exit or a transition follows an entry.
fn assert_each_step_legal(document: &Document, mut configuration: BTreeSet<usize>, story: &[String]) {
    let mut was_entering = false;
    for (verb, state) in story.iter().filter_map(|line| line.split_once(" s")) {
        if matches!(verb, "exit" | "from") && std::mem::take(&mut was_entering) {
            assert_legal(document, &configuration);
        }
        match verb {
            "enter" => was_entering = configuration.insert(state.parse().unwrap()) || panic!("s{state} was active"),
            "exit" => assert!(configuration.remove(&state.parse().unwrap())),
            _ => {}
        }
    }
    assert_legal(document, &configuration);
}

#[test]
fn the_compiled_chart_does_what_the_standard_says() {
    let (compared, wild, transitions) = compare_with_the_standard(150, generate);
    assert!(compared > 10_000 && compared > 4 * wild && transitions > compared / 2);
}

#[test]
fn so_does_one_with_many_regions() {
    let (compared, wild, transitions) = compare_with_the_standard(24, generate_wide);
    assert!(compared > 1000 && compared > wild && transitions > compared);
}

/// Counts the ticks that were compared, those that ran past a limit, and the transitions.
fn compare_with_the_standard(count: u64, generate: fn(u64) -> Document) -> (usize, usize, usize) {
    let (mut compared, mut wild, mut transitions) = (0, 0, 0);
    for_each_chart(count, generate, |document, rng| {
        let mut crowd = Crowd::new(document, Backend::Scalar, Subscription::all(), 100 * ROUNDS as u32);
        let mut oracles: Vec<_> = (0..INSTANCES).map(|_| Interpreter::new(document)).collect();
        for tick in 0..TICKS {
            let (delta_time, inputs) = draw_inputs(rng);
            let before: Vec<_> = (0..INSTANCES).map(|slot| crowd.configuration(slot)).collect();
            crowd.give(&inputs);
            let wild_before = wild;
            for (slot, (story, before)) in crowd.tick(delta_time).into_iter().zip(before).enumerate() {
                let (oracle, Inputs { set, sent }) = (&mut oracles[slot], &inputs[slot]);
                assert_each_step_legal(document, before, &story);
                set.inspect(|(variable, value)| oracle.variables[*variable] = *value);
                oracle.tick(delta_time, sent);
                if oracle.has_run_wild {
                    wild += 1;
                } else {
                    let names: Vec<_> = sent.iter().map(|event| &event.name).collect();
                    assert_eq!(
                        story, oracle.story,
                        "tick {tick} of instance {slot}, after {delta_time} s and {names:?}"
                    );
                    assert_eq!(crowd.configuration(slot), oracle.configuration);
                    assert_eq!(crowd.chart.is_finished(crowd.instances[slot]).unwrap(), oracle.is_finished);
                    (0..VARIABLES)
                        .for_each(|it| assert_eq!(crowd.variable(slot, it), Value::Float(oracle.variables[it])));
                    compared += 1;
                    transitions += story.iter().filter(|line| line.starts_with("from")).count();
                }
                if oracle.has_run_wild || oracle.is_finished && rng.percent(50) {
                    *oracle = Interpreter::new(document);
                    crowd.chart.reset(crowd.instances[slot]).unwrap();
                }
            }
            // Such a chart loops whatever it is given, so further ticks would compare nothing.
            if wild - wild_before == INSTANCES {
                break;
            }
        }
    });
    println!("{compared} ticks with {transitions} transitions were compared, and {wild} ran past a limit");
    (compared, wild, transitions)
}

/// Also forces states, and lets faults happen.
fn assert_agreement(count: u64, backend: Backend) {
    let (mut spread, mut charts) = (0, 0);
    for_each_chart(count, generate, |document, rng| {
        // With no one listening, the optimiser removes the most.
        let subscription = if rng.percent(50) { Subscription::all() } else { Subscription::default() };
        let mut crowds =
            [Backend::Scalar, backend].map(|backend| Crowd::new(document, backend, subscription.clone(), SCANT_FUEL));
        let states: Vec<_> = crowds[0].chart.states().map(|(id, _)| id).collect();
        for tick in 0..TICKS {
            let ((delta_time, inputs), forced, target) = (draw_inputs(rng), rng.usize(..INSTANCES), rng.pick(&states));
            let [first, second] = crowds.each_mut().map(|crowd| {
                crowd.chart.force(crowd.instances[forced], target).unwrap();
                assert_legal(document, &crowd.configuration(forced));
                crowd.give(&inputs);
                (crowd.tick(delta_time), crowd.chart.checksum())
            });
            assert_eq!(first, second, "tick {tick}");
            (0..INSTANCES).for_each(|slot| assert_legal(document, &crowds[1].configuration(slot)));
        }
        spread += (0..INSTANCES).map(|slot| crowds[1].configuration(slot)).collect::<BTreeSet<_>>().len();
        charts += 1;
    });
    assert!(spread > 2 * charts, "the instances of {charts} charts ended in only {spread} configurations");
}

#[test]
fn lanes_agree_with_the_scalar_executor() {
    assert_agreement(24, Backend::Lanes);
}

#[test]
fn native_kernels_agree_with_the_scalar_executor() {
    assert_agreement(2, Backend::Native);
}

#[test]
fn saves_and_reloads_change_nothing() {
    for_each_chart(8, generate, |document, rng| {
        let mut crowds = [(); 2].map(|()| Crowd::new(document, Backend::Lanes, Subscription::default(), SCANT_FUEL));
        for tick in 0..TICKS {
            let (delta_time, inputs) = draw_inputs(rng);
            crowds.iter_mut().for_each(|crowd| crowd.give(&inputs));
            let Crowd { chart, instances } = &mut crowds[1];
            let instance = rng.pick(instances);
            let save = chart.save(instance).unwrap();
            chart.reset(instance).unwrap();
            assert_eq!(chart.load_save(instance, &save).unwrap(), []);
            if tick == TICKS / 2 {
                assert_eq!(chart.reload_memory("random.scxml", document.text()).unwrap(), []);
            }
            let [first, second] = crowds.each_mut().map(|crowd| (crowd.tick(delta_time), crowd.chart.checksum()));
            assert_eq!(first, second, "tick {tick}");
        }
    });
}
