//! One instance on the real runtime, each of whose steps gives a frame.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::{Map, Value as Json, json};
use tickchart::{Chart, EventKind, StateId, ValueType};
use tickchart_trace::{Mistake, Player, Step, Tick};

use crate::frame::{Answers, Cause, Frame};
use crate::model::{Model, Observations, SharedObservations};
use crate::{Error, Result, log, tasks};

pub struct Simulator {
    pub model: Arc<Model>,
    player: Player,
    observations: SharedObservations,
    answers: Answers,
    /// See [`Frame::answered`].
    answered: Vec<StateId>,
    delta_time: f64,
    ticks: u64,
    time: f64,
}

/// A step that the studio made has no place in a file to point at.
impl From<Mistake> for Error {
    fn from(mistake: Mistake) -> Self {
        Self::Refused(mistake.cause)
    }
}

impl Simulator {
    /// `delta_time` is for the ticks that state none.
    pub fn new(model: &Arc<Model>, delta_time: f64) -> Result<Self> {
        let (player, observations) = model.play(delta_time)?;
        let (model, answers) = (Arc::clone(model), Answers::default());
        Ok(Self { model, player, observations, answers, answered: Vec::new(), delta_time, ticks: 0, time: 0.0 })
    }

    /// Goes on from a frame of any version of the chart, and says what this version has no place for.
    pub fn resume(model: &Arc<Model>, delta_time: f64, frame: &Frame) -> Result<(Self, Vec<String>)> {
        let mut simulator = Self::new(model, delta_time)?;
        for (name, answer) in frame.answers.iter() {
            let mut step = Step::default();
            step.answer(name, answer);
            // It is refused if the function is gone, or has another type now.
            let _ = simulator.play(step, None);
        }
        simulator.step(Step::default())?;
        let instance = simulator.player.instance();
        let mut options = tickchart::SaveOptions::QUIET;
        options.is_lossy = true;
        let lost = simulator.player.chart_mut().load_save_as(instance, &frame.save, options, |entity| entity)?;
        simulator.idle(Cause::Edit)?;
        simulator.answered = frame.states_for(model, &frame.answered);
        (simulator.ticks, simulator.time) = (frame.ticks, frame.time);
        Ok((simulator, lost.iter().map(ToString::to_string).collect()))
    }

    /// The instance as it is.
    pub fn idle(&mut self, cause: Cause) -> Result<Frame> {
        Ok(Frame { cause, ..self.play(Step::default(), None)? })
    }

    /// Plays a step in which a function without an answer gives zero. After an error the instance may have taken a
    /// part of it.
    pub fn step(&mut self, mut step: Step) -> Result<Frame> {
        self.missing_answers().iter().for_each(|(name, zero)| step.answer(name, zero));
        self.play(step, None)
    }

    /// Plays a line of the trace at `path`. Where that expects something else, the frame says so.
    pub fn replay(&mut self, line: &Tick, path: &Path) -> Result<Frame> {
        self.play(line.to_step().map_err(|mistake| mistake.in_file(path))?, Some((line, path)))
    }

    /// A zero for each function whose result nobody has chosen yet.
    fn missing_answers(&self) -> Map<String, Json> {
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

    /// `origin` is the line that the step was read from, if any.
    fn play(&mut self, step: Step, origin: Option<(&Tick, &Path)>) -> Result<Frame> {
        let step = step.with_default_time(self.delta_time);
        *self.observations.lock() = Observations::default();
        let report = self.player.play(&step).map_err(|mistake| match origin {
            Some((_, path)) => Error::Trace(mistake.in_file(path)),
            None => mistake.into(),
        })?;
        let remark = origin.and_then(|(line, path)| Some(report.difference_from(line)?.in_file(path).to_string()));
        let (expectation, events, has_fault) = (report.to_expectation(), report.events(), report.has_fault());
        let events = log::reworded(&self.model, events, &expectation);
        let values = report.values.into_iter().zip(report.sent).map(|((_, value), sent)| sent.unwrap_or(value));
        let values = values.collect();

        self.note_answers(&step);
        if let Some(delta_time) = step.delta_time() {
            // JSON has no infinity.
            (self.ticks, self.time) = (self.ticks + 1, (self.time + delta_time).min(f64::MAX));
        }
        let (chart, instance) = (self.player.chart(), self.player.instance());
        let mut frame = Frame {
            model: Arc::clone(&self.model),
            cause: if step.delta_time().is_some() { Cause::Tick } else { Cause::Control },
            ticks: self.ticks,
            time: self.time,
            step,
            expectation,
            save: chart.save(instance)?,
            answers: Arc::clone(&self.answers),
            phase: chart.phase(instance)?,
            values,
            active: chart.active_states(instance)?.collect(),
            previous: Vec::new(),
            entered: Vec::new(),
            exited: Vec::new(),
            taken: Vec::new(),
            answered: Vec::new(),
            observations: std::mem::take(&mut self.observations.lock()),
            events,
            has_fault,
            remark,
        };
        note_moves(chart, &mut frame);
        frame.answered = tasks::answered(&frame, &self.answered);
        self.answered.clone_from(&frame.answered);
        Ok(frame)
    }

    /// Frames share their answers for as long as those stay the same.
    fn note_answers(&mut self, step: &Step) {
        for name in step.answered_functions() {
            let lasting = self.player.lasting_answer(name);
            if lasting.as_ref() != self.answers.get(name) {
                let answers = Arc::make_mut(&mut self.answers);
                match lasting {
                    Some(answer) => answers.insert(name.to_owned(), answer),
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
