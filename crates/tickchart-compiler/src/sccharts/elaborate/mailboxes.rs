//! The code that carries a signal from a send or an emission to the tick in which it is present.

use tickchart_program::{
    self as program, BinaryOp, Block, Expr, FaultId, FaultKind, Inbox, RegisterId, Role, Stmt, ValueType,
};

use super::Elaborator;
use super::values::Value;
use super::variables::{Variable, VariableId};
use crate::fold;

/// Room for one occurrence of a signal.
#[derive(Clone)]
pub struct Mailbox {
    pub is_full: VariableId,
    /// Each with the operator that combines a second value with the first.
    pub values: Vec<(VariableId, Option<BinaryOp>)>,
}

impl Mailbox {
    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        std::iter::once(self.is_full).chain(self.values.iter().map(|(variable, _)| *variable))
    }
}

/// A ring of occurrences.
#[derive(Clone)]
pub struct Queue {
    capacity: i32,
    head: RegisterId,
    count: RegisterId,
    values: Vec<VariableId>,
    full: FaultId,
}

impl Elaborator<'_> {
    fn add_companion(&mut self, variable: Variable) -> VariableId {
        let id = self.add_variable(variable);
        self.zero_on_entry(id);
        id
    }

    /// A mailbox like `own`. Unless it `holds_values`, it shares those of `own`.
    pub(super) fn add_mailbox(&mut self, own: &Mailbox, name: &str, holds_values: bool) -> Mailbox {
        let mut twin = |id: VariableId| self.add_companion(self.variable(id).companion(name, Role::Event));
        let values =
            own.values.iter().map(|(id, combiner)| (if holds_values { twin(*id) } else { *id }, *combiner)).collect();
        Mailbox { is_full: twin(own.is_full), values }
    }

    /// The mailbox of a delayed signal. To saves it is a queue with room for one.
    pub(super) fn add_delay(&mut self, own: &Mailbox) -> Mailbox {
        let next = self.add_mailbox(own, "next", true);
        for (id, original) in next.variables().zip(own.variables()) {
            let part = if id == next.is_full { "#count" } else { "#queue" };
            self.variable_mut(id).identity = self.variable(original).identity.with_part(part);
        }
        let columns = next.values.iter().flat_map(|(id, _)| self.variable(*id).registers.iter().copied()).collect();
        let queue = program::Queue { count: self.register(next.is_full), capacity: 1, columns, ..Default::default() };
        self.outline().queues.push(queue);
        next
    }

    pub(super) fn add_queue(&mut self, own: &Mailbox, capacity: u32, is_from_host: bool) -> Queue {
        let signal = self.variable(own.is_full).clone();
        let [head, count] = ["head", "count"].map(|name| {
            let id = self.add_companion(Variable { ty: ValueType::Int, ..signal.companion(name, Role::Event) });
            self.register(id)
        });
        let ring = |(id, _): &(VariableId, _)| {
            self.add_variable(Variable { shape: vec![capacity], ..self.variable(*id).companion("queue", Role::Event) })
        };
        let values = own.values.iter().map(ring).collect();
        let message = format!("the queue of `{}` is full with {capacity} waiting, so a send was dropped", signal.name);
        let full = self.fault(FaultKind::QueueFull, message, signal.span);
        let queue = Queue { capacity: capacity as i32, head, count, values, full };
        let columns = self.ring_registers(&queue);
        self.outline().queues.push(program::Queue {
            count,
            capacity,
            head: Some(head),
            columns,
            has_names: false,
            is_from_host,
        });
        queue
    }

    /// Where the host's sends wait, for the outline.
    pub(super) fn outline_inbox(&self, inbox: &Mailbox, queue: Option<&Queue>) -> Inbox {
        let flags = queue.map(|queue| queue.count).into_iter().chain([self.register(inbox.is_full)]).collect();
        let values = inbox.values.iter().filter(|_| queue.is_none());
        let values = values.flat_map(|(variable, _)| self.variable(*variable).registers.iter().copied()).collect();
        Inbox { flags, values, ..Inbox::default() }
    }

    /// Puts an occurrence in a mailbox.
    pub(super) fn receive(&mut self, mailbox: &Mailbox, address: Option<&Expr>, values: &[Value]) -> Block {
        let (is_full, mut combined, mut replaced) = (self.register(mailbox.is_full), Block::new(), Block::new());
        for ((variable, combiner), value) in mailbox.values.iter().zip(values) {
            for (register, cell) in self.variable(*variable).registers.iter().zip(value.cells.iter().cloned()) {
                let Some(op) = combiner else {
                    replaced.push(fold::write(*register, address, cell));
                    continue;
                };
                let folded = fold::read(*register, address).binary(*op, cell.clone());
                combined.push(fold::write(*register, address, fold::read(is_full, address).select(folded, cell)));
            }
        }
        self.builder.spend(4 * values.len());
        [combined, replaced, vec![fold::write(is_full, address, Expr::bool(true))]].concat()
    }

    /// Moves what is in one mailbox to an empty one.
    pub(super) fn deliver(&mut self, from: &Mailbox, to: &Mailbox) -> Block {
        let pairs = from.values.iter().zip(&to.values).filter(|(from, to)| from.0 != to.0);
        let values: Block = pairs.flat_map(|(from, to)| self.copy_all(to.0, Some(from.0))).collect();
        let mut statements = self.copy_all(to.is_full, Some(from.is_full));
        if !values.is_empty() {
            statements.push(Stmt::If(Expr::Read(self.register(from.is_full)), values, Block::new()));
        }
        statements.extend(self.copy_all(from.is_full, None));
        statements
    }

    fn ring_registers(&self, queue: &Queue) -> Vec<RegisterId> {
        queue.values.iter().flat_map(|variable| self.variable(*variable).registers.iter().copied()).collect()
    }

    pub(super) fn enqueue(&mut self, queue: &Queue, values: &[Value]) -> Block {
        let (end, capacity) = (self.builder.temporary(tickchart_program::Type::Int), Expr::int(queue.capacity));
        let position = Expr::Read(queue.head).binary(BinaryOp::Add, Expr::Read(queue.count));
        let mut push = vec![Stmt::Assign(end, position.binary(BinaryOp::Remainder, capacity.clone()))];
        let cells = values.iter().flat_map(|value| value.cells.iter().cloned());
        push.extend(
            self.ring_registers(queue)
                .into_iter()
                .zip(cells)
                .map(|(ring, cell)| Stmt::AssignAt(ring, Expr::Read(end), cell)),
        );
        push.push(fold::update(queue.count, BinaryOp::Add, Expr::int(1)));
        self.builder.spend(4 * push.len());
        vec![Stmt::If(Expr::Read(queue.count).binary(BinaryOp::Less, capacity), push, vec![Stmt::Fault(queue.full)])]
    }

    /// Queues what the host has written to a signal's variables instead of sending it.
    pub(super) fn enqueue_mailbox(&mut self, inbox: &Mailbox, queue: &Queue) -> Block {
        let variables = inbox.values.iter().map(|(id, _)| self.variable(*id));
        let values: Vec<Value> =
            variables.map(|variable| Value::of_registers(variable.ty, &variable.registers)).collect();
        let statements = [self.enqueue(queue, &values), self.copy_all(inbox.is_full, None)].concat();
        vec![Stmt::If(Expr::Read(self.register(inbox.is_full)), statements, Block::new())]
    }

    pub(super) fn dequeue(&self, queue: &Queue, to: &Mailbox) -> Block {
        let targets = to.values.iter().flat_map(|(variable, _)| &self.variable(*variable).registers);
        let head = Expr::Read(queue.head);
        let mut pop: Block = targets
            .zip(self.ring_registers(queue))
            .map(|(to, ring)| Stmt::Assign(*to, fold::read(ring, Some(&head))))
            .collect();
        let next = head.binary(BinaryOp::Add, Expr::int(1)).binary(BinaryOp::Remainder, Expr::int(queue.capacity));
        // An empty queue starts over, so that verification does not tell apart where it stands.
        pop.push(Stmt::Assign(queue.head, fold::equals(queue.count, 1).select(Expr::int(0), next)));
        pop.push(fold::update(queue.count, BinaryOp::Subtract, Expr::int(1)));
        pop.push(Stmt::Assign(self.register(to.is_full), Expr::bool(true)));
        vec![Stmt::If(Expr::Read(queue.count).binary(BinaryOp::Greater, Expr::int(0)), pop, Block::new())]
    }
}
