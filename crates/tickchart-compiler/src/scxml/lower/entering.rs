//! The code that enters states: by default, towards targets, or as a history remembers them.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tickchart_program::{Block, Expr, Identity, Owner, Register, Role, StateId, Stmt, Type};

use super::Lowerer;
use super::outline::{is_done, number, regions};
use crate::draft::{branch, siblings, switch, when};
use crate::fold;
use crate::scxml::model::{Place, ROOT, Send, StateKind, Target, done_event};

#[derive(Default)]
pub struct Entries {
    /// For each state, the code that enters it alone, and the actions of its `<initial>`.
    own: Vec<Block>,
    initial_actions: Vec<Block>,
    /// For each history, the actions of its default.
    default_actions: Vec<Block>,
    /// For a `<parallel>`, the code that raises its done event if it is done.
    joins: FxHashMap<usize, Block>,
    /// By a deep history's parent and a state in it, the code that enters the state as it was.
    restorations: FxHashMap<(usize, usize), Block>,
    /// By a `<parallel>` and a group of its children, the code that enters those by default.
    groups: FxHashMap<(usize, Range<usize>), Block>,
    /// By a history of a state with many children, and whether that state is new, the code that resumes it.
    resumptions: FxHashMap<(usize, bool), Block>,
}

impl Lowerer<'_> {
    /// The root's `enter` also runs `first_values`.
    pub(super) fn add_state_routines(&mut self, mut first_values: Block) {
        let chart = self.chart;
        self.exits.resize(chart.states.len(), Default::default());
        self.entries.own.resize(chart.states.len(), Block::new());
        for (index, state) in chart.states.iter().enumerate().rev() {
            let id = StateId::new(index);
            let mut enter = self.draft.arrival(id);
            enter.extend(if index == ROOT { std::mem::take(&mut first_values) } else { self.entry_actions(index) });
            let exit = self.exit(index);
            let has_actions = !state.on_entry.is_empty() || !state.on_exit.is_empty();
            (self.entries.own[index], self.exits[index].own) = match &self.queues.timers {
                Some((timers, _)) if has_actions => {
                    // Between ticks, nothing else has told the actions what time it is.
                    let prepare = [timers.be_on_time()];
                    let (enter, exit) = (self.shared("begin", index, enter), self.shared("quit", index, exit));
                    self.draft.set_routines(id, [&prepare[..], &enter].concat(), [&prepare[..], &exit].concat());
                    (enter, exit)
                }
                _ => {
                    self.draft.set_routines(id, enter, exit);
                    (vec![self.draft.enter(id)], vec![self.draft.exit(id)])
                }
            };
        }
        for (index, state) in chart.states.iter().enumerate() {
            let actions = self.actions(&state.initial.actions, Place::Entry(index));
            let actions = self.shared("start", index, actions);
            self.entries.initial_actions.push(actions);
        }
        for history in &chart.histories {
            let actions = self.actions(&history.default.actions, Place::Entry(history.parent));
            let actions = self.shared("start without history", history.parent, actions);
            self.entries.default_actions.push(actions);
        }
    }

    fn entry_actions(&mut self, index: usize) -> Block {
        let (chart, state) = (self.chart, &self.chart.states[index]);
        let has_eventless = state.transitions.iter().any(|it| chart.transitions[*it].descriptors.is_empty());
        let mut code = self.unsettle(has_eventless);
        if chart.binds_late && !state.data.is_empty() {
            code.extend(self.bind_late(index));
        }
        code.extend(self.actions(&state.on_entry, Place::Entry(index)));
        code.extend(self.actions(&state.on_done, Place::Entry(index)));
        let grandparent = chart.lineage(index).nth(2).filter(|it| chart.is_parallel(*it));
        if let Some(parallel) = grandparent.filter(|_| state.kind == StateKind::Final) {
            code.extend(self.join(parallel));
        }
        code
    }

    fn bind_late(&mut self, index: usize) -> Block {
        let (chart, state) = (self.chart, &self.chart.states[index]);
        let is_bound = Register::new(format!("#bound {}", state.name), Type::Int, Role::History);
        let is_bound =
            self.draft.builder.register(is_bound.known_as(Identity::new(Owner::State(StateId::new(index)), "#bound")));
        let mut code = [vec![Stmt::Assign(is_bound, Expr::int(1))], self.unsettle(true)].concat();
        for (data, value) in state.data.iter().filter_map(|data| Some((*data, chart.data[*data].value.as_ref()?))) {
            self.assign(data, value, &mut code);
        }
        when(fold::equals(is_bound, 0), code)
    }

    fn join(&mut self, parallel: usize) -> Block {
        if let Some(known) = self.entries.joins.get(&parallel) {
            return known.clone();
        }
        let (state, mut raise) = (&self.chart.states[parallel], Block::new());
        self.draft.builder.spend(state.end - parallel);
        if !self.is_too_large() {
            self.send(&Send::internal(done_event(state), state.span), Place::Entry(parallel), &mut raise);
            raise = when(is_done(self.chart, &self.draft, parallel), raise);
        }
        let code = self.shared("join", parallel, raise);
        self.entries.joins.insert(parallel, code.clone());
        code
    }

    /// Enters a state, and goes on to those of `targets` that lie inside it.
    pub(super) fn descend(&mut self, state: usize, targets: &[Target]) -> Block {
        self.draft.builder.spend(1 + targets.len());
        let key = (state, targets.iter().copied().filter(|it| self.chart.holds(state, *it)).collect::<Vec<_>>());
        if let Some(known) = self.descents.get(&key) {
            return known.clone();
        }
        let code = [self.entries.own[state].clone(), self.inside(state, &key.1, true)].concat();
        let code = self.shared("go into", state, code);
        self.descents.insert(key, code.clone());
        code
    }

    /// Fills an active state, which holds all of `targets`. It `is_new` if this step has entered it.
    pub(super) fn inside(&mut self, index: usize, targets: &[Target], is_new: bool) -> Block {
        let (chart, state) = (self.chart, &self.chart.states[index]);
        match targets {
            _ if state.children.is_empty() || self.is_too_large() => Block::new(),
            [Target::History(history)] if chart.histories[*history].parent == index => self.resume(*history, is_new),
            _ if chart.is_parallel(index) => self.fill_regions(index, targets),
            [] => {
                [self.entries.initial_actions[index].clone(), self.inside(index, &state.initial.targets, true)].concat()
            }
            [first, ..] => self.descend(chart.child_towards(index, chart.anchor(*first)), targets),
        }
    }

    /// Enters each child of a `<parallel>`, towards those of `targets` that lie in it.
    fn fill_regions(&mut self, parallel: usize, targets: &[Target]) -> Block {
        let (chart, children) = (self.chart, &self.chart.states[parallel].children);
        let mut aimed_at = BTreeMap::<usize, Vec<Target>>::new();
        for target in targets.iter().filter(|target| chart.anchor(**target) != parallel) {
            aimed_at.entry(chart.position_towards(parallel, chart.anchor(*target))).or_default().push(*target);
        }
        let groups = siblings::groups(children.len(), &aimed_at.keys().copied().collect::<Vec<_>>());
        let enter = |group: Range<usize>| match aimed_at.get(&group.start) {
            Some(targets) => self.descend(children[group.start], targets),
            None => self.enter_group(parallel, group),
        };
        groups.into_iter().flat_map(enter).collect()
    }

    fn enter_group(&mut self, parallel: usize, group: Range<usize>) -> Block {
        if group.len() == 1 {
            return self.descend(self.chart.states[parallel].children[group.start], &[]);
        }
        if let Some(known) = self.entries.groups.get(&(parallel, group.clone())) {
            return known.clone();
        }
        let code = siblings::halves(&group).map(|half| self.enter_group(parallel, half)).concat();
        let code = self.shared("go into regions of", parallel, code);
        self.entries.groups.insert((parallel, group), code.clone());
        code
    }

    fn resume(&mut self, index: usize, is_new: bool) -> Block {
        if let Some(known) = self.entries.resumptions.get(&(index, is_new)) {
            return known.clone();
        }
        let history = &self.chart.histories[index];
        let parent = history.parent;
        // The algorithm runs a default's actions as a part of entering the parent.
        let actions = if is_new { self.entries.default_actions[index].clone() } else { Block::new() };
        let default = [actions, self.inside(parent, &history.default.targets, is_new)].concat();
        let code = self.recall(parent, parent, history.is_deep, Some(default));
        if self.chart.states[parent].children.len() <= siblings::MOST_LISTED {
            return code;
        }
        let code = self.shared("resume", parent, code);
        self.entries.resumptions.insert((index, is_new), code.clone());
        code
    }

    /// Fills `state` as a history of `parent` remembers it. Without a memory, it runs `default` or starts afresh.
    fn recall(&mut self, parent: usize, state: usize, is_deep: bool, default: Option<Block>) -> Block {
        let children = &self.chart.states[state].children;
        let memory = regions(&self.draft, state).first().and_then(|it| self.histories.of(parent, *it, &self.draft));
        let Some(memory) = memory.filter(|_| !self.is_too_large()) else { return Block::new() };
        self.draft.builder.spend(children.len());
        let ways = children.iter().map(|it| if is_deep { self.restore(parent, *it) } else { self.descend(*it, &[]) });
        let ways: Vec<_> = ways.collect();
        if self.chart.is_parallel(state) {
            return match default {
                Some(default) => branch(fold::equals(memory, 0), default, ways.concat()),
                None => ways.concat(),
            };
        }
        let default = default.unwrap_or_else(|| self.inside(state, &[], true));
        let cases = children.iter().map(|child| number(&self.draft, *child)).zip(ways);
        switch(memory, [(0, default)].into_iter().chain(cases))
    }

    fn restore(&mut self, parent: usize, state: usize) -> Block {
        if let Some(known) = self.entries.restorations.get(&(parent, state)) {
            return known.clone();
        }
        let code = [self.entries.own[state].clone(), self.recall(parent, state, true, None)].concat();
        let code = self.shared("restore", state, code);
        self.entries.restorations.insert((parent, state), code.clone());
        code
    }
}
