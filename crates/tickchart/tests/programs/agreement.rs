//! Every executor gives the oracle's results, bit for bit, on random programs and crowds.

use std::collections::BTreeMap;

use tickchart::program::RegisterId;
use tickchart::{Chart, LoadOptions, SignalId, Subscription, Value, VarId};

use crate::builder::executors;
use crate::generator::{self, Random, TYPES};
use crate::oracle::{Cells, FUEL, Oracle, answers, host_value};

struct Run {
    seed: u64,
    random: Random,
    oracle: Oracle,
    crowd: BTreeMap<u32, Cells>,
    charts: Vec<Chart>,
    /// Each element of each variable.
    values: Vec<(String, VarId, RegisterId, usize)>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let (program, wants_reports) = (generator::program(seed), seed.is_multiple_of(2));
        let plain = executors().into_iter().rev().take(2).map(|mut options| {
            options.optimise = false;
            options
        });
        let load = |mut options: LoadOptions| {
            (options.loop_fuel, options.string_capacity) = (FUEL, 12);
            let mut chart = Chart::from_program(program.clone(), &options).unwrap();
            let ask = chart.bind("ask", |call| {
                let key = call.arguments().get(0).unwrap().as_int().unwrap();
                let [result, reference] = answers(key, call.function().result.unwrap());
                result.inspect(|value| call.set_result(*value).unwrap());
                reference.inspect(|value| call.set_argument(1, *value).unwrap());
            });
            ask.unwrap();
            let mut subscription = if wants_reports { Subscription::all() } else { Subscription::default() };
            subscription.changes = false;
            chart.subscribe(subscription).unwrap();
            chart
        };
        let charts: Vec<_> = executors().into_iter().chain(plain).chain([LoadOptions::default()]).map(load).collect();
        let mut values = Vec::new();
        for variable in &program.outline.variables {
            for element in 0..variable.shape.iter().product::<u32>() as usize {
                let suffix = if variable.shape.is_empty() { String::new() } else { format!("[{element}]") };
                let name = variable.name.clone() + &suffix;
                values.push((name.clone(), charts[0].find_var(&name).unwrap(), variable.registers[0], element));
            }
        }
        let oracle = Oracle::new(program, wants_reports);
        Self { seed, random: Random(!seed), oracle, crowd: BTreeMap::new(), charts, values }
    }

    fn create(&mut self) {
        let slots: Vec<_> = self.charts.iter_mut().map(|chart| chart.create().unwrap().slot()).collect();
        let lowest_free = (0..).find(|slot| !self.crowd.contains_key(slot)).unwrap();
        assert!(slots.iter().all(|slot| *slot == lowest_free));
        self.crowd.insert(lowest_free, self.oracle.new_instance());
    }

    fn disturb(&mut self, slot: u32) {
        let Self { random, oracle, crowd, charts, .. } = self;
        let each = |charts: &mut Vec<Chart>, act: &dyn Fn(&mut Chart, tickchart::Instance) -> tickchart::Result<()>| {
            charts.iter_mut().for_each(|chart| act(chart, chart.instance_at(slot).unwrap()).unwrap());
        };
        let (cells, kind) = (crowd.get_mut(&slot).unwrap(), random.below(TYPES.len()));
        match random.below(30) {
            0 => {
                *cells = oracle.new_instance();
                each(charts, &Chart::reset);
            }
            1 => {
                crowd.remove(&slot);
                return each(charts, &Chart::destroy);
            }
            2..8 => {
                let (signal, value) = (SignalId::new(2 * kind + 1), host_value(random, TYPES[kind]));
                let declared = oracle.program.outline.signals[signal.index()].clone();
                cells[declared.arguments[0].index()][0] = oracle.constant(value);
                oracle.run(declared.send.unwrap(), cells, 0.0);
                each(charts, &|chart, instance| chart.send(instance, signal, &[value]));
            }
            _ => {}
        }
        for (index, variable) in oracle.program.outline.variables.iter().enumerate() {
            if variable.inbox.is_some() && random.below(2) == 0 {
                let value = host_value(random, variable.ty);
                cells[variable.registers[0].index()][0] = oracle.constant(value);
                each(charts, &|chart, instance| chart.set(instance, VarId(index as u32 + 1), value));
            }
        }
    }

    /// Ticks one slot or all of them.
    fn tick(&mut self, only: Option<u32>) {
        let (delta_time, tick) = (self.random.pick(&[0.0, 0.1, 2.0]), self.oracle.program.entry_points.tick);
        let mut expected = Vec::new();
        for (slot, cells) in self.crowd.iter_mut().filter(|(slot, _)| only.is_none_or(|only| only == **slot)) {
            self.oracle.run(tick, cells, delta_time);
            expected.extend(self.oracle.events.drain(..).map(|line| (*slot, line)));
        }
        for chart in &mut self.charts {
            match only {
                Some(slot) => chart.tick(chart.instance_at(slot).unwrap(), delta_time).unwrap(),
                None => chart.tick_all(delta_time).unwrap(),
            }
            let (seed, options) = (self.seed, chart.options());
            let events = chart.events().iter().map(|it| (it.instance.slot(), format!("{:?} {:?}", it.kind, it.values)));
            assert!(events.eq(expected.iter().cloned()), "events differ with seed {seed} and {options:?}");
            for (slot, cells) in &self.crowd {
                for (name, id, register, element) in &self.values {
                    let found = chart.get(chart.instance_at(*slot).unwrap(), *id).unwrap();
                    let wanted = self.oracle.value(cells[register.index()][*element]);
                    let bits = |value: Value<'_>| value.as_float().map(f64::to_bits);
                    let is_same = if bits(wanted).is_some() { bits(found) == bits(wanted) } else { found == wanted };
                    assert!(
                        is_same,
                        "{name} in slot {slot} is {found:?}, not {wanted:?}, with seed {seed} and {options:?}"
                    );
                }
            }
        }
    }
}

fn check(seed: u64, instances: usize) {
    let mut run = Run::new(seed);
    for round in 0..5 {
        (0..if round < 2 { instances / 2 } else { 2 }).for_each(|_| run.create());
        let slots: Vec<u32> = run.crowd.keys().copied().collect();
        slots.into_iter().for_each(|slot| run.disturb(slot));
        let only = run.crowd.keys().next_back().copied().filter(|_| round == 3);
        run.tick(only);
    }
}

#[test]
fn small_crowds_agree() {
    let count = std::env::var("TICKCHART_TEST_PROGRAMS").map_or(200, |count| count.parse().unwrap());
    (0..count).for_each(|seed| check(seed, [2, 20, 90][seed as usize % 3]));
}

#[test]
fn crowds_of_several_blocks_agree() {
    (0..4).for_each(|seed| check(1 << 40 | seed, 1300));
}
