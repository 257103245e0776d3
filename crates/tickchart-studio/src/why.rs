//! Why a transition did not fire.
//!
//! A step may have several rounds, and visit a state more than once. A transition is explained by the visit in which
//! it came nearest to firing.

mod fate;
mod story;
mod values;

use std::cmp::Reverse;

use serde::Serialize;
use tickchart::program::{ConditionKind, TransitionKind};
use tickchart::{Phase, StateId, TransitionId};

use crate::frame::{Cause, Frame};
use crate::probes::Owner;
use crate::{branches, tasks};
use fate::{Chance, Fate, Reason};
pub use story::Story;
use values::{PartValue, clauses};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Taken,
    /// An event was not there.
    Absent,
    /// A part of the guard had the wrong value.
    Guard,
    /// Nothing of its own is known to have stood in its way, and another fired instead.
    Outranked,
    /// For the next tick, for regions to finish, or for a count.
    Waiting,
    Suspended,
    /// The guard was no obstacle, but something else was.
    Blocked,
    Untried,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub transition: TransitionId,
    pub verdict: Verdict,
    /// With the author's words between backticks.
    pub sentence: String,
    pub rival: Option<TransitionId>,
    pub parts: Vec<PartValue>,
}

/// Explains each transition whose source was active at some time in the step. For the others, that is the reason.
pub fn explain(frame: &Frame) -> Vec<Explanation> {
    if frame.cause != Cause::Tick && frame.taken.is_empty() {
        return Vec::new();
    }
    let story = Story::of(frame);
    (0..frame.model.outline().transitions.len()).filter_map(|id| explain_one(&story, TransitionId::new(id))).collect()
}

/// Why the conditions of a branch kept it out, if they did when its turn last came in this step.
pub fn refusal(story: &Story<'_>, branch: StateId) -> Option<String> {
    let owner = story.conditions(branch, ConditionKind::Admission).next()?;
    let attempt = story.attempt(owner, &(0..usize::MAX)).filter(|attempt| attempt.holds() == Some(false))?;
    clauses(&attempt.parts(&story.frame.model, true))
}

fn explain_one(story: &Story<'_>, id: TransitionId) -> Option<Explanation> {
    let (frame, model) = (story.frame, &*story.frame.model);
    let first = model.transition(id).branch_of.unwrap_or(id);
    let visits = story.visits(model.outline().written_state(model.transition(id).source));
    if frame.taken.contains(&id) {
        let fired = story.rounds.iter().flat_map(|round| &round.taken).find(|(_, taken)| *taken == id);
        let visit = fired.and_then(|(now, _)| visits.iter().rfind(|visit| visit.time.start < *now));
        let attempt = visit.and_then(|visit| story.attempt(Owner::Transition(first), &visit.time));
        let (sentence, parts) = ("It fired.".to_owned(), attempt.unwrap_or_default().parts(model, false));
        return Some(Explanation { transition: id, verdict: Verdict::Taken, sentence, rival: None, parts });
    }
    let fates = visits.iter().map(|visit| {
        let fate = Chance::new(story, first, visit).fate();
        (fate.attempt.parts(model, matches!(fate.reason, Reason::False | Reason::Suspended(_))), fate)
    });
    let (parts, fate) = fates.max_by_key(|(parts, fate)| {
        let culprits = || parts.iter().filter(|part| part.is_culprit);
        (fate.reason, Reverse((culprits().any(|part| part.is_event), culprits().count())))
    })?;
    let (verdict, sentence) = words(frame, first, &fate, &parts);
    let rival = match fate.reason {
        Reason::Outranked(rival) | Reason::Untried(Some(rival)) => Some(rival),
        _ => None,
    };
    Some(Explanation { transition: id, verdict, sentence, rival, parts })
}

