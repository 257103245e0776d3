//! Writes the code of a script.
//!
//! A pass of a loop that begins in a tick also ends that tick, one way or another. So the code needs no loops: each
//! point has a continuation, which runs what is left of each block around it until a step clears `going`.
//!
//! Each behavior keeps its frame in registers of its own. Only one that can begin again while it is covered has to
//! copy the frame to arrays, which lanes handle one by one.

use std::mem::take;

use tickchart_program::{
    BinaryOp, Block, Constant, Expr, FaultKind, Mark, Phase, Program, Register, RegisterId, StateId, Stmt, Type,
};

use super::graph::{Standing, standings};
use super::statements::command;
use super::steps::{Behavior, Change, ChangeKind, Loop, Point, Script, Step};
use super::transitions::Transitions;
use crate::draft::{Access, Draft, StateStack, branch, brief, set, switch, when};
use crate::fold;
use crate::report::Report;

/// Whether the tick can go on after some code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flow {
    Always,
    Sometimes,
    Never,
}

/// Code that can end the tick.
#[derive(Clone)]
struct Piece {
    code: Block,
    flow: Flow,
}

/// A position in [`Lowering::links`]; `None` after the last step of a section.
type Next = Option<usize>;

/// How to begin a behavior, and how to put it aside.
#[derive(Default)]
struct Frame {
    begin: Block,
    cancel: Block,
    save: Block,
    restore: Block,
}

struct Lowering<'a> {
    draft: Draft<'a>,
    /// `None` if nothing can be pushed.
    stack: Option<StateStack>,
    stack_depth: u32,
    behaviors: Vec<Behavior>,
    standings: Vec<Standing>,
    frames: Vec<Frame>,
    done: RegisterId,
    going: RegisterId,
    /// Whether the top behavior is another than before the tick.
    moved: RegisterId,
    /// The behavior being lowered, and what follows is about it.
    current: usize,
    is_in_sequence: bool,
    /// The parts of continuations. Each leads on to an earlier one.
    links: Vec<(Piece, Next)>,
    resumptions: Vec<Resumption>,
    /// [`Loop::has_waited`] of the loops around the present step.
    open_loops: Vec<RegisterId>,
}

/// How the sequence goes on from a point.
struct Resumption {
    point: Point,
    wait: Wait,
    /// Runs when the wait is over.
    first: Block,
    next: Next,
}

enum Wait {
    Nothing,
    /// With the test for its end.
    Time(Expr),
    /// With the code that issues it.
    Action(Block),
}

pub fn lower(script: Script, mut draft: Draft<'_>, stack_depth: u32, report: &mut Report) -> Option<Program> {
    let Script { region, mut behaviors, guard_parts } = script;
    let standings = standings(&behaviors);
    let pushes = standings.iter().any(|standing| standing.is_covered);
    // The top behavior is not in the stack's entries.
    let mut stack = (pushes && stack_depth > 1).then(|| StateStack::new(&mut draft, region, stack_depth - 1));
    let states = draft.region(region).states.clone();
    for (behavior, standing) in behaviors.iter_mut().zip(&standings) {
        let (source, stack) = (behavior.state, stack.as_mut().filter(|_| standing.covers));
        let mut transitions =
            Transitions { draft: &mut draft, source, states: &states, stack, guard_parts: &guard_parts };
        transitions.add(&mut behavior.transition, "");
        transitions.add(&mut behavior.sequence, "");
    }
    let head = draft.head();
    let done = draft.add_event("done", head);
    if draft.builder.program.outline.variables.iter().all(|variable| variable.name != "done") {
        draft.expose("done", done, Access::Input, head);
    }
    draft.set_routines(StateId::ROOT, draft.arrival(StateId::ROOT), draft.departure(StateId::ROOT));
    let [going, moved] = [(); 2].map(|()| draft.builder.temporary(Type::Bool));
    let (frames, links, resumptions, open_loops) = Default::default();
    let mut lowering = Lowering {
        draft,
        stack,
        stack_depth,
        behaviors,
        standings,
        frames,
        done,
        going,
        moved,
        current: 0,
        is_in_sequence: false,
        links,
        resumptions,
        open_loops,
    };
    let forget = lowering.stack.as_ref().map(StateStack::clear).unwrap_or_default();
    let forget = lowering.draft.shared("clear the stack of", StateId::ROOT, forget);
    (0..lowering.behaviors.len()).for_each(|index| lowering.add_frame(index, &forget));
    let reactions: Vec<Block> = (0..lowering.behaviors.len()).map(|index| lowering.reaction(index)).collect();

    let Lowering { mut draft, stack, frames, .. } = lowering;
    let mut step = switch(draft.region(region).register, (1..).zip(reactions));
    if let Some(stack) = stack {
        step = stack.around(&mut draft, step, |draft, state| {
            [frames[draft.state(state).number as usize - 1].restore.clone(), draft.arrival(state)].concat()
        });
    }
    let start = vec![draft.enter(StateId::ROOT), draft.enter(draft.region(region).initial)];
    let is_in = |phase: Phase| fold::equals(draft.phase(), phase as i32);
    let tick = [
        vec![set(going, true), Stmt::Assign(moved, is_in(Phase::Reset))],
        when(is_in(Phase::Reset), start.clone()),
        when(is_in(Phase::Running), step),
        vec![set(done, false)],
    ];
    draft.finish(start, tick.concat(), report)
}

