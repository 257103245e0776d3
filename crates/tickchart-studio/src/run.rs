//! A simulation: an instance with its past, which can go on from any frame and under any version of the chart.

mod steps;

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value as Json};
use tickchart::Chart;
use tickchart_trace::{Player, Step, Trace};

use self::steps::Translator;
use crate::frame::{Cause, Frame};
use crate::history::History;
use crate::model::Model;
use crate::simulator::Simulator;
use crate::{Error, Result};

pub struct Run {
    /// It is where the latest frame left it.
    simulator: Simulator,
    pub history: History,
    /// What the trace that it came from is a counterexample to, for as long as it has all of that trace.
    pub counterexample: Option<Counterexample>,
    delta_time: f64,
}

pub struct Counterexample {
    pub property: String,
    /// The numbers of the frames where its loop begins, if it has one, and where it ends.
    pub loop_start: Option<u64>,
    pub end: u64,
    /// Whether the chart did something other than the trace expects.
    pub is_outdated: bool,
}

impl Run {
    pub fn new(model: &Arc<Model>, delta_time: f64) -> Result<Self> {
        let mut simulator = Simulator::new(model, delta_time)?;
        Ok(Self { history: History::new(simulator.idle(Cause::Start)?), simulator, counterexample: None, delta_time })
    }

    /// Plays a whole trace. Where it expects something else, the frame says so.
    pub fn from_trace(model: &Arc<Model>, delta_time: f64, trace: Trace<'_>) -> Result<Self> {
        let (mut run, path) = (Self::new(model, delta_time)?, trace.path().to_owned());
        let (mut property, mut loop_start, mut is_outdated) = (None, None, false);
        for tick in trace {
            let tick = tick?;
            if tick.starts_run() {
                if run.history.latest().cause != Cause::Start {
                    run.history.push(Simulator::new(model, delta_time)?.idle(Cause::Start)?);
                }
                // A player that has been used would load its chart anew, without the listeners.
                run.simulator = Simulator::new(model, delta_time)?;
            }
            run.history.push(run.simulator.replay(&tick, &path)?);
            property = property.or_else(|| tick.notes().property.clone());
            loop_start = loop_start.or(tick.notes().starts_loop.then_some(run.history.last()));
            is_outdated |= run.history.latest().remark.is_some();
        }
        let end = run.history.last();
        run.counterexample = property.map(|property| Counterexample { property, loop_start, end, is_outdated });
        if run.history.last() == 0 {
            return Err(Error::Refused(format!("{} has no ticks", path.display())));
        }
        Ok(run)
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.simulator.model
    }

    /// Plays a step after the frame `after`, in place of the frames that followed it. A refused step changes nothing.
    pub fn step(&mut self, after: u64, step: Step) -> Result<()> {
        let mut branch = if after < self.history.last() { Some(self.resume(after)?) } else { None };
        match branch.as_mut().unwrap_or(&mut self.simulator).step(step) {
            Ok(frame) => {
                if let Some(branch) = branch {
                    self.simulator = branch;
                }
                self.forget_after(after);
                self.history.push(frame);
                Ok(())
            }
            Err(error) => {
                self.simulator = self.resume(self.history.last())?;
                Err(error)
            }
        }
    }

    /// Drops the frames after `number`.
    pub fn truncate(&mut self, number: u64) -> Result<()> {
        self.simulator = self.resume(number)?;
        self.forget_after(number);
        Ok(())
    }

    fn forget_after(&mut self, number: u64) {
        self.history.truncate(number);
        self.counterexample.take_if(|it| it.end > number);
    }

    fn resume(&self, number: u64) -> Result<Simulator> {
        Ok(Simulator::resume(self.model(), self.delta_time, self.history.get(number))?.0)
    }

    /// Swaps in another version of the chart, by the rules of a hot reload.
    pub fn reload(&mut self, model: &Arc<Model>) -> Result<()> {
        // Going on from before an earlier edit means that undoing that edit brings back what it lost.
        let (last, latest) = (self.history.last(), self.history.latest());
        let base = if latest.cause == Cause::Edit { last.saturating_sub(1).max(self.history.first()) } else { last };
        if base == 0 {
            *self = Self::new(model, self.delta_time)?;
            return Ok(());
        }
        let (mut simulator, lost) = Simulator::resume(model, self.delta_time, self.history.get(base))?;
        let frame = Frame { remark: (!lost.is_empty()).then(|| lost.join("; ")), ..simulator.idle(Cause::Edit)? };
        self.history.truncate(base);
        self.history.push(frame);
        self.history.renew_epoch();
        self.simulator = simulator;
        Ok(())
    }

