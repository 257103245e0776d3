//! Tells ELK which layer each node had, and where in it, so that an edit keeps their order.
//!
//! ELK's interactive layering reads only the positions of nodes. So labels become nodes too, and every node is given
//! a position that stands for its layer.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::arrangement::Earlier;
use super::graph::{Edge, Graph, Hint, Placed};
use crate::Direction;
use crate::geometry::Rect;

/// Between the numbers of the earlier layers, which leaves room for new ones.
const LAYER_STEP: usize = 1 << 12;

/// The stretches of the earlier layers along the flow, in order.
struct Layers {
    direction: Direction,
    spans: Vec<(f64, f64)>,
}

impl Layers {
    fn new(direction: Direction, boxes: impl Iterator<Item = Rect>) -> Self {
        let mut layers = Self { direction, spans: Vec::new() };
        let mut spans: Vec<_> = boxes.map(|bounds| layers.span(bounds)).collect();
        spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (start, end) in spans {
            match layers.spans.last_mut() {
                Some(last) if start < last.1 => last.1 = last.1.max(end),
                _ => layers.spans.push((start, end)),
            }
        }
        layers
    }

    fn span(&self, bounds: Rect) -> (f64, f64) {
        if self.direction == Direction::Down { (bounds.y, bounds.bottom()) } else { (bounds.x, bounds.right()) }
    }

    fn hint(&self, bounds: Rect) -> Hint {
        let (start, centre) = (self.span(bounds).0, bounds.centre());
        let layer = LAYER_STEP * (1 + self.spans.partition_point(|span| span.1 <= start));
        Hint { layer: Some(layer), across: Some(if self.direction == Direction::Down { centre.x } else { centre.y }) }
    }
}

/// For each node, whether a line joins it to another.
fn joined(graph: &Graph) -> Vec<bool> {
    let mut joined = vec![false; graph.nodes.len()];
    graph.edges.iter().filter(|it| !it.is_loop()).flat_map(|it| it.ends).for_each(|end| joined[end.node] = true);
    joined
}

/// `graph` with the earlier places of its states and labels.
pub fn add(graph: &Graph, earlier: &Earlier<'_>, direction: Direction) -> Graph {
    let (old, Placed { nodes: boxes, paths, .. }) = (&earlier.layout.graph, &earlier.layout.chosen.placed);
    let (was_joined, is_joined, mut graph) = (joined(old), joined(graph), graph.clone());
    let labels = old.edges.iter().zip(paths).filter(|(edge, _)| !edge.is_loop());
    let labels = labels.filter_map(|(edge, path)| Some((edge, path.label?)));
    let states = boxes.iter().zip(&was_joined).filter(|(_, was_joined)| **was_joined).map(|(bounds, _)| *bounds);
    let layers = Layers::new(direction, states.chain(labels.clone().map(|(_, bounds)| bounds)));
    for (index, origin) in earlier.nodes.iter().enumerate() {
        // A state's first line takes it to where it belongs.
        let origin = origin.filter(|origin| was_joined[*origin] || !is_joined[index]);
        graph.nodes[index].hint = origin.map(|origin| layers.hint(boxes[origin])).unwrap_or_default();
    }

    let pair = |[a, b]: [usize; 2]| (a.min(b), a.max(b));
    let mut unclaimed: FxHashMap<_, Vec<Rect>> = FxHashMap::default();
    labels.for_each(|(edge, bounds)| unclaimed.entry(pair(edge.ends.map(|end| end.node))).or_default().push(bounds));
    for may_differ in [false, true] {
        for edge in graph.edges.iter_mut().filter(|edge| edge.label.is_some() && edge.hint.layer.is_none()) {
            let [Some(a), Some(b)] = edge.ends.map(|end| *earlier.nodes.get(end.node)?) else { continue };
            let Some(labels) = unclaimed.get_mut(&pair([a, b])) else { continue };
            let found = labels.iter().position(|label| may_differ || Some(label.size()) == edge.label);
            edge.hint = found.map(|found| layers.hint(labels.remove(found))).unwrap_or_default();
        }
    }
    graph
}

/// Turns round the edges that run against the earlier layers, and returns their indices. No edge may have a port.
pub fn orient(graph: &mut Graph) -> Vec<usize> {
    let (order, [predecessors, successors]) = (graph.flow_order(), graph.neighbours());
    let mut ranks = vec![(0, 0); graph.nodes.len()];
    for (position, node) in order.into_iter().enumerate() {
        let after = predecessors[node].iter().map(|other| ranks[*other].0).max();
        let before = || successors[node].iter().filter_map(|other| graph.nodes[*other].hint.layer).min();
        ranks[node] = (graph.nodes[node].hint.layer.or(after).or_else(before).unwrap_or(0), position);
    }
    let is_backwards = |edge: &Edge| ranks[edge.ends[0].node] > ranks[edge.ends[1].node];
    let turned: Vec<usize> = (0..graph.edges.len()).filter(|index| is_backwards(&graph.edges[*index])).collect();
    for index in &turned {
        let edge = &mut graph.edges[*index];
        edge.ends.reverse();
        edge.head.iter_mut().for_each(|head| head.end = 1 - head.end);
    }
    turned
}

/// Gives each node a layer after those of its predecessors: its own if it can, else one that is there, else a new one.
/// The nodes from `first_label` on are labels, which share no layer with states, since they are much smaller.
pub fn complete(graph: &mut Graph, first_label: usize) {
    let [predecessors, successors] = graph.neighbours();
    // For each layer, whether it holds only labels.
    let mut layers: BTreeMap<usize, bool> = BTreeMap::new();
    for (index, layer) in graph.nodes.iter().enumerate().filter_map(|(index, it)| Some((index, it.hint.layer?))) {
        *layers.entry(layer).or_insert(true) &= index >= first_label;
    }
    for node in graph.flow_order() {
        let layer_of = |other: &usize| graph.nodes[*other].hint.layer;
        let first = predecessors[node].iter().filter_map(layer_of).max().map_or(0, |layer| layer + 1);
        let end = successors[node].iter().filter_map(layer_of).filter(|layer| *layer > first).min();
        let (is_label, is_junction) = (node >= first_label, graph.nodes[node].is_junction);
        let between = layers.range(first..end.unwrap_or(usize::MAX));
        let mut fitting = between.filter(|(_, kind)| is_junction || **kind == is_label).map(|(layer, _)| *layer);
        // It keeps close to the side on which it has more lines.
        let layer = match end.filter(|_| successors[node].len() > predecessors[node].len()) {
            _ if layer_of(&node) >= Some(first) => layer_of(&node),
            Some(end) => fitting.next_back().or(Some(first.midpoint(end))),
            None if is_label => fitting.next().filter(|layer| *layer <= first + LAYER_STEP),
            None => fitting.next(),
        };
        layers.entry(*graph.nodes[node].hint.layer.insert(layer.unwrap_or(first))).or_insert(is_label);
    }
    let numbers: FxHashMap<usize, usize> = layers.into_keys().zip(0..).collect();
    for (node, is_joined) in joined(graph).into_iter().enumerate() {
        let hint = &mut graph.nodes[node].hint;
        hint.layer = hint.layer.and_then(|layer| numbers.get(&layer).copied());
        // At the end of its layer, a new state pushes no other aside.
        hint.across = hint.across.or((!is_joined).then_some(f64::MAX));
    }
}
