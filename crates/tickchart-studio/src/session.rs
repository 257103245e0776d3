//! All that the page shows.

use std::collections::BTreeSet;

use tickchart::{LoadOptions, Program};
use tickchart_trace::Trace;

use crate::game::Game;
use crate::model::Model;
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
    pub delta_time: f64,
    pub source: Source,
    pub picture: Picture,
    /// Of the last version that compiled.
    pub run: Option<Run>,
    /// The frame on show; `None` keeps to the latest.
    pub cursor: Option<u64>,
    /// The keys of the states whose entry stops a run.
    pub breakpoints: BTreeSet<String>,
    pub game: Option<Game>,
}

impl Session {
    pub fn new(options: &LoadOptions, delta_time: f64) -> Self {
        Self {
            revision: 1,
            chart_revision: 1,
            options: options.clone(),
            delta_time,
            source: Source::default(),
            picture: Picture::default(),
            run: None,
            cursor: None,
            breakpoints: BTreeSet::new(),
            game: None,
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
        let present = self.run.as_ref().map(Run::model);
        let same = present.filter(|model| model.program == program && model.options == *options).cloned();
        let is_new = same.is_none();
        let model = same.map_or_else(|| Model::new(program, options), Ok)?;
        match self.run.as_mut().filter(|_| keeps_run) {
            Some(run) if is_new => run.reload(&model)?,
            Some(_) => {}
            None => self.replace_run(Run::new(&model, self.delta_time)?),
        }
        if is_new {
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
        (self.run, self.cursor) = (Some(run), None);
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

    /// The name of a state with a breakpoint that this frame entered.
    pub fn breakpoint_at(&self, number: u64) -> Option<&str> {
        let frame = self.run.as_ref()?.history.get(number);
        let mut entered = frame.entered.iter().map(|id| frame.model.state(*id));
        entered.find(|state| self.breakpoints.contains(&state.key)).map(|state| &*state.name)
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
