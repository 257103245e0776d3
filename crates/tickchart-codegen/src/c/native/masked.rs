//! Writes a routine for a whole block. Each statement runs under a mask, and is skipped if that is empty.
//!
//! A branch writes only its own lanes. So a later case of a switch can still test the register, in the lanes that
//! have not run yet.

use std::collections::HashSet;

use tickchart::native::{Action, Case, CostModel, Shared, Switch};
use tickchart::program::{Expr, RegisterId};

use super::Functions;
use super::cells::Cells;
use super::prices::{KernelPrices, suits_lanes};
use super::vector::{Assignment, Test, Vectors};
use crate::c::scalar::{Dialect, as_int};
use crate::{Writer, emit};

/// Statements that wait to share one loop over the mask.
#[derive(Default)]
struct Loop<'a> {
    columns: Vec<String>,
    lanes: Vec<&'a Action>,
    /// What the statements on columns read and write.
    touched: HashSet<RegisterId>,
    /// Constants are mostly assigned by transitions, which few lanes take.
    has_constant: bool,
}

/// The registers that an assignment of `value` to `target` writes and reads.
fn registers(target: RegisterId, value: &Expr) -> Vec<RegisterId> {
    let mut registers = vec![target];
    value.visit_reads(&mut |register| registers.push(register));
    registers
}

pub struct Masked<'a, 'f> {
    cells: Cells<'a>,
    costs: &'f CostModel<KernelPrices<'a>>,
    functions: &'f mut Functions,
    waiting: Loop<'a>,
    /// How many of the masks `m0`, `m1`, … and `t0`, `t1`, … the code uses.
    masks: usize,
    tests: usize,
    /// The registers that hold a known key in all lanes of the mask.
    keys: Vec<(RegisterId, i32)>,
    /// While the early cases of a switch are written, the mask that gathers the lanes of their postponed assignments.
    postponed: Option<usize>,
}

impl<'a, 'f> Masked<'a, 'f> {
    /// The body of a function whose lanes are in `*lanes`.
    pub fn routine(
        cells: Cells<'a>,
        costs: &'f CostModel<KernelPrices<'a>>,
        functions: &'f mut Functions,
        body: &'a [Action],
    ) -> String {
        let mut this = Self {
            cells,
            costs,
            functions,
            waiting: Loop::default(),
            masks: 1,
            tests: 0,
            keys: Vec::new(),
            postponed: None,
        };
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
        let Loop { columns, lanes, has_constant, .. } = std::mem::take(&mut self.waiting);
        if !columns.is_empty() {
            let name = if has_constant { "GROUPS" } else { "MANY_GROUPS" };
            out.block(format!("{name}(m{mask},"), ")", |out| columns.iter().for_each(|statement| out.line(statement)));
        }
        if !lanes.is_empty() {
            out.block(format!("EACH_LANE(m{mask}) {{"), "}", |out| {
                let call = &mut |routine| self.functions.for_lane(routine);
                lanes.iter().for_each(|action| self.cells.lane_action(out, action, call));
            });
        }
    }

    fn by_lanes(&mut self, action: &'a Action) {
        self.keys.clear();
        self.waiting.lanes.push(action);
    }

    /// Writes one of several branches, in which these keys are known at first.
    fn branch(&mut self, out: &mut Writer, actions: &'a [Action], mask: usize, keys: Vec<(RegisterId, i32)>) {
        let mut in_others = std::mem::replace(&mut self.keys, keys);
        self.unless_empty(out, actions, mask);
        in_others.retain(|key| self.keys.contains(key));
        self.keys = in_others;
    }

