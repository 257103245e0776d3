//! A second opinion on the language: it walks the tree, and schedules nothing ahead of time.

mod arithmetic;
pub mod chances;
mod code;
mod gates;
mod hearing;
mod react;
mod store;

use std::collections::{BTreeMap, VecDeque};

pub use arithmetic::same;
use gates::Gates;
use hearing::Hearing;
use react::{Arrival, Step};
use store::{Log, Store};
use tickchart::FaultKind;
use tickchart_test_support::chances::Chance;

use crate::host::Stimulus;
use crate::tree::{Port, Role, State, Tree, Value, Var};

const LONGEST_SLEEP: f64 = 1000.0;
/// Each pass settles at least one more write of a chart without cycles.
const MOST_PASSES: usize = 100;

/// How often each kind of behaviour came up.
pub type Coverage = BTreeMap<&'static str, usize>;

/// What a host hears of a tick.
#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    Transition(String, String),
    Emitted(String, String),
    Played(i32),
    Fault(FaultKind),
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    In(usize),
    /// The initial state counts as active, and is really entered in the next tick.
    Late,
    /// With the state to resume.
    Left(Option<usize>),
}

#[derive(Clone, Default)]
struct Timer {
    elapsed: f64,
    durations: Vec<f64>,
}

/// What lasts from tick to tick, apart from the variables. Concurrent threads share none of it but the mail.
#[derive(Clone)]
struct Memory {
    /// By region.
    positions: Vec<Position>,
    /// By state.
    timers: Vec<Timer>,
    /// By transition.
    counts: Vec<usize>,
    /// By variable: one and two ticks ago.
    past: Vec<[Value; 2]>,
    /// By signal: the payloads that are on their way.
    mail: Vec<VecDeque<Vec<Value>>>,
    hearing: Hearing,
    gates: Gates,
}

impl Memory {
    /// Sends a signal to a later tick. It fails if the queue is full.
    fn post(&mut self, tree: &Tree, var: Var, mut values: Vec<Value>) -> bool {
        let (signal, mail) = (tree.variables[var].signal().unwrap(), &mut self.mail[var]);
        if signal.queue == Some(mail.len()) {
            return false;
        }
        let earlier = mail.pop_front_if(|_| signal.queue.is_none()).unwrap_or_default();
        for ((value, earlier), var) in values.iter_mut().zip(earlier).zip(&signal.payload) {
            if let Some(operator) = tree.variables[*var].combiner() {
                *value = arithmetic::binary(operator, earlier, *value);
            }
        }
        mail.push_back(values);
        true
    }
}

impl Tree {
    fn signals(&self, port: Port) -> impl Iterator<Item = Var> {
        let is_wanted = move |var: &Var| self.variables[*var].port == port && self.variables[*var].signal().is_some();
        self.root.variables.iter().copied().filter(is_wanted)
    }

    fn gives_each_send_a_reaction(&self, var: Var) -> bool {
        let signal = self.variables[var].signal().unwrap();
        signal.queue.is_none() && signal.payload.iter().all(|var| self.variables[*var].combiner().is_none())
    }
}

/// One attempt at a reaction.
struct Pass<'a> {
    tree: &'a Tree,
    owned_clocks: &'a [Vec<Var>],
    last_tick: &'a [Vec<Value>],
    delta_time: f64,
    store: Store<'a>,
    memory: Memory,
    sleep: f64,
    /// The states left so far.
    left: Vec<usize>,
    /// The transitions that have left their source, and wait for a state around it.
    crossings: Vec<Step<'a>>,
    happenings: Vec<Happening>,
    notes: Vec<&'static str>,
    chances: Option<chances::Notes>,
}

