//! Keeps ids from one version of a chart to the next.

use std::collections::HashMap;
use std::hash::Hash;

use super::entries::{value_types, without_enum};
use super::{Function, Interface, VarId};
use crate::{FunctionId, SignalId, StateId};

/// For each position in an old program, the position in a new one of what it has become. The runtime works this out,
/// by the rules that carry saves over.
#[derive(Clone, Debug, Default)]
pub struct Successors {
    /// For each variable.
    pub variables: Vec<Option<usize>>,
    /// For each signal.
    pub signals: Vec<Option<usize>>,
    /// For each state.
    pub states: Vec<Option<usize>>,
}

/// The successors of entries that cannot be renamed. Those with equal keys pair up in order.
fn by_key<'a, T, K: Eq + Hash>(old: &'a [T], new: &'a [T], key: impl Fn(&'a T) -> K) -> Vec<Option<usize>> {
    let mut positions = HashMap::<K, Vec<usize>>::new();
    new.iter().enumerate().rev().for_each(|(position, entry)| positions.entry(key(entry)).or_default().push(position));
    old.iter().map(|entry| positions.get_mut(&key(entry))?.pop()).collect()
}

impl Interface {
    /// Gives a [new](Self::new) interface the ids of the version before it.
    ///
    /// An id goes to the successor of what it stood for. It goes stale if there is none, or if that has another type,
    /// payload or signature.
    #[must_use]
    pub fn follow(mut self, old: &Self, successors: &Successors) -> Self {
        self.follow_variables(old, successors);
        self.follow_states(old, successors);

        self.signals.follow(&old.signals, &successors.signals, |old, new| {
            value_types(&old.parameters) == value_types(&new.parameters)
        });
        self.signals.with_ids_mut().for_each(|(signal, id)| signal.id = SignalId(id));

        let functions = by_key(&old.functions, &self.functions, Function::signature);
        self.functions.follow(&old.functions, &functions, |_, _| true);
        self.functions.with_ids_mut().for_each(|(function, id)| function.id = FunctionId(id));

        let enumerations = by_key(&old.enumerations, &self.enumerations, |enumeration| &enumeration.name);
        self.enumerations.follow(&old.enumerations, &enumerations, |_, _| true);
        let faults = by_key(&old.faults, &self.faults, |fault| &fault.description);
        self.faults.follow(&old.faults, &faults, |_, _| true);
        self
    }

    fn follow_variables(&mut self, old: &Self, successors: &Successors) {
        self.variables.follow(&old.variables, &successors.variables, |old, new| {
            without_enum(old.ty) == without_enum(new.ty) && old.shape.is_empty() == new.shape.is_empty()
        });
        self.variables.with_ids_mut().for_each(|(variable, id)| variable.id = VarId::whole(id));
        self.parts = old.parts.clone();
        self.parts.follow(&old.variables, &mut self.variables);
    }

    fn follow_states(&mut self, old: &Self, successors: &Successors) {
        self.states.follow(&old.states, &successors.states, |old, new| old.is_hidden == new.is_hidden);
        // Until here, the entries name states by their positions.
        let ids = self.states.ids().to_vec();
        let id = |position: StateId| StateId(ids[position.index()]);
        for state in self.states.iter_mut() {
            (state.id, state.parent) = (id(state.id), state.parent.map(id));
        }
        for transition in self.transitions.iter_mut() {
            (transition.source, transition.target) = (id(transition.source), id(transition.target));
        }
        let transitions = by_key(&old.transitions, &self.transitions, |it| (it.source, it.target));
        self.transitions.follow(&old.transitions, &transitions, |_, _| true);
    }
}
