//! Puts each guard together again from its code, where it may be spread over several statements.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart::program::arithmetic::{fold_binary, fold_unary};
use tickchart::program::{
    BinaryOp, Block, Constant, Expr, Mark, Precision, ProbeId, RegisterId, Role, Stmt, TransitionKind, UnaryOp, limits,
};
use tickchart::{Program, StateId, TransitionId};

use super::formula::Formula;
use super::moves::crossings;

/// A part that is larger than this, with its temporaries filled in, gets no preview.
const MOST_TERMS: usize = 128;

/// What a probe is a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Owner {
    Transition(TransitionId),
    /// A position among the outline's conditions.
    Condition(usize),
}

#[derive(Default)]
pub struct Guards {
    precision: Precision,
    /// For each probe that is not inside another.
    owners: FxHashMap<ProbeId, Owner>,
    pub formulas: FxHashMap<Owner, Formula>,
    /// The parts that can be worked out at any time, since they call nothing and need no temporary.
    pub plain: FxHashMap<ProbeId, Expr>,
    /// Where the transitions with a count keep it.
    pub counters: FxHashMap<TransitionId, RegisterId>,
    /// The transitions whose guard is constant, and false.
    pub closed: FxHashSet<TransitionId>,
    /// The test whether a state has succeeded, or with `true`, failed.
    ends: FxHashMap<(StateId, bool), Expr>,
    crossings: FxHashMap<RegisterId, TransitionId>,
    /// The parts that the code tests. Some are dropped with a constant beside them.
    tested: FxHashSet<ProbeId>,
    /// What the temporaries hold at the place that the walk has come to.
    junctions: FxHashMap<RegisterId, Formula>,
    values: FxHashMap<RegisterId, Expr>,
}

impl Guards {
    pub fn of(program: &Program) -> Self {
        let mut guards = Self { precision: program.precision, owners: outermost_probes(program), ..Self::default() };
        guards.crossings = crossings(program);
        for routine in &program.routines {
            guards.block(program, &routine.body, None);
            guards.values.clear();
        }
        let joined: FxHashSet<ProbeId> = guards.formulas.values().flat_map(Formula::probes).collect();
        guards.tested.difference(&joined).for_each(|loose| _ = guards.formulas.remove(&guards.owners[loose]));
        guards
    }

    pub fn owner_of_part(&self, probe: ProbeId) -> Option<Owner> {
        self.owners.get(&probe).copied()
    }

    /// The test whether the source has ended as this `join to` or `fail to` wants.
    pub fn end_of(&self, program: &Program, id: TransitionId) -> Option<Expr> {
        let (outline, transition) = (&program.outline, &program.outline.transitions[id.index()]);
        let seen = self.ends.get(&(transition.source, transition.kind == TransitionKind::Fail));
        if seen.is_some() || transition.kind != TransitionKind::Join {
            return seen.filter(|_| transition.kind.awaits_end()).cloned();
        }
        // The code does not always test it in one place with the transition.
        let regions = outline.states[transition.source.index()].regions.iter().map(|id| &outline.regions[id.index()]);
        let tests = regions.filter(|region| !region.is_final).map(|region| {
            let ends =
                region.states.iter().map(|id| &outline.states[id.index()]).filter(|it| it.is_final && !it.is_failure);
            let is_at = ends.map(|end| Expr::Read(region.register).binary(BinaryOp::Equal, Expr::int(end.number)));
            is_at.reduce(|a, b| a.binary(BinaryOp::Or, b)).unwrap_or(Expr::bool(false))
        });
        self.plain_form(program, &tests.take(MOST_TERMS).reduce(|a, b| a.binary(BinaryOp::And, b))?)
    }

