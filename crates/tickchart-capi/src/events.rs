//! The array of what happened.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use tickchart::{EventKind, Subscription};

use crate::catalog::{Catalog, Named};
use crate::info::tickchart_state;
use crate::pointers::{array, first, produce_array};
use crate::registry::{Loaded, tickchart_chart, tickchart_instance};
use crate::status::{Failure, Outcome, guard, tickchart_status};
use crate::value::{ValueArray, tickchart_value};

/// What happened. Each kind is one bit, so that they combine for `tickchart_subscribe`.
pub type tickchart_event_kind = u32;

/// The chart did something that has no good result, and went on. The subject is a `tickchart_fault`, and the name
/// is "FILE:LINE:COLUMN: message".
pub const TICKCHART_EVENT_FAULT: tickchart_event_kind = 1;
/// The chart called a function that is not bound. The subject is a `tickchart_function`, with its arguments.
pub const TICKCHART_EVENT_CALL: tickchart_event_kind = 2;
/// The chart emitted an output signal. The subject is a `tickchart_signal`, with its payload.
pub const TICKCHART_EVENT_EMITTED: tickchart_event_kind = 4;
/// An output has another value than before. The subject is a `tickchart_var`, with the new value.
pub const TICKCHART_EVENT_CHANGED: tickchart_event_kind = 8;
/// A state became active. The subject is a `tickchart_state`, and the name is its path.
pub const TICKCHART_EVENT_ENTERED: tickchart_event_kind = 16;
/// A state was left; likewise.
pub const TICKCHART_EVENT_EXITED: tickchart_event_kind = 32;
/// A transition was taken. The subject is a `tickchart_transition`, and the name is "Source -> Target".
pub const TICKCHART_EVENT_TRANSITION: tickchart_event_kind = 64;
/// The instance reached the event limit, and its later events in this tick are missing. There is no subject.
pub const TICKCHART_EVENT_OVERFLOW: tickchart_event_kind = 128;
/// A state was active before a step and was not left in it, so this comes in every tick: the hook for a state's update
/// code. The subject is a `tickchart_state`. SCCharts and SCXML do not report it.
pub const TICKCHART_EVENT_STAYED: tickchart_event_kind = 256;
/// A chain of transitions went through a pseudo-state of a statechart XML file. The subject is a `tickchart_state`.
pub const TICKCHART_EVENT_PASSED: tickchart_event_kind = 512;
/// A state is active in a save that has been loaded, so the game can start again what it stood for. The subject is a
/// `tickchart_state`.
pub const TICKCHART_EVENT_RESUMED: tickchart_event_kind = 1024;
/// Every kind in this header.
pub const TICKCHART_EVENT_ALL: tickchart_event_kind = 2047;

/// Something that happened in an instance.
#[repr(C)]
pub struct tickchart_event {
    /// It may have been destroyed since.
    pub instance: tickchart_instance,
    /// The user value that the instance had then.
    pub user_value: u64,
    /// The subject's name.
    pub name: *const c_char,
    pub values: *const tickchart_value,
    pub value_count: u32,
    pub kind: tickchart_event_kind,
    /// The id of what it is about.
    pub subject: u32,
    /// Which element changed, if the output is an array; the last dimension varies fastest.
    pub element: u32,
}

/// The chart's events as C sees them. They are converted when they are first asked for.
#[derive(Default)]
pub(crate) struct EventList {
    pub is_current: bool,
    events: Vec<tickchart_event>,
    values: ValueArray,
}

fn subject(catalog: &Catalog, kind: EventKind) -> (tickchart_event_kind, Named) {
    match kind {
        EventKind::Fault(id) => (TICKCHART_EVENT_FAULT, catalog.faults.named[id.index()]),
        EventKind::Call(id) => (TICKCHART_EVENT_CALL, catalog.functions.named[id.index()]),
        EventKind::Emitted(id) => (TICKCHART_EVENT_EMITTED, catalog.signals.named[id.index()]),
        EventKind::Changed { variable, .. } => (TICKCHART_EVENT_CHANGED, catalog.variables[variable as usize]),
        EventKind::Entered(id) => (TICKCHART_EVENT_ENTERED, catalog.states.named[id.index()]),
        EventKind::Exited(id) => (TICKCHART_EVENT_EXITED, catalog.states.named[id.index()]),
        EventKind::Transition(id) => (TICKCHART_EVENT_TRANSITION, catalog.transitions.named[id.index()]),
        EventKind::Stayed(id) => (TICKCHART_EVENT_STAYED, catalog.states.named[id.index()]),
        EventKind::Passed(id) => (TICKCHART_EVENT_PASSED, catalog.states.named[id.index()]),
        EventKind::Resumed(id) => (TICKCHART_EVENT_RESUMED, catalog.states.named[id.index()]),
        _ => (TICKCHART_EVENT_OVERFLOW, Named { id: 0, name: c"".as_ptr() }),
    }
}

