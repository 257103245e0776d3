//! A `.sctx` file without what could not be read, and with its shorthands spelt out.
//!
//! The analysis passes over a chart once for each use, so it works on this and not on the lossless tree.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tickchart_program::{BinaryOp, FileId, History, TransitionKind};
pub use tickchart_syntax::sctx::{Deferral, Delay, Modifiers, RegionKind, StateFlags};

use crate::Span;
use crate::analysis::LostNames;

#[derive(Clone, Debug, Default)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    /// Whether it is the compiler's, and so is in no text.
    pub fn is_made_up(&self) -> bool {
        self.text.starts_with('#')
    }
}

#[derive(Debug, Default)]
pub struct File {
    pub extent: Span,
    pub pragmas: Vec<Annotation>,
    pub imports: Vec<Name>,
    /// The files that those turned out to be.
    pub imported: Vec<FileId>,
    /// Its enums and constants.
    pub members: Vec<Member>,
    pub charts: Vec<Chart>,
    pub has_host_text: bool,
    pub(super) lost_names: LostNames,
    /// The first chart could not be read, so none of the others is the main one.
    pub lacks_main_chart: bool,
    /// A limit was passed, so the rest is not worth checking.
    pub is_cut_short: bool,
}

impl File {
    /// Gives a file with only enums and constants an empty chart, so that it can be checked and imported by an engine.
    pub fn add_chart_if_needed(&mut self) {
        if let Some(first) = self.members.first().filter(|_| self.charts.is_empty() && !self.lacks_main_chart) {
            let (name, extent) = (Name { text: "Declarations".to_owned(), span: first.extent }, first.extent);
            self.charts.push(Chart { name, body: Body { extent, ..Body::default() }, ..Chart::default() });
        }
    }
}

#[derive(Clone, Debug)]
pub struct Annotation {
    pub name: Name,
    pub values: Vec<Name>,
}

impl Annotation {
    pub fn is(&self, name: &str) -> bool {
        self.name.text.eq_ignore_ascii_case(name)
    }
}

/// The names that `@Was` gives among these.
pub fn former_names<'a>(annotations: impl IntoIterator<Item = &'a Annotation>) -> Vec<String> {
    let values = annotations.into_iter().filter(|it| it.is("Was")).flat_map(|it| &it.values);
    values.map(|value| value.text.clone()).collect()
}

#[derive(Debug, Default)]
pub struct Chart {
    pub name: Name,
    pub former_names: Vec<String>,
    pub label: Option<String>,
    pub clauses: Vec<Span>,
    pub body: Body,
    /// Those in front of the chart and anywhere inside it.
    pub annotations: Vec<Annotation>,
    /// The names that it uses where a chart could be meant.
    pub references: Vec<String>,
    /// The names that it feeds in an equation or takes a member of.
    pub wired: FxHashSet<String>,
}

#[derive(Debug, Default)]
pub struct Body {
    /// The text in which its names can be used.
    pub extent: Span,
    pub bases: Vec<Reference>,
    pub members: Vec<Member>,
    pub actions: Vec<Action>,
    /// States written directly in the body are in an anonymous one.
    pub regions: Vec<Region>,
}

#[derive(Debug)]
pub struct Reference {
    pub name: Name,
    pub bindings: Vec<Binding>,
}

#[derive(Debug)]
pub struct Binding {
    pub actual: Expr,
    pub formal: Option<Name>,
    /// The element of the formal, where only one is bound.
    pub indices: Vec<Expr>,
}

#[derive(Debug)]
pub struct Region {
    pub name: Option<Name>,
    pub former_names: Vec<String>,
    pub label: Option<String>,
    /// Its head.
    pub span: Span,
    pub extent: Span,
    pub kind: RegionKind,
    pub is_override: bool,
    /// Its states are the branches of a behaviour tree.
    pub is_tree: bool,
    pub repeat: Option<Repeat>,
    pub members: Vec<Member>,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    /// Actions and regions written in a region are in a hidden state.
    States(Vec<State>),
    Dataflow {
        equations: Vec<Equation>,
        once: bool,
    },
    Inherited(Name),
}

