//! What the studio knows of a running game, and the copy of the instance that it follows.

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};
use tickchart::debugger::protocol::{Crowd, Deed, Definition, InstanceId, Message, Summary, Wish};
use tickchart::program::Outline;
use tickchart::{Chart, LoadOptions, Program};
use tickchart_trace::TraceWriter;

use crate::link::{self, Sender};
use crate::session::{Session, Shared};
use crate::source::{Source, Watcher};
use crate::{Error, Result};

const FILTER_CHARACTERS: usize = 256;

#[derive(Default)]
pub struct Game {
    /// The file that the user named, for a game that sends no text.
    local: Option<Watcher>,
    /// The name of the chart to choose unasked.
    favourite: Option<String>,
    /// Counts connections, so that an earlier one's thread can tell that it is no longer heard.
    connection: u64,
    sender: Option<Sender>,
    charts: Vec<Summary>,
    wish: Wish,
    /// What the run on show is of, once the game has answered the wish.
    defined: Option<(u64, Option<InstanceId>)>,
    /// Whether an instance that is alone is followed unasked.
    follows_only_one: bool,
    crowd: Option<Crowd>,
    writer: Option<TraceWriter<Vec<u8>>>,
    has_gap: bool,
    is_gone: bool,
    failure: Option<String>,
}

pub fn of(session: &mut Session) -> Result<&mut Game> {
    session.game.as_mut().ok_or_else(|| Error::Refused("this studio was not started with --attach".to_owned()))
}

/// Connects, in place of any earlier connection, and listens on a thread of its own.
pub fn attach(shared: &Arc<Shared>, address: &str) -> Result<()> {
    shared.change(|session| of(session).map(drop))?;
    let (sender, mut receiver) = link::connect(address)?;
    let connection = shared.change(|session| of(session).map(|game| game.begin(sender)))?;
    let shared = Arc::downgrade(shared);
    crate::spawn(move || {
        let mut is_open = true;
        while is_open && let (received, Some(shared)) = (receiver.receive(), shared.upgrade()) {
            is_open = shared.change(|session| {
                let Some(mut game) = session.game.take_if(|game| game.connection == connection) else { return false };
                match received {
                    Ok(messages) => messages.into_iter().for_each(|message| game.hear(message, session)),
                    Err(error) => (game.sender, game.failure) = (None, Some(format!("The game is gone: {error}."))),
                }
                session.game.insert(game).sender.is_some()
            });
        }
    })
}

impl Game {
    pub fn new(local: Option<Watcher>, favourite: Option<String>) -> Self {
        Self { local, favourite, ..Self::default() }
    }

    fn begin(&mut self, sender: Sender) -> u64 {
        let fresh = Self::new(self.local.take(), self.favourite.take());
        *self = Self { connection: self.connection + 1, sender: Some(sender), ..fresh };
        self.connection
    }

    pub fn choose(&mut self, mut wish: Wish) {
        wish.filter = wish.filter.chars().take(FILTER_CHARACTERS).collect();
        if wish.chart != self.wish.chart {
            let chosen = self.charts.iter().find(|chart| Some(chart.id) == wish.chart);
            (self.crowd, self.favourite) = (None, chosen.map(|chart| chart.name.clone()));
        }
        self.follows_only_one = wish.chart != self.wish.chart && wish.instance.is_none();
        if (wish.chart, wish.instance) != (self.wish.chart, self.wish.instance) {
            (self.defined, self.writer, self.is_gone, self.has_gap) = (None, None, false, false);
        }
        self.wish = wish;
        if let Some(Err(error)) = self.sender.as_mut().map(|sender| sender.wish(&self.wish)) {
            (self.sender, self.failure) = (None, Some(format!("The game is gone: {error}.")));
        }
    }

