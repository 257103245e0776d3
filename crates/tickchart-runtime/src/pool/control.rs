//! What the host does to an instance between ticks: start, stop and force.

use tickchart_program::{Phase, RegionId, RoutineId, StateId};

use super::{Loaded, Pool};
use crate::host::Context;
use crate::memory::Row;
use crate::{EventKind, FloatMode, Recorded};

impl Pool {
    /// Enters the initial states.
    pub fn start(&mut self, slot: usize) {
        if self.sends.backlogged.contains(slot) {
            self.hide_sends(slot);
        }
        self.watching(slot, |pool, mode| pool.run(pool.program().entry_points.start, slot, mode));
        self.put_back();
        self.record(slot, Recorded::Start);
    }

    /// Leaves every state.
    pub fn stop(&mut self, slot: usize) {
        if self.is_active(slot, StateId::ROOT) {
            self.watching(slot, |pool, mode| pool.leave(slot, StateId::ROOT, mode));
        } else {
            self.set_phase(slot, Phase::Stopped);
        }
        self.record(slot, Recorded::Stop);
    }

    /// Goes to `target` as a transition from outside it would.
    pub fn force(&mut self, slot: usize, target: StateId) {
        let mut path = std::mem::take(&mut self.path);
        let outline = &self.program().outline;
        path.clear();
        path.extend(outline.self_and_ancestors(target));
        // What is active above the target stays.
        while path.len() > 1 && path.last().is_some_and(|state| self.is_active(slot, *state)) {
            path.pop();
        }
        let top = path.pop().unwrap_or(target);
        let leaving = match outline.states[top.index()].parent {
            Some(region) => self.active_in(slot, region),
            None => self.is_active(slot, top).then_some(top),
        };
        self.watching(slot, |pool, mode| {
            leaving.inspect(|state| pool.leave(slot, *state, mode));
            pool.enter(slot, top, &mut path, mode);
        });
        self.set_phase(slot, Phase::Running);
        self.path = path;
        self.host.recorders.tell(slot, Recorded::Force(&self.loaded.program.outline.states[target.index()].key));
    }

    pub(super) fn set_phase(&mut self, slot: usize, phase: Phase) {
        self.storage.store(slot, self.loaded.shape.offset(self.program().outline.phase), phase as u64);
    }

    /// Reports an event without values that the runtime raises, and not the chart's code.
    pub(super) fn report(&mut self, slot: usize, kind: EventKind, mode: &FloatMode) {
        let mut context = Context { program: &self.loaded.program, host: Some(self.host.access()), mode, fuel: 0 };
        context.report(slot, kind, &[], &Row::of(&mut []));
    }

    pub(super) fn run(&mut self, routine: RoutineId, slot: usize, mode: &FloatMode) {
        let Loaded { program, executors, .. } = &mut self.loaded;
        let mut context = Context { program, host: Some(self.host.access()), mode, fuel: self.settings.loop_fuel };
        executors.run(routine, &mut self.storage, slot, 0.0, &mut context);
    }

    /// Reports the outputs that `step` changes, if the host asked for those.
    pub(super) fn watching(&mut self, slot: usize, step: impl FnOnce(&mut Self, &FloatMode)) {
        let (mode, watch) = (FloatMode::standard(), self.loaded.executors.watch);
        watch.inspect(|watch| self.run(watch.before, slot, &mode));
        step(self, &mode);
        watch.inspect(|watch| self.run(watch.after, slot, &mode));
    }

    /// Takes the next region of the state on top of the walk, or else that state.
    fn advance_walk(&mut self) -> Option<Result<RegionId, StateId>> {
        let (state, done) = self.walk.last_mut()?;
        let region = self.loaded.program.outline.states[state.index()].regions.get(*done).copied().ok_or(*state);
        *done += 1;
        if region.is_err() {
            self.walk.pop();
        }
        Some(region)
    }

    /// Leaves the states inside `state`, innermost first, and then `state`.
    fn leave(&mut self, slot: usize, state: StateId, mode: &FloatMode) {
        self.walk.clear();
        self.walk.push((state, 0));
        while let Some(next) = self.advance_walk() {
            match next {
                Ok(region) => self.walk.extend(self.active_in(slot, region).map(|inner| (inner, 0))),
                Err(state) => self.run(self.program().outline.states[state.index()].exit, slot, mode),
            }
        }
    }

    /// Enters `state`, and inside it the states on `path`, last first, or else the initial ones.
    pub(super) fn enter(&mut self, slot: usize, state: StateId, path: &mut Vec<StateId>, mode: &FloatMode) {
        self.walk.clear();
        let mut entering = Some(state);
        loop {
            if let Some(state) = entering {
                self.run(self.program().outline.states[state.index()].enter, slot, mode);
                self.walk.push((state, 0));
            }
            let Some(next) = self.advance_walk() else { return };
            let outline = &self.program().outline;
            entering = next.ok().map(|region| {
                let chosen = path.pop_if(|state| outline.states[state.index()].parent == Some(region));
                chosen.unwrap_or(outline.regions[region.index()].initial)
            });
        }
    }
}
