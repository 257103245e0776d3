//! Holds a chart while the host's threads tick it.

use std::ptr::NonNull;

use tickchart::SplitTick;

use crate::loaded::Loaded;
use crate::status::Outcome;

/// A chart between the beginning and the end of a tick. Only `tick` may reach it.
pub(crate) struct Ticking {
    tick: SplitTick<'static>,
    loaded: NonNull<Loaded>,
}

// SAFETY: it owns a `Loaded`, which is `Send`.
unsafe impl Send for Ticking {}
// SAFETY: a shared one gives nothing but its `Jobs`, which are `Sync`.
unsafe impl Sync for Ticking {}

impl Ticking {
    /// Takes the chart out of `entry`, unless the tick is refused.
    pub fn begin(entry: &mut Option<Box<Loaded>>, delta_time: f64, most_jobs: u32) -> Outcome<Option<Self>> {
        let Some(loaded) = entry.take().map(|loaded| NonNull::from(Box::leak(loaded))) else { return Ok(None) };
        // SAFETY: nothing else points to the chart, and it is not freed or touched until `tick` is gone.
        match unsafe { &mut (*loaded.as_ptr()).chart }.begin_tick(delta_time, most_jobs) {
            Ok(tick) => Ok(Some(Self { tick, loaded })),
            Err(error) => {
                // SAFETY: it came from a box, and the borrow is over.
                *entry = Some(unsafe { Box::from_raw(loaded.as_ptr()) });
                Err(error.into())
            }
        }
    }

    pub fn job_count(&self) -> u32 {
        self.tick.jobs().count()
    }

    pub fn run_job(&self, job: u32) {
        self.tick.jobs().run(job);
    }

    pub fn end(self) -> Box<Loaded> {
        self.tick.end();
        // SAFETY: it came from a box, and the only borrow has just ended.
        unsafe { Box::from_raw(self.loaded.as_ptr()) }
    }
}
