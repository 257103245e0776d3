//! A chart, and what the C side of it needs.

use std::collections::HashMap;
use std::sync::Arc;

use tickchart::{Chart, Checkpoint, Value};

use crate::callback_error::CallbackError;
use crate::description::Description;
use crate::event_list::EventList;
use crate::handles::CellNumber;
use crate::recordings::Recordings;
use crate::status::Outcome;
use crate::strings::Strings;
use crate::unmapped::UnmappedList;

pub(crate) struct Loaded {
    pub chart: Chart,
    pub cell: CellNumber,
    /// The names and texts of every version of the chart, since the header lets a host keep them until the unload.
    pub strings: Strings,
    /// Made when it is first asked for.
    pub description: Option<Description>,
    pub events: EventList,
    pub callback_error: Arc<CallbackError>,
    pub checkpoints: HashMap<u32, Checkpoint>,
    pub unmapped: UnmappedList,
    pub recordings: Recordings,
    /// Room for the payload of a send. It is only read during the call that fills it.
    pub payload: Vec<Value<'static>>,
}

// SAFETY: the raw pointers in it point only to memory that it owns, and to static strings.
unsafe impl Send for Loaded {}

impl Loaded {
    pub fn new(chart: Chart, cell: CellNumber) -> Self {
        let (mut strings, mut events) = (Strings::default(), EventList::default());
        events.use_interface(chart.interface(), &mut strings);
        let (description, callback_error, checkpoints, unmapped, recordings, payload) = Default::default();
        Self { chart, cell, strings, description, events, callback_error, checkpoints, unmapped, recordings, payload }
    }

    /// Runs the chart's code, and with it the host's bound functions.
    #[inline]
    pub fn run(&mut self, step: impl FnOnce(&mut Chart) -> tickchart::Result<()>) -> Outcome {
        step(&mut self.chart)?;
        self.callback_error.take()
    }

    /// Like [`run`](Self::run), for a step that replaces the events.
    #[inline]
    pub fn tick(&mut self, tick: impl FnOnce(&mut Chart) -> tickchart::Result<()>) -> Outcome {
        self.events.is_current = false;
        self.run(tick)
    }
}