    fn hear(&mut self, message: Message, session: &mut Session) {
        let outcome = match message {
            Message::Charts(charts) => {
                self.list(charts, session.cursor.is_none());
                Ok(())
            }
            Message::Definition(definition) => self.define(definition, session),
            Message::Failure(cause) => Err(Error::Refused(cause)),
            // These are still about what was chosen before.
            _ if self.defined.is_none() => Ok(()),
            Message::Deed(deed) => self.copy(&deed, session),
            Message::Crowd(crowd) => {
                if let ([(only, _)], 1, true) = (&crowd.listed[..], crowd.matching, self.follows_only_one) {
                    self.choose(Wish { instance: Some(*only), ..self.wish.clone() });
                }
                (self.crowd, self.follows_only_one) = (Some(crowd), false);
                Ok(())
            }
            Message::Gap => {
                self.has_gap = true;
                Ok(())
            }
            Message::Gone => {
                self.is_gone = true;
                Ok(())
            }
        };
        if let Err(error) = outcome {
            (self.writer, self.failure) = (None, Some(format!("The studio cannot follow the game: {error}.")));
        }
    }

    /// Moves on from a chart that was unloaded, unless the user is looking at its past.
    fn list(&mut self, charts: Vec<Summary>, is_live: bool) {
        self.charts = charts;
        if (is_live || self.wish.chart.is_none()) && !self.charts.iter().any(|chart| Some(chart.id) == self.wish.chart)
        {
            let favourite = self.charts.iter().find(|chart| Some(&chart.name) == self.favourite.as_ref());
            if let Some(chart) = favourite.or(self.charts.first()) {
                self.choose(Wish { chart: Some(chart.id), ..Wish::default() });
            }
        }
    }

    fn define(&mut self, definition: Definition, session: &mut Session) -> Result<()> {
        let (subject, before) = ((definition.chart, definition.instance), self.defined.take());
        if (self.wish.chart, self.wish.instance) != (Some(definition.chart), definition.instance) {
            return Ok(());
        }
        let program = Program::from_bytes(&definition.program).map_err(|error| Error::Refused(error.to_string()))?;
        let mut options = LoadOptions::default();
        (options.string_capacity, options.loop_fuel) = (definition.string_capacity, definition.loop_fuel);
        self.writer = Some(TraceWriter::new(&Chart::from_program(program.clone(), &options)?, Vec::new())?);
        let source = if definition.sources.is_empty() {
            self.local_source(&program.outline).unwrap_or_default()
        } else {
            Source {
                files: program.outline.files.iter().cloned().zip(definition.sources).collect(),
                ..Source::default()
            }
        };
        session.load(program, &options, before == Some(subject))?;
        session.source = source;
        session.chart_revision += 1;
        (self.defined, self.failure) = (Some(subject), None);
        Ok(())
    }

    /// The paths that the game names are never opened.
    fn local_source(&mut self, outline: &Outline) -> Option<Source> {
        let (source, program) = self.local.as_mut()?.compile().ok()?;
        let own = program?.outline;
        let places =
            |outline: &Outline| outline.states.iter().map(|it| (it.key.clone(), it.location)).collect::<Vec<_>>();
        (own.transitions == outline.transitions && places(&own) == places(outline)).then_some(source)
    }

    fn copy(&mut self, deed: &Deed, session: &mut Session) -> Result<()> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        deed.tell(|recorded| writer.hear(recorded)).map_err(|error| Error::Refused(error.to_string()))?;
        self.is_gone = false;
        let lines = std::mem::take(writer.output_mut());
        for line in serde_json::Deserializer::from_slice(&lines).into_iter::<Map<String, Json>>().flatten() {
            let Some(run) = &mut session.run else { break };
            run.step(run.history.last(), line)?;
            if std::mem::take(&mut self.has_gap) {
                run.history.latest_mut().remark =
                    Some("Ticks are missing before this one: the studio fell behind.".into());
            }
            let last = run.history.last();
            if session.cursor.is_none() && session.breakpoint_at(last).is_some() {
                session.cursor = Some(last);
            }
        }
        Ok(())
    }

    pub fn to_json(&self) -> Json {
        json!({
            "isConnected": self.sender.is_some(),
            "charts": self.charts,
            "wish": self.wish,
            "crowd": self.crowd,
            "isGone": self.is_gone,
            "failure": self.failure,
        })
    }
}
