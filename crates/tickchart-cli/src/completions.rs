//! `tickchart completions`.

use clap_complete::Shell;

use crate::failure::{Outcome, print};

const EXAMPLES: &str = "\
Examples:
  source <(tickchart completions bash)
  tickchart completions fish > ~/.config/fish/completions/tickchart.fish";

/// Print a script that completes these commands in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    /// The shell to complete in
    shell: Shell,
}

impl Completions {
    pub fn execute(self, mut command: clap::Command) -> Outcome {
        // The generator panics if it cannot write, as into a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "tickchart", &mut script);
        print(String::from_utf8_lossy(&script).trim_end())
    }
}
