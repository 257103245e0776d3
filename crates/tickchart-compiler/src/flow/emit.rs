//! Turns the flow into routines.

use rustc_hash::FxHashMap;
use tickchart_program::{Block, RoutineId, Stmt};

use super::access::{Claim, Summaries, conflict, contests};
use super::graph::Graph;
use super::{Access, Flow, Node, NodeId};
use crate::Span;
use crate::builder::{Builder, size};

/// Why there is no order.
#[derive(Debug)]
pub enum Problem {
    /// Two concurrent writes whose result depends on which comes first.
    Conflict([Access; 2]),
    /// Pairs of concurrent accesses. In each the second waits for the first, and leads on to the next pair.
    Cycle(Vec<[Access; 2]>),
}

/// The routine of each node that was asked for.
#[derive(Debug, Default)]
pub struct Schedule {
    pub routines: FxHashMap<NodeId, RoutineId>,
    pub problems: Vec<Problem>,
}

pub(super) struct Emitter<'a> {
    pub flow: &'a Flow,
    pub summaries: Summaries,
    pub builder: &'a mut Builder,
    pub problems: Vec<Problem>,
    /// The nodes that must become routines.
    needed: Vec<bool>,
}

/// Makes a routine of each of `roots`. If `builder` is in excess afterwards, the result is incomplete.
pub fn schedule(flow: &Flow, builder: &mut Builder, roots: impl IntoIterator<Item = NodeId>) -> Schedule {
    let Some(summaries) = Summaries::new(flow, builder) else { return Schedule::default() };
    let mut emitter =
        Emitter { flow, summaries, builder, problems: Vec::new(), needed: vec![false; flow.entries.len()] };
    roots.into_iter().for_each(|root| emitter.needed[root.index()] = true);
    for branches in &flow.rivals {
        let mut claims = emitter.claims(branches);
        let contests =
            contests(&mut claims).filter(|contest| !flow.last_write_wins.contains(&contest[0].access.key.register));
        emitter.problems.extend(contests.filter_map(conflict).map(Problem::Conflict));
    }

    // Going down finds the shared nodes that are still run whole; going up numbers them after their parts.
    let mut bodies = Vec::new();
    for id in (0..flow.entries.len() as u32).rev().map(NodeId) {
        if emitter.needed[id.index()] {
            let (name, body) = match flow.node(id) {
                Node::Shared(name, body) => (name.as_str(), *body),
                _ => ("nothing", id),
            };
            bodies.push((id, name, emitter.block(body)));
        }
    }
    let mut routines = FxHashMap::default();
    for (id, name, mut body) in bodies.into_iter().rev() {
        link(&mut body, &routines);
        routines.insert(id, emitter.builder.routine(name, body));
    }
    Schedule { routines, problems: emitter.problems }
}

/// Replaces the node's id in each [`Stmt::Run`] by its routine's.
fn link(block: &mut Block, routines: &FxHashMap<NodeId, RoutineId>) {
    for statement in block {
        match statement {
            Stmt::Run(id) => *id = routines[&NodeId(id.0)],
            Stmt::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|inner| link(inner, routines)),
            Stmt::Switch(_, cases) => cases.iter_mut().for_each(|(_, inner)| link(inner, routines)),
            Stmt::While(_, body, _) => link(body, routines),
            _ => {}
        }
    }
}

impl Emitter<'_> {
    pub fn must_stop(&self) -> bool {
        self.builder.excess(Span::default()).is_some()
    }

    fn block(&mut self, id: NodeId) -> Block {
        let mut block = Vec::new();
        self.emit(id, &mut block);
        block
    }

    pub fn emit(&mut self, id: NodeId, out: &mut Block) {
        if self.must_stop() {
            return;
        }
        match self.flow.node(id) {
            Node::Step(statements) => {
                self.builder.spend(statements.len() + self.flow.entries[id.index()].accesses.len());
                out.extend_from_slice(statements);
            }
            Node::Sequence(_) | Node::Jump(_) | Node::Landing(_) => {
                self.flow.parts(id).iter().for_each(|part| self.emit(*part, out));
            }
            Node::If(condition, [then, otherwise]) => {
                self.builder.spend(size(condition));
                out.push(Stmt::If(condition.clone(), self.block(*then), self.block(*otherwise)));
            }
            Node::Switch(value, values, cases) => {
                let cases = values.iter().zip(cases).map(|(value, case)| (*value, self.block(*case))).collect();
                out.push(Stmt::Switch(value.clone(), cases));
            }
            Node::While(condition, body, fault) => out.push(Stmt::While(condition.clone(), self.block(*body), *fault)),
            Node::Parallel(branches) => self.parallel(branches, out),
            Node::Shared(..) => {
                self.needed[id.index()] = true;
                out.push(Stmt::Run(RoutineId(id.0)));
            }
        }
    }

    /// The accesses of whole branches, each branch being its own node in a graph.
    pub fn claims(&self, branches: &[NodeId]) -> Vec<Claim> {
        let of_branch = |(branch, id): (usize, &NodeId)| {
            self.summaries.of(*id).iter().map(move |access| Claim { access: *access, branch, node: branch })
        };
        branches.iter().enumerate().flat_map(of_branch).collect()
    }

    fn parallel(&mut self, branches: &[NodeId], out: &mut Block) {
        let mut graph = Graph::default();
        for _ in branches {
            graph.task(&[]);
        }
        graph.order_claims(&mut self.claims(branches), true);

        // Whole branches come off the front and the back. What is left over has to take turns.
        let mut is_placed = vec![false; branches.len()];
        let front = graph.sweep();
        let mut back = if front.len() == branches.len() { Vec::new() } else { graph.reversed().sweep() };
        front.iter().for_each(|branch| is_placed[*branch] = true);
        back.retain(|branch| !std::mem::replace(&mut is_placed[*branch], true));
        let tangled: Vec<NodeId> =
            branches.iter().zip(&is_placed).filter(|(_, placed)| !**placed).map(|(id, _)| *id).collect();

        front.iter().for_each(|branch| self.emit(branches[*branch], out));
        if !tangled.is_empty() {
            self.interleave(&tangled, out);
            back.sort_unstable();
            let rest: Vec<NodeId> = back.iter().map(|branch| branches[*branch]).collect();
            self.parallel(&rest, out);
        }
    }
}
