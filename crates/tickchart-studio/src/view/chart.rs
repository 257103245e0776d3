//! The tables of the chart, as JSON for the page.

use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};
use tickchart::interface::state_paths;
use tickchart::program::{Function, Outline, Parameter, Region, Signal, State, Task, Transition, Variable};
use tickchart::{ValueType, VariableKind, type_name};

use crate::model::{Model, Table};
use crate::picture::Picture;
use crate::session::Session;
use crate::{branches, tasks};

/// A variable with more numbers than this cannot be plotted.
const CELLS_PER_VARIABLE: usize = 16;
const MOST_COLUMNS: usize = 512;

fn type_to_json(ty: ValueType, shape: &[u32], outline: &Outline) -> Json {
    match ty {
        ValueType::Enum(id) => {
            json!({"name": "enum", "shape": shape, "values": outline.enumerations[id.index()].values})
        }
        _ => json!({"name": type_name(ty).to_lowercase(), "shape": shape, "values": []}),
    }
}

pub fn chart(model: &Model, session: &Session) -> Json {
    let outline = model.outline();
    let region = |it: &Region| {
        let size = it.states.iter().filter(|state| !is_implied(model.state(**state))).count();
        json!({"name": it.name, "parent": outline.written_state(it.parent), "size": size})
    };
    let mut queries: Vec<&Function> = model.program.functions.iter().filter(|it| it.result.is_some()).collect();
    queries.sort_by_key(|function| &function.name);
    queries.dedup_by_key(|function| function.name.clone());
    let query = |it: &Function| Some(json!({"name": it.name, "type": type_to_json(it.result?, &[], outline)}));
    let column = |(variable, name): (usize, String)| json!({"name": name, "variable": variable});
    let answers: FxHashSet<_> = outline.tasks.iter().flat_map(|it| [it.succeeded.index(), it.failed.index()]).collect();
    let inputs = outline.signals.iter().enumerate().filter(|(at, it)| it.send.is_some() && !answers.contains(at));
    let lengths: FxHashSet<_> = outline.variables.iter().filter_map(|it| model.length_of(it)).collect();
    let variables = outline.variables.iter().enumerate().map(|(at, it)| variable(it, model, lengths.contains(&at)));
    let identities = &model.identities;
    let states = outline.states.iter().zip(state_paths(outline));
    json!({
        "states": identified(states.map(|(it, path)| state(it, &path, &session.picture)), &identities.states),
        "regions": outline.regions.iter().map(region).collect::<Json>(),
        "transitions": identified(outline.transitions.iter().map(|it| transition(it, outline)), &identities.transitions),
        "variables": identified(variables, &identities.variables),
        "signals": inputs.map(|(_, it)| signal(it, outline)).collect::<Json>(),
        "tasks": outline.tasks.iter().map(|it| task(it, model)).collect::<Json>(),
        "queries": queries.into_iter().filter_map(query).collect::<Json>(),
        "columns": columns(outline).into_iter().map(column).collect::<Json>(),
    })
}

fn identified(entries: impl Iterator<Item = Json>, table: &Table) -> Json {
    let with_identity = |(position, mut entry): (usize, Json)| {
        entry["identity"] = json!(table.of(position));
        entry
    };
    entries.enumerate().map(with_identity).collect()
}

/// Whether it only stands for a clause or a shape.
fn is_implied(state: &State) -> bool {
    state.is_hidden && state.name.starts_with('#')
}

fn state(state: &State, path: &str, picture: &Picture) -> Json {
    let is_written = state.parent.is_some() && !state.is_hidden;
    json!({
        "name": state.name,
        "key": state.key,
        "path": path,
        "region": state.parent,
        "isReal": is_written && !state.is_connector,
        "isImplied": is_implied(state),
        "canFold": is_written && !(state.regions.is_empty() && state.equations.is_empty()),
        "isCollapsed": picture.collapsed.contains(&state.key),
        "location": state.location,
    })
}

fn transition(transition: &Transition, outline: &Outline) -> Json {
    json!({
        "source": outline.written_state(transition.source),
        "target": transition.target,
        "title": branches::title(outline, transition),
        "trigger": transition.trigger,
        "effects": transition.effects,
        "isImplied": transition.is_implied,
        "isInterruption": branches::is_interruption(outline, transition),
        "location": transition.location,
    })
}

fn task(task: &Task, model: &Model) -> Json {
    let outline = model.outline();
    let [succeeded, failed] = [task.succeeded, task.failed].map(|id| signal(&outline.signals[id.index()], outline));
    json!({"state": task.state, "name": tasks::name(model, task), "succeeded": succeeded, "failed": failed})
}

/// `is_length` says that it counts the elements of a list, whose own row shows that.
fn variable(variable: &Variable, model: &Model, is_length: bool) -> Json {
    let mut ty = type_to_json(variable.ty, &variable.shape, model.outline());
    ty["isList"] = model.length_of(variable).is_some().into();
    let is_input = variable.inbox.is_some();
    let role = match variable.kind {
        _ if is_length => "hidden",
        VariableKind::DeltaTime => "hidden",
        VariableKind::Signal | VariableKind::Payload if is_input && !variable.is_output => "hidden",
        VariableKind::Parameter if is_input => "parameter",
        VariableKind::Data | VariableKind::Clock | VariableKind::OwnEntity if is_input => "input",
        _ if variable.is_output => "output",
        _ => "local",
    };
    json!({
        "name": variable.name,
        "role": role,
        "isOutput": variable.is_output,
        "type": ty,
        "range": variable.range,
        "doc": variable.doc,
    })
}

fn signal(Signal { name, doc, parameters, .. }: &Signal, outline: &Outline) -> Json {
    let parameter =
        |it: &Parameter| json!({"name": it.name, "type": type_to_json(it.ty, it.length.as_slice(), outline)});
    json!({"name": name, "doc": doc, "parameters": parameters.iter().map(parameter).collect::<Json>()})
}

/// Each number that can be plotted: its variable and its name.
pub fn columns(outline: &Outline) -> Vec<(usize, String)> {
    let mut columns = Vec::new();
    for (index, variable) in outline.variables.iter().enumerate() {
        let cells = variable.shape.iter().fold(variable.ty.cells(), |all, size| all.saturating_mul(*size as usize));
        let is_number = !matches!(variable.ty, ValueType::String | ValueType::Entity);
        if !is_number || cells > CELLS_PER_VARIABLE || columns.len() + cells > MOST_COLUMNS {
            continue;
        }
        let mut names = vec![variable.name.clone()];
        for size in &variable.shape {
            names = names.iter().flat_map(|name| (0..*size).map(move |at| format!("{name}[{at}]"))).collect();
        }
        let components = if variable.ty.cells() == 1 { &[""] } else { &[".x", ".y", ".z"][..variable.ty.cells()] };
        columns.extend(names.iter().flat_map(|name| components.iter().map(move |end| (index, format!("{name}{end}")))));
    }
    columns
}
