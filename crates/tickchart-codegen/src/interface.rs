//! What a host sees of a chart, in no particular language. Names are as the chart has them.

use std::collections::{HashMap, HashSet};

use tickchart::program::{self, Enumeration, VariableKind};

use crate::{Case, FunctionKind, MARKER, Parameter, Program, ValueType};

/// A chart's interface.
#[derive(Clone, Debug)]
pub struct Interface<'a> {
    /// The whole chart, for a language that needs more than its interface.
    pub program: &'a Program,
    /// The chart's name.
    pub name: &'a str,
    /// The name of the class to write, an ASCII identifier: `ElevatorChart`, unless the user chose another.
    pub class_name: String,
    /// The name of the chart's main file, without its folder.
    pub file_name: &'a str,
    /// The inputs and outputs, without the variables that stand for signals.
    pub variables: Vec<Variable<'a>>,
    /// The input and output signals.
    pub signals: Vec<Signal<'a>>,
    /// The states in which an instance can rest, each before those inside it.
    pub states: Vec<State<'a>>,
    /// The enums; [`ValueType::Enum`] indexes them.
    pub enums: &'a [Enum],
    /// What the chart calls. A name occurs once for each signature that the values of a call can tell apart.
    pub functions: Vec<Function<'a>>,
}

/// Names for the ints from 0 up.
pub type Enum = Enumeration;

/// An input, an output or both.
#[derive(Clone, Debug)]
pub struct Variable<'a> {
    /// What `tickchart_find_var` takes. An element is this with `[i][j]` at its end.
    pub name: &'a str,
    /// Its type, or that of each element.
    pub ty: ValueType,
    /// An array's dimensions, the last varying fastest; empty for a single value.
    pub shape: &'a [u32],
    /// Whether the host can write it. The host can read every variable.
    pub is_input: bool,
    /// Whether its changes are reported.
    pub is_output: bool,
    /// Whether it is an input for designers.
    pub is_parameter: bool,
    /// The least and greatest value that it may be given.
    pub range: Option<(f64, f64)>,
    /// Its documentation comment.
    pub doc: &'a str,
}

/// A signal.
#[derive(Clone, Debug)]
pub struct Signal<'a> {
    /// What `tickchart_find_signal` takes.
    pub name: &'a str,
    /// Its payload.
    pub parameters: &'a [Parameter],
    /// Whether the host can send it.
    pub is_input: bool,
    /// Whether the chart emits it.
    pub is_output: bool,
    /// Its documentation comment.
    pub doc: &'a str,
}

/// A state.
#[derive(Clone, Debug)]
pub struct State<'a> {
    /// What `tickchart_find_state` takes: its path, or its key where two share a path.
    pub name: &'a str,
    /// Its path, as events name it.
    pub path: &'a str,
    /// Its label, or "".
    pub doc: &'a str,
}

/// A function of the host, with one signature.
#[derive(Clone, Debug)]
pub struct Function<'a> {
    /// What `tickchart_bind` takes.
    pub name: &'a str,
    /// What it is given.
    pub parameters: &'a [Parameter],
    /// The result that the chart needs.
    pub result: Option<ValueType>,
    /// Whether the name must be bound, because the chart waits for an answer from one of its signatures. Otherwise
    /// its calls arrive as events.
    pub is_bound: bool,
}

impl<'a> Interface<'a> {
    /// The interface of a valid program.
    pub fn new(program: &'a Program) -> Self {
        let outline = &program.outline;
        let name = outline.states.first().map_or("", |root| &root.name);
        let stem = Case::Pascal.apply(name);
        let signals = outline.signals.iter().map(|signal| Signal {
            name: &signal.name,
            parameters: &signal.parameters,
            is_input: signal.send.is_some(),
            is_output: signal.is_output,
            doc: &signal.doc,
        });
        Self {
            program,
            name,
            class_name: if stem.ends_with("Chart") && stem != "Chart" { stem } else { format!("{stem}Chart") },
            file_name: outline.files.first().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or(name),
            variables: outline.variables.iter().filter_map(Variable::new).collect(),
            signals: signals.filter(|signal| signal.is_input || signal.is_output).collect(),
            states: states(program),
            enums: outline.declared_enumerations(),
            functions: functions(program),
        }
    }

    /// The first comment of each generated file.
    pub fn banner(&self) -> String {
        format!("{MARKER} from {}. Do not edit it; generate it again.", self.file_name)
    }

    /// What a wrapper relies on, as lines of text. Joined with line breaks, they go to `tickchart_check_interface`,
    /// which says what no longer fits. The first line is the format's version.
    pub fn requirements(&self) -> Vec<String> {
        tickchart::interface_lines(self.program)
    }
}

impl<'a> Variable<'a> {
    fn new(variable: &'a program::Variable) -> Option<Self> {
        tickchart::is_in_interface(variable).then(|| Self {
            name: &variable.name,
            ty: variable.ty,
            shape: &variable.shape,
            is_input: variable.inbox.is_some(),
            is_output: variable.is_output,
            is_parameter: variable.kind == VariableKind::Parameter,
            range: variable.range,
            doc: &variable.doc,
        })
    }

    /// How many values it holds: 1 unless it is an array.
    pub fn element_count(&self) -> usize {
        self.shape.iter().map(|length| *length as usize).product()
    }
}

impl Function<'_> {
    /// The type of each value of a call, with arrays spread out and enums as ints.
    pub fn argument_types(&self) -> Vec<ValueType> {
        let spread = |parameter: &Parameter| vec![without_enum(parameter.ty); parameter.length.unwrap_or(1) as usize];
        self.parameters.iter().flat_map(spread).collect()
    }
}

fn without_enum(ty: ValueType) -> ValueType {
    if let ValueType::Enum(_) = ty { ValueType::Int } else { ty }
}

fn states(program: &Program) -> Vec<State<'_>> {
    let named = tickchart::interface_states(program).into_iter();
    named.map(|(name, state)| State { name, path: &state.path, doc: state.label.as_deref().unwrap_or("") }).collect()
}

fn functions(program: &Program) -> Vec<Function<'_>> {
    let mut is_bound = HashMap::<&str, bool>::new();
    for function in &program.functions {
        *is_bound.entry(&function.name).or_default() |= function.kind == FunctionKind::Query
            || function.result.is_some()
            || function.parameters.iter().any(|parameter| parameter.by_reference);
    }
    let all = program.functions.iter().map(|function| Function {
        name: &function.name,
        parameters: &function.parameters,
        result: function.result,
        is_bound: is_bound.get(&*function.name) == Some(&true),
    });
    let mut seen = HashSet::new();
    all.filter(|function| seen.insert((function.name, function.argument_types(), function.result.map(without_enum))))
        .collect()
}
