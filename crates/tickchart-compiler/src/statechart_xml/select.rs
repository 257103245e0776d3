//! The first half of a step: which transitions fire.
//!
//! Each active leaf takes the outermost open transition above it, and proposes it to its *scope*: the innermost state
//! around both the leaf and the destination. A scope keeps the proposal that is first in the document, and a scope
//! that has one hides the scopes inside it. All leaves under a transition's source take that transition, and the
//! widest of their scopes covers the others, so only that one is proposed.

use std::collections::BTreeMap;
use std::rc::Rc;

use tickchart_program::{BinaryOp, Block, Expr, RegisterId, Stmt, Type};

use super::interface::Interface;
use super::routes::{Context, Route, Routes, both};
use super::tree::{Kind, NodeId, ROOT, Tree};
use crate::draft::{Draft, branch, set, switch, when};
use crate::report::Report;
use crate::{Diagnostic, fold};

/// A transition, by its position in the document, and one of its destinations.
pub type Move = (usize, NodeId);

/// A state to which transitions are proposed.
pub struct Scope {
    /// The rank of the best proposal, or 0.
    pub winner: RegisterId,
    /// For a parallel state: whether that proposal crosses between its regions.
    pub restarts: Option<RegisterId>,
    /// The last in the document has rank 1.
    pub moves: Vec<Move>,
}

pub struct Selection {
    pub scopes: BTreeMap<NodeId, Scope>,
    /// For each transition that can be taken, its route.
    pub routes: Vec<Option<Rc<Route>>>,
    /// Writes the winner of each active scope that is not hidden.
    pub code: Block,
}

pub fn select(
    tree: &Tree,
    interface: &Interface,
    routes: &mut Routes<'_>,
    draft: &mut Draft<'_>,
    report: &mut Report,
) -> Result<Selection, Diagnostic> {
    let mut selection =
        Selection { scopes: BTreeMap::new(), routes: vec![None; tree.transitions.len()], code: Block::new() };
    // For each state, the transition of it or around it that is taken in every step.
    let mut certain: Vec<Option<usize>> = Vec::new();
    for (source, node) in tree.nodes.iter().enumerate() {
        let mut blocker = node.parent.and_then(|parent| certain[parent]);
        for index in node.transitions.iter().copied().filter(|_| node.kind != Kind::Pseudo) {
            let transition = &tree.transitions[index];
            let route = routes.follow(transition.target, Context::leaving(tree, source), draft)?;
            let never = Diagnostic::warning("never-taken", "this transition is never taken", transition.span);
            if let Some(blocker) = blocker {
                let never = never.also(tree.transitions[blocker].span, "this one is tried first, and is always taken");
                report.push(never.help("outer states come first, then lower priorities; give the other a `cond`"));
            } else if route.is_open == Expr::bool(false) {
                report.push(never.help("each way from its target ends in a pseudo-state with no way on"));
            } else {
                let guard = both(interface.edges[index].guard.clone(), route.is_open.clone());
                blocker = (guard == Expr::bool(true)).then_some(index);
                for destination in route.destinations.iter().copied() {
                    selection.add_move(tree, (index, destination), draft)?;
                }
                selection.routes[index] = Some(route);
            }
        }
        certain.push(blocker);
    }
    for (span, region) in routes.escapes.iter().copied() {
        let message = format!("this way is closed while `{}` is entered beside other regions", tree.name(region));
        report.push(Diagnostic::warning("never-taken", message, span).help("a region must start inside itself"));
    }
    selection.scopes.values_mut().for_each(|scope| scope.moves.sort_unstable_by(|a, b| b.cmp(a)));
    let mut writer = Writer { tree, interface, selection: &selection, destination: routes.destination, draft };
    selection.code = writer.state(ROOT);
    Ok(selection)
}

/// The scopes that a move can have, outermost first. It has the first one whose active child does not lead to the
/// destination, or else the last.
fn scopes_of(tree: &Tree, (transition, destination): Move) -> impl Iterator<Item = NodeId> {
    let around = tree.ancestors(tree.transitions[transition].source).find(|node| tree.contains(*node, destination));
    let is_from_above = around == Some(tree.transitions[transition].source);
    std::iter::successors(around, move |scope| {
        let goes_on = is_from_above && *scope != destination && tree.nodes[*scope].kind == Kind::State;
        goes_on.then(|| tree.child_towards(*scope, destination))
    })
}

