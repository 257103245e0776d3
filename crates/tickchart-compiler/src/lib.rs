//! Compiles the text of a chart to a tick program. It does no I/O: imports come through a [`Resolver`].

mod diagnostic;
pub mod limits;
mod resolver;
mod source;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use resolver::{NoImports, Resolver};
pub use source::{Sources, Span, decode_text};
use tickchart_program::Program;

/// What the host says about a chart beside its text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Host constants as name and C literal. Of two with one name the later wins; unused ones are ignored.
    pub defines: Vec<(String, String)>,
}

/// The outcome of compiling.
#[derive(Debug)]
pub struct Compilation {
    /// The program, unless there was an error.
    pub program: Option<Program>,
    /// Errors and warnings, in source order.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were read, which the diagnostics point into.
    pub sources: Sources,
}

/// Compiles the file `path`, whose content is `bytes`. The extension of `path` selects the format.
pub fn compile(path: &str, bytes: &[u8], _options: &Options, _resolver: &mut dyn Resolver) -> Compilation {
    let mut sources = Sources::default();
    let diagnostic = match sources.add(path, bytes) {
        Ok(file) => Diagnostic::error("unknown-format", "no front end reads this file", Span::new(file, 0..0)),
        Err(diagnostic) => diagnostic,
    };
    Compilation { program: None, diagnostics: vec![diagnostic], sources }
}
