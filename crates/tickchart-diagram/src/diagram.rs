//! A finished layout. All coordinates count from the picture's top left corner.

use tickchart_program::{History, RegionId, StateId, TransitionId, TransitionKind};

use crate::layout::Arrangement;
use crate::{Point, Rect, Text, Theme};

/// A chart's picture, as geometry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagram {
    /// Its width in pixels.
    pub width: f64,
    /// Its height in pixels.
    pub height: f64,
    /// The colours that [`Diagram::svg`] uses.
    pub theme: Theme,
    /// The states that it shows, in the order of their ids, so the root first.
    pub states: Vec<StateBox>,
    /// The transitions that it shows, in the order of their ids.
    pub transitions: Vec<Arrow>,
    /// What [`redraw`](crate::redraw) keeps.
    pub(crate) arrangement: Arrangement,
}

impl Diagram {
    /// A state's box, unless the state is out of sight.
    pub fn state(&self, id: StateId) -> Option<&StateBox> {
        self.states.binary_search_by_key(&id, |state| state.id).ok().map(|index| &self.states[index])
    }

    /// A transition's arrow, unless it lies within a collapsed state.
    pub fn transition(&self, id: TransitionId) -> Option<&Arrow> {
        self.transitions.binary_search_by_key(&id, |arrow| arrow.id).ok().map(|index| &self.transitions[index])
    }
}

/// A state.
#[derive(Clone, Debug, PartialEq)]
pub struct StateBox {
    /// Its id in the outline.
    pub id: StateId,
    /// Its name in the outline.
    pub name: String,
    /// Its border.
    pub bounds: Rect,
    /// How it looks.
    pub shape: StateShape,
    /// Whether its region starts in it.
    pub is_initial: bool,
    /// Whether it ends its region.
    pub is_final: bool,
    /// Whether its inside is shown.
    pub fold: Fold,
    /// Its title, declarations and actions.
    pub texts: Vec<Text>,
    /// Its regions, those of dataflow last.
    pub regions: Vec<RegionBox>,
}

/// How a state looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateShape {
    /// The chart itself.
    Root,
    /// A state of no special kind.
    Plain,
    /// A final state that makes the state around it fail.
    Failure,
    /// A state whose inside comes from another chart.
    Reference,
    /// A fork in a chain of transitions.
    Connector,
    /// A state that must never be reached.
    Violation,
}

/// Whether a state's inside is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    /// It has none.
    Leaf,
    /// It is shown.
    Expanded,
    /// It is left out.
    Collapsed,
}

/// A region of states or of dataflow.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RegionBox {
    /// Its id in the outline; `None` for dataflow.
    pub id: Option<RegionId>,
    /// Its border.
    pub bounds: Rect,
    /// Whether a join does not wait for it.
    pub is_final: bool,
    /// Its title and declarations.
    pub texts: Vec<Text>,
    /// The states in it.
    pub states: Vec<StateId>,
    /// The dataflow in it.
    pub wiring: Wiring,
}

/// Equations, as operators and wires.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wiring {
    /// The boxes.
    pub operators: Vec<Operator>,
    /// The corners of each wire, from its source.
    pub wires: Vec<Vec<Point>>,
    /// Where wires fork.
    pub junctions: Vec<Point>,
}

/// A box in dataflow.
#[derive(Clone, Debug, PartialEq)]
pub struct Operator {
    /// Its border.
    pub bounds: Rect,
    /// What it stands for.
    pub shape: OperatorShape,
    /// Its name and those of its ports.
    pub texts: Vec<Text>,
}

/// What a box in dataflow stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperatorShape {
    /// A literal.
    Constant,
    /// A variable that the region only reads.
    Input,
    /// A variable that the region writes.
    Output,
    /// An operator or a function.
    Function,
    /// An instance of another chart.
    Instance,
}

/// A transition.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrow {
    /// Its id in the outline.
    pub id: TransitionId,
    /// The box that it leaves: its source, or the collapsed state around that.
    pub source: StateId,
    /// The box that it enters, likewise.
    pub target: StateId,
    /// Its corners, from the source. None if it has no target, or in a region too tangled for lines; the label then
    /// lies in the source's box, and names any target.
    pub points: Vec<Point>,
    /// The border of its label.
    pub label: Option<Rect>,
    /// The lines of its label.
    pub texts: Vec<Text>,
    /// Whether its line ends in a trunk that it shares with others to the same target.
    pub is_bundled: bool,
    /// Whether it leaves no state, and so is shown as an action of its source.
    pub is_targetless: bool,
    /// How it leaves.
    pub kind: TransitionKind,
    /// What it resumes.
    pub history: History,
    /// Whether it can be taken in the tick that entered its source.
    pub is_immediate: bool,
    /// Whether it skips its target's immediate behaviour.
    pub is_deferred: bool,
}
