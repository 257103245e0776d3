//! One loaded chart, with the instances of either its nodes or one crowd.

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use godot::prelude::*;
use parking_lot::Mutex;

use crate::abi::{Chart, Instance, Result, Value, c};
use crate::actor_table::ActorTable;
use crate::history::History;
use crate::model::{Model, Variable};
use crate::sources::Sources;
use crate::{calls, convert, debugger, delivery, report, studio};

/// Whose instances a pool holds, and so who gets its events.
#[derive(Clone, Copy)]
pub enum Owner {
    Nodes,
    /// With the crowd's instance id.
    Crowd(u64),
}

/// An instance's user value is its slot.
pub struct Pool {
    pub chart: Chart,
    pub file: String,
    pub calls_engine_methods: bool,
    pub owner: Owner,
    pub actors: ActorTable,
    pub history: History,
    /// The instance id of the object that takes a crowd's calls.
    pub crowd_target: AtomicU64,
    /// What the last reload or load of a save had no place for.
    pub unmapped: Mutex<Vec<crate::saves::Unmapped>>,
    event_kinds: AtomicU32,
    model: Mutex<Arc<Model>>,
}

pub const STATE_EVENTS: u32 =
    c::TICKCHART_EVENT_ENTERED | c::TICKCHART_EVENT_EXITED | c::TICKCHART_EVENT_PASSED | c::TICKCHART_EVENT_RESUMED;

impl Pool {
    pub fn new(chart: Chart, sources: &Sources, owner: Owner) -> Result<Arc<Self>> {
        let pool = Arc::new(Self {
            model: Mutex::new(Arc::new(chart.describe()?)),
            chart,
            file: sources.file.clone(),
            calls_engine_methods: sources.calls_engine_methods,
            owner,
            actors: ActorTable::default(),
            history: History::default(),
            unmapped: Mutex::default(),
            event_kinds: AtomicU32::new(0),
            crowd_target: AtomicU64::new(0),
        });
        if let Owner::Nodes = owner {
            let history = if debugger::is_active() { c::TICKCHART_EVENT_TRANSITION } else { 0 };
            pool.subscribe(STATE_EVENTS | c::TICKCHART_EVENT_EMITTED | c::TICKCHART_EVENT_CHANGED | history)?;
        }
        calls::bind(&pool)?;
        studio::start_if_wanted();
        Ok(pool)
    }

    /// Calls are always reported.
    pub fn subscribe(&self, kinds: u32) -> Result {
        if kinds != self.event_kinds.load(Ordering::Relaxed) {
            self.chart.subscribe(c::TICKCHART_EVENT_CALL | kinds)?;
            self.event_kinds.store(kinds, Ordering::Relaxed);
        }
        Ok(())
    }

    /// It slows a crowd, so that waits until the debugger tab shows one of its instances.
    pub fn keep_history(&self) -> Result {
        self.subscribe(self.event_kinds.load(Ordering::Relaxed) | c::TICKCHART_EVENT_TRANSITION)
    }

    pub fn model(&self) -> Arc<Model> {
        Arc::clone(&self.model.lock())
    }

    /// Reports a failure, once for each subject.
    pub fn attempt<T>(&self, subject: impl Hash, result: Result<T>) -> Option<T> {
        report::once(&self.file, subject, result)
    }

    pub fn reload(self: &Arc<Self>, sources: &Sources) -> Result {
        self.chart.reload(&sources.file, &mut &*sources)?;
        let model = Arc::new(self.chart.describe()?);
        *self.model.lock() = model;
        self.chart.unbind_all();
        calls::bind(self)?;
        self.warn_of_unmapped()?;
        self.collect();
        Ok(())
    }

    pub fn warn_of_unmapped(&self) -> Result {
        let unmapped = self.chart.unmapped()?;
        for lost in unmapped.iter().filter(|lost| report::is_first((&self.file, &lost.message))) {
            report::warning(&self.file, &format!("{}: {}", self.file, lost.message));
        }
        *self.unmapped.lock() = unmapped;
        Ok(())
    }

    pub fn list_unmapped(&self) -> godot::builtin::Array<godot::builtin::VarDictionary> {
        self.unmapped.lock().iter().map(crate::saves::Unmapped::to_dictionary).collect()
    }

