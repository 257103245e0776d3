//! The geometric check. It looks only at the finished geometry, and knows nothing of how that was found.

use std::fmt;

use tickchart_program::{StateId, TransitionId};

use crate::geometry::segments;
use crate::{Arrow, Diagram, Point, Rect, RegionBox, StateBox, Text};

/// Rounding may move anything by this many pixels.
const SLACK: f64 = 0.25;
/// The ends of two lines that are closer than this look like one.
const TIP_DISTANCE: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
enum Element<'a> {
    Page,
    State(StateId, &'a str),
    RegionOf(&'a str),
    Operator,
    Text(&'a str),
    Label(TransitionId),
}

impl fmt::Display for Element<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page => write!(out, "the page"),
            Self::State(_, name) => write!(out, "state {name:?}"),
            Self::RegionOf(name) => write!(out, "a region of {name:?}"),
            Self::Operator => write!(out, "an operator"),
            Self::Text(content) => write!(out, "the text {content:?}"),
            Self::Label(id) => write!(out, "the label of transition {}", id.0),
        }
    }
}

type Item<'a> = (Element<'a>, Rect);

fn state_item(state: &StateBox) -> Item<'_> {
    (Element::State(state.id, &state.name), state.bounds)
}

fn text_items(texts: &[Text]) -> impl Iterator<Item = Item<'_>> {
    texts.iter().map(|text| (Element::Text(&text.content), text.bounds))
}

fn crosses(line: &[Point], bounds: Rect) -> bool {
    segments(line).any(|segment| segment.overlaps(bounds.grown(-SLACK)))
}

fn is_on_border(point: Point, bounds: Rect) -> bool {
    let dot = Rect::spanning(point, point);
    bounds.grown(1.0).contains(dot) && !bounds.grown(-1.0).contains(dot)
}

struct Check<'a> {
    diagram: &'a Diagram,
    flaws: Vec<String>,
}

impl Diagram {
    /// Says what is wrong with the geometry: boxes, texts or labels that overlap, a child outside its parent, a line
    /// that is aslant, shares an end outside a bundle or misses its ends or label, and a line through a text, a label
    /// or a box that holds neither of its ends.
    /// It takes time in the square of the picture's size, and is meant for tests.
    pub fn flaws(&self) -> Vec<String> {
        let mut check = Check { diagram: self, flaws: Vec::new() };
        let page = (Element::Page, Rect { x: 0.0, y: 0.0, width: self.width, height: self.height });
        let labels = self.transitions.iter().filter_map(|arrow| Some((Element::Label(arrow.id), arrow.label?)));
        check.children(page, self.states.first().map(state_item).into_iter());
        check.children(page, labels.clone());
        self.states.iter().for_each(|state| check.state(state));

        let regions = self.states.iter().flat_map(|state| &state.regions);
        let texts = self.states.iter().map(|state| &state.texts).chain(regions.map(|region| &region.texts));
        let solids: Vec<Item<'_>> = texts.flat_map(|texts| text_items(texts)).chain(labels).collect();
        self.transitions.iter().for_each(|arrow| check.arrow(arrow, &solids));
        check.flaws
    }
}

