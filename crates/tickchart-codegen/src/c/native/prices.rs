//! What a kernel's statements cost, in rough cycles.
//!
//! A kernel can run any statement lane by lane. That is cheaper than masks for a region with very many states, and
//! for code that mostly works on rows.

use tickchart::native::{Action, Cost, CostModel, Flow, Prices};
use tickchart::program::Expr;

use super::cells::Cells;
use super::vector::{Assignment, Test, Vectors};

/// The lanes that are taken to reach a statement.
const LANES: f64 = 512.0;

const PLANE: f64 = 8.0;
const COLUMN_LOOP: f64 = 90.0;
const LANE_OPERATOR: f64 = 2.0;
const LANE_BRANCH: f64 = 6.0;
const LANE_LOOP: f64 = 4.0;

pub struct KernelPrices<'a>(pub Cells<'a>);

impl Prices for KernelPrices<'_> {
    type Statement = Action;

    const BLOCK_PASSES: f64 = 3.0;
    const SKIPS_DEEP_CODE: bool = false;

    fn flow(action: &Action) -> Flow<'_, Action> {
        match action {
            Action::If(_, then, otherwise) => Flow::If(then, otherwise),
            Action::Switch(_, switch) => Flow::Switch(&switch.cases),
            Action::While(_, body) => Flow::Loop(body),
            Action::Run(routine) => Flow::Run(*routine),
            Action::Assign(..) | Action::Postponed(_) | Action::Delegate(_) | Action::Optional(..) => Flow::Straight,
        }
    }

    fn own(&self, action: &Action) -> Cost {
        let (mut vectors, mut times_tested) = (Vectors::new(self.0), 1);
        let mut cost = match action {
            Action::Assign(register, index, value) => {
                let alone = lane_cost(index) + lane_cost(value);
                match vectors.assignment(self.0.cell(*register, index), value) {
                    None => return by_lanes(alone),
                    Some(Assignment::Planes(planes)) => Cost::new(PLANE * planes.len() as f64, 0.0, alone),
                    Some(Assignment::Column(_)) => Cost::new(COLUMN_LOOP, 0.0, alone),
                }
            }
            Action::Postponed(assignment) => return self.own(assignment),
            Action::If(condition, ..) => {
                vectors.plane(condition);
                Cost::new(PLANE, 0.0, LANE_BRANCH + lane_cost(condition))
            }
            Action::Switch(register, switch) => {
                vectors.case(*register, 0);
                times_tested = switch.cases.len();
                Cost::new(PLANE + 2.0 * PLANE * times_tested as f64, 0.0, 2.0 * LANE_BRANCH)
            }
            Action::While(..) | Action::Run(_) => Cost::new(PLANE, 0.0, LANE_BRANCH),
            Action::Delegate(_) => by_lanes(LANE_BRANCH),
            Action::Optional(..) => Cost::default(),
        };
        for _ in 0..times_tested {
            vectors.tests.iter().for_each(|test| cost.add(test_cost(test), 1.0));
        }
        cost
    }

    fn cheapest(cost: Cost) -> Cost {
        if is_cheaper_by_lanes(cost) { by_lanes(cost.alone) } else { cost }
    }
}

/// Whether `action` is best run lane by lane, as it must be if it has no other form.
pub fn suits_lanes(costs: &CostModel<KernelPrices<'_>>, action: &Action) -> bool {
    !matches!(action, Action::Optional(..)) && is_cheaper_by_lanes(costs.statement(action))
}

fn is_cheaper_by_lanes(cost: Cost) -> bool {
    by_lanes(cost.alone).under_masks(LANES) <= cost.under_masks(LANES)
}

/// A loop over the lanes of a mask, whose body takes this long.
const fn by_lanes(body: f64) -> Cost {
    Cost::new(COLUMN_LOOP / 2.0, body + LANE_LOOP, body)
}

fn lane_cost(expr: &Expr) -> f64 {
    LANE_OPERATOR + expr.operands().map(lane_cost).sum::<f64>()
}

/// A test fills a mask, so code for one lane has no need of it.
fn test_cost(test: &Test) -> Cost {
    match test {
        Test::Columns(..) => Cost::new(COLUMN_LOOP, 0.0, 0.0),
        Test::Lanes(condition) => Cost::new(COLUMN_LOOP / 2.0, lane_cost(condition) + LANE_LOOP, 0.0),
        Test::Planes(_) => Cost::new(PLANE, 0.0, 0.0),
    }
}
