//! The code that leaves states, and what histories remember of them.

use rustc_hash::FxHashMap;
use tickchart_program::{
    Block, Expr, Identity, Mark, Owner, Phase, RegionId, Register, RegisterId, Role, StateId, Stmt, Type,
};

use super::Lowerer;
use super::outline::{child_register, number, regions};
use crate::draft::{Draft, siblings, switch, when};
use crate::fold;
use crate::scxml::model::{Chart, Place, ROOT, StateKind, Target};

/// The most regions that are cleared without a look at which of them are active.
const CLEARED_BLINDLY: usize = 16;

/// How to leave one state.
#[derive(Clone, Default)]
pub struct ExitCode {
    /// Leaves the states inside it.
    pub inside: Block,
    /// Leaves the state itself, after that.
    pub own: Block,
    /// Its exit actions alone.
    pub actions: Block,
    /// If leaving it does nothing else: the code that reports all that is left, and the regions inside it.
    quiet: Option<(Block, Vec<RegisterId>)>,
}

/// A region remembers the state that it last left. That serves a history unless a transition resumes it from
/// inside, when the regions have moved on; then the history's parent takes a copy as it is left.
pub struct Histories {
    /// By the history's parent and the region.
    copies: FxHashMap<(usize, RegionId), RegisterId>,
    /// For each state, the statements that take its copies.
    copying: Vec<Block>,
}

impl Histories {
    pub fn new(chart: &Chart, draft: &mut Draft<'_>) -> Self {
        let mut is_resumed_inside = vec![false; chart.histories.len()];
        for transition in &chart.transitions {
            for target in &transition.route.targets {
                if let Target::History(history) = *target {
                    is_resumed_inside[history] |= transition.domain == Some(chart.histories[history].parent);
                }
            }
        }
        let mut histories = Self { copies: FxHashMap::default(), copying: vec![Block::new(); chart.states.len()] };
        for (history, needs_copy) in chart.histories.iter().zip(is_resumed_inside) {
            let parent = history.parent;
            let states = parent..if history.is_deep { chart.states[parent].end } else { parent + 1 };
            draft.builder.spend(states.len());
            if draft.excess().is_some() {
                break;
            }
            for region in states.flat_map(|state| regions(draft, state).to_vec()).collect::<Vec<_>>() {
                let last = draft.region(region).history.unwrap_or_else(|| add_memory("#history", region, draft));
                draft.builder.program.outline.regions[region.index()].history = Some(last);
                if needs_copy && !histories.copies.contains_key(&(parent, region)) {
                    let copy = add_memory(&format!("#history of {}", chart.states[parent].name), region, draft);
                    draft.builder.program.outline.regions[region.index()].copies.push(copy);
                    let formers = chart.states[parent].former_names.iter().map(|name| format!("#history of {name}"));
                    let identity = draft.builder.identity(copy);
                    (identity.part, identity.former_names) = ("#copy".to_owned(), formers.collect());
                    histories.copies.insert((parent, region), copy);
                    histories.copying[parent].push(Stmt::Assign(copy, Expr::Read(last)));
                }
            }
        }
        histories
    }

    /// What a history of `parent` remembers of a region.
    pub fn of(&self, parent: usize, region: RegionId, draft: &Draft<'_>) -> Option<RegisterId> {
        self.copies.get(&(parent, region)).copied().or(draft.region(region).history)
    }
}

fn add_memory(prefix: &str, region: RegionId, draft: &mut Draft<'_>) -> RegisterId {
    let key = &draft.builder.program.registers[draft.region(region).register.index()].key;
    let register = Register::new(format!("{prefix} {key}"), Type::Int, Role::History);
    draft.builder.register(register.known_as(Identity::new(Owner::Occupant(region), prefix)))
}

impl Lowerer<'_> {
    /// The body of a state's `exit`. The states inside it must have their exit code.
    pub(super) fn exit(&mut self, index: usize) -> Block {
        let (state, id) = (&self.chart.states[index], StateId::new(index));
        let actions = self.actions(&state.on_exit, Place::Exit(index));
        let mut code = self.shared("end", index, actions);
        self.exits[index].actions = code.clone();
        if index == ROOT {
            code = self.queues.clear();
        } else if state.kind == StateKind::Final && state.parent == Some(ROOT) {
            // Finishing has run them already.
            code = when(fold::not(fold::equals(self.draft.phase(), Phase::Finished as i32)), code);
        }
        let memory = self.draft.state(id).parent.and_then(|region| self.draft.region(region).history);
        code.extend(memory.map(|memory| Stmt::Assign(memory, Expr::int(number(&self.draft, index)))));
        code.append(&mut self.histories.copying[index]);
        self.empty(index, code.is_empty());
        code.extend(self.draft.departure(id));
        code
    }

    /// Runs the code of each active child, last first.
    fn for_active_children(&self, state: usize, code_of: impl Fn(usize) -> Block) -> Block {
        let children = self.chart.states[state].children.iter();
        if self.chart.is_parallel(state) || children.len() == 0 {
            return children.rev().flat_map(|child| code_of(*child)).collect();
        }
        switch(child_register(&self.draft, state), (1..).zip(children.map(|child| code_of(*child))))
    }

    /// Where leaving only clears registers, the walk down the active states holds nothing but reports, and so
    /// vanishes at load unless the host asks for those.
    fn empty(&mut self, state: usize, is_quiet: bool) {
        let quiet_of = |child: &usize| self.exits[*child].quiet.as_ref();
        let children: Option<Vec<_>> = self.chart.states[state].children.iter().map(quiet_of).collect();
        let own = regions(&self.draft, state).iter().map(|region| self.draft.region(*region).register);
        let registers =
            children.map(|all| own.chain(all.iter().flat_map(|it| it.1.iter().copied())).collect::<Vec<_>>());
        let inside = match registers.filter(|registers| registers.len() <= CLEARED_BLINDLY) {
            Some(registers) => {
                let reports =
                    self.for_active_children(state, |child| quiet_of(&child).map_or(vec![], |it| it.0.clone()));
                let reports = self.shared("report leaving the inside of", state, reports);
                let clear: Block = registers.iter().map(|register| Stmt::Assign(*register, Expr::int(0))).collect();
                let all = [reports.clone(), vec![Stmt::Mark(Mark::Exited(StateId::new(state)))]].concat();
                self.exits[state].quiet = is_quiet.then_some((all, registers));
                [reports, clear].concat()
            }
            None => self.for_active_children(state, |child| self.leave(child)),
        };
        self.exits[state].inside = self.shared("empty", state, inside);
    }

    fn leave(&self, state: usize) -> Block {
        [&self.exits[state].inside[..], &self.exits[state].own].concat()
    }

    /// Leaves `top`, of which it is known that `state` is active in it.
    pub(super) fn ascend(&mut self, state: usize, top: usize) -> Block {
        // Knowing one region of many saves little, and would cost a list of the others for each way out.
        let is_wide = self.chart.is_parallel(top) && self.chart.states[top].children.len() > siblings::MOST_LISTED;
        if state == top || is_wide || self.is_too_large() {
            return self.leave(top);
        }
        if let Some(known) = self.ascents.get(&(state, top)) {
            return known.clone();
        }
        let towards = self.chart.child_towards(top, state);
        let mut code = self.ascend(state, towards);
        if self.chart.is_parallel(top) {
            code =
                self.for_active_children(top, |child| if child == towards { code.clone() } else { self.leave(child) });
        }
        code.extend(self.exits[top].own.clone());
        let code = self.shared("leave", top, code);
        self.ascents.insert((state, top), code.clone());
        code
    }
}
