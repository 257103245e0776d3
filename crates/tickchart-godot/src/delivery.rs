//! Sends what happened in charts as signals and calls, once nothing is ticking.
//!
//! Deliveries never nest: what a handler causes waits behind what is being sent.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use godot::prelude::*;

use crate::abi::{Event, Value, c};
use crate::actor::Actor;
use crate::model::Model;
use crate::pool::{Owner, Pool};
use crate::{calls, convert, report};

/// Handlers that keep forcing transitions in answer to each other must not hang the game.
const MOST_ROUNDS: usize = 100;

#[derive(Default)]
struct Queue {
    runs: Vec<Run>,
    events: Vec<Event>,
    values: Vec<Value>,
}

/// Consecutive events of one pool.
struct Run {
    pool: Arc<Pool>,
    model: Arc<Model>,
    count: usize,
}

/// The names of the signals. Making them is too slow for each event, and a static would outlive the engine.
struct Signals {
    state_entered: StringName,
    state_exited: StringName,
    state_resumed: StringName,
    connector_passed: StringName,
    output_changed: StringName,
    emitted: StringName,
}

thread_local! {
    static QUEUE: RefCell<Queue> = RefCell::default();
    static IS_HELD: Cell<bool> = const { Cell::new(false) };
}

/// Queues a pool's present events.
pub fn enqueue(pool: &Arc<Pool>) {
    let outcome = QUEUE.with_borrow_mut(|queue| {
        let before = queue.events.len();
        let outcome = pool.chart.copy_events(&mut queue.events, &mut queue.values);
        if queue.events.len() > before {
            queue.runs.push(Run { pool: Arc::clone(pool), model: pool.model(), count: queue.events.len() - before });
        }
        outcome
    });
    pool.attempt("events", outcome);
}

/// Does `work`, and then sends what is queued, unless a caller further up will.
pub fn after<T>(work: impl FnOnce() -> T) -> T {
    struct Release;
    impl Drop for Release {
        fn drop(&mut self) {
            IS_HELD.set(false);
        }
    }
    if IS_HELD.replace(true) {
        return work();
    }
    let _release = Release;
    let result = work();
    for round in 0.. {
        let Some(file) = QUEUE.with_borrow(|queue| queue.runs.first().map(|run| run.pool.file.clone())) else { break };
        let mut queue = QUEUE.take();
        if round < MOST_ROUNDS {
            send_all(&queue);
        } else if report::is_first((&file, "rounds")) {
            let cause = "signal handlers keep causing more signals, as by forcing a state from its own entry";
            report::error(&file, 1, &format!("{file}: {cause}; those after {MOST_ROUNDS} rounds are dropped"));
        }
        queue.runs.clear();
        queue.events.clear();
        queue.values.clear();
        // The next frame reuses the memory.
        QUEUE.with_borrow_mut(|next| {
            if next.runs.is_empty() {
                *next = queue;
            }
        });
    }
    result
}

fn send_all(queue: &Queue) {
    let signals = Signals {
        state_entered: "state_entered".into(),
        state_exited: "state_exited".into(),
        state_resumed: "state_resumed".into(),
        connector_passed: "connector_passed".into(),
        output_changed: "output_changed".into(),
        emitted: "emitted".into(),
    };
    let (mut events, mut values) = (queue.events.as_slice(), queue.values.as_slice());
    for Run { pool, model, count } in &queue.runs {
        for events in events.split_off(..*count).unwrap_or_default().chunk_by(|a, b| a.instance == b.instance) {
            let value_count = events.iter().map(|event| event.value_count).sum();
            let values = values.split_off(..value_count).unwrap_or_default();
            let Event { instance, user_value: slot, .. } = events[0];
            let actor = pool.actors.actor(slot, Some(instance));
            let object = match pool.owner {
                Owner::Nodes => actor.as_ref().map(|actor| actor.node().upcast()),
                Owner::Crowd(crowd) => convert::object(crowd),
            };
            if let Some(object) = object {
                Recipient { pool, model, signals: &signals, object, actor: actor.as_deref(), slot }
                    .send(events, values);
            }
        }
    }
}

/// A node, or one slot of a crowd.
struct Recipient<'a> {
    pool: &'a Pool,
    model: &'a Model,
    signals: &'a Signals,
    object: Gd<Object>,
    actor: Option<&'a Actor>,
    slot: u64,
}

