//! The states and transitions at which a run stops.

use rustc_hash::FxHashSet;
use tickchart::program::{FileId, Location};
use tickchart::{StateId, TransitionId};

use crate::branches;
use crate::frame::Frame;
use crate::model::{Identity, Model};
use crate::{Error, Result};

#[derive(Default)]
pub struct Breakpoints(FxHashSet<Identity>);

/// A breakpoint that a frame met.
pub struct Stop {
    pub identity: Identity,
    pub title: String,
}

impl Breakpoints {
    pub fn set(&mut self, identity: Identity, is_on: bool) {
        if is_on {
            self.0.insert(identity);
        } else {
            self.0.remove(&identity);
        }
    }

    /// Sets one on the states of a line, or else on its transitions, in every use of their chart. If the line has any,
    /// it clears them instead.
    pub fn toggle_line(&mut self, model: &Model, file: FileId, line: u32) -> Result<()> {
        let (outline, identities) = (model.outline(), &model.identities);
        let is_there = |location: Location| location.file == file && location.line == line;
        let states = outline.states.iter().enumerate().skip(1);
        let states = states.filter(|(_, it)| is_there(it.location) && !it.is_hidden && !it.is_connector);
        let states: Vec<_> = states.map(|(at, _)| identities.states.of(at)).collect();
        let transitions = outline.transitions.iter().enumerate();
        let transitions = transitions.filter(|(_, it)| is_there(it.location) && !it.is_implied);
        let transitions: Vec<_> = transitions.map(|(at, _)| identities.transitions.of(at)).collect();
        if states.is_empty() && transitions.is_empty() {
            return Err(Error::Refused(format!("Line {line} has no state or transition to stop at.")));
        }
        if states.iter().chain(&transitions).filter(|it| self.0.remove(it)).count() == 0 {
            self.0.extend(if states.is_empty() { transitions } else { states });
        }
        Ok(())
    }

    pub fn states<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = StateId> {
        (0..model.outline().states.len())
            .filter(|at| self.0.contains(&model.identities.states.of(*at)))
            .map(StateId::new)
    }

    pub fn transitions<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = TransitionId> {
        let is_on = |at: &usize| self.0.contains(&model.identities.transitions.of(*at));
        (0..model.outline().transitions.len()).filter(is_on).map(TransitionId::new)
    }

    /// The first that `frame` entered or took, of those that the version `present` has.
    pub fn met_in(&self, frame: &Frame, present: &Model) -> Option<Stop> {
        let outline = present.outline();
        let entered = frame.entered.iter().filter_map(|id| present.state_from(&frame.model, *id));
        let taken = frame.taken.iter().filter_map(|id| present.transition_from(&frame.model, *id));
        let at_state = |id: StateId| {
            let identity = *self.0.get(&present.identities.states.of(id.index()))?;
            let state = present.interface.state(id).ok()?;
            let is_only_one = outline.states.iter().filter(|other| other.name == state.name).count() == 1;
            Some(Stop { identity, title: if is_only_one { &state.name } else { &state.path }.clone() })
        };
        let at_transition = |id: TransitionId| {
            let identity = *self.0.get(&present.identities.transitions.of(id.index()))?;
            Some(Stop { identity, title: branches::title(outline, present.transition(id)) })
        };
        entered.filter_map(at_state).chain(taken.filter_map(at_transition)).next()
    }
}
