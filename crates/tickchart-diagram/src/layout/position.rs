//! Gives everything that has been measured its place in the picture, outermost first.

use tickchart_program::{Outline, State, StateId};

use super::graph::{Path, Placed};
use super::measure::{
    Content, HEAD_MARGIN, LABEL_MARGIN, MeasuredRegion, MeasuredState, Measures, REGION_MARGIN, TEXT_MARGIN, TITLE_GAP,
    label_size,
};
use super::packing::stretch;
use super::plan::{Area, Plan, Route};
use crate::geometry::{Point, Rect, Size, corners};
use crate::text::Block;
use crate::{Arrow, Diagram, DrawOptions, Fold, RegionBox, StateBox, StateShape, Text};

/// Around the root, for its border.
const PAGE_MARGIN: f64 = 2.0;

struct Positions<'a> {
    outline: &'a Outline,
    plan: &'a Plan,
    labels: &'a [Block],
    /// For each state.
    bounds: Vec<Rect>,
    /// For each leg, from source to target.
    lines: Vec<Vec<Point>>,
    /// For each route.
    label_bounds: Vec<Option<Rect>>,
    /// For each route.
    is_bundled: Vec<bool>,
}

pub fn position(outline: &Outline, options: &DrawOptions, plan: &Plan, measures: Measures) -> Diagram {
    let Measures { states, labels, top, arrangement, .. } = measures;
    let mut positions = Positions {
        outline,
        plan,
        labels: &labels,
        bounds: vec![Rect::default(); states.len()],
        lines: vec![Vec::new(); plan.legs.len()],
        label_bounds: vec![None; labels.len()],
        is_bundled: vec![false; labels.len()],
    };
    let [width, height] = [top.size.width, top.size.height].map(|length| (length + 2.0 * PAGE_MARGIN).ceil());
    positions.area(outline.regions.len(), top, Point::new(PAGE_MARGIN, PAGE_MARGIN));
    let shown = states.into_iter().zip(&plan.folds).enumerate();
    let states =
        shown.filter_map(|(index, (measured, fold))| Some(positions.state(StateId::new(index), measured, (*fold)?)));
    let states = states.collect();
    let transitions = plan.routes.iter().enumerate().map(|(index, route)| positions.arrow(index, route)).collect();
    Diagram { width, height, theme: options.theme, states, transitions, arrangement }
}

fn shape(state: &State) -> StateShape {
    match state {
        State { parent: None, .. } => StateShape::Root,
        State { is_connector: true, .. } => StateShape::Connector,
        State { is_violation: true, .. } => StateShape::Violation,
        State { is_failure: true, .. } => StateShape::Failure,
        State { reference: Some(_), .. } => StateShape::Reference,
        _ => StateShape::Plain,
    }
}

impl Positions<'_> {
    fn area(&mut self, area: Area, placed: Placed, corner: Point) {
        for (state, bounds) in self.plan.states_in[area].iter().zip(placed.nodes) {
            self.bounds[state.index()] = bounds.moved(corner);
        }
        for (index, Path { mut points, label, is_bundled, .. }) in self.plan.legs_in[area].iter().zip(placed.paths) {
            let leg = &self.plan.legs[*index];
            if leg.is_reversed {
                points.reverse();
            }
            self.lines[*index] = points.into_iter().map(|point| point + corner).collect();
            leg.head_of.iter().for_each(|route| self.is_bundled[*route] = is_bundled);
            if let Some(route) = leg.label_of {
                self.label_bounds[route] = label.map(|label| label.moved(corner));
            }
        }
    }

    fn state(&mut self, id: StateId, measured: MeasuredState, fold: Fold) -> StateBox {
        let (state, bounds) = (&self.outline.states[id.index()], self.bounds[id.index()]);
        let texts = self.texts(&measured, bounds, measured.panels.is_empty() && state.parent.is_some());
        let corner = bounds.corner() + Point::new(REGION_MARGIN, measured.panels_top());
        let room = Size::new(bounds.width - 2.0 * REGION_MARGIN, bounds.bottom() - REGION_MARGIN - corner.y);
        let regions = measured.panels.into_iter().map(|panel| {
            let bounds = stretch(panel.cell, measured.packed_size, room).moved(corner);
            self.region(panel, bounds)
        });
        let (regions, region) = (regions.collect(), state.parent.map(|region| &self.outline.regions[region.index()]));
        StateBox {
            id,
            name: state.name.clone(),
            bounds,
            shape: shape(state),
            is_initial: region.is_some_and(|region| region.initial == id && !region.is_tree),
            is_final: state.is_final,
            fold,
            texts,
            regions,
        }
    }

    fn texts(&mut self, measured: &MeasuredState, bounds: Rect, is_centred: bool) -> Vec<Text> {
        let corner = match is_centred {
            true => bounds.centre() - Point::new(measured.text_size.width / 2.0, measured.text_size.height / 2.0),
            false => bounds.corner() + TEXT_MARGIN,
        };
        let body = corner + Point::new(0.0, measured.title.size.height + TITLE_GAP);
        // The text of a listed transition lines up with the actions.
        let mut next = body + Point::new(-LABEL_MARGIN.x, measured.body.size.height);
        for route in &measured.listed {
            next.y = self.label_bounds[*route].insert(label_size(&self.labels[*route]).at(next)).bottom();
        }
        measured.title.centred_below(Point::new(bounds.centre().x, corner.y)).chain(measured.body.at(body)).collect()
    }

    fn region(&mut self, panel: MeasuredRegion, bounds: Rect) -> RegionBox {
        let corner = bounds.corner() + panel.content_corner(bounds.width);
        let region =
            RegionBox { bounds, texts: panel.head.at(bounds.corner() + HEAD_MARGIN).collect(), ..Default::default() };
        match panel.content {
            Content::States(id, placed) => {
                self.area(id.index(), placed, corner);
                let (is_final, states) = (self.outline.regions[id.index()].is_final, &self.plan.states_in[id.index()]);
                RegionBox { id: Some(id), is_final, states: states.clone(), ..region }
            }
            Content::Dataflow(mut wiring) => {
                wiring.shift(corner);
                RegionBox { wiring, ..region }
            }
        }
    }

    fn arrow(&self, index: usize, route: &Route) -> Arrow {
        let (transition, [source, target]) = (&self.outline.transitions[route.id.index()], route.ends);
        let points = || route.legs.iter().flat_map(|leg| &self.lines[*leg]).copied();
        let start = points().next().filter(|_| route.is_from_inside[0]);
        let start = start.map(|gate| Point::new(self.bounds[source.index()].x, gate.y));
        let end = points().next_back().filter(|_| route.is_from_inside[1]);
        let end = end.map(|gate| Point::new(self.bounds[target.index()].right(), gate.y));
        let label = self.label_bounds[index];
        Arrow {
            id: route.id,
            source,
            target,
            points: corners(start.into_iter().chain(points()).chain(end)),
            label,
            texts: label.iter().flat_map(|label| self.labels[index].at(label.corner() + LABEL_MARGIN)).collect(),
            is_bundled: self.is_bundled[index],
            is_targetless: transition.is_targetless,
            kind: transition.kind,
            history: transition.history,
            is_immediate: transition.is_immediate,
            is_deferred: transition.is_deferred,
        }
    }
}
