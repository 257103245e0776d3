//! Finds the size of every state, innermost first, by laying out its regions.

use rustc_hash::FxHashMap;
use tickchart_program::{Equation, Outline, RegionId, State, StateId};

use super::graph::{Edge, End, Engine, Graph, Node, Placed};
use super::plan::{Area, Plan, Side, Stop};
use super::{captions, control, dataflow, packing};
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

pub enum Content {
    /// The nodes are the region's states, then its gates. The paths are its legs.
    States(RegionId, Placed),
    Dataflow(Wiring),
}

/// A region.
pub struct Panel {
    pub head: Block,
    pub content: Content,
    pub content_size: Size,
    /// Its place among the state's regions.
    pub cell: Rect,
}

impl Panel {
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

/// A state.
#[derive(Default)]
pub struct Frame {
    pub size: Size,
    pub title: Block,
    pub body: Block,
    /// The routes that it lists below its body.
    pub listed: Vec<usize>,
    /// The size of all that text.
    pub text_size: Size,
    pub panels: Vec<Panel>,
    pub packed_size: Size,
}

impl Frame {
    pub fn panels_top(&self) -> f64 {
        if self.text_size.height > 0.0 { self.text_size.height + 2.0 * TEXT_MARGIN.y } else { REGION_MARGIN }
    }
}

pub struct Measures {
    /// For each state.
    pub frames: Vec<Frame>,
    /// For each route.
    pub labels: Vec<Block>,
    /// The root, and the transitions that run outside it.
    pub top: Placed,
    /// The areas whose legs could not be laid out. If there are any, the rest is of no use.
    pub tangled: Vec<Area>,
}

struct Measuring<'a> {
    outline: &'a Outline,
    options: &'a DrawOptions,
    plan: &'a Plan,
    engine: &'a Engine,
    /// For each leg with a gate: how far that lies below the top of the state around it.
    gate_depths: Vec<f64>,
    done: Measures,
}

pub fn label_size(label: &Block) -> Size {
    Size::new(label.size.width + 2.0 * LABEL_MARGIN.x, label.size.height + 2.0 * LABEL_MARGIN.y)
}

impl Measures {
    pub fn take(outline: &Outline, options: &DrawOptions, plan: &Plan, engine: &Engine) -> Self {
        let mut frames: Vec<Frame> = outline.states.iter().map(|_| Frame::default()).collect();
        let mut labels = Vec::new();
        for (index, route) in plan.routes.iter().enumerate() {
            let transition = &outline.transitions[route.id.index()];
            if route.legs.is_empty() {
                frames[route.ends[0].index()].listed.push(index);
                labels.push(captions::listing(outline, transition, route.priority));
            } else {
                labels.push(captions::label(transition, route.priority));
            }
        }
        let done = Self { frames, labels, top: Placed::default(), tangled: Vec::new() };
        let mut measuring = Measuring { outline, options, plan, engine, gate_depths: vec![0.0; plan.legs.len()], done };
        for (index, fold) in plan.folds.iter().enumerate().rev() {
            fold.iter().for_each(|fold| measuring.state(StateId::new(index), *fold));
        }
        measuring.done.top = measuring.area(outline.regions.len());
        measuring.done
    }
}

