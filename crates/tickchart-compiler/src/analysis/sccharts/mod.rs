//! The analysis of SCCharts.
//!
//! [`Library`] reads a file and its imports. [`check`] then goes through the main chart: `structure` makes its states
//! and regions, `declarations` gives names their meanings, and `code` gives expressions their types. The result is a
//! [`Checked`] chart. A function here that returns `None` has reported an error; its caller goes on with the next part.

mod ast;
pub mod chart;
mod clocks;
mod code;
mod constants;
mod context;
mod declarations;
pub mod formulas;
mod host_text;
mod library;
mod names;
mod read;
mod scopes;
mod structure;
mod time;
pub mod typed;
pub mod types;

use std::mem::take;

use chart::Checked;
pub use code::builtins::builtin_functions;
pub use code::lists::METHODS as LIST_METHODS;
use context::Context;
pub use library::Library;
use rustc_hash::FxHashSet;
use tickchart_program::{Outline, Precision};

use super::{DefinitionKind, Recorder};
use crate::depth::Bounded;
use crate::report::Report;
use crate::{Diagnostic, Sources, Span, limits};

/// `None` if there is no main chart, or if a limit was passed.
pub fn check(library: &Library, sources: &Sources, report: &mut Report, recorder: &mut Recorder) -> Option<Checked> {
    if library.is_cut_short() {
        return None;
    }
    library.charts().for_each(|chart| recorder.define(&chart.name.text, chart.name.span, DefinitionKind::Chart, None));
    let main = library.main_chart(report);
    let checked = main.and_then(|main| check_chart(&mut Context::new(library, sources, report, recorder), main));
    // After an error, a chart may only seem to be unused.
    recorder.is_apart = !report.has_errors();
    check_other_charts(main, library, sources, report, recorder);
    checked
}

fn check_chart<'a>(cx: &mut Context<'a>, chart: &'a ast::Chart) -> Option<Checked> {
    let used = cx.library.used_by(chart);
    cx.spend(used.len());
    let annotations: Vec<&ast::Annotation> = used.iter().flat_map(|chart| &chart.annotations).collect();
    let is_single = annotations.iter().any(|annotation| annotation.is("SinglePrecision"));
    time::read_annotations(cx, chart, &annotations);
    read_order(cx, chart, &annotations);
    structure::properties::read(cx, &used);
    structure::root(cx, chart);
    let timing = time::finish(cx);
    if cx.recorder.is_on() {
        structure::property_names::record(cx, chart);
    }
    // The chart is complete. The enums and constants of other charts that an uncalled method names are no part of it.
    let (items, enumerations) = (take(&mut cx.items), cx.outline.enumerations.clone());
    code::methods::check_uncalled(cx);
    structure::paths::finish(cx);
    cx.proceed(chart.name.span)?;
    let (outline, tables) = (Outline { enumerations, ..take(&mut cx.outline) }, take(&mut cx.tables));
    Some(Checked {
        outline,
        tables,
        items,
        timing,
        precision: if is_single { Precision::Single } else { Precision::Double },
    })
}

/// `annotations` are those of the main chart and of the charts that it uses.
fn read_order(cx: &mut Context, main: &ast::Chart, annotations: &[&ast::Annotation]) {
    cx.tables.is_in_order = main.annotations.iter().any(|annotation| annotation.is("InOrder"));
    if let Some(other) = annotations.iter().find(|annotation| annotation.is("InOrder") && !cx.tables.is_in_order) {
        let message = format!("this is written to run in order, but the main chart `{}` is not", main.name.text);
        let diagnostic = Diagnostic::error("in-order", message, other.name.span).also(main.name.span, "the main chart");
        cx.report.push(diagnostic.help("put `@InOrder` in front of it too; charts that run together share one order"));
    }
}

/// Reports the misspelt names in the charts of the main file that the main chart does not use. Their other errors may
/// only come from their having no bindings.
///
/// For an index, the used charts are checked by themselves too. A use skips some of their text, such as an overridden
/// region or the start value of a bound input.
fn check_other_charts(
    main: Option<&ast::Chart>,
    library: &Library,
    sources: &Sources,
    report: &mut Report,
    recorder: &mut Recorder,
) {
    let used_by = |chart| library.used_by(chart).into_iter().map(|chart| chart.name.span);
    let (mut checked, mut work): (FxHashSet<Span>, usize) = (main.into_iter().flat_map(used_by).collect(), 0);
    for chart in library.main_file_charts().iter().filter(|it| main.is_none_or(|main| main.name.span != it.name.span)) {
        let is_unused = !checked.contains(&chart.name.span);
        if !(is_unused || recorder.is_on()) || work > limits::WORK {
            continue;
        }
        checked.extend(used_by(chart));
        let mut findings = Report::new(report.cancellation.clone());
        let mut cx = Context { work, ..Context::new(library, sources, &mut findings, recorder) };
        check_chart(&mut cx, chart);
        work = cx.work;
        let misspelt = findings.into_sorted().into_iter().filter(|finding| finding.code.starts_with("unknown-"));
        misspelt.filter(|_| is_unused).for_each(|finding| report.push(finding));
    }
}

/// Source text for a message or a key; a long one is cut short.
pub fn quote(sources: &Sources, span: Span) -> String {
    let text = sources.slice(span);
    let line = text[..text.floor_char_boundary(60)].lines().next().unwrap_or_default();
    if line.len() < text.len() { format!("{line}…") } else { line.to_owned() }
}

fn int_out_of_range(span: Span) -> Diagnostic {
    Diagnostic::error("number", "this number does not fit in an int", span)
        .help("an int is from -2147483648 to 2147483647; for a float, add `.0`")
}
