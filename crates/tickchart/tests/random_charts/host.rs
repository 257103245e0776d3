//! The game's side: loads charts, feeds them random input and writes down all that can be seen of them.

use std::collections::HashMap;

use fastrand::Rng;
use tickchart::{Backend, Chart, Instance, LoadOptions, NoImports, Program, Severity, Subscription};
use tickchart_test_support::random::Choose;

use crate::generate::value;
use crate::tree::{Port, Role, Tree, Value, Var};

pub const FILE: &str = "random.sctx";
const EXPECTED_REFUSALS: [&str; 3] = ["causality", "write-conflict", "instantaneous-loop"];

/// `None` if the chart has no schedule. Any other refusal fails the test.
pub fn compile(source: &str) -> Option<Program> {
    let compilation =
        tickchart::compile_with(FILE, source.as_bytes(), &LoadOptions::default(), &mut NoImports).unwrap();
    for error in compilation.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error) {
        assert!(EXPECTED_REFUSALS.contains(&error.code), "{}", error.render(&compilation.sources, false));
    }
    compilation.program
}

pub fn options(backend: Backend) -> LoadOptions {
    let mut options = LoadOptions::default();
    options.backend = backend;
    options
}

pub fn load(program: &Program, options: &LoadOptions) -> Chart {
    let mut chart = Chart::from_program(program.clone(), options).unwrap();
    connect(&mut chart);
    chart
}

/// Binds the queries, and asks for every event.
pub fn connect(chart: &mut Chart) {
    bind(chart);
    chart.subscribe(Subscription::all()).unwrap();
}

pub fn bind(chart: &mut Chart) {
    let names: Vec<String> = chart.unbound_functions().map(|id| chart.functions()[id.index()].name.clone()).collect();
    for name in names {
        chart
            .bind_thread_safe(&name, |call| call.set_result(answer(call.arguments().get(0).unwrap())).unwrap())
            .unwrap();
    }
}

/// The result of `canSee` for an entity, or of `measure` for an int.
pub fn answer(argument: tickchart::Value<'_>) -> Value {
    match argument.as_entity() {
        Some(entity) => Value::Bool(entity % 2 == 1),
        None => Value::Int(argument.as_int().unwrap().wrapping_mul(7) % 5),
    }
}

#[derive(Clone, Debug)]
pub enum Stimulus {
    Set(Var, Value),
    Send(Var, Vec<Value>),
}

/// What a game might do to one instance between two ticks.
pub fn stimuli(tree: &Tree, rng: &mut Rng) -> Vec<Stimulus> {
    let mut stimuli = Vec::new();
    for &var in tree.root.variables.iter().filter(|var| tree.variables[**var].port == Port::Input) {
        let variable = &tree.variables[var];
        match &variable.role {
            Role::Data if rng.percent(50) => stimuli.push(Stimulus::Set(var, value(rng, variable.ty))),
            Role::Parameter if rng.percent(5) => stimuli.push(Stimulus::Set(var, value(rng, variable.ty))),
            Role::Signal(signal) => {
                for _ in 0..rng.pick(&[0, 0, 0, 0, 0, 1, 1, 3]) {
                    let values = signal.payload.iter().map(|var| value(rng, tree.variables[*var].ty));
                    stimuli.push(Stimulus::Send(var, values.collect()));
                }
            }
            _ => {}
        }
    }
    stimuli
}

pub fn frame_time(rng: &mut Rng) -> f64 {
    rng.pick(&[0.0, 1.0 / 60.0, 0.05, 0.1, 0.1, 0.1, 0.25, 0.7])
}

pub fn stimulate(chart: &mut Chart, instance: Instance, tree: &Tree, stimuli: &[Stimulus]) {
    for stimulus in stimuli {
        match stimulus {
            Stimulus::Set(var, value) => {
                chart.set(instance, chart.find_var(&tree.variables[*var].name).unwrap(), *value)
            }
            Stimulus::Send(var, values) => {
                chart.send(instance, chart.find_signal(&tree.variables[*var].name).unwrap(), values)
            }
        }
        .unwrap();
    }
}

/// Gives each instance its own random input, and ticks them all.
pub fn play_frame(chart: &mut Chart, tree: &Tree, rng: &mut Rng) {
    for instance in chart.instances().collect::<Vec<_>>() {
        stimulate(chart, instance, tree, &stimuli(tree, rng));
    }
    chart.tick_all(frame_time(rng)).unwrap();
}

/// Creates, resets, pauses or destroys a few instances.
pub fn churn(chart: &mut Chart, rng: &mut Rng) {
    for _ in 0..rng.usize(..4) {
        let slot = rng.usize(..chart.slot_count() as usize + 1) as u32;
        match (chart.instance_at(slot), rng.usize(..8)) {
            (None, _) | (_, 0) => chart.create().map(drop),
            (Some(instance), 1 | 2) => chart.reset(instance),
            (Some(instance), 3) => chart.set_paused(instance, !chart.is_paused(instance).unwrap()),
            (Some(instance), 4) => chart.set_time_scale(instance, rng.pick(&[0.0, 0.5, 3.0])),
            (Some(instance), _) => chart.destroy(instance),
        }
        .unwrap();
    }
}

pub fn active_states(chart: &Chart, instance: Instance) -> Vec<String> {
    chart.active_states(instance).unwrap().map(|id| chart.state(id).unwrap().name.clone()).collect()
}

/// One instance from outside. Values are as `Debug` writes them, which tells any two apart but NaNs.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// It covers what the rest cannot show: locals, timers, queues, history and the random generator.
    pub checksum: u64,
    pub states: Vec<String>,
    pub values: String,
    pub events: Vec<String>,
}

/// The live instances, by slot.
pub fn views(chart: &Chart) -> Vec<View> {
    views_of(chart, chart.instances())
}

pub fn views_of(chart: &Chart, instances: impl IntoIterator<Item = Instance>) -> Vec<View> {
    let mut events: HashMap<Instance, Vec<String>> = HashMap::new();
    for event in chart.events().iter() {
        events.entry(event.instance).or_default().push(format!("{:?} {:?}", event.kind, event.values));
    }
    let names = chart.variables().iter().flat_map(|variable| match variable.shape.first() {
        Some(length) => (0..*length).map(|element| format!("{}[{element}]", variable.name)).collect(),
        None => vec![variable.name.clone()],
    });
    let vars: Vec<_> = names.map(|name| chart.find_var(&name).unwrap()).collect();
    let view = |instance| View {
        checksum: chart.instance_checksum(instance).unwrap(),
        states: active_states(chart, instance),
        values: format!("{:?}", vars.iter().map(|var| chart.get(instance, *var).unwrap()).collect::<Vec<_>>()),
        events: events.remove(&instance).unwrap_or_default(),
    };
    instances.into_iter().map(view).collect()
}

/// Like `assert_eq!`, but it shows only the first instance that differs.
#[track_caller]
pub fn assert_same(left: &[View], right: &[View], context: std::fmt::Arguments<'_>) {
    assert_eq!(left.len(), right.len(), "the number of instances, {context}");
    for (index, (left, right)) in left.iter().zip(right).enumerate() {
        assert_eq!(left, right, "instance {index}, {context}");
    }
}
