//! The states that transitions and `state(…)` name, such as `Air.Jump`.
//!
//! A path's first name is looked up where it is written. The rest waits until the chart is complete, since it may lead
//! into a state that is written later.

use tickchart_program::{RegionId, StateId, TransitionId};

use crate::analysis::sccharts::ast::Name;
use crate::analysis::sccharts::chart::{Item, SiteKind};
use crate::analysis::sccharts::context::{Context, Env};
use crate::suggest::{closest, listing};
use crate::{Diagnostic, Span, limits};

/// The names that lead from a state to one inside it.
pub struct PendingPath<'a> {
    pub from: StateId,
    pub names: &'a [Name],
    pub user: PathUser,
}

pub enum PathUser {
    /// With its position among the items.
    Transition(usize, Option<TransitionId>),
    /// A position in [`Tables::tested_states`](crate::analysis::sccharts::chart::Tables).
    Test(usize),
}

fn name_of<'x>(cx: &'x Context, state: StateId) -> &'x str {
    &cx.outline.states[state.index()].name
}

/// The states of some regions. A hidden state is no level of its own, so those inside it take its place.
fn states_in(cx: &mut Context, regions: &[RegionId]) -> Vec<StateId> {
    let (mut states, mut regions) = (Vec::new(), regions.to_vec());
    regions.reverse();
    while let Some(region) = regions.pop() {
        for id in &cx.outline.regions[region.index()].states {
            match &cx.outline.states[id.index()] {
                state if state.is_nameless => regions.extend(state.regions.iter().rev()),
                _ => states.push(*id),
            }
        }
    }
    cx.spend(1 + (states.len() >> 4));
    states
}

fn found(cx: &mut Context, name: &Name, state: StateId) -> StateId {
    cx.recorder.refer(name.span, cx.tables.states[state.index()].span);
    state
}

fn not_found<T>(cx: &mut Context, name: &Name, visible: Vec<StateId>, naming: Naming) -> Option<T> {
    let is_new = cx.unknown_states.iter().all(|(other, ..)| other.span != name.span);
    if is_new && cx.unknown_states.len() < limits::DIAGNOSTICS && !cx.library.has_lost(&name.text) {
        cx.unknown_states.push((name.clone(), visible, naming));
    }
    None
}

/// The state that a transition's target begins with: in the source's region, or else in the nearest one around it. A
/// referenced chart does not see the states of its user.
pub fn first_of_target(cx: &mut Context, source: StateId, name: &Name) -> Option<StateId> {
    let is_reference = |state: &StateId| cx.outline.states[state.index()].reference.is_some();
    let around = cx.outline.ancestors(source).take_while(|state| !is_reference(state));
    let regions: Vec<RegionId> =
        [source].into_iter().chain(around).filter_map(|state| cx.outline.states[state.index()].parent).collect();
    let visible = states_in(cx, &regions);
    match visible.iter().copied().find(|state| name_of(cx, *state) == name.text) {
        Some(state) => Some(found(cx, name, state)),
        None => not_found(cx, name, visible, Naming::Target),
    }
}

/// What `state(…)` tests, as a position in the tables. Its path begins in a region of a state around this place, with
/// a state or with that region's name. On a transition, the source counts as around it.
pub fn tested_state<'a>(cx: &mut Context<'a>, env: Env, names: &'a [Name]) -> Option<usize> {
    let (home, site) = (cx.scopes[env.scope].state, env.site);
    let is_on_transition = matches!(site.kind, SiteKind::Trigger | SiteKind::Effect);
    let source = Some(site.state).filter(|source| is_on_transition && cx.outline.parent(*source) == Some(home));
    let around = cx.outline.self_and_ancestors(home).chain(source);
    let regions: Vec<RegionId> = around.flat_map(|state| &cx.outline.states[state.index()].regions).copied().collect();
    let (matches, name, names_left) = step(cx, &regions, names);
    let Some(first) = matches.first().copied() else {
        let visible = states_in(cx, &regions);
        return not_found(cx, name, visible, Naming::Test);
    };
    let (from, position) = (found(cx, name, first), cx.tables.tested_states.len());
    cx.tables.tested_states.push(from);
    if !names_left.is_empty() {
        cx.paths.push(PendingPath { from, names: names_left, user: PathUser::Test(position) });
    }
    Some(position)
}

/// The states in some regions that `Region.State` or `State` at the start of `names` fits, with that state's name
/// and the names after it.
fn step<'n>(cx: &mut Context, regions: &[RegionId], names: &'n [Name]) -> (Vec<StateId>, &'n Name, &'n [Name]) {
    let named = |cx: &mut Context, regions: &[RegionId], name: &Name| {
        let mut states = states_in(cx, regions);
        states.retain(|state| name_of(cx, *state) == name.text);
        states
    };
    let plain = named(cx, regions, &names[0]);
    let is_meant = |region: &RegionId| names.len() > 1 && cx.outline.regions[region.index()].name == names[0].text;
    let meant: Vec<RegionId> = regions.iter().copied().filter(is_meant).collect();
    let Some(region) = meant.first() else { return (plain, &names[0], &names[1..]) };
    let in_region = named(cx, &meant, &names[1]);
    if in_region.is_empty() && !plain.is_empty() {
        return (plain, &names[0], &names[1..]);
    }
    cx.recorder.refer(names[0].span, cx.tables.regions[region.index()].span);
    (in_region, &names[1], &names[2..])
}

