//! The checks on source text of any format.

use std::thread;

use tickchart::{Backend, Chart, Program, Resolver};
use tickchart_compiler::analysis::Analysis;
use tickchart_compiler::{Options, analyse};
use tickchart_syntax::Tree;

use crate::exercise::{persist, populate_and_play};
use crate::samples::options;

/// Every path has the same text, so imports and includes are found and can form a cycle.
struct OneFile<'a>(&'a [u8]);

impl Resolver for OneFile<'_> {
    fn read(&mut self, _path: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(Some(self.0.to_vec()))
    }
}

/// Any text has a tree that prints as that text, and an analysis whose places are all in the text.
pub fn check_tree(name: &str, input: &[u8], parse: fn(&str) -> Tree) {
    let text = String::from_utf8_lossy(input);
    let print = || parse(&text).to_string();
    let printed =
        thread::scope(|scope| thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, print).unwrap().join());
    assert_eq!(printed.unwrap(), text);
    let Analysis { index, diagnostics, sources } =
        analyse(name, input, &Options::default(), &mut OneFile(b"")).unwrap();
    assert!(diagnostics.iter().all(|diagnostic| diagnostic.code != "internal"));
    let definitions = index.definitions.iter().map(|definition| definition.span);
    let uses = index.references.iter().map(|reference| reference.span).chain(index.types.iter().map(|(span, _)| *span));
    definitions.chain(uses).for_each(|span| assert!(!sources.slice(span).is_empty()));
}

/// Text must give an error, or a program that survives a `.tick` file and runs alike with and without the optimiser
/// and on both interpreters. What follows a form feed is the text of any other file.
pub fn check(name: &str, input: &[u8]) {
    let mut files = input.splitn(2, |byte| *byte == b'\x0c');
    let (text, other) = (files.next().unwrap_or_default(), files.next().unwrap_or_default());
    let Ok(compilation) = tickchart::compile_with(name, text, &options(), &mut OneFile(other)) else { return };
    for diagnostic in compilation.diagnostics.iter().take(3) {
        let rendered = diagnostic.render(&compilation.sources, false);
        assert_ne!(diagnostic.code, "internal", "{rendered}");
    }
    let Some(program) = compilation.program else {
        return assert!(!compilation.diagnostics.is_empty(), "refused without a reason");
    };
    let read_back = Program::from_bytes(&program.to_bytes()).unwrap();
    let run = |program, backend, optimise| {
        let mut options = options();
        (options.backend, options.optimise) = (backend, optimise);
        let mut chart = Chart::from_program(program, &options).unwrap();
        let instance = populate_and_play(&mut chart);
        (chart, instance)
    };
    let ((plain, _), (mut fast, instance)) =
        (run(program, Backend::Scalar, false), run(read_back, Backend::Lanes, true));
    assert_eq!(plain.checksum(), fast.checksum(), "the executors disagree");
    assert!(persist(&mut fast, instance), "the chart refuses its own snapshot or save");
}
