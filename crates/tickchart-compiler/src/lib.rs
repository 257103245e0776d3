//! Compiles the text of a chart to a tick program. It does no I/O: imports come through a [`Resolver`].

pub mod analysis;
mod behavior;
mod builder;
mod cancellation;
mod depth;
mod diagnostic;
mod draft;
mod flow;
mod fold;
mod fsm;
pub mod limits;
mod report;
mod resolver;
mod sccharts;
mod scxml;
mod source;
mod stack;
mod statechart_xml;
mod xml;

pub use cancellation::Cancellation;
pub use diagnostic::{Diagnostic, Label, Rewrite, Severity};
pub use resolver::{NoImports, Resolver, beside, folder_of, import_path, is_spelt_inside};
pub use source::{Sources, Span, clean_text, decode_text};
use tickchart_program::{FileId, Program, suggest};

use crate::analysis::sccharts::Library;
use crate::analysis::{Analysis, Recorder};
use crate::report::Report;
use crate::stack::on_deep_stack;

/// What the host says about a chart beside its text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The name of the chart to run, among those of a `.sctx` file. By default it is the first.
    pub chart: Option<String>,
    /// Host constants as name and C literal. Of two with one name the later wins; unused ones are ignored.
    pub defines: Vec<(String, String)>,
    /// The states that a `.fsm` machine can remember, and the behaviors that a `.behavior` stack holds. It is
    /// brought into [`limits::STACK_DEPTH`].
    pub stack_depth: u32,
    /// The most steps that a statechart XML file makes in one tick. It is brought into [`limits::STEPS_PER_TICK`].
    pub steps_per_tick: u32,
    /// A folder in which imports and headers may lie, beside that of the main file. `/` allows any path.
    pub root: Option<String>,
    /// Lets an editor give up a compilation whose text has changed meanwhile.
    pub cancellation: Cancellation,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            chart: None,
            defines: Vec::new(),
            stack_depth: 16,
            steps_per_tick: 1,
            root: None,
            cancellation: Cancellation::default(),
        }
    }
}

impl Options {
    fn stack_depth(&self) -> u32 {
        self.stack_depth.clamp(*limits::STACK_DEPTH.start(), *limits::STACK_DEPTH.end())
    }

    fn steps_per_tick(&self) -> u32 {
        self.steps_per_tick.clamp(*limits::STEPS_PER_TICK.start(), *limits::STEPS_PER_TICK.end())
    }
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

/// Compiles the file `path`, whose content is `bytes`. The extension of `path`, in any letter case, selects the
/// format, and for XML the root element does.
pub fn compile(path: &str, bytes: &[u8], options: &Options, resolver: &mut dyn Resolver) -> Compilation {
    let (mut sources, mut report) = (Sources::default(), Report::new(options.cancellation.clone()));
    let mut program = match (sources.add(path, bytes), extension(path).as_str()) {
        (Ok(file), "sctx") => sccharts::compile(file, &mut sources, options, resolver, &mut report),
        (Ok(file), "scxml" | "scmx" | "xml") => compile_xml(file, &sources, options, &mut report),
        (Ok(file), "fsm") => fsm::compile(file, &sources, options, &mut report),
        (Ok(file), "behavior") => behavior::compile(file, &sources, options, &mut report),
        (Ok(file), _) => {
            let diagnostic =
                Diagnostic::error("format", "the file's name does not say what it is", Span::new(file, 0..0));
            let help = "the name of a chart ends in `.sctx`, `.scxml`, `.scmx`, `.xml`, `.fsm` or `.behavior`";
            report.push(diagnostic.help(help));
            None
        }
        (Err(diagnostic), _) => {
            report.push(diagnostic);
            None
        }
    };
    if let Some(program) = &mut program {
        program.outline.locals = program.identified_locals();
    }
    sources.encoding_warnings().for_each(|warning| report.push(warning));
    Compilation { program, diagnostics: report.into_sorted(), sources }
}

/// Analyses a `.sctx` or `.behavior` file without lowering it, whatever is wrong with its text. A file of another
/// format gives `None`.
pub fn analyse(path: &str, bytes: &[u8], options: &Options, resolver: &mut dyn Resolver) -> Option<Analysis> {
    let (mut sources, mut report, mut recorder) =
        (Sources::default(), Report::new(options.cancellation.clone()), Recorder::on());
    match (extension(path).as_str(), sources.add(path, bytes)) {
        ("sctx", Ok(file)) => {
            let (library, sources) = (Library::load(file, &mut sources, options, resolver, &mut report), &sources);
            on_deep_stack(&mut report, Span::new(file, 0..0), |report| {
                library.map(|library| analysis::sccharts::check(&library, sources, report, &mut recorder).is_some())
            });
        }
        ("behavior", Ok(file)) => {
            on_deep_stack(&mut report, Span::new(file, 0..0), |report| {
                analysis::behavior::check(file, &sources, report, &mut recorder).is_some()
            });
        }
        ("sctx" | "behavior", Err(diagnostic)) => report.push(diagnostic),
        _ => return None,
    }
    sources.encoding_warnings().for_each(|warning| report.push(warning));
    Some(Analysis { index: recorder.finish(), diagnostics: report.into_sorted(), sources })
}

fn extension(path: &str) -> String {
    path.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

fn compile_xml(file: FileId, sources: &Sources, options: &Options, report: &mut Report) -> Option<Program> {
    on_deep_stack(report, Span::new(file, 0..0), |report| {
        let root = xml::read(file, sources).map_err(|diagnostic| report.push(diagnostic)).ok()?;
        match root.name.as_str() {
            "scxml" => scxml::compile(&root, sources, report),
            "state" | "parallel" => statechart_xml::compile(&root, sources, options, report),
            other => {
                let diagnostic = Diagnostic::error("format", format!("`<{other}>` does not start a chart"), root.span);
                report
                    .push(diagnostic.help("the root element of a chart is `<scxml>`, or `<state>` in statechart XML"));
                None
            }
        }
    })?
}
