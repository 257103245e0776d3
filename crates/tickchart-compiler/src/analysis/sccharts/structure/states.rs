//! Adds regions and states to the outline.

use rustc_hash::FxHashMap;
use tickchart_program::{Region, RegionId, State, StateId};

use super::captions::binding_texts;
use crate::analysis::DefinitionKind;
use crate::analysis::sccharts::ast::{self, Name, StateFlags};
use crate::analysis::sccharts::chart::{self, Item};
use crate::analysis::sccharts::context::Context;
use crate::analysis::sccharts::scopes::ScopeId;
use crate::depth::Bounded;
use crate::{Diagnostic, Span};

/// The states of a region.
pub type Siblings<'a> = FxHashMap<&'a str, StateId>;

pub fn add_region(cx: &mut Context, parent: StateId, name: &str, span: Span) -> RegionId {
    let (id, initial) = (RegionId::new(cx.outline.regions.len()), StateId::new(cx.outline.states.len()));
    let location = cx.sources.location(span);
    cx.spend(2 + (name.len() >> 4));
    cx.outline.regions.push(Region { name: name.to_owned(), parent, initial, location, ..Region::default() });
    cx.outline.states[parent.index()].regions.push(id);
    cx.tables.regions.push(chart::Region { span, ..chart::Region::default() });
    cx.items.push(Item::Region(id));
    id
}

pub fn add_state(cx: &mut Context, region: RegionId, name: &Name, flags: StateFlags, is_hidden: bool) -> StateId {
    let (id, home) = (StateId::new(cx.outline.states.len()), &mut cx.outline.regions[region.index()]);
    home.states.push(id);
    let outer_path = if home.parent == StateId::ROOT { "" } else { &cx.outline.states[home.parent.index()].path };
    let path = match outer_path {
        _ if is_hidden => outer_path.to_owned(),
        "" => name.text.clone(),
        _ => [outer_path, &name.text].join("."),
    };
    let state = State {
        name: name.text.clone(),
        path,
        parent: Some(region),
        number: home.states.len() as i32,
        is_final: flags.is_final,
        is_failure: flags.is_failed,
        is_connector: flags.is_connector,
        is_violation: flags.is_violation,
        is_hidden,
        is_nameless: is_hidden,
        location: cx.sources.location(name.span),
        ..State::default()
    };
    cx.spend(8 + (state.path.len() >> 5));
    cx.outline.states.push(state);
    cx.tables.states.push(chart::State { span: name.span, ..chart::State::default() });
    cx.items.push(Item::State(id));
    id
}

/// A path reaches a state from the region around it, and from the nearest state around it that has a name.
fn record_owners(cx: &mut Context, state: StateId, name: Span) {
    let outline = &cx.outline;
    let owner = outline.ancestors(state).find(|outer| !outline.states[outer.index()].is_nameless);
    let Some((owner, region)) = owner.zip(outline.states[state.index()].parent) else { return };
    let (owner, is_named) = (cx.tables.states[owner.index()].span, !outline.regions[region.index()].name.is_empty());
    cx.recorder.member(owner, name);
    let region = cx.tables.regions[region.index()].span;
    if is_named && region != owner && region != name {
        cx.recorder.member(region, name);
        cx.recorder.member(owner, region);
    }
}

/// Adds the states of a region, still empty.
pub fn add_states<'a>(
    cx: &mut Context,
    region: RegionId,
    scope: ScopeId,
    states: &'a [ast::State],
) -> Option<Siblings<'a>> {
    let (mut siblings, mut initial): (Siblings, Option<&Name>) = Default::default();
    for state in states {
        let name = &state.name;
        cx.proceed(name.span)?;
        let id = add_state(cx, region, name, state.flags, state.is_hidden);
        cx.spend(state.label.iter().chain(&state.former_names).map(|text| 1 + (text.len() >> 4)).sum());
        let bindings = state.reference.as_ref().map(|reference| binding_texts(cx, &reference.bindings));
        let clauses = state.clauses.iter().map(|clause| cx.text(*clause)).collect();
        let outline = &mut cx.outline.states[id.index()];
        (outline.clauses, outline.is_wrapper) = (clauses, state.is_wrapper);
        (outline.label, outline.former_names) = (state.label.clone(), state.former_names.clone());
        outline.bindings = bindings.unwrap_or_default();
        if !state.is_hidden {
            cx.recorder.define(&name.text, name.span, DefinitionKind::State, cx.scopes[scope].recorded);
            cx.recorder.saved(name.span);
            if cx.recorder.is_on() {
                record_owners(cx, id, name.span);
            }
        }
        let first = *siblings.entry(&name.text).or_insert(id);
        if first != id {
            let message = format!("this region has two states named `{}`", name.text);
            let diagnostic =
                Diagnostic::error("duplicate-name", message, name.span).also(cx.state(first).span, "the first");
            cx.report.push(diagnostic.help("rename one of them"));
        }
        match initial {
            Some(first) if state.flags.is_initial => cx.report.push(
                Diagnostic::error("initial-state", "this region has a second initial state", name.span)
                    .also(first.span, "the first")
                    .help("keep `initial` on one; states that are active together go in separate regions"),
            ),
            None if state.flags.is_initial => (initial, cx.outline.regions[region.index()].initial) = (Some(name), id),
            _ => {}
        }
    }
    if initial.is_none() && !cx.library.has_lost("initial") {
        let name = &states[0].name;
        let diagnostic = Diagnostic::error("initial-state", "this region has no initial state", name.span);
        cx.report.push(diagnostic.help(format!("mark the state to start in: `initial state {}`", name.text)));
    }
    Some(siblings)
}
