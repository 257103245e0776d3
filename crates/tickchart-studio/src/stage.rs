//! One instance on the real runtime, each of whose steps gives a frame.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::{Map, Value as Json, json};
use tickchart::{Chart, EventKind, StateId, ValueType};
use tickchart_trace::{Player, Tick};

use crate::frame::{Answers, Cause, Frame};
use crate::model::{Evidence, Inbox, Model};
use crate::{Error, Result};

pub struct Stage {
    pub model: Arc<Model>,
    player: Player,
    inbox: Inbox,
    answers: Answers,
    delta_time: f64,
    ticks: u64,
    time: f64,
}

/// A line that the studio made has no place in a file to point at.
fn without_place(error: Error) -> Error {
    match error {
        Error::Trace(tickchart_trace::Error::Trace { cause, .. }) => Error::Refused(cause),
        other => other,
    }
}

impl Stage {
    /// `delta_time` is for the ticks that state none.
    pub fn new(model: &Arc<Model>, delta_time: f64) -> Result<Self> {
        let (player, inbox) = model.play(delta_time)?;
        let (model, answers) = (Arc::clone(model), Answers::default());
        Ok(Self { model, player, inbox, answers, delta_time, ticks: 0, time: 0.0 })
    }

    /// Goes on from a frame of any version of the chart, and says what this version has no place for.
    pub fn resume(model: &Arc<Model>, delta_time: f64, frame: &Frame) -> Result<(Self, Vec<String>)> {
        let mut stage = Self::new(model, delta_time)?;
        for (name, answer) in frame.answers.iter() {
            // It is refused if the function is gone, or has another type now.
            let _ = stage.play_json(&json!({"tick": false, "returns": {name: answer}}));
        }
        stage.play_json(&json!({"tick": false, "returns": stage.missing_answers()}))?;
        let instance = stage.player.instance();
        let mut options = tickchart::SaveOptions::QUIET;
        options.is_lossy = true;
        let lost = stage.player.chart_mut().load_save_as(instance, &frame.save, options, |entity| entity)?;
        stage.idle(Cause::Edit)?;
        (stage.ticks, stage.time) = (frame.ticks, frame.time);
        Ok((stage, lost.iter().map(ToString::to_string).collect()))
    }

    /// The instance as it is.
    pub fn idle(&mut self, cause: Cause) -> Result<Frame> {
        Ok(Frame { cause, ..self.play_json(&json!({"tick": false}))? })
    }

    /// A zero for each function whose result nobody has chosen yet.
    pub fn missing_answers(&self) -> Map<String, Json> {
        let mut missing = Map::new();
        for function in self.model.program.functions.iter().filter(|known| !self.answers.contains_key(&known.name)) {
            let zero = match function.result {
                None => continue,
                // Unlike `false`, 0 suits every number that another signature may have.
                Some(ValueType::Bool) if !missing.contains_key(&function.name) => json!(false),
                Some(ValueType::String) => json!(""),
                Some(ValueType::Vec2) => json!([0, 0]),
                Some(ValueType::Vec3) => json!([0, 0, 0]),
                Some(_) => json!(0),
            };
            missing.insert(function.name.clone(), zero);
        }
        missing
    }

    pub fn play_json(&mut self, line: &Json) -> Result<Frame> {
        let frame = self.play(&Tick::from_json(line), Path::new("")).map_err(without_place)?;
        Ok(Frame { remark: None, ..frame })
    }

    /// After an error the instance may have taken a part of the line.
    pub fn play(&mut self, tick: &Tick, path: &Path) -> Result<Frame> {
        *self.inbox.lock() = Evidence::default();
        let (report, difference) = self.player.step_and_compare(tick, path)?;
        let (expectation, events) = (report.to_expectation(), report.events());
        let values = report.values.into_iter().zip(report.sent).map(|((_, value), sent)| sent.unwrap_or(value));
        let values = values.collect();

        let mut line = tick.to_json();
        self.note_answers(&line["returns"]);
        let cause = if line["tick"] == false { Cause::Control } else { Cause::Tick };
        if cause == Cause::Tick {
            let stated = line["dt"].as_f64().or(line["set"]["deltaT"].as_f64());
            if stated.is_none() {
                line["dt"] = self.delta_time.into();
            }
            (self.ticks, self.time) = (self.ticks + 1, self.time + stated.unwrap_or(self.delta_time));
        }
        let has_fault = expectation["faults"].as_array().is_some_and(|faults| !faults.is_empty());
        line["expect"] = expectation;

        let (chart, instance) = (self.player.chart(), self.player.instance());
        let mut frame = Frame {
            model: Arc::clone(&self.model),
            cause,
            ticks: self.ticks,
            time: self.time,
            line: line.to_string(),
            save: chart.save(instance)?,
            answers: Arc::clone(&self.answers),
            phase: chart.phase(instance)?,
            values,
            active: chart.active_states(instance)?.collect(),
            previous: Vec::new(),
            entered: Vec::new(),
            exited: Vec::new(),
            taken: Vec::new(),
            evidence: std::mem::take(&mut self.inbox.lock()),
            events,
            has_fault,
            remark: difference.map(|difference| difference.to_string()),
        };
        note_moves(chart, &mut frame);
        Ok(frame)
    }

    /// Of a list of answers the last one stays.
    fn note_answers(&mut self, returns: &Json) {
        for (name, answer) in returns.as_object().into_iter().flatten() {
            let mut results = self.model.program.functions.iter().filter(|known| known.name == *name);
            let is_vector = results.any(|function| function.result.is_some_and(|ty| ty.cells() > 1));
            let lasting = match answer {
                Json::Array(items) if !is_vector || items.iter().all(|item| item.is_array() || item.is_object()) => {
                    items.last()
                }
                _ => Some(answer),
            };
            if lasting != self.answers.get(name) {
                let answers = Arc::make_mut(&mut self.answers);
                match lasting {
                    Some(answer) => answers.insert(name.clone(), answer.clone()),
                    None => answers.shift_remove(name),
                };
            }
        }
    }
}

/// The states before the step follow from its events, so they are right after a load too.
fn note_moves(chart: &Chart, frame: &mut Frame) {
    let mut moved = FxHashSet::<StateId>::default();
    for event in chart.events().iter() {
        match event.kind {
            EventKind::Entered(state) => {
                moved.insert(state);
                frame.entered.push(state);
            }
            EventKind::Exited(state) => {
                frame.previous.extend(moved.insert(state).then_some(state));
                frame.exited.push(state);
            }
            EventKind::Transition(transition) => frame.taken.push(transition),
            _ => {}
        }
    }
    frame.previous.extend(frame.active.iter().filter(|state| !moved.contains(state)));
}
