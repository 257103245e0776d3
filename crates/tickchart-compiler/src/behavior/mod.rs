//! Lowers `.behavior` scripts.
//!
//! [`statements`] turns a checked script into [`steps`], and [`lower`] turns each sequence of those into code that can
//! stop at a wait and go on from there.

mod graph;
mod lower;
mod statements;
mod steps;
mod transitions;
mod values;

use tickchart_program::{FileId, Program};

use crate::analysis::Recorder;
use crate::analysis::behavior::check;
use crate::draft::Draft;
use crate::report::Report;
use crate::stack::on_deep_stack;
use crate::{Options, Sources, Span};

pub fn compile(file: FileId, sources: &Sources, options: &Options, report: &mut Report) -> Option<Program> {
    on_deep_stack(report, Span::new(file, 0..0), |report| {
        let checked = check(file, sources, report, &mut Recorder::default())?;
        let mut draft = Draft::new(file, sources, "was \"{}\"");
        draft.builder.program.outline.is_scripted = true;
        let script = statements::steps(&checked, &mut draft).map_err(|excess| report.push(excess)).ok()?;
        lower::lower(script, draft, options.stack_depth(), report)
    })?
}
