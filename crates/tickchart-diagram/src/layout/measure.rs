//! Finds the size of every state, innermost first, by laying out its regions.

use rustc_hash::FxHashMap;
use tickchart_program::{Equation, Outline, RegionId, State, StateId};

use super::arrangement::{AreaLayout, Arrangement, Previous};
use super::control::Candidate;
use super::graph::{Engine, Graph, Placed};
use super::packing::Packing;
use super::plan::{Area, LegEnd, Plan};
use super::{areas, captions, control, dataflow, trees};
use crate::geometry::{Point, Rect, Size};
use crate::text::Block;
use crate::{DrawOptions, Fold, Wiring};

/// Between a state's border and its text.
pub const TEXT_MARGIN: Point = Point::new(14.0, 8.0);
/// Between a state's border and its regions, and between regions.
pub const REGION_MARGIN: f64 = 7.0;
/// Between a region's border and its text.
pub const HEAD_MARGIN: Point = Point::new(9.0, 6.0);
/// Between a label's border and its text.
pub const LABEL_MARGIN: Point = Point::new(5.0, 2.0);
/// Below a title.
pub const TITLE_GAP: f64 = 3.0;
const CONTENT_MARGIN: f64 = 14.0;
/// Beside a title, for the sign that shows whether the state is collapsed.
const FOLD_SIGN_WIDTH: f64 = 14.0;
/// Regions side by side look calmer when they all run the same way, so a mixture must be this much better.
const MIXTURE_PENALTY: f64 = 1.1;
/// The room in a region with no state in sight, and the least size of a chart with no region.
const EMPTY_REGION: Size = Size::new(96.0, 40.0);
const EMPTY_CHART: Size = Size::new(320.0, 200.0);

#[derive(Clone)]
pub enum Content {
    /// The nodes are the region's states, then its gates. The paths are its legs.
    States(RegionId, Placed),
    Dataflow(Wiring),
}

/// A region, with the size of its content.
#[derive(Clone)]
pub struct MeasuredRegion {
    pub head: Block,
    pub content: Content,
    pub content_size: Size,
    /// Its place among the state's regions.
    pub cell: Rect,
}

impl MeasuredRegion {
    fn content_top(&self) -> f64 {
        if self.head.is_empty() { CONTENT_MARGIN } else { self.head.size.height + 2.0 * HEAD_MARGIN.y }
    }

    fn size(&self) -> Size {
        let width = (self.content_size.width + 2.0 * CONTENT_MARGIN).max(self.head.size.width + 2.0 * HEAD_MARGIN.x);
        Size::new(width.ceil(), (self.content_top() + self.content_size.height + CONTENT_MARGIN).ceil())
    }

    /// Where the content starts in a region that is `width` wide. Its height does not depend on any later stretching,
    /// so that ports stay level with their gates.
    pub fn content_corner(&self, width: f64) -> Point {
        let spare = self.cell.height - self.size().height;
        Point::new((width - self.content_size.width) / 2.0, self.content_top() + spare / 2.0)
    }
}

/// A state, with the sizes of its parts.
#[derive(Default)]
pub struct MeasuredState {
    pub size: Size,
    pub title: Block,
    pub body: Block,
    /// The routes that it lists below its body.
    pub listed: Vec<usize>,
    /// The size of all that text.
    pub text_size: Size,
    pub panels: Vec<MeasuredRegion>,
    pub packed_size: Size,
}

impl MeasuredState {
    pub fn panels_top(&self) -> f64 {
        if self.text_size.height > 0.0 { self.text_size.height + 2.0 * TEXT_MARGIN.y } else { REGION_MARGIN }
    }
}

pub struct Measures {
    /// For each state.
    pub states: Vec<MeasuredState>,
    /// For each route.
    pub labels: Vec<Block>,
    /// The root, and the transitions that run outside it.
    pub top: Placed,
    /// The areas whose legs could not be laid out. If there are any, the rest is of no use.
    pub tangled: Vec<Area>,
    pub arrangement: Arrangement,
}

struct Measuring<'a> {
    outline: &'a Outline,
    options: &'a DrawOptions,
    plan: &'a Plan,
    engine: &'a Engine,
    previous: &'a Previous<'a>,
    /// For each leg with a gate: how far that lies below the top of the state around it.
    gate_depths: Vec<f64>,
    done: Measures,
}

pub fn label_size(label: &Block) -> Size {
    Size::new(label.size.width + 2.0 * LABEL_MARGIN.x, label.size.height + 2.0 * LABEL_MARGIN.y)
}

