//! What a plain interpreter says became of a transition, for the test of the studio's "Why not?".

use tickchart::Value;

/// The name of a transition's source, and its position among that state's transitions by priority.
pub type Key = (String, usize);

/// Something of its own that kept a transition from firing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Its source was entered too late for it.
    JustEntered,
    /// The state with this name was suspended.
    Suspended(String),
    /// No event for it was taken from a queue in this tick.
    NoEvent,
    /// One was, but only after its source was left.
    LateEvent,
    /// Its condition was false, which may be for want of a signal.
    Guard,
    /// Its source had not ended as it wants.
    Unfinished,
    /// Its source was left before it was known how that stood.
    UnknownEnd,
    /// Its source counts as active, but has not started.
    Unstarted,
    /// Its condition had not held often enough.
    Uncounted,
    /// What it leads to could not be done.
    Blocked,
    /// It leads back to a state that was not on top of the stack.
    NotOnTop,
    /// A script did not come to it.
    NotReached,
}

/// One time in a tick at which a transition's source was active.
#[derive(Clone, Debug, Default)]
pub struct Chance<Name = String> {
    /// The transition.
    pub transition: Key,
    /// All that stood in its way.
    pub obstacles: Vec<Obstacle>,
    /// The transitions that fired in its place, or itself if it fired. An empty name is one that nobody wrote.
    pub winners: Vec<Key>,
    /// What the pieces of its condition were at that time.
    pub values: Vec<(Name, Value<'static>)>,
}

impl<Name> Chance<Name> {
    /// One that nothing else is known of.
    pub fn new(transition: Key, obstacles: impl IntoIterator<Item = Obstacle>) -> Self {
        Self { transition, obstacles: obstacles.into_iter().collect(), winners: Vec::new(), values: Vec::new() }
    }
}