/// Follows the paths that have waited, and reports the names that led nowhere.
pub fn finish(cx: &mut Context) {
    for PendingPath { from, names, user } in std::mem::take(&mut cx.paths) {
        let state = descend(cx, from, names);
        match (user, state) {
            (PathUser::Test(position), Some(state)) => cx.tables.tested_states[position] = state,
            (PathUser::Transition(position, id), Some(state)) => {
                id.into_iter().for_each(|id| cx.outline.transitions[id.index()].target = state);
                if let Item::Transition(transition) = &mut cx.items[position] {
                    transition.target = state;
                }
            }
            (_, None) => {}
        }
    }
    for (name, visible, naming) in std::mem::take(&mut cx.unknown_states) {
        if !cx.report.has("unknown-state", name.span) {
            let diagnostic = unknown_state(cx, &name, &visible, naming);
            cx.report.push(diagnostic);
        }
    }
}

fn descend(cx: &mut Context, mut state: StateId, mut names: &[Name]) -> Option<StateId> {
    while !names.is_empty() {
        let regions = cx.outline.states[state.index()].regions.clone();
        let (matches, name, left) = step(cx, &regions, names);
        state = match matches[..] {
            [only] => found(cx, name, only),
            [] if cx.tables.states[state.index()].is_broken => return None,
            [] => {
                let inside = states_in(cx, &regions);
                return not_found(cx, name, inside, Naming::Inside(state));
            }
            [first, second, ..] => return cx.fail(ambiguous(cx, state, name, [first, second])),
        };
        names = left;
    }
    Some(state)
}

fn ambiguous(cx: &Context, outer: StateId, name: &Name, states: [StateId; 2]) -> Diagnostic {
    let (outer, text, spans) = (name_of(cx, outer), &name.text, states.map(|it| cx.tables.states[it.index()].span));
    let regions = states.map(|state| {
        let region = cx.outline.states[state.index()].parent.map(|region| &cx.outline.regions[region.index()].name);
        region.filter(|name| !name.is_empty() && !name.contains('['))
    });
    let help = match regions[0] {
        Some(region) => format!("say which region: `{outer}.{region}.{text}`"),
        None => format!("give the region a name, `region Left {{ … }}`, and write `{outer}.Left.{text}`"),
    };
    let message = format!("`{outer}` has more than one state `{text}`");
    let error = Diagnostic::error("ambiguous-state", message, name.span).also(spans[0], "this");
    let error = error.also(spans[1], "and this").help(help);
    regions.into_iter().flatten().fold(error, |error, region| error.rewrite(name.span, format!("{region}.{text}")))
}

/// Where a state's name stands.
#[derive(Clone, Copy)]
pub enum Naming {
    Target,
    Test,
    /// After a dot.
    Inside(StateId),
}

/// The way to write `state` where the `visible` ones can be named, if it is inside one of them.
fn path_from(cx: &Context, visible: &[StateId], state: StateId) -> Option<String> {
    let mut names = Vec::new();
    for id in cx.outline.self_and_ancestors(state).filter(|id| !cx.outline.states[id.index()].is_nameless) {
        names.insert(0, name_of(cx, id));
        if visible.contains(&id) {
            return Some(names.join("."));
        }
    }
    None
}

fn unknown_state(cx: &Context, name: &Name, visible: &[StateId], naming: Naming) -> Diagnostic {
    let (text, names) = (&name.text, || visible.iter().map(|state| name_of(cx, *state)));
    let (place, otherwise) = match naming {
        Naming::Target => (
            "in this region or around it".to_owned(),
            format!("add `state {text}`, or go to one of {}", listing(names())),
        ),
        Naming::Test => ("here".to_owned(), "it must be in a region of a state around this place".to_owned()),
        Naming::Inside(outer) if visible.is_empty() => {
            (format!("inside `{}`", name_of(cx, outer)), "it has no states inside".to_owned())
        }
        Naming::Inside(outer) => (format!("inside `{}`", name_of(cx, outer)), format!("it has {}", listing(names()))),
    };
    let error = Diagnostic::error("unknown-state", format!("there is no state `{text}` {place}"), name.span);
    let namesakes = || (1..cx.outline.states.len()).map(StateId::new).filter(|state| name_of(cx, *state) == text);
    let span_of = |state: StateId| -> Span { cx.tables.states[state.index()].span };
    let deeper = namesakes().take(16).find_map(|state| Some((state, path_from(cx, visible, state)?)));
    match (deeper, closest(text, names()), namesakes().next()) {
        (Some((state, path)), ..) => {
            let error = error.also(span_of(state), "this one is further inside");
            error.help(format!("name the way there: `{path}`")).rewrite(name.span, path)
        }
        (None, Some(near), _) => error.help(format!("did you mean `{near}`?")),
        (None, None, Some(state)) if matches!(naming, Naming::Target) => error
            .also(span_of(state), "this one is in another region or chart")
            .help("to move another region, send it a signal; to end a referenced chart, go to a `final state`"),
        _ => error.help(otherwise),
    }
}
