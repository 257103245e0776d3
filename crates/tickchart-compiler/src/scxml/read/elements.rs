//! Which attributes and children each element takes.

use super::Reader;
use crate::Diagnostic;
use crate::suggest::{closest, listing};
use crate::xml::{Attribute, Element, Text};

const SCXML_NAMESPACE: &str = "http://www.w3.org/2005/07/scxml";

const ACTIONS: &[&str] = &["raise", "send", "cancel", "assign", "if", "log"];
const BRANCHES: &[&str] = &["raise", "send", "cancel", "assign", "if", "log", "elseif", "else"];
const IN_PARALLEL: &[&str] = &["state", "parallel", "transition", "onentry", "onexit", "history", "datamodel"];
const IN_STATE: &[&str] =
    &["state", "parallel", "final", "transition", "onentry", "onexit", "initial", "history", "datamodel"];
const OF_SEND: &[&str] = &[
    "event",
    "eventexpr",
    "delay",
    "delayexpr",
    "id",
    "idlocation",
    "target",
    "targetexpr",
    "type",
    "typeexpr",
    "namelist",
];

/// The attributes and the children of an element.
fn grammar(element: &str) -> Option<(&'static [&'static str], &'static [&'static str])> {
    Some(match element {
        "scxml" => (
            &["initial", "name", "version", "datamodel", "binding", "tickchart:queue", "tickchart:was"],
            &["state", "parallel", "final", "datamodel", "initial", "transition"],
        ),
        "state" => (&["id", "initial", "tickchart:was"], IN_STATE),
        "parallel" => (&["id", "tickchart:was"], IN_PARALLEL),
        "final" => (&["id", "tickchart:was"], &["onentry", "onexit", "donedata"]),
        "history" => (&["id", "type"], &["transition"]),
        "initial" => (&["id"], &["transition"]),
        "transition" => (&["event", "cond", "target", "type", "tickchart:was"], ACTIONS),
        "onentry" | "onexit" => (&[], ACTIONS),
        "datamodel" => (&[], &["data"]),
        "data" => (&["id", "expr", "tickchart:was"], &[]),
        "donedata" => (&[], &["param", "content"]),
        "raise" => (&["event"], &[]),
        "send" => (OF_SEND, &["param", "content"]),
        "param" => (&["name", "expr", "location"], &[]),
        "content" => (&["expr"], &[]),
        "cancel" => (&["sendid", "sendidexpr"], &[]),
        "assign" => (&["location", "expr"], &[]),
        "log" => (&["label", "expr"], &[]),
        "if" => (&["cond"], BRANCHES),
        "elseif" => (&["cond"], &[]),
        "else" => (&[], &[]),
        _ => return None,
    })
}

/// An attribute that is not blank. Editors write empty ones for what the author left out.
pub fn given<'a>(element: &'a Element, name: &str) -> Option<&'a Text> {
    element.attribute(name).filter(|value| !value.text.trim().is_empty())
}

fn stray_attribute(element: &Element, attribute: &Attribute, known: &[&str]) -> Diagnostic {
    let (name, span) = (attribute.name.as_str(), attribute.name_span);
    let message = format!("`<{}>` has no attribute `{name}`", element.name);
    let meant = match name {
        "src" => {
            let diagnostic = Diagnostic::error("unsupported", "`src` is not supported", span);
            return diagnostic.help("a chart is one file; write the content here");
        }
        "final" => return Diagnostic::error("attribute", message, span).help("write a final state as `<final>`"),
        "initialstate" => Some("initial"),
        "next" => Some("target"),
        "condition" | "guard" => Some("cond"),
        "events" | "trigger" => Some("event"),
        "value" => Some("expr"),
        "name" if element.name == "assign" => Some("location"),
        "name" | "sendid" if element.attribute("id").is_none() => Some("id"),
        _ => closest(name, known.iter().copied()).filter(|near| element.attribute(near).is_none()),
    };
    match meant.filter(|meant| known.contains(meant)) {
        Some(meant) => Diagnostic::error("attribute", message, span).help(format!("did you mean `{meant}`?")),
        None if ["cond", "delay", "event", "target"].contains(&name) => Diagnostic::error("attribute", message, span),
        None => Diagnostic::warning("attribute", message, span).here("ignored"),
    }
}

