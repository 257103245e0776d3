//! How states and regions react.

use super::arithmetic::{convert, float};
use super::store::Change;
use super::{Happening, Pass, Position, Timer};
use crate::tree::{Action, Expr, Kind, Port, Reach, Region, Role, State, Transition, Var};

/// How a state is entered.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    history: Reach,
    deferral: Reach,
    /// Whether its inside starts in the next tick.
    is_late: bool,
}

impl Arrival {
    fn by(transition: &Transition, region: &Region) -> Self {
        let defers_inside = |(source, state): (usize, &State)| {
            let mut incoming = state.transitions.iter().filter(|other| other.target == transition.target);
            incoming.all(|it| it.deferral == Reach::Shallow && it.history == Reach::None && source != it.target)
        };
        let is_late = region.states.iter().enumerate().all(defers_inside);
        Self { history: transition.history, deferral: transition.deferral, is_late }
    }

    fn one_level_down(self) -> Self {
        let if_deep = |reach| if reach == Reach::Deep { reach } else { Reach::None };
        Self { history: if_deep(self.history), deferral: if_deep(self.deferral), is_late: false }
    }

    fn is_deferred(self) -> bool {
        self.deferral != Reach::None
    }
}

enum Thread<'a> {
    During(&'a Action),
    Region(&'a Region),
    Equation(usize),
}

impl Pass<'_> {
    /// Gives the transition that `state` takes, if any. `arrival` is `None` unless it is being entered.
    pub(super) fn react<'s>(&mut self, state: &'s State, arrival: Option<Arrival>) -> Option<&'s Transition> {
        match arrival {
            Some(arrival) => self.begin(state, arrival),
            None => self.begin_tick(state),
        }
        if arrival.is_some_and(Arrival::is_deferred) {
            self.note("deferred entries");
            self.run_inside(state, arrival);
            self.lower_sleep(state);
            return None;
        }
        let is_fresh = arrival.is_some();
        if self.is_suspended(state, false, is_fresh) {
            self.note("suspensions");
            arrival.inspect(|arrival| self.enter_only(state, *arrival, true));
            return None;
        }
        if !is_fresh {
            self.advance_time(state);
        }
        let live = || state.transitions.iter().filter(|transition| transition.is_immediate || !is_fresh);
        if let Some(abort) = live().find(|it| it.kind == Kind::Abort && self.is_triggered(it, state)) {
            self.note_if(is_fresh && !state.regions.is_empty(), "aborts on entry");
            arrival.inspect(|arrival| self.enter_only(state, *arrival, false));
            return Some(abort);
        }
        if is_fresh {
            self.run_actions(&state.entries, true, state);
        }
        let before = state.suspend.as_ref().map(|_| self.memory.clone());
        self.run_inside(state, arrival);
        self.lower_sleep(state);
        let is_held = self.is_suspended(state, true, is_fresh);
        let can_join = !is_held && self.has_terminated(state);
        let taken = live()
            .find(|it| (it.kind == Kind::Go || it.kind == Kind::Join && can_join) && self.is_triggered(it, state));
        if let Some(before) = before.filter(|_| is_held && taken.is_none()) {
            self.note_if(before.positions != self.memory.positions, "rewinds");
            self.memory.positions = before.positions;
            self.memory.timers.iter_mut().zip(before.timers).for_each(|(timer, old)| timer.elapsed = old.elapsed);
        }
        taken
    }

    fn begin(&mut self, state: &State, arrival: Arrival) {
        self.note_if(self.left.contains(&state.id) && !state.regions.is_empty(), "re-entries");
        for &var in &state.variables {
            let variable = &self.tree.variables[var];
            self.memory.past[var] = [variable.ty.zero(); 2];
            if variable.port != Port::Input {
                self.memory.mail[var].clear();
                let initial = variable.initial.as_ref().map(|value| convert(self.evaluate(value, state), variable.ty));
                for (element, zero) in variable.zeros().into_iter().enumerate() {
                    self.store.write(var, element, Change::Set, initial.unwrap_or(zero));
                }
            }
        }
        self.deliver(state);
        state.transitions.iter().for_each(|transition| self.memory.counts[transition.id] = 0);
        if !arrival.is_deferred() {
            self.run_actions(&state.entries, false, state);
        }
        let triggers = state.durings.iter().map(|it| &it.trigger).chain(state.transitions.iter().map(|it| &it.trigger));
        let mut durations = vec![0.0; state.timeouts.len()];
        for at in triggers.flatten().filter_map(timeout_in) {
            durations[at] = float(self.evaluate(&state.timeouts[at], state));
        }
        self.memory.timers[state.id] = Timer { elapsed: 0.0, durations };
    }

    fn begin_tick(&mut self, state: &State) {
        for &var in &state.variables {
            let variable = &self.tree.variables[var];
            self.memory.past[var] = [self.last_tick[var][0], self.memory.past[var][0]];
            match variable.role {
                Role::Signal(_) => self.store.write(var, 0, Change::Set, false.into()),
                Role::Payload { .. } => self.store.write(var, 0, Change::Reopen, variable.ty.zero()),
                _ => {}
            }
        }
        self.deliver(state);
    }

    /// Makes the sent and the delayed signals of `state` present.
    fn deliver(&mut self, state: &State) {
        for &var in &state.variables {
            if let Some(values) = self.memory.mail[var].pop_front() {
                self.note_if(self.tree.variables[var].port != Port::Input, "delayed signals");
                self.note_if(!self.memory.mail[var].is_empty(), "signals left in a queue");
                self.emit(var, values);
            }
        }
    }

    fn run_actions(&mut self, actions: &[Action], weak: bool, state: &State) {
        actions.iter().filter(|action| action.is_weak == weak).for_each(|action| self.perform(action, state));
    }

    fn is_suspended(&mut self, state: &State, weakly: bool, is_fresh: bool) -> bool {
        let suspend = state.suspend.as_ref().filter(|it| it.is_weak == weakly && (it.is_immediate || !is_fresh));
        suspend.is_some_and(|suspend| self.holds(suspend.trigger.as_ref(), state))
    }

    fn is_triggered(&mut self, transition: &Transition, state: &State) -> bool {
        let is_due = transition.bound.is_none_or(|(clock, bound)| float(self.store.read(clock, 0)) >= bound);
        if !(is_due && self.holds(transition.trigger.as_ref(), state)) {
            return false;
        }
        self.memory.counts[transition.id] += 1;
        self.memory.counts[transition.id] >= transition.count.unwrap_or(1)
    }

    pub(super) fn has_terminated(&self, state: &State) -> bool {
        let is_done = |region: &Region| match self.memory.positions[region.id] {
            Position::In(index) => region.is_final || region.states[index].is_final,
            Position::Late | Position::Left(_) => false,
        };
        state.equations.is_empty() && state.regions.iter().all(is_done)
    }

    fn advance_time(&mut self, state: &State) {
        self.memory.timers[state.id].elapsed += self.delta_time;
        for &var in &state.variables {
            let has_owner = self.owned_clocks.iter().any(|clocks| clocks.contains(&var));
            if self.tree.variables[var].role == Role::Clock && !has_owner {
                self.advance_clock(var);
            }
        }
    }

    fn advance_clock(&mut self, clock: Var) {
        self.store.write(clock, 0, Change::Update("+"), self.delta_time.into());
    }

    fn lower_sleep(&mut self, state: &State) {
        for transition in state.transitions.iter().filter(|_| !state.is_connector) {
            let timer = &self.memory.timers[state.id];
            let timeout =
                transition.trigger.as_ref().and_then(timeout_in).map(|at| timer.durations[at] - timer.elapsed);
            let bound = transition.bound.map(|(clock, bound)| bound - float(self.store.read(clock, 0)));
            self.sleep = timeout.into_iter().chain(bound).filter(|left| *left > 0.0).fold(self.sleep, f64::min);
        }
    }

    fn concurrently<T>(&mut self, threads: impl IntoIterator<Item = T>, mut run: impl FnMut(&mut Self, T)) {
        let parent = self.store.fork();
        for (index, thread) in threads.into_iter().enumerate() {
            self.store.switch_to(&parent, index);
            run(self, thread);
        }
        self.store.join(parent);
    }

    fn run_inside(&mut self, state: &State, arrival: Option<Arrival>) {
        let is_live = |during: &&Action| arrival.is_none_or(|arrival| during.is_immediate && !arrival.is_deferred());
        let is_quiet = arrival.is_some_and(|arrival| arrival.is_late || arrival.deferral == Reach::Deep);
        let threads = (state.regions.iter().map(Thread::Region))
            .chain((0..state.equations.len()).filter(|_| !is_quiet).map(Thread::Equation))
            .chain(state.durings.iter().filter(is_live).map(Thread::During));
        for clock in self.owned_clocks[state.id].iter().filter(|_| arrival.is_none() && !state.is_connector) {
            self.advance_clock(*clock);
        }
        self.concurrently(threads, |pass, thread| match thread {
            Thread::During(action) => pass.perform(action, state),
            Thread::Region(region) => pass.run_region(region, arrival),
            Thread::Equation(index) => pass.apply(&state.equations[index], state),
        });
    }

    /// `outer` is how the region's state is being entered, if it is.
    fn run_region(&mut self, region: &Region, outer: Option<Arrival>) {
        let (mut index, mut arrival) = match (outer, self.memory.positions[region.id]) {
            (Some(outer), _) if outer.is_late => return self.await_late_start(region),
            (Some(outer), _) => (self.first_state(region, outer), Some(outer.one_level_down())),
            (None, Position::In(index)) => (index, None),
            (None, _) => {
                self.note("late starts");
                (region.initial, Some(Arrival::default()))
            }
        };
        loop {
            let state = &region.states[index];
            self.memory.positions[region.id] = Position::In(index);
            let Some(transition) = self.react(state, arrival) else { return };
            self.note_transition(transition, state);
            let target = &region.states[transition.target];
            self.happenings.push(Happening::Transition(state.name.clone(), target.name.clone()));
            self.leave(state, transition.kind == Kind::Join);
            transition.effects.iter().for_each(|effect| self.apply(effect, state));
            (index, arrival) = (transition.target, Some(Arrival::by(transition, region)));
        }
    }

    fn await_late_start(&mut self, region: &Region) {
        self.memory.positions[region.id] = Position::Late;
        region.states[region.initial].regions.iter().for_each(|inner| self.await_late_start(inner));
    }

    fn note_transition(&mut self, transition: &Transition, source: &State) {
        let is_super = !source.regions.is_empty();
        self.note("transitions");
        self.note_if(transition.kind == Kind::Join, "joins");
        self.note_if(transition.kind == Kind::Abort && is_super, "strong aborts");
        self.note_if(transition.kind == Kind::Go && is_super, "weak aborts");
        self.note_if(transition.count.is_some(), "count delays");
        self.note_if(transition.bound.is_some(), "clock bounds");
        self.note_if(source.is_connector, "connectors");
        self.note_if(source.is_reference, "referenced charts");
    }

    fn first_state(&mut self, region: &Region, outer: Arrival) -> usize {
        let index = match self.memory.positions[region.id] {
            Position::Left(Some(last)) if outer.history != Reach::None => last,
            _ => region.initial,
        };
        let resume = if outer.history == Reach::Deep { "deep resumes" } else { "shallow resumes" };
        self.note_if(index != region.initial, resume);
        index
    }

    /// Enters the inside of a state that is aborted or suspended in its entry tick.
    fn enter_only(&mut self, state: &State, arrival: Arrival, with_weak_entries: bool) {
        if with_weak_entries {
            self.run_actions(&state.entries, true, state);
        }
        self.concurrently(&state.regions, |pass, region| {
            let index = pass.first_state(region, arrival);
            pass.memory.positions[region.id] = Position::In(index);
            pass.begin(&region.states[index], arrival.one_level_down());
            pass.enter_only(&region.states[index], arrival.one_level_down(), with_weak_entries);
        });
    }

    pub(super) fn leave(&mut self, state: &State, has_joined: bool) {
        self.concurrently(&state.regions, |pass, region| {
            let last = match pass.memory.positions[region.id] {
                Position::In(index) => Some(index),
                Position::Late | Position::Left(_) => None,
            };
            last.inspect(|index| pass.leave(&region.states[*index], false));
            pass.memory.positions[region.id] = Position::Left(last);
        });
        if has_joined || state.regions.is_empty() {
            self.run_actions(&state.exits, true, state);
        }
        self.run_actions(&state.exits, false, state);
        self.left.push(state.id);
    }
}

fn timeout_in(trigger: &Expr) -> Option<usize> {
    match trigger {
        Expr::After(timeout) => Some(*timeout),
        Expr::Binary(_, left, right) => timeout_in(left).or_else(|| timeout_in(right)),
        _ => None,
    }
}
