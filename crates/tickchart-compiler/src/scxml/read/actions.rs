//! Executable content.

use rustc_hash::FxHashSet;

use super::Reader;
use super::elements::given;
use crate::scxml::duration;
use crate::scxml::expression::{Expression, Kind};
use crate::scxml::model::{Action, Delay, Destination, Send, WHOLE_DATA};
use crate::suggest::closest;
use crate::xml::{Element, Text};
use crate::{Diagnostic, Span, limits};

const OWN_PROCESSOR: [&str; 2] = ["http://www.w3.org/TR/scxml/#SCXMLEventProcessor", "scxml"];

fn literal(text: &Text) -> Expression {
    Expression { kind: Kind::Text(text.text.trim().to_owned()), span: text.span }
}

impl Reader<'_> {
    /// The actions in an element.
    pub(super) fn content(&mut self, element: &Element) -> Vec<Action> {
        let mut actions = Vec::new();
        for child in self.children(element) {
            self.action(child, 0, &mut actions);
        }
        actions
    }

    /// `depth` counts the branches around and before the element.
    fn action(&mut self, element: &Element, depth: usize, actions: &mut Vec<Action>) -> Option<()> {
        let children = self.children(element);
        let action = match element.name.as_str() {
            "if" => self.branches(element, &children, depth)?,
            "send" => Action::Send(Box::new(self.send(element, actions)?)),
            "raise" => {
                let event = literal(self.required(element, "event")?);
                self.check_event(&event);
                Action::Send(Box::new(Send { event, ..Send::internal(String::new(), element.span) }))
            }
            "cancel" => Action::Cancel(self.required_text(element, "sendid")?),
            "log" => {
                let label = given(element, "label").map(|label| label.text.clone());
                Action::Log(label, given(element, "expr").and_then(|value| self.expression(value)))
            }
            _ => {
                let data = self.required(element, "location").and_then(|location| self.location(location));
                if element.text.text.is_empty() {
                    self.required(element, "expr");
                }
                let value = self.value(element);
                Action::Assign(data?, value?)
            }
        };
        actions.push(action);
        Some(())
    }

    fn location(&mut self, text: &Text) -> Option<usize> {
        if let Kind::Data(data) = self.expression(text)?.kind {
            return Some(data);
        }
        let message = format!("`{}` is not the name of a `<data>`", text.text.trim());
        self.reported(Err(Diagnostic::error("assignment", message, text.span)))
    }

    fn branches(&mut self, element: &Element, children: &[&Element], depth: usize) -> Option<Action> {
        let mut branches = vec![(self.condition(element), Vec::new())];
        let mut last: Option<Span> = None;
        for child in children {
            if depth + branches.len() > limits::CHAIN {
                let message = format!("more than {} branches are nested or chained here", limits::CHAIN);
                return self.reported(Err(Diagnostic::error("limit", message, child.span)));
            }
            if !child.name.starts_with("else") {
                let depth = depth + branches.len();
                self.action(child, depth, &mut branches.last_mut()?.1);
                continue;
            }
            self.children(child);
            if let Some(last) = last {
                let diagnostic = Diagnostic::error("structure", "no branch can follow `<else>`", child.span);
                self.report.push(diagnostic.also(last, ""));
            }
            last = (child.name == "else").then_some(child.span);
            branches.push((if last.is_some() { None } else { self.condition(child) }, Vec::new()));
        }
        Some(Action::If(branches))
    }

    fn condition(&mut self, element: &Element) -> Option<Expression> {
        self.required(element, "cond").and_then(|condition| self.expression(condition))
    }

    /// The attribute `name` as a literal, or its twin that ends in `expr`.
    fn text(&mut self, element: &Element, name: &str) -> Option<Expression> {
        let [plain, computed] = self.either(element, [name, &format!("{name}expr")]);
        plain.map(literal).or_else(|| self.expression(computed?))
    }

    fn required_text(&mut self, element: &Element, name: &str) -> Option<Expression> {
        if given(element, &format!("{name}expr")).is_none() {
            self.required(element, name)?;
        }
        self.text(element, name)
    }

    fn check_event(&mut self, event: &Expression) {
        if let Some(name) = event.literal().filter(|name| !crate::scxml::events::is_event_name(name)) {
            let diagnostic = Diagnostic::error("name", format!("`{name}` is no event name"), event.span);
            self.report.push(diagnostic.help("send one event at a time, named without spaces or `*`"));
        }
    }

    fn send(&mut self, element: &Element, actions: &mut Vec<Action>) -> Option<Send> {
        let destination = self.destination(element);
        let (arguments, delay) = (self.arguments(element), self.text(element, "delay").and_then(|it| self.delay(it)));
        let [id, id_location] = self.either(element, ["id", "idlocation"]);
        let mut id = id.map(|id| id.text.trim().to_owned());
        if let Some((data, span)) = id_location.and_then(|it| Some((self.location(it)?, it.span))) {
            let made_up =
                format!("{}:{}", self.chart.data[data].name, given(element, "event").map_or("", |it| &it.text));
            actions.push(Action::Assign(data, Expression { kind: Kind::Text(made_up.clone()), span }));
            id = Some(made_up);
        }
        let (destination, event) = (destination?, self.required_text(element, "event")?);
        self.check_event(&event);
        let refusal = match destination {
            Destination::Internal | Destination::Host if delay.is_some() => "only a send with no `target` has a delay",
            Destination::Host if event.literal().is_none() => "a send to `#_parent` needs a fixed `event`",
            _ => return Some(Send { event, destination, delay, id, arguments, span: element.span }),
        };
        self.reported(Err(Diagnostic::error("unsupported", refusal, element.span)))
    }

    fn destination(&mut self, element: &Element) -> Option<Destination> {
        const HELP: &str = "leave `target` out, or say `#_internal`, or `#_parent` for the game";
        let (processor, target) = (self.text(element, "type"), self.text(element, "target"));
        if let Some(other) = processor.filter(|it| !it.literal().is_some_and(|name| OWN_PROCESSOR.contains(&name))) {
            let message = format!("the I/O processor `{}` is not supported", self.sources.slice(other.span));
            let help = "leave `type` out; to tell the game, send to `#_parent`";
            return self.reported(Err(Diagnostic::error("unsupported", message, other.span).help(help)));
        }
        let Some(target) = target else { return Some(Destination::External) };
        match target.literal() {
            Some("#_internal") => Some(Destination::Internal),
            Some("#_parent") => Some(Destination::Host),
            _ => {
                let message = format!("the target `{}` is not supported", self.sources.slice(target.span));
                self.reported(Err(Diagnostic::error("unsupported", message, target.span).help(HELP)))
            }
        }
    }

    /// `None` if it is no delay at all.
    fn delay(&mut self, delay: Expression) -> Option<Delay> {
        const HELP: &str = "write a number and its unit, such as `250ms` or `1.5s`";
        let Some(text) = delay.literal() else { return Some(Delay::Computed(delay)) };
        let seconds = match (duration::seconds(text), duration::seconds(&format!("{text}ms"))) {
            (Some(seconds), _) => seconds,
            (None, Some(seconds)) if seconds == 0.0 => seconds,
            (None, Some(seconds)) => {
                let diagnostic = Diagnostic::warning("duration", "this delay has no unit", delay.span);
                self.report.push(diagnostic.here("read as milliseconds").help(HELP));
                seconds
            }
            (None, None) => {
                let diagnostic = Diagnostic::error("duration", format!("`{text}` is no delay"), delay.span);
                return self.reported(Err(diagnostic.help(HELP)));
            }
        };
        (seconds > 0.0).then_some(Delay::Seconds(seconds))
    }

    /// The data of a `<send>` or a `<donedata>`.
    pub(super) fn arguments(&mut self, element: &Element) -> Vec<(usize, Expression)> {
        let mut named: Vec<(&str, Span, Option<Expression>)> = Vec::new();
        for (name, span) in given(element, "namelist").map(|list| self.words(list)).unwrap_or_default() {
            let data = if self.report.is_full() { None } else { self.reported(self.scope.variable(name, span)) };
            named.push((name, span, data.map(|data| Expression { kind: Kind::Data(data), span })));
        }
        for child in self.children(element) {
            self.children(child);
            if child.name == "content" {
                named.push((WHOLE_DATA, child.span, self.value(child)));
            } else if let Some(name) = self.required(child, "name") {
                let [value, location] = self.either(child, ["expr", "location"]);
                let value = value.or(location).or_else(|| self.required(child, "expr"));
                named.push((name.text.trim(), name.span, value.and_then(|value| self.expression(value))));
            }
        }
        let mut seen = FxHashSet::default();
        for (name, span, _) in &named {
            if !seen.insert(name) || *name == WHOLE_DATA && named.len() > 1 {
                let diagnostic = Diagnostic::error("duplicate", "the event is given this data twice", *span);
                self.report.push(diagnostic.help("give one `<content>`, or fields with different names"));
            }
        }
        named.into_iter().filter_map(|(name, span, value)| Some((self.scope.field(name, span), value?))).collect()
    }

    pub(super) fn check_cancels(&mut self) {
        let ids: FxHashSet<&str> = self.chart.sends().filter_map(|send| send.id.as_deref()).collect();
        let cancels = self.chart.actions().into_iter().filter_map(|(_, action)| match action {
            Action::Cancel(id) => Some((id.literal()?, id.span)),
            _ => None,
        });
        for (id, span) in cancels.filter(|(id, _)| !ids.contains(id)).take(limits::DIAGNOSTICS) {
            let help = match closest(id, ids.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("`<cancel>` goes by the id, not the event: add `id=\"{id}\"` to the `<send>`"),
            };
            self.report
                .push(Diagnostic::warning("unknown-name", format!("no send has the id `{id}`"), span).help(help));
        }
    }
}
