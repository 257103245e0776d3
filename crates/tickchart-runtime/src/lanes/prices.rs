//! Estimates how many instances lanes need in order to beat the scalar executor. The unit is one scalar instruction.

use tickchart_program::{Expr, Stmt};

use crate::plan::{Cost, CostModel, Flow, Plan, Prices};
use crate::storage::LANES;

/// An instruction of lanes, for the whole block.
const INSTRUCTION: f64 = 2.0;

struct LanesPrices;

fn operators(expr: &Expr) -> usize {
    expr.operands().map(operators).sum::<usize>() + usize::from(expr.operands().next().is_some())
}

impl Prices for LanesPrices {
    type Statement = Stmt;

    const BLOCK_PASSES: f64 = 1.0;
    const SKIPS_DEEP_CODE: bool = true;

    fn flow(statement: &Stmt) -> Flow<'_, Stmt> {
        match statement {
            Stmt::If(_, then, otherwise) => Flow::If(then, otherwise),
            Stmt::Switch(_, cases) => Flow::Switch(cases),
            Stmt::While(_, body, _) => Flow::Loop(body),
            Stmt::Run(routine) => Flow::Run(*routine),
            _ => Flow::Straight,
        }
    }

    fn own(&self, statement: &Stmt) -> Cost {
        let instructions = statement.expressions().map(operators).sum::<usize>().max(1);
        // Lanes test each case, where the scalar executor jumps to one.
        let tests = if let Stmt::Switch(_, cases) = statement { cases.len() } else { 0 };
        Cost::new(INSTRUCTION * (instructions + tests) as f64, 0.0, instructions as f64)
    }
}

/// The fewest instances in a block that are worth running in lanes; `None` if even a full block is not.
pub(crate) fn smallest_crowd(plan: &Plan<'_>) -> Option<usize> {
    let tick = CostModel::new(LanesPrices, &plan.routines).routine(plan.tick);
    let crowd = (tick.under_masks(LANES as f64) / tick.alone.max(1.0)).max(8.0);
    (crowd <= (LANES / 2) as f64).then_some(crowd as usize)
}
