//! The second half of a step: all exits, then all stays, then all that is passed, then all entries.
//!
//! Each is one walk down the active states that stops at a scope with a winner. The two in the middle only report,
//! so they vanish at load unless the host asks for them.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tickchart_program::{Block, Expr, Mark, RegisterId, StateId, Stmt};

use super::interface::Interface;
use super::routes::{Route, Routes};
use super::select::{Move, Scope, Selection, for_active_children};
use super::tree::{Kind, NodeId, ROOT, Tree};
use crate::draft::{Draft, branch, set, siblings, switch, when};
use crate::fold;

/// The two walks that follow the routes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Walk {
    Pass,
    Enter,
}

impl Walk {
    const fn verb(self) -> &'static str {
        match self {
            Self::Pass => "pass into",
            Self::Enter => "arrive in",
        }
    }
}

pub struct Firing<'a, 'd> {
    tree: &'a Tree,
    interface: &'a Interface,
    routes: &'a Routes<'a>,
    selection: &'a Selection,
    draft: &'a mut Draft<'d>,
    /// The code that goes from a state to a destination in it; without one, to where the state's own route leads.
    descents: FxHashMap<(Walk, NodeId, Option<NodeId>), Block>,
    /// The code that goes into a group of a parallel state's regions, each by its own route.
    groups: FxHashMap<(Walk, NodeId, Range<usize>), Block>,
}

impl<'a, 'd> Firing<'a, 'd> {
    pub fn new(
        tree: &'a Tree,
        interface: &'a Interface,
        routes: &'a Routes<'a>,
        selection: &'a Selection,
        draft: &'a mut Draft<'d>,
    ) -> Self {
        Self { tree, interface, routes, selection, draft, descents: FxHashMap::default(), groups: FxHashMap::default() }
    }

    /// Enters the initial configuration, to which `route` must be open.
    pub fn start(&mut self, route: &Route) -> Block {
        let enter_chart = vec![self.draft.enter(StateId::ROOT)];
        [self.along(Walk::Pass, ROOT, route), enter_chart, self.along(Walk::Enter, ROOT, route)].concat()
    }

    /// Sets `changed` if a state is left.
    pub fn step(&mut self, changed: RegisterId) -> Block {
        let (_, exits) = self.exits(ROOT, changed);
        [exits, self.stays(ROOT), self.winners(Walk::Pass, ROOT), self.winners(Walk::Enter, ROOT)].concat()
    }

    fn children(&mut self, node: NodeId, mut each: impl FnMut(&mut Self, NodeId) -> Block) -> Block {
        let inside = self.tree.nodes[node].children.iter().map(|child| each(self, *child)).collect();
        for_active_children(self.tree, self.interface, self.draft, node, inside)
    }

