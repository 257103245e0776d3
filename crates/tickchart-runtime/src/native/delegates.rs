//! Performs, one lane at a time, the statements that a kernel hands back: calls, reports and work on text.

use tickchart_program::{Stmt, Type};

use crate::code::{Lowering, Step, Target};
use crate::memory::{Memory, Offset, Read};
use crate::plan::{Column, Kind, Layout, Plan};
use crate::storage::Block;

/// The steps of each delegated statement.
pub(super) struct Delegates {
    pub steps: Vec<Vec<Step>>,
    /// The temporaries, and after them what only these steps use.
    pub scratch_layout: Layout,
    pub delta_time: Offset,
}

impl Delegates {
    pub fn new(plan: &Plan<'_>, statements: &[Stmt]) -> Self {
        let scratch_layout = plan.scratch_layout(Layout::default());
        let mut empty = Self { steps: Vec::new(), scratch_layout, delta_time: Offset::default() };
        empty.delta_time = empty.intermediate(Kind::of(Type::Float, plan.program.precision));
        let mut lowering = Lowering::new(plan, empty);
        for statement in statements {
            lowering.target.steps.push(Vec::new());
            match statement {
                // The kernel has seen to the time in state.
                Stmt::Mark(mark) => lowering.target.emit(Step::Report { kind: (*mark).into(), values: Box::default() }),
                _ => lowering.simple(statement),
            }
        }
        lowering.target
    }
}

impl Target for Delegates {
    fn intermediate(&mut self, kind: Kind) -> Offset {
        Offset::new(false, self.scratch_layout.add(kind), kind == Kind::Wide)
    }

    fn constant(&mut self, bits: u64, is_wide: bool) -> Offset {
        Offset::new(false, self.scratch_layout.add_column(Column::Constant(bits)), is_wide)
    }

    fn delta_time(&mut self) -> Offset {
        self.delta_time
    }

    fn emit(&mut self, step: Step) {
        if let Some(steps) = self.steps.last_mut() {
            steps.push(step);
        }
    }
}

/// One lane of the scratch block and of the instances' block, in that order.
pub(super) struct Lane<'a> {
    pub blocks: [(&'a mut Block, &'a Layout); 2],
    pub lane: usize,
}

impl Read for Lane<'_> {
    fn load(&self, at: Offset) -> u64 {
        let (block, layout) = &self.blocks[usize::from(at.in_instance())];
        block.load(layout, self.lane, at)
    }

    fn words_from(&self, at: Offset) -> &[u32] {
        let (block, layout) = &self.blocks[usize::from(at.in_instance())];
        &block.row(layout, self.lane)[at.word()..]
    }
}

impl Memory for Lane<'_> {
    fn store(&mut self, at: Offset, bits: u64) {
        let (block, layout) = &mut self.blocks[usize::from(at.in_instance())];
        block.store(layout, self.lane, at, bits);
    }
}
