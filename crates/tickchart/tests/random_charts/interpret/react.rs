//! How states and regions react.

use tickchart_test_support::chances::Obstacle;

use super::arithmetic::{convert, float};
use super::chances::{note, note_inside, note_rest, note_suspend};
use super::gates::Gate;
use super::hearing::{Phase, address};
use super::store::Change;
use super::{Happening, Pass, Position, Timer};
use crate::tree::{Action, Expr, Kind, Port, Reach, Region, Role, State, Transition, Tree, Value, Var};

/// How a state is entered.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    history: Reach,
    deferral: Reach,
    /// Whether its inside starts in the next tick.
    is_late: bool,
    /// If the state is only passed through: the id of the target, with the history and deferral that are meant for it.
    goal: Option<(usize, Reach, Reach)>,
}

/// A transition that is being taken.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    source: &'a State,
    transition: &'a Transition,
    /// The id of the outermost state that it leaves.
    left: usize,
}

impl Arrival {
    fn on_the_way(tree: &Tree, goal: (usize, Reach, Reach), state: &State) -> Self {
        if goal.0 != state.id {
            return Self { goal: Some(goal), ..Self::default() };
        }
        let defers_inside = |source: &State, transition: &Transition| {
            let route = tree.route(source.id, transition);
            let is_deferred = (transition.deferral, transition.history) == (Reach::Shallow, Reach::None);
            match route.way.iter().position(|entered| entered.id == state.id) {
                Some(level) => is_deferred && level + 1 == route.way.len() && route.left.id != state.id,
                None => true,
            }
        };
        let is_late = goal.2 == Reach::Shallow
            && tree.root.descendants().iter().all(|it| it.transitions.iter().all(|other| defers_inside(it, other)));
        Self { history: goal.1, deferral: goal.2, is_late, goal: None }
    }

    fn one_level_down(self) -> Self {
        let if_deep = |reach| if reach == Reach::Deep { reach } else { Reach::None };
        Self { history: if_deep(self.history), deferral: if_deep(self.deferral), ..Self::default() }
    }

    fn is_deferred(self) -> bool {
        self.deferral != Reach::None
    }
}

enum Thread<'a> {
    During(usize),
    Region(&'a Region),
    Equation(usize),
}

impl<'a> Pass<'a> {
    /// Gives the transition that `state` takes, if any. `arrival` is `None` unless it is being entered.
    pub(super) fn react(&mut self, state: &'a State, arrival: Option<Arrival>) -> Option<Step<'a>> {
        let (tree, earlier_crossings) = (self.tree, self.crossings.len());
        let step = |transition| Step { source: state, transition, left: tree.route(state.id, transition).left.id };
        match arrival {
            Some(arrival) => self.begin(state, arrival),
            None => self.begin_tick(state),
        }
        self.chances.iter_mut().for_each(|notes| notes.begin_visit(state));
        if arrival.is_some_and(Arrival::is_deferred) {
            note_rest(self, state, true, &|_| Some(Obstacle::JustEntered));
            self.note("deferred entries");
            self.run_inside(state, arrival);
            self.lower_sleep(state);
            return self.crossing_that_ends_at(state, earlier_crossings);
        }
        let is_fresh = arrival.is_some();
        if self.is_suspended(state, false, is_fresh) {
            self.note("suspensions");
            arrival.inspect(|arrival| self.enter_only(state, *arrival, true));
            note_inside(self, state, is_fresh, Some(&Obstacle::Suspended(state.name.clone())));
            return None;
        }
        if !is_fresh {
            self.memory.timers[state.id].elapsed += self.delta_time;
        }
        let live = || state.transitions.iter().filter(|transition| transition.is_immediate || !is_fresh);
        if let Some(abort) = live().find(|it| it.kind == Kind::Abort && self.is_triggered(it, state)) {
            self.note_if(is_fresh && !state.regions.is_empty(), "aborts on entry");
            arrival.inspect(|arrival| self.enter_only(state, *arrival, false));
            note_inside(self, state, is_fresh, None);
            return Some(step(abort));
        }
        if is_fresh {
            self.run_actions(&state.entries, true, state);
        } else {
            self.advance_clocks(state);
        }
        let before = state.suspend.as_ref().map(|_| self.memory.clone());
        self.run_inside(state, arrival);
        self.lower_sleep(state);
        let is_held = self.is_suspended(state, true, is_fresh);
        let held =
            |it: &Transition| (is_held && it.kind == Kind::Join).then(|| Obstacle::Suspended(state.name.clone()));
        if self.crossings.len() > earlier_crossings {
            note_rest(self, state, is_fresh, &held);
            return self.crossing_that_ends_at(state, earlier_crossings);
        }
        let can_join = !is_held && self.has_terminated(state);
        let taken = live()
            .find(|it| (it.kind == Kind::Go || it.kind == Kind::Join && can_join) && self.is_triggered(it, state));
        note_rest(self, state, is_fresh, &held);
        if let Some(before) = before.filter(|_| is_held && taken.is_none()) {
            self.note_if(before.positions != self.memory.positions, "rewinds");
            self.memory.positions = before.positions;
            self.memory.timers.iter_mut().zip(before.timers).for_each(|(timer, old)| timer.elapsed = old.elapsed);
        }
        taken.map(step)
    }

    /// The first of the crossings from inside `state`, unless one leads further out.
    fn crossing_that_ends_at(&mut self, state: &State, first: usize) -> Option<Step<'a>> {
        let own: Vec<Step<'a>> = self.crossings.extract_if(first.., |step| step.left == state.id).collect();
        self.note_if(own.len() + self.crossings.len() - first > 1, "rival ways out");
        own.first().copied().filter(|_| self.crossings.len() == first)
    }

