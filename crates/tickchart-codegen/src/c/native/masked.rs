//! Writes a routine for a whole block. Each statement runs under a mask, and is skipped if that is empty.
//!
//! A branch writes only its own lanes. So a later case of a switch can still test the register, in the lanes that
//! have not run yet.

use std::collections::{BTreeMap, HashSet};

use tickchart::native::Action;
use tickchart::program::{Expr, RegisterId};

use super::Functions;
use super::cells::{Cell, Cells};
use super::cost::Costs;
use super::vector::{Assignment, Test, Vectors};
use crate::c::scalar::Dialect;
use crate::{Writer, emit};

/// Statements that wait to share one loop over the mask.
#[derive(Default)]
struct Loop<'a> {
    columns: Vec<String>,
    lanes: Vec<&'a Action>,
    /// What the statements on columns read and write.
    touched: HashSet<RegisterId>,
}

pub struct Masked<'a, 'f> {
    cells: Cells<'a>,
    costs: &'f Costs<'a>,
    functions: &'f mut Functions,
    waiting: Loop<'a>,
    /// How many of the masks `m0`, `m1`, … and `t0`, `t1`, … the code uses.
    masks: usize,
    tests: usize,
}

fn registers(target: RegisterId, value: &Expr) -> Vec<RegisterId> {
    let mut registers = vec![target];
    value.visit_reads(&mut |register| registers.push(register));
    registers
}

impl<'a, 'f> Masked<'a, 'f> {
    /// The body of a function whose lanes are in `*lanes`.
    pub fn routine(cells: Cells<'a>, costs: &'f Costs<'a>, functions: &'f mut Functions, body: &'a [Action]) -> String {
        let mut this = Self { cells, costs, functions, waiting: Loop::default(), masks: 1, tests: 0 };
        let mut out = Writer::new("    ");
        this.block(&mut out, body, 0);
        let masks = (0..this.masks).map(|mask| format!("m{mask}"));
        let names: Vec<String> = masks.chain((0..this.tests).map(|test| format!("t{test} = {{{{NONE}}}}"))).collect();
        format!("Mask {};\nPLANES(M(m0) = ((const Bits *)lanes)[p])\n(void)m0;\n{}", names.join(", "), out.finish())
    }

    fn block(&mut self, out: &mut Writer, actions: &'a [Action], mask: usize) {
        actions.iter().for_each(|action| self.action(out, action, mask));
        self.flush(out, mask);
    }

    fn flush(&mut self, out: &mut Writer, mask: usize) {
        let Loop { columns, lanes, .. } = std::mem::take(&mut self.waiting);
        if !columns.is_empty() {
            out.block(format!("GROUPS(m{mask},"), ")", |out| columns.iter().for_each(|statement| out.line(statement)));
        }
        if !lanes.is_empty() {
            out.block(format!("EACH_LANE(m{mask}) {{"), "}", |out| {
                let call = &mut |routine| self.functions.for_lane(routine);
                lanes.iter().for_each(|action| self.cells.lane_action(out, action, call));
            });
        }
    }

    fn action(&mut self, out: &mut Writer, action: &'a Action, mask: usize) {
        if self.costs.suits_lanes(action) {
            return self.waiting.lanes.push(action);
        }
        if !matches!(action, Action::Assign(..)) || !self.waiting.lanes.is_empty() {
            self.flush(out, mask);
        }
        match action {
            Action::Assign(register, index, value) => self.assign(out, action, (*register, index, value), mask),
            Action::If(condition, then, otherwise) => {
                let plane = self.tested(out, mask, |vectors| vectors.plane(condition));
                let inner = self.inner(mask, 1);
                emit!(out, "PLANES(M(m{inner}) = M(m{mask}) & {plane})");
                self.unless_empty(out, then, inner);
                if !otherwise.is_empty() {
                    emit!(out, "PLANES(M(m{inner}) ^= M(m{mask}))");
                    self.unless_empty(out, otherwise, inner);
                }
            }
            Action::Switch(register, cases) => self.switch(out, *register, cases, mask),
            Action::While(register, body) => {
                let inner = self.inner(mask, 1);
                out.block(format!("for (m{inner} = m{mask};;) {{"), "}", |out| {
                    let plane = self.tested(out, inner, |vectors| vectors.plane(&Expr::Read(*register)));
                    emit!(out, "PLANES(M(m{inner}) &= {plane})\nif (!any(&m{inner})) break;");
                    self.block(out, body, inner);
                });
            }
            Action::Run(routine) => emit!(out, "{}(run, m{mask}.word);", self.functions.for_block(routine.index())),
            Action::Optional(flag, body) => {
                out.block(format!("if (wanted[{flag}]) {{"), "}", |out| self.block(out, body, mask));
            }
            Action::Delegate(_) => self.waiting.lanes.push(action),
        }
    }

    fn inner(&mut self, mask: usize, levels: usize) -> usize {
        self.masks = self.masks.max(mask + levels + 1);
        mask + levels
    }

