//! Which state, transition and variable of a new version of the chart is which of the versions before it.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tickchart::program::{Outline, State, Transition};
use tickchart::{Chart, Program, StateId};

use super::Model;

/// Stands for one state, transition or variable in all versions. No two things of a version share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Identity(u32);

/// The identities of one of the outline's tables.
#[derive(Default)]
pub struct Table {
    identities: Vec<Identity>,
    positions: FxHashMap<Identity, usize>,
}

impl Table {
    pub fn of(&self, position: usize) -> Identity {
        self.identities[position]
    }

    pub fn position(&self, identity: Identity) -> Option<usize> {
        self.positions.get(&identity).copied()
    }
}

#[derive(Default)]
pub struct Identities {
    pub states: Table,
    pub transitions: Table,
    pub variables: Table,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Description {
    State(String),
    Variable(String),
    Transition(Link),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Link {
    source: Option<Identity>,
    target: Option<Identity>,
    kind: Option<u8>,
    trigger: String,
    effects: String,
}

/// What stays of a transition through each kind of edit, the surest first.
const LIKENESSES: [fn(Link) -> Option<Link>; 5] = [
    |it| Some(Link { kind: None, effects: String::new(), ..it }),
    |it| (!it.trigger.is_empty()).then_some(Link { target: None, ..it }),
    |it| Some(Link { trigger: String::new(), ..it }),
    |it| Some(Link { kind: None, trigger: String::new(), effects: String::new(), ..it }),
    |it| Some(Link { target: None, ..it }),
];

/// Hands out identities. It remembers those of things that are gone, so that an undo brings them back.
#[derive(Default)]
pub struct Registry {
    count: u32,
    known: FxHashMap<Description, Identity>,
}

impl Registry {
    pub fn identify(&mut self, program: &Program, before: Option<&Model>) -> Identities {
        let (no_outline, none) = (Outline::default(), Identities::default());
        let (old, own) = before.map_or((&no_outline, &none), |model| (model.outline(), &model.identities));
        let states = self.states(program, before, old, &own.states);
        let transitions =
            self.transitions(&links(old, &own.states), &links(&program.outline, &states), &own.transitions);
        Identities { variables: self.variables(program, old, &own.variables), states, transitions }
    }

    fn states(&mut self, program: &Program, before: Option<&Model>, old: &Outline, own: &Table) -> Table {
        let describe = |outline: &Outline| -> Vec<_> {
            outline.states.iter().map(|state| Description::State(state.key.clone())).collect()
        };
        let (new, descriptions) = (&program.outline, describe(&program.outline));
        let mut pairing = Pairing::new(own, descriptions.len());
        let successors = before.filter(|_| describe(old) != descriptions).and_then(|old| successors(old, program));
        for (from, to) in successors.into_iter().flatten() {
            pairing.give(to, own.of(from));
        }
        pairing.give_known(&descriptions, self);
        // A state with a new name in the place of one that is gone has been renamed. That places those inside it.
        let old_places = places(old, |state| Some(own.of(state)));
        while pairing.give_alike(&old_places, &places(new, |state| pairing.new[state]), false) {}
        self.finish(pairing, descriptions)
    }

    fn transitions(&mut self, old: &[Link], new: &[Link], own: &Table) -> Table {
        let descriptions: Vec<_> = new.iter().cloned().map(Description::Transition).collect();
        let mut pairing = Pairing::new(own, new.len());
        let keys = |links: &[Link], likeness: fn(Link) -> Option<Link>| -> Vec<_> {
            links.iter().cloned().map(likeness).collect()
        };
        pairing.give_alike(&keys(old, Some), &keys(new, Some), true);
        pairing.give_known(&descriptions, self);
        for likeness in LIKENESSES {
            pairing.give_alike(&keys(old, likeness), &keys(new, likeness), false);
        }
        self.finish(pairing, descriptions)
    }

    fn variables(&mut self, program: &Program, old: &Outline, own: &Table) -> Table {
        let names =
            |outline: &Outline| -> Vec<_> { outline.variables.iter().map(|it| Some(it.name.clone())).collect() };
        let variables = &program.outline.variables;
        let descriptions: Vec<_> = variables.iter().map(|it| Description::Variable(it.name.clone())).collect();
        let mut pairing = Pairing::new(own, variables.len());
        pairing.give_alike(&names(old), &names(&program.outline), true);
        for (position, variable) in variables.iter().enumerate() {
            let former = program.former_names(variable).into_iter().map(Description::Variable);
            former.filter_map(|it| self.known.get(&it)).for_each(|known| _ = pairing.give(position, *known));
        }
        pairing.give_known(&descriptions, self);
        self.finish(pairing, descriptions)
    }

    /// What has no identity by now is new.
    fn finish(&mut self, pairing: Pairing<'_>, descriptions: Vec<Description>) -> Table {
        let mut table = Table::default();
        for (identity, description) in pairing.new.into_iter().zip(descriptions) {
            self.count += u32::from(identity.is_none());
            let identity = identity.unwrap_or(Identity(self.count));
            self.known.insert(description, identity);
            table.positions.insert(identity, table.identities.len());
            table.identities.push(identity);
        }
        table
    }
}

/// One table of the new version, while it gets its identities.
struct Pairing<'a> {
    old: &'a Table,
    new: Vec<Option<Identity>>,
    given: FxHashSet<Identity>,
}

impl<'a> Pairing<'a> {
    fn new(old: &'a Table, count: usize) -> Self {
        Self { old, new: vec![None; count], given: FxHashSet::default() }
    }

