//! Walks a mind as its documentation says. A tree is a tree here, and is not turned into transitions.

use super::chances::Notes;
use super::data::Data;
use super::tree::Outcome::{Failure, Success};
use super::tree::{Int, Kind, Mind, Outcome, Shape, State, Transition};

#[derive(Clone, Copy, PartialEq)]
enum Spot {
    In(usize),
    /// The region of a tree is over.
    Done(Outcome),
    /// A transition has led out of it.
    Left,
}

/// Where a region goes next.
#[derive(Clone, Copy)]
enum Step {
    Stay(usize),
    /// Enters a branch if its conditions hold.
    Try(usize),
    Enter(usize),
    End(Outcome),
}

#[derive(Clone, Copy)]
enum Job {
    Running {
        ticket: i32,
        argument: i32,
    },
    /// With the result that is still to be stored.
    Answered(Outcome, Option<i32>),
}

/// What is known of a state.
#[derive(Clone, Default)]
struct Run {
    /// Whether a round has started and not been ended.
    is_working: bool,
    ended: Option<Outcome>,
    spots: Vec<Spot>,
    job: Option<Job>,
    /// The moments at which `waits`, `timeout` and `cooldown` are up.
    succeeds_at: Option<i32>,
    fails_at: Option<i32>,
    cools_at: i32,
    /// How many more rounds a success and a failure may start.
    repeats: i32,
    retries: i32,
}

pub struct Interpreter<'a> {
    mind: &'a Mind,
    pub data: Data,
    runs: Vec<Run>,
    /// In quarters of a second.
    now: i32,
    /// What `random()` gives next.
    dice: std::slice::Iter<'a, f64>,
    /// The transitions that have left their source, and wait for a state around it.
    crossings: Vec<&'a Transition>,
    pub last_ticket: i32,
    pub has_started: bool,
    pub is_finished: bool,
    pub active: Vec<&'a State>,
    /// What became of the transitions, unless it is `None`.
    pub chances: Option<Notes>,
}

impl<'a> Interpreter<'a> {
    pub fn new(mind: &'a Mind, dice: &'a [f64]) -> Self {
        let (runs, dice) = (vec![Run::default(); mind.ids], dice.iter());
        let (now, crossings, last_ticket, has_started, is_finished, active) = Default::default();
        let (data, chances) = (Data::new(), None);
        Self { mind, data, runs, now, dice, crossings, last_ticket, has_started, is_finished, active, chances }
    }

    pub fn react(&mut self, quarters: i32) {
        if self.is_finished {
            return;
        }
        let (root, is_fresh) = (&self.mind.root, !std::mem::replace(&mut self.has_started, true));
        self.now += quarters;
        if is_fresh {
            self.start_round(root);
        }
        let outcome = self.work(root, is_fresh);
        self.active.clear();
        self.collect_active(root);
        self.data.note_if(outcome == Some(Failure), "charts that end by failing");
        if outcome.is_some() {
            self.is_finished = true;
            self.end_round(root);
        }
    }

    fn collect_active(&mut self, state: &'a State) {
        for (region, spot) in state.regions.iter().zip(self.runs[state.id].spots.clone()) {
            if let Spot::In(index) = spot {
                self.active.push(&region[index]);
                self.collect_active(&region[index]);
            }
        }
    }

