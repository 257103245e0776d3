//! Rewrites a program so that it tells what it does with each transition, in the order in which it does it.
//!
//! The code tells the parts of a guard as it tests them. It never tests a transition that loses to another, so it also
//! gets *previews*: just before states are left, it tells what their guards are at that moment.

mod formula;
mod guards;
mod moves;
mod parts;
mod terms;

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart::program::{
    Block, ConditionKind, Expr, Function, FunctionKind, Mark, Parameter, RegionId, Routine, RoutineId, Stmt, Type,
};
use tickchart::{FunctionId, Program, StateId, TransitionId};

pub use formula::Formula;
use guards::Guards;
pub use guards::Owner;
use moves::Moves;
use parts::{Arguments, Parts};
pub use parts::{Operand, Part, Slot};

/// The function that hears the notes. No source can spell its name.
pub const LISTENER: &str = "#probe";

/// What the values of one call of [`LISTENER`] mean.
#[derive(Debug)]
pub enum Note {
    /// A reaction begins, or a further step of one. The values are the active states of the regions, which a weak
    /// suspend may have put back without a mark.
    Round(Vec<RegionId>),
    /// The transitions that need no event are tried, all before any is taken.
    Eventless,
    /// Likewise those of the event whose number is the value.
    Event,
    Mark(Mark),
    Test(Box<Test>),
}

/// A place in the code where a condition, or a piece of one, is tested or previewed.
#[derive(Debug)]
pub struct Test {
    pub owner: Owner,
    pub is_preview: bool,
    pub parts: Vec<Part>,
    /// Which way the code went, with all that it asks beside the guard.
    pub outcome: Option<Slot>,
    /// In a preview: whether the source has ended as the transition wants, and how often the guard has held.
    pub has_ended: Option<Slot>,
    pub count: Option<Slot>,
    /// In a script: the condition, and the transitions that it leads to, each with the outcome that does.
    pub fork: Option<(Formula, Vec<(TransitionId, bool)>)>,
}

pub struct Probes {
    /// A call passes a position in here, and then the values.
    pub notes: Vec<Note>,
    /// One is missing if its parts are not simply joined by `and` and `or`.
    pub formulas: FxHashMap<Owner, Formula>,
    /// For each transition that is tried only when an event is taken for it, the numbers of those events.
    pub events: FxHashMap<TransitionId, Vec<i32>>,
    /// The transitions that have no code for reasons of their own, such as a guard that is always false.
    pub impossible: FxHashSet<TransitionId>,
    /// Whether the chart goes in steps that try the outer states first. Only such charts mark the states that stay.
    pub is_outer_first: bool,
}

/// The program with calls of [`LISTENER`].
pub fn instrument(program: &Program) -> (Program, Probes) {
    let guards = Guards::of(program);
    let mut rewritten = Rewriter::run(program, &guards, true);
    // Previews may take a chart that is near a limit beyond it.
    if rewritten.0.validate().is_err() {
        rewritten = Rewriter::run(program, &guards, false);
    }
    let (probed, notes) = rewritten;
    let (mut is_outer_first, mut coded) = (false, FxHashSet::default());
    for routine in &program.routines {
        Stmt::visit_all(&routine.body, &mut |statement| match statement {
            Stmt::Mark(Mark::Stayed(_)) => is_outer_first = true,
            Stmt::Mark(Mark::Taken(id)) if !guards.closed.contains(id) => _ = coded.insert(*id),
            _ => {}
        });
    }
    let impossible =
        moves::impossible(&program.outline, &coded, |id| guards.formulas.contains_key(&Owner::Transition(id)));
    let mut events = FxHashMap::<_, Vec<i32>>::default();
    for handler in program.outline.dispatch.iter().flat_map(|dispatch| &dispatch.handlers) {
        handler.transitions.iter().for_each(|id| events.entry(*id).or_default().extend(&handler.events));
    }
    (probed, Probes { notes, formulas: guards.formulas, events, impossible, is_outer_first })
}

struct Rewriter<'a> {
    program: &'a Program,
    guards: &'a Guards,
    parts: Parts<'a>,
    moves: Moves<'a>,
    notes: Vec<Note>,
    signatures: FxHashMap<Vec<Type>, FunctionId>,
    /// The routine that previews the transitions of a state and of the active states in it.
    previews: FxHashMap<StateId, RoutineId>,
    round: Option<Stmt>,
}

