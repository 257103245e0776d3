//! `tickchart studio`.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use tickchart_studio::Error;
use tickchart_trace::defines_beside;

use crate::failure::{Failure, Outcome, complain, print};
use crate::load::{Compiling, parse_delta_time};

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
        let studio = match &self.attach {
            Some(address) => tickchart_studio::Studio::attach(address, self.file.as_deref(), &options),
            None => tickchart_studio::Studio::simulate(&file, &options, self.dt),
        };
        let studio = studio.map_err(blame)?;
        self.trace.as_ref().map_or(Ok(()), |trace| studio.load_trace(trace)).map_err(blame)?;
        let server = studio.bind(self.port).map_err(blame)?;
        print(server.address())?;
        complain("The studio is at this address until you press Ctrl+C.");
        if self.open {
            open_in_browser(server.address());
        }
        server.serve()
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