    pub fn formula(&self, expr: &Expr) -> Formula {
        let filled = if let Expr::Read(register) = expr { self.values.get(register) } else { None };
        if let Some(Constant::Bool(value)) = constant(filled.unwrap_or(expr), self.precision) {
            return Formula::Other(Some(value));
        }
        match expr {
            Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                Formula::join(*op, self.formula(left), self.formula(right))
            }
            Expr::Unary(UnaryOp::Not, operand) => match self.formula(operand) {
                Formula::Other(_) => Formula::Other(None),
                operand => Formula::Not(Box::new(operand)),
            },
            Expr::Probe(probe, _) if self.owners.contains_key(probe) => Formula::Part(*probe),
            Expr::Read(register) => self.junctions.get(register).cloned().unwrap_or(Formula::Other(None)),
            _ => Formula::Other(None),
        }
    }

    /// `around` is the condition of the `if` that `block` belongs to, and whether that holds in it.
    fn block(&mut self, program: &Program, block: &Block, around: Option<(&Formula, bool)>) {
        for statement in block {
            let mut parts = Vec::new();
            statement.expressions().for_each(|expr| expr.visit_probes(&mut |probe, part| parts.push((probe, part))));
            for (probe, part) in parts {
                if self.owners.contains_key(&probe) && self.tested.insert(probe) {
                    self.plain.extend(self.plain_form(program, part).map(|part| (probe, part)));
                }
            }
            let condition = match statement {
                Stmt::Assign(register, value) => {
                    self.assign(program, *register, value, around);
                    continue;
                }
                Stmt::If(test, then, _) => {
                    let formula = self.formula(test);
                    let taken = then.iter().find_map(|statement| match statement {
                        Stmt::Mark(Mark::Taken(id)) => Some(*id),
                        Stmt::Assign(flag, value) if *value == Expr::bool(true) => self.crossings.get(flag).copied(),
                        _ => None,
                    });
                    self.closed.extend(taken.filter(|_| formula == Formula::Other(Some(false))));
                    taken.inspect(|id| self.note_end(program, test, *id));
                    formula
                }
                _ => Formula::Other(None),
            };
            self.offer(&condition);
            for (inner, holds) in statement.blocks().zip(std::iter::once(true).chain(std::iter::repeat(false))) {
                if let Stmt::While(..) = statement {
                    self.forget(inner);
                }
                self.block(program, inner, Some((&condition, holds)));
                self.forget(inner);
            }
            self.forget_own(statement);
        }
    }

    fn forget(&mut self, block: &Block) {
        Stmt::visit_all(block, &mut |inner| self.forget_own(inner));
    }

    fn forget_own(&mut self, statement: &Stmt) {
        if let Stmt::Run(_) = statement {
            self.values.clear();
        }
        statement.written().iter().for_each(|register| _ = self.values.remove(register));
    }

    fn assign(&mut self, program: &Program, register: RegisterId, value: &Expr, around: Option<(&Formula, bool)>) {
        if program.registers[register.index()].is_persistent() {
            let owner = around.and_then(|(condition, _)| self.owner_of_part(*condition.probes().first()?));
            if let (Some(Owner::Transition(id)), Expr::Binary(BinaryOp::Min, ..)) = (owner, value)
                && program.outline.transitions[id.index()].count.is_some()
            {
                self.counters.entry(id).or_insert(register);
            }
            return;
        }
        let (before, formula) = (self.formula(&Expr::Read(register)), self.formula(value));
        match self.plain_form(program, value) {
            Some(plain) => self.values.insert(register, plain),
            None => self.values.remove(&register),
        };
        // An `and` or an `or` whose right side needs code of its own is `t = left; if t { …; t = right }`.
        let formula = match (around, formula) {
            (Some((left, holds)), right) if before == *left && before != Formula::Other(None) => {
                Formula::join(if holds { BinaryOp::And } else { BinaryOp::Or }, left.clone(), right)
            }
            (_, whole) => whole,
        };
        if (1..=MOST_TERMS).contains(&formula.probes().len()) {
            self.offer(&formula);
            self.junctions.insert(register, formula);
        }
    }

    /// A guard is the first formula that has the most of its parts, and none of another.
    fn offer(&mut self, formula: &Formula) {
        let probes = formula.probes();
        let Some(owner) = probes.first().map(|first| self.owners[first]) else { return };
        let is_whole = probes.iter().all(|probe| self.owners[probe] == owner) && probes.is_sorted_by(|a, b| a < b);
        if is_whole && self.formulas.get(&owner).is_none_or(|known| known.probes().len() < probes.len()) {
            self.formulas.insert(owner, formula.clone());
        }
    }

    /// The end of a state comes first in the test that leads to its `join to` or `fail to`.
    fn note_end(&mut self, program: &Program, test: &Expr, id: TransitionId) {
        let transition = &program.outline.transitions[id.index()];
        let end = match test {
            _ if !transition.kind.awaits_end() => return,
            _ if transition.trigger.is_empty() => test,
            Expr::Binary(BinaryOp::And, end, _) if self.formula(end) == Formula::Other(None) => end,
            _ => return,
        };
        let mut is_lasting = true;
        end.visit_reads(&mut |register| is_lasting &= program.registers[register.index()].is_persistent());
        if is_lasting {
            self.ends.insert((transition.source, transition.kind == TransitionKind::Fail), end.clone());
        }
    }

    /// `expr` with what its temporaries stand for, if that is known.
    fn plain_form(&self, program: &Program, expr: &Expr) -> Option<Expr> {
        let mut plain = expr.clone();
        self.fill_in(program, &mut plain, 1, &mut 0).then_some(plain)
    }

    fn fill_in(&self, program: &Program, expr: &mut Expr, depth: usize, terms: &mut usize) -> bool {
        if let Expr::Read(register) = expr
            && let Some(value) = self.values.get(register)
        {
            *expr = value.clone();
        }
        *terms += 1;
        let is_plain = match expr {
            Expr::Read(id) | Expr::ReadAt(id, _) => {
                !matches!(program.registers[id.index()].role, Role::Temporary | Role::Random)
            }
            Expr::DeltaTime => false,
            _ => true,
        };
        let fits = depth < limits::EXPRESSION_DEPTH && *terms <= MOST_TERMS;
        is_plain && fits && expr.operands_mut().all(|operand| self.fill_in(program, operand, depth + 1, terms))
    }
}

