//! The values that an instance holds.

use serde::{Deserialize, Serialize};

use crate::{Constant, EnumId, Identity, StateId, Type};

/// What a register is for. Saves, hot reload and model checking treat each role in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// A variable, or hidden data such as the memory of `pre`.
    Data,
    /// An input for designers. It keeps its value when the instance is reset.
    Parameter,
    /// A value that advances with time.
    Clock,
    /// The number of the state that a region was last in, or 0.
    History,
    /// The number of a region's active state, or 0; also the chart's [`Phase`](crate::Phase).
    State,
    /// A signal, its payload, or part of a queue of them.
    Event,
    /// The place where a waiting script goes on.
    ResumePoint,
    /// The random generator's state: an [`Entity`](Type::Entity) that the runtime seeds.
    Random,
    /// Not part of the instance. Code writes it before reading it, within one entry point.
    Temporary,
    /// What rounding has taken from a 32-bit clock so far. Zero is always a right value. Only
    /// [`Program::steady_clocks`](crate::Program::steady_clocks) adds these, after all other lasting registers.
    Carry,
}

/// One value, or one array of values, per instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Register {
    /// Unique among the registers that are not temporary. A temporary's key is only a hint for readers.
    pub key: String,
    /// The type of the value, or of each element.
    pub ty: Type,
    /// The number of elements, for an array.
    pub length: Option<u32>,
    /// What it is for.
    pub role: Role,
    /// The state during which the value means something.
    pub scope: StateId,
    /// The value, or that of each element, before [`EntryPoints::init`](crate::EntryPoints::init) runs.
    pub reset: Constant,
    /// The names of an int's values.
    pub enumeration: Option<EnumId>,
    /// How saves find it. Temporaries have none, and nor has a version 1 file, whose saves go by the keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<Identity>,
}

impl Register {
    /// A register of the root that is no array and starts at zero.
    pub fn new(key: impl Into<String>, ty: Type, role: Role) -> Self {
        Self {
            key: key.into(),
            ty,
            length: None,
            role,
            scope: StateId::ROOT,
            reset: ty.zero(),
            enumeration: None,
            identity: None,
        }
    }

    /// The same with an identity.
    pub fn known_as(self, identity: Identity) -> Self {
        Self { identity: Some(identity), ..self }
    }

    /// How many values it holds.
    pub fn cells(&self) -> usize {
        self.length.map_or(1, |length| length as usize)
    }

    /// Whether its value lasts from one entry point to the next.
    pub fn is_persistent(&self) -> bool {
        self.role != Role::Temporary
    }
}
