//! Works out what the names in a syntax tree mean and what types its expressions have, and finds the mistakes in both.
//!
//! Each language's analysis gives a checked tree, which its lowering turns into a program without looking at a name or
//! refusing a type. For editors it can also fill an [`Index`].

pub(crate) mod behavior;
mod index;
mod recorder;
pub(crate) mod sccharts;

pub use index::{Definition, DefinitionId, DefinitionKind, ImplicitBinding, Index, Reference, Scope, ScopeId, Type};
pub(crate) use recorder::Recorder;
use rustc_hash::FxHashSet;
pub use sccharts::{LIST_METHODS, builtin_functions};
use tickchart_program::FileId;
use tickchart_syntax::{TextRange, Tree};

use crate::report::Report;
use crate::{Diagnostic, Sources, Span};

/// What is known of a chart before it is lowered.
#[derive(Debug)]
pub struct Analysis {
    /// Its names and types, as far as the text could be read.
    pub index: Index,
    /// The mistakes of syntax, names and types, in source order. Those that only show in the whole chart, such as a
    /// write conflict, come from [`compile`](crate::compile).
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were read.
    pub sources: Sources,
}

fn span(file: FileId, range: TextRange) -> Span {
    Span::new(file, range.into())
}

fn report_syntax_errors(file: FileId, tree: &Tree, report: &mut Report) {
    for error in tree.errors() {
        let own = Diagnostic::error(error.code, &error.message, span(file, error.range));
        let related = error.related.iter().fold(own, |all, (range, remark)| all.also(span(file, *range), *remark));
        report.push(error.help.iter().fold(related, Diagnostic::help));
    }
}

/// The words in text that was left out because of an error. That one of them is missing is no second error.
#[derive(Debug, Default)]
struct LostNames(FxHashSet<String>);

impl LostNames {
    fn add(&mut self, text: &str) {
        let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
        self.0.extend(words.map(str::to_owned));
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
