//! What the host does in one step, as typed data.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value as Json, json};

use crate::error::Mistake;
use crate::expect::Expectation;
use crate::node::{Field, Node};
use crate::{Position, Tick};

/// The newest `version` of `.jsonl` traces.
pub(crate) const TRACE_VERSION: u32 = 2;

const KEYS: [&str; 12] =
    ["version", "save", "seed", "returns", "set", "send", "start", "force", "stop", "tick", "dt", "expect"];

/// What the host gives an instance in one step, which is usually a tick. The default gives nothing and takes no time.
///
/// Inputs, signals and functions go by name, and their values are spelt as in a trace, so a step also suits an edited
/// chart. The [`Player`](crate::Player) checks them against the chart that it runs.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// Its place in a trace. Each part has a place too, which a mistake in it names.
    pub(crate) at: Position,
    pub(crate) version: Option<u32>,
    pub(crate) save: Option<(Position, Vec<u8>)>,
    pub(crate) seed: Option<u64>,
    pub(crate) answers: Vec<Field>,
    pub(crate) values: Vec<Field>,
    pub(crate) sends: Vec<Sent>,
    pub(crate) start: Option<Position>,
    pub(crate) force: Option<(Position, String)>,
    pub(crate) stop: Option<Position>,
    pub(crate) time: Time,
}

/// Whether a step ticks, and with which delta time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Time {
    #[default]
    NoTick,
    Unstated,
    Seconds(Position, f64),
}

/// One send of a signal or an event.
#[derive(Clone, Debug)]
pub(crate) struct Sent {
    pub at: Position,
    pub name: String,
    pub name_at: Position,
    pub data: Option<Node>,
}

impl Sent {
    fn read(node: &Node) -> Result<Self, Mistake> {
        let (name, data) = node.as_named("data")?;
        Ok(Self {
            at: node.at,
            name: name.as_text("a signal's name")?.to_owned(),
            name_at: name.at,
            data: data.cloned(),
        })
    }

    fn to_json(&self) -> Json {
        self.data.as_ref().map_or_else(|| json!(self.name), |data| json!({"name": self.name, "data": data.to_json()}))
    }
}

fn field(name: &str, value: &Json) -> Field {
    Node::from_json(value).content.named(name, Position::START)
}

impl Step {
    /// A tick of this many seconds.
    pub fn tick(delta_time: f64) -> Self {
        Self { time: Time::Seconds(Position::START, delta_time), ..Self::default() }
    }

    /// A forced transition to the state with this path, without a tick.
    pub fn force(state: impl Into<String>) -> Self {
        Self { force: Some((Position::START, state.into())), ..Self::default() }
    }

    /// Gives an input a value.
    pub fn set(&mut self, input: &str, value: &Json) {
        self.values.push(field(input, value));
    }

    /// Adds a send, which is spelt as an entry of a trace's `send`.
    pub fn send(&mut self, entry: &Json) -> Result<(), Mistake> {
        self.sends.push(Sent::read(&Node::from_json(entry))?);
        Ok(())
    }

    /// Says what a function answers from this step on, unless the step says so already.
    pub fn answer(&mut self, function: &str, answer: &Json) {
        if self.answered_functions().all(|known| known != function) {
            self.answers.push(field(function, answer));
        }
    }

    /// Has it begin by loading `save`, unless it loads a save already.
    pub fn begin_from(&mut self, save: &[u8]) {
        self.save.get_or_insert_with(|| (Position::START, save.to_vec()));
    }

    /// Gives a tick that states no delta time this one.
    pub fn with_default_time(mut self, delta_time: f64) -> Self {
        if let Time::Unstated = self.time {
            self.time = Time::Seconds(self.at, delta_time);
        }
        self
    }

    /// Its delta time, if it is a tick that states one.
    pub fn delta_time(&self) -> Option<f64> {
        if let Time::Seconds(_, seconds) = self.time { Some(seconds) } else { None }
    }

    /// The name and the data of each send.
    pub fn sends(&self) -> impl Iterator<Item = (&str, Option<Json>)> {
        self.sends.iter().map(|sent| (&*sent.name, sent.data.as_ref().map(Node::to_json)))
    }

    /// The functions that it gives new answers.
    pub fn answered_functions(&self) -> impl Iterator<Item = &str> {
        self.answers.iter().map(|answer| &*answer.name)
    }

