//! How a command fails, and the exit status for each way.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    /// The chart or the trace is at fault. The message starts with `FILE:LINE:COLUMN`.
    Content(String),
    /// Bad usage, or a file that cannot be read or written.
    Usage(String),
    /// There is nothing more to say; only this exit status is left to give.
    Reported(u8),
}

impl Failure {
    /// Blames the chart in `path` for what the library refuses, unless the cause lies elsewhere.
    pub fn of_chart(path: &Path, error: tickchart::Error) -> Self {
        match error {
            tickchart::Error::InvalidProgram(message) => {
                let cause = message.strip_prefix(&format!("{}: ", path.display())).unwrap_or(&message);
                Self::Content(format!("{}:1:1: error: {cause}", path.display()))
            }
            other => other.into(),
        }
    }

    /// Prints the message and returns the exit status.
    pub fn report(self) -> u8 {
        match self {
            Self::Content(message) => {
                complain(message);
                1
            }
            Self::Usage(message) => {
                complain(format_args!("error: {message}"));
                2
            }
            Self::Reported(status) => status,
        }
    }
}

impl From<tickchart::Error> for Failure {
    fn from(error: tickchart::Error) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<tickchart_trace::Error> for Failure {
    fn from(error: tickchart_trace::Error) -> Self {
        match error {
            tickchart_trace::Error::Trace { .. } => Self::Content(error.to_string()),
            _ => Self::Usage(error.to_string()),
        }
    }
}

pub fn cannot_write(path: &Path, cause: impl Display) -> Failure {
    Failure::Usage(format!("cannot write {}: {cause}", path.display()))
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn complain(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Writes a line to standard output, at once. A reader that has had enough, such as `head`, ends the command.
pub fn print(line: impl Display) -> Outcome {
    let mut output = io::BufWriter::new(io::stdout().lock());
    writeln!(output, "{line}").and_then(|()| output.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::Reported(0),
        _ => Failure::Usage(format!("cannot write to standard output: {error}")),
    })
}

/// Goes through all `files` whatever happens to each, and ends with the worst exit status.
pub fn for_each<T>(files: &[T], mut work: impl FnMut(&T) -> Outcome) -> Outcome {
    match files.iter().filter_map(|file| work(file).err()).map(Failure::report).max() {
        Some(status) => Err(Failure::Reported(status)),
        None => Ok(()),
    }
}
