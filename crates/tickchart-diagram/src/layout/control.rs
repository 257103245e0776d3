//! Lays out the states and transitions of one region.

use std::borrow::Borrow;

use super::arrangement::{AreaLayout, Earlier};
use super::bundles::Bundled;
use super::graph::{Engine, Graph, Node, Placed, Settings};
use super::packing::Packing;
use super::ports::{with_all_ports, with_centred_lines, with_room};
use super::{hints, labels, tidy};
use crate::Direction;
use crate::geometry::{Rect, Size};

/// A layout beyond this width, and this many times as wide as high, is tried in several rows.
const LONG: (f64, f64) = (2400.0, 5.0);
const GRID_GAP: f64 = 16.0;

/// Up to this [`Graph::bounded_effort`], several layouts are tried with the slow, careful methods.
const SMALL: usize = 500;
/// What it costs to move the states by one pixel on average, in the units of [`Size::screen_cost`].
const MOVE_COST: f64 = 10.0;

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

const END_MARKS: Settings<'_> = &[
    ("spacing.nodeSelfLoop", "38"),
    ("layered.spacing.nodeNodeBetweenLayers", "44"),
    ("layered.spacing.edgeNodeBetweenLayers", "38"),
];
const WRAPPED: Settings<'_> = &[("layered.wrapping.strategy", "MULTI_EDGE"), ("aspectRatio", "1.8")];
const HINTED: Settings<'_> = &[
    ("layered.layering.strategy", "INTERACTIVE"),
    ("layered.crossingMinimization.semiInteractive", "true"),
    ("separateConnectedComponents", "false"),
];

/// One way to lay out a region.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub placed: Placed,
    pub clutter: f64,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Flow(Direction),
    Grid(Packing),
}

impl Candidate {
    pub fn cost(&self) -> f64 {
        self.placed.size.screen_cost() + self.clutter
    }
}

pub fn best<T: Borrow<Candidate>>(candidates: impl IntoIterator<Item = T>) -> Option<T> {
    candidates.into_iter().min_by(|a, b| a.borrow().cost().total_cmp(&b.borrow().cost()))
}

/// The best layout in each direction that is allowed; none if the graph is too large or too tangled for lines.
///
/// With an `earlier` layout there is only one, which keeps its direction and weighs looks against movement.
pub fn place(engine: &Engine, graph: &Graph, allowed: Direction, earlier: Option<&Earlier<'_>>) -> Vec<Candidate> {
    if graph.edges.is_empty() {
        return vec![grid(graph, earlier)];
    }
    let has_ports = graph.edges.iter().flat_map(|it| it.ends).any(|it| it.port.is_some());
    let is_crossed = has_ports || !graph.reserved.is_empty() || graph.nodes.iter().any(|node| node.gate.is_some());
    let trials = directions(if is_crossed { Direction::Right } else { kept(allowed, earlier) });
    let trials = trials.map(|direction| Trial { engine, direction, is_crossed });
    let Some(earlier) = earlier else { return trials.filter_map(|it| best(it.fresh(graph))).collect() };
    let all = trials.flat_map(|trial| [trial.fresh(graph), trial.following(graph, earlier)]).flatten();
    let rated = all.map(|candidate| (candidate.cost() + MOVE_COST * earlier.movement(&candidate.placed), candidate));
    rated.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate).into_iter().collect()
}

fn directions(allowed: Direction) -> impl Iterator<Item = Direction> {
    [Direction::Right, Direction::Down].into_iter().filter(move |each| [*each, Direction::Auto].contains(&allowed))
}

fn kept(allowed: Direction, earlier: Option<&Earlier<'_>>) -> Direction {
    match earlier.map(|earlier| &earlier.layout.chosen.form) {
        Some(Form::Flow(direction)) if allowed == Direction::Auto => *direction,
        _ => allowed,
    }
}

/// Layouts with lines, in one direction.
struct Trial<'a> {
    engine: &'a Engine,
    direction: Direction,
    /// Whether a line crosses the border of the region or of one of its states.
    is_crossed: bool,
}

