//! Checks the elements of a document and builds its model.

mod actions;
mod elements;
mod routes;

use super::expression::{self, Expression, Kind, Scope, is_identifier};
use super::model::{Action, Chart, Data, History, ROOT, Send, State, StateKind, Target, done_event};
use crate::report::Report;
use crate::xml::{Element, Text};
use crate::{Diagnostic, Sources, limits};
use elements::given;

const QUEUE_CAPACITY: u32 = 32;
const QUEUE_CAPACITIES: std::ops::RangeInclusive<u32> = 1..=256;

struct Reader<'a> {
    chart: Chart,
    scope: Scope,
    /// The root's, which may be empty.
    namespace: &'a str,
    /// The element of each state and its children in SCXML.
    states: Vec<(&'a Element, Vec<&'a Element>)>,
    histories: Vec<&'a Element>,
    data: Vec<&'a Element>,
    sources: &'a Sources,
    report: &'a mut Report,
}

pub fn read(root: &Element, sources: &Sources, report: &mut Report) -> Option<Chart> {
    let (chart, scope, states, histories, data) = Default::default();
    let mut reader = Reader { chart, scope, namespace: &root.namespace, states, histories, data, sources, report };
    reader.settings(root)?;
    reader.declare(root, None)?;
    if reader.chart.states.len() == 1 && !reader.report.has_errors() {
        let diagnostic = Diagnostic::error("structure", "the chart has no states", root.span);
        reader.report.push(diagnostic.help("add one, such as `<state id=\"Idle\"/>`"));
    }
    for index in 0..reader.data.len() {
        reader.chart.data[index].value = reader.initial_value(reader.data[index]);
    }
    (0..reader.states.len()).for_each(|state| reader.fill(state));
    (0..reader.histories.len()).for_each(|history| reader.history_default(history));
    reader.chart.fields = std::mem::take(&mut reader.scope.fields);
    if reader.report.has_errors() {
        return None;
    }
    reader.check_cancels();
    Some(reader.chart)
}

