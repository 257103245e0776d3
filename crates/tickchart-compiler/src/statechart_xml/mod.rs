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

use crate::draft::{Draft, branch, brief, set, switch, when};
use crate::report::Report;
use crate::xml::Element;
use crate::{Options, Sources};
use fire::Firing;
use interface::Interface;
use routes::{Context, Routes};
use tree::{ROOT, Tree};

/// It recurses, so call it on the deep stack.
pub fn compile(root: &Element, sources: &Sources, options: &Options, report: &mut Report) -> Option<Program> {
    let tree = Tree::read(root, report)?;
    let mut draft = Draft::new(root.span.file, sources);
    let interface = Interface::declare(&tree, &mut draft, report);
    let mut routes = Routes::new(&tree, &interface, &mut draft);
    let selected = routes
        .follow(ROOT, Context::CHART, &mut draft)
        .and_then(|first| Ok((first, select::select(&tree, &interface, &mut routes, &mut draft, report)?)));
    let (first, selection) = selected.map_err(|error| report.push(error)).ok()?;

    let changed = draft.builder.temporary(Type::Bool);
    let mut firing = Firing::new(&tree, &interface, &routes, &selection, &mut draft);
    let (arrive, fire) = (firing.start(&first), firing.step(changed));
    let name = brief(&tree.nodes[ROOT].id.text);
    let message = format!("`{name}` cannot start: each way through its pseudo-states is closed");
    let start = if first.is_open == Expr::bool(true) {
        arrive
    } else {
        let blocked = draft.fault(FaultKind::DeadEnd, message, tree.nodes[ROOT].id.span);
        branch(first.is_open.clone(), arrive, vec![Stmt::Fault(blocked)])
    };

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
