//! Transitions, initial states and the defaults of histories.

use super::Reader;
use super::elements::given;
use crate::scxml::model::{ROOT, Route, StateKind, Target, Transition};
use crate::xml::{Element, Text};
use crate::{Diagnostic, Span, limits};

impl Reader<'_> {
    /// The words of an attribute, each with its own span unless escapes have moved it.
    pub(super) fn words<'t>(&self, list: &'t Text) -> Vec<(&'t str, Span)> {
        let (is_verbatim, mut at) = (self.sources.slice(list.span) == list.text, 0);
        let words = list.text.split_whitespace().map(|word| {
            let start = at + list.text[at..].find(word).unwrap_or(0);
            at = start + word.len();
            let offset = list.span.start as usize;
            (word, if is_verbatim { Span::new(list.span.file, offset + start..offset + at) } else { list.span })
        });
        words.collect()
    }

    /// The states that an attribute names, in document order. They must be able to be active together.
    fn targets(&mut self, list: &Text) -> Vec<Target> {
        let mut named = self.words(list);
        // Some editors allow spaces in an id.
        if self.scope.states.contains_key(list.text.trim()) {
            named = vec![(list.text.trim(), list.span)];
        }
        let mut found = Vec::new();
        for (name, span) in named {
            if !self.report.is_full() {
                found.extend(self.reported(self.scope.state(name, span)).map(|target| (target, name, span)));
            }
        }
        found.sort_by_key(|(target, ..)| (self.chart.anchor(*target), *target));
        found.dedup_by_key(|(target, ..)| *target);
        for [(first, first_name, first_span), (second, second_name, second_span)] in found.array_windows() {
            let (first, second) = (self.chart.anchor(*first), self.chart.anchor(*second));
            let meeting = self.chart.meeting(first, second);
            if meeting == first || !self.chart.is_parallel(meeting) {
                let message = format!("`{first_name}` and `{second_name}` cannot be entered together");
                let help = "several targets must lie in different regions of a `<parallel>`";
                self.report
                    .push(Diagnostic::error("structure", message, *second_span).also(*first_span, "").help(help));
            }
        }
        found.into_iter().map(|(target, ..)| target).collect()
    }

    fn descriptors(&mut self, list: &Text) -> Vec<String> {
        let mut descriptors = Vec::new();
        for (word, span) in self.words(list) {
            let prefix = if word == "*" { "" } else { word.strip_suffix(".*").unwrap_or(word).trim_end_matches('.') };
            if prefix.contains(['*', ',', '|']) {
                let help = "separate events with spaces; `*` stands alone or after a dot, as in `hit.*`";
                self.report.push(Diagnostic::error("name", format!("`{word}` is no event name"), span).help(help));
            }
            descriptors.push(prefix.to_owned());
        }
        descriptors
    }

    pub(super) fn transition(&mut self, element: &Element, source: usize) {
        let actions = self.content(element);
        let [event, condition, target] = ["event", "cond", "target"].map(|name| given(element, name));
        if event.or(condition).or(target).is_none() && !self.report.has_errors() {
            let diagnostic =
                Diagnostic::warning("structure", "this transition has no `event`, `cond` or `target`", element.span);
            self.report.push(diagnostic.help("it is taken again and again, until another transition leaves its state"));
        }
        if self.chart.states[source].transitions.len() == limits::CHAIN {
            let message = format!("this state has more than {} transitions", limits::CHAIN);
            self.report.push(Diagnostic::error("limit", message, element.span));
        }
        if let Some(list) = element.attribute("tickchart:was") {
            match event.map(|event| event.text.split_whitespace().collect::<Vec<_>>()).as_deref() {
                Some([event]) => {
                    let pairs = element.names("tickchart:was").into_iter().map(|former| ((*event).to_owned(), former));
                    self.chart.former_events.extend(pairs);
                }
                _ => self.report.push(
                    Diagnostic::error(
                        "was",
                        "on a transition, this is for the former name of its one event",
                        list.span,
                    )
                    .help("put it on a transition whose `event` is just the new name"),
                ),
            }
        }
        let targets = target.map(|list| self.targets(list)).unwrap_or_default();
        let is_internal = self.choice(element, "type", ["external", "internal"]);
        let chart = &self.chart;
        let holds_all = |state: &usize| !chart.is_parallel(*state) && targets.iter().all(|it| chart.holds(*state, *it));
        let domain = chart.lineage(source).skip(usize::from(!is_internal)).find(holds_all).unwrap_or(ROOT);
        let transition = Transition {
            source,
            descriptors: event.map(|list| self.descriptors(list)).unwrap_or_default(),
            condition: condition.and_then(|condition| self.expression(condition)),
            domain: (!targets.is_empty()).then_some(domain),
            route: Route { targets, actions },
            event_span: event.map_or(element.span, |event| event.span),
            span: element.span,
        };
        self.warn_if_shadowed(&transition);
        self.chart.states[source].transitions.push(self.chart.transitions.len());
        self.chart.transitions.push(transition);
    }

    /// Only the transitions just before are looked at, which keeps this linear.
    fn warn_if_shadowed(&mut self, transition: &Transition) {
        const LOOKED_AT: usize = 16;
        let covers = |wide: &String, narrow: &String| {
            wide.is_empty() || narrow.strip_prefix(wide).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let earlier = self.chart.states[transition.source].transitions.iter().rev().take(LOOKED_AT);
        let winner = earlier.map(|index| &self.chart.transitions[*index]).find(|earlier| {
            let is_covered = |narrow| earlier.descriptors.iter().take(LOOKED_AT).any(|wide| covers(wide, narrow));
            earlier.condition.is_none()
                && earlier.descriptors.is_empty() == transition.descriptors.is_empty()
                && transition.descriptors.iter().all(is_covered)
        });
        if let Some(winner) = winner.filter(|_| !self.report.has_errors()) {
            let diagnostic = Diagnostic::warning("unreachable", "this transition is never taken", transition.span);
            let help = "the first transition that matches wins, so put the special case first";
            self.report.push(diagnostic.also(winner.span, "this one comes first and has no `cond`").help(help));
        }
    }

    /// Targets that must lie inside `state`.
    fn inner_targets(&mut self, list: &Text, state: usize) -> Vec<Target> {
        let targets = self.targets(list);
        if !targets.iter().all(|target| self.chart.holds(state, *target)) {
            let message = format!("`{}` is not inside `{}`", list.text.trim(), self.chart.states[state].name);
            self.report.push(Diagnostic::error("structure", message, list.span));
        }
        targets
    }

    /// The one transition in an `<initial>` or a `<history>` of `state`, and the span of its target.
    fn default_route(&mut self, element: &Element, state: usize) -> Option<(Route, Span)> {
        let transitions = self.children(element);
        let mut strays: Vec<Span> = transitions.iter().skip(1).map(|second| second.span).collect();
        let transition = transitions.first()?;
        strays.extend(["event", "cond"].iter().filter_map(|name| Some(given(transition, name)?.span)));
        for span in strays {
            let message = format!("`<{}>` holds one transition, with no `event` and no `cond`", element.name);
            let help = "to choose, go to a state with eventless transitions";
            self.report.push(Diagnostic::error("structure", message, span).help(help));
        }
        let (actions, target) = (self.content(transition), self.required(transition, "target")?);
        Some((Route { targets: self.inner_targets(target, state), actions }, target.span))
    }

    pub(super) fn initial(&mut self, state: usize, elements: &[&Element]) {
        let attribute = given(self.states[state].0, "initial");
        let mut spans = attribute.iter().map(|it| it.span).chain(elements.iter().map(|it| it.span));
        if let (Some(first), Some(second)) = (spans.next(), spans.next()) {
            let message = format!("`{}` says twice where it starts", self.chart.states[state].name);
            self.report.push(Diagnostic::error("structure", message, second).also(first, "the first"));
        }
        if self.chart.states[state].kind != StateKind::Plain {
            return;
        }
        self.chart.states[state].initial = match (elements.first(), attribute) {
            (Some(element), _) => self.default_route(element, state).unwrap_or_default().0,
            (None, Some(list)) => Route { targets: self.inner_targets(list, state), actions: Vec::new() },
            (None, None) => Route::default(),
        };
        if self.chart.states[state].initial.targets.is_empty() {
            self.chart.states[state].initial.targets = self.plain_targets(state);
        }
    }

    /// Where a state starts if nothing says otherwise.
    fn plain_targets(&self, state: usize) -> Vec<Target> {
        let count = if self.chart.is_parallel(state) { usize::MAX } else { 1 };
        self.chart.states[state].children.iter().take(count).map(|child| Target::State(*child)).collect()
    }

    pub(super) fn history_default(&mut self, history: usize) {
        let (element, parent) = (self.histories[history], self.chart.histories[history].parent);
        if self.chart.states[parent].children.is_empty() {
            let message = format!("`{}` has no states inside it to remember", self.chart.states[parent].name);
            self.report.push(Diagnostic::error("structure", message, element.span));
        }
        let route = self.default_route(element, parent);
        let chart = &self.chart;
        let names_sibling = |targets: &[Target]| targets.iter().any(|target| chart.anchor(*target) == parent);
        self.chart.histories[history].default = match route {
            Some((route, span)) if names_sibling(&route.targets) && !self.report.has_errors() => {
                let message = "a history cannot default to a history of the same state";
                return self.report.push(Diagnostic::error("structure", message, span));
            }
            Some((route, _)) => route,
            // The standard asks for a default, but editors do not.
            None => {
                let initial = &chart.states[parent].initial.targets;
                let is_usable = !initial.is_empty() && !names_sibling(initial);
                Route {
                    targets: if is_usable { initial.clone() } else { self.plain_targets(parent) },
                    actions: Vec::new(),
                }
            }
        };
    }
}
