//! A queue of events whose front is always its first slot.
//!
//! No index is computed, so a crowd's queues are handled in lanes, and the usual queue of one costs a few
//! instructions. Free slots hold zeros, so that equal queues have equal bits.

use tickchart_program::{
    BinaryOp, Block, Constant, EnumId, Enumeration, Expr, Register, RegisterId, Role, StateId, Stmt, Type,
};

use crate::draft::{Draft, branch, set, switch, when};
use crate::fold;
use crate::scxml::events::NONE;

/// The name of the queue for what the host sends.
pub const INBOX: &str = "inbox";

/// One value of each event in a queue.
pub struct Column {
    pub name: String,
    pub ty: Type,
    pub enumeration: Option<EnumId>,
}

#[derive(Clone)]
pub struct Queue {
    pub capacity: usize,
    count: RegisterId,
    /// The first holds the numbers of the events.
    arrays: Vec<(RegisterId, Constant)>,
    /// The temporaries that hold an event on its way to a slot.
    arguments: Vec<RegisterId>,
}

/// Names an int's values, so that saves and reloads keep their meaning and few bits are spent on it.
pub fn enumeration(name: &str, values: impl IntoIterator<Item = String>, draft: &mut Draft<'_>) -> EnumId {
    let list = &mut draft.builder.program.outline.enumerations;
    list.push(Enumeration { name: format!("#{name}"), values: values.into_iter().collect(), ..Enumeration::default() });
    EnumId::new(list.len() - 1)
}

impl Queue {
    pub fn new(name: &str, capacity: usize, columns: &[Column], draft: &mut Draft<'_>) -> Self {
        let lengths = enumeration(&format!("{name} length"), (0..=capacity).map(|count| count.to_string()), draft);
        let builder = &mut draft.builder;
        let count = Register::new(format!("#{name} length"), Type::Int, Role::Event);
        let count = builder.register(Register { enumeration: Some(lengths), ..count });
        let arrays = columns.iter().map(|Column { name: column, ty, enumeration }| {
            let array = Register::new(format!("#{name} {column}"), *ty, Role::Event);
            let array = Register { length: Some(capacity as u32), enumeration: *enumeration, ..array };
            (builder.register(array), ty.zero())
        });
        let arrays: Vec<_> = arrays.collect();
        builder.program.outline.queues.push(tickchart_program::Queue {
            count,
            capacity: capacity as u32,
            head: None,
            columns: arrays.iter().map(|(array, _)| *array).collect(),
            has_names: true,
            is_from_host: name == INBOX,
        });
        builder.spend(8 * capacity * columns.len());
        Self { capacity, count, arrays, arguments: columns.iter().map(|column| builder.temporary(column.ty)).collect() }
    }

    pub fn holds_more_than(&self, count: usize) -> Expr {
        Expr::Read(self.count).binary(BinaryOp::Greater, Expr::int(count as i32))
    }

    pub fn is_full(&self) -> Expr {
        self.holds_more_than(self.capacity - 1)
    }

    pub fn read(&self, column: usize, slot: usize) -> Expr {
        fold::read(self.arrays[column].0, Some(&Expr::int(slot as i32)))
    }

    pub fn write(&self, column: usize, slot: usize, value: Expr) -> Stmt {
        Stmt::AssignAt(self.arrays[column].0, Expr::int(slot as i32), value)
    }

    pub fn set_count(&self, count: usize) -> Stmt {
        Stmt::Assign(self.count, Expr::int(count as i32))
    }

    pub fn argument(&self, column: usize) -> Expr {
        Expr::Read(self.arguments[column])
    }

    pub fn set_argument(&self, column: usize, value: Expr) -> Stmt {
        Stmt::Assign(self.arguments[column], value)
    }

    fn fill(&self, slot: usize, value_of: impl Fn(usize) -> Expr) -> Block {
        (0..self.arrays.len()).map(|column| self.write(column, slot, value_of(column))).collect()
    }

    pub fn store_arguments(&self, slot: usize) -> Block {
        self.fill(slot, |column| self.argument(column))
    }

    pub fn copy(&self, from: usize, to: usize) -> Block {
        self.fill(to, |column| self.read(column, from))
    }

    fn free(&self, slot: usize) -> Block {
        self.fill(slot, |column| Expr::Constant(self.arrays[column].1))
    }

    /// Runs `each` for the slots that are in use, front first.
    pub fn for_each(&self, mut each: impl FnMut(usize) -> Block) -> Block {
        (0..self.capacity).rev().fold(Block::new(), |rest, slot| {
            let mut code = each(slot);
            code.extend(rest);
            when(self.holds_more_than(slot), code)
        })
    }

    /// Adds an event to a queue that is empty, and runs `alone`. Otherwise it sets the arguments and runs `crowded`.
    pub fn add(&self, values: &[Expr], alone: Block, crowded: Block) -> Block {
        let first = [self.fill(0, |column| values[column].clone()), vec![self.set_count(1)], alone].concat();
        let arguments = values.iter().enumerate().map(|(column, value)| self.set_argument(column, value.clone()));
        branch(self.holds_more_than(0), arguments.chain(crowded).collect(), first)
    }

    /// Puts the arguments at the back of a queue that is neither empty nor full.
    pub fn append(&self, draft: &mut Draft<'_>) -> Block {
        let case = |slot| (slot as i32, [self.store_arguments(slot), vec![self.set_count(slot + 1)]].concat());
        draft.shared("queue an event in", StateId::ROOT, switch(self.count, (1..self.capacity).map(case)))
    }

    /// Removes the front of a queue that is not empty.
    pub fn remove_front(&self) -> Block {
        self.close_gap(|_| Block::new(), &Expr::bool(true))
    }

    /// Removes the first slot in use that holds no event, if there is one. `has_gap` must be false.
    pub fn remove_cancelled(&self, has_gap: RegisterId) -> Block {
        let is_cancelled = |slot| self.read(0, slot).binary(BinaryOp::Equal, Expr::int(NONE as i32));
        self.close_gap(|slot| when(is_cancelled(slot), vec![set(has_gap, true)]), &Expr::Read(has_gap))
    }

    fn close_gap(&self, look_at: impl Fn(usize) -> Block, has_gap: &Expr) -> Block {
        (0..self.capacity).rev().fold(Block::new(), |rest, slot| {
            let (mut code, last) = (look_at(slot), [self.free(slot), vec![self.set_count(slot)]].concat());
            let last = when(has_gap.clone(), last);
            if slot + 1 == self.capacity {
                code.extend(last);
            } else {
                let mut shift = when(has_gap.clone(), self.copy(slot + 1, slot));
                shift.extend(rest);
                code.extend(branch(self.holds_more_than(slot + 1), shift, last));
            }
            code
        })
    }

    pub fn clear(&self) -> Block {
        [self.for_each(|slot| self.free(slot)), vec![self.set_count(0)]].concat()
    }
}