impl<'a> Rewriter<'a> {
    fn run(program: &'a Program, guards: &'a Guards, has_previews: bool) -> (Program, Vec<Note>) {
        let (parts, moves, (notes, signatures, previews, round)) =
            (Parts::new(program, guards), Moves::of(program), Default::default());
        let mut rewriter = Self { program, guards, parts, moves, notes, signatures, previews, round };
        let mut routines =
            if has_previews && !program.outline.is_scripted { rewriter.preview_routines() } else { Vec::new() };
        let (shift, round) = (routines.len(), rewriter.round());
        // Metering first keeps the calls free of fuel, so a loop ends where it does in the game.
        for (index, mut routine) in program.metered_routines().into_owned().into_iter().enumerate() {
            let is_tick = index == program.entry_points.tick.index();
            rewriter.round = is_tick.then(|| round.clone());
            rewriter.block(&mut routine.body, &mut Vec::new());
            routine.body.splice(..0, rewriter.round.take());
            routines.push(routine);
        }
        let mut probed = Program { routines, ..program.clone() };
        shift_entries(&mut probed, shift);
        let mut signatures: Vec<_> = rewriter.signatures.into_iter().collect();
        signatures.sort_unstable_by_key(|(_, id)| *id);
        probed.functions.extend(signatures.into_iter().map(|(types, _)| Function {
            name: LISTENER.to_owned(),
            kind: FunctionKind::Query,
            parameters: types.into_iter().map(|ty| Parameter::new("", ty.into())).collect(),
            result: None,
        }));
        (probed, rewriter.notes)
    }

    fn call(&mut self, note: Note, values: Vec<Expr>) -> Stmt {
        let arguments: Vec<_> = std::iter::once(Expr::int(self.notes.len() as i32)).chain(values).collect();
        self.notes.push(note);
        let types = arguments.iter().map(|argument| argument.type_of(&self.program.registers)).collect();
        let next = FunctionId::new(self.program.functions.len() + self.signatures.len());
        Stmt::Call { function: *self.signatures.entry(types).or_insert(next), arguments, results: Vec::new() }
    }

    fn round(&mut self) -> Stmt {
        let outline = &self.program.outline;
        let weak = outline.conditions.iter().filter(|condition| condition.kind == ConditionKind::WeakSuspend);
        let weak: Vec<StateId> = weak.map(|condition| condition.state).collect();
        let is_rewound =
            |id: &RegionId| outline.self_and_ancestors(outline.regions[id.index()].parent).any(|it| weak.contains(&it));
        let regions: Vec<_> =
            (0..outline.regions.len()).map(RegionId::new).filter(is_rewound).take(parts::MOST_VALUES).collect();
        let values = regions.iter().map(|id| Expr::Read(outline.regions[id.index()].register)).collect();
        self.call(Note::Round(regions), values)
    }

    /// Inner states come first, since a routine can only run earlier ones.
    fn preview_routines(&mut self) -> Vec<Routine> {
        let (outline, mut routines) = (&self.program.outline, Vec::new());
        let mut bodies = vec![Block::new(); outline.states.len()];
        for (id, transition) in (0..).map(TransitionId).zip(&outline.transitions) {
            bodies[transition.source.index()].extend(self.preview(id));
        }
        for (index, mut body) in bodies.into_iter().enumerate().rev() {
            for region in outline.states[index].regions.iter().map(|id| &outline.regions[id.index()]) {
                let case =
                    |state: &StateId| Some((outline.states[state.index()].number, vec![self.run_preview(*state)?]));
                let cases: Vec<_> = region.states.iter().filter_map(case).collect();
                body.extend((!cases.is_empty()).then_some(Stmt::Switch(Expr::Read(region.register), cases)));
            }
            if !body.is_empty() {
                self.previews.insert(StateId::new(index), RoutineId::new(routines.len()));
                routines.push(Routine { name: format!("preview {index}"), body });
            }
        }
        routines
    }

    fn run_preview(&self, state: StateId) -> Option<Stmt> {
        self.previews.get(&state).copied().map(Stmt::Run)
    }

    fn preview(&mut self, id: TransitionId) -> Option<Stmt> {
        let (owner, guards, mut arguments) = (Owner::Transition(id), self.guards, Arguments::default());
        let probes = guards.formulas.get(&owner).map(Formula::probes).unwrap_or_default();
        let known = probes.into_iter().filter_map(|probe| Some((probe, guards.plain.get(&probe)?)));
        let parts = known.filter_map(|(probe, expr)| self.parts.part(probe, expr, &mut arguments)).collect();
        let has_ended = guards.end_of(self.program, id).map(|test| arguments.push(test));
        let count = guards.counters.get(&id).map(|counter| arguments.push(Expr::Read(*counter)));
        let test = Test { owner, is_preview: true, parts, outcome: None, has_ended, count, fork: None };
        (!arguments.0.is_empty()).then(|| self.call(Note::Test(Box::new(test)), arguments.0))
    }

