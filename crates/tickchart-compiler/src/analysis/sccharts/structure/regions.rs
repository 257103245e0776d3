//! Fills a state with its regions, and those with their states.

use rustc_hash::FxHashMap;
use tickchart_program::{Owner, RegionId, StateId};

use super::actions::{action, cooldown, dataflow};
use super::captions::declaration_texts;
use super::instances::fill_instance;
use super::references::{Opened, open_state};
use super::states::{Siblings, add_region, add_states};
use super::tasks::task;
use super::transitions::transitions;
use crate::analysis::DefinitionKind;
use crate::analysis::sccharts::ast::{self, Content, Name, RegionKind};
use crate::analysis::sccharts::chart::{Action, Ending, Item, Moment, SiteKind};
use crate::analysis::sccharts::code::assignments::counting;
use crate::analysis::sccharts::code::expressions::{constant_int, value};
use crate::analysis::sccharts::code::places::{array_named_by, length};
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::declarations::identities::of_element;
use crate::analysis::sccharts::declarations::initialisers::initialise;
use crate::analysis::sccharts::declarations::{Destination, Pending, declare};
use crate::analysis::sccharts::names::define;
use crate::analysis::sccharts::scopes::{Layer, Meaning, ScopeId};
use crate::analysis::sccharts::typed::Operand;
use crate::depth::Bounded;
use crate::suggest::closest;
use crate::{Diagnostic, limits};

/// One copy of a region, whose states exist but are still empty.
enum Planned<'a> {
    Control { id: RegionId, states: &'a [ast::State], siblings: Siblings<'a> },
    Dataflow { name: String, equations: &'a [ast::Equation], once: bool },
}

struct Plan<'a> {
    regions: Vec<(Planned<'a>, ScopeId)>,
    pending: Pending<'a>,
}

/// All regions and states come first, so that any code in the state can name them.
pub fn fill_state<'a>(cx: &mut Context<'a>, state: StateId, opened: Opened<'a>) {
    let mut plan = Plan { regions: Vec::new(), pending: opened.pending };
    let env = Env::default().at(state, SiteKind::Declaration);
    let mut regions = merge_regions(cx, &opened.layers);
    regions.sort_by_key(|(region, _)| region.repeat.is_some() && !cx.tables.is_in_order);
    for (region, scope) in regions {
        plan_region(cx, env.within(scope), region, &mut plan);
    }
    for initialiser in plan.pending.initialisers {
        initialise(cx, initialiser);
    }
    for (planned, scope) in plan.regions {
        match planned {
            Planned::Control { id, states, siblings } => fill_region(cx, scope, id, states, &siblings),
            Planned::Dataflow { name, equations, once } => dataflow(cx, env.within(scope), &name, equations, once),
        }
    }
    for instance in plan.pending.instances {
        fill_instance(cx, instance);
    }
    for Layer { body, scope } in opened.layers {
        let declarations = declaration_texts(cx, &body.members);
        cx.outline.states[state.index()].declarations.extend(declarations);
        for written in &body.actions {
            action(cx, env.within(scope), written);
        }
    }
}

/// The regions of all layers, each override in the place of what it overrides.
fn merge_regions<'a>(cx: &mut Context, layers: &[Layer<'a>]) -> Vec<(&'a ast::Region, ScopeId)> {
    let (mut merged, mut positions): (Vec<(&ast::Region, ScopeId)>, FxHashMap<&str, usize>) = Default::default();
    for layer in layers {
        let inherited = merged.len();
        cx.spend(layer.body.regions.len());
        for region in &layer.body.regions {
            if let Some(name) = region.name.as_ref().filter(|_| !region.is_tree) {
                cx.recorder.define(&name.text, name.span, DefinitionKind::Region, cx.scopes[layer.scope].recorded);
            }
            let name = region.name.as_ref().map(|name| name.text.as_str());
            let twin = name.and_then(|name| positions.get(name).copied()).filter(|twin| *twin < inherited);
            let error = |message: &str| Diagnostic::error("override", message, region.span);
            match (twin, region.is_override) {
                (Some(twin), true) => {
                    if let Some((own, other)) = region.name.as_ref().zip(merged[twin].0.name.as_ref()) {
                        cx.recorder.twins(own.span, other.span);
                    }
                    merged[twin] = (region, layer.scope);
                }
                (Some(twin), false) => cx.report.push(
                    error("a region with this name is inherited")
                        .also(merged[twin].0.span, "from here")
                        .help("to replace it, write `override region`; to add to it, choose another name"),
                ),
                (None, true) => {
                    let help = match name.and_then(|name| closest(name, positions.keys().copied())) {
                        Some(near) => format!("did you mean `{near}`?"),
                        None => "remove `override`, or name a region of a base chart".to_owned(),
                    };
                    cx.report.push(error("no region with this name is inherited").help(help));
                }
                (None, false) => {
                    positions.extend(name.map(|name| (name, merged.len())));
                    merged.push((region, layer.scope));
                }
            }
        }
    }
    merged
}