impl Selection {
    fn add_move(&mut self, tree: &Tree, proposal: Move, draft: &mut Draft<'_>) -> Result<(), Diagnostic> {
        draft.builder.spend(tree.nodes[tree.transitions[proposal.0].source].depth >> 3);
        for node in scopes_of(tree, proposal) {
            draft.builder.spend(8);
            let scope = self.scopes.entry(node).or_insert_with(|| Scope {
                winner: draft.builder.temporary(Type::Int),
                restarts: (tree.nodes[node].kind == Kind::Parallel).then(|| draft.builder.temporary(Type::Bool)),
                moves: Vec::new(),
            });
            scope.moves.push(proposal);
        }
        draft.excess().map_or(Ok(()), Err)
    }
}

/// Runs `inside` for each active child of a state.
pub fn for_active_children(
    tree: &Tree,
    interface: &Interface,
    draft: &Draft<'_>,
    node: NodeId,
    inside: Vec<Block>,
) -> Block {
    match draft.state(interface.states[node]).regions[..] {
        [region] if inside.len() > 1 => {
            let numbers = tree.nodes[node].children.iter().map(|child| draft.state(interface.states[*child]).number);
            switch(draft.region(region).register, numbers.zip(inside))
        }
        _ => inside.concat(),
    }
}

struct Writer<'a, 'd> {
    tree: &'a Tree,
    interface: &'a Interface,
    selection: &'a Selection,
    destination: RegisterId,
    draft: &'a mut Draft<'d>,
}

impl Writer<'_, '_> {
    fn clear(&self, node: NodeId) -> Block {
        self.selection.scopes.get(&node).map(|scope| Stmt::Assign(scope.winner, Expr::int(0))).into_iter().collect()
    }

    fn state(&mut self, node: NodeId) -> Block {
        let (tree, interface) = (self.tree, self.interface);
        let inside = tree.nodes[node].children.iter().map(|child| self.state(*child)).collect();
        let mut code = for_active_children(tree, interface, self.draft, node, inside);
        for index in tree.nodes[node].transitions.iter().copied().rev() {
            let Some(route) = &self.selection.routes[index] else { continue };
            let propose = match route.destinations[..] {
                [only] => self.propose((index, only)),
                _ => {
                    let cases = route.destinations.iter().map(|to| (*to as i32, self.propose((index, *to))));
                    let cases: Vec<_> = cases.collect();
                    [route.choose.clone(), switch(self.destination, cases)].concat()
                }
            };
            code = branch(both(interface.edges[index].probed_guard.clone(), route.is_open.clone()), propose, code);
        }
        let code = self.clear(node).into_iter().chain(code).collect();
        self.draft.shared("select in", interface.states[node], code)
    }

    fn propose(&mut self, proposal @ (transition, destination): Move) -> Block {
        let (tree, source) = (self.tree, self.tree.transitions[transition].source);
        let scopes: Vec<NodeId> = scopes_of(tree, proposal).collect();
        let mut inner: Option<(NodeId, Block)> = None;
        for node in scopes.into_iter().rev() {
            let scope = &self.selection.scopes[&node];
            let rank = Expr::int(1 + scope.moves.partition_point(|other| *other > proposal) as i32);
            let mut code = vec![Stmt::Assign(scope.winner, rank.clone())];
            code.extend(scope.restarts.map(|restarts| set(restarts, node != destination)));
            // Only another region can have made a proposal already.
            if tree.nodes[source].home > node {
                code = when(Expr::Read(scope.winner).binary(BinaryOp::Less, rank), code);
            }
            if let Some((child, deeper)) = inner {
                let child = self.draft.state(self.interface.states[child]);
                let is_active =
                    child.parent.map(|region| fold::equals(self.draft.region(region).register, child.number));
                let deeper = self.clear(node).into_iter().chain(deeper).collect();
                code = branch(is_active.unwrap_or(Expr::bool(false)), deeper, code);
            }
            inner = Some((node, code));
        }
        inner.map(|(_, code)| code).unwrap_or_default()
    }
}
