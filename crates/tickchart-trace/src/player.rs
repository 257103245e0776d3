//! Plays ticks on one instance.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value as Json;
use tickchart::program::Function;
use tickchart::{Chart, Instance, Subscription};

use crate::answers::{Answers, takes_answers};
use crate::error::Mistake;
use crate::node::Node;
use crate::{Error, Position, Report, Tick, Trace, inputs};

/// The delta time of a tick that states none.
pub const DEFAULT_DELTA_TIME: f64 = 1.0 / 60.0;

/// A chart with one instance, whose host is a trace.
pub struct Player {
    chart: Chart,
    instance: Instance,
    default_delta_time: f64,
    /// The ticks of this run so far.
    ticks: u64,
    /// Whether a tick has reached the instance, if only in part.
    is_used: bool,
    answers: Arc<Mutex<Answers>>,
    /// The calls that were answered in the last tick.
    answered: Vec<(Function, Vec<Json>)>,
}

impl Player {
    /// Takes over a chart that was just loaded.
    pub fn new(mut chart: Chart, default_delta_time: f64) -> tickchart::Result<Self> {
        let mut subscription = Subscription::default();
        subscription.emissions = true;
        chart.subscribe(subscription)?;
        let answers = Arc::new(Mutex::new(Answers::new(&chart)));
        let functions = chart.functions().iter().filter(|function| takes_answers(function));
        for name in functions.map(|function| function.name.clone()).collect::<Vec<_>>() {
            let answers = Arc::clone(&answers);
            chart.bind(&name, move |call| answers.lock().answer(call))?;
        }
        let instance = chart.create()?;
        Ok(Self { chart, instance, default_delta_time, ticks: 0, is_used: false, answers, answered: Vec::new() })
    }

    /// The chart.
    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    /// Gives the instance a tick's inputs and ticks it. What the tick expects is ignored; errors name `path`.
    pub fn step(&mut self, tick: &Tick, path: &Path) -> Result<Report<'_>, Error> {
        self.play(tick).map(|(report, _)| report).map_err(|mistake| mistake.in_file(path))
    }

    /// Plays a whole trace on a new instance, up to the first difference. Returns the number of ticks.
    pub fn replay(&mut self, trace: Trace<'_>) -> Result<u64, Error> {
        let path = trace.path().to_owned();
        let mut ticks = 0;
        for tick in trace {
            let mut tick = tick?;
            tick.starts_run |= ticks == 0;
            let played =
                self.play(&tick).and_then(|(report, expect)| expect.map_or(Ok(()), |node| report.compare(node)));
            played.map_err(|mistake| mistake.in_file(&path))?;
            ticks += 1;
        }
        if ticks == 0 {
            return Err(Position::START.mistake("this trace has no ticks").in_file(&path));
        }
        Ok(ticks)
    }

    /// Loads the chart anew, since `random()` depends on how many instances it has had.
    fn start_run(&mut self) -> tickchart::Result<()> {
        if self.is_used {
            let chart = Chart::from_program(self.chart.program().clone(), self.chart.options())?;
            *self = Self::new(chart, self.default_delta_time)?;
        }
        Ok(())
    }

    fn play<'t>(&mut self, tick: &'t Tick) -> Result<(Report<'_>, Option<&'t Node>), Mistake> {
        let at = tick.node.at;
        let [mut dt, set, send, returns, expect] =
            tick.node.as_record("an object", ["dt", "set", "send", "returns", "expect"])?;
        if tick.starts_run {
            self.start_run().map_err(at.refusal())?;
        }
        self.is_used = true;
        let (chart, instance) = (&mut self.chart, self.instance);
        for field in returns.map(|node| node.as_object("an object of functions")).transpose()?.unwrap_or_default() {
            self.answers.lock().prepare(chart, field)?;
        }
        for field in set.map(|node| node.as_object("an object of inputs")).transpose()?.unwrap_or_default() {
            if field.name != "deltaT" {
                inputs::set(chart, instance, &field.name, field.at, &field.value)?;
            } else if let Some(other) = dt.replace(&field.value)
                && other.as_float()? != field.value.as_float()?
            {
                return Err(field.at.mistake("`deltaT` is the tick's \"dt\", which has another value; give only one"));
            }
        }
        for signal in send.map(|node| node.as_list("an array of signals")).transpose()?.unwrap_or_default() {
            inputs::send(chart, instance, signal)?;
        }
        let delta_time = dt.map_or(Ok(self.default_delta_time), Node::as_float)?;
        chart.tick(instance, delta_time).map_err(dt.map_or(at, |node| node.at).refusal())?;
        self.answered = self.answers.lock().finish_tick(at)?;
        self.ticks += 1;
        let report = Report::new(&self.chart, instance, self.ticks - 1, &self.answered).map_err(at.refusal())?;
        Ok((report, expect))
    }
}
