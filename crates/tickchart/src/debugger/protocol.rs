//! What passes between a game and its client, the studio. A frame is a 32-bit little-endian length and then CBOR.
//!
//! The client opens with a [`Hello`], and the game sends a [`HelloReply`]. From then on the client sends a [`Choice`]
//! whenever it wants something else, and the game sends [`Message`]s.
//!
//! A web page cannot speak this. A browser starts with an HTTP method, which reads as a length far beyond
//! [`REQUEST_BYTES`].

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickchart_program::Function;

use super::is_same_token;
use crate::{Recorded, Value};

/// The protocol's version. Both sides must have the same.
pub const VERSION: u32 = 2;
/// The longest frame from a client.
pub const REQUEST_BYTES: usize = 4096;
/// The longest frame from a game.
pub const MESSAGE_BYTES: usize = 64 << 20;
/// The most instances that a [`Crowd`] lists.
pub const MOST_LISTED: usize = 200;

/// An instance's slot and generation.
pub type InstanceId = (u32, u32);

/// A client's first frame.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    /// The client's [`VERSION`].
    pub version: u32,
    /// The last part of the address that the game printed.
    pub token: String,
}

/// The game's first frame. After an `Err`, which gives the reason, it closes the connection.
pub type HelloReply = Result<(), String>;

impl Hello {
    /// The greeting of a client of this version.
    pub fn new(token: &str) -> Self {
        Self { version: VERSION, token: token.to_owned() }
    }

    /// What a game whose token is `token` answers.
    pub fn check(&self, token: &str) -> HelloReply {
        if !is_same_token(&self.token, token) {
            Err("the token is wrong; the game prints a new address each time that it starts".to_owned())
        } else if self.version != VERSION {
            Err(format!("the game speaks version {VERSION} of the protocol; use the studio of the game's Tickchart"))
        } else {
            Ok(())
        }
    }
}

/// What the client wants to be told about. A client can ask for nothing else, so it cannot change the game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// The chart to describe and count.
    pub chart: Option<u64>,
    /// Its instance to follow.
    pub instance: Option<InstanceId>,
    /// Lists only the instances whose name holds this, or whose slot it is.
    pub filter: String,
}

/// What a game sends.
#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    /// The charts that have ticked since the client came, and are still loaded.
    Charts(Vec<Summary>),
    /// The chosen chart. It comes again after a reload, and for each new choice of an instance.
    Definition(Definition),
    /// Where the instances of the last definition are.
    Crowd(Crowd),
    /// Something that was done to the instance of the last definition.
    Recorded(OwnedRecorded),
    /// Some of those were dropped because the client was slow. A snapshot follows.
    Gap,
    /// The instance of the last definition was destroyed.
    Gone,
    /// Why a message could not be sent.
    Failure(String),
}

/// A chart in the game's list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// Unique in its process.
    pub id: u64,
    /// Its name.
    pub name: String,
    /// How many instances are alive.
    pub instances: u32,
}

/// What it takes to run a copy of a chart.
#[derive(Debug, Serialize, Deserialize)]
pub struct Definition {
    /// Its [`Summary::id`].
    pub chart: u64,
    /// The instance whose recording follows.
    pub instance: Option<InstanceId>,
    /// A `.tick` file.
    pub program: Vec<u8>,
    /// The text of each of the outline's files; empty if the game loaded a compiled chart.
    pub sources: Vec<String>,
    /// The load option of this name.
    pub string_capacity: u32,
    /// The load option of this name.
    pub loop_fuel: u32,
}

/// One pass over the instances.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Crowd {
    /// For each state, the instances in which it is active.
    pub counts: Vec<u32>,
    /// The first instances that match the filter, with their names.
    pub listed: Vec<(InstanceId, String)>,
    /// How many match.
    pub matching: u32,
}

/// A [`Value`] that owns its text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants are those of `Value`")]
pub enum OwnedValue {
    Bool(bool),
    Int(i32),
    Float(f64),
    String(String),
    Entity(u64),
    Vec2([f64; 2]),
    Vec3([f64; 3]),
}