/// The region that `is super.Name` means, and the scope that it was written in.
fn inherited_region<'a>(cx: &mut Context<'a>, scope: ScopeId, name: &Name) -> Option<(&'a ast::Region, ScopeId)> {
    for layer in cx.scopes[scope].inherited.iter().flat_map(|layers| layers.iter().rev()) {
        for region in &layer.body.regions {
            if let Some(own) = region.name.as_ref().filter(|own| own.text == name.text) {
                cx.recorder.refer(name.span, own.span);
                return Some((region, layer.scope));
            }
        }
    }
    let help = match cx.library.chart(&name.text) {
        Some(_) => format!("to run that chart here, write `region {{ initial state S is {} }}`", name.text),
        None => "`region is` takes a named region of a base chart".to_owned(),
    };
    cx.fail(
        Diagnostic::error("unknown-region", format!("no region `{}` is inherited", name.text), name.span).help(help),
    )
}

fn plan_region<'a>(cx: &mut Context<'a>, env: Env, region: &'a ast::Region, plan: &mut Plan<'a>) -> Option<()> {
    let (state, name) = (env.site.state, region.name.as_ref().map_or("", |name| &name.text));
    let counter = match &region.repeat {
        Some(repeat) => Some((&repeat.counter, counter_values(cx, env, repeat)?)),
        None => None,
    };
    let (mut written, mut scope) = (region, env.scope);
    while let Content::Inherited(name) = &written.content {
        (written, scope) = inherited_region(cx, scope, name)?;
    }
    // The copies of a `for` region share its variables.
    let (scope, first_variable) = (cx.new_scope(Some(scope), state, written.extent), cx.tables.variables.len());
    if !written.members.is_empty() {
        let into = Destination::of_state(state, scope, format!("/{name}:"));
        declare(cx, env.within(scope), &written.members, &into, &mut plan.pending);
    }
    // They move with the region, or with its first copy. Dataflow has no states, and so makes none.
    if matches!(&written.content, Content::States(states) if !states.is_empty()) {
        let owner = Owner::Region(RegionId::new(cx.outline.regions.len()));
        cx.tables.variables[first_variable..].iter_mut().for_each(|variable| variable.identity.owner = owner);
    }

    let Some((counter, (first, last))) = counter else { return plan_copy(cx, [region, written], name, scope, plan) };
    for value in counting(first, last) {
        cx.proceed(region.span)?;
        let scope = cx.inner_scope(scope, written.extent);
        define(cx, scope, counter, DefinitionKind::Constant, Meaning::Constant(Operand::int(value)));
        plan_copy(cx, [region, written], &format!("{name}[{value}]"), scope, plan)?;
    }
    Some(())
}

fn counter_values<'a>(cx: &mut Context<'a>, env: Env, repeat: &'a ast::Repeat) -> Option<(i32, i32)> {
    let span = repeat.first.span;
    let Some(last) = &repeat.last else {
        let Some(array) = array_named_by(cx, env, &repeat.first, &mut Vec::new()) else {
            value(cx, env, &repeat.first, None)?;
            let diagnostic = Diagnostic::error("type", "a `for` region needs an array or two ends", span);
            return cx.fail(diagnostic.help("write `for i : 0 to 3`, or `for i : array` for the array's indices"));
        };
        return Some((0, length(cx, &array)? as i32 - 1));
    };
    let first = constant_int(cx, env, &repeat.first, "the start of a `for` region")?;
    let end = constant_int(cx, env, last, "the end of a `for` region")?;
    if first.abs_diff(end) as usize >= limits::STATES {
        let message = format!("this makes more than {} copies of the region", limits::STATES);
        let help = "for a crowd, create instances of the chart";
        return cx.halt(Diagnostic::error("limit", message, span.to(last.span)).help(help));
    }
    Some((first, end))
}

