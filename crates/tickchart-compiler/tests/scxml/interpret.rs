//! The algorithm in appendix D of the W3C Recommendation, with sets and lists and nothing worked out ahead.

#[path = "chances.rs"]
mod chances;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::document::{Action, Condition, Document, Kind, Transition, VARIABLES};

/// More rounds in a tick, or more events in a queue, than the tests let a chart have.
pub const ROUNDS: usize = 60;
const WAITING: usize = 30;

#[derive(Clone, Default)]
pub struct Event {
    pub name: String,
    pub field: f64,
}

type States = BTreeSet<usize>;

#[derive(Default)]
struct EntrySet {
    states: States,
    by_default: States,
    /// For a state, the history whose default runs when it is entered.
    history_content: BTreeMap<usize, usize>,
}

pub struct Interpreter<'a> {
    document: &'a Document,
    pub configuration: States,
    pub variables: [f64; VARIABLES],
    pub is_finished: bool,
    /// Whether it went past a limit, after which it says nothing about the real thing.
    pub has_run_wild: bool,
    /// What happened in the last tick.
    pub story: Vec<String>,
    /// What became of the transitions, unless it is `None`.
    pub chances: Option<chances::Notes<'a>>,
    history: BTreeMap<usize, Vec<usize>>,
    internal: VecDeque<Event>,
    external: VecDeque<Event>,
    delayed: Vec<(f64, Option<String>, Event)>,
    event: Event,
    now: f64,
    rounds: usize,
}

fn is_selected_by(transition: &Transition, event: Option<&str>) -> bool {
    let matches = |descriptor: &String, name: &str| {
        let prefix = descriptor.strip_suffix(".*").unwrap_or(descriptor);
        descriptor == "*" || name == prefix || name.starts_with(&format!("{prefix}."))
    };
    event.map_or(transition.events.is_empty(), |name| transition.events.iter().any(|it| matches(it, name)))
}

impl<'a> Interpreter<'a> {
    pub fn new(document: &'a Document) -> Self {
        let (configuration, story, history, internal, external, delayed, event) = Default::default();
        Self {
            document,
            configuration,
            variables: std::array::from_fn(|index| index as f64),
            is_finished: false,
            has_run_wild: false,
            story,
            chances: None,
            history,
            internal,
            external,
            delayed,
            event,
            now: 0.0,
            rounds: 0,
        }
    }

    pub fn tick(&mut self, delta_time: f64, sent: &[Event]) {
        let was_finished = self.is_finished;
        (self.story, self.rounds) = (Vec::new(), 0);
        if self.configuration.is_empty() {
            self.enter_states(&[&self.document.0[0].initial]);
            self.run();
        }
        let end = self.now + delta_time;
        self.now = end;
        self.run();
        while self.is_running()
            && let Some(first) =
                (0..self.delayed.len()).min_by(|a, b| self.delayed[*a].0.total_cmp(&self.delayed[*b].0))
            && self.delayed[first].0 <= end
        {
            let (due, _, event) = self.delayed.remove(first);
            self.now = due;
            self.external.push_back(event);
            self.run();
        }
        self.now = end;
        for event in sent {
            self.external.push_back(event.clone());
            self.run();
        }
        if self.is_finished && !was_finished {
            self.execute(&self.document.0[*self.configuration.first().unwrap()].on_exit);
        }
    }

    fn is_running(&self) -> bool {
        !self.is_finished && !self.has_run_wild
    }

    fn run(&mut self) {
        while self.is_running() {
            self.rounds += 1;
            self.has_run_wild |= self.rounds > ROUNDS;
            let mut enabled = self.select(None);
            chances::note(self, None, &enabled);
            if enabled.is_empty() {
                let Some(event) = self.internal.pop_front().or_else(|| self.external.pop_front()) else { break };
                self.event = event.clone();
                enabled = self.select(Some(&event.name));
                chances::note(self, Some(&event.name), &enabled);
            }
            self.microstep(&enabled);
        }
    }

