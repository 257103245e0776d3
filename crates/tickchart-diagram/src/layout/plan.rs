//! Decides what is in sight, and cuts each transition into legs that lie in one region each.
//!
//! Regions are laid out alone, from the inside out. A transition that leaves a region runs to a gate at the
//! region's left or right end, and goes on outside from a port at the same height.

use std::collections::BTreeSet;

use tickchart_program::{Outline, StateId, TransitionId};

use crate::{DrawOptions, Fold};

/// A region's index, or the number of regions for the space around the root.
pub type Area = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy)]
pub enum LegEnd {
    /// `inner` is the leg that goes on inside the state.
    State {
        id: StateId,
        inner: Option<usize>,
    },
    Gate,
}

/// The part of a transition that lies in one region. Its ends are in the layout's order, which has no cycles, so they
/// may be the reverse of the transition's.
pub struct Leg {
    pub ends: [LegEnd; 2],
    pub is_reversed: bool,
    /// The route whose label it carries.
    pub label_of: Option<usize>,
    /// The route whose target it reaches.
    pub head_of: Option<usize>,
}

/// A transition that is in sight.
pub struct Route {
    pub id: TransitionId,
    pub ends: [StateId; 2],
    /// Its rank among the transitions of its source, if there are several.
    pub priority: Option<usize>,
    /// From source to target. It is empty if the transition has no line, and is listed in its source.
    pub legs: Vec<usize>,
    /// For each end, whether it meets that state's border from the inside.
    pub is_from_inside: [bool; 2],
}

pub struct Plan {
    /// For each state; `None` if it is out of sight.
    pub folds: Vec<Option<Fold>>,
    pub routes: Vec<Route>,
    pub legs: Vec<Leg>,
    /// For each area.
    pub states_in: Vec<Vec<StateId>>,
    /// For each area.
    pub legs_in: Vec<Vec<usize>>,
    /// For each state, the legs that end at its border from the inside.
    pub inner_ends: Vec<Vec<(Side, usize)>>,
}

pub fn area_of(outline: &Outline, state: StateId) -> Area {
    outline.states[state.index()].parent.map_or(outline.regions.len(), |region| region.index())
}

/// Both ends of a transition, each followed by the states around it, up to the first area that they share.
fn chains_to_common_area(outline: &Outline, depths: &[usize], ends: [StateId; 2]) -> [Vec<StateId>; 2] {
    let (mut tops, mut chains) = (ends, ends.map(|end| vec![end]));
    while area_of(outline, tops[0]) != area_of(outline, tops[1]) {
        let deeper = usize::from(depths[tops[1].index()] > depths[tops[0].index()]);
        tops[deeper] = outline.parent(tops[deeper]).unwrap_or(StateId::ROOT);
        chains[deeper].push(tops[deeper]);
    }
    chains
}

/// The nodes in the order in which a depth-first search from `starts` finishes them.
pub fn postorder(starts: impl Iterator<Item = usize>, successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut finished, mut is_seen) = (Vec::new(), vec![false; successors.len()]);
    for start in starts {
        if std::mem::replace(&mut is_seen[start], true) {
            continue;
        }
        let mut path = vec![(start, 0)];
        while let Some((node, tried)) = path.pop() {
            let Some(&successor) = successors[node].get(tried) else {
                finished.push(node);
                continue;
            };
            path.push((node, tried + 1));
            if !std::mem::replace(&mut is_seen[successor], true) {
                path.push((successor, 0));
            }
        }
    }
    finished
}

/// Numbers the states so that only the transitions that close a cycle run from a greater number to a smaller.
fn flow_order(starts: impl Iterator<Item = usize>, successors: &[Vec<usize>]) -> Vec<usize> {
    let mut order = vec![0; successors.len()];
    postorder(starts, successors).into_iter().rev().enumerate().for_each(|(number, state)| order[state] = number);
    order
}

impl Plan {
    /// What is in sight, with no legs yet.
    pub fn new(outline: &Outline, options: &DrawOptions) -> Self {
        let count = outline.states.len();
        let (mut fan_out, mut is_target) = (vec![0; count], vec![false; count]);
        for transition in outline.transitions.iter().filter(|transition| !transition.is_implied) {
            fan_out[transition.source.index()] += 1;
            is_target[transition.target.index()] = true;
        }
        let mut folds: Vec<Option<Fold>> = Vec::with_capacity(count);
        let mut shown_as: Vec<StateId> = Vec::with_capacity(count);
        let mut states_in = vec![Vec::new(); outline.regions.len() + 1];
        for (index, state) in outline.states.iter().enumerate() {
            let id = StateId::new(index);
            let has_inside = !state.regions.is_empty()
                || !state.equations.is_empty()
                || (state.reference.is_some() && !state.actions.is_empty());
            let is_idle = state.is_nameless && !has_inside && state.actions.is_empty();
            let is_unused = is_idle && fan_out[index] == 0 && !is_target[index];
            let hidden_by = outline.parent(id).filter(|it| is_unused || folds[it.index()] != Some(Fold::Expanded));
            shown_as.push(hidden_by.map_or(id, |parent| shown_as[parent.index()]));
            folds.push(match (hidden_by, has_inside) {
                (Some(_), _) => None,
                (None, false) => Some(Fold::Leaf),
                (None, true) if options.collapsed.contains(&id) => Some(Fold::Collapsed),
                (None, true) => Some(Fold::Expanded),
            });
            states_in[area_of(outline, id)].extend(hidden_by.is_none().then_some(id));
        }

        let (mut routes, mut ranks) = (Vec::new(), vec![0; count]);
        for (index, transition) in outline.transitions.iter().enumerate().filter(|(_, it)| !it.is_implied) {
            let (source, written) = (transition.source.index(), [transition.source, transition.target]);
            let ends = written.map(|end| shown_as[end.index()]);
            ranks[source] += 1;
            if ends[0] != ends[1] || ends == written {
                let priority = (fan_out[source] > 1 && ends[0] == written[0]).then_some(ranks[source]);
                let id = TransitionId::new(index);
                routes.push(Route { id, ends, priority, legs: Vec::new(), is_from_inside: [false; 2] });
            }
        }
        let inner_ends = vec![Vec::new(); count];
        Self { folds, routes, inner_ends, legs: Vec::new(), legs_in: vec![Vec::new(); states_in.len()], states_in }
    }