impl Measuring<'_> {
    fn state(&mut self, id: StateId, fold: Fold) {
        let state = &self.outline.states[id.index()];
        let mut frame = std::mem::take(&mut self.done.frames[id.index()]);
        if fold == Fold::Expanded {
            frame.panels = state.regions.iter().map(|region| self.region(*region)).collect();
            frame.panels.extend(self.dataflow(state));
            self.pack(state, &mut frame);
        }
        frame.title = captions::title(state);
        if fold != Fold::Collapsed || state.reference.is_none() {
            // A referenced chart's interface is the same wherever it is used, and the bindings say more.
            let with_declarations = !self.options.hide_declarations && state.reference.is_none();
            frame.body = captions::body(state, with_declarations, frame.packed_size.width - 2.0 * TEXT_MARGIN.x);
        }
        let sign = if fold == Fold::Leaf || state.parent.is_none() { 0.0 } else { 2.0 * FOLD_SIGN_WIDTH };
        let below = frame.listed.iter().map(|route| label_size(&self.done.labels[*route])).chain([frame.body.size]);
        let below =
            below.fold(Size::default(), |all, next| Size::new(all.width.max(next.width), all.height + next.height));
        let gap = if below.height > 0.0 { TITLE_GAP } else { 0.0 };
        let text =
            Size::new(below.width.max(frame.title.size.width + sign), frame.title.size.height + gap + below.height);
        frame.text_size = text;
        frame.size = if !frame.panels.is_empty() {
            let width = (text.width + 2.0 * TEXT_MARGIN.x).max(frame.packed_size.width + 2.0 * REGION_MARGIN);
            Size::new(width, frame.panels_top() + frame.packed_size.height + REGION_MARGIN)
        } else if state.is_connector {
            Size::new(text.width + 22.0, text.height + 9.0)
        } else {
            let least = if text.height > 0.0 { Size::new(56.0, 36.0) } else { Size::new(28.0, 28.0) };
            let [width, height] = [text.width + 2.0 * TEXT_MARGIN.x, text.height + 2.0 * TEXT_MARGIN.y + 3.0];
            Size::new(width.max(least.width), height.max(least.height))
        };
        self.note_gates(&frame);
        self.done.frames[id.index()] = frame;
    }

    fn pack(&self, state: &State, frame: &mut Frame) {
        let sizes: Vec<Size> = frame.panels.iter().map(Panel::size).collect();
        // A line from a gate must reach the state's side without crossing another region.
        let is_one_column = state.regions.iter().any(|region| self.plan.has_gates(region.index()));
        let (size, cells) = if is_one_column {
            packing::rows(&sizes, REGION_MARGIN, 0.0)
        } else {
            packing::pack(&sizes, REGION_MARGIN)
        };
        frame.packed_size = size;
        frame.panels.iter_mut().zip(cells).for_each(|(panel, cell)| panel.cell = cell);
    }

    fn note_gates(&mut self, frame: &Frame) {
        for panel in &frame.panels {
            let Content::States(region, placed) = &panel.content else { continue };
            let top = frame.panels_top() + panel.cell.y + panel.content_corner(0.0).y;
            for (leg, path) in self.plan.legs_in[region.index()].iter().zip(&placed.paths) {
                let tips = self.plan.legs[*leg].stops.into_iter().zip([path.points.first(), path.points.last()]);
                if let Some((_, Some(tip))) = tips.into_iter().find(|(stop, _)| matches!(stop, Stop::Gate)) {
                    self.gate_depths[*leg] = top + tip.y;
                }
            }
        }
    }

    fn region(&mut self, id: RegionId) -> Panel {
        let region = &self.outline.regions[id.index()];
        let head = captions::region_head(self.outline, region, !self.options.hide_declarations);
        let placed = self.area(id.index());
        Panel { head, content_size: placed.size, content: Content::States(id, placed), cell: Rect::default() }
    }

    fn area(&mut self, area: Area) -> Placed {
        let states = &self.plan.states_in[area];
        let size_of = |state: StateId| self.done.frames[state.index()].size;
        let nodes = states.iter().map(|state| Node { size: size_of(*state), gate: None }).collect();
        let mut graph = Graph { nodes, edges: Vec::new() };
        for leg in self.plan.legs_in[area].iter().map(|leg| &self.plan.legs[*leg]) {
            let ends = [(leg.stops[0], Side::Left), (leg.stops[1], Side::Right)].map(|(stop, side)| match stop {
                Stop::State { id, inner } => {
                    let x = if side == Side::Left { size_of(id).width } else { 0.0 };
                    let port = inner.map(|inner| Point::new(x, self.gate_depths[inner]));
                    End { node: states.partition_point(|other| *other < id), port }
                }
                Stop::Gate => {
                    graph.nodes.push(Node { size: Size::new(1.0, 1.0), gate: Some(side) });
                    End { node: graph.nodes.len() - 1, port: None }
                }
            });
            let label = leg.label_of.map(|route| &self.done.labels[route]).filter(|label| !label.is_empty());
            graph.edges.push(Edge { ends, label: label.map(label_size) });
        }
        control::place(self.engine, &graph, self.options.direction).unwrap_or_else(|| {
            self.done.tangled.push(area);
            control::grid(&graph)
        })
    }

    /// One panel for each name of a dataflow region.
    fn dataflow(&self, state: &State) -> Vec<Panel> {
        let (mut groups, mut positions): (Vec<Vec<&Equation>>, FxHashMap<&str, usize>) = Default::default();
        for equation in &state.equations {
            let position = *positions.entry(&equation.region).or_insert(groups.len());
            groups.resize_with(positions.len(), Vec::new);
            groups[position].push(equation);
        }
        let instances = state.regions.iter().filter_map(|region| {
            let region = &self.outline.regions[region.index()];
            let first = &self.outline.states[region.states.first()?.index()];
            Some((region.name.as_str(), first.reference.as_deref().filter(|_| first.name == region.name)?))
        });
        let instances: FxHashMap<&str, &str> = instances.collect();
        let panel = |equations: &Vec<&Equation>| {
            let mut head = captions::dataflow_head(&equations[0].region);
            let (content_size, wiring) = dataflow::wire(self.engine, equations, &instances).unwrap_or_else(|| {
                let texts: Vec<String> = equations.iter().map(|equation| equation.text.clone()).collect();
                captions::push_equations(&mut head, &texts);
                Default::default()
            });
            Panel { head, content: Content::Dataflow(wiring), content_size, cell: Rect::default() }
        };
        groups.iter().map(panel).collect()
    }
}
