//! A tick in which a state was active already.

use tickchart_program::{BinaryOp, Expr, RegionId, RegisterId, StateId, Stmt, Type};

use super::{Part, Reactions};
use crate::flow::{Access, Class, Key, NodeId, Update, reads};
use crate::fold;
use crate::sccharts::model::{Arrival, Deadline, Ticks};
use crate::sccharts::shape::until_unconditional;

impl Reactions<'_> {
    pub(super) fn run_region(&mut self, region: RegionId) -> NodeId {
        self.prepare(region);
        let body = self.for_active(region, Part::Run);
        let started = self.flow.landing(body);
        let start = |this: &mut Self| {
            let parts = [this.empty_region(region, Part::Vacate), this.start_region(region, Arrival::default())];
            this.flow.sequence(parts)
        };
        self.by_start(region, start, started)
    }

    pub(super) fn run(&mut self, state: StateId) -> NodeId {
        let behaviour = self.behaviour(state);
        let transitions = until_unconditional(behaviour.transitions.iter());
        let inside =
            [self.advance(behaviour.clocks.iter().copied()), self.run_inside(state), self.request_wakeups(state)];
        let inside = self.flow.sequence(inside);
        let reaction = [
            self.advance(self.model.timer(self.state(state).parent)),
            self.try_transitions(state, &transitions, false, NodeId::EMPTY, inside),
        ];
        let reaction = self.flow.sequence(reaction);
        let parts = [self.begin_tick(state), self.unless_suspended(state, false, NodeId::EMPTY, reaction)];
        self.flow.sequence(parts)
    }

    /// The root's are run by the entry points, since they go on after it has finished.
    fn begin_tick(&mut self, state: StateId) -> NodeId {
        let behaviour = self.behaviour(state);
        let statements =
            behaviour.remember.iter().rev().flatten().chain(&behaviour.clear_signals).chain(&behaviour.deliver_signals);
        self.private(statements.filter(|_| state != StateId::ROOT).cloned())
    }

    fn advancing(&self, clocks: impl IntoIterator<Item = RegisterId>) -> Vec<Stmt> {
        clocks
            .into_iter()
            .filter_map(|clock| Some(fold::update(clock, BinaryOp::Add, self.model.delta.clone()?)))
            .collect()
    }

    fn advance(&mut self, clocks: impl IntoIterator<Item = RegisterId>) -> NodeId {
        self.private(self.advancing(clocks))
    }

    /// Runs `branches` together with the advance of the clocks that the state's region owns.
    fn beside_region_clocks(&mut self, state: StateId, mut branches: Vec<NodeId>) -> NodeId {
        let behaviour = self.behaviour(state);
        if !behaviour.region_clocks.is_empty() {
            let class = Class::Update(Update::by(BinaryOp::Add));
            let accesses = behaviour.region_clocks.iter().map(|clock| Access {
                key: Key::new(*clock, None),
                class,
                span: behaviour.span,
            });
            self.flow.thread = self.flow.fork(behaviour.thread);
            branches
                .insert(0, self.flow.step(self.advancing(behaviour.region_clocks.iter().copied()), accesses.collect()));
            self.flow.thread = behaviour.thread;
        }
        self.flow.parallel(branches)
    }

    fn run_inside(&mut self, state: StateId) -> NodeId {
        let branches = self.branches(state, Ticks::AfterEntry, Self::run_region);
        let parts = [self.beside_region_clocks(state, branches), self.end_first_reaction(state)];
        let inside = self.flow.sequence(parts);
        if self.behaviour(state).periods.is_empty() {
            return inside;
        }
        let (mut code, mut all_due) = (Vec::new(), Expr::bool(true));
        for period in &self.behaviour(state).periods {
            let (is_due, length) = (self.builder.temporary(Type::Bool), &period.length);
            let restart = if period.hard_reset {
                self.zero(period.clock)
            } else {
                fold::update(period.clock, BinaryOp::Subtract, length.value.clone())
            };
            let mut statements = self.advancing([period.clock]);
            statements.push(Stmt::Assign(
                is_due,
                Expr::Read(period.clock).binary(BinaryOp::GreaterOrEqual, length.value.clone()),
            ));
            statements.push(Stmt::If(Expr::Read(is_due), vec![restart], Vec::new()));
            code.extend([length.code, self.flow.step(statements, reads([&length.value], length.span))]);
            all_due = fold::binary(BinaryOp::And, all_due, Expr::Read(is_due));
        }
        let waiting = self.coast_inside(state, true);
        code.push(self.flow.branch(all_due, None, inside, waiting));
        self.flow.sequence(code)
    }

    fn coast_inside(&mut self, state: StateId, advances: bool) -> NodeId {
        let branches =
            self.branches(state, Ticks::Any, |this, region| this.for_active(region, Part::Coast { advances }));
        if advances { self.beside_region_clocks(state, branches) } else { self.flow.parallel(branches) }
    }

    /// Time goes on for the states inside one that waits for its period.
    pub(super) fn coast(&mut self, state: StateId, advances: bool) -> NodeId {
        let behaviour = self.behaviour(state);
        let periods = behaviour.periods.iter().map(|period| period.clock);
        let clocks = behaviour.clocks.iter().copied().chain(periods).chain(self.model.timer(self.state(state).parent));
        let time = if advances { [self.begin_tick(state), self.advance(clocks)] } else { [NodeId::EMPTY; 2] };
        let parts = [time[0], time[1], self.coast_inside(state, advances), self.request_wakeups(state)];
        self.flow.sequence(parts)
    }

    /// Lowers `sleepT` to the time that is left until each of the state's deadlines.
    pub(super) fn request_wakeups(&mut self, state: StateId) -> NodeId {
        let (Some((sleep, _)), behaviour) = (&self.model.sleep, self.behaviour(state)) else { return NodeId::EMPTY };
        let periods = behaviour.periods.iter().map(|period| {
            (
                period.length.code,
                Deadline {
                    clock: Expr::Read(period.clock),
                    bound: period.length.value.clone(),
                    span: period.length.span,
                },
            )
        });
        let mut steps = Vec::new();
        for (code, Deadline { clock, bound, span }) in
            behaviour.deadlines.iter().map(|deadline| (NodeId::EMPTY, deadline.clone())).chain(periods)
        {
            let mut accesses = reads([&clock, &bound], span);
            accesses.push(Access {
                key: Key::new(*sleep, None),
                class: Class::Update(Update::by(BinaryOp::Min)),
                span,
            });
            let lower = fold::update(*sleep, BinaryOp::Min, bound.clone().binary(BinaryOp::Subtract, clock.clone()));
            steps.extend([
                code,
                self.flow.step(vec![Stmt::If(clock.binary(BinaryOp::Less, bound), vec![lower], Vec::new())], accesses),
            ]);
        }
        self.flow.sequence(steps)
    }

    pub(super) fn unless_suspended(
        &mut self,
        state: StateId,
        at_entry: bool,
        suspended: NodeId,
        reaction: NodeId,
    ) -> NodeId {
        let suspends = self
            .behaviour(state)
            .suspends
            .iter()
            .filter(|suspend| !suspend.is_weak && (suspend.is_immediate || !at_entry));
        suspends.rev().fold(reaction, |rest, suspend| {
            let test = self.flow.branch(suspend.trigger.value.clone(), Some(suspend.trigger.span), suspended, rest);
            self.flow.sequence([suspend.trigger.code, test])
        })
    }
}