impl Trial<'_> {
    /// A trunk pulls its sources together, and so tangles the other lines. So those also get to set the order alone.
    fn fresh(&self, graph: &Graph) -> Vec<Candidate> {
        let mut candidates = self.candidates(graph, &[]);
        let is_rated = candidates.iter().any(|candidate| candidate.clutter > 0.0);
        if let Some(rest) =
            Bundled::new(graph, self.direction).remainder().filter(|it| is_rated && !it.edges.is_empty())
            && let Some(chosen) = best(self.candidates(&rest, ONE_PIECE))
        {
            let (layout, nodes) = (&AreaLayout { graph: rest, chosen }, (0..graph.nodes.len()).map(Some).collect());
            candidates.extend(self.candidates(&hints::add(graph, &Earlier { layout, nodes }, self.direction), HINTED));
        }
        candidates
    }

    fn candidates(&self, graph: &Graph, hinted: Settings<'_>) -> Vec<Candidate> {
        let bundled = Bundled::new(graph, self.direction);
        let Some(effort) = bundled.graph.bounded_effort() else { return Vec::new() };
        let is_small = effort <= SMALL;
        let attempt = |graph: &Graph, extra: Settings<'_>| {
            let placed = self.attempt(graph, is_small, [hinted, extra])?;
            let clutter = if is_small { tidy::clutter(&placed) } else { 0.0 };
            Some(Candidate { clutter, placed: bundled.whole_lines(placed), form: Form::Flow(self.direction) })
        };
        if self.is_crossed {
            return attempt(&bundled.graph, ONE_PIECE).into_iter().collect();
        }
        let Some(plain) = attempt(&bundled.graph, &[]) else { return Vec::new() };
        let Size { width, height } = plain.placed.size;
        let is_long = self.direction == Direction::Right && width > LONG.0 && width > LONG.1 * height;
        let wrapped = (is_long && hinted.is_empty()).then(|| attempt(&bundled.graph, WRAPPED)).flatten();
        let centred = is_small.then(|| with_centred_lines(bundled.graph.clone(), self.direction)).flatten();
        let centred = centred.and_then(|(graph, pitch)| attempt(&graph, &[("spacing.portPort", &pitch.to_string())]));
        [plain].into_iter().chain(wrapped).chain(centred).collect()
    }

    /// Those that keep the earlier layers, and the order within each.
    fn following(&self, graph: &Graph, earlier: &Earlier<'_>) -> Vec<Candidate> {
        if earlier.layout.chosen.form != Form::Flow(self.direction) {
            return Vec::new();
        }
        let mut graph = hints::add(graph, earlier, self.direction);
        let turned = if self.is_crossed { Vec::new() } else { hints::orient(&mut graph) };
        let mut candidates = self.candidates(&graph, HINTED);
        for candidate in &mut candidates {
            turned.iter().for_each(|edge| candidate.placed.paths[*edge].points.reverse());
        }
        candidates
    }

    fn attempt(&self, graph: &Graph, is_small: bool, [hinted, extra]: [Settings<'_>; 2]) -> Option<Placed> {
        let flow = if self.direction == Direction::Down { DOWN } else { RIGHT };
        let marks = if graph.has_end_marks { END_MARKS } else { &[] };
        let settings = [LOOK, if is_small { CAREFUL } else { QUICK }, marks, flow, hinted, extra];
        let mut split = with_room(&labels::as_nodes(graph, extra == WRAPPED || hinted == HINTED), self.direction);
        if hinted == HINTED {
            hints::complete(&mut split, graph.nodes.len());
            // Kept layers can make lines much longer.
            if !split.has_bounded_hints() {
                return None;
            }
        }
        let placed = self.engine.place(&with_all_ports(self.engine, split.clone(), &settings)?, &settings)?;
        let mut placed = labels::rejoin(graph, &split, placed)?;
        if is_small {
            tidy::straighten(graph, &mut placed);
        }
        Some(placed)
    }
}

/// The nodes in rows, with no edges.
pub fn grid(graph: &Graph, earlier: Option<&Earlier<'_>>) -> Candidate {
    let sizes: Vec<Size> = graph.nodes.iter().map(|node| node.size).collect();
    let previous = earlier.map(|earlier| match &earlier.layout.chosen.form {
        Form::Grid(packing) => packing.clone(),
        Form::Flow(direction) => line(*direction),
    });
    let packing = Packing::best(&sizes, GRID_GAP, previous.as_ref());
    let (size, cells) = packing.cells(&sizes, GRID_GAP);
    let nodes = sizes.iter().zip(cells).map(|(size, cell)| size.at(cell.corner())).collect();
    Candidate { placed: Placed { size, nodes, paths: Vec::new() }, clutter: 0.0, form: Form::Grid(packing) }
}

fn line(direction: Direction) -> Packing {
    if direction == Direction::Down { Packing::one_column() } else { Packing::one_row() }
}

/// The nodes one after the other, in each direction that is allowed.
pub fn in_order(graph: &Graph, allowed: Direction, earlier: Option<&Earlier<'_>>) -> Vec<Candidate> {
    let sizes: Vec<Size> = graph.nodes.iter().map(|node| node.size).collect();
    let towards = |direction: Direction| {
        let (size, cells) = line(direction).cells(&sizes, GRID_GAP);
        let place = |(node, cell): (&Node, Rect)| {
            if node.can_grow && direction == Direction::Down { cell } else { node.size.at(cell.corner()) }
        };
        let nodes = graph.nodes.iter().zip(cells).map(place).collect();
        Candidate { placed: Placed { size, nodes, paths: Vec::new() }, clutter: 0.0, form: Form::Flow(direction) }
    };
    directions(kept(allowed, earlier)).map(towards).collect()
}
