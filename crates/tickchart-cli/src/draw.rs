//! `tickchart draw`.

use std::fs;
use std::path::PathBuf;

use clap::ValueEnum;
use tickchart::{Interface, Program};
use tickchart_diagram::{DrawError, DrawOptions, draw, referencing_states};

use crate::failure::{Failure, Outcome, cannot_write, print};
use crate::load::Compiling;

/// Lay out a chart and draw it as SVG
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tickchart draw door.sctx -o door.svg
  tickchart draw character.sctx --chart Facing -o facing.svg
  tickchart draw guard.sctx --collapse OnDuty.Fighting --theme light -o guard.svg")]
pub struct Draw {
    /// A source file or a .tick file
    file: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT.svg")]
    output: Option<PathBuf>,
    /// Leave out the inside of this state, given by its path or its name
    #[arg(long, value_name = "STATE")]
    collapse: Vec<String>,
    /// Leave out the inside of every referenced chart
    #[arg(long)]
    collapse_references: bool,
    /// Leave out the declarations of variables
    #[arg(long)]
    hide_declarations: bool,
    /// The way that transitions run from a region's initial state
    #[arg(long, value_enum, default_value_t = Direction::Auto)]
    direction: Direction,
    /// The colours; auto follows the viewer
    #[arg(long, value_enum, default_value_t = Theme::Auto)]
    theme: Theme,
    #[command(flatten)]
    compiling: Compiling,
}

#[derive(Clone, Copy, ValueEnum)]
enum Direction {
    Auto,
    Right,
    Down,
}

#[derive(Clone, Copy, ValueEnum)]
enum Theme {
    Auto,
    Light,
    Dark,
}

impl Draw {
    pub fn execute(self) -> Outcome {
        let output = self.output.as_deref().filter(|path| path.as_os_str() != "-");
        let program = self.compiling.program_for(&self.file, output.as_slice())?;
        let diagram = draw(&program, &self.options(&program)?).map_err(|error| match error {
            DrawError::TooLarge(_) => Failure::Content(format!(
                "{}:1:1: error: {error}; leave some out with --collapse or --collapse-references",
                self.file.display()
            )),
            other => Failure::Usage(other.to_string()),
        })?;
        let Some(path) = output else { return print(diagram.svg().trim_end()) };
        if path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg")) {
            return Err(cannot_write(path, "the picture is SVG, so its name must end in .svg"));
        }
        fs::write(path, diagram.svg()).map_err(|error| cannot_write(path, error))
    }

    fn options(&self, program: &Program) -> Outcome<DrawOptions> {
        let mut options = DrawOptions {
            collapsed: referencing_states(program).filter(|_| self.collapse_references).collect(),
            hide_declarations: self.hide_declarations,
            direction: match self.direction {
                Direction::Auto => tickchart_diagram::Direction::Auto,
                Direction::Right => tickchart_diagram::Direction::Right,
                Direction::Down => tickchart_diagram::Direction::Down,
            },
            theme: match self.theme {
                Theme::Auto => tickchart_diagram::Theme::Auto,
                Theme::Light => tickchart_diagram::Theme::Light,
                Theme::Dark => tickchart_diagram::Theme::Dark,
            },
        };
        let interface = Interface::new(program);
        for wanted in &self.collapse {
            let by_name = interface.states.iter().filter(|state| [&state.plain_path, &state.name].contains(&wanted));
            let mut found = by_name.chain(interface.states_called(wanted)).peekable();
            if found.peek().is_none() {
                let file = self.file.display();
                return Err(Failure::Usage(format!("{file} has no state `{wanted}`; `tickchart describe` lists them")));
            }
            options.collapsed.extend(found.map(|state| state.id));
        }
        Ok(options)
    }
}