    /// Roughly the bytes that it has allocated.
    pub fn heap_bytes(&self) -> usize {
        let fields: usize = self.answers.iter().chain(&self.values).map(Field::bytes).sum();
        let send = |sent: &Sent| size_of::<Sent>() + sent.name.len() + sent.data.as_ref().map_or(0, Node::bytes);
        fields + self.sends.iter().map(send).sum::<usize>() + self.save.as_ref().map_or(0, |(_, save)| save.len())
    }

    /// As a line of a `.jsonl` trace, without `expect`.
    pub fn to_json(&self) -> Map<String, Json> {
        let object = |fields: &[Field]| {
            (!fields.is_empty()).then(|| fields.iter().map(|field| (&field.name, field.value.to_json())).collect())
        };
        let values: [Option<Json>; KEYS.len()] = [
            self.version.map(Json::from),
            self.save.as_ref().map(|(_, save)| BASE64_STANDARD.encode(save).into()),
            self.seed.map(Json::from),
            object(&self.answers),
            object(&self.values),
            (!self.sends.is_empty()).then(|| self.sends.iter().map(Sent::to_json).collect()),
            self.start.map(|_| true.into()),
            self.force.as_ref().map(|(_, state)| state.as_str().into()),
            self.stop.map(|_| true.into()),
            matches!(self.time, Time::NoTick).then_some(false.into()),
            self.delta_time().map(Json::from),
            None,
        ];
        KEYS.into_iter().zip(values).filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }
}

impl Tick {
    /// What this line of a trace has the host do.
    pub fn to_step(&self) -> Result<Step, Mistake> {
        let version = stated_version(&self.node)?;
        let [_, save, seed, returns, set, send, start, force, stop, tick, dt, _] =
            self.node.as_record("an object", KEYS)?;
        let fields =
            |node: Option<&Node>, wanted| node.map_or(Ok(Vec::new()), |it| it.as_object(wanted).map(Vec::from));
        let if_true = |node: Option<&Node>| node.map_or(Ok(None), |node| Ok(node.as_flag()?.then_some(node.at)));
        let (times, values): (Vec<_>, _) =
            fields(set, "an object of inputs")?.into_iter().partition(|field| field.name == "deltaT");
        let sends = send.map_or(Ok(&[][..]), |node| node.as_list("an array of signals"))?;
        Ok(Step {
            at: self.node.at,
            version,
            save: save.map(read_save).transpose()?,
            seed: seed.map(|seed| seed.as_integer("a whole number from 0 to 2^64 - 1")).transpose()?,
            answers: fields(returns, "an object of functions")?,
            values,
            sends: sends.iter().map(Sent::read).collect::<Result<_, _>>()?,
            start: if_true(start)?,
            force: force
                .map(|node| node.as_text("a state's path").map(|path| (node.at, path.to_owned())))
                .transpose()?,
            stop: if_true(stop)?,
            time: read_time(tick, dt, &times)?,
        })
    }

    pub(crate) fn expectation(&self) -> Result<Expectation<'_>, Mistake> {
        let [.., node] = self.node.as_record("an object", KEYS)?;
        Ok(Expectation { node, line: self.node.at })
    }
}

fn read_save(node: &Node) -> Result<(Position, Vec<u8>), Mistake> {
    let wanted = "a save in base64";
    Ok((node.at, BASE64_STANDARD.decode(node.as_text(wanted)?).map_err(|_| node.is_not(wanted))?))
}

/// The input `deltaT` may stand for `dt`.
fn read_time<'a>(tick: Option<&Node>, mut dt: Option<&'a Node>, inputs: &'a [Field]) -> Result<Time, Mistake> {
    for input in inputs {
        if let Some(other) = dt.replace(&input.value)
            && other.as_float()? != input.value.as_float()?
        {
            return Err(input.at.mistake("`deltaT` is the tick's \"dt\", which has another value; give only one"));
        }
    }
    match (tick.map_or(Ok(true), Node::as_flag)?, dt) {
        (true, Some(dt)) => Ok(Time::Seconds(dt.at, dt.as_float()?)),
        (true, None) => Ok(Time::Unstated),
        (false, Some(dt)) => Err(dt.at.mistake("a line with \"tick\": false takes no time")),
        (false, None) => Ok(Time::NoTick),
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
