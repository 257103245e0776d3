//! The rules of statechart XML on sets of states, with no thought of speed.

use std::collections::BTreeSet;

use tickchart_test_support::chances::{Chance, Key, Obstacle};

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
    /// What became of the transitions, unless it is `None`.
    pub chances: Option<Vec<Chance>>,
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

    fn winners(&self) -> Vec<Candidate> {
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
        winners
    }

    fn happenings(&self) -> Vec<Happening> {
        let (tree, winners) = (self.tree, self.winners());
        let fate = |state: usize| {
            let leaves =
                |winner: &Candidate| tree.contains(winner.scope, state) && (winner.restarts || winner.scope != state);
            if winners.iter().any(leaves) { Happening::Exited(state) } else { Happening::Stayed(state) }
        };
        self.machine.active.iter().copied().map(fate).chain(winners.iter().flat_map(|it| it.way.clone())).collect()
    }

    fn key(&self, at: usize) -> Key {
        let (all, source) = (&self.tree.transitions, self.tree.transitions[at].source);
        let is_earlier = |other: &&usize| (all[**other].priority, **other) < (all[at].priority, at);
        (format!("S{source}"), self.tree.nodes[source].transitions.iter().filter(is_earlier).count())
    }

    /// `winners` fire in its place, if its event and property hold.
    fn chance(&self, at: usize, is_blocked: bool, winners: impl IntoIterator<Item = usize>) -> Chance {
        let (transition, machine) = (&self.tree.transitions[at], self.machine);
        let is_enabled = self.enabled(transition.source).contains(&at);
        let mut chance = Chance::new(
            self.key(at),
            if is_enabled { is_blocked.then_some(Obstacle::Blocked) } else { Some(Obstacle::Guard) },
        );
        chance.winners.extend(winners.into_iter().map(|winner| self.key(winner)));
        chance.values.extend(transition.event.iter().map(|it| (it.clone(), machine.events.contains(it).into())));
        chance.values.extend(transition.property.map(|it| (PROPERTIES[it].to_owned(), machine.properties[it].into())));
        chance
    }

    /// What becomes of the transitions of the states that are active, passed or entered.
    fn chances(&self, happenings: &[Happening]) -> Vec<Chance> {
        let (tree, winners, mut chances) = (self.tree, self.winners(), Vec::new());
        for happening in happenings {
            match *happening {
                Happening::Exited(state) | Happening::Stayed(state) => {
                    let is_over = |it: &&Candidate| {
                        tree.contains(it.scope, state) || tree.contains(tree.transitions[it.transition].source, state)
                    };
                    let rivals = || winners.iter().filter(is_over).map(|winner| winner.transition);
                    chances.extend(
                        tree.nodes[state]
                            .transitions
                            .iter()
                            .map(|at| self.chance(*at, self.candidate(*at).is_none(), rivals())),
                    );
                }
                Happening::Taken(pseudo, target) if tree.nodes[pseudo].kind == Kind::Pseudo => {
                    let winner =
                        self.enabled(pseudo).into_iter().find(|at| tree.transitions[*at].target == target).unwrap();
                    let chance = |at: &usize| {
                        let is_earlier = self.key(*at) < self.key(winner);
                        self.chance(*at, is_earlier, (!is_earlier).then_some(winner))
                    };
                    chances.extend(tree.nodes[pseudo].transitions.iter().map(chance));
                }
                Happening::Entered(state) => {
                    chances.extend(
                        tree.nodes[state]
                            .transitions
                            .iter()
                            .map(|at| Chance::new(self.key(*at), [Obstacle::JustEntered])),
                    );
                }
                _ => {}
            }
        }
        chances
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
        let chances = self.chances.is_some().then(|| Step { tree, machine: self }.chances(&happenings));
        self.chances.iter_mut().zip(chances).for_each(|(all, more)| all.extend(more));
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
