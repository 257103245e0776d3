//! A simulation: an instance with its past, which can go on from any frame and under any version of the chart.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value as Json};
use tickchart::Chart;
use tickchart_trace::{Player, Step, Trace};

use crate::frame::{Cause, Frame};
use crate::history::History;
use crate::model::Model;
use crate::simulator::Simulator;
use crate::{Error, Result};

pub struct Run {
    /// It is where the latest frame left it.
    simulator: Simulator,
    pub history: History,
    delta_time: f64,
}

impl Run {
    pub fn new(model: &Arc<Model>, delta_time: f64) -> Result<Self> {
        let mut simulator = Simulator::new(model, delta_time)?;
        Ok(Self { history: History::new(simulator.idle(Cause::Start)?), simulator, delta_time })
    }

    /// Plays a whole trace. Where it expects something else, the frame says so.
    pub fn from_trace(model: &Arc<Model>, delta_time: f64, trace: Trace<'_>) -> Result<Self> {
        let (mut run, path) = (Self::new(model, delta_time)?, trace.path().to_owned());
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
        }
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
                self.history.truncate(after);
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
        self.history.truncate(number);
        Ok(())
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
        let is_known = |name: &str| {
            let whole = name.split('[').next().unwrap_or(name);
            let vector = whole.rsplit_once('.').map_or(whole, |(vector, _)| vector);
            [whole, vector].iter().any(|name| self.model().find_variable(name).is_some())
        };
        let (signals, functions) = (&self.model().outline().signals, &self.model().program.functions);
        for (index, (mut step, _)) in self.steps_after(self.run_start(), false).into_iter().enumerate() {
            step.retain(
                |input| is_known(input) && !fixed.contains_key(input),
                |signal| signals.iter().any(|known| known.name == signal),
                |function| functions.iter().any(|known| known.name == function),
            );
            if index == 0 {
                fixed.iter().for_each(|(input, value)| step.set(input, value));
            }
            run.step(run.history.last(), step)?;
        }
        Ok(run)
    }

    /// The run as a `.jsonl` trace that passes `tickchart test`: all of it if the present chart does the same, and
    /// otherwise what followed the last edit.
    pub fn to_test(&self) -> Result<String> {
        let (start, model) = (self.run_start(), self.model());
        let is_old = |number: &u64| !Arc::ptr_eq(&self.history.get(*number).model, model);
        let last_old = (start..=self.history.last()).rev().find(is_old);
        let after_edit = last_old.map(|old| old + u64::from(self.history.get(old + 1).cause == Cause::Edit));
        let mut options = model.options.clone();
        options.seed = 0;
        let mut refusal = "there is nothing to save yet; take a step first".to_owned();
        for after in std::iter::once(start).chain(after_edit) {
            let steps = self.steps_after(after, model.options.seed != 0);
            let text: String = steps.iter().map(|(step, expectation)| trace_line(step, expectation)).collect();
            if !text.is_empty() {
                let mut player = Player::new(Chart::from_program(model.program.clone(), &options)?, self.delta_time)?;
                match player.replay(Trace::json_lines(Path::new("run"), text.as_bytes())) {
                    Ok(_) => return Ok(text),
                    Err(error) => refusal = format!("the chart no longer does what this run shows ({error})"),
                }
            }
        }
        Err(Error::Refused(refusal))
    }

    /// The frame with which the present instance began, or the earliest that is left.
    fn run_start(&self) -> u64 {
        let mut numbers = self.history.first()..=self.history.last();
        numbers.rfind(|number| self.history.get(*number).cause == Cause::Start).unwrap_or(self.history.first())
    }

    /// Each step with what it expects. The first puts a new instance where that frame was.
    fn steps_after(&self, number: u64, needs_save: bool) -> Vec<(Step, &Json)> {
        let frames = (number + 1..=self.history.last()).map(|number| self.history.get(number));
        let frames = frames.filter(|frame| frame.cause != Cause::Edit);
        let mut steps: Vec<_> = frames.map(|frame| (frame.step.clone(), &frame.expectation)).collect();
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
    format!(
        "{}
",
        Json::Object(line)
    )
}
