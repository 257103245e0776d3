//! What the host sees of a tree: its outline, events and properties.

use rustc_hash::FxHashMap;
use tickchart_program::{
    BinaryOp, Block, Expr, Identity, Owner, ProbeKind, RegionId, Register, RegisterId, Role, StateId, Stmt,
    TransitionId, Type,
};

use super::names::Names;
use super::tree::{Kind, NodeId, ROOT, Tree};
use crate::draft::{Access, Draft, brief, set};
use crate::report::Report;
use crate::xml::Text;
use crate::{Diagnostic, fold};

/// A transition in the program.
#[derive(Clone)]
pub struct Edge {
    pub id: TransitionId,
    pub guard: Expr,
    /// The same with probes, for where the transition is really tried.
    pub probed_guard: Expr,
}

/// An `enter.` or `exit.` event that some transition waits for.
#[derive(Clone, Copy)]
struct OwnEvent {
    /// Set by the change, for the next step.
    pending: RegisterId,
    /// What the present step sees.
    present: RegisterId,
}

#[derive(Default)]
pub struct Interface {
    /// For each node.
    pub states: Vec<StateId>,
    /// For each of the tree's transitions.
    pub edges: Vec<Edge>,
    sent_events: Vec<RegisterId>,
    own_events: Vec<OwnEvent>,
}

/// The events and properties that the transitions have named so far.
struct Inputs<'a> {
    tree: &'a Tree,
    names: Names<'a>,
    properties: FxHashMap<&'a str, RegisterId>,
    events: FxHashMap<&'a str, RegisterId>,
    /// By node, and whether it is entered.
    changes: FxHashMap<(NodeId, bool), RegisterId>,
}

impl Interface {
    pub fn declare(tree: &Tree, draft: &mut Draft<'_>, report: &mut Report) -> Self {
        let mut interface = Self { states: add_states(tree, draft), ..Self::default() };
        let (properties, events, changes) = Default::default();
        let mut inputs = Inputs { tree, names: Names::new(tree, report), properties, events, changes };
        for cond in tree.transitions.iter().filter_map(|transition| transition.cond.as_ref()) {
            inputs.add_property(cond, draft, report);
        }
        for event in tree.transitions.iter().filter_map(|transition| transition.event.as_ref()) {
            inputs.add_event(event, &mut interface, draft, report);
        }

        for (pairs, are_events) in [(&tree.former_events, true), (&tree.former_properties, false)] {
            draft.add_former_names(pairs.iter().map(|(name, former)| (&**name, &**former)), are_events);
        }

        let mut edges = Vec::new();
        for index in tree.nodes.iter().flat_map(|node| &node.transitions) {
            let transition = &tree.transitions[*index];
            let event = transition.event.as_ref().map(|name| (name, inputs.events[name.text.as_str()]));
            let cond = transition.cond.as_ref().map(|name| (name, inputs.properties[name.text.as_str()]));
            let words = event.map(|(name, _)| brief(&name.text)).into_iter();
            let words: Vec<_> = words.chain(cond.map(|(name, _)| format!("[{}]", brief(&name.text)))).collect();
            let [source, target] = [transition.source, transition.target].map(|node| interface.states[node]);
            let id = draft.add_transition(source, target, words.join(" "), transition.span);
            draft.transition_mut(id).is_immediate = tree.nodes[transition.source].kind == Kind::Pseudo;
            let parts = [event.zip(Some(ProbeKind::Event)), cond.zip(Some(ProbeKind::Value))];
            let parts = || parts.into_iter().flatten().map(|((name, flag), kind)| (kind, name, Expr::Read(flag)));
            let guard = fold::join(BinaryOp::And, parts().map(|(.., part)| part));
            let probed = parts().map(|(kind, name, part)| draft.probe_as(kind, id, brief(&name.text), name.span, part));
            let [guard, probed_guard] =
                [guard, fold::join(BinaryOp::And, probed)].map(|guard| guard.unwrap_or(Expr::bool(true)));
            edges.push((*index, Edge { id, guard, probed_guard }));
        }
        edges.sort_unstable_by_key(|(index, _)| *index);
        interface.edges = edges.into_iter().map(|(_, edge)| edge).collect();

        draft.set_routines(StateId::ROOT, draft.arrival(StateId::ROOT), draft.departure(StateId::ROOT));
        for (node, state) in interface.states.iter().copied().enumerate() {
            let [enter, exit] =
                [(true, draft.arrival(state)), (false, draft.departure(state))].map(|(enters, code)| {
                    let announce = inputs.changes.get(&(node, enters)).map(|pending| set(*pending, true));
                    code.into_iter().chain(announce).filter(|_| tree.nodes[node].kind != Kind::Pseudo).collect()
                });
            draft.set_routines(state, enter, exit);
        }
        interface
    }

    /// Hands the last step's `enter.` and `exit.` events to this one.
    pub fn take_own_events(&self) -> Block {
        let take = |event: &OwnEvent| Stmt::Assign(event.present, Expr::Read(event.pending));
        self.own_events.iter().map(take).chain(self.discard_own_events()).collect()
    }

    pub fn discard_own_events(&self) -> Block {
        self.own_events.iter().map(|event| set(event.pending, false)).collect()
    }

    pub fn discard_sent_events(&self) -> Block {
        self.sent_events.iter().map(|flag| set(*flag, false)).collect()
    }
}

