//! Schedules branches that have to take turns: takes them apart as far as they touch contested variables, orders
//! the pieces, and puts the pieces back under their conditions.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tickchart_program::{Block, Expr, RegisterId, Stmt, Type};

use super::access::{Claim, contests};
use super::emit::{Emitter, Problem};
use super::graph::Graph;
use super::{Access, Key, Node, NodeId};

/// One more condition on top of an outer guard: that a temporary has a value, with a bool as 0 or 1.
struct Guard {
    outer: Option<usize>,
    temporary: RegisterId,
    value: i32,
}

enum Piece {
    Whole(NodeId),
    Statement(Stmt),
}

/// Where a piece stands: under which guard, and after which node of the graph.
#[derive(Clone, Copy)]
struct Position {
    guard: Option<usize>,
    after: usize,
}

#[derive(Default)]
struct Pieces {
    graph: Graph,
    by_node: BTreeMap<usize, (Option<usize>, Piece)>,
    guards: Vec<Guard>,
    /// The accesses so far, with their nodes in the graph.
    accesses: Vec<(Access, usize)>,
    /// For each landing being taken apart, its jumps' targets, each with a flag and the nodes that set it.
    landings: Vec<BTreeMap<NodeId, (RegisterId, Vec<usize>)>>,
    flags: Vec<RegisterId>,
    keep_written_order: bool,
}

impl Pieces {
    fn add(&mut self, piece: Piece, accesses: &[Access], at: Position) -> usize {
        let node = self.graph.task(&[at.after]);
        self.by_node.insert(node, (at.guard, piece));
        self.accesses.extend(accesses.iter().map(|access| (*access, node)));
        node
    }

    fn guard(&mut self, outer: Option<usize>, temporary: RegisterId, value: i32) -> Option<usize> {
        self.guards.push(Guard { outer, temporary, value });
        Some(self.guards.len() - 1)
    }
}

