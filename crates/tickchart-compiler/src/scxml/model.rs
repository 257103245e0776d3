//! A checked SCXML document, with its names resolved.

use super::expression::{Expression, Kind as ExpressionKind};
use crate::Span;

/// The `<scxml>` element. States are numbered in document order.
pub const ROOT: usize = 0;

/// The name of the field that stands for `_event.data` as a whole.
pub const WHOLE_DATA: &str = "";

#[derive(Debug, Default)]
pub struct Chart {
    pub states: Vec<State>,
    pub histories: Vec<History>,
    pub transitions: Vec<Transition>,
    pub data: Vec<Data>,
    /// The fields of `_event.data` that are read or sent, each with the place that names it first.
    pub fields: Vec<(String, Span)>,
    /// Whether data gets its value when its state is first entered.
    pub binds_late: bool,
    /// The events that each queue holds.
    pub queue_capacity: u32,
    pub has_name: bool,
    /// The name of an event, and one that it has had.
    pub former_events: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StateKind {
    /// At most one child is active.
    #[default]
    Plain,
    Parallel,
    Final,
}

#[derive(Debug, Default)]
pub struct State {
    pub name: String,
    pub former_names: Vec<String>,
    pub kind: StateKind,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The number after that of its last descendant.
    pub end: usize,
    pub initial: Route,
    pub on_entry: Vec<Action>,
    pub on_exit: Vec<Action>,
    /// For a final state, the raising of its parent's done event.
    pub on_done: Vec<Action>,
    pub transitions: Vec<usize>,
    pub histories: Vec<usize>,
    pub data: Vec<usize>,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct History {
    pub parent: usize,
    pub is_deep: bool,
    /// Where to go while the parent has never been left.
    pub default: Route,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    State(usize),
    History(usize),
}

/// Where a transition leads, and what it does on the way.
#[derive(Debug, Default)]
pub struct Route {
    pub targets: Vec<Target>,
    pub actions: Vec<Action>,
}

#[derive(Debug)]
pub struct Transition {
    pub source: usize,
    /// Prefixes of event names; the empty one matches every event. There are none if it is eventless.
    pub descriptors: Vec<String>,
    pub condition: Option<Expression>,
    pub route: Route,
    /// The innermost state that it does not leave; `None` if it has no target.
    pub domain: Option<usize>,
    /// The `event` attribute.
    pub event_span: Span,
    pub span: Span,
}

#[derive(Debug)]
pub struct Data {
    pub name: String,
    pub former_names: Vec<String>,
    pub value: Option<Expression>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Action {
    Assign(usize, Expression),
    /// The branches in order; an `<else>` has no condition.
    If(Vec<(Option<Expression>, Vec<Action>)>),
    Log(Option<String>, Option<Expression>),
    Send(Box<Send>),
    Cancel(Expression),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Internal,
    External,
    Host,
}

#[derive(Debug)]
pub enum Delay {
    Seconds(f64),
    Computed(Expression),
}

/// A `<send>` or a `<raise>`.
#[derive(Debug)]
pub struct Send {
    pub event: Expression,
    pub destination: Destination,
    pub delay: Option<Delay>,
    pub id: Option<String>,
    /// Fields and their values.
    pub arguments: Vec<(usize, Expression)>,
    pub span: Span,
}

/// When a piece of executable content runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Transition(usize),
    Entry(usize),
    Exit(usize),
    Elsewhere,
}

/// What an expression is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Data(usize),
    Field(usize),
    Condition,
    /// The name of an event or the id of a send.
    Name,
    Delay,
    Log,
}

impl Send {
    /// A `<raise>`.
    pub fn internal(name: String, span: Span) -> Self {
        let event = Expression { kind: ExpressionKind::Text(name), span };
        Self { event, destination: Destination::Internal, delay: None, id: None, arguments: Vec::new(), span }
    }
}

impl Action {
    /// Calls `visit` for these actions and those inside them.
    pub fn visit_all<'a>(actions: &'a [Self], visit: &mut impl FnMut(&'a Self)) {
        for action in actions {
            visit(action);
            if let Self::If(branches) = action {
                branches.iter().for_each(|(_, inner)| Self::visit_all(inner, visit));
            }
        }
    }

