//! Gives each 32-bit clock that may run long a second float, which carries what rounding took from one step into the
//! next. This is Kahan's summation: the clock stays as near to the true sum as a 32-bit float can be.

use super::uses::{Cell, Step, Use, is_wakeup, number, visit_uses};
use crate::{BinaryOp, Block, Expr, Program, Register, RegisterId, Role, Stmt, Type};

/// A plain sum is off by less than half a millisecond after this many seconds, even at 1,000 ticks in each.
const SHORT_SECONDS: f64 = 4.0;

/// What the code does with one register.
#[derive(Clone, Copy, Default)]
struct Facts {
    is_stepped: bool,
    /// The least that any of its steps by the delta time has.
    units_per_second: Option<f64>,
    /// The greatest size at which its exact value can matter.
    reach: f64,
}

impl Facts {
    fn reaches(&mut self, value: Option<f64>) {
        self.reach = self.reach.max(value.map_or(f64::INFINITY, f64::abs));
    }
}

fn gather(block: &[Stmt], facts: &mut [Facts]) {
    for statement in block {
        visit_uses(statement, &mut |register, why| {
            facts[register.index()].reaches(if let Use::Test(bound) = why { number(bound) } else { None });
        });
        if let Some(step) = Step::of(statement) {
            let facts = &mut facts[step.cell.register.index()];
            facts.is_stepped = true;
            match step.units_per_second() {
                Some(units) => facts.units_per_second = Some(facts.units_per_second.map_or(units, |it| it.min(units))),
                None => facts.reaches(None),
            }
        } else {
            let value = Cell::written_by(statement).and_then(|(_, value)| number(value));
            statement.written().iter().for_each(|register| facts[register.index()].reaches(value));
        }
        if !is_wakeup(statement) {
            statement.blocks().for_each(|inner| gather(inner, facts));
        }
    }
}

fn long_clocks(program: &Program) -> Vec<usize> {
    let mut facts = vec![Facts::default(); program.registers.len()];
    program.routines.iter().for_each(|routine| gather(&routine.body, &mut facts));
    // The host can read these at any time.
    let exposed = program.outline.variables.iter().flat_map(|variable| &variable.registers);
    exposed.for_each(|register| facts[register.index()].reaches(None));
    let is_long = |index: &usize| {
        let (register, mut facts) = (&program.registers[*index], facts[*index]);
        facts.reaches(number(&Expr::Constant(register.reset)));
        // A delayed event counts down the time that it must still wait.
        let counts_time =
            register.role == Role::Clock || register.role == Role::Event && facts.units_per_second.is_some();
        let is_short = facts.units_per_second.is_some_and(|units| facts.reach <= SHORT_SECONDS * units);
        register.ty == Type::Float && counts_time && facts.is_stepped && !is_short
    };
    (0..facts.len()).filter(is_long).collect()
}

pub(super) fn add(program: &mut Program) {
    if program.registers.iter().any(|register| register.role == Role::Carry) {
        return;
    }
    let clocks = long_clocks(program);
    if clocks.is_empty() {
        return;
    }
    let mut carries = vec![None; program.registers.len()];
    for index in clocks {
        let Register { ref key, length, scope, ref identity, .. } = program.registers[index];
        let (id, identity) =
            (RegisterId::new(program.registers.len()), identity.as_ref().map(|it| it.with_part("#carry")));
        let carry =
            Register { length, scope, identity, ..Register::new(format!("{key}#carry"), Type::Float, Role::Carry) };
        carries[index] = Some(id);
        let queues = program.outline.queues.iter_mut().filter(|queue| queue.columns.contains(&RegisterId::new(index)));
        queues.for_each(|queue| queue.columns.push(id));
        program.registers.push(carry);
    }
    let rewriter = Rewriter { carries, step: RegisterId::new(program.registers.len()) };
    program.registers.push(Register::new("step", Type::Float, Role::Temporary));
    program.routines.iter_mut().for_each(|routine| rewriter.block(&mut routine.body));
}

struct Rewriter {
    /// For each register that has one.
    carries: Vec<Option<RegisterId>>,
    /// A temporary.
    step: RegisterId,
}

/// A NaN, which only an infinite clock gives, becomes a number that the next step drops.
fn without_nan(value: Expr) -> Expr {
    Expr::float(f32::MIN.into()).binary(BinaryOp::Max, value)
}

impl Rewriter {
    fn carry_of(&self, cell: Cell) -> Option<Cell> {
        Some(Cell { register: self.carries[cell.register.index()]?, ..cell })
    }

    fn block(&self, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            statement.blocks_mut().for_each(|inner| self.block(inner));
            let written = Cell::written_by(&statement).and_then(|(cell, value)| Some((self.carry_of(cell)?, value)));
            match (written, Step::of(&statement)) {
                (Some((carry, _)), Some(step)) => self.take(&step, carry, block),
                (Some((carry, value)), None) => {
                    // Any other value, such as `t % 60`, may be the clock's own, so the carry stays.
                    let copied = Cell::read_by(value).and_then(|source| self.carry_of(source)).map(Cell::read);
                    block.extend(number(value).map(|_| Expr::float(0.0)).or(copied).map(|value| carry.write(value)));
                    block.push(statement);
                }
                (None, _) => block.push(statement),
            }
        }
    }

    fn take(&self, step: &Step<'_>, carry: Cell, block: &mut Block) {
        use BinaryOp::{Add, Max, Min, Subtract};
        let (clock, amount) = (step.cell, step.amount.clone());
        let sum = |amount: Expr| clock.read().binary(Add, amount);
        let lost = |amount: Expr| amount.clone().binary(Subtract, sum(amount).binary(Subtract, clock.read()));
        // Only what is too small for the clock counts. More is left from before an assignment or a write by the host.
        let (carried, next) = (lost(carry.read()), sum(Expr::Read(self.step)));
        // Time goes one way. Saying so keeps an infinite clock infinite, and tells a proof that a late one stays late.
        let (carried, next) = match step.units_per_second() {
            Some(_) => (carried, clock.read().binary(if step.op == Add { Max } else { Min }, next)),
            None => (without_nan(carried), next),
        };
        block.extend([
            Stmt::Assign(self.step, carried.binary(step.op, amount)),
            carry.write(without_nan(lost(Expr::Read(self.step)))),
            clock.write(next),
        ]);
    }
}
