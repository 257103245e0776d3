//! Ticks one instance or all of them.

use super::{Loaded, Pool};
use crate::FloatMode;
use crate::host::Context;
use crate::slots::ones;

impl Pool {
    /// Ticks one instance and publishes the events.
    pub fn tick(&mut self, slot: usize, delta_time: f64) {
        if !self.is_paused(slot) {
            let mode = FloatMode::standard();
            self.prepare_tick(slot, delta_time);
            self.tick_word(slot / 64, 1 << (slot % 64), delta_time, &mode);
        }
        self.host.log.publish();
    }

    /// Ticks every instance and publishes the events.
    pub fn tick_all(&mut self, delta_time: f64) {
        let mode = FloatMode::standard();
        for word in 0..self.slot_count().div_ceil(64) {
            let ticking = self.host.slots.now.ticking(word);
            if self.loaded.shape.stopwatch.is_some() {
                ones(ticking).for_each(|bit| self.prepare_tick(word * 64 + bit, delta_time));
            }
            self.tick_word(word, ticking, delta_time, &mode);
        }
        self.host.log.publish();
    }

    fn prepare_tick(&mut self, slot: usize, delta_time: f64) {
        if let Some(stopwatch) = self.loaded.shape.stopwatch {
            let now = self.loaded.shape.address(stopwatch.now);
            let time = f64::from_bits(self.storage.load(slot, now)) + self.host.slots.now.scaled(slot, delta_time);
            self.storage.store(slot, now, time.min(f64::MAX).to_bits());
        }
    }

    /// Runs the scalar executor on those of the 64 slots from `64 * word` that are in `ticking`.
    #[inline]
    fn tick_word(&mut self, word: usize, ticking: u64, delta_time: f64, mode: &FloatMode) {
        let Loaded { program, executors, .. } = &mut self.loaded;
        for slot in ones(ticking).map(|bit| word * 64 + bit) {
            let delta_time = self.host.slots.now.scaled(slot, delta_time);
            let mut context = Context { program, host: Some(&mut self.host), mode, fuel: self.settings.loop_fuel };
            executors.run(executors.tick, &mut self.storage, slot, delta_time, &mut context);
        }
    }
}
