//! The `active` list of a trace. Its paths have no regions, so one can fit several states.

use rustc_hash::FxHashMap;
use tickchart_program::{Outline, RegionId, StateId};

/// The state that is taken to be active in each region.
struct Configuration<'a> {
    outline: &'a Outline,
    active: FxHashMap<RegionId, StateId>,
    listed: Vec<StateId>,
}

impl Configuration<'_> {
    fn way(&self, state: StateId) -> impl Iterator<Item = (RegionId, StateId)> + use<'_> {
        self.outline.self_and_ancestors(state).filter_map(|id| Some((self.outline.states[id.index()].parent?, id)))
    }

    fn allows(&self, state: StateId) -> bool {
        let is_free = |(region, id): (RegionId, StateId)| self.active.get(&region).is_none_or(|other| *other == id);
        !self.listed.contains(&state) && self.way(state).all(is_free)
    }

    fn take(&mut self, state: StateId) {
        let way: Vec<_> = self.way(state).collect();
        self.active.extend(way);
        self.listed.push(state);
    }
}

/// The new path for each of a list's, and whether any is a guess.
///
/// A region has one active state, which mostly settles it. If not, the list is taken to be in the chart's order, as
/// `tickchart run` writes it.
pub fn new_paths<'a>([old, new]: [&'a Outline; 2], paths: &[String]) -> (Vec<Option<&'a str>>, bool) {
    let new_path = |state: StateId| new.states.get(state.index()).map(|it| &*it.path);
    let fitting = |path: &String| -> Vec<StateId> {
        let states = old.states.iter().enumerate().skip(1).filter(|(_, it)| !it.is_hidden && it.path == *path);
        states.map(|(position, _)| StateId::new(position)).collect()
    };
    let mut open: Vec<(usize, Vec<StateId>)> = paths.iter().map(fitting).enumerate().collect();
    let mut configuration = Configuration { outline: old, active: FxHashMap::default(), listed: Vec::new() };
    let (mut found, mut is_guess) = (vec![None; paths.len()], false);
    loop {
        open.retain_mut(|(_, states)| {
            states.retain(|state| configuration.allows(*state));
            !states.is_empty()
        });
        let is_certain = |(position, states): &(usize, Vec<StateId>)| {
            states.len() <= open.iter().filter(|(other, _)| paths[*other] == paths[*position]).count()
        };
        let certain = open.iter().position(is_certain);
        let Some(next) = certain.or((!open.is_empty()).then_some(0)) else { return (found, is_guess) };
        let (position, states) = open.remove(next);
        is_guess |= certain.is_none() && states.iter().any(|state| new_path(*state) != Some(&paths[position]));
        configuration.take(states[0]);
        found[position] = new_path(states[0]);
    }
}
