//! The states, pseudo-states and transitions of a file.

use super::names::Names;
use crate::draft::{brief, suggesting};
use crate::report::Report;
use crate::suggest::listing;
use crate::xml::{Element, Text};
use crate::{Diagnostic, Span, limits};

/// A position in [`Tree::nodes`].
pub type NodeId = usize;

pub const ROOT: NodeId = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A leaf or a compound state. A `<parallel>` with fewer than two regions behaves as one.
    State,
    Parallel,
    Pseudo,
}

pub struct Node {
    pub kind: Kind,
    pub id: Text,
    pub former_names: Vec<String>,
    pub parent: Option<NodeId>,
    pub depth: usize,
    /// The nodes inside it are those after it and before this one.
    pub end: NodeId,
    /// Without pseudo-states.
    pub children: Vec<NodeId>,
    /// Where entering it leads, unless it is a leaf or a parallel state.
    pub initial: Option<(NodeId, Span)>,
    /// Positions in [`Tree::transitions`], in the order in which they are tried.
    pub transitions: Vec<usize>,
    /// The innermost region of a parallel state that it is or is in; else the root.
    pub home: NodeId,
}

pub struct Transition {
    pub source: NodeId,
    pub target: NodeId,
    pub event: Option<Text>,
    pub cond: Option<Text>,
    pub span: Span,
    pub target_span: Span,
    priority: f64,
}

/// Both tables are in document order.
#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub transitions: Vec<Transition>,
    /// The name of an event, or of a property, and one that it has had.
    pub former_events: Vec<(String, String)>,
    pub former_properties: Vec<(String, String)>,
}

struct Reader<'r> {
    tree: Tree,
    report: &'r mut Report,
    initials: Vec<(NodeId, Text)>,
    /// For each transition.
    targets: Vec<Text>,
}

/// An attribute without blanks around it, unless it is empty.
fn given(element: &Element, name: &str) -> Option<Text> {
    let value = element.attribute(name).filter(|value| !value.text.trim().is_empty())?;
    Some(Text { text: value.text.trim().to_owned(), span: value.span })
}

/// Elements of other namespaces are editors' notes.
fn own_children(element: &Element) -> impl Iterator<Item = &Element> {
    element.children.iter().filter(|child| child.namespace == element.namespace)
}

impl Tree {
    pub fn read(root: &Element, report: &mut Report) -> Option<Self> {
        let (initials, targets) = Default::default();
        let mut reader = Reader { tree: Self::default(), report, initials, targets };
        reader.node(root, None).map_err(|error| reader.report.push(error)).ok()?;
        let Reader { mut tree, report, initials, targets, .. } = reader;
        let mut names = Names::new(&tree, report);
        let initials: Vec<_> = initials
            .iter()
            .filter_map(|(state, name)| Some((*state, names.initial(*state, name, report)?, name.span)))
            .collect();
        let sources = tree.transitions.iter().map(|transition| transition.source);
        let targets: Vec<_> = sources.zip(&targets).map(|(source, name)| names.target(source, name, report)).collect();
        for (state, initial, span) in initials {
            tree.nodes[state].initial = Some((initial, span));
        }
        for (transition, target) in tree.transitions.iter_mut().zip(targets) {
            transition.target = target?;
        }
        for node in 1..tree.nodes.len() {
            let parent = &tree.nodes[tree.nodes[node].parent.unwrap_or(ROOT)];
            let is_region = parent.kind == Kind::Parallel && tree.nodes[node].kind != Kind::Pseudo;
            tree.nodes[node].home = if is_region { node } else { parent.home };
        }
        (!report.has_errors()).then_some(tree)
    }

    /// Whether `inner` is `outer` or is inside it.
    pub fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        (outer..self.nodes[outer].end).contains(&inner)
    }

    /// The node itself, then those around it.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// The child of `outer` that is or contains the state `inner`.
    pub fn child_towards(&self, outer: NodeId, inner: NodeId) -> NodeId {
        self.nodes[outer].children[self.position_towards(outer, inner)]
    }

    /// The position of that child among its siblings.
    pub fn position_towards(&self, outer: NodeId, inner: NodeId) -> usize {
        self.nodes[outer].children.partition_point(|child| *child <= inner) - 1
    }

    pub fn name(&self, node: NodeId) -> String {
        brief(&self.nodes[node].id.text)
    }

    /// As in `Root.Ground.Slide`.
    pub fn path(&self, node: NodeId) -> String {
        let mut names: Vec<String> = self.ancestors(node).map(|node| self.name(node)).collect();
        names.reverse();
        names.join(".")
    }
}

