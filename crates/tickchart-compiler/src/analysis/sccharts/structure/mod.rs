//! Makes the states, the regions and the transitions, with a copy of a chart for each use.

mod actions;
pub mod bindings;
mod captions;
mod double_steps;
pub mod instances;
pub mod paths;
pub mod properties;
pub mod property_names;
pub mod references;
mod regions;
mod states;
mod tasks;
mod transitions;

use tickchart_program::{State, StateId};

use super::context::Context;
use super::{ast, chart};

pub fn root<'a>(cx: &mut Context<'a>, chart: &'a ast::Chart) {
    let (name, former_names, label) = (chart.name.text.clone(), chart.former_names.clone(), chart.label.clone());
    cx.recorder.saved(chart.name.span);
    let location = cx.sources.location(chart.name.span);
    cx.outline.files = cx.sources.paths().map(str::to_owned).collect();
    cx.outline.former_name_syntax = "@Was \"{}\"".to_owned();
    let (path, clauses) = (name.clone(), chart.clauses.iter().map(|clause| cx.text(*clause)).collect());
    cx.outline.states.push(State { path, name, former_names, label, clauses, location, ..State::default() });
    cx.tables.states.push(chart::State { span: chart.name.span, ..chart::State::default() });
    if let Some(opened) = references::open_root(cx, chart) {
        regions::fill_state(cx, StateId::ROOT, opened);
    }
    // A test can name a state that is written further on, and needs the register of its region.
    let tests_inner_states = cx.paths.iter().any(|path| matches!(path.user, paths::PathUser::Test(_)));
    paths::finish(cx);
    if tests_inner_states {
        cx.items.sort_by_key(|item| !matches!(item, chart::Item::Region(_) | chart::Item::State(_)));
    }
    double_steps::warn(cx);
}
