//! Compiles a chart without loading it.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use tickchart_compiler::{Options, limits};
use tickchart_runtime::FloatMode;

use crate::chart::decode;
use crate::{Compilation, Diagnostic, Error, FileResolver, LoadOptions, Resolver, Result, Sources, files};

/// Errors and warnings, with the text that they point into. Displaying them gives excerpts of the source.
#[derive(Debug, Default)]
pub struct Diagnostics {
    /// The errors and warnings, in source order.
    pub list: Vec<Diagnostic>,
    /// The files that were read.
    pub sources: Sources,
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.list.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n\n" };
            write!(formatter, "{gap}{}", diagnostic.render(&self.sources, false))?;
        }
        Ok(())
    }
}

/// Compiles a file and its imports. Mistakes in the source are in the [`Compilation`], and are no `Err`.
pub fn compile_file(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Compilation> {
    let path = path.as_ref();
    compile_with(&path.to_string_lossy(), &files::read_chart(path)?, options, &mut FileResolver)
}

/// Like [`compile_file`], for a chart in memory. A compiled chart gives its program and no diagnostics.
pub fn compile_with(
    name: &str,
    bytes: &[u8],
    options: &LoadOptions,
    resolver: &mut dyn Resolver,
) -> Result<Compilation> {
    let _mode = FloatMode::standard();
    let is_named_compiled = Path::new(name).extension().is_some_and(|end| end.eq_ignore_ascii_case("tick"));
    let mut compilation = if is_named_compiled || tickchart_program::is_compiled(bytes) {
        Compilation { program: Some(decode(name, bytes)?), diagnostics: Vec::new(), sources: Sources::default() }
    } else {
        tickchart_compiler::compile(name, bytes, &compiler_options(options)?, resolver)
    };
    let root = compilation.program.as_ref().and_then(|program| program.outline.states.first());
    if let Some((root, wanted)) = root.zip(options.chart.as_ref()).filter(|(root, wanted)| root.name != **wanted) {
        return Err(Error::InvalidArgument(format!("{name} holds only the chart `{}`, not `{wanted}`", root.name)));
    }
    if let Some(program) = compilation.program.as_mut().filter(|_| options.single_precision) {
        program.precision = tickchart_program::Precision::Single;
    }
    Ok(compilation)
}

fn compiler_options(options: &LoadOptions) -> Result<Options> {
    let within = |what: &str, value: u32, range: RangeInclusive<u32>| {
        let refusal = || format!("{what} must be from {} to {}, but is {value}", range.start(), range.end());
        if range.contains(&value) { Ok(value) } else { Err(Error::InvalidArgument(refusal())) }
    };
    let mut chosen = Options::default();
    chosen.chart.clone_from(&options.chart);
    chosen.defines.clone_from(&options.defines);
    chosen.root = options.root.as_ref().map(|root| root.to_string_lossy().into_owned());
    chosen.stack_depth = within("the stack depth", options.stack_depth, limits::STACK_DEPTH)?;
    chosen.steps_per_tick = within("the number of steps per tick", options.steps_per_tick, limits::STEPS_PER_TICK)?;
    Ok(chosen)
}
