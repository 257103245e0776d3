//! What happened during a tick, kept for the host to read afterwards.

use std::ops::Range;

use tickchart_program::{FaultId, FunctionId, Mark, SignalId, StateId, TransitionId};

use crate::allocation::grow;
use crate::value::ValueList;
use crate::{Instance, OutOfMemory, Settings, Value, Values};

/// The bytes of values that an instance may report for each event that it may report.
const BYTES_PER_EVENT: usize = 256;
/// A lower event limit does not lower the bytes, since few events may well be long ones.
const FEWEST_BYTES: usize = 1 << 20;
/// What a value counts as, beside its text.
const BYTES_PER_VALUE: usize = 32;

/// Something that happened in an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// The instance, which may have been destroyed since.
    pub instance: Instance,
    /// The user value that it had then.
    pub user_value: u64,
    /// What happened.
    pub kind: EventKind,
    /// The arguments of a call, the payload of an emission or the new value of an output.
    pub values: Values<'a>,
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// The chart did something that has no good result, and went on.
    Fault(FaultId),
    /// The chart called a function that is not bound.
    Call(FunctionId),
    /// The chart emitted an output signal.
    Emitted(SignalId),
    /// An output has another value than before.
    Changed {
        /// Its position in the chart's list of variables.
        variable: u32,
        /// Which element, if it is an array; the last dimension varies fastest.
        element: u32,
    },
    /// A state became active.
    Entered(StateId),
    /// A state was left.
    Exited(StateId),
    /// A transition was taken.
    Transition(TransitionId),
    /// A state was active before a step and was not left in it. SCCharts and SCXML do not report this.
    Stayed(StateId),
    /// A chain of transitions went through a pseudo-state of a statechart XML file.
    Passed(StateId),
    /// A state is active in a save that has been loaded. The game can start again what it stood for.
    Resumed(StateId),
    /// The instance reached the limit on events or on their bytes. Its later events in this tick are missing.
    Overflow,
}

impl From<Mark> for EventKind {
    fn from(mark: Mark) -> Self {
        match mark {
            Mark::Entered(state) => Self::Entered(state),
            Mark::Exited(state) => Self::Exited(state),
            Mark::Taken(transition) => Self::Transition(transition),
            Mark::Stayed(state) => Self::Stayed(state),
            Mark::Passed(state) => Self::Passed(state),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Record {
    instance: Instance,
    /// How many events its slot had before it.
    order: u32,
    user_value: u64,
    kind: EventKind,
    value_count: u32,
    first_value: usize,
}

/// The events of one tick, ordered by slot and then by occurrence.
#[derive(Debug, Default)]
pub struct Events {
    records: Vec<Record>,
    values: ValueList,
}

impl Events {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The event at `index`.
    pub fn get(&self, index: usize) -> Option<Event<'_>> {
        self.records.get(index).map(|record| self.event(record))
    }

    /// The events in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Event<'_>> {
        self.records.iter().map(|record| self.event(record))
    }

    fn event(&self, record: &Record) -> Event<'_> {
        let values = self.values.slice(record.first_value, record.value_count as usize);
        Event { instance: record.instance, user_value: record.user_value, kind: record.kind, values }
    }

    /// Removes all of them.
    pub fn clear(&mut self) {
        self.records.clear();
        self.values.clear();
    }
}

/// Gathers events in any order of slots, and publishes them sorted.
#[derive(Debug)]
pub(crate) struct Log {
    pub published: Events,
    gathered: Events,
    /// The gathered events of each slot from `first_slot` on.
    counts: Vec<u32>,
    /// For those slots that have events, the bytes that they may still report; `None` after an overflow.
    room: Vec<Option<u32>>,
    /// 0, but in the log of a job.
    first_slot: usize,
    limit: u32,
    byte_limit: u32,
}

impl Log {
    pub fn new(settings: &Settings) -> Self {
        let limit = settings.event_limit.min(u32::MAX - 1);
        // The longest string that the host can give must fit too.
        let least = FEWEST_BYTES.max(4 * settings.string_capacity as usize);
        let byte_limit = u32::try_from((limit as usize).saturating_mul(BYTES_PER_EVENT).max(least)).unwrap_or(u32::MAX);
        let (published, gathered, counts, room) = Default::default();
        Self { published, gathered, counts, room, first_slot: 0, limit, byte_limit }
    }

