//! The chart as its author sees it: states, transitions, variables and their places in the source.

use serde::{Deserialize, Serialize};

use crate::{
    Condition, Dispatch, EnumId, FaultId, FaultKind, FaultSite, FileId, Probe, Queue, RegionId, RegisterId, RoutineId,
    StateId, Task, TransitionId, Type,
};

/// The structure and the interface of a chart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The paths of the source files, the main one first.
    pub files: Vec<String>,
    /// An int register that holds the instance's [`Phase`].
    pub phase: RegisterId,
    /// The root, which has the chart's name, then the others. A state comes before the states inside it.
    pub states: Vec<State>,
    /// All regions.
    pub regions: Vec<Region>,
    /// All transitions; those of one state in order of priority.
    pub transitions: Vec<Transition>,
    /// What the host can read or write, in order of declaration.
    pub variables: Vec<Variable>,
    /// The other variables that the author declared, which only tools can read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locals: Vec<Local>,
    /// What the host can send or hear.
    pub signals: Vec<Signal>,
    /// The named sets of int values.
    pub enumerations: Vec<Enumeration>,
    /// The parts of guards that the code names.
    pub probes: Vec<Probe>,
    /// The other conditions that have probes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// Which transitions each event is tried on, if guards do not test for events.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dispatch: Option<Dispatch>,
    /// Whether transitions are statements in scripts, and so are tried only when a script reaches them.
    #[serde(default)]
    pub is_scripted: bool,
    /// What the source states for verification.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub annotations: Vec<Annotation>,
    /// Where events wait.
    #[serde(default)]
    pub queues: Vec<Queue>,
    /// How many of the chart's units of time make a second, if they are not seconds.
    #[serde(default)]
    pub units_per_second: Option<f64>,
    /// Whether the chart has its file's name, for want of one of its own.
    #[serde(default)]
    pub is_named_by_file: bool,
    /// How the source gives something a former name, with `{}` for that name.
    #[serde(default)]
    pub former_name_syntax: String,
    /// The tasks that states run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<Task>,
    /// An int: the last ticket that any of those was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_ticket: Option<RegisterId>,
}

/// A property or an assumption, as written. It has no effect on a tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    /// Its name without the `@`, in lower case.
    pub name: String,
    /// Its values, without quotes. A range on a declaration starts with the variable's name.
    pub values: Vec<String>,
    /// Whether it stands in another chart than the main one.
    pub is_referenced: bool,
    /// Its first value in the source, or its name if it has none.
    pub location: Location,
}

impl Outline {
    /// The state around `state`; `None` for the root.
    pub fn parent(&self, state: StateId) -> Option<StateId> {
        self.states[state.index()].parent.map(|region| self.regions[region.index()].parent)
    }

    /// The states around `state`, from its parent to the root.
    pub fn ancestors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.self_and_ancestors(state).skip(1)
    }

    /// `state`, and then its [ancestors](Self::ancestors).
    pub fn self_and_ancestors(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |inner| self.parent(*inner))
    }

    /// The state on which the author wrote what is in `state`: itself, unless it is a [wrapper](State::is_wrapper).
    pub fn written_state(&self, state: StateId) -> StateId {
        self.self_and_ancestors(state).find(|it| !self.states[it.index()].is_wrapper).unwrap_or(state)
    }

    /// A state's name for people. One that stands for a clause goes by its label, or by the state that has the clause.
    pub fn shown_name(&self, state: StateId) -> &str {
        let state = &self.states[self.written_state(state).index()];
        state.label.as_ref().filter(|_| state.is_hidden).unwrap_or(&state.name)
    }

    /// The enumerations that the chart's author wrote. The compiler's own follow them, and start with `#`.
    pub fn declared_enumerations(&self) -> &[Enumeration] {
        let last = self.enumerations.iter().rposition(|each| !each.name.starts_with('#'));
        &self.enumerations[..last.map_or(0, |last| last + 1)]
    }
}

/// How far an instance has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// No state is active yet.
    Reset = 0,
    /// It reacts to ticks.
    Running = 1,
    /// It ended by itself, and its last states stay active.
    Finished = 2,
    /// The root's `exit` has run, and no state is active.
    Stopped = 3,
}

