//! Compiles the text of a chart to a tick program. It does no I/O: imports come through a [`Resolver`].

mod builder;
mod diagnostic;
mod flow;
mod fold;
pub mod limits;
mod report;
mod resolver;
mod sccharts;
mod source;
mod stack;
mod suggest;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use resolver::{NoImports, Resolver};
pub use source::{Sources, Span, decode_text};
use tickchart_program::Program;

use crate::report::Report;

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
pub fn compile(path: &str, bytes: &[u8], options: &Options, resolver: &mut dyn Resolver) -> Compilation {
    let (mut sources, mut report) = (Sources::default(), Report::default());
    let program = match sources.add(path, bytes) {
        Ok(file) if path.to_ascii_lowercase().ends_with(".sctx") => {
            sccharts::compile(file, &mut sources, options, resolver, &mut report)
        }
        Ok(file) => {
            let diagnostic =
                Diagnostic::error("format", "the file's name does not say what it is", Span::new(file, 0..0));
            report.push(diagnostic.help("the name of a chart ends in `.sctx`"));
            None
        }
        Err(diagnostic) => {
            report.push(diagnostic);
            None
        }
    };
    Compilation { program, diagnostics: report.into_sorted(), sources }
}