impl Measures {
    pub fn take(
        outline: &Outline,
        options: &DrawOptions,
        plan: &Plan,
        engine: &Engine,
        previous: &Previous<'_>,
    ) -> Self {
        let mut states: Vec<MeasuredState> = outline.states.iter().map(|_| MeasuredState::default()).collect();
        let mut labels = Vec::new();
        for (index, route) in plan.routes.iter().enumerate() {
            let transition = &outline.transitions[route.id.index()];
            if route.legs.is_empty() {
                states[route.ends[0].index()].listed.push(index);
                labels.push(match transition.is_targetless {
                    true => captions::action(transition, route.priority),
                    false => captions::listing(outline, transition, route.priority),
                });
            } else {
                labels.push(captions::label(transition, route.priority));
            }
        }
        let arrangement = Arrangement::new(outline, plan, options.direction);
        let done = Self { states, labels, top: Placed::default(), tangled: Vec::new(), arrangement };
        let gate_depths = vec![0.0; plan.legs.len()];
        let mut measuring = Measuring { outline, options, plan, engine, previous, gate_depths, done };
        for (index, fold) in plan.folds.iter().enumerate().rev() {
            fold.iter().for_each(|fold| measuring.state(StateId::new(index), *fold));
        }
        let (graph, candidates) = measuring.area(outline.regions.len());
        if let Some(chosen) = control::best(candidates) {
            measuring.done.top = chosen.placed.clone();
            measuring.done.arrangement.areas[outline.regions.len()] = Some(AreaLayout { graph, chosen });
        }
        measuring.done
    }
}

