//! The front ends for statechart XML, `.fsm` and `.behavior`, as far as they can be tested without running a chart.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod limits;
mod mistakes;

use tickchart_compiler::{Compilation, NoImports, Options, compile};

fn compiled(extension: &str, text: &str) -> Compilation {
    compile(&format!("chart.{extension}"), text.as_bytes(), &Options::default(), &mut NoImports)
}

fn rendered(compilation: &Compilation) -> String {
    compilation.diagnostics.iter().map(|diagnostic| diagnostic.render(&compilation.sources, false) + "\n").collect()
}
