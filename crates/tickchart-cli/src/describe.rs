//! `tickchart describe`.

use std::path::PathBuf;

use serde_json::{Value as Json, json};
use tickchart::program::{
    Enumeration, Function, FunctionKind, Location, Parameter, Precision, Signal, State, Variable,
};
use tickchart::{Chart, Instance, LoadOptions, ValueType, VariableKind, type_name};
use tickchart_trace::variable_to_json;

use crate::failure::{Outcome, print};
use crate::load::Compiling;

/// Print a chart's variables, signals, enums, functions and states as JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tickchart describe door.sctx")]
pub struct Describe {
    /// A source file or a .tick file
    file: PathBuf,
    #[command(flatten)]
    compiling: Compiling,
}

impl Describe {
    pub fn execute(self) -> Outcome {
        let mut chart = Chart::from_program(self.compiling.program(&self.file)?, &LoadOptions::default())?;
        let fresh = chart.create()?;
        print(format_args!("{:#}", Description { chart: &chart, fresh }.to_json()?))
    }
}

/// One object with the members of all.
pub fn merged<const N: usize>(objects: [Json; N]) -> Json {
    let members = |object| if let Json::Object(members) = object { Some(members) } else { None };
    objects.into_iter().filter_map(members).flatten().collect()
}

pub fn place(file: &str, location: Location) -> Json {
    json!({"file": file, "line": location.line, "column": location.column})
}

struct Description<'a> {
    chart: &'a Chart,
    /// It has the default values.
    fresh: Instance,
}

impl Description<'_> {
    fn to_json(&self) -> Outcome<Json> {
        let chart = self.chart;
        let enumeration = |Enumeration { name, values, .. }: &Enumeration| json!({"name": name, "values": values});
        Ok(json!({
            "name": chart.name(),
            "single_precision": chart.program().precision == Precision::Single,
            "files": chart.program().outline.files,
            "variables": chart.variables().iter().map(|variable| self.variable(variable)).collect::<Outcome<Json>>()?,
            "signals": chart.signals().iter().map(|signal| self.signal(signal)).collect::<Json>(),
            "enums": chart.enumerations().iter().map(enumeration).collect::<Json>(),
            "functions": chart.functions().iter().map(|function| self.function(function)).collect::<Json>(),
            "states": chart.states().map(|(_, state)| self.state(state)).collect::<Json>(),
        }))
    }

    fn place(&self, location: Location) -> Json {
        place(&self.chart.program().outline.files[location.file.index()], location)
    }

    fn ty(&self, ty: ValueType) -> Json {
        match ty {
            ValueType::Enum(id) => json!({"type": type_name(ty), "enum": self.chart.enumerations()[id.index()].name}),
            _ => json!({"type": type_name(ty)}),
        }
    }

    fn variable(&self, variable: &Variable) -> Outcome<Json> {
        let kind = match variable.kind {
            VariableKind::Data => "data",
            VariableKind::Parameter => "parameter",
            VariableKind::Clock => "clock",
            VariableKind::Signal => "signal",
            VariableKind::Payload => "payload",
            VariableKind::DeltaTime => "delta_time",
        };
        let details = json!({
            "shape": variable.shape,
            "kind": kind,
            "is_input": variable.inbox.is_some() && variable.kind != VariableKind::DeltaTime,
            "is_output": variable.is_output,
            "default": variable_to_json(self.chart, self.fresh, &variable.name)?,
            "range": variable.range.map(|(least, greatest)| [least, greatest].map(|end| tickchart_trace::value_to_json(end.into()))),
            "doc": variable.doc,
        });
        Ok(merged([json!({"name": variable.name}), self.ty(variable.ty), details, self.place(variable.location)]))
    }

    fn parameters(&self, parameters: &[Parameter]) -> Json {
        let parameter = |Parameter { name, ty, length, by_reference }: &Parameter| {
            merged([json!({"name": name}), self.ty(*ty), json!({"length": length, "by_reference": by_reference})])
        };
        parameters.iter().map(parameter).collect()
    }

    fn signal(&self, signal: &Signal) -> Json {
        let details = json!({
            "name": signal.name,
            "parameters": self.parameters(&signal.parameters),
            "is_input": signal.send.is_some(),
            "is_output": signal.is_output,
            "doc": signal.doc,
        });
        merged([details, self.place(signal.location)])
    }

    fn function(&self, function: &Function) -> Json {
        let kind = match function.kind {
            FunctionKind::Query => "query",
            FunctionKind::Command => "command",
            FunctionKind::Either => "either",
        };
        json!({
            "name": function.name,
            "kind": kind,
            "parameters": self.parameters(&function.parameters),
            "result": function.result.map(|ty| self.ty(ty)),
        })
    }

    fn state(&self, state: &State) -> Json {
        let outline = &self.chart.program().outline;
        let region = |state: &State| state.parent.map(|id| &outline.regions[id.index()]);
        let mut ancestors =
            std::iter::successors(Some(state), |state| Some(&outline.states[region(state)?.parent.index()]));
        let parent = ancestors.by_ref().skip(1).find(|state| !state.is_hidden).filter(|state| state.parent.is_some());
        let details = json!({
            "name": state.name,
            "path": state.path,
            "key": state.key,
            "parent": parent.map(|parent| &parent.key),
            "region": region(state).map(|region| &region.name),
            "is_initial": region(state).is_some_and(|region| outline.states[region.initial.index()].key == state.key),
            "is_final": state.is_final,
            "is_connector": state.is_connector,
        });
        merged([details, self.place(state.location)])
    }
}
