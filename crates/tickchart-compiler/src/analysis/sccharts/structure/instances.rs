//! `ref Chart name`: a copy of a chart that runs beside the regions of the state that declares it.

use std::rc::Rc;

use tickchart_program::{History, Identity, Owner, RegionId, StateId, TransitionKind};

use super::bindings::bind;
use super::captions::binding_texts;
use super::references::{Opened, chart_sources, formals, open};
use super::regions::fill_state;
use super::states::{add_region, add_state};
use crate::Diagnostic;
use crate::analysis::sccharts::ast::{Chart, Deferral, Name, StateFlags};
use crate::analysis::sccharts::chart::{Ending, Item, Transition};
use crate::analysis::sccharts::context::{Context, Env};
use crate::analysis::sccharts::declarations::identities::element_inside;
use crate::analysis::sccharts::declarations::types::shape;
use crate::analysis::sccharts::declarations::{Declared, Destination, Formals, Pending, each_element};
use crate::analysis::sccharts::scopes::Meaning;
use crate::depth::Bounded;

/// An instance whose members are declared.
pub struct Instance<'a> {
    region: RegionId,
    state: StateId,
    opened: Opened<'a>,
    restarts: bool,
}

pub fn instances<'a>(
    cx: &mut Context<'a>,
    env: Env,
    declared: Declared<'a>,
    chart: &'a Chart,
    into: &Destination<'a>,
    pending: &mut Pending<'a>,
) -> Option<Meaning<'a>> {
    let (variable, span) = (declared.variable, declared.name().span);
    if let Some(initial) = &variable.initial {
        let diagnostic = Diagnostic::error("type", "an instance of a chart has no initialiser", initial.span);
        return cx.fail(diagnostic.help("bind its inputs in parentheses, or feed them with equations"));
    }
    let (shape, sources) = (shape(cx, env, variable)?, chart_sources(cx, env.scope, chart, span)?);
    let (interface, user) = (formals(&sources), cx.scopes[env.scope].users.as_ref()?.chart);
    // A chart without inputs and outputs is a class: its fields belong to the state that declares it.
    let is_class = interface.is_empty();
    let is_fed = !is_class && variable.bindings.is_empty() && user.wired.contains(&variable.name.text);
    let formals = match is_fed {
        true => Formals::Fed(into.owner),
        false => {
            Formals::Bound(Rc::new(bind(cx, env, &Name { span, ..chart.name.clone() }, &interface, &variable.bindings)))
        }
    };
    let has_behaviour = sources.iter().any(|source| !source.body.actions.is_empty() || !source.body.regions.is_empty());

    each_element(cx, &variable.name.text, &shape, span, &mut |cx, name| {
        let own = (has_behaviour || !is_class).then(|| add_instance_state(cx, into.owner, name, declared, chart));
        let state = own.map_or(into.owner, |(_, state)| state);
        let inside = Destination {
            owner: if is_class { into.owner } else { state },
            scope: cx.new_scope(None, state, chart.body.extent),
            key: into.key.followed_by(&format!("{name}.")),
            identity: element_inside(&into.identity, name, &declared.former_names()),
            exposed: into.exposed.as_ref().filter(|_| is_class).map(|outer| format!("{outer}{name}.")),
            formals: formals.clone(),
        };
        let mut opened = open(cx, env, sources.clone(), inside);
        let meaning = Meaning::Record(opened.scope, opened.pending.inputs.as_slice().into());
        if is_class {
            pending.initialisers.append(&mut opened.pending.initialisers);
        }
        match own {
            Some((region, state)) => pending.instances.push(Instance { region, state, opened, restarts: is_fed }),
            None => pending.instances.append(&mut opened.pending.instances),
        }
        Some(meaning)
    })
}

/// The region of the instance `name`, and the one state in it.
fn add_instance_state(
    cx: &mut Context,
    parent: StateId,
    name: &str,
    declared: Declared,
    chart: &Chart,
) -> (RegionId, StateId) {
    let span = declared.name().span;
    let region = add_region(cx, parent, name, span);
    let state = add_state(cx, region, &Name { text: name.to_owned(), span }, StateFlags::default(), false);
    let former_names =
        element_inside(&Identity::new(Owner::State(state), ""), name, &declared.former_names()).former_names;
    let bindings = binding_texts(cx, &declared.variable.bindings);
    let home = &mut cx.outline.regions[region.index()];
    (home.former_names, home.is_instance) = (former_names.clone(), true);
    let outline = &mut cx.outline.states[state.index()];
    (outline.former_names, outline.reference, outline.bindings) =
        (former_names, Some(chart.name.text.clone()), bindings);
    (region, state)
}

pub fn fill_instance<'a>(
    cx: &mut Context<'a>,
    Instance { region, state, opened, restarts }: Instance<'a>,
) -> Option<()> {
    let (parent, span) = (cx.outline.parent(state)?, cx.state(state).span);
    cx.items.push(Item::Branch(region));
    cx.nested(span, |cx| {
        fill_state(cx, state, opened);
        Some(())
    })?;
    let outline = &mut cx.outline.states[state.index()];
    outline.is_hidden = outline.regions.is_empty();

    let has_inside = cx.state(state).has_inside;
    cx.state(parent).has_inside |= has_inside;
    cx.tables.regions[region.index()].ending = match (has_inside, restarts) {
        (false, _) => Ending::Ignored,
        (true, false) => Ending::WithItsState,
        (true, true) => Ending::Awaited,
    };
    if has_inside && restarts && !cx.state(state).has_endless_dataflow {
        // A fed instance that has terminated starts again in the next tick.
        let resting = add_state(cx, region, &Name { text: "#resting".to_owned(), span }, StateFlags::default(), true);
        for (source, target, kind) in [(state, resting, TransitionKind::Join), (resting, state, TransitionKind::Go)] {
            cx.items.push(Item::Transition(Box::new(Transition {
                id: None,
                span,
                source,
                target,
                kind,
                is_immediate: kind == TransitionKind::Join,
                condition: None,
                count: None,
                effects: Vec::new(),
                history: History::None,
                deferral: Deferral::None,
            })));
        }
    }
    Some(())
}
