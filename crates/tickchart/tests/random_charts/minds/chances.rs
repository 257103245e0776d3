//! Notes what becomes of each written transition, and which branches are kept out.

use tickchart_test_support::chances::{Chance, Key, Obstacle};

use super::data::Data;
use super::tree::{FLAGS, Kind, Outcome, State, Transition};

#[derive(Default)]
pub struct Notes {
    pub chances: Vec<Chance>,
    /// For each time that a branch's turn came: its name, and whether its conditions kept it out.
    pub turns: Vec<Chance>,
    /// The positions of the chances whose source has not been left since, with its id.
    pending: Vec<(usize, usize)>,
    /// Those whose source has been left by a transition that has not been taken yet.
    left: Vec<usize>,
}

fn with_values(mut chance: Chance, data: &Data) -> Chance {
    chance.values.extend(FLAGS.map(str::to_owned).into_iter().zip(data.flags.map(Into::into)));
    chance.values.extend(data.ints.iter().map(|(name, value)| (name.clone(), (*value).into())));
    chance.values.extend(data.lists.iter().map(|(name, it)| (format!("{name}.length"), (it.len() as i32).into())));
    chance.values.push(("ping".to_owned(), data.ping.into()));
    chance
}

impl Notes {
    /// `outcome` is how the state stands, if its inside has run.
    pub fn weigh(
        &mut self,
        data: &Data,
        state: &State,
        kinds: impl Fn(Kind) -> bool,
        (is_fresh, outcome): (bool, Option<Option<Outcome>>),
    ) {
        for (position, transition) in state.transitions.iter().enumerate().filter(|(_, it)| kinds(it.kind)) {
            let is_early = is_fresh && (transition.condition.is_some() || transition.is_delayed);
            let is_false = transition.condition.as_ref().is_some_and(|test| !data.clone().holds(test));
            let end = match (transition.kind, outcome) {
                (Kind::On(_), None) => Some(Obstacle::UnknownEnd),
                (Kind::On(wanted), Some(outcome)) if outcome != Some(wanted) => Some(Obstacle::Unfinished),
                _ => None,
            };
            let obstacles = [is_early.then_some(Obstacle::JustEntered), is_false.then_some(Obstacle::Guard), end];
            self.pending.push((self.chances.len(), state.id));
            self.chances
                .push(with_values(Chance::new((state.name(), position), obstacles.into_iter().flatten()), data));
        }
    }

    pub fn turn(&mut self, data: &Data, branch: &State, is_refused: bool) {
        self.turns.push(with_values(Chance::new((branch.name(), 0), is_refused.then_some(Obstacle::Guard)), data));
    }

    /// Until a written transition says otherwise, a clause or a tree has left it.
    pub fn leave(&mut self, state: &State) {
        for (position, _) in self.pending.extract_if(.., |(_, id)| *id == state.id) {
            self.chances[position].winners.push(Key::default());
            self.left.push(position);
        }
    }

    /// `left` is the outermost state that it leaves.
    pub fn take(&mut self, left: &State, transition: &Transition) {
        fn inside(state: &State) -> Vec<&State> {
            std::iter::once(state).chain(state.regions.iter().flatten().flat_map(inside)).collect()
        }
        let states = inside(left);
        let own = |state: &&State| {
            Some((state.name(), state.transitions.iter().position(|it| std::ptr::eq(it, transition))?))
        };
        let (winner, chances) = (states.iter().find_map(own).unwrap(), &mut self.chances);
        self.left.retain(|position| {
            let is_inside = states.iter().any(|state| state.name() == chances[*position].transition.0);
            chances[*position].winners.extend(is_inside.then(|| winner.clone()));
            !is_inside
        });
    }
}