/// The compiler leaves most arithmetic on constants to the optimiser.
fn constant(expr: &Expr, precision: Precision) -> Option<Constant> {
    let value = |operand| constant(operand, precision);
    match expr {
        Expr::Constant(constant) => Some(*constant),
        Expr::Unary(op, operand) => fold_unary(*op, value(operand)?, precision),
        Expr::Binary(op, left, right) => fold_binary(*op, value(left)?, value(right)?, precision),
        Expr::Select(test, then, otherwise) => {
            value(if value(test)? == Constant::Bool(true) { then } else { otherwise })
        }
        _ => None,
    }
}

/// The others only name a value inside a part.
fn outermost_probes(Program { outline, .. }: &Program) -> FxHashMap<ProbeId, Owner> {
    let mut owners: Vec<Owner> = outline.probes.iter().map(|probe| Owner::Transition(probe.transition)).collect();
    for (index, condition) in outline.conditions.iter().enumerate() {
        condition.probes.iter().for_each(|probe| owners[probe.index()] = Owner::Condition(index));
    }
    let places = outline.probes.iter().map(|probe| probe.location).zip(owners).zip(0..);
    let places = places.map(|((at, owner), id)| {
        ((owner, at.file), (at.line, at.column), Reverse((at.end_line, at.end_column)), Reverse(id))
    });
    let mut places: Vec<_> = places.collect();
    places.sort_unstable();
    places.dedup_by(|inner, outer| inner.0 == outer.0 && inner.2.0 <= outer.2.0);
    places.into_iter().map(|((owner, _), _, _, Reverse(id))| (ProbeId(id), owner)).collect()
}
