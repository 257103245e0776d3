//! An automaton that accepts the runs on which a formula fails.
//!
//! Its states are sets of formulas that the rest of the run must satisfy. They are made as the search asks for them,
//! and only for the labels that occur.

use rustc_hash::FxHashMap;
use tickchart_program::Expr;

use super::{Label, Stop};
use crate::formula::Formula;

/// A label has a bit for each condition but that of the assumptions.
const MOST_CONDITIONS: usize = 63;
const MOST_WAYS: usize = 1024;

/// A bit for each node.
type Obligations = u128;

/// A bit for each set of moves that a run must meet again and again: each `Until`, and each fairness assumption.
pub type AcceptanceSets = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Node {
    Constant(bool),
    /// A condition, and the value that it must have.
    Now(usize, bool),
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
}

/// A way to satisfy a formula in one tick: what is left for the next, and which of that was put off.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Way {
    obligations: Obligations,
    put_off: Obligations,
}

#[derive(Clone)]
pub struct Automaton {
    pub conditions: Vec<Expr>,
    nodes: Vec<Node>,
    fair: Vec<usize>,
    untils: Vec<usize>,
    states: Vec<Obligations>,
    numbers: FxHashMap<Obligations, u32>,
    moves: FxHashMap<(u32, Label), Vec<(u32, AcceptanceSets)>>,
}

const FREE: Way = Way { obligations: 0, put_off: 0 };

/// Drops the ways that ask more than another.
fn least(ways: Vec<Way>) -> Result<Vec<Way>, Stop> {
    let covers = |a: &Way, b: &Way| a.obligations & !b.obligations == 0 && a.put_off & !b.put_off == 0;
    let mut kept: Vec<Way> = Vec::new();
    for way in ways {
        if !kept.iter().any(|other| covers(other, &way)) {
            kept.retain(|other| !covers(&way, other));
            kept.push(way);
        }
        if kept.len() > MOST_WAYS {
            return Err(Stop::Formula);
        }
    }
    Ok(kept)
}

fn both(left: &[Way], right: &[Way]) -> Result<Vec<Way>, Stop> {
    let join = |a: Way| {
        right.iter().map(move |b| Way { obligations: a.obligations | b.obligations, put_off: a.put_off | b.put_off })
    };
    least(left.iter().copied().flat_map(join).collect())
}

impl Automaton {
    /// `None` if the formula is too large.
    pub fn new(formula: &Formula, fair: &[Expr]) -> Option<Self> {
        let mut automaton = Self {
            conditions: Vec::new(),
            nodes: Vec::new(),
            fair: Vec::new(),
            untils: Vec::new(),
            states: Vec::new(),
            numbers: FxHashMap::default(),
            moves: FxHashMap::default(),
        };
        let root = automaton.translate(formula, false, &mut 10_000)?;
        automaton.state(1 << root);
        automaton.fair = fair.iter().map(|condition| automaton.condition(condition)).collect();
        let is_until = |index: &usize| matches!(automaton.nodes[*index], Node::Until(..));
        automaton.untils = (0..automaton.nodes.len()).filter(is_until).collect();
        let sets = automaton.untils.len() + fair.len();
        (automaton.conditions.len() <= MOST_CONDITIONS && sets <= AcceptanceSets::BITS as usize).then_some(automaton)
    }

    fn condition(&mut self, condition: &Expr) -> usize {
        self.conditions.iter().position(|known| known == condition).unwrap_or_else(|| {
            self.conditions.push(condition.clone());
            self.conditions.len() - 1
        })
    }

