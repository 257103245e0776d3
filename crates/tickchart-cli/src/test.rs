//! `tickchart test`.

use std::path::PathBuf;

use tickchart_trace::{Player, Trace, defines_beside, traces_beside};

use crate::failure::{Failure, Outcome, for_each, print};
use crate::load::{Compiling, Running};

/// Replay traces and show the first difference in each
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tickchart test door.sctx\n  tickchart test door.tick traces/*.jsonl")]
pub struct Test {
    /// A source file or a .tick file; a .hostconsts file beside it gives host constants
    file: PathBuf,
    /// .jsonl, .ktrace or .eso traces [default: those beside the chart with its name]
    #[arg(value_name = "TRACE")]
    traces: Vec<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    compiling: Compiling,
}

impl Test {
    pub fn execute(mut self) -> Outcome {
        // They go first, so that the command line overrides them.
        self.compiling.defines.splice(..0, defines_beside(&self.file)?);
        let mut player = Player::new(self.compiling.chart(&self.file, &self.running)?, self.running.dt)?;
        if self.traces.is_empty() {
            self.traces = traces_beside(&self.file)?;
        }
        if self.traces.is_empty() {
            let wanted = self.file.with_extension("jsonl");
            return Err(Failure::Usage(format!("there is no trace such as {}; name one", wanted.display())));
        }
        for_each(&self.traces, |path| {
            let ticks = player.replay(Trace::open(path)?)?;
            print(format_args!("{}: ok, {ticks} {}", path.display(), if ticks == 1 { "tick" } else { "ticks" }))
        })
    }
}
