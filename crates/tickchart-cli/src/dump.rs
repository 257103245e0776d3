//! `tickchart dump`.

use std::path::PathBuf;

use tickchart::program::Wanted;

use crate::failure::{Outcome, print};
use crate::load::Compiling;

/// Print the tick program that a chart compiles to
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tickchart dump door.sctx\n  tickchart dump door.tick --optimised")]
pub struct Dump {
    /// A source file or a .tick file
    file: PathBuf,
    /// Show the code that runs, for a host that subscribes to nothing
    #[arg(long)]
    optimised: bool,
    #[command(flatten)]
    compiling: Compiling,
}

impl Dump {
    pub fn execute(self) -> Outcome {
        let mut program = self.compiling.program(&self.file)?;
        if self.optimised {
            let bodies = program.optimised_routines(&Wanted { marks: &|_| false, emissions: false });
            program.routines.iter_mut().zip(bodies).for_each(|(routine, body)| routine.body = body);
        }
        print(program.to_string().trim_end())
    }
}
