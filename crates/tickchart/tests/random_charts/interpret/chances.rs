//! Notes what becomes of each transition, if a test asks for that.

use std::collections::HashSet;

use tickchart_test_support::chances::{Chance, Obstacle};

use super::arithmetic::float;
use super::hearing::{Phase, address};
use super::{Pass, Position};
use crate::tree::{Expr, Kind, State, Transition, Tree, Value};

/// An expression goes by its address. With that of a transition, `Bound` is its clock's test and `Clock` that clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Expr(usize),
    Bound(usize),
    Clock(usize),
}

#[derive(Default)]
pub struct Notes {
    /// Each with its source, and the number of transitions that had fired by then.
    chances: Vec<(Chance<Piece>, usize, usize)>,
    /// Each with the outermost state that it left.
    taken: Vec<((String, usize), usize)>,
    /// The transitions that have been noted in the present visit to their source.
    noted: HashSet<usize>,
    /// The values in the last suspend that was tested.
    suspend: Vec<(Piece, Value)>,
}

impl Notes {
    pub fn begin_visit(&mut self, state: &State) {
        state.transitions.iter().for_each(|transition| _ = self.noted.remove(&transition.id));
    }

    pub fn take(&mut self, source: &State, transition: &Transition, left: usize) {
        self.taken.push((key(source, transition), left));
    }

    /// The winner of a chance is the next transition that leaves its source.
    pub fn finish(self, tree: &Tree) -> impl Iterator<Item = Chance<Piece>> {
        self.chances.into_iter().map(move |(chance, source, earlier)| {
            let way = tree.root.way_to(source).unwrap();
            let winner = self.taken[earlier..].iter().find(|(_, left)| way.iter().any(|(_, state)| state.id == *left));
            Chance { winners: winner.map(|(key, _)| key.clone()).into_iter().collect(), ..chance }
        })
    }
}

fn key(source: &State, transition: &Transition) -> (String, usize) {
    (source.name.clone(), source.transitions.iter().position(|it| it.id == transition.id).unwrap())
}

/// `expr` and all that is in it.
pub fn pieces(expr: &Expr) -> Vec<&Expr> {
    let inner: Vec<&Expr> = match expr {
        Expr::Read(place) => place.index.as_deref().into_iter().collect(),
        Expr::Unary(_, operand) => vec![operand],
        Expr::Binary(_, left, right) => vec![left, right],
        Expr::Choice(parts) => parts.iter().collect(),
        Expr::Call(_, arguments) => arguments.iter().collect(),
        _ => Vec::new(),
    };
    std::iter::once(expr).chain(inner.into_iter().flat_map(pieces)).collect()
}

/// Works out each piece of a condition, and leaves no trace of that. `code` is the trigger or action that has it.
fn values<C>(
    pass: &mut Pass<'_>,
    expr: Option<&Expr>,
    state: &State,
    (phase, code): (Phase, &C),
) -> Vec<(Piece, Value)> {
    let value = |piece| {
        let hearing = pass.tree.is_in_order.then(|| pass.memory.hearing.clone());
        let (gates, happenings, notes) = (pass.memory.gates.clone(), pass.happenings.len(), pass.notes.len());
        let value = pass.in_turn((state.id, phase), code, |pass| pass.evaluate(piece, state));
        hearing.into_iter().for_each(|hearing| pass.memory.hearing = hearing);
        pass.memory.gates = gates;
        pass.happenings.truncate(happenings);
        pass.notes.truncate(notes);
        (Piece::Expr(address(piece)), value)
    };
    expr.into_iter().flat_map(pieces).map(value).collect()
}

pub(super) fn note_suspend(pass: &mut Pass<'_>, state: &State, phase: Phase) {
    if let Some(suspend) = state.suspend.as_ref().filter(|_| pass.chances.is_some()) {
        pass.chances.as_mut().unwrap().suspend = values(pass, suspend.trigger.as_ref(), state, (phase, suspend));
    }
}

/// Notes a transition as things stand, unless that has been done. `obstacles` are those that the caller knows of.
pub(super) fn note(pass: &mut Pass<'_>, state: &State, transition: &Transition, obstacles: Vec<Obstacle>) {
    if !pass.chances.as_mut().is_some_and(|notes| notes.noted.insert(transition.id)) {
        return;
    }
    let mut chance = Chance::new(key(state, transition), obstacles);
    if !chance.obstacles.contains(&Obstacle::Unstarted) {
        let phase = if transition.kind == Kind::Abort { Phase::Before } else { Phase::After };
        chance.values = values(pass, transition.trigger.as_ref(), state, (phase, &transition.trigger));
        let mut holds = chance.values.first().is_none_or(|(_, whole)| *whole == true.into());
        if let Some((clock, bound)) = transition.bound {
            let (time, own) = (pass.store.read(clock, 0), address(transition));
            chance.values.extend([(Piece::Clock(own), time), (Piece::Bound(own), (float(time) >= bound).into())]);
            holds &= float(time) >= bound;
        }
        let is_short = pass.memory.counts[transition.id] + 1 < transition.count.unwrap_or(1);
        let is_unfinished = transition.kind == Kind::Join && !pass.has_terminated(state);
        // A transition across levels has left a region that a join does not wait for.
        let is_crossed =
            state.regions.iter().any(|it| it.is_final && matches!(pass.memory.positions[it.id], Position::Left(_)));
        let found = [
            (!holds, Obstacle::Guard),
            (holds && is_short, Obstacle::Uncounted),
            (is_unfinished, if is_crossed { Obstacle::UnknownEnd } else { Obstacle::Unfinished }),
        ];
        chance.obstacles.extend(found.into_iter().filter(|(is_so, _)| *is_so).map(|(_, obstacle)| obstacle));
    }
    let notes = pass.chances.as_mut().unwrap();
    if chance.obstacles.iter().any(|it| matches!(it, Obstacle::Suspended(_))) {
        chance.values.extend(&notes.suspend);
    }
    notes.chances.push((chance, state.id, notes.taken.len()));
}

/// Notes the transitions of `state` that have not been tried. `obstacle` gives what stands in the way of each.
pub(super) fn note_rest(
    pass: &mut Pass<'_>,
    state: &State,
    is_fresh: bool,
    obstacle: &impl Fn(&Transition) -> Option<Obstacle>,
) {
    for transition in &state.transitions {
        let entry = (is_fresh && !transition.is_immediate).then_some(Obstacle::JustEntered);
        note(pass, state, transition, entry.into_iter().chain(obstacle(transition)).collect());
    }
}

/// The same for `state` and the active states in it, which do not run.
pub(super) fn note_inside(pass: &mut Pass<'_>, state: &State, is_fresh: bool, obstacle: Option<&Obstacle>) {
    if pass.chances.is_none() {
        return;
    }
    note_rest(pass, state, is_fresh, &|_| obstacle.cloned());
    for region in &state.regions {
        let (inner, obstacle) = match pass.memory.positions[region.id] {
            Position::In(index) => (&region.states[index], obstacle),
            _ => (&region.states[region.initial], Some(&Obstacle::Unstarted)),
        };
        pass.chances.as_mut().unwrap().begin_visit(inner);
        note_inside(pass, inner, is_fresh, obstacle);
    }
}
