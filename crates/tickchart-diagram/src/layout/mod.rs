//! From an outline to a [`Diagram`]: plan the routes, measure from the inside out, then position from the outside in.

mod areas;
mod arrangement;
mod bundles;
mod captions;
mod control;
mod dataflow;
mod graph;
mod hints;
mod labels;
mod measure;
mod packing;
mod plan;
mod ports;
mod position;
mod tidy;
mod trees;

use std::collections::BTreeSet;

use tickchart_program::Outline;

use crate::{Diagram, DrawError, DrawOptions, Fold, MOST_ELEMENTS};
pub use arrangement::Arrangement;
use arrangement::Previous;
use graph::Engine;
use measure::Measures;
use plan::Plan;

pub fn lay_out(outline: &Outline, options: &DrawOptions, previous: &Arrangement) -> Result<Diagram, DrawError> {
    let (outline, engine, mut tangled) = (&*trees::as_written(outline), Engine::new(), BTreeSet::new());
    let nothing = Arrangement::default();
    let previous = Previous::new(outline, if previous.direction == options.direction { previous } else { &nothing });
    loop {
        let mut plan = Plan::new(outline, options);
        let elements = count_elements(outline, &plan);
        if elements > MOST_ELEMENTS {
            return Err(DrawError::TooLarge(elements));
        }
        plan.cut_routes(outline, &tangled, MOST_ELEMENTS);
        let measures = Measures::take(outline, options, &plan, &engine, &previous);
        if measures.tangled.is_empty() {
            return Ok(position::position(outline, options, &plan, measures));
        }
        // These regions get no lines in the next round, so they cannot fail again.
        tangled.extend(measures.tangled);
    }
}

fn count_elements(outline: &Outline, plan: &Plan) -> usize {
    let in_state = outline.states.iter().zip(&plan.folds).map(|(state, fold)| match fold {
        None => 0,
        Some(Fold::Expanded) => 1 + state.equations.iter().map(|equation| equation.terms.len()).sum::<usize>(),
        Some(_) => 1,
    });
    in_state.sum::<usize>() + plan.routes.len()
}
