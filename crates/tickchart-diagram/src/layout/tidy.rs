//! Takes needless bends out of ELK's layout, and rates what is left.

use rustc_hash::FxHashSet;

use super::graph::{End, Graph, Placed};
use crate::geometry::{Point, Rect, Size, corners, segments};

/// The least distance from the end of a line to the corner of its state.
const CORNER_ROOM: f64 = 11.0;
/// The least distance from a moved line to anything else.
const CLEARANCE: f64 = 9.0;

/// How much wider and higher a state may become.
const GROWTH: Point = Point::new(90.0, 52.0);

/// What a bend and a crossing cost, in the units of [`Size::screen_cost`].
const BEND_COST: f64 = 9.0;
const CROSSING_COST: f64 = 60.0;

/// ELK spreads the ends of lines evenly over a side, so most lines start with a sidestep. This slides each end along
/// its side to where the step is not needed, if the way is free. A small state may grow a little for that.
pub fn straighten(graph: &Graph, placed: &mut Placed) {
    // One line's move can clear the way for another.
    for _ in 0..3 {
        for (index, edge) in graph.edges.iter().enumerate().filter(|(_, it)| it.ends[0].node != it.ends[1].node) {
            for end in edge.ends {
                slide(graph, placed, index, end, 1.0);
                placed.paths[index].points.reverse();
            }
            if placed.paths[index].points.len() == 4 {
                meet_halfway(graph, placed, index);
            }
        }
    }
}

/// Shares a sidestep that is too wide for either end between both.
fn meet_halfway(graph: &Graph, placed: &mut Placed, index: usize) {
    let [from, to] = graph.edges[index].ends;
    let before = (placed.paths[index].clone(), placed.nodes[from.node]);
    for share in [0.2, 0.4, 0.6, 0.8] {
        if slide(graph, placed, index, from, share) {
            placed.paths[index].points.reverse();
            if slide(graph, placed, index, to, 1.0) {
                return placed.paths[index].points.reverse();
            }
            (placed.paths[index], placed.nodes[from.node]) = before.clone();
        }
    }
}

/// Moves the start of a line by `share` of its first sidestep, and says whether that was possible.
fn slide(graph: &Graph, placed: &mut Placed, index: usize, End { node, port }: End, share: f64) -> bool {
    let given = graph.nodes[node];
    let (path, bounds) = (&placed.paths[index], placed.nodes[node]);
    let (None, &[start, first, second, third, ..]) = (port, &path.points[..]) else { return false };
    let (ahead, step, onwards) =
        (first - start, first.towards(second, share * first.distance(second)) - first, third - second);
    if ahead.x * onwards.x + ahead.y * onwards.y <= 0.0 {
        return false;
    }
    let moved = start + step;
    let margin = Point::default().towards(step, CORNER_ROOM);
    let needed = bounds.union(Rect::spanning(moved - margin, moved + margin));
    let growth = Point::new(needed.width - given.size.width, needed.height - given.size.height);
    let carries_label = path.label.is_some_and(|label| label.overlaps(Rect::spanning(start, second)));
    let label = path.label.map(|label| if carries_label { label.moved(step) } else { label });
    let is_free = |room: Rect| {
        let others = || placed.paths.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, path)| path);
        let nodes = placed.nodes.iter().enumerate().filter(|(other, _)| *other != node).map(|(_, bounds)| *bounds);
        let lines = others().flat_map(|path| segments(&path.points));
        let reserved = graph.reserved.iter().map(|(node, at)| Size::default().at(placed.nodes[*node].corner() + *at));
        !nodes
            .chain(lines)
            .chain(reserved)
            .chain(others().filter_map(|path| path.label))
            .any(|other| other.overlaps(room))
    };
    let page = placed.size.at(Point::default());
    let has_label_room = label.filter(|_| carries_label).is_none_or(|it| page.contains(it) && is_free(it.grown(4.0)));
    let addition = match (step.x > 0.0 || step.y > 0.0, step.x.abs() > step.y.abs()) {
        (true, true) => Rect { x: bounds.right(), width: needed.right() - bounds.right() + CLEARANCE, ..bounds },
        (true, false) => Rect { y: bounds.bottom(), height: needed.bottom() - bounds.bottom() + CLEARANCE, ..bounds },
        (false, true) => Rect { x: needed.x - CLEARANCE, width: bounds.x - needed.x + CLEARANCE, ..bounds },
        (false, false) => Rect { y: needed.y - CLEARANCE, height: bounds.y - needed.y + CLEARANCE, ..bounds },
    };
    let may_grow = given.can_grow && growth.x <= GROWTH.x && growth.y <= GROWTH.y && page.grown(2.0).contains(needed);
    let is_on_side = bounds.grown(0.01).contains(needed) || (may_grow && is_free(addition.grown(1.0)));
    let is_possible = is_on_side && has_label_room && is_free(Rect::spanning(moved, first + step).grown(CLEARANCE));
    if is_possible {
        let points = corners([moved, first + step].into_iter().chain(path.points[2..].iter().copied()));
        (placed.paths[index].points, placed.paths[index].label, placed.nodes[node]) = (points, label, needed);
    }
    is_possible
}

/// The cost of all bends and crossings.
pub fn clutter(placed: &Placed) -> f64 {
    let bends: usize = placed.paths.iter().map(|path| path.points.len().saturating_sub(2)).sum();
    let lines: Vec<Rect> = placed.paths.iter().flat_map(|path| segments(&path.points)).collect();
    // The lines of a bundle lie on each other, and cross another only once.
    let mut crossings = FxHashSet::default();
    for (index, line) in lines.iter().enumerate() {
        let crossed = lines[..index].iter().filter(|other| other.overlaps(*line));
        crossings.extend(crossed.map(|other| [line.x.max(other.x), line.y.max(other.y)].map(f64::to_bits)));
    }
    BEND_COST * bends as f64 + CROSSING_COST * crossings.len() as f64
}
