//! All that the page shows.

mod breakpoints;
mod tuning;

use std::sync::Arc;

use tickchart::{LoadOptions, Program};
use tickchart_trace::Trace;

use self::breakpoints::{Breakpoints, Stop};
use self::tuning::Tuning;
use crate::game::Game;
use crate::model::{Model, Registry};
use crate::picture::Picture;
use crate::run::Run;
use crate::source::Source;
use crate::{Error, Result};

pub struct Session {
    /// Counts all changes, from 1.
    pub revision: u64,
    /// Counts those of the source, the chart and the picture, from 1.
    pub chart_revision: u64,
    pub options: LoadOptions,
    /// That of a trace's tick which states none.
    pub delta_time: f64,
    /// That which the page's ticks take.
    pub step_time: f64,
    pub source: Source,
    pub picture: Picture,
    /// Of the last version that compiled.
    pub run: Option<Run>,
    /// The frame on show; `None` keeps to the latest.
    pub cursor: Option<u64>,
    pub breakpoints: Breakpoints,
    pub tuning: Tuning,
    pub game: Option<Game>,
    registry: Registry,
}

impl Session {
    pub fn new(options: &LoadOptions, delta_time: f64) -> Self {
        Self {
            revision: 1,
            chart_revision: 1,
            options: options.clone(),
            delta_time,
            step_time: delta_time,
            source: Source::default(),
            picture: Picture::default(),
            run: None,
            cursor: None,
            breakpoints: Breakpoints::default(),
            tuning: Tuning::default(),
            game: None,
            registry: Registry::default(),
        }
    }

    /// All changes go through here, so that the page learns of them.
    pub fn change<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.revision += 1;
        work(self)
    }

    /// Shows what the compiler made of the file. Without a program, the last one goes on.
    pub fn set_source(&mut self, source: Source, program: Option<Program>) {
        self.source = source;
        self.chart_revision += 1;
        let options = self.options.clone();
        if let Some(Err(error)) = program.map(|program| self.load(program, &options, true)) {
            self.source.add_error(&error);
        }
    }

    pub fn show_read_error(&mut self, error: &tickchart::Error) {
        self.source.problems.clear();
        self.source.add_error(error);
        self.chart_revision += 1;
    }

    /// With `keeps_run` the instance is carried over, and otherwise a new one begins.
    pub fn load(&mut self, program: Program, options: &LoadOptions, keeps_run: bool) -> Result<()> {
        let present = self.run.as_ref().map(|run| Arc::clone(run.model()));
        let same = present.clone().filter(|model| model.program == program && model.options == *options);
        let (is_new, before) = (same.is_none(), present.as_deref().filter(|_| keeps_run));
        let model = same.map_or_else(|| Model::new(program, options, &mut self.registry, before), Ok)?;
        match self.run.as_mut().filter(|_| keeps_run) {
            Some(run) if is_new => run.reload(&model)?,
            Some(_) => {}
            None => self.replace_run(Run::new(&model, self.delta_time)?),
        }
        if is_new {
            let follow = |key: String| {
                let state = before.and_then(|before| model.state_from(before, before.find_state(&key)?));
                state.map_or(key, |state| model.state(state).key.clone())
            };
            self.picture.collapsed = std::mem::take(&mut self.picture.collapsed).into_iter().map(follow).collect();
            self.tuning.follow(&model);
            self.redraw();
        }
        Ok(())
    }

    pub fn redraw(&mut self) {
        if let Some(run) = &self.run {
            self.picture.draw(&run.model().program);
            self.chart_revision += 1;
        }
    }

    pub fn replace_run(&mut self, run: Run) {
        (self.run, self.cursor, self.tuning.is_new) = (Some(run), None, false);
    }

    pub fn run(&self) -> Result<&Run> {
        self.run.as_ref().ok_or_else(|| match &self.game {
            Some(_) => Error::Refused("no chart of the game has been chosen".to_owned()),
            None => Error::Source(self.source.errors.clone()),
        })
    }

    /// The run, for what only a simulation allows.
    pub fn simulation(&mut self) -> Result<&mut Run> {
        if self.game.is_some() {
            return Err(Error::Refused("the studio only watches a game, and changes nothing in it".to_owned()));
        }
        self.run.as_mut().ok_or_else(|| Error::Source(self.source.errors.clone()))
    }

    /// The number of the frame on show.
    pub fn shown(&self) -> u64 {
        let Some(Run { history, .. }) = &self.run else { return 0 };
        self.cursor.unwrap_or(u64::MAX).clamp(history.first(), history.last())
    }

    /// A breakpoint that this frame met.
    pub fn breakpoint_at(&self, number: u64) -> Option<Stop> {
        let run = self.run.as_ref()?;
        self.breakpoints.met_in(run.history.get(number), run.model())
    }

    /// Shows the first difference from what the trace expects, or else its end.
    pub fn load_trace(&mut self, trace: Trace<'_>) -> Result<()> {
        let delta_time = self.delta_time;
        let run = Run::from_trace(self.simulation()?.model(), delta_time, trace)?;
        let mut numbers = run.history.first()..=run.history.last();
        let difference = numbers.find(|number| run.history.get(*number).remark.is_some());
        self.replace_run(run);
        self.cursor = difference;
        Ok(())
    }
}
