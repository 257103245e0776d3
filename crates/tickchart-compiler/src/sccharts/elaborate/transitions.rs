//! A state's transitions.

use rustc_hash::FxHashMap;
use tickchart_program::{Expr, Role, StateId, Stmt, Transition, TransitionId, TransitionKind, Type};

use super::{Elaborator, Site, SiteKind};
use crate::sccharts::model::{self, Arrival, Computed};
use crate::sccharts::syntax::ast::{self, Deferral, Delay, Name};
use crate::suggest::{closest, listing};
use crate::{Diagnostic, Span};

fn is_immediate(state: &ast::State, transition: &ast::Transition) -> bool {
    let is_plain_join = transition.kind == TransitionKind::Join && transition.trigger.is_none();
    state.flags.connector
        || transition.delay == Delay::Immediate
        || (is_plain_join && transition.delay == Delay::Unstated)
}

impl<'a> Elaborator<'a> {
    pub(super) fn transitions(
        &mut self,
        source: StateId,
        state: &'a ast::State,
        siblings: &FxHashMap<&'a str, StateId>,
    ) {
        if state.flags.connector && state.transitions.is_empty() && self.library.is_whole() {
            let diagnostic = Diagnostic::error("connector", "this connector leads nowhere", state.name.span);
            self.report.push(diagnostic.help("give it transitions, or make it an ordinary state"));
        }
        self.check_priorities(source, state);
        for transition in &state.transitions {
            if self.proceed(transition.span).is_some() && self.transition(source, state, transition, siblings).is_none()
            {
                self.behaviour(source).is_broken = true;
            }
        }
    }

    fn transition(
        &mut self,
        source: StateId,
        state: &ast::State,
        written: &'a ast::Transition,
        siblings: &FxHashMap<&'a str, StateId>,
    ) -> Option<()> {
        let target = siblings
            .get(written.target.text.as_str())
            .copied()
            .or_else(|| self.unknown_target(&written.target, siblings));
        let is_immediate = is_immediate(state, written);
        let id = target
            .filter(|_| !state.flags.hidden)
            .map(|target| self.outline_transition(source, target, written, is_immediate));
        let thread = self.behaviour(source).thread;
        let site = |kind: SiteKind| Site { state: source, kind, transition: id };
        let trigger: Option<Option<Computed>> = written.trigger.as_ref().map(|ast::Trigger { condition, .. }| {
            self.at(site(SiteKind::Trigger), thread, |this| {
                this.computed(condition.span, |this, code| this.condition(condition, code))
            })
        });
        let effects = self
            .at(site(SiteKind::Effect), thread, |this| this.code(|this, code| this.effects(&written.effects, code)));
        let trigger = match trigger {
            Some(trigger) => Some(trigger?),
            None => None,
        };
        let count = match written.trigger.as_ref().and_then(|trigger| trigger.count) {
            None | Some((1, _)) => None,
            Some((count, span)) => Some(self.counter(source, count, span, &written.target)?),
        };
        let (span, kind, arrival) =
            (written.span, written.kind, Arrival { history: written.history, deferral: written.deferral });
        let transition =
            model::Transition { id, span, kind, is_immediate, trigger, count, effects, target: target?, arrival };
        self.behaviour(source).transitions.push(transition);
        Some(())
    }

    fn counter(
        &mut self,
        source: StateId,
        count: i64,
        span: Span,
        target: &Name,
    ) -> Option<(tickchart_program::RegisterId, i32)> {
        let Some(count) = i32::try_from(count).ok().filter(|count| *count > 0) else {
            let diagnostic = Diagnostic::error("count-delay", "a count delay is from 1 to 2147483647", span);
            return self.fail(diagnostic.help("`if 3 hit` waits for the third tick with `hit`"));
        };
        let counter = self.hidden_register(source, ["count to ", &target.text], Type::Int, Role::Data);
        self.on_entry(source, vec![Stmt::Assign(counter, Expr::int(0))]);
        Some((counter, count))
    }

