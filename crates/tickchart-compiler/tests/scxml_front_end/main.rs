//! The SCXML front end, as far as it can be tested without running a chart.

mod limits;
mod mistakes;
mod outline;

use tickchart_compiler::{Compilation, NoImports, Options, compile};

fn compiled(text: &str) -> Compilation {
    compile("chart.scxml", text.as_bytes(), &Options::default(), &mut NoImports)
}

fn rendered(compilation: &Compilation) -> String {
    compilation.diagnostics.iter().map(|diagnostic| diagnostic.render(&compilation.sources, false) + "\n").collect()
}