/// Each child of a parallel state is alone in a region. A pseudo-state goes in the nearest region of a compound
/// state, and is never a region's initial state, since a forced transition would come to rest there.
fn add_states(tree: &Tree, draft: &mut Draft<'_>) -> Vec<StateId> {
    let top = draft.add_region(StateId::ROOT, "", tree.nodes[ROOT].id.span);
    let (mut states, mut regions) = (Vec::<StateId>::new(), Vec::<RegionId>::new());
    for node in &tree.nodes {
        let around = node.parent.map_or(top, |parent| regions[parent]);
        let path = node.parent.map_or(String::new(), |parent| format!("{}.", draft.state(states[parent]).key));
        let key = draft.builder.unique_key(path + &node.id.text);
        let parallel = node.parent.filter(|parent| tree.nodes[*parent].kind == Kind::Parallel);
        let region = match parallel.filter(|_| node.kind != Kind::Pseudo) {
            Some(parallel) => draft.add_region(states[parallel], &format!("for {key}"), node.id.span),
            None => around,
        };
        let state = draft.add_state(region, &node.id.text, key.clone(), node.id.span);
        draft.state_mut(state).is_connector = node.kind == Kind::Pseudo;
        draft.state_mut(state).former_names.clone_from(&node.former_names);
        if node.kind != Kind::Pseudo && draft.region(region).initial == StateId::ROOT {
            draft.set_initial(state);
        }
        let is_compound = node.kind == Kind::State && !node.children.is_empty();
        regions.push(if is_compound { draft.add_region(state, &format!("in {key}"), node.id.span) } else { around });
        states.push(state);
    }
    for (index, node) in tree.nodes.iter().enumerate() {
        if let Some(child) = usual_child(tree, index) {
            draft.set_initial(states[child]);
        }
        if let Some((initial, _)) = node.initial.filter(|(initial, _)| node.children.binary_search(initial).is_err()) {
            draft.state_mut(states[index]).actions.push(format!("initial {}", tree.name(initial)));
        }
    }
    states
}

/// The child that a compound state starts in while no event or property is set.
fn usual_child(tree: &Tree, state: NodeId) -> Option<NodeId> {
    /// Ends the search in a cycle, which is reported elsewhere.
    const LONGEST_CHAIN: usize = 64;
    let unguarded = |node: &NodeId| {
        let mut branches = tree.nodes[*node].transitions.iter().map(|index| &tree.transitions[*index]);
        branches.find(|branch| branch.event.is_none() && branch.cond.is_none()).map(|branch| branch.target)
    };
    let chain = std::iter::successors(Some(tree.nodes[state].initial?.0), unguarded);
    let reached = chain.take(LONGEST_CHAIN).find(|node| tree.nodes[*node].kind != Kind::Pseudo)?;
    (reached != state && tree.contains(state, reached)).then(|| tree.child_towards(state, reached))
}

impl<'a> Inputs<'a> {
    fn add_property(&mut self, Text { text, span }: &'a Text, draft: &mut Draft<'_>, report: &mut Report) {
        self.properties.entry(text).or_insert_with(|| {
            if text.contains(['!', '&', '|', '<', '>', '=', '(', ' ']) || ["true", "false"].contains(&text.as_str()) {
                let message = format!("`{}` is the name of one bool input, and is not evaluated", brief(text));
                let help =
                    "a `cond` has no operators or values; name a property that the game sets, as in `isNotAiming`";
                report.push(Diagnostic::warning("implicit-input", message, *span).help(help));
            }
            let register = draft.builder.register(Register::new(text, Type::Bool, Role::Data));
            draft.expose(text, register, Access::Input, *span);
            register
        });
    }

    fn add_event(&mut self, name: &'a Text, interface: &mut Interface, draft: &mut Draft<'_>, report: &mut Report) {
        let Text { text, span } = name;
        if self.events.contains_key(text.as_str()) {
            return;
        }
        let change = text.split_once('.').filter(|(verb, _)| ["enter", "exit"].contains(verb));
        let state = change.and_then(|(verb, path)| Some((self.names.by_path(path)?, verb == "enter")));
        let flag = if let Some(change) = state {
            let pending = draft.builder.register(Register::new(format!("#event {text}"), Type::Bool, Role::Event));
            let name = if change.1 { "#entered" } else { "#left" };
            *draft.builder.identity(pending) = Identity::new(Owner::State(interface.states[change.0]), name);
            let present = draft.builder.temporary(Type::Bool);
            self.changes.insert(change, pending);
            interface.own_events.push(OwnEvent { pending, present });
            present
        } else {
            self.check_sent_event(name, change, report);
            let flag = draft.add_event(text, *span);
            // As a variable, it can be written for a whole crowd at once.
            if !self.properties.contains_key(text.as_str()) {
                draft.expose(text, flag, Access::Input, *span);
            }
            interface.sent_events.push(flag);
            flag
        };
        self.events.insert(text, flag);
    }

    fn check_sent_event(&self, Text { text, span }: &Text, change: Option<(&str, &str)>, report: &mut Report) {
        let help = match change {
            Some((verb, path)) => match path.rsplit('.').next().and_then(|id| self.names.by_id(id)) {
                Some(node) => format!("a state's own event has its whole path: `{verb}.{}`", self.tree.path(node)),
                None => format!("no state has the path `{}`", brief(path)),
            },
            None if text.contains([' ', '*', ',']) => {
                "there are no lists or wildcards; write one transition each".into()
            }
            None => return,
        };
        let message = format!("this waits until the game sends exactly `{}`", brief(text));
        report.push(Diagnostic::warning("implicit-input", message, *span).help(help));
    }
}
