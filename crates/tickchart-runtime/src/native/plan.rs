//! All that the generator needs to know, and all that a kernel may rely on.

use std::fmt::{self, Debug, Write};
use std::sync::Arc;

use tickchart_program::arithmetic::random_bits;
use tickchart_program::{Precision, Program, RegisterId, RoutineId, StateId, Stmt, Type};

use super::Action;
use super::actions::{Need, Splitter};
use super::delegates::Delegates;
use crate::code::Prepared;
use crate::shape::{self, Location, Shape};
use crate::storage::{Column, Layout};
use crate::{OutOfMemory, Settings, Subscription, lanes};

/// A kernel has a tick for each of these, so that it serves any subscription and pays for none that is unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reporting {
    /// Faults and calls only.
    Quiet = 0,
    /// Every event, each of which the runtime can turn off.
    Full = 1,
}

/// A plane or a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seat {
    /// Consecutive planes, lowest bit first.
    #[expect(missing_docs, reason = "see above")]
    Planes { first: u32, bits: u8 },
    /// A column of 32-bit cells.
    Narrow(u32),
    /// A column of 64-bit cells.
    Wide(u32),
    /// No storage: these bits in every lane.
    Constant(u64),
}

/// Where the elements of a register are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Seats {
    /// One for each element. Only constants index them.
    Columns(Vec<Seat>),
    /// One after the other in each lane's row, from the 32-bit word `first` on.
    #[expect(missing_docs, reason = "see above")]
    Row { first: u32, cells: u32 },
}

/// Where a register is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    /// Its type. A string is the id of a literal.
    pub ty: Type,
    /// Whether it is in the frame's `own` block, and not in `temporary`.
    pub is_own: bool,
    /// Its place there. A temporary that no code uses has no columns.
    pub seats: Seats,
}

/// One tick for a kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The width of floats.
    pub precision: Precision,
    /// The program's registers under their own ids, then the runtime's.
    pub registers: Vec<Placement>,
    /// The words in a row of the `own` block.
    pub own_row_words: usize,
    /// The words in a row of the `temporary` block.
    pub temporary_row_words: usize,
    /// The program's routines under their own ids, then the runtime's. Those that the tick never runs are empty.
    pub routines: Vec<Vec<Action>>,
    /// Where to start.
    pub tick: RoutineId,
}

/// A plan, and what the runtime needs to play its part in it.
pub(super) struct Planned {
    pub plan: Plan,
    pub layout: Arc<Layout>,
    pub delegates: Delegates,
    pub needs: Vec<Need>,
    pub fuel: Option<RegisterId>,
}

impl Planned {
    pub fn new(
        program: &Program,
        shape: &Shape,
        settings: &Settings,
        reporting: Reporting,
    ) -> Result<Self, OutOfMemory> {
        let subscription = match reporting {
            Reporting::Quiet => Subscription::default(),
            Reporting::Full => Subscription { states: vec![StateId::ROOT], ..Subscription::all() },
        };
        let mut source = Prepared::new(program, shape, settings, &subscription)?;
        // A kernel takes the interpreter's place on the same blocks.
        let layout = lanes::Code::new(&source, shape, settings).layout;
        let bodies = std::mem::take(&mut source.routines);
        let is_reached = Stmt::reachable(&bodies, [source.tick]);
        let mut splitter = Splitter::new(&mut source);
        let split = |(body, is_reached): (&Vec<Stmt>, bool)| if is_reached { splitter.block(body) } else { Vec::new() };
        let routines = bodies.iter().zip(is_reached).map(split).collect();
        let Splitter { delegated, needs, fuel, .. } = splitter;
        source.frame = shape::assign_offsets(&mut source.locations, &source.temporaries, false)?;

        let delegates = Delegates::new(&source, &delegated);
        let unused =
            |location: &Location| Placement { ty: location.ty, is_own: false, seats: Seats::Columns(Vec::new()) };
        let mut registers: Vec<Placement> = source.locations.iter().map(unused).collect();
        for (chosen, layout) in [(&shape.persistent, &*layout), (&source.temporaries, &delegates.scratch_layout)] {
            chosen.iter().for_each(|index| registers[*index] = placement(&source.locations[*index], layout));
        }
        let plan = Plan {
            precision: program.precision,
            registers,
            own_row_words: layout.row_words,
            temporary_row_words: delegates.scratch_layout.row_words,
            routines,
            tick: source.tick,
        };
        Ok(Self { plan, layout, delegates, needs, fuel })
    }
}

fn placement(location: &Location, layout: &Layout) -> Placement {
    let seat = |element| {
        layout.column(location.element(element)).map(|place| match place {
            Column::Planes { first, bits } => Seat::Planes { first, bits },
            Column::Narrow(column) => Seat::Narrow(column),
            Column::Wide(column) => Seat::Wide(column),
            Column::Constant(bits) => Seat::Constant(bits),
        })
    };
    let in_row = Seats::Row { first: location.offset.word() as u32, cells: location.cells };
    let seats = (0..location.cells).map(seat).collect::<Option<_>>().map_or(in_row, Seats::Columns);
    Placement { ty: location.ty, is_own: location.offset.in_instance(), seats }
}

impl Plan {
    pub(crate) fn new(
        program: &Program,
        shape: &Shape,
        settings: &Settings,
        reporting: Reporting,
    ) -> Result<Self, OutOfMemory> {
        Planned::new(program, shape, settings, reporting).map(|planned| planned.plan)
    }

    /// Tells it from any other plan.
    pub fn fingerprint(&self) -> u64 {
        fingerprint(self)
    }
}

/// Tells a program from any other. Paths, comments and the places of things in the source do not count.
pub fn chart_fingerprint(program: &Program) -> u64 {
    let states: Vec<&str> = program.outline.states.iter().map(|state| &*state.key).collect();
    fingerprint(&(states, &program.registers, &program.strings, &program.functions, &program.routines))
}

/// A hash of the `Debug` text, which unlike `Hash` is the same on the machine that generates and on the target.
pub(super) fn fingerprint(value: &impl Debug) -> u64 {
    struct Hasher(u64);

    impl Write for Hasher {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 = text.bytes().fold(self.0, |hash, byte| random_bits(hash ^ u64::from(byte)));
            Ok(())
        }
    }

    let mut hasher = Hasher(1);
    // The hasher never fails.
    let _ = write!(hasher, "{value:?}");
    hasher.0
}
