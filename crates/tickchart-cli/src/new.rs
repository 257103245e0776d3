//! `tickchart new`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tickchart_ide::starters::{STARTERS, Starter};

use crate::failure::{Outcome, cannot_write, for_each, print};

const EXAMPLES: &str = "\
Examples:
  tickchart new lamp.sctx
  tickchart new ai/sentry.sctx --from tree
  tickchart new --list";

/// Start a chart, with a trace beside it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct New {
    /// The .sctx or .behavior file to write
    #[arg(required_unless_present = "list")]
    file: Option<PathBuf>,
    /// The chart to start from [default: basic, or script for a .behavior file]
    #[arg(long, value_name = "NAME", value_parser = starter_parser())]
    from: Option<&'static Starter>,
    /// Describe the charts to start from
    #[arg(long, conflicts_with_all = ["file", "from"])]
    list: bool,
}

fn starter_parser() -> impl TypedValueParser<Value = &'static Starter> {
    let names = PossibleValuesParser::new(STARTERS.iter().map(|starter| starter.name));
    names.try_map(|name| Starter::named(&name).ok_or("there is no such chart"))
}

impl New {
    pub fn execute(self) -> Outcome {
        let Some(mut chart) = self.file else {
            return for_each(STARTERS, |each| {
                print(format_args!("{:8}.{:10}{}", each.name, each.extension, each.description))
            });
        };
        if chart.is_dir() || chart.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(cannot_write(&chart, "it is a folder; name a file in it"));
        } else if chart.extension().is_none() && Starter::default_for(&chart.to_string_lossy()).is_none() {
            chart.set_extension(self.from.map_or("sctx", |starter| starter.extension));
        }
        let name = chart.to_string_lossy();
        let starter = (self.from.or_else(|| Starter::default_for(&name)))
            .ok_or_else(|| cannot_write(&chart, "the name of a new chart ends in `.sctx` or `.behavior`"))?;
        if !starter.suits(&name) {
            return Err(cannot_write(
                &chart,
                format!("`{}` needs a name that ends in `.{}`", starter.name, starter.extension),
            ));
        }
        let trace = chart.with_extension("jsonl");
        create(&chart, &starter.chart(&name)).map_err(|cause| cannot_write(&chart, &cause))?;
        if let Err(cause) = create(&trace, starter.trace) {
            // It was made just now, and is of no use beside another chart's trace.
            let _ = fs::remove_file(&chart);
            return Err(cannot_write(&trace, &cause));
        }
        print(next_steps(&chart, &trace))
    }
}

fn create(path: &Path, text: &str) -> Result<(), String> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| format!("its folder cannot be made: {error}"))?;
    File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => "it exists already".to_owned(),
        _ => error.to_string(),
    })
}

fn next_steps(chart: &Path, trace: &Path) -> String {
    let (wrote, chart, trace) = (format!("{} and {}", chart.display(), trace.display()), word(chart), word(trace));
    format!(
        "Wrote {wrote}. Next, try:\n  tickchart run {chart} --inputs {trace}\n  tickchart test {chart}\n  \
         tickchart verify {chart}\n  tickchart studio {chart}"
    )
}

/// The path as one argument in a shell.
fn word(path: &Path) -> String {
    let text = if path.to_string_lossy().starts_with('-') { Path::new(".").join(path) } else { path.to_owned() };
    let text = text.to_string_lossy();
    let is_plain =
        text.chars().all(|each| each.is_alphanumeric() || "._-:".contains(each) || std::path::is_separator(each));
    if is_plain { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
