//! What became of a transition during one visit to its source.

use serde_json::Value as Json;
use tickchart::program::{ConditionKind, Transition, TransitionKind};
use tickchart::{StateId, TransitionId};

use super::story::{Occasion, Story, Visit};
use super::values::Attempt;
use crate::model::Model;
use crate::probes::{Owner, Part, Slot, Test};

/// Allows for the rounding errors in a sum of ticks.
const ROUNDING: f64 = 1.001;

/// Ordered by how near the transition came to firing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// In a script, with the transition that ended its turn.
    Untried(Option<TransitionId>),
    NoEvent,
    /// Its event came after its source was left.
    LateEvent,
    JustEntered,
    /// No code tests it.
    Impossible,
    /// It leads out of the region that its source is passed to enter.
    Closed,
    Suspended(StateId),
    /// Its parts say why.
    False,
    NotOnTop,
    Unfinished,
    Uncounted,
    Blocked,
    Outranked(TransitionId),
}

pub struct Fate<'a> {
    pub reason: Reason,
    /// Its guard, or else the suspend that holds it back.
    pub attempt: Attempt<'a>,
    /// Whether something of its own may have stood in its way too.
    pub is_doubtful: bool,
}

impl From<Reason> for Fate<'_> {
    fn from(reason: Reason) -> Self {
        Self { reason, attempt: Attempt::default(), is_doubtful: false }
    }
}

pub struct Chance<'a, 's> {
    story: &'s Story<'a>,
    model: &'a Model,
    id: TransitionId,
    transition: &'a Transition,
    visit: &'s Visit,
}

impl<'a, 's> Chance<'a, 's> {
    pub fn new(story: &'s Story<'a>, id: TransitionId, visit: &'s Visit) -> Self {
        let model = &*story.frame.model;
        Self { story, model, id, transition: model.transition(id), visit }
    }