/// A stretch of source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    /// The file.
    pub file: FileId,
    /// The first line, from 1.
    pub line: u32,
    /// The first character in that line, from 1.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
    /// The character after the last.
    pub end_column: u32,
}

/// A state. It is active while its region's register holds its number.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// Its own name.
    pub name: String,
    /// The names or dotted paths that it has had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<String>,
    /// Its path as traces list it. Two states may share it, so hosts get [`state_paths`](crate::interface::state_paths).
    pub path: String,
    /// Its path with regions: unique, and unchanged by edits elsewhere in the chart.
    pub key: String,
    /// Text to show in place of the name.
    pub label: Option<String>,
    /// The region that holds it; `None` for the root.
    pub parent: Option<RegionId>,
    /// Its position in that region, from 1.
    pub number: i32,
    /// The regions inside it.
    pub regions: Vec<RegionId>,
    /// Whether it ends its region.
    pub is_final: bool,
    /// Whether it is a final state that makes the state around it fail.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_failure: bool,
    /// Whether it is only a fork in a chain of transitions.
    pub is_connector: bool,
    /// Whether reaching it is an error that verification should find.
    pub is_violation: bool,
    /// Whether the compiler made it up. Hosts never see it, though they see the states inside it.
    pub is_hidden: bool,
    /// Whether its name is made up too, and so is not worth showing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_nameless: bool,
    /// Whether it is hidden, and holds the inside of the state around it for the sake of that one's clauses.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_wrapper: bool,
    /// What follows its name, as written, such as `sequence` or `timeout(5)`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clauses: Vec<String>,
    /// The chart that its inside was taken from.
    pub reference: Option<String>,
    /// What it passes to that chart, as written.
    #[serde(default)]
    pub bindings: Vec<String>,
    /// The variables that it declares, as written.
    #[serde(default)]
    pub declarations: Vec<String>,
    /// Its actions as written.
    pub actions: Vec<String>,
    /// The dataflow inside it.
    pub equations: Vec<Equation>,
    /// Makes this state active, starts its variables and runs its entry actions. It enters nothing inside and
    /// takes no transition. The root's sets [`Phase::Running`].
    pub enter: RoutineId,
    /// Runs this state's exit actions and clears its region's register. The states inside must have been
    /// left. The root's sets [`Phase::Stopped`].
    pub exit: RoutineId,
    /// Runs its `resume` actions, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resume: Option<RoutineId>,
    /// Its name in the source.
    pub location: Location,
}

impl State {
    /// The name of each [wrapper](Self::is_wrapper).
    pub const WRAPPER: &str = "#body";
}

/// A set of states of which one is active whenever the parent is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Region {
    /// Its name; empty if it has none.
    pub name: String,
    /// The names that it has had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<String>,
    /// Text to show in place of the name.
    pub label: Option<String>,
    /// The variables that it declares, as written.
    #[serde(default)]
    pub declarations: Vec<String>,
    /// Whether a join does not wait for it.
    #[serde(default)]
    pub is_final: bool,
    /// Whether it runs a variable whose type is a chart. It and its first state then have that variable's name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_instance: bool,
    /// Whether its states are the branches of a behaviour tree, which need no transitions of the author's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_tree: bool,
    /// The state that holds it.
    pub parent: StateId,
    /// Its states, by number.
    pub states: Vec<StateId>,
    /// Where it starts.
    pub initial: StateId,
    /// An int: the active state's number, or 0.
    pub register: RegisterId,
    /// An int: the number of the state last entered, or 0.
    pub history: Option<RegisterId>,
    /// Other registers that hold one of its states' numbers, or 0.
    pub copies: Vec<RegisterId>,
    /// Its head in the source.
    pub location: Location,
}

/// How a transition treats the inside of its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TransitionKind {
    /// The inside finishes the tick first.
    #[default]
    Go,
    /// The inside does not run in this tick.
    Abort,
    /// The inside must have ended, and not by failing.
    Join,
    /// The inside must have failed.
    Fail,
}

impl TransitionKind {
    /// Whether it waits for its source's inside to end in some way.
    pub const fn awaits_end(self) -> bool {
        matches!(self, Self::Join | Self::Fail)
    }
}

/// How much of its target's past a transition resumes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum History {
    /// Nothing.
    #[default]
    None,
    /// The target's own regions.
    Shallow,
    /// Every level.
    Deep,
}

