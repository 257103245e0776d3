//! The front end for `.fsm` tables.
//!
//! [`ini`] splits the file into sections, [`table`] checks them, and [`lower`] writes the code.

mod ini;
mod lower;
mod table;
mod values;

use tickchart_program::{FileId, Program};

use crate::report::Report;
use crate::stack::on_deep_stack;
use crate::{Options, Sources, Span};

pub fn compile(file: FileId, sources: &Sources, options: &Options, report: &mut Report) -> Option<Program> {
    on_deep_stack(report, Span::new(file, 0..0), |report| {
        let sections = ini::read(file, sources, report);
        let table = table::read(file, &sections, report)?;
        lower::lower(&table, file, sources, options, report)
    })?
}
