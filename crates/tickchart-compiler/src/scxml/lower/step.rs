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

/// States of which at most one takes a transition: the chart, or a region, down to where regions react together.
struct Strand {
    /// The strand around it, and the `<parallel>` of that in which it lies.
    outer: Option<(usize, usize)>,
    /// Whether each active state in it has found an enabled transition.
    is_served: RegisterId,
    /// Whether a transition with a target has won in it or further in.
    has_moved: RegisterId,
    /// Whether such a winner leaves the strand's active `<parallel>`.
    is_left: RegisterId,
    has_acted: RegisterId,
    /// A position in `candidates`, from 1.
    winner: RegisterId,
    candidates: Vec<usize>,
    /// A position in `forks`, from 1.
    active_fork: RegisterId,
    /// For each `<parallel>` in it, the strand of each region that has one.
    forks: Vec<Vec<Option<usize>>>,
}

struct Step<'l, 'a> {
    lowerer: &'l mut Lowerer<'a>,
    /// For each state that has transitions to try, itself or inside: its own, and the children that have some.
    involved: BTreeMap<usize, (Vec<usize>, BTreeSet<usize>)>,
    has_targetless: bool,
    strands: Vec<Strand>,
    has_winner: RegisterId,
    /// The flags that the code so far can set.
    raised: FxHashSet<RegisterId>,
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
        let (has_winner, raised) = (self.temporary(Type::Bool), FxHashSet::default());
        let mut step = Step { lowerer: self, involved, has_targetless, strands: Vec::new(), has_winner, raised };
        let (_, mut code) = step.add_strand(None);
        code.push(set(has_winner, false));
        code.extend(step.select(ROOT, 0, false).0);
        let effects = if has_targetless {
            step.ordered_effects(0, &Block::new())
        } else {
            step.phase(0, false, |it| &it.effects)
        };
        let fire = [step.phase(0, true, |it| &it.exits), effects, step.phase(0, false, |it| &it.entries)].concat();
        code.extend(when(Expr::Read(has_winner), fire));
        self.shared("step", ROOT, code)
    }
}

impl Step<'_, '_> {
    /// Also gives the code that prepares it.
    fn add_strand(&mut self, outer: Option<(usize, usize)>) -> (usize, Block) {
        let flags @ [is_served, has_moved, is_left, has_acted] = [(); 4].map(|()| self.lowerer.temporary(Type::Bool));
        let positions @ [winner, active_fork] = [(); 2].map(|()| self.lowerer.temporary(Type::Int));
        let (candidates, forks) = Default::default();
        self.strands.push(Strand {
            outer,
            is_served,
            has_moved,
            is_left,
            has_acted,
            winner,
            candidates,
            active_fork,
            forks,
        });
        let clear = positions.map(|position| Stmt::Assign(position, Expr::int(0)));
        (self.strands.len() - 1, flags.map(|flag| set(flag, false)).into_iter().chain(clear).collect())
    }

    /// Tries the transitions in and of an active state. Also tells whether regions in it can react together.
    fn select(&mut self, state: usize, strand: usize, is_heard_outside: bool) -> (Block, bool) {
        let (own, children) = self.involved.remove(&state).unwrap_or_default();
        let (is_heard, mut has_fork) = (is_heard_outside || !own.is_empty(), false);
        // A region without transitions hands the event outwards, which matters only if the inner transition can lose
        // or the outer one can run beside it.
        let is_like_one_region = children.len() == 1 && (!is_heard || strand == 0 && !self.has_targetless);
        let is_parallel = self.lowerer.chart.is_parallel(state);
        let mut code = if children.is_empty() {
            Block::new()
        } else if is_parallel && !is_like_one_region {
            has_fork = true;
            self.fork(state, &children, strand, is_heard)
        } else {
            let mut cases = Vec::new();
            for child in &children {
                let (case, forks) = self.select(*child, strand, is_heard);
                cases.push((number(&self.lowerer.draft, *child), case));
                has_fork |= forks;
            }
            let only_region = cases.pop_if(|_| is_parallel).map(|(_, case)| case);
            only_region.unwrap_or_else(|| switch(child_register(&self.lowerer.draft, state), cases))
        };
        let tries: Vec<_> = own.iter().map(|it| (*it, self.choose(*it, strand, has_fork, is_heard_outside))).collect();
        let tries = tries.into_iter().rev().fold(Block::new(), |otherwise, (transition, chosen)| {
            let Pieces { prelude, guard, .. } = &self.lowerer.pieces[transition];
            self.lowerer.draft.builder.spend(4 + prelude.len() + guard.as_ref().map_or(0, size));
            let mut code = prelude.clone();
            code.extend(branch(guard.clone().unwrap_or(Expr::bool(true)), chosen, otherwise));
            code
        });
        let is_open = fold::not(Expr::Read(self.strands[strand].is_served));
        code.extend(if children.is_empty() { tries } else { when(is_open, tries) });
        (code, has_fork)
    }

