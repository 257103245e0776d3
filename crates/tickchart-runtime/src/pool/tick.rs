//! Ticks one instance or all of them.

use super::{Loaded, Pool};
use crate::host::Context;
use crate::slots::ones;
use crate::storage::{LANES, Plane, WORDS};
use crate::{FloatMode, Recorded};

impl Pool {
    /// Ticks one instance and publishes the events.
    pub fn tick(&mut self, slot: usize, delta_time: f64) {
        if !self.is_paused(slot) {
            let mode = FloatMode::standard();
            self.prepare_tick(slot, delta_time, &mode);
            if self.suits_lanes(1) {
                let mut lanes = Plane::default();
                lanes.0[slot / 64 % WORDS] = 1 << (slot % 64);
                self.tick_lanes(slot / LANES, &lanes, Some(delta_time), &mode);
            } else {
                self.tick_scalar(slot, delta_time, &mode);
            }
            self.record_ticks(Some(slot), delta_time);
        }
        self.host.log.publish();
    }

    /// Ticks every instance and publishes the events.
    pub fn tick_all(&mut self, delta_time: f64) {
        let mode = FloatMode::standard();
        let mut has_time = false;
        for block in 0..self.slot_count().div_ceil(LANES) {
            let lanes = Plane(std::array::from_fn(|word| self.host.slots.now.ticking(block * WORDS + word)));
            let slots =
                || (0..WORDS).flat_map(|word| ones(lanes.0[word]).map(move |bit| block * LANES + word * 64 + bit));
            if self.loaded.shape.stopwatch.is_some() || !self.host.getters.is_empty() {
                slots().for_each(|slot| self.prepare_tick(slot, delta_time, &mode));
            }
            if self.suits_lanes(lanes.0.iter().map(|word| word.count_ones() as usize).sum()) {
                self.tick_lanes(block, &lanes, (!has_time).then_some(delta_time), &mode);
                has_time = self.host.slots.now.time_scales.is_unused();
            } else {
                slots().for_each(|slot| self.tick_scalar(slot, delta_time, &mode));
            }
        }
        self.record_ticks(None, delta_time);
        self.host.log.publish();
    }

    #[inline]
    fn record_ticks(&mut self, only: Option<usize>, delta_time: f64) {
        let slots = &self.host.slots.now;
        for (instance, recorder) in &mut self.host.recorders.0 {
            let slot = instance.slot() as usize;
            if only.is_none_or(|only| only == slot) && !slots.is_paused(slot) {
                recorder(Recorded::Tick { delta_time: slots.scaled(slot, delta_time) });
            }
        }
    }

    #[inline]
    fn prepare_tick(&mut self, slot: usize, delta_time: f64, mode: &FloatMode) {
        if !self.host.getters.is_empty() {
            self.call_getters(slot, mode);
        }
        if let Some(stopwatch) = self.loaded.shape.stopwatch {
            let now = self.loaded.shape.address(stopwatch.now);
            let time = f64::from_bits(self.storage.load(slot, now)) + self.host.slots.now.scaled(slot, delta_time);
            self.storage.store(slot, now, time.min(f64::MAX).to_bits());
        }
    }

    #[inline]
    fn suits_lanes(&self, instances: usize) -> bool {
        !self.storage.is_rows()
            && self.loaded.executors.lanes.as_ref().is_some_and(|lanes| instances >= lanes.smallest_crowd)
    }

    #[inline]
    fn tick_scalar(&mut self, slot: usize, delta_time: f64, mode: &FloatMode) {
        let Loaded { program, executors, .. } = &mut self.loaded;
        let delta_time = self.host.slots.now.scaled(slot, delta_time);
        let mut context = Context { program, host: Some(&mut self.host), mode, fuel: self.settings.loop_fuel };
        executors.run(executors.tick, &mut self.storage, slot, delta_time, &mut context);
    }

    /// Without a delta time, the lanes keep those of the block before.
    fn tick_lanes(&mut self, block: usize, ticking: &Plane, delta_time: Option<f64>, mode: &FloatMode) {
        let Loaded { program, executors, .. } = &mut self.loaded;
        let (Some(lanes), slots, first) = (&mut executors.lanes, &self.host.slots.now, block * LANES) else { return };
        match delta_time {
            Some(time) if slots.time_scales.is_unused() => lanes.code.set_delta_time(&mut lanes.scratch, time),
            Some(time) => lanes.code.set_delta_times(&mut lanes.scratch, |lane| slots.scaled(first + lane, time)),
            None => {}
        }
        let mut context = Context { program, host: Some(&mut self.host), mode, fuel: self.settings.loop_fuel };
        lanes.code.run(&mut self.storage.blocks[block..], first, ticking, &mut lanes.scratch, &mut context);
    }
}
