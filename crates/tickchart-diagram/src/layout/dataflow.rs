//! Turns equations into operators and wires.

use rustc_hash::{FxHashMap, FxHashSet};
use tickchart_program::{Equation, Term};

use super::control::{CAREFUL, QUICK};
use super::graph::{Edge, End, Engine, Graph, Node, Settings};
use crate::geometry::{Point, Rect, Size};
use crate::text::{Block, TextStyle};
use crate::{Operator, OperatorShape, Text, Wiring};

const COLUMNS: u32 = 36;
const TAG_HEIGHT: f64 = 22.0;
const PORT_PITCH: f64 = 16.0;
const PADDING: f64 = 8.0;
const SMALL: usize = 1000;

const LOOK: Settings<'_> = &[
    ("direction", "RIGHT"),
    ("edgeRouting", "ORTHOGONAL"),
    ("spacing.nodeNode", "10"),
    ("spacing.edgeNode", "10"),
    ("spacing.edgeEdge", "10"),
    ("spacing.componentComponent", "20"),
    ("layered.spacing.nodeNodeBetweenLayers", "22"),
    ("layered.spacing.edgeNodeBetweenLayers", "14"),
    ("layered.spacing.edgeEdgeBetweenLayers", "8"),
];

struct Part<'a> {
    shape: OperatorShape,
    title: Block,
    /// The names of its inputs and of its outputs.
    ports: [Vec<&'a str>; 2],
}

/// A part, and one of its inputs or outputs.
type Terminal = (usize, usize);
const INPUT: usize = 0;
const OUTPUT: usize = 1;

#[derive(Default)]
struct Circuit<'a> {
    parts: Vec<Part<'a>>,
    wires: Vec<[Terminal; 2]>,
    named: FxHashMap<&'a str, usize>,
    written: FxHashSet<&'a str>,
    /// The chart of each instance in reach.
    instances: FxHashMap<&'a str, &'a str>,
}

/// `None` if there are too many wires to follow. `instances` pairs names with charts.
pub fn wire<'a>(
    engine: &Engine,
    equations: &[&'a Equation],
    instances: &FxHashMap<&'a str, &'a str>,
) -> Option<(Size, Wiring)> {
    let written = equations.iter().map(|equation| equation.target.as_str()).collect();
    let mut circuit = Circuit { written, instances: instances.clone(), ..Circuit::default() };
    equations.iter().try_for_each(|equation| circuit.add_equation(equation))?;

    let sizes: Vec<Size> = circuit.parts.iter().map(Part::size).collect();
    let end =
        |(node, port): Terminal, side| End { node, port: Some(circuit.parts[node].port(sizes[node], side, port)) };
    let edge = |[from, to]: &[Terminal; 2]| Edge::new([end(*from, OUTPUT), end(*to, INPUT)]);
    let nodes = sizes.iter().map(|size| Node { size: *size, ..Node::default() }).collect();
    let graph = Graph { nodes, edges: circuit.wires.iter().map(edge).collect(), ..Graph::default() };
    let effort = graph.bounded_effort()?;
    let placed = engine.place(&graph, &[LOOK, if effort <= SMALL { CAREFUL } else { QUICK }])?;
    let wiring = Wiring {
        operators: circuit.parts.iter().zip(placed.nodes).map(|(part, bounds)| part.at(bounds)).collect(),
        junctions: placed.paths.iter().flat_map(|path| &path.junctions).copied().collect(),
        wires: placed.paths.into_iter().map(|path| path.points).collect(),
    };
    Some((placed.size, wiring))
}

impl<'a> Circuit<'a> {
    fn add_equation(&mut self, equation: &'a Equation) -> Option<()> {
        let mut values: Vec<Terminal> = Vec::new();
        for term in &equation.terms {
            let value = match term {
                Term::Constant(text) => (self.add(OperatorShape::Constant, text, Vec::new()), 0),
                Term::Variable(name) => self.variable(name, OUTPUT),
                Term::Operator(symbol, count) => {
                    let operands = values.split_off(values.len().checked_sub(*count as usize)?);
                    let names: &[&str] = match symbol.as_str() {
                        "?" => &["if", "then", "else"],
                        "->" | "fby" => &["first", "then"],
                        _ => &[],
                    };
                    let inputs = (0..operands.len()).map(|index| names.get(index).copied().unwrap_or(""));
                    let part = self.add(OperatorShape::Function, symbol, inputs.collect());
                    self.wires.extend(operands.into_iter().enumerate().map(|(port, from)| [from, (part, port)]));
                    (part, 0)
                }
            };
            values.push(value);
        }
        let target = self.variable(&equation.target, INPUT);
        self.wires.push([values.pop()?, target]);
        Some(())
    }