    pub fn fate(&self) -> Fate<'a> {
        if self.transition.is_return {
            return Reason::NotOnTop.into();
        } else if self.model.outline().is_scripted {
            return self.in_script();
        } else if let Some(reason) = self.missed_occasion() {
            return reason.into();
        }
        let (story, visit, owner) = (self.story, self.visit, Owner::Transition(self.id));
        let tested = story.attempt(owner, &visit.time);
        let is_tested = tested.is_some();
        if !is_tested && visit.is_fresh && !self.transition.is_immediate {
            return Reason::JustEntered.into();
        }
        let around = self.model.outline().self_and_ancestors(self.transition.source);
        if let Some(fate) =
            around.filter(|_| !is_tested).find_map(|state| self.suspended(state, ConditionKind::Suspend))
        {
            return fate;
        }
        let is_impossible = self.model.probes.impossible.contains(&self.id);
        let rival = self.winner().filter(|winner| !is_impossible && self.yields_to(*winner));
        let formula = self.model.probes.formulas.get(&owner);
        let attempt = tested.or_else(|| self.preview(rival?)).unwrap_or(Attempt::new(formula, []));
        if attempt.holds() == Some(false) {
            return Fate { reason: Reason::False, attempt, is_doubtful: false };
        }
        let awaits_end = self.transition.kind.awaits_end();
        if let Some(fate) = self.suspended(self.transition.source, ConditionKind::WeakSuspend).filter(|_| awaits_end) {
            return fate;
        }
        let previewed = |slot: fn(&Test) -> Option<Slot>| {
            story.tests(owner, &visit.time, true).first().and_then(|(test, values)| values.get(slot(test)?))
        };
        let held = previewed(|test| test.count).and_then(|count| count.as_u64()).map(|it| it + u64::from(!is_tested));
        let is_short = |count: u32| rival.is_none() || held.is_some_and(|held| held < count.into());
        let is_turned_back = || {
            let tests = story.tests(owner, &visit.time, false);
            tests.iter().any(|(test, values)| test.outcome.is_some_and(|slot| values[slot] == false))
        };
        let has_ended_otherwise = |rival: TransitionId| {
            let other = self.model.transition(rival);
            other.source == self.transition.source && other.kind.awaits_end() && other.kind != self.transition.kind
        };
        let is_unfinished =
            rival.is_none_or(has_ended_otherwise) || previewed(|test| test.has_ended).is_some_and(|it| *it == false);
        let has_guard = self.transition.trigger != self.transition.events;
        let has_held = attempt.holds() == Some(true);
        let reason = match rival {
            None if has_guard && (is_impossible || formula.is_none() && !is_tested) => Reason::Impossible,
            _ if awaits_end && is_unfinished => Reason::Unfinished,
            _ if has_held && self.transition.count.is_some_and(is_short) => Reason::Uncounted,
            Some(rival) if !(self.model.probes.is_outer_first && is_turned_back()) => Reason::Outranked(rival),
            _ if self.model.probes.is_outer_first && (is_tested || self.transition.trigger.is_empty()) => {
                Reason::Blocked
            }
            _ if self.model.probes.is_outer_first && self.model.state(self.transition.source).is_connector => {
                Reason::Closed
            }
            _ if visit.is_fresh && !is_tested => Reason::JustEntered,
            _ => Reason::Untried(None),
        };
        let is_doubtful =
            has_guard && attempt.holds().is_none() || awaits_end && previewed(|test| test.has_ended).is_none();
        Fate { reason, attempt, is_doubtful }
    }

    /// Where events are dispatched, a round tries only some transitions, and only from the states that it begins with.
    fn missed_occasion(&self) -> Option<Reason> {
        let (rounds, handlers) = (&self.story.rounds, self.model.probes.events.get(&self.id));
        let is_own =
            |occasion| matches!(occasion, Occasion::Event(it) if handlers.is_some_and(|own| own.contains(&it)));
        let (before, after) = rounds.split_at(self.visit.round + 1);
        match before.last()?.occasion {
            occasion if is_own(occasion) => self.visit.is_fresh.then_some(Reason::JustEntered),
            _ if handlers.is_some() && before.iter().any(|round| is_own(round.occasion)) => Some(Reason::JustEntered),
            _ if handlers.is_some() && after.iter().any(|round| is_own(round.occasion)) => Some(Reason::LateEvent),
            _ if handlers.is_some() || !self.transition.events.is_empty() => Some(Reason::NoEvent),
            Occasion::Eventless if !self.visit.is_fresh => None,
            Occasion::Reaction if rounds.iter().all(|round| round.occasion == Occasion::Reaction) => None,
            _ => Some(if self.visit.is_fresh { Reason::JustEntered } else { Reason::Untried(None) }),
        }
    }

    fn suspended(&self, state: StateId, kind: ConditionKind) -> Option<Fate<'a>> {
        let attempt = self.story.suspension(state, kind, self.visit)?;
        Some(Fate { reason: Reason::Suspended(state), attempt, is_doubtful: false })
    }

    /// The guard as it was when `rival` was chosen. An aborted state's inside does not run, so it is unknown what its
    /// signals would have been, or a test of a clock that is within a tick of its bound.
    fn preview(&self, rival: TransitionId) -> Option<Attempt<'a>> {
        let (owner, rival) = (Owner::Transition(self.id), self.model.transition(rival));
        let first = self.story.tests(owner, &self.visit.time, true).into_iter().next()?;
        let mut attempt = Attempt::new(Some(self.model.probes.formulas.get(&owner)?), [first]);
        let tick =
            self.story.frame.step.delta_time().unwrap_or(0.0) * self.model.outline().units_per_second.unwrap_or(1.0);
        let is_unknown = |part: &Part, values: &[Json]| {
            let has_advanced = part.is_wait && self.transition.source == rival.source;
            let is_due = part.distance(values).is_some_and(|distance| distance <= tick * ROUNDING);
            part.renewed_by != rival.source && self.is_inside(part.renewed_by, rival.source)
                || part.reads_clock && !has_advanced && is_due && values[part.slot] == false
        };
        attempt.parts.retain(|(part, values)| rival.kind != TransitionKind::Abort || !is_unknown(part, values));
        Some(attempt)
    }

    fn is_inside(&self, inner: StateId, outer: StateId) -> bool {
        self.model.outline().self_and_ancestors(inner).any(|state| state == outer)
    }

    /// The innermost state around both the source and that of `other`.
    fn meeting(&self, other: TransitionId) -> StateId {
        let mut around = self.model.outline().self_and_ancestors(self.model.transition(other).source);
        around.find(|state| self.is_inside(self.transition.source, *state)).unwrap_or(StateId::ROOT)
    }

    /// The transition that fired from its source or a state around it, or left the source, or stood in its way.
    fn winner(&self) -> Option<TransitionId> {
        let (story, visit, source) = (self.story, self.visit, self.transition.source);
        let round = &story.rounds[visit.round];
        let taken = round.taken.iter().filter(|(now, _)| *now >= visit.time.start).copied();
        let mut taken = taken.filter(|(_, id)| self.model.transition(*id).branch_of.is_none());
        let is_around = |id: TransitionId| self.is_inside(source, self.model.transition(id).source);
        if round.occasion != Occasion::Reaction || self.model.probes.is_outer_first {
            // All winners are chosen together, and one that left the source is nearer to it than the others.
            let is_rival = |id: &TransitionId| match self.model.transition(*id) {
                other if other.source == source => true,
                other if [other.source, source].iter().any(|it| self.model.state(*it).is_connector) => false,
                _ if round.occasion == Occasion::Reaction => visit.is_left || is_around(*id),
                other => !other.is_targetless || self.is_inside(other.source, source),
            };
            let nearness = |id: &TransitionId| (self.meeting(*id), self.model.transition(*id).source == source);
            return taken.map(|(_, id)| id).filter(is_rival).rev().max_by_key(nearness);
        }
        let visits = story.visits(self.model.outline().written_state(source));
        let end =
            visits.iter().map(|it| it.time.start).find(|start| *start > visit.time.start).unwrap_or(round.time.end);
        let is_left_by = |now, id| {
            let mut visits = story.visits(self.model.outline().written_state(self.meeting(id))).iter();
            visits.any(|around| around.is_left && (visit.time.end..now).contains(&around.time.end))
        };
        taken.find(|(now, id)| *now < end && (is_around(*id) || visit.is_left && is_left_by(*now, *id))).map(|it| it.1)
    }

    /// Whether `winner` is not merely one that had its turn after this transition.
    fn yields_to(&self, winner: TransitionId) -> bool {
        let (source, other) = (self.transition.source, self.model.transition(winner));
        let is_outer_first = self.model.probes.is_outer_first;
        if self.story.rounds[self.visit.round].occasion != Occasion::Reaction {
            true
        } else if other.source == source {
            winner < self.id
        } else if self.is_inside(source, other.source) {
            is_outer_first || other.kind == TransitionKind::Abort
        } else {
            !(is_outer_first && self.is_inside(other.source, source))
        }
    }

    fn in_script(&self) -> Fate<'a> {
        let (story, visit) = (self.story, self.visit);
        // Only the first behaviour runs in the tick that enters it.
        let is_new = visit.is_fresh && story.rounds[visit.round].taken.iter().any(|(now, _)| *now < visit.time.start);
        let mut nearest = Fate::from(if is_new { Reason::JustEntered } else { Reason::Untried(self.ender()) });
        for (test, values) in story.forks(&visit.time) {
            let Some(((formula, ways), outcome)) = test.fork.as_ref().zip(test.outcome) else { continue };
            let Some((_, wanted)) = ways.iter().find(|(id, _)| *id == self.id) else { continue };
            let attempt = Attempt::new(Some(formula), [(test, values)]);
            if values[outcome] != *wanted && attempt.holds() == Some(!wanted) {
                nearest = Fate { reason: Reason::False, attempt, is_doubtful: false };
            }
        }
        nearest
    }

    /// The change of behaviour that ended a script's turn.
    fn ender(&self) -> Option<TransitionId> {
        let taken = self.story.rounds[self.visit.round].taken.iter().map(|(_, id)| *id);
        taken.into_iter().find(|id| self.model.transition(*id).source == self.transition.source)
    }
}
