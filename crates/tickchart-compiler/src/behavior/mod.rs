//! The front end for `.behavior` scripts.
//!
//! [`parser`] reads the file, [`check`] resolves its names and types into [`steps`], and [`lower`] turns each
//! sequence into code that can stop at a wait and go on from there.

mod ast;
mod check;
mod expressions;
mod graph;
mod lexer;
mod lower;
mod parser;
mod steps;
mod transitions;
mod values;

use tickchart_program::{FileId, Program};

use crate::draft::Draft;
use crate::report::Report;
use crate::stack::on_deep_stack;
use crate::{Options, Sources, Span};

pub fn compile(file: FileId, sources: &Sources, options: &Options, report: &mut Report) -> Option<Program> {
    on_deep_stack(report, Span::new(file, 0..0), |report| {
        let parsed = parser::parse(file, sources).map_err(|error| report.push(error)).ok()?;
        let mut draft = Draft::new(file, sources, "was \"{}\"");
        draft.builder.program.outline.is_scripted = true;
        let script = check::check(&parsed, &mut draft, report)?;
        lower::lower(script, draft, options.stack_depth(), report)
    })?
}
