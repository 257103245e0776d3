//! Copies the code, without unwanted reports and with small or single-use routines in place of their runs.

use super::Wanted;
use crate::{Block, Expr, Routine, Stmt, limits};

/// A routine of at most this many statements and operators is copied to wherever it is run.
const SMALL: usize = 24;

#[derive(Clone, Copy, Default)]
struct Plan {
    runs: usize,
    /// With the routines that it inlines.
    size: usize,
    /// Likewise. An inlined run counts as a level, which bounds the recursion along chains of them.
    depth: usize,
    is_inlined: bool,
}

struct Inliner<'a> {
    source: &'a [Routine],
    wanted: &'a Wanted<'a>,
    plans: Vec<Plan>,
    is_needed: Vec<bool>,
}

pub(super) fn expand(source: &[Routine], is_entry: &[bool], wanted: &Wanted<'_>) -> Vec<Block> {
    let mut plans = vec![Plan::default(); source.len()];
    for (index, routine) in source.iter().enumerate().rev() {
        if is_entry[index] || plans[index].runs > 0 {
            Stmt::visit_all(&routine.body, &mut |statement| {
                if let Stmt::Run(callee) = statement {
                    plans[callee.index()].runs += 1;
                }
            });
        }
    }
    let mut inliner = Inliner { source, wanted, plans, is_needed: is_entry.to_vec() };
    for (index, routine) in source.iter().enumerate() {
        let ((size, depth), runs) = (inliner.measure(&routine.body, 1), inliner.plans[index].runs);
        inliner.plans[index] = Plan { runs, size, depth, is_inlined: size <= SMALL || runs == 1 && !is_entry[index] };
    }
    let mut routines = vec![Block::new(); source.len()];
    for (index, routine) in source.iter().enumerate().rev() {
        if inliner.is_needed[index] {
            inliner.copy(&routine.body, 1, &mut routines[index]);
        }
    }
    routines
}

fn operators(expr: &Expr) -> usize {
    expr.operands().map(operators).sum::<usize>()
        + usize::from(matches!(expr, Expr::Unary(..) | Expr::Binary(..) | Expr::Select(..) | Expr::ReadAt(..)))
}

impl Inliner<'_> {
    fn is_wanted(&self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Mark(mark) => (self.wanted.marks)(*mark),
            Stmt::Emit(..) => self.wanted.emissions,
            Stmt::Spend(fuel) => *fuel > 0,
            _ => true,
        }
    }

    /// The plan of the routine that `statement` runs, if that is inlined at this level.
    fn inlined(&self, statement: &Stmt, level: usize) -> Option<(usize, Plan)> {
        let Stmt::Run(callee) = statement else { return None };
        let plan = self.plans[callee.index()];
        (plan.is_inlined && level + plan.depth <= limits::STATEMENT_DEPTH).then_some((callee.index(), plan))
    }

    /// The size of a block and its deepest level.
    fn measure(&self, block: &Block, level: usize) -> (usize, usize) {
        let (mut size, mut depth) = (0, level);
        for statement in block.iter().filter(|statement| self.is_wanted(statement)) {
            if let Some((_, plan)) = self.inlined(statement, level) {
                // An empty routine counts too, or a tree of them would take exponential time to copy.
                (size, depth) = (size + plan.size.max(1), depth.max(level + plan.depth));
                continue;
            }
            size += statement.expressions().map(|expr| operators(expr).max(1)).sum::<usize>().max(1);
            for inner in statement.blocks() {
                let (inner_size, inner_depth) = self.measure(inner, level + 1);
                (size, depth) =
                    (size + inner_size.max(usize::from(matches!(statement, Stmt::Switch(..)))), depth.max(inner_depth));
            }
        }
        (size, depth)
    }

    /// `level` counts within the routine that `block` belongs to, as it did when that was measured.
    fn copy(&mut self, block: &Block, level: usize, into: &mut Block) {
        for statement in block {
            if let Some((callee, _)) = self.inlined(statement, level) {
                self.copy(&self.source[callee].body, 1, into);
                continue;
            }
            let mut inner = |block: &Block| {
                let mut copy = Block::new();
                self.copy(block, level + 1, &mut copy);
                copy
            };
            let copy = match statement {
                Stmt::If(condition, then, otherwise) => Stmt::If(condition.clone(), inner(then), inner(otherwise)),
                Stmt::While(condition, body, fault) => Stmt::While(condition.clone(), inner(body), *fault),
                Stmt::Switch(value, cases) => {
                    Stmt::Switch(value.clone(), cases.iter().map(|(key, body)| (*key, inner(body))).collect())
                }
                Stmt::Run(callee) => {
                    self.is_needed[callee.index()] = true;
                    statement.clone()
                }
                _ if self.is_wanted(statement) => statement.clone(),
                _ => continue,
            };
            into.push(copy);
        }
    }
}
