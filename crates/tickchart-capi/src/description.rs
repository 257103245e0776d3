//! Fills in the structs of [`info`](crate::info) for a program.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::c_char;
use std::ptr;

use tickchart::program::{
    Enumeration, FaultSite, Function, FunctionKind, Location, Parameter, Precision, Signal, State, Transition, Variable,
};
use tickchart::{Backend, Chart, FaultKind, Instance, StateId, ValueType, VariableKind};

use crate::catalog::{Catalog, Ids};
use crate::info::*;
use crate::pointers::first;
use crate::status::Outcome;
use crate::value::{tickchart_value, type_code};

/// Each list has one entry for each of the program's table.
pub(crate) struct Description {
    pub chart: tickchart_chart_info,
    pub variables: HashMap<String, tickchart_var_info>,
    pub states: Vec<tickchart_state_info>,
    pub signals: Vec<tickchart_signal_info>,
    pub functions: Vec<tickchart_function_info>,
    pub enums: Vec<tickchart_enum_info>,
    pub transitions: Vec<tickchart_transition_info>,
    pub faults: Vec<tickchart_fault_info>,
    /// The vectors that the structs point into.
    _arrays: Vec<Box<dyn Any>>,
}

impl Description {
    pub fn new(chart: &Chart, catalog: &mut Catalog) -> Outcome<Self> {
        // The defaults come from a chart of their own, as one more instance here would shift the host's slots and seeds.
        let mut options = chart.options().clone();
        (options.backend, options.optimise) = (Backend::Scalar, false);
        let mut twin = Chart::from_program(chart.program().clone(), &options)?;
        let fresh = twin.create()?;

        let (program, outline) = (chart.program(), &chart.program().outline);
        let mut builder = Builder { chart, catalog, arrays: Vec::new() };
        let variable = |variable: &Variable| Ok((variable.name.clone(), builder.variable(variable, &twin, fresh)?));
        Ok(Self {
            variables: outline.variables.iter().map(variable).collect::<Outcome<_>>()?,
            chart: builder.whole(),
            states: builder.states(),
            signals: outline.signals.iter().map(|signal| builder.signal(signal)).collect(),
            functions: program.functions.iter().map(|function| builder.function(function)).collect(),
            enums: outline.declared_enumerations().iter().map(|enumeration| builder.enumeration(enumeration)).collect(),
            transitions: outline.transitions.iter().map(|transition| builder.transition(transition)).collect(),
            faults: program.faults.iter().map(|fault| builder.fault(fault)).collect(),
            _arrays: builder.arrays,
        })
    }
}

fn location(Location { file, line, column, .. }: Location) -> tickchart_location {
    tickchart_location { file: file.0, line, column }
}

struct Builder<'a> {
    chart: &'a Chart,
    catalog: &'a mut Catalog,
    arrays: Vec<Box<dyn Any>>,
}

