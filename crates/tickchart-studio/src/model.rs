//! One version of a chart, and how its parts are found again in another.

mod identities;

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use tickchart::program::{Outline, Signal, State, Transition, Variable};
use tickchart::{Chart, Interface, LoadOptions, Program, StateId, Subscription, TransitionId, Value};
use tickchart_trace::{Player, value_to_json};

pub use self::identities::{Identities, Identity, Registry, Table};
use crate::probes::{self, Probes};

/// A runaway loop can test guards without end.
const MOST_READINGS: usize = 16_384;

/// The values that one [`Note`](probes::Note) told.
#[derive(Debug, PartialEq)]
pub struct Reading {
    pub note: usize,
    pub values: Vec<Json>,
}

/// What the code told during one step.
#[derive(Default)]
pub struct Observations {
    pub readings: Vec<Reading>,
}

pub type SharedObservations = Arc<Mutex<Observations>>;

pub struct Model {
    pub program: Program,
    pub options: LoadOptions,
    pub interface: Interface,
    pub identities: Identities,
    pub probes: Probes,
    probed: Program,
    states: FxHashMap<String, StateId>,
    variables: FxHashMap<String, usize>,
}

impl Model {
    /// `before` is the version that it is an edit of.
    pub fn new(
        program: Program,
        options: &LoadOptions,
        registry: &mut Registry,
        before: Option<&Self>,
    ) -> tickchart::Result<Arc<Self>> {
        program.validate()?;
        let ((probed, probes), outline) = (probes::instrument(&program), &program.outline);
        Ok(Arc::new(Self {
            states: outline.states.iter().map(|state| state.key.clone()).zip((0..).map(StateId)).collect(),
            variables: outline.variables.iter().map(|variable| variable.name.clone()).zip(0..).collect(),
            interface: Interface::new(&program),
            identities: registry.identify(&program, before),
            options: options.clone(),
            program,
            probes,
            probed,
        }))
    }

    /// A new instance that reports all that the studio shows, and where its observations arrive.
    pub fn play(&self, delta_time: f64) -> tickchart::Result<(Player, SharedObservations)> {
        let (mut chart, observations) =
            (Chart::from_program(self.probed.clone(), &self.options)?, SharedObservations::default());
        let mut subscription = Subscription::default();
        (subscription.entries, subscription.exits, subscription.transitions) = (true, true, true);
        chart.subscribe(subscription)?;
        let heard = Arc::clone(&observations);
        chart.bind(probes::LISTENER, move |call| {
            let (mut arguments, readings) = (call.arguments().iter(), &mut heard.lock().readings);
            if let (Some(Value::Int(note)), true) = (arguments.next(), readings.len() < MOST_READINGS) {
                readings.push(Reading { note: note as usize, values: arguments.map(value_to_json).collect() });
            }
        })?;
        Ok((Player::new(chart, delta_time)?, observations))
    }

    pub fn outline(&self) -> &Outline {
        &self.program.outline
    }

    pub fn state(&self, id: StateId) -> &State {
        &self.outline().states[id.index()]
    }

    pub fn transition(&self, id: TransitionId) -> &Transition {
        &self.outline().transitions[id.index()]
    }

    pub fn find_state(&self, key: &str) -> Option<StateId> {
        self.states.get(key).copied()
    }

    pub fn find_variable(&self, name: &str) -> Option<usize> {
        self.variables.get(name).copied()
    }

    /// The signal that a send of this name goes to.
    pub fn find_signal(&self, name: &str) -> Option<&Signal> {
        self.outline().signals.get(self.interface.find_signal(name).ok()?.index())
    }

    /// The variable that counts the elements, if `variable` is a list.
    pub fn length_of(&self, variable: &Variable) -> Option<usize> {
        self.find_variable(&format!("{}.length", variable.name)).filter(|_| variable.shape.len() == 1)
    }

    /// What a state of the version `other` is in this one.
    pub fn state_from(&self, other: &Self, id: StateId) -> Option<StateId> {
        self.identities.states.position(other.identities.states.of(id.index())).map(StateId::new)
    }

    /// Like [`state_from`](Self::state_from).
    pub fn transition_from(&self, other: &Self, id: TransitionId) -> Option<TransitionId> {
        self.identities.transitions.position(other.identities.transitions.of(id.index())).map(TransitionId::new)
    }

    /// Like [`state_from`](Self::state_from).
    pub fn variable_from(&self, other: &Self, variable: usize) -> Option<usize> {
        self.identities.variables.position(other.identities.variables.of(variable))
    }
}
