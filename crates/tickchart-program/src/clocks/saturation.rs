//! Stops each int clock at the greatest int. Comparisons with lesser bounds stay right there, and any other use of
//! such a clock raises a fault.

use super::uses::{Step, Use, is_wakeup, number, visit_uses};
use crate::{
    BinaryOp, Block, Expr, FaultId, FaultKind, FaultSite, Outline, Program, Register, RegisterId, Role, Stmt, Type,
    Variable, limits,
};

/// The least number that stands for [`i32::MAX`] in either precision.
const END_AS_FLOAT: f64 = 2_147_483_520.0;

const END: Expr = Expr::int(i32::MAX);

struct Clock {
    is_output: bool,
    /// Its fault, until something needs that.
    site: Option<FaultSite>,
    fault: FaultId,
}

impl Clock {
    fn new(register: &Register, variable: Option<&Variable>, outline: &Outline) -> Self {
        let state = &outline.states[register.scope.index()];
        let name = match (variable, register.key.rsplit_once(':')) {
            (Some(variable), _) => format!("the clock `{}`", variable.name),
            (_, Some((_, name))) if !name.contains('#') => format!("the clock `{name}`"),
            _ => format!("a timer in `{}`", state.name),
        };
        let site = FaultSite {
            kind: FaultKind::ClockOverflow,
            message: format!("{name} has stopped at the greatest int; use a larger `@TimeUnit`, or float clocks"),
            location: variable.map_or(state.location, |variable| variable.location),
        };
        Self { is_output: variable.is_some_and(|it| it.is_output), site: Some(site), fault: FaultId::default() }
    }
}

/// Whether a statement is the one that leaves a clock room for its next step.
fn is_limit(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Assign(_, Expr::Binary(BinaryOp::Min, _, room))
        if matches!(&**room, Expr::Binary(BinaryOp::Subtract, end, _) if **end == END))
}

pub(super) fn add(program: &mut Program) {
    let is_int_clock =
        |register: &Register| (register.role, register.ty, register.length) == (Role::Clock, Type::Int, None);
    if !program.registers.iter().any(is_int_clock) {
        return;
    }
    // For each register, whether it has a step, and whether it has been limited already.
    let mut found = vec![(false, false); program.registers.len()];
    for routine in &program.routines {
        Stmt::visit_all(&routine.body, &mut |statement| {
            if let [register] = statement.written() {
                found[register.index()].0 |= Step::of(statement).is_some();
                found[register.index()].1 |= is_limit(statement);
            }
        });
    }
    let mut variables = vec![None; program.registers.len()];
    for variable in &program.outline.variables {
        variable.registers.iter().for_each(|register| variables[register.index()] = Some(variable));
    }
    let clocks = program.registers.iter().zip(variables).zip(found).map(|((register, variable), found)| {
        (is_int_clock(register) && found == (true, false)).then(|| Clock::new(register, variable, &program.outline))
    });
    let (clocks, Program { registers, faults, routines, .. }) = (clocks.collect(), program);
    let mut rewriter = Rewriter { clocks, registers, faults, amount: None };
    routines.iter_mut().for_each(|routine| _ = rewriter.block(&mut routine.body, 1));
}

struct Rewriter<'a> {
    /// For each register that is one.
    clocks: Vec<Option<Clock>>,
    registers: &'a mut Vec<Register>,
    faults: &'a mut Vec<FaultSite>,
    /// A temporary.
    amount: Option<RegisterId>,
}

fn depth_of(expr: &Expr) -> usize {
    1 + expr.operands().map(depth_of).max().unwrap_or(0)
}

/// When a use of a clock gives a wrong result; `None` if it never does.
fn goes_wrong(clock: RegisterId, why: Use<'_>) -> Option<Expr> {
    let has_stopped = Expr::Read(clock).binary(BinaryOp::Equal, END);
    let (bound, end) = match why {
        Use::Test(bound) => (bound, END),
        Use::FloatTest(bound) => (bound, Expr::float(END_AS_FLOAT)),
        Use::Value => return Some(has_stopped),
    };
    match number(bound) {
        Some(bound) => (Some(bound) >= number(&end)).then_some(has_stopped),
        None if depth_of(bound) + 2 > limits::EXPRESSION_DEPTH => Some(has_stopped),
        None => Some(has_stopped.binary(BinaryOp::And, bound.clone().binary(BinaryOp::GreaterOrEqual, end))),
    }
}

impl Rewriter<'_> {
    fn check(&mut self, clock: RegisterId, is_wrong: Expr) -> Option<Stmt> {
        let clock = self.clocks[clock.index()].as_mut()?;
        if let Some(site) = clock.site.take() {
            clock.fault = FaultId::new(self.faults.len());
            self.faults.push(site);
        }
        Some(Stmt::If(is_wrong, vec![Stmt::Fault(clock.fault)], Block::new()))
    }

    /// Returns the checks that would nest too deeply here.
    fn block(&mut self, block: &mut Block, depth: usize) -> Block {
        let mut left_over = Block::new();
        for mut statement in std::mem::take(block) {
            let mut checks = Block::new();
            visit_uses(&statement, &mut |register, why| {
                if self.clocks[register.index()].is_some() {
                    checks.extend(goes_wrong(register, why).and_then(|is_wrong| self.check(register, is_wrong)));
                }
            });
            if !is_wakeup(&statement) {
                statement.blocks_mut().for_each(|inner| checks.extend(self.block(inner, depth + 1)));
            }
            let step = Step::of(&statement).filter(|step| self.clocks[step.cell.register.index()].is_some());
            let statements = step.map(|step| self.take(&step, &mut checks));
            checks.dedup();
            if depth < limits::STATEMENT_DEPTH { &mut *block } else { &mut left_over }.extend(checks);
            block.extend(statements.unwrap_or_else(|| vec![statement]));
        }
        left_over
    }

    fn take(&mut self, step: &Step<'_>, checks: &mut Block) -> Block {
        use BinaryOp::{Add, And, GreaterOrEqual, Less, Max, Min, Subtract};
        let (clock, mut amount, mut block) = (step.cell, step.amount.clone(), Block::new());
        let room = |amount: Expr| match step.op {
            Add => END.binary(Subtract, amount.binary(Max, Expr::int(0))),
            _ => END.binary(Subtract, Expr::int(0).binary(Subtract, amount).binary(Max, Expr::int(0))),
        };
        // The host reads an output after every tick, so it is told once, as the clock stops.
        let is_output = self.clocks[clock.register.index()].as_ref().is_some_and(|clock| clock.is_output);
        if is_output && depth_of(&amount) + 5 <= limits::EXPRESSION_DEPTH {
            let stops = clock.read().binary(GreaterOrEqual, room(amount.clone()));
            checks.extend(self.check(clock.register, stops.binary(And, clock.read().binary(Less, END))));
        }
        if amount.operands().next().is_some() || amount == clock.read() {
            let temporary = *self.amount.get_or_insert_with(|| {
                self.registers.push(Register::new("step", Type::Int, Role::Temporary));
                RegisterId::new(self.registers.len() - 1)
            });
            block.push(Stmt::Assign(temporary, std::mem::replace(&mut amount, Expr::Read(temporary))));
        }
        block.push(clock.write(clock.read().binary(Min, room(amount.clone()))));
        block.push(clock.write(clock.read().binary(step.op, amount)));
        block
    }
}
