//! The server behind `tickchart studio`. `docs/studio.md` is its manual.
//!
//! The session lives here and the page only shows it: the page sends commands, and waits for the view to change. A
//! simulation runs on the real runtime. So does an attached instance, as a copy that is given all that the game gives
//! the original.

mod command;
mod dispatch;
mod frame;
mod game;
mod history;
mod http;
mod link;
mod model;
mod picture;
mod probes;
mod routes;
mod run;
mod session;
mod source;
mod stage;
mod view;
mod why;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use tickchart::LoadOptions;
use tickchart_trace::Trace;

use crate::game::Game;
use crate::http::Gate;
use crate::session::{Session, Shared};
use crate::source::Watcher;

const WATCH_PERIOD: Duration = Duration::from_millis(100);
const MOST_CONNECTIONS: usize = 256;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the studio cannot start, or refuses a command.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The chart cannot be read or loaded.
    #[error(transparent)]
    Chart(#[from] tickchart::Error),
    /// The chart's source has errors, which are rendered here.
    #[error("{0}")]
    Source(String),
    /// A trace cannot be read, or does not fit the chart.
    #[error(transparent)]
    Trace(#[from] tickchart_trace::Error),
    /// A socket or a thread failed.
    #[error("cannot {action}: {source}")]
    Io {
        /// What was tried.
        action: String,
        /// What went wrong.
        source: io::Error,
    },
    /// What was asked makes no sense, or none at present.
    #[error("{0}")]
    Refused(String),
}

/// A session that is not being served yet.
pub struct Studio(Arc<Shared>);

impl Studio {
    /// Simulates a chart, and reloads it when it is saved. Mistakes in its source are for the page to show, and are
    /// no `Err`. `delta_time` is that of a tick which states none.
    pub fn simulate(path: &Path, options: &LoadOptions, delta_time: f64) -> Result<Self> {
        let (mut watcher, mut session) = (Watcher::new(path, options), Session::new(options, delta_time));
        session.take_in(watcher.compile()?);
        let shared = Shared::new(session);
        let weak = Arc::downgrade(&shared);
        spawn(move || {
            while let Some(shared) = weak.upgrade() {
                if watcher.has_changed() {
                    let compiled = watcher.compile();
                    shared.change(|session| match compiled {
                        Ok(compiled) => session.take_in(compiled),
                        Err(error) => session.lose_source(&error),
                    });
                }
                thread::sleep(WATCH_PERIOD);
            }
        })?;
        Ok(Self(shared))
    }

    /// Attaches to the game that printed `address`. A game that loaded a compiled chart has no text to send, so
    /// `source` may name the file that it was built from.
    pub fn attach(address: &str, source: Option<&Path>, options: &LoadOptions) -> Result<Self> {
        let mut watcher = source.map(|path| Watcher::new(path, options));
        let program = watcher.as_mut().map(Watcher::compile).transpose()?.and_then(|(_, program)| program);
        let name = program.and_then(|program| Some(program.outline.states.into_iter().next()?.name));
        let mut session = Session::new(options, tickchart_trace::DEFAULT_DELTA_TIME);
        session.game = Some(Game::new(watcher, name));
        let shared = Shared::new(session);
        game::attach(&shared, address)?;
        Ok(Self(shared))
    }

    /// Replaces the simulation's run with that of a trace.
    pub fn load_trace(&self, path: &Path) -> Result<()> {
        let trace = Trace::open(path)?;
        self.0.change(|session| session.load_trace(trace))
    }

    /// Opens a loopback port, or any free one for 0.
    pub fn bind(self, port: u16) -> Result<Server> {
        let open = || {
            let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            let gate = Gate { port: socket.local_addr()?.port(), token: tickchart::debugger::new_token()? };
            Ok(Server { socket, gate: Arc::new(gate), shared: self.0 })
        };
        open().map_err(|source| Error::Io { action: format!("listen on 127.0.0.1:{port}"), source })
    }
}

/// A studio with its port.
pub struct Server {
    socket: TcpListener,
    gate: Arc<Gate>,
    shared: Arc<Shared>,
}

impl Server {
    /// The page's address. It holds the token, without which nothing is served.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.gate.port, self.gate.token)
    }

    /// Serves the page until the process ends.
    pub fn serve(self) -> ! {
        loop {
            // Each connection's thread holds the gate.
            match self.socket.accept() {
                Ok((socket, _)) if Arc::strong_count(&self.gate) <= MOST_CONNECTIONS => {
                    let (gate, shared) = (Arc::clone(&self.gate), Arc::clone(&self.shared));
                    let _ = spawn(move || drop(gate.serve(&socket, |request| routes::answer(&shared, &request))));
                }
                Ok(_) => {}
                Err(_) => thread::sleep(WATCH_PERIOD),
            }
        }
    }
}

/// With the stack of a main thread, since compiling and layout recurse.
fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = thread::Builder::new().stack_size(8 << 20).spawn(work);
    thread.map(drop).map_err(|source| Error::Io { action: "start a thread".to_owned(), source })
}