/// `head` gives the region its name and kind, and `written` its content.
fn plan_copy<'a>(
    cx: &mut Context<'a>,
    [head, written]: [&'a ast::Region; 2],
    name: &str,
    scope: ScopeId,
    plan: &mut Plan<'a>,
) -> Option<()> {
    let parent = cx.scopes[scope].state;
    let planned = match &written.content {
        Content::Dataflow { equations, once } => Planned::Dataflow { name: name.to_owned(), equations, once: *once },
        Content::States(states) if !states.is_empty() => {
            let id = add_region(cx, parent, name, head.span);
            head.name.iter().for_each(|name| cx.recorder.saved(name.span));
            cx.spend(head.label.iter().chain(&head.former_names).map(|text| 1 + (text.len() >> 4)).sum());
            let declarations = declaration_texts(cx, &written.members);
            let (outline, facts) = (&mut cx.outline.regions[id.index()], &mut cx.tables.regions[id.index()]);
            (outline.label, outline.declarations) = (head.label.clone(), declarations);
            outline.former_names = of_element(name, &head.former_names);
            outline.is_tree = written.is_tree;
            outline.is_final = [head.kind, written.kind].contains(&RegionKind::Final);
            facts.span = head.name.as_ref().map_or(head.span, |name| name.span);
            facts.ending = match &states[..] {
                _ if outline.is_final => Ending::Ignored,
                _ if [head.kind, written.kind].contains(&RegionKind::Abort) => Ending::Decisive,
                [only] if only.is_hidden && !only.is_wrapper && !only.body.regions.is_empty() => Ending::WithItsState,
                _ => Ending::Awaited,
            };
            Planned::Control { id, states, siblings: add_states(cx, id, scope, states)? }
        }
        _ => return Some(()),
    };
    cx.state(parent).has_inside = true;
    plan.regions.push((planned, scope));
    Some(())
}

/// `items` are those of a state without an inside.
fn stays(stay: ast::Stay, items: &[Item]) -> bool {
    let is_ongoing = |item: &Item| {
        matches!(
            item,
            Item::Action(_, Action::Rate(_) | Action::Effects { moment: Moment::During | Moment::ImmediateDuring, .. })
        )
    };
    stay == ast::Stay::Always || (stay == ast::Stay::WithDuringAction && items.iter().any(is_ongoing))
}

fn fill_region<'a>(
    cx: &mut Context<'a>,
    scope: ScopeId,
    region: RegionId,
    states: &'a [ast::State],
    siblings: &Siblings,
) {
    cx.items.push(Item::Branch(region));
    for (id, state) in cx.outline.regions[region.index()].states.clone().into_iter().zip(states) {
        let env = Env::default().within(scope).at(id, SiteKind::Declaration);
        // A state's transitions see its own variables, but not those of a chart that it references.
        let own_scope = cx.nested(state.name.span, |cx| {
            let opened = open_state(cx, env, state)?;
            let own_scope = opened.layers.last().filter(|_| state.reference.is_none()).map(|layer| layer.scope);
            let own = env.within(own_scope.unwrap_or(scope));
            let has_task = state.task.as_ref().map_or(Some(()), |run| task(cx, own, run));
            let first_item = cx.items.len();
            fill_state(cx, id, opened);
            cx.state(id).keeps_running = !cx.state(id).has_inside && stays(state.stay, &cx.items[first_item..]);
            state.cooldown.as_ref().and_then(|clause| cooldown(cx, own, clause));
            cx.state(id).is_broken |= has_task.is_none();
            Some(own_scope)
        });
        // Its inside is unknown, so a join from it is no second error.
        cx.state(id).is_broken |= own_scope.is_none();
        transitions(cx, env.within(own_scope.flatten().unwrap_or(scope)), state, (siblings, scope));
    }
}
