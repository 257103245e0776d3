//! `tickchart bench`.

use std::path::PathBuf;
use std::time::Instant;

use clap::value_parser;
use serde_json::json;
use tickchart::program::arithmetic::{random_bits, random_step};
use tickchart::{Chart, Element, Instance, Strided, ValueType, VarId, VariableKind};

use crate::failure::{Outcome, print};
use crate::load::{Compiling, Running};

/// Ticks before the measured ones, in which the instances drift apart and buffers grow.
const WARM_UP_TICKS: u32 = 64;

/// In each tick, an input of one instance in this many gets a new value.
const CHANGE_ODDS: u64 = 16;

/// Time the ticks of a crowd whose inputs change at random
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tickchart bench guard.sctx\n  tickchart bench guard.sctx --instances 100 --json")]
pub struct Bench {
    /// A source file or a .tick file
    file: PathBuf,
    /// The size of the crowd
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = value_parser!(u32).range(1..=1 << Instance::SLOT_BITS))]
    instances: u32,
    /// How many ticks to time
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = value_parser!(u32).range(1..=10_000_000))]
    ticks: u32,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    compiling: Compiling,
}

impl Bench {
    pub fn execute(self) -> Outcome {
        let mut chart = self.compiling.chart(&self.file, &self.running)?;
        let mut times = self.measure(&mut chart)?;
        times.sort_unstable();
        let (min, median, max) = (times[0], times[times.len() / 2], times[times.len() - 1]);
        let mean = times.iter().sum::<u64>() / times.len() as u64;
        let (name, instances, ticks, bytes) = (chart.name(), self.instances, self.ticks, chart.bytes_per_instance());
        if self.json {
            return print(json!({
                "chart": name, "instances": instances, "ticks": ticks,
                "min_ns": min, "median_ns": median, "mean_ns": mean, "max_ns": max, "bytes_per_instance": bytes,
            }));
        }
        print(format_args!("{name}: {instances} instances, {ticks} ticks, {bytes:.1} bytes per instance"))?;
        print(format_args!("{:8}{:>15}{:>15}", "", "per tick", "per instance"))?;
        let mut rows = [("minimum", min), ("median", median), ("mean", mean), ("maximum", max)].into_iter();
        rows.try_for_each(|(label, time)| {
            let (whole, each) = (time as f64 / 1e3, time as f64 / f64::from(instances));
            print(format_args!("{label:8}{whole:>12.3} µs{each:>12.2} ns"))
        })
    }

    /// The nanoseconds of each tick, without those of writing its inputs.
    fn measure(&self, chart: &mut Chart) -> Outcome<Vec<u64>> {
        for id in chart.unbound_functions().collect::<Vec<_>>() {
            chart.bind(&chart.functions()[id.index()].name.clone(), |_| {})?;
        }
        (0..self.instances).try_for_each(|_| chart.create().map(drop))?;
        let mut inputs = RandomInputs::new(chart, self.running.seed)?;
        let mut times = Vec::new();
        for _ in 0..WARM_UP_TICKS + self.ticks {
            inputs.change(chart)?;
            let start = Instant::now();
            chart.tick_all(self.running.dt)?;
            times.push(start.elapsed().as_nanos() as u64);
        }
        Ok(times.split_off(WARM_UP_TICKS as usize))
    }
}

/// Keeps the instances in different states, as a game does. A crowd that stands still would flatter the result.
struct RandomInputs {
    /// Each input, with the number of values from 0 up that it takes.
    inputs: Vec<(VarId, u64)>,
    state: u64,
    /// One byte for each slot.
    column: Vec<u8>,
}

impl RandomInputs {
    fn new(chart: &Chart, seed: u64) -> Outcome<Self> {
        let mut inputs = Vec::new();
        for variable in
            chart.variables().iter().filter(|variable| variable.inbox.is_some() && variable.shape.is_empty())
        {
            let values = match variable.ty {
                _ if matches!(variable.kind, VariableKind::Parameter | VariableKind::DeltaTime) => continue,
                _ if variable.range.is_some() => continue,
                ValueType::Bool => 2,
                ValueType::Enum(id) => chart.enumerations()[id.index()].values.len().clamp(1, 256) as u64,
                ValueType::Int | ValueType::Float => 101,
                _ => continue,
            };
            inputs.push((chart.find_var(&variable.name)?, values));
        }
        Ok(Self { inputs, state: seed, column: vec![0; chart.slot_count() as usize] })
    }

    fn change(&mut self, chart: &mut Chart) -> Outcome {
        let slots = Strided { first_slot: 0, count: chart.slot_count(), element: Element::U8, stride: 1 };
        for &(var, values) in &self.inputs {
            chart.read_outputs(var, slots, &mut self.column)?;
            if chart.variable(var)?.kind == VariableKind::Signal {
                self.column.fill(0);
            }
            for value in &mut self.column {
                self.state = random_step(self.state);
                let bits = random_bits(self.state);
                if bits.is_multiple_of(CHANGE_ODDS) {
                    *value = (bits / CHANGE_ODDS % values) as u8;
                }
            }
            chart.write_inputs(var, slots, &self.column)?;
        }
        Ok(())
    }
}
