//! Searches of the states of a model, at one level of detail.

pub mod automaton;
pub mod invariant;
pub mod lasso;
mod meetings;
pub mod soft_lock;
mod states;

use tickchart_compiler::Cancellation;
use tickchart_program::{Constant, Expr, RegisterId};

use self::meetings::Meetings;
use self::states::{BYTES_PER_VALUE, Dictionary, States};
use crate::Progress;
use crate::machine::code::{Cell, Code};
use crate::machine::usage::Usage;
use crate::machine::{Abandoned, Choice, Held, Machine};
use crate::model::Model;
use crate::model::slice::{Cause, Detail};
use crate::statements::equals;

/// The runs of one tick from one state, beyond which it is better to guess less.
const RUNS_WITH_GUESSES: u64 = 1 << 12;
const MOST_RUNS: u64 = 1 << 21;

/// A long run counts as several ticks.
const INSTRUCTIONS_PER_TICK: u64 = 2000;
const TICKS_PER_REPORT: u64 = 1 << 14;

/// The state before the first tick.
pub const START: u32 = 0;

/// The conditions that hold at the end of a tick, a bit each.
pub type Label = u64;

/// A tick, by where it leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub target: u32,
    pub label: Label,
}

/// What the runs from one state report, in the order of a walk through their tree.
pub enum Branch {
    /// A run has ended; with no edge if it was abandoned.
    Run { edge: Option<Edge>, has_guessed: bool },
    /// The last two branches come from one fork.
    Fork(Option<Cause>),
}

/// Why a search ended early.
#[derive(Clone, Debug)]
pub enum Stop {
    Memory,
    Ticks,
    /// One tick goes too many ways. These were the guesses of the last.
    Branching(Vec<Cause>),
    /// The formula has too many ways to fail.
    Formula,
}

/// What a check may still use.
pub struct Budget<'a> {
    pub memory: usize,
    pub most_ticks: u64,
    pub cancellation: &'a Cancellation,
    pub progress: Progress,
    pub report: &'a mut dyn FnMut(&Progress),
}

/// One tick of a counterexample.
#[derive(Clone, Debug)]
pub struct Step {
    pub choices: Vec<Choice>,
    pub guesses: Vec<Cause>,
    pub label: Label,
}

#[derive(Clone, Debug, Default)]
pub struct Path {
    pub steps: Vec<Step>,
    /// The step that follows the last, for ever.
    pub loop_start: Option<usize>,
}

impl Path {
    pub fn guesses(&self) -> Vec<Cause> {
        self.steps.iter().flat_map(|step| step.guesses.iter().copied()).collect()
    }
}

pub struct Explorer<'a, 'e> {
    pub budget: &'a mut Budget<'e>,
    machine: Machine<'a>,
    usage: Usage,
    conditions: Vec<Cell>,
    rivals: Vec<[Cell; 2]>,
    dictionaries: Vec<Dictionary>,
    states: States,
    codes: Vec<u32>,
    meetings: Meetings,
    /// Whether a tick need not report the edges to states that other ticks have led to.
    pub wants_only_states: bool,
    /// Whether the label of the tick that led to a state is part of it.
    pub keeps_label: bool,
    /// What the search holds beside the states.
    pub other_bytes: usize,
}

impl<'a, 'e> Explorer<'a, 'e> {
    pub fn new(model: &'a Model, code: &'a Code, detail: &'a Detail, budget: &'a mut Budget<'e>) -> Self {
        let usage = Usage::new(model, code);
        let constants: Vec<_> = (0..code.cells.len() as Cell).filter_map(|cell| code.constant(cell)).collect();
        let home = |register: RegisterId| code.homes[register.index()];
        let mut explorer = Self {
            budget,
            machine: Machine::new(model, code, detail),
            conditions: model.conditions.iter().filter_map(|condition| home(*condition)).collect(),
            rivals: model.rivals.iter().filter_map(|[a, b]| Some([home(*a)?, home(*b)?])).collect(),
            dictionaries: usage.kept.iter().map(|kept| Dictionary::new(model, detail, kept, &constants)).collect(),
            usage,
            states: States::default(),
            codes: Vec::new(),
            meetings: Meetings::new(model, code),
            wants_only_states: false,
            keeps_label: false,
            other_bytes: 0,
        };
        explorer.store(0);
        explorer
    }

    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    fn store(&mut self, label: Label) -> u32 {
        let Self { machine, usage, dictionaries, codes, .. } = self;
        codes.clear();
        codes.resize(usage.kept.len(), u32::MAX);
        for (region, lists) in &usage.dead {
            if let Held::Known(Constant::Int(number)) = machine.held(usage.kept[*region].cell) {
                lists.get(number as usize).into_iter().flatten().for_each(|dead| codes[*dead] = 0);
            }
        }
        for ((code, dictionary), kept) in codes.iter_mut().zip(dictionaries).zip(&usage.kept) {
            if *code != 0 {
                *code = dictionary.code(machine.held(kept.cell));
            }
        }
        codes.extend((self.keeps_label && label != 0).then_some(label as u32));
        self.states.insert(codes)
    }