    /// `run` has the routines that were run on the way here.
    fn block(&mut self, block: &mut Block, run: &mut Vec<RoutineId>) {
        let earlier = run.len();
        for mut statement in std::mem::take(block) {
            block.extend(self.before(&statement, run));
            let starts: Vec<Block> = statement.blocks().map(|inner| self.start_of(&statement, inner)).collect();
            for (inner, start) in statement.blocks_mut().zip(starts) {
                self.block(inner, run);
                let at = usize::from(matches!(inner.first(), Some(Stmt::Spend(_))));
                inner.splice(at..at, start);
            }
            if let Stmt::Run(routine) = &mut statement {
                run.push(*routine);
                *routine = RoutineId::new(routine.index() + self.previews.len());
            }
            block.push(statement);
        }
        run.truncate(earlier);
    }

    fn before(&mut self, statement: &Stmt, run: &[RoutineId]) -> Block {
        match (statement, &self.program.outline.dispatch) {
            (Stmt::Mark(Mark::Stayed(_)), _) => Block::new(),
            (Stmt::Mark(mark), _) => vec![self.call(Note::Mark(*mark), Vec::new())],
            (Stmt::Run(routine), _) if self.round.is_some() && run.contains(routine) && self.moves.takes(statement) => {
                self.round.iter().cloned().collect()
            }
            (_, Some(dispatch)) if self.moves.is_dispatch(statement) => {
                let event = self.call(Note::Event, vec![Expr::Read(dispatch.event)]);
                std::iter::once(event).chain(self.run_preview(StateId::ROOT)).collect()
            }
            _ => statement.expressions().flat_map(|expr| self.tests(statement, expr)).collect(),
        }
    }

    /// What goes at the start of a block of `statement`.
    fn start_of(&mut self, statement: &Stmt, block: &Block) -> Block {
        if self.moves.is_eventless_loop(statement) {
            return std::iter::once(self.call(Note::Eventless, Vec::new()))
                .chain(self.run_preview(StateId::ROOT))
                .collect();
        }
        let left = if self.moves.runs_to_completion { Vec::new() } else { self.moves.left_by(block) };
        left.into_iter().filter_map(|state| self.run_preview(state)).collect()
    }

    fn tests(&mut self, statement: &Stmt, expr: &Expr) -> Block {
        let mut found = Vec::new();
        expr.visit_probes(&mut |probe, part| {
            found.extend(self.guards.owner_of_part(probe).map(|it| (it, probe, part)))
        });
        let mut calls = Block::new();
        for own in found.chunk_by(|a, b| a.0 == b.0) {
            let (owner, mut arguments) = (own[0].0, Arguments::default());
            let outcome = matches!(statement, Stmt::If(..)).then(|| arguments.push(expr.clone()));
            let parts =
                own.iter().filter_map(|(_, probe, part)| self.parts.part(*probe, part, &mut arguments)).collect();
            let fork = match (statement, owner) {
                (Stmt::If(_, then, otherwise), Owner::Transition(id)) if self.program.outline.is_scripted => {
                    Some((self.guards.formula(expr), moves::ways(&self.program.outline, id, [then, otherwise])))
                }
                _ => None,
            };
            let test = Test { owner, is_preview: false, parts, outcome, has_ended: None, count: None, fork };
            calls.push(self.call(Note::Test(Box::new(test)), arguments.0));
        }
        calls
    }
}

/// Follows the routines that the runtime starts, now that `shift` others come before them.
fn shift_entries(Program { entry_points, outline, .. }: &mut Program, shift: usize) {
    let own = [&mut entry_points.init, &mut entry_points.start, &mut entry_points.tick];
    let states =
        outline.states.iter_mut().flat_map(|it| [&mut it.enter, &mut it.exit].into_iter().chain(&mut it.resume));
    let sends = outline.signals.iter_mut().filter_map(|signal| signal.send.as_mut());
    let restarts = outline.tasks.iter_mut().map(|task| &mut task.restart);
    own.into_iter().chain(states).chain(sends).chain(restarts).for_each(|id| *id = RoutineId::new(id.index() + shift));
}
