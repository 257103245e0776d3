//! A simulation: an instance with its past, which can go on from any frame and under any version of the chart.

use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value as Json, json};
use tickchart::Chart;
use tickchart_trace::{Player, Trace};

use crate::frame::{Cause, Frame};
use crate::history::History;
use crate::model::Model;
use crate::stage::Stage;
use crate::{Error, Result};

pub struct Run {
    /// It is where the latest frame left it.
    stage: Stage,
    pub history: History,
    delta_time: f64,
}

impl Run {
    pub fn new(model: &Arc<Model>, delta_time: f64) -> Result<Self> {
        let mut stage = Stage::new(model, delta_time)?;
        Ok(Self { history: History::new(stage.idle(Cause::Start)?), stage, delta_time })
    }

    /// Plays a whole trace. Where it expects something else, the frame says so.
    pub fn from_trace(model: &Arc<Model>, delta_time: f64, trace: Trace<'_>) -> Result<Self> {
        let (mut run, path) = (Self::new(model, delta_time)?, trace.path().to_owned());
        for tick in trace {
            let tick = tick?;
            if tick.starts_run() {
                if run.history.latest().cause != Cause::Start {
                    run.history.push(Stage::new(model, delta_time)?.idle(Cause::Start)?);
                }
                // A player that has been used would load its chart anew, without the listeners.
                run.stage = Stage::new(model, delta_time)?;
            }
            run.history.push(run.stage.play(&tick, &path)?);
        }
        if run.history.last() == 0 {
            return Err(Error::Refused(format!("{} has no ticks", path.display())));
        }
        Ok(run)
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.stage.model
    }

    /// Plays a line after the frame `after`, in place of the frames that followed it. A refused line changes nothing.
    pub fn step(&mut self, after: u64, mut line: Map<String, Json>) -> Result<()> {
        let mut branch = if after < self.history.last() { Some(self.resume(after)?) } else { None };
        let stage = branch.as_mut().unwrap_or(&mut self.stage);
        let mut returns = stage.missing_answers();
        if let Some(Json::Object(given)) = line.shift_remove("returns") {
            returns.extend(given);
        }
        line.extend((!returns.is_empty()).then(|| ("returns".to_owned(), returns.into())));
        match stage.play_json(&line.into()) {
            Ok(frame) => {
                if let Some(branch) = branch {
                    self.stage = branch;
                }
                self.history.truncate(after);
                self.history.push(frame);
                Ok(())
            }
            Err(error) => {
                self.stage = self.resume(self.history.last())?;
                Err(error)
            }
        }
    }

    /// Drops the frames after `number`.
    pub fn truncate(&mut self, number: u64) -> Result<()> {
        self.stage = self.resume(number)?;
        self.history.truncate(number);
        Ok(())
    }

    fn resume(&self, number: u64) -> Result<Stage> {
        Ok(Stage::resume(self.model(), self.delta_time, self.history.get(number))?.0)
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
        let (mut stage, lost) = Stage::resume(model, self.delta_time, self.history.get(base))?;
        let frame = Frame { remark: (!lost.is_empty()).then(|| lost.join("; ")), ..stage.idle(Cause::Edit)? };
        self.history.truncate(base);
        self.history.push(frame);
        self.history.renew_epoch();
        self.stage = stage;
        Ok(())
    }

    /// The same inputs from the start, on the present chart. The inputs in `fixed` have these values throughout.
    pub fn replay(&self, fixed: &Map<String, Json>) -> Result<Self> {
        let mut run = Self::new(self.model(), self.delta_time)?;
        let is_known = |name: &str| {
            let whole = name.split('[').next().unwrap_or(name);
            let vector = whole.rsplit_once('.').map_or(whole, |(vector, _)| vector);
            name == "deltaT" || [whole, vector].iter().any(|name| self.model().find_variable(name).is_some())
        };
        let (signals, functions) = (&self.model().outline().signals, &self.model().program.functions);
        for (index, mut line) in self.lines_after(self.run_start(), false).into_iter().enumerate() {
            line.shift_remove("expect");
            if let Json::Object(set) = line.entry("set").or_insert(json!({})) {
                set.retain(|name, _| is_known(name) && !fixed.contains_key(name));
                set.extend(if index == 0 { fixed.clone() } else { Map::new() });
            }
            if let Some(Json::Array(send)) = line.get_mut("send") {
                send.retain(|sent| signals.iter().any(|known| *sent == *known.name || sent["name"] == *known.name));
            }
            if let Some(Json::Object(returns)) = line.get_mut("returns") {
                returns.retain(|name, _| functions.iter().any(|known| known.name == *name));
            }
            line.retain(|_, value| *value != json!({}));
            run.step(run.history.last(), line)?;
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
            let lines = self.lines_after(after, model.options.seed != 0);
            let text: String = lines.into_iter().map(|line| format!("{}\n", Json::Object(line))).collect();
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

    /// The first line puts a new instance where that frame was.
    fn lines_after(&self, number: u64, needs_save: bool) -> Vec<Map<String, Json>> {
        let frames = (number + 1..=self.history.last()).map(|number| self.history.get(number));
        let steps = frames.filter(|frame| frame.cause != Cause::Edit);
        let mut lines: Vec<Map<_, _>> = steps.filter_map(|frame| serde_json::from_str(&frame.line).ok()).collect();
        let base = self.history.get(number);
        if let Some(first) = lines.first_mut().filter(|_| needs_save || base.cause != Cause::Start) {
            first.entry("save").or_insert_with(|| BASE64_STANDARD.encode(&base.save).into());
            for (name, answer) in base.answers.iter() {
                if let Json::Object(returns) = first.entry("returns").or_insert(json!({})) {
                    returns.entry(name).or_insert_with(|| answer.clone());
                }
            }
        }
        lines
    }
}