impl Pass<'_> {
    fn note(&mut self, behaviour: &'static str) {
        self.notes.push(behaviour);
    }

    fn note_if(&mut self, condition: bool, behaviour: &'static str) {
        self.notes.extend(condition.then_some(behaviour));
    }

    /// Gives whether the chart ends.
    fn run(&mut self, is_first_tick: bool) -> bool {
        let root = &self.tree.root;
        self.memory.hearing.begin_tick();
        self.memory.gates.advance(self.delta_time);
        if is_first_tick {
            self.memory.hearing.pass_all(root);
        }
        self.react(root, is_first_tick.then(Arrival::default));
        self.memory.hearing.pass_all(root);
        let ends = self.has_terminated(root);
        if ends {
            let positions = self.memory.positions.clone();
            self.leave(root, true);
            self.memory.positions = positions;
        }
        self.note_if(ends, "finished charts");
        self.note_if(self.store.waits > 0, "ticks that wait for a later region");
        self.note_if(self.store.postponed_updates > 0, "ticks that initialise in a later region");
        ends
    }
}

pub struct Interpreter<'a> {
    tree: &'a Tree,
    /// By state: the clocks that it advances because its region owns them.
    owned_clocks: Vec<Vec<Var>>,
    memory: Memory,
    has_started: bool,
    /// What `pre` takes. It lacks the output signals that only an earlier reaction of the last tick emitted.
    last_reaction: Vec<Vec<Value>>,
    pub is_finished: bool,
    /// By variable and element.
    pub values: Vec<Vec<Value>>,
    pub sleep: f64,
    /// What became of the transitions, unless it is `None`.
    pub chances: Option<Vec<Chance<chances::Piece>>>,
}