    fn outline_transition(
        &mut self,
        source: StateId,
        target: StateId,
        written: &ast::Transition,
        is_immediate: bool,
    ) -> TransitionId {
        let trigger = written
            .trigger
            .as_ref()
            .map(|trigger| trigger.count.map_or(trigger.condition.span, |(_, count)| count.to(trigger.condition.span)));
        let effects = written.effects.first().zip(written.effects.last()).map(|(first, last)| first.span.to(last.span));
        self.builder.spend(4 + written.label.as_ref().map_or(0, |label| label.len() >> 4));
        let transition = Transition {
            source,
            target,
            kind: written.kind,
            history: written.history,
            is_immediate,
            is_deferred: written.deferral != Deferral::None,
            trigger: trigger.map_or(String::new(), |span| self.text(span)),
            effects: effects.map_or(String::new(), |span| self.text(span)),
            label: written.label.clone(),
            location: self.location(written.span),
            count: written.trigger.as_ref().and_then(|it| u32::try_from(it.count?.0).ok()).filter(|count| *count > 1),
            ..Transition::default()
        };
        self.outline().transitions.push(transition);
        TransitionId::new(self.outline().transitions.len() - 1)
    }

    fn unknown_target(&mut self, target: &Name, siblings: &FxHashMap<&'a str, StateId>) -> Option<StateId> {
        if self.library.has_lost(&target.text) || self.report.has("unknown-state", target.span) {
            return None;
        }
        let diagnostic = Diagnostic::error(
            "unknown-state",
            format!("there is no state `{}` in this region", target.text),
            target.span,
        );
        let elsewhere = self.builder.program.outline.states.iter().skip(1).position(|state| state.name == target.text);
        let mut names: Vec<&str> = siblings.keys().copied().collect();
        names.sort_unstable_by_key(|name| siblings[name]);
        self.fail(match (elsewhere, closest(&target.text, names.iter().copied())) {
            (Some(index), _) => diagnostic
                .also(self.model.states[index + 1].span, "this one is in another region")
                .help(
                    "a transition stays in its region; to leave the state around it, put the transition on that state",
                )
                .help("or end in a `final state`, and give the outer state a `join to`"),
            (None, Some(near)) => diagnostic.help(format!("did you mean `{near}`?")),
            (None, None) => diagnostic.help(format!("add `state {}`, or go to one of {}", target.text, listing(names))),
        })
    }

    fn check_priorities(&mut self, source: StateId, state: &'a ast::State) {
        let mut weak: Option<Span> = None;
        // The transitions so far that leave nothing for later ones with the same trigger, or with any.
        let mut winners: FxHashMap<(Option<&str>, bool), &ast::Transition> = FxHashMap::default();
        for transition in &state.transitions {
            match (transition.kind, weak) {
                (TransitionKind::Abort, Some(weak)) => self.report.push(
                    Diagnostic::error(
                        "abort-order",
                        "`abort to` must come before `go to` and `join to`",
                        transition.kind_span,
                    )
                    .also(weak, "it is written after this")
                    .help("move it up: an abort is decided before the state's inside runs, the others afterwards"),
                ),
                (TransitionKind::Abort, None) => self.warn_if_suspended(source, transition),
                _ => weak = weak.or(Some(transition.kind_span)),
            }
            let condition = transition
                .trigger
                .as_ref()
                .map(|trigger| self.sources.slice(trigger.condition.bare().span))
                .filter(|text| *text != "true");
            let is_join = transition.kind == TransitionKind::Join;
            let rivals = [(None, false), (condition, false), (None, is_join), (condition, is_join)];
            let is_live_whenever =
                |winner: &&&ast::Transition| is_immediate(state, winner) || !is_immediate(state, transition);
            if let Some(winner) = rivals.iter().filter_map(|key| winners.get(key)).find(is_live_whenever) {
                let diagnostic =
                    Diagnostic::warning("never-taken", "this transition can never be taken", transition.span)
                        .also(winner.span, "this one comes first, and is taken whenever that one could be");
                self.report.push(
                    diagnostic.help("the first transition that can be taken wins; put the more special one first"),
                );
            }
            // A call may answer differently each time, and an abort sees values from before the inside ran.
            let is_repeatable = condition.is_none_or(|text| {
                !text.contains(['(', '`']) && !text.contains("random") && transition.kind != TransitionKind::Abort
            });
            if is_repeatable && transition.trigger.as_ref().is_none_or(|trigger| trigger.count.is_none()) {
                winners.entry((condition, is_join)).or_insert(transition);
            }
        }
    }

    fn warn_if_suspended(&mut self, source: StateId, abort: &ast::Transition) {
        if let Some(suspend) = self.model.states[source.index()].suspends.iter().find(|suspend| !suspend.is_weak) {
            let diagnostic = Diagnostic::warning(
                "suspend-blocks",
                "this abort cannot be taken while its state is suspended",
                abort.span,
            )
            .also(suspend.trigger.span, "while this holds, the state's own transitions wait too");
            self.report.push(
                diagnostic.help("to suspend only the inside, move the `suspend` into a `region { … }` of the state"),
            );
        }
    }
}
