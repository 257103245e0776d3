//! `tickchart check`.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use tickchart::{Diagnostic, Label, Severity, Sources};

use crate::describe::{merged, place};
use crate::failure::{Failure, Outcome, for_each, print};
use crate::load::Compiling;

/// Report a chart's errors and warnings
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tickchart check ai/*.sctx\n  tickchart check guard.sctx -D SIGHT=12 --json")]
pub struct Check {
    /// Source files or .tick files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Also print one line of JSON for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compiling: Compiling,
}

impl Check {
    pub fn execute(self) -> Outcome {
        for_each(&self.files, |path| self.check(path))
    }

    fn check(&self, path: &Path) -> Outcome {
        let (verdict, diagnostics) = match self.compiling.compile(path) {
            Ok(compilation) => {
                let diagnostics = compilation.diagnostics.iter().map(|each| to_json(each, &compilation.sources));
                (compilation.program.map(drop).ok_or(Failure::Reported(1)), diagnostics.collect())
            }
            Err(failure) => (Err(failure), Vec::new()),
        };
        let mut line = json!({"file": path.to_string_lossy(), "ok": verdict.is_ok(), "diagnostics": diagnostics});
        if let Err(Failure::Content(message) | Failure::Usage(message)) = &verdict {
            line["error"] = message.as_str().into();
        }
        verdict.and(if self.json { print(line) } else { Ok(()) })
    }
}

fn to_json(diagnostic: &Diagnostic, sources: &Sources) -> Json {
    let place = |span| {
        let location = sources.location(span);
        let end = json!({"end_line": location.end_line, "end_column": location.end_column});
        merged([place(sources.path(location.file), location), end])
    };
    let label = |label: &Label| merged([json!({"message": label.message}), place(label.span)]);
    let severity = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    };
    merged([
        json!({"severity": severity, "code": diagnostic.code, "message": diagnostic.message}),
        place(diagnostic.span()),
        json!({
            "labels": diagnostic.labels.iter().map(label).collect::<Json>(),
            "help": diagnostic.help,
            "rendered": diagnostic.render(sources, false),
        }),
    ])
}
