//! The variables during one pass over a tick.
//!
//! A pass runs the threads one after the other, in textual order, and logs each write. A read must see every
//! concurrent write, also those of threads that have not run yet, so it takes these from the previous pass's log.
//! Once two passes log the same writes, each read has seen exactly what the language promises it.

use std::rc::Rc;

use super::arithmetic::{binary, same};
use crate::tree::{Operator, Value, Var};

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Set,
    Update(Operator),
    /// Starts a tick of a combined signal. The value lasts until the first `Combine` replaces it.
    Reopen,
    Combine(Operator),
}

/// One step from a thread to a thread that it started.
#[derive(Clone, Copy, PartialEq)]
struct Branch {
    fork: usize,
    index: usize,
}

pub struct Write {
    thread: Rc<[Branch]>,
    element: usize,
    change: Change,
    value: Value,
}

impl PartialEq for Write {
    fn eq(&self, other: &Self) -> bool {
        (&self.thread, self.element, self.change) == (&other.thread, other.element, other.change)
            && same(self.value, other.value)
    }
}

/// The writes of a pass, for each variable.
pub type Log = Vec<Vec<Write>>;

/// Whether `b` is written after `a`; `None` unless they are concurrent.
fn comes_later(a: &[Branch], b: &[Branch]) -> Option<bool> {
    let (a, b) = a.iter().zip(b).find(|(a, b)| a != b)?;
    (a.fork == b.fork).then_some(b.index > a.index)
}

pub struct Store<'a> {
    at_start: &'a [Vec<Value>],
    previous: &'a Log,
    pub log: Log,
    thread: Rc<[Branch]>,
    /// How many forks the present thread has behind it.
    forks: usize,
    /// Reads that needed a write of a thread written later.
    pub waits: usize,
    /// Updates that had to follow the initialisation in a thread written later.
    pub postponed_updates: usize,
}

/// What to go back to when a branch ends.
pub struct Parent(Rc<[Branch]>, usize);

impl<'a> Store<'a> {
    pub fn new(at_start: &'a [Vec<Value>], previous: &'a Log) -> Self {
        let log = at_start.iter().map(|_| Vec::new()).collect();
        Self { at_start, previous, log, thread: Rc::new([]), forks: 0, waits: 0, postponed_updates: 0 }
    }

    pub fn fork(&mut self) -> Parent {
        Parent(self.thread.clone(), self.forks)
    }

    pub fn switch_to(&mut self, parent: &Parent, index: usize) {
        self.thread = parent.0.iter().copied().chain([Branch { fork: parent.1, index }]).collect();
        self.forks = 0;
    }

    pub fn join(&mut self, parent: Parent) {
        (self.thread, self.forks) = (parent.0, parent.1 + 1);
    }

    pub fn write(&mut self, var: Var, element: usize, change: Change, value: Value) {
        self.log[var].push(Write { thread: self.thread.clone(), element, change, value });
    }

    pub fn read(&mut self, var: Var, element: usize) -> Value {
        let mut writes: Vec<&Write> = self.log[var].iter().filter(|write| write.element == element).collect();
        let done = writes.len();
        let awaited = self.previous.get(var).into_iter().flatten();
        writes
            .extend(awaited.filter(|it| it.element == element && comes_later(&self.thread, &it.thread) == Some(true)));
        self.waits += usize::from(writes.len() > done);

        let (mut value, mut is_combining) = (self.at_start[var][element], false);
        while !writes.is_empty() {
            let next = (0..writes.len()).find(|at| is_ready(&writes, *at)).unwrap_or(0);
            self.postponed_updates += usize::from(next > 0);
            let write = writes.remove(next);
            value = match write.change {
                Change::Reopen => value,
                Change::Set => write.value,
                Change::Combine(_) if !is_combining => write.value,
                Change::Update(operator) | Change::Combine(operator) => binary(operator, value, write.value),
            };
            is_combining = matches!(write.change, Change::Combine(_));
        }
        value
    }
}

/// Whether no other write must come first, by program order or because it initialises what this one updates.
fn is_ready(writes: &[&Write], at: usize) -> bool {
    let write = writes[at];
    writes.iter().enumerate().all(|(position, other)| match comes_later(&write.thread, &other.thread) {
        None => position >= at,
        Some(_) => !(other.change == Change::Set && matches!(write.change, Change::Update(_))),
    })
}
