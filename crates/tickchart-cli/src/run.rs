//! `tickchart run`.

use std::io;
use std::path::{Path, PathBuf};

use tickchart_trace::{Error, Player, Tick, Trace};

use crate::failure::{Outcome, print};
use crate::load::{Compiling, Running};
use crate::table::Table;

/// For a run with neither `--ticks` nor `--inputs`.
const DEFAULT_TICKS: usize = 10;

const EXAMPLES: &str = r#"Examples:
  tickchart run door.sctx --ticks 5
  tickchart run door.sctx --inputs door.jsonl
  echo '{"dt": 0.5, "send": ["use"]}' | tickchart run door.sctx --json --inputs -"#;

/// Run one instance and show it tick by tick
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// A source file or a .tick file
    file: PathBuf,
    /// How many ticks to run [default: those of --inputs, or else 10]
    #[arg(long, value_name = "N")]
    ticks: Option<usize>,
    /// A .jsonl, .ktrace or .eso trace, or - for JSON lines on standard input
    #[arg(long, value_name = "TRACE")]
    inputs: Option<PathBuf>,
    /// Print one line of JSON for each tick
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    compiling: Compiling,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let mut player = Player::new(self.compiling.chart(&self.file, &self.running)?, self.running.dt)?;
        let is_interactive = self.inputs.as_deref() == Some(Path::new("-"));
        let trace = match &self.inputs {
            Some(_) if is_interactive => Some(Trace::json_lines(Path::new("<stdin>"), io::stdin().lock())),
            Some(path) => Some(Trace::open(path)?),
            None => None,
        };
        // Without a trace, only the chart can be to blame.
        let path = trace.as_ref().map_or(&*self.file, Trace::path).to_owned();
        let count = self.ticks.or(trace.is_none().then_some(DEFAULT_TICKS));
        let idle = std::iter::repeat_with(|| Ok(Tick::default())).take(count.unwrap_or(0));
        let mut ticks = trace.into_iter().flatten().chain(idle).take(count.unwrap_or(usize::MAX)).peekable();

        let mut table = Table::new(player.chart(), is_interactive);
        if count.is_none() && ticks.peek().is_none() {
            return Err(Error::no_ticks(&path).into());
        }
        let played = ticks.try_for_each(|tick| {
            let report = player.step(&tick?, &path)?;
            if self.json { print(report.to_json()) } else { table.add(&report) }
        });
        played.and(table.flush())
    }
}
