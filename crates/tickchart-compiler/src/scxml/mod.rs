//! The front end for SCXML.
//!
//! [`read`] checks the document and gives the [`model`], [`types`] infers the types of its data, [`events`] numbers
//! its events, and [`lower`] works the W3C algorithm out for this one chart.

mod duration;
mod events;
mod expression;
mod lower;
mod model;
mod read;
mod types;

use tickchart_program::Program;

use crate::Sources;
use crate::report::Report;
use crate::xml::Element;

/// It recurses, so call it on the deep stack.
pub fn compile(root: &Element, sources: &Sources, report: &mut Report) -> Option<Program> {
    let chart = read::read(root, sources, report)?;
    let types = types::infer(&chart);
    let events = events::collect(&chart, report)?;
    lower::lower(&chart, &types, &events, sources, report)
}