    /// The states whose tasks wait for an answer, with their tickets and arguments.
    pub fn running(&self) -> Vec<(&'a State, i32, i32)> {
        let running = |state: &&'a State| match self.runs[state.id].job? {
            Job::Running { ticket, argument } => Some((*state, ticket, argument)),
            Job::Answered(..) => None,
        };
        self.active.iter().filter_map(running).collect()
    }

    pub fn answer(&mut self, state: &State, outcome: Outcome, result: i32) {
        self.data.notes.push(if outcome == Success { "tasks that succeed" } else { "tasks that fail" });
        self.runs[state.id].job = Some(Job::Answered(outcome, (outcome == Success).then_some(result)));
    }

    /// A save of this very moment is loaded. The tasks start again by the `rank` of their states.
    pub fn load(&mut self, rank: impl Fn(&State) -> usize) {
        let mut running = self.running();
        self.data.note_if(!running.is_empty(), "loads that start tasks again");
        running.iter().for_each(|(state, ..)| self.cancel_task(state));
        running.sort_by_key(|(state, ..)| rank(state));
        running.into_iter().for_each(|(state, _, argument)| self.start_task(state, argument));
    }

    fn start_task(&mut self, state: &State, argument: i32) {
        self.last_ticket += 1;
        self.runs[state.id].job = Some(Job::Running { ticket: self.last_ticket, argument });
        self.data.log.push(format!("{} {} {argument}", state.task.as_ref().unwrap().name, self.last_ticket));
    }

    fn cancel_task(&mut self, state: &State) {
        if let (Some(Job::Running { ticket, .. }), Some(task)) = (self.runs[state.id].job.take(), &state.task) {
            self.data.notes.push("cancelled tasks");
            self.data.log.push(format!("{}.cancel {ticket}", task.name));
        }
    }

    fn enter(&mut self, state: &State) {
        self.data.log.push(format!("entered {}", state.name()));
        self.data.note_if(state.is_reference, "subtrees");
        self.data.ints.extend(state.variable.clone().map(|name| (name, 1)));
        let mut count = |clause: &Option<Option<Int>>, default| match clause {
            None => default,
            Some(None) => i32::MAX,
            Some(Some(count)) => self.data.int(count),
        };
        let (rounds, retries) = (count(&state.clauses.repeat, 1), count(&state.clauses.retry, 0));
        let run = &mut self.runs[state.id];
        (run.repeats, run.retries, run.ended) = (rounds - 1, retries, Some(Success));
        if !self.data.note_if(rounds <= 0, "repeats of no round") {
            self.start_round(state);
        }
    }

    /// Notes the transitions of a state that is about to be left before it runs, and of the active states in it.
    fn weigh_inside(&mut self, state: &State, kinds: fn(Kind) -> bool) {
        let Some(notes) = &mut self.chances else { return };
        notes.weigh(&self.data, state, kinds, (false, None));
        for (region, spot) in state.regions.iter().zip(self.runs[state.id].spots.clone()) {
            if let Spot::In(index) = spot {
                self.weigh_inside(&region[index], |_| true);
            }
        }
    }

    fn leave(&mut self, state: &State) {
        self.chances.iter_mut().for_each(|notes| notes.leave(state));
        self.end_round(state);
        if let Some(time) = &state.clauses.cooldown {
            self.runs[state.id].cools_at = self.now + self.data.int(time);
        }
        if !self.is_finished {
            self.data.log.push(format!("exited {}", state.name()));
        }
    }

    fn start_round(&mut self, state: &State) {
        self.data.apply(&state.entries);
        let mut deadline = |time: &Option<Int>| time.as_ref().map(|time| self.now + self.data.int(time));
        let (succeeds_at, fails_at) = (deadline(&state.clauses.waits), deadline(&state.clauses.timeout));
        let run = &mut self.runs[state.id];
        (run.is_working, run.ended, run.succeeds_at, run.fails_at) = (true, None, succeeds_at, fails_at);
        run.spots = vec![Spot::Left; state.regions.len()];
        if let Some(task) = &state.task {
            let argument = self.data.int(&task.argument);
            self.start_task(state, argument);
        }
    }

    fn end_round(&mut self, state: &State) {
        if !std::mem::take(&mut self.runs[state.id].is_working) {
            return;
        }
        for (region, spot) in state.regions.iter().zip(std::mem::take(&mut self.runs[state.id].spots)) {
            if let Spot::In(index) = spot {
                self.leave(&region[index]);
            }
        }
        self.cancel_task(state);
        self.data.apply(&state.exits);
    }

    /// A state's tick under the clauses that end it or start it again. Gives how it has ended, if it has.
    fn run(&mut self, state: &'a State, mut is_fresh: bool) -> Option<Outcome> {
        let crossings = self.crossings.len();
        loop {
            let ended = self.runs[state.id].ended;
            let own = ended.or_else(|| self.work(state, is_fresh));
            if self.crossings.len() > crossings {
                return None;
            }
            let outcome = own.or_else(|| if is_fresh { None } else { self.limit(state) })?;
            let run = &mut self.runs[state.id];
            let rounds = if outcome == Success { &mut run.repeats } else { &mut run.retries };
            let goes_on = *rounds > 0;
            if goes_on && !is_fresh {
                *rounds -= 1;
                self.data.notes.push(if outcome == Success { "repeat" } else { "retry" });
                self.end_round(state);
                self.start_round(state);
                is_fresh = true;
                continue;
            }
            if state.clauses.limit() || state.clauses.restart() && !goes_on {
                run.ended = Some(outcome);
                self.end_round(state);
            }
            return (!self.data.note_if(goes_on, "rounds that wait for the next tick")).then_some(outcome);
        }
    }

    fn limit(&mut self, state: &State) -> Option<Outcome> {
        let (Run { succeeds_at, fails_at, .. }, data) = (&self.runs[state.id], &mut self.data);
        let is_up = |moment: &Option<i32>| moment.is_some_and(|moment| self.now >= moment);
        let is_reached = state.clauses.until.as_ref().is_some_and(|test| data.holds(test));
        if data.note_if(is_reached, "until") || data.note_if(is_up(succeeds_at), "waits") {
            return Some(Success);
        }
        data.note_if(is_up(fails_at), "timeout").then_some(Failure)
    }

    /// Runs a state's during actions and its inside, and gives what they have come to.
    fn work(&mut self, state: &'a State, is_fresh: bool) -> Option<Outcome> {
        if let (Some(task), Some(Job::Answered(_, result))) = (&state.task, &mut self.runs[state.id].job)
            && let Some((target, result)) = task.target.clone().zip(result.take())
        {
            self.data.notes.push("results");
            self.data.ints.insert(target, result);
        }
        let durings = if is_fresh { &[][..] } else { &state.durings };
        let (before, after) = durings.split_at(if self.mind.is_in_order { durings.len() } else { 0 });
        self.data.apply(before);
        let outcomes: Vec<_> = (0..state.regions.len()).map(|at| self.run_region(state, at, is_fresh)).collect();
        self.data.apply(after);
        match self.runs[state.id].job {
            Some(Job::Running { .. }) => return None,
            Some(Job::Answered(outcome, _)) => return Some(outcome),
            None => {}
        }
        if outcomes.is_empty() {
            let lasts = !state.durings.is_empty() || state.clauses.limit() || state.clauses.as_long_as.is_some();
            return (!lasts).then_some(Success);
        }
        let needed = if state.shape == Some(Shape::Race) { 1 } else { outcomes.len() };
        let has_succeeded = outcomes.iter().filter(|it| **it == Some(Success)).count() >= needed;
        if outcomes.contains(&Some(Failure)) { Some(Failure) } else { has_succeeded.then_some(Success) }
    }

    fn run_region(&mut self, parent: &'a State, region: usize, is_fresh: bool) -> Option<Outcome> {
        let states = &parent.regions[region];
        let mut step = match (self.runs[parent.id].spots[region], parent.shape) {
            (Spot::Done(outcome), _) => return Some(outcome),
            (Spot::In(index), _) => Step::Stay(index),
            (Spot::Left, Some(Shape::Random)) => self.draw(states).map_or(Step::End(Failure), Step::Enter),
            (Spot::Left, Some(Shape::Best(_))) => {
                self.best(states, i32::MIN, None).map_or(Step::End(Failure), Step::Enter)
            }
            (Spot::Left, _) => Step::Try(0),
        };
        assert_eq!(is_fresh, !matches!(step, Step::Stay(_)));
        loop {
            let (index, is_fresh) = match step {
                Step::Stay(index) => (index, false),
                Step::Try(index) if !self.lets_in(&states[index]) => {
                    step = self.after_branch(parent, states, index, Failure);
                    continue;
                }
                Step::Try(index) | Step::Enter(index) => {
                    self.enter(&states[index]);
                    (index, true)
                }
                Step::End(outcome) => {
                    self.data.notes.push(parent.shape.unwrap().word());
                    self.runs[parent.id].spots[region] = Spot::Done(outcome);
                    return Some(outcome);
                }
            };
            self.runs[parent.id].spots[region] = Spot::In(index);
            step = match self.turn(parent, region, index, is_fresh) {
                Ok(step) => step,
                Err(standing) => return standing,
            };
        }
    }

    /// The tick of the active state of a region. Gives the next step, or else how the region stands.
    fn turn(
        &mut self,
        parent: &'a State,
        region: usize,
        index: usize,
        is_fresh: bool,
    ) -> Result<Step, Option<Outcome>> {
        let (states, crossings) = (&parent.regions[region], self.crossings.len());
        let state = &states[index];
        let (is_abort, is_weak) = (|kind| kind == Kind::Abort, |kind| kind != Kind::Abort);
        self.chances.iter_mut().for_each(|notes| notes.weigh(&self.data, state, is_abort, (is_fresh, None)));
        if !is_fresh {
            if let Some(Shape::Best(margin)) = parent.shape {
                let bar = self.data.int(state.clauses.worth.as_ref().unwrap()) + margin;
                if let Some(better) = self.best(states, bar, Some(index)) {
                    self.data.notes.push("changes to a better branch");
                    self.weigh_inside(state, is_weak);
                    self.leave(state);
                    return Ok(Step::Enter(better));
                }
            }
            if let Some(abort) = self.triggered(state, is_abort, false) {
                self.weigh_inside(state, is_weak);
                return self.take(parent, region, state, abort);
            }
            let earlier = if parent.shape == Some(Shape::Reactive) { &states[..index] } else { &[] };
            if let Some(earlier) = earlier.iter().position(|branch| self.admits(branch)) {
                self.data.notes.push("interruptions");
                self.weigh_inside(state, is_weak);
                self.leave(state);
                return Ok(Step::Enter(earlier));
            }
            if state.clauses.as_long_as.as_ref().is_some_and(|test| !self.data.holds(test)) {
                self.data.notes.push("while");
                self.weigh_inside(state, is_weak);
                self.leave(state);
                return Ok(self.after_branch(parent, states, index, Failure));
            }
        }
        let outcome = self.run(state, is_fresh);
        let standing = (is_fresh, (self.crossings.len() == crossings).then_some(outcome));
        self.chances.iter_mut().for_each(|notes| notes.weigh(&self.data, state, is_weak, standing));
        if self.crossings.len() > crossings {
            // One that leads further out wins, and of the others the first.
            let own: Vec<_> = self.crossings.extract_if(crossings.., |it| it.left == state.id).collect();
            return if self.crossings.len() > crossings { Err(None) } else { self.take(parent, region, state, own[0]) };
        }
        let is_live = |kind| kind == Kind::Go || Some(kind) == outcome.map(Kind::On);
        if let Some(transition) = self.triggered(state, is_live, is_fresh) {
            self.data.note_if(transition.kind == Kind::On(Failure), "fail to");
            self.data.note_if(parent.shape.is_some(), "transitions of branches");
            return self.take(parent, region, state, transition);
        }
        if parent.shape.is_some() {
            let outcome = outcome.ok_or(None)?;
            self.leave(state);
            return Ok(self.after_branch(parent, states, index, outcome));
        }
        self.data.note_if(state.ending == Some(Failure), "failed states");
        let is_handled = parent.id == 0 || state.transitions.iter().any(|it| it.kind == Kind::On(Failure));
        let spreads = self.data.note_if(outcome == Some(Failure) && !is_handled, "failures that spread");
        Err(if spreads { outcome } else { state.ending })
    }

    fn triggered(
        &mut self,
        state: &'a State,
        is_live: impl Fn(Kind) -> bool,
        is_fresh: bool,
    ) -> Option<&'a Transition> {
        let mut live = state.transitions.iter().filter(|it| is_live(it.kind));
        live.find(|it| match &it.condition {
            Some(test) => !is_fresh && self.data.holds(test),
            None => !(is_fresh && it.is_delayed),
        })
    }

    fn take(
        &mut self,
        parent: &State,
        region: usize,
        state: &State,
        transition: &'a Transition,
    ) -> Result<Step, Option<Outcome>> {
        self.leave(state);
        if transition.left != state.id {
            self.data.note_if(parent.shape.is_some(), "ways out of a tree");
            self.runs[parent.id].spots[region] = Spot::Left;
            self.crossings.push(transition);
            return Err(None);
        }
        self.chances.iter_mut().for_each(|notes| notes.take(state, transition));
        self.data.apply(&transition.effects);
        Ok(Step::Enter(parent.regions[region].iter().position(|it| it.id == transition.target).unwrap()))
    }

    /// When the turn of a branch comes.
    fn lets_in(&mut self, branch: &State) -> bool {
        let is_admitted = self.admits(branch);
        self.chances.iter_mut().for_each(|notes| notes.turn(&self.data, branch, !is_admitted));
        is_admitted
    }

    fn admits(&mut self, branch: &State) -> bool {
        let (clauses, data) = (&branch.clauses, &mut self.data);
        let mut conditions = [&clauses.when, &clauses.as_long_as].into_iter().flatten();
        let is_refused = conditions.any(|test| !data.holds(test));
        !data.note_if(is_refused, "when") && !data.note_if(self.now < self.runs[branch.id].cools_at, "cooldown")
    }

    fn after_branch(&mut self, tree: &State, branches: &[State], index: usize, outcome: Outcome) -> Step {
        let clauses = &branches[index].clauses;
        let outcome = match outcome {
            Failure if self.data.note_if(clauses.is_optional, "optional") => Success,
            Failure if self.data.note_if(clauses.is_inverted, "inverted") => Success,
            Success if clauses.is_inverted => Failure,
            outcome => outcome,
        };
        let goes_on = matches!(
            (tree.shape, outcome),
            (Some(Shape::Sequence), Success) | (Some(Shape::Fallback | Shape::Reactive), Failure)
        );
        if goes_on && index + 1 < branches.len() { Step::Try(index + 1) } else { Step::End(outcome) }
    }

    /// The branches that can be entered, each with its weight or score.
    fn candidates(&mut self, branches: &[State]) -> Vec<(usize, i32)> {
        let candidate = |(index, branch): (usize, &State)| {
            self.admits(branch).then(|| (index, branch.clauses.worth.as_ref().map_or(1, |it| self.data.int(it))))
        };
        branches.iter().enumerate().filter_map(candidate).collect()
    }

    /// Draws one of a hat in which each branch is as often as it weighs.
    fn draw(&mut self, branches: &[State]) -> Option<usize> {
        let candidates = self.candidates(branches);
        self.data.note_if(candidates.iter().any(|(_, weight)| *weight != candidates[0].1), "weight");
        let hat: Vec<usize> =
            candidates.into_iter().flat_map(|(index, weight)| (0..weight).map(move |_| index)).collect();
        hat.get((self.dice.next().unwrap() * hat.len() as f64) as usize).copied()
    }

    /// The first of those with the highest score, if that is above `bar`.
    fn best(&mut self, branches: &[State], bar: i32, present: Option<usize>) -> Option<usize> {
        let others =
            self.candidates(branches).into_iter().filter(|(index, score)| Some(*index) != present && *score > bar);
        others.min_by_key(|(_, score)| -score).map(|(index, _)| index).inspect(|_| self.data.notes.push("score"))
    }
}
