//! The ids and C strings for the parts of a chart. Both outlast a reload.

use std::collections::{HashMap, HashSet};
use std::ffi::{CString, c_char};

use tickchart::program::{Function, State, Transition};
use tickchart::{Chart, FaultId, SignalId, StateId};

use crate::status::{Failure, Outcome, TICKCHART_INVALID_ID};

/// C strings that stay where they are for as long as the set does.
#[derive(Default)]
pub(crate) struct Strings(HashSet<CString>);

impl Strings {
    pub fn intern(&mut self, text: &str) -> *const c_char {
        let text = CString::new(text.replace('\0', "\\0")).unwrap_or_default();
        if !self.0.contains(&text) {
            self.0.insert(text.clone());
        }
        self.0.get(&text).map_or(c"".as_ptr(), |kept| kept.as_ptr())
    }
}

/// An entry of one of the program's tables, as C knows it.
#[derive(Clone, Copy)]
pub(crate) struct Named {
    pub id: u32,
    pub name: *const c_char,
}

/// Numbers the entries of one table from 1. An entry keeps its id for as long as it keeps its key.
#[derive(Default)]
pub(crate) struct Ids {
    by_key: HashMap<String, u32>,
    /// For each id that was ever given, its place in the table now.
    indices: Vec<Option<u32>>,
    /// For each entry of the table.
    pub named: Vec<Named>,
}

impl Ids {
    /// Takes the key and the name of each entry. Entries with one key are told apart by their order.
    fn update(&mut self, strings: &mut Strings, entries: impl Iterator<Item = (String, impl AsRef<str>)>) {
        let before = std::mem::take(&mut self.by_key);
        let mut repeats = HashMap::<String, u32>::new();
        self.indices.fill(None);
        self.named.clear();
        for (index, (key, name)) in (0..).zip(entries) {
            let key = format!("{} {key}", repeats.entry(key.clone()).and_modify(|count| *count += 1).or_default());
            let id = before.get(&key).copied().unwrap_or(self.indices.len() as u32 + 1);
            self.indices.resize(self.indices.len().max(id as usize), None);
            self.indices[id as usize - 1] = Some(index);
            self.named.push(Named { id, name: strings.intern(name.as_ref()) });
            self.by_key.insert(key, id);
        }
    }

    /// The place in the table of the `kind` with this id.
    #[inline]
    pub fn index(&self, kind: &str, id: u32) -> Outcome<usize> {
        let cause = match self.indices.get((id as usize).wrapping_sub(1)) {
            Some(Some(index)) => return Ok(*index as usize),
            Some(None) => "a reload removed it",
            None => "it never had one",
        };
        Err(Failure::new(TICKCHART_INVALID_ID, format_args!("the chart has no {kind} with the id {id}: {cause}")))
    }

    pub fn id(&self, index: usize) -> u32 {
        self.named[index].id
    }
}

#[derive(Default)]
pub(crate) struct Catalog {
    pub strings: Strings,
    /// The Rust API keeps their ids stable.
    pub variables: Vec<Named>,
    pub states: Ids,
    pub signals: Ids,
    pub functions: Ids,
    pub enums: Ids,
    pub transitions: Ids,
    pub faults: Ids,
}

impl Catalog {
    /// Takes in a program that was just loaded.
    pub fn update(&mut self, chart: &Chart) -> Outcome {
        let (strings, outline) = (&mut self.strings, &chart.program().outline);
        let variable = |name: &String| Ok(Named { id: chart.find_var(name)?.0, name: strings.intern(name) });
        self.variables = chart.variables().iter().map(|known| &known.name).map(variable).collect::<Outcome<_>>()?;

        let state_key = |state: &State| if state.parent.is_some() { state.key.clone() } else { String::new() };
        self.states.update(strings, outline.states.iter().map(|state| (state_key(state), &state.path)));
        // The Rust API keeps a signal in its place, also if it is renamed.
        self.signals
            .update(strings, chart.signals().iter().enumerate().map(|(at, signal)| (at.to_string(), &signal.name)));
        self.enums.update(strings, chart.enumerations().iter().map(|each| (each.name.clone(), &each.name)));
        let function = |function: &Function| (function.name.clone(), function.name.clone());
        self.functions.update(strings, chart.functions().iter().map(function));

        let transition = |transition: &Transition| {
            let [source, target] = [transition.source, transition.target].map(StateId::index);
            let name = format!("{} -> {}", outline.states[source].name, outline.states[target].name);
            (format!("{} {}", self.states.id(source), self.states.id(target)), name)
        };
        self.transitions.update(strings, chart.transitions().iter().map(transition));

        let faults = (0..chart.program().faults.len()).map(|index| chart.describe_fault(FaultId::new(index)));
        let faults = faults.collect::<tickchart::Result<Vec<_>>>()?;
        self.faults.update(strings, faults.iter().map(|fault| (fault.clone(), fault)));
        Ok(())
    }

    pub fn state(&self, id: u32) -> Outcome<StateId> {
        self.states.index("state", id).map(StateId::new)
    }

    #[inline]
    pub fn signal(&self, id: u32) -> Outcome<SignalId> {
        self.signals.index("signal", id).map(SignalId::new)
    }
}