    /// The same inputs from the start, on the present chart. The inputs in `fixed` have these values throughout.
    pub fn replay(&self, fixed: &Map<String, Json>) -> Result<Self> {
        let mut run = Self::new(self.model(), self.delta_time)?;
        let mut translator = Translator::new(self.model(), fixed);
        for (step, frame) in self.steps_after(self.run_start(), false) {
            run.step(run.history.last(), translator.translate(&step, &frame.model)?)?;
        }
        let dropped = Vec::from_iter(translator.dropped).join(", ");
        run.history.latest_mut().remark =
            (!dropped.is_empty()).then(|| format!("The replay left out what the chart no longer has: {dropped}."));
        Ok(run)
    }

    /// The run as a `.jsonl` trace that passes `tickchart test`: all of it if the present chart does the same, and
    /// otherwise what followed the last edit. If anything is left out, its first line is a comment that says so.
    pub fn to_test(&self) -> Result<String> {
        let (start, model) = (self.run_start(), self.model());
        let is_old = |number: &u64| !Arc::ptr_eq(&self.history.get(*number).model, model);
        let last_old = (start..=self.history.last()).rev().find(is_old);
        let after_edit = last_old.map(|old| old + u64::from(self.history.get(old + 1).cause == Cause::Edit));
        let mut options = model.options.clone();
        options.seed = 0;
        let mut refusal = "there is nothing to save yet; take a step first".to_owned();
        for after in std::iter::once(start).chain(after_edit) {
            let (nothing, mut text) = (Map::new(), String::new());
            let mut translator = Translator::new(model, &nothing);
            for (step, frame) in self.steps_after(after, model.options.seed != 0) {
                text += &trace_line(&translator.translate(&step, &frame.model)?, &frame.expectation);
            }
            if !text.is_empty() {
                let mut player = Player::new(Chart::from_program(model.program.clone(), &options)?, self.delta_time)?;
                match player.replay(Trace::json_lines(Path::new("run"), text.as_bytes())) {
                    Ok(_) => return Ok(self.omission(after).map(|it| format!("// {it}\n")).unwrap_or_default() + &text),
                    Err(error) => {
                        refusal = format!(
                            "the chart no longer does what this run shows, so replay it or take a step ({error})"
                        )
                    }
                }
            }
        }
        Err(Error::Refused(refusal))
    }

    /// What a test lacks if it begins after this frame.
    fn omission(&self, after: u64) -> Option<String> {
        let (base, all) = (self.history.get(after), self.history.latest().ticks);
        let reason = match base.cause {
            Cause::Start => {
                return (after > 0).then(|| "This test has only the last of the timeline's runs.".to_owned());
            }
            _ if base.ticks == 0 => return None,
            _ if after == self.run_start() => "the timeline no longer holds those before",
            _ => "those before the last edit come out otherwise now",
        };
        Some(format!("This test has only the last {} of the run's {all} ticks: {reason}.", all - base.ticks))
    }

    /// The frame with which the present instance began, or the earliest that is left.
    fn run_start(&self) -> u64 {
        let mut numbers = self.history.first()..=self.history.last();
        numbers.rfind(|number| self.history.get(*number).cause == Cause::Start).unwrap_or(self.history.first())
    }

    /// Each step with its frame. The first puts a new instance where that frame was.
    fn steps_after(&self, number: u64, needs_save: bool) -> Vec<(Step, &Frame)> {
        let frames = (number + 1..=self.history.last()).map(|number| self.history.get(number));
        let frames = frames.filter(|frame| frame.cause != Cause::Edit);
        let mut steps: Vec<_> = frames.map(|frame| (frame.step.clone(), frame)).collect();
        let base = self.history.get(number);
        if let Some((first, _)) = steps.first_mut().filter(|_| needs_save || base.cause != Cause::Start) {
            first.begin_from(&base.save);
            base.answers.iter().for_each(|(name, answer)| first.answer(name, answer));
        }
        steps
    }
}

fn trace_line(step: &Step, expectation: &Json) -> String {
    let mut line = step.to_json();
    line.insert("expect".to_owned(), expectation.clone());
    format!("{}\n", Json::Object(line))
}
