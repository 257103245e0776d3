//! A document as the tests know it, and its text.

use std::fmt::Write;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    State,
    Parallel,
    Final,
    ShallowHistory,
    DeepHistory,
}

/// Nodes are numbered in document order, and the root is 0.
#[derive(Default)]
pub struct Node {
    pub kind: Kind,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub histories: Vec<usize>,
    /// Where a compound state starts, or the default of a history.
    pub initial: Transition,
    pub on_entry: Vec<Action>,
    pub on_exit: Vec<Action>,
    pub transitions: Vec<Transition>,
}

#[derive(Default)]
pub struct Transition {
    pub source: usize,
    pub events: Vec<String>,
    pub condition: Option<Condition>,
    pub targets: Vec<usize>,
    pub is_internal: bool,
    pub actions: Vec<Action>,
}

pub enum Condition {
    Below(usize, f64),
    In(usize),
    FieldAbove(f64),
    NameIs(&'static str),
    Not(Box<Condition>),
}

pub enum Action {
    Log(f64),
    LogName,
    /// Changes a variable in a way that depends on the order of changes.
    Stir(usize, f64),
    KeepField(usize),
    Raise(&'static str),
    Send {
        event: &'static str,
        field: f64,
        delay: f64,
        id: Option<String>,
    },
    Cancel(String),
    If(Condition, Vec<Action>, Vec<Action>),
}

pub const VARIABLES: usize = 3;

pub struct Document(pub Vec<Node>);

impl Document {
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.0[node].parent, |node| self.0[*node].parent)
    }

    pub fn is_descendant(&self, node: usize, of: usize) -> bool {
        self.ancestors(node).any(|ancestor| ancestor == of)
    }

    pub fn is_history(&self, node: usize) -> bool {
        matches!(self.0[node].kind, Kind::ShallowHistory | Kind::DeepHistory)
    }

    pub fn is_compound(&self, node: usize) -> bool {
        self.0[node].kind == Kind::State && !self.0[node].children.is_empty()
    }

    pub fn text(&self) -> String {
        let data: String = (0..VARIABLES).map(|index| format!("<data id='v{index}' expr='{index}'/>")).collect();
        let initial = names(&self.0[0].initial.targets);
        let mut text = format!("<scxml name='s0' initial='{initial}'>\n<datamodel>{data}</datamodel>\n");
        self.inside(0, &mut text);
        text + "</scxml>\n"
    }

    fn inside(&self, index: usize, text: &mut String) {
        let (node, indent) = (&self.0[index], "  ".repeat(self.ancestors(index).count() + 1));
        let mut lines: Vec<_> = node.transitions.iter().map(transition).collect();
        for (tag, list) in [("onentry", &node.on_entry), ("onexit", &node.on_exit)] {
            lines.extend((!list.is_empty()).then(|| format!("<{tag}>{}</{tag}>", actions(list))));
        }
        if index != 0 && self.is_compound(index) {
            lines.push(format!("<initial>{}</initial>", transition(&node.initial)));
        }
        for history in &node.histories {
            let kind = if self.0[*history].kind == Kind::DeepHistory { "deep" } else { "shallow" };
            let default = transition(&self.0[*history].initial);
            lines.push(format!("<history id='s{history}' type='{kind}'>{default}</history>"));
        }
        lines.iter().for_each(|line| writeln!(text, "{indent}{line}").unwrap());
        for child in &node.children {
            let tag = format!("{:?}", self.0[*child].kind).to_lowercase();
            writeln!(text, "{indent}<{tag} id='s{child}'>").unwrap();
            self.inside(*child, text);
            writeln!(text, "{indent}</{tag}>").unwrap();
        }
    }
}

fn names(nodes: &[usize]) -> String {
    nodes.iter().map(|node| format!("s{node}")).collect::<Vec<_>>().join(" ")
}

fn transition(it: &Transition) -> String {
    let kind = if it.is_internal { "internal" } else { "" };
    let attributes = [
        ("event", it.events.join(" ")),
        ("cond", it.condition.as_ref().map(condition).unwrap_or_default()),
        ("target", names(&it.targets)),
        ("type", kind.to_owned()),
    ];
    let given = attributes.iter().filter(|(_, value)| !value.is_empty());
    let given: String = given.map(|(name, value)| format!(" {name}=\"{value}\"")).collect();
    format!("<transition{given}>{}</transition>", actions(&it.actions))
}

fn condition(it: &Condition) -> String {
    match it {
        Condition::Below(variable, bound) => format!("v{variable} &lt; {bound}"),
        Condition::In(state) => format!("In('s{state}')"),
        Condition::FieldAbove(bound) => format!("_event.data.n > {bound}"),
        Condition::NameIs(name) => format!("_event.name === '{name}'"),
        Condition::Not(inner) => format!("!({})", condition(inner)),
    }
}

fn actions(list: &[Action]) -> String {
    let shown = list.iter().map(|action| match action {
        Action::Log(number) => format!("<log expr='{number}'/>"),
        Action::LogName => "<log expr='_event.name'/>".to_owned(),
        Action::Stir(index, step) => format!("<assign location='v{index}' expr='(v{index} * 3 + {step}) % 7'/>"),
        Action::KeepField(index) => format!("<assign location='v{index}' expr='_event.data.n'/>"),
        Action::Raise(event) => format!("<raise event='{event}'/>"),
        Action::Send { event, field, delay, id } => {
            let id = id.as_ref().map(|id| format!(" id='{id}'")).unwrap_or_default();
            format!("<send event='{event}' delay='{delay}s'{id}><param name='n' expr='{field}'/></send>")
        }
        Action::Cancel(id) => format!("<cancel sendid='{id}'/>"),
        Action::If(test, then, otherwise) => {
            format!("<if cond=\"{}\">{}<else/>{}</if>", condition(test), actions(then), actions(otherwise))
        }
    });
    shown.collect()
}
