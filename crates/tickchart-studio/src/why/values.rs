//! The parts of a condition with their values, in words.

use serde::Serialize;
use serde_json::Value as Json;
use tickchart::program::{Location, Precision, ProbeId, ProbeKind};
use tickchart_trace::shown;

use crate::model::Model;
use crate::probes::{Formula, Operand, Part, Test};

/// Six digits may hide the difference between two floats that is a smaller share than this of the largest value.
const CLOSE: f64 = 1e-4;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PartValue {
    pub text: String,
    pub holds: bool,
    pub is_event: bool,
    pub is_culprit: bool,
    pub values: Vec<String>,
    pub location: Option<Location>,
}

/// What was told of one condition at one time.
#[derive(Default)]
pub struct Attempt<'a> {
    pub formula: Option<&'a Formula>,
    pub parts: Vec<(&'a Part, &'a [Json])>,
}

impl<'a> Attempt<'a> {
    /// If a part was told more than once, the condition was tried again, and only that counts.
    pub fn new(formula: Option<&'a Formula>, readings: impl IntoIterator<Item = (&'a Test, &'a [Json])>) -> Self {
        let mut attempt = Self { formula, parts: Vec::new() };
        for (test, values) in readings {
            if test.parts.iter().any(|part| attempt.value_of(part.probe).is_some()) {
                attempt.parts.clear();
            }
            attempt.parts.extend(test.parts.iter().map(|part| (part, values)));
        }
        attempt
    }

    fn value_of(&self, probe: ProbeId) -> Option<bool> {
        self.parts.iter().find(|(part, _)| part.probe == probe).map(|(part, values)| values[part.slot] == true)
    }

    /// `None` if that is not known. Without a formula, any false part counts against it.
    pub fn holds(&self) -> Option<bool> {
        match self.formula {
            Some(formula) => formula.holds(&|probe| self.value_of(probe)),
            None => self.parts.iter().any(|(part, values)| values[part.slot] == false).then_some(false),
        }
    }

    /// With `is_to_blame`, the parts that decided it are the culprits.
    pub fn parts(&self, model: &Model, is_to_blame: bool) -> Vec<PartValue> {
        let causes = self.formula.map(|formula| formula.causes(&|probe| self.value_of(probe)));
        let described = self.parts.iter().map(|(part, values)| {
            let is_cause = causes.as_ref().map_or(values[part.slot] == false, |causes| causes.contains(&part.probe));
            describe(model, part, values, is_to_blame && is_cause)
        });
        described.collect()
    }
}

fn describe(model: &Model, part: &Part, values: &[Json], is_culprit: bool) -> PartValue {
    let (outline, holds) = (model.outline(), values[part.slot] == true);
    let is_exact = is_close(part, values);
    let cell = |value: &Json, ty| match (value.as_f64(), model.program.precision) {
        (Some(float), Precision::Single) if is_exact && value.is_f64() => format!("{:?}", float as f32),
        (Some(float), Precision::Double) if is_exact && value.is_f64() => format!("{float:?}"),
        _ => shown(value, ty, &outline.enumerations),
    };
    let show = |operand: &Operand| match &values[operand.slots.clone()] {
        [only] => cell(only, operand.ty),
        cells => format!("[{}]", cells.iter().map(|it| cell(it, operand.ty)).collect::<Vec<_>>().join(", ")),
    };
    let details = part.details.iter().map(|(name, operand)| format!("{name} = {}", show(operand)));
    let comparison = part.comparison.as_ref().map(|(left, symbol, right)| {
        // A wait ends a hair early, so that rounding errors do not cost it a tick.
        let is_early = part.is_wait && holds && values[left.slots.start].as_f64() < values[right.slots.start].as_f64();
        format!("tested {} {symbol} {}", show(if is_early { right } else { left }), show(right))
    });
    let probe = &outline.probes[part.probe.index()];
    // The code of a `while` clause tests for its end, and the author's words say the opposite.
    let clauses = &model.state(model.transition(probe.transition).source).clauses;
    let is_negated = probe.text.starts_with("while") && clauses.contains(&probe.text);
    PartValue {
        text: probe.text.clone(),
        holds: holds != is_negated,
        is_event: probe.kind == ProbeKind::Event,
        is_culprit,
        values: details.chain(comparison).collect(),
        location: Some(probe.location),
    }
}

/// Whether rounded values might seem to give the other outcome.
fn is_close(part: &Part, values: &[Json]) -> bool {
    let Some(distance) = part.distance(values) else { return true };
    let slots =
        part.details.iter().flat_map(|(_, operand)| operand.slots.clone()).chain(part.sides.into_iter().flatten());
    let largest = slots.filter_map(|slot| values[slot].as_f64()).map(f64::abs).fold(0.0, f64::max);
    let is_over = part.is_wait && values[part.slot] == true;
    !is_over && distance <= CLOSE * largest
}

/// What is said of the culprits, starting in lower case.
pub fn clauses(parts: &[PartValue]) -> Option<String> {
    let clause = |part: &PartValue| match (part.is_event, &part.values[..]) {
        (true, _) => format!("the event `{}` is {}", part.text, if part.holds { "present" } else { "absent" }),
        (false, []) => format!("`{}` is {}", part.text, part.holds),
        (false, values) => format!("`{}` is {} ({})", part.text, part.holds, values.join(", ")),
    };
    parts.iter().filter(|part| part.is_culprit).map(clause).reduce(|all, next| format!("{all}, and {next}"))
}
