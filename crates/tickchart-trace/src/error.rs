//! What can be wrong with a trace.

use std::io;
use std::path::{Path, PathBuf};

use tickchart::program::suggest;

/// A place in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
}

impl Default for Position {
    fn default() -> Self {
        Self::START
    }
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// The position after `text`, which starts here.
    pub(crate) fn after(self, text: &str) -> Self {
        match text.rsplit_once('\n') {
            Some((_, last)) => Self { line: self.line + text.matches('\n').count(), column: 1 + last.chars().count() },
            None => Self { column: self.column + text.chars().count(), ..self },
        }
    }

    pub(crate) fn mistake(self, cause: impl ToString) -> Mistake {
        Mistake { at: self, cause: cause.to_string() }
    }

    /// Blames this place for what the chart refuses.
    pub(crate) fn refusal(self) -> impl Fn(tickchart::Error) -> Mistake {
        move |error| self.mistake(error)
    }
}

/// Why a trace could not be read or played to its end.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file cannot be read.
    #[error("cannot read {}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The file's extension is not that of a trace.
    #[error("{} is not a trace: its name should end in .ktrace, .eso or .jsonl", .0.display())]
    UnknownFormat(PathBuf),
    /// The trace is malformed, does not fit the chart, or expects something else than the chart does.
    #[error("{}:{}:{}: error: {cause}", path.display(), at.line, at.column)]
    Trace {
        /// The file.
        path: PathBuf,
        /// The place in it.
        at: Position,
        /// What is wrong there.
        cause: String,
    },
}

impl Error {
    /// For a trace that ends before its first tick.
    pub fn no_ticks(path: &Path) -> Self {
        Position::START.mistake("this trace has no ticks").in_file(path)
    }
}

/// An [`Error::Trace`] before its file is known.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Mistake {
    /// The place in the trace. For a [`Step`](crate::Step) that is from no trace, it is the start.
    pub at: Position,
    /// What is wrong there.
    pub cause: String,
}

impl Mistake {
    /// The same in the file `path`.
    pub fn in_file(self, path: &Path) -> Error {
        Error::Trace { path: path.to_owned(), at: self.at, cause: self.cause }
    }
}

/// The message for a name that is none of `known`.
pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 12;
    let name = excerpt(name);
    let known: Vec<&str> = known.into_iter().collect();
    let hint = match suggest::closest(&name, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None if known.len() <= LISTED => format!("the choices are `{}`", known.join("`, `")),
        None => format!("it is none of the {} that there are", known.len()),
    };
    format!("unknown {what} `{name}`; {hint}")
}

/// Text from a trace, made fit for a message: short, and with invisible characters spelt out.
pub(crate) fn excerpt(text: &str) -> String {
    const CHARACTERS: usize = 100;
    let mut shown = String::new();
    for (count, character) in text.chars().enumerate() {
        match character {
            _ if count == CHARACTERS => return shown + "…",
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}
