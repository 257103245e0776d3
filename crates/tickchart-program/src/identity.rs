//! What the values of an instance are known by once the chart has been edited.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{Local, Program, RegionId, RegisterId, StateId, Variable};

/// What a register belongs to, and moves with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Owner {
    /// The state that declares it.
    State(StateId),
    /// The region that declares it.
    Region(RegionId),
    /// A state of this region: the one whose number it holds, or else the active one.
    Occupant(RegionId),
}

/// What a value needs beyond being copied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quantity {
    /// Nothing.
    #[default]
    Plain,
    /// It counts in [the chart's unit of time](crate::Outline::units_per_second).
    Time,
    /// It is the number of a state that lies on a stack, and so will be active again.
    CoveredState,
}

/// How saves and reloads find a register again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// What it belongs to.
    pub owner: Owner,
    /// Its name there. One that the compiler made up starts with `#`.
    pub name: String,
    /// The names that it has had.
    pub former_names: Vec<String>,
    /// What tells it from the other registers of that name, such as `.x`. It has a `#` unless the author knows it.
    pub part: String,
    /// The dimensions of an array that has several, the last varying fastest.
    pub shape: Vec<u32>,
    /// What its value needs.
    pub quantity: Quantity,
}

impl Identity {
    /// The [`part`](Self::part) that tells whether a signal is present.
    pub const PRESENCE: &str = "#present";

    /// That of a whole, plain value that has had no other name.
    pub fn new(owner: Owner, name: impl Into<String>) -> Self {
        let (former_names, part, shape, quantity) = Default::default();
        Self { owner, name: name.into(), former_names, part, shape, quantity }
    }

    /// That of another register of the same thing.
    pub fn with_part(&self, part: &str) -> Self {
        Self { part: format!("{}{part}", self.part), ..self.clone() }
    }
}

/// Registers in which events wait.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    /// How many wait: an int, or a bool if there is room for only one.
    pub count: RegisterId,
    /// How many can.
    pub capacity: u32,
    /// For a ring, the int that tells where the first is. Otherwise that is in element 0, and free elements are zero.
    pub head: Option<RegisterId>,
    /// One register for each cell of an event, with an element for each place in the queue.
    pub columns: Vec<RegisterId>,
    /// Whether the first column tells which event it is. A 0 there is one that was cancelled.
    pub has_names: bool,
    /// Whether the host sent the events.
    pub is_from_host: bool,
}

impl Program {
    /// What [`Outline::locals`](crate::Outline::locals) should hold, going by the identities of a valid program.
    pub fn identified_locals(&self) -> Vec<Local> {
        let local = |register: RegisterId| {
            let Identity { owner, name, part, .. } = self.registers[register.index()].identity.as_ref()?;
            let state = match owner {
                Owner::State(state) => *state,
                Owner::Region(region) => self.outline.regions[region.index()].parent,
                Owner::Occupant(_) => return None,
            };
            let name = format!("{name}{}", if part == Identity::PRESENCE { "" } else { part });
            (!name.contains('#')).then_some(Local { name, state, register })
        };
        self.private_registers().filter_map(local).collect()
    }

    /// The lasting registers that belong to no variable of the root.
    pub(crate) fn private_registers(&self) -> impl Iterator<Item = RegisterId> {
        let variables = self.outline.variables.iter();
        let public: HashSet<_> =
            variables.flat_map(|it| it.registers.iter().chain(it.inbox.iter().flatten())).collect();
        let all = (0..self.registers.len()).map(RegisterId::new);
        all.filter(move |id| self.registers[id.index()].is_persistent() && !public.contains(id))
    }

    /// The names that a variable of a valid program has had.
    pub fn former_names(&self, variable: &Variable) -> Vec<String> {
        let Some(identity) = &self.registers[variable.registers[0].index()].identity else { return Vec::new() };
        let Some(suffix) = variable.name.strip_prefix(&identity.name) else { return Vec::new() };
        identity.former_names.iter().map(|former| format!("{former}{suffix}")).collect()
    }
}
