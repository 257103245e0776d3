//! Decides which variables a piece of code may touch, so that regions talk to each other and rarely form a cycle.
//!
//! A tick is pictured as lasting from 0 to 1. Each thread has a window of that time, its code runs at rising times in
//! the window, and a shared variable is set, then updated, then read. Times have nothing to do with textual order,
//! so the scheduler has to interleave the regions.

use super::Generator;
use crate::tree::{Operator, Port, Role, Type, Var};

pub type Window = (f64, f64);

/// A region, a during action or an equation.
#[derive(Clone, Copy)]
pub struct Thread {
    pub state: usize,
    pub index: usize,
    pub window: Window,
}

/// Where a piece of code stands.
#[derive(Clone, Default)]
pub struct Site {
    /// One for each state that the code runs inside of, outermost first.
    pub threads: Vec<Thread>,
    pub visible: Vec<Var>,
    /// `None` for code that may run at any time in its threads: entry and exit actions, and all that is immediate.
    pub time: Option<f64>,
    /// A referenced chart has no enum, extern or clock.
    pub is_in_reference: bool,
}

impl Site {
    pub fn at(&self, time: Option<f64>) -> Self {
        Self { time, ..self.clone() }
    }

    pub fn inside(&self, thread: Thread) -> Self {
        let mut site = self.at(None);
        site.threads.push(thread);
        site
    }

    /// The two threads where they part, if they are concurrent.
    fn beside(&self, other: &[Thread]) -> Option<(Thread, Thread)> {
        let parting = self.threads.iter().zip(other).find(|(a, b)| (a.state, a.index) != (b.state, b.index));
        parting.filter(|(a, b)| a.state == b.state).map(|(a, b)| (*a, *b))
    }

    /// Whether no wait can make it and the code in `other` run against their written order.
    fn keeps_written_order(&self, other: &[Thread]) -> bool {
        self.beside(other).is_none_or(|(own, other)| {
            let (earliest, latest) = self.time.map_or(own.window, |time| (time, time));
            if own.index < other.index { latest < other.window.0 } else { other.window.1 < earliest }
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// Anything goes, but no two concurrent threads use it.
    Private,
    /// Set before `sets_end`, then updated with `operator`, and read after `updates_end`.
    Timed { sets_end: f64, updates_end: f64, operator: Operator },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Set,
    Update,
    Read,
    Pre,
}

pub struct Usage {
    /// How many states enclose the one that declares it.
    pub depth: usize,
    pub sharing: Sharing,
    pub accesses: Vec<(Access, Vec<Thread>)>,
}

impl Generator {
    /// Picks a variable that `site` may access in this way, and books the access.
    pub(super) fn claim(&mut self, site: &Site, access: Access, fits: impl Fn(Type, &Role) -> bool) -> Option<Var> {
        let mut candidates = Vec::new();
        for &var in &site.visible {
            let variable = &self.variables[var];
            if variable.role != Role::Clock && fits(variable.ty, &variable.role) && self.allows(site, access, var) {
                let is_channel = variable.port != Port::Input
                    && matches!(self.usages[var].sharing, Sharing::Timed { updates_end, .. } if updates_end <= 1.0);
                candidates.extend(std::iter::repeat_n(var, if is_channel { 3 } else { 1 }));
            }
        }
        let var = self.rng.choice(&candidates).copied()?;
        self.usages[var].accesses.push((access, site.threads.clone()));
        Some(var)
    }

    fn allows(&self, site: &Site, access: Access, var: Var) -> bool {
        let (variable, usage) = (&self.variables[var], &self.usages[var]);
        let signal = if let Role::Payload { signal, .. } = variable.role { signal } else { var };
        let is_delayed = self.variables[signal].signal().is_some_and(|signal| signal.is_delayed);
        if is_delayed && matches!(access, Access::Set | Access::Update) {
            let payload = variable.signal().map_or(&[][..], |signal| &signal.payload);
            let mut emissions = usage.accesses.iter().filter(|(it, _)| matches!(it, Access::Set | Access::Update));
            return payload.iter().all(|var| self.variables[*var].combiner().is_some())
                || emissions.all(|(_, other)| site.keeps_written_order(other));
        }
        if access == Access::Pre || variable.port == Port::Input || is_delayed {
            return matches!(access, Access::Read | Access::Pre) || variable.port != Port::Input;
        }
        let Some(thread) = site.threads.get(usage.depth) else {
            // The declaring state's own code runs before or after all its threads.
            return access != Access::Read || variable.combiner().is_none();
        };
        let (earliest, latest) = site.time.map_or(thread.window, |time| (time, time));
        let rivals =
            || usage.accesses.iter().filter(|(_, other)| site.beside(other).is_some()).map(|(access, _)| *access);
        match (usage.sharing, access) {
            (Sharing::Private, Access::Read) => rivals().all(|rival| matches!(rival, Access::Read | Access::Pre)),
            (Sharing::Private, _) => rivals().all(|rival| rival == Access::Pre),
            (Sharing::Timed { sets_end, .. }, Access::Set) => {
                latest < sets_end && rivals().all(|rival| rival != Access::Set)
            }
            (Sharing::Timed { sets_end, updates_end, .. }, Access::Update) => {
                sets_end < earliest && latest < updates_end
            }
            (Sharing::Timed { updates_end, .. }, _) => updates_end < earliest,
        }
    }
}
