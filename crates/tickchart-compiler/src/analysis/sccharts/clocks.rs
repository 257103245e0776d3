//! Which states advance each clock.

use rustc_hash::FxHashMap;
use tickchart_program::{Outline, RegionId, Role, StateId};

use super::chart::{Site, SiteKind, VariableId};
use super::context::{Context, Env};
use super::declarations::Declared;
use crate::{Diagnostic, Span};

const SHARE: &str =
    "put `@ClocksUseSD` in front of the chart: each clock then advances once per tick, for all who use it";

#[derive(Default)]
pub struct Clocks {
    /// `@ClocksUseSD`.
    pub are_shared: bool,
    /// Each with whether it is `@Passive`.
    declared: Vec<(VariableId, bool)>,
    pub uses: Vec<ClockUse>,
}

/// A read or a write.
#[derive(Clone, Copy)]
pub struct ClockUse {
    pub clock: VariableId,
    pub site: Site,
    pub span: Span,
}

pub fn declare_clock(cx: &mut Context, variable: VariableId, declared: Declared) -> Option<()> {
    let span = declared.name().span;
    if !declared.variable.dimensions.is_empty() {
        let diagnostic = Diagnostic::error("clock", "there are no arrays of clocks", span);
        return cx
            .fail(diagnostic.help("declare the clock in a state of a `for` region, which gives each copy its own"));
    }
    if let Some(logical) = declared.annotation("Logical") {
        let diagnostic = Diagnostic::warning("annotation", "`@Logical` is ignored", logical.name.span);
        cx.report.push(diagnostic.help("the clock advances by `deltaT`, like any other"));
    }
    cx.time.first_clock.get_or_insert(span);
    cx.time.clocks.declared.push((variable, declared.annotation("Passive").is_some()));
    Some(())
}

/// Notes a read or a write of a variable, if that is a clock.
pub fn note_use(cx: &mut Context, env: Env, variable: VariableId, span: Span) {
    if cx.variable(variable).role == Role::Clock {
        cx.time.clocks.uses.push(ClockUse { clock: variable, site: env.site, span });
    }
}

/// See [`Timing::clocks`](super::chart::Timing).
pub fn assign_regions(cx: &mut Context) -> Vec<(VariableId, Option<RegionId>)> {
    let mut uses: FxHashMap<VariableId, Vec<ClockUse>> = FxHashMap::default();
    cx.time.clocks.uses.drain(..).for_each(|each| uses.entry(each.clock).or_default().push(each));
    let mut assigned = Vec::new();
    for (clock, is_passive) in std::mem::take(&mut cx.time.clocks.declared) {
        let uses = uses.get(&clock).map_or(&[][..], Vec::as_slice);
        let region = if cx.time.clocks.are_shared { None } else { owning_region(cx, clock, uses) };
        assigned.extend((!is_passive).then_some((clock, region)));
    }
    assigned
}

/// The region whose states advance a clock, as KIELER chooses it.
fn owning_region(cx: &mut Context, clock: VariableId, uses: &[ClockUse]) -> Option<RegionId> {
    cx.spend(uses.len());
    let (outline, variable) = (&cx.outline, cx.variable(clock));
    let (name, declarer) = (&variable.name, variable.owner);
    let region_of = |state: StateId| outline.states[state.index()].parent;
    let mut tests = uses.iter().filter(|each| each.site.kind == SiteKind::Trigger && each.site.state != declarer);
    let Some(first) = tests.next() else {
        return if let [only] = outline.states[declarer.index()].regions[..] { Some(only) } else { None };
    };
    let region = region_of(first.site.state)?;
    let is_inside = |Site { state, kind }: Site| {
        let next = |state: &StateId| outline.parent(*state).filter(|_| *state != declarer);
        let is_own_guard = kind == SiteKind::ActionTrigger && region_of(state) == Some(region);
        is_own_guard || std::iter::successors(outline.parent(state), next).any(|outer| region_of(outer) == Some(region))
    };
    let clash = (tests.find(|test| region_of(test.site.state) != Some(region)))
        .or_else(|| uses.iter().find(|each| is_inside(each.site)));
    if let Some(clash) = clash {
        let message = format!("the clock `{name}` is used in more than one region or level");
        let diagnostic = Diagnostic::error("clock", message, clash.span)
            .also(first.span, "testing it here gives it to this region's transitions");
        return cx.fail(diagnostic.help(SHARE).help("or give each place a clock of its own, or use `after(time)`"));
    }
    // Between the two there may only be states that are always active, or the clock would stand still unnoticed.
    let around = outline.ancestors(first.site.state);
    if around.take_while(|state| *state != declarer).any(|state| !is_always_active(outline, state)) {
        let message = format!("the clock `{name}` is tested further inside than it is declared");
        let diagnostic = Diagnostic::error("clock", message, first.span).also(variable.span, "declared here");
        let help = "or declare it in the state around this transition, where it restarts on entry";
        return cx.fail(diagnostic.help(SHARE).help(help));
    }
    Some(region)
}

fn is_always_active(outline: &Outline, id: StateId) -> bool {
    let state = &outline.states[id.index()];
    state.is_hidden || state.parent.is_some_and(|region| outline.regions[region.index()].states.len() == 1)
}