    /// A run is dropped where it meets an earlier one whose `rank` there was no higher.
    fn finish_run(&mut self, rank: Option<fn(&Machine<'_>) -> u32>) -> Result<Edge, Abandoned> {
        while let Some(point) = self.machine.run()? {
            if rank.is_some_and(|rank| !self.meetings.is_first(&self.machine, point, rank(&self.machine))) {
                return Err(Abandoned);
            }
        }
        let mut label = 0;
        for (index, cell) in self.conditions.iter().enumerate() {
            label |= u64::from(self.machine.truth(*cell)?) << index;
        }
        if label & 1 == 0 {
            return Err(Abandoned);
        }
        self.usage.kept.iter().try_for_each(|kept| self.machine.settle(kept))?;
        let is_raised =
            |cell: &Cell| matches!(self.machine.held(*cell), Held::Known(value) if value != value.ty().zero());
        if self.rivals.iter().any(|pair| pair.iter().all(is_raised)) {
            return Err(Abandoned);
        }
        Ok(Edge { target: self.store(label >> 1), label: label >> 1 })
    }

    fn start(&mut self, state: u32) {
        let cells = self.usage.kept.iter().zip(&self.dictionaries).zip(self.states.codes(state));
        self.machine.start(cells.map(|((kept, dictionary), code)| (kept.cell, dictionary.value(code))));
    }

    /// Runs a tick from a state in every way, or until `visit` returns false.
    pub fn expand(&mut self, state: u32, mut visit: impl FnMut(Branch) -> bool) -> Result<(), Stop> {
        self.start(state);
        let met_before = self.meetings.len();
        for runs in 1..=MOST_RUNS {
            let edge = self.finish_run(self.wants_only_states.then_some(|_| 0)).ok();
            self.count_tick()?;
            if !visit(Branch::Run { edge, has_guessed: self.machine.has_guessed() }) {
                return Ok(());
            }
            let beginnings = (1 + self.meetings.len() - met_before) as u64;
            if runs > RUNS_WITH_GUESSES * beginnings && self.machine.guesses().any(|cause| !cause.is_final()) {
                break;
            }
            if !self.machine.backtrack(|guess| _ = visit(Branch::Fork(guess))) {
                return Ok(());
            }
        }
        Err(Stop::Branching(self.machine.guesses().collect()))
    }

    fn count_tick(&mut self) -> Result<(), Stop> {
        let progress = &mut self.budget.progress;
        let before = progress.ticks;
        progress.ticks += 1 + std::mem::take(&mut self.machine.instructions) / INSTRUCTIONS_PER_TICK;
        progress.states = self.states.len() as u64;
        if progress.ticks > self.budget.most_ticks || self.budget.cancellation.is_set() {
            return Err(Stop::Ticks);
        }
        if before / 256 != progress.ticks / 256 {
            let values: usize = self.dictionaries.iter().map(Dictionary::len).sum();
            progress.bytes = self.states.bytes() + values * BYTES_PER_VALUE + self.meetings.bytes() + self.other_bytes;
            if progress.bytes > self.budget.memory || progress.states >= 1 << 30 {
                return Err(Stop::Memory);
            }
            if before / TICKS_PER_REPORT != progress.ticks / TICKS_PER_REPORT {
                (self.budget.report)(progress);
            }
        }
        Ok(())
    }

    /// Of the runs that take a known edge, the one that guesses least and needs the fewest inputs.
    pub fn retrace(&mut self, state: u32, edge: Edge) -> Step {
        let (mut best, mut least) = (Step { choices: Vec::new(), guesses: Vec::new(), label: edge.label }, None);
        let rank = |machine: &Machine<'_>| {
            let (finals, guesses, inputs) = cost(machine);
            (finals.min(3) << 24 | guesses.min(0xfff) << 12 | inputs.min(0xfff)) as u32
        };
        self.meetings.clear();
        self.start(state);
        for _ in 0..MOST_RUNS {
            if self.finish_run(Some(rank)).is_ok_and(|found| found == edge) {
                let cost = cost(&self.machine);
                // In a long loop, counting the guesses takes longer than a run does.
                self.machine.instructions += cost.1 as u64;
                if least.is_none_or(|least| cost < least) {
                    least = Some(cost);
                    (best.choices, best.guesses) = (self.machine.choices().collect(), self.machine.guesses().collect());
                }
            }
            // A search stops at the edge that it wants, which may be one of very many.
            let has_had_enough = least.is_some() && self.machine.instructions > 1 << 22;
            if has_had_enough || !self.machine.backtrack(drop) {
                break;
            }
        }
        self.machine.instructions = 0;
        best
    }

