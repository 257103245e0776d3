//! The last transitions of a pool's instances, for the editor's debugger tab.

use std::collections::VecDeque;

use godot::classes::Engine;
use godot::obj::Singleton;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::abi::Instance;

const LENGTH: usize = 32;

#[derive(Clone, Copy)]
pub struct Taken {
    pub frame: u64,
    pub transition: u32,
}

/// By slot, so that instances which come and go do not fill the memory.
#[derive(Default)]
pub struct History(Mutex<FxHashMap<u64, (Instance, VecDeque<Taken>)>>);

impl History {
    pub fn add(&self, slot: u64, instance: Instance, transition: u32) {
        let engine = Engine::singleton();
        let frame =
            if engine.is_in_physics_frame() { engine.get_physics_frames() } else { engine.get_process_frames() };
        let mut slots = self.0.lock();
        let (owner, taken) = slots.entry(slot).or_insert_with(|| (instance, VecDeque::new()));
        taken.truncate(if std::mem::replace(owner, instance) == instance { LENGTH - 1 } else { 0 });
        taken.push_front(Taken { frame, transition });
    }

    /// The latest comes first.
    pub fn of(&self, slot: u64, instance: Instance) -> Vec<Taken> {
        let slots = self.0.lock();
        slots.get(&slot).filter(|(owner, _)| *owner == instance).into_iter().flat_map(|it| it.1.clone()).collect()
    }
}