impl Check<'_> {
    fn children<'a>(&mut self, (parent, room): Item<'a>, children: impl Iterator<Item = Item<'a>>) {
        let children: Vec<Item<'_>> = children.collect();
        for (index, (child, bounds)) in children.iter().enumerate() {
            if !room.grown(SLACK).contains(*bounds) {
                self.flaws.push(format!("{child} is outside {parent}"));
            }
            let overlapped = children[..index].iter().filter(|(_, other)| other.overlaps(bounds.grown(-SLACK)));
            self.flaws.extend(overlapped.map(|(other, _)| format!("{child} overlaps {other}")));
        }
    }

    fn state(&mut self, state: &StateBox) {
        let regions = state.regions.iter().map(|region| (Element::RegionOf(&state.name), region.bounds));
        self.children(state_item(state), text_items(&state.texts).chain(regions));
        state.regions.iter().for_each(|region| self.region(state, region));
    }

    fn region(&mut self, owner: &StateBox, region: &RegionBox) {
        let (diagram, thing) = (self.diagram, Element::RegionOf(&owner.name));
        let states = region.states.iter().filter_map(|id| diagram.state(*id)).map(state_item);
        let operators = region.wiring.operators.iter().map(|operator| (Element::Operator, operator.bounds));
        self.children((thing, region.bounds), text_items(&region.texts).chain(states).chain(operators.clone()));
        for operator in &region.wiring.operators {
            self.children((Element::Operator, operator.bounds), text_items(&operator.texts));
        }
        for wire in &region.wiring.wires {
            let is_attached = |tip: Option<&Point>| {
                tip.is_some_and(|tip| operators.clone().any(|(_, bounds)| is_on_border(*tip, bounds)))
            };
            if !is_attached(wire.first()) || !is_attached(wire.last()) {
                self.flaws.push(format!("a wire in {thing} has a loose end"));
            }
            if operators.clone().any(|(_, bounds)| crosses(wire, bounds)) {
                self.flaws.push(format!("a wire in {thing} runs through an operator"));
            }
            if wire.iter().any(|point| !region.bounds.contains(Rect::spanning(*point, *point))) {
                self.flaws.push(format!("a wire is outside {thing}"));
            }
        }
    }

    fn arrow(&mut self, arrow: &Arrow, solids: &[Item<'_>]) {
        let (id, own_label) = (arrow.id.0, Element::Label(arrow.id));
        let (Some(source), Some(target)) = (self.diagram.state(arrow.source), self.diagram.state(arrow.target)) else {
            return self.flaws.push(format!("transition {id} joins states that are not shown"));
        };
        for (tip, state) in [(arrow.points.first(), source), (arrow.points.last(), target)] {
            if tip.is_some_and(|tip| !is_on_border(*tip, state.bounds)) {
                self.flaws.push(format!("transition {id} misses {}", state_item(state).0));
            }
        }
        if segments(&arrow.points).any(|segment| segment.width.min(segment.height) > SLACK) {
            self.flaws.push(format!("transition {id} runs aslant"));
        }
        let tips = |arrow: &Arrow| [arrow.points.first().copied(), arrow.points.last().copied()].into_iter().flatten();
        let head = |it: &Arrow| (it.is_bundled, it.target, it.points.last().copied(), it.history, it.is_deferred);
        let touches = |other: &&Arrow| {
            let own_tips = || tips(arrow).take(if arrow.is_bundled && head(arrow) == head(other) { 1 } else { 2 });
            tips(other).any(|a| own_tips().any(|b| a.distance(b) < TIP_DISTANCE))
        };
        let touched = self.diagram.transitions.iter().filter(|other| other.id < arrow.id).filter(touches);
        self.flaws.extend(touched.map(|other| format!("transition {id} shares an end with transition {}", other.id.0)));
        // A line may enter only the states around its ends.
        let holds = |state: &StateBox, end: &StateBox| state.id != end.id && state.bounds.contains(end.bounds);
        let is_around = |state: &StateBox| holds(state, source) || holds(state, target);
        let strangers = self.diagram.states.iter().filter(|state| !is_around(state)).map(state_item);
        let obstacles = strangers.chain(solids.iter().copied()).filter(|(thing, _)| *thing != own_label);
        for (thing, bounds) in obstacles {
            if crosses(&arrow.points, bounds) {
                self.flaws.push(format!("transition {id} runs through {thing}"));
            }
            let is_list = arrow.points.is_empty() && thing == state_item(source).0;
            if !is_list && arrow.label.is_some_and(|label| label.grown(-SLACK).overlaps(bounds)) {
                self.flaws.push(format!("{own_label} overlaps {thing}"));
            }
        }
        let Some(label) = arrow.label else { return };
        self.children((own_label, label), text_items(&arrow.texts));
        if arrow.points.is_empty() {
            return self.children(state_item(source), [(own_label, label)].into_iter());
        }
        if !crosses(&arrow.points, label.grown(6.0)) {
            self.flaws.push(format!("{own_label} is not at its line"));
        }
        for state in self.diagram.states.iter().filter(|state| is_around(state)) {
            let is_home = holds(state, source) && holds(state, target);
            let is_inside = state.regions.iter().any(|region| region.bounds.contains(label));
            if !is_inside && (state.bounds.overlaps(label) || (is_home && !is_detour(arrow, state))) {
                self.flaws.push(format!("{own_label} is outside the regions of {}", state_item(state).0));
            }
        }
    }
}

/// Whether the arrow runs from one region of `state` to another, and so round the outside.
fn is_detour(arrow: &Arrow, state: &StateBox) -> bool {
    let region_of = |tip: Option<&Point>| {
        tip.and_then(|tip| state.regions.iter().position(|region| region.bounds.contains(Rect::spanning(*tip, *tip))))
    };
    region_of(arrow.points.first()) != region_of(arrow.points.last())
}
