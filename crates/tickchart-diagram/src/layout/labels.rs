//! Where ELK would misplace a label, it is given a node of the label's size, with half the edge on either side.

use super::graph::{Edge, End, Graph, Node, Placed};
use crate::geometry::{Point, corners};

/// Beyond this, the labels of loops stand apart from their lines.
const MOST_LOOPS: usize = 2;

/// The new nodes and the second halves come after the graph's own. With `is_for_all`, every label between two nodes
/// becomes one: ELK loses part of a line if it both wraps it and moves its label, and takes hints only for nodes.
pub fn as_nodes(graph: &Graph, is_for_all: bool) -> Graph {
    let (mut loops, mut has_ports) = (vec![0; graph.nodes.len()], vec![false; graph.nodes.len()]);
    for [from, to] in graph.edges.iter().map(|edge| edge.ends) {
        loops[from.node] += usize::from(from.node == to.node);
        [from, to].iter().for_each(|end| has_ports[end.node] |= end.port.is_some());
    }
    graph.reserved.iter().for_each(|(node, _)| has_ports[*node] = true);
    let mut split = graph.clone();
    for (index, &Edge { ends: [from, to], label, hint, .. }) in graph.edges.iter().enumerate() {
        let (Some(size), middle) = (label, End { node: split.nodes.len(), port: None }) else { continue };
        let is_crowded = loops[from.node] > MOST_LOOPS || has_ports[from.node];
        let second_half = match from.node == to.node {
            true if is_crowded && to.port.is_none() => [to, middle],
            false if is_for_all => [middle, to],
            _ => continue,
        };
        split.nodes.push(Node { size, hint, ..Node::default() });
        split.edges[index] = Edge::new([from, middle]);
        split.edges.push(Edge::new(second_half));
    }
    split
}

/// Turns the layout of `split`, which [`as_nodes`] made of `graph`, into one of `graph`.
pub fn rejoin(graph: &Graph, split: &Graph, mut placed: Placed) -> Option<Placed> {
    let mut second_halves = placed.paths.split_off(graph.edges.len()).into_iter();
    for ((path, edge), first_half) in placed.paths.iter_mut().zip(&graph.edges).zip(&split.edges) {
        let (Some(size), None) = (edge.label, first_half.label) else { continue };
        let (centre, mut rest) = (placed.nodes[first_half.ends[1].node].centre(), second_halves.next()?.points);
        path.label = Some(size.at(centre - Point::new(size.width / 2.0, size.height / 2.0)));
        if edge.ends[0].node == edge.ends[1].node {
            // The loop turns round beneath its label.
            rest.reverse();
            let tips = [*path.points.last()?, *rest.first()?];
            let is_upright = (tips[0].x - tips[1].x).abs() < (tips[0].y - tips[1].y).abs();
            path.points.extend(
                tips.map(|tip| if is_upright { Point { x: centre.x, ..tip } } else { Point { y: centre.y, ..tip } }),
            );
        }
        path.points = corners(path.points.iter().copied().chain(rest));
    }
    placed.nodes.truncate(graph.nodes.len());
    Some(placed)
}