impl OwnedValue {
    fn new(value: Value<'_>) -> Self {
        match value {
            Value::Bool(value) => Self::Bool(value),
            Value::Int(value) => Self::Int(value),
            Value::Float(value) => Self::Float(value),
            Value::String(value) => Self::String(value.to_owned()),
            Value::Entity(value) => Self::Entity(value),
            Value::Vec2(value) => Self::Vec2(value),
            Value::Vec3(value) => Self::Vec3(value),
        }
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Bool(value) => Value::Bool(*value),
            Self::Int(value) => Value::Int(*value),
            Self::Float(value) => Value::Float(*value),
            Self::String(value) => Value::String(value),
            Self::Entity(value) => Value::Entity(*value),
            Self::Vec2(value) => Value::Vec2(*value),
            Self::Vec3(value) => Value::Vec3(*value),
        }
    }
}

/// A [`Recorded`] that owns its parts.
#[derive(Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants are those of `Recorded`")]
pub enum OwnedRecorded {
    Snapshot(Vec<u8>),
    Set(String, OwnedValue),
    Send(String, Vec<OwnedValue>),
    Call(Function),
    Answer(Option<usize>, OwnedValue),
    Tick(f64),
    Start,
    Stop,
    Force(String),
}

impl OwnedRecorded {
    pub(super) fn new(recorded: Recorded<'_>) -> Option<Self> {
        Some(match recorded {
            Recorded::Snapshot(bytes) => Self::Snapshot(bytes.to_vec()),
            Recorded::Set { name, value } => Self::Set(name.to_owned(), OwnedValue::new(value)),
            Recorded::Send { name, payload } => {
                Self::Send(name.to_owned(), payload.iter().copied().map(OwnedValue::new).collect())
            }
            Recorded::Call(function) => Self::Call(function.clone()),
            Recorded::Answer { argument, value } => Self::Answer(argument, OwnedValue::new(value)),
            Recorded::Tick { delta_time } => Self::Tick(delta_time),
            Recorded::Start => Self::Start,
            Recorded::Stop => Self::Stop,
            Recorded::Force(state) => Self::Force(state.to_owned()),
            _ => return None,
        })
    }

    /// Calls `recorder` with the borrowed form.
    pub fn with_borrowed<T>(&self, recorder: impl FnOnce(Recorded<'_>) -> T) -> T {
        match self {
            Self::Snapshot(bytes) => recorder(Recorded::Snapshot(bytes)),
            Self::Set(name, value) => recorder(Recorded::Set { name, value: value.value() }),
            Self::Send(name, payload) => {
                recorder(Recorded::Send { name, payload: &payload.iter().map(OwnedValue::value).collect::<Vec<_>>() })
            }
            Self::Call(function) => recorder(Recorded::Call(function)),
            Self::Answer(argument, value) => recorder(Recorded::Answer { argument: *argument, value: value.value() }),
            Self::Tick(delta_time) => recorder(Recorded::Tick { delta_time: *delta_time }),
            Self::Start => recorder(Recorded::Start),
            Self::Stop => recorder(Recorded::Stop),
            Self::Force(state) => recorder(Recorded::Force(state)),
        }
    }
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

fn check_length(length: usize, limit: usize) -> io::Result<()> {
    if length > limit { Err(invalid(format!("a message of {length} bytes is longer than {limit}"))) } else { Ok(()) }
}

/// Appends a frame to `output`, unless it would be longer than `limit`.
pub fn write_frame(output: &mut Vec<u8>, content: &impl Serialize, limit: usize) -> io::Result<()> {
    let mut body = Vec::new();
    ciborium::into_writer(content, &mut body).map_err(invalid)?;
    check_length(body.len(), limit)?;
    output.extend((body.len() as u32).to_le_bytes());
    output.extend(body);
    Ok(())
}

/// Takes a frame off the front of `input`, if a whole one is there.
pub fn read_frame<T: DeserializeOwned>(input: &mut &[u8], limit: usize) -> io::Result<Option<T>> {
    let Some((length, rest)) = input.split_first_chunk() else { return Ok(None) };
    let length = u32::from_le_bytes(*length) as usize;
    check_length(length, limit)?;
    let Some((body, rest)) = rest.split_at_checked(length) else { return Ok(None) };
    *input = rest;
    ciborium::de::from_reader_with_recursion_limit(body, 32).map(Some).map_err(invalid)
}