    fn scope(&self, node: NodeId) -> Option<&'a Scope> {
        self.selection.scopes.get(&node)
    }

    /// The code that leaves an active state with all inside it, and the code that makes the exits of its winners.
    fn exits(&mut self, node: NodeId, changed: RegisterId) -> (Block, Block) {
        let (tree, state) = (self.tree, self.interface.states[node]);
        let (leave, winners) = tree.nodes[node].children.iter().map(|child| self.exits(*child, changed)).unzip();
        let [leave, mut winners] =
            [leave, winners].map(|inside| for_active_children(tree, self.interface, self.draft, node, inside));
        let empty = self.draft.shared("empty", state, leave);
        if let Some(scope) = self.scope(node).filter(|_| !empty.is_empty()) {
            // The later walks must still find a parallel state that restarts.
            let restart = vec![self.draft.exit(state), self.draft.activate(state)];
            let restart = scope.restarts.map(|restarts| when(Expr::Read(restarts), restart)).unwrap_or_default();
            let fire = [empty.clone(), restart, vec![set(changed, true)]].concat();
            winners = branch(fold::equals(scope.winner, 0), winners, fire);
        }
        ([empty, vec![self.draft.exit(state)]].concat(), self.draft.shared("exits in", state, winners))
    }

    fn stays(&mut self, node: NodeId) -> Block {
        let state = self.interface.states[node];
        let stay = vec![Stmt::Mark(Mark::Stayed(state))];
        let all = [stay.clone(), self.children(node, Self::stays)].concat();
        let code = match self.scope(node) {
            Some(Scope { winner, restarts, .. }) => {
                let keeps = restarts.map_or(Expr::bool(true), |restarts| fold::not(Expr::Read(restarts)));
                branch(fold::equals(*winner, 0), all, when(keeps, stay))
            }
            None => all,
        };
        self.draft.shared("stays in", state, code)
    }

    fn winners(&mut self, walk: Walk, node: NodeId) -> Block {
        let mut code = self.children(node, |this, child| this.winners(walk, child));
        if let Some(scope) = self.scope(node) {
            let moves = scope.moves.iter().map(|winner| self.take(walk, node, *winner));
            code = switch(scope.winner, (0..).zip([code].into_iter().chain(moves)));
        }
        let verb = if walk == Walk::Pass { "passes in" } else { "entries in" };
        self.draft.shared(verb, self.interface.states[node], code)
    }

    fn take(&mut self, walk: Walk, scope: NodeId, (transition, destination): Move) -> Block {
        let mut code = Block::new();
        if walk == Walk::Pass {
            code.push(Stmt::Mark(Mark::Taken(self.interface.edges[transition].id)));
            code.extend(self.selection.routes[transition].iter().flat_map(|route| route.pass.clone()));
        }
        let restarts = self.tree.nodes[scope].kind == Kind::Parallel && scope != destination;
        if restarts {
            code.extend(self.descend(walk, scope, Some(destination)));
        } else {
            code.extend(self.inside(walk, scope, destination));
        }
        code
    }

    /// Goes into `node`, and on to wherever `route` leads.
    fn along(&mut self, walk: Walk, node: NodeId, route: &Route) -> Block {
        let pass = if walk == Walk::Pass { route.pass.clone() } else { Block::new() };
        let mut ways: Vec<_> =
            route.destinations.iter().map(|to| (*to as i32, self.descend(walk, node, Some(*to)))).collect();
        if ways.len() == 1 || ways.iter().all(|(_, way)| way.is_empty()) {
            return [pass, ways.pop().unwrap_or_default().1].concat();
        }
        [pass, route.choose.clone(), switch(self.routes.destination, ways)].concat()
    }

    fn descend(&mut self, walk: Walk, node: NodeId, destination: Option<NodeId>) -> Block {
        if let Some(known) = self.descents.get(&(walk, node, destination)) {
            return known.clone();
        }
        // The chart will be refused, so its code does not matter.
        if self.draft.excess().is_some() {
            return Block::new();
        }
        let (routes, state) = (self.routes, self.interface.states[node]);
        let code = match destination {
            Some(destination) => {
                let enter = (walk == Walk::Enter).then(|| self.draft.enter(state));
                enter.into_iter().chain(self.inside(walk, node, destination)).collect()
            }
            None => routes.filling(node).map(|route| self.along(walk, node, route)).unwrap_or_default(),
        };
        let code = self.draft.shared(walk.verb(), state, code);
        self.descents.insert((walk, node, destination), code.clone());
        code
    }

    /// Fills a state that is the destination or contains it.
    fn inside(&mut self, walk: Walk, node: NodeId, destination: NodeId) -> Block {
        let tree = self.tree;
        let regions = &tree.nodes[node].children;
        let towards = (node != destination).then(|| tree.position_towards(node, destination));
        if tree.nodes[node].kind == Kind::State {
            return towards.map(|child| self.descend(walk, regions[child], Some(destination))).unwrap_or_default();
        }
        let groups = siblings::groups(regions.len(), towards.as_slice());
        self.draft.builder.spend(groups.len());
        if self.draft.excess().is_some() {
            return Block::new();
        }
        let go_into = |group: Range<usize>| match towards {
            Some(region) if region == group.start => self.descend(walk, regions[region], Some(destination)),
            _ => self.group(walk, node, group),
        };
        groups.into_iter().flat_map(go_into).collect()
    }

    fn group(&mut self, walk: Walk, parallel: NodeId, group: Range<usize>) -> Block {
        if group.len() == 1 {
            return self.descend(walk, self.tree.nodes[parallel].children[group.start], None);
        }
        if let Some(known) = self.groups.get(&(walk, parallel, group.clone())) {
            return known.clone();
        }
        let code = siblings::halves(&group).map(|half| self.group(walk, parallel, half)).concat();
        let code = self.draft.shared(walk.verb(), self.interface.states[parallel], code);
        self.groups.insert((walk, parallel, group), code.clone());
        code
    }
}