/// A transition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    /// The state that it leaves.
    pub source: StateId,
    /// The state that it enters.
    pub target: StateId,
    /// How it leaves.
    pub kind: TransitionKind,
    /// What it resumes.
    pub history: History,
    /// Whether it can be taken in the tick that entered its source.
    pub is_immediate: bool,
    /// Whether it skips its target's immediate behaviour.
    pub is_deferred: bool,
    /// Whether it follows from a state's [clauses](State::clauses), and so has no text of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_implied: bool,
    /// Whether it only runs its effects, and leaves no state. Its `target` is then its source.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_targetless: bool,
    /// Its condition as written; empty if it has none.
    pub trigger: String,
    /// If a [`Dispatch`] hands it its events, the part of `trigger` that names them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub events: String,
    /// How often its condition must hold before it fires, if more than once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    /// Whether it leads back to a state that is on top of a stack, which is its only condition.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_return: bool,
    /// A transition that is written with several targets has one of these for each. The others name the first here,
    /// which has the probes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch_of: Option<TransitionId>,
    /// Its effects as written.
    pub effects: String,
    /// Text to show in place of trigger and effects.
    pub label: Option<String>,
    /// Its text in the source.
    pub location: Location,
}

/// One equation of a dataflow region.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Equation {
    /// The equation as written.
    pub text: String,
    /// The name of its dataflow region; empty if that has none.
    #[serde(default)]
    pub region: String,
    /// What it assigns to, as written.
    #[serde(default)]
    pub target: String,
    /// The value that it assigns, each operator after its operands.
    #[serde(default)]
    pub terms: Vec<Term>,
    /// Its place in the source.
    pub location: Location,
}

/// A piece of an equation, as written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Term {
    /// A literal.
    Constant(String),
    /// A variable, an element or a member.
    Variable(String),
    /// An operator or a function, and how many of the values before it it takes.
    Operator(String, u32),
}

/// The type of a value that crosses to or from the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants without a comment are those of `Type`")]
pub enum ValueType {
    Bool,
    Int,
    Float,
    String,
    Entity,
    /// Two floats.
    Vec2,
    /// Three floats.
    Vec3,
    /// An int whose values have names.
    Enum(EnumId),
}

impl From<Type> for ValueType {
    fn from(ty: Type) -> Self {
        match ty {
            Type::Bool => Self::Bool,
            Type::Int => Self::Int,
            Type::Float => Self::Float,
            Type::String => Self::String,
            Type::Entity => Self::Entity,
        }
    }
}

impl ValueType {
    /// The type of each of its cells.
    pub const fn cell_type(self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::Int | Self::Enum(_) => Type::Int,
            Self::Float | Self::Vec2 | Self::Vec3 => Type::Float,
            Self::String => Type::String,
            Self::Entity => Type::Entity,
        }
    }

    /// How many registers or expressions make up one value.
    pub const fn cells(self) -> usize {
        match self {
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            _ => 1,
        }
    }
}

/// What a variable means to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum VariableKind {
    /// A value that lasts.
    Data,
    /// An input for designers; see [`Role::Parameter`](crate::Role::Parameter).
    Parameter,
    /// A value that advances with time.
    Clock,
    /// A bool that is true in the tick in which its signal is present.
    Signal,
    /// The last value that a signal carried: `V_val`, or `hit.damage`.
    Payload,
    /// The time that the last tick was given. The host passes it to the tick and cannot set it.
    DeltaTime,
    /// `self`: the instance as an entity. It follows the instance's user value.
    OwnEntity,
}

/// A variable of the root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// Unique. A member of a record is `p.x`.
    pub name: String,
    /// Its type, or that of each element.
    pub ty: ValueType,
    /// An array's dimensions, the last varying fastest; empty for a single value.
    pub shape: Vec<u32>,
    /// What it means.
    pub kind: VariableKind,
    /// Whether the chart declares it as an output.
    pub is_output: bool,
    /// Where the host reads it: one register for each cell of the type, each an array if the variable is.
    pub registers: Vec<RegisterId>,
    /// Where the host writes it, in the same form; `None` unless it is an input. These differ from `registers`
    /// where the tick moves a signal in, because it is queued or is an output too.
    pub inbox: Option<Vec<RegisterId>>,
    /// The least and greatest value that a parameter may be given.
    pub range: Option<(f64, f64)>,
    /// Its documentation comment.
    pub doc: String,
    /// Its name in the source.
    pub location: Location,
}

