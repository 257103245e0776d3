//! The notes of one step, sorted by state and by transition.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use tickchart::program::{ConditionKind, Mark};
use tickchart::{StateId, TransitionId};

use super::values::Attempt;
use crate::frame::Frame;
use crate::probes::{Note, Owner, Test};

/// A position among the step's readings.
pub type Moment = usize;

/// What is tried in a round.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Reaction,
    Eventless,
    Event(i32),
}

pub struct Round {
    pub occasion: Occasion,
    pub time: Range<Moment>,
    pub taken: Vec<(Moment, TransitionId)>,
}

/// A stretch of one round in which a state is active.
#[derive(Clone)]
pub struct Visit {
    pub round: usize,
    pub time: Range<Moment>,
    /// Whether it begins by entering the state, and whether it ends by leaving it.
    pub is_fresh: bool,
    pub is_left: bool,
    /// Whether it is one to a connector that has no marks of entry and exit.
    is_passing: bool,
}

pub struct Story<'a> {
    pub frame: &'a Frame,
    pub rounds: Vec<Round>,
    visits: FxHashMap<StateId, Vec<Visit>>,
    tests: FxHashMap<Owner, Vec<(Moment, &'a Test)>>,
    /// The visits that have not ended.
    open: FxHashMap<StateId, Visit>,
}

impl<'a> Story<'a> {
    pub fn of(frame: &'a Frame) -> Self {
        let (model, readings, (rounds, visits, tests, open)) =
            (&*frame.model, &frame.observations.readings, Default::default());
        let mut story = Self { frame, rounds, visits, tests, open };
        story.begin_round(Occasion::Reaction, 0);
        frame.previous.iter().chain([&StateId::ROOT]).for_each(|state| story.begin_visit(*state, 0, false, false));
        for (now, reading) in readings.iter().enumerate() {
            match &model.probes.notes[reading.note] {
                Note::Round(regions) => {
                    story.begin_round(Occasion::Reaction, now);
                    for (region, number) in regions.iter().zip(&reading.values) {
                        for state in &model.outline().regions[region.index()].states {
                            story.open.remove(state);
                            if *number == model.state(*state).number {
                                story.begin_visit(*state, now, false, false);
                            }
                        }
                    }
                }
                Note::Eventless => story.begin_round(Occasion::Eventless, now),
                Note::Event => story.begin_round(Occasion::Event(reading.values[0].as_i64().unwrap_or(0) as i32), now),
                Note::Mark(Mark::Entered(state)) => story.begin_visit(*state, now, true, false),
                Note::Mark(Mark::Passed(state)) => story.begin_visit(*state, now, true, true),
                Note::Mark(Mark::Exited(state)) => story.end_visit(*state, now, true),
                Note::Mark(Mark::Taken(id)) => {
                    story.rounds.last_mut().into_iter().for_each(|round| round.taken.push((now, *id)));
                    let target = model.transition(*id).target;
                    if model.state(target).is_connector {
                        story.begin_visit(target, now, true, true);
                    }
                }
                Note::Mark(Mark::Stayed(_)) => {}
                Note::Test(test) => story.tests.entry(test.owner).or_default().push((now, test)),
            }
        }
        story.end_round(readings.len());
        story
    }

    fn begin_round(&mut self, occasion: Occasion, now: Moment) {
        let active = self.end_round(now);
        self.rounds.push(Round { occasion, time: now..now, taken: Vec::new() });
        active.into_iter().for_each(|state| self.begin_visit(state, now, false, false));
    }

    /// Gives the states that stay active.
    fn end_round(&mut self, now: Moment) -> Vec<StateId> {
        self.rounds.last_mut().into_iter().for_each(|round| round.time.end = now);
        let open: Vec<_> = self.open.iter().map(|(state, visit)| (*state, visit.is_passing)).collect();
        // The first round only has what comes before the first reaction, which is mostly nothing.
        if now > 0 || self.frame.observations.readings.is_empty() {
            open.iter().for_each(|(state, _)| self.end_visit(*state, now, false));
        }
        open.into_iter().filter(|(_, is_passing)| !is_passing).map(|(state, _)| state).collect()
    }

    fn begin_visit(&mut self, state: StateId, now: Moment, is_fresh: bool, is_passing: bool) {
        let round = self.rounds.len() - 1;
        self.open.insert(state, Visit { round, time: now..now, is_fresh, is_left: false, is_passing });
    }

    fn end_visit(&mut self, state: StateId, now: Moment, is_left: bool) {
        if let Some(visit) = self.open.remove(&state) {
            self.visits.entry(state).or_default().push(Visit { time: visit.time.start..now, is_left, ..visit });
        }
    }

    pub fn visits(&self, state: StateId) -> &[Visit] {
        self.visits.get(&state).map_or(&[], Vec::as_slice)
    }

    /// The tests or the previews of a condition during `time`, with their values.
    pub fn tests(&self, owner: Owner, time: &Range<Moment>, is_preview: bool) -> Vec<(&'a Test, &'a [Json])> {
        let all = self.tests.get(&owner).map_or(&[][..], Vec::as_slice);
        let during = all[all.partition_point(|(now, _)| *now < time.start)..].iter().take_while(|it| it.0 < time.end);
        let readings = &self.frame.observations.readings;
        during.filter(|it| it.1.is_preview == is_preview).map(|(now, test)| (*test, &*readings[*now].values)).collect()
    }

    /// All tests during `time`.
    pub fn forks(&self, time: &Range<Moment>) -> impl Iterator<Item = (&'a Test, &'a [Json])> {
        let (notes, readings) = (&self.frame.model.probes.notes, &self.frame.observations.readings[time.clone()]);
        readings
            .iter()
            .filter_map(|it| if let Note::Test(test) = &notes[it.note] { Some((&**test, &*it.values)) } else { None })
    }

    /// The last time during `time` that the code tested a condition.
    pub fn attempt(&self, owner: Owner, time: &Range<Moment>) -> Option<Attempt<'a>> {
        let tests = self.tests(owner, time, false);
        (!tests.is_empty()).then(|| Attempt::new(self.frame.model.probes.formulas.get(&owner), tests))
    }

    /// The conditions of one kind that belong to `state`.
    pub fn conditions(&self, state: StateId, kind: ConditionKind) -> impl Iterator<Item = Owner> {
        let all = self.frame.model.outline().conditions.iter().enumerate();
        all.filter(move |(_, it)| it.state == state && it.kind == kind).map(|(index, _)| Owner::Condition(index))
    }

    /// The suspend of `state` that held during a visit to it, or to a state inside it.
    pub fn suspension(&self, state: StateId, kind: ConditionKind, visit: &Visit) -> Option<Attempt<'a>> {
        let mut conditions = self.conditions(state, kind).peekable();
        conditions.peek()?;
        let visits = self.frame.model.outline().self_and_ancestors(state).flat_map(|around| self.visits(around));
        let start = visits.map(|it| it.time.start).filter(|start| *start <= visit.time.start).max()?;
        conditions.filter_map(|owner| self.attempt(owner, &(start..visit.time.end))).find(|it| it.holds() == Some(true))
    }
}
