//! Decides which statements run lane by lane.
//!
//! Code under masks pays for all its paths once a block. Code for one lane pays for one path in each lane, which is
//! less for a region with very many states, and for code that mostly works on rows.

use tickchart::native::Action;
use tickchart::program::Expr;

use super::cells::Cells;
use super::vector::{Assignment, Test, Vectors};

/// The lanes that are taken to reach a statement.
const LANES: f64 = 512.0;

/// Most conditions guard transitions, and seldom hold.
const CHANCE_TO_HOLD: f64 = 0.3;

// Rough cycles.
const PLANE: f64 = 8.0;
const COLUMN_LOOP: f64 = 90.0;
const LANE_OPERATOR: f64 = 2.0;
const LANE_BRANCH: f64 = 6.0;
const LANE_LOOP: f64 = 4.0;

#[derive(Clone, Copy, Default)]
struct Cost {
    /// Under masks: for the block, and for each lane that comes by.
    block: f64,
    each: f64,
    /// As code for one lane.
    lane: f64,
}

impl Cost {
    const fn by_lanes(lane: f64) -> Self {
        Self { block: COLUMN_LOOP / 2.0, each: lane + LANE_LOOP, lane }
    }

    fn add(&mut self, other: Self, chance: f64) {
        self.block += other.block;
        self.each += other.each * chance;
        self.lane += other.lane * chance;
    }

    fn total(self) -> f64 {
        self.block + self.each * LANES
    }

    fn suits_lanes(self) -> bool {
        Self::by_lanes(self.lane).total() <= self.total()
    }
}

fn lane_cost(expr: &Expr) -> f64 {
    LANE_OPERATOR + expr.operands().map(lane_cost).sum::<f64>()
}

pub struct Costs<'a> {
    cells: Cells<'a>,
    routines: Vec<Cost>,
}

impl<'a> Costs<'a> {
    pub fn new(cells: Cells<'a>) -> Self {
        let mut costs = Self { cells, routines: Vec::new() };
        for routine in &cells.0.routines {
            costs.routines.push(costs.block(routine));
        }
        costs
    }

    /// Whether `action` is best run lane by lane, as it must be if it has no other form.
    pub fn suits_lanes(&self, action: &Action) -> bool {
        !matches!(action, Action::Optional(..)) && self.action(action).suits_lanes()
    }

    fn block(&self, actions: &[Action]) -> Cost {
        let mut total = Cost::default();
        for cost in actions.iter().map(|action| self.action(action)) {
            total.add(if cost.suits_lanes() { Cost::by_lanes(cost.lane) } else { cost }, 1.0);
        }
        total
    }

    fn action(&self, action: &Action) -> Cost {
        let mut vectors = Vectors::new(self.cells);
        let mut cost = Cost { block: PLANE, each: 0.0, lane: LANE_BRANCH };
        match action {
            Action::Assign(register, index, value) => {
                cost.lane = lane_cost(index) + lane_cost(value);
                match vectors.assignment(self.cells.cell(*register, index), value) {
                    None => return Cost::by_lanes(cost.lane),
                    Some(Assignment::Planes(planes)) => cost.block = PLANE * planes.len() as f64,
                    Some(Assignment::Column(_)) => cost.block = COLUMN_LOOP,
                }
            }
            Action::If(condition, then, otherwise) => {
                vectors.plane(condition);
                cost.lane += lane_cost(condition);
                cost.add(self.block(then), CHANCE_TO_HOLD);
                cost.add(self.block(otherwise), 1.0 - CHANCE_TO_HOLD);
            }
            Action::Switch(register, cases) => {
                cost.lane += LANE_BRANCH;
                cases.iter().for_each(|(_, body)| cost.add(self.block(body), 1.0 / cases.len() as f64));
                let test = self.tests(|vectors| drop(vectors.case(*register, 0)));
                cases.iter().for_each(|_| cost.add(Cost { block: test.block + 2.0 * PLANE, ..test }, 1.0));
            }
            Action::While(_, body) => {
                let pass = self.block(body);
                // The block goes on for as long as its slowest lane.
                cost.add(Cost { block: 3.0 * pass.block, ..pass }, 1.0);
            }
            Action::Run(routine) => cost.add(self.routines[routine.index()], 1.0),
            Action::Delegate(_) => return Cost::by_lanes(LANE_BRANCH),
            Action::Optional(..) => return Cost::default(),
        }
        cost.add(of_tests(&vectors.tests), 1.0);
        cost
    }

    fn tests(&self, write: impl FnOnce(&mut Vectors<'a>)) -> Cost {
        let mut vectors = Vectors::new(self.cells);
        write(&mut vectors);
        of_tests(&vectors.tests)
    }
}

fn of_tests(tests: &[Test]) -> Cost {
    let mut total = Cost::default();
    for test in tests {
        let cost = match test {
            Test::Columns(..) => Cost { block: COLUMN_LOOP, ..Cost::default() },
            Test::Lanes(condition) => Cost { lane: 0.0, ..Cost::by_lanes(lane_cost(condition)) },
            Test::Planes(_) => Cost { block: PLANE, ..Cost::default() },
        };
        total.add(cost, 1.0);
    }
    total
}
