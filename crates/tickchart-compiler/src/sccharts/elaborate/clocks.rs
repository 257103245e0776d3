//! Which states advance each clock, and when each state wants to be woken.

use rustc_hash::FxHashMap;
use tickchart_program::{BinaryOp, Expr, RegionId, RegisterId, StateId, ValueType};

use super::declarations::Declared;
use super::values::Value;
use super::variables::VariableId;
use super::{Elaborator, Site, SiteKind};
use crate::flow::reads;
use crate::sccharts::model::Deadline;
use crate::{Diagnostic, Span, fold};

const SHARE: &str =
    "put `@ClocksUseSD` in front of the chart: each clock then advances once per tick, for all who use it";

pub struct Clock {
    variable: VariableId,
    is_passive: bool,
}

/// What triggers and effects do with the clocks.
#[derive(Default)]
pub struct ClockUses {
    by_variable: FxHashMap<VariableId, Vec<(Site, Span)>>,
    registers: rustc_hash::FxHashSet<RegisterId>,
    comparisons: Vec<Comparison>,
}

/// `clock op bound` in the trigger of a transition.
struct Comparison {
    site: Site,
    clock: RegisterId,
    op: BinaryOp,
    bound: Value,
    span: Span,
    /// What it is joined to with `&&`.
    beside: Option<Span>,
}

impl Comparison {
    fn literal(&self) -> Option<f64> {
        fold::evaluate_number(&self.bound.cells[0])
    }
}

