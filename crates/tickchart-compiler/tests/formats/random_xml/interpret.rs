//! The rules of statechart XML on sets of states, with no thought of speed.

use std::collections::BTreeSet;

use super::tree::{Kind, PROPERTIES, Tree};

/// In the order of a step's phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Happening {
    Exited(usize),
    Stayed(usize),
    Passed(usize),
    /// By source and target.
    Taken(usize, usize),
    Entered(usize),
    Fault,
}

#[derive(Default)]
pub struct Machine {
    pub active: BTreeSet<usize>,
    pub properties: [bool; PROPERTIES.len()],
    pub events: BTreeSet<String>,
    /// The events that a pseudo-state on the way into the initial states waits for.
    pub awaited: BTreeSet<String>,
}

/// What going somewhere passes and enters.
type Way = Vec<Happening>;

/// A transition that can fire.
struct Candidate {
    transition: usize,
    scope: usize,
    /// Whether the scope is a parallel state that is itself left and entered.
    restarts: bool,
    way: Way,
}

struct Step<'a> {
    tree: &'a Tree,
    machine: &'a Machine,
}

impl Step<'_> {
    /// The transitions of a node whose event and property hold, in the order in which they are tried.
    fn enabled(&self, node: usize) -> Vec<usize> {
        let mut list = self.tree.nodes[node].transitions.clone();
        list.retain(|at| {
            let transition = &self.tree.transitions[*at];
            transition.event.as_ref().is_none_or(|event| self.machine.events.contains(event))
                && transition.property.is_none_or(|property| self.machine.properties[property])
        });
        list.sort_by_key(|at| self.tree.transitions[*at].priority);
        list
    }

    /// Searches from `node` for a leaf or a parallel state in `bounds` that `arrive` can enter.
    fn follow(&self, node: usize, bounds: usize, arrive: &dyn Fn(usize) -> Option<Way>) -> Option<(usize, Way)> {
        let tree = self.tree;
        if tree.nodes[node].kind == Kind::Pseudo {
            return self.enabled(node).into_iter().find_map(|at| {
                let target = tree.transitions[at].target;
                let (destination, way) = self.follow(target, bounds, arrive)?;
                Some((destination, [vec![Happening::Passed(node), Happening::Taken(node, target)], way].concat()))
            });
        } else if !tree.contains(bounds, node) {
            return None;
        }
        match tree.nodes[node].initial {
            Some(initial) => self.follow(initial, bounds, arrive),
            None => Some((node, arrive(node)?)),
        }
    }

    /// Enters a region, or the root, by its initial states.
    fn fill(&self, region: usize) -> Option<Way> {
        Some(self.follow(region, region, &|destination| self.enter(region, destination))?.1)
    }

    fn enter(&self, state: usize, destination: usize) -> Option<Way> {
        Some([vec![Happening::Entered(state)], self.enter_inside(state, destination)?].concat())
    }

    fn enter_inside(&self, state: usize, destination: usize) -> Option<Way> {
        let mut way = Way::new();
        for child in self.tree.nodes[state].children.iter().copied() {
            if self.tree.contains(child, destination) {
                way.extend(self.enter(child, destination)?);
            } else if self.tree.nodes[state].kind == Kind::Parallel {
                way.extend(self.fill(child)?);
            }
        }
        Some(way)
    }

    fn leaves(&self) -> impl Iterator<Item = usize> {
        self.machine.active.iter().copied().filter(|state| self.tree.nodes[*state].children.is_empty())
    }

    /// The innermost state around the destination and all active leaves of `source`, and whether it restarts.
    fn scope(&self, source: usize, destination: usize) -> (usize, bool) {
        let tree = self.tree;
        let leaves = || self.leaves().filter(|leaf| tree.contains(source, *leaf));
        let scope = tree.ancestors(destination).find(|state| leaves().all(|leaf| tree.contains(*state, leaf))).unwrap();
        (scope, tree.nodes[scope].kind == Kind::Parallel && scope != destination)
    }

    fn candidate(&self, transition: usize) -> Option<Candidate> {
        let (source, target) = (self.tree.transitions[transition].source, self.tree.transitions[transition].target);
        let (destination, mut way) = self.follow(target, 0, &|destination| match self.scope(source, destination) {
            (scope, true) => self.enter(scope, destination),
            (scope, false) => self.enter_inside(scope, destination),
        })?;
        way.push(Happening::Taken(source, target));
        let (scope, restarts) = self.scope(source, destination);
        Some(Candidate { transition, scope, restarts, way })
    }

    fn happenings(&self) -> Vec<Happening> {
        let tree = self.tree;
        let of_leaf = |leaf| {
            let states: Vec<_> = tree.ancestors(leaf).collect();
            states.into_iter().rev().flat_map(|state| self.enabled(state)).find_map(|at| self.candidate(at))
        };
        let mut candidates: Vec<_> = self.leaves().filter_map(of_leaf).collect();
        candidates.sort_by_key(|candidate| (tree.ancestors(candidate.scope).count(), candidate.transition));
        let mut winners: Vec<Candidate> = Vec::new();
        for candidate in candidates {
            if winners.iter().all(|winner| !tree.contains(winner.scope, candidate.scope)) {
                winners.push(candidate);
            }
        }
        let fate = |state: usize| {
            let leaves =
                |winner: &Candidate| tree.contains(winner.scope, state) && (winner.restarts || winner.scope != state);
            if winners.iter().any(leaves) { Happening::Exited(state) } else { Happening::Stayed(state) }
        };
        self.machine.active.iter().copied().map(fate).chain(winners.iter().flat_map(|it| it.way.clone())).collect()
    }
}

impl Machine {
    /// What happened, sorted within each step.
    pub fn tick(&mut self, tree: &Tree, most_steps: u32) -> Vec<Happening> {
        let mut all = Vec::new();
        if self.active.is_empty() {
            let (sent, awaited) = (std::mem::take(&mut self.events), self.awaited.clone());
            self.events = &sent & &awaited;
            let way = Step { tree, machine: self }.fill(0).unwrap_or(vec![Happening::Fault]);
            all = self.apply(tree, way);
            self.events = if self.active.is_empty() { sent } else { &sent - &awaited };
            self.events.retain(|event| tree.transitions.iter().any(|it| it.event.as_ref() == Some(event)));
            if self.active.is_empty() || self.events.is_empty() {
                return all;
            }
        }
        for _ in 0..most_steps {
            let happenings = self.apply(tree, Step { tree, machine: self }.happenings());
            all.extend(&happenings);
            if self.events.is_empty() {
                break;
            }
        }
        all
    }

    fn apply(&mut self, tree: &Tree, mut happenings: Vec<Happening>) -> Vec<Happening> {
        happenings.sort_unstable();
        self.events.clear();
        for happening in &happenings {
            let (is_change, verb, state) = match *happening {
                Happening::Exited(state) => (self.active.remove(&state), "exit", state),
                Happening::Entered(state) => (self.active.insert(state), "enter", state),
                _ => continue,
            };
            assert!(is_change);
            self.events.insert(format!("{verb}.{}", tree.path(state)));
        }
        happenings
    }
}
