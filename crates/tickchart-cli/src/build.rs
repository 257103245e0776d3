//! `tickchart build`.

use std::fs;
use std::path::PathBuf;

use tickchart::program::limits::COMPILED_BYTES;

use crate::failure::{Failure, Outcome, cannot_write};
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
        let bytes = self.compiling.program_for(&self.file, &[&self.output])?.to_bytes();
        if bytes.len() > COMPILED_BYTES {
            let (file, limit) = (self.file.display(), COMPILED_BYTES >> 20);
            return Err(Failure::Content(format!("{file}:1:1: error: this chart compiles to more than {limit} MiB")));
        }
        fs::write(&self.output, bytes).map_err(|error| cannot_write(&self.output, error))
    }
}