#[derive(Debug)]
pub struct Repeat {
    pub counter: Name,
    pub first: Expr,
    pub last: Option<Expr>,
}

#[derive(Debug)]
pub struct Equation {
    pub assignment: Statement,
    pub before_next: bool,
}

#[derive(Debug, Default)]
pub struct State {
    pub name: Name,
    pub former_names: Vec<String>,
    pub label: Option<String>,
    pub flags: StateFlags,
    pub is_hidden: bool,
    /// It is a hidden state that holds the inside of the one around it, so that a clause can end or restart that.
    pub is_wrapper: bool,
    /// Where its clauses are written. What they mean has been spelt out in states and transitions.
    pub clauses: Vec<Span>,
    pub stay: Stay,
    pub task: Option<Box<Run>>,
    pub cooldown: Option<Box<Cooldown>>,
    pub reference: Option<Reference>,
    pub body: Body,
    pub transitions: Vec<Transition>,
}

/// Whether a state that turns out to have no inside keeps running. What it references or extends is not known earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stay {
    #[default]
    Never,
    WithDuringAction,
    Always,
}

/// `runs target = task(arguments)`.
#[derive(Debug)]
pub struct Run {
    pub span: Span,
    pub target: Option<Place>,
    pub task: Place,
    pub arguments: Vec<Argument>,
}

/// The clause `cooldown(time)`, whose span an [`ExprKind::HasCooled`] has too.
#[derive(Debug)]
pub struct Cooldown {
    pub span: Span,
    pub time: Expr,
}

/// Where a transition comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Written,
    /// It follows from a clause, and tools can tell of it.
    Implied,
    /// It only joins up hidden states.
    Internal,
}

#[derive(Debug)]
pub struct Trigger {
    pub count: Option<(i64, Span)>,
    pub condition: Expr,
}

#[derive(Debug)]
pub struct Transition {
    pub span: Span,
    pub origin: Origin,
    /// Its trigger has the conditions for entering a branch. Those may stand in several transitions, and mean the same
    /// in all, so they do not see the source's variables.
    pub is_admission: bool,
    pub delay: Delay,
    pub trigger: Option<Trigger>,
    pub effects: Vec<Statement>,
    pub kind: TransitionKind,
    /// The words `go to`, `abort to`, `join to` or `fail to`.
    pub kind_span: Span,
    /// A path, with at least one name.
    pub target: Vec<Name>,
    pub deferral: Deferral,
    pub history: History,
    pub label: Option<String>,
}

#[derive(Debug)]
pub enum ActionKind {
    Entry,
    Exit,
    During,
    Resume,
    Suspend,
    Period { length: Expr, hard_reset: bool },
    Ode,
}

#[derive(Debug)]
pub struct Action {
    pub span: Span,
    pub kind: ActionKind,
    pub is_weak: bool,
    pub is_immediate: bool,
    pub trigger: Option<Trigger>,
    pub effects: Vec<Statement>,
}

#[derive(Debug)]
pub struct Member {
    pub extent: Span,
    pub annotations: Vec<Annotation>,
    pub doc: String,
    pub is_private: bool,
    pub is_protected: bool,
    pub kind: MemberKind,
}

#[derive(Debug)]
pub enum MemberKind {
    Variables(Declaration),
    Enumeration {
        name: Name,
        values: Vec<Name>,
        /// Each after the position of its value.
        former_names: Vec<(u32, String)>,
    },
    Record {
        name: Option<Name>,
        members: Vec<Member>,
        instances: Vec<Variable>,
    },
    /// KIELER's form, which has no types: the name in the host, and the names in the chart.
    Extern {
        host_name: String,
        names: Vec<Name>,
    },
    Signature(Signature),
    Method {
        signature: Signature,
        is_override: bool,
        body: Block,
    },
}

#[derive(Debug)]
pub struct Declaration {
    pub span: Span,
    pub modifiers: Modifiers,
    /// `None` for a signal without a value.
    pub ty: Option<Type>,
    pub variables: Vec<Variable>,
}

