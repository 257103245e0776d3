//! Plays ticks on one instance.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value as Json;
use tickchart::program::{Delivery, Inbox};
use tickchart::{Chart, Instance, Program, SaveOptions};

use crate::answers::{AnsweredCall, Answers, takes_answers};
use crate::error::Mistake;
use crate::report::sent_signals;
use crate::step::Time;
use crate::{Error, Report, Step, Tick, Trace, inputs};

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
    /// The program as it was loaded, while the chart runs it by the rules of a version 1 trace.
    original: Option<Program>,
    answers: Arc<Mutex<Answers>>,
    /// The calls that were answered in the last tick.
    answered: Vec<AnsweredCall>,
}

impl Player {
    /// Takes over a chart that was just loaded.
    pub fn new(mut chart: Chart, default_delta_time: f64) -> tickchart::Result<Self> {
        let mut subscription = chart.subscription().clone();
        subscription.emissions = true;
        chart.subscribe(subscription)?;
        let answers = Arc::new(Mutex::new(Answers::new(&chart)));
        let functions = chart.functions().iter().filter(|function| takes_answers(function));
        for name in functions.map(|function| function.name.clone()).collect::<Vec<_>>() {
            let answers = Arc::clone(&answers);
            chart.bind(&name, move |call| answers.lock().answer(call))?;
        }
        let instance = chart.create()?;
        Ok(Self {
            chart,
            instance,
            default_delta_time,
            ticks: 0,
            is_used: false,
            original: None,
            answers,
            answered: Vec::new(),
        })
    }

    /// The chart.
    pub fn chart(&self) -> &Chart {
        &self.chart
    }

    /// The chart, for what a trace cannot say, such as subscribing or going back to a snapshot. The instance must stay.
    pub fn chart_mut(&mut self) -> &mut Chart {
        &mut self.chart
    }

    /// The chart's one instance.
    pub fn instance(&self) -> Instance {
        self.instance
    }

    /// Like [`step`](Self::step), and gives also the first difference from what the tick expects.
    pub fn step_and_compare(&mut self, tick: &Tick, path: &Path) -> Result<(Report<'_>, Option<Error>), Error> {
        let report = self.step(tick, path)?;
        let difference = report.difference_from(tick).map(|mistake| mistake.in_file(path));
        Ok((report, difference))
    }

    /// Gives the instance a tick's inputs and ticks it. What the tick expects is ignored; errors name `path`.
    pub fn step(&mut self, tick: &Tick, path: &Path) -> Result<Report<'_>, Error> {
        self.play_line(tick).map_err(|mistake| mistake.in_file(path))
    }

    /// Plays a whole trace on a new instance, up to the first difference. Returns the number of steps.
    pub fn replay(&mut self, trace: Trace<'_>) -> Result<u64, Error> {
        self.replay_watched(trace, |_| {})
    }

    /// Like [`replay`](Self::replay), and shows the chart to `watch` after each step.
    pub fn replay_watched(&mut self, trace: Trace<'_>, mut watch: impl FnMut(&Chart)) -> Result<u64, Error> {
        let path = trace.path().to_owned();
        let mut ticks = 0;
        for tick in trace {
            let mut tick = tick?;
            tick.starts_run |= ticks == 0;
            if let (_, Some(difference)) = self.step_and_compare(&tick, &path)? {
                return Err(difference);
            }
            watch(&self.chart);
            ticks += 1;
        }
        if ticks == 0 {
            return Err(Error::no_ticks(&path));
        }
        Ok(ticks)
    }

    /// Loads the chart anew, since `random()` depends on how many instances it has had.
    fn start_run(&mut self) -> tickchart::Result<()> {
        if self.is_used {
            let program = self.original.take().unwrap_or_else(|| self.chart.program().clone());
            let mut chart = Chart::from_program(program, self.chart.options())?;
            self.chart.native_kernel().map_or(Ok(()), |kernel| chart.attach_native_kernel(kernel))?;
            chart.subscribe(self.chart.subscription().clone())?;
            *self = Self::new(chart, self.default_delta_time)?;
        }
        Ok(())
    }

    /// A send in a version 1 trace only makes its signal present: the first tick sees it, and the last one counts.
    fn follow_version_1(&mut self) -> tickchart::Result<()> {
        let mut program = self.chart.program().clone();
        self.original.get_or_insert_with(|| program.clone());
        for signal in &mut program.outline.signals {
            (signal.delivery, signal.inbox) = (Delivery::Own, Inbox::default());
        }
        self.chart.reload_program(program).map(drop)
    }

    /// The save for an instance's snapshot.
    pub(crate) fn snapshot_to_save(&mut self, snapshot: &[u8]) -> tickchart::Result<Vec<u8>> {
        self.chart.restore_instance(self.instance, snapshot)?;
        self.chart.save(self.instance)
    }

    /// What `function` answers once its earlier answers are used up.
    pub fn lasting_answer(&self, function: &str) -> Option<Json> {
        self.answers.lock().lasting(function)
    }

    pub(crate) fn play_line(&mut self, line: &Tick) -> Result<Report<'_>, Mistake> {
        let step = line.to_step()?;
        if line.starts_run {
            self.start_run().map_err(step.at.refusal())?;
        }
        self.play(&step)
    }

    /// Does what `step` says. After a mistake, the instance may have taken a part of it.
    pub fn play(&mut self, step: &Step) -> Result<Report<'_>, Mistake> {
        let at = step.at;
        self.is_used = true;
        if step.version.is_some_and(|version| version < 2) {
            self.follow_version_1().map_err(at.refusal())?;
        }
        step.answers.iter().try_for_each(|answer| self.answers.lock().prepare(&self.chart, answer))?;
        let (chart, instance) = (&mut self.chart, self.instance);
        if let Some((at, save)) = &step.save {
            // A variable that is gone shows as a difference if it mattered.
            chart.load_save_as(instance, save, SaveOptions::QUIET, |entity| entity).map_err(at.refusal())?;
        }
        inputs::give(chart, instance, step)?;
        let (number, sent) = (self.ticks, sent_signals(chart, instance).map_err(at.refusal())?);
        match step.time {
            Time::NoTick => chart.collect_events(),
            Time::Unstated => chart.tick(instance, self.default_delta_time).map_err(at.refusal())?,
            Time::Seconds(at, delta_time) => chart.tick(instance, delta_time).map_err(at.refusal())?,
        }
        self.ticks += u64::from(!matches!(step.time, Time::NoTick));
        self.answered = self.answers.lock().finish_tick(at)?;
        Report::new(&self.chart, instance, number, sent, &self.answered).map_err(at.refusal())
    }
}
