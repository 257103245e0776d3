//! One microstep, for the transitions that one event can select.
//!
//! The code walks down the active states that have such transitions and tries them on the way back. Outside of
//! parallel states, the first that is enabled is taken on the spot. Where regions can react together, each notes
//! its winner, and then all exits, all effects and all entries run.
//!
//! Trying inner states first, and refusing a transition that conflicts with an earlier winner, picks the same set
//! as the standard's `removeConflictingTransitions`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use tickchart_program::{BinaryOp, Block, Expr, RegisterId, Stmt, Type};

use super::outline::{child_register, number};
use super::{Lowerer, Pieces};
use crate::builder::size;
use crate::draft::{branch, set, switch, when};
use crate::fold;
use crate::scxml::model::ROOT;

/// The most states in a `<parallel>` for which each region has its own code to leave it.
const MOST_LEFT_FROM_REGION: usize = 64;

/// States of which at most one takes a transition: the chart, or a region, down to where regions react together.
struct Group {
    /// The group around it, and the `<parallel>` of that in which it lies.
    outer: Option<(usize, usize)>,
    /// Whether each active state in it has found an enabled transition.
    is_served: RegisterId,
    /// Whether a transition with a target has won in it or further in.
    has_moved: RegisterId,
    /// Whether such a winner leaves the group's active `<parallel>`.
    is_left: RegisterId,
    has_acted: RegisterId,
    /// A position in `candidates`, from 1.
    winner: RegisterId,
    candidates: Vec<usize>,
    /// A position in `forks`, from 1.
    active_fork: RegisterId,
    /// For each `<parallel>` in it, the group of each region that has one, and `None` for each run of the others.
    forks: Vec<Vec<Option<usize>>>,
    /// The transitions further in that leave a large `<parallel>` of this group, and the winner's position among
    /// them, from 1. Only one can win. With its exits and entries here and not in each region, the longest path
    /// through the code counts them once.
    leavers: Option<(RegisterId, Vec<usize>)>,
}

/// What a microstep does for all its winners before it does the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Exits,
    Effects,
    Entries,
}

struct Step<'l, 'a> {
    lowerer: &'l mut Lowerer<'a>,
    /// For each state that has transitions to try, itself or inside: its own, and the children that have some.
    involved: BTreeMap<usize, (Vec<usize>, BTreeSet<usize>)>,
    has_targetless: bool,
    groups: Vec<Group>,
    has_winner: RegisterId,
    /// The flags that the code so far can set.
    raised: FxHashSet<RegisterId>,
    /// The transitions that are among some group's leavers.
    leavers: FxHashSet<usize>,
}

impl Lowerer<'_> {
    pub(super) fn step(&mut self, transitions: &[usize]) -> Block {
        let chart = self.chart;
        let mut involved: BTreeMap<usize, (Vec<usize>, BTreeSet<usize>)> = BTreeMap::new();
        for transition in transitions {
            let mut state = chart.transitions[*transition].source;
            involved.entry(state).or_default().0.push(*transition);
            while let Some(parent) = chart.states[state].parent
                && involved.entry(parent).or_default().1.insert(state)
            {
                state = parent;
            }
        }
        self.draft.builder.spend(involved.len());
        if involved.is_empty() || self.is_too_large() {
            return Block::new();
        }
        let has_targetless = transitions.iter().any(|transition| chart.transitions[*transition].domain.is_none());
        let (has_winner, (groups, raised, leavers)) = (self.temporary(Type::Bool), Default::default());
        let mut step = Step { lowerer: self, involved, has_targetless, groups, has_winner, raised, leavers };
        let (_, mut code) = step.add_group(None);
        code.push(set(has_winner, false));
        let (select, _) = step.select(ROOT, 0, false);
        code.extend(step.clear_leaver(0).into_iter().chain(select));
        let effects = if has_targetless { step.ordered_effects(0, &Block::new()) } else { step.pass(0, Pass::Effects) };
        let fire = [step.pass(0, Pass::Exits), effects, step.pass(0, Pass::Entries)].concat();
        code.extend(when(Expr::Read(has_winner), fire));
        self.shared("step", ROOT, code)
    }
}

impl Step<'_, '_> {
    /// Also gives the code that prepares it.
    fn add_group(&mut self, outer: Option<(usize, usize)>) -> (usize, Block) {
        let flags @ [is_served, has_moved, is_left, has_acted] = [(); 4].map(|()| self.lowerer.temporary(Type::Bool));
        let positions @ [winner, active_fork] = [(); 2].map(|()| self.lowerer.temporary(Type::Int));
        let (candidates, forks) = Default::default();
        self.groups.push(Group {
            outer,
            is_served,
            has_moved,
            is_left,
            has_acted,
            winner,
            candidates,
            active_fork,
            forks,
            leavers: None,
        });
        let clear = positions.map(|position| Stmt::Assign(position, Expr::int(0)));
        (self.groups.len() - 1, flags.map(|flag| set(flag, false)).into_iter().chain(clear).collect())
    }

