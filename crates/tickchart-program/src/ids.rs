//! Typed indices into the tables of a program.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The id of the entry at `index`. The limits keep every table far below 2³² entries.
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The entry's position in its table.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An entry of [`Program::registers`](crate::Program::registers).
    RegisterId;
    /// An entry of [`Program::routines`](crate::Program::routines).
    RoutineId;
    /// An entry of [`Program::strings`](crate::Program::strings).
    StringId;
    /// An entry of [`Program::functions`](crate::Program::functions).
    FunctionId;
    /// An entry of [`Program::faults`](crate::Program::faults).
    FaultId;
    /// An entry of [`Outline::files`](crate::Outline::files).
    FileId;
    /// An entry of [`Outline::states`](crate::Outline::states).
    StateId;
    /// An entry of [`Outline::regions`](crate::Outline::regions).
    RegionId;
    /// An entry of [`Outline::transitions`](crate::Outline::transitions).
    TransitionId;
    /// An entry of [`Outline::signals`](crate::Outline::signals).
    SignalId;
    /// An entry of [`Outline::enumerations`](crate::Outline::enumerations).
    EnumId;
    /// An entry of [`Outline::probes`](crate::Outline::probes).
    ProbeId;
}

impl StateId {
    /// The chart itself.
    pub const ROOT: Self = Self(0);
}

impl StringId {
    /// The empty string, which every program has.
    pub const EMPTY: Self = Self(0);
}