fn stray_child(parent: &Element, child: &Element, allowed: &[&str]) -> Diagnostic {
    let (name, span) = (child.name.as_str(), child.span);
    let refusal = match name {
        "invoke" | "finalize" => "let the game run the other chart, and pass events between the two",
        "script" => "declare variables with `<data>`, and change them with `<assign>`",
        "foreach" => "there are no arrays; repeat with an eventless transition and a counter",
        _ => "",
    };
    if !refusal.is_empty() {
        return Diagnostic::error("unsupported", format!("`<{name}>` is not supported"), span).help(refusal);
    }
    let message = match grammar(name) {
        Some(_) => format!("`<{name}>` cannot stand in `<{}>`", parent.name),
        None => format!("SCXML has no element `<{name}>`"),
    };
    let help = match (name, closest(name, allowed.iter().copied())) {
        ("final", _) if parent.name == "parallel" => "put it in a `<state>`, which is one region".to_owned(),
        (_, Some(near)) => format!("did you mean `<{near}>`?"),
        _ if ACTIONS.contains(&name) && allowed.contains(&"onentry") => {
            "put it in `<onentry>`, `<onexit>` or `<transition>`".to_owned()
        }
        _ if allowed.is_empty() => format!("`<{}>` holds no elements; end its tag with `/>`", parent.name),
        _ => format!("`<{}>` holds {}", parent.name, listing(allowed.iter().copied())),
    };
    Diagnostic::error("element", message, span).help(help)
}

impl Reader<'_> {
    /// Checks an element, and gives the children that belong in it. Other namespaces are the editors' own.
    pub(super) fn children<'e>(&mut self, element: &'e Element) -> Vec<&'e Element> {
        let (attributes, allowed) = grammar(&element.name).unwrap_or_default();
        for attribute in &element.attributes {
            if !attributes.contains(&&*attribute.name) && !attribute.value.text.trim().is_empty() {
                self.report.push(stray_attribute(element, attribute, attributes));
            }
        }
        let holds_value = ["data", "assign", "content"].contains(&&*element.name);
        if !holds_value && !element.text.text.is_empty() {
            let message = format!("`<{}>` holds no text", element.name);
            self.report.push(Diagnostic::warning("element", message, element.text.span).here("ignored"));
        }
        let mut children = Vec::new();
        for child in &element.children {
            let is_scxml = child.namespace == self.namespace || child.namespace == SCXML_NAMESPACE;
            if holds_value && (is_scxml || element.attribute("expr").is_none() && child.name != "editorinfo") {
                let diagnostic = Diagnostic::error("unsupported", "XML as a value is not supported", child.span);
                self.report.push(diagnostic.help("a value is a number, a bool or a string"));
            } else if allowed.contains(&&*child.name) && (is_scxml || child.namespace.is_empty()) {
                children.push(child);
            } else if is_scxml && !self.report.is_full() {
                self.report.push(stray_child(element, child, allowed));
            }
        }
        children
    }

    pub(super) fn required<'e>(&mut self, element: &'e Element, name: &str) -> Option<&'e Text> {
        let value = given(element, name);
        let was_misspelt = || element.attributes.iter().any(|it| self.report.has("attribute", it.name_span));
        if value.is_none() && !(self.report.has_errors() && was_misspelt()) {
            self.report.push(Diagnostic::error(
                "attribute",
                format!("`<{}>` needs `{name}`", element.name),
                element.span,
            ));
        }
        value
    }

    /// Two attributes of which at most one may be given.
    pub(super) fn either<'e>(&mut self, element: &'e Element, names: [&str; 2]) -> [Option<&'e Text>; 2] {
        let values = names.map(|name| given(element, name));
        if let [Some(first), Some(second)] = values {
            let message = format!("`<{}>` takes `{}` or `{}`, not both", element.name, names[0], names[1]);
            self.report.push(Diagnostic::error("attribute", message, second.span).also(first.span, ""));
        }
        values
    }

    /// Whether an attribute has the second of two values; the first is its default.
    pub(super) fn choice(&mut self, element: &Element, name: &str, [usual, other]: [&str; 2]) -> bool {
        let Some(value) = given(element, name) else { return false };
        let is = |choice: &str| value.text.trim().eq_ignore_ascii_case(choice);
        if !is(usual) && !is(other) {
            self.report.push(Diagnostic::error("value", format!("`{name}` is `{usual}` or `{other}`"), value.span));
        }
        is(other)
    }
}
