//! One version of a chart, and how its parts are found again in another.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use tickchart::program::{Outline, State, Transition};
use tickchart::{Chart, LoadOptions, Program, StateId, Subscription, TransitionId, Value};
use tickchart_trace::{Player, value_to_json};

use crate::dispatch::{self, Offer};
use crate::probes::{self, Test};

/// A runaway loop can test guards without end.
const MOST_READINGS: usize = 4096;

/// The values that one [`Test`] saw.
#[derive(Debug, PartialEq)]
pub struct Reading {
    pub test: usize,
    pub values: Vec<Json>,
}

/// What the code told during one step.
#[derive(Default)]
pub struct Evidence {
    pub readings: Vec<Reading>,
    /// The indices of the offers that events made.
    pub offers: BTreeSet<usize>,
}

pub type Inbox = Arc<Mutex<Evidence>>;

/// The keys of its source and target, and how many such transitions come before it.
type TransitionKey = (String, String, usize);

pub struct Model {
    pub program: Program,
    pub options: LoadOptions,
    pub tests: Vec<Test>,
    pub offers: Vec<Offer>,
    /// The transitions that are in some offer.
    pub offered: Offer,
    probed: Program,
    states: FxHashMap<String, StateId>,
    variables: FxHashMap<String, usize>,
    transition_keys: Vec<TransitionKey>,
    transitions: FxHashMap<TransitionKey, TransitionId>,
}

impl Model {
    pub fn new(program: Program, options: &LoadOptions) -> tickchart::Result<Arc<Self>> {
        program.validate()?;
        let ((mut probed, tests), outline) = (probes::instrument(&program), &program.outline);
        let offers = dispatch::instrument(&mut probed);
        let mut counts = FxHashMap::<_, usize>::default();
        let key_of = |transition: &Transition| {
            let count = counts.entry((transition.source, transition.target)).or_default();
            *count += 1;
            let [source, target] = [transition.source, transition.target].map(|id| &outline.states[id.index()].key);
            (source.clone(), target.clone(), *count - 1)
        };
        let transition_keys: Vec<_> = outline.transitions.iter().map(key_of).collect();
        Ok(Arc::new(Self {
            states: outline.states.iter().map(|state| state.key.clone()).zip((0..).map(StateId)).collect(),
            variables: outline.variables.iter().map(|variable| variable.name.clone()).zip(0..).collect(),
            transitions: transition_keys.iter().cloned().zip((0..).map(TransitionId)).collect(),
            transition_keys,
            options: options.clone(),
            program,
            tests,
            offered: offers.iter().flatten().copied().collect(),
            offers,
            probed,
        }))
    }

    /// A new instance that reports all that the studio shows, and where its evidence arrives.
    pub fn play(&self, delta_time: f64) -> tickchart::Result<(Player, Inbox)> {
        let (mut chart, inbox) = (Chart::from_program(self.probed.clone(), &self.options)?, Inbox::default());
        let mut subscription = Subscription::default();
        (subscription.entries, subscription.exits, subscription.transitions) = (true, true, true);
        chart.subscribe(subscription)?;
        if !self.tests.is_empty() {
            let inbox = Arc::clone(&inbox);
            chart.bind(probes::LISTENER, move |call| {
                let (mut arguments, readings) = (call.arguments().iter(), &mut inbox.lock().readings);
                if let (Some(Value::Int(test)), true) = (arguments.next(), readings.len() < MOST_READINGS) {
                    readings.push(Reading { test: test as usize, values: arguments.map(value_to_json).collect() });
                }
            })?;
        }
        if !self.offers.is_empty() {
            let inbox = Arc::clone(&inbox);
            chart.bind(dispatch::LISTENER, move |call| {
                let offer = call.arguments().iter().find_map(Value::as_int);
                inbox.lock().offers.extend(offer.map(|offer| offer as usize));
            })?;
        }
        Ok((Player::new(chart, delta_time)?, inbox))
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

    pub fn parent(&self, id: StateId) -> Option<StateId> {
        self.state(id).parent.map(|region| self.outline().regions[region.index()].parent)
    }

    /// The state itself, and then those around it.
    pub fn outwards(&self, id: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(id), |id| self.parent(*id))
    }

    pub fn find_state(&self, key: &str) -> Option<StateId> {
        self.states.get(key).copied()
    }

    pub fn find_variable(&self, name: &str) -> Option<usize> {
        self.variables.get(name).copied()
    }

    /// What a state of the version `other` is in this one.
    pub fn state_from(&self, other: &Self, id: StateId) -> Option<StateId> {
        if std::ptr::eq(self, other) { Some(id) } else { self.find_state(&other.state(id).key) }
    }

    /// Like [`state_from`](Self::state_from).
    pub fn transition_from(&self, other: &Self, id: TransitionId) -> Option<TransitionId> {
        if std::ptr::eq(self, other) {
            Some(id)
        } else {
            self.transitions.get(&other.transition_keys[id.index()]).copied()
        }
    }
}
