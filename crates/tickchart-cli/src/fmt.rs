//! `tickchart fmt`.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tickchart::{Diagnostics, FileResolver, LoadOptions, Severity};
use tickchart_ide::Language;
use tickchart_ide::format::{FILE_BYTES, FormatError, format_file};

use crate::failure::{Failure, Outcome, for_each};
use crate::replacement::Replacement;
use crate::stack::on_deep_stack;

const EXAMPLES: &str = "\
Examples:
  tickchart fmt door.sctx
  tickchart fmt --check charts
  tickchart fmt - --stdin-name miner.behavior";

/// Lay out .sctx and .behavior files in the one style
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Fmt {
    /// Charts, or folders with charts; - is standard input and output
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Write nothing; name each file that would change, and exit with 1
    #[arg(long)]
    check: bool,
    /// The name of standard input; its extension gives the language
    #[arg(long, value_name = "FILE", default_value = "stdin.sctx")]
    stdin_name: PathBuf,
}

impl Fmt {
    pub fn execute(self) -> Outcome {
        on_deep_stack(|| for_each(&self.files, |path| self.argument(path))).map_err(Failure::Usage)?
    }

    fn argument(&self, path: &Path) -> Outcome {
        if path == "-" {
            return self.standard_input();
        } else if !path.is_dir() {
            return self.file(path);
        }
        let mut charts = Vec::new();
        find_charts(path, &mut charts)?;
        if charts.is_empty() {
            return Err(Failure::Usage(format!("{} has no .sctx or .behavior file", path.display())));
        }
        charts.sort();
        for_each(&charts, |chart| self.file(chart))
    }

    fn standard_input(&self) -> Outcome {
        let (_, content) = self.format(&self.stdin_name, Ok(io::stdin()))?;
        let mut output = io::stdout().lock();
        match output.write_all(if self.check { &[] } else { &content }).and_then(|()| output.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::Usage(format!("cannot write to standard output: {error}")))
            }
            _ => Ok(()),
        }
    }

    fn file(&self, path: &Path) -> Outcome {
        let file = fs::metadata(path).and_then(|metadata| match metadata.is_file() {
            true => File::open(path),
            false => Err(io::Error::other("it is not a plain file")),
        });
        match self.format(path, file)? {
            (old, new) if old == new => Ok(()),
            (_, new) => Replacement::prepare(path, &new)
                .and_then(Replacement::finish)
                .map_err(|error| cannot("write", path, error)),
        }
    }

    /// The content before and after. With `--check`, a difference is a failure.
    fn format(&self, path: &Path, source: io::Result<impl Read>) -> Outcome<(Vec<u8>, Vec<u8>)> {
        let source = source.map_err(|error| cannot("read", path, error))?;
        if !is_chart(path) {
            return Err(cannot("format", path, FormatError::Language));
        }
        let mut old = Vec::new();
        source.take(FILE_BYTES as u64 + 1).read_to_end(&mut old).map_err(|error| cannot("read", path, error))?;
        let new = format_file(&path.to_string_lossy(), &old).map_err(|error| refusal(path, &old, &error))?;
        if self.check && old != new {
            let is_line_end = |byte: &&u8| **byte == b'\n';
            let shared = old.iter().zip(&new).take_while(|(old, new)| old == new).map(|(byte, _)| byte);
            let line = shared.filter(is_line_end).count() + 1;
            return Err(Failure::Content(format!("{}:{line}:1: error: this file is not formatted", path.display())));
        }
        Ok((old, new))
    }
}

fn cannot(verb: &str, path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::Usage(format!("cannot {verb} {}: {cause}", path.display()))
}

fn is_chart(path: &Path) -> bool {
    matches!(Language::of(&path.to_string_lossy()), Some(Language::Sctx | Language::Behavior))
}

/// It passes over hidden names, and links, which may lead out of the folder.
fn find_charts(folder: &Path, charts: &mut Vec<PathBuf>) -> Outcome {
    let unreadable = |error| cannot("read", folder, error);
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let (path, kind) = (entry.path(), entry.file_type().map_err(unreadable)?);
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if kind.is_dir() {
            find_charts(&path, charts)?;
        } else if kind.is_file() && is_chart(&path) {
            charts.push(path);
        }
    }
    Ok(())
}

/// Syntax errors are shown as `check` shows them.
fn refusal(path: &Path, bytes: &[u8], error: &FormatError) -> Failure {
    let name = path.to_string_lossy();
    if matches!(error, FormatError::Syntax { .. })
        && let Ok(mut compilation) = tickchart::compile_with(&name, bytes, &LoadOptions::default(), &mut FileResolver)
    {
        compilation.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
        let diagnostics = Diagnostics { list: compilation.diagnostics, sources: compilation.sources };
        return Failure::Content(format!("{diagnostics}\n"));
    }
    Failure::Content(format!("{name}:1:1: error: {error}"))
}