impl<'a> Reader<'a> {
    fn reported<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        outcome.map_err(|diagnostic| self.report.push(diagnostic)).ok()
    }

    fn expression(&mut self, text: &Text) -> Option<Expression> {
        if self.report.is_full() {
            return None;
        }
        let parsed = expression::parse(text, &mut self.scope, self.sources);
        self.reported(parsed)
    }

    fn settings(&mut self, root: &Element) -> Option<()> {
        let file = self.sources.path(root.span.file).rsplit(['/', '\\']).next().unwrap_or_default();
        let stem = file.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or("Chart");
        self.scope.chart_name = given(root, "name").map_or(stem, |name| name.text.trim()).to_owned();
        self.chart.has_name = given(root, "name").is_some();
        self.chart.binds_late = self.choice(root, "binding", ["early", "late"]);
        self.chart.queue_capacity = QUEUE_CAPACITY;
        if let Some(capacity) = given(root, "tickchart:queue") {
            let (least, most) = QUEUE_CAPACITIES.into_inner();
            let value = capacity.text.trim().parse().ok().filter(|value| QUEUE_CAPACITIES.contains(value));
            let message = format!("a queue holds from {least} to {most} events");
            self.chart.queue_capacity =
                self.reported(value.ok_or(Diagnostic::error("value", message, capacity.span)))?;
        }
        let is_known = |name: &str| ["ecmascript", "null"].contains(&name.trim().to_ascii_lowercase().as_str());
        let Some(other) = given(root, "datamodel").filter(|it| !is_known(&it.text)) else { return Some(()) };
        let message = format!("the data model `{}` is not supported", other.text);
        let help = "write the expressions in ECMAScript, and say `datamodel=\"ecmascript\"`";
        self.reported(Err(Diagnostic::error("unsupported", message, other.span).help(help)))
    }

    /// Numbers a state and those inside it, so that any expression or target can name them.
    fn declare(&mut self, element: &'a Element, parent: Option<usize>) -> Option<()> {
        let (index, children) = (self.chart.states.len(), self.children(element));
        if index > limits::STATES {
            let message = format!("the chart has more than {} states", limits::STATES);
            return self.reported(Err(Diagnostic::error("limit", message, element.span)));
        }
        let (name, span) = match (parent, given(element, "id")) {
            (None, _) => (self.scope.chart_name.clone(), element.span),
            (_, Some(id)) => (self.declare_id(id, Target::State(index)), id.span),
            (_, None) => (format!("{}#{index}", element.name), element.span),
        };
        let kind = match element.name.as_str() {
            "parallel" => StateKind::Parallel,
            "final" => StateKind::Final,
            _ => StateKind::Plain,
        };
        self.chart.states.push(State {
            name,
            former_names: element.names("tickchart:was"),
            kind,
            parent,
            span,
            ..State::default()
        });
        self.states.push((element, children.clone()));
        for child in children {
            match child.name.as_str() {
                "state" | "parallel" | "final" => {
                    let number = self.chart.states.len();
                    self.chart.states[index].children.push(number);
                    self.declare(child, Some(index))?;
                }
                "history" => self.declare_history(child, index),
                "datamodel" => self.children(child).into_iter().for_each(|data| self.declare_data(data, index)),
                _ => {}
            }
        }
        self.chart.states[index].end = self.chart.states.len();
        Some(())
    }

    fn declare_id(&mut self, id: &Text, target: Target) -> String {
        let name = id.text.trim().to_owned();
        if let Some((_, first)) = self.scope.states.get(&name) {
            let diagnostic = Diagnostic::error("duplicate", format!("there is already a state `{name}`"), id.span);
            self.report.push(diagnostic.also(*first, "the first").help("an id is unique in the whole chart"));
        } else {
            self.scope.states.insert(name.clone(), (target, id.span));
        }
        name
    }

    fn declare_history(&mut self, element: &'a Element, parent: usize) {
        let (index, is_deep) = (self.histories.len(), self.choice(element, "type", ["shallow", "deep"]));
        if let Some(id) = given(element, "id") {
            self.declare_id(id, Target::History(index));
        }
        self.chart.states[parent].histories.push(index);
        self.chart.histories.push(History { parent, is_deep, ..History::default() });
        self.histories.push(element);
    }

    fn declare_data(&mut self, element: &'a Element, state: usize) {
        self.children(element);
        let Some(id) = self.required(element, "id") else { return };
        let (name, index) = (id.text.trim().to_owned(), self.data.len());
        let is_reserved = ["_event", "_name", "_sessionid", "true", "false", "NaN", "Infinity"].contains(&&*name);
        if is_reserved || !is_identifier(&name) {
            let diagnostic = Diagnostic::error("name", format!("`{name}` cannot be the name of data"), id.span);
            return self.report.push(diagnostic.help("use letters, digits and `_`, and no name that SCXML reserves"));
        }
        if let Some(first) = self.scope.data.get(&name) {
            let diagnostic = Diagnostic::error("duplicate", format!("there is already data `{name}`"), id.span);
            let help = "data is global, whichever state declares it";
            return self.report.push(diagnostic.also(self.chart.data[*first].span, "the first").help(help));
        }
        self.scope.data.insert(name.clone(), index);
        self.chart.states[state].data.push(index);
        self.chart.data.push(Data { name, former_names: element.names("tickchart:was"), value: None, span: id.span });
        self.data.push(element);
    }

    fn initial_value(&mut self, data: &Element) -> Option<Expression> {
        let written = given(data, "expr").unwrap_or(&data.text).text.trim();
        if ["null", "undefined"].contains(&written) { None } else { self.value(data) }
    }

    /// The value in an element's `expr`, or else in its content, which is JSON or plain text.
    fn value(&mut self, element: &Element) -> Option<Expression> {
        let content = &element.text;
        match given(element, "expr") {
            Some(expr) if content.text.is_empty() => return self.expression(expr),
            Some(expr) => {
                let message = format!("this `<{}>` has both `expr` and content", element.name);
                return self.reported(Err(Diagnostic::error("structure", message, expr.span)));
            }
            None if content.text.is_empty() => return None,
            None => {}
        }
        let is_number = content.text.parse::<f64>().is_ok_and(f64::is_finite);
        if is_number || ["true", "false"].contains(&&*content.text) || content.text.starts_with(['"', '\'', '[', '{']) {
            return self.expression(content);
        }
        let text = content.text.split_whitespace().collect::<Vec<_>>().join(" ");
        Some(Expression { kind: Kind::Text(text), span: content.span })
    }

    fn fill(&mut self, state: usize) {
        let (mut initials, mut arguments) = (Vec::new(), Vec::new());
        for child in std::mem::take(&mut self.states[state].1) {
            match child.name.as_str() {
                "onentry" => {
                    let actions = self.content(child);
                    self.chart.states[state].on_entry.extend(actions);
                }
                "onexit" => {
                    let actions = self.content(child);
                    self.chart.states[state].on_exit.extend(actions);
                }
                "transition" => self.transition(child, state),
                "initial" => initials.push(child),
                "donedata" => arguments = self.arguments(child),
                _ => {}
            }
        }
        self.initial(state, &initials);
        let State { kind, parent, span, .. } = self.chart.states[state];
        if let Some(parent) = parent.filter(|parent| kind == StateKind::Final && *parent != ROOT) {
            let send = Send { arguments, ..Send::internal(done_event(&self.chart.states[parent]), span) };
            self.chart.states[state].on_done.push(Action::Send(Box::new(send)));
        }
    }
}