    /// The rest of the code that prepares a group, which is known once its transitions have been tried.
    fn clear_leaver(&self, group: usize) -> Option<Stmt> {
        self.groups[group].leavers.as_ref().map(|(leaver, _)| Stmt::Assign(*leaver, Expr::int(0)))
    }

    /// Tries the transitions in and of an active state. Also tells whether regions in it can react together.
    fn select(&mut self, state: usize, group: usize, is_heard_outside: bool) -> (Block, bool) {
        let (own, children) = self.involved.remove(&state).unwrap_or_default();
        let (is_heard, mut has_fork) = (is_heard_outside || !own.is_empty(), false);
        // A region without transitions hands the event outwards, which matters only if the inner transition can lose
        // or the outer one can run beside it.
        let is_like_one_region = children.len() == 1 && (!is_heard || group == 0 && !self.has_targetless);
        let is_parallel = self.lowerer.chart.is_parallel(state);
        let mut code = if children.is_empty() {
            Block::new()
        } else if is_parallel && !is_like_one_region {
            has_fork = true;
            self.fork(state, &children, group, is_heard)
        } else {
            let mut cases = Vec::new();
            for child in &children {
                let (case, forks) = self.select(*child, group, is_heard);
                cases.push((number(&self.lowerer.draft, *child), case));
                has_fork |= forks;
            }
            let only_region = cases.pop_if(|_| is_parallel).map(|(_, case)| case);
            only_region.unwrap_or_else(|| switch(child_register(&self.lowerer.draft, state), cases))
        };
        let tries: Vec<_> = own.iter().map(|it| (*it, self.choose(*it, group, has_fork, is_heard_outside))).collect();
        let tries = tries.into_iter().rev().fold(Block::new(), |otherwise, (transition, chosen)| {
            let Pieces { prelude, guard, .. } = &self.lowerer.pieces[transition];
            self.lowerer.draft.builder.spend(4 + prelude.len() + guard.as_ref().map_or(0, size));
            let mut code = prelude.clone();
            code.extend(branch(guard.clone().unwrap_or(Expr::bool(true)), chosen, otherwise));
            code
        });
        let is_open = fold::not(Expr::Read(self.groups[group].is_served));
        code.extend(if children.is_empty() { tries } else { when(is_open, tries) });
        (code, has_fork)
    }

    fn fork(&mut self, parallel: usize, involved: &BTreeSet<usize>, group: usize, is_heard: bool) -> Block {
        let (chart, mut code, mut regions, mut next_position) = (self.lowerer.chart, Block::new(), Vec::new(), 0);
        for child in involved {
            let position = chart.position_towards(parallel, *child);
            regions.extend((position > next_position).then_some(None));
            next_position = position + 1;
            let (inner, prepare) = self.add_group(Some((group, parallel)));
            let (select, _) = self.select(*child, inner, is_heard);
            code.extend(prepare.into_iter().chain(self.clear_leaver(inner)).chain(select));
            regions.push(Some(inner));
        }
        regions.extend((next_position < chart.states[parallel].children.len()).then_some(None));
        self.lowerer.draft.builder.spend(regions.len());
        let served = regions.iter().map(|inner| Some(Expr::Read(self.groups[(*inner)?].is_served)));
        let all_served = served.collect::<Option<Vec<_>>>().and_then(|flags| fold::join(BinaryOp::And, flags));
        let group = &mut self.groups[group];
        code.extend(all_served.filter(|_| is_heard).map(|all| Stmt::Assign(group.is_served, all)));
        group.forks.push(regions);
        code.push(Stmt::Assign(group.active_fork, Expr::int(group.forks.len() as i32)));
        code
    }