impl Reader<'_> {
    /// The error is for a limit.
    fn node(&mut self, element: &Element, parent: Option<NodeId>) -> Result<(), Diagnostic> {
        let (node, is_pseudo) = (self.tree.nodes.len(), element.name == "pseudo");
        let depth = parent.map_or(0, |parent| self.tree.nodes[parent].depth + 1);
        let excess = |message: String| Err(Diagnostic::error("limit", message, element.span));
        if depth >= limits::NESTING {
            return excess(format!("states nest deeper than {} levels", limits::NESTING));
        } else if node >= limits::STATES {
            return excess(format!("the chart has more than {} states", limits::STATES));
        }
        self.check_attributes(
            element,
            if is_pseudo { &["id"] } else { &["id", "initial", "default", "tickchart:was"] },
        );
        let id = self.required(element, "id").unwrap_or(Text { text: String::new(), span: element.span });
        let kind = if is_pseudo { Kind::Pseudo } else { Kind::State };
        let (children, transitions) = Default::default();
        self.tree.nodes.push(Node {
            kind,
            id,
            former_names: element.names("tickchart:was"),
            parent,
            depth,
            end: 0,
            children,
            initial: None,
            transitions,
            home: ROOT,
        });
        if let Some(parent) = parent.filter(|_| !is_pseudo) {
            self.tree.nodes[parent].children.push(node);
        }
        for child in own_children(element) {
            match child.name.as_str() {
                "transition" => self.transition(child, node),
                "state" | "parallel" | "pseudo" if is_pseudo => {
                    let error = Diagnostic::error("misplaced", "a pseudo-state holds only transitions", child.span);
                    self.report.push(error.help("move this out of the `<pseudo>`, or make that a `<state>`"));
                    self.node(child, parent)?;
                }
                "state" | "parallel" | "pseudo" => self.node(child, Some(node))?,
                _ => self.skip(child),
            }
        }
        let Tree { nodes, transitions, .. } = &mut self.tree;
        nodes[node].end = nodes.len();
        if nodes[node].transitions.len() > limits::CHAIN {
            return excess(format!("this state has more than {} transitions", limits::CHAIN));
        }
        nodes[node].transitions.sort_by(|a, b| transitions[*a].priority.total_cmp(&transitions[*b].priority));
        match (element.name.as_str(), &nodes[node].children[..]) {
            ("parallel", [only]) => nodes[node].initial = Some((*only, element.span)),
            ("parallel", [_, _, ..]) => nodes[node].kind = Kind::Parallel,
            ("state", _) => self.initial(element, node),
            _ => {}
        }
        Ok(())
    }

    fn initial(&mut self, element: &Element, node: NodeId) {
        let (initial, default) = (given(element, "initial"), given(element, "default"));
        if let (Some(initial), Some(default)) = (&initial, &default)
            && initial.text != default.text
        {
            let warning = Diagnostic::warning("initial-state", "this `default` is ignored", default.span);
            self.report.push(warning.also(initial.span, "this says otherwise").help("remove one of the two"));
        }
        if let Some(name) = initial.or(default) {
            self.initials.push((node, name));
        } else if let Some(first) = self.tree.nodes[node].children.first() {
            let message = format!("`{}` has states inside, but does not say where to start", self.tree.name(node));
            let help = format!("add `initial=\"{}\"`", self.tree.name(*first));
            self.report.push(Diagnostic::error("initial-state", message, element.span).help(help));
        }
    }

    fn transition(&mut self, element: &Element, source: NodeId) {
        self.check_attributes(element, &["event", "cond", "target", "priority", "tickchart:was", "tickchart:cond-was"]);
        let Tree { former_events, former_properties, .. } = &mut self.tree;
        for (named, was, pairs) in
            [("event", "tickchart:was", former_events), ("cond", "tickchart:cond-was", former_properties)]
        {
            match (given(element, named), element.attribute(was)) {
                (Some(name), _) => {
                    pairs.extend(element.names(was).into_iter().map(|former| (name.text.clone(), former)))
                }
                (None, Some(list)) => self.report.push(
                    Diagnostic::error(
                        "was",
                        format!("this transition has no `{named}` that could have been renamed"),
                        list.span,
                    )
                    .help("`tickchart:was` is for its `event`, and `tickchart:cond-was` for its `cond`"),
                ),
                (None, None) => {}
            }
        }
        own_children(element).for_each(|child| self.skip(child));
        let priority = given(element, "priority").map_or(0.0, |Text { text, span }| {
            // Adding 0 makes -0 sort with 0.
            text.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number + 0.0).unwrap_or_else(
                || {
                    let error = Diagnostic::error("number", format!("`{}` is not a priority", brief(&text)), span);
                    self.report.push(error.help("write a number; the lowest is tried first"));
                    0.0
                },
            )
        });
        let Some(target) = self.required(element, "target") else { return };
        let (event, cond, span) = (given(element, "event"), given(element, "cond"), element.span);
        self.tree.nodes[source].transitions.push(self.tree.transitions.len());
        let target_span = target.span;
        self.tree.transitions.push(Transition { source, target: source, event, cond, span, target_span, priority });
        self.targets.push(target);
    }

    fn required(&mut self, element: &Element, name: &str) -> Option<Text> {
        let value = given(element, name);
        if value.is_none() {
            let message = format!("this `<{}>` has no `{name}`", element.name);
            let help =
                if name == "id" { "add `id=\"Name\"`" } else { "every transition goes to a state; add `target`" };
            self.report.push(Diagnostic::error("incomplete", message, element.span).help(help));
        }
        value
    }

    fn check_attributes(&mut self, element: &Element, known: &[&str]) {
        for attribute in element.attributes.iter().filter(|attribute| !known.contains(&attribute.name.as_str())) {
            let message = format!("`<{}>` has no attribute `{}`; it is ignored", element.name, brief(&attribute.name));
            let usual = || format!("it can have {}", listing(known.iter().copied()));
            let warning = Diagnostic::warning("ignored", message, attribute.name_span);
            self.report.push(suggesting(warning, &attribute.name, known.iter().copied(), usual));
        }
    }

    fn skip(&mut self, element: &Element) {
        let message = format!("`<{}>` means nothing here; it is ignored with all it holds", brief(&element.name));
        let usual = || "this dialect has no actions, data, history or final states; SCXML has".to_owned();
        let warning = Diagnostic::warning("ignored", message, element.span);
        self.report.push(suggesting(warning, &element.name, ["state", "parallel", "pseudo", "transition"], usual));
    }
}