    fn unless_empty(&mut self, out: &mut Writer, actions: &'a [Action], mask: usize) {
        if !actions.is_empty() {
            out.block(format!("if (any(&m{mask})) {{"), "}", |out| self.block(out, actions, mask));
        }
    }

    /// Writes the tests that the result of `write` depends on.
    fn tested<T>(&mut self, out: &mut Writer, mask: usize, write: impl FnOnce(&mut Vectors<'a>) -> T) -> T {
        let mut vectors = Vectors::new(self.cells);
        let result = write(&mut vectors);
        if !vectors.tests.is_empty() {
            self.flush(out, mask);
        }
        self.tests = self.tests.max(vectors.tests.len());
        for (index, test) in vectors.tests.iter().enumerate() {
            match test {
                Test::Columns(width, condition) => {
                    let (width, bits) = width.names();
                    emit!(out, "TEST({width}, {bits}, t{index}, m{mask}, {condition})");
                }
                Test::Lanes(condition) => {
                    let condition = self.cells.scalar(condition);
                    emit!(out, "EACH_LANE(m{mask}) write_planes(t{index}.word, 1, lane, {condition});");
                }
                Test::Planes(plane) => emit!(out, "PLANES(M(t{index}) = {plane})"),
            }
        }
        result
    }

    fn assign(&mut self, out: &mut Writer, action: &'a Action, parts: (RegisterId, &Expr, &Expr), mask: usize) {
        let (register, index, value) = parts;
        let cell = self.cells.cell(register, index);
        match self.tested(out, mask, |vectors| vectors.assignment(cell, value)) {
            None => self.waiting.lanes.push(action),
            Some(Assignment::Column(statement)) => {
                self.waiting.columns.push(statement);
                self.waiting.touched.extend(registers(register, value));
            }
            // It goes ahead of the waiting statements on columns, unless they share a register.
            Some(Assignment::Planes(planes)) => {
                if registers(register, value).iter().any(|register| self.waiting.touched.contains(register)) {
                    self.flush(out, mask);
                }
                for (to, from) in planes {
                    match &*from {
                        "NONE" => emit!(out, "PLANES({to} &= ~M(m{mask}))"),
                        "~NONE" => emit!(out, "PLANES({to} |= M(m{mask}))"),
                        _ => emit!(out, "PLANES({to} ^= ({to} ^ {from}) & M(m{mask}))"),
                    }
                }
            }
        }
    }

    fn switch(&mut self, out: &mut Writer, register: RegisterId, cases: &'a [(i32, Vec<Action>)], mask: usize) {
        let mut cases: Vec<(i32, &'a [Action])> = cases.iter().map(|(key, body)| (*key, &body[..])).collect();
        let (rest, inner) = (self.inner(mask, 1), self.inner(mask, 2));
        while let Some((keys, head)) = self.take_shared_head(register, &mut cases) {
            let planes = |vectors: &mut Vectors<'a>| keys.iter().map(|key| vectors.case(register, *key)).collect();
            let planes: Vec<String> = self.tested(out, mask, planes);
            emit!(out, "PLANES(M(m{inner}) = M(m{mask}) & ({}))", planes.join(" | "));
            self.unless_empty(out, head, inner);
        }
        emit!(out, "PLANES(M(m{rest}) = M(m{mask}))");
        for (key, body) in cases.into_iter().filter(|(_, body)| !body.is_empty()) {
            let plane = self.tested(out, rest, |vectors| vectors.case(register, key));
            emit!(out, "PLANES(M(m{inner}) = M(m{rest}) & {plane}; M(m{rest}) ^= M(m{inner}))");
            self.unless_empty(out, body, inner);
        }
    }

    /// Takes off the assignment to a column that most cases begin with, such as the advance of a clock, so that one
    /// loop serves them all. That pays if the register is in planes, which are cheap to test again.
    fn take_shared_head(
        &self,
        tested: RegisterId,
        cases: &mut [(i32, &'a [Action])],
    ) -> Option<(Vec<i32>, &'a [Action])> {
        let Cell::Planes(_) = self.cells.cell(tested, &Expr::int(0)) else { return None };
        // By their text, since `==` takes 0.0 for -0.0.
        let mut sharers: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (position, (_, body)) in cases.iter().enumerate() {
            if let Some(head @ Action::Assign(register, index, _)) = body.first()
                && let Cell::Column(_) = self.cells.cell(*register, index)
            {
                sharers.entry(format!("{head:?}")).or_default().push(position);
            }
        }
        let positions = sharers.into_values().max_by_key(Vec::len).filter(|positions| positions.len() > 1)?;
        let head = &cases[positions[0]].1[..1];
        positions.iter().for_each(|position| cases[*position].1 = &cases[*position].1[1..]);
        Some((positions.iter().map(|position| cases[*position].0).collect(), head))
    }
}
