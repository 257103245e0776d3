//! Estimates from which size of crowd on lanes beat the scalar executor.
//!
//! The scalar executor pays for one path through the code for each instance. Lanes pay for all paths, once a block.

use tickchart_program::{Block, Expr, Stmt};

use crate::code::Prepared;
use crate::storage::LANES;

/// The time of an instruction of lanes over that of a scalar one.
const LANES_COST: f64 = 2.0;

/// Most conditions guard transitions, and seldom hold.
const CHANCE_TO_HOLD: f64 = 0.3;

/// Code behind this many conditions is seldom reached in any lane. The far slots of a queue are such.
const DEEPEST_REACHED: usize = 7;

/// Instructions on a usual path, and on all paths by the number of conditions that must hold for them.
#[derive(Clone, Copy, Default)]
struct Cost {
    usual: f64,
    all: [f64; DEEPEST_REACHED],
}

impl Cost {
    fn add(&mut self, other: Self, chance: f64) {
        self.usual += other.usual * chance;
        self.all.iter_mut().zip(other.all).for_each(|(own, other)| *own += other);
    }

    fn behind_condition(mut self) -> Self {
        self.all.rotate_right(1);
        self.all[0] = 0.0;
        self
    }
}

fn operators(expr: &Expr) -> usize {
    expr.operands().map(operators).sum::<usize>() + usize::from(expr.operands().next().is_some())
}

fn cost(block: &Block, routines: &[Cost]) -> Cost {
    let mut total = Cost::default();
    for statement in block {
        let own = statement.expressions().map(operators).sum::<usize>().max(1) as f64;
        total.usual += own;
        total.all[0] += own;
        match statement {
            Stmt::If(_, then, otherwise) => {
                total.add(cost(then, routines).behind_condition(), CHANCE_TO_HOLD);
                total.add(cost(otherwise, routines), 1.0 - CHANCE_TO_HOLD);
            }
            Stmt::Switch(_, cases) => {
                cases.iter().for_each(|(_, body)| total.add(cost(body, routines), 1.0 / cases.len() as f64));
                total.all[0] += cases.len() as f64;
            }
            Stmt::While(_, body, _) => total.add(cost(body, routines), 1.0),
            Stmt::Run(routine) => total.add(routines[routine.index()], 1.0),
            _ => {}
        }
    }
    total
}

/// The fewest instances in a block that are worth running in lanes; `None` if even a full block is not.
pub(crate) fn smallest_crowd(source: &Prepared<'_>) -> Option<usize> {
    let mut costs = Vec::with_capacity(source.routines.len());
    for routine in &source.routines {
        costs.push(cost(routine, &costs));
    }
    let tick = costs[source.tick.index()];
    let crowd = (LANES_COST * tick.all.iter().sum::<f64>() / tick.usual.max(1.0)).max(8.0);
    (crowd <= (LANES / 2) as f64).then_some(crowd as usize)
}