    fn select(&self, event: Option<&str>) -> Vec<&'a Transition> {
        let (document, mut enabled) = (self.document, Vec::<&Transition>::new());
        for state in self.configuration.iter().filter(|state| document.0[**state].children.is_empty()) {
            let lineage = [*state].into_iter().chain(document.ancestors(*state));
            let found = lineage.flat_map(|state| &document.0[state].transitions).find(|it| {
                is_selected_by(it, event) && it.condition.as_ref().is_none_or(|condition| self.holds(condition))
            });
            enabled.extend(found.filter(|found| !enabled.iter().any(|known| std::ptr::eq(*known, *found))));
        }
        let mut filtered: Vec<&Transition> = Vec::new();
        for first in enabled {
            let conflicts = |second: &&Transition| !self.exit_set(&[first]).is_disjoint(&self.exit_set(&[second]));
            if filtered.iter().copied().filter(conflicts).all(|it| document.is_descendant(first.source, it.source)) {
                filtered.retain(|second| !conflicts(second));
                filtered.push(first);
            }
        }
        filtered
    }

    /// This goes by a history itself. Going by the states that it remembers, as the standard does, can enter a state
    /// that is still active.
    fn domain(&self, transition: &Transition) -> Option<usize> {
        let document = self.document;
        let holds_all = |state: &usize| {
            document.is_compound(*state) && transition.targets.iter().all(|it| document.is_descendant(*it, *state))
        };
        let own = transition.is_internal.then_some(transition.source);
        let domain = own.into_iter().chain(document.ancestors(transition.source)).find(holds_all);
        (!transition.targets.is_empty()).then_some(domain.unwrap_or(0))
    }

    fn exit_set(&self, transitions: &[&Transition]) -> States {
        let domains: Vec<_> = transitions.iter().filter_map(|transition| self.domain(transition)).collect();
        let is_left = |state: &usize| domains.iter().any(|domain| self.document.is_descendant(*state, *domain));
        self.configuration.iter().copied().filter(is_left).collect()
    }

    fn microstep(&mut self, transitions: &[&'a Transition]) {
        let (document, leaving) = (self.document, self.exit_set(transitions));
        for (state, history) in leaving.iter().flat_map(|it| document.0[*it].histories.iter().map(move |h| (*it, *h))) {
            let is_kept = |active: &usize| match document.0[history].kind {
                Kind::DeepHistory => document.0[*active].children.is_empty() && document.is_descendant(*active, state),
                _ => document.0[*active].parent == Some(state),
            };
            self.history.insert(history, self.configuration.iter().copied().filter(is_kept).collect());
        }
        for state in leaving.iter().rev() {
            self.execute(&document.0[*state].on_exit);
            self.configuration.remove(state);
            self.story.push(format!("exit s{state}"));
        }
        for transition in transitions {
            self.story.extend(vec![format!("from s{}", transition.source); transition.targets.len().max(1)]);
            self.execute(&transition.actions);
        }
        self.enter_states(transitions);
    }

    fn enter_states(&mut self, transitions: &[&Transition]) {
        let (document, mut set) = (self.document, EntrySet::default());
        for transition in transitions {
            transition.targets.iter().for_each(|target| self.add_descendants(*target, &mut set));
            for target in self.effective_targets(&transition.targets) {
                self.add_ancestors(target, self.domain(transition).unwrap(), &mut set);
            }
        }
        for state in &set.states {
            let node = &document.0[*state];
            assert!(self.configuration.insert(*state));
            self.story.push(format!("enter s{state}"));
            self.execute(&node.on_entry);
            if set.by_default.contains(state) {
                self.execute(&node.initial.actions);
            }
            if let Some(history) = set.history_content.get(state) {
                self.execute(&document.0[*history].initial.actions);
            }
            if node.kind == Kind::Final {
                self.reach_final(node.parent.unwrap());
            }
        }
    }

    fn reach_final(&mut self, parent: usize) {
        let Some(grandparent) = self.document.0[parent].parent else { return self.is_finished = true };
        self.raise(&format!("done.state.s{parent}"));
        if self.document.0[grandparent].kind == Kind::Parallel && self.is_in_final_state(grandparent) {
            self.raise(&format!("done.state.s{grandparent}"));
        }
    }

    fn is_in_final_state(&self, state: usize) -> bool {
        let mut children = self.document.0[state].children.iter();
        match self.document.0[state].kind {
            Kind::Parallel => children.all(|child| self.is_in_final_state(*child)),
            _ => children.any(|it| self.document.0[*it].kind == Kind::Final && self.configuration.contains(it)),
        }
    }

    fn effective_targets(&self, targets: &[usize]) -> Vec<usize> {
        let of_one = |target: &usize| match self.history.get(target) {
            Some(remembered) => remembered.clone(),
            None if self.document.is_history(*target) => {
                self.effective_targets(&self.document.0[*target].initial.targets)
            }
            None => vec![*target],
        };
        targets.iter().flat_map(of_one).collect()
    }

    fn add_descendants(&self, state: usize, set: &mut EntrySet) {
        let node = &self.document.0[state];
        let (targets, scope) = if !self.document.is_history(state) {
            set.states.insert(state);
            set.by_default.insert(state);
            self.add_regions(state, set);
            (&node.initial.targets, state)
        } else if let Some(remembered) = self.history.get(&state) {
            (remembered, node.parent.unwrap())
        } else {
            set.history_content.insert(node.parent.unwrap(), state);
            (&node.initial.targets, node.parent.unwrap())
        };
        targets.iter().for_each(|target| self.add_descendants(*target, set));
        targets.iter().for_each(|target| self.add_ancestors(*target, scope, set));
    }

    fn add_ancestors(&self, state: usize, scope: usize, set: &mut EntrySet) {
        for ancestor in self.document.ancestors(state).take_while(|ancestor| *ancestor != scope) {
            set.states.insert(ancestor);
            self.add_regions(ancestor, set);
        }
    }

    fn add_regions(&self, state: usize, set: &mut EntrySet) {
        let node = &self.document.0[state];
        for child in node.children.iter().filter(|_| node.kind == Kind::Parallel) {
            if !set.states.iter().any(|entered| self.document.is_descendant(*entered, *child)) {
                self.add_descendants(*child, set);
            }
        }
    }

    fn holds(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Below(variable, bound) => self.variables[*variable] < *bound,
            Condition::In(state) => self.configuration.contains(state),
            Condition::FieldAbove(bound) => self.event.field > *bound,
            Condition::NameIs(name) => self.event.name == *name,
            Condition::Not(inner) => !self.holds(inner),
        }
    }

    fn raise(&mut self, name: &str) {
        self.internal.push_back(Event { name: name.to_owned(), field: 0.0 });
    }

    fn execute(&mut self, actions: &[Action]) {
        for action in actions {
            match action {
                Action::Log(number) => self.story.push(format!("log {number}")),
                Action::LogName => self.story.push(format!("log {}", self.event.name)),
                Action::Stir(index, step) => self.variables[*index] = (self.variables[*index] * 3.0 + step) % 7.0,
                Action::KeepField(index) => self.variables[*index] = self.event.field,
                Action::Raise(name) => self.raise(name),
                Action::Send { event, field, delay, id } => {
                    let event = Event { name: (*event).to_owned(), field: *field };
                    match *delay > 0.0 {
                        true => self.delayed.push((self.now + delay, id.clone(), event)),
                        false => self.external.push_back(event),
                    }
                }
                Action::Cancel(id) => self.delayed.retain(|(_, known, _)| known.as_ref() != Some(id)),
                Action::If(test, then, otherwise) => self.execute(if self.holds(test) { then } else { otherwise }),
            }
            self.has_run_wild |= self.internal.len().max(self.external.len()).max(self.delayed.len()) > WAITING;
        }
    }
}
