//! `tickchart build`.

use std::fs;
use std::path::PathBuf;

use tickchart::program::limits::COMPILED_BYTES;

use crate::failure::{Failure, Outcome};
use crate::load::Compiling;

/// Compile a chart and its imports to one .tick file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tickchart build guard.sctx -D SIGHT=12 -o guard.tick")]
pub struct Build {
    /// A source file or a .tick file
    file: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT.tick")]
    output: PathBuf,
    #[command(flatten)]
    compiling: Compiling,
}

impl Build {
    pub fn execute(self) -> Outcome {
        let compilation = self.compiling.compile(&self.file)?;
        let bytes = compilation.program.ok_or(Failure::Reported(1))?.to_bytes();
        if bytes.len() > COMPILED_BYTES {
            let (file, limit) = (self.file.display(), COMPILED_BYTES >> 20);
            return Err(Failure::Content(format!("{file}:1:1: error: this chart compiles to more than {limit} MiB")));
        }
        let cannot_write = |cause: String| Failure::Usage(format!("cannot write {}: {cause}", self.output.display()));
        if let Ok(output) = self.output.canonicalize()
            && compilation.sources.paths().any(|source| fs::canonicalize(source).is_ok_and(|source| source == output))
        {
            return Err(cannot_write("it is one of the chart's source files".to_owned()));
        }
        fs::write(&self.output, bytes).map_err(|error| cannot_write(error.to_string()))
    }
}
