//! Follows a target through pseudo-states and initial states.
//!
//! A route ends at a *destination*: a leaf, or a parallel state, whose regions have routes of their own. It is open
//! only if all of those are, and also those of the regions beside it that it enters on the way.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tickchart_program::{BinaryOp, Block, Expr, Mark, RegisterId, Stmt, Type};

use super::interface::Interface;
use super::tree::{Kind, NodeId, ROOT, Tree};
use crate::draft::{Draft, branch, siblings};
use crate::{Diagnostic, Span, fold, limits};

/// All that a route depends on beside its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Context {
    /// The innermost region that the route starts in. A parallel state that has both this and the destination in one
    /// region is not entered.
    home: NodeId,
    /// Whether the route enters that region beside others, and so must end in it.
    is_confined: bool,
}

impl Context {
    pub const CHART: Self = Self { home: ROOT, is_confined: false };

    pub fn leaving(tree: &Tree, source: NodeId) -> Self {
        Self { home: tree.nodes[source].home, is_confined: false }
    }

    pub const fn filling(region: NodeId) -> Self {
        Self { home: region, is_confined: true }
    }
}

pub struct Route {
    /// A constant, or a temporary that [`Routes::tests`] writes.
    pub is_open: Expr,
    /// Ascending.
    pub destinations: Vec<NodeId>,
    /// If the route is open, writes its destination to [`Routes::destination`].
    pub choose: Block,
    /// Reports the pseudo-states and transitions on the way.
    pub pass: Block,
}

impl Route {
    pub fn is_always_open(&self) -> bool {
        self.is_open == Expr::bool(true)
    }
}

pub struct Routes<'a> {
    tree: &'a Tree,
    interface: &'a Interface,
    /// `None` while it is being followed.
    known: FxHashMap<(NodeId, Context), Option<Rc<Route>>>,
    /// For each region, whether the regions beside it can be entered.
    beside: FxHashMap<NodeId, Expr>,
    /// By a parallel state and a group of its regions, whether those can be entered.
    groups: FxHashMap<(NodeId, Range<usize>), Expr>,
    /// The nodes being followed, each with the name that leads on from it.
    trail: Vec<(NodeId, Span)>,
    tests: Block,
    pub destination: RegisterId,
    /// Targets that lie outside the region that is being entered, each with that region.
    pub escapes: Vec<(Span, NodeId)>,
}

type Followed<T = Rc<Route>> = Result<T, Diagnostic>;

impl<'a> Routes<'a> {
    pub fn new(tree: &'a Tree, interface: &'a Interface, draft: &mut Draft<'_>) -> Self {
        let (known, beside, groups, trail, tests, escapes) = Default::default();
        let destination = draft.builder.temporary(Type::Int);
        Self { tree, interface, known, beside, groups, trail, tests, destination, escapes }
    }

    /// Works out which routes are open. It must run before the rest of a step.
    pub fn tests(&self) -> Block {
        self.tests.clone()
    }

