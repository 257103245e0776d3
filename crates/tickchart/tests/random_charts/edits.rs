//! Random edits of a chart, for hot reload and for making a failing chart small.

use fastrand::Rng;
use tickchart_test_support::random::Choose;

use crate::tree::{Action, Kind, Reach, Region, State, Tree};

pub fn random_state<'a>(state: &'a mut State, rng: &mut Rng) -> &'a mut State {
    let mut chosen = rng.usize(..state.descendants().len());
    let mut state = state;
    while chosen > 0 {
        chosen -= 1;
        let mut inner = state.regions.iter_mut().flat_map(|region| &mut region.states);
        state = loop {
            let candidate = inner.next().unwrap();
            match chosen.checked_sub(candidate.descendants().len()) {
                Some(rest) => chosen = rest,
                None => break candidate,
            }
        };
    }
    state
}

pub fn random_item<'a, T>(items: &'a mut [T], rng: &mut Rng) -> Option<&'a mut T> {
    let index = rng.usize(..items.len().max(1));
    items.get_mut(index)
}

fn remove_any<T>(items: &mut Vec<T>, rng: &mut Rng) {
    if !items.is_empty() {
        items.remove(rng.usize(..items.len()));
    }
}

/// Takes something away from the chart, unless the random choice is of what is not there.
pub fn remove_something(tree: &mut Tree, rng: &mut Rng) {
    let root = tree.root.id;
    let state = random_state(&mut tree.root, rng);
    match rng.usize(..12) {
        0 => remove_any(&mut state.entries, rng),
        1 => remove_any(&mut state.exits, rng),
        2 => remove_any(&mut state.durings, rng),
        3 => remove_any(&mut state.equations, rng),
        4 => remove_any(&mut state.transitions, rng),
        5 if rng.percent(50) => state.suspend = None,
        5 => state.is_reference = false,
        6 => {
            let actions = state.entries.iter_mut().chain(&mut state.exits).chain(&mut state.durings);
            random_item(&mut actions.collect::<Vec<&mut Action>>(), rng).into_iter().for_each(|action| {
                if action.effects.len() > 1 { remove_any(&mut action.effects, rng) } else { action.trigger = None }
            });
        }
        7 | 8 => simplify_transition(state, rng),
        9 if state.regions.len() > 1 => drop(state.regions.remove(rng.usize(1..=state.regions.len() - 1))),
        9 if state.id != root => {
            (state.regions, state.equations, state.suspend) = (Vec::new(), Vec::new(), None);
            state.transitions.retain(|transition| transition.kind != Kind::Join);
        }
        _ => random_item(&mut state.regions, rng).into_iter().for_each(|region| remove_state(region, rng)),
    }
}

fn simplify_transition(state: &mut State, rng: &mut Rng) {
    let Some(transition) = random_item(&mut state.transitions, rng) else { return };
    match rng.usize(..6) {
        0 => transition.history = Reach::None,
        1 => transition.deferral = Reach::None,
        2 => (transition.count, transition.trigger) = (None, None),
        3 => (transition.count, transition.bound) = (None, None),
        _ => remove_any(&mut transition.effects, rng),
    }
}

/// Transitions into it go to the next state.
fn remove_state(region: &mut Region, rng: &mut Rng) {
    if region.states.len() == 1 {
        return;
    }
    let gone = rng.usize(..region.states.len());
    region.states.remove(gone);
    let count = region.states.len();
    let renumber = |index: usize| (index - usize::from(index > gone)) % count;
    let initial = renumber(region.initial);
    region.initial = initial;
    for (position, state) in region.states.iter_mut().enumerate() {
        state.transitions.iter_mut().for_each(|transition| transition.target = renumber(transition.target));
        state.transitions.retain(|transition| !transition.is_immediate || transition.target > position);
        state.is_final &= position != initial;
    }
}

/// Renames, moves or removes states and regions, as an author might between two reloads.
pub fn edit(tree: &mut Tree, rng: &mut Rng) {
    for _ in 0..rng.usize(3..=12) {
        let state = random_state(&mut tree.root, rng);
        match (rng.usize(..8), random_item(&mut state.regions, rng)) {
            (0, Some(region)) => region.name += "n",
            (1, Some(region)) => region.initial = rng.usize(..region.states.len()),
            (2, Some(region)) => remove_state(region, rng),
            (3, Some(region)) => {
                // The names stay where they were, so each now has another inside.
                let names: Vec<String> = region.states.iter().map(|state| state.name.clone()).collect();
                region.states.iter_mut().zip(names.into_iter().rev()).for_each(|(state, name)| state.name = name);
            }
            (4, Some(_)) => state.regions.reverse(),
            (0 | 1, None) => state.name += "n",
            _ => remove_something(tree, rng),
        }
    }
}

/// The smallest chart that some removals lead to and that `still_fails`.
pub fn shrink(tree: &Tree, still_fails: impl Fn(&Tree) -> bool) -> Tree {
    let (mut smallest, mut rng) = (tree.clone(), Rng::with_seed(0));
    let mut text = crate::print::print(tree);
    for _ in 0..4000 {
        let mut candidate = smallest.clone();
        remove_something(&mut candidate, &mut rng);
        let candidate_text = crate::print::print(&candidate);
        if candidate_text != text && still_fails(&candidate) {
            (smallest, text) = (candidate, candidate_text);
        }
    }
    smallest
}
