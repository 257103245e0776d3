//! `tickchart studio`: the sockets, threads and files around a [`tickchart_studio::Studio`].

mod chart_file;
mod game;
mod rewrites;
mod server;
mod shared;
mod watcher;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use parking_lot::Mutex;
use tickchart_studio::Error;
use tickchart_trace::{Trace, defines_beside};

use crate::failure::{Failure, Outcome, complain, print};
use crate::load::{Compiling, parse_delta_time};
use chart_file::ChartFile;
pub use shared::LONGEST_WAIT;
use shared::Shared;
use watcher::Watcher;

const EXAMPLES: &str = "\
Examples:
  tickchart studio elevator.sctx --open
  tickchart studio elevator.sctx --trace elevator.jsonl
  tickchart studio --attach http://127.0.0.1:4000/0123abcd";

/// Edit and simulate a chart in the browser, or look into a running game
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
    /// Offer no editing, and write no file
    #[arg(long)]
    read_only: bool,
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
        let watcher = watcher.map_err(|error| Failure::Usage(format!("cannot watch for saves: {error}")))?;
        let (watcher, events) = watcher.unzip();
        let chart = watcher.map(|watcher| ChartFile::open(watcher, &options, &mut studio)).transpose();
        let chart = chart.map_err(|error| Failure::of_chart(&file, error))?.map(|chart| Arc::new(Mutex::new(chart)));
        if let Some(trace) = &self.trace {
            studio.load_trace(Trace::open(trace)?).map_err(blame)?;
        }
        let shared = Shared::new(studio);
        if let Some(address) = &self.attach {
            shared.attach(address).map_err(Failure::Usage)?;
        }
        let editable = chart.clone().filter(|_| !self.read_only && self.attach.is_none());
        let (address, server) = server::start(Arc::clone(&shared), editable, self.port)
            .map_err(|error| Failure::Usage(format!("cannot listen on 127.0.0.1:{}: {error}", self.port)))?;
        print(&address)?;
        complain("The studio is at this address until you press Ctrl+C.");
        if self.open {
            open_in_browser(address);
        }
        while let (Some(chart), Some(events)) = (&chart, &events)
            && events.wait_for_change(|event| chart.lock().watcher.is_affected_by(event))
        {
            chart.lock().reload(&shared);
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
