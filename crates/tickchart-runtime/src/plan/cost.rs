//! Estimates whether code runs faster on a whole block under masks, or one instance at a time.
//!
//! Under masks, a block pays once for all paths through the code. One instance pays only for the path that it takes,
//! but each instance pays again. The model is the same for lanes and kernels; each has its own [`Prices`].
//!
//! These estimates never change a result. The fuel that loops pay is counted apart, in the program itself.

use tickchart_program::RoutineId;

/// Most conditions guard transitions, and seldom hold.
const CHANCE_TO_HOLD: f64 = 0.3;

/// Code behind this many conditions is seldom reached in any lane. The far slots of a queue are such code.
const SELDOM_REACHED: usize = 7;

/// The time that some code takes, in the unit of its [`Prices`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Under masks, once for the block, by the number of conditions that must hold for the code to be reached.
    block: [f64; SELDOM_REACHED],
    /// Under masks, for each lane that reaches the code.
    pub each: f64,
    /// For an instance that runs alone.
    pub alone: f64,
}

impl Cost {
    /// Code that takes `block` once and `each` for each lane under masks, and `alone` for a single instance.
    pub const fn new(block: f64, each: f64, alone: f64) -> Self {
        let mut cost = Self { block: [0.0; SELDOM_REACHED], each, alone };
        cost.block[0] = block;
        cost
    }

    /// The time under masks for a block in which so many lanes reach the code.
    pub fn under_masks(&self, lanes: f64) -> f64 {
        self.block.iter().sum::<f64>() + self.each * lanes
    }

    /// Adds code that an instance runs with this chance.
    pub fn add(&mut self, other: Self, chance: f64) {
        self.block.iter_mut().zip(other.block).for_each(|(own, other)| *own += other);
        self.each += other.each * chance;
        self.alone += other.alone * chance;
    }

    fn behind_condition(mut self) -> Self {
        self.block.rotate_right(1);
        self.block[0] = 0.0;
        self
    }
}

/// What a statement runs besides its own operations.
pub enum Flow<'a, S> {
    /// Nothing.
    Straight,
    /// The first block if a condition holds, and otherwise the second.
    If(&'a [S], &'a [S]),
    /// One of these cases.
    Switch(&'a [(i32, Vec<S>)]),
    /// This body, repeatedly.
    Loop(&'a [S]),
    /// A routine with a lower id.
    Run(RoutineId),
}

/// The parameters of the model for one executor.
pub trait Prices {
    /// What its routines consist of.
    type Statement;

    /// How many passes of a loop a block makes, which goes on for as long as its slowest lane.
    const BLOCK_PASSES: f64;

    /// Whether a block is taken to skip the code behind many conditions.
    const SKIPS_DEEP_CODE: bool;

    /// The blocks or the routine that `statement` runs.
    fn flow(statement: &Self::Statement) -> Flow<'_, Self::Statement>;

    /// The cost of `statement` without those.
    fn own(&self, statement: &Self::Statement) -> Cost;

    /// What a whole statement comes to, if the executor has a cheaper way to run it.
    fn cheapest(cost: Cost) -> Cost {
        cost
    }
}

/// The costs of a program's code.
pub struct CostModel<P> {
    prices: P,
    routines: Vec<Cost>,
}

impl<P: Prices> CostModel<P> {
    /// Each of the `routines` may run only those before it.
    pub fn new(prices: P, routines: &[Vec<P::Statement>]) -> Self {
        let mut model = Self { prices, routines: Vec::with_capacity(routines.len()) };
        for routine in routines {
            model.routines.push(model.block(routine));
        }
        model
    }

    /// The cost of a routine.
    pub fn routine(&self, routine: RoutineId) -> Cost {
        self.routines[routine.index()]
    }

    /// The cost of a statement with all that it runs.
    pub fn statement(&self, statement: &P::Statement) -> Cost {
        let mut cost = self.prices.own(statement);
        match P::flow(statement) {
            Flow::Straight => {}
            Flow::If(then, otherwise) => {
                let then = self.block(then);
                cost.add(if P::SKIPS_DEEP_CODE { then.behind_condition() } else { then }, CHANCE_TO_HOLD);
                cost.add(self.block(otherwise), 1.0 - CHANCE_TO_HOLD);
            }
            Flow::Switch(cases) => {
                cases.iter().for_each(|(_, body)| cost.add(self.block(body), 1.0 / cases.len() as f64));
            }
            Flow::Loop(body) => {
                let pass = self.block(body);
                cost.add(Cost { block: pass.block.map(|time| time * P::BLOCK_PASSES), ..pass }, 1.0);
            }
            Flow::Run(routine) => cost.add(self.routine(routine), 1.0),
        }
        cost
    }

    fn block(&self, block: &[P::Statement]) -> Cost {
        let mut total = Cost::default();
        block.iter().for_each(|statement| total.add(P::cheapest(self.statement(statement)), 1.0));
        total
    }
}
