//! The nodes in a pool, and which of them its next batch ticks.
//!
//! The lock is never held during a call into the core or into a script.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use godot::prelude::*;
use parking_lot::Mutex;

use crate::abi::{Instance, c};
use crate::actor::Actor;
use crate::scratch;

thread_local! {
    static CHANGES: Cell<Vec<(Instance, bool)>> = Cell::default();
}

#[derive(GodotConvert, Var, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum TickMode {
    #[default]
    Physics,
    Idle,
    Manual,
}

#[derive(Default)]
pub struct Roster(Mutex<Seats>);

#[derive(Default)]
struct Seats {
    by_slot: Vec<Option<Seat>>,
    /// How many run in each mode.
    running: [usize; 3],
    /// The core ticks all instances that are not paused, so those of the other modes are.
    armed: TickMode,
    /// Those with bindings or update callbacks, by slot.
    attended: BTreeMap<usize, Arc<Actor>>,
    /// What a script asked for from within a tick, when the chart was busy.
    postponed: Vec<Box<dyn FnOnce() + Send>>,
}

struct Seat {
    actor: Arc<Actor>,
    instance: Instance,
    /// `None` while it is paused or outside the tree.
    runs_in: Option<TickMode>,
}

impl Roster {
    pub fn join(&self, slot: usize, actor: &Arc<Actor>, instance: Instance) {
        let mut seats = self.0.lock();
        if seats.by_slot.len() <= slot {
            seats.by_slot.resize_with(slot + 1, || None);
        }
        seats.by_slot[slot] = Some(Seat { actor: Arc::clone(actor), instance, runs_in: None });
    }

    pub fn leave(&self, slot: usize) {
        let mut seats = self.0.lock();
        let Some(seat) = seats.by_slot.get_mut(slot).and_then(Option::take) else { return };
        seats.attended.remove(&slot);
        if let Some(mode) = seat.runs_in {
            seats.running[mode as usize] -= 1;
        }
        drop(seats);
        let instance = seat.instance;
        self.when_free(move || instance.destroy());
    }

    pub fn update(&self, slot: usize, runs_in: Option<TickMode>, is_attended: bool) {
        let mut guard = self.0.lock();
        let seats = &mut *guard;
        let Some(Some(seat)) = seats.by_slot.get_mut(slot) else { return };
        if let Some(mode) = std::mem::replace(&mut seat.runs_in, runs_in) {
            seats.running[mode as usize] -= 1;
        }
        if let Some(mode) = runs_in {
            seats.running[mode as usize] += 1;
        }
        if is_attended {
            seats.attended.insert(slot, Arc::clone(&seat.actor));
        } else {
            seats.attended.remove(&slot);
        }
        let (instance, is_paused) = (seat.instance, runs_in != Some(seats.armed));
        drop(guard);
        self.when_free(move || instance.set_paused(is_paused));
    }

    /// Makes a call now or, if the chart is in a tick, right after it.
    pub fn when_free(&self, call: impl Fn() -> crate::abi::Result + Send + 'static) {
        if call().is_err_and(|error| error.status == c::TICKCHART_BUSY) {
            self.postpone(move || drop(call()));
        }
    }

    pub fn postpone(&self, work: impl FnOnce() + Send + 'static) {
        self.0.lock().postponed.push(Box::new(work));
    }

    pub fn has_postponed(&self) -> bool {
        !self.0.lock().postponed.is_empty()
    }

    pub fn take_postponed(&self) -> Vec<Box<dyn FnOnce() + Send>> {
        std::mem::take(&mut self.0.lock().postponed)
    }

    pub fn has_running(&self, mode: TickMode) -> bool {
        self.0.lock().running[mode as usize] > 0
    }

    /// Leaves only the instances of `mode` unpaused. It costs nothing while a chart's nodes all have one mode.
    pub fn arm(&self, mode: TickMode) {
        let mut seats = self.0.lock();
        let before = std::mem::replace(&mut seats.armed, mode);
        if before == mode {
            return;
        }
        scratch::with(&CHANGES, |changes| {
            let is_affected = |seat: &&Seat| [Some(before), Some(mode)].contains(&seat.runs_in);
            let affected = seats.by_slot.iter().flatten().filter(is_affected);
            changes.extend(affected.map(|seat| (seat.instance, seat.runs_in != Some(mode))));
            drop(seats);
            for &mut (instance, is_paused) in changes {
                self.when_free(move || instance.set_paused(is_paused));
            }
        });
    }

    pub fn list_attended(&self, mode: TickMode, list: &mut Vec<Arc<Actor>>) {
        let seats = self.0.lock();
        let runs = |slot: usize| seats.by_slot[slot].as_ref().is_some_and(|seat| seat.runs_in == Some(mode));
        list.extend(seats.attended.iter().filter(|(slot, _)| runs(**slot)).map(|(_, actor)| Arc::clone(actor)));
    }

    pub fn actor(&self, slot: u64, instance: Option<Instance>) -> Option<Arc<Actor>> {
        let seats = self.0.lock();
        let seat = seats.by_slot.get(slot as usize)?.as_ref()?;
        instance.is_none_or(|instance| instance == seat.instance).then(|| Arc::clone(&seat.actor))
    }
}
