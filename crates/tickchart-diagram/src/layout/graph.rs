//! A flat graph of boxes, and its layout by ELK Layered.

use elkrs::core::Elk;
use elkrs::core::engine::RecursiveGraphLayoutEngine;
use elkrs::core::options::{JUNCTION_POINTS, POSITION};
use elkrs::graph::graph::{EdgeId, ElementId, ElkGraph, NodeId, Shape, ShapeId};
use elkrs::graph::math::KVector;
use elkrs::graph::properties::PropertyMap;
use rustc_hash::FxHashMap;

use super::plan::{Side, postorder};
use crate::geometry::{Point, Rect, Size, corners};

/// The most nodes and edges, together, that ELK is given. It recurses along the paths of a graph and across its layers,
/// at worst once for each node and edge. The largest of those frames has 368 bytes on x86-64, so this fits in 1 MiB.
const MOST_NODES_AND_EDGES: usize = 2000;
/// Beyond this [`Graph::effort`], ELK takes too long, and nobody could follow the lines.
const MOST_EFFORT: usize = 12_000;
/// Between the positions that stand for layers. No node is that long.
const LAYER_DISTANCE: f64 = 1e7;

pub type Settings<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Whether some line ends in a mark for history or deferral, and so needs a longer last stretch.
    pub has_end_marks: bool,
    /// Whether the nodes are the branches of a tree, which stand in their order with no lines.
    pub is_ordered: bool,
    /// Places on the borders of nodes where a line arrives from the inside, so that none should from the outside.
    pub reserved: Vec<(usize, Point)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Node {
    pub size: Size,
    /// Set if the node is a gate, where a line leaves the region. It then lies beyond all other nodes on that side.
    pub gate: Option<Side>,
    /// Whether it may grow to meet a line.
    pub can_grow: bool,
    /// Whether its lines start around the middle of a side, `spacing.portPort` apart, instead of spreading over it.
    pub is_centred: bool,
    /// Whether it is only a place where the lines of a bundle meet.
    pub is_junction: bool,
    pub hint: Hint,
}

/// Where something should stay.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hint {
    pub layer: Option<usize>,
    /// Its order within the layer.
    pub across: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub ends: [End; 2],
    pub label: Option<Size>,
    /// For its label.
    pub hint: Hint,
    /// Set if it reaches its transition's target.
    pub head: Option<Head>,
}

/// Lines to one node can be bundled if these are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Head {
    /// Which of the edge's ends it is at.
    pub end: usize,
    /// Those for history and for deferral.
    pub marks: (u8, bool),
}

impl Edge {
    pub fn new(ends: [End; 2]) -> Self {
        Self { ends, label: None, hint: Hint::default(), head: None }
    }

    pub fn is_loop(&self) -> bool {
        self.ends[0].node == self.ends[1].node
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End {
    pub node: usize,
    /// A fixed place on the node's border. Of the ends at one node, all or none must have one.
    pub port: Option<Point>,
}

/// A graph's layout, from its own top left corner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placed {
    pub size: Size,
    pub nodes: Vec<Rect>,
    pub paths: Vec<Path>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub points: Vec<Point>,
    pub label: Option<Rect>,
    pub junctions: Vec<Point>,
    pub is_bundled: bool,
}

impl Graph {
    /// Roughly how many nodes ELK will work on, since it gives an edge one in each layer that it crosses.
    /// Edges that run against the order of a depth-first search count as if they were turned round.
    fn effort(&self) -> usize {
        let length = |layers: Vec<usize>| {
            let span = |edge: &Edge| layers[edge.ends[0].node].abs_diff(layers[edge.ends[1].node]).max(1);
            self.edges.iter().map(span).sum::<usize>()
        };
        // ELK's layers are no worse than those counted from either end.
        let [from_start, from_end] = self.neighbours().map(|neighbours| length(longest_paths(&neighbours)));
        self.nodes.len() + 2 * from_start.min(from_end)
    }

    /// The [effort](Self::effort), or `None` if the graph is too large or too tangled to be drawn with lines.
    pub fn bounded_effort(&self) -> Option<usize> {
        let fits_stack = self.nodes.len() + self.edges.len() <= MOST_NODES_AND_EDGES;
        fits_stack.then(|| self.effort()).filter(|effort| *effort <= MOST_EFFORT)
    }

    /// Whether the effort is bounded with the layers that the hints give.
    pub fn has_bounded_hints(&self) -> bool {
        let layer = |end: End| self.nodes[end.node].hint.layer.unwrap_or(0);
        let spans: usize = self.edges.iter().map(|edge| layer(edge.ends[0]).abs_diff(layer(edge.ends[1]))).sum();
        self.nodes.len() + spans <= MOST_EFFORT
    }

    /// For each node, its predecessors, and its successors. Loops do not count.
    pub fn neighbours(&self) -> [Vec<Vec<usize>>; 2] {
        let mut neighbours = [(); 2].map(|()| vec![Vec::new(); self.nodes.len()]);
        for [from, to] in self.edges.iter().filter(|edge| !edge.is_loop()).map(|edge| edge.ends) {
            neighbours[0][to.node].push(from.node);
            neighbours[1][from.node].push(to.node);
        }
        neighbours
    }

    /// The nodes, each after its predecessors.
    pub fn flow_order(&self) -> Vec<usize> {
        postorder(0..self.nodes.len(), &self.neighbours()[0])
    }