/// A variable or signal that the host cannot see, or one component of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Local {
    /// Its name in `state`. A member of a record, or a component of a vector, is `p.x`.
    pub name: String,
    /// The state that declares it, or whose region does.
    pub state: StateId,
    /// Its value, or for a signal whether it is present.
    pub register: RegisterId,
}

/// A value passed with a call or a signal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name; empty if it has none.
    pub name: String,
    /// Its type, or that of each element.
    pub ty: ValueType,
    /// The number of elements, if a whole array is passed to a function.
    pub length: Option<u32>,
    /// Whether the function may change it.
    pub by_reference: bool,
}

impl Parameter {
    /// A single value, passed by value.
    pub fn new(name: impl Into<String>, ty: ValueType) -> Self {
        Self { name: name.into(), ty, length: None, by_reference: false }
    }

    /// How many expressions make it up: element by element, and within each, component by component.
    pub fn cells(&self) -> usize {
        self.ty.cells() * self.length.map_or(1, |length| length as usize)
    }
}

/// What becomes of several sends of one signal between two ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Delivery {
    /// The first takes part in the tick's reaction. The runtime keeps the others, and gives each a further reaction.
    Each,
    /// The signal's `send` makes one of them, by combining them or by keeping the last.
    Folded,
    /// The signal's `send` queues them, and each tick takes one.
    Queued,
    /// The chart's own code sees to them, and to those that come before its first tick.
    #[default]
    Own,
}

/// Where a send waits inside an instance. It is empty for [`Delivery::Own`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inbox {
    /// Bools or ints. The first is not zero while a send waits, and a reaction in which all are zero does not see
    /// the signal.
    pub flags: Vec<RegisterId>,
    /// The payload of a send that is not queued, with a register for each cell.
    pub values: Vec<RegisterId>,
    /// Which element of those registers it is, for one of an array of signals.
    pub element: u32,
    /// For [`Delivery::Each`], what a send beyond [`limits::SENDS`](crate::limits::SENDS) raises.
    pub overflow: Option<FaultId>,
    /// Whether the way into the initial states waits for this signal, so that a send is not held back from it.
    pub is_seen_on_entry: bool,
}

/// An input or output signal of the root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    /// Unique. An element of an array of signals is `pressed[2]`.
    pub name: String,
    /// Its payload.
    pub parameters: Vec<Parameter>,
    /// For an input: delivers one send to the next tick, folding or queueing it as the chart asks.
    pub send: Option<RoutineId>,
    /// The names that it has had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<String>,
    /// The names that its parameters have had, each after the parameter's position.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_parameters: Vec<(u32, String)>,
    /// The temporaries that the runtime fills before `send`, one for each cell of the payload.
    pub arguments: Vec<RegisterId>,
    /// For an input: the rule for several sends.
    #[serde(default)]
    pub delivery: Delivery,
    /// For an input: where `send` leaves it.
    #[serde(default)]
    pub inbox: Inbox,
    /// Whether the code reports its emissions.
    pub is_output: bool,
    /// Its documentation comment.
    pub doc: String,
    /// Its name in the source.
    pub location: Location,
}

impl Signal {
    /// The name of the input that stands for every event that a chart never mentions. Behind `hit.`, it stands for
    /// those with that prefix. Only SCXML charts have one.
    pub const ANY: &str = "*";

    /// The parameter in which such an input takes the event's real name, if the chart reads that.
    pub const NAME_PARAMETER: &str = "_event.name";

    /// The site of [`Inbox::overflow`] for the signal `name`.
    pub fn overflow(name: &str, location: Location) -> FaultSite {
        let message = format!("`{name}` was sent too often between two ticks, so a send was dropped");
        FaultSite { kind: FaultKind::QueueFull, message, location }
    }
}

/// Names for the ints from 0 up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enumeration {
    /// The type's name.
    pub name: String,
    /// The values' names, in order.
    pub values: Vec<String>,
    /// The names that the values have had, each after its value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<(u32, String)>,
    /// If the values are places in a script, the text at each. Its first word tells the kind of place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub texts: Vec<String>,
}
