//! The graph of one area: its states, its gates and its legs.

use tickchart_program::{History, Outline, StateId};

use super::graph::{Edge, End, Graph, Head, Node};
use super::measure::{Measures, label_size};
use super::plan::{Area, LegEnd, Plan, Side};
use crate::geometry::{Point, Size};

/// The area's states must have been measured. `gate_depths` tells for each leg with a gate how far that lies below the
/// top of the state around it.
pub fn graph(outline: &Outline, plan: &Plan, done: &Measures, gate_depths: &[f64], area: Area) -> Graph {
    let states = &plan.states_in[area];
    let size_of = |state: StateId| done.states[state.index()].size;
    let node = |state: &StateId| {
        let can_grow = done.states[state.index()].panels.is_empty();
        Node { size: size_of(*state), can_grow, ..Node::default() }
    };
    let mut graph = Graph { nodes: states.iter().map(node).collect(), ..Graph::default() };
    for (node, state) in states.iter().enumerate() {
        graph.reserved.extend(plan.inner_ends[state.index()].iter().map(|(side, leg)| {
            let x = if *side == Side::Right { size_of(*state).width } else { 0.0 };
            (node, Point::new(x, gate_depths[*leg]))
        }));
    }
    for leg in plan.legs_in[area].iter().map(|leg| &plan.legs[*leg]) {
        let ends = [(leg.ends[0], Side::Left), (leg.ends[1], Side::Right)].map(|(end, side)| match end {
            LegEnd::State { id, inner } => {
                let x = if side == Side::Left { size_of(id).width } else { 0.0 };
                let port = inner.map(|inner| Point::new(x, gate_depths[inner]));
                End { node: states.partition_point(|other| *other < id), port }
            }
            LegEnd::Gate => {
                graph.nodes.push(Node { size: Size::new(1.0, 1.0), gate: Some(side), ..Node::default() });
                End { node: graph.nodes.len() - 1, port: None }
            }
        });
        let label = leg.label_of.map(|route| &done.labels[route]).filter(|label| !label.is_empty());
        let transition = |route: usize| &outline.transitions[plan.routes[route].id.index()];
        graph.has_end_marks |=
            leg.label_of.map(transition).is_some_and(|it| it.is_deferred || it.history != History::None);
        let head = leg
            .head_of
            .map(transition)
            .map(|it| Head { end: usize::from(!leg.is_reversed), marks: (it.history as u8, it.is_deferred) });
        graph.edges.push(Edge { label: label.map(label_size), head, ..Edge::new(ends) });
    }
    graph.is_ordered = graph.edges.is_empty() && outline.regions.get(area).is_some_and(|region| region.is_tree);
    graph
}