impl Loaded {
    pub(crate) fn current_events(&mut self) -> Outcome<&[tickchart_event]> {
        let EventList { is_current, events, values } = &mut self.events;
        if !*is_current {
            let source = self.chart.events();
            events.clear();
            events.try_reserve(source.len())?;
            let mut rest: &[_] = values.refill(|| source.iter().flat_map(|event| event.values.iter()))?;
            events.extend(source.iter().map(|event| {
                let (kind, Named { id, name }) = subject(&self.catalog, event.kind);
                tickchart_event {
                    instance: self.cell.handle(event.instance),
                    user_value: event.user_value,
                    name,
                    values: first(rest.split_off(..event.values.len()).unwrap_or_default()),
                    value_count: event.values.len() as u32,
                    kind,
                    subject: id,
                    element: if let EventKind::Changed { element, .. } = event.kind { element } else { 0 },
                }
            }));
            *is_current = true;
        }
        Ok(events)
    }
}

/// Chooses the events to report: those of `kinds`, and the entering, leaving and passing of `states`. Faults and
/// overflows are always reported, and at first calls are too. It rebuilds the chart's code, so do not call it in each
/// frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickchart_subscribe(
    chart: tickchart_chart,
    kinds: tickchart_event_kind,
    states: *const tickchart_state,
    state_count: usize,
) -> tickchart_status {
    guard(|| {
        if kinds & !TICKCHART_EVENT_ALL != 0 {
            return Err(Failure::unknown_constant("kinds", kinds));
        }
        let mut subscription = Subscription::default();
        subscription.calls = kinds & TICKCHART_EVENT_CALL != 0;
        subscription.emissions = kinds & TICKCHART_EVENT_EMITTED != 0;
        subscription.changes = kinds & TICKCHART_EVENT_CHANGED != 0;
        subscription.entries = kinds & TICKCHART_EVENT_ENTERED != 0;
        subscription.exits = kinds & TICKCHART_EVENT_EXITED != 0;
        subscription.transitions = kinds & TICKCHART_EVENT_TRANSITION != 0;
        subscription.stays = kinds & TICKCHART_EVENT_STAYED != 0;
        subscription.passes = kinds & TICKCHART_EVENT_PASSED != 0;
        subscription.resumes = kinds & TICKCHART_EVENT_RESUMED != 0;
        // SAFETY: the host keeps the header's rules for pointers.
        let states = unsafe { array("states", states, state_count) }?;
        chart.with(|loaded| {
            subscription.states = states.iter().map(|state| loaded.catalog.state(*state)).collect::<Outcome<_>>()?;
            Ok(loaded.chart.subscribe(subscription)?)
        })
    })
}

/// What happened in the chart's last tick, and between it and the one before, by slot and then by occurrence. The
/// array and all that it points to are valid until the chart's next tick, `tickchart_collect_events`, reload or
/// unload, whatever is sent, forced or destroyed meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn tickchart_get_events(
    chart: tickchart_chart,
    out: Option<&mut MaybeUninit<*const tickchart_event>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> tickchart_status {
    produce_array(out, count, || chart.with(|loaded| loaded.current_events().map(ptr::from_ref)))
}

/// Replaces the chart's events with what happened since its last tick, as by a start or a stop. Without this call,
/// those come with the next tick's.
#[unsafe(no_mangle)]
pub extern "C" fn tickchart_collect_events(chart: tickchart_chart) -> tickchart_status {
    guard(|| {
        chart.with(|loaded| {
            loaded.chart.collect_events();
            loaded.events.is_current = false;
            Ok(())
        })
    })
}

/// Makes room for this many events in a tick; otherwise a tick allocates when it has more than any before. Call it
/// when loading: it can move the array of events.
#[unsafe(no_mangle)]
pub extern "C" fn tickchart_reserve_events(chart: tickchart_chart, count: usize) -> tickchart_status {
    guard(|| {
        chart.with(|Loaded { chart, events: list, .. }| {
            chart.reserve_events(count)?;
            list.is_current = false;
            list.events.try_reserve(count.saturating_sub(list.events.len()))?;
            list.values.reserve(count, count)
        })
    })
}