#[derive(Debug)]
pub enum Type {
    Bool,
    Int,
    Float,
    String,
    Clock,
    Host(Name),
    /// An enum, a chart, or a built-in type whose name is not reserved; and the chart that declares it.
    Named(Option<Name>, Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Combiner {
    pub op: BinaryOp,
    pub span: Span,
}

#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    pub annotations: Vec<Annotation>,
    pub dimensions: Vec<Expr>,
    /// A dimension has `max`.
    pub is_list: bool,
    pub initial: Option<Expr>,
    pub combiner: Option<Combiner>,
    /// For a signal.
    pub parameters: Vec<Parameter>,
    /// For an instance of a chart.
    pub bindings: Vec<Binding>,
}

#[derive(Debug)]
pub struct Parameter {
    pub former_names: Vec<String>,
    pub ty: Arc<Type>,
    pub name: Name,
    pub is_array: bool,
    pub combiner: Option<Combiner>,
}

#[derive(Debug)]
pub struct Signature {
    pub is_task: bool,
    pub result: Option<Type>,
    pub name: Name,
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Default)]
pub struct Block {
    pub span: Span,
    pub statements: Vec<Statement>,
}

#[derive(Debug)]
pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Debug)]
pub enum StatementKind {
    /// `=`, or with an operator `+=` and the like, which `++` and `--` are spelt as.
    Assign(Place, Option<BinaryOp>, Expr),
    /// A call, an emission or backtick text.
    Evaluate(Expr),
    /// A signal, its values and its receiver.
    Message(Name, Vec<Argument>, Expr),
    Declare(Declaration),
    Block(Block),
    If(Expr, Block, Block),
    Loop {
        condition: Expr,
        body: Block,
        step: Option<Box<Statement>>,
    },
    Label(Name),
    Goto(Name),
    Return(Option<Expr>),
}

#[derive(Clone, Debug)]
pub struct Place {
    pub span: Span,
    pub root: PlaceRoot,
    pub name: Name,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub enum PlaceRoot {
    Scope,
    Super,
    Chart(Name),
}

#[derive(Clone, Debug)]
pub enum Step {
    Index(Expr),
    Member(Name),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Not,
    Complement,
    Negate,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub value: Expr,
    pub by_reference: bool,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Arc<str>),
    Null,
    Host(String),
    Place(Place),
    Call(Place, Vec<Argument>),
    /// `extern name(…)` and `print(…)`.
    HostCall(Name, Vec<Argument>),
    Random,
    Randomize(Option<Box<Expr>>),
    Pre(Box<Expr>, Option<Box<Expr>>),
    Val(Box<Expr>),
    /// `None` stands for `_`.
    List(Vec<Option<Expr>>),
    Range(Box<Expr>, Box<Expr>),
    /// A path, with at least one name.
    InState(Vec<Name>),
    Prefix(Prefix, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `&&` and `||`.
    ShortCircuit(BinaryOp, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    /// `->` and `sfby`.
    Initially(Box<Expr>, Box<Expr>),
    FollowedBy(Box<Expr>, Box<Expr>),
    Parenthesised(Box<Expr>),
    /// The built-in `after`, whatever that name means in the chart.
    After(Box<Expr>),
    /// Whether the [`Cooldown`] with this span is over.
    HasCooled,
    Pick(Box<Pick>),
}

/// Picks a branch, and stores its number from 1 in `target`. It is false, and stores 0, if there is none to go to.
#[derive(Clone, Debug)]
pub struct Pick {
    pub target: Place,
    /// Each branch's conditions, and its weight or score.
    pub branches: Vec<(Option<Expr>, Expr)>,
    pub rule: PickRule,
}

#[derive(Clone, Debug)]
pub enum PickRule {
    Weighted,
    Best,
    /// Only one whose score beats that of the active branch by more than this. The branches are inside the source.
    Better(Expr),
}

impl Expr {
    /// The expression without the parentheses around it.
    pub fn bare(&self) -> &Self {
        match &self.kind {
            ExprKind::Parenthesised(inner) => inner.bare(),
            _ => self,
        }
    }
}
