//! `tickchart dump`.

use std::path::PathBuf;

use crate::failure::{Outcome, print};
use crate::load::Compiling;

/// Print the tick program that a chart compiles to
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tickchart dump door.sctx\n  tickchart dump door.tick --optimised")]
pub struct Dump {
    /// A source file or a .tick file
    file: PathBuf,
    #[command(flatten)]
    compiling: Compiling,
}

impl Dump {
    pub fn execute(self) -> Outcome {
        print(self.compiling.program(&self.file)?.to_string().trim_end())
    }
}
