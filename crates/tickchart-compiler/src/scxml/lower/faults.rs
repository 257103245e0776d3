//! Finds the states that a fault should name.

use tickchart_program::{Block, FaultId, FaultKind, Stmt};

use super::Lowerer;
use super::outline::{child_register, is_active, number};
use crate::draft::{branch, brief, switch, when};
use crate::scxml::events::EventSet;
use crate::scxml::model::{Chart, Destination, Place, ROOT, Target, done_event};

/// The most states that one message lists.
const LISTED: usize = 8;

/// Which nodes lie on a cycle, or between two.
fn near_cycles(count: usize, edges: &[(usize, usize)]) -> Vec<bool> {
    let mut remains = vec![true; count];
    for is_reversed in [false, true] {
        let (mut successors, mut incoming) = (vec![Vec::new(); count], vec![0_usize; count]);
        for (from, to) in edges.iter().map(|(a, b)| if is_reversed { (*b, *a) } else { (*a, *b) }) {
            successors[from].push(to);
            incoming[to] += 1;
        }
        let mut free: Vec<_> = (0..count).filter(|node| incoming[*node] == 0).collect();
        while let Some(node) = free.pop() {
            remains[node] = false;
            for next in &successors[node] {
                incoming[*next] -= 1;
                free.extend((incoming[*next] == 0).then_some(*next));
            }
        }
    }
    remains
}

/// From each state to those that entering it, or one of these transitions of it, may make react again.
fn edges(chart: &Chart, transitions: &[usize]) -> Vec<(usize, usize)> {
    let mut edges = Vec::new();
    // The second half of the nodes stands for entering a state, and the first for reacting in it.
    let entering = |state: usize| chart.states.len() + state;
    for (index, state) in chart.states.iter().enumerate() {
        edges.push((entering(index), index));
        let is_open = chart.is_parallel(index) || !state.histories.is_empty();
        let initial = state.initial.targets.iter().map(|target| chart.anchor(*target)).filter(|it| *it != index);
        let inner = initial.chain(state.children.iter().copied().filter(|_| is_open));
        edges.extend(inner.map(|inner| (entering(index), entering(inner))));
    }
    for transition in transitions.iter().map(|it| &chart.transitions[*it]) {
        let (source, ends) = (transition.source, transition.route.targets.iter().map(|it: &Target| chart.anchor(*it)));
        let Some(domain) = transition.domain.filter(|domain| *domain != source) else {
            edges.push((source, source));
            continue;
        };
        for end in ends {
            edges.push((source, entering(end)));
            let passed = chart.lineage(end).take_while(|state| *state != domain).take(LISTED);
            edges.extend(passed.map(|state| (source, state)));
        }
    }
    edges
}

impl Lowerer<'_> {
    fn quoted(&self, state: usize) -> String {
        format!("`{}`", brief(&self.chart.states[state].name))
    }

    /// Where an action runs, as a part of a sentence.
    pub(super) fn site(&self, place: Place) -> String {
        match place {
            Place::Entry(state) => format!("on entering {}", self.quoted(state)),
            Place::Exit(state) => format!("on leaving {}", self.quoted(state)),
            Place::Transition(index) => {
                let transition = &self.chart.transitions[index];
                let target = transition.route.targets.first().map(|it| self.quoted(self.chart.anchor(*it)));
                let target = target.map(|name| format!(" to {name}")).unwrap_or_default();
                format!("in a transition from {}{target}", self.quoted(transition.source))
            }
            Place::Elsewhere => format!("in {}", self.quoted(ROOT)),
        }
    }

    /// The transitions that need nothing from the host.
    fn self_driven(&self) -> Vec<usize> {
        let (chart, events) = (self.chart, self.events);
        let own = chart.sends().filter(|send| send.destination != Destination::Host).map(|send| {
            send.event.literal().map_or(events.all(), |name| events.number(name).map_or(0..0, |it| it..it + 1))
        });
        let joins = (0..chart.states.len()).filter(|state| chart.is_parallel(*state));
        let joins = joins.filter_map(|state| events.number(&done_event(&chart.states[state])));
        let own = EventSet::new(own.chain(joins.map(|it| it..it + 1)));
        let is_driven = |index: &usize| {
            chart.transitions[*index].descriptors.is_empty() || events.matches[*index].iter().any(|it| own.contains(it))
        };
        (0..chart.transitions.len()).filter(is_driven).collect()
    }

    /// The fault of a tick that does not end. If it cannot list all suspects, the code names those that are active.
    pub(super) fn loop_faults(&mut self) -> (FaultId, Block) {
        let (chart, mut suspects) = (self.chart, self.self_driven());
        let loops = near_cycles(2 * chart.states.len(), &edges(chart, &suspects));
        if suspects.iter().any(|it| loops[chart.transitions[*it].source]) {
            suspects.retain(|it| loops[chart.transitions[*it].source]);
        }
        suspects.dedup_by_key(|it| chart.transitions[*it].source);
        let names: Vec<_> = suspects.iter().take(LISTED).map(|it| self.quoted(chart.transitions[*it].source)).collect();
        let mut message = "the chart did not come to rest in this tick".to_owned();
        if !names.is_empty() {
            let more = if suspects.len() > LISTED { " or others" } else { "" };
            message += &format!("; it goes round in {}{more}", names.join(", "));
        }
        let span = suspects.first().map_or(chart.states[ROOT].span, |it| chart.transitions[*it].span);
        let (fault, mut details) = (self.draft.fault(FaultKind::RunawayLoop, message, span), Block::new());
        for transition in suspects.iter().filter(|_| suspects.len() > LISTED).map(|it| &chart.transitions[*it]) {
            let message = format!("the chart was cut short in {}", self.quoted(transition.source));
            let detail = self.draft.fault(FaultKind::RunawayLoop, message, transition.span);
            details.extend(when(is_active(&self.draft, transition.source), vec![Stmt::Fault(detail)]));
        }
        (fault, details)
    }

    /// Raises the fault of an event from the host that finds no room.
    pub(super) fn inbox_faults(&mut self) -> Block {
        let (unstarted, started) = (self.inbox_fault(ROOT, "before the start of"), self.inbox_faults_in(ROOT));
        let code = branch(crate::fold::equals(child_register(&self.draft, ROOT), 0), unstarted, started);
        self.shared("refuse an event in", ROOT, code)
    }

    fn inbox_faults_in(&mut self, state: usize) -> Block {
        let children = &self.chart.states[state].children;
        if children.is_empty() || self.chart.is_parallel(state) {
            return self.inbox_fault(state, "in");
        }
        let cases: Vec<_> = children.iter().map(|it| (number(&self.draft, *it), self.inbox_faults_in(*it))).collect();
        switch(child_register(&self.draft, state), cases)
    }

    fn inbox_fault(&mut self, state: usize, preposition: &str) -> Block {
        let (name, limit) = (self.quoted(state), self.chart.queue_capacity);
        let message = format!("an event was dropped {preposition} {name}: the game had sent {limit} for this tick");
        vec![Stmt::Fault(self.draft.fault(FaultKind::QueueFull, message, self.chart.states[state].span))]
    }
}
