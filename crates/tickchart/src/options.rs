//! What the host decides when it loads a chart.

use std::path::PathBuf;

use tickchart_runtime::Settings;

use crate::{Backend, Error, InstructionSet, Result, Sleep};

const GREATEST_STRING_CAPACITY: u32 = 1 << 20;

/// How to load a chart. Start from [`default`](Self::default) and set the fields that differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The executor for ticks.
    pub backend: Backend,
    /// Makes floats and clocks 32 bits wide, as `@SinglePrecision` does.
    pub single_precision: bool,
    /// The name of the chart to run, among those of a `.sctx` file. By default it is the first.
    pub chart: Option<String>,
    /// Host constants, as name and C literal.
    pub defines: Vec<(String, String)>,
    /// A folder in which imports and headers may lie, beside that of the main file. `/` allows any path. By default
    /// there is none, so that a mod cannot read the player's files. For a `Resolver`, spell it like the chart's name.
    pub root: Option<PathBuf>,
    /// Seeds `random()`, together with the order in which instances are created. Default 0.
    pub seed: u64,
    /// The bytes of the longest string that the host can give or the chart can join; at most 1 MiB. Default 256.
    pub string_capacity: u32,
    /// The work in loops that one instance may do in one tick. A light pass takes one unit, and a heavy one more.
    /// Default 100,000.
    pub loop_fuel: u32,
    /// The events that one instance may report in one tick. Their values may take 256 bytes for each, or 1 MiB if
    /// that is more. Default 4,096.
    pub event_limit: u32,
    /// The states that a `.fsm` machine can remember, and the behaviors that a `.behavior` stack holds; from 1 to
    /// 1,024. Default 16. A compiled chart keeps the value that it was built with.
    pub stack_depth: u32,
    /// The most steps that a statechart XML file makes in one tick; from 1 to 32. Default 1. A compiled chart keeps
    /// the value that it was built with.
    pub steps_per_tick: u32,
    /// Keeps the time for [`Chart::time_in_state`](crate::Chart::time_in_state), at 8 bytes for each region.
    pub time_in_state: bool,
    /// The generation of the first instance in each slot. Default 1. A layer that gives the number of an unloaded
    /// chart to a new one passes a generation above the old chart's
    /// [`highest_generation`](crate::Chart::highest_generation).
    pub first_generation: u32,
    /// For tests and measurements: the instructions for lanes. By default the fastest that the processor has.
    pub instruction_set: Option<InstructionSet>,
    /// For tests: `false` runs the program as the compiler wrote it.
    pub optimise: bool,
    /// For tests and measurements: whether instances that only wait go without their ticks.
    pub sleep: Sleep,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            backend: Backend::Auto,
            single_precision: false,
            chart: None,
            defines: Vec::new(),
            root: None,
            seed: 0,
            string_capacity: 256,
            loop_fuel: 100_000,
            event_limit: 4096,
            stack_depth: 16,
            steps_per_tick: 1,
            time_in_state: false,
            first_generation: 1,
            instruction_set: None,
            optimise: true,
            sleep: Sleep::Auto,
        }
    }
}

impl LoadOptions {
    pub(crate) fn settings(&self) -> Result<Settings> {
        if self.string_capacity > GREATEST_STRING_CAPACITY {
            let capacity = self.string_capacity;
            return Err(Error::InvalidArgument(format!("a string capacity of {capacity} bytes is more than 1 MiB")));
        }
        if let Some(set) = self.instruction_set.filter(|wanted| InstructionSet::supported().all(|set| set != *wanted)) {
            return Err(Error::Unsupported(format!("this processor cannot run the {set:?} instructions")));
        }
        Ok(Settings {
            backend: self.backend,
            instruction_set: self.instruction_set,
            optimise: self.optimise,
            sleep: self.sleep,
            single_precision: self.single_precision,
            seed: self.seed,
            string_capacity: self.string_capacity,
            // Lanes count it in an int.
            loop_fuel: self.loop_fuel.min(i32::MAX as u32),
            event_limit: self.event_limit,
            time_in_state: self.time_in_state,
            first_generation: self.first_generation,
            native_kernel: None,
        })
    }
}