    /// For each node, the length of the longest path to it.
    pub fn depths(&self) -> Vec<usize> {
        longest_paths(&self.neighbours()[0])
    }
}

/// For each node, the length of the longest path from it. An edge that closes a cycle ends the path.
fn longest_paths(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut lengths = vec![0; successors.len()];
    for node in postorder(0..successors.len(), successors) {
        lengths[node] = successors[node].iter().map(|next| lengths[*next] + 1).max().unwrap_or(0);
    }
    lengths
}

pub struct Engine(Elk);

impl Engine {
    pub fn new() -> Self {
        let mut elk = Elk::new();
        elkrs::alg_layered::provider::register(&mut elk.options, &mut elk.algorithms);
        Self(elk)
    }

    /// `None` if ELK reports an error. The graph must have a [bounded effort](Graph::bounded_effort), not counting the
    /// nodes that stand for labels.
    pub fn place(&self, graph: &Graph, settings: &[Settings<'_>]) -> Option<Placed> {
        let (mut elk, nodes, edges) = self.translate(graph, settings);
        RecursiveGraphLayoutEngine::new(&self.0.algorithms).layout(&mut elk).ok()?;
        let nodes = nodes.iter().map(|node| bounds(&elk.node(*node).shape)).collect();
        let paths = edges.iter().map(|edge| path(&elk, *edge)).collect::<Option<_>>()?;
        Some(Placed { size: bounds(&elk.node(elk.root).shape).size(), nodes, paths })
    }

    fn set(&self, properties: &PropertyMap, name: &str, value: &str) {
        let option = self.0.options.option_by_id(&format!("org.eclipse.elk.{name}"));
        let setting = option.and_then(|option| Some((option.id, option.parse_value(value)?)));
        debug_assert!(setting.is_some(), "ELK has no option {name} = {value}");
        setting.into_iter().for_each(|(id, value)| properties.set_by_id(id, value));
    }

    fn translate(&self, graph: &Graph, settings: &[Settings<'_>]) -> (ElkGraph, Vec<NodeId>, Vec<EdgeId>) {
        let mut elk = ElkGraph::new();
        let root = elk.root;
        let common = [("algorithm", "org.eclipse.elk.layered"), ("padding", "[top=0,left=0,bottom=0,right=0]")];
        for (name, value) in common.iter().chain(settings.iter().copied().flatten()) {
            self.set(&elk.node(root).properties, name, value);
        }
        let mut nodes = Vec::new();
        for node in &graph.nodes {
            let id = elk.create_node(Some(root));
            elk.node_mut(id).shape.set_dimensions(node.size.width, node.size.height);
            // Both coordinates are the same, so that it does not matter which one ELK reads for a direction.
            if let Some(along) = node.hint.layer.map(|layer| layer as f64 * LAYER_DISTANCE) {
                elk.node_mut(id).shape.set_location(along, along);
            }
            let properties = &elk.node(id).properties;
            if let Some(across) = node.hint.across {
                properties.set(&POSITION, KVector::new(across, across));
            }
            self.set(properties, "layered.edgeRouting.selfLoopOrdering", "SEQUENCED");
            if node.is_centred {
                self.set(properties, "portAlignment.default", "CENTER");
            }
            if let Some(side) = node.gate {
                let layer = if side == Side::Left { "FIRST_SEPARATE" } else { "LAST_SEPARATE" };
                self.set(properties, "layered.layering.layerConstraint", layer);
            }
            nodes.push(id);
        }
        let (mut edges, mut ports) = (Vec::new(), FxHashMap::default());
        for edge in &graph.edges {
            let [source, target] = edge.ends.map(|End { node, port }| match port {
                None => ShapeId::Node(nodes[node]),
                Some(at) => *ports
                    .entry((node, at.x.to_bits(), at.y.to_bits()))
                    .or_insert_with(|| self.add_port(&mut elk, nodes[node], at)),
            });
            let id = elk.create_simple_edge(source, target);
            if let Some(size) = edge.label {
                // ELK skips a label without text.
                let label = elk.create_label("label", ElementId::Edge(id));
                elk.label_mut(label).shape.set_dimensions(size.width, size.height);
                self.set(&elk.label(label).properties, "edgeLabels.inline", "true");
            }
            edges.push(id);
        }
        (elk, nodes, edges)
    }

    fn add_port(&self, elk: &mut ElkGraph, node: NodeId, at: Point) -> ShapeId {
        let Shape { width, height, .. } = elk.node(node).shape;
        let sides = [(at.x, "WEST"), (width - at.x, "EAST"), (at.y, "NORTH"), (height - at.y, "SOUTH")];
        let (_, side) = sides.into_iter().fold(sides[0], |best, side| if side.0 < best.0 { side } else { best });
        let port = elk.create_port(node);
        elk.port_mut(port).shape.set_location(at.x, at.y);
        self.set(&elk.port(port).properties, "port.side", side);
        self.set(&elk.node(node).properties, "portConstraints", "FIXED_POS");
        ShapeId::Port(port)
    }
}

fn bounds(shape: &Shape) -> Rect {
    Rect { x: shape.x, y: shape.y, width: shape.width, height: shape.height }
}

fn path(elk: &ElkGraph, edge: EdgeId) -> Option<Path> {
    let edge = elk.edge(edge);
    let section = elk.section(*edge.sections.first()?);
    let (start, end) = ((section.start_x, section.start_y), (section.end_x, section.end_y));
    let points = [start].into_iter().chain(section.bend_points.iter().copied()).chain([end]);
    let junctions = edge.properties.try_get(&JUNCTION_POINTS).unwrap_or_default();
    Some(Path {
        points: corners(points.map(|(x, y)| Point::new(x, y))),
        label: edge.labels.first().map(|label| bounds(&elk.label(*label).shape)),
        junctions: junctions.iter().map(|at| Point::new(at.x, at.y)).collect(),
        is_bundled: false,
    })
}