    /// What happens once a transition is found to be enabled.
    fn choose(&mut self, index: usize, group: usize, has_fork: bool, is_heard_outside: bool) -> Block {
        let (chart, transition) = (self.lowerer.chart, &self.lowerer.chart.transitions[index]);
        let is_asked = is_heard_outside || self.has_targetless;
        let mut code: Block = is_asked.then(|| set(self.groups[group].is_served, true)).into_iter().collect();
        code.extend(self.lowerer.unsettle(transition.descriptors.is_empty() || self.lowerer.watched.states));
        if group == 0 && !has_fork {
            let Pieces { exits, effects, entries, .. } = &self.lowerer.pieces[index];
            return [&code[..], exits, effects, entries].concat();
        }
        let Group { candidates, winner, has_moved, .. } = &mut self.groups[group];
        candidates.push(index);
        let mut win = vec![Stmt::Assign(*winner, Expr::int(candidates.len() as i32)), set(self.has_winner, true)];
        let (mut rivals, mut claims, mut outermost_left) = (Vec::new(), Vec::new(), None);
        if let Some(domain) = transition.domain {
            rivals.extend(has_fork.then_some(*has_moved));
            claims.push(*has_moved);
            for (outer, parallel) in std::iter::successors(self.groups[group].outer, |(it, _)| self.groups[*it].outer) {
                let Group { has_moved, is_left, .. } = self.groups[outer];
                let leaves = chart.contains(domain, parallel);
                rivals.push(if leaves { has_moved } else { is_left });
                claims.extend([has_moved].into_iter().chain(leaves.then_some(is_left)));
                if leaves && chart.states[parallel].end - parallel > MOST_LEFT_FROM_REGION {
                    outermost_left = Some(outer);
                }
            }
        }
        if let Some(outer) = outermost_left {
            let leavers = &mut self.groups[outer].leavers;
            let (leaver, leavers) = leavers.get_or_insert_with(|| (self.lowerer.temporary(Type::Int), Vec::new()));
            leavers.push(index);
            win.push(Stmt::Assign(*leaver, Expr::int(leavers.len() as i32)));
            self.leavers.insert(index);
        }
        self.lowerer.draft.builder.spend(2 * claims.len());
        let rivals = rivals.into_iter().filter(|flag| self.raised.contains(flag)).map(Expr::Read);
        let is_free = fold::join(BinaryOp::Or, rivals).map_or(Expr::bool(true), fold::not);
        win.extend(claims.iter().map(|flag| set(*flag, true)));
        self.raised.extend(claims);
        code.extend(when(is_free, win));
        code
    }

    fn piece(&self, transition: usize, pass: Pass) -> Block {
        let Pieces { exits, effects, entries, .. } = &self.lowerer.pieces[transition];
        match pass {
            Pass::Exits => exits.clone(),
            Pass::Effects => effects.clone(),
            Pass::Entries => entries.clone(),
        }
    }

    fn of_winner(&self, group: usize, pass: Pass) -> Block {
        let Group { winner, candidates, .. } = &self.groups[group];
        let runs_here = |(_, transition): &(i32, &usize)| pass == Pass::Effects || !self.leavers.contains(transition);
        switch(*winner, (1..).zip(candidates).filter(runs_here).map(|(number, it)| (number, self.piece(*it, pass))))
    }

    /// Runs one piece of each winner: in document order, or for exits in the reverse.
    fn pass(&self, group: usize, pass: Pass) -> Block {
        let Group { active_fork, forks, leavers, .. } = &self.groups[group];
        let forks = forks.iter().map(|regions| {
            let mut parts: Vec<_> = regions.iter().flatten().map(|it| self.pass(*it, pass)).collect();
            if pass == Pass::Exits {
                parts.reverse();
            }
            parts.into_iter().flatten().collect()
        });
        let mut code = switch(*active_fork, (1..).zip(forks));
        if let Some((leaver, leavers)) = leavers.as_ref().filter(|_| pass != Pass::Effects) {
            code.extend(switch(*leaver, (1..).zip(leavers.iter().map(|it| self.piece(*it, pass)))));
        }
        code.extend(self.of_winner(group, pass));
        code
    }

    /// Beside a transition without a target, outer and inner ones can win together. Then the effects of an outer one
    /// come where the first active state handed the event to it. `outside` runs those around this group.
    fn ordered_effects(&mut self, group: usize, outside: &Block) -> Block {
        let own = self.of_winner(group, Pass::Effects);
        let Group { is_served, has_acted, active_fork, ref forks, .. } = self.groups[group];
        if forks.is_empty() {
            return branch(Expr::Read(is_served), own, outside.clone());
        }
        let (forks, first) = (forks.clone(), (!own.is_empty()).then(|| set(has_acted, true)));
        let once = when(fold::not(Expr::Read(has_acted)), first.into_iter().chain(own).collect());
        let nearest = self.lowerer.shared("act in", ROOT, branch(Expr::Read(is_served), once, outside.clone()));
        let mut cases = vec![(0, nearest.clone())];
        for (position, regions) in (1..).zip(forks) {
            let parts = regions.iter().map(|it| it.map_or(nearest.clone(), |it| self.ordered_effects(it, &nearest)));
            cases.push((position, parts.flatten().collect()));
        }
        switch(active_fork, cases)
    }
}
