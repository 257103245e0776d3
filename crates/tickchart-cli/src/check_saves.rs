//! `tickchart check-saves`.

use std::path::{Path, PathBuf};

use tickchart::program::Location;
use tickchart::{Chart, Unmapped};

use crate::failure::{Failure, Outcome, print};
use crate::load::Compiling;

/// List what a save of one version of a chart could lose in another
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tickchart check-saves shipped/quest.tick quest.sctx")]
pub struct CheckSaves {
    /// The version that players have: a source file or a .tick file
    old: PathBuf,
    /// The version that they are to get
    new: PathBuf,
    #[command(flatten)]
    compiling: Compiling,
}

fn place(chart: &Chart, Location { file, line, column, .. }: Location) -> String {
    format!("{}:{line}:{column}", chart.program().outline.files[file.index()])
}

/// Where the old version has what would be lost, or else the state that declares it.
fn origin(old: &Chart, loss: &Unmapped) -> Option<Location> {
    let (outline, name) = (&old.program().outline, loss.name());
    let state = |path: &str| outline.states.iter().skip(1).find(|state| state.path == path).map(|state| state.location);
    let signal = || outline.signals.iter().find(|signal| signal.name == name).map(|signal| signal.location);
    let variable = || outline.variables.iter().find(|variable| variable.name == name).map(|variable| variable.location);
    match loss {
        Unmapped::State(_) => state(name).or_else(|| state(name.rsplit('.').next()?)),
        _ => variable().or_else(signal).or_else(|| state(name.rsplit_once('.')?.0)),
    }
}

impl CheckSaves {
    pub fn execute(self) -> Outcome {
        let load =
            |path: &Path| Outcome::Ok(Chart::from_program(self.compiling.program(path)?, &self.compiling.options())?);
        let (old, new) = (load(&self.old)?, load(&self.new)?);
        let outline = &new.program().outline;
        let head = place(&new, outline.states[0].location);
        let losses = new.check_saves(&old).map_err(|error| Failure::Content(format!("{head}: error: {error}")))?;
        if losses.is_empty() {
            return print(format_args!("{}: every save of {} loads whole", self.new.display(), self.old.display()));
        }
        let lines = losses.iter().map(|loss| {
            let was = origin(&old, loss).map(|location| format!("\n  it was at {}", place(&old, location)));
            format!("{head}: error: {}{}", loss.explain(outline), was.unwrap_or_default())
        });
        Err(Failure::Content(lines.collect::<Vec<_>>().join("\n")))
    }
}
