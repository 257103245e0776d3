//! Finds the node that an id or a dotted path stands for.

use rustc_hash::FxHashMap;

use super::tree::{NodeId, ROOT, Tree};
use crate::Diagnostic;
use crate::draft::{brief, suggesting};
use crate::report::Report;
use crate::suggest::listing;
use crate::xml::Text;

pub struct Names<'a> {
    tree: &'a Tree,
    /// Each list is in document order.
    by_id: FxHashMap<&'a str, Vec<NodeId>>,
    by_parent: FxHashMap<(Option<NodeId>, &'a str), NodeId>,
    /// The outermost node with an id, among those from one position in its list up to another.
    outermost: FxHashMap<(NodeId, NodeId), Option<NodeId>>,
}

impl<'a> Names<'a> {
    /// Warns of ids that are repeated.
    pub fn new(tree: &'a Tree, report: &mut Report) -> Self {
        let (by_id, by_parent, outermost) = Default::default();
        let mut names = Self { tree, by_id, by_parent, outermost };
        for (index, node) in tree.nodes.iter().enumerate().filter(|(_, node)| !node.id.text.is_empty()) {
            let namesakes = names.by_id.entry(&node.id.text).or_default();
            if let Some(first) = namesakes.first() {
                let message = format!("the id `{}` is used more than once", tree.name(index));
                let warning = Diagnostic::warning("duplicate-name", message, node.id.span)
                    .also(tree.nodes[*first].id.span, "the first is here");
                report
                    .push(warning.help("it stands for the nearest one; rename one, or write targets as dotted paths"));
            }
            namesakes.push(index);
            names.by_parent.entry((node.parent, &node.id.text)).or_insert(index);
        }
        names
    }

    pub fn by_path(&self, path: &str) -> Option<NodeId> {
        path.split('.').try_fold(None, |parent, id| self.by_parent.get(&(parent, id)).copied().map(Some))?
    }

    /// Any node with this id.
    pub fn by_id(&self, id: &str) -> Option<NodeId> {
        self.by_id.get(id)?.first().copied()
    }

    /// The outermost node with this id, from `first` to the end of `around`.
    fn within(&mut self, id: &str, first: NodeId, around: NodeId) -> Option<NodeId> {
        let (nodes, namesakes) = (&self.tree.nodes, self.by_id.get(id)?);
        let [from, to] = [first, nodes[around].end].map(|bound| namesakes.partition_point(|node| *node < bound));
        let found = namesakes.get(from..to)?;
        let key = (*found.first()?, *found.last()?);
        *self.outermost.entry(key).or_insert_with(|| found.iter().copied().min_by_key(|node| nodes[*node].depth))
    }

    pub fn target(&mut self, source: NodeId, name: &Text, report: &mut Report) -> Option<NodeId> {
        let tree = self.tree;
        let found = match self.by_id.get(name.text.as_str()).map(Vec::as_slice) {
            Some([only]) => Some(*only),
            Some(_) => tree.ancestors(source).find_map(|around| self.within(&name.text, around, around)),
            None => self.by_path(&name.text),
        };
        if found.is_none() && !report.is_full() {
            let beside = tree.nodes[source].parent.unwrap_or(ROOT);
            report.push(self.unknown(name, ROOT, beside));
        }
        found
    }

    pub fn initial(&mut self, state: NodeId, name: &Text, report: &mut Report) -> Option<NodeId> {
        let tree = self.tree;
        let found = self.within(&name.text, state + 1, state);
        let error = match found.or_else(|| self.by_id(&name.text)).or_else(|| self.by_path(&name.text)) {
            Some(node) if node != state && tree.contains(state, node) => return Some(node),
            _ if report.is_full() => return None,
            Some(node) => {
                let message = format!("`{}` is not inside `{}`", tree.name(node), tree.name(state));
                Diagnostic::error("initial-state", message, name.span)
                    .also(tree.nodes[node].id.span, "it is here")
                    .help(self.choices(state).map_or_else(
                        || "a state with nothing inside needs no `initial`".to_owned(),
                        |choices| format!("a state starts inside itself; choose among {choices}"),
                    ))
            }
            None => self.unknown(name, state, state),
        };
        report.push(error);
        None
    }

    fn choices(&self, state: NodeId) -> Option<String> {
        let children = &self.tree.nodes[state].children;
        (!children.is_empty()).then(|| listing(children.iter().map(|child| self.tree.nodes[*child].id.text.as_str())))
    }

    /// Suggests a node in `around`, or else the children of `likely`.
    fn unknown(&self, name: &Text, around: NodeId, likely: NodeId) -> Diagnostic {
        let nodes = &self.tree.nodes;
        let error = Diagnostic::error("unknown-state", format!("there is no state `{}`", brief(&name.text)), name.span);
        if let Some(node) = name.text.rsplit_once('.').and_then(|(_, last)| self.by_id(last)) {
            return error.help(format!("a path starts at the root, as in `{}`", self.tree.path(node)));
        }
        if name.text.split_whitespace().nth(1).is_some()
            && name.text.split_whitespace().all(|id| self.by_id(id).is_some())
        {
            return error.help("name only one state; the other regions start in their initial states");
        }
        suggesting(error, &name.text, nodes[around..nodes[around].end].iter().map(|node| node.id.text.as_str()), || {
            self.choices(likely)
                .map_or_else(|| "add it".to_owned(), |choices| format!("add it, or choose among {choices}"))
        })
    }
}
