//! Looks for a run that an automaton accepts: a path into a cycle that meets every acceptance set.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::automaton::{AcceptanceSets, Automaton};
use super::{Branch, Edge, Explorer, Label, Lists, Path, Stop, edges_to};

/// With the table that finds it and the search for cycles.
const BYTES_PER_NODE: usize = 120;

/// A state of the chart with one of the automaton.
#[derive(Clone, Copy)]
struct Node {
    state: u32,
    obligations: u32,
    parent: u32,
    label: Label,
}

#[derive(Clone, Copy)]
struct Move {
    to: u32,
    sets: AcceptanceSets,
    label: Label,
}

struct Product {
    nodes: Vec<Node>,
    moves: Lists<Move>,
}

pub fn search(explorer: &mut Explorer<'_, '_>, mut automaton: Automaton) -> Result<Option<Path>, Stop> {
    let mut product =
        Product { nodes: vec![Node { state: 0, obligations: 0, parent: 0, label: 0 }], moves: Lists::new() };
    let mut numbers = FxHashMap::from_iter([((0, 0), 0)]);
    let (mut ticks, mut lists) = (Lists::new(), FxHashMap::default());
    let (mut edges, mut moves, mut next_look) = (Vec::new(), Vec::new(), 4096);

    while let Some(&Node { state, obligations, .. }) = product.nodes.get(product.moves.len()) {
        explorer.other_bytes =
            product.nodes.len() * BYTES_PER_NODE + product.moves.bytes() + ticks.bytes() + automaton.bytes();
        let mut outcome = if explorer.other_bytes > explorer.budget.memory { Err(Stop::Memory) } else { Ok(()) };
        if !lists.contains_key(&state) && outcome.is_ok() {
            outcome = explorer.expand(state, |branch| {
                edges.extend(if let Branch::Run { edge, .. } = branch { edge } else { None });
                true
            });
            edges.sort_unstable();
            edges.dedup();
            lists.insert(state, ticks.len() as u32);
            ticks.push(edges.drain(..));
        }
        if outcome.is_err() || product.moves.len() == next_look {
            next_look *= 4;
            if let Some(path) = product.lasso(explorer, &automaton) {
                return Ok(Some(path));
            }
            outcome?;
        }

        let parent = product.moves.len() as u32;
        for &Edge { target, label } in ticks.get(lists[&state]) {
            for &(obligations, sets) in automaton.moves(obligations, label)? {
                let to = *numbers.entry((target, obligations)).or_insert_with(|| {
                    product.nodes.push(Node { state: target, obligations, parent, label });
                    product.nodes.len() as u32 - 1
                });
                moves.push(Move { to, sets, label });
            }
        }
        let done = moves.iter().find(|step| automaton.is_done(product.nodes[step.to as usize].obligations));
        if let Some(done) = done.filter(|_| !automaton.has_fairness()) {
            return Ok(Some(explorer.path(&product.stem(done.to), None)));
        }
        product.moves.push(moves.drain(..));
    }
    Ok(product.lasso(explorer, &automaton))
}

impl Product {
    fn stem(&self, last: u32) -> Vec<Edge> {
        edges_to(last, |node| {
            let Node { state, parent, label, .. } = self.nodes[node as usize];
            (parent, Edge { target: state, label })
        })
    }

    /// The lasso with the shortest stem among the nodes so far.
    fn lasso(&self, explorer: &mut Explorer<'_, '_>, automaton: &Automaton) -> Option<Path> {
        let (components, all) = (self.components(), automaton.all_sets());
        let mut kept = vec![None; self.nodes.len()];
        for (node, component) in components.iter().enumerate() {
            for step in self.moves.get(node as u32).iter().filter(|step| components[step.to as usize] == *component) {
                *kept[*component as usize].get_or_insert(0) |= step.sets;
            }
        }
        let entry = components.iter().position(|component| kept[*component as usize] == Some(all))? as u32;
        let mut edges = self.stem(entry);
        let (loop_start, mut at, mut missing) = (edges.len(), entry, all);
        while missing != 0 || at != entry || edges.len() == loop_start {
            let is_wanted = |step: &Move| if missing == 0 { step.to == entry } else { step.sets & missing != 0 };
            for step in self.nearest(at, &components, is_wanted)? {
                edges.push(Edge { target: self.nodes[step.to as usize].state, label: step.label });
                (at, missing) = (step.to, missing & !step.sets);
            }
        }
        Some(explorer.path(&edges, Some(loop_start)))
    }

    /// The fewest moves inside a component of which the last is wanted.
    fn nearest(&self, from: u32, components: &[u32], is_wanted: impl Fn(&Move) -> bool) -> Option<Vec<Move>> {
        let (mut parents, mut pending) = (FxHashMap::<u32, (u32, &Move)>::default(), VecDeque::from([from]));
        let is_inside = |step: &&Move| components[step.to as usize] == components[from as usize];
        while let Some(mut node) = pending.pop_front() {
            let steps = self.moves.get(node).iter().filter(is_inside);
            // One that meets most acceptance sets and closes the loop saves further rounds.
            let wanted = steps.clone().filter(|step| is_wanted(step));
            if let Some(last) = wanted.max_by_key(|step| (step.sets.count_ones(), step.to == from)) {
                let mut moves = vec![*last];
                while let Some((parent, step)) = parents.get(&node) {
                    moves.push(**step);
                    node = *parent;
                }
                moves.reverse();
                return Some(moves);
            }
            for step in steps.filter(|step| step.to != from) {
                parents.entry(step.to).or_insert_with(|| {
                    pending.push_back(step.to);
                    (node, step)
                });
            }
        }
        None
    }

    /// For each node, one node of its strongly connected component, by Tarjan's algorithm.
    fn components(&self) -> Vec<u32> {
        const NONE: u32 = u32::MAX;
        let count = self.nodes.len();
        let (mut order, mut lowest, mut components) = (vec![NONE; count], vec![0; count], vec![NONE; count]);
        let (mut open, mut calls, mut visited) = (Vec::new(), vec![(0u32, 0u32)], 0);
        while let Some((id, next)) = calls.pop() {
            let (node, moves) = (id as usize, self.moves.get(id));
            if next == 0 {
                (order[node], lowest[node], visited) = (visited, visited, visited + 1);
                open.push(node);
            } else if components[moves[next as usize - 1].to as usize] == NONE {
                lowest[node] = lowest[node].min(lowest[moves[next as usize - 1].to as usize]);
            }
            if let Some(step) = moves.get(next as usize) {
                calls.push((id, next + 1));
                calls.extend((order[step.to as usize] == NONE).then_some((step.to, 0)));
            } else if lowest[node] == order[node] {
                while let Some(member) = open.pop_if(|member| order[*member] >= order[node]) {
                    components[member] = id;
                }
            }
        }
        components
    }
}