    fn add(&mut self, shape: OperatorShape, title: &str, inputs: Vec<&'a str>) -> usize {
        let title = match shape {
            OperatorShape::Function => Block::new(typeset(title), TextStyle::Symbol, COLUMNS),
            OperatorShape::Instance => Block::new(title, TextStyle::Name, COLUMNS),
            _ => Block::new(title, TextStyle::Code, COLUMNS),
        };
        let outputs = if shape == OperatorShape::Instance { Vec::new() } else { vec![""] };
        self.parts.push(Part { shape, title, ports: [inputs, outputs] });
        self.parts.len() - 1
    }

    /// A variable has one box, however often it is used. The members of an instance are ports of one box.
    fn variable(&mut self, path: &'a str, side: usize) -> Terminal {
        let (head, member) = path.split_once('.').unwrap_or((path, ""));
        let chart = self.instances.get(head).copied();
        let name = if chart.is_some() { head } else { path };
        let part = self.named.get(name).copied().unwrap_or_else(|| match chart {
            Some(chart) => {
                let part = self.add(OperatorShape::Instance, name, Vec::new());
                self.parts[part].title.push(&format!("is {chart}"), TextStyle::Remark, COLUMNS, 1);
                part
            }
            None if self.written.contains(name) => self.add(OperatorShape::Output, name, vec![""]),
            None => self.add(OperatorShape::Input, name, Vec::new()),
        });
        self.named.insert(name, part);
        let (ports, port) = (&mut self.parts[part].ports[side], if chart.is_some() { member } else { "" });
        let index = ports.iter().position(|known| *known == port).unwrap_or(ports.len());
        if index == ports.len() {
            ports.push(port);
        }
        (part, index)
    }
}

fn typeset(symbol: &str) -> &str {
    match symbol {
        "*" => "×",
        "-" => "−",
        other => other,
    }
}

fn port_name(name: &str) -> Block {
    // A port has room for one line.
    let short: String = name.chars().take(COLUMNS as usize).collect();
    Block::new(&short, TextStyle::Remark, 3 * COLUMNS)
}

impl Part<'_> {
    fn names_width(&self, side: usize) -> f64 {
        let names = self.ports[side].iter().filter(|name| !name.is_empty());
        names.map(|name| port_name(name).size.width + PADDING).fold(0.0, f64::max)
    }

    /// The room above the ports.
    fn head_height(&self) -> f64 {
        if self.shape == OperatorShape::Instance { self.title.size.height + PADDING } else { 0.0 }
    }

    fn size(&self) -> Size {
        let (title, names) = (self.title.size, self.names_width(INPUT) + self.names_width(OUTPUT));
        let ports = self.ports[INPUT].len().max(self.ports[OUTPUT].len()) as f64 * PORT_PITCH;
        match self.shape {
            OperatorShape::Instance => {
                Size::new(title.width.max(names) + 2.0 * PADDING, self.head_height() + ports + PADDING)
            }
            OperatorShape::Function => {
                Size::new((title.width + names + 2.0 * PADDING).max(30.0), ports.max(title.height) + PADDING)
            }
            _ => Size::new(title.width + 2.5 * PADDING, TAG_HEIGHT.max(title.height + 6.0)),
        }
    }

    fn port(&self, size: Size, side: usize, index: usize) -> Point {
        let from_middle = index as f64 - (self.ports[side].len() - 1) as f64 / 2.0;
        let y = (self.head_height() + size.height) / 2.0 + from_middle * PORT_PITCH;
        Point::new(if side == INPUT { 0.0 } else { size.width }, y)
    }

    fn at(&self, bounds: Rect) -> Operator {
        let names = self.names_width(INPUT);
        let mut texts: Vec<Text> = match self.shape {
            OperatorShape::Instance => {
                self.title.centred_below(Point::new(bounds.centre().x, bounds.y + 6.0)).collect()
            }
            _ => self.title.centred_in(Rect { x: bounds.x + names, width: bounds.width - names, ..bounds }).collect(),
        };
        for (side, names) in self.ports.iter().enumerate() {
            for (index, name) in names.iter().map(|name| port_name(name)).enumerate() {
                let x = if side == INPUT { 5.0 } else { -5.0 - name.size.width };
                let port = bounds.corner() + self.port(bounds.size(), side, index);
                texts.extend(name.at(port + Point::new(x, -name.size.height / 2.0)));
            }
        }
        Operator { bounds, shape: self.shape, texts }
    }
}

impl Wiring {
    pub(super) fn shift(&mut self, by: Point) {
        for operator in &mut self.operators {
            operator.bounds = operator.bounds.moved(by);
            operator.texts.iter_mut().for_each(|text| text.bounds = text.bounds.moved(by));
        }
        self.wires.iter_mut().flatten().chain(&mut self.junctions).for_each(|point| *point = *point + by);
    }
}
