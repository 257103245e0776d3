//! Writes what the game does to an instance as a `.jsonl` trace.

use std::io::{self, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde_json::{Map, Value as Json, json};
use tickchart::program::Function;
use tickchart::{Chart, Instance, Recorded, Value};

use crate::answers::takes_answers;
use crate::report::signal_to_json;
use crate::step::TRACE_VERSION;
use crate::values::arguments_to_json;
use crate::{Player, Tick, value_to_json};

/// An instance's trace in the making. Each line is written whole when its step is over, so a crash loses none.
///
/// The lines expect what a second copy of the chart makes of them. That copy is not reloaded with the chart, so
/// [`finish`](Self::finish) a recording before a reload.
pub struct Recording {
    instance: Instance,
    failure: Arc<Mutex<Option<io::Error>>>,
}

impl Recording {
    /// Records an instance from where it is now, until the recording is finished or the instance destroyed.
    pub fn new(chart: &mut Chart, instance: Instance, output: impl Write + Send + 'static) -> tickchart::Result<Self> {
        let mut writer = TraceWriter::new(chart, output)?;
        let failure = Arc::<Mutex<Option<io::Error>>>::default();
        let shared = Arc::clone(&failure);
        chart.record(instance, move |recorded| {
            let mut failure = shared.lock();
            if failure.is_none() {
                *failure = writer.hear(recorded).err();
            }
        })?;
        Ok(Self { instance, failure })
    }

    /// The instance that it follows.
    pub fn instance(&self) -> Instance {
        self.instance
    }

    /// Closes the output. An error says why the trace ends earlier than this.
    pub fn finish(self, chart: &mut Chart) -> io::Result<()> {
        if chart.contains(self.instance) {
            chart.stop_recording(self.instance).map_err(io::Error::other)?;
        }
        self.failure.lock().take().map_or(Ok(()), Err)
    }
}

/// A call and its answers so far.
struct Answered {
    function: Function,
    result: Option<Json>,
    /// By their position among the call's values.
    arguments: Vec<(usize, Json)>,
}

impl Answered {
    fn into_json(self) -> Json {
        if self.arguments.is_empty() {
            return self.result.unwrap_or_else(|| json!({}));
        }
        let value_at = |index| self.arguments.iter().rfind(|(at, _)| *at == index).map(|(_, value)| value.clone());
        let arguments = arguments_to_json(&self.function.parameters, (0..).map(|index| value_at(index).into()));
        let result = self.result.map(|result| ("result", result));
        result.into_iter().chain([("args", arguments.into())]).collect()
    }
}

/// What has been done since the last step.
#[derive(Default)]
struct Line {
    is_first: bool,
    save: Option<String>,
    set: Map<String, Json>,
    send: Vec<Json>,
    calls: Vec<Answered>,
}

impl Line {
    fn into_json(self) -> Map<String, Json> {
        let mut returns = Map::new();
        for call in self.calls.into_iter().filter(|call| takes_answers(&call.function)) {
            if let Json::Array(answers) = returns.entry(&call.function.name).or_insert(json!([])) {
                answers.push(call.into_json());
            }
        }
        let members = [
            ("version", self.is_first.then_some(TRACE_VERSION.into())),
            ("save", self.save.map(Json::from)),
            ("set", (!self.set.is_empty()).then_some(self.set.into())),
            ("send", (!self.send.is_empty()).then_some(self.send.into())),
            ("returns", (!returns.is_empty()).then_some(returns.into())),
        ];
        members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }
}

/// Turns what a recorder hears into the lines of a trace.
pub struct TraceWriter<W> {
    output: W,
    replica: Player,
    line: Line,
}

impl<W: Write> TraceWriter<W> {
    /// For an instance of `chart`, or of an equal one.
    pub fn new(chart: &Chart, output: W) -> tickchart::Result<Self> {
        let replica = Player::new(Chart::from_program(chart.program().clone(), chart.options())?, 0.0)?;
        Ok(Self { output, replica, line: Line { is_first: true, ..Line::default() } })
    }

    /// Where the lines go.
    pub fn output_mut(&mut self) -> &mut W {
        &mut self.output
    }

    /// Takes in one record, and writes a line if it ends a step.
    pub fn hear(&mut self, recorded: Recorded<'_>) -> io::Result<()> {
        match recorded {
            Recorded::Snapshot(snapshot) => {
                // A save still loads after the chart is edited, which a snapshot does not.
                let save = self.replica.snapshot_to_save(snapshot).map_err(io::Error::other)?;
                let save = Some(BASE64_STANDARD.encode(save));
                self.line = Line { is_first: self.line.is_first, save, ..Line::default() };
            }
            Recorded::Set { name, value } => self.set(name, value)?,
            Recorded::Send { name, payload } => {
                let chart = self.replica.chart();
                let signal = chart.find_signal(name).and_then(|id| chart.signal(id)).map_err(io::Error::other)?;
                let payload = arguments_to_json(&signal.parameters, payload.iter().copied().map(value_to_json));
                self.line.send.push(if payload.is_empty() { name.into() } else { signal_to_json(signal, &payload) });
            }
            Recorded::Call(function) => {
                self.line.calls.push(Answered { function: function.clone(), result: None, arguments: Vec::new() });
            }
            Recorded::Answer { argument, value } => match (self.line.calls.last_mut(), argument) {
                (Some(call), Some(index)) => call.arguments.push((index, value_to_json(value))),
                (Some(call), None) => call.result = Some(value_to_json(value)),
                (None, _) => {}
            },
            Recorded::Tick { delta_time } => self.write([("dt", delta_time.into())])?,
            Recorded::Start => self.write([("start", true.into()), ("tick", false.into())])?,
            Recorded::Stop => self.write([("stop", true.into()), ("tick", false.into())])?,
            Recorded::Force(state) => self.write([("force", state.into()), ("tick", false.into())])?,
            other => return Err(io::Error::other(format!("a trace cannot say {other:?}"))),
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: Value<'_>) -> io::Result<()> {
        // A line sets before it sends, so what may be a part of a signal that was sent needs the next line.
        let mut sent = self.line.send.iter().filter_map(|send| send.as_str().or(send["name"].as_str()));
        if sent.any(|signal| name.starts_with(signal.split('[').next().unwrap_or(signal))) {
            self.write([("tick", false.into())])?;
        }
        self.line.set.shift_remove(name);
        self.line.set.insert(name.to_owned(), value_to_json(value));
        Ok(())
    }

    fn write<const N: usize>(&mut self, step: [(&str, Json); N]) -> io::Result<()> {
        let mut line = std::mem::take(&mut self.line).into_json();
        line.extend(step.map(|(key, value)| (key.to_owned(), value)));
        let mut line = Json::Object(line);
        let tick = Tick::from_json(&line);
        let report = self.replica.play_line(&tick).map_err(io::Error::other)?;
        line["expect"] = report.to_expectation();
        self.output.write_all(format!("{line}\n").as_bytes())?;
        self.output.flush()
    }
}
