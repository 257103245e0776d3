//! Random documents. Each leaves some features out, since the compiler makes other code when it can.

use fastrand::Rng;
use tickchart_test_support::random::Choose;

use super::document::{Action, Condition, Document, Kind, Node, Transition, VARIABLES};

pub const EVENTS: [&str; 6] = ["a", "a.x", "b", "c", "d.y", "e"];

struct Generator {
    rng: Rng,
    document: Document,
    logs: f64,
    /// The chance, in percent, of each feature.
    parallel: usize,
    history: usize,
    eventless: usize,
    targetless: usize,
    acting: usize,
    sending: usize,
    reading_events: usize,
    /// Whether each delayed send is cancelled when its state is left.
    has_tidy_timers: bool,
    /// The state that has many children, if any.
    wide: Option<usize>,
}

pub fn generate(seed: u64) -> Document {
    generate_with(seed, None)
}

/// One whose first state has so many children that their code is shared.
pub fn generate_wide(seed: u64) -> Document {
    generate_with(seed, Some(1))
}

fn generate_with(seed: u64, wide: Option<usize>) -> Document {
    let mut rng = Rng::with_seed(seed);
    let [parallel, history, eventless, targetless, acting, sending, reading_events] =
        [[0, 30, 60], [0, 30, 60], [0, 10, 25], [0, 15, 30], [0, 30, 70], [0, 20, 40], [0, 0, 25]]
            .map(|it| rng.pick(&it));
    let (has_tidy_timers, document) = (rng.percent(40), Document(Vec::new()));
    let mut generator = Generator {
        rng,
        document,
        logs: 0.0,
        parallel,
        history,
        eventless,
        targetless,
        acting,
        sending,
        reading_events,
        has_tidy_timers,
        wide,
    };
    generator.add(None, Kind::State, 0);
    (0..generator.document.0.len()).for_each(|node| generator.fill(node));
    generator.document
}

impl Generator {
    fn add(&mut self, parent: Option<usize>, kind: Kind, depth: usize) -> usize {
        let index = self.document.0.len();
        self.document.0.push(Node { kind, parent, ..Node::default() });
        let (is_wide, most) = (self.wide == Some(index), if self.wide.is_some() { 120 } else { 24 });
        let is_leaf = !is_wide && (depth > 3 || index > most || self.rng.percent(20 * depth));
        if !matches!(kind, Kind::State | Kind::Parallel) || is_leaf && kind == Kind::State {
            return index;
        }
        while parent.is_some() && self.document.0[index].histories.len() < 2 && self.rng.percent(self.history) {
            let kind = self.rng.pick(&[Kind::ShallowHistory, Kind::DeepHistory]);
            let history = self.add(Some(index), kind, depth);
            self.document.0[index].histories.push(history);
        }
        for position in 0..if is_wide { self.rng.usize(17..=24) } else { self.rng.usize(2..=3) } {
            let kind = match () {
                () if self.wide == Some(self.document.0.len()) && self.rng.percent(80) => Kind::Parallel,
                () if depth < 3 && self.rng.percent(self.parallel) => Kind::Parallel,
                () if kind == Kind::State && position > 0 && self.rng.percent(4 + 12 * depth) => Kind::Final,
                () => Kind::State,
            };
            let child = self.add(Some(index), kind, depth + 1);
            self.document.0[index].children.push(child);
        }
        index
    }

    /// A target somewhere inside `node`, or several in different regions.
    fn inside(&mut self, node: usize, may_resume: bool) -> Vec<usize> {
        let Node { kind, children, histories, .. } = &self.document.0[node];
        if may_resume && !histories.is_empty() && self.rng.percent(50) {
            return vec![self.rng.pick(histories)];
        }
        let chosen = match kind {
            Kind::Parallel if self.rng.percent(40) => children.clone(),
            _ => vec![self.rng.pick(children)],
        };
        chosen.into_iter().flat_map(|child| self.at_or_inside(child)).collect()
    }

    fn at_or_inside(&mut self, node: usize) -> Vec<usize> {
        if self.document.0[node].children.is_empty() || self.rng.percent(45) {
            vec![node]
        } else {
            self.inside(node, true)
        }
    }

