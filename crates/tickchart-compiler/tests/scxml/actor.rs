//! One instance of a chart that a test spells out.

use tickchart::program::Signal;
use tickchart::{Chart, Event, EventKind, Instance, LoadOptions, Value, ValueType};

pub struct Actor {
    pub chart: Chart,
    pub instance: Instance,
}

pub fn document(body: &str) -> String {
    if body.starts_with("<scxml") { body.to_owned() } else { format!("<scxml>\n{body}\n</scxml>") }
}

/// Each number in the payload is `field`.
pub fn send(chart: &mut Chart, instance: Instance, name: &str, field: f64) {
    let signal = chart.find_signal(name).unwrap();
    let payload = chart.signal(signal).unwrap().parameters.iter().map(|parameter| match parameter.ty {
        ValueType::String if parameter.name == Signal::NAME_PARAMETER => Value::String(name),
        _ => Value::Float(field),
    });
    chart.send(instance, signal, &payload.collect::<Vec<_>>()).unwrap();
}

pub fn shown(value: Value<'_>) -> String {
    match value {
        Value::Float(number) => number.to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::String(text) => text.to_owned(),
        other => panic!("SCXML has no {other:?}"),
    }
}

pub fn describe(chart: &Chart, event: &Event<'_>) -> Option<String> {
    let name = |state: tickchart::StateId| &chart.state(state).unwrap().name;
    let values = event.values.iter().map(shown).collect::<Vec<_>>().join("|");
    Some(match event.kind {
        EventKind::Entered(state) if state.index() > 0 => format!("enter {}", name(state)),
        EventKind::Exited(state) if state.index() > 0 => format!("exit {}", name(state)),
        EventKind::Transition(id) => format!("from {}", name(chart.transitions()[id.index()].source)),
        EventKind::Call(_) => format!("log {values}"),
        EventKind::Emitted(signal) => format!("emit {} {values}", chart.signals()[signal.index()].name),
        EventKind::Fault(fault) => format!("fault {}", chart.describe_fault(fault).unwrap()),
        _ => return None,
    })
}

impl Actor {
    pub fn new(body: &str) -> Self {
        let chart = Chart::load_memory("chart.scxml", document(body), &LoadOptions::default());
        let mut chart = chart.unwrap_or_else(|error| panic!("{error}"));
        let mut subscription = chart.subscription().clone();
        subscription.emissions = true;
        chart.subscribe(subscription).unwrap();
        Self { instance: chart.create().unwrap(), chart }
    }

    pub fn send(&mut self, name: &str, field: f64) -> &mut Self {
        send(&mut self.chart, self.instance, name, field);
        self
    }

    pub fn set<'v>(&mut self, name: &str, value: impl Into<Value<'v>>) -> &mut Self {
        self.chart.set(self.instance, self.chart.find_var(name).unwrap(), value).unwrap();
        self
    }

    pub fn get(&self, name: &str) -> String {
        shown(self.chart.get(self.instance, self.chart.find_var(name).unwrap()).unwrap())
    }

    pub fn force(&mut self, state: &str) -> &mut Self {
        self.chart.force(self.instance, self.chart.find_state(state).unwrap()).unwrap();
        self
    }

    /// Gives the logs, emissions and faults.
    pub fn tick(&mut self, delta_time: f64) -> Vec<String> {
        self.chart.tick(self.instance, delta_time).unwrap();
        self.chart.events().iter().filter_map(|event| describe(&self.chart, &event)).collect()
    }

    pub fn active(&self) -> String {
        let states = self.chart.innermost_states(self.instance).unwrap();
        states.map(|state| &*self.chart.state(state).unwrap().name).collect::<Vec<_>>().join(" ")
    }

    /// The active states after a tick.
    pub fn after(&mut self, delta_time: f64) -> String {
        self.tick(delta_time);
        self.active()
    }
}