impl<'a> Interpreter<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let mut values: Vec<_> = tree.variables.iter().map(|variable| variable.zeros()).collect();
        for (variable, value) in tree.variables.iter().zip(&mut values) {
            if let (Port::Input, Some(crate::tree::Expr::Literal(_, default))) = (variable.port, &variable.initial) {
                value[0] = *default;
            }
        }
        let memory = Memory {
            positions: vec![Position::Left(None); tree.ids],
            timers: vec![Timer::default(); tree.ids],
            counts: vec![0; tree.ids],
            past: tree.variables.iter().map(|variable| [variable.ty.zero(); 2]).collect(),
            mail: vec![VecDeque::new(); tree.variables.len()],
            hearing: Hearing::default(),
            gates: Gates::default(),
        };
        let mut owned_clocks = vec![Vec::new(); tree.ids];
        for scope in tree.root.descendants().into_iter().filter(|_| !tree.scopes_advance_clocks) {
            for &clock in scope.variables.iter().filter(|var| tree.variables[**var].role == Role::Clock) {
                let tests = |state: &State| state.transitions.iter().any(|it| it.bound.is_some_and(|it| it.0 == clock));
                let owner = scope.regions.iter().find(|it| scope.regions.len() == 1 || it.states.iter().any(tests));
                owner.into_iter().flat_map(|region| &region.states).for_each(|it| owned_clocks[it.id].push(clock));
            }
        }
        let last_reaction = values.clone();
        Self {
            tree,
            owned_clocks,
            memory,
            has_started: false,
            last_reaction,
            is_finished: false,
            values,
            sleep: LONGEST_SLEEP,
            chances: None,
        }
    }

    /// The tick's reaction, and the further ones that early and repeated sends get.
    pub fn tick(&mut self, stimuli: &[Stimulus], seconds: f64, coverage: &mut Coverage) -> Vec<Happening> {
        let (tree, mut last_tick, mut happenings) = (self.tree, self.last_reaction.clone(), Vec::new());
        let mut repeats: BTreeMap<Var, VecDeque<Vec<Value>>> = BTreeMap::new();
        for stimulus in stimuli {
            match stimulus {
                Stimulus::Set(var, value) => self.values[*var][0] = *value,
                Stimulus::Send(var, values)
                    if tree.gives_each_send_a_reaction(*var) && !self.memory.mail[*var].is_empty() =>
                {
                    repeats.entry(*var).or_default().push_back(values.clone());
                }
                Stimulus::Send(var, values) => {
                    let has_room = self.memory.post(tree, *var, values.clone());
                    happenings.extend((!has_room).then_some(Happening::Fault(FaultKind::QueueFull)));
                }
            }
        }
        let (mut seconds, mut emitted) = (seconds, Vec::new());
        let mut react = |this: &mut Self| {
            happenings.extend(this.react(&last_tick, std::mem::take(&mut seconds), coverage));
            let outputs = tree.signals(Port::Output).filter(|var| this.values[*var][0] == true.into());
            emitted.extend(outputs);
            last_tick.clone_from(&this.values);
        };
        if !self.has_started && tree.signals(Port::Input).any(|var| !self.memory.mail[var].is_empty()) {
            // Like any input's value, a payload that is not queued can be read from the start.
            for var in tree.signals(Port::Input) {
                let signal = tree.variables[var].signal().unwrap();
                let payload = self.memory.mail[var].front().filter(|_| signal.queue.is_none()).into_iter().flatten();
                signal.payload.iter().zip(payload).for_each(|(var, value)| self.values[*var][0] = *value);
            }
            self.without_sends(&mut react);
        }
        react(self);
        let repeated = repeats.values().map(VecDeque::len).max().unwrap_or(0);
        self.without_sends(|this| {
            for _ in 0..repeated {
                repeats.iter_mut().for_each(|(var, sends)| this.memory.mail[*var].extend(sends.pop_front()));
                react(this);
            }
        });
        *coverage.entry("further reactions").or_default() += repeated;
        self.last_reaction = last_tick;
        emitted.into_iter().for_each(|var| self.values[var][0] = true.into());
        happenings
    }

    fn without_sends(&mut self, work: impl FnOnce(&mut Self)) {
        let inputs = self.tree.signals(Port::Input);
        let waiting: Vec<_> = inputs.map(|var| (var, std::mem::take(&mut self.memory.mail[var]))).collect();
        work(self);
        waiting.into_iter().for_each(|(var, sends)| self.memory.mail[var] = sends);
    }

    fn react(&mut self, last_tick: &[Vec<Value>], seconds: f64, coverage: &mut Coverage) -> Vec<Happening> {
        if self.is_finished {
            // What is on its way still arrives.
            for &var in &self.tree.root.variables {
                let Some(signal) = self.tree.variables[var].signal() else { continue };
                let mail = self.memory.mail[var].pop_front();
                self.values[var][0] = mail.is_some().into();
                signal.payload.iter().zip(mail.unwrap_or_default()).for_each(|(var, it)| self.values[*var][0] = it);
            }
            self.sleep = LONGEST_SLEEP;
            return Vec::new();
        }
        let (at_start, mut previous) = (self.values.clone(), Log::new());
        for passes in 1..=MOST_PASSES {
            let mut pass = Pass {
                tree: self.tree,
                owned_clocks: &self.owned_clocks,
                last_tick,
                delta_time: self.tree.in_its_unit(seconds),
                store: Store::new(&at_start, &previous),
                memory: self.memory.clone(),
                sleep: LONGEST_SLEEP,
                left: Vec::new(),
                crossings: Vec::new(),
                happenings: Vec::new(),
                notes: Vec::new(),
                chances: self.chances.is_some().then(Default::default),
            };
            let ends = pass.run(!self.has_started);
            if pass.store.log != previous {
                previous = pass.store.log;
                continue;
            }
            pass.note_if(passes > 2, "ticks that textual order gets wrong");
            pass.notes.iter().for_each(|behaviour| *coverage.entry(behaviour).or_default() += 1);
            for (var, values) in self.values.iter_mut().enumerate() {
                values.iter_mut().enumerate().for_each(|(element, value)| *value = pass.store.read(var, element));
            }
            self.chances.iter_mut().zip(pass.chances).for_each(|(all, notes)| all.extend(notes.finish(self.tree)));
            (self.memory, self.sleep, self.has_started, self.is_finished) = (pass.memory, pass.sleep, true, ends);
            return pass.happenings;
        }
        panic!("the tick does not settle, so the chart has a cycle that the compiler let through");
    }

    pub fn active_states(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.collect_active(&self.tree.root, false, &mut names);
        names
    }

    fn collect_active(&self, state: &State, is_late: bool, names: &mut Vec<String>) {
        for region in &state.regions {
            let (index, is_late) = match self.memory.positions[region.id] {
                Position::In(index) if !is_late => (index, false),
                _ => (region.initial, true),
            };
            names.push(region.states[index].name.clone());
            self.collect_active(&region.states[index], is_late, names);
        }
    }
}
