//! Makes room for the ends of lines on the sides of states.

use super::graph::{Engine, Graph, Settings};
use crate::Direction;
use crate::geometry::{Point, Size};

/// The room that each line needs along the side of a state.
const PORT_SPACING: f64 = 16.0;

/// For each node, the number of lines on the busier of the two sides that face along the flow.
fn line_counts(graph: &Graph) -> Vec<f64> {
    let mut counts = vec![[0.0_f64; 2]; graph.nodes.len()];
    for edge in graph.edges.iter().filter(|edge| edge.ends[0].node != edge.ends[1].node) {
        edge.ends.iter().enumerate().for_each(|(side, end)| counts[end.node][side] += 1.0);
    }
    counts.into_iter().map(|[leaving, entering]| leaving.max(entering)).collect()
}

fn across(size: &mut Size, direction: Direction) -> &mut f64 {
    if direction == Direction::Down { &mut size.width } else { &mut size.height }
}

/// Lengthens the sides that many lines meet.
pub fn with_room(graph: &Graph, direction: Direction) -> Graph {
    let (counts, mut graph) = (line_counts(graph), graph.clone());
    for (node, count) in graph.nodes.iter_mut().zip(counts).filter(|(node, _)| node.gate.is_none() && !node.is_junction)
    {
        let length = across(&mut node.size, direction);
        *length = length.max(PORT_SPACING * (count + 1.0));
    }
    graph
}

/// Gathers the lines on long sides, at the distance that labels need. `None` if there is no such side.
pub fn with_centred_lines(mut graph: Graph, direction: Direction) -> Option<(Graph, f64)> {
    let labels = graph.edges.iter().filter_map(|edge| edge.label).map(|mut label| *across(&mut label, direction));
    let pitch = (labels.clone().sum::<f64>() / labels.count().max(1) as f64 + PORT_SPACING).ceil();
    for (count, node) in line_counts(&graph).into_iter().zip(&mut graph.nodes) {
        node.is_centred = count > 1.0 && pitch * (count + 1.0) < *across(&mut node.size, direction);
    }
    graph.nodes.iter().any(|node| node.is_centred).then_some((graph, pitch))
}

/// ELK fixes all ports of a node or none. So where some are fixed, a trial layout chooses places for the others.
pub fn with_all_ports(engine: &Engine, mut graph: Graph, settings: &[Settings<'_>]) -> Option<Graph> {
    let mut taken: Vec<Vec<Point>> = vec![Vec::new(); graph.nodes.len()];
    graph.reserved.iter().for_each(|(node, place)| taken[*node].push(*place));
    let mut trial = graph.clone();
    for end in trial.edges.iter_mut().flat_map(|edge| &mut edge.ends) {
        taken[end.node].extend(end.port.take());
    }
    if graph.edges.iter().flat_map(|edge| edge.ends).all(|end| end.port.is_some() || taken[end.node].is_empty()) {
        return Some(graph);
    }
    let trial = engine.place(&trial, settings)?;
    for (edge, path) in graph.edges.iter_mut().zip(&trial.paths) {
        for (end, tip) in edge.ends.iter_mut().zip([path.points.first()?, path.points.last()?]) {
            if end.port.is_none() && !taken[end.node].is_empty() {
                let node = trial.nodes[end.node];
                let port = free_place(*tip - node.corner(), node.size(), &taken[end.node]);
                taken[end.node].push(*end.port.insert(port));
            }
        }
    }
    Some(graph)
}

/// The place nearest to `wanted`, on the same side, that keeps its distance from the other ports.
fn free_place(wanted: Point, node: Size, taken: &[Point]) -> Point {
    let is_upright = wanted.x < 1.0 || wanted.x > node.width - 1.0;
    let (along, length) = if is_upright { (wanted.y, node.height) } else { (wanted.x, node.width) };
    let place = |along: f64| if is_upright { Point::new(wanted.x, along) } else { Point::new(along, wanted.y) };
    let shifts = (0..length as u32 / 2).flat_map(|step| [2.0, -2.0].map(|sign| sign * f64::from(step)));
    let places = shifts.map(|shift| along + shift).filter(|along| (8.0..=length - 8.0).contains(along)).map(place);
    let has_room = |room: f64| places.clone().find(|place| taken.iter().all(|other| other.distance(*place) >= room));
    has_room(PORT_SPACING - 2.0).or_else(|| has_room(4.0)).unwrap_or(wanted)
}
