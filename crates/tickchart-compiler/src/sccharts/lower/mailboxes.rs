//! The code that carries a signal from a send or an emission to the tick in which it is present.

use tickchart_program::{
    self as program, BinaryOp, Block, Expr, FaultId, FaultKind, RegisterId, Role, Stmt, Type, ValueType,
};

use super::context::Context;
use super::storage::{Storage, StorageId, add, add_zeroed, copy_all};
use crate::analysis::sccharts::formulas::Value;
use crate::fold;

/// Room for one occurrence of a signal.
#[derive(Clone)]
pub struct Mailbox {
    pub is_full: StorageId,
    /// Each with the operator that combines a second value with the first.
    pub values: Vec<(StorageId, Option<BinaryOp>)>,
}

impl Mailbox {
    pub fn parts(&self) -> impl Iterator<Item = StorageId> {
        std::iter::once(self.is_full).chain(self.values.iter().map(|(storage, _)| *storage))
    }

    /// One for each cell of its values.
    pub fn value_registers(&self, cx: &Context) -> Vec<RegisterId> {
        self.values.iter().flat_map(|(id, _)| cx.storages[*id].registers.iter().copied()).collect()
    }
}

/// A ring of occurrences.
#[derive(Clone)]
pub struct Queue {
    capacity: i32,
    head: RegisterId,
    pub count: RegisterId,
    /// One for each cell of the values.
    columns: Vec<RegisterId>,
    full: FaultId,
}

/// A mailbox like `own`. Unless it `holds_values`, it shares those of `own`.
pub fn add_mailbox(cx: &mut Context, own: &Mailbox, name: &str, holds_values: bool) -> Mailbox {
    let mut twin = |id: StorageId| add_zeroed(cx, cx.storages[id].companion(name, Role::Event));
    let values =
        own.values.iter().map(|(id, combiner)| (if holds_values { twin(*id) } else { *id }, *combiner)).collect();
    Mailbox { is_full: twin(own.is_full), values }
}

/// The mailbox of a delayed signal. To saves it is a queue with room for one.
pub fn add_delay(cx: &mut Context, own: &Mailbox) -> Mailbox {
    let next = add_mailbox(cx, own, "next", true);
    for (id, original) in next.parts().zip(own.parts()) {
        let part = if id == next.is_full { "#count" } else { "#queue" };
        cx.storages[id].identity = cx.storages[original].identity.with_part(part);
    }
    let (count, columns) = (cx.storages[next.is_full].register(), next.value_registers(cx));
    cx.outline().queues.push(program::Queue { count, capacity: 1, columns, ..Default::default() });
    next
}

pub fn add_queue(cx: &mut Context, own: &Mailbox, capacity: u32, is_from_host: bool) -> Queue {
    let [head, count] = ["head", "count"].map(|name| {
        let id =
            add_zeroed(cx, Storage { ty: ValueType::Int, ..cx.storages[own.is_full].companion(name, Role::Event) });
        cx.storages[id].register()
    });
    let mut columns = Vec::new();
    for (id, _) in &own.values {
        let ring = add(cx, Storage { shape: vec![capacity], ..cx.storages[*id].companion("queue", Role::Event) });
        columns.extend(&cx.storages[ring].registers);
    }
    let Storage { name, span, .. } = &cx.storages[own.is_full];
    let message = format!("the queue of `{name}` is full with {capacity} waiting, so a send was dropped");
    let full = cx.fault(FaultKind::QueueFull, message, *span);
    let outline =
        program::Queue { count, capacity, head: Some(head), columns: columns.clone(), has_names: false, is_from_host };
    cx.outline().queues.push(outline);
    Queue { capacity: capacity as i32, head, count, columns, full }
}

