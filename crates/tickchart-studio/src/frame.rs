//! One moment on the timeline.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value as Json};
use tickchart::program::Enumeration;
use tickchart::{Phase, StateId, TransitionId, ValueType};
use tickchart_trace::Step;

use crate::model::{Model, Observations};

/// What led to a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Cause {
    /// The instance is new.
    Start,
    Tick,
    /// A step that takes no time: a start, a stop or a forced transition.
    Control,
    /// The chart was swapped under the instance.
    Edit,
}

/// What each function of the host answers until it is told otherwise.
pub type Answers = Arc<Map<String, Json>>;

/// An instance after a step, and what happened in that step. Its ids are those of its own `model`.
pub struct Frame {
    pub model: Arc<Model>,
    pub cause: Cause,
    /// The ticks of its run, with this one.
    pub ticks: u64,
    pub time: f64,
    /// What the host did.
    pub step: Step,
    /// What a test of that step expects.
    pub expectation: Json,
    pub save: Vec<u8>,
    pub answers: Answers,
    pub phase: Phase,
    pub values: Vec<Json>,
    pub active: Vec<StateId>,
    /// The states that were active before the step.
    pub previous: Vec<StateId>,
    pub entered: Vec<StateId>,
    pub exited: Vec<StateId>,
    pub taken: Vec<TransitionId>,
    /// The active states whose tasks have had their answer.
    pub answered: Vec<StateId>,
    pub observations: Observations,
    /// The emissions, calls and faults, in words.
    pub events: Vec<String>,
    pub has_fault: bool,
    /// What a loaded trace expected instead, what an edit lost, or that ticks are missing before it.
    pub remark: Option<String>,
}

impl Frame {
    /// Roughly the bytes that it holds.
    pub fn bytes(&self) -> usize {
        fn cells(value: &Json) -> usize {
            match value {
                Json::Array(items) => 1 + items.iter().map(cells).sum::<usize>(),
                Json::Object(members) => 1 + members.values().map(|member| 1 + cells(member)).sum::<usize>(),
                Json::String(text) => 1 + text.len() / size_of::<Json>(),
                _ => 1,
            }
        }
        let values = self.values.iter().chain(self.observations.readings.iter().flat_map(|reading| &reading.values));
        let texts = self.events.iter().map(String::len).sum::<usize>() + self.step.heap_bytes() + self.save.len();
        size_of::<Self>() + texts + size_of::<Json>() * values.chain([&self.expectation]).map(cells).sum::<usize>()
    }

    /// The value of a variable of the version `model`.
    pub fn value_for(&self, model: &Model, variable: usize) -> Option<Json> {
        let own = self.model.variable_from(model, variable)?;
        let (old, new) = (self.model.outline(), model.outline());
        let (known, wanted, value) = (&old.variables[own], &new.variables[variable], self.values.get(own)?);
        match (known.ty, wanted.ty) {
            _ if std::ptr::eq(old, new) => Some(value.clone()),
            _ if known.shape != wanted.shape => None,
            (ValueType::Enum(from), ValueType::Enum(to)) => {
                renumbered(value, &old.enumerations[from.index()], &new.enumerations[to.index()])
            }
            (from, to) => (from == to).then(|| value.clone()),
        }
    }

    /// Some of its states, as those of the version `model`.
    pub fn states_for(&self, model: &Model, states: &[StateId]) -> Vec<StateId> {
        states.iter().filter_map(|id| model.state_from(&self.model, *id)).collect()
    }
}

/// The value of `to` that has, or had, the name that `value` has in `from`.
fn renumbered(value: &Json, from: &Enumeration, to: &Enumeration) -> Option<Json> {
    if let Json::Array(items) = value {
        return items.iter().map(|item| renumbered(item, from, to)).collect();
    }
    let name = from.values.get(usize::try_from(value.as_u64()?).ok()?)?;
    let renamed = || to.former_names.iter().find(|(_, former)| former == name).map(|(number, _)| *number as usize);
    to.values.iter().position(|known| known == name).or_else(renamed).map(Json::from)
}