impl Builder<'_> {
    fn text(&mut self, text: &str) -> *const c_char {
        self.catalog.strings.intern(text)
    }

    fn keep<T: 'static>(&mut self, array: Vec<T>) -> (*const T, usize) {
        let kept = (first(ptr::from_ref(&*array)), array.len());
        self.arrays.push(Box::new(array));
        kept
    }

    fn texts(&mut self, texts: &[String]) -> (*const *const c_char, usize) {
        let pointers = texts.iter().map(|text| self.text(text)).collect();
        self.keep(pointers)
    }

    fn ids(&mut self, table: fn(&Catalog) -> &Ids) -> (*const u32, usize) {
        self.keep(table(self.catalog).named.iter().map(|named| named.id).collect())
    }

    fn enum_id(&self, ty: ValueType) -> tickchart_enum {
        if let ValueType::Enum(id) = ty { self.catalog.enums.id(id.index()) } else { 0 }
    }

    /// 0 for the states that hosts do not see.
    fn state_id(&self, id: StateId) -> tickchart_state {
        if id != StateId::ROOT && self.chart.state(id).is_ok() { self.catalog.states.id(id.index()) } else { 0 }
    }

    fn whole(&mut self) -> tickchart_chart_info {
        let chart = self.chart;
        let (files, file_count) = self.texts(&chart.program().outline.files);
        let (vars, var_count) = self.keep(self.catalog.variables.iter().map(|named| named.id).collect());
        let (states, state_count) = self.keep(chart.states().map(|(id, _)| self.state_id(id)).collect());
        // A signal that a reload removed stays in the program, as neither input nor output.
        let signals = chart.signals().iter().zip(&self.catalog.signals.named);
        let signals = signals.filter(|(signal, _)| signal.send.is_some() || signal.is_output);
        let (signals, signal_count) = self.keep(signals.map(|(_, named)| named.id).collect());
        let (functions, function_count) = self.ids(|catalog| &catalog.functions);
        let (enums, enum_count) = self.ids(|catalog| &catalog.enums);
        let (transitions, transition_count) = self.ids(|catalog| &catalog.transitions);
        tickchart_chart_info {
            name: self.text(chart.name()),
            files,
            file_count,
            vars,
            var_count,
            states,
            state_count,
            signals,
            signal_count,
            functions,
            function_count,
            enums,
            enum_count,
            transitions,
            transition_count,
            float_size: if chart.program().precision == Precision::Single { 4 } else { 8 },
        }
    }

    fn variable(&mut self, variable: &Variable, twin: &Chart, fresh: Instance) -> Outcome<tickchart_var_info> {
        let elements = variable.shape.iter().fold(vec![variable.name.clone()], |rows, length| {
            rows.iter().flat_map(|row| (0..*length).map(move |index| format!("{row}[{index}]"))).collect()
        });
        let default =
            |name: &String| Ok(tickchart_value::new(twin.get(fresh, twin.find_var(name)?)?, |text| self.text(text)));
        let defaults = elements.iter().map(default).collect::<Outcome<_>>()?;
        let ((defaults, default_count), (shape, dimension_count)) =
            (self.keep(defaults), self.keep(variable.shape.clone()));
        let (minimum, maximum) = variable.range.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        let (former_names, former_name_count) = self.texts(&self.chart.program().former_names(variable));
        Ok(tickchart_var_info {
            former_names,
            former_name_count,
            minimum,
            maximum,
            name: self.text(&variable.name),
            doc: self.text(&variable.doc),
            shape,
            dimension_count,
            defaults,
            default_count,
            r#type: type_code(variable.ty),
            enumeration: self.enum_id(variable.ty),
            kind: match variable.kind {
                VariableKind::Data => TICKCHART_VAR_DATA,
                VariableKind::Parameter => TICKCHART_VAR_PARAMETER,
                VariableKind::Clock => TICKCHART_VAR_CLOCK,
                VariableKind::Signal => TICKCHART_VAR_SIGNAL,
                VariableKind::Payload => TICKCHART_VAR_PAYLOAD,
                VariableKind::DeltaTime => TICKCHART_VAR_DELTA_TIME,
            },
            is_input: (variable.inbox.is_some() && variable.kind != VariableKind::DeltaTime).into(),
            is_output: variable.is_output.into(),
            location: location(variable.location),
            reserved: 0,
        })
    }

    fn states(&mut self) -> Vec<tickchart_state_info> {
        let outline = &self.chart.program().outline;
        let mut infos: Vec<tickchart_state_info> = Vec::new();
        for (index, State { name, path, key, parent, is_final, is_connector, location: place, .. }) in
            outline.states.iter().enumerate()
        {
            let region = parent.map(|id| &outline.regions[id.index()]);
            let visible_parent = |parent: StateId| match self.state_id(parent) {
                0 => infos[parent.index()].parent,
                id => id,
            };
            let parent = region.map_or(0, |region| visible_parent(region.parent));
            infos.push(tickchart_state_info {
                name: self.text(name),
                path: self.text(path),
                key: self.text(key),
                region: self.text(region.map_or("", |region| &region.name)),
                parent,
                is_initial: region.is_some_and(|region| region.initial.index() == index).into(),
                is_final: (*is_final).into(),
                is_connector: (*is_connector).into(),
                reserved: 0,
                location: location(*place),
            });
        }
        infos
    }

    fn parameters(&mut self, parameters: &[Parameter]) -> (*const tickchart_parameter, usize) {
        let convert = |parameter: &Parameter| tickchart_parameter {
            name: self.text(&parameter.name),
            length: parameter.length.unwrap_or(0) as usize,
            r#type: type_code(parameter.ty),
            enumeration: self.enum_id(parameter.ty),
            by_reference: parameter.by_reference.into(),
            reserved: 0,
        };
        let converted = parameters.iter().map(convert).collect();
        self.keep(converted)
    }

    fn signal(&mut self, signal: &Signal) -> tickchart_signal_info {
        let (parameters, parameter_count) = self.parameters(&signal.parameters);
        tickchart_signal_info {
            name: self.text(&signal.name),
            doc: self.text(&signal.doc),
            parameters,
            parameter_count,
            is_input: signal.send.is_some().into(),
            is_output: signal.is_output.into(),
            location: location(signal.location),
        }
    }

    fn function(&mut self, function: &Function) -> tickchart_function_info {
        let (parameters, parameter_count) = self.parameters(&function.parameters);
        let (result, _) = self.parameters(function.result.map(|ty| Parameter::new("", ty)).as_slice());
        let kind = match function.kind {
            FunctionKind::Query => TICKCHART_FUNCTION_QUERY,
            FunctionKind::Command => TICKCHART_FUNCTION_COMMAND,
            FunctionKind::Either => TICKCHART_FUNCTION_EITHER,
        };
        tickchart_function_info {
            name: self.text(&function.name),
            parameters,
            parameter_count,
            result,
            kind,
            reserved: 0,
        }
    }

    fn enumeration(&mut self, enumeration: &Enumeration) -> tickchart_enum_info {
        let (values, value_count) = self.texts(&enumeration.values);
        let (numbers, names): (Vec<u32>, Vec<String>) = enumeration.former_names.iter().cloned().unzip();
        let ((former_names, former_name_count), (former_values, _)) = (self.texts(&names), self.keep(numbers));
        let name = self.text(&enumeration.name);
        tickchart_enum_info { name, values, value_count, former_names, former_values, former_name_count }
    }

    fn transition(&mut self, transition: &Transition) -> tickchart_transition_info {
        tickchart_transition_info {
            trigger: self.text(&transition.trigger),
            effects: self.text(&transition.effects),
            source: self.state_id(transition.source),
            target: self.state_id(transition.target),
            location: location(transition.location),
            reserved: 0,
        }
    }

    fn fault(&mut self, fault: &FaultSite) -> tickchart_fault_info {
        let kind = match fault.kind {
            FaultKind::DivisionByZero => TICKCHART_FAULT_DIVISION_BY_ZERO,
            FaultKind::IndexOutOfRange => TICKCHART_FAULT_INDEX_OUT_OF_RANGE,
            FaultKind::QueueFull => TICKCHART_FAULT_QUEUE_FULL,
            FaultKind::RunawayLoop => TICKCHART_FAULT_RUNAWAY_LOOP,
            FaultKind::DeadEnd => TICKCHART_FAULT_DEAD_END,
            FaultKind::ClockOverflow => TICKCHART_FAULT_CLOCK_OVERFLOW,
        };
        tickchart_fault_info { message: self.text(&fault.message), kind, location: location(fault.location) }
    }
}
