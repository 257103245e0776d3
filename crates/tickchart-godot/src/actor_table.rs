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
pub struct ActorTable(Mutex<Table>);

#[derive(Default)]
struct Table {
    by_slot: Vec<Option<Entry>>,
    /// How many run in each mode.
    running: [usize; 3],
    /// The core ticks all instances that are not paused, so those of the other modes are.
    armed: TickMode,
    /// Those with bindings or update callbacks, by slot.
    with_updates: BTreeMap<usize, Arc<Actor>>,
    /// What a script asked for from within a tick, when the chart was busy.
    postponed: Vec<Box<dyn FnOnce() + Send>>,
}

struct Entry {
    actor: Arc<Actor>,
    instance: Instance,
    /// `None` while it is paused or outside the tree.
    runs_in: Option<TickMode>,
}

impl ActorTable {
    pub fn join(&self, slot: usize, actor: &Arc<Actor>, instance: Instance) {
        let mut table = self.0.lock();
        if table.by_slot.len() <= slot {
            table.by_slot.resize_with(slot + 1, || None);
        }
        table.by_slot[slot] = Some(Entry { actor: Arc::clone(actor), instance, runs_in: None });
    }

    pub fn leave(&self, slot: usize) {
        let mut table = self.0.lock();
        let Some(entry) = table.by_slot.get_mut(slot).and_then(Option::take) else { return };
        table.with_updates.remove(&slot);
        if let Some(mode) = entry.runs_in {
            table.running[mode as usize] -= 1;
        }
        drop(table);
        let instance = entry.instance;
        self.when_free(move || instance.destroy());
    }

    pub fn update(&self, slot: usize, runs_in: Option<TickMode>, needs_update: bool) {
        let mut guard = self.0.lock();
        let table = &mut *guard;
        let Some(Some(entry)) = table.by_slot.get_mut(slot) else { return };
        if let Some(mode) = std::mem::replace(&mut entry.runs_in, runs_in) {
            table.running[mode as usize] -= 1;
        }
        if let Some(mode) = runs_in {
            table.running[mode as usize] += 1;
        }
        if needs_update {
            table.with_updates.insert(slot, Arc::clone(&entry.actor));
        } else {
            table.with_updates.remove(&slot);
        }
        let (instance, is_paused) = (entry.instance, runs_in != Some(table.armed));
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
        let mut table = self.0.lock();
        let before = std::mem::replace(&mut table.armed, mode);
        if before == mode {
            return;
        }
        scratch::with(&CHANGES, |changes| {
            let is_affected = |entry: &&Entry| [Some(before), Some(mode)].contains(&entry.runs_in);
            let affected = table.by_slot.iter().flatten().filter(is_affected);
            changes.extend(affected.map(|entry| (entry.instance, entry.runs_in != Some(mode))));
            drop(table);
            for &mut (instance, is_paused) in changes {
                self.when_free(move || instance.set_paused(is_paused));
            }
        });
    }

    pub fn list_with_updates(&self, mode: TickMode, list: &mut Vec<Arc<Actor>>) {
        let table = self.0.lock();
        let runs = |slot: usize| table.by_slot[slot].as_ref().is_some_and(|entry| entry.runs_in == Some(mode));
        list.extend(table.with_updates.iter().filter(|(slot, _)| runs(**slot)).map(|(_, actor)| Arc::clone(actor)));
    }

    pub fn actor(&self, slot: u64, instance: Option<Instance>) -> Option<Arc<Actor>> {
        let table = self.0.lock();
        let entry = table.by_slot.get(slot as usize)?.as_ref()?;
        instance.is_none_or(|instance| instance == entry.instance).then(|| Arc::clone(&entry.actor))
    }
}