    pub fn reserve(&mut self, slots: usize, events: usize) -> Result<(), OutOfMemory> {
        for list in [&mut self.published, &mut self.gathered] {
            list.records.try_reserve(events)?;
            list.values.reserve(events, events).then_some(()).ok_or(OutOfMemory)?;
        }
        self.cover(slots)
    }

    #[inline]
    fn cover(&mut self, slots: usize) -> Result<(), OutOfMemory> {
        grow(&mut self.room, slots, None)?;
        grow(&mut self.counts, slots, 0)
    }

    /// How many events of a slot wait to be published.
    pub fn gathered_by(&self, slot: usize) -> u32 {
        self.counts.get(slot - self.first_slot).copied().unwrap_or(0)
    }

    pub fn push<'a>(
        &mut self,
        instance: Instance,
        user_value: u64,
        kind: EventKind,
        values: impl ExactSizeIterator<Item = Value<'a>> + Clone,
    ) {
        let slot = instance.slot() as usize - self.first_slot;
        if self.cover(slot + 1).is_err() {
            return;
        }
        let (order, Events { records, values: list }) = (self.counts[slot], &mut self.gathered);
        let Some(room) = (if order == 0 { Some(self.byte_limit) } else { self.room[slot] }) else { return };
        if records.try_reserve(1).is_err() {
            return;
        }
        self.counts[slot] += 1;
        let mut record = Record { instance, order, user_value, kind, value_count: 0, first_value: list.len() };
        let bytes = values.clone().filter_map(Value::as_str).map(str::len).fold(0, usize::saturating_add);
        let rest = (room as usize).checked_sub(bytes.saturating_add(values.len() * BYTES_PER_VALUE));
        let fits = |_: &usize| order < self.limit && kind != EventKind::Overflow && list.reserve(values.len(), bytes);
        self.room[slot] = rest.filter(fits).map(|rest| rest as u32);
        if self.room[slot].is_some() {
            record.value_count = values.len() as u32;
            values.for_each(|value| list.push(value));
        } else {
            record.kind = EventKind::Overflow;
        }
        records.push(record);
    }

    /// Replaces the published events with the gathered ones.
    #[inline]
    pub fn publish(&mut self) {
        self.published.clear();
        if !self.gathered.is_empty() {
            self.sort_and_swap();
        }
    }

    fn sort_and_swap(&mut self) {
        let Self { published, gathered, counts, .. } = self;
        let (from, to) = (&mut gathered.records, &mut published.records);
        // Both lists grow together, so that a frame like an earlier one never allocates.
        let has_room = to.try_reserve_exact(from.capacity()).is_ok();
        published.values.reserve_like(&gathered.values);
        std::mem::swap(&mut published.values, &mut gathered.values);
        if has_room && from.len() * 32 > counts.len() {
            let mut start = 0;
            for count in counts.iter_mut() {
                start += std::mem::replace(count, start);
            }
            to.extend_from_slice(from);
            for record in from.drain(..) {
                to[(counts[record.instance.slot() as usize] + record.order) as usize] = record;
            }
            counts.fill(0);
        } else {
            from.sort_unstable_by_key(|record| (record.instance.slot(), record.order));
            from.iter().for_each(|record| counts[record.instance.slot() as usize] = 0);
            std::mem::swap(from, to);
        }
    }

    /// Drops the events that are not published yet.
    pub fn discard(&mut self) {
        for record in &self.gathered.records {
            self.counts[record.instance.slot() as usize - self.first_slot] = 0;
        }
        self.gathered.clear();
    }

    /// Makes this empty log ready for a job on `slots`, with as much room as `main` has.
    pub fn assign(&mut self, slots: Range<usize>, main: &Self) -> Result<(), OutOfMemory> {
        self.first_slot = slots.start;
        self.gathered.records.try_reserve_exact(main.gathered.records.capacity())?;
        self.gathered.values.reserve_like(&main.gathered.values);
        self.cover(slots.len().min(main.counts.len()))
    }

    /// Takes over the events of a job.
    pub fn absorb(&mut self, job: &mut Self) {
        for event in job.gathered.iter() {
            self.push(event.instance, event.user_value, event.kind, event.values.iter());
        }
        job.discard();
    }
}