impl Recipient<'_> {
    fn send(&mut self, events: &[Event], mut values: &[Value]) {
        let _hold = self.actor.map(Actor::hold);
        let instance = events[0].instance;
        let mut may_have_finished = false;
        for event in events {
            // A handler may have freed the node, given it another chart, or destroyed the crowd's instance.
            if self.actor.map_or_else(|| instance.slot().is_err(), |actor| actor.instance() != instance) {
                return;
            }
            self.send_one(event, values.split_off(..event.value_count).unwrap_or_default());
            may_have_finished |= event.kind == c::TICKCHART_EVENT_ENTERED
                && self.model.states.get(&event.subject).is_some_and(|state| state.is_final);
        }
        if may_have_finished && instance.is_finished().unwrap_or(false) {
            self.emit(&"finished".into(), &[]);
        }
    }

    fn emit(&mut self, signal: &StringName, arguments: &[Variant]) {
        if self.actor.is_some() {
            self.object.emit_signal(signal, arguments);
        } else {
            self.object.emit_signal(signal, &[&[self.slot.cast_signed().to_variant()], arguments].concat());
        }
    }

    fn send_one(&mut self, event: &Event, values: &[Value]) -> Option<()> {
        let Self { pool, model, signals, actor, .. } = *self;
        let path = || Some([model.states.get(&event.subject)?.path.to_variant()]);
        match event.kind {
            c::TICKCHART_EVENT_ENTERED => {
                self.emit(&signals.state_entered, &path()?);
                actor?.call_back(event.subject, |callbacks| &callbacks.begin, &[]);
            }
            c::TICKCHART_EVENT_EXITED => {
                self.emit(&signals.state_exited, &path()?);
                actor?.call_back(event.subject, |callbacks| &callbacks.exit, &[]);
            }
            c::TICKCHART_EVENT_RESUMED => self.emit(&signals.state_resumed, &path()?),
            c::TICKCHART_EVENT_PASSED => self.emit(&signals.connector_passed, &path()?),
            c::TICKCHART_EVENT_CHANGED => {
                let variable = model.variable_by_id(event.subject)?;
                let name = match variable.shape.is_empty() {
                    true => variable.name.to_variant(),
                    false => StringName::from(&variable.element_name(event.element as usize)).to_variant(),
                };
                self.emit(&signals.output_changed, &[name, convert::to_variant(values.first()?)]);
            }
            c::TICKCHART_EVENT_EMITTED => {
                let signal = model.signal_by_id(event.subject)?;
                let payload = convert::arguments(&signal.parameters, values);
                if actor.is_some() {
                    self.emit(&signal.member, &payload);
                }
                if actor.is_none_or(|actor| actor.instance() == event.instance) {
                    self.emit(&signals.emitted, vslice![signal.name, payload.into_iter().collect::<VarArray>()]);
                }
            }
            c::TICKCHART_EVENT_CALL => {
                let function = model.functions.get(&event.subject)?;
                let target = actor.map_or_else(|| pool.crowd_target(), Actor::target);
                let arguments = convert::arguments(&function.parameters, values);
                pool.attempt(&function.name, calls::call(pool, target, &function.name, self.slot, &arguments));
            }
            c::TICKCHART_EVENT_TRANSITION => pool.history.add(self.slot, event.instance, event.subject),
            c::TICKCHART_EVENT_FAULT if report::is_first((&pool.file, "fault", event.subject)) => {
                let (message, place) = pool.chart.fault(event.subject).ok()?;
                let (file, line) = (model.file(place), place.line);
                report::error(file, line, &format!("{file}:{line}:{}: {message} ({})", place.column, self.describe()));
            }
            c::TICKCHART_EVENT_OVERFLOW if report::is_first((&pool.file, "overflow")) => {
                let message = "too many events in one tick, so some were not sent";
                report::error(&pool.file, 1, &format!("{}: {message} ({})", pool.file, self.describe()));
            }
            _ => {}
        }
        Some(())
    }

    fn describe(&self) -> String {
        self.actor.map_or_else(|| format!("first in slot {}", self.slot), |actor| format!("first in {}", actor.label()))
    }
}
