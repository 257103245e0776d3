//! Shows the changes to the stack as transitions of the outline, with the `if`s around them as their guards.

use tickchart_program::{Expr, StateId, TransitionId};

use super::steps::{Change, ChangeKind, Step};
use crate::Span;
use crate::draft::{Draft, StateStack, brief};

pub struct Transitions<'a, 'd> {
    pub draft: &'a mut Draft<'d>,
    pub source: StateId,
    /// For each behavior.
    pub states: &'a [StateId],
    /// `None` if the behavior is never on top of another.
    pub stack: Option<&'a mut StateStack>,
    /// [`Script::guard_parts`](super::steps::Script::guard_parts).
    pub guard_parts: &'a [Span],
}

impl Transitions<'_, '_> {
    /// Adds those in `steps`, which run if `guard` holds. Returns the first.
    pub fn add(&mut self, steps: &mut [Step], guard: &str) -> Option<TransitionId> {
        steps.iter_mut().fold(None, |first, step| first.or(self.step(step, guard)))
    }

    fn step(&mut self, step: &mut Step, guard: &str) -> Option<TransitionId> {
        match step {
            Step::If { test, span, then, otherwise } => {
                let text = brief(self.draft.sources.slice(*span));
                let within = |text: &str| match guard {
                    "" => text.to_owned(),
                    _ => brief(&format!("{} and {}", conjunct(guard), conjunct(text))),
                };
                let taken = self.add(then, &within(&text));
                // Of two transitions the earlier wins, which needs no saying.
                let unless = if taken.is_some() { guard.to_owned() } else { within(&format!("not ({text})")) };
                let first = taken.or(self.add(otherwise, &unless));
                self.attach_probes(test, first);
                first
            }
            Step::Loop(repeat) => self.add(&mut repeat.body, guard),
            Step::Change(change) => {
                change.transition = self.transition(change, guard);
                change.transition
            }
            Step::Run(_) | Step::Idle(..) | Step::Action(..) => None,
        }
    }

    fn transition(&mut self, change: &Change, guard: &str) -> Option<TransitionId> {
        let (target, effects) = match change.kind {
            ChangeKind::Stack(target, _) => (self.states[target], "stack"),
            ChangeKind::Switch(target) => (self.states[target], ""),
            ChangeKind::Return => (self.stack.as_mut()?.connector(self.draft, "return", change.span), ""),
        };
        let transition = self.draft.add_transition(self.source, target, guard.to_owned(), change.span);
        effects.clone_into(&mut self.draft.transition_mut(transition).effects);
        Some(transition)
    }

    /// Gives the parts of a test to a transition, or else leaves them without probes.
    fn attach_probes(&mut self, test: &mut Expr, transition: Option<TransitionId>) {
        let Expr::Probe(part, inner) = test else {
            return test.operands_mut().for_each(|operand| self.attach_probes(operand, transition));
        };
        let (span, inner) = (self.guard_parts[part.index()], std::mem::replace(&mut **inner, Expr::DeltaTime));
        *test = match transition {
            Some(transition) => self.draft.probe(transition, brief(self.draft.sources.slice(span)), span, inner),
            None => inner,
        };
    }
}

fn conjunct(text: &str) -> String {
    if text.split(' ').any(|word| word.eq_ignore_ascii_case("or")) { format!("({text})") } else { text.to_owned() }
}