    fn action(&mut self, out: &mut Writer, action: &'a Action, mask: usize) {
        if let (Action::Postponed(_), Some(shared)) = (action, self.postponed) {
            return emit!(out, "PLANES(M(m{shared}) |= M(m{mask}))");
        }
        if suits_lanes(self.costs, action) {
            return self.by_lanes(action);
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
                let keys = self.keys.clone();
                self.branch(out, then, inner, keys.clone());
                if !otherwise.is_empty() {
                    emit!(out, "PLANES(M(m{inner}) ^= M(m{mask}))");
                    self.branch(out, otherwise, inner, keys);
                }
            }
            Action::Switch(register, switch) => self.switch(out, *register, switch, mask),
            Action::While(register, body) => {
                self.keys.clear();
                let inner = self.inner(mask, 1);
                out.block(format!("for (m{inner} = m{mask};;) {{"), "}", |out| {
                    let plane = self.tested(out, inner, |vectors| vectors.plane(&Expr::Read(*register)));
                    emit!(out, "PLANES(M(m{inner}) &= {plane})\nif (!any(&m{inner})) break;");
                    self.block(out, body, inner);
                });
            }
            Action::Run(routine) => {
                self.keys.clear();
                emit!(out, "{}(run, m{mask}.word);", self.functions.for_block(routine.index()));
            }
            Action::Optional(flag, body) => {
                out.block(format!("if (wanted[{flag}]) {{"), "}", |out| self.block(out, body, mask));
            }
            Action::Postponed(_) | Action::Delegate(_) => self.by_lanes(action),
        }
    }

    fn inner(&mut self, mask: usize, levels: usize) -> usize {
        self.masks = self.masks.max(mask + levels + 1);
        mask + levels
    }

    fn unless_empty(&mut self, out: &mut Writer, actions: &'a [Action], mask: usize) {
        if !actions.is_empty() {
            out.block(format!("if (OCCUPIED(m{mask})) {{"), "}", |out| self.block(out, actions, mask));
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
        let old_key = self.keys.extract_if(.., |(known, _)| *known == register).last().map(|(_, key)| key);
        let changed_bits =
            old_key.zip(as_int(value)).filter(|_| as_int(index) == Some(0)).map_or(-1, |(old, new)| old ^ new);
        match self.tested(out, mask, |vectors| vectors.assignment(cell, value)) {
            None => self.by_lanes(action),
            Some(Assignment::Column(statement)) => {
                self.waiting.columns.push(statement);
                self.waiting.has_constant |= matches!(value, Expr::Constant(_));
                self.waiting.touched.extend(registers(register, value));
            }
            // It goes ahead of the waiting statements on columns, unless they share a register.
            Some(Assignment::Planes(planes)) => {
                if registers(register, value).iter().any(|register| self.waiting.touched.contains(register)) {
                    self.flush(out, mask);
                }
                for (_, (to, from)) in planes.into_iter().enumerate().filter(|(bit, _)| changed_bits >> bit & 1 != 0) {
                    match &*from {
                        "NONE" => emit!(out, "PLANES({to} &= ~M(m{mask}))"),
                        "~NONE" => emit!(out, "PLANES({to} |= M(m{mask}))"),
                        _ => emit!(out, "PLANES({to} ^= ({to} ^ {from}) & M(m{mask}))"),
                    }
                }
            }
        }
    }

    fn switch(&mut self, out: &mut Writer, register: RegisterId, switch: &'a Switch<Action>, mask: usize) {
        let (hoisted, others) = switch.in_block_order();
        let (shared, rest) = (self.inner(mask, 1), self.inner(mask, 2));
        emit!(out, "PLANES(M(m{rest}) = M(m{mask}))");
        for Shared { early, assignment, keys } in hoisted {
            let planes = |vectors: &mut Vectors<'a>| keys.iter().map(|key| vectors.case(register, *key)).collect();
            let planes: Vec<String> = self.tested(out, rest, planes);
            emit!(out, "PLANES(M(m{shared}) = M(m{rest}) & ({}))", planes.join(" | "));
            let outer = self.postponed.replace(shared);
            self.cases(out, register, &early, rest);
            self.postponed = outer;
            self.branch(out, std::slice::from_ref(assignment), shared, self.keys.clone());
        }
        self.cases(out, register, &others, rest);
    }

    /// Takes the lanes of each case out of the mask `rest`, and runs it.
    fn cases(&mut self, out: &mut Writer, register: RegisterId, cases: &[Case<'a, Action>], rest: usize) {
        let (inner, keys) = (self.inner(rest, 1), self.keys.clone());
        for (key, body) in cases {
            let plane = self.tested(out, rest, |vectors| vectors.case(register, *key));
            emit!(out, "PLANES(M(m{inner}) = M(m{rest}) & {plane}; M(m{rest}) ^= M(m{inner}))");
            self.branch(out, body, inner, [&keys[..], &[(register, *key)]].concat());
        }
    }
}