fn words(frame: &Frame, id: TransitionId, fate: &Fate<'_>, parts: &[PartValue]) -> (Verdict, String) {
    let (model, outline, transition) = (&*frame.model, frame.model.outline(), frame.model.transition(id));
    let (name, events, target) =
        (outline.shown_name(transition.source), &transition.events, model.state(transition.target));
    let has_ended = frame.phase != Phase::Running && frame.taken.is_empty() && frame.entered.is_empty();
    match fate.reason {
        _ if has_ended && parts.is_empty() => (Verdict::Untried, "The chart has ended.".to_owned()),
        Reason::NoEvent => (Verdict::Absent, format!("The event `{events}` is absent.")),
        Reason::LateEvent => (Verdict::Absent, format!("The event `{events}` came only after `{name}` was left.")),
        Reason::JustEntered => (Verdict::Waiting, format!("`{name}` was only just entered.")),
        Reason::Suspended(state) => (Verdict::Suspended, suspension(frame, state, parts)),
        Reason::False => {
            let mut sentence = clauses(parts).unwrap_or_else(|| "its guard can never hold".to_owned());
            sentence[..1].make_ascii_uppercase();
            let is_absent = parts.iter().any(|part| part.is_culprit && part.is_event && !part.holds);
            (if is_absent { Verdict::Absent } else { Verdict::Guard }, sentence + ".")
        }
        Reason::NotOnTop => (Verdict::Guard, format!("`{}` is not on top of the stack.", target.name)),
        Reason::Unfinished => unfinished(frame, id),
        Reason::Uncounted => {
            (Verdict::Waiting, format!("Its guard held, but not yet {} times.", transition.count.unwrap_or(1)))
        }
        Reason::Blocked if target.is_connector => {
            (Verdict::Blocked, format!("Its guard held, but there is no way on from `{}`.", target.name))
        }
        Reason::Blocked => (Verdict::Blocked, "Its guard held, but what it leads to could not be done.".to_owned()),
        // Its own trigger may have been false, so it cannot be said to have lost.
        Reason::Outranked(rival) if fate.is_doubtful => {
            let rival = branches::title(outline, model.transition(rival));
            (Verdict::Untried, format!("Its trigger was not tested, since something else came first: {rival}."))
        }
        Reason::Outranked(rival) => (Verdict::Outranked, outranking(frame, id, rival)),
        Reason::Untried(Some(rival)) => {
            let rival = branches::title(outline, model.transition(rival));
            (Verdict::Untried, format!("The script did not reach it, since {rival} ended its turn."))
        }
        Reason::Untried(None) if outline.is_scripted => {
            (Verdict::Untried, "The script did not get as far as taking it in this tick.".to_owned())
        }
        Reason::Untried(None) => {
            (Verdict::Untried, format!("It was not tested, since `{name}` did not get to it in this tick."))
        }
        Reason::Closed => (Verdict::Blocked, "This way is closed, since a region must start inside itself.".to_owned()),
        Reason::Impossible => {
            (Verdict::Untried, "It is never tested: its guard is constant, or it can never be taken.".to_owned())
        }
    }
}

fn suspension(frame: &Frame, state: StateId, parts: &[PartValue]) -> String {
    let (outline, cause) = (frame.model.outline(), clauses(parts).unwrap_or_default());
    let state = outline.written_state(state);
    // The actions of a region belong to a hidden state around its states.
    match outline.parent(state).filter(|_| frame.model.state(state).is_hidden) {
        Some(around) => format!("A region of `{}` is suspended, since {cause}.", outline.shown_name(around)),
        None => format!("`{}` is suspended, since {cause}.", outline.shown_name(state)),
    }
}

fn outranking(frame: &Frame, id: TransitionId, rival: TransitionId) -> String {
    let (outline, winner) = (frame.model.outline(), frame.model.transition(rival));
    if winner.is_implied {
        return format!("Something else came first: {}.", branches::title(outline, winner));
    }
    let source = outline.written_state(frame.model.transition(id).source);
    let [name, from, to] = [source, winner.source, winner.target].map(|state| outline.shown_name(state));
    let has_priority = winner.source == source || !frame.exited.contains(&source);
    let reason = if has_priority { "has priority".to_owned() } else { format!("left `{name}` first") };
    format!("It was outranked by `{from}` → `{to}`, which {reason}.")
}

fn unfinished(frame: &Frame, id: TransitionId) -> (Verdict, String) {
    let (outline, transition) = (frame.model.outline(), frame.model.transition(id));
    let (source, name) = (outline.written_state(transition.source), outline.shown_name(transition.source));
    if transition.kind == TransitionKind::Fail {
        return (Verdict::Waiting, format!("`{name}` has not failed."));
    }
    if let Some(task) = outline.tasks.iter().find(|task| task.state == source) {
        let task = tasks::name(&frame.model, task);
        return match frame.answered.contains(&source) {
            true => (Verdict::Blocked, format!("The task `{task}` has ended without success.")),
            false => (Verdict::Waiting, format!("It waits for the task `{task}` to succeed.")),
        };
    }
    let regions = outline.regions.iter().filter(|region| outline.written_state(region.parent) == source);
    let inner = regions.filter(|region| !region.is_final).flat_map(|region| &region.states);
    let active = inner.filter(|id| frame.active.contains(id)).map(|id| frame.model.state(*id));
    let places: Vec<&str> = active.filter(|state| !state.is_final).map(|state| &*state.name).collect();
    let is_told = !places.is_empty() && !frame.exited.contains(&source);
    let places = if is_told { format!(" It is still in `{}`.", places.join("`, `")) } else { String::new() };
    (Verdict::Waiting, format!("It waits for `{name}` to finish.{places}"))
}
