//! The parameters that the user has set. They outlast resets, edits, traces and the page.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};
use tickchart::VariableKind;
use tickchart::program::Variable;
use tickchart_trace::{DEFAULT_DELTA_TIME, Step};

use crate::frame::Frame;
use crate::model::{Identity, Model};
use crate::simulator::Simulator;
use crate::{Error, Result};

#[derive(Default)]
pub struct Tuning {
    settings: FxHashMap<Identity, Setting>,
    /// Whether a value was set since the last tick was made.
    pub is_new: bool,
    /// An instance of the present version that is only given values, to see what it makes of them.
    trial: Option<Simulator>,
}

struct Setting {
    given: Json,
    /// As an instance has it, such as rounded to 32 bits; `None` while the chart does not take it.
    held: Option<Json>,
}

impl Tuning {
    /// `None` leaves the parameter to the run again. A refused value changes nothing.
    pub fn set(&mut self, model: &Arc<Model>, name: &str, value: Option<Json>) -> Result<()> {
        let variable = model.find_variable(name).filter(|it| is_parameter(model, *it));
        let variable = variable.ok_or_else(|| Error::Refused(format!("the chart has no parameter `{name}`")))?;
        let identity = model.identities.variables.of(variable);
        let Some(given) = value else {
            self.settings.remove(&identity);
            return Ok(());
        };
        let held = Some(try_out(&mut self.trial, model, variable, &given)?);
        self.settings.insert(identity, Setting { given, held });
        self.is_new = true;
        Ok(())
    }

    /// Sets aside the values that a new version of the chart does not take.
    pub fn follow(&mut self, model: &Arc<Model>) {
        self.trial = None;
        for (identity, setting) in &mut self.settings {
            let variable = model.identities.variables.position(*identity).filter(|it| is_parameter(model, *it));
            setting.held = variable.and_then(|it| try_out(&mut self.trial, model, it, &setting.given).ok());
        }
    }

    /// By name: all values, or with `frame` those that it does not have.
    pub fn values(&self, model: &Model, frame: Option<&Frame>) -> Map<String, Json> {
        let value = |(variable, declared): (usize, &Variable)| {
            let Setting { given, held } = self.settings.get(&model.identities.variables.of(variable))?;
            let is_wanted = held.is_some() && frame.is_none_or(|frame| frame.value_for(model, variable) != *held);
            is_wanted.then(|| (declared.name.clone(), given.clone()))
        };
        model.outline().variables.iter().enumerate().filter_map(value).collect()
    }
}

fn is_parameter(model: &Model, variable: usize) -> bool {
    model.outline().variables[variable].kind == VariableKind::Parameter
}

fn try_out(trial: &mut Option<Simulator>, model: &Arc<Model>, variable: usize, value: &Json) -> Result<Json> {
    let trial = match trial {
        Some(trial) => trial,
        None => trial.insert(Simulator::new(model, DEFAULT_DELTA_TIME)?),
    };
    let mut step = Step::default();
    step.set(&model.outline().variables[variable].name, value);
    Ok(trial.step(step)?.values.swap_remove(variable))
}
