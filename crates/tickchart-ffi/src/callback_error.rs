//! Carries an error out of a bound function, which cannot return one.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::status::{Failure, Outcome};

/// Why the chart refused an answer, for the first one. The tick goes on without that answer, and then reports this.
#[derive(Default)]
pub(crate) struct CallbackError {
    /// It is read first, so that a tick without an error takes no lock.
    is_set: AtomicBool,
    failure: Mutex<Option<Failure>>,
}

impl CallbackError {
    pub fn set(&self, failure: Failure) {
        self.failure.lock().get_or_insert(failure);
        self.is_set.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn take(&self) -> Outcome {
        if !self.is_set.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.is_set.store(false, Ordering::Relaxed);
        self.failure.lock().take().map_or(Ok(()), Err)
    }
}