    fn collect(self: &Arc<Self>) {
        if self.chart.collect_events().is_ok() {
            delivery::enqueue(self);
        }
        self.settle();
    }

    /// Catches up on what scripts asked for while the chart was busy, unless it still is.
    fn settle(&self) {
        if self.actors.has_postponed() && self.chart.instance_count().is_ok() {
            self.actors.take_postponed().into_iter().for_each(|work| work());
        }
    }

    /// Ticks, and queues the events.
    pub fn run_tick(self: &Arc<Self>, tick: impl FnOnce() -> Result) {
        let outcome = tick();
        // A refused tick leaves the events of the one before; one with an unfit answer has completed.
        let is_refused = outcome.as_ref().is_err_and(|error| {
            !matches!(error.status, c::TICKCHART_WRONG_TYPE | c::TICKCHART_STRING_TOO_LONG | c::TICKCHART_OUT_OF_RANGE)
        });
        if !is_refused {
            delivery::enqueue(self);
        }
        self.attempt("tick", outcome);
        self.settle();
    }

    /// Runs actions outside a tick, and sends their signals.
    pub fn run_actions<T>(self: &Arc<Self>, actions: impl FnOnce() -> Result<T>) -> Result<T> {
        delivery::after(|| {
            let outcome = actions();
            self.collect();
            outcome
        })
    }

    pub fn crowd_target(&self) -> Option<Gd<Object>> {
        convert::object(self.crowd_target.load(Ordering::Relaxed))
    }

    pub fn find_var(&self, name: &StringName) -> Result<u32> {
        match self.model().variable(name).filter(|variable| variable.shape.is_empty()) {
            Some(variable) => Ok(variable.id),
            None => self.chart.find_var(&name.to_string()),
        }
    }

    pub fn find_state(&self, path: &StringName) -> Result<u32> {
        self.model().state_id(path).map_or_else(|| self.chart.find_state(&path.to_string()), Ok)
    }

    pub fn read(&self, instance: Instance, variable: &Variable) -> Result<Variant> {
        if variable.shape.is_empty() {
            return Ok(convert::to_variant(&instance.get(variable.id)?));
        }
        let values = variable.elements(&self.chart)?.iter().map(|id| instance.get(*id));
        Ok(convert::nest(&values.collect::<Result<Vec<Value>>>()?, &variable.shape))
    }

    pub fn write(&self, instance: Instance, variable: &Variable, given: &Variant) -> Result {
        self.write_with(variable, given, |id, value| instance.set(id, value))
    }

    pub fn write_with(&self, variable: &Variable, given: &Variant, set: impl Fn(u32, &Value) -> Result) -> Result {
        let about = |error: crate::abi::Error| error.about(&variable.name);
        if variable.shape.is_empty() {
            return set(variable.id, &convert::to_value(given, &variable.kind).map_err(about)?);
        }
        let mut values = Vec::new();
        convert::flatten(given, &variable.kind, &variable.shape, &mut values).map_err(about)?;
        variable.elements(&self.chart)?.iter().zip(&values).try_for_each(|(id, value)| set(*id, value))
    }

    pub fn get_value(&self, instance: Instance, name: &StringName) -> Result<Variant> {
        match self.model().variable(name) {
            Some(variable) => self.read(instance, variable),
            None => Ok(convert::to_variant(&instance.get(self.find_var(name)?)?)),
        }
    }

    pub fn set_value(&self, instance: Instance, name: &StringName, given: &Variant) -> Result {
        if let Some(variable) = self.model().variable(name) {
            return self.write(instance, variable, given);
        }
        let var = self.find_var(name)?;
        instance.set(var, &convert::to_value(given, &self.chart.var_kind(var)?).map_err(|error| error.about(name))?)
    }

    pub fn send(&self, instance: Instance, name: &StringName, payload: &Variant) -> Result {
        let model = self.model();
        let found;
        let signal = match model.signal(name).filter(|signal| signal.is_input) {
            Some(signal) => signal,
            None => {
                found = self.chart.signal(self.chart.find_signal(&name.to_string())?)?;
                &found
            }
        };
        instance.send(signal.id, &convert::payload(payload, &signal.parameters).map_err(|error| error.about(name))?)
    }

    pub fn paths(&self, states: &[u32]) -> PackedStringArray {
        let model = self.model();
        states.iter().map(|state| GString::from(&model.state_path(*state))).collect()
    }
}
