//! `tickchart gen`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tickchart::{Chart, Interface, LoadOptions, Program};
use tickchart_codegen::c::{Standalone, Tuning, generate_kernel};
use tickchart_codegen::{ClassInterface, File, LANGUAGES, Language, MARKER};

use crate::failure::{Failure, Outcome, cannot_write, print};
use crate::load::Compiling;

const EXAMPLES: &str = "\
Examples:
  tickchart gen cpp elevator.sctx -o generated
  tickchart gen c elevator.sctx -o generated
  tickchart gen c --native guard.sctx -o generated";

/// Write source code for a chart, such as a typed class
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Generate {
    /// What to write
    #[arg(value_parser = language_parser())]
    language: Language,
    /// A source file or a .tick file
    file: PathBuf,
    /// The folder to write into; it is made if it is missing
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The name of the class, or the prefix of C's names [default: the chart's name, and for a class then "Chart"]
    #[arg(long, value_parser = parse_name)]
    name: Option<String>,
    /// For c: write a kernel that the library runs in place of its interpreter
    #[arg(long)]
    native: bool,
    /// For c: the bytes of the longest string; a kernel needs the value that the game loads the chart with
    #[arg(long, value_name = "N", default_value_t = LoadOptions::default().string_capacity)]
    string_capacity: u32,
    /// For a kernel: the game loads the chart with time in state turned on
    #[arg(long, requires = "native")]
    time_in_state: bool,
    #[command(flatten)]
    compiling: Compiling,
}

fn language_parser() -> impl TypedValueParser<Value = Language> {
    let names = LANGUAGES.iter().map(|language| PossibleValue::new(language.name).help(language.summary));
    let find =
        |name: String| LANGUAGES.iter().find(|language| language.name == name).copied().ok_or("no such language");
    PossibleValuesParser::new(names).try_map(find)
}

fn parse_name(text: &str) -> Result<String, String> {
    let is_identifier = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    is_identifier.then(|| text.to_owned()).ok_or_else(|| "use a letter, then letters, digits and _".to_owned())
}

/// Whether `path` has to be written. Leaving a current file alone spares the user's build.
fn is_stale(path: &Path, file: &File) -> Outcome<bool> {
    match fs::read(path) {
        Ok(old) if old == file.text.as_bytes() => Ok(false),
        Ok(old) if old.is_empty() => Ok(true),
        Ok(old) if String::from_utf8_lossy(&old).lines().take(5).any(|line| line.contains(MARKER)) => Ok(true),
        Ok(_) => Err(cannot_write(path, "it exists and was not generated; move it, or choose another --name")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
        Err(error) => Err(cannot_write(path, error)),
    }
}

impl Generate {
    fn wrapper_files(&self, program: &Program) -> Outcome<Vec<File>> {
        let whole = Interface::new(program);
        let mut interface = ClassInterface::new(program, &whole);
        interface.class_name = self.name.clone().unwrap_or(interface.class_name);
        (self.language.generate)(&interface)
            .map_err(|cause| Failure::Content(format!("{}:1:1: error: {cause}", self.file.display())))
    }

    /// Unlike a wrapper, C holds the chart itself, so it depends on the load options.
    fn c_files(&self, program: Program) -> Outcome<Vec<File>> {
        let mut options = self.compiling.options();
        (options.string_capacity, options.time_in_state) = (self.string_capacity, self.time_in_state);
        let chart = Chart::from_program(program, &options)?;
        let name = self.name.as_deref().unwrap_or(chart.name());
        if self.native {
            return Ok(generate_kernel(&chart, name, Tuning::Speed)?.files);
        }
        Ok(Standalone::new(chart.program(), name, &options).files())
    }

    pub fn execute(self) -> Outcome {
        if self.native && self.language.name != "c" {
            return Err(Failure::Usage("--native goes with `gen c` only".to_owned()));
        }
        let program = self.compiling.program(&self.file)?;
        let files = if self.language.name == "c" { self.c_files(program)? } else { self.wrapper_files(&program)? };
        let paths: Vec<_> = files.iter().map(|file| self.output.join(&file.name)).collect();
        let stale = paths.iter().zip(&files).map(|(path, file)| is_stale(path, file)).collect::<Outcome<Vec<_>>>()?;
        fs::create_dir_all(&self.output).map_err(|error| cannot_write(&self.output, error))?;
        for ((path, file), _) in paths.iter().zip(&files).zip(stale).filter(|(_, is_stale)| *is_stale) {
            fs::write(path, &file.text).map_err(|error| cannot_write(path, error))?;
        }
        paths.iter().try_for_each(|path| print(path.display()))
    }
}
