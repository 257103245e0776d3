//! The tick that enters a state.

use tickchart_program::{Expr, History, Mark, Phase, RegionId, StateId, Stmt};

use super::{Part, Reactions};
use crate::flow::NodeId;
use crate::sccharts::model::{Arrival, Ticks};
use crate::sccharts::syntax::ast::Deferral;

impl Reactions<'_> {
    pub(super) fn enter(&mut self, id: StateId, is_quiet: bool) -> NodeId {
        let (state, behaviour) = (self.state(id), self.behaviour(id));
        let (region, number) = (state.parent, Expr::int(state.number));
        let mut statements: Vec<Stmt> = match region.map(|region| self.region(region)) {
            Some(region) => region
                .history
                .into_iter()
                .chain([region.register])
                .map(|register| Stmt::Assign(register, number.clone()))
                .collect(),
            None => vec![Stmt::Assign(self.builder.program.outline.phase, Expr::int(Phase::Running as i32))],
        };
        statements.extend(self.model.timer(region).map(|timer| self.zero(timer)));
        statements.extend(self.shape.states[id.index()].starts_late.map(|late| self.zero(late)));
        statements.extend((region.is_some() && !state.is_hidden).then_some(Stmt::Mark(Mark::Entered(id))));
        statements.extend(behaviour.clear.iter().cloned());
        let activate = self.change_state(region, statements, id);
        let actions = if is_quiet { &[] } else { &behaviour.entry[..] };
        self.flow.sequence([&[activate], &behaviour.start[..], actions, &behaviour.samples].concat())
    }

    pub(super) fn zero(&self, register: tickchart_program::RegisterId) -> Stmt {
        Stmt::Assign(register, Expr::Constant(self.builder.program.registers[register.index()].ty.zero()))
    }

    pub(super) fn settle(&mut self, state: StateId, arrival: Arrival) -> NodeId {
        let parts = [
            self.part(state, Part::Enter { is_quiet: arrival.deferral != Deferral::None }),
            self.settle_inside(state, arrival),
        ];
        self.flow.sequence(parts)
    }

    pub(super) fn settle_inside(&mut self, state: StateId, arrival: Arrival) -> NodeId {
        self.each_region(state, |this, region| {
            this.choose_start(region, arrival, |this, state, arrival| this.part(state, Part::Settle(arrival)))
        })
    }

    /// Starts a region whose parent is entered by `arrival`: in its initial state, or where it last was.
    fn choose_start(
        &mut self,
        id: RegionId,
        arrival: Arrival,
        start: impl Fn(&mut Self, StateId, Arrival) -> NodeId,
    ) -> NodeId {
        let (initial, history) =
            (self.region(id).initial, self.region(id).history.filter(|_| arrival.history != History::None));
        let at_start =
            self.private(self.shape.regions[id.index()].is_at_start.map(|flag| Stmt::Assign(flag, Expr::bool(true))));
        let afresh = [at_start, start(self, initial, Arrival { history: History::None, ..arrival })];
        let afresh = self.flow.sequence(afresh);
        let Some(history) = history else { return afresh };
        let resume = self.by_number(id, history, |this, state| {
            let goes_deeper = arrival.history == History::Deep || this.state(state).is_hidden;
            start(
                this,
                state,
                Arrival { history: if goes_deeper { arrival.history } else { History::None }, ..arrival },
            )
        });
        self.flow.branch(crate::fold::equals(history, 0), None, afresh, resume)
    }

    /// Builds the arrivals in a region's states before those that lead to them, so that none waits for another.
    pub(super) fn prepare(&mut self, region: RegionId) {
        if std::mem::replace(&mut self.is_prepared[region.index()], true) {
            return;
        }
        let shape = self.shape;
        for state in &shape.regions[region.index()].order {
            for arrival in &shape.states[state.index()].arrivals {
                self.part(*state, Part::Arrive(*arrival));
            }
        }
    }

    pub(super) fn start_region(&mut self, region: RegionId, arrival: Arrival) -> NodeId {
        self.prepare(region);
        let body = self.choose_start(region, Arrival { deferral: Deferral::None, ..arrival }, Self::go_on);
        self.flow.landing(body)
    }

    /// The last act of a region's step.
    pub(super) fn go_on(&mut self, state: StateId, arrival: Arrival) -> NodeId {
        let target = self.part(state, Part::Arrive(arrival));
        self.flow.jump(target)
    }

    /// The regions and activities of a state, in the tick that starts them.
    pub(super) fn start_inside(&mut self, state: StateId, arrival: Arrival, ticks: Option<Ticks>) -> NodeId {
        let branches = self.branches(state, ticks, |this, region| this.start_region(region, arrival));
        let parts = [self.flow.parallel(branches), self.end_first_reaction(state, ticks.is_some())];
        self.flow.sequence(parts)
    }

    pub(super) fn end_first_reaction(&mut self, state: StateId, has_reacted: bool) -> NodeId {
        self.private(self.behaviour(state).is_first_reaction.filter(|_| has_reacted).map(|flag| self.zero(flag)))
    }

    pub(super) fn arrive(&mut self, state: StateId, arrival: Arrival) -> NodeId {
        let parts = match (arrival.deferral, self.shape.states[state.index()].starts_late) {
            (Deferral::None, _) => {
                [self.part(state, Part::Enter { is_quiet: false }), self.react_at_entry(state, arrival)]
            }
            (Deferral::Shallow, None) => {
                [self.part(state, Part::Enter { is_quiet: true }), self.start_inside(state, arrival, None)]
            }
            (_, late) => [
                self.part(state, Part::Settle(arrival)),
                self.private(late.map(|late| Stmt::Assign(late, Expr::bool(true)))),
            ],
        };
        self.flow.sequence(parts)
    }

    fn react_at_entry(&mut self, state: StateId, arrival: Arrival) -> NodeId {
        let (behaviour, transitions) = (self.behaviour(state), self.shape.at_entry(self.model, state));
        let waits_for_period = behaviour.periods.iter().any(|period| !period.is_immediate);
        let may_not_react = waits_for_period
            || behaviour.suspends.iter().any(|suspend| suspend.is_immediate && !suspend.is_weak)
            || transitions.first().is_some_and(|first| first.kind == tickchart_program::TransitionKind::Abort);
        let settled = if may_not_react { self.settle_inside(state, arrival) } else { NodeId::EMPTY };
        let inside = match waits_for_period {
            true => [
                settled,
                self.each_region(state, |this, region| this.for_active(region, Part::Coast { advances: false })),
            ],
            false => [NodeId::EMPTY, self.start_inside(state, arrival, Some(Ticks::All))],
        };
        let inside = [&behaviour.weak_entry[..], &inside, &[self.request_wakeups(state)]].concat();
        let inside = self.flow.sequence(inside);
        let reaction = self.try_transitions(state, &transitions, true, settled, inside);
        self.unless_suspended(state, true, settled, reaction)
    }
}
