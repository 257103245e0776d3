//! The loop that runs events to completion, and the entry points around it.

use rustc_hash::FxHashMap;
use tickchart_program::{BinaryOp, Block, Dispatch, Expr, Handler, Phase, RegisterId, Stmt, Type};

use super::Lowerer;
use super::outline::{child_register, is_done, number};
use crate::draft::{branch, set, switch, when};
use crate::fold;
use crate::scxml::events::NONE;
use crate::scxml::model::{ROOT, StateKind};

fn both(left: Expr, right: Expr) -> Expr {
    fold::binary(BinaryOp::And, left, right)
}

impl Lowerer<'_> {
    pub(super) fn start_and_tick(&mut self) -> (Block, Block) {
        let hears_host = self.temporary(Type::Bool);
        let react = self.react(hears_host);
        let timers = self.queues.timers.as_ref().map(|(it, _)| [it.stand_still(), it.advance(), it.be_at_beginning()]);
        let ([stand_still, advance, at_beginning], arrive) = (timers.unwrap_or_default(), self.descend(ROOT, &[]));
        let start = [stand_still, arrive.clone(), vec![set(hears_host, false)], react.clone()].concat();
        let arrive = when(fold::equals(self.draft.phase(), Phase::Reset as i32), [at_beginning, arrive].concat());
        let is_over = Expr::Read(self.draft.phase()).binary(BinaryOp::Greater, Expr::int(Phase::Running as i32));
        (start, branch(is_over, Block::new(), [advance, arrive, vec![set(hears_host, true)], react].concat()))
    }

    /// Takes eventless transitions and waiting events until there are none.
    fn react(&mut self, hears_host: RegisterId) -> Block {
        let (runaway, details) = self.loop_faults();
        let selectable = self.selectable();
        let mut steps = self.steps(&selectable).into_iter();
        let eventless = steps.next().unwrap_or_default();
        let goes_on = fold::not(is_done(self.chart, &self.draft, ROOT));
        let goes_on = self.shallow(goes_on);
        let is_unsettled = self.is_unsettled.map_or(Expr::bool(false), Expr::Read);

        let mut settle = Block::new();
        if let Some(flag) = self.is_unsettled {
            let body = [vec![set(flag, false)], eventless, goes_on.refresh.clone()].concat();
            settle.push(Stmt::While(both(Expr::Read(flag), goes_on.value.clone()), body, runaway));
        }
        settle.extend(self.queues.timers.iter().flat_map(|(timers, _)| timers.refresh()));
        let settle = self.shared("settle", ROOT, settle);

        let mut code = [self.unsettle(true), goes_on.refresh.clone(), settle.clone()].concat();
        let (has_event, take) = self.next_event(hears_host);
        if let Some(has_event) = has_event.clone() {
            self.describe_dispatch(&selectable);
            let dispatch = switch(self.queues.trigger, (1..).zip(steps));
            let body = [take, dispatch, self.unsettle(self.watched.events), goes_on.refresh, settle].concat();
            // An instance that is still unsettled has run out of fuel, and has been told so.
            let may_take = both(fold::not(is_unsettled.clone()), goes_on.value.clone());
            code.push(Stmt::While(both(has_event, may_take), body, runaway));
        }
        let is_busy = fold::binary(BinaryOp::Or, is_unsettled, has_event.unwrap_or(Expr::bool(false)));
        code.extend(when(both(is_busy, goes_on.value), details));
        code.extend(self.finish());
        self.shared("react in", ROOT, code)
    }

    /// A loop's condition must be shallow, so one that may be deep goes into a temporary.
    fn shallow(&mut self, value: Expr) -> Condition {
        if let Expr::Constant(_) = value {
            return Condition { value, refresh: Block::new() };
        }
        let kept = self.temporary(Type::Bool);
        Condition { value: Expr::Read(kept), refresh: vec![Stmt::Assign(kept, value)] }
    }

    /// For each event, the transitions that it can select.
    fn selectable(&self) -> Vec<Vec<usize>> {
        let mut selectable = vec![Vec::new(); self.events.list.len()];
        for (transition, events) in self.events.matches.iter().enumerate() {
            events.iter().for_each(|event| selectable[event].push(transition));
        }
        selectable
    }

    fn describe_dispatch(&mut self, selectable: &[Vec<usize>]) {
        let (mut handlers, mut positions) = (Vec::<Handler>::new(), FxHashMap::default());
        for (event, list) in selectable.iter().enumerate().filter(|(event, list)| *event != NONE && !list.is_empty()) {
            let position = *positions.entry(list).or_insert(handlers.len());
            if position == handlers.len() {
                let transitions: Vec<_> = list.iter().flat_map(|it| &self.edges[*it]).copied().collect();
                self.draft.builder.spend(transitions.len() >> 2);
                if self.is_too_large() {
                    return;
                }
                handlers.push(Handler { events: Vec::new(), transitions });
            }
            handlers[position].events.push(event as i32);
        }
        let dispatch = (!handlers.is_empty()).then_some(Dispatch { event: self.queues.trigger, handlers });
        self.draft.builder.program.outline.dispatch = dispatch;
    }

    /// A microstep for each event, starting with none. Events that select among the same transitions share one.
    fn steps(&mut self, selectable: &[Vec<usize>]) -> Vec<Block> {
        let mut known: FxHashMap<&[usize], Block> = FxHashMap::default();
        selectable[NONE..].iter().map(|list| known.entry(list).or_insert_with(|| self.step(list)).clone()).collect()
    }

    /// Whether an event waits, and the code that takes the one whose turn it is.
    fn next_event(&self, hears_host: RegisterId) -> (Option<Expr>, Block) {
        let (queues, mut sources) = (&self.queues, Vec::new());
        for own in [&queues.internal, &queues.external].into_iter().flatten() {
            sources.push((own.queue.holds_more_than(0), queues.take(&own.queue, &own.fields)));
        }
        if let Some((timers, fields)) = &queues.timers {
            sources.push((Expr::Read(timers.is_due), [timers.be_late(), queues.take(&timers.queue, fields)].concat()));
        }
        if let Some(inbox) = &queues.inbox {
            let mut take = queues.take(&inbox.queue, &inbox.fields);
            take.extend(queues.timers.iter().map(|(timers, _)| timers.be_on_time()));
            sources.push((both(inbox.queue.holds_more_than(0), Expr::Read(hears_host)), take));
        }
        let has_event = fold::join(BinaryOp::Or, sources.iter().map(|(has_one, _)| has_one.clone()));
        let last = sources.pop().map(|(_, take)| take).unwrap_or_default();
        (has_event, sources.into_iter().rev().fold(last, |rest, (has_one, take)| branch(has_one, take, rest)))
    }

    /// In a top-level final state, runs its exit actions and drops all events. The state stays active.
    fn finish(&mut self) -> Block {
        let chart = self.chart;
        let finals = chart.states[ROOT].children.iter().filter(|state| chart.states[**state].kind == StateKind::Final);
        let cases = finals.map(|state| (number(&self.draft, *state), self.exits[*state].actions.clone()));
        let actions = switch(child_register(&self.draft, ROOT), cases);
        let code = [actions, self.queues.clear(), vec![self.draft.set_phase(Phase::Finished)]].concat();
        when(is_done(chart, &self.draft, ROOT), code)
    }
}

struct Condition {
    value: Expr,
    /// Brings it up to date.
    refresh: Block,
}
