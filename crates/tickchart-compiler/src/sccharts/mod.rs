//! The front end for SCCharts.
//!
//! [`library`] parses a file and its imports, [`elaborate`] expands and type-checks the first chart, [`shape`]
//! analyses its transitions, [`react`] puts each state's reactions together, and the scheduler orders them.

mod causality;
mod elaborate;
mod entry_points;
mod host_text;
mod library;
mod model;
mod react;
mod shape;
mod syntax;

use tickchart_program::{FileId, Program};

use crate::builder::Builder;
use crate::flow::Flow;
use crate::report::Report;
use crate::stack::on_deep_stack;
use crate::{Diagnostic, Options, Resolver, Sources, Span};
use library::Library;

pub fn compile(
    main: FileId,
    sources: &mut Sources,
    options: &Options,
    resolver: &mut dyn Resolver,
    report: &mut Report,
) -> Option<Program> {
    let library = Library::load(main, sources, options, resolver, report)?;
    let sources = &*sources;
    on_deep_stack(report, Span::new(main, 0..0), move |report| translate(&library, sources, report))?
}

fn translate(library: &Library, sources: &Sources, report: &mut Report) -> Option<Program> {
    let chart = library.main_chart(report)?;
    let (mut builder, mut flow) = (Builder::default(), Flow::default());
    builder.program.outline.files = sources.paths().map(str::to_owned).collect();
    let model = elaborate::elaborate(chart, library, sources, &mut builder, &mut flow, report);
    elaborate::check_unused_charts(chart, library, sources, report);
    let model = model?;

    let shape = shape::analyse(&model, &mut builder, library.is_whole(), report)?;
    let problems = entry_points::build(&model, &shape, &mut builder, &mut flow);
    if let Some(diagnostic) = builder.excess(chart.name.span) {
        report.push(diagnostic);
        return None;
    }
    problems.iter().for_each(|problem| report.push(causality::explain(problem, &model, sources)));
    if report.has_errors() {
        return None;
    }
    if let Err(invalid) = builder.program.validate() {
        report.push(Diagnostic::error(
            "limit",
            format!("the compiled chart cannot be run: {invalid}"),
            chart.name.span,
        ));
        return None;
    }
    Some(builder.program)
}

fn int_out_of_range(span: Span) -> Diagnostic {
    Diagnostic::error("number", "this number does not fit in an int", span)
        .help("an int is from -2147483648 to 2147483647; for a float, add `.0`")
}
