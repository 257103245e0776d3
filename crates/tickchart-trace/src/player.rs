//! Plays ticks on one instance.

use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use tickchart::program::{Delivery, Inbox};
use tickchart::{Chart, Instance, Program, SaveOptions};

use crate::answers::{AnsweredCall, Answers, takes_answers};
use crate::error::Mistake;
use crate::expect::Expectation;
use crate::node::Node;
use crate::report::sent_signals;
use crate::{Error, Report, Tick, Trace, inputs};

/// The delta time of a tick that states none.
pub const DEFAULT_DELTA_TIME: f64 = 1.0 / 60.0;

/// The newest `version` of `.jsonl` traces.
pub(crate) const TRACE_VERSION: u32 = 2;

const KEYS: [&str; 12] =
    ["version", "save", "seed", "returns", "set", "send", "start", "force", "stop", "tick", "dt", "expect"];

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
        let (report, expect) = self.play(tick).map_err(|mistake| mistake.in_file(path))?;
        let difference = report.compare(expect).err().map(|mistake| mistake.in_file(path));
        Ok((report, difference))
    }

    /// Gives the instance a tick's inputs and ticks it. What the tick expects is ignored; errors name `path`.
    pub fn step(&mut self, tick: &Tick, path: &Path) -> Result<Report<'_>, Error> {
        self.play(tick).map(|(report, _)| report).map_err(|mistake| mistake.in_file(path))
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
            let played = self.play(&tick).and_then(|(report, expect)| report.compare(expect));
            played.map_err(|mistake| mistake.in_file(&path))?;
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

    /// Returns what happened, and the tick's `expect`.
    pub(crate) fn play<'t>(&mut self, line: &'t Tick) -> Result<(Report<'_>, Expectation<'t>), Mistake> {
        let at = line.node.at;
        let version = stated_version(&line.node)?;
        let [_, save, seed, returns, set, send, start, force, stop, tick, dt, expect] =
            line.node.as_record("an object", KEYS)?;
        if line.starts_run {
            self.start_run().map_err(at.refusal())?;
        }
        self.is_used = true;
        if version.is_some_and(|version| version < 2) {
            self.follow_version_1().map_err(at.refusal())?;
        }
        for field in returns.map_or(Ok(&[][..]), |node| node.as_object("an object of functions"))? {
            self.answers.lock().prepare(&self.chart, field)?;
        }
        save.map_or(Ok(()), |save| self.load_save(save))?;
        let (chart, instance) = (&mut self.chart, self.instance);
        if let Some(seed) = seed {
            chart.set_seed(instance, seed.as_integer("a whole number from 0 to 2^64 - 1")?).map_err(at.refusal())?;
        }
        let dt = set.map_or(Ok(dt), |set| inputs::set_all(chart, instance, set, dt))?;
        for signal in send.map_or(Ok(&[][..]), |node| node.as_list("an array of signals"))? {
            inputs::send(chart, instance, signal)?;
        }
        inputs::control(chart, instance, start, force, stop)?;
        let (number, sent) = (self.ticks, sent_signals(chart, instance).map_err(at.refusal())?);
        if tick.map_or(Ok(true), Node::as_flag)? {
            let delta_time = dt.map_or(Ok(self.default_delta_time), Node::as_float)?;
            chart.tick(instance, delta_time).map_err(dt.map_or(at, |node| node.at).refusal())?;
            self.ticks += 1;
        } else if let Some(dt) = dt {
            return Err(dt.at.mistake("a line with \"tick\": false takes no time"));
        } else {
            chart.collect_events();
        }
        self.answered = self.answers.lock().finish_tick(at)?;
        let report = Report::new(&self.chart, instance, number, sent, &self.answered).map_err(at.refusal())?;
        Ok((report, Expectation { node: expect, line: at }))
    }

    fn load_save(&mut self, save: &Node) -> Result<(), Mistake> {
        let wanted = "a save in base64";
        let bytes = BASE64_STANDARD.decode(save.as_text(wanted)?).map_err(|_| save.is_not(wanted))?;
        // A variable that is gone shows as a difference if it mattered.
        let loaded = self.chart.load_save_as(self.instance, &bytes, SaveOptions::QUIET, |entity| entity);
        loaded.map(drop).map_err(save.at.refusal())
    }
}

/// Comes before the other keys, since a later version may have more of them.
fn stated_version(line: &Node) -> Result<Option<u32>, Mistake> {
    let Some(field) = line.as_object("an object")?.iter().find(|field| field.name == "version") else {
        return Ok(None);
    };
    match field.value.as_integer::<u32>("a version's number")? {
        version @ ..=TRACE_VERSION => Ok(Some(version)),
        newer => Err(field.value.at.mistake(format!(
            "this trace is of version {newer}, and this Tickchart reads up to version {TRACE_VERSION}; update it"
        ))),
    }
}
