//! `tickchart studio`: the sockets, threads and files around a [`tickchart_studio::Studio`].

mod game;
mod server;
mod shared;
mod watcher;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use tickchart_studio::Error;
use tickchart_trace::{Trace, defines_beside};

use crate::failure::{Failure, Outcome, complain, print};
use crate::load::{Compiling, parse_delta_time};
pub use shared::LONGEST_WAIT;
use shared::Shared;
use watcher::Watcher;

const EXAMPLES: &str = "\
Examples:
  tickchart studio elevator.sctx --open
  tickchart studio elevator.sctx --trace elevator.jsonl
  tickchart studio --attach http://127.0.0.1:4000/0123abcd";

/// Simulate a chart in the browser, or look into a running game
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Studio {
    /// A source file or a .tick file; with --attach, the source of a chart that the game loaded compiled
    #[arg(required_unless_present = "attach")]
    file: Option<PathBuf>,
    /// Begin with the run of a .jsonl, .ktrace or .eso trace
    #[arg(long, value_name = "TRACE", conflicts_with = "attach")]
    trace: Option<PathBuf>,
    /// Watch the game that printed this address
    #[arg(long, value_name = "ADDRESS")]
    attach: Option<String>,
    /// The page's port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Open the page in the default browser
    #[arg(long)]
    open: bool,
    /// The delta time to begin with [default: 1/60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_delta_time, allow_negative_numbers = true)]
    #[arg(default_value_t = tickchart_trace::DEFAULT_DELTA_TIME, hide_default_value = true)]
    dt: f64,
    /// Seed random()
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    compiling: Compiling,
}

impl Studio {
    pub fn execute(self) -> Outcome {
        let mut options = self.compiling.options();
        options.seed = self.seed;
        if let Some(file) = self.file.as_deref().filter(|file| file.is_file()) {
            options.defines.splice(..0, defines_beside(file)?);
        }
        let file = self.file.clone().unwrap_or_default();
        let blame = |error| match error {
            Error::Chart(error) => Failure::of_chart(&file, error),
            Error::Trace(error) => error.into(),
            Error::Source(errors) => Failure::Content(errors),
            other => Failure::Usage(other.to_string()),
        };
        let mut studio = match self.attach {
            Some(_) => tickchart_studio::Studio::debugger(&options),
            None => tickchart_studio::Studio::simulator(&options, self.dt),
        };
        let watcher = self.file.as_deref().map(|file| Watcher::new(file, &options)).transpose();
        let mut watcher = watcher.map_err(|error| Failure::Usage(format!("cannot watch for saves: {error}")))?;
        if let Some(watcher) = &mut watcher {
            // Mistakes in the source are for the page to show. Only a file that cannot be read ends the command.
            studio.set_source(Ok(watcher.compile().map_err(|error| Failure::of_chart(&file, error))?));
        }
        if let Some(trace) = &self.trace {
            studio.load_trace(Trace::open(trace)?).map_err(blame)?;
        }
        let shared = Shared::new(studio);
        if let Some(address) = &self.attach {
            shared.attach(address).map_err(Failure::Usage)?;
        }
        let (address, server) = server::start(Arc::clone(&shared), self.port)
            .map_err(|error| Failure::Usage(format!("cannot listen on 127.0.0.1:{}: {error}", self.port)))?;
        print(&address)?;
        complain("The studio is at this address until you press Ctrl+C.");
        if self.open {
            open_in_browser(address);
        }
        while let Some(watcher) = &mut watcher
            && watcher.wait_for_change()
        {
            let compilation = watcher.compile();
            shared.update(|studio| studio.set_source(compilation));
        }
        server.join().map_err(|error| Failure::Usage(format!("the server has stopped: {error}")))
    }
}

fn open_in_browser(address: String) {
    let opener = match std::env::consts::OS {
        "windows" => "explorer",
        "macos" => "open",
        _ => "xdg-open",
    };
    // An opener may not return until the browser is closed.
    std::thread::spawn(move || {
        if let Err(error) = Command::new(opener).arg(address).stdin(Stdio::null()).stdout(Stdio::null()).status() {
            complain(format_args!("warning: cannot run {opener} ({error}); open the address yourself"));
        }
    });
}
