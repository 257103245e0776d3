//! What the studio knows of a running game, and the copy of the instance that it follows.

use std::fmt::Display;

use serde_json::{Value as Json, json};
use tickchart::debugger::protocol::{Choice, Crowd, Definition, InstanceId, Message, OwnedRecorded, Summary};
use tickchart::program::Outline;
use tickchart::{Chart, LoadOptions, Program};
use tickchart_trace::{Trace, TraceWriter};

use crate::session::Session;
use crate::source::Source;
use crate::{Error, Result};

const FILTER_CHARACTERS: usize = 256;

#[derive(Default)]
pub struct Game {
    /// The file that the user named, for a game that sends no text.
    local: Option<(Source, Outline)>,
    /// The name of the chart to choose when the user has not chosen one.
    preferred: Option<String>,
    is_connected: bool,
    charts: Vec<Summary>,
    choice: Choice,
    /// Whether the game has yet to be told of the choice.
    is_choice_unsent: bool,
    /// Whether the game sent the chart on show without its text.
    lacks_text: bool,
    /// The chart and the instance on show, once the game has answered the choice.
    defined: Option<(u64, Option<InstanceId>)>,
    /// Whether to follow the instance if the next count finds only one.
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

/// Lets `work` change both the game and the session that holds it. It does nothing in a simulator.
pub fn update(session: &mut Session, work: impl FnOnce(&mut Game, &mut Session)) {
    if let Some(mut game) = session.game.take() {
        session.change(|session| work(&mut game, session));
        session.game = Some(game);
    }
}

impl Game {
    pub fn connect(&mut self) {
        *self =
            Self { is_connected: true, local: self.local.take(), preferred: self.preferred.take(), ..Self::default() };
    }

    pub fn disconnect(&mut self, cause: &dyn Display) {
        (self.is_connected, self.failure) = (false, Some(format!("The game is gone: {cause}.")));
    }

    pub fn set_local_source(&mut self, source: Source, outline: Outline, session: &mut Session) {
        if self.preferred.is_none() {
            self.preferred = outline.states.first().map(|root| root.name.clone());
        }
        self.local = Some((source, outline));
        let shown = session.run.as_ref().filter(|_| self.lacks_text);
        if let Some(source) = shown.and_then(|run| self.local_source(&run.model().program.outline)) {
            session.source = source;
            session.chart_revision += 1;
        }
    }

    pub fn take_choice(&mut self) -> Option<Choice> {
        std::mem::take(&mut self.is_choice_unsent).then(|| self.choice.clone())
    }

    pub fn choose(&mut self, mut choice: Choice) {
        choice.filter = choice.filter.chars().take(FILTER_CHARACTERS).collect();
        if choice.chart != self.choice.chart {
            let chosen = self.charts.iter().find(|chart| Some(chart.id) == choice.chart);
            (self.crowd, self.preferred) = (None, chosen.map(|chart| chart.name.clone()));
        }
        self.follows_only_one = choice.chart != self.choice.chart && choice.instance.is_none();
        if (choice.chart, choice.instance) != (self.choice.chart, self.choice.instance) {
            (self.defined, self.writer, self.is_gone, self.has_gap) = (None, None, false, false);
        }
        (self.choice, self.is_choice_unsent) = (choice, true);
    }

    pub fn receive(&mut self, message: Message, session: &mut Session) {
        let outcome = match message {
            Message::Charts(charts) => {
                self.set_charts(charts, session.cursor.is_none());
                Ok(())
            }
            Message::Definition(definition) => self.define(definition, session),
            Message::Failure(cause) => Err(Error::Refused(cause)),
            // These are still about what was chosen before.
            _ if self.defined.is_none() => Ok(()),
            Message::Recorded(recorded) => self.replay(&recorded, session),
            Message::Crowd(crowd) => {
                if let ([(only, _)], 1, true) = (&crowd.listed[..], crowd.matching, self.follows_only_one) {
                    self.choose(Choice { instance: Some(*only), ..self.choice.clone() });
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
    fn set_charts(&mut self, charts: Vec<Summary>, is_live: bool) {
        self.charts = charts;
        if (is_live || self.choice.chart.is_none())
            && !self.charts.iter().any(|chart| Some(chart.id) == self.choice.chart)
        {
            let preferred = self.charts.iter().find(|chart| Some(&chart.name) == self.preferred.as_ref());
            if let Some(chart) = preferred.or(self.charts.first()) {
                self.choose(Choice { chart: Some(chart.id), ..Choice::default() });
            }
        }
    }

    fn define(&mut self, definition: Definition, session: &mut Session) -> Result<()> {
        let (subject, before) = ((definition.chart, definition.instance), self.defined.take());
        if (self.choice.chart, self.choice.instance) != (Some(definition.chart), definition.instance) {
            return Ok(());
        }
        let program = Program::from_bytes(&definition.program).map_err(|error| Error::Refused(error.to_string()))?;
        let mut options = LoadOptions::default();
        (options.string_capacity, options.loop_fuel) = (definition.string_capacity, definition.loop_fuel);
        self.writer = Some(TraceWriter::new(&Chart::from_program(program.clone(), &options)?, Vec::new())?);
        self.lacks_text = definition.sources.is_empty();
        let source = if self.lacks_text {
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

    /// The text of the user's file, if its states and transitions stand where `outline` has them.
    fn local_source(&self, outline: &Outline) -> Option<Source> {
        let (source, own) = self.local.as_ref()?;
        let places =
            |outline: &Outline| outline.states.iter().map(|it| (it.key.clone(), it.location)).collect::<Vec<_>>();
        (own.transitions == outline.transitions && places(own) == places(outline)).then(|| source.clone())
    }

    /// Does to the studio's copy what the game did to its instance.
    fn replay(&mut self, recorded: &OwnedRecorded, session: &mut Session) -> Result<()> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        recorded.with_borrowed(|recorded| writer.hear(recorded)).map_err(|error| Error::Refused(error.to_string()))?;
        self.is_gone = false;
        let lines = std::mem::take(writer.output_mut());
        for line in Trace::json_lines("game".as_ref(), &*lines) {
            let Some(run) = &mut session.run else { break };
            run.step(run.history.last(), line?.to_step()?)?;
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
            "isConnected": self.is_connected,
            "charts": self.charts,
            "choice": self.choice,
            "crowd": self.crowd,
            "isGone": self.is_gone,
            "failure": self.failure,
        })
    }
}
