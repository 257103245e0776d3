//! What a step got from the game and told it, in words.

use serde_json::Value as Json;
use tickchart::program::{Function, FunctionKind, Parameter, Signal};
use tickchart_trace::shown;

use crate::model::Model;

/// A send, whose `data` is spelt as in a trace.
pub fn received(model: &Model, name: &str, data: Option<&Json>) -> String {
    let parameters = model.find_signal(name).map_or(&[][..], |signal| &signal.parameters);
    let argument = |(at, parameter): (usize, &Parameter)| {
        let value = match (data?, parameters) {
            _ if parameter.name == Signal::NAME_PARAMETER => None,
            (Json::Null, _) => None,
            (Json::Object(fields), _) => fields.get(&parameter.name),
            (Json::Array(items), [only]) if items.len() > 1 || only.length.is_some() => data,
            (Json::Array(items), _) => items.get(at),
            _ => data.filter(|_| at == 0),
        };
        Some(shown(value?, parameter.ty, &model.outline().enumerations))
    };
    let arguments: Vec<_> = parameters.iter().enumerate().filter_map(argument).collect();
    if arguments.is_empty() { format!("got {name}") } else { format!("got {name}({})", arguments.join(", ")) }
}

/// Rewords the tasks and messages among `events`, which are a report's signals, then its calls, then its faults.
pub fn reworded(model: &Model, mut events: Vec<String>, expectation: &Json) -> Vec<String> {
    let items = |key: &str| expectation[key].as_array().map_or(&[][..], Vec::as_slice);
    for (event, call) in events.iter_mut().skip(items("signals").len()).zip(items("calls")) {
        if let Some(words) = in_words(model, call) {
            *event = words;
        }
    }
    events
}

fn in_words(model: &Model, call: &Json) -> Option<String> {
    let arguments = call["args"].as_array()?;
    let fits = |function: &&Function| call["name"] == function.name && function.parameters.len() == arguments.len();
    let Function { name, kind, parameters, .. } = model.program.functions.iter().find(fits)?;
    let mut values = arguments.iter().zip(parameters).map(|(it, of)| shown(it, of.ty, &model.outline().enumerations));
    let (first, rest) = (values.next()?, values.collect::<Vec<_>>().join(", "));
    match kind {
        FunctionKind::Task(_) => Some(format!("started {name}({rest}), ticket {first}")),
        FunctionKind::Cancel => Some(format!("cancelled {}, ticket {first}", name.strip_suffix(".cancel")?)),
        FunctionKind::Message { .. } => {
            let signal = name.strip_prefix(Function::MESSAGE)?;
            let payload = if rest.is_empty() { rest } else { format!("({rest})") };
            let receiver = if arguments[0] == 0 { "null".to_owned() } else { format!("entity {first}") };
            Some(format!("sent {signal}{payload} to {receiver}"))
        }
        FunctionKind::Query | FunctionKind::Command | FunctionKind::Either => None,
    }
}