impl Emitter<'_> {
    pub(super) fn interleave(&mut self, branches: &[NodeId], out: &mut Block) {
        for keep_written_order in [true, false] {
            let mut pieces = Pieces { keep_written_order, ..Pieces::default() };
            let start = Position { guard: None, after: pieces.graph.hub(&[]) };
            self.split_parallel(branches, &FxHashSet::default(), start, &mut pieces);
            self.builder.spend(pieces.graph.len() / 2);
            let order = pieces.graph.sweep();
            if self.must_stop() {
                return;
            } else if order.len() == pieces.by_node.len() {
                return self.reassemble(&order, pieces, out);
            } else if !keep_written_order {
                self.problems.push(Problem::Cycle(pieces.graph.cycle()));
            }
        }
    }

    /// Like [`split`](Self::split), and adds the data dependencies between the branches.
    fn split_parallel(
        &mut self,
        branches: &[NodeId],
        outer: &FxHashSet<Key>,
        at: Position,
        pieces: &mut Pieces,
    ) -> usize {
        let own: FxHashSet<Key> = contests(&mut self.claims(branches)).map(|contest| contest[0].access.key).collect();
        let contested: FxHashSet<Key> = outer.union(&own).copied().collect();
        let (mut claims, mut ends) = (Vec::new(), Vec::new());
        for (branch, id) in branches.iter().enumerate() {
            let first = pieces.accesses.len();
            ends.push(self.split(*id, &contested, at, pieces));
            let accesses = pieces.accesses[first..].iter().filter(|(access, _)| own.contains(&access.key));
            claims.extend(accesses.map(|&(access, node)| Claim { access, branch, node }));
            self.builder.spend((pieces.accesses.len() - first + contested.len()) / 16);
        }
        self.builder.spend(claims.len());
        pieces.graph.order_claims(&mut claims, pieces.keep_written_order);
        pieces.graph.hub(&ends)
    }

    /// Adds the pieces of a node, and returns the node of the graph that comes after them all.
    fn split(&mut self, id: NodeId, contested: &FxHashSet<Key>, at: Position, pieces: &mut Pieces) -> usize {
        self.builder.spend(1);
        if id == NodeId::EMPTY || self.must_stop() {
            return at.after;
        }
        let accesses: Vec<Access> =
            self.summaries.of(id).iter().filter(|access| contested.contains(&access.key)).copied().collect();
        match self.flow.node(id) {
            _ if accesses.is_empty() => pieces.add(Piece::Whole(id), &[], at),
            Node::Step(_) | Node::While(..) => pieces.add(Piece::Whole(id), &accesses, at),
            Node::Sequence(_) | Node::Shared(..) => {
                let parts = self.flow.parts(id).iter();
                parts.fold(at.after, |after, part| self.split(*part, contested, Position { after, ..at }, pieces))
            }
            Node::If(condition, _) => self.split_choice(id, condition, &[1, 0], contested, at, pieces),
            Node::Switch(value, values, _) => self.split_choice(id, value, values, contested, at, pieces),
            Node::Parallel(branches) => self.split_parallel(branches, contested, at, pieces),
            Node::Jump(target) => {
                let Some(mut landing) = pieces.landings.pop() else {
                    return self.split(*target, contested, at, pieces);
                };
                let (flag, setters) = landing.entry(*target).or_insert_with(|| {
                    pieces.flags.push(self.builder.temporary(Type::Bool));
                    (pieces.flags[pieces.flags.len() - 1], Vec::new())
                });
                let node = pieces.add(Piece::Statement(Stmt::Assign(*flag, Expr::bool(true))), &[], at);
                setters.push(node);
                pieces.landings.push(landing);
                node
            }
            Node::Landing(body) => {
                pieces.landings.push(BTreeMap::new());
                let mut ends = vec![self.split(*body, contested, at, pieces)];
                // A jump leads to a lower id, so the highest target has had all its jumps.
                while let Some((target, (flag, setters))) = pieces.landings.last_mut().and_then(BTreeMap::pop_last) {
                    let at = Position { guard: pieces.guard(at.guard, flag, 1), after: pieces.graph.hub(&setters) };
                    ends.push(self.split(target, contested, at, pieces));
                }
                pieces.landings.pop();
                pieces.graph.hub(&ends)
            }
        }
    }

    fn split_choice(
        &mut self,
        id: NodeId,
        subject: &Expr,
        values: &[i32],
        contested: &FxHashSet<Key>,
        at: Position,
        pieces: &mut Pieces,
    ) -> usize {
        let temporary = self.builder.temporary(self.builder.type_of(subject));
        let reads = self.summaries.own(self.flow, id);
        let after = pieces.add(Piece::Statement(Stmt::Assign(temporary, subject.clone())), &reads, at);
        let mut ends = vec![after];
        for (value, part) in values.iter().zip(self.flow.parts(id)) {
            let guard = pieces.guard(at.guard, temporary, *value);
            ends.push(self.split(*part, contested, Position { guard, after }, pieces));
        }
        pieces.graph.hub(&ends)
    }

    fn reassemble(&mut self, order: &[usize], mut pieces: Pieces, out: &mut Block) {
        out.extend(pieces.flags.iter().map(|flag| Stmt::Assign(*flag, Expr::bool(false))));
        for (guard, piece) in order.iter().filter_map(|node| pieces.by_node.remove(node)) {
            let mut statements = Vec::new();
            match piece {
                Piece::Whole(id) => self.emit(id, &mut statements),
                Piece::Statement(statement) => statements.push(statement),
            }
            if statements.is_empty() {
                continue;
            }
            let guards: Vec<usize> = std::iter::successors(guard, |guard| pieces.guards[*guard].outer).collect();
            self.builder.spend(guards.len() / 4);
            let mut block = &mut *out;
            for guard in guards.into_iter().rev().map(|guard| &pieces.guards[guard]) {
                block = guarded_block(block, guard, self.builder.type_of(&Expr::Read(guard.temporary)));
            }
            block.extend(statements);
        }
    }
}

/// The block at the end of `block` that runs under `guard`; the one that is there already, if there is one.
fn guarded_block<'b>(block: &'b mut Block, guard: &Guard, ty: Type) -> &'b mut Block {
    let subject = Expr::Read(guard.temporary);
    if !matches!(block.last(), Some(Stmt::If(last, ..) | Stmt::Switch(last, _)) if *last == subject) {
        block.push(if ty == Type::Bool { Stmt::If(subject, vec![], vec![]) } else { Stmt::Switch(subject, vec![]) });
    }
    match block.last_mut() {
        Some(Stmt::If(_, then, _)) if guard.value == 1 => then,
        Some(Stmt::If(_, _, otherwise)) => otherwise,
        Some(Stmt::Switch(_, cases)) => {
            let index = cases.binary_search_by_key(&guard.value, |(value, _)| *value).unwrap_or_else(|index| {
                cases.insert(index, (guard.value, Vec::new()));
                index
            });
            &mut cases[index].1
        }
        _ => unreachable!("the last statement was just made a choice"),
    }
}
