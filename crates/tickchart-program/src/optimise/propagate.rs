//! Puts known values in place of registers, folds them, and drops the branches and stores that they settle.

use super::fold::{fold, is_identical};
use crate::{Block, Constant, Expr, Program, RegisterId, Stmt};

#[derive(Clone, Copy)]
struct Fact {
    value: Constant,
    /// A fact holds only in its own epoch. Whatever may write any register starts a new one.
    epoch: usize,
}

struct Propagator<'a> {
    program: &'a Program,
    facts: Vec<Option<Fact>>,
    /// The facts that were replaced, for going back to the start of a branch.
    undo_log: Vec<(RegisterId, Option<Fact>)>,
    /// The registers written so far in this routine.
    writes: Vec<RegisterId>,
    epoch: usize,
    epochs: usize,
    /// A register that is only ever assigned the delta time, and so holds it for good once it is assigned.
    time_register: Option<RegisterId>,
    has_time: bool,
    /// For each routine, whether that register holds the delta time wherever it is run.
    starts_with_time: Vec<bool>,
}

pub(super) fn constants(program: &Program, is_entry: &[bool], routines: &mut [Block]) {
    let mut propagator = Propagator {
        program,
        facts: vec![None; program.registers.len()],
        undo_log: Vec::new(),
        writes: Vec::new(),
        epoch: 0,
        epochs: 0,
        time_register: time_register(program, routines),
        has_time: false,
        starts_with_time: is_entry.iter().map(|is_entry| !is_entry).collect(),
    };
    for (index, routine) in routines.iter_mut().enumerate().rev() {
        propagator.forget_all();
        propagator.undo_log.clear();
        propagator.writes.clear();
        propagator.has_time = propagator.starts_with_time[index];
        propagator.rewrite(routine);
    }
}

fn time_register(program: &Program, routines: &[Block]) -> Option<RegisterId> {
    let (mut candidates, mut has_other_values) = (Vec::new(), vec![false; program.registers.len()]);
    for routine in routines {
        Stmt::visit_all(routine, &mut |statement| match statement {
            Stmt::Assign(register, Expr::DeltaTime) => candidates.push(*register),
            _ => statement.written().iter().for_each(|register| has_other_values[register.index()] = true),
        });
    }
    candidates.into_iter().find(|register| !has_other_values[register.index()])
}

impl Propagator<'_> {
    fn forget_all(&mut self) {
        self.epochs += 1;
        self.epoch = self.epochs;
    }

    fn known(&self, register: RegisterId) -> Option<Constant> {
        self.facts[register.index()].filter(|fact| fact.epoch == self.epoch).map(|fact| fact.value)
    }

    fn learn(&mut self, register: RegisterId, value: Option<Constant>) {
        let fact = value.map(|value| Fact { value, epoch: self.epoch });
        self.undo_log.push((register, std::mem::replace(&mut self.facts[register.index()], fact)));
    }

    fn simplify(&self, expr: &mut Expr) {
        if let Expr::Read(register) = *expr {
            if let Some(value) = self.known(register) {
                *expr = Expr::Constant(value);
            } else if self.has_time && self.time_register == Some(register) {
                *expr = Expr::DeltaTime;
            }
            return;
        }
        expr.operands_mut().for_each(|operand| self.simplify(operand));
        fold(self.program, expr);
    }

    fn rewrite(&mut self, block: &mut Block) {
        let old = std::mem::replace(block, Block::with_capacity(block.len()));
        self.append(old, block);
    }

    fn append(&mut self, block: Block, into: &mut Block) {
        for mut statement in block {
            if matches!(statement, Stmt::While(..)) {
                self.forget_all();
            }
            statement.expressions_mut().for_each(|expr| self.simplify(expr));
            match statement {
                Stmt::If(Expr::Constant(holds), then, otherwise) => {
                    self.append(if holds == Constant::Bool(true) { then } else { otherwise }, into);
                }
                Stmt::Switch(Expr::Constant(value), cases) => {
                    let chosen = cases.into_iter().find(|(key, _)| Constant::Int(*key) == value);
                    self.append(chosen.map(|(_, body)| body).unwrap_or_default(), into);
                }
                Stmt::While(Expr::Constant(Constant::Bool(false)), ..) => {}
                Stmt::Assign(register, Expr::Read(source)) if register == source => {}
                Stmt::Assign(register, Expr::Constant(value))
                    if self.known(register).is_some_and(|known| is_identical(known, value)) => {}
                _ => {
                    self.follow(&mut statement);
                    into.push(statement);
                }
            }
        }
    }

    /// Brings the facts to the end of a statement that stays.
    fn follow(&mut self, statement: &mut Stmt) {
        self.writes.extend(statement.written());
        statement.written().iter().for_each(|register| self.learn(*register, None));
        match statement {
            Stmt::Assign(register, Expr::Constant(value)) => self.learn(*register, Some(*value)),
            Stmt::Assign(register, Expr::DeltaTime) => self.has_time |= self.time_register == Some(*register),
            Stmt::If(condition, then, otherwise) => {
                self.branches(
                    condition,
                    [(Constant::Bool(true), then), (Constant::Bool(false), otherwise)].into_iter(),
                );
            }
            Stmt::While(condition, body, _) => self.branches(condition, [(Constant::Bool(true), body)].into_iter()),
            Stmt::Switch(value, cases) => {
                self.branches(value, cases.iter_mut().map(|(key, body)| (Constant::Int(*key), body)));
            }
            Stmt::Run(callee) => {
                self.starts_with_time[callee.index()] &= self.has_time;
                self.forget_all();
            }
            _ => {}
        }
    }

    /// Rewrites blocks of which at most one runs, each when `tested` has its value.
    fn branches<'b>(&mut self, tested: &Expr, branches: impl Iterator<Item = (Constant, &'b mut Block)>) {
        let (epoch, epochs, has_time, undo_log, writes) =
            (self.epoch, self.epochs, self.has_time, self.undo_log.len(), self.writes.len());
        for (value, block) in branches {
            if let Expr::Read(register) = tested {
                self.learn(*register, Some(value));
            }
            self.rewrite(block);
            for (register, fact) in self.undo_log.drain(undo_log..).rev() {
                self.facts[register.index()] = fact;
            }
            (self.epoch, self.has_time) = (epoch, has_time);
        }
        if self.epochs != epochs {
            self.forget_all();
        }
        for index in writes..self.writes.len() {
            if self.known(self.writes[index]).is_some() {
                self.learn(self.writes[index], None);
            }
        }
    }
}
