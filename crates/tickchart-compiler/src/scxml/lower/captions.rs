//! Short texts for diagrams and debuggers.

use crate::Sources;
use crate::draft::brief;
use crate::scxml::expression::{Expression, written};
use crate::scxml::model::{Action, Chart, Delay, Destination, Transition};

pub fn of_expression(expression: &Expression, sources: &Sources) -> String {
    brief(&written(sources, expression.span))
}

fn of_name(name: &Expression, sources: &Sources) -> String {
    name.literal().map_or_else(|| of_expression(name, sources), brief)
}

pub fn of_events(transition: &Transition, sources: &Sources) -> Option<String> {
    (!transition.descriptors.is_empty()).then(|| brief(&written(sources, transition.event_span)))
}

pub fn of_trigger(transition: &Transition, sources: &Sources) -> String {
    let events = of_events(transition, sources);
    let condition = transition.condition.as_ref().map(|it| format!("[{}]", of_expression(it, sources)));
    events.into_iter().chain(condition).collect::<Vec<_>>().join(" ")
}

pub fn of_actions(chart: &Chart, actions: &[Action], sources: &Sources) -> String {
    brief(&actions.iter().map(|action| of_action(chart, action, sources)).collect::<Vec<_>>().join("; "))
}

fn of_action(chart: &Chart, action: &Action, sources: &Sources) -> String {
    match action {
        Action::Assign(data, value) => {
            format!("{} = {}", brief(&chart.data[*data].name), of_expression(value, sources))
        }
        Action::Cancel(id) => format!("cancel {}", of_name(id, sources)),
        Action::Log(label, value) => {
            let parts = label.iter().map(|it| brief(it)).chain(value.iter().map(|it| of_expression(it, sources)));
            format!("log({})", parts.collect::<Vec<_>>().join(", "))
        }
        Action::If(branches) => {
            let shown = branches.iter().map(|(condition, actions)| {
                let test = condition.as_ref().map(|it| format!("if {} ", of_expression(it, sources)));
                format!("{}{{ {} }}", test.unwrap_or_default(), of_actions(chart, actions, sources))
            });
            shown.collect::<Vec<_>>().join(" else ")
        }
        Action::Send(send) => {
            let event = of_name(&send.event, sources);
            match (send.destination, &send.delay) {
                (Destination::Internal, _) => format!("raise {event}"),
                (Destination::Host, _) => format!("emit {event}"),
                (_, None) => format!("send {event}"),
                (_, Some(Delay::Seconds(seconds))) => format!("send {event} after {}s", *seconds as f32),
                (_, Some(Delay::Computed(delay))) => format!("send {event} after {}", of_expression(delay, sources)),
            }
        }
    }
}

pub fn of_state(chart: &Chart, state: usize, sources: &Sources) -> Vec<String> {
    let state = &chart.states[state];
    let lists = [("entry", &state.on_entry), ("exit", &state.on_exit)].into_iter();
    let lines = lists.flat_map(|(when, actions)| actions.iter().map(move |action| (when, action)));
    lines.map(|(when, action)| format!("{when} / {}", brief(&of_action(chart, action, sources)))).collect()
}

pub fn of_data(chart: &Chart, state: usize, sources: &Sources) -> Vec<String> {
    let shown = chart.states[state].data.iter().map(|data| &chart.data[*data]).map(|data| match &data.value {
        Some(value) => format!("{} = {}", brief(&data.name), of_expression(value, sources)),
        None => brief(&data.name),
    });
    shown.collect()
}
