//! Pictures of the examples and of made-up charts: their geometry, their marks and their text.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod actions;
mod bundles;
mod charts;
mod check;
mod edits;
mod examples;
mod generated;
mod hostile;
mod language;
mod stability;
mod stack;
mod trees;

use std::path::{Path, PathBuf};

use charts::example_names;
use tickchart::{LoadOptions, NoImports, Program, Severity, StateId};
use tickchart_diagram::{Diagram, DrawOptions, draw};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn examples() -> Vec<String> {
    example_names(&repository()).unwrap()
}

fn example(name: &str) -> Program {
    tickchart::compile_file(repository().join("examples").join(name), &LoadOptions::default()).unwrap().program.unwrap()
}

fn compile(text: &str) -> Program {
    compile_as("made.sctx", text)
}

fn compile_as(name: &str, text: &str) -> Program {
    let compilation = tickchart::compile_with(name, text.as_bytes(), &LoadOptions::default(), &mut NoImports);
    let compilation = compilation.unwrap();
    let rendered = compilation
        .diagnostics
        .iter()
        .filter(|each| each.severity == Severity::Error)
        .take(2)
        .map(|each| each.render(&compilation.sources, false));
    let report = rendered.collect::<String>();
    compilation.program.unwrap_or_else(|| panic!("{report}"))
}

fn state(program: &Program, name: &str) -> StateId {
    StateId::new(program.outline.states.iter().position(|state| state.name == name).unwrap())
}

/// A picture that has passed the geometric check.
#[track_caller]
fn checked(program: &Program, options: &DrawOptions, name: &str) -> Diagram {
    flawless(draw(program, options).unwrap(), &format!("{name} {:?}", options.direction))
}

#[track_caller]
fn flawless(diagram: Diagram, name: &str) -> Diagram {
    let flaws = diagram.flaws();
    if !flaws.is_empty() {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("flawed {name}.svg"));
        std::fs::write(&path, diagram.svg()).unwrap();
        panic!("{flaws:?}; see {}", path.display());
    }
    diagram
}

#[track_caller]
fn picture(program: &Program) -> Diagram {
    checked(program, &DrawOptions::default(), &program.outline.states[0].name)
}
