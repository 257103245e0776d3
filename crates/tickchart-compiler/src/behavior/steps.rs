//! A script as code that runs straight through, between the steps that can end a tick.

use tickchart_program::{Block, Expr, RegionId, RegisterId, StateId, Stmt, StringId, TransitionId};

use crate::Span;

pub struct Script {
    pub region: RegionId,
    pub behaviors: Vec<Behavior>,
    /// Until the transitions are known, a probe in a test holds a position in this list.
    pub guard_parts: Vec<Span>,
}

pub struct Behavior {
    pub state: StateId,
    /// What each run of it has for itself: its variables and its place in the sequence.
    pub frame: Vec<RegisterId>,
    /// Makes the frame fresh.
    pub begin: Block,
    pub transition: Vec<Step>,
    /// Ends by returning. Empty if there is no `sequence`.
    pub sequence: Vec<Step>,
    /// The [`Point`] at which the sequence goes on.
    pub point: RegisterId,
    /// The seconds that `idle` has waited.
    pub waited: Option<RegisterId>,
    /// Whether the action at the point was cancelled, and must be issued again.
    pub is_cancelled: Option<RegisterId>,
    /// The actions of its sequence, in the order of their points.
    pub actions: Vec<Action>,
    /// The behaviors that it goes to, each with whether it pushes that.
    pub successors: Vec<(usize, bool)>,
}

/// A place where a sequence can stop. 0 is its start.
pub type Point = i32;

pub struct Action {
    pub name: StringId,
    /// Where the sequence waits for it.
    pub point: Point,
    /// Where the sequence stands if the behavior is covered in the tick that brings `done`.
    pub done: Point,
}

pub enum Step {
    Run(Stmt),
    If {
        test: Expr,
        span: Span,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    Loop(Loop),
    /// With the test for its end.
    Idle(Point, Expr),
    /// With the code that issues it.
    Action(Point, Block),
    Change(Change),
}

pub struct Loop {
    /// Just before the test.
    pub point: Point,
    /// Runs before the test.
    pub prepare: Block,
    pub test: Expr,
    pub body: Vec<Step>,
    /// Whether the present pass has waited or pushed. Without a loop inside, any pass that spans ticks has.
    pub has_waited: Option<RegisterId>,
}

/// A change to the stack.
pub struct Change {
    pub kind: ChangeKind,
    /// How the outline shows it. A `return` that can only end the chart has none.
    pub transition: Option<TransitionId>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum ChangeKind {
    /// The behavior to push. In a sequence, the point after it.
    Stack(usize, Option<Point>),
    Switch(usize),
    Return,
}
