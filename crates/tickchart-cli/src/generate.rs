//! `tickchart gen`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tickchart_codegen::{File, Interface, LANGUAGES, Language, MARKER};

use crate::failure::{Failure, Outcome, print};
use crate::load::Compiling;

/// Write source code for a chart, such as a typed class
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tickchart gen cpp elevator.sctx -o generated")]
pub struct Generate {
    /// What to write
    #[arg(value_parser = language_parser())]
    language: Language,
    /// A source file or a .tick file
    file: PathBuf,
    /// The folder to write into; it is made if it is missing
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The name of the class [default: the chart's name, then "Chart"]
    #[arg(long, value_parser = parse_name)]
    name: Option<String>,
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

fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::Usage(format!("cannot write {}: {cause}", path.display()))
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
    pub fn execute(self) -> Outcome {
        let program = self.compiling.program(&self.file)?;
        let mut interface = Interface::new(&program);
        interface.class_name = self.name.unwrap_or(interface.class_name);
        let files = (self.language.generate)(&interface)
            .map_err(|cause| Failure::Content(format!("{}:1:1: error: {cause}", self.file.display())))?;

        let paths: Vec<_> = files.iter().map(|file| self.output.join(&file.name)).collect();
        let stale = paths.iter().zip(&files).map(|(path, file)| is_stale(path, file)).collect::<Outcome<Vec<_>>>()?;
        fs::create_dir_all(&self.output).map_err(|error| cannot_write(&self.output, error))?;
        for ((path, file), _) in paths.iter().zip(&files).zip(stale).filter(|(_, is_stale)| *is_stale) {
            fs::write(path, &file.text).map_err(|error| cannot_write(path, error))?;
        }
        paths.iter().try_for_each(|path| print(path.display()))
    }
}
