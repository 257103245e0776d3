//! One chart on each executor, with enough instances to fill more than a word of lanes.

use tickchart::{Backend, Chart, Event, Instance, InstructionSet, LoadOptions, Subscription};
use tickchart_codegen::c::Tuning;
use tickchart_test_support::c_compiler::build_kernel;

pub const SIZE: usize = 70;

/// Building a native kernel is slow, so only one seed in this many gets one.
const SEEDS_PER_KERNEL: u64 = 32;

pub struct Crowd {
    pub label: String,
    pub chart: Chart,
    pub instances: Vec<Instance>,
}

impl Crowd {
    pub fn on_each_executor(
        name: &str,
        source: &str,
        options: &LoadOptions,
        seed: u64,
    ) -> tickchart::Result<Vec<Self>> {
        let mut ways = vec![
            (Backend::Scalar, false, Subscription::all()),
            (Backend::Scalar, true, Subscription::default()),
            (Backend::Lanes, true, Subscription::all()),
            (Backend::Lanes, true, Subscription::default()),
        ];
        ways.extend(seed.is_multiple_of(SEEDS_PER_KERNEL).then(|| (Backend::Native, true, Subscription::all())));
        let program = Chart::load_memory(name, source, options)?.program().clone();
        let load = |(backend, optimise, subscription): (Backend, bool, Subscription)| {
            let label = format!("{backend:?}, optimised: {optimise}, with all events: {}", subscription.stays);
            let mut options = options.clone();
            (options.backend, options.optimise) = (backend, optimise);
            let mut chart = Chart::from_program(program.clone(), &options).unwrap();
            chart.subscribe(subscription).unwrap();
            if backend == Backend::Native {
                chart.attach_native_kernel(build_kernel(&chart, Tuning::Speed, InstructionSet::Portable)).unwrap();
            }
            let instances = (0..SIZE).map(|_| chart.create().unwrap()).collect();
            Self { label, chart, instances }
        };
        Ok(ways.into_iter().map(load).collect())
    }

    /// A random chart may not use every input.
    pub fn set(&mut self, slot: usize, name: &str, value: bool) {
        if self.chart.variables().iter().any(|variable| variable.name == name) {
            self.chart.set(self.instances[slot], self.chart.find_var(name).unwrap(), value).unwrap();
        }
    }

    pub fn send(&mut self, slot: usize, name: &str) {
        if self.chart.signals().iter().any(|signal| signal.name == name && signal.send.is_some()) {
            self.chart.send(self.instances[slot], self.chart.find_signal(name).unwrap(), &[]).unwrap();
        }
    }

    /// The names of the active states, each before those inside it.
    pub fn active(&self, slot: usize) -> impl Iterator<Item = &str> {
        let states = self.chart.active_states(self.instances[slot]).unwrap();
        states.map(|state| self.chart.state(state).unwrap().name.as_str())
    }

    /// The last tick's events of each slot.
    pub fn events<T>(&self, mut describe: impl FnMut(Event<'_>) -> Option<T>) -> Vec<Vec<T>> {
        let mut lists: Vec<_> = (0..SIZE).map(|_| Vec::new()).collect();
        self.chart.events().iter().for_each(|event| lists[event.instance.slot() as usize].extend(describe(event)));
        lists
    }
}
