//! Delayed sends: a queue in due order, in which each event has the time that it must still wait.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tickchart_program::{BinaryOp, Block, Expr, FaultId, RegisterId, StateId, Stmt, Type, UnaryOp};

use super::queue::{Column, Queue, enumeration};
use crate::draft::{Draft, branch, set, when};
use crate::fold;
use crate::scxml::events::NONE;
use crate::scxml::model::{Action, Chart, Send};

/// Seconds within which two times count as one, so that 60 ticks of 1/60 make a second.
const TOLERANCE: f64 = 1e-9;

#[derive(Clone)]
pub struct Timers {
    pub queue: Queue,
    /// The columns after those of the event and its fields.
    id: usize,
    wait: usize,
    /// The number of each id, and the code that cancels its sends.
    pub ids: BTreeMap<String, (i32, Block)>,
    /// Whether the front is due.
    pub is_due: RegisterId,
    /// Whether any event has been due in this tick.
    was_due: RegisterId,
    /// Whether the chart is reacting to a delayed event, and the wait, at most zero, that this had left.
    is_late: RegisterId,
    lateness: RegisterId,
    /// Adds the arguments to a queue that is not empty, and tells whether there was room.
    insert: Block,
    is_placed: RegisterId,
}

fn delayed(actions: &[Action]) -> Vec<&Send> {
    let mut sends = Vec::new();
    Action::visit_all(actions, &mut |action| match action {
        Action::Send(send) if send.delay.is_some() => sends.push(&**send),
        _ => {}
    });
    sends
}

/// The most sends that can wait at once, if each is made on entering a state and cancelled on leaving it.
fn most_waiting(chart: &Chart) -> Option<usize> {
    let (mut most, mut covered) = (vec![0; chart.states.len()], 0);
    for (index, state) in chart.states.iter().enumerate().rev() {
        let cancels =
            state.on_exit.iter().filter_map(|it| if let Action::Cancel(id) = it { id.literal() } else { None });
        let cancelled: FxHashSet<&str> = cancels.collect();
        let sends = delayed(&state.on_entry);
        let own = sends.iter().filter(|send| send.id.as_deref().is_some_and(|id| cancelled.contains(id))).count();
        let inside = state.children.iter().map(|child| most[*child]);
        most[index] = own + if chart.is_parallel(index) { inside.sum() } else { inside.max().unwrap_or(0) };
        covered += own;
    }
    (covered == chart.sends().filter(|send| send.delay.is_some()).count()).then_some(most[0])
}

impl Timers {
    /// `columns` are those of an event and its fields.
    pub fn new(chart: &Chart, mut columns: Vec<Column>, draft: &mut Draft<'_>) -> Self {
        let named = chart.sends().filter(|send| send.delay.is_some()).filter_map(|send| send.id.clone());
        let mut ids: BTreeMap<_, _> = named.map(|id| (id, (0, Block::new()))).collect();
        let names = enumeration("send id", [String::new()].into_iter().chain(ids.keys().cloned()), draft);
        let (id, wait) = (columns.len(), columns.len() + 1);
        columns.push(Column { name: "id".to_owned(), ty: Type::Int, enumeration: Some(names) });
        columns.push(Column { name: "wait".to_owned(), ty: Type::Float, enumeration: None });
        // A reload that removes a state leaves its send behind, which the spare slot is for.
        let limit = chart.queue_capacity as usize;
        let queue =
            Queue::new("delayed", most_waiting(chart).map_or(limit, |most| limit.min(most + 1)), &columns, draft);

        let [is_due, was_due, is_late, is_placed, flag] = [(); 5].map(|()| draft.builder.temporary(Type::Bool));
        let sweep = [vec![set(flag, false)], when(queue.holds_more_than(0), queue.remove_cancelled(flag))].concat();
        let sweep = draft.shared("drop a cancelled event of", StateId::ROOT, sweep);
        for (number, entry) in (1..).zip(ids.values_mut()) {
            draft.builder.spend(4 * queue.capacity);
            if draft.excess().is_some() {
                break;
            }
            let mark = queue.for_each(|slot| {
                let blank = vec![queue.write(0, slot, Expr::int(NONE as i32)), queue.write(id, slot, Expr::int(0))];
                let found = [blank, vec![set(flag, true)]].concat();
                when(queue.read(id, slot).binary(BinaryOp::Equal, Expr::int(number)), found)
            });
            let cancel = [vec![set(flag, false)], mark, when(Expr::Read(flag), sweep.clone())].concat();
            *entry = (number, draft.shared("cancel in", StateId::ROOT, cancel));
        }
        let lateness = draft.builder.temporary(Type::Float);
        let shorten = queue.set_argument(wait, queue.argument(wait).binary(BinaryOp::Add, Expr::Read(lateness)));
        let mut insert = [vec![set(is_placed, false)], when(Expr::Read(is_late), vec![shorten])].concat();
        insert.extend(when(queue.is_full(), sweep));
        insert.extend(when(fold::not(queue.is_full()), insertion(&queue, wait, is_placed, draft)));
        let insert = draft.shared("delay an event in", StateId::ROOT, insert);
        Self { queue, id, wait, ids, is_due, was_due, is_late, lateness, insert, is_placed }
    }