    fn expressions(&self) -> Vec<(Purpose, &Expression)> {
        match self {
            Self::Assign(data, value) => vec![(Purpose::Data(*data), value)],
            Self::If(branches) => {
                branches.iter().filter_map(|(condition, _)| Some((Purpose::Condition, condition.as_ref()?))).collect()
            }
            Self::Log(_, value) => value.iter().map(|value| (Purpose::Log, value)).collect(),
            Self::Cancel(id) => vec![(Purpose::Name, id)],
            Self::Send(send) => {
                let mut found = vec![(Purpose::Name, &send.event)];
                if let Some(Delay::Computed(delay)) = &send.delay {
                    found.push((Purpose::Delay, delay));
                }
                found.extend(send.arguments.iter().map(|(field, value)| (Purpose::Field(*field), value)));
                found
            }
        }
    }
}

pub fn done_event(state: &State) -> String {
    format!("done.state.{}", state.name)
}

impl Chart {
    /// Whether `inner` is `outer` or lies inside it.
    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        (outer..self.states[outer].end).contains(&inner)
    }

    /// A state, its parent, and so on up to the root.
    pub fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |state| self.states[*state].parent)
    }

    pub fn is_parallel(&self, state: usize) -> bool {
        self.states[state].kind == StateKind::Parallel
    }

    /// The child of `outer` that contains `inner`, which lies inside `outer`.
    pub fn child_towards(&self, outer: usize, inner: usize) -> usize {
        self.states[outer].children[self.position_towards(outer, inner)]
    }

    /// The position of that child among its siblings.
    pub fn position_towards(&self, outer: usize, inner: usize) -> usize {
        self.states[outer].children.partition_point(|child| *child <= inner) - 1
    }

    /// The innermost state that a target is sure to make active.
    pub fn anchor(&self, target: Target) -> usize {
        match target {
            Target::State(state) => state,
            Target::History(history) => self.histories[history].parent,
        }
    }

    /// Whether a target lies inside `state`.
    pub fn holds(&self, state: usize, target: Target) -> bool {
        self.contains(state, self.anchor(target)) && target != Target::State(state)
    }

    /// The innermost state that contains both.
    pub fn meeting(&self, first: usize, second: usize) -> usize {
        self.lineage(first).find(|outer| self.contains(*outer, second)).unwrap_or(ROOT)
    }

    pub fn can_be_active_together(&self, first: usize, second: usize) -> bool {
        let meeting = self.meeting(first, second);
        meeting == first || meeting == second || self.is_parallel(meeting)
    }

    /// Every action of the chart, nested ones too.
    pub fn actions(&self) -> Vec<(Place, &Action)> {
        let of_states = self.states.iter().enumerate().flat_map(|(index, state)| {
            // A top-level final state is left by whichever event finishes the chart.
            let is_last = state.kind == StateKind::Final && state.parent == Some(ROOT);
            let (entry, exit) = (Place::Entry(index), if is_last { Place::Elsewhere } else { Place::Exit(index) });
            [(entry, &state.on_entry), (entry, &state.initial.actions), (entry, &state.on_done), (exit, &state.on_exit)]
        });
        let of_transitions =
            self.transitions.iter().enumerate().map(|(index, it)| (Place::Transition(index), &it.route.actions));
        let of_histories = self.histories.iter().map(|history| (Place::Elsewhere, &history.default.actions));
        let mut found = Vec::new();
        for (place, actions) in of_states.chain(of_transitions).chain(of_histories) {
            Action::visit_all(actions, &mut |action| found.push((place, action)));
        }
        found
    }

    pub fn sends(&self) -> impl Iterator<Item = &Send> {
        self.actions().into_iter().filter_map(|(_, it)| if let Action::Send(send) = it { Some(&**send) } else { None })
    }

    /// Every expression of the chart that is not part of another: the data's first, then in document order.
    pub fn expressions(&self) -> Vec<(Place, Purpose, &Expression)> {
        let values = self.data.iter().enumerate();
        let values =
            values.filter_map(|(index, it)| Some((Place::Elsewhere, Purpose::Data(index), it.value.as_ref()?)));
        let guards = self.transitions.iter().enumerate();
        let guards = guards
            .filter_map(|(index, it)| Some((Place::Transition(index), Purpose::Condition, it.condition.as_ref()?)));
        let mut others: Vec<_> = guards.collect();
        for (place, action) in self.actions() {
            others.extend(action.expressions().into_iter().map(|(purpose, expression)| (place, purpose, expression)));
        }
        others.sort_by_key(|(_, _, expression)| expression.span);
        values.chain(others).collect()
    }
}
