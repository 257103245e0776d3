//! What a debugger needs in order to explain why a transition did not fire.

use serde::{Deserialize, Serialize};

use crate::{Location, ProbeId, RegisterId, StateId, TransitionId};

/// A part of a transition's guard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// The transition.
    pub transition: TransitionId,
    /// What the part tests.
    #[serde(default)]
    pub kind: ProbeKind,
    /// The part as written.
    pub text: String,
    /// Its place in the source.
    pub location: Location,
}

/// What a part of a guard tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProbeKind {
    /// Data, or anything else that has no kind of its own.
    #[default]
    Value,
    /// Whether an event or a signal is present.
    Event,
    /// Whether a wait is over. The code is `clock >= time`, or `clock >= time * tolerance` if those are floats.
    Timeout,
}

/// A condition of a state that is no guard. Its probes name the first transition, which has nothing to do with them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    /// The state.
    pub state: StateId,
    /// What it decides.
    pub kind: ConditionKind,
    /// Its parts.
    pub probes: Vec<ProbeId>,
}

/// What a [`Condition`] decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ConditionKind {
    /// While it holds, the state's inside and its transitions stand still.
    Suspend,
    /// While it holds, the state's joins wait.
    WeakSuspend,
    /// It must hold for a branch to be entered when its turn comes.
    Admission,
}

/// How a chart whose guards do not test events hands each event to its transitions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dispatch {
    /// An int. The code assigns it the number of each event that it takes from a queue, and nothing else.
    pub event: RegisterId,
    /// An event is in at most one of these, and in none if no transition waits for it.
    pub handlers: Vec<Handler>,
}

/// The transitions that are tried for some events.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handler {
    /// The numbers of the events.
    pub events: Vec<i32>,
    /// The transitions, ascending.
    pub transitions: Vec<TransitionId>,
}
