//! The states of one chart as a tree that can be rearranged, and the paths by which its text names them.

use tickchart_syntax::{Kind, Node, TextRange, TextSize, View, sctx};

use super::Result;
use super::spots::{anchor, is_holder};
use crate::Edit;
use crate::descriptions::name_of;
use crate::syntax::escaped;

/// The chart, a state or a region. The chart is the first.
#[derive(Clone)]
struct Holder {
    anchor: Option<TextSize>,
    name: String,
    is_state: bool,
    parent: Option<usize>,
}

/// A transition's target, or what `state(…)` tests.
#[derive(Clone)]
pub struct Use<'t> {
    pub node: Node<'t>,
    /// The transition's source, or the holder that the test is written in.
    pub from: usize,
    /// The last state of this chart on the path. Any names behind it lie in a chart that it refers to.
    pub state: usize,
    /// The names up to that.
    range: TextRange,
}

#[derive(Clone)]
pub struct Paths<'t> {
    holders: Vec<Holder>,
    pub uses: Vec<Use<'t>>,
}

impl<'t> Paths<'t> {
    pub fn of(chart: Node<'t>) -> Self {
        let (mut paths, mut found, mut waiting) =
            (Self { holders: Vec::new(), uses: Vec::new() }, Vec::new(), vec![(chart, None)]);
        while let Some((node, mut around)) = waiting.pop() {
            if is_holder(node) {
                let name = node.first::<sctx::Name>().map(sctx::Name::text).unwrap_or_default();
                paths.holders.push(Holder {
                    anchor: Some(anchor(node)),
                    name,
                    is_state: node.kind() == Kind::State,
                    parent: around,
                });
                around = Some(paths.holders.len() - 1);
            } else if matches!(node.kind(), Kind::Transition | Kind::InState) {
                found.push((node, around.unwrap_or(0)));
            }
            let first = waiting.len();
            waiting.extend(node.children().map(|child| (child, around)));
            waiting[first..].reverse();
        }
        let resolve = |(node, from): (Node<'t>, usize)| {
            let names: Vec<sctx::Name> = node.all().collect();
            let (state, count) = paths.resolve(node.kind(), from, &texts(&names))?;
            Some(Use { node, from, state, range: names[0].range().cover(names[count - 1].range()) })
        };
        let uses = found.into_iter().filter_map(resolve).collect();
        Self { uses, ..paths }
    }

    pub fn find(&self, node: Node) -> Option<usize> {
        self.holders.iter().position(|holder| holder.anchor == Some(anchor(node)))
    }

    pub fn set_parent(&mut self, holder: usize, parent: usize) {
        self.holders[holder].parent = Some(parent);
    }

    /// A state or a region that is not written yet.
    pub fn add(&mut self, name: &str, is_state: bool, parent: usize) -> usize {
        let name = name.trim_start_matches('^').to_owned();
        self.holders.push(Holder { anchor: None, name, is_state, parent: Some(parent) });
        self.holders.len() - 1
    }

