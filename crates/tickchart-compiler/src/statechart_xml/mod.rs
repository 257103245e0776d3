//! The front end for statechart XML.
//!
//! [`tree`] reads the elements and [`names`] resolves their targets. [`routes`] follows each target through
//! pseudo-states and initial states, [`select`] writes the code that picks the transitions of a step, and [`fire`]
//! the code that takes them.

mod fire;
mod interface;
mod names;
mod routes;
mod select;
mod tree;

use tickchart_program::{Block, Expr, FaultKind, Phase, Program, StateId, Stmt, Type};

use crate::draft::{Draft, branch, set, switch, when};
use crate::report::Report;
use crate::suggest::listing;
use crate::xml::{Element, FORMER_NAME_SYNTAX};
use crate::{Diagnostic, Options, Sources};
use fire::Firing;
use interface::Interface;
use routes::{Context, Route, Routes};
use tree::{ROOT, Tree};

/// It recurses, so call it on the deep stack.
pub fn compile(root: &Element, sources: &Sources, options: &Options, report: &mut Report) -> Option<Program> {
    let tree = Tree::read(root, report)?;
    let mut draft = Draft::new(root.span.file, sources, FORMER_NAME_SYNTAX);
    let interface = Interface::declare(&tree, &mut draft, report);
    let mut routes = Routes::new(&tree, &interface, &mut draft);
    let first = routes.follow(ROOT, Context::CHART, &mut draft).map_err(|error| report.push(error)).ok()?;
    draft.await_on_entry(routes.guards());
    let blocked = (!first.is_always_open()).then(|| blocked_start(&tree, &routes, &first, &mut draft, report));
    let selection = select::select(&tree, &interface, &mut routes, &mut draft, report);
    let selection = selection.map_err(|error| report.push(error)).ok()?;

    let changed = draft.builder.temporary(Type::Bool);
    let mut firing = Firing::new(&tree, &interface, &routes, &selection, &mut draft);
    let (arrive, fire) = (firing.start(&first), firing.step(changed));
    let start = branch(first.is_open.clone(), arrive, blocked.into_iter().collect());

    let prepare = draft.shared("prepare", StateId::ROOT, [interface.take_own_events(), routes.tests()].concat());
    let discard = draft.shared("drop the events of", StateId::ROOT, interface.discard_sent_events());
    let start = [prepare.clone(), start, interface.discard_own_events()].concat();
    let start = draft.shared("start", StateId::ROOT, start);
    let step = [vec![set(changed, false)], prepare, selection.code.clone(), fire].concat();
    let step = draft.shared("step", StateId::ROOT, step);
    let again = when(Expr::Read(changed), [discard.clone(), step.clone()].concat());
    let steps: Block = step.into_iter().chain((1..options.steps_per_tick()).flat_map(|_| again.clone())).collect();
    let tick = switch(draft.phase(), [(Phase::Reset as i32, start.clone()), (Phase::Running as i32, steps)]);
    draft.finish(start, [tick, discard].concat(), report)
}

/// The fault for a first tick that finds no way in. `routes` must have followed only the route `first`.
fn blocked_start(tree: &Tree, routes: &Routes<'_>, first: &Route, draft: &mut Draft<'_>, report: &mut Report) -> Stmt {
    let closable = routes.closable_pseudo_states();
    let names = listing(closable.iter().map(|node| tree.nodes[*node].id.text.as_str()));
    let message = format!("`{}` cannot start: no way is open through {names}", tree.name(ROOT));
    let span = tree.nodes[closable.first().copied().unwrap_or(ROOT)].id.span;
    if first.is_open == Expr::bool(false) {
        let help = "give the pseudo-state a transition to a state";
        report.push(Diagnostic::warning("initial-state", &message, span).help(help));
    }
    Stmt::Fault(draft.fault(FaultKind::DeadEnd, message, span))
}
