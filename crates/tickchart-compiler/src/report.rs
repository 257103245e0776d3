//! The diagnostics of one compilation as they are collected.

use rustc_hash::FxHashSet;

use crate::{Cancellation, Diagnostic, Severity, Span, limits};

#[derive(Debug, Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    /// Text that is expanded many times is complained of once.
    seen: FxHashSet<(&'static str, Span)>,
    errors: usize,
    warnings: usize,
    pub cancellation: Cancellation,
}

impl Report {
    pub fn new(cancellation: Cancellation) -> Self {
        Self { cancellation, ..Self::default() }
    }

    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        let count = if diagnostic.severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        if *count == limits::DIAGNOSTICS || !self.seen.insert((diagnostic.code, diagnostic.span())) {
            return;
        }
        *count += 1;
        if *count == limits::DIAGNOSTICS {
            diagnostic.help.push(format!("that makes {count}; any more are not shown"));
        }
        self.diagnostics.push(diagnostic);
    }

    pub fn has(&self, code: &'static str, span: Span) -> bool {
        self.seen.contains(&(code, span))
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether there is no use in looking for more errors.
    pub fn is_full(&self) -> bool {
        self.errors == limits::DIAGNOSTICS
    }

    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(Diagnostic::span);
        self.diagnostics
    }
}