    pub fn path(&mut self, edges: &[Edge], loop_start: Option<usize>) -> Path {
        let sources = std::iter::once(START).chain(edges.iter().map(|edge| edge.target));
        Path { steps: sources.zip(edges).map(|(source, edge)| self.retrace(source, *edge)).collect(), loop_start }
    }

    /// The codes of the registers that hold states.
    pub fn configuration(&self, state: u32) -> Vec<u32> {
        self.states.codes(state).take(self.usage.states).collect()
    }

    /// Conditions that hold together in just the states with this configuration.
    pub fn conditions_of(&self, configuration: &[u32]) -> Option<Vec<Expr>> {
        let condition = |(dictionary, code): (&Dictionary, &u32)| match dictionary.value(*code) {
            Held::Known(Constant::Int(number)) => Some(equals(dictionary.register, number)),
            _ => None,
        };
        self.dictionaries.iter().zip(configuration).map(condition).collect()
    }

    /// How far each clock would have to count to spare the guesses of this search.
    pub fn needed_caps(&self) -> Vec<(RegisterId, f64)> {
        let needed = |dictionary: &Dictionary| {
            let (cap, late) = (dictionary.cap?.0, self.machine.late_bounds[dictionary.register.index()]);
            Some((dictionary.register, if late > cap { late } else { (cap * 4.0).max(1.0) }))
        };
        self.dictionaries.iter().filter_map(needed).collect()
    }

    /// The register that has had the most values, and their number, if that is worth a mention.
    pub fn most_varied(&self) -> Option<(RegisterId, usize)> {
        let counts = self.dictionaries.iter().map(|dictionary| (dictionary.register, dictionary.len()));
        counts.filter(|(_, count)| *count > 16).max_by_key(|(_, count)| *count)
    }
}

/// How many guesses of a run no closer look can remove, how many it has in all, and how many inputs it needs.
fn cost(machine: &Machine<'_>) -> (usize, usize, usize) {
    let is_odd = |choice: &Choice| !choice.range.contains(choice.range.scale.ty.zero());
    let finals = machine.guesses().filter(|cause| cause.is_final()).count();
    (finals, machine.guesses().count(), machine.choices().filter(is_odd).count())
}

/// The edges from the start to `last`, given for each node but the first the node before it and the edge from there.
pub fn edges_to(mut last: u32, parent: impl Fn(u32) -> (u32, Edge)) -> Vec<Edge> {
    let mut edges = Vec::new();
    while last != START {
        let (before, edge) = parent(last);
        edges.push(edge);
        last = before;
    }
    edges.reverse();
    edges
}

/// Lists of items, one after the other.
pub struct Lists<T> {
    pub items: Vec<T>,
    ends: Vec<usize>,
}

impl<T> Lists<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.ends.push(self.items.len());
    }

    /// Empty for a list that is not there yet.
    pub fn get(&self, index: u32) -> &[T] {
        let start = (index as usize).checked_sub(1).and_then(|before| self.ends.get(before)).map_or(0, |end| *end);
        self.ends.get(index as usize).map_or(&[], |end| &self.items[start..*end])
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + size_of_val(&self.ends[..])
    }
}