    fn fork(&mut self, parallel: usize, involved: &BTreeSet<usize>, strand: usize, is_heard: bool) -> Block {
        let (mut code, mut regions) = (Block::new(), Vec::new());
        for child in &self.lowerer.chart.states[parallel].children {
            regions.push(involved.contains(child).then(|| {
                let (inner, prepare) = self.add_strand(Some((strand, parallel)));
                code.extend(prepare);
                code.extend(self.select(*child, inner, is_heard).0);
                inner
            }));
        }
        self.lowerer.draft.builder.spend(regions.len());
        let served = regions.iter().map(|inner| Some(Expr::Read(self.strands[(*inner)?].is_served)));
        let all_served = served.collect::<Option<Vec<_>>>().and_then(|flags| fold::join(BinaryOp::And, flags));
        let strand = &mut self.strands[strand];
        code.extend(all_served.filter(|_| is_heard).map(|all| Stmt::Assign(strand.is_served, all)));
        regions.dedup();
        strand.forks.push(regions);
        code.push(Stmt::Assign(strand.active_fork, Expr::int(strand.forks.len() as i32)));
        code
    }

    /// What happens once a transition is found to be enabled.
    fn choose(&mut self, index: usize, strand: usize, has_fork: bool, is_heard_outside: bool) -> Block {
        let (chart, transition) = (self.lowerer.chart, &self.lowerer.chart.transitions[index]);
        let is_asked = is_heard_outside || self.has_targetless;
        let mut code: Block = is_asked.then(|| set(self.strands[strand].is_served, true)).into_iter().collect();
        code.extend(self.lowerer.unsettle(transition.descriptors.is_empty() || self.lowerer.watched.states));
        if strand == 0 && !has_fork {
            let Pieces { exits, effects, entries, .. } = &self.lowerer.pieces[index];
            return [&code[..], exits, effects, entries].concat();
        }
        let Strand { candidates, winner, has_moved, .. } = &mut self.strands[strand];
        candidates.push(index);
        let mut win = vec![Stmt::Assign(*winner, Expr::int(candidates.len() as i32)), set(self.has_winner, true)];
        let (mut rivals, mut claims) = (Vec::new(), Vec::new());
        if let Some(domain) = transition.domain {
            rivals.extend(has_fork.then_some(*has_moved));
            claims.push(*has_moved);
            for (outer, parallel) in
                std::iter::successors(self.strands[strand].outer, |(it, _)| self.strands[*it].outer)
            {
                let Strand { has_moved, is_left, .. } = self.strands[outer];
                let leaves = chart.contains(domain, parallel);
                rivals.push(if leaves { has_moved } else { is_left });
                claims.extend([has_moved].into_iter().chain(leaves.then_some(is_left)));
            }
        }
        self.lowerer.draft.builder.spend(2 * claims.len());
        let rivals = rivals.into_iter().filter(|flag| self.raised.contains(flag)).map(Expr::Read);
        let is_free = fold::join(BinaryOp::Or, rivals).map_or(Expr::bool(true), fold::not);
        win.extend(claims.iter().map(|flag| set(*flag, true)));
        self.raised.extend(claims);
        code.extend(when(is_free, win));
        code
    }

    fn of_winner(&self, strand: usize, piece: fn(&Pieces) -> &Block) -> Block {
        let Strand { winner, candidates, .. } = &self.strands[strand];
        switch(*winner, (1..).zip(candidates.iter().map(|it| piece(&self.lowerer.pieces[*it]).clone())))
    }

    /// Runs one piece of each winner, in document order or the reverse.
    fn phase(&self, strand: usize, is_reversed: bool, piece: fn(&Pieces) -> &Block) -> Block {
        let forks = self.strands[strand].forks.iter().map(|regions| {
            let mut parts: Vec<_> = regions.iter().flatten().map(|it| self.phase(*it, is_reversed, piece)).collect();
            if is_reversed {
                parts.reverse();
            }
            parts.into_iter().flatten().collect()
        });
        let mut code = switch(self.strands[strand].active_fork, (1..).zip(forks));
        code.extend(self.of_winner(strand, piece));
        code
    }

    /// Beside a transition without a target, outer and inner ones can win together. Then the effects of an outer one
    /// come where the first active state handed the event to it. `outside` runs those around this strand.
    fn ordered_effects(&mut self, strand: usize, outside: &Block) -> Block {
        let own = self.of_winner(strand, |it| &it.effects);
        let Strand { is_served, has_acted, active_fork, ref forks, .. } = self.strands[strand];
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