    /// Gives legs to every route that has a target and avoids the `tangled` areas, while `most_legs` allows.
    pub fn cut_routes(&mut self, outline: &Outline, tangled: &BTreeSet<Area>, most_legs: usize) {
        let mut depths = vec![0; outline.states.len()];
        for index in 0..depths.len() {
            depths[index] = outline.parent(StateId::new(index)).map_or(0, |parent| depths[parent.index()] + 1);
        }
        let mut successors = vec![Vec::new(); depths.len()];
        for route in &self.routes {
            let chains = chains_to_common_area(outline, &depths, route.ends);
            let [from, to] = chains.map(|chain| chain[chain.len() - 1]);
            successors[from.index()].push(to.index());
        }
        let initials = outline.regions.iter().map(|region| region.initial.index());
        let order = flow_order(initials.chain(0..depths.len()), &successors);
        for route in 0..self.routes.len() {
            let chains = chains_to_common_area(outline, &depths, self.routes[route].ends);
            let is_clear = chains.iter().flatten().all(|state| !tangled.contains(&area_of(outline, *state)));
            let has_line = !outline.transitions[self.routes[route].id.index()].is_targetless;
            if has_line && is_clear && self.legs.len() + chains[0].len() + chains[1].len() <= most_legs {
                self.cut_route(outline, route, &chains, &order);
            }
        }
    }

    fn cut_route(&mut self, outline: &Outline, route: usize, chains: &[Vec<StateId>; 2], order: &[usize]) {
        let tops = chains.each_ref().map(|chain| chain[chain.len() - 1]);
        let is_reversed = order[tops[0].index()] > order[tops[1].index()];
        let sides = if is_reversed { [Side::Left, Side::Right] } else { [Side::Right, Side::Left] };
        let mut halves: [Vec<usize>; 2] = Default::default();
        for (end, chain) in chains.iter().enumerate() {
            for id in chain[..chain.len() - 1].iter().copied() {
                let state = LegEnd::State { id, inner: halves[end].last().copied() };
                let ends = if sides[end] == Side::Right { [state, LegEnd::Gate] } else { [LegEnd::Gate, state] };
                halves[end].push(self.add_leg(area_of(outline, id), ends, is_reversed));
            }
        }
        let is_from_inside =
            [0, 1].map(|end| tops[0] == tops[1] && halves[end].is_empty() && !halves[1 - end].is_empty());
        let main = (is_from_inside == [false; 2]).then(|| {
            let [from, to] = [0, 1].map(|end| LegEnd::State { id: tops[end], inner: halves[end].last().copied() });
            self.add_leg(area_of(outline, tops[0]), if is_reversed { [to, from] } else { [from, to] }, is_reversed)
        });
        if let Some(labelled) = main.or(halves[0].last().or(halves[1].last()).copied()) {
            self.legs[labelled].label_of = Some(route);
        }
        for end in [0, 1].into_iter().filter(|end| is_from_inside[*end]) {
            self.inner_ends[tops[end].index()].extend(halves[1 - end].last().map(|leg| (sides[1 - end], *leg)));
        }
        let [outwards, inwards] = halves;
        self.routes[route].legs = outwards.into_iter().chain(main).chain(inwards.into_iter().rev()).collect();
        self.routes[route].is_from_inside = is_from_inside;
        if let Some(last) = self.routes[route].legs.last().filter(|_| !is_from_inside[1]) {
            self.legs[*last].head_of = Some(route);
        }
    }

    fn add_leg(&mut self, area: Area, ends: [LegEnd; 2], is_reversed: bool) -> usize {
        self.legs_in[area].push(self.legs.len());
        self.legs.push(Leg { ends, is_reversed, label_of: None, head_of: None });
        self.legs.len() - 1
    }

    pub fn has_gates(&self, area: Area) -> bool {
        self.legs_in[area].iter().flat_map(|leg| self.legs[*leg].ends).any(|stop| matches!(stop, LegEnd::Gate))
    }
}