    fn outwards(&self, holder: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(holder), |inner| self.holders[*inner].parent)
    }

    /// Itself, or for a region the state or the chart around it.
    pub fn state_of(&self, holder: usize) -> usize {
        self.outwards(holder).find(|it| self.holders[*it].is_state).unwrap_or(0)
    }

    pub fn is_within(&self, inner: usize, outer: usize) -> bool {
        self.outwards(inner).any(|holder| holder == outer)
    }

    /// The states around a state and itself, outermost first.
    fn chain(&self, state: usize) -> Vec<usize> {
        let mut chain: Vec<usize> = self.outwards(state).filter(|holder| self.holders[*holder].is_state).collect();
        chain.reverse();
        chain
    }

    /// The innermost region around a state that has another beside it.
    pub fn parallel_region(&self, state: usize) -> Option<usize> {
        let is_region = |it: &Holder| !it.is_state && it.parent.is_some();
        let has_neighbour =
            |own: &Holder| self.holders.iter().filter(|it| is_region(it) && it.parent == own.parent).count() > 1;
        self.outwards(state).find(|it| is_region(&self.holders[*it]) && has_neighbour(&self.holders[*it]))
    }

    /// As traces and `@Was` have it.
    pub fn dotted(&self, state: usize) -> String {
        self.chain(state).into_iter().map(|state| self.holders[state].name.as_str()).collect::<Vec<_>>().join(".")
    }

    /// Whether another state of the chart has its name.
    pub fn has_namesake(&self, state: usize) -> bool {
        self.holders.iter().filter(|other| other.is_state && other.name == self.holders[state].name).count() > 1
    }

    /// The states or regions of a name in a holder. With `through_regions`, also those in its regions.
    fn named(&self, holder: usize, name: &str, is_state: bool, through_regions: bool) -> Vec<usize> {
        let is_in = |other: &usize| {
            let mut outer = self.outwards(*other).skip(1);
            outer.find(|it| *it == holder || self.holders[*it].is_state || !through_regions) == Some(holder)
        };
        let is_named = |other: &usize| self.holders[*other].is_state == is_state && self.holders[*other].name == name;
        let mut found: Vec<usize> = (1..self.holders.len()).filter(is_named).filter(is_in).collect();
        // A state that has moved or is new comes in the order of its region.
        found.sort_by_key(|it| self.holders[*it].parent);
        found
    }

    /// `State` or `Region.State` inside a holder, and how many names that takes. Only at the start of a test may several
    /// fit, and then it means the first.
    fn step(&self, holder: usize, names: &[String], is_start: bool) -> Option<(usize, usize)> {
        let regions = self.named(holder, names.first()?, false, true);
        let in_region =
            regions.iter().flat_map(|region| names.get(1).map(|name| self.named(*region, name, true, true)));
        match (in_region.flatten().next(), &self.named(holder, &names[0], true, true)[..]) {
            (Some(state), _) => Some((state, 2)),
            (None, [state, others @ ..]) if is_start || others.is_empty() => Some((*state, 1)),
            _ => None,
        }
    }

    /// The state that a path leads to, as the compiler finds it, and how many of its names lie in this chart.
    fn resolve(&self, kind: Kind, from: usize, names: &[String]) -> Option<(usize, usize)> {
        let first = names.first()?;
        let (mut state, mut count) = match kind {
            Kind::Transition => {
                self.outwards(from).skip(1).find_map(|it| Some((*self.named(it, first, true, false).first()?, 1)))?
            }
            _ => self
                .outwards(from)
                .filter(|it| *it == 0 || self.holders[*it].is_state)
                .find_map(|it| self.step(it, names, true))?,
        };
        while let Some((inner, taken)) = self.step(state, &names[count..], false) {
            (state, count) = (inner, count + taken);
        }
        Some((state, count))
    }

    /// The shortest way to write `state` at a use.
    pub fn spell(&self, kind: Kind, from: usize, state: usize) -> Result<String> {
        let chain = self.chain(state);
        for (start, with_regions) in (0..chain.len()).rev().flat_map(|start| [(start, false), (start, true)]) {
            let mut names = Vec::new();
            for (position, step) in chain.iter().enumerate().skip(start) {
                let region = self.holders[*step].parent.map(|parent| &self.holders[parent]);
                let needs_region =
                    with_regions && (position > start || kind != Kind::Transition) && self.has_namesake(*step);
                let is_region =
                    |region: &&Holder| !region.is_state && region.parent.is_some() && !region.name.is_empty();
                names.extend(region.filter(|_| needs_region).filter(is_region).map(|region| region.name.clone()));
                names.push(self.holders[*step].name.clone());
            }
            if self.resolve(kind, from, &names) == Some((state, names.len())) {
                return Ok(names.iter().map(|name| escaped(name)).collect::<Vec<_>>().join("."));
            }
        }
        let [from, state] = [from, state].map(|holder| &self.holders[holder].name);
        Err(format!("no path leads from `{from}` to `{state}`; to move a region beside this one, send it a signal"))
    }

    /// The edits that keep each use's meaning, now that the tree has been rearranged.
    pub fn respelt(&self) -> Result<Vec<Edit>> {
        let is_changed = |it: &&Use| {
            let names: Vec<sctx::Name> =
                it.node.all().filter(|name: &sctx::Name| it.range.contains_range(name.range())).collect();
            self.resolve(it.node.kind(), it.from, &texts(&names)) != Some((it.state, names.len()))
        };
        let respelt = |it: &Use| Ok(Edit::replace(it.range, self.spell(it.node.kind(), it.from, it.state)?));
        self.uses.iter().filter(is_changed).map(respelt).collect()
    }
}

fn texts(names: &[sctx::Name]) -> Vec<String> {
    names.iter().map(|name| name.text()).collect()
}

/// The name of a state as it is written.
pub fn written_name<'t>(text: &'t str, state: Node) -> &'t str {
    name_of(state).map_or("", |name| &text[name.range()])
}
