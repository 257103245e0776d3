//! Gathers many lines to one target into a trunk, which ELK sees as a chain of tiny nodes.
//!
//! Each line keeps a branch of its own, from its source to a junction, and its label stays on that branch.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Edge, End, Graph, Head, Node, Path, Placed};
use crate::Direction;
use crate::geometry::{Point, Size, corners};

/// Fewer lines, or lines from fewer places, are easier to follow apart.
const LEAST_LINES: usize = 4;
const LEAST_SOURCES: usize = 3;

/// A graph whose bundled edges are cut back to their branches. The junctions and trunks come after its own parts.
pub struct Bundled {
    pub graph: Graph,
    own_nodes: usize,
    own_edges: usize,
    /// For each junction, the edge that goes on towards the target, and the end of it that faces the target.
    trunks: FxHashMap<usize, (usize, usize)>,
}

impl Bundled {
    pub fn new(graph: &Graph, direction: Direction) -> Self {
        let (own_nodes, own_edges) = (graph.nodes.len(), graph.edges.len());
        let plain = || Self { graph: graph.clone(), own_nodes, own_edges, trunks: FxHashMap::default() };
        let mut bundled = plain();
        let mut groups: BTreeMap<(usize, Head), Vec<usize>> = BTreeMap::new();
        for (index, edge) in graph.edges.iter().enumerate().filter(|(_, edge)| !edge.is_loop()) {
            edge.head.iter().for_each(|head| groups.entry((edge.ends[head.end].node, *head)).or_default().push(index));
        }
        let depths = graph.depths();
        for ((target, Head { end, .. }), edges) in groups {
            let source = |edge: &usize| graph.edges[*edge].ends[1 - end];
            let places = edges.iter().map(source).map(|it| (it.node, it.port.map(|port| port.y.to_bits())));
            if edges.len() >= LEAST_LINES && places.collect::<FxHashSet<_>>().len() >= LEAST_SOURCES {
                let mut by_distance: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
                for edge in edges {
                    by_distance.entry(depths[source(&edge).node].abs_diff(depths[target])).or_default().push(edge);
                }
                bundled.add_trunk(target, end, by_distance.into_values(), direction);
            }
        }
        // The junctions can take a large graph over the limit.
        if bundled.trunks.is_empty() || bundled.graph.bounded_effort().is_some() { bundled } else { plain() }
    }

    /// Each group of `branches` gets a junction, the first nearest to the target. That is at their end `head`.
    fn add_trunk(&mut self, target: usize, head: usize, branches: impl Iterator<Item = Vec<usize>>, flow: Direction) {
        let port = |along| if flow == Direction::Down { Point::new(0.5, along) } else { Point::new(along, 0.5) };
        // An edge starts on the far side of a node, and ends on the near side.
        let (ports, mut onwards) = ([port(1.0), port(0.0)], End { node: target, port: None });
        for edges in branches {
            let node = self.graph.nodes.len();
            self.graph.nodes.push(Node { size: Size::new(1.0, 1.0), is_junction: true, ..Node::default() });
            let mut ends = ports.map(|port| End { node, port: Some(port) });
            onwards = std::mem::replace(&mut ends[head], onwards);
            self.trunks.insert(node, (self.graph.edges.len(), head));
            self.graph.edges.push(Edge::new(ends));
            for index in edges {
                let edge = &mut self.graph.edges[index];
                edge.ends[head] = onwards;
                edge.hint.across = edge.hint.across.or(self.graph.nodes[edge.ends[1 - head].node].hint.across);
            }
        }
    }

    fn is_branch(&self, edge: &Edge) -> bool {
        edge.ends.iter().any(|end| end.node >= self.own_nodes)
    }

    /// The graph without its bundles; `None` if it has none.
    pub fn remainder(&self) -> Option<Graph> {
        let nodes = self.graph.nodes[..self.own_nodes].to_vec();
        let edges = self.graph.edges.iter().filter(|edge| !self.is_branch(edge)).copied().collect();
        (!self.trunks.is_empty()).then(|| Graph { nodes, edges, ..self.graph.clone() })
    }

    /// Turns a layout of [`Self::graph`] into one of the graph that it was made from.
    pub fn whole_lines(&self, mut placed: Placed) -> Placed {
        for (index, edge) in self.graph.edges[..self.own_edges].iter().enumerate() {
            let Some(Head { end, .. }) = edge.head.filter(|_| self.is_branch(edge)) else { continue };
            let (mut pieces, mut node) = (vec![index], edge.ends[end].node);
            while let Some((trunk, head)) = self.trunks.get(&node) {
                pieces.push(*trunk);
                node = self.graph.edges[*trunk].ends[*head].node;
            }
            if end == 0 {
                pieces.reverse();
            }
            let points = corners(pieces.into_iter().flat_map(|piece| placed.paths[piece].points.iter().copied()));
            placed.paths[index] = Path { points, is_bundled: true, ..std::mem::take(&mut placed.paths[index]) };
        }
        placed.paths.truncate(self.own_edges);
        placed.nodes.truncate(self.own_nodes);
        placed
    }
}