    /// The pseudo-states followed so far that can be closed, in document order.
    pub fn closable_pseudo_states(&self) -> Vec<NodeId> {
        let closable = self.known.iter().filter(|(_, route)| route.as_ref().is_some_and(|it| !it.is_always_open()));
        let mut nodes: Vec<_> = closable.map(|((node, _), _)| *node).collect();
        nodes.retain(|node| self.tree.nodes[*node].kind == Kind::Pseudo);
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// The guards of the pseudo-states followed so far.
    pub fn guards(&self) -> impl Iterator<Item = &Expr> {
        let nodes = self.known.keys().map(|(node, _)| &self.tree.nodes[*node]).filter(|node| node.kind == Kind::Pseudo);
        nodes.flat_map(|node| &node.transitions).map(|index| &self.interface.edges[*index].guard)
    }

    /// The route into a region, if it has been followed.
    pub fn filling(&self, region: NodeId) -> Option<&Route> {
        self.known.get(&(region, Context::filling(region)))?.as_deref()
    }

    pub fn follow(&mut self, node: NodeId, context: Context, draft: &mut Draft<'_>) -> Followed {
        match self.known.get(&(node, context)) {
            Some(Some(route)) => return Ok(Rc::clone(route)),
            Some(None) => return Err(self.cycle(node)),
            None => self.known.insert((node, context), None),
        };
        draft.excess().map_or(Ok(()), Err)?;
        let route = match (self.tree.nodes[node].kind, self.tree.nodes[node].initial) {
            (Kind::Pseudo, _) => self.fork(node, context, draft)?,
            (_, Some((initial, span))) => self.step(node, span, initial, context, draft)?,
            _ => self.arrive(node, context, draft)?,
        };
        self.known.insert((node, context), Some(Rc::clone(&route)));
        Ok(route)
    }

    /// Follows `to`, which `from` names at `span`.
    fn step(&mut self, from: NodeId, span: Span, to: NodeId, context: Context, draft: &mut Draft<'_>) -> Followed {
        if self.trail.len() > limits::CHAIN {
            let message = format!("more than {} pseudo-states and initial states follow each other", limits::CHAIN);
            return Err(Diagnostic::error("limit", message, span));
        }
        self.trail.push((from, span));
        let route = self.follow(to, context, draft)?;
        self.trail.pop();
        Ok(route)
    }

    fn cycle(&self, node: NodeId) -> Diagnostic {
        const SHOWN: usize = 8;
        let cycle = &self.trail[self.trail.iter().rposition(|(from, _)| *from == node).unwrap_or(0)..];
        let names: Vec<_> = cycle.iter().take(SHOWN).map(|(from, _)| format!("`{}`", self.tree.name(*from))).collect();
        let more = if cycle.len() > SHOWN { " → …" } else { "" };
        let message = format!("this goes round for ever: {}{more} → `{}`", names.join(" → "), self.tree.name(node));
        let last = cycle.last().map_or(self.tree.nodes[node].id.span, |(_, span)| *span);
        let error = Diagnostic::error("recursion", message, last).help("each way must end in a state; break the cycle");
        cycle.iter().rev().skip(1).take(SHOWN).fold(error, |error, (_, span)| error.also(*span, ""))
    }

    /// A condition that costs nothing to copy.
    fn test(&mut self, condition: Expr, draft: &mut Draft<'_>) -> Expr {
        if let Expr::Constant(_) | Expr::Read(_) = condition {
            return condition;
        }
        let flag = draft.builder.temporary(Type::Bool);
        self.tests.push(Stmt::Assign(flag, condition));
        Expr::Read(flag)
    }

    fn fork(&mut self, pseudo: NodeId, context: Context, draft: &mut Draft<'_>) -> Followed {
        let (tree, state) = (self.tree, self.interface.states[pseudo]);
        let mut branches = Vec::new();
        for index in &tree.nodes[pseudo].transitions {
            let (edge, transition) = (&self.interface.edges[*index], &tree.transitions[*index]);
            let is_state = tree.nodes[transition.target].kind != Kind::Pseudo;
            if context.is_confined && is_state && !tree.contains(context.home, transition.target) {
                self.escapes.push((transition.target_span, context.home));
                continue;
            }
            let route = self.step(pseudo, transition.target_span, transition.target, context, draft)?;
            draft.builder.spend(8 + route.destinations.len());
            let is_open = both(edge.guard.clone(), route.is_open.clone());
            let is_last = is_open == Expr::bool(true);
            branches.extend((is_open != Expr::bool(false)).then_some((is_open, edge, route)));
            if is_last {
                break;
            }
        }
        let mut destinations: Vec<NodeId> =
            branches.iter().flat_map(|(_, _, route)| route.destinations.iter().copied()).collect();
        destinations.sort_unstable();
        destinations.dedup();
        let is_open = match branches.last() {
            Some((last, ..)) if *last == Expr::bool(true) => Expr::bool(true),
            _ => fold::join(BinaryOp::Or, branches.iter().map(|(test, ..)| test.clone())).unwrap_or(Expr::bool(false)),
        };
        let (mut choose, mut pass) = (Block::new(), Block::new());
        for (is_open, edge, route) in branches.into_iter().rev() {
            choose = branch(is_open, route.choose.clone(), choose);
            let taken = [vec![Stmt::Mark(Mark::Taken(edge.id))], route.pass.clone()].concat();
            pass = branch(both(edge.probed_guard.clone(), route.is_open.clone()), taken, pass);
        }
        pass.insert(0, Stmt::Mark(Mark::Passed(state)));
        let (choose, pass) = (draft.shared("choose at", state, choose), draft.shared("pass", state, pass));
        Ok(Rc::new(Route { is_open: self.test(is_open, draft), destinations, choose, pass }))
    }

    fn arrive(&mut self, destination: NodeId, context: Context, draft: &mut Draft<'_>) -> Followed {
        let tree = self.tree;
        let mut needs = Vec::new();
        for group in siblings::groups(tree.nodes[destination].children.len(), &[]) {
            needs.push(self.fill_group(destination, group, draft)?);
        }
        let mut region = tree.nodes[destination].home;
        while let Some(parallel) = tree.nodes[region].parent.filter(|_| !tree.contains(region, context.home)) {
            needs.push(self.fill_beside(region, parallel, draft)?);
            region = tree.nodes[parallel].home;
        }
        draft.builder.spend(needs.len());
        let is_open = self.test(all(needs), draft);
        let choose = vec![Stmt::Assign(self.destination, Expr::int(destination as i32))];
        Ok(Rc::new(Route { is_open, destinations: vec![destination], choose, pass: Block::new() }))
    }

    fn fill(&mut self, region: NodeId, draft: &mut Draft<'_>) -> Followed<Expr> {
        let span = self.tree.nodes[region].id.span;
        Ok(self.step(region, span, region, Context::filling(region), draft)?.is_open.clone())
    }

    fn fill_group(&mut self, parallel: NodeId, group: Range<usize>, draft: &mut Draft<'_>) -> Followed<Expr> {
        if group.len() == 1 {
            return self.fill(self.tree.nodes[parallel].children[group.start], draft);
        }
        if let Some(known) = self.groups.get(&(parallel, group.clone())) {
            return Ok(known.clone());
        }
        let [first, second] = siblings::halves(&group);
        let needs = both(self.fill_group(parallel, first, draft)?, self.fill_group(parallel, second, draft)?);
        draft.builder.spend(2);
        let is_open = self.test(needs, draft);
        self.groups.insert((parallel, group), is_open.clone());
        Ok(is_open)
    }

    fn fill_beside(&mut self, region: NodeId, parallel: NodeId, draft: &mut Draft<'_>) -> Followed<Expr> {
        if let Some(known) = self.beside.get(&region) {
            return Ok(known.clone());
        }
        let position = self.tree.position_towards(parallel, region);
        let groups = siblings::groups(self.tree.nodes[parallel].children.len(), &[position]);
        let others = groups.into_iter().filter(|group| group.start != position);
        let needs = others.map(|group| self.fill_group(parallel, group, draft)).collect::<Followed<Vec<_>>>()?;
        draft.builder.spend(needs.len());
        let is_open = self.test(all(needs), draft);
        self.beside.insert(region, is_open.clone());
        Ok(is_open)
    }
}

fn all(conditions: Vec<Expr>) -> Expr {
    if conditions.contains(&Expr::bool(false)) {
        return Expr::bool(false);
    }
    fold::join(BinaryOp::And, conditions).unwrap_or(Expr::bool(true))
}

pub fn both(a: Expr, b: Expr) -> Expr {
    all(vec![a, b])
}
