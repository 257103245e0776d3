//! The SCCharts front end, as far as it can be tested without running a chart.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod analysis;
mod files;
mod limits;
mod mistakes;

use tickchart_compiler::{Compilation, NoImports, Options, compile};

fn compiled(text: &str) -> Compilation {
    compile("chart.sctx", text.as_bytes(), &Options::default(), &mut NoImports)
}

fn rendered(compilation: &Compilation) -> String {
    compilation.diagnostics.iter().map(|diagnostic| diagnostic.render(&compilation.sources, false) + "\n").collect()
}