    /// Makes delays count from the present.
    pub fn be_on_time(&self) -> Stmt {
        set(self.is_late, false)
    }

    /// What `start` does in place of [`advance`](Self::advance).
    pub fn stand_still(&self) -> Block {
        vec![self.be_on_time(), set(self.is_due, false), set(self.was_due, false)]
    }

    pub fn advance(&self) -> Block {
        let wait = self.queue.for_each(|slot| {
            let left = self.queue.read(self.wait, slot).binary(BinaryOp::Subtract, Expr::DeltaTime);
            vec![self.queue.write(self.wait, slot, left)]
        });
        [self.stand_still(), wait, self.look_at_front(self.was_due)].concat()
    }

    fn look_at_front(&self, is_due: RegisterId) -> Block {
        let has_run_out = self.queue.read(self.wait, 0).binary(BinaryOp::LessOrEqual, Expr::float(TOLERANCE));
        vec![
            set(is_due, false),
            Stmt::If(self.queue.holds_more_than(0), vec![Stmt::Assign(is_due, has_run_out)], vec![]),
        ]
    }

    /// Brings [`is_due`](Self::is_due) up to date. Only a delay that counts from the past can be over at once.
    pub fn refresh(&self) -> Block {
        when(Expr::Read(self.was_due), self.look_at_front(self.is_due))
    }

    /// Makes delays count from the time at which the front was due.
    pub fn be_late(&self) -> Block {
        vec![set(self.is_late, true), Stmt::Assign(self.lateness, self.queue.read(self.wait, 0))]
    }

    /// Makes delays count from the beginning of this tick, which is when the initial states are entered.
    pub fn be_at_beginning(&self) -> Block {
        let lateness = Stmt::Assign(self.lateness, Expr::DeltaTime.unary(UnaryOp::Negate));
        vec![set(self.is_late, true), set(self.was_due, true), lateness]
    }

    /// `values` are those of the event and its fields.
    pub fn add(&self, mut values: Vec<Expr>, id: Option<&str>, delay: Expr, full: FaultId) -> Block {
        values.resize(self.wait + 1, delay);
        values[self.id] = Expr::int(id.and_then(|id| self.ids.get(id)).map_or(0, |(number, _)| *number));
        let crowded = [self.insert.clone(), when(fold::not(Expr::Read(self.is_placed)), vec![Stmt::Fault(full)])];
        let shortened = self.queue.read(self.wait, 0).binary(BinaryOp::Add, Expr::Read(self.lateness));
        let shorten = when(Expr::Read(self.is_late), vec![self.queue.write(self.wait, 0, shortened)]);
        self.queue.add(&values, shorten, crowded.concat())
    }
}

/// Puts the arguments behind all events that are not due later. The queue must not be full.
fn insertion(queue: &Queue, wait: usize, is_placed: RegisterId, draft: &mut Draft<'_>) -> Block {
    let limit = draft.builder.temporary(Type::Float);
    let mut code = Block::new();
    for slot in (0..queue.capacity).rev() {
        let mut place = [queue.store_arguments(slot), vec![set(is_placed, true)]].concat();
        if let Some(before) = slot.checked_sub(1) {
            let is_later = queue.read(wait, before).binary(BinaryOp::Greater, Expr::Read(limit));
            place = branch(is_later, queue.copy(before, slot), place);
        }
        code = branch(queue.holds_more_than(slot), code, vec![queue.set_count(slot + 1)]);
        code.extend(when(fold::not(Expr::Read(is_placed)), place));
    }
    let latest = queue.argument(wait).binary(BinaryOp::Add, Expr::float(TOLERANCE));
    code.insert(0, Stmt::Assign(limit, latest));
    code
}