    fn add(&mut self, node: Node) -> Option<usize> {
        let index = self.nodes.iter().position(|known| *known == node).unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        });
        (index < Obligations::BITS as usize).then_some(index)
    }

    /// The node which says that `formula` has the value `is_true`.
    fn translate(&mut self, formula: &Formula, is_true: bool, fuel: &mut usize) -> Option<usize> {
        *fuel = fuel.checked_sub(1)?;
        let node = match formula {
            Formula::Now(condition) => Node::Now(self.condition(condition), is_true),
            Formula::Not(inner) => return self.translate(inner, !is_true, fuel),
            Formula::Next(inner) => Node::Next(self.translate(inner, is_true, fuel)?),
            Formula::Always(inner) | Formula::Eventually(inner) => {
                let (inner, is_until) =
                    (self.translate(inner, is_true, fuel)?, matches!(formula, Formula::Eventually(_)) == is_true);
                let other = self.add(Node::Constant(is_until))?;
                if is_until { Node::Until(other, inner) } else { Node::Release(other, inner) }
            }
            Formula::Same(left, right) => {
                let mut case = |value| {
                    let pair = (self.translate(left, value, fuel)?, self.translate(right, value == is_true, fuel)?);
                    self.add(Node::And(pair.0, pair.1))
                };
                Node::Or(case(true)?, case(false)?)
            }
            Formula::And(left, right)
            | Formula::Or(left, right)
            | Formula::Until(left, right)
            | Formula::Release(left, right) => {
                let (left, right) = (self.translate(left, is_true, fuel)?, self.translate(right, is_true, fuel)?);
                match (formula, is_true) {
                    (Formula::And(..), true) | (Formula::Or(..), false) => Node::And(left, right),
                    (Formula::And(..) | Formula::Or(..), _) => Node::Or(left, right),
                    (Formula::Until(..), true) | (Formula::Release(..), false) => Node::Until(left, right),
                    _ => Node::Release(left, right),
                }
            }
        };
        self.add(node)
    }

    fn state(&mut self, obligations: Obligations) -> u32 {
        *self.numbers.entry(obligations).or_insert_with(|| {
            self.states.push(obligations);
            self.states.len() as u32 - 1
        })
    }

    pub fn all_sets(&self) -> AcceptanceSets {
        ((1u64 << (self.untils.len() + self.fair.len())) - 1) as AcceptanceSets
    }

    pub fn has_fairness(&self) -> bool {
        !self.fair.is_empty()
    }

    /// Whether the formula has failed, whatever comes next.
    pub fn is_done(&self, state: u32) -> bool {
        self.states[state as usize] == 0
    }

    pub fn bytes(&self) -> usize {
        (self.states.len() + self.moves.len()) * 128
    }

    /// The next states, each with the acceptance sets that the move is in.
    pub fn moves(&mut self, state: u32, label: Label) -> Result<&[(u32, AcceptanceSets)], Stop> {
        if !self.moves.contains_key(&(state, label)) {
            let (mut ways, mut known) = (vec![FREE], vec![None; self.nodes.len()]);
            for node in (0..self.nodes.len()).filter(|node| self.states[state as usize] >> node & 1 != 0) {
                ways = both(&ways, &self.ways(node, label, &mut known)?)?;
            }
            let moves = ways.into_iter().map(|way| {
                let untils = self.untils.iter().map(|node| way.put_off >> node & 1 == 0);
                let kept = untils.chain(self.fair.iter().map(|condition| label >> condition & 1 != 0));
                let sets = kept.fold(0, |sets, is_kept| sets << 1 | AcceptanceSets::from(is_kept));
                (self.state(way.obligations), sets)
            });
            let moves = moves.collect();
            self.moves.insert((state, label), moves);
        }
        Ok(&self.moves[&(state, label)])
    }

    fn ways(&self, node: usize, label: Label, known: &mut [Option<Vec<Way>>]) -> Result<Vec<Way>, Stop> {
        if let Some(ways) = &known[node] {
            return Ok(ways.clone());
        }
        let mut of = |node| self.ways(node, label, known);
        let again = Way { obligations: 1 << node, put_off: 0 };
        let ways = match self.nodes[node] {
            Node::Constant(value) => Vec::from_iter(value.then_some(FREE)),
            Node::Now(condition, value) => Vec::from_iter(((label >> condition & 1 != 0) == value).then_some(FREE)),
            Node::And(left, right) => both(&of(left)?, &of(right)?)?,
            Node::Or(left, right) => least([of(left)?, of(right)?].concat())?,
            Node::Next(inner) => vec![Way { obligations: 1 << inner, put_off: 0 }],
            Node::Until(left, right) => {
                least([of(right)?, both(&of(left)?, &[Way { put_off: 1 << node, ..again }])?].concat())?
            }
            Node::Release(left, right) => both(&of(right)?, &[of(left)?, vec![again]].concat())?,
        };
        Ok(known[node].insert(ways).clone())
    }
}
