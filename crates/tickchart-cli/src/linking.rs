//! The options of `verify` for several charts.

use std::fs;
use std::path::PathBuf;

use tickchart::Program;
use tickchart_verify::{Actors, Text};

use crate::failure::{Failure, Outcome, cannot_write};
use crate::load::path_ending_in;

#[derive(clap::Args)]
#[command(next_help_heading = "For several actors")]
pub struct Linking {
    /// Make an entity input be an actor: squad=Squad for all that have it, or Enemy1.squad=Squad
    #[arg(long, value_name = "INPUT=ACTOR")]
    link: Vec<String>,
    /// The most messages of one signal to one actor in a tick of the search
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=32))]
    messages: u32,
    /// Write the actors as one chart, which a counterexample is a trace of
    #[arg(long, value_name = "OUT.tick", value_parser = path_ending_in("tick"))]
    pub linked: Option<PathBuf>,
}

impl Linking {
    /// One actor can be linked too, to message itself.
    pub fn is_asked_for(&self) -> bool {
        !self.link.is_empty() || self.linked.is_some()
    }

    pub fn actors(&self, charts: &[Program], wants_trace: bool) -> Outcome<Actors> {
        if wants_trace && self.linked.is_none() {
            let cause = "a trace of several actors needs them as one chart; add --linked actors.tick";
            return Err(Failure::Usage(cause.to_owned()));
        }
        let links: Vec<_> = self.link.iter().map(|link| Text::new("--link", link)).collect();
        let actors = Actors::new(charts, &links, self.messages)?;
        if let Some(path) = &self.linked {
            fs::write(path, actors.program().to_bytes()).map_err(|error| cannot_write(path, error))?;
        }
        Ok(actors)
    }
}
