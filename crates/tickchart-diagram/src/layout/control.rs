//! Lays out the states and transitions of one region.

use super::graph::{Engine, Graph, Placed, Settings};
use super::packing;
use crate::Direction;
use crate::geometry::{Point, Size};

/// The room that each line needs along the side of a state.
const PORT_SPACING: f64 = 16.0;
const GRID_GAP: f64 = 16.0;

/// Up to this [`Graph::effort`] several layouts are tried with the slow, careful methods.
const SMALL: usize = 400;
/// Beyond this effort, ELK takes too long, and nobody could follow the lines.
pub const TANGLED: usize = 12_000;

const LOOK: Settings<'_> = &[
    ("edgeRouting", "ORTHOGONAL"),
    ("spacing.nodeNode", "20"),
    ("spacing.edgeNode", "14"),
    ("spacing.edgeEdge", "12"),
    ("spacing.nodeSelfLoop", "26"),
    ("spacing.componentComponent", "20"),
    ("layered.spacing.nodeNodeBetweenLayers", "24"),
    ("layered.spacing.edgeNodeBetweenLayers", "22"),
    ("layered.spacing.edgeEdgeBetweenLayers", "10"),
    ("layered.cycleBreaking.strategy", "DEPTH_FIRST"),
];
pub const CAREFUL: Settings<'_> = &[("layered.nodePlacement.strategy", "NETWORK_SIMPLEX")];
pub const QUICK: Settings<'_> = &[("layered.thoroughness", "1")];
const RIGHT: Settings<'_> = &[("direction", "RIGHT")];
const DOWN: Settings<'_> = &[("direction", "DOWN")];
const ONE_PIECE: Settings<'_> = &[("separateConnectedComponents", "false")];

/// `None` if the graph is too tangled for lines.
pub fn place(engine: &Engine, graph: &Graph, direction: Direction) -> Option<Placed> {
    if graph.edges.is_empty() {
        return Some(grid(graph));
    }
    let effort = graph.effort();
    if effort > TANGLED {
        return None;
    }
    let care = if effort <= SMALL { CAREFUL } else { QUICK };
    let has_ports = graph.edges.iter().flat_map(|edge| edge.ends).any(|end| end.port.is_some());
    if has_ports || graph.nodes.iter().any(|node| node.gate.is_some()) {
        let (graph, settings) = (with_room_for_lines(graph, Direction::Right), [LOOK, care, RIGHT, ONE_PIECE]);
        return engine.place(&with_all_ports(engine, graph, &settings)?, &settings);
    }
    let attempt = |direction| {
        let flow = if direction == Direction::Down { DOWN } else { RIGHT };
        engine.place(&with_room_for_lines(graph, direction), &[LOOK, care, flow])
    };
    match direction {
        Direction::Auto => [Direction::Right, Direction::Down]
            .into_iter()
            .filter_map(attempt)
            .min_by(|a, b| a.size.awkwardness().total_cmp(&b.size.awkwardness())),
        chosen => attempt(chosen),
    }
}

/// The nodes in rows, with no edges.
pub fn grid(graph: &Graph) -> Placed {
    let sizes: Vec<Size> = graph.nodes.iter().map(|node| node.size).collect();
    let (size, cells) = packing::pack(&sizes, GRID_GAP);
    Placed {
        size,
        nodes: sizes.iter().zip(cells).map(|(size, cell)| size.at(cell.corner())).collect(),
        paths: Vec::new(),
    }
}

/// Lengthens the sides that many lines meet.
fn with_room_for_lines(graph: &Graph, direction: Direction) -> Graph {
    let (mut graph, mut counts) = (graph.clone(), vec![[0_u32; 3]; graph.nodes.len()]);
    for edge in &graph.edges {
        let [from, to] = edge.ends.map(|end| end.node);
        if from == to {
            counts[from][2] += 2;
        } else {
            counts[from][0] += 1;
            counts[to][1] += 1;
        }
    }
    for (node, [leaving, entering, _]) in graph.nodes.iter_mut().zip(counts).filter(|(node, _)| node.gate.is_none()) {
        let across = if direction == Direction::Down { &mut node.size.width } else { &mut node.size.height };
        *across = across.max(PORT_SPACING * f64::from(leaving.max(entering) + 1));
    }
    graph
}

/// ELK fixes all ports of a node or none. So where some are fixed, a trial layout chooses places for the others.
fn with_all_ports(engine: &Engine, mut graph: Graph, settings: &[Settings<'_>]) -> Option<Graph> {
    let mut taken: Vec<Vec<Point>> = vec![Vec::new(); graph.nodes.len()];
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

/// The place nearest to `wish`, on the same side, that keeps its distance from the other ports.
fn free_place(wish: Point, node: Size, taken: &[Point]) -> Point {
    let is_upright = wish.x < 1.0 || wish.x > node.width - 1.0;
    let (along, length) = if is_upright { (wish.y, node.height) } else { (wish.x, node.width) };
    let place = |along: f64| if is_upright { Point::new(wish.x, along) } else { Point::new(along, wish.y) };
    let shifts = (0..length as u32 / 2).flat_map(|step| [2.0, -2.0].map(|sign| sign * f64::from(step)));
    let places = shifts.map(|shift| along + shift).filter(|along| (8.0..=length - 8.0).contains(along)).map(place);
    let has_room = |room: f64| places.clone().find(|place| taken.iter().all(|other| other.distance(*place) >= room));
    has_room(PORT_SPACING - 2.0).or_else(|| has_room(4.0)).unwrap_or(wish)
}
