//! Works the W3C algorithm out for one chart.
//!
//! What the algorithm computes from the document is computed here: which transitions an event can select, which
//! of them conflict, and what each leaves and enters. A chart gets only the queues and loops that it can use.

mod actions;
mod captions;
mod entering;
mod event_queues;
mod faults;
mod leaving;
mod outline;
mod queue;
mod sends;
mod step;
mod tick;
mod timers;
mod values;

use rustc_hash::FxHashMap;
use tickchart_program::{Block, Expr, Program, RegisterId, StateId, Stmt, TransitionId, Type};

use super::events::Events;
use super::expression::{Expression, Function, Kind};
use super::model::{Chart, Place, Target};
use super::types::Types;
use crate::draft::{Draft, set};
use crate::report::Report;
use crate::{Diagnostic, Sources, Span};

/// The code of a transition, in the pieces that a microstep runs at different times.
#[derive(Clone, Default)]
struct Pieces {
    /// What must run before the guard.
    prelude: Block,
    guard: Option<Expr>,
    exits: Block,
    effects: Block,
    entries: Block,
}

/// What can enable an eventless transition, apart from entering its source.
#[derive(Default)]
struct Watched {
    data: Vec<bool>,
    states: bool,
    events: bool,
}

struct Lowerer<'a> {
    chart: &'a Chart,
    types: &'a Types,
    events: &'a Events,
    draft: Draft<'a>,
    report: &'a mut Report,
    /// The register of each datum.
    data: Vec<RegisterId>,
    random: Option<RegisterId>,
    /// For each transition, one for each of its targets.
    edges: Vec<Vec<TransitionId>>,
    queues: event_queues::Queues,
    /// True while an eventless transition may be enabled; `None` if the chart has none.
    is_unsettled: Option<RegisterId>,
    watched: Watched,
    /// For each state.
    exits: Vec<leaving::ExitCode>,
    /// The code that leaves a state, and those around it up to and including another.
    ascents: FxHashMap<(usize, usize), Block>,
    histories: leaving::Histories,
    entries: entering::Entries,
    /// The code that enters a state and goes on to some targets.
    descents: FxHashMap<(usize, Vec<Target>), Block>,
    pieces: Vec<Pieces>,
}

pub fn lower(chart: &Chart, types: &Types, events: &Events, sources: &Sources, report: &mut Report) -> Option<Program> {
    let mut draft = Draft::new(chart.states[0].span.file, sources, crate::xml::FORMER_NAME_SYNTAX);
    outline::add_states(chart, &mut draft);
    let (data, edges) = (outline::add_data(chart, types, &mut draft), outline::add_transitions(chart, &mut draft));
    let has_eventless = chart.transitions.iter().any(|transition| transition.descriptors.is_empty());
    let mut lowerer = Lowerer {
        chart,
        types,
        events,
        data,
        edges,
        random: None,
        queues: event_queues::Queues::new(chart, types, events, &mut draft),
        is_unsettled: has_eventless.then(|| draft.builder.temporary(Type::Bool)),
        watched: watched(chart),
        exits: Vec::new(),
        ascents: FxHashMap::default(),
        histories: leaving::Histories::new(chart, &mut draft),
        entries: entering::Entries::default(),
        descents: FxHashMap::default(),
        pieces: Vec::new(),
        draft,
        report,
    };
    lowerer.add_signals();
    let former_events = outline::former_events(chart);
    lowerer.draft.add_former_names(former_events.iter().map(|(name, former)| (&**name, &**former)), true);
    let (init, first_values) = lowerer.initial_values();
    let init = lowerer.draft.builder.routine("first values", init);
    lowerer.add_state_routines(first_values);
    lowerer.pieces = (0..chart.transitions.len()).map(|transition| lowerer.transition(transition)).collect();
    let (start, tick) = lowerer.start_and_tick();
    let mut program = lowerer.draft.finish(start, tick, lowerer.report)?;
    program.routines[program.entry_points.init.index()].body.push(Stmt::Run(init));
    Some(program)
}

fn watched(chart: &Chart) -> Watched {
    let mut watched = Watched { data: vec![false; chart.data.len()], ..Watched::default() };
    let eventless = chart.transitions.iter().filter(|transition| transition.descriptors.is_empty());
    for condition in eventless.filter_map(|transition| transition.condition.as_ref()) {
        condition.visit(&mut |part| match part.kind {
            Kind::Data(data) => watched.data[data] = true,
            Kind::In(_) => watched.states = true,
            Kind::Field(_) | Kind::EventName | Kind::EventIs(_) | Kind::Call(Function::Random, _) => {
                watched.events = true;
            }
            _ => {}
        });
    }
    watched
}

impl Lowerer<'_> {
    fn error(&mut self, code: &'static str, message: impl Into<String>, span: Span, help: &str) {
        self.report.push(Diagnostic::error(code, message, span).help(help));
    }

    fn temporary(&mut self, ty: Type) -> RegisterId {
        self.draft.builder.temporary(ty)
    }

    fn shared(&mut self, verb: &str, state: usize, body: Block) -> Block {
        self.draft.shared(verb, StateId::new(state), body)
    }

    /// Whether the chart will be refused for its size, so that its code no longer matters.
    fn is_too_large(&self) -> bool {
        self.draft.excess().is_some()
    }

    /// Has the eventless transitions tried again, if that `is_needed`.
    fn unsettle(&self, is_needed: bool) -> Block {
        self.is_unsettled.filter(|_| is_needed).map(|flag| set(flag, true)).into_iter().collect()
    }

    /// The code that gives data the values that all instances share, and the code for those that are drawn by lot.
    fn initial_values(&mut self) -> (Block, Block) {
        let chart = self.chart;
        let (mut shared, mut own, mut is_own) = (Block::new(), Block::new(), vec![false; chart.data.len()]);
        let is_early = |data: &usize| !chart.binds_late || chart.states[0].data.contains(data);
        for data in (0..chart.data.len()).filter(is_early) {
            let Some(value) = &chart.data[data].value else { continue };
            let mut differs = false;
            value.visit(&mut |part: &Expression| {
                differs |= matches!(part.kind, Kind::Call(Function::Random, _))
                    || matches!(part.kind, Kind::Data(other) if is_own[other]);
            });
            is_own[data] = differs;
            self.assign(data, value, if differs { &mut own } else { &mut shared });
        }
        (shared, own)
    }

    fn transition(&mut self, index: usize) -> Pieces {
        let (chart, transition) = (self.chart, &self.chart.transitions[index]);
        let mut prelude = Block::new();
        let guard = transition.condition.as_ref().map(|it| self.guard(it, self.edges[index][0], &mut prelude));
        let marks = self.edges[index].iter().map(|edge| Stmt::Mark(tickchart_program::Mark::Taken(*edge)));
        let mut effects: Block = marks.collect();
        effects.extend(self.actions(&transition.route.actions, Place::Transition(index)));
        let effects = self.shared("go from", transition.source, effects);
        let Some(domain) = transition.domain else { return Pieces { prelude, guard, effects, ..Pieces::default() } };
        let exits = match transition.source {
            source if source == domain => self.exits[domain].inside.clone(),
            source => self.ascend(source, chart.child_towards(domain, source)),
        };
        let entries = self.inside(domain, &transition.route.targets, false);
        Pieces { prelude, guard, exits, effects, entries: self.shared("arrive in", domain, entries) }
    }
}