    fn fill(&mut self, node: usize) {
        let (kind, is_history) = (self.document.0[node].kind, self.document.is_history(node));
        if is_history || self.document.is_compound(node) {
            let targets = self.inside(self.document.0[node].parent.filter(|_| is_history).unwrap_or(node), !is_history);
            let actions = if node == 0 { Vec::new() } else { self.actions(0) };
            self.document.0[node].initial = Transition { source: node, targets, actions, ..Transition::default() };
        }
        if is_history {
            return;
        }
        if node != 0 {
            let (mut on_entry, mut on_exit) = (self.actions(0), self.actions(0));
            if self.has_tidy_timers && self.rng.percent(2 * self.sending) {
                let delay = self.rng.pick(&[0.25, 0.5, 1.0]);
                on_entry.push(self.send(delay, Some(format!("t{node}"))));
                on_exit.push(Action::Cancel(format!("t{node}")));
            }
            (self.document.0[node].on_entry, self.document.0[node].on_exit) = (on_entry, on_exit);
        }
        let count = match kind {
            Kind::Final => 0,
            _ if node == 0 => usize::from(self.rng.percent(15)),
            _ if self.document.0[node].children.is_empty() => self.rng.usize(1..=3),
            _ => self.rng.usize(..3),
        };
        self.document.0[node].transitions = (0..count).map(|_| self.transition(node)).collect();
    }

    fn transition(&mut self, source: usize) -> Transition {
        let is_eventless = self.rng.percent(self.eventless);
        let mut actions = self.actions(0);
        let mut condition = (is_eventless || self.rng.percent(35)).then(|| self.condition());
        if is_eventless && self.rng.percent(75) {
            // Such a transition soon disables itself.
            let variable = self.rng.usize(..VARIABLES);
            condition = Some(Condition::Below(variable, self.rng.usize(1..=3) as f64));
            actions.push(Action::Stir(variable, 1.0));
        }
        let around: Vec<_> = [source].into_iter().chain(self.document.ancestors(source)).collect();
        let around: Vec<_> = around.into_iter().filter(|it| !self.document.0[*it].children.is_empty()).collect();
        let scope = if self.rng.percent(60) { around[0] } else { self.rng.pick(&around) };
        let targets = if self.rng.percent(self.targetless) { Vec::new() } else { self.inside(scope, true) };
        let count = if is_eventless { 0 } else { self.rng.pick(&[1, 1, 1, 2]) };
        let events = (0..count).map(|_| match self.rng.usize(..20) {
            0 => "*".to_owned(),
            1 => "d.*".to_owned(),
            2 => "done".to_owned(),
            3 | 4 => format!("done.state.s{}", self.rng.pick(&around)),
            _ => self.rng.pick(&EVENTS[..4]).to_owned(),
        });
        Transition { source, events: events.collect(), condition, targets, is_internal: self.rng.percent(30), actions }
    }

    fn condition(&mut self) -> Condition {
        if self.rng.percent(self.reading_events) {
            return if self.rng.percent(50) {
                Condition::FieldAbove(2.0)
            } else {
                Condition::NameIs(self.rng.pick(&EVENTS))
            };
        }
        match self.rng.usize(..6) {
            0 => Condition::Not(Box::new(self.condition())),
            1 | 2 => Condition::In(self.rng.usize(1..=self.document.0.len() - 1)),
            _ => Condition::Below(self.rng.usize(..VARIABLES), self.rng.usize(1..=5) as f64),
        }
    }

    fn send(&mut self, delay: f64, id: Option<String>) -> Action {
        Action::Send { event: self.rng.pick(&EVENTS), field: self.rng.usize(..6) as f64, delay, id }
    }

    fn actions(&mut self, depth: usize) -> Vec<Action> {
        let count = if self.rng.percent(self.acting) { self.rng.usize(1..=2) } else { 0 };
        (0..count).map(|_| self.action(depth)).collect()
    }

    fn action(&mut self, depth: usize) -> Action {
        let (variable, id) = (self.rng.usize(..VARIABLES), format!("id{}", self.rng.usize(..2)));
        if self.rng.percent(self.sending) {
            let delay = if self.has_tidy_timers { 0.0 } else { self.rng.pick(&[0.25, 0.5, 0.5, 1.5]) };
            return match self.rng.usize(..if self.has_tidy_timers { 2 } else { 8 }) {
                0 => Action::Raise(self.rng.pick(&EVENTS)),
                1 => self.send(0.0, None),
                2 | 3 => self.send(delay, None),
                4 | 5 => self.send(delay, Some(id)),
                _ => Action::Cancel(id),
            };
        }
        if self.rng.percent(self.reading_events) {
            return if self.rng.percent(50) { Action::KeepField(variable) } else { Action::LogName };
        }
        self.logs += 1.0;
        match self.rng.usize(..6) {
            0 if depth < 2 => Action::If(self.condition(), vec![self.action(depth + 1)], self.actions(depth + 1)),
            1 | 2 => Action::Stir(variable, self.rng.usize(..7) as f64),
            _ => Action::Log(self.logs),
        }
    }
}