fn taken(change: &Change) -> Option<Stmt> {
    change.transition.map(|transition| Stmt::Mark(Mark::Taken(transition)))
}

impl Lowering<'_> {
    fn behavior(&self) -> &Behavior {
        &self.behaviors[self.current]
    }

    fn shared(&mut self, verb: &str, code: Block) -> Block {
        self.draft.shared(verb, self.behaviors[self.current].state, code)
    }

    /// A forced transition empties the stack with `forget`, as the behavior may be in it.
    fn add_frame(&mut self, index: usize, forget: &[Stmt]) {
        self.current = index;
        let (state, standing) = (self.behavior().state, self.standings[index]);
        let begin = [take(&mut self.behaviors[index].begin), self.draft.arrival(state)].concat();
        let (mut save, mut restore) = (Block::new(), Block::new());
        let height = self.stack.as_ref().filter(|_| standing.recurses).map(|it| it.height);
        for register in self.behaviors[index].frame.iter().copied().filter(|_| standing.is_covered) {
            let builder = &mut self.draft.builder;
            builder.program.registers[register.index()].scope = StateId::ROOT;
            let Some(height) = height.map(Expr::Read) else { continue };
            let original = builder.program.registers[register.index()].clone();
            let (key, length) = (format!("{} (covered)", original.key), Some(self.stack_depth - 1));
            let identity = original.identity.as_ref().map(|identity| identity.with_part("#covered"));
            let copies = builder.register(Register { key, length, identity, ..original });
            save.push(fold::write(copies, Some(&height), Expr::Read(register)));
            restore.push(Stmt::Assign(register, fold::read(copies, Some(&height))));
        }
        let cancel = self.cancel();
        let [begin, cancel, save, restore] =
            [("begin", begin), ("cancel in", cancel), ("save", save), ("restore", restore)]
                .map(|(verb, code)| self.shared(verb, code));
        let exit = [cancel.clone(), self.draft.departure(state)].concat();
        self.draft.set_routines(state, [forget, &begin].concat(), exit);
        self.frames.push(Frame { begin, cancel, save, restore });
    }

    /// Tells the game if the sequence waits for an action, unless the game has just said that it is done.
    fn cancel(&mut self) -> Block {
        let Behavior { point, is_cancelled: Some(is_cancelled), actions, .. } = &self.behaviors[self.current] else {
            return Block::new();
        };
        let cases = actions.iter().map(|action| {
            let name = (Expr::Constant(Constant::String(action.name)), Type::String);
            let cancel = vec![command(&mut self.draft, "cancel", vec![name]), set(*is_cancelled, true)];
            (action.point, branch(Expr::Read(self.done), vec![Stmt::Assign(*point, Expr::int(action.done))], cancel))
        });
        when(fold::not(Expr::Read(*is_cancelled)), switch(*point, cases))
    }

    /// One tick with a behavior on top.
    fn reaction(&mut self, index: usize) -> Block {
        if self.draft.excess().is_some() {
            return Block::new();
        }
        let behavior = &mut self.behaviors[index];
        let (transition, sequence) = (take(&mut behavior.transition), take(&mut behavior.sequence));
        (self.current, self.is_in_sequence) = (index, false);
        let transition = self.block(transition, None);
        self.links.clear();
        self.is_in_sequence = true;
        let start = self.block(sequence, None).code;
        let resume = self.resume(start);
        let stay = when(fold::not(Expr::Read(self.moved)), vec![Stmt::Mark(Mark::Stayed(self.behavior().state))]);
        let code = [self.then(transition, Piece { code: resume, flow: Flow::Never }).code, stay].concat();
        self.shared("run", code)
    }

    /// Goes on from the behavior's point.
    fn resume(&mut self, start: Block) -> Block {
        let mut continuations: Vec<Block> = Vec::new();
        for (piece, next) in take(&mut self.links) {
            let code = next.map(|next| continuations[next].clone()).unwrap_or_default();
            let code = self.then(piece, Piece { code, flow: Flow::Never }).code;
            continuations.push(self.shared("go on in", code));
        }
        let (Behavior { point, waited, is_cancelled, actions, .. }, mut cases) =
            (&self.behaviors[self.current], vec![(0, start)]);
        for Resumption { point, wait, first, next } in take(&mut self.resumptions) {
            let onward = [first, next.map(|next| continuations[next].clone()).unwrap_or_default()].concat();
            let code = match (wait, *waited, *is_cancelled) {
                (Wait::Time(is_over), Some(waited), _) => {
                    [vec![fold::update(waited, BinaryOp::Add, Expr::DeltaTime)], when(is_over, onward)].concat()
                }
                (Wait::Action(issue), _, Some(is_cancelled)) => {
                    let action = actions.binary_search_by_key(&point, |action| action.point).ok();
                    cases.extend(action.map(|action| (actions[action].done, onward.clone())));
                    branch(Expr::Read(is_cancelled), issue, when(Expr::Read(self.done), onward))
                }
                _ => onward,
            };
            cases.push((point, code));
        }
        cases.sort_unstable_by_key(|(point, _)| *point);
        switch(*point, cases)
    }

    fn then(&self, first: Piece, second: Piece) -> Piece {
        let Piece { mut code, flow } = first;
        match flow {
            Flow::Always => code.extend(second.code),
            Flow::Sometimes => code.extend(when(Expr::Read(self.going), second.code)),
            Flow::Never => {}
        }
        Piece { code, flow: if flow == Flow::Always || second.flow == Flow::Never { second.flow } else { flow } }
    }

    fn link(&mut self, piece: Piece, next: Next) -> Next {
        self.links.push((piece, next));
        Some(self.links.len() - 1)
    }

    /// The steps from their start. It goes backwards, so that what follows a step is known.
    fn block(&mut self, steps: Vec<Step>, next: Next) -> Piece {
        // `straight` is the reversed code that comes before `rest`.
        let (mut straight, mut rest) = (Block::new(), Piece { code: Block::new(), flow: Flow::Always });
        for step in steps.into_iter().rev() {
            if let Step::Run(statement) = step {
                straight.push(statement);
                continue;
            }
            let mut following = next;
            if !straight.is_empty() || !rest.code.is_empty() {
                let code = straight.drain(..).rev().chain(rest.code).collect();
                rest.code = self.shared("go on in", code);
                following = self.link(rest.clone(), next);
            }
            let piece = self.step(step, following);
            rest = self.then(piece, rest);
        }
        Piece { code: straight.into_iter().rev().chain(rest.code).collect(), flow: rest.flow }
    }

    fn step(&mut self, step: Step, next: Next) -> Piece {
        match step {
            Step::Run(statement) => Piece { code: vec![statement], flow: Flow::Always },
            Step::If { test, then, otherwise, .. } => {
                let (then, otherwise) = (self.block(then, next), self.block(otherwise, next));
                let flow = if then.flow == otherwise.flow { then.flow } else { Flow::Sometimes };
                Piece { code: branch(test, then.code, otherwise.code), flow }
            }
            Step::Loop(repeat) => self.repeat(repeat, next),
            Step::Idle(point, is_over) => self.wait(point, Wait::Time(is_over), next),
            Step::Action(point, issue) => {
                let issue = self.shared("act in", issue);
                let wait = self.wait(point, Wait::Action(issue.clone()), next);
                self.then(Piece { code: issue, flow: Flow::Always }, wait)
            }
            Step::Change(change) => self.change(&change, next),
        }
    }

    fn stop_at(&self, point: Point) -> Piece {
        let code = vec![Stmt::Assign(self.behavior().point, Expr::int(point)), set(self.going, false)];
        Piece { code, flow: Flow::Never }
    }

    fn wait(&mut self, point: Point, wait: Wait, next: Next) -> Piece {
        let first: Block = self.open_loops.iter().map(|has_waited| set(*has_waited, true)).collect();
        self.draft.builder.spend(first.len());
        self.resumptions.push(Resumption { point, wait, first, next });
        self.stop_at(point)
    }

    fn repeat(&mut self, Loop { point, prepare, test, body, has_waited }: Loop, next: Next) -> Piece {
        let rest_of_tick = self.stop_at(point);
        // The body leads back to the test, whose code needs the body's.
        let head = self.link(rest_of_tick.clone(), next);
        let end_of_pass = has_waited.map_or(head, |has_waited| {
            let code = when(fold::not(Expr::Read(has_waited)), rest_of_tick.code.clone());
            self.link(Piece { code, flow: Flow::Sometimes }, head)
        });
        self.open_loops.extend(has_waited);
        let body = self.block(body, end_of_pass);
        self.open_loops.pop_if(|_| has_waited.is_some());

        let flow = if test == Expr::bool(true) { Flow::Never } else { Flow::Sometimes };
        let pass =
            has_waited.map(|has_waited| set(has_waited, false)).into_iter().chain(self.then(body, rest_of_tick).code);
        let code = [prepare, when(test, pass.collect())].concat();
        let piece = Piece { code: self.shared("loop in", code), flow };
        if let Some(head) = head {
            self.links[head].0 = piece.clone();
        }
        self.resumptions.push(Resumption { point, wait: Wait::Nothing, first: Block::new(), next: head });
        piece
    }

    fn change(&mut self, change: &Change, next: Next) -> Piece {
        let (state, frame) = (self.behavior().state, &self.frames[self.current]);
        // A sequence that runs waits for nothing.
        let mut code = if self.is_in_sequence { Block::new() } else { frame.cancel.clone() };
        code.extend([set(self.going, false), set(self.moved, true), Stmt::Mark(Mark::Exited(state))]);
        self.draft.builder.spend(8);
        match change.kind {
            ChangeKind::Switch(target) => {
                code.extend(taken(change));
                code.extend(self.frames[target].begin.clone());
            }
            ChangeKind::Stack(target, point) => return self.push(change, code, target, point, next),
            ChangeKind::Return => code.extend(self.pop(change)),
        }
        Piece { code, flow: Flow::Never }
    }

    fn push(&mut self, change: &Change, mut code: Block, target: usize, point: Option<Point>, next: Next) -> Piece {
        let [from, to] = [self.current, target].map(|index| self.behaviors[index].state);
        code.extend(point.map(|point| self.wait(point, Wait::Nothing, next).code).unwrap_or_default());
        code.extend(taken(change));
        code.extend(self.frames[self.current].save.iter().chain(&self.frames[target].begin).cloned());
        let [caller, callee] = [from, to].map(|state| brief(&self.draft.state(state).name));
        let message =
            format!("`{caller}` cannot stack `{callee}`: the stack is full, at a depth of {}", self.stack_depth);
        let full = vec![Stmt::Fault(self.draft.fault(FaultKind::QueueFull, message, change.span))];
        if let Some(stack) = self.stack.as_mut() {
            code.push(stack.push(&self.draft, from, change.span));
            return Piece { code: branch(stack.is_full(), full, code), flow: Flow::Sometimes };
        }
        Piece { code: full, flow: Flow::Always }
    }

    fn pop(&self, change: &Change) -> Block {
        let finish = vec![self.draft.deactivate(self.behavior().state), self.draft.set_phase(Phase::Finished)];
        let Some((stack, taken)) = self.stack.as_ref().zip(taken(change)) else { return finish };
        branch(stack.has_entries(), vec![taken, stack.pop()], finish)
    }
}
