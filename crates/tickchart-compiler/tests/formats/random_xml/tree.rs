//! A random chart and its text.

use std::fmt::Write;

use fastrand::Rng;
use tickchart_test_support::random::Choose;

pub const EVENTS: [&str; 3] = ["e0", "e1", "e2"];
pub const PROPERTIES: [&str; 4] = ["p0", "p1", "p2", "p3"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    State,
    Parallel,
    Pseudo,
}

pub struct Transition {
    pub source: usize,
    pub target: usize,
    pub event: Option<String>,
    pub property: Option<usize>,
    pub priority: usize,
}

pub struct Node {
    pub kind: Kind,
    pub parent: Option<usize>,
    pub initial: Option<usize>,
    /// Without pseudo-states.
    pub children: Vec<usize>,
    /// Positions in [`Tree::transitions`].
    pub transitions: Vec<usize>,
}

/// Node `n` has the id `Sn`. Both lists are in document order.
#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub transitions: Vec<Transition>,
}

impl Tree {
    pub fn random(rng: &mut Rng) -> Self {
        let mut tree = Self::default();
        let depth = rng.usize(2..=4);
        tree.grow(None, depth, rng);
        (0..tree.nodes.len()).for_each(|node| tree.connect(node, rng));
        tree
    }

    /// One with a parallel state of so many regions that their code is shared.
    pub fn wide(rng: &mut Rng) -> Self {
        let mut tree = Self::default();
        let root = tree.add(Kind::State, None);
        let parallel = tree.add(Kind::Parallel, Some(root));
        for _ in 0..rng.usize(17..=24) {
            let region = tree.grow(Some(parallel), 1, rng);
            tree.nodes[parallel].children.push(region);
        }
        tree.nodes[root].children = vec![parallel, tree.add(Kind::State, Some(root))];
        tree.nodes[root].initial = Some(parallel);
        (0..tree.nodes.len()).for_each(|node| tree.connect(node, rng));
        tree
    }

    fn add(&mut self, kind: Kind, parent: Option<usize>) -> usize {
        self.nodes.push(Node { kind, parent, initial: None, children: Vec::new(), transitions: Vec::new() });
        self.nodes.len() - 1
    }

    fn grow(&mut self, parent: Option<usize>, depth: usize, rng: &mut Rng) -> usize {
        if depth == 0 || self.nodes.len() > 24 || (parent.is_some() && rng.percent(30)) {
            return self.add(Kind::State, parent);
        }
        let kind = if rng.percent(35) { Kind::Parallel } else { Kind::State };
        let node = self.add(kind, parent);
        let pseudo = rng.percent(45).then(|| self.add(Kind::Pseudo, Some(node)));
        for _ in 0..rng.usize(if kind == Kind::Parallel { 2 } else { 1 }..=3) {
            let child = self.grow(Some(node), depth - 1, rng);
            self.nodes[node].children.push(child);
        }
        if kind == Kind::State {
            let usual = if rng.percent(75) { rng.pick(&self.nodes[node].children) } else { self.inside(node, rng) };
            self.nodes[node].initial = pseudo.filter(|_| rng.percent(60)).or(Some(usual));
        }
        node
    }

    fn inside(&self, outer: usize, rng: &mut Rng) -> usize {
        let all = (outer + 1..self.nodes.len()).filter(|node| self.contains(outer, *node));
        rng.pick(&all.filter(|node| self.nodes[*node].kind != Kind::Pseudo).collect::<Vec<_>>())
    }

    fn connect(&mut self, source: usize, rng: &mut Rng) {
        let (is_pseudo, count) = (self.nodes[source].kind == Kind::Pseudo, self.nodes.len());
        let around = self.nodes[source].parent.unwrap_or(0);
        // Outer transitions win, so many of them would starve the inner ones.
        let most = if self.nodes[source].children.is_empty() { 3 } else { 1 };
        for _ in 0..rng.usize(usize::from(most == 3)..=most) {
            let target = match rng.usize(..100) {
                0..60 => self.inside(around, rng),
                // Backwards, a pseudo-state would often lead to itself.
                _ if is_pseudo => rng.usize(source + 1..=count - 1),
                _ => rng.usize(..count),
            };
            let event = match rng.usize(..100) {
                0..8 => Some(format!("{}.{}", rng.pick(&["enter", "exit"]), self.path(self.inside(0, rng)))),
                8..30 => Some(rng.pick(&EVENTS).to_owned()),
                30..92 if !is_pseudo => Some(rng.pick(&EVENTS).to_owned()),
                _ => None,
            };
            let property = rng.percent(if most == 3 { 55 } else { 95 }).then(|| rng.usize(..PROPERTIES.len()));
            self.nodes[source].transitions.push(self.transitions.len());
            self.transitions.push(Transition { source, target, event, property, priority: rng.usize(..2) });
        }
    }

    /// The node itself, then those around it.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        self.ancestors(inner).any(|node| node == outer)
    }

    pub fn path(&self, node: usize) -> String {
        self.nodes[node].parent.map_or(String::new(), |parent| self.path(parent) + ".") + &format!("S{node}")
    }

    pub fn print(&self) -> String {
        let mut text = String::new();
        self.print_node(0, "", &mut text).unwrap();
        text
    }

    fn print_node(&self, node: usize, indent: &str, text: &mut String) -> std::fmt::Result {
        let Node { kind, initial, transitions, .. } = &self.nodes[node];
        let tag = ["state", "parallel", "pseudo"][*kind as usize];
        let initial = initial.map_or(String::new(), |initial| format!(" initial='S{initial}'"));
        writeln!(text, "{indent}<{tag} id='S{node}'{initial}>")?;
        for Transition { target, event, property, priority, .. } in transitions.iter().map(|at| &self.transitions[*at])
        {
            let (event, cond) = (event.as_deref().unwrap_or(""), property.map_or("", |at| PROPERTIES[at]));
            let target = format!("target='S{target}' priority='{priority}'");
            writeln!(text, "{indent}  <transition event='{event}' cond='{cond}' {target}/>")?;
        }
        for inner in (0..self.nodes.len()).filter(|inner| self.nodes[*inner].parent == Some(node)) {
            self.print_node(inner, &format!("{indent}  "), text)?;
        }
        writeln!(text, "{indent}</{tag}>")
    }
}
