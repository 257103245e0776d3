//! The plan as a kernel sees it: all that the generator needs to know, and all that the kernel may rely on.

use serde::Serialize;
use tickchart_program::{Precision, Program, RegisterId, RoutineId, StateId};

use super::Action;
use super::actions::{Need, Splitter};
use super::delegates::Delegates;
use super::fingerprint::{fingerprint, unify_nans};
use crate::plan::{BlockExecutor, Column, Layout, Location, Plan, Shape};
use crate::{OutOfMemory, Settings, Subscription};

/// A kernel has a tick for each of these, so that it serves any subscription and pays for none that is unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reporting {
    /// Faults and calls only.
    Quiet = 0,
    /// Every event, each of which the runtime can turn off.
    Full = 1,
}

/// One tick for a kernel.
#[derive(Clone, Debug, Serialize)]
pub struct KernelPlan {
    /// The width of floats.
    pub precision: Precision,
    /// The program's registers under their own ids, then the runtime's. A string is the id of a literal.
    pub locations: Vec<Location>,
    /// That of the scratch block, and that of the instances.
    layouts: [Layout; 2],
    /// The program's routines under their own ids, then the runtime's. Those that the tick never runs are empty.
    pub routines: Vec<Vec<Action>>,
    /// Where to start.
    pub tick: RoutineId,
}

/// What the runtime does for the kernel of a plan.
pub(super) struct Support {
    pub delegates: Delegates,
    /// What each flag of optional code stands for.
    pub needs: Vec<Need>,
    /// The temporary that the runtime fills with fuel, if there is a loop.
    pub fuel: Option<RegisterId>,
}

impl KernelPlan {
    pub(crate) fn new(
        program: &Program,
        shape: &Shape,
        settings: &Settings,
        reporting: Reporting,
    ) -> Result<Self, OutOfMemory> {
        Self::with_support(program, shape, settings, reporting).map(|(plan, _)| plan)
    }

    pub(super) fn with_support(
        program: &Program,
        shape: &Shape,
        settings: &Settings,
        reporting: Reporting,
    ) -> Result<(Self, Support), OutOfMemory> {
        let subscription = match reporting {
            Reporting::Quiet => Subscription::default(),
            Reporting::Full => Subscription { states: vec![StateId::ROOT], ..Subscription::all() },
        };
        let mut plan = Plan::new(program, shape, settings, &subscription)?;
        plan.routines.iter_mut().for_each(unify_nans);
        let mut splitter = Splitter::new(&plan);
        let hoisted = plan.hoisted(BlockExecutor::Kernel).into_iter();
        let routines = hoisted.map(|body| splitter.block(&body.unwrap_or_default())).collect();
        let Splitter { temporaries, delegated, needs, fuel, .. } = splitter;
        plan.add_temporaries(&temporaries)?;

        let support = Support { delegates: Delegates::new(&plan, &delegated), needs, fuel };
        let layouts = [plan.scratch_layout(Layout::default()), Layout::clone(&plan.layout)];
        Ok((
            Self { precision: program.precision, locations: plan.locations, layouts, routines, tick: plan.tick },
            support,
        ))
    }

    /// The column of an element; `None` if the register is in the rows or has no such element.
    pub fn column(&self, register: RegisterId, element: u32) -> Option<Column> {
        let location = Some(&self.locations[register.index()]).filter(|location| element < location.cells)?;
        self.layouts[usize::from(location.in_instance())].column(location.element(element))
    }

    /// The words in a row of the instances' block, or else of the scratch block.
    pub fn row_words(&self, in_instance: bool) -> usize {
        self.layouts[usize::from(in_instance)].row_words
    }

    /// Tells it from any other plan.
    pub fn fingerprint(&self) -> u64 {
        fingerprint(self)
    }
}
