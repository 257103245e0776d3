//! Where the instances were, so that the reader can judge the times.

use std::collections::BTreeMap;

use tickchart::program::State;
use tickchart::{Chart, StateId};

use crate::failure::Outcome;

/// Instances that are looked at.
const SAMPLE: usize = 1024;

#[derive(Default)]
pub struct Spread {
    /// The innermost states of each instance in the sample, before the tick.
    before: Vec<Vec<StateId>>,
    visits: BTreeMap<StateId, u64>,
    moves: u64,
    looks: u64,
}

/// The states that an instance can rest in, and that have no others inside.
pub fn leaves(chart: &Chart) -> impl Iterator<Item = (StateId, &State)> {
    let outline = &chart.program().outline;
    let mut has_inside = vec![false; outline.states.len()];
    for (index, state) in outline.states.iter().enumerate().rev() {
        if let Some(region) = state.parent.filter(|_| has_inside[index] || !state.is_hidden) {
            has_inside[outline.regions[region.index()].parent.index()] = true;
        }
    }
    chart.states().filter(move |(id, state)| !state.is_connector && !has_inside[id.index()])
}

fn sample(chart: &Chart) -> Outcome<Vec<Vec<StateId>>> {
    chart.instances().take(SAMPLE).map(|instance| Ok(chart.innermost_states(instance)?.collect())).collect()
}

impl Spread {
    pub fn before_tick(&mut self, chart: &Chart) -> Outcome {
        self.before = sample(chart)?;
        Ok(())
    }

    pub fn after_tick(&mut self, chart: &Chart) -> Outcome {
        for (before, after) in self.before.iter().zip(sample(chart)?) {
            self.looks += 1;
            self.moves += u64::from(*before != after);
            after.into_iter().for_each(|state| *self.visits.entry(state).or_default() += 1);
        }
        Ok(())
    }

    /// The share of the instances whose states a tick changes.
    pub fn moving(&self) -> f64 {
        self.moves as f64 / self.looks as f64
    }

    /// Each of the [`leaves`] by its key, with the share of the instances that are in it.
    pub fn occupancy<'a>(&self, chart: &'a Chart) -> Vec<(&'a str, f64)> {
        let share = |id| self.visits.get(&id).map_or(0.0, |visits| *visits as f64 / self.looks as f64);
        leaves(chart).map(|(id, state)| (state.key.as_str(), share(id))).collect()
    }
}