    fn begin(&mut self, state: &State, arrival: Arrival) {
        self.note_if(self.left.contains(&state.id) && !state.regions.is_empty(), "re-entries");
        for &var in &state.variables {
            let variable = &self.tree.variables[var];
            self.memory.past[var] = [variable.ty.zero(); 2];
            if variable.port != Port::Input {
                self.memory.mail[var].clear();
                self.memory.hearing.forget(var);
                let initial = variable.initial.as_ref().map(|it| convert(self.on_entry(it, state), variable.ty));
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
            durations[at] = float(self.on_entry(&state.timeouts[at], state));
        }
        self.memory.timers[state.id] = Timer { elapsed: 0.0, durations };
    }

    fn on_entry(&mut self, expr: &Expr, state: &State) -> Value {
        self.in_turn((state.id, Phase::Taking), expr, |pass| pass.evaluate(expr, state))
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
                self.memory.gates.send(var);
                self.emit(var, values);
            }
        }
    }

    fn run_actions(&mut self, actions: &[Action], weak: bool, state: &State) {
        actions.iter().filter(|action| action.is_weak == weak).for_each(|it| self.perform(it, state, Phase::Taking));
    }

    fn is_suspended(&mut self, state: &State, weakly: bool, is_fresh: bool) -> bool {
        let suspend = state.suspend.as_ref().filter(|it| it.is_weak == weakly && (it.is_immediate || !is_fresh));
        let turn = (state.id, if weakly { Phase::After } else { Phase::Before });
        suspend.inspect(|_| note_suspend(self, state, turn.1));
        suspend.is_some_and(|suspend| self.in_turn(turn, suspend, |pass| pass.holds(suspend.trigger.as_ref(), state)))
    }

    fn is_triggered(&mut self, transition: &Transition, state: &State) -> bool {
        note(self, state, transition, Vec::new());
        let is_due = transition.bound.is_none_or(|(clock, bound)| float(self.store.read(clock, 0)) >= bound);
        let turn = (state.id, if transition.kind == Kind::Abort { Phase::Before } else { Phase::After });
        if !self.in_turn(turn, &transition.trigger, |pass| is_due && pass.holds(transition.trigger.as_ref(), state)) {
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

    fn advance_clocks(&mut self, state: &State) {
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
        for transition in &state.transitions {
            let timer = &self.memory.timers[state.id];
            let timeout =
                transition.trigger.as_ref().and_then(timeout_in).map(|at| timer.durations[at] - timer.elapsed);
            let bound = transition.bound.filter(|_| !state.is_connector);
            let bound = bound.map(|(clock, bound)| bound - float(self.store.read(clock, 0)));
            let cooldown = transition.trigger.as_ref().and_then(cooldown_in).and_then(|(expr, time)| {
                Some(self.tree.in_its_unit(time) - self.memory.gates.age(Gate::Cooldown(address(expr)))?)
            });
            self.sleep =
                timeout.into_iter().chain(bound).chain(cooldown).filter(|left| *left > 0.0).fold(self.sleep, f64::min);
        }
    }

    fn concurrently<T>(&mut self, threads: impl IntoIterator<Item = T>, mut run: impl FnMut(&mut Self, T)) {
        if self.tree.is_in_order {
            return threads.into_iter().for_each(|thread| run(self, thread));
        }
        let parent = self.store.fork();
        for (index, thread) in threads.into_iter().enumerate() {
            self.store.switch_to(&parent, index);
            run(self, thread);
        }
        self.store.join(parent);
    }

    fn run_inside(&mut self, state: &'a State, arrival: Option<Arrival>) {
        let is_live = |at: &usize| arrival.is_none_or(|it| state.durings[*at].is_immediate && !it.is_deferred());
        let is_quiet = arrival.is_some_and(|arrival| arrival.is_late || arrival.deferral == Reach::Deep);
        let durings = (0..state.durings.len()).filter(is_live).map(Thread::During);
        let equations = (0..state.equations.len()).filter(|_| !is_quiet).map(Thread::Equation);
        let others = state.regions.iter().map(Thread::Region).chain(equations);
        let threads: Vec<_> =
            if self.tree.is_in_order { durings.chain(others).collect() } else { others.chain(durings).collect() };
        for clock in self.owned_clocks[state.id].iter().filter(|_| arrival.is_none() && !state.is_connector) {
            self.advance_clock(*clock);
        }
        self.concurrently(threads, |pass, thread| match thread {
            Thread::During(index) => {
                pass.memory.hearing.pass((state.id, Phase::During(index)));
                pass.perform(&state.durings[index], state, Phase::During(index));
            }
            Thread::Region(region) => {
                pass.run_region(region, arrival);
                region.states.iter().for_each(|inner| pass.memory.hearing.pass_all(inner));
            }
            Thread::Equation(index) => {
                let (turn, equation) = ((state.id, Phase::Equation(index)), &state.equations[index]);
                pass.in_turn(turn, equation, |pass| pass.apply(equation, state));
            }
        });
    }

    /// `outer` is how the region's state is being entered, if it is.
    fn run_region(&mut self, region: &'a Region, outer: Option<Arrival>) {
        let (mut index, mut arrival) = match (outer, self.memory.positions[region.id]) {
            (Some(outer), _) if outer.is_late => return self.await_late_start(region),
            (Some(outer), _) => {
                let (index, arrival) = self.first_state(region, outer);
                (index, Some(arrival))
            }
            (None, Position::In(index)) => (index, None),
            (None, _) => {
                self.note("late starts");
                (region.initial, Some(Arrival::default()))
            }
        };
        for (position, state) in region.states.iter().enumerate() {
            self.memory.hearing.pass((state.id, Phase::Before));
            if position != index {
                self.memory.hearing.pass_inside(state);
            }
        }
        loop {
            let state = &region.states[index];
            self.memory.positions[region.id] = Position::In(index);
            let Some(step @ Step { source, transition, left }) = self.react(state, arrival) else { return };
            region.states.iter().for_each(|inner| self.memory.hearing.pass_all(inner));
            self.leave(state, source.id == state.id && transition.kind == Kind::Join);
            if left != state.id {
                self.memory.positions[region.id] = Position::Left(Some(index));
                return self.crossings.push(step);
            }
            let way = self.tree.route(source.id, transition).way;
            let target = way[way.len() - 1];
            self.note_transition(transition, source);
            self.chances.iter_mut().for_each(|notes| notes.take(source, transition, left));
            self.note_if(source.id != left, "ways out");
            self.note_if(way.len() > 1, "ways in");
            self.happenings.push(Happening::Transition(source.name.clone(), target.name.clone()));
            self.in_turn((left, Phase::Taking), &transition.effects, |pass| {
                transition.effects.iter().for_each(|effect| pass.apply(effect, source));
            });
            index = region.states.iter().position(|state| state.id == way[0].id).unwrap();
            arrival =
                Some(Arrival::on_the_way(self.tree, (target.id, transition.history, transition.deferral), way[0]));
        }
    }

    fn await_late_start(&mut self, region: &Region) {
        self.memory.positions[region.id] = Position::Late;
        self.chances.iter_mut().for_each(|notes| notes.begin_visit(&region.states[region.initial]));
        note_rest(self, &region.states[region.initial], true, &|_| Some(Obstacle::Unstarted));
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

    fn first_state(&mut self, region: &Region, outer: Arrival) -> (usize, Arrival) {
        if let Some(goal) = outer.goal
            && let Some(index) = region.states.iter().position(|state| state.way_to(goal.0).is_some())
        {
            return (index, Arrival::on_the_way(self.tree, goal, &region.states[index]));
        }
        let index = match self.memory.positions[region.id] {
            Position::Left(Some(last)) if outer.history != Reach::None => last,
            _ => region.initial,
        };
        let resume = if outer.history == Reach::Deep { "deep resumes" } else { "shallow resumes" };
        self.note_if(index != region.initial, resume);
        (index, outer.one_level_down())
    }

    /// Enters the inside of a state that is aborted or suspended in its entry tick.
    fn enter_only(&mut self, state: &State, arrival: Arrival, with_weak_entries: bool) {
        if with_weak_entries {
            self.run_actions(&state.entries, true, state);
        }
        self.concurrently(&state.regions, |pass, region| {
            let (index, arrival) = pass.first_state(region, arrival);
            pass.memory.positions[region.id] = Position::In(index);
            pass.begin(&region.states[index], arrival);
            pass.enter_only(&region.states[index], arrival, with_weak_entries);
        });
    }

    pub(super) fn leave(&mut self, state: &State, has_joined: bool) {
        self.concurrently(&state.regions, |pass, region| {
            let last = match pass.memory.positions[region.id] {
                Position::In(index) => Some(index),
                Position::Late => None,
                Position::Left(_) => return,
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

fn cooldown_in(trigger: &Expr) -> Option<(&Expr, f64)> {
    match trigger {
        Expr::Cooldown(time) => Some((trigger, *time)),
        Expr::Binary(_, left, right) => cooldown_in(left).or_else(|| cooldown_in(right)),
        _ => None,
    }
}
