//! Notes what becomes of each transition, if a test asks for that.

use tickchart_test_support::chances::{Chance, Key, Obstacle};

use super::{Interpreter, Transition, is_selected_by};

#[derive(Default)]
pub struct Notes<'a> {
    chances: Vec<(&'a Transition, Chance)>,
    /// The events of this tick so far.
    events: Vec<String>,
}

impl Notes<'_> {
    #[allow(dead_code, reason = "only the studio's tests ask")]
    pub fn finish(&mut self) -> Vec<Chance> {
        let Self { chances, events } = std::mem::take(self);
        let finish = |(transition, mut chance): (&Transition, Chance)| {
            if chance.obstacles == [Obstacle::NoEvent] && events.iter().any(|it| is_selected_by(transition, Some(it))) {
                chance.obstacles = vec![Obstacle::LateEvent];
            }
            chance
        };
        chances.into_iter().map(finish).collect()
    }
}

fn key(interpreter: &Interpreter<'_>, transition: &Transition) -> Key {
    let siblings = &interpreter.document.0[transition.source].transitions;
    (format!("s{}", transition.source), siblings.iter().position(|it| std::ptr::eq(it, transition)).unwrap())
}

/// Before the microstep that takes `winners`.
pub fn note(interpreter: &mut Interpreter<'_>, event: Option<&str>, winners: &[&Transition]) {
    let Some(mut notes) = interpreter.chances.take() else { return };
    let document = interpreter.document;
    let active = || [&0].into_iter().chain(&interpreter.configuration).flat_map(|it| &document.0[*it].transitions);
    let holds = |it: &Transition| it.condition.as_ref().is_none_or(|condition| interpreter.holds(condition));
    for transition in active() {
        let mut chance = Chance::new(key(interpreter, transition), []);
        let is_within =
            |it: &Transition| it.source == transition.source || document.is_descendant(it.source, transition.source);
        if !is_selected_by(transition, event) {
            let is_past = notes.events.iter().any(|it| is_selected_by(transition, Some(it)));
            let obstacle = if is_past { Obstacle::JustEntered } else { Obstacle::NoEvent };
            chance.obstacles.push(obstacle);
        } else if winners.iter().any(|winner| std::ptr::eq(*winner, transition)) {
            chance.winners.push(chance.transition.clone());
        } else {
            chance.obstacles.extend((!holds(transition)).then_some(Obstacle::Guard));
            // One that is tried before it may lose in turn.
            let tried: Vec<_> = active().filter(|it| is_within(it) && is_selected_by(it, event) && holds(it)).collect();
            let is_rival = |it: &&&Transition| {
                is_within(it) || !interpreter.exit_set(&tried).is_disjoint(&interpreter.exit_set(&[it]))
            };
            chance.winners.extend(winners.iter().filter(is_rival).map(|winner| key(interpreter, winner)));
        }
        chance
            .values
            .extend((0..).zip(interpreter.variables).map(|(index, value)| (format!("v{index}"), value.into())));
        chance.values.push(("_event.data.n".to_owned(), interpreter.event.field.into()));
        if event.is_none() || !transition.events.is_empty() {
            notes.chances.push((transition, chance));
        }
    }
    notes.events.extend(event.map(str::to_owned));
    interpreter.chances = Some(notes);
}
