//! `tickchart test`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tickchart::Program;
use tickchart_trace::{Player, Trace, defines_beside, traces_beside};
use tickchart_verify::{Coverage, Target};

use crate::failure::{Failure, Outcome, for_each, print};
use crate::load::{Compiling, Running};
use crate::searching::{Searching, counted, with_progress};

const EXAMPLES: &str = "\
Examples:
  tickchart test door.sctx
  tickchart test door.tick traces/*.jsonl --coverage
  tickchart test door.sctx --generate traces";

/// Replay traces and show the first difference in each
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Test {
    /// A source file or a .tick file; a .hostconsts file beside it gives host constants
    file: PathBuf,
    /// .jsonl, .ktrace or .eso traces [default: those beside the chart with its name]
    #[arg(value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// List the states and transitions that no trace reaches
    #[arg(long)]
    coverage: bool,
    /// Search for traces that reach the rest, and add them to this folder
    #[arg(long, value_name = "DIR")]
    generate: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    compiling: Compiling,
    #[command(flatten, next_help_heading = "For --generate")]
    searching: Searching,
}

impl Test {
    pub fn execute(mut self) -> Outcome {
        // They go first, so that the command line overrides them.
        self.compiling.defines.splice(..0, defines_beside(&self.file)?);
        let mut player = Player::new(self.compiling.chart(&self.file, &self.running)?, self.running.dt)?;
        if self.traces.is_empty() {
            self.traces = traces_beside(&self.file)?;
        }
        if self.traces.is_empty() && self.generate.is_none() {
            let wanted = self.file.with_extension("jsonl");
            return Err(Failure::Usage(format!("there is no trace such as {}; name one", wanted.display())));
        }
        let (mut coverage, covers) = (Coverage::default(), self.coverage || self.generate.is_some());
        if covers {
            Coverage::subscribe(player.chart_mut())?;
        }
        let replayed = for_each(&self.traces, |path| {
            let ticks = player.replay_watched(Trace::open(path)?, |chart| coverage.note(chart))?;
            print(format_args!("{}: ok, {}", path.display(), counted(ticks, "tick")))
        });
        if covers && replayed.is_ok() {
            self.cover(player.chart().program(), coverage)?;
        }
        replayed
    }

    fn cover(&self, program: &Program, mut coverage: Coverage) -> Outcome {
        let mut targets = Target::all(program);
        targets.retain(|target| !matches!(target, Target::Fault(_)));
        let missing =
            |coverage: &Coverage| targets.iter().copied().filter(|target| !coverage.has(*target)).collect::<Vec<_>>();
        let mut survey = tickchart_verify::Survey::default();
        if let Some(folder) = &self.generate {
            let (verifier, _) = self.searching.verifier(program.clone(), &self.compiling, self.running.dt)?;
            survey = with_progress("traces", |report| verifier.survey(&missing(&coverage), report));
            for (target, run) in &survey.runs {
                let text = run.to_trace(&format!("Reaches {}.", target.describe(program)));
                let path = add_file(folder, &self.file, &text)
                    .map_err(|error| Failure::Usage(format!("cannot write to {}: {error}", folder.display())))?;
                print(format_args!("{}: written, {}", path.display(), counted(run.ticks.len() as u64, "tick")))?;
                coverage.add(&run.coverage);
            }
        }
        for target in missing(&coverage) {
            let verdict = match survey.undecided.iter().find(|open| open.0 == target) {
                Some((_, reason)) => format!("is not covered, and no trace was found: {reason}"),
                None if survey.unreachable.contains(&target) => "can never be reached".to_owned(),
                None => "is not covered".to_owned(),
            };
            print(format_args!("{}: {} {verdict}", target.place(program), target.describe(program)))?;
        }
        let share = |is_state: bool| {
            let of_kind = || targets.iter().filter(|target| matches!(target, Target::State(_)) == is_state);
            format!("{} of {}", of_kind().filter(|target| coverage.has(**target)).count(), of_kind().count())
        };
        print(format_args!("coverage: {} states, {} transitions", share(true), share(false)))
    }
}

/// Writes a trace under the chart's name and the first number that is free.
fn add_file(folder: &Path, chart: &Path, text: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let (stem, mut number) = (chart.file_stem().unwrap_or_default().to_string_lossy(), 0u64);
    loop {
        number += 1;
        let path = folder.join(format!("{stem}-{number}.jsonl"));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created?.write_all(text.as_bytes()).map(|()| path),
        }
    }
}
