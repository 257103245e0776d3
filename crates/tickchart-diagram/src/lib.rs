//! Lays out a chart and draws it as SVG.
//!
//! [`draw`] reads only a program's outline, so it serves every source format. It gives a [`Diagram`]: plain geometry,
//! which [`Diagram::svg`] paints and [`Diagram::flaws`] checks.

mod check;
mod diagram;
mod geometry;
mod layout;
mod svg;
mod text;

use std::collections::BTreeSet;

use tickchart_program::{InvalidProgram, Program, StateId};

pub use diagram::{Arrow, Diagram, Fold, Operator, OperatorShape, RegionBox, StateBox, StateShape, Wiring};
pub use geometry::{Point, Rect};
pub use text::{Text, TextStyle};

/// The most states, transitions and terms of equations that one picture shows.
pub const MOST_ELEMENTS: usize = 20_000;

/// What to show, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DrawOptions {
    /// The states whose inside is left out. Ids that the chart lacks are ignored.
    pub collapsed: BTreeSet<StateId>,
    /// Leaves out the declarations of variables.
    pub hide_declarations: bool,
    /// The way that transitions run from a region's initial state.
    pub direction: Direction,
    /// The colours.
    pub theme: Theme,
}

/// The way that transitions run from a region's initial state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// For each region, whichever suits a screen better.
    #[default]
    Auto,
    /// From left to right.
    Right,
    /// From top to bottom, but for dataflow and regions that a transition crosses into or out of.
    Down,
}

/// The colours of a picture. It brings its own background, so each is readable on any page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    /// Light, or dark where the viewer prefers that.
    #[default]
    Auto,
    /// Dark on light.
    Light,
    /// Light on dark.
    Dark,
}

/// Why there is no picture.
#[derive(Debug, thiserror::Error)]
pub enum DrawError {
    /// The program does not pass [`Program::validate`].
    #[error(transparent)]
    InvalidProgram(#[from] InvalidProgram),
    /// It would show this many elements, which is more than [`MOST_ELEMENTS`].
    #[error("the picture would hold {0} states, transitions and operators, and the limit is {MOST_ELEMENTS}")]
    TooLarge(usize),
}

/// The states whose inside comes from another chart, for [`DrawOptions::collapsed`].
pub fn referencing_states(program: &Program) -> impl Iterator<Item = StateId> {
    let states = program.outline.states.iter().enumerate();
    states.filter(|(_, state)| state.reference.is_some()).map(|(index, _)| StateId::new(index))
}

/// Lays out a chart. The same program and options always give the same picture.
///
/// It runs on the caller's thread and catches no panic. A stack of 1 MiB is enough for any chart.
pub fn draw(program: &Program, options: &DrawOptions) -> Result<Diagram, DrawError> {
    redraw(program, options, &Diagram::default())
}

/// Like [`draw`], for a chart that has been edited since the `previous` picture. It moves the states as little as a
/// good picture allows, and lays out only the regions that have changed. An unchanged chart gives the same picture.
pub fn redraw(program: &Program, options: &DrawOptions, previous: &Diagram) -> Result<Diagram, DrawError> {
    program.validate()?;
    layout::lay_out(&program.outline, options, &previous.arrangement)
}
