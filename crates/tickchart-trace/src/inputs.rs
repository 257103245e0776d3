//! Gives an instance the `set` and `send` of a tick.

use tickchart::{Chart, Instance, SignalId};

use crate::Position;
use crate::error::{Mistake, excerpt};
use crate::node::Node;
use crate::values::array_length;

/// Writes the input `name`, which is spelt at `at`.
pub(crate) fn set(chart: &mut Chart, instance: Instance, name: &str, at: Position, node: &Node) -> Result<(), Mistake> {
    if let Some(length) = array_length(chart, name) {
        let mut elements = node.as_array(length).map_err(about(name))?.iter().enumerate();
        return elements.try_for_each(|(index, item)| set(chart, instance, &format!("{name}[{index}]"), at, item));
    }
    let var = chart.find_var(name).map_err(at.refusal())?;
    let ty = chart.var_type(var).map_err(at.refusal())?;
    let value = node.as_value(ty, chart.enumerations()).map_err(about(name))?;
    chart.set(instance, var, value).map_err(at.refusal())
}

pub(crate) fn send(chart: &mut Chart, instance: Instance, node: &Node) -> Result<(), Mistake> {
    let (name, data) = node.as_named("data")?;
    let id = find_signal(chart, name)?;
    let signal = &chart.signals()[id.index()];
    let given = data.map(|data| data.as_payload(&signal.parameters)).transpose().map_err(about(&signal.name))?;
    let mut payload = Vec::new();
    for (index, parameter) in signal.parameters.iter().enumerate() {
        let Some(argument) = given.as_ref().and_then(|given| given[index]) else {
            let missing =
                if parameter.name.is_empty() { "its value".to_owned() } else { format!("`{}`", parameter.name) };
            return Err(node.at.mistake(format!("`{}` needs {missing} in \"data\"", signal.name)));
        };
        payload.extend(argument.as_argument(parameter, chart.enumerations()).map_err(about(&signal.name))?);
    }
    chart.send(instance, id, &payload).map_err(node.at.refusal())
}

pub(crate) fn find_signal(chart: &Chart, name: &Node) -> Result<SignalId, Mistake> {
    chart.find_signal(name.as_text("a signal's name")?).map_err(name.at.refusal())
}

/// Says what a wrong value was meant for.
pub(crate) fn about(name: &str) -> impl Fn(Mistake) -> Mistake {
    move |mistake| mistake.at.mistake(format!("`{}`: {}", excerpt(name), mistake.cause))
}