    /// Tells whether both were still free.
    fn give(&mut self, position: usize, identity: Identity) -> bool {
        let is_free = self.new[position].is_none() && self.given.insert(identity);
        self.new[position] = self.new[position].or(is_free.then_some(identity));
        is_free
    }

    fn give_known(&mut self, descriptions: &[Description], registry: &Registry) {
        for (position, description) in descriptions.iter().enumerate() {
            registry.known.get(description).into_iter().for_each(|known| _ = self.give(position, *known));
        }
    }

    /// Pairs those left that have equal keys, in order, and tells whether there were any. Unless the keys are exact,
    /// that takes as many on each side, for otherwise there is no telling which one is new.
    fn give_alike<K: Hash + Eq>(&mut self, old: &[Option<K>], new: &[Option<K>], is_exact: bool) -> bool {
        let mut groups = FxHashMap::<&K, (Vec<Identity>, Vec<usize>)>::default();
        for (key, identity) in old.iter().zip(&self.old.identities).filter(|(_, it)| !self.given.contains(it)) {
            key.iter().for_each(|key| groups.entry(key).or_default().0.push(*identity));
        }
        for (position, key) in new.iter().enumerate().filter(|(position, _)| self.new[*position].is_none()) {
            key.iter().for_each(|key| groups.entry(key).or_default().1.push(position));
        }
        let sure = groups.into_values().filter(|(from, to)| is_exact || from.len() == to.len());
        let pairs = sure.flat_map(|(from, to)| from.into_iter().zip(to));
        pairs.filter(|(identity, position)| self.give(*position, *identity)).count() > 0
    }
}

/// The old and new positions of the states that a hot reload carries over.
fn successors(old: &Model, new: &Program) -> Option<Vec<(usize, usize)>> {
    let mut chart = Chart::from_program(old.program.clone(), &old.options).ok()?;
    chart.reload_program(new.clone()).ok()?;
    let successor = |from: usize| Some((from, chart.interface().state_position(StateId::new(from)).ok()?));
    Some((0..old.outline().states.len()).filter_map(successor).collect())
}

/// The state around a state, which of that one's regions it is in, its number there, and that region's size.
type Place = (Option<Identity>, usize, i32, usize);

/// A state has none until the one around it has an identity.
fn places(outline: &Outline, identity: impl Fn(usize) -> Option<Identity>) -> Vec<Option<Place>> {
    let place = |state: &State| {
        let Some(id) = state.parent else { return Some((None, 0, 0, 0)) };
        let region = &outline.regions[id.index()];
        let order = outline.states[region.parent.index()].regions.iter().position(|it| *it == id)?;
        Some((Some(identity(region.parent.index())?), order, state.number, region.states.len()))
    };
    outline.states.iter().map(place).collect()
}

fn links(outline: &Outline, states: &Table) -> Vec<Link> {
    let link = |it: &Transition| Link {
        source: Some(states.of(it.source.index())),
        target: Some(states.of(it.target.index())),
        kind: Some(it.kind as u8),
        trigger: it.trigger.clone(),
        effects: it.effects.clone(),
    };
    outline.transitions.iter().map(link).collect()
}
