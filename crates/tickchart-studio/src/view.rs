//! The session as JSON for the page. `page/types.js` has the same shapes.

mod chart;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickchart::Phase;
use tickchart_trace::shown;

use self::chart::{chart, columns};
use crate::frame::Frame;
use crate::game::Game;
use crate::model::Model;
use crate::run::Run;
use crate::session::Session;
use crate::{branches, log, tasks, why};

const ROWS_PER_VIEW: u64 = 4000;

/// What the page has already.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Known {
    pub revision: u64,
    chart_revision: u64,
    epoch: u64,
    /// The number after that of its last row.
    end: u64,
}

pub fn view(session: &Session, known: &Known) -> Json {
    let (run, number) = (session.run.as_ref(), session.shown());
    let (model, stop) = (run.map(Run::model), session.breakpoint_at(number));
    let states = model.iter().flat_map(|model| session.breakpoints.states(model).map(|id| &model.state(id).key));
    let transitions = model.iter().flat_map(|model| session.breakpoints.transitions(model));
    json!({
        "revision": session.revision,
        "chartRevision": session.chart_revision,
        "document": (known.chart_revision != session.chart_revision).then(|| document(session)),
        "frame": run.map(|run| frame(run.model(), run.history.get(number), number)),
        "history": run.map(|run| history(run, known)),
        "isAtEnd": session.cursor.is_none(),
        "breakpoints": states.collect::<Vec<_>>(),
        "transitionBreakpoints": transitions.collect::<Vec<_>>(),
        "stoppedAt": stop.as_ref().map(|stop| &stop.title),
        "stoppedBy": stop.as_ref().map(|stop| stop.identity),
        "tuned": run.map(|run| tuned(session, run)).unwrap_or_default(),
        "counterexample": run.and_then(counterexample),
        "game": session.game.as_ref().map(Game::to_json),
    })
}

fn tuned(session: &Session, run: &Run) -> Vec<Json> {
    let lacking = session.tuning.values(run.model(), Some(run.history.get(session.shown())));
    let entry = |(name, value): (String, Json)| json!({"name": name, "value": value, "isInFrame": !lacking.contains_key(&name)});
    session.tuning.values(run.model(), None).into_iter().map(entry).collect()
}

fn counterexample(run: &Run) -> Option<Json> {
    let it = run.counterexample.as_ref()?;
    let moment = |frame: u64| json!({"frame": frame, "tick": run.history.get(frame).ticks.saturating_sub(1)});
    let is_edited = !std::ptr::eq(&*run.history.get(it.end).model, &**run.model());
    (it.loop_start.unwrap_or(it.end) >= run.history.first()).then(|| {
        json!({
            "property": it.property,
            "loopStart": it.loop_start.map(moment),
            "end": moment(it.end),
            "isOutdated": it.is_outdated || is_edited,
        })
    })
}

fn document(session: &Session) -> Json {
    let files = session.source.files.iter().map(|(path, text)| json!({"path": path, "text": text}));
    json!({
        "files": files.collect::<Json>(),
        "problems": session.source.problems,
        "deltaTime": session.step_time,
        "svg": session.picture.svg,
        "pictureFailure": session.picture.failure,
        "chart": session.run.as_ref().map(|run| chart(run.model(), session)),
    })
}

fn push_numbers(value: &Json, numbers: &mut Vec<Json>) {
    match value {
        Json::Array(items) => items.iter().for_each(|item| push_numbers(item, numbers)),
        Json::Bool(truth) => numbers.push(u8::from(*truth).into()),
        Json::Number(_) => numbers.push(value.clone()),
        _ => numbers.push(Json::Null),
    }
}

fn history(run: &Run, known: &Known) -> Json {
    let (history, model) = (&run.history, run.model());
    let end = history.last() + 1;
    let from = if known.epoch == history.epoch() { known.end.clamp(history.first(), end) } else { history.first() };
    let columns = columns(model.outline());
    let row = |frame: &Frame| {
        let mut numbers = Vec::new();
        for cells in columns.chunk_by(|a, b| a.0 == b.0) {
            let length = numbers.len() + cells.len();
            frame.value_for(model, cells[0].0).inspect(|value| push_numbers(value, &mut numbers));
            numbers.resize(length, Json::Null);
        }
        json!({
            "cause": frame.cause,
            "active": frame.states_for(model, &frame.active),
            "numbers": numbers,
            "isOdd": frame.has_fault || frame.remark.is_some(),
            "hasMoved": !frame.taken.is_empty(),
        })
    };
    let rows: Json = (from..end.min(from + ROWS_PER_VIEW)).map(|number| row(history.get(number))).collect();
    json!({"epoch": history.epoch(), "first": history.first(), "end": end, "from": from, "rows": rows})
}

/// In the ids of `model`, which may be a later version than the frame's own.
fn frame(model: &Model, frame: &Frame, number: u64) -> Json {
    let (outline, is_old) = (model.outline(), !std::ptr::eq(model, &*frame.model));
    let values: Vec<_> = (0..outline.variables.len()).map(|variable| frame.value_for(model, variable)).collect();
    let texts = values.iter().zip(&outline.variables);
    let texts =
        texts.map(|(value, variable)| value.as_ref().map(|value| shown(value, variable.ty, &outline.enumerations)));
    let sent = frame.step.sends().map(|(name, data)| log::received(&frame.model, name, data.as_ref()));
    let present = |id| model.transition_from(&frame.model, id);
    let explanations = why::explain(frame);
    let standings = branches::standings(frame, &explanations).into_iter().filter_map(|mut standing| {
        standing.state = model.state_from(&frame.model, standing.state)?;
        Some(standing)
    });
    let running: Vec<_> = tasks::running(frame).map(|task| task.state).collect();
    let explanations = explanations.into_iter().filter_map(|mut explanation| {
        (explanation.transition, explanation.rival) =
            (present(explanation.transition)?, explanation.rival.and_then(present));
        explanation.parts.iter_mut().filter(|_| is_old).for_each(|part| part.location = None);
        Some(explanation)
    });
    json!({
        "number": number,
        "cause": frame.cause,
        "ticks": frame.ticks,
        "time": frame.time,
        "isOld": is_old,
        "isFinished": frame.phase == Phase::Finished,
        "texts": texts.collect::<Vec<_>>(),
        "values": values,
        "answers": *frame.answers,
        "active": frame.states_for(model, &frame.active),
        "exited": frame.states_for(model, &frame.exited),
        "taken": frame.taken.iter().copied().filter_map(present).collect::<Vec<_>>(),
        "explanations": explanations.collect::<Vec<_>>(),
        "standings": standings.collect::<Vec<_>>(),
        "running": frame.states_for(model, &running),
        "events": sent.chain(frame.events.iter().cloned()).collect::<Json>(),
        "remark": frame.remark,
    })
}