impl Measuring<'_> {
    fn state(&mut self, id: StateId, fold: Fold) {
        let state = &self.outline.states[id.index()];
        let mut measured = std::mem::take(&mut self.done.states[id.index()]);
        if fold == Fold::Expanded {
            (measured.packed_size, measured.panels) = self.inside(id);
        }
        measured.title =
            captions::title(state, trees::rank(self.outline, id), measured.packed_size.width - 2.0 * TEXT_MARGIN.x);
        if fold != Fold::Collapsed || state.reference.is_none() {
            // A referenced chart's interface is the same wherever it is used, and the bindings say more.
            let with_declarations = !self.options.hide_declarations && state.reference.is_none();
            measured.body = captions::body(state, with_declarations, measured.packed_size.width - 2.0 * TEXT_MARGIN.x);
        }
        let sign = if fold == Fold::Leaf || state.parent.is_none() { 0.0 } else { 2.0 * FOLD_SIGN_WIDTH };
        let listed = |label: &Block| Size::new(label.size.width, label_size(label).height);
        let below = measured.listed.iter().map(|route| listed(&self.done.labels[*route])).chain([measured.body.size]);
        let below =
            below.fold(Size::default(), |all, next| Size::new(all.width.max(next.width), all.height + next.height));
        let gap = if below.height > 0.0 { TITLE_GAP } else { 0.0 };
        let text = Size::new(
            below.width.max(measured.title.size.width + sign),
            measured.title.size.height + gap + below.height,
        );
        measured.text_size = text;
        measured.size = if !measured.panels.is_empty() {
            let width = (text.width + 2.0 * TEXT_MARGIN.x).max(measured.packed_size.width + 2.0 * REGION_MARGIN);
            Size::new(width, measured.panels_top() + measured.packed_size.height + REGION_MARGIN)
        } else if state.is_connector {
            Size::new(text.width + 22.0, text.height + 9.0)
        } else {
            let least = match state.parent {
                None if fold == Fold::Leaf => EMPTY_CHART,
                _ if text.height > 0.0 => Size::new(56.0, 36.0),
                _ => Size::new(28.0, 28.0),
            };
            let [width, height] = [text.width + 2.0 * TEXT_MARGIN.x, text.height + 2.0 * TEXT_MARGIN.y + 3.0];
            Size::new(width.max(least.width), height.max(least.height))
        };
        self.record_gate_depths(&measured);
        self.done.states[id.index()] = measured;
    }

    /// Chooses the direction of each region, and packs them.
    fn inside(&mut self, id: StateId) -> (Size, Vec<MeasuredRegion>) {
        let state = &self.outline.states[id.index()];
        let (graphs, choices): (Vec<_>, Vec<_>) = state.regions.iter().map(|it| self.area(it.index())).unzip();
        let dataflow = self.dataflow(state);
        // A line from a gate must reach the state's side without crossing another region.
        let is_one_column = state.regions.iter().any(|region| self.plan.has_gates(region.index()));
        let arrange = |penalty: f64, choose: fn(&[Candidate]) -> Option<&Candidate>| {
            let chosen: Vec<&Candidate> = choices.iter().filter_map(|candidates| choose(candidates)).collect();
            let regions = state.regions.iter().zip(&chosen).map(|(id, chosen)| self.region(*id, &chosen.placed));
            let mut panels: Vec<MeasuredRegion> = regions.chain(dataflow.iter().cloned()).collect();
            let sizes: Vec<Size> = panels.iter().map(MeasuredRegion::size).collect();
            let packing = match is_one_column {
                true => Packing::one_column(),
                false => Packing::best(&sizes, REGION_MARGIN, self.previous.packing(id)),
            };
            let (size, cells) = packing.cells(&sizes, REGION_MARGIN);
            panels.iter_mut().zip(cells).for_each(|(panel, cell)| panel.cell = cell);
            let clutter: f64 = chosen.iter().map(|chosen| chosen.clutter).sum();
            (penalty * (size.screen_cost() + clutter), size, panels, chosen, packing)
        };
        let others = [arrange(1.0, <[_]>::last), arrange(MIXTURE_PENALTY, |candidates| control::best(candidates))];
        let (_, size, panels, chosen, packing) =
            others.into_iter().fold(arrange(1.0, <[_]>::first), |best, next| if next.0 < best.0 { next } else { best });
        for ((region, graph), chosen) in state.regions.iter().zip(graphs).zip(chosen) {
            self.done.arrangement.areas[region.index()] = Some(AreaLayout { graph, chosen: chosen.clone() });
        }
        self.done.arrangement.packings[id.index()] = Some(packing);
        (size, panels)
    }

    fn record_gate_depths(&mut self, measured: &MeasuredState) {
        for panel in &measured.panels {
            let Content::States(region, placed) = &panel.content else { continue };
            let top = measured.panels_top() + panel.cell.y + panel.content_corner(0.0).y;
            for (leg, path) in self.plan.legs_in[region.index()].iter().zip(&placed.paths) {
                let tips = self.plan.legs[*leg].ends.into_iter().zip([path.points.first(), path.points.last()]);
                if let Some((_, Some(tip))) = tips.into_iter().find(|(end, _)| matches!(end, LegEnd::Gate)) {
                    self.gate_depths[*leg] = top + tip.y;
                }
            }
        }
    }

    fn region(&self, id: RegionId, placed: &Placed) -> MeasuredRegion {
        let region = &self.outline.regions[id.index()];
        let head = captions::region_head(region, !self.options.hide_declarations);
        MeasuredRegion {
            head,
            content_size: if placed.nodes.is_empty() { EMPTY_REGION } else { placed.size },
            content: Content::States(id, placed.clone()),
            cell: Rect::default(),
        }
    }

    /// Its graph, and at least one layout of that.
    fn area(&mut self, area: Area) -> (Graph, Vec<Candidate>) {
        let graph = areas::graph(self.outline, self.plan, &self.done, &self.gate_depths, area);
        let (earlier, direction) = (self.previous.area(&self.plan.states_in[area]), self.options.direction);
        let mut candidates = match earlier.as_ref() {
            Some(earlier) if earlier.is_of(&graph) => vec![earlier.layout.chosen.clone()],
            earlier if graph.is_ordered => control::in_order(&graph, direction, earlier),
            earlier => control::place(self.engine, &graph, direction, earlier),
        };
        if candidates.is_empty() {
            self.done.tangled.push(area);
            candidates.push(control::grid(&graph, None));
        }
        (graph, candidates)
    }

    /// One panel for each name of a dataflow region.
    fn dataflow(&self, state: &State) -> Vec<MeasuredRegion> {
        let (mut groups, mut positions): (Vec<Vec<&Equation>>, FxHashMap<&str, usize>) = Default::default();
        for equation in &state.equations {
            let position = *positions.entry(&equation.region).or_insert(groups.len());
            groups.resize_with(positions.len(), Vec::new);
            groups[position].push(equation);
        }
        let instances = state.regions.iter().filter_map(|region| {
            let region = &self.outline.regions[region.index()];
            let first = &self.outline.states[region.states.first()?.index()];
            Some((region.name.as_str(), first.reference.as_deref().filter(|_| region.is_instance)?))
        });
        let instances: FxHashMap<&str, &str> = instances.collect();
        let panel = |equations: &Vec<&Equation>| {
            let mut head = captions::dataflow_head(&equations[0].region);
            let (content_size, wiring) = dataflow::wire(self.engine, equations, &instances).unwrap_or_else(|| {
                let texts: Vec<String> = equations.iter().map(|equation| equation.text.clone()).collect();
                captions::push_equations(&mut head, &texts);
                Default::default()
            });
            MeasuredRegion { head, content: Content::Dataflow(wiring), content_size, cell: Rect::default() }
        };
        groups.iter().map(panel).collect()
    }
}