/// Puts an occurrence in a mailbox.
pub fn receive(cx: &mut Context, mailbox: &Mailbox, address: Option<&Expr>, values: &[Value]) -> Block {
    let (is_full, mut combined, mut replaced) = (cx.storages[mailbox.is_full].register(), Block::new(), Block::new());
    for ((storage, combiner), value) in mailbox.values.iter().zip(values) {
        for (register, cell) in cx.storages[*storage].registers.iter().zip(value.cells.iter().cloned()) {
            let Some(op) = combiner else {
                replaced.push(fold::write(*register, address, cell));
                continue;
            };
            let folded = fold::read(*register, address).binary(*op, cell.clone());
            combined.push(fold::write(*register, address, fold::read(is_full, address).select(folded, cell)));
        }
    }
    cx.builder.spend(4 * values.len());
    [combined, replaced, vec![fold::write(is_full, address, Expr::bool(true))]].concat()
}

/// Moves what is in one mailbox to an empty one.
pub fn deliver(cx: &mut Context, from: &Mailbox, to: &Mailbox) -> Block {
    let pairs = from.values.iter().zip(&to.values).filter(|(from, to)| from.0 != to.0);
    let values: Block = pairs.flat_map(|(from, to)| copy_all(cx, to.0, Some(from.0))).collect();
    let mut statements = copy_all(cx, to.is_full, Some(from.is_full));
    if !values.is_empty() {
        statements.push(Stmt::If(Expr::Read(cx.storages[from.is_full].register()), values, Block::new()));
    }
    statements.extend(copy_all(cx, from.is_full, None));
    statements
}

pub fn enqueue(cx: &mut Context, queue: &Queue, values: &[Value]) -> Block {
    let (end, capacity) = (cx.builder.temporary(Type::Int), Expr::int(queue.capacity));
    let position = Expr::Read(queue.head).binary(BinaryOp::Add, Expr::Read(queue.count));
    let mut push = vec![Stmt::Assign(end, position.binary(BinaryOp::Remainder, capacity.clone()))];
    let cells = values.iter().flat_map(|value| value.cells.iter().cloned());
    push.extend(queue.columns.iter().zip(cells).map(|(column, cell)| Stmt::AssignAt(*column, Expr::Read(end), cell)));
    push.push(fold::update(queue.count, BinaryOp::Add, Expr::int(1)));
    cx.builder.spend(4 * push.len());
    vec![Stmt::If(Expr::Read(queue.count).binary(BinaryOp::Less, capacity), push, vec![Stmt::Fault(queue.full)])]
}

/// Queues what the host has written to a signal's variables instead of sending it.
pub fn enqueue_mailbox(cx: &mut Context, inbox: &Mailbox, queue: &Queue) -> Block {
    let storages = inbox.values.iter().map(|(id, _)| &cx.storages[*id]);
    let values: Vec<Value> = storages.map(|storage| Value::of_registers(storage.ty, &storage.registers)).collect();
    let statements = [enqueue(cx, queue, &values), copy_all(cx, inbox.is_full, None)].concat();
    vec![Stmt::If(Expr::Read(cx.storages[inbox.is_full].register()), statements, Block::new())]
}

pub fn dequeue(cx: &Context, queue: &Queue, to: &Mailbox) -> Block {
    let (head, pairs) = (Expr::Read(queue.head), to.value_registers(cx).into_iter().zip(&queue.columns));
    let mut pop: Block = pairs.map(|(to, column)| Stmt::Assign(to, fold::read(*column, Some(&head)))).collect();
    let next = head.binary(BinaryOp::Add, Expr::int(1)).binary(BinaryOp::Remainder, Expr::int(queue.capacity));
    // An empty queue starts over, so that verification does not tell apart where it stands.
    pop.push(Stmt::Assign(queue.head, fold::equals(queue.count, 1).select(Expr::int(0), next)));
    pop.push(fold::update(queue.count, BinaryOp::Subtract, Expr::int(1)));
    pop.push(Stmt::Assign(cx.storages[to.is_full].register(), Expr::bool(true)));
    vec![Stmt::If(Expr::Read(queue.count).binary(BinaryOp::Greater, Expr::int(0)), pop, Block::new())]
}