impl Elaborator<'_> {
    pub(super) fn declare_clock(&mut self, variable: VariableId, declared: Declared) -> Option<()> {
        let span = declared.name().span;
        if !declared.variable.dimensions.is_empty() {
            let diagnostic = Diagnostic::error("clock", "there are no arrays of clocks", span);
            return self.fail(
                diagnostic.help("declare the clock in a state of a `for` region, which gives each copy its own"),
            );
        }
        if let Some(logical) = declared.annotation("Logical") {
            let diagnostic = Diagnostic::warning("annotation", "`@Logical` is ignored", logical.name.span);
            self.report.push(diagnostic.help("the clock advances by `deltaT`, like any other"));
        }
        self.time.first_clock.get_or_insert(span);
        self.time.clocks.push(Clock { variable, is_passive: declared.annotation("Passive").is_some() });
        self.clock_uses.registers.insert(self.register(variable));
        Some(())
    }

    pub(super) fn note_clock_use(&mut self, clock: VariableId, span: Span) {
        self.clock_uses.by_variable.entry(clock).or_default().push((self.site, span));
    }

    pub(super) fn note_comparison(&mut self, op: BinaryOp, left: &Value, right: &Value, span: Span) {
        use BinaryOp::*;
        let as_clock = |value: &Value| match value.cells[0] {
            Expr::Read(register) => Some(register).filter(|register| self.clock_uses.registers.contains(register)),
            _ => None,
        };
        let mirrored = [(Less, Greater), (Greater, Less), (LessOrEqual, GreaterOrEqual), (GreaterOrEqual, LessOrEqual)];
        let (clock, op, bound) = match (as_clock(left), as_clock(right)) {
            (Some(clock), _) => (clock, op, right.clone()),
            (_, Some(clock)) => {
                (clock, mirrored.iter().find(|pair| pair.0 == op).map_or(op, |pair| pair.1), left.clone())
            }
            _ => return,
        };
        // A bound that only exists while the trigger runs cannot be read before it.
        let lasts = reads(&bound.cells, span)
            .iter()
            .all(|read| self.builder.program.registers[read.key.register.index()].is_persistent());
        if self.site.kind == SiteKind::Trigger && lasts {
            self.clock_uses.comparisons.push(Comparison { site: self.site, clock, op, bound, span, beside: None });
        }
    }

    /// Notes how the comparisons just made are joined by `&&` or `||`.
    pub(super) fn note_junction(&mut self, op: BinaryOp, [left, right]: [Span; 2]) {
        let comparisons = &mut self.clock_uses.comparisons;
        match (op, &comparisons[..]) {
            // `t >= a || t >= b` asks only for the later time.
            (BinaryOp::Or, [.., a, b])
                if (a.span, b.span, a.clock) == (left, right, b.clock)
                    && [a.op, b.op] == [BinaryOp::GreaterOrEqual; 2] =>
            {
                if let Some((a, b)) = a.literal().zip(b.literal()) {
                    comparisons.remove(comparisons.len() - if a < b { 2 } else { 1 });
                }
            }
            (BinaryOp::And, [.., last]) if last.span == left || last.span == right => {
                let beside = if last.span == left { right } else { left };
                comparisons.last_mut().into_iter().for_each(|last| last.beside = Some(beside));
            }
            _ => {}
        }
    }

    pub(super) fn finish_clocks(&mut self) {
        for Clock { variable, is_passive } in std::mem::take(&mut self.time.clocks) {
            let (register, declarer) = (self.register(variable), self.variable(variable).owner);
            let uses = self.clock_uses.by_variable.remove(&variable).unwrap_or_default();
            match if self.time.shares_clocks { None } else { self.owning_region(variable, &uses) } {
                _ if is_passive => {}
                None => self.behaviour(declarer).clocks.push(register),
                Some(region) => {
                    let outline = &self.builder.program.outline;
                    let states = &outline.regions[region.index()].states;
                    let resting = states.iter().filter(|state| !outline.states[state.index()].is_connector);
                    resting.for_each(|state| self.model.states[state.index()].region_clocks.push(register));
                    self.builder.spend(4 * self.builder.program.outline.regions[region.index()].states.len());
                }
            }
        }
        let mut comparisons = std::mem::take(&mut self.clock_uses.comparisons);
        comparisons.sort_by_key(|comparison| (comparison.site.state, comparison.clock));
        for group in comparisons.chunk_by(|a, b| (a.site.state, a.clock) == (b.site.state, b.clock)) {
            if !self.only_splits_an_event(group) && !self.state(group[0].site.state).is_connector {
                for comparison in group {
                    self.add_deadline(comparison);
                }
            }
        }
    }

    /// `g && t < b` beside `g && t >= b`: nothing happens at the time `b`.
    fn only_splits_an_event(&self, comparisons: &[Comparison]) -> bool {
        let [a, b] = comparisons else { return false };
        let beside = |comparison: &Comparison| comparison.beside.map(|span| self.sources.slice(span));
        let has = |op: BinaryOp| a.op == op || b.op == op;
        has(BinaryOp::Less)
            && has(BinaryOp::GreaterOrEqual)
            && a.literal().is_some()
            && a.literal() == b.literal()
            && beside(a).is_some()
            && beside(a) == beside(b)
    }

    fn add_deadline(&mut self, comparison: &Comparison) -> Option<()> {
        let (ty, mut bound) = (self.time.clock_type(), comparison.bound.clone());
        if (bound.ty, ty) == (ValueType::Float, ValueType::Int) && comparison.op == BinaryOp::GreaterOrEqual {
            bound = bound.map(ValueType::Float, |cell| cell.unary(tickchart_program::UnaryOp::Ceil));
        }
        let bound = bound.converted(ty).ok()?.into_cell();
        let bound = match comparison.op {
            BinaryOp::GreaterOrEqual => bound,
            BinaryOp::Greater => fold::binary(BinaryOp::Add, bound, Value::int(1).converted(ty).ok()?.into_cell()),
            _ => return None,
        };
        self.behaviour(comparison.site.state).deadlines.push(Deadline {
            clock: Expr::Read(comparison.clock),
            bound,
            span: comparison.span,
        });
        Some(())
    }

    /// The region whose states advance a clock, as KIELER chooses it. Without one, its declaring state does.
    fn owning_region(&mut self, clock: VariableId, uses: &[(Site, Span)]) -> Option<RegionId> {
        let (name, declarer) = (self.variable(clock).name.clone(), self.variable(clock).owner);
        let mut tests = uses.iter().filter(|(site, _)| site.kind == SiteKind::Trigger && site.state != declarer);
        let Some((first, first_span)) = tests.next() else {
            return if let [only] = self.state(declarer).regions[..] { Some(only) } else { None };
        };
        let region = self.state(first.state).parent?;
        let is_inside = |this: &Self, site: &Site| {
            let mut around = std::iter::successors(this.parent(site.state), |state| {
                this.parent(*state).filter(|_| *state != declarer)
            });
            let is_own_guard = site.kind == SiteKind::ActionTrigger && this.state(site.state).parent == Some(region);
            is_own_guard || around.any(|state| this.state(state).parent == Some(region))
        };
        let clash = tests
            .find(|(site, _)| self.state(site.state).parent != Some(region))
            .or_else(|| uses.iter().find(|(site, _)| is_inside(self, site)));
        self.builder.spend(uses.len());
        if let Some((_, span)) = clash {
            let diagnostic = Diagnostic::error(
                "clock",
                format!("the clock `{name}` is used in more than one region or level"),
                *span,
            )
            .also(*first_span, "testing it here gives it to this region's transitions");
            return self
                .fail(diagnostic.help(SHARE).help("or give each place a clock of its own, or use `after(time)`"));
        }
        // Between the two there may only be states that are always active, or the clock would stand still unnoticed.
        let mut between = std::iter::successors(self.parent(first.state), |state| self.parent(*state))
            .take_while(|state| *state != declarer);
        if between.any(|state| !self.is_always_active(state)) {
            let diagnostic = Diagnostic::error(
                "clock",
                format!("the clock `{name}` is tested further inside than it is declared"),
                *first_span,
            )
            .also(self.variable(clock).span, "declared here");
            return self.fail(
                diagnostic
                    .help(SHARE)
                    .help("or declare it in the state around this transition, where it restarts on entry"),
            );
        }
        Some(region)
    }

    fn is_always_active(&self, id: StateId) -> bool {
        let state = self.state(id);
        state.is_hidden
            || state.parent.is_some_and(|region| self.builder.program.outline.regions[region.index()].states.len() == 1)
    }
}
