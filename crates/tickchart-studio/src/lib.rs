//! The simulator and debugger behind `tickchart studio`, and its page. `docs/studio.md` is the manual.
//!
//! All state lives in a [`Studio`], and the page only shows it: the page sends commands, and waits for the view to
//! change. A simulation runs on the real runtime. So does an instance of an attached game, as a copy that is given all
//! that the game gives the original.
//!
//! The crate opens no file or socket and starts no thread. Its user carries requests, compiled sources and a game's
//! messages to it.

mod branches;
mod command;
mod editing;
mod frame;
mod game;
mod history;
mod log;
mod model;
mod page;
mod picture;
mod probes;
mod request;
mod run;
mod session;
mod simulator;
mod source;
mod tasks;
mod view;
mod why;

use std::fmt::Display;

use serde_json::Value as Json;
use tickchart::debugger::protocol::{Choice, Message};
use tickchart::{Compilation, LoadOptions};
use tickchart_ide::Workspace;
use tickchart_trace::Trace;

pub use crate::editing::{EDITING_PATHS, Edited};
use crate::game::Game;
pub use crate::page::{PageFile, page_file};
pub use crate::request::Request;
use crate::session::Session;
use crate::source::Source;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the studio refuses a request.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The chart cannot be loaded.
    #[error(transparent)]
    Chart(#[from] tickchart::Error),
    /// The chart's source has errors, which are rendered here.
    #[error("{0}")]
    Source(String),
    /// A trace cannot be read, or does not fit the chart.
    #[error(transparent)]
    Trace(#[from] tickchart_trace::Error),
    /// What was asked makes no sense, or none at present.
    #[error("{0}")]
    Refused(String),
}

/// A simulation, or a view of a running game, with all that the page shows of it.
pub struct Studio(Session);

impl Studio {
    /// Simulates the chart that [`Studio::set_source`] gives. `delta_time` is that of a tick which states none.
    pub fn simulator(options: &LoadOptions, delta_time: f64) -> Self {
        Self(Session::new(options, delta_time))
    }

    /// Follows a game, from [`Studio::game_connected`] on.
    pub fn debugger(options: &LoadOptions) -> Self {
        let mut session = Session::new(options, tickchart_trace::DEFAULT_DELTA_TIME);
        session.game = Some(Game::default());
        Self(session)
    }

    /// Whether it was made by [`Studio::debugger`].
    pub fn is_debugger(&self) -> bool {
        self.0.game.is_some()
    }

    /// A number that grows whenever the view may have changed.
    pub fn revision(&self) -> u64 {
        self.0.revision
    }

    /// Takes the latest version of the chart's file, or the reason why it could not be read.
    ///
    /// A simulator shows the mistakes in it, and goes on with the last version that compiled. A debugger shows its text
    /// for a chart that the game loaded compiled, if the two match.
    pub fn set_source(&mut self, compilation: tickchart::Result<Compilation>) {
        match compilation {
            Ok(compilation) => self.set_compilation(&compilation),
            Err(_) if self.is_debugger() => {}
            Err(error) => self.0.change(|session| session.show_read_error(&error)),
        }
    }

    /// Like [`Studio::set_source`], for a compilation that has other users too.
    pub fn set_compilation(&mut self, compilation: &Compilation) {
        let (source, is_debugger) = (Source::new(compilation), self.is_debugger());
        self.0.change(|session| match compilation.program.clone() {
            Some(program) if is_debugger => {
                game::update(session, |game, session| game.set_local_source(source, program.outline, session));
            }
            None if is_debugger => {}
            program => session.set_source(source, program),
        });
    }

    /// Replaces the simulation's run with that of a trace.
    pub fn load_trace(&mut self, trace: Trace<'_>) -> Result<()> {
        self.0.change(|session| session.load_trace(trace))
    }

    /// Does what the page asks, and gives the body of the answer.
    pub fn answer(&mut self, request: Request<'_>) -> Result<Json> {
        request.answer(&mut self.0)
    }

    /// Answers what the page posted to one of the [`EDITING_PATHS`], and gives `None` for any other path.
    ///
    /// `main` is the chart's path in `workspace`, whose texts must be those on show. The caller applies the change, and
    /// then calls [`Studio::set_source`] as after any edit.
    pub fn edit(&mut self, workspace: &Workspace, main: &str, path: &str, body: &[u8]) -> Option<Result<Edited>> {
        EDITING_PATHS.contains(&path).then(|| editing::edit(&self.0, workspace, main, path, body))
    }

    /// Forgets the last game, since the messages now come from a new connection.
    pub fn game_connected(&mut self) {
        game::update(&mut self.0, |game, _| game.connect());
    }

    /// Takes a message from the game.
    pub fn game_message(&mut self, message: Message) {
        game::update(&mut self.0, |game, session| game.receive(message, session));
    }

    /// Shows that the connection has ended, and why.
    pub fn game_disconnected(&mut self, cause: &dyn Display) {
        game::update(&mut self.0, |game, _| game.disconnect(cause));
    }

    /// What has to be sent to the game, if a request or a message has changed what the studio follows.
    pub fn take_choice(&mut self) -> Option<Choice> {
        self.0.game.as_mut()?.take_choice()
    }
}
