//! What a recorder is told.

use tickchart_program::Function;

use crate::{Instance, Value};

/// Something that the outside did to an instance. Doing the same to another, in order, gives the same run.
///
/// A step (`Tick`, `Start`, `Stop` or `Force`) is told when it is over, after the calls that it made.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Recorded<'a> {
    /// The instance's snapshot. It comes first, and again after a reset, a new seed, a restore, a load or a reload.
    Snapshot(&'a [u8]),
    /// An input was written, by any means.
    Set {
        /// The name that finds the variable, element or component.
        name: &'a str,
        /// What it was given.
        value: Value<'a>,
    },
    /// A signal was sent.
    Send {
        /// The signal's name.
        name: &'a str,
        /// What it carried.
        payload: &'a [Value<'a>],
    },
    /// A bound function was called. Its answers follow.
    Call(&'a Function),
    /// An answer to the last call.
    Answer {
        /// The argument that it changed, or `None` for the result.
        argument: Option<usize>,
        /// The answer.
        value: Value<'a>,
    },
    /// A tick. The ticks that pass a paused instance by are not told.
    Tick {
        /// The time that the instance saw, with its time scale applied.
        delta_time: f64,
    },
    /// The instance was started.
    Start,
    /// The instance was stopped.
    Stop,
    /// The instance was forced to the state with this key.
    Force(&'a str),
}

/// Hears all that is done to one instance.
pub type Recorder = Box<dyn FnMut(Recorded<'_>) + Send>;

/// Whose recorder it is. An instance can have one of each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Host,
    Debugger,
}

#[derive(Default)]
pub(crate) struct Recorders(pub Vec<(Instance, Owner, Recorder)>);

impl Recorders {
    #[inline]
    pub fn tell(&mut self, slot: usize, what: Recorded<'_>) {
        for (_, _, recorder) in self.0.iter_mut().filter(|(instance, ..)| instance.slot() as usize == slot) {
            recorder(what);
        }
    }
}
