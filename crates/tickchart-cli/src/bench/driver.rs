//! Plays the game's part, and keeps the instances in different states. A crowd that stands still, or moves in step,
//! would flatter the result.

use fastrand::Rng;
use tickchart::program::Signal;
use tickchart::{Chart, Instance, SignalId, StateId, VarId, VariableKind};

use super::choices::{Choices, Comparisons, any_value};
use super::spread::leaves;
use crate::failure::Outcome;

/// In each tick, each input changes and each event arrives for one instance in this many.
const CHANGE_ODDS: usize = 16;

/// In each tick, one instance in this many starts again if it has come to an end.
const RESTART_ODDS: usize = 32;

/// In each tick, one instance in this many is forced into some state. Chance alone seldom reaches the deep ones.
const SCATTER_ODDS: usize = 64;

/// The elements of an array that are given values.
const ELEMENTS: usize = 64;

pub struct Driver {
    rng: Rng,
    instances: Vec<Instance>,
    inputs: Vec<(VarId, Choices)>,
    /// With the choices for each value of the payload.
    events: Vec<(SignalId, Vec<Choices>)>,
    /// For each state, whether a transition leaves it.
    has_way_out: Vec<bool>,
    /// The states that instances are forced into.
    leaves: Vec<StateId>,
}

/// `name` itself, or its first elements if it has a `shape`.
fn element_names(name: &str, shape: &[u32]) -> Vec<String> {
    shape.iter().fold(vec![name.to_owned()], |names, length| {
        let elements = names.iter().flat_map(|name| (0..*length).map(move |index| format!("{name}[{index}]")));
        elements.take(ELEMENTS).collect()
    })
}

fn payload(chart: &Chart, signal: &Signal) -> Vec<Choices> {
    let types = signal.parameters.iter().flat_map(|it| std::iter::repeat_n(it.ty, it.length.unwrap_or(1) as usize));
    types.map(|ty| Choices::of_type(chart, ty)).collect()
}

/// About one in `odds` of the slots below `count`, ascending.
fn some_slots(rng: &mut Rng, count: usize, odds: usize) -> Vec<usize> {
    let first = rng.usize(..odds);
    let slots = std::iter::successors(Some(first), |last| Some(last + rng.usize(1..2 * odds)));
    slots.take_while(|slot| *slot < count).collect()
}

/// Has the functions whose results the chart needs answer at random.
fn bind_functions(chart: &mut Chart, seed: u64) -> Outcome {
    for id in chart.unbound_functions().collect::<Vec<_>>() {
        let (name, mut rng) = (chart.functions()[id.index()].name.clone(), Rng::with_seed(seed ^ u64::from(id.0)));
        chart.bind_thread_safe(&name, move |call| {
            if let Some(ty) = call.function().result {
                // The type is the function's own, so it cannot be refused.
                _ = call.set_result(any_value(ty, &mut rng));
            }
        })?;
    }
    Ok(())
}

impl Driver {
    pub fn new(chart: &mut Chart, instances: u32, seed: u64) -> Outcome<Self> {
        bind_functions(chart, seed)?;
        let instances = (0..instances).map(|_| chart.create()).collect::<Result<_, _>>()?;
        let (comparisons, mut inputs) = (Comparisons::of(chart.program()), Vec::new());
        let variables = chart.variables().iter();
        for variable in variables.filter(|it| it.inbox.is_some() && matches!(it.kind, VariableKind::Data)) {
            for name in element_names(&variable.name, &variable.shape) {
                inputs.push((chart.find_var(&name)?, Choices::of_variable(chart, variable, &comparisons)));
            }
        }
        let sendable = chart.signals().iter().enumerate().filter(|(_, signal)| signal.send.is_some());
        let events = sendable.map(|(index, signal)| (SignalId::new(index), payload(chart, signal))).collect();
        let mut has_way_out = vec![false; chart.program().outline.states.len()];
        chart.transitions().iter().for_each(|transition| has_way_out[transition.source.index()] = true);
        let leaves = leaves(chart).filter(|(_, state)| !state.is_final && !state.is_violation);
        let leaves = leaves.map(|(id, _)| id).collect();
        let mut driver = Self { rng: Rng::with_seed(seed), instances, inputs, events, has_way_out, leaves };
        (0..driver.instances.len()).try_for_each(|slot| driver.restart(chart, slot))?;
        Ok(driver)
    }

    fn restart(&mut self, chart: &mut Chart, slot: usize) -> Outcome {
        chart.reset(self.instances[slot])?;
        for (var, choices) in &self.inputs {
            chart.set(self.instances[slot], *var, choices.pick(&mut self.rng))?;
        }
        Ok(())
    }

    /// Restarts one instance in `odds`. Over that many ticks, it gives the instances different ages.
    pub fn stagger(&mut self, chart: &mut Chart, odds: usize) -> Outcome {
        some_slots(&mut self.rng, self.instances.len(), odds).into_iter().try_for_each(|slot| self.restart(chart, slot))
    }

    /// A chart that has no transitions at all does its work where it is.
    fn has_ended(&self, chart: &Chart, instance: Instance) -> Outcome<bool> {
        let can_leave = |state: StateId| self.has_way_out[state.index()];
        let mut active = chart.active_states(instance)?.peekable();
        let is_trapped = active.peek().is_some() && !chart.transitions().is_empty() && !active.any(can_leave);
        Ok(is_trapped || chart.is_finished(instance)?)
    }

    /// What the game does before a tick.
    pub fn play(&mut self, chart: &mut Chart) -> Outcome {
        let count = self.instances.len();
        for slot in some_slots(&mut self.rng, count, RESTART_ODDS) {
            if self.has_ended(chart, self.instances[slot])? {
                self.restart(chart, slot)?;
            }
        }
        for slot in some_slots(&mut self.rng, count, SCATTER_ODDS) {
            if let Some(leaf) = self.rng.choice(&self.leaves) {
                chart.force(self.instances[slot], *leaf)?;
            }
        }
        for (var, choices) in &self.inputs {
            for slot in some_slots(&mut self.rng, count, CHANGE_ODDS) {
                chart.set(self.instances[slot], *var, choices.pick(&mut self.rng))?;
            }
        }
        for (signal, payload) in &self.events {
            for slot in some_slots(&mut self.rng, count, CHANGE_ODDS) {
                let values: Vec<_> = payload.iter().map(|choices| choices.pick(&mut self.rng)).collect();
                chart.send(self.instances[slot], *signal, &values)?;
            }
        }
        Ok(())
    }
}
