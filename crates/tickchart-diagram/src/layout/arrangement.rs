//! What a picture tells the next one, and which of its states and regions are those of the edited chart.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use tickchart_program::{Outline, State, StateId};

use super::control::Candidate;
use super::graph::{Graph, Placed};
use super::packing::Packing;
use super::plan::{Area, Plan, area_of};
use crate::Direction;
use crate::geometry::{Point, Rect};

/// The choices behind a picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    pub direction: Direction,
    states: Vec<KnownState>,
    /// For each area; `None` if it is out of sight.
    pub areas: Vec<Option<AreaLayout>>,
    /// For each state, how its regions are packed.
    pub packings: Vec<Option<Packing>>,
}

#[derive(Clone, Debug, PartialEq)]
struct KnownState {
    key: String,
    name: String,
    path: String,
    parent: Option<usize>,
    area: Area,
    /// Its node in that area's graph, unless it is out of sight.
    node: Option<usize>,
    position: Position,
}

/// The place of a state's region among those of its parent, and the state's own number.
type Position = (Option<usize>, i32);

/// What a state whose key has changed is found by. The numbers are those of its parent.
#[derive(PartialEq, Eq, Hash)]
enum Sign<'a> {
    Child(Option<usize>, &'a str),
    Name(&'a str),
    At(Option<usize>, Position),
}

#[derive(Clone, Debug, PartialEq)]
pub struct AreaLayout {
    pub graph: Graph,
    pub chosen: Candidate,
}

fn positions(outline: &Outline) -> Vec<Position> {
    let mut places = vec![0; outline.regions.len()];
    let regions = outline.states.iter().flat_map(|state| state.regions.iter().enumerate());
    regions.for_each(|(place, region)| places[region.index()] = place);
    outline.states.iter().map(|state| (state.parent.map(|region| places[region.index()]), state.number)).collect()
}

impl Arrangement {
    /// With no layouts yet.
    pub fn new(outline: &Outline, plan: &Plan, direction: Direction) -> Self {
        let known = |(index, (state, position)): (usize, (&State, Position))| {
            let (id, State { key, name, path, .. }) = (StateId::new(index), state);
            let (area, parent) = (area_of(outline, id), outline.parent(id).map(StateId::index));
            let node = plan.states_in[area].binary_search(&id).ok();
            KnownState { key: key.clone(), name: name.clone(), path: path.clone(), parent, area, node, position }
        };
        let states = outline.states.iter().zip(positions(outline)).enumerate().map(known).collect();
        Self { direction, states, areas: vec![None; plan.states_in.len()], packings: vec![None; outline.states.len()] }
    }

    /// For each state of `outline`, the one here that it was.
    fn origins(&self, outline: &Outline) -> Vec<Option<usize>> {
        let mut by_key: FxHashMap<&str, usize> = self.states.iter().map(|it| it.key.as_str()).zip(0..).collect();
        let mut origins: Vec<_> = outline.states.iter().map(|state| by_key.remove(state.key.as_str())).collect();
        let mut gone: BTreeSet<usize> = by_key.into_values().collect();
        // Each list has its first state last.
        let mut by_sign: FxHashMap<Sign<'_>, Vec<usize>> = FxHashMap::default();
        for index in gone.iter().rev() {
            let KnownState { name, path, parent, position, .. } = &self.states[*index];
            let signs = [Sign::Child(*parent, name), Sign::Name(name), Sign::Name(path), Sign::At(*parent, *position)];
            signs.into_iter().for_each(|sign| by_sign.entry(sign).or_default().push(*index));
        }
        // One that has moved keeps its name. One that was renamed without a trace keeps its position.
        for is_by_position in [false, true] {
            for (index, (state, position)) in outline.states.iter().zip(positions(outline)).enumerate() {
                let parent = outline.parent(StateId::new(index)).and_then(|parent| origins[parent.index()]);
                let names = || state.former_names.iter().chain([&state.name]).map(String::as_str);
                let by_name = names().map(|name| Sign::Child(parent, name)).chain(names().map(Sign::Name));
                let mut signs = by_name.chain(is_by_position.then_some(Sign::At(parent, position)));
                let claim = |sign| {
                    let states = by_sign.get_mut(&sign)?;
                    std::iter::from_fn(|| states.pop()).find(|state| gone.remove(state))
                };
                origins[index] = origins[index].or_else(|| signs.find_map(claim));
            }
        }
        origins
    }
}

/// The previous picture, as the edited chart sees it.
pub struct Previous<'a> {
    outline: &'a Outline,
    arrangement: &'a Arrangement,
    origins: Vec<Option<usize>>,
}

/// The layout that an area had.
pub struct Earlier<'a> {
    pub layout: &'a AreaLayout,
    /// For each of the area's states, the node that it was.
    pub nodes: Vec<Option<usize>>,
}

impl<'a> Previous<'a> {
    pub fn new(outline: &'a Outline, arrangement: &'a Arrangement) -> Self {
        Self { outline, arrangement, origins: arrangement.origins(outline) }
    }

    pub fn packing(&self, state: StateId) -> Option<&'a Packing> {
        self.arrangement.packings[self.origins[state.index()]?].as_ref()
    }

    /// The layout that held most of `states`. A new state that wraps an old one takes its place.
    pub fn area(&self, states: &[StateId]) -> Option<Earlier<'a>> {
        let place = |id: &StateId| {
            let known = &self.arrangement.states[self.origins[id.index()]?];
            Some((known.area, known.node?))
        };
        let wrapped = |id: &StateId| {
            let regions = self.outline.states[id.index()].regions.iter();
            regions.flat_map(|region| &self.outline.regions[region.index()].states).find_map(place)
        };
        let places: Vec<_> = states.iter().map(|id| place(id).or_else(|| wrapped(id))).collect();
        let mut votes: BTreeMap<Area, usize> = BTreeMap::new();
        places.iter().flatten().for_each(|(area, _)| *votes.entry(*area).or_default() += 1);
        let (area, _) = votes.into_iter().min_by_key(|(_, votes)| Reverse(*votes))?;
        let nodes = places.iter().map(|place| place.filter(|it| it.0 == area).map(|it| it.1)).collect();
        Some(Earlier { layout: self.arrangement.areas[area].as_ref()?, nodes })
    }
}

impl Earlier<'_> {
    /// Whether the layout fits `graph` as it is.
    pub fn is_of(&self, graph: &Graph) -> bool {
        self.layout.graph == *graph && (0..).zip(&self.nodes).all(|(node, old)| old.is_none_or(|old| old == node))
    }

    /// How far the states move on average, apart from a shift of them all.
    pub fn movement(&self, placed: &Placed) -> f64 {
        let step = |(old, now): (&Option<usize>, &Rect)| {
            Some(now.centre() - self.layout.chosen.placed.nodes[(*old)?].centre())
        };
        let steps: Vec<Point> = self.nodes.iter().zip(&placed.nodes).filter_map(step).collect();
        let (sum, count) = (steps.iter().fold(Point::default(), |sum, step| sum + *step), steps.len().max(1) as f64);
        steps.iter().map(|step| step.distance(Point::new(sum.x / count, sum.y / count))).sum::<f64>() / count
    }
}
