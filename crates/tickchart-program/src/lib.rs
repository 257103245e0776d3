//! The tick program: one tick of one instance, in a form that knows no source format.
//!
//! A front end fills in a [`Program`]: its [`Register`]s, its [`Routine`]s and an [`Outline`] that ties them
//! to the states and variables that the user wrote. [`arithmetic`] fixes what each operator computes.

pub mod arithmetic;
mod clocks;
mod code;
mod cost;
mod dump;
mod format;
mod guards;
mod identity;
mod ids;
pub mod interface;
pub mod limits;
mod meter;
mod optimise;
mod outline;
mod program;
mod register;
pub mod spelling;
pub mod suggest;
mod tasks;
mod texts;
mod upgrade;
mod validate;
mod walk;

pub use code::{BinaryOp, Block, Constant, Expr, Mark, Stmt, Type, UnaryOp};
pub use format::{FORMAT_VERSION, FormatError, is_compiled};
pub use guards::{Condition, ConditionKind, Dispatch, Handler, Probe, ProbeKind};
pub use identity::{Identity, Owner, Quantity, Queue};
pub use ids::{
    EnumId, FaultId, FileId, FunctionId, ProbeId, RegionId, RegisterId, RoutineId, SignalId, StateId, StringId,
    TransitionId,
};
pub use optimise::Wanted;
pub use outline::{
    Annotation, Delivery, Enumeration, Equation, History, Inbox, Local, Location, Outline, Parameter, Phase, Region,
    Signal, State, Term, Transition, TransitionKind, ValueType, Variable, VariableKind,
};
pub use program::{EntryPoints, FaultKind, FaultSite, Function, FunctionKind, Precision, Program, Routine};
pub use register::{Register, Role};
pub use tasks::Task;
pub use validate::InvalidProgram;
